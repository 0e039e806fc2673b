"use strict";
const tools = document.getElementById("tools");
const search = document.getElementById("search");
const count = document.getElementById("count");
const filtered = document.getElementById("filtered");
const selects = [...tools.querySelectorAll("select")];
// Hits in further rows are shown when those come into view, which keeps a search quick on a long page.
const ROWS_MARKED_AT_ONCE = 40;
const HITS_MARKED_AT_ONCE = 100;
const MOST_ROWS_UNFOLDED = 200;
const FRAMES_TO_SETTLE = 6;
let sections, pattern;
let marked = [];
let unfolded = [];
let applied = "";

function textOf(element) {
  const parts = element.querySelectorAll("h3, dt[data-stated], dd, td");
  return [...parts].map((part) => part.textContent).join(" ").toLowerCase();
}

function readSections() {
  const rows = new Map();
  const found = [...document.querySelectorAll(".narrowed")].map((note) => ({
    note,
    main: "main" in note.parentElement.dataset,
    fold: note.parentElement.querySelector(":scope > details"),
    rows: [...note.parentElement.querySelectorAll("[data-row]")].map((element) => {
      rows.set(element.id, { element, text: textOf(element), values: element.dataset.row.split(" ") });
      return rows.get(element.id);
    }),
  }));
  for (const row of rows.values()) row.text += ` ${rows.get(row.element.dataset.with)?.text ?? ""}`;
  return found;
}

// Words match anywhere, and "category" finds "categories". A name in quotation marks matches only whole.
function terms(text) {
  const escaped = (term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return [...text.toLowerCase().matchAll(/["“„«]([^"“”»]+)["“”»]|[^\s"“”„«»]+/g)].map(([word, exact]) =>
    exact
      ? `(?<![\\p{L}\\p{N}_-])${escaped(exact.trim())}(?![\\p{L}\\p{N}_-]|[./][\\p{L}\\p{N}])`
      : escaped(word).replace(/(?<=\p{L}{4})y$/u, "(?:y|ies)"),
  );
}

function highlight(element) {
  watcher.unobserve(element);
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes.filter((node) => !node.parentElement.closest("figure, dt:not([data-stated])"))) {
    for (const hit of [...node.data.matchAll(pattern)].reverse()) {
      const mark = document.createElement("mark");
      const text = node.splitText(hit.index);
      text.splitText(hit[0].length);
      text.replaceWith(mark);
      mark.append(text);
      marked.push(mark);
      unfold(mark.closest("article details"));
    }
  }
}

const watcher = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && pattern && highlight(entry.target)),
  { rootMargin: "600px" },
);

function unfold(fold) {
  if (fold && !fold.open) {
    fold.open = true;
    unfolded.push(fold);
  }
}

function clearHits() {
  watcher.disconnect();
  const parents = new Set(marked.map((mark) => mark.parentElement));
  for (const mark of marked) mark.replaceWith(...mark.childNodes);
  for (const parent of parents) parent.normalize();
  for (const fold of unfolded) fold.open = false;
  marked = [];
  unfolded = [];
}

function narrow() {
  const wanted = terms(search.value);
  const chosen = selects.filter((select) => select.value);
  const narrowed = wanted.length + chosen.length > 0;
  if (applied === String(state())) return;
  applied = String(state());
  sections ??= readSections();
  clearHits();
  // One letter is the start of a word that is still being typed, and would be marked nearly everywhere.
  const worthMarking = wanted.filter((term) => !/^[a-z0-9]$/.test(term));
  pattern = worthMarking.length ? new RegExp(worthMarking.join("|"), "giu") : null;
  const tests = wanted.map((term) => new RegExp(term, "u"));
  const numbers = chosen.map((select) => select.selectedOptions[0].dataset.number);
  const worded = (shown, total) => count.dataset.wording.replace("{shown}", shown).replace("{total}", total);
  let [shown, total] = [0, 0];
  for (const { note, main, fold, rows } of sections) {
    const left = rows.filter(({ element, text, values }) => {
      const matches = numbers.every((number) => values.includes(number)) && tests.every((test) => test.test(text));
      if (element.hidden === matches) element.hidden = !matches;
      return matches;
    });
    note.hidden = !(narrowed && rows.length);
    note.textContent = left.length ? worded(left.length, rows.length) : document.querySelector("main").dataset.none;
    if (pattern) {
      const before = marked.length;
      left.forEach(({ element }, place) => {
        const isEarly = place < ROWS_MARKED_AT_ONCE && marked.length - before < HITS_MARKED_AT_ONCE;
        isEarly ? highlight(element) : watcher.observe(element);
      });
      if (left.length && left.length <= MOST_ROWS_UNFOLDED) unfold(fold);
    }
    shown += main ? left.length : 0;
    total += main ? rows.length : 0;
  }
  count.textContent = narrowed ? worded(shown, total) : "";
  document.querySelectorAll(".unfiltered").forEach((note) => (note.hidden = !narrowed));
  // A printout of a filtered page must not pass for the whole.
  const filters = chosen.map((select) => `${select.dataset.label}: ${select.value}`);
  if (wanted.length) filters.push(`${search.labels[0].textContent.trim()}: ${search.value}`);
  filtered.hidden = !narrowed;
  filtered.textContent = filtered.dataset.wording.replace("{filters}", () => filters.join("; "));
}

// The address holds the search, the filters and the place, so that a view can be sent on and Back returns to it.
function state() {
  return new URLSearchParams([search, ...selects].filter((field) => field.value).map((field) => [field.name, field.value]));
}

function followAddress() {
  const address = location.hash.slice(1);
  const given = new URLSearchParams(address.includes("=") ? address : { at: address });
  for (const field of [search, ...selects]) field.value = given.get(field.name) ?? "";
  for (const select of selects) select.selectedIndex = Math.max(select.selectedIndex, 0);
  narrow();
  document.querySelector(".reached")?.classList.remove("reached");
  const target = document.getElementById(given.get("at"));
  if (!target) return;
  if (target.closest("details")) target.closest("details").open = true;
  target.classList.toggle("reached", target.hasAttribute("data-row"));
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  measureBar();
  bringIntoView(target, FRAMES_TO_SETTLE);
}

// Cards get their real height only as they come into view, and that moves what stands below them.
function bringIntoView(target, frames) {
  if (target !== document.activeElement) return;
  target.scrollIntoView();
  if (frames) requestAnimationFrame(() => bringIntoView(target, frames - 1));
}

function changed() {
  narrow();
  history.replaceState(null, "", `#${state()}`);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const at = link?.hash.slice(1);
  if (!at || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // A link to a row that the filters hide shows everything again.
  let kept = document.getElementById(at).hidden ? "" : String(state());
  if (link.dataset.filter) kept = String(new URLSearchParams([[link.dataset.filter, link.dataset.value]]));
  history.pushState(null, "", kept ? `#${kept}&at=${at}` : `#${at}`);
  followAddress();
});

for (const heading of document.querySelectorAll("[data-sorts] th")) {
  const button = document.createElement("button");
  // Chromium repeats no button on the further pages of a printout.
  const printed = document.createElement("span");
  button.textContent = printed.textContent = heading.textContent;
  heading.replaceChildren(button, printed);
  button.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const order = new Intl.Collator(document.documentElement.lang, { numeric: true });
    const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    body.append(...rows.sort(([first], [second]) => sign * order.compare(first, second)).map(([, row]) => row));
  });
}

function measureBar() {
  const isInTheWay = getComputedStyle(tools).position === "sticky";
  document.querySelector("main").style.setProperty("--bar", `${isInTheWay ? tools.offsetHeight : 0}px`);
}

tools.hidden = false;
new ResizeObserver(measureBar).observe(tools);
tools.addEventListener("input", changed);
tools.addEventListener("reset", () => setTimeout(changed));
tools.addEventListener("submit", (event) => event.preventDefault());
search.addEventListener("focus", () => (sections ??= readSections()));
addEventListener("popstate", followAddress);
addEventListener("pageshow", followAddress);
addEventListener("beforeprint", () => document.querySelectorAll("details:not(.large)").forEach((fold) => (fold.open = true)));

// Keys in the inbox, ticking, progress, and guards against a double click and lost text.
// Every page also works without this script.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// The second click of a double click may land on the next page, where another proposal has moved up.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button:not([type=button])")) event.preventDefault();
});

// Text that she typed, and that no form has sent yet.
const unsaved = () =>
  all("form[method=post] :is(textarea, input[type=text], input[type=date])").filter(
    (box) => box.value.trim() && box.value !== box.defaultValue,
  );

let isLeaving = false;
let mayGo = false;
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || mayGo) return;
  event.preventDefault();
  if (isLeaving) return;
  const other = unsaved().find((box) => box.form !== form);
  if (other) {
    other.closest("details")?.setAttribute("open", "");
    other.setCustomValidity(document.body.dataset.unsaved);
    other.reportValidity();
    for (const type of ["input", "blur", "keydown"]) other.addEventListener(type, () => other.setCustomValidity(""));
    return;
  }
  isLeaving = true;
  document.body.classList.add("busy");
  // If the desk has been closed, the browser's own error page would take her text with it.
  const isThere = (await fetch("/progress").catch(() => null))?.ok;
  const warning = document.getElementById("not-connected");
  warning.hidden = isThere;
  if (!isThere) {
    stopWaiting();
    return warning.focus();
  }
  mayGo = true;
  form.requestSubmit(event.submitter);
  mayGo = false;
  // She may stop the browser while it waits. Sending a form again does no harm.
  setTimeout(stopWaiting, 10000);
});
function stopWaiting() {
  isLeaving = false;
  document.body.classList.remove("busy");
}
addEventListener("pageshow", stopWaiting);
addEventListener("beforeunload", (event) => {
  const hasChosen = all("form[method=post] input[type=radio]").some((own) => own.checked && !own.defaultChecked);
  if (!isLeaving && (unsaved().length || hasChosen)) event.preventDefault();
});

function countTicks() {
  const count = all("main input[type=checkbox]:checked").length;
  for (const output of all("[data-ticked]")) {
    output.textContent = count ? output.dataset.ticked.replace("{number}", count) : "";
  }
}
document.addEventListener("change", countTicks);
countTicks();

for (const button of all("[data-ticks]")) {
  button.addEventListener("click", () => {
    const boxes = all(button.dataset.ticks);
    const tick = boxes.some((box) => !box.checked);
    for (const box of boxes) box.checked = tick;
    countTicks();
  });
}

for (const button of all("[data-copies]")) {
  button.addEventListener("click", async () => {
    const box = document.getElementById(button.dataset.copies);
    box.select();
    await navigator.clipboard.writeText(box.value);
    button.textContent = button.dataset.then;
  });
}

// A fold with a form opens at its first box.
for (const summary of all(".buttons summary")) {
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    const fold = summary.parentElement;
    fold.open = !fold.open;
    if (!fold.open) return;
    fold.scrollIntoView({ block: "nearest" });
    fold.querySelector("textarea, input[type=text]").focus();
  });
}

// A single letter acts only while the focus is on a proposal or on the notice, and in no box for text.
const proposals = all("[data-proposal]");
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const proposal = target.closest("[data-proposal]");
  if (target.matches("textarea, select, input:not([type=checkbox])")) {
    if (key === "Enter" && event.ctrlKey) target.form?.requestSubmit();
    if (key === "Escape" && proposal) {
      target.form.reset();
      target.closest("details").open = false;
      proposal.focus();
    }
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || isLeaving) return;
  if (proposal && (key === "j" || key === "k")) {
    const next = proposals[proposals.indexOf(proposal) + (key === "j" ? 1 : -1)];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  } else if (/^[aerxu]$/.test(key) && !event.repeat && (proposal || target.closest(".notice"))) {
    event.preventDefault();
    (key === "u" ? document : proposal)?.querySelector(`[data-key=${key}]`)?.click();
  }
});

const named = document.getElementById(decodeURIComponent(location.hash.slice(1)));
const fold = named?.closest("details");
if (fold) fold.open = true;
const first = all("[aria-invalid]")[0] ?? all(".refusal:not([hidden])[tabindex]")[0] ?? named ?? proposals[0] ?? all(".notice")[0];
addEventListener("load", () => first?.focus({ preventScroll: first === proposals[0] && !named }));

for (const box of all("[data-progress]")) {
  const look = async () => {
    const response = await fetch(box.dataset.progress).catch(() => null);
    const state = response?.ok ? await response.json() : { done: true };
    if (state.done) return location.reload();
    box.querySelector("[role=status]").textContent = state.step;
    setTimeout(look, 300);
  };
  look();
}

// A very long document comes in pieces. One has the front, and one has empty pages with the footers for all.
#let data = (has_front: true, has_footer: true, contents: none, empty_pages: ()) + json(bytes(sys.inputs.data))
#let (ink, faint, rule, accent) = (rgb("1d2733"), rgb("56616e"), rgb("c9cfd6"), rgb("24466e"))
#let shares = (rgb("1f4e35"), rgb("6f98c4"), rgb("f2cf8a"))

// Names have no spaces to break at. An empty box lets a long one break, and adds no character to the text.
#let breakable(it) = if it.len() < 30 or it.match(regex("\S{30,}")) == none { it } else {
  let end = 0
  for word in it.matches(regex("\S{30,}")) {
    it.slice(end, word.start)
    let is-a-word = word.text.match(regex("^[^\d._]*[a-zß-ÿ]{6}[^\d._]*\.?$")) != none and word.text.match(regex("[^aeiouyäöüéèà]{7}")) == none
    if is-a-word { text(hyphenate: true, word.text) } else { word.text.matches(regex("[^._/]{0,23}[._/]|[^._/]{1,24}")).map(part => part.text).join(box()) }
    end = word.end
  }
  it.slice(end)
}
// In a box, a right-to-left title cannot take the dots and the page number of its line in the contents with it.
#let isolated(it) = if it.match(regex("[\p{Hebrew}\p{Arabic}\p{Syriac}\p{Thaana}]")) == none { breakable(it) } else { box(breakable(it)) }
#let looks = (
  "": it => it,
  "break": _ => box(),
  origin: text.with(size: 0.88em, fill: rgb("7a5200")),
  flag: text.with(weight: "bold", fill: rgb("a3261b")),
  absent: text.with(style: "italic", fill: faint),
)
#let cell(it) = if type(it) == str { breakable(it) } else {
  // A dash after the look says that the word is too wide for its column.
  it.map(((look, words)) => looks.at(look.trim("-"))(if look.ends-with("-") { text(hyphenate: true, words) } else { breakable(words) })).join()
}
#let facts(lines, width: 27%, pad: 4pt) = grid(
  columns: (width, 1fr),
  inset: (y: pad, right: 6pt),
  stroke: (top: 0.4pt + rule),
  ..lines.map(((label, value)) => (text(fill: faint, cell(label)), cell(value))).flatten(),
)
#let boxed(fill, bar, body) = block(width: 100%, inset: 10pt, fill: fill, stroke: (left: 3pt + bar), body)

#set document(title: data.title, date: none)
#set text(font: ("Libertinus Serif", "DejaVu Sans Mono", "New Computer Modern Math"), size: if data.brief { 9pt } else { 10.5pt }, lang: data.language, fill: ink, ligatures: false, number-type: "lining")
#set par(leading: 0.55em)
#set page(paper: "a4", flipped: data.landscape, margin: (x: 20mm, top: 20mm, bottom: 22mm), footer: if data.has_footer { context {
  set text(size: 8.5pt, fill: faint)
  grid(columns: (1fr, auto), gutter: 1em, cell(data.title) + if data.footer != "" { linebreak() + data.footer }, counter(page).display((n, all) => data.words.page.replace("{page}", str(n)).replace("{pages}", str(all)), both: true))
} })
#show heading.where(level: 1): it => block(above: if data.brief { 1.2em } else { 2em }, below: if data.brief { 0.6em } else { 0.9em }, sticky: true, text(size: if data.brief { 11.5pt } else { 14pt }, fill: accent, it.body))
#show heading.where(level: 2): it => block(above: 1.9em, below: 0.8em, sticky: true, text(size: 13pt, it.body))
#show outline.entry.where(level: 1): set block(above: 0.9em)

#let show-block(it) = {
  if it.kind == "paragraph" { return par(cell(it.text)) }
  if it.kind == "verbatim" { return raw(it.text, block: true) }
  if it.kind == "scope" { return block(above: 2em, breakable: not data.brief, heading(it.title) + facts(it.lines) + par(it.limits)) }
  if not it.at("is_continued", default: false) {
    heading(isolated(it.title))
    if it.at("intro", default: "") != "" { block(sticky: true, text(fill: faint, it.intro)) }
  }
  if it.kind == "facts" {
    facts(it.lines)
  } else if it.kind == "lines" {
    it.lines.map(cell).join(linebreak())
  } else if it.kind == "picture" {
    block(sticky: true, image(bytes(it.svg), format: "svg", width: calc.min(it.width * 0.62pt, 170mm)))
    text(size: 9pt, fill: faint, it.caption)
  } else if it.kind == "grid" {
    set text(size: it.size * 1pt)
    let has-chart = it.chart.len() > 0
    if has-chart { block(sticky: true, it.chart.zip(shares).map(((name, fill)) => box(width: 7pt, height: 7pt, fill: fill) + " " + name).join(h(1.2em))) }
    let bar(parts) = stack(dir: ltr, ..parts.zip(shares).map(((part, fill)) => rect(width: part * 114pt, height: 7pt, fill: fill, inset: 0pt)))
    for rows in it.rows {
      table(
        columns: it.widths.map(width => width * 1fr) + if has-chart { (120pt,) },
        inset: (left: 0pt, right: 6pt, y: if data.brief { 2.8pt } else { 3.5pt }),
        stroke: (_, y) => (bottom: if y == 0 { 0.7pt + ink } else { 0.4pt + rule }),
        table.header(..it.columns.map(label => strong(cell(label))), ..if has-chart { ([],) }),
        ..rows.map(row => row.cells.map(own => table.cell(breakable: row.long, cell(own))) + if has-chart { (bar(row.bar),) }).join(),
      )
    }
  } else {
    for card in it.cards {
      // An entry stays on one page, unless it is too long for any.
      let body = if it.kind == "chapters" {
        heading(level: 2, isolated(card.heading))
        if card.problem != "" { block(sticky: true, looks.at("flag")("! " + card.problem)) }
        facts(card.lines, width: 33%)
      } else {
        block(below: 0.5em, sticky: true, strong(cell(card.heading)) + h(0.8em) + text(fill: faint, card.aside) + if card.problem != "" { looks.at("flag")(" ! " + card.problem) })
        set text(size: 9.5pt)
        facts(card.lines, width: 25%, pad: 3pt)
      }
      block(above: 1.7em, breakable: card.long, inset: (left: card.depth * 12pt), body)
    }
  }
}

// The numbers have a fixed width, so that the contents fill the same pages before the numbers are known.
#let contents-of-pieces(lines) = {
  heading(outlined: false, data.words.contents)
  for (place, (level, title, number)) in lines.enumerate() {
    let entry = isolated(title) + " " + box(width: 1fr, line(length: 100%, stroke: (paint: faint, thickness: 0.6pt, dash: "loosely-dotted"))) + box(width: 2.6em, align(right, str(number)))
    block(above: if level == 1 { 0.9em } else { 0.55em }, below: 0.55em, inset: (left: (level - 1) * 1.2em), link("heading:" + str(place), entry))
  }
}

#if data.has_front {
  v(if data.signed { 10mm } else { 0mm })
  par(leading: 1.1em, text(size: if data.signed { 24pt } else { 18pt }, weight: "bold", fill: accent, cell(data.title.replace(regex(" (\\(.*\\))$"), found => "\n" + found.captures.first()))))
  v(4mm)
  if data.head.len() > 0 { facts(data.head, pad: 5pt) }
  v(4mm)
  let (fill, bar) = if data.tone == "earned" { ("e4f3e7", "2b6e3f") } else if data.tone == "withheld" { ("fdf0d5", "9a6700") } else { ("f2f4f7", "56616e") }
  boxed(rgb(fill), rgb(bar), {
    strong(data.verdict)
    if data.reasons.len() > 0 { list(..data.reasons.map(cell)) }
  })
  if data.beside != "" { boxed(rgb("f2f4f7"), faint, data.beside) }
  if data.missing_fonts != "" { boxed(rgb("fdf0d5"), faint, data.missing_fonts) }
  if data.legend != "" { par(text(fill: faint, data.legend)) }
  if data.signed {
    v(1fr)
    block(breakable: false, above: 2em, {
      heading(outlined: false, data.words.review)
      data.words.draft
      grid(
        columns: (1fr, 1fr),
        column-gutter: 10mm,
        ..data.words.blanks.map(label => {
          v(15mm)
          block(width: 100%, stroke: (top: 0.6pt + ink), inset: (top: 4pt), text(size: 9pt, fill: faint, label))
        }),
      )
    })
    pagebreak()
  }
  if data.has_contents {
    if data.contents == none { outline(title: data.words.contents, depth: 2) } else { contents-of-pieces(data.contents) }
  }
  if data.signed and data.blocks.any(it => it.kind == "chapters" and it.cards.len() > 12) { pagebreak() }
}

#for it in data.blocks {
  if it.at("landscape", default: false) and not data.landscape { page(flipped: true, show-block(it)) } else { show-block(it) }
}
#for is-landscape in data.empty_pages { page(flipped: is-landscape, none) }

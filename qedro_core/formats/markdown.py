"""Markdown, as CommonMark with GitHub's tables."""

import re
from collections.abc import Iterator, Sequence

from qedro_core.formats.base import Format, Style
from qedro_core.formats.parts.cells import cards, grid_columns, lines, with_bars_as_text, words
from qedro_core.model import document as doc
from qedro_core.model.printing import printable
from qedro_core.wording import say

# An underscore inside a word is inert. Addresses are defused, as they would turn into links.
_MARKUP = re.compile(
    r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])|(?<=[ps]):(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]"
)
_DEEPEST_INDENT = 12
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def render(document: doc.Document, style: Style) -> bytes:
    return ("\n\n".join(filter(None, _blocks(document, style))) + "\n").encode()


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES)


def _text(text: str) -> str:
    return _escaped(printable(text))


def _blocks(document: doc.Document, style: Style) -> Iterator[str]:
    verdict = document.verdict
    yield f"# {_text(document.title)}"
    yield _list(document.head)
    yield f"**{_text(verdict.statement)}**{f' {style.mark}' if verdict.complete else ''}"
    yield "\n".join(f"- {_text(reason)}" for reason in verdict.reasons)
    yield _text(verdict.beside)
    yield _text(document.legend)
    annexes = [block for block in document.blocks if isinstance(block, doc.Table) and block.annex]
    for block in document.blocks:
        if isinstance(block, doc.Table) and not block.annex:
            yield from _table(with_bars_as_text(block), block.title)
        elif isinstance(block, doc.Facts):
            yield from (f"## {_text(block.title)}", _list(block.lines))
        elif isinstance(block, doc.Verbatim):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
            yield "\n".join((fence, *map(printable, block.text.split("\n")), fence))
        elif isinstance(block, doc.Paragraph):
            yield _text(block.text)
    yield from (f"## {document.scope.title}", _list(document.scope.lines), _text(document.scope.limits))
    for annex in annexes:
        yield from _table(annex, say("Annex: {title}", title=annex.title))


def _list(facts: Sequence[doc.Line], indent: str = "") -> str:
    items = []
    for line in facts:
        texts = list(map(_escaped, lines(line.cell)))
        value = f" {texts[0]}" if len(texts) == 1 else "".join(f"\n{indent}  - {text}" for text in texts)
        items.append(f"{indent}- **{_text(line.label)}:**{value}")
    return "\n".join(items)


def _table(table: doc.Table, title: str) -> Iterator[str]:
    yield from (f"## {_text(title)}", _text(table.intro))
    if not table.rows:
        yield table.empty
    elif table.layout == "grid":
        shown = grid_columns(table)
        rows = [[_text(table.columns[index].label) for index in shown], ["---"] * len(shown)]
        rows += ([_escaped(words(row.cells[index])) for index in shown] for row in table.rows)
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    else:
        for card in cards(table):
            aside = f" ({_escaped(', '.join(map(words, card.asides)))})" if card.asides else ""
            heading = _escaped(words(card.heading))
            facts = [doc.Line(column.label, cell) for column, cell in card.lines]
            if table.layout == "tree":
                indent = "  " * min(card.row.depth, _DEEPEST_INDENT)
                yield f"{indent}- **{heading}**{aside}\n{_list(facts, indent + '  ')}".rstrip()
            else:
                yield from (f"### {heading}{aside}", _list(facts))


FORMAT = Format("markdown", (".md", ".markdown"), render)

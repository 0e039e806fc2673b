"""Text, for a terminal or a pipe. It names annexes and leaves them to the other formats."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from qedro_core.formats.base import Format, Style
from qedro_core.formats.parts.cells import cards, grid_columns, lines, with_bars_as_text, words
from qedro_core.model import document as doc
from qedro_core.model.printing import printable
from qedro_core.wording import say

_BOLD, _GREEN, _YELLOW = "1", "1;32", "33"
_LEAST_ROOM = 24
_DEEPEST_INDENT = 12


def render(document: doc.Document, style: Style) -> bytes:
    text = _TextWriter(style)
    sections = (list(section) for section in text.sections(document))
    return ("\n\n".join("\n".join(section) for section in sections if section) + "\n").encode()


class _TextWriter:
    def __init__(self, style: Style) -> None:
        self._style = style

    def sections(self, document: doc.Document) -> Iterator[Iterable[str]]:
        verdict, scope, title = document.verdict, document.scope, printable(document.title)
        if document.verdict_first:
            mark = f" {self._paint(self._style.mark, _GREEN)}" if verdict.complete else ""
            yield [self._paint(title, _BOLD) + mark]
        else:
            yield [*self._heading(title), *self._labelled(document.head, 2)]
        if document.opens_with_verdict:
            yield self._verdict(verdict)
        annexes = []
        for block in document.blocks:
            if isinstance(block, doc.Table) and block.annex:
                annexes.append(printable(block.title))
            elif isinstance(block, doc.Table):
                yield from self._table(with_bars_as_text(block))
            elif isinstance(block, doc.Facts):
                yield [*self._heading(printable(block.title)), *self._labelled(block.lines, 2)]
            elif isinstance(block, doc.Verbatim):
                yield map(printable, block.text.split("\n"))
            elif isinstance(block, doc.Paragraph):
                yield self._wrap(printable(block.text))
        left_out = (
            [doc.Line(say("annexes"), say("{titles} (in the other formats)", titles=", ".join(annexes)))]
            if annexes
            else []
        )
        yield [*self._heading(scope.title), *self._labelled([*scope.lines, *left_out], 2)]
        yield self._wrap(printable(scope.limits), "  ")
        yield self._wrap(document.legend) if document.legend else ()
        yield self._wrap(printable(verdict.beside)) if verdict.beside else ()
        if not (document.opens_with_verdict or (document.verdict_first and verdict.complete)):
            yield self._verdict(verdict)

    def _verdict(self, verdict: doc.Verdict) -> Iterator[str]:
        yield from (self._paint(line, _BOLD) for line in self._wrap(printable(verdict.statement)))
        for reason in verdict.reasons:
            yield from (self._paint(line, _YELLOW) for line in self._wrap(printable(reason), "  ! ", "    "))
        if verdict.complete:
            yield self._paint(self._style.mark, _GREEN)

    def _table(self, table: doc.Table) -> Iterator[Iterable[str]]:
        opening = self._heading(printable(table.title)) + (
            self._wrap(printable(table.intro), "  ") if table.intro else []
        )
        if not table.rows:
            yield opening + self._wrap(table.empty, "  ")
        elif table.layout == "grid":
            yield [*opening, *self._grid(table)]
        else:
            yield opening
            label_width = max(
                len(column.label)
                for card in cards(table)
                for column, _ in card.lines or [(doc.Column(""), "")]
            )
            for card in cards(table):
                indent = 2 * min(card.row.depth, _DEEPEST_INDENT)
                branch = " " * max(0, indent - 2) + "└ " if indent else ""
                aside = f"  ({', '.join(map(words, card.asides))})" if card.asides else ""
                labelled = [doc.Line(column.label, cell) for column, cell in card.lines]
                heading = branch + self._paint(words(card.heading), _BOLD) + aside
                yield [heading, *self._labelled(labelled, indent + 2, label_width)]

    def _grid(self, table: doc.Table) -> Iterator[str]:
        shown = grid_columns(table)
        rows = [[table.columns[index].label for index in shown]]
        rows += ([words(row.cells[index]) for index in shown] for row in table.rows)
        widths = [max(len(row[index]) for row in rows) for index in range(len(shown) - 1)]
        start = 2 + sum(widths) + 2 * len(widths)
        if self._style.width and start + _LEAST_ROOM > self._style.width:
            for first, *rest in rows[1:]:
                yield from self._wrap(first, "  ")
                yield from self._labelled(
                    [doc.Line(label, cell) for label, cell in zip(rows[0][1:], rest, strict=True)], 4
                )
            return
        last = [[rows[0][-1]], *(lines(row.cells[shown[-1]]) for row in table.rows)]
        for row, final in zip(rows, last, strict=True):
            lead = "  " + "".join(f"{text:<{width}}  " for text, width in zip(row, widths, strict=False))
            yield from self._hanging(lead, final)

    def _labelled(self, facts: Sequence[doc.Line], indent: int, label_width: int = 0) -> Iterator[str]:
        width = label_width or max((len(line.label) for line in facts), default=0)
        for line in facts:
            yield from self._hanging(f"{' ' * indent}{printable(line.label):<{width}}  ", lines(line.cell))

    def _hanging(self, lead: str, texts: list[str]) -> Iterator[str]:
        blank = " " * len(lead)
        for text in texts:
            yield from self._wrap(text, lead, blank)
            lead = blank

    def _heading(self, title: str) -> list[str]:
        return [self._paint(line, _BOLD) for line in self._wrap(title)]

    def _wrap(self, text: str, first: str = "", rest: str | None = None) -> list[str]:
        """Names are never broken, so that they can be copied."""
        if not self._style.width or len(first) + len(text) <= self._style.width:
            return [(first + text).rstrip()]
        return textwrap.wrap(
            text,
            max(self._style.width, len(first) + _LEAST_ROOM),
            initial_indent=first,
            subsequent_indent=first if rest is None else rest,
            break_long_words=False,
            break_on_hyphens=False,
        )

    def _paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._style.colour else text


FORMAT = Format("text", (".txt", ".text"), render)

"""The parts of a page that its template puts together: sections, rows, and figures."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from qedro_core.documents.words.answers import says_none_of_anything
from qedro_core.formats.parts.cells import cards, column_key, grid_columns, words
from qedro_core.formats.parts.markup import cell_html, css_text, link_html, text_html
from qedro_core.formats.parts.page_index import LinkTarget, PageIndex, placed_rows
from qedro_core.formats.parts.svg import draw
from qedro_core.formats.parts.text_widths import column_widths
from qedro_core.model import document as doc
from qedro_core.model.printing import capitalised, printable
from qedro_core.wording import say

_FOLDED_FROM = 5
_MOST_LINKS = 6
_MOST_PROBLEMS_LISTED = 20
# The style sheet shows a picture from these widths on, and a list below them.
_WIDTHS = (400, 600, 800, 1000)
_LEAST_SCALE = 0.85
_PRINTED_WIDTH, _PRINTED_HEIGHT = 1000, 900
_MANY_COLUMNS = 6
# On a laptop, in units of the type's size.
_TABLE_WIDTH, _GAP_AND_ARROW, _LONGEST_WORD = 88, 1.6, 13.5


class CardLine(NamedTuple):
    label: str
    html: Markup
    folded: int
    """How many items a long list has that is folded away, or 0."""
    is_stated: bool


class PageRow(NamedTuple):
    anchor: str
    row: doc.Row
    filters: str
    matches_with: str
    """The anchor of the row that this one sums up. A search shows both or neither."""
    cells: list[Markup]
    """For a card, its heading and what stands beside that."""
    lines: list[CardLine]


class Figure(NamedTuple):
    svg: Markup
    classes: str
    items: list[tuple[doc.Node, str]]
    """Each node, and words for those that lead to it."""


class Page:
    def __init__(self, document: doc.Document) -> None:
        blocks = [
            block for block in document.page_blocks if not isinstance(block, doc.Diagram) or block.nodes
        ]
        self.leading = [block for block in blocks if isinstance(block, doc.Table) and block.leads]
        blocks = [block for block in blocks if not getattr(block, "leads", False)]
        annexes = [block for block in blocks if isinstance(block, doc.Table) and block.annex]
        ordered = [
            *(block for block in blocks if not getattr(block, "annex", False)),
            document.scope,
            *annexes,
        ]
        self.sections = [(f"part-{number}", block) for number, block in enumerate(ordered, 1)]
        self.index = PageIndex(self.sections)
        self.problems = list(self.index.problems.values())[:_MOST_PROBLEMS_LISTED]
        self.more_problems = len(self.index.problems) - len(self.problems)

    def leading_link(self, row: doc.Row) -> Markup:
        """To the first row that it counts. The script also sets the filter."""
        text = cell_html(row.cells[0])
        for key, value in row.placing.chooses.items():
            if anchor := self.index.first_with.get((key, printable(value))):
                link = '<a href="#{}" data-filter="{}" data-value="{}">{}</a>'
                return Markup(link).format(anchor, key, printable(value), Markup(text))
        return Markup(text)

    def columns(self, table: doc.Table) -> list[doc.Column]:
        return [table.columns[index] for index in grid_columns(table)]

    def shares(self, table: doc.Table) -> list[float]:
        """Of a table's width, in percent. Left to a browser, many columns of long words would not fit."""
        shown = grid_columns(table)
        if len(shown) < _MANY_COLUMNS or table.chart:
            return []
        texts = [
            [table.columns[index].label, *(words(row.cells[index]) for row in table.rows)] for index in shown
        ]
        widths = column_widths(texts, _TABLE_WIDTH - len(shown) * _GAP_AND_ARROW, _LONGEST_WORD)
        return [round(100 * (width + _GAP_AND_ARROW) / _TABLE_WIDTH, 1) for width in widths]

    def labels(self, table: doc.Table) -> Markup:
        """On a phone a row's cells stand one below the other, and the style sheet labels them from these."""
        labels = (
            f"--label-{number}:{css_text(capitalised(column.label))}"
            for number, column in enumerate(self.columns(table), 1)
        )
        return Markup(";".join(labels))

    def rows(self, table: doc.Table, section: str) -> Iterator[PageRow]:
        shown = grid_columns(table) if table.layout == "grid" else []
        for anchor, row in placed_rows(table, section):
            yield self._row(table, row, anchor, shown)

    def _row(self, table: doc.Table, row: doc.Row, anchor: str, shown: list[int]) -> PageRow:
        concerned = {target.heading: target for target in self.index.concerned(row)}
        linked: set[LinkTarget] = set()

        def html(column: doc.Column, cell: doc.Cell) -> Markup:
            return self._cell(column, cell, row, anchor, concerned, linked)

        if shown:
            cells, lines = [html(table.columns[index], row.cells[index]) for index in shown], []
            cells[-1] += self._further_links(
                [target for target in concerned.values() if target not in linked], table
            )
        else:
            (card,) = cards(replace(table, rows=[row]), on_a_page=True)
            cells = [Markup(cell_html(cell)) for cell in (card.heading, *card.asides)]
            lines = [
                CardLine(column.label, html(column, cell), _folded(column, cell), _is_stated(cell))
                for column, cell in card.lines
            ]
        summed_up = next(
            (self.index.targets.get(key) for key in row.placing.links.values() if key.startswith("entry:")),
            None,
        )
        return PageRow(
            anchor,
            row,
            self.index.numbers_of(table, row),
            summed_up.anchor if summed_up else "",
            cells,
            lines,
        )

    def _cell(
        self,
        column: doc.Column,
        cell: doc.Cell,
        row: doc.Row,
        anchor: str,
        concerned: dict[str, LinkTarget],
        linked: set[LinkTarget],
    ) -> Markup:
        def link_for(text: str) -> LinkTarget | None:
            target = concerned.get(text) or self.index.named(text)
            if target is None or target.anchor == anchor or row.placing.key.partition(":")[2] == text:
                return None
            linked.add(target)
            return target

        if target := self.index.targets.get(row.placing.links.get(column_key(column), "")):
            linked.add(target)
            return Markup(link_html(target, cell_html(cell)))
        return Markup(cell_html(cell, link_for))

    def _further_links(self, targets: list[LinkTarget], table: doc.Table) -> Markup:
        """For a finding, whose sentence is no link itself."""
        if not targets or column_key(table.columns[-1]) != "finding":
            return Markup()
        links = ", ".join(link_html(target, text_html(target.heading)) for target in targets[:_MOST_LINKS])
        see = text_html(say("See"))
        return Markup(f' <span class="see">{see}: {links}</span>')

    def figure(self, diagram: doc.Diagram) -> Figure:
        drawing = draw(diagram)
        needed = next((width for width in _WIDTHS if drawing.width * _LEAST_SCALE <= width), None)
        prints = drawing.width <= _PRINTED_WIDTH and drawing.height <= _PRINTED_HEIGHT
        sources: dict[int, list[str]] = defaultdict(list)
        for source, target in diagram.edges:
            sources[target].append(diagram.nodes[source].label)
        items = [
            (node, say("from {names}", names=", ".join(sources[number])) if sources[number] else "")
            for number, node in enumerate(diagram.nodes)
        ]
        classes = f"needs-{needed}{' prints' * prints}" if needed else ""
        return Figure(
            Markup(drawing.svg if needed else ""),
            classes,
            sorted(items, key=lambda item: not item[0].warning),
        )


def _folded(column: doc.Column, cell: doc.Cell) -> int:
    count = len(cell.items) if isinstance(cell, doc.Items) else 0
    return count if column.annexed and count >= _FOLDED_FROM else 0


def _is_stated(cell: doc.Cell) -> bool:
    """A search for a label finds only the rows that have something under it."""
    if isinstance(cell, doc.Items):
        return any(map(_is_stated, cell.items))
    text = cell.value if isinstance(cell, doc.Sourced) else cell
    return not (
        isinstance(cell, doc.Absent)
        or text == say("none")
        or (isinstance(text, str) and says_none_of_anything(text))
    )

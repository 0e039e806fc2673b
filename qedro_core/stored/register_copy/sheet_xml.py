"""Changes cells in the XML of one sheet of an xlsx file.

It cuts and joins the text, because a parser would rename the prefixes that Excel refers to by name.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from html import unescape
from typing import NamedTuple
from xml.sax.saxutils import escape

from openpyxl.formula.translate import Translator
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet.cell_range import CellRange

from qedro_core.documents.registers.layout import RegisterTable
from qedro_core.documents.registers.sheets import cell_address, column_letters
from qedro_core.formats.parts.excel_text import ESCAPE_START
from qedro_core.stored.register_copy.edits import TableEdits

_NEW_WIDTH = 20
_NOT_IN_XML = re.compile(rf"[\x00-\x08\x0b-\x1f\ufffe\uffff]|{ESCAPE_START.pattern}")


class Element(NamedTuple):
    attributes: str
    inner: str
    start: int
    end: int


def elements(name: str, xml: str) -> Iterator[Element]:
    for found in re.finditer(
        rf"<(?:\w+:)?{name}(?=[\s/>])([^>]*?)(?:/>|>(.*?)</(?:\w+:)?{name}>)", xml, re.S
    ):
        yield Element(found[1], found[2] or "", *found.span())


def attribute(name: str, attributes: str) -> str:
    found = re.search(rf"""\s{name}=["']([^"']*)""", attributes)
    return found[1] if found else ""


def as_xml(text: str) -> str:
    return escape(_NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text), {'"': "&quot;"})


def grown(ranges: str, edits: TableEdits, *, sideways: bool) -> str:
    """Ranges that end where the table ends take in its new rows, and perhaps its new columns."""

    def one(found: re.Match[str]) -> str:
        table, top, right, bottom = edits.table, int(found["top"]), found["right"], int(found["bottom"])
        if (
            sideways
            and top <= table.last_row
            and column_index_from_string(right) <= table.width < edits.width
        ):
            right = column_letters(edits.width - 1)
        bottom += len(edits.new_rows) if bottom == table.last_row else 0
        return f"{found['start']}{found['top']}:{found['fixed']}{right}{found['fixed']}{bottom}"

    return re.sub(
        r"(?P<start>[A-Z]+\$?)(?P<top>\d+):(?P<fixed>\$?)(?P<right>[A-Z]+)\$?(?P<bottom>\d+)", one, ranges
    )


def with_ranges_grown(xml: str, edits: TableEdits) -> str:
    """A filter that left out the column of ids would sort the rows without it."""
    xml = re.sub(
        r'(<(?:\w+:)?(?:table|autoFilter|sortState)\s(?:[^>]*?\s)?ref=")([^"]*)',
        lambda found: found[1] + grown(found[2], edits, sideways=True),
        xml,
    )
    return re.sub(
        r'(<(?:\w+:)?(?:dataValidation|conditionalFormatting)\s(?:[^>]*?\s)?sqref="|<xm:sqref>)([^"<]*)',
        lambda found: found[1] + grown(found[2], edits, sideways=False),
        xml,
    )


class SheetXml:
    """`struck` are the numbers of the cell formats that strike a text out."""

    def __init__(self, xml: str, struck: Collection[str]) -> None:
        self._struck = struck
        self._xml, self._data = xml, next(elements("sheetData", xml))
        self._prefix = xml[self._data.start + 1 : xml.index("sheetData", self._data.start)]
        self._rows: dict[int, Element] = {}
        number = 0
        for row in elements("row", self._data.inner):
            number = int(attribute("r", row.attributes) or number + 1)
            self._rows[number] = row
        self._merged = [CellRange(attribute("ref", own.attributes)) for own in elements("mergeCell", xml)]
        formulas = (attribute("ref", own.attributes) for own in elements("f", self._data.inner))
        self._calculated = [CellRange(cells) for cells in formulas if cells]

    def _cells(self, number: int) -> dict[int, Element]:
        cells, column = {}, -1
        for cell in elements("c", self._rows[number].inner if number in self._rows else ""):
            letters = attribute("r", cell.attributes).rstrip("0123456789")
            column = column_index_from_string(letters) - 1 if letters else column + 1
            cells[column] = cell
        return cells

    def has_formula(self, row: int, column: int) -> bool:
        return (row, column) in self.formulas or any(_has(own, row, column) for own in self._calculated)

    @cached_property
    def formulas(self) -> dict[tuple[int, int], str]:
        """By row and column."""
        shared: dict[str, Translator] = {}
        found = {}
        for number in (number for number, row in self._rows.items() if any(elements("f", row.inner))):
            for column, cell in self._cells(number).items():
                for formula in elements("f", cell.inner):
                    # A formula that was filled down is written out only in its first cell.
                    text, group = unescape(formula.inner), attribute("si", formula.attributes)
                    address = cell_address(column, number)
                    if text and group:
                        shared[group] = Translator(f"={text}", address)
                    elif group in shared:
                        text = shared[group].translate_formula(address).removeprefix("=")
                    found[number, column] = text
        return found

    def is_covered(self, row: int, column: int) -> bool:
        """Whether a merged cell that begins elsewhere hides it."""
        return any(
            _has(own, row, column) and (own.min_row, own.min_col) != (row, column + 1) for own in self._merged
        )

    def has_no_value(self, row: int) -> bool:
        """A formula that is waiting in an empty row is no value."""
        return not any(
            cell.inner and not any(elements("f", cell.inner)) for cell in self._cells(row).values()
        )

    def edited(self, edits: TableEdits) -> str:
        table = edits.table
        changed = edits.cells | {table.last_row + place: own for place, own in enumerate(edits.new_rows, 1)}
        rows = {number: self._data.inner[row.start : row.end] for number, row in self._rows.items()}
        rows |= {number: self._row(number, texts, edits) for number, texts in changed.items()}
        data = self._element("sheetData", "", "".join(rows[number] for number in sorted(rows)))
        before, after = self._xml[: self._data.start], self._xml[self._data.end :]
        return self._with_widths(_with_size(before, edits), edits) + data + with_ranges_grown(after, edits)

    def _element(self, name: str, attributes: str, inner: str = "") -> str:
        return f"<{self._prefix}{name}{attributes}>{inner}</{self._prefix}{name}>"

    def _row(self, number: int, texts: Mapping[int, str], edits: TableEdits) -> str:
        table, own = edits.table, self._cells(number)
        row = self._rows.get(number, Element("", "", 0, 0))
        cells = {column: row.inner[cell.start : cell.end] for column, cell in own.items()}
        # A new cell looks like the one before it, and one in a new row like that of the last activity.
        models = (self._cells(table.last_row) if number > table.last_row else {}) | own
        empty = dict.fromkeys((column for column in models if column not in own and column < table.width), "")
        for column, text in (empty | dict(texts)).items():
            style = self._style(number, column if column in models else min(column, table.width - 1), table)
            place = f' r="{cell_address(column, number)}"' + f' s="{style}"' * bool(style)
            inner = self._element("is", "", self._element("t", ' xml:space="preserve"', as_xml(text)))
            cells[column] = (
                self._element("c", f'{place} t="inlineStr"', inner) if text else self._element("c", place)
            )
        attributes = re.sub(r"""\s(?:r|spans)=["'][^"']*["']""", "", row.attributes)
        return self._element(
            "row", f' r="{number}"{attributes}', "".join(cells[own] for own in sorted(cells))
        )

    def _style(self, row: int, column: int, table: RegisterTable) -> str:
        """That of the cell, or else of the nearest one above it. A new value must not be struck out."""
        above = range(min(row - 1, table.last_row), table.header[-1], -1)
        cells = (self._cells(number).get(column) for number in (row, *above))
        styles = (attribute("s", cell.attributes) for cell in cells if cell)
        return next((style for style in styles if style not in self._struck), "")

    def _with_widths(self, xml: str, edits: TableEdits) -> str:
        """The unused columns may have been hidden, and the new ones must not be."""
        first, last = edits.table.width + 1, edits.width
        if first > last:
            return xml
        spans = [(first, last, f' width="{_NEW_WIDTH}" customWidth="1"')]
        for own in elements("col", xml):
            start, end = (int(attribute(name, own.attributes)) for name in ("min", "max"))
            rest = re.sub(r"""\s(?:min|max)=["']\d+["']""", "", own.attributes)
            spans += ((start, min(end, first - 1), rest), (max(start, last + 1), end, rest))
        listed = (
            self._element("col", f' min="{start}" max="{end}"{rest}')
            for start, end, rest in sorted(spans)
            if start <= end
        )
        old = next(elements("cols", xml), Element("", "", len(xml), len(xml)))
        return xml[: old.start] + self._element("cols", "", "".join(listed)) + xml[old.end :]


def _has(cells: CellRange, row: int, column: int) -> bool:
    left, top, right, bottom = cells.bounds
    return top <= row <= bottom and left <= column + 1 <= right


def _with_size(xml: str, edits: TableEdits) -> str:
    """Some programs read no further than the size that a sheet states."""

    def larger(found: re.Match[str]) -> str:
        corner = cell_address(edits.width - 1, edits.table.last_row + len(edits.new_rows))
        return f"{found[1]}{CellRange(found[2]).union(CellRange(corner)).coord}"

    return re.sub(r'(<(?:\w+:)?dimension ref=")([A-Z]+\d+(?::[A-Z]+\d+)?)', larger, xml)

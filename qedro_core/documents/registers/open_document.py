"""Reads the sheets of an ods file.

The format says "repeat this cell a million times" in a few bytes. Libraries write that out in memory, or do
not tell merged cells, so the XML is read here.
"""

import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from qedro_core.documents.registers.sheets import (
    MOST_COLUMNS,
    NEVER_CALCULATED,
    CellContent,
    MergedCells,
    PartlyStruck,
    Sheet,
    raised,
    shown_error,
    text_of_pieces,
)

_TABLE, _TEXT, _OFFICE, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text", "office", "style")
)
_TYPE_IN_LIBREOFFICE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}


class _Styles:
    def __init__(self, *documents: Element) -> None:
        self._by_name = {
            style.get(f"{_STYLE}name"): style for root in documents for style in root.iter(f"{_STYLE}style")
        }

    def value(self, name: str | None, key: str) -> str | None:
        """What the style says, or else the one that it is based on."""
        seen: set[str | None] = {None}
        while name not in seen and (style := self._by_name.get(name)) is not None:
            if found := next(filter(None, (properties.get(key) for properties in style)), None):
                return found
            seen, name = {*seen, name}, style.get(f"{_STYLE}parent-style-name")
        return None

    def strikes_out(self, name: str | None, otherwise: bool = False) -> bool:
        # For a part of a cell's text, LibreOffice gives only the type of the line.
        said = {self.value(name, f"{_STYLE}text-line-through-{key}") for key in ("style", "type")} - {None}
        return "none" not in said if said else otherwise

    def raises(self, name: str | None) -> bool:
        """The position is `super`, or how far above the line the text stands, as in `33% 58%`."""
        return bool(re.match("super|[1-9]", self.value(name, f"{_STYLE}text-position") or ""))


def open_document_sheets(archive: zipfile.ZipFile) -> list[Sheet]:
    content = fromstring(archive.read("content.xml"))
    shared = [fromstring(archive.read(name)) for name in archive.namelist() if name == "styles.xml"]
    styles = _Styles(*shared, content)
    return [_sheet(table, styles) for table in content.iter(f"{_TABLE}table")]


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))


def _sheet(table: Element, styles: _Styles) -> Sheet:
    is_hidden = styles.value(table.get(f"{_TABLE}style-name"), f"{_TABLE}display") == "false"
    sheet, merged, number = Sheet(table.get(f"{_TABLE}name") or "?", is_hidden), [], 1
    default = f"{_TABLE}default-cell-style-name"
    of_columns: list[str | None] = []
    for column in table.iter(f"{_TABLE}table-column"):
        of_columns += [column.get(default)] * min(
            _count(column, "columns-repeated"), MOST_COLUMNS - len(of_columns)
        )
    style_of_column = dict(enumerate(of_columns))
    for row in table.iter(f"{_TABLE}table-row"):
        cells: dict[int, CellContent | PartlyStruck] = {}
        for place, cell in _cells(row):
            style = cell.get(f"{_TABLE}style-name") or row.get(default) or style_of_column.get(place)
            cells[place] = _content(cell, styles, styles.strikes_out(style))
            for note in cell.iter(f"{_OFFICE}annotation"):
                lines = ("".join(line.itertext()) for line in note.iter(f"{_TEXT}p"))
                sheet.comments.setdefault(number, {})[place] = " ".join(lines)
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            merged.append(MergedCells(number, place, number + down - 1, place + across - 1))
        for offset in range(_count(row, "rows-repeated") if any(cells.values()) else 0):
            sheet.add(number + offset, cells)
            if sheet.limit_passed:
                return sheet
        number += _count(row, "rows-repeated")
    sheet.merge(merged)
    return sheet


def _cells(row: Element) -> Iterator[tuple[int, Element]]:
    """Those that are not empty, each with its column. A covered cell may keep a text that is not shown."""
    column = 0
    for cell in row:
        repeats = _count(cell, "columns-repeated")
        if cell.tag == f"{_TABLE}table-cell" and (len(cell) or cell.get(f"{_TABLE}formula")):
            yield from ((place, cell) for place in range(column, column + min(repeats, MOST_COLUMNS + 1)))
            if column + repeats > MOST_COLUMNS and "".join(cell.itertext()).strip():
                return
        column += repeats


def _content(cell: Element, styles: _Styles, is_struck: bool) -> CellContent | PartlyStruck:
    lines, formula = cell.findall(f"{_TEXT}p"), cell.get(f"{_TABLE}formula")
    if cell.get(_TYPE_IN_LIBREOFFICE) == "error":
        return shown_error("".join(cell.itertext()).strip())
    if formula and not (lines or cell.get(f"{_OFFICE}value-type")):
        return NEVER_CALCULATED
    day = cell.get(f"{_OFFICE}date-value")
    is_zero = cell.get(f"{_OFFICE}value") == "0" or day == "1899-12-30"
    # The result "false" is stored as a zero too, and shown as a word.
    if formula and is_zero and not "".join(cell.itertext()).strip().isalpha():
        return ""  # It points at an empty cell.
    if day:
        return text_of_pieces([(day.removesuffix("T00:00:00"), is_struck)])
    return text_of_pieces(
        piece for line in lines for piece in (*_pieces(line, styles, is_struck), ("\n", False))
    )


def _pieces(element: Element, styles: _Styles, is_struck: bool) -> Iterator[tuple[str, bool]]:
    is_struck = styles.strikes_out(element.get(f"{_TEXT}style-name"), is_struck)
    text = _SPACES.get(element.tag) or element.text or ""
    yield raised(text) if styles.raises(element.get(f"{_TEXT}style-name")) else text, is_struck
    for child in element:
        yield from _pieces(child, styles, is_struck)
        yield child.tail or "", is_struck

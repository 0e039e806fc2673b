"""Reads the sheets of an ods file.

The format says "repeat this cell a million times" in a few bytes. Libraries write that out in memory, or do
not tell merged cells, so the XML is read here.
"""

from xml.etree.ElementTree import Element, fromstring

from qedro_core.documents.registers.sheets import (
    MOST_COLUMNS,
    MOST_ROWS,
    CellContent,
    Merged,
    Sheet,
    cell_content,
)

_TABLE, _TEXT, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text", "office")
)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}


def open_document_sheets(xml: bytes) -> list[Sheet]:
    return [_sheet(table) for table in fromstring(xml).iter(f"{_TABLE}table")]


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))


def _sheet(table: Element) -> Sheet:
    sheet, merged, number = Sheet(table.get(f"{_TABLE}name") or "?"), [], 1
    for row in table.iter(f"{_TABLE}table-row"):
        cells: list[CellContent] = []
        column = 0
        for cell in row:
            repeats = _count(cell, "columns-repeated")
            # A covered cell may keep a text that the merged cell hides.
            if cell.tag == f"{_TABLE}table-cell" and (value := _value(cell)):
                cells += [""] * (min(column, MOST_COLUMNS) - len(cells)) + [value] * min(
                    repeats, MOST_COLUMNS + 1
                )
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                merged.append(Merged(number, column, number + down - 1, column + across - 1))
            column += repeats
            if len(cells) > MOST_COLUMNS:
                break
        repeats = _count(row, "rows-repeated")
        for offset in range(min(repeats, MOST_ROWS + 1) if cells else 0):
            sheet.add(number + offset, list(cells))
        number += repeats
    sheet.merge(merged)
    return sheet


def _value(cell: Element) -> CellContent:
    if day := cell.get(f"{_OFFICE}date-value"):
        return day.removesuffix("T00:00:00")
    return cell_content("\n".join(map(_text, cell.findall(f"{_TEXT}p"))))


def _text(element: Element) -> str:
    inner = (_SPACES.get(child.tag) or _text(child) for child in element)
    tails = (child.tail or "" for child in element)
    return (element.text or "") + "".join(text + tail for text, tail in zip(inner, tails, strict=True))

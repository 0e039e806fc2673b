"""Reads the sheets of an xlsx file, or of its template."""

import gc
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from html import unescape
from typing import Any

from qedro_core.documents.registers.number_formats import as_shown
from qedro_core.documents.registers.sheets import (
    NEVER_CALCULATED,
    CellContent,
    MergedCells,
    PartlyStruck,
    Sheet,
    raised,
    shown_error,
    text_of_pieces,
)

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_COMMENT = re.compile(
    r"<(?:\w+:)?(?:comment|threadedComment) .*?</(?:\w+:)?(?:comment|threadedComment)>", re.S
)
# Strict Open XML has the same cells under other namespaces, which openpyxl does not know.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


def excel_sheets(data: bytes, archive: zipfile.ZipFile) -> list[Sheet]:
    from openpyxl import load_workbook

    gc.collect(0)  # What openpyxl made of the last workbook is all cycles, and a folder may hold hundreds.
    file = (
        _with_usual_namespaces(archive) if _STRICT.search(archive.read("_rels/.rels")) else io.BytesIO(data)
    )
    book: Any = load_workbook(file, read_only=True, rich_text=True)
    sheets = [_sheet(source, book) for source in book.worksheets]
    for sheet, source in zip(sheets, book.worksheets, strict=True):
        _add_comments(sheet, source, book._archive)
    return sheets


def links_of(part: str) -> str:
    """The part of a workbook that says which others this one refers to."""
    folder, _, name = part.rpartition("/")
    return f"{folder}/_rels/{name}.rels"


def _add_comments(sheet: Sheet, source: Any, archive: zipfile.ZipFile) -> None:
    """openpyxl reads none in this mode, and never those of a thread."""
    from openpyxl.packaging.relationship import get_dependents
    from openpyxl.utils.cell import coordinate_to_tuple

    if (links := links_of(source._worksheet_path)) not in archive.namelist():
        return
    linked = [link for link in get_dependents(archive, links) if re.search(r"(?i)comments?$", link.Type)]
    # A thread is also stored as a note for older programs, with a text about that before it.
    for link in sorted(linked, key=lambda link: "threaded" in link.Type):
        texts: dict[str, list[str]] = defaultdict(list)
        for comment in _COMMENT.findall(archive.read(link.target).decode(errors="replace")):
            texts[re.findall(r' ref="([A-Z]+\d+)', comment)[0]].append(re.sub(r"<[^>]*>", " ", comment))
        for address, own in texts.items():
            row, column = coordinate_to_tuple(address)
            sheet.comments.setdefault(row, {})[column - 1] = unescape(" ".join(own))


def _with_usual_namespaces(archive: zipfile.ZipFile) -> io.BytesIO:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(
                name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name))
            )
    return file


def _sheet(source: Any, book: Any) -> Sheet:
    from openpyxl.utils import range_boundaries

    with source._get_source() as file:
        xml = file.read()
    sheet = Sheet(source.title, source.sheet_state != "visible")
    for number, cells in _rows(xml, source, book):
        sheet.add(number, {cell["column"] - 1: _content(cell, source) for cell in cells})
        if sheet.limit_passed:
            return sheet
    bounds = ([bound or 0 for bound in range_boundaries(found.decode())] for found in _MERGED.findall(xml))
    sheet.merge(MergedCells(top, left - 1, bottom, right - 1) for left, top, right, bottom in bounds)
    return sheet


def _rows(xml: bytes, source: Any, book: Any) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """openpyxl's public rows drop the styles inside a text, and are padded out to the last coloured cell."""
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            cell = super().parse_cell(element)
            if has_formula := element.find(FORMULA_TAG) is not None:
                # Excel gives 0 for a formula that points at an empty cell.
                cell["value"] = (
                    "" if element.findtext("{*}v") == "0" and cell["data_type"] in "nd" else cell["value"]
                )
            return {**cell, "is_uncalculated": has_formula and cell["data_type"] != "str"}

    formats = book._date_formats, book._timedelta_formats
    rows: Any = Parser(io.BytesIO(xml), source._shared_strings, True, book.epoch, *formats, True).parse()
    yield from rows


def _content(cell: dict[str, Any], source: Any) -> CellContent | PartlyStruck:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.utils.escape import unescape as unescaped

    if (value := cell["value"]) is None:
        return NEVER_CALCULATED if cell["is_uncalculated"] else ""
    if cell["data_type"] == "e":
        return shown_error(value)
    styled: Any = ReadOnlyCell(source, 1, 1, value, style_id=cell["style_id"] or 0)
    # A piece that has a font of its own takes nothing from the cell's.
    pieces = value if isinstance(value, list) else [as_shown(value, styled.number_format)]
    fonts = [getattr(piece, "font", styled.font) for piece in pieces]
    texts = [unescaped(str(piece)) for piece in pieces]
    return text_of_pieces(
        (raised(text) if font.vertAlign == "superscript" and texts[1:] else text, bool(font.strike))
        for text, font in zip(texts, fonts, strict=True)
    )

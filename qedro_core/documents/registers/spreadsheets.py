"""Reads CSV, xlsx, xls and ods as people save them. The content decides which, and not the suffix."""

import csv
import gc
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from qedro_core.documents.registers.headings import field_of
from qedro_core.documents.registers.open_document import open_document_sheets
from qedro_core.documents.registers.sheets import (
    MOST_COLUMNS,
    CellContent,
    Merged,
    Sheet,
    Unread,
    cell_content,
)
from qedro_core.documents.syntax import MOST_BYTES, TOO_LARGE, DocumentError, decoded, read_bytes
from qedro_core.wording import translatable

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_SEPARATORS = ",;\t|"


def read_sheets(path: Path) -> list[Sheet]:
    data = read_bytes(path)
    try:
        is_text = path.suffix.lower() in (".csv", ".tsv") and not data.startswith((b"PK\3", _OLD_EXCEL))
        return [_csv(data)] if is_text else _workbook(data)
    except DocumentError as error:
        raise error.located(path) from None


def _csv(data: bytes) -> Sheet:
    try:
        text = decoded(data)
    except DocumentError:
        # What Excel on a western Windows writes.
        text = decoded(data.decode("cp1252", "replace").encode())
    if named := re.match(r'"?sep=(.)"?\n', text):
        separator, text = named[1], text[named.end() - 1 :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _most_headings(text[:20_000], candidate))
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ", strict=True
    )
    sheet, line = Sheet(""), 1
    try:
        for cells in reader:
            if any(cells) and not cells[0].startswith("```"):
                sheet.add(line, [cell and cell_content(cell) for cell in cells])
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise DocumentError(line, f"not valid CSV ({error}): check the quotation marks") from None
    return sheet


def _most_headings(text: str, separator: str) -> tuple[int, int]:
    """The right separator cuts one of the first rows into the most known headings, or else the most cells."""
    try:
        rows = list(islice(csv.reader(io.StringIO(text), delimiter=separator), 30))
    except csv.Error:
        return 0, 0
    counts = ((len(set(filter(None, map(field_of, row[:MOST_COLUMNS])))), len(row)) for row in rows)
    return max((count for count in counts if count[1] > 1), default=(0, 0))


def _workbook(data: bytes) -> list[Sheet]:
    try:
        with warnings.catch_warnings(action="ignore"):
            if data.startswith(_OLD_EXCEL):
                return list(_old_excel(data))
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                _check_size(archive)
                if "content.xml" in archive.namelist():
                    return open_document_sheets(archive.read("content.xml"))
            return _excel(data)
    except DocumentError:
        raise
    except Exception as error:  # The libraries pass on whatever their parsers raise.
        raise DocumentError(
            0,
            f"not a workbook that can be read, or it has a password ({error}): save it as plain xlsx or CSV",
        ) from None


def _check_size(archive: zipfile.ZipFile) -> None:
    # zipfile never reads a member past the size that it declares.
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise DocumentError(0, f"the workbook expands past {TOO_LARGE}")
    if any(b"<!ENTITY" in archive.read(member).replace(b"\0", b"") for member in archive.infolist()):
        raise DocumentError(0, f"the workbook defines XML entities, which could expand past {TOO_LARGE}")


def _excel(data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    gc.collect(0)  # What openpyxl made of the last workbook is all cycles, and a folder may hold hundreds.
    values, formulas = (
        load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)
    )
    return [_excel_sheet(*pair) for pair in zip(values.worksheets, formulas.worksheets, strict=True)]


def _excel_sheet(values: Any, formulas: Any) -> Sheet:
    from openpyxl.utils import range_boundaries

    with values._get_source() as source:  # Read-only sheets have no public way to their merged cells.
        xml = source.read()
    sheet = Sheet(values.title)
    shown_rows = _rows(values)
    pairs = (
        zip(shown_rows, _rows(formulas), strict=True)
        if re.search(rb"[<:]f[ >]", xml)
        else ((row, row) for row in shown_rows)
    )
    for number, (shown, typed) in enumerate(pairs, 1):
        if len(shown) > MOST_COLUMNS and number > MOST_COLUMNS:
            raise DocumentError(0, f"the sheet '{sheet.name}' is over the limit of {MOST_COLUMNS} columns")
        sheet.add(number, [_excel_cell(*pair) for pair in zip(shown, typed, strict=True)])
    bounds = ([bound or 0 for bound in range_boundaries(found.decode())] for found in _MERGED.findall(xml))
    sheet.merge(Merged(top, left - 1, bottom, right - 1) for left, top, right, bottom in bounds)
    return sheet


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
    rows: Iterator[Any] = sheet.iter_rows(max_row=1 << 20)
    return rows


def _excel_cell(shown: Any, typed: Any) -> CellContent:
    if shown.value is None:
        uncomputed = typed.data_type == "f" and shown.data_type != "str"
        return Unread(translatable("the cell has a formula that was never calculated")) if uncomputed else ""
    return cell_content(shown.value)


def _old_excel(data: bytes) -> Iterator[Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )

    def content(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return xlrd.error_text_from_code[cell.value] if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    for source in book.sheets():
        sheet = Sheet(source.name)
        for number, row in enumerate(source.get_rows(), 1):
            sheet.add(number, [cell_content(content(cell)) for cell in row])
        sheet.merge(Merged(top + 1, left, end, right - 1) for top, end, left, right in source.merged_cells)
        yield sheet

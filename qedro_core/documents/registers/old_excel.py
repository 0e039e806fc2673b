"""Reads the sheets of an xls file."""

import io
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from qedro_core.documents.registers.number_formats import as_shown, is_length_of_time
from qedro_core.documents.registers.sheets import (
    CellContent,
    MergedCells,
    PartlyStruck,
    Sheet,
    UnreadCell,
    raised,
    shown_error,
    text_of_pieces,
)
from qedro_core.wording import translatable

_SUPERSCRIPT = 1
_FORMULA, _NOTE, _START, _END = 0x0006, 0x001C, 0x0809, 0x000A
# The first sign of a formula's code, and its length.
_CELL, _OTHER_SHEETS_CELL = (0x04, 5), (0x1A, 7)
# LibreOffice also stores 0 for a formula that gives a text.
_NO_RESULT = UnreadCell(
    translatable("the file has 0 for the cell's formula, which in xls may stand for a text")
)


def old_excel_sheets(data: bytes) -> Iterator[Sheet]:
    import xlrd

    book: Any = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    for source, start in zip(book.sheets(), book._sh_abs_posn, strict=True):
        sheet = Sheet(source.name, bool(source.visibility))
        zeros = {
            cell: "" if _points_at_nothing(code, source) else _NO_RESULT
            for cell, code in _zeros(book.mem, start)
        }
        # xlrd leaves out a note whose text it cannot find, and that there is one matters by itself.
        for record in _records(book.mem, start, _NOTE):
            row, column = struct.unpack_from("<HH", record)
            note = source.cell_note_map.get((row, column))
            sheet.comments.setdefault(row + 1, {})[column] = note.text if note else "…"
        for row in range(source.nrows):
            cells = {column: _content(source, row, column) for column in range(source.row_len(row))}
            sheet.add(row + 1, {column: zeros.get((row, column), own) for column, own in cells.items()})
            if sheet.limit_passed:
                break
        sheet.merge(
            MergedCells(top + 1, left, end, right - 1) for top, end, left, right in source.merged_cells
        )
        yield sheet


def _records(stream: bytes, place: int, wanted: int) -> Iterator[bytes]:
    """Those of one kind, in the sheet that starts at this place."""
    depth = 0
    while True:
        kind, size = struct.unpack_from("<HH", stream, place)
        if kind == wanted:
            yield stream[place + 4 : place + 4 + size]
        depth += (kind == _START) - (kind == _END)  # A chart has a start and an end of its own.
        if not depth:
            return
        place += 4 + size


def _zeros(stream: bytes, place: int) -> Iterator[tuple[tuple[int, int], bytes]]:
    """The row, column and code of each formula whose stored result is 0. xlrd does not say what is one."""
    for record in _records(stream, place, _FORMULA):
        if not any(record[6:14]):
            yield struct.unpack_from("<HH", record), record[22:]


def _points_at_nothing(code: bytes, source: Any) -> bool:
    """Whether the formula is only a reference to an empty cell, for which Excel gives 0."""
    kind, book = (code[0] & 0x1F, len(code)) if code else None, source.book
    if kind == _OTHER_SHEETS_CELL:
        _, first, _ = book._externsheet_info[struct.unpack_from("<H", code, 1)[0]]
        source = book.sheet_by_index(book._all_sheets_map[first]) if first < book.nsheets else None
    if not (source and kind in (_CELL, _OTHER_SHEETS_CELL)):
        return False
    row, column = struct.unpack("<HBx", code[-4:])
    return bool(row >= source.nrows or column >= source.row_len(row) or source.cell_value(row, column) == "")


def _content(source: Any, row: int, column: int) -> CellContent | PartlyStruck:
    import xlrd

    book, cell = source.book, source.cell(row, column)
    if (value := cell.value) == "":
        return ""
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return shown_error(xlrd.error_text_from_code[value])
    style = book.xf_list[cell.xf_index]
    number_format = book.format_map[style.format_key].format_str or ""
    if cell.ctype == xlrd.XL_CELL_DATE and not is_length_of_time(number_format):
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment.time() if value < 1 else moment
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    # The fonts change at these places, which count the two halves of an emoji.
    runs = [(0, style.font_index), *source.rich_text_runlist_map.get((row, column), ()), (None, None)]
    text = as_shown(value, number_format).encode("utf-16-le")
    pieces = [
        (text[2 * start : end and 2 * end].decode("utf-16-le", "replace"), book.font_list[font])
        for (start, font), (end, _) in pairwise(runs)
    ]
    return text_of_pieces(
        (raised(piece) if font.escapement == _SUPERSCRIPT and pieces[1:] else piece, font.struck_out)
        for piece, font in pieces
    )

"""Reads the sheets of an xls file."""

import io
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from qedro_core.documents.registers.number_formats import as_shown, is_length_of_time
from qedro_core.documents.registers.sheets import (
    CellContent,
    Merged,
    PartlyStruck,
    Sheet,
    shown_error,
    text_of,
)

_FORMULA, _START, _END = 0x0006, 0x0809, 0x000A


def old_excel_sheets(data: bytes) -> Iterator[Sheet]:
    import xlrd

    book: Any = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    for source, start in zip(book.sheets(), book._sh_abs_posn, strict=True):
        sheet, blank = (
            Sheet(source.name, bool(source.visibility)),
            set(_formulas_that_give_zero(book.mem, start)),
        )
        sheet.comments = [note.text for note in source.cell_note_map.values()]
        for row in range(source.nrows):
            columns = (column for column in range(source.row_len(row)) if (row, column) not in blank)
            sheet.add(row + 1, {column: _content(source, row, column) for column in columns})
            if sheet.limit_passed:
                break
        sheet.merge(Merged(top + 1, left, end, right - 1) for top, end, left, right in source.merged_cells)
        yield sheet


def _formulas_that_give_zero(stream: bytes, place: int) -> Iterator[tuple[int, int]]:
    """Excel gives 0 for a formula that points at an empty cell, and xlrd does not say what is a formula."""
    depth = 0
    while True:
        kind, size = struct.unpack_from("<HH", stream, place)
        if kind == _FORMULA and not any(stream[place + 10 : place + 18]):
            yield struct.unpack_from("<HH", stream, place + 4)
        depth += (kind == _START) - (kind == _END)  # A chart has a start and an end of its own.
        if not depth:
            return
        place += 4 + size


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
        value = xlrd.xldate_as_datetime(value, book.datemode)
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    # The fonts change at these places, which count the two halves of an emoji.
    runs = [(0, style.font_index), *source.rich_text_runlist_map.get((row, column), ()), (None, None)]
    text = as_shown(value, number_format).encode("utf-16-le")
    return text_of(
        (text[2 * start : end and 2 * end].decode("utf-16-le", "replace"), book.font_list[font].struck_out)
        for (start, font), (end, _) in pairwise(runs)
    )

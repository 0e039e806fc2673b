"""Finds the rows of a table of something else, such as a list of changes, below the activities."""

from collections.abc import Mapping
from itertools import dropwhile
from operator import not_

from qedro_core.documents.registers.headings import Headings, is_one_of
from qedro_core.documents.registers.sheets import CellContent, Sheet
from qedro_core.model.fields import BY_KEY

_LEAST_COLUMNS = 3
LEAST_ITEMS = 3
"""A list of systems or providers also has names, but fewer items of Art. 30 than this."""


def rows_of_other_tables(sheet: Sheet, header: list[int], headings: Headings) -> list[int]:
    """Such a table begins after an empty row, with its headings or its title, and ends at the next one."""
    blocks: list[list[int]] = []
    after_gaps = sheet.rows_after_gaps()
    for number in (number for number in sheet.rows if number > header[-1]):
        if number in after_gaps:
            blocks.append([])
        if blocks:
            blocks[-1].append(number)
    found: list[int] = []
    for block in blocks:
        first = list(filter(None, sheet.rows[block[0]]))
        has_title = len(first) == 1 and len(block) > 1
        title = str(first[0]) if has_title else ""
        top, *below = block[1:] if has_title else block
        row = sheet.rows[top]
        is_repeated = any(row == sheet.rows[number] for number in header)
        cells = list(dropwhile(not_, row))
        if below and not is_repeated and _heads_something_else(title, cells, headings):
            # A row that reaches past its last column ends it.
            wider = (number for number in below if len(sheet.rows[number]) > len(row))
            found += block[: block.index(end) if (end := next(wider, 0)) else None]
    return found


def names_activities(headings: Mapping[str | None, CellContent]) -> bool:
    """Whether a table lists activities, however little it says of them. `headings` are by field."""
    return "purpose" in headings and is_one_of(headings.get("title"), "sheets", "activities")


def _heads_something_else(title: str, cells: list[CellContent], headings: Headings) -> bool:
    by_field = {headings.field(text): text for text in cells}
    known = sum(bool(headings.field(text)) or is_one_of(text, "rows", "other_headings") for text in cells)
    if len(cells) < _LEAST_COLUMNS or not all(cells) or 4 * known < 3 * len(cells):
        return False
    if names_activities(by_field):
        return False
    return len(by_field.keys() & BY_KEY.keys()) < LEAST_ITEMS or is_one_of(title, "sheets", "others")

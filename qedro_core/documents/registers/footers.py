"""Tells the totals and footers of a table from its activities."""

import re
from itertools import pairwise

from qedro_core.documents.registers.headings import is_one_of
from qedro_core.documents.registers.layout import Cell
from qedro_core.documents.registers.sheets import Sheet

_MOST_CELLS = 3


def is_a_total(cells: list[Cell]) -> bool:
    """A word such as "Total", with only numbers beside it. "Total Rewards" alone may be an activity."""
    words = [str(cell.value) for cell in cells if not re.fullmatch(r"[\d\W]+", str(cell.value))]
    return (
        len(words) == 1
        and is_one_of(words[0], "rows", "totals")
        and (len(cells) > 1 or " " not in words[0] or ":" in words[0])
    )


def footers(sheet: Sheet, body: list[int], names: list[int]) -> set[int]:
    """The short rows at the end that read as a footer. `names` are the columns that name an activity."""
    cells = {number: list(filter(None, sheet.rows[number])) for number in body}
    last = max((number for number in body if len(cells[number]) > _MOST_CELLS), default=0)
    # A CSV file's rows go by their lines, and a cell may have several.
    breaks = {number: sum(str(own).count("\n") for own in cells[number] if not sheet.name) for number in body}
    after_gap = next((lower for upper, lower in pairwise(body) if lower > upper + 1 + breaks[upper]), 0)
    # In a table that has gaps between all its rows, one more means nothing.
    is_set_apart = after_gap > last and after_gap != body[1]

    def is_footer(number: int) -> bool:
        first, *others = map(str, cells[number])
        if is_one_of(first, "rows", "footers"):
            # An activity such as "Source code review" has no date, number or colon.
            return " " not in first or bool(
                re.search(r"[\d:,]|\b(?:by|von|durch|par)\b", " ".join((first, *others)))
            )
        is_a_name = len(sheet.rows[number]) - 1 in names and not re.search(r"^\W|:|\.$", first)
        return is_set_apart and number >= after_gap and not (others or is_a_name)

    return {number for number in body if 0 < last < number and cells[number] and is_footer(number)}

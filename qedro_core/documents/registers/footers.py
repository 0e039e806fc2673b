"""Tells the totals and footers of a table from its activities."""

import re
from collections.abc import Collection
from itertools import pairwise

from qedro_core.documents.registers.headings import is_one_of
from qedro_core.documents.registers.layout import Column, RegisterCell
from qedro_core.documents.registers.sheets import Sheet
from qedro_core.documents.words.dates import without_dates
from qedro_core.documents.words.lists import plain

_MOST_CELLS = 3
MOST_ROWS_APART = 3
_MOST_WORDS_BESIDE_A_NUMBER = 3
_NEVER_A_DATE = ("title", "purpose", "legal_basis", "owner", "subject_type", "data_category", "recipients")


def is_a_total(cells: list[RegisterCell]) -> bool:
    """A word such as "Total", with only numbers beside it. "Total Rewards" alone may be an activity."""
    words = [own for cell in cells if isinstance(own := cell.value, str) and re.search(r"[^\d\W]", own)]
    return (
        len(words) == 1
        and is_one_of(words[0], "rows", "totals")
        and (len(cells) > 1 or " " not in words[0] or ":" in words[0])
    )


def _gives_a_date_or_number(text: str) -> bool:
    is_short = len(re.findall(r"[^\d\W]{2,}", text)) <= _MOST_WORDS_BESIDE_A_NUMBER
    return bool(re.search(r"\d" if is_short else r"^\d|\d{4}", text))


def footers(sheet: Sheet, body: list[int], columns: list[Column], names: list[int]) -> set[int]:
    """The short rows at the end that read as a footer. `names` are the columns that name an activity."""
    cells = {number: list(filter(None, sheet.rows[number])) for number in body}
    last = max((number for number in body if len(cells[number]) > _MOST_CELLS), default=0)
    after_gap = min(sheet.rows_after_gaps().intersection(body[1:]), default=0)
    # In a table that has gaps between all its rows, one more means nothing.
    is_set_apart = after_gap > last and after_gap != body[1]

    def is_footer(number: int) -> bool:
        first, *others = map(str, cells[number])
        if is_one_of(first, "rows", "footers"):
            # An activity such as "Source code review" has no date, number or colon.
            has_a_sign = re.search(r"[\d:,]| - |\b(?:by|von|durch|par)\b", first)
            return " " not in first or bool(has_a_sign or any(map(_gives_a_date_or_number, others)))
        # As in "Next review" with a date in the column of the purposes.
        place = len(sheet.rows[number]) - 1
        is_misplaced = place < len(columns) and columns[place].field in _NEVER_A_DATE
        if len(others) == 1 and is_misplaced and not without_dates(plain(others[0]))[0].strip():
            return True
        is_a_name = place in names and not re.search(r"^\W|:|\.$", first)
        return is_set_apart and number >= after_gap and not (others or is_a_name)

    return {number for number in body if 0 < last < number and cells[number] and is_footer(number)}


def below_the_table(
    sheet: Sheet, body: list[int], columns: list[Column], naming: Collection[str | None]
) -> dict[int, bool]:
    """The nameless rows after the last activity and an empty row, such as the choices of a drop-down list.

    Each comes with whether it is near enough to be more of that activity.
    """
    keys = dict(enumerate(column.field for column in columns))
    filled = {
        number: {keys.get(index) for index, cell in enumerate(sheet.rows[number]) if cell} for number in body
    }
    # A template may have numbered its empty rows.
    written = [number for number in body if filled[number] != {"reference"}]
    last = max(
        (number for number in written if filled[number] & {*naming, "reference", "purpose"}), default=0
    )
    gaps = sheet.rows_after_gaps() | {
        lower for upper, lower in pairwise(body) if filled[upper] == {"reference"}
    }
    # In a table that has gaps between all its rows, one more means nothing.
    if not last or (len(written) > 2 and gaps.issuperset(written[1:])):
        return {}
    for upper, lower in pairwise(written):
        if lower > last and lower in gaps:
            return dict.fromkeys((own for own in written if own >= lower), lower - upper <= MOST_ROWS_APART)
    return {}

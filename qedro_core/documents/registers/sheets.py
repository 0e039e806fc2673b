"""A sheet as rows of text, whatever kind of file it came from."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from qedro_core.documents.syntax import MOST_BYTES, TOO_LARGE, DocumentError
from qedro_core.wording import Message, translatable

MOST_ROWS, MOST_COLUMNS = 20_000, 256
_ERROR_VALUE = re.compile(
    r"#(?:REF!|N/A|NV|VALUE!|NAME\?|DIV/0!|NULL!|NUM!|SPILL!|BEZUG!|WERT!|VALEUR!|NOM\?)"
)


class Unread(NamedTuple):
    """A cell whose value cannot be known."""

    reason: Message


CellContent = str | Unread


class Merged(NamedTuple):
    """Rows count from 1, as a spreadsheet shows them, and columns from 0."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    name: str
    """Empty for CSV."""
    rows: dict[int, list[CellContent]] = field(default_factory=dict)
    """The rows that are not empty, by their numbers."""
    carried: set[tuple[int, int]] = field(default_factory=set)
    """The row and column of each cell that has its value from a merged cell above."""
    banners: set[int] = field(default_factory=set)
    """Rows with a cell that is merged across three columns or more."""

    def add(self, number: int, cells: list[CellContent]) -> None:
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            self.rows[number] = cells
        if len(cells) > MOST_COLUMNS or len(self.rows) > MOST_ROWS:
            limit = f"{MOST_COLUMNS} columns" if len(cells) > MOST_COLUMNS else f"{MOST_ROWS:,} rows"
            where = f"the sheet '{self.name}'" if self.name else "the file"
            raise DocumentError(0, f"{where} is over the limit of {limit}")

    def merge(self, ranges: Iterable[Merged]) -> None:
        """A cell that is merged down several rows, such as an owner's, holds for each of them."""
        numbers = list(self.rows)
        for top, left, bottom, right in ranges:
            if left >= len(self.rows.get(top, ())):
                continue
            if right - left >= 2:
                self.banners.add(top)
            for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                self.rows[number] += [""] * (left + 1 - len(self.rows[number]))
                self.rows[number][left] = self.rows[top][left]
                self.carried.add((number, left))
                if len(self.carried) > MOST_BYTES // 64:
                    raise DocumentError(0, f"with its merged cells the workbook expands past {TOO_LARGE}")


def cell_content(content: object) -> CellContent:
    if isinstance(content, date):
        return content.isoformat().removesuffix("T00:00:00")
    text = str(int(content) if isinstance(content, float) and content.is_integer() else content).strip()
    if _ERROR_VALUE.fullmatch(text):
        return Unread(translatable("the cell shows the error {error}", error=text))
    return text.replace("_x000D_", "").replace("\r\n", "\n")


def column_letters(column: int) -> str:
    rest, last = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)

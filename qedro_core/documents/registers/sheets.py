"""A sheet as rows of text, whatever kind of file it came from."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from qedro_core.documents.syntax import MOST_BYTES, TOO_LARGE, DocumentError
from qedro_core.wording import Message, Text, translatable

MOST_ROWS, MOST_COLUMNS = 20_000, 256


class UnreadCell(NamedTuple):
    """A cell whose value cannot be known."""

    reason: Message

    @property
    def in_words(self) -> Message:
        return translatable("It cannot be read: {reason}.", reason=self.reason)


NEVER_CALCULATED = UnreadCell(translatable("the cell has a formula that was never calculated"))

UNDER_NO_HEADING = translatable(
    "a value stands under no heading: add one, or quote a value that holds the separator"
)

CellContent = str | UnreadCell


class PartlyStruck(NamedTuple):
    """A text of which some or all is struck out."""

    left: str
    whole: str


class MergedCells(NamedTuple):
    """Rows count from 1, as a spreadsheet shows them, and columns from 0."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    name: str
    """Empty for CSV."""
    is_hidden: bool = False
    encoding: str | None = None
    separator: str = ""
    """Only a CSV file has these two."""
    rows: dict[int, list[CellContent]] = field(default_factory=dict)
    """The rows in which something was written, by their numbers. Struck-out text is left out."""
    struck: dict[int, dict[int, str]] = field(default_factory=dict)
    """The whole text of each cell in which something is struck out, by row and column."""
    carried: set[tuple[int, int]] = field(default_factory=set)
    """The row and column of each cell that has its value from a merged cell above."""
    banners: set[int] = field(default_factory=set)
    """Rows with a cell that is merged across three columns or more."""
    comments: dict[int, dict[int, str]] = field(default_factory=dict)
    """The notes that are pinned to cells, by row and column."""
    limit_passed: Text = ""
    """Reading stopped there. That is no error until somebody needs this sheet."""

    def add(self, number: int, cells: Mapping[int, CellContent | PartlyStruck]) -> None:
        """`cells` are by their columns."""
        if not (filled := {column: cell for column, cell in cells.items() if cell}):
            return
        if max(filled) >= MOST_COLUMNS:
            self.limit_passed = translatable("{number} columns", number=MOST_COLUMNS)
        elif len(self.rows) >= MOST_ROWS:
            self.limit_passed = translatable("{number} rows", number=MOST_ROWS)
        row = self.rows[number] = []
        for column in range(min(max(filled) + 1, MOST_COLUMNS)):
            if isinstance(cell := filled.get(column, ""), PartlyStruck):
                self.struck.setdefault(number, {})[column] = cell.whole
            row.append(cell.left if isinstance(cell, PartlyStruck) else cell)

    def rows_after_gaps(self) -> set[int]:
        """Those below an empty row. A CSV file's rows go by their lines, and a cell may have several."""
        return {
            lower
            for upper, lower in pairwise(self.rows)
            if lower > upper + 1 + sum(str(cell).count("\n") for cell in self.rows[upper] if not self.name)
        }

    def check_limits(self) -> None:
        if self.limit_passed:
            what = (
                translatable("the sheet '{name}' is over the limit of {limit}")
                if self.name
                else translatable("the file is over the limit of {limit}")
            )
            raise DocumentError(0, what.filled(name=self.name, limit=self.limit_passed))

    def merge(self, ranges: Iterable[MergedCells]) -> None:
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
                    raise DocumentError(
                        0,
                        translatable(
                            "with its merged cells the workbook expands past {limit}", limit=TOO_LARGE
                        ),
                    )


def shown_error(error: str) -> UnreadCell:
    return UnreadCell(translatable("the cell shows the error {error}", error=error))


def raised(text: str) -> str:
    """The mark of a footnote must not become a digit of the number before it."""
    return text.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def text_of_pieces(pieces: Iterable[tuple[str, bool]]) -> str | PartlyStruck:
    """Takes each piece of a cell's text with whether it is struck out."""
    left = whole = ""
    for piece, is_struck in pieces:
        whole += piece
        # What stood on both sides of it must not grow together.
        left += ("\n" if "\n" in piece else " " * (" " in piece)) if is_struck else piece
    left, whole = ("\n".join(text.strip().splitlines()) for text in (left, whole))
    if left.split() == whole.split():
        return whole
    # An item that is struck out of a list leaves its separator behind.
    return PartlyStruck(re.sub(r"^[\s,;]+|(?<=[,;])\s*[,;]", "", left).rstrip(",; \n"), whole)


def column_letters(column: int) -> str:
    rest, last = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)


def cell_address(column: int, row: int) -> str:
    """Columns count from 0, and rows from 1."""
    return f"{column_letters(column)}{row}"


def place_of_row(path: object, sheet: str, row: int) -> str:
    return f"{path}, sheet '{sheet}', row {row}" if sheet else f"{path}:{row}"

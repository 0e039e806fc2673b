"""What is to be written into a spreadsheet, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from qedro_core.documents.registers.layout import RegisterTable
from qedro_core.wording import Message


@dataclass
class TableEdits:
    """Rows count from 1, and columns from 0."""

    table: RegisterTable
    width: int
    """With the new columns."""
    cells: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column."""
    new_rows: list[dict[int, str]] = field(default_factory=list)


class Editor(Protocol):
    def why_not(self, table: RegisterTable, row: int, column: int, text: str) -> Message | None:
        """Why this text cannot go into the cell."""

    def has_room(self, table: RegisterTable, rows: int) -> bool:
        """Whether so many rows fit under the last activity."""

    def ends_early(self, table: RegisterTable) -> bool:
        """Whether it is formatted as a table that does not reach as far as the last column."""

    def edited(self, edits: Sequence[TableEdits]) -> bytes: ...

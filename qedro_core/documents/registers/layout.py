"""What reading a sheet gives, whether it has a row or a form for each activity."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from string import digits
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.documents.registers.sheets import CellContent
from qedro_core.wording import Message, translatable

ROWS_SEARCHED = 40
"""How far down a sheet its headings, or its first form, may begin."""
TAKEN_FOR_A_TITLE = translatable("'{text}' was taken for a title, and is no activity.")
TRANSFER_PARTS = {"transfers": "country", "transfer_recipient": "recipient", "safeguard": "safeguard"}


class RegisterCell(NamedTuple):
    field: str | None
    """None for further information."""
    heading: str
    value: CellContent
    address: str
    about: str = ""
    """For a retention, the categories that it is given for. For a part of a transfer, which transfer."""
    is_new: bool = False
    """0.2.0 gave it no field, or left it out."""

    @property
    def column(self) -> str:
        return self.address.rstrip(digits)

    @property
    def row(self) -> str:
        return self.address.removeprefix(self.column)


@dataclass(eq=False)
class RegisterTable:
    """The rows of a sheet that stand under one row of headings."""

    sheet: str
    header: list[int]
    """The numbers of the rows of headings."""
    columns: list["Column"]
    width: int
    """With the columns that have values and no heading."""
    last_row: int = 0
    """That of its last activity."""
    struck: Mapping[int, Collection[int]] = field(default_factory=dict)
    """For each row, the columns in which something is struck out."""
    free_until: int | None = None
    """An activity in a later row would be taken to go on in the nameless rows below the table."""


@dataclass
class WrittenRow:
    """The cells of one activity."""

    sheet: str
    number: int
    cells: list[RegisterCell] = field(default_factory=list)
    is_form: bool = False
    is_struck: bool = False
    """Most of it is struck out, and its cells have what they said before."""
    has_struck_name: bool = False
    repeated_in: list[int] = field(default_factory=list)
    """The further rows that repeat it for other categories of data."""
    empty: set[str] = field(default_factory=set)
    """The fields that have a column in which it has nothing."""
    blank_for_a_category: set[str] = field(default_factory=set)
    """The fields that a further row under its merged name leaves blank, though that has a category."""
    blank_headings: set[str] = field(default_factory=set)
    """The headings or labels under which it has nothing."""
    titles: tuple[str, ...] = ()
    """Those of the sections above it, the nearest first."""
    outer_titles: tuple[str, ...] = ()
    """The nearest that have another title right below them, and so head several sections."""
    above_the_headings: tuple[tuple[str, ...], ...] = ()
    """The cells of each row that stands above its table, or above the first form."""
    table: RegisterTable | None = None
    """None for a form."""

    def texts(self, key: str) -> list[str]:
        found = (cell.value for cell in self.cells if cell.field == key)
        return list(dict.fromkeys(value for value in found if isinstance(value, str)))

    def has_several_cells_for(self, key: str) -> bool:
        """As under "internal" and "external" recipients. A cell that further rows repeat counts once."""
        keys = TRANSFER_PARTS if key == "transfers" else (key,)
        filled = [cell for cell in self.cells if cell.field in keys and cell.heading]
        columns = [own for own in (self.table.columns if self.table else ()) if own.field in keys]
        return len(columns) > 1 or len({(cell.heading, str(cell.value)) for cell in filled}) > 1


class Column(Struct, frozen=True):
    """`place` is the column's letters, or for a form the cell of its label."""

    sheet: str
    place: str
    heading: str
    field: str | None


class Doubt(NamedTuple):
    """Something that was not read, or not understood. With no `address` it is the whole sheet."""

    sheet: str
    address: str
    what: Message


@dataclass
class Layout:
    rows: list[WrittenRow] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    tables: list[RegisterTable] = field(default_factory=list)
    rows_left_out: int = 0
    """How many were taken for totals, footers or a table of something else."""
    rows_of_other_tables: list[str] = field(default_factory=list)
    """Of those, the first cell of each that was taken for a table of something else."""

    def give_fields(self, found: Mapping[tuple[str, str], str]) -> None:
        """Gives columns and their cells a field, by sheet and heading."""
        for columns in (
            self.columns,
            *(table.columns for table in self.tables),
        ):
            columns[:] = (
                replace(column, field=found.get((column.sheet, column.heading), column.field))
                for column in columns
            )
        for row in self.rows if found else ():
            row.cells = [
                cell._replace(field=found.get((row.sheet, cell.heading), cell.field)) for cell in row.cells
            ]

    def extend(self, other: "Layout") -> None:
        self.rows += other.rows
        self.columns += other.columns
        self.doubts += other.doubts
        self.tables += other.tables
        self.rows_left_out += other.rows_left_out
        self.rows_of_other_tables += other.rows_of_other_tables

"""Finds what people typed into a question workbook, wherever its rows and columns have been moved."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from qedro_core.documents.registers.sheets import CellContent, Sheet, UnreadCell, cell_address
from qedro_core.documents.reviews.workbook_key import (
    CHOICES_MARKER,
    MARKER,
    RowKey,
    WorkbookKey,
    cell_digest,
    has_marker,
)

SIGNATURE = ("your-name", "your-date")
"""The inputs that stand beside a label, and not under a heading."""


class Typed(NamedTuple):
    value: CellContent
    place: str

    @property
    def text(self) -> str:
        return str(self.value.reason if isinstance(self.value, UnreadCell) else self.value)


class Struck(NamedTuple):
    """A text that the workbook was written with, and in which somebody struck something out."""

    whole: Typed
    left: str
    is_the_value: bool
    """It stands before the cell for the correction."""


@dataclass
class TypedRow:
    """Without a `key` the cells belong to no row that the workbook was written with."""

    key: RowKey | None
    code: str
    texts: dict[str, Typed]
    """All its cells, by the digests of their texts."""
    inputs: dict[str, Typed]
    stray: list[Typed]
    """Text in a cell that is not meant for answers."""
    is_added: bool = False
    """Somebody added it to a form, and began it with a name of their own."""
    struck: Struck | None = None
    comments: list[Typed] = field(default_factory=list)

    @property
    def was_typed_in(self) -> bool:
        return bool(self.inputs or self.stray or self.struck or self.comments)


def typed_rows(name: str, sheets: list[Sheet], key: WorkbookKey) -> Iterator[TypedRow]:
    """Every row that has a text or a comment. `name` is the file's."""
    inputs = {cell_digest(heading): role for heading, role in key.inputs.items()}
    known = {*key.printed, *(digest for row in key.rows.values() for digest in row.printed)}
    for sheet in (sheet for sheet in sheets if not has_marker(sheet, MARKER, CHOICES_MARKER)):
        # Sorting can move even the row of headings.
        roles = max((_roles(cells, inputs) for cells in sheet.rows.values()), key=len, default={})
        for number in dict.fromkeys((*sheet.rows, *sheet.comments)):
            cells = sheet.rows.get(number, [])
            typed = {
                column: Typed(cell, _place(name, sheet, number, column))
                for column, cell in enumerate(cells)
                if cell
            }
            struck = None
            for column, text in sheet.struck.get(number, {}).items():
                is_the_value = roles.get(column + 1) == "correction"
                if column not in roles and (is_the_value or cell_digest(text) in known):
                    typed.pop(column, None)
                    whole = Typed(text, _place(name, sheet, number, column))
                    struck = Struck(whole, str(cells[column]), is_the_value)
            row = _row(typed, roles, inputs, key, known)
            row.struck = struck
            row.comments = [
                Typed(" ".join(text.split()), _place(name, sheet, number, column))
                for column, text in sheet.comments.get(number, {}).items()
                if text.strip()
            ]
            yield row


def _place(name: str, sheet: Sheet, number: int, column: int) -> str:
    return f"{name}, '{sheet.name}'!{cell_address(column, number)}" if number else name


def _roles(cells: list[CellContent], inputs: dict[str, str]) -> dict[int, str]:
    found = {column: inputs.get(cell_digest(str(cell)), "") for column, cell in enumerate(cells) if cell}
    return {column: role for column, role in found.items() if role and role not in SIGNATURE}


def _row(
    typed: dict[int, Typed], roles: dict[int, str], inputs: dict[str, str], key: WorkbookKey, known: set[str]
) -> TypedRow:
    digests = {column: cell_digest(cell.text) for column, cell in typed.items()}
    texts = {digests[column]: cell for column, cell in typed.items()}
    code = next((cell.text for column, cell in typed.items() if roles.get(column) == "code"), "")
    row = key.rows.get(code)
    given: dict[str, Typed] = {}
    if row:
        others = {column for column in typed if column not in roles}
        # A text of another row shows that only some columns were sorted. The answer may then be anybody's.
        foreign = {digests[column] for column in others}.difference(row.printed)
        # So may one in a row that was copied, and given another name.
        is_renamed = 0 in others and digests[0] in foreign
        if not (foreign & known or is_renamed):
            given = {role: typed[column] for column, role in roles.items() if column in typed}
            del given["code"]
            stray = [typed[column] for column in sorted(others) if digests[column] not in row.printed]
            return TypedRow(row, code, texts, given, stray)
    for column, digest in digests.items():
        if inputs.get(digest) in SIGNATURE and column + 1 in typed:
            given[inputs[digest]] = typed[column + 1]
    stray = [
        cell
        for column, cell in typed.items()
        if cell not in given.values()
        and cell.text != code * bool(row)
        and digests[column] not in inputs
        and (digests[column] not in known or (column in roles and digests[column] not in key.printed))
    ]
    # One text by itself may be a remark about anything, unless it stands under the heading for a name.
    is_added = bool(roles and not row and stray and stray[0] is typed.get(0) and digests[0] not in known)
    return TypedRow(row, code, texts, given, stray, is_added and (len(stray) > 1 or roles.get(0) == "title"))

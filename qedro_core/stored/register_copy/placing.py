"""Finds the cell for each value that a row should have, and adds the columns that are missing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from openpyxl.utils import column_index_from_string

from qedro_core.documents.field_shapes import field_written_on
from qedro_core.documents.registers.headings import field_of_heading, language_of
from qedro_core.documents.registers.layout import TRANSFER_PARTS, RegisterTable
from qedro_core.documents.registers.review_columns import OWN_COLUMNS, REVIEW_COLUMNS
from qedro_core.documents.registers.sheets import UnreadCell, cell_address
from qedro_core.documents.values import read_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import field_for
from qedro_core.model.printing import capitalised
from qedro_core.reports.register_update import CellChange
from qedro_core.stored.register_copy.edits import Editor, TableEdits
from qedro_core.stored.register_copy.wanted import WantedRow, WantedValue, in_a_cell
from qedro_core.wording import Message, drawing_in, translatable
from qedro_core.wording.locales import load_language

OWN_HEADINGS = {
    "permanent_id": translatable("Qedro ID"),
    "taken_over": translatable("Qedro: taken over"),
    "approved_by": translatable("Approved by"),
    "approved_on": translatable("Approved on"),
}
# Their labels would not be read back as headings.
_OF_FIELDS = {
    "dpia_criteria": translatable("DPIA criteria"),
    "includes": translatable("Pipeline purposes"),
    "title": translatable("Processing activity"),
    "owner": translatable("Department"),
    "systems": translatable("Software"),
    "tables": translatable("Database tables"),
}
_SEVERAL_CELLS = translatable("The value is spread over several cells.")
_NOT_UNDERSTOOD = translatable("The cell has a text that was not understood, and it would be lost.")
_ONLY_WHOLE = translatable("A new row is written only as a whole, and another of its values cannot be.")
_NO_ROOM = translatable("Something stands right under the last activity. Insert empty rows above it.")


def heading_for(key: str) -> str:
    if heading := OWN_HEADINGS.get(key) or _OF_FIELDS.get(key):
        return str(heading)
    label = capitalised(str(field_for(key).title))
    return label if field_of_heading(label) == key else key


def _in_the_language_of(row: WantedRow) -> AbstractContextManager[object]:
    headings = [column.heading for column in row.table.columns] if row.table else []
    headings += (cell.heading for cell in (row.row.cells.cells if row.row and row.row.cells else ()))
    return drawing_in(load_language(language_of(headings, row.language)))


@dataclass
class _Part:
    """One cell of a value. Without a `column` it needs a new one. Without a `key` it stands for several."""

    key: str
    row: int
    column: int | None
    heading: str
    old: str
    new: str


class CellPlacing:
    """`refused` says why these values, or whole new rows, are only listed. With no `editor`, all are."""

    def __init__(
        self,
        rows: Sequence[WantedRow],
        editor: Editor | None,
        refused: Mapping[WantedValue | WantedRow, Message],
        vocabulary: Vocabulary,
    ) -> None:
        self.edits: dict[RegisterTable, TableEdits] = {}
        self.changes: list[CellChange] = []
        self.written: dict[WantedRow, list[WantedValue]] = {}
        self._editor, self._refused, self._vocabulary = editor, refused, vocabulary
        self._new_columns: dict[tuple[RegisterTable, str], int] = {}
        self._numbers: dict[WantedRow, int] = {}
        for row in rows:
            with _in_the_language_of(row):
                self._place_values(row)
        # Qedro's own columns come last, after any that the values needed.
        for key in OWN_COLUMNS:
            for row in self.written:
                with _in_the_language_of(row):
                    self._place_own(row, key)

    def _place_values(self, row: WantedRow) -> None:
        table, editor = row.table, self._editor
        why, is_incomplete = self._refused.get(row), False
        number = row.row.cells.number if row.row and row.row.cells else 0
        if table and editor and not why:
            edits = self.edits.setdefault(table, TableEdits(table, table.width))
            number = number or table.last_row + len(edits.new_rows) + 1
            is_too_far = table.free_until is not None and number > table.free_until
            if not row.row and (is_too_far or not editor.has_room(table, len(edits.new_rows) + 1)):
                why = _NO_ROOM
            # Once the file has the row, its cells count. A value that it lacks would be gone.
            elif not row.row and any(
                self._why_left(row, own, number) for own in row.values if own.key not in OWN_HEADINGS
            ):
                is_incomplete = True
            else:
                edits.new_rows += [] if row.row else [{}]
                self.written[row], self._numbers[row] = [], number
        for value in row.values:
            why_not = why or self._why_left(row, value, number) or (_ONLY_WHOLE if is_incomplete else None)
            parts = list(self._parts(row, value, number if row.row or row in self.written else 0))
            if is_written := row in self.written and not why_not:
                self.written[row].append(value)
            elif not self._editor and value.key in OWN_HEADINGS and parts[0].column is None:
                continue
            for part in parts:
                self._change(row, part, why_not, is_written=is_written)

    def _why_left(self, row: WantedRow, value: WantedValue, number: int) -> Message | None:
        parts, struck = list(self._parts(row, value, number)), row.table.struck if row.table else {}
        if any(
            part.old and part.new != part.old and part.column in struck.get(part.row, ()) for part in parts
        ):
            return translatable("The cell has struck-out text, which would be lost.")
        return self._refused.get(value) or value.why_not or self._why_not(row, parts)

    def _cells(self, row: WantedRow, key: str, number: int) -> list[_Part]:
        """Those that have the field's value, or else its empty ones."""
        cells = row.row.cells.cells if row.row and row.row.cells else ()
        filled = [
            _Part(
                key,
                int(cell.row),
                column_index_from_string(cell.column) - 1,
                cell.heading,
                str(
                    cell.value.reason.values.get("error", "?")
                    if isinstance(cell.value, UnreadCell)
                    else cell.value
                ),
                "",
            )
            for cell in cells
            # A processor's role may follow from the sheet, and stand in no cell.
            if cell.field == key and cell.heading
        ]
        columns = [own for own in (row.table.columns if row.table else ()) if own.field == key]
        taken = {part.column for part in filled}
        empty = (
            _Part(key, number, column_index_from_string(own.place) - 1, own.heading, "", "")
            for own in columns
        )
        return [*filled, *(part for part in empty if part.column not in taken)]

    def _parts(self, row: WantedRow, value: WantedValue, number: int) -> Iterator[_Part]:
        key = value.key
        parts = self._cells(row, key, number) or [_Part(key, number, None, heading_for(key), "", "")]
        parts[0].new = in_a_cell(key, value.values, self._vocabulary)
        if key == "transfers":
            others = [
                own for column in TRANSFER_PARTS if column != key for own in self._cells(row, column, number)
            ]
            has_columns = {TRANSFER_PARTS[own.key] for own in (*parts, *others)}
            if all(own.parts and own.parts.keys() <= has_columns for own in value.values):
                for part in (parts[0], *others):
                    texts = (own.parts.get(TRANSFER_PARTS[part.key]) for own in value.values)
                    part.new = "; ".join(dict.fromkeys(filter(None, texts)))
            parts += others
        if len({(part.column, part.old) for part in parts}) == 1:
            # An activity that has a row for each category repeats its other values.
            yield from (replace(part, new=parts[0].new) for part in parts)
        elif key == "recipients" and (by_role := self._by_role(row, value, parts)):
            yield from by_role
        elif len({part.key for part in parts}) < len(parts):
            # Which of "internal" and "external" a recipient is, for one, only a person can say.
            old, headings = (
                "; ".join(filter(None, dict.fromkeys(own)))
                for own in zip(*((part.old, part.heading) for part in parts), strict=True)
            )
            yield _Part(
                "",
                parts[0].row,
                parts[0].column,
                headings,
                old,
                in_a_cell(key, value.values, self._vocabulary),
            )
        else:
            yield from parts

    def _by_role(self, row: WantedRow, value: WantedValue, parts: Sequence[_Part]) -> list[_Part]:
        """For a row with one column for any recipient, and others for one role each, such as processors.

        A recipient stays in the cell that it is in. A new one goes to the column of its role.
        """
        roles = [row.headings.role_under(part.heading) for part in parts]
        if None not in roles or len(set(roles)) < len(roles):
            return []
        field = field_written_on("row", value.key)
        before = [list(read_values(field, [part.old], self._vocabulary)) for part in parts]
        after = [[own for own in values if own in value.values] for values in before]
        for new in value.values:
            if new.says_none:
                after = [[new] for _ in parts]
            elif not any(new in values for values in before):
                role = next((use.role for use in row.entry.recipients if use.written == new), None)
                after[roles.index(role if role in roles else None)].append(new)
        # That there is none of one role stays true until its cell gets a name.
        after = [now or [own for own in was if own.says_none] for was, now in zip(before, after, strict=True)]
        return [
            replace(part, new=part.old if now == was else in_a_cell(value.key, now, self._vocabulary))
            for part, was, now in zip(parts, before, after, strict=True)
        ]

    def _why_not(self, row: WantedRow, parts: Sequence[_Part]) -> Message | None:
        if not (self._editor and row.table):
            return None
        for part in parts:
            column = self.edits[row.table].width if part.column is None else part.column
            if not part.key:
                return _SEVERAL_CELLS
            if part.key not in OWN_HEADINGS and row.row and row.row.further.get(part.heading) == part.old:
                return _NOT_UNDERSTOOD
            if why := self._editor.why_not(row.table, part.row, column, part.new):
                return why
        return None

    def _place_own(self, row: WantedRow, key: str) -> None:
        ids = set(row.taken_over).union(*(value.decisions for value in self.written[row]))
        # Another row knows of the new ones too, so that one which is deleted does not come back.
        if row is next(iter(self.written)):
            ids.update(
                own for new in self.written if not new.row for own in new.taken_over if own.startswith("d")
            )
        ids.update(row.row.review.taken_over if row.row else ())
        number = self._numbers[row]
        part = next(iter(self._cells(row, key, number)), _Part(key, number, None, heading_for(key), "", ""))
        part.new = row.permanent_id if key == "permanent_id" else " ".join(f"#{own}" for own in sorted(ids))
        why = self._why_not(row, [part])
        self._change(row, part, why, is_written=not why)

    def _change(self, row: WantedRow, part: _Part, why: Message | None, *, is_written: bool) -> None:
        if part.old == part.new:
            return
        table, column = row.table, part.column
        if is_written and table:
            edits = self.edits[table]
            column = self._new_column(edits, part) if column is None else column
            cells = (
                edits.cells.setdefault(part.row, {})
                if row.row
                else edits.new_rows[part.row - table.last_row - 1]
            )
            cells[column] = part.new
        sheet = table.sheet if table else row.row.cells.sheet if row.row and row.row.cells else ""
        self.changes.append(
            CellChange(
                entry=row.entry.title,
                sheet=sheet,
                cell=cell_address(column, part.row) if column is not None and part.row else None,
                heading=part.heading,
                old=part.old,
                new=part.new,
                is_written=is_written,
                why_not=why.text if why else None,
                is_about_the_review=part.key in REVIEW_COLUMNS,
            )
        )

    def _new_column(self, edits: TableEdits, part: _Part) -> int:
        table = edits.table
        if (table, part.key) not in self._new_columns:
            column = self._new_columns[table, part.key] = edits.width
            edits.width += 1
            edits.cells.setdefault(table.header[0], {})[column] = part.heading
            address = cell_address(column, table.header[0])
            self.changes.append(
                CellChange(
                    entry=None,
                    sheet=table.sheet,
                    cell=address,
                    heading=part.heading,
                    old="",
                    new=part.heading,
                    is_written=True,
                    is_about_the_review=part.key in REVIEW_COLUMNS,
                )
            )
        return self._new_columns[table, part.key]

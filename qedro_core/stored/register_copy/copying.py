"""Makes the copy, and reads it back. A value that would be read otherwise is left out, and listed."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from qedro_core.documents.disk import Disk, documents_from
from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.registers.register import Register, load_register
from qedro_core.documents.registers.review_columns import APPROVAL_COLUMNS
from qedro_core.documents.registers.spreadsheets import sheets_in
from qedro_core.documents.same_values import same_in_every_part
from qedro_core.documents.syntax import read_bytes
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.errors import QedroError
from qedro_core.model.paths import AnyPath
from qedro_core.model.statements import Statements
from qedro_core.record.record import Record
from qedro_core.reports.register_update import CellChange
from qedro_core.stored.register_copy.csv_file import CsvEditor
from qedro_core.stored.register_copy.details import changing_details
from qedro_core.stored.register_copy.edits import Editor
from qedro_core.stored.register_copy.placing import CellPlacing
from qedro_core.stored.register_copy.wanted import WantedRow, WantedValue, wanted_rows
from qedro_core.stored.register_copy.xlsx_file import XlsxEditor
from qedro_core.wording import Message, translatable

_OTHER_FORMAT = translatable("Qedro changes only xlsx and CSV files that have a row for each activity.")
_READ_OTHERWISE = translatable("Written there, it would be read as something else.")
_BESIDE_THE_TABLE = translatable(
    "Something stands to the right of the formatted table, so new columns would not be sorted with it. "
    "Move that to another sheet."
)
_LAYOUT_AT_RISK = translatable("With the changes, the file's other rows would be read as something else.")


class RegisterCopy(NamedTuple):
    content: bytes | None
    changes: list[CellChange]
    why_none: Message | None = None


class _InMemory(Disk):
    def __init__(self, content: bytes) -> None:
        super().__init__()
        self._content = content

    def read(self, path: AnyPath, most: int = -1) -> bytes:
        return self._content


def updated_copy(record: Record, register: Register) -> RegisterCopy:
    rows, vocabulary = wanted_rows(record, register), record.vocabulary
    refused: dict[WantedValue | WantedRow, Message] = {}
    editor = _editor_for(register) if rows and all(row.table for row in rows) else None
    while editor:
        placing = CellPlacing(rows, editor, refused, vocabulary)
        if any(own.width > table.width and editor.ends_early(table) for table, own in placing.edits.items()):
            return RegisterCopy(None, CellPlacing(rows, None, {}, vocabulary).changes, _BESIDE_THE_TABLE)
        content = editor.edited(list(placing.edits.values()))
        read = _rows_in(content, register)
        if (wrong := _read_otherwise(read, register, placing, vocabulary)) is None:
            break
        if wrong:
            refused |= dict.fromkeys(wrong, _READ_OTHERWISE)
        elif changing := dict(changing_details(placing.written, read)):
            refused.update(changing.items())
        else:
            return RegisterCopy(content, placing.changes)
    return RegisterCopy(
        None, CellPlacing(rows, None, {}, vocabulary).changes, _LAYOUT_AT_RISK if editor else _OTHER_FORMAT
    )


def _editor_for(register: Register) -> Editor | None:
    data = read_bytes(register.path)
    if register.encoding:
        return CsvEditor(data, sheets_in(data, register.path, register.encoding)[0])
    # An xls or ods file does not have the parts of an xlsx file.
    with suppress(zipfile.BadZipFile, ValueError):
        return XlsxEditor(data)
    return None


def _rows_in(content: bytes, register: Register) -> Sequence[WrittenEntry]:
    try:
        with documents_from(_InMemory(content)):
            return load_register(register.path, register.options).rows
    except QedroError:
        return ()


def _read_otherwise(
    read: Sequence[WrittenEntry], register: Register, placing: CellPlacing, vocabulary: Vocabulary
) -> list[WantedValue | WantedRow] | None:
    """What to leave out at the next try. None if that cannot help."""
    by_id = {row.review.permanent_id: row for row in read}
    wrong: list[WantedValue | WantedRow] = []
    is_harmed = len(read) != len(register.rows) + sum(not row.row for row in placing.written)
    above: dict[str, WantedValue] = {}
    for row, values in placing.written.items():
        above |= {value.key: value for value in values}
        found = by_id.get(row.permanent_id)
        keys = set(_differing(row, values, found, vocabulary)) if found else None
        if not row.row and keys is None:
            wrong.append(row)
        elif keys is None or keys:
            # A merged cell gives its value to the rows below, and one cell can change how another is read.
            wrong += (
                [above[key] for key in sorted(keys or ()) if key in above] or values or [row] * (not row.row)
            )
            is_harmed = True
    return wrong or (None if is_harmed else [])


def _differing(
    row: WantedRow, values: list[WantedValue], found: WrittenEntry, vocabulary: Vocabulary
) -> Iterator[str]:
    before, written = (
        row.row.statements if row.row else Statements(),
        {value.key: value.values for value in values},
    )
    approval = row.entry.approval
    if written.get("approved_by") and found.review.approval != (approval.by, approval.on):
        yield from APPROVAL_COLUMNS
    for key in {*before.fields, *found.statements.fields, *written} - {*APPROVAL_COLUMNS}:
        if not same_in_every_part(
            key, written.get(key, before.values(key)), found.statements.values(key), vocabulary
        ):
            yield key

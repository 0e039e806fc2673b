"""The hidden sheet of a question workbook. It says what each row asks, and what the workbook showed.

With it, a returned workbook can be read whatever its language, its name and the order of its rows.
"""

import zlib
from base64 import b32decode, b32encode
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache, partial
from typing import Literal

import msgspec
from msgspec import Struct

from qedro_core.documents.registers.sheets import Sheet
from qedro_core.documents.reviews.entry_names import EntryName, short_digest
from qedro_core.documents.reviews.stored_values import StoredContent, StoredValue, restored, stored
from qedro_core.documents.reviews.values import FORMAT, FieldState, Topic
from qedro_core.documents.syntax import MOST_BYTES, DocumentError
from qedro_core.wording import translatable

MARKER = "qedro-questions"
CHOICES_MARKER = "qedro-choices"
"""Begins the hidden sheet that the drop-down lists take their values from."""
_CHARACTERS_IN_A_CELL = 8000

CONFIRMATION, NEW = "confirmation", "new"
"""These stand for the field in a row that confirms an entry, and in one for a new entry."""

Mode = Literal["add", "restate", "replace", "part", "running"]
"""An answer adds to the value, restates what is stated for the entry, replaces all that is shown, gives one
part of it, or says whether the activity is still running."""


class RowKey(Struct, frozen=True, omit_defaults=True):
    """One row that a person can fill in."""

    topic: Topic
    mode: Mode = "replace"
    part: str = ""
    printed: tuple[str, ...] = ()
    """The digests of the texts that the row was written with."""

    @property
    def shows_a_value(self) -> bool:
        """It is on the sheet of corrections, whose rows have an activity, an item, its value and a code."""
        is_a_field = self.topic.kind == "entry" and self.topic.field != CONFIRMATION
        return is_a_field and self.mode == "replace" and len(self.printed) == 4


class StoredState(Struct, frozen=True, omit_defaults=True):
    """A `FieldState` as the sheet keeps it."""

    documents: tuple[StoredValue, ...] = ()
    stated: tuple[StoredValue, ...] = ()
    of_activities: tuple[StoredValue, ...] = ()
    reported: tuple[StoredValue, ...] = ()
    seen: tuple[str, ...] = ()

    @classmethod
    def of(cls, state: FieldState) -> "StoredState":
        return cls(
            stored(state.documents),
            stored(state.stated),
            stored(state.of_activities),
            stored(state.reported),
        )

    def opened(self, key: str) -> FieldState:
        values = partial(restored, key)
        return FieldState(
            values(self.documents),
            values(self.stated),
            values(self.of_activities),
            values(self.reported),
            self.seen,
        )


class WorkbookKey(Struct, frozen=True, kw_only=True):
    shown_on: date
    language: str
    inputs: dict[str, str]
    """For each heading or label of the cells to fill in, what such a cell holds."""
    rows: dict[str, RowKey]
    """By the code in each row's last cell."""
    shown: list[tuple[Topic, StoredState]]
    contents: dict[str, StoredContent]
    """By entry."""
    unclassified: dict[str, tuple[str, ...]]
    """By entry, those of its datasets that the workbook lists."""
    printed: list[str]
    """The digests of the texts outside those rows."""
    names: dict[str, EntryName] = {}
    """By entry. The formats 1 and 2 have none."""
    owner: str = ""
    controller: str = ""
    """The legal entity of all its entries, where the config has several."""

    def states(self) -> dict[Topic, FieldState]:
        return {topic: state.opened(topic.field) for topic, state in self.shown}


@lru_cache(maxsize=1 << 12)
def cell_digest(text: str) -> str:
    """Spreadsheet programs may change spaces and line breaks when they save."""
    return short_digest("".join(text.split()))[:8]


def key_rows(key: WorkbookKey) -> Iterator[tuple[str, str]]:
    """Base32 has only letters and digits, which no spreadsheet program takes for a formula or mends."""
    yield MARKER, str(FORMAT)
    text = b32encode(zlib.compress(msgspec.json.encode(key), 9)).decode()
    for number, start in enumerate(range(0, len(text), _CHARACTERS_IN_A_CELL)):
        yield f"part {number:06}", f"Q{text[start : start + _CHARACTERS_IN_A_CELL]}"


def has_marker(sheet: Sheet, *markers: str) -> bool:
    return any(cells[0] in markers for cells in sheet.rows.values())


def read_key(sheets: Iterable[Sheet]) -> tuple[WorkbookKey, int]:
    """With the version of the workbook's format."""
    found = [sheet for sheet in sheets if has_marker(sheet, MARKER)]
    if len(found) != 1:
        raise DocumentError(
            0,
            "this is no workbook from `qedro ask`, or it has lost its hidden sheet, as it does when it is "
            "saved as CSV: return the whole workbook, or move this file out of the folder",
            translatable(
                "this is none of Qedro's workbooks of questions, or it has lost its hidden sheet, "
                "as it does when it is saved as CSV"
            ),
        )
    cells = {str(row[0]): str(row[-1]) for row in found[0].rows.values()}
    if (version := cells.pop(MARKER)) not in map(str, range(1, FORMAT + 1)):
        raise DocumentError(
            0,
            translatable(
                "the workbook has the format version {version}: update Qedro to read it", version=version
            ),
        )
    try:
        packed = b32decode("".join(text[1:] for _, text in sorted(cells.items())))
        unpacker = zlib.decompressobj()
        key = msgspec.json.decode(unpacker.decompress(packed, 4 * MOST_BYTES), type=WorkbookKey)
        key.states()
    except (KeyError, ValueError, zlib.error, msgspec.DecodeError):
        key = None
    if key is None or not unpacker.eof:
        raise DocumentError(
            0, translatable("the workbook's hidden sheet was changed: copy the answers into a new workbook")
        )
    return key, int(version)

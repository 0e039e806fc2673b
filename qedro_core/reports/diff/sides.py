"""The two kinds of document that can be compared: a saved record and a register."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.registers.register import COLUMN_FIELDS, Register
from qedro_core.documents.settings import Settings
from qedro_core.errors import UsageError
from qedro_core.model.content import ContentValue
from qedro_core.model.origins import Origin
from qedro_core.record.content.of_json import (
    LISTS_OF_ENTRIES,
    MAIN_CONTROLLER,
    WITHOUT_A_MARK,
    Content,
    ContentKey,
    content_of_record,
    current_entries,
    with_repeats_numbered,
)
from qedro_core.reports.purposes.copy_contents import is_a_copy
from qedro_core.reports.saved import checked_header, reading_record
from qedro_core.wording import Message

COMPARABLE_VIEWS = [view for view in LISTS_OF_ENTRIES if view not in WITHOUT_A_MARK]


class RecordSide:
    """`follows_from_events` is known only for the record of a seal."""

    def __init__(self, name: str, saved: Any, follows_from_events: bool | None = None) -> None:
        header = checked_header(name, saved)
        if header.get("projection") != "ropa":
            raise UsageError(
                f"{name} is a report of `qedro {header.get('projection')}`, not a record from `qedro ropa`"
            )
        if (view := header.get("view")) not in COMPARABLE_VIEWS:
            raise UsageError(f"{name} has the view '{view}', which cannot be compared: use --view purposes")
        self.name, self.saved, self.follows_from_events = name, saved, follows_from_events
        self.view, self.version = str(view), header.get("version")
        with reading_record(name):
            self.has_mark, self.window, parts = content_of_record(saved)
            self.source = None if is_a_copy(saved) else str(saved["scope"]["source"])
        self.controller = parts[MAIN_CONTROLLER]
        self.controllers = {key.id: own for key, own in parts.items() if key.kind == "controller" and key.id}
        self.has_pipelines = bool(self.source or self.window.since or self.window.until)
        self.entries = current_entries(parts)
        self.ended = {key: own for key, own in parts.items() if own.of("has_ended")}


@dataclass(frozen=True)
class RegisterSide:
    """The settings have this register alone. `today` decides which rows have ended."""

    name: str
    settings: Settings
    today: date

    def __post_init__(self) -> None:
        for column in self.register.columns:
            # A gate must not stay open because a column was silently not compared.
            if guess := self.register.likely_field(column):
                raise UsageError(f"{self.name}: unknown heading '{column.heading}'. Did you mean '{guess}'?")

    @property
    def register(self) -> Register:
        return self.settings.registers[0]

    @cached_property
    def rows(self) -> dict[ContentKey, WrittenEntry]:
        """Rows of one name are numbered by their legal entities, wherever they stand."""
        rows = sorted(self.register.rows, key=lambda row: row.statements.texts("controller"))
        return with_repeats_numbered((ContentKey("entry", row.id), row) for row in rows)

    @cached_property
    def entries(self) -> dict[ContentKey, Content]:
        return {key: content_of_row(row) for key, row in self.rows.items()}


Side = RecordSide | RegisterSide


def content_of_row(row: WrittenEntry) -> Content:
    return Content(
        row.id,
        row.id,
        [ContentValue(found.field, str(found.value), Origin.DECLARED) for found in row.statements],
        {"permanent_id": row.review.permanent_id},
    )


def unread_fields(row: WrittenEntry) -> dict[str, Message]:
    """Further information is not compared, so it does not matter whether that could be read."""
    return {key: why for key, why in row.unread.items() if key in COLUMN_FIELDS}


def name_of(entry: Content) -> str:
    """An activity goes by its job or its name, and an entry by its id, which no other has."""
    return entry.id if "title" in entry.saved else entry.name


def owner_of(*entries: Content) -> str | None:
    return next((name for entry in entries for name in entry.texts("owner")), None)


def has_run(entry: Content) -> bool:
    return any(runs.get("runs") for runs in (entry.saved, *entry.saved.get("evidence", ())))

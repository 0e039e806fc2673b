"""An entry as a person wrote it: a purpose in the config, a declared activity, or a register's row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from qedro_core.documents.field_shapes import statements_in
from qedro_core.model.findings import Subject, SubjectKind
from qedro_core.model.statements import Route, Statements
from qedro_core.wording import Message


@dataclass(frozen=True)
class WrittenEntry:
    id: str
    statements: Statements = field(default_factory=Statements)
    further: Mapping[str, str] = field(default_factory=dict)
    """For a row: the cells of columns that are no field, by their headings."""
    place: str = ""
    """For a row: its file, sheet and number."""
    unread: Mapping[str, Message] = field(default_factory=dict)
    """For a row: why a cell could not be read, by its field or heading."""

    @property
    def is_row(self) -> bool:
        return bool(self.place)


NOTHING_WRITTEN = WrittenEntry("")


def entries_in(
    mappings: Mapping[str, Any] | None, path: object, kind: SubjectKind, route: Route
) -> tuple[WrittenEntry, ...]:
    return tuple(
        WrittenEntry(name, statements_in(members or {}, path, Subject(kind, name), route))
        for name, members in (mappings or {}).items()
    )

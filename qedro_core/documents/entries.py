"""An entry as a person wrote it: a purpose in the config, a declared activity, or a register's row."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from qedro_core.documents.details import WrittenDetails
from qedro_core.documents.field_shapes import statements_in
from qedro_core.documents.registers.layout import WrittenRow
from qedro_core.documents.registers.review_columns import RowReview
from qedro_core.documents.reviews.entry_names import comparable_title, start_of_permanent_id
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
    """For a row: its file, sheet and number, or the decision that added it."""
    unread: Mapping[str, Message] = field(default_factory=dict)
    """For a row: why a cell could not be read, by its field or heading."""
    sign_of_an_end: str | None = None
    """For a row: a text that may say that it has ended. Empty if only its name is struck out."""
    without_column: Mapping[str, Message] = field(default_factory=dict)
    """For a row: the items that have no column and are said once for its sheet, each with what to do."""
    unseen_in_0_2: Collection[tuple[str, str]] = ()
    """For a row: each field and text that only one of this release and 0.2.0 finds in the same cells."""
    ids_in_0_2: tuple[str, ...] = ()
    """For a row: the ids of the further entries that 0.2.0 made of the rows that repeat it."""
    has_own_id: bool = True
    """False for a row that goes by its title."""
    review: RowReview = field(default_factory=RowReview)
    cells: WrittenRow | None = field(default=None, compare=False)
    """For a row of a spreadsheet."""
    former_names: tuple[str, ...] = ()
    """For a row: those by which jobs joined it before a decision gave it another."""

    details: tuple[WrittenDetails, ...] = ()
    """For a row: what its cells say of its recipients and systems."""

    def was_called(self, name: str) -> bool:
        """Whether the row had this name before it was renamed."""
        return comparable_title(name) in self.former_names or self.review.permanent_id.startswith(
            start_of_permanent_id(name)
        )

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

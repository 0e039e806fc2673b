"""A statement: one value of one field, with who said it of what, when and where."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Literal, TypeVar

from msgspec import Struct

from qedro_core.model.findings import Subject
from qedro_core.model.origins import Origin
from qedro_core.model.values import Value

V = TypeVar("V", bound=Value)

Route = Literal["event", "catalog", "tag", "decision", "register", "config", "rule", "activity"]
"""How a statement reached the record. Where one route overrules another, it is the earlier in this list.

A `tag` is a team's own, to which the config gives a meaning, and an `activity` is a declared one.
"""


class Statement(Struct, frozen=True, kw_only=True, gc=False):
    subject: Subject
    field: str
    value: Value
    origin: Origin = Origin.DECLARED
    route: Route
    via: str = ""
    """Which of that route: the rule's pattern, the row's name, the tag, the catalogue or the facet."""
    place: str = ""
    """A file with its cell or line, or a job."""
    by: tuple[str, ...] = ()
    """The jobs that sent it, or the person who answered or decided."""
    at: date | None = None
    """When a job last sent it, or the day of an answer or a decision."""
    column: str | None = None
    """Set where it is said of one column of a dataset."""
    withdrawn: datetime | None = None


class Statements:
    """Statements in their order, which can be looked up by field."""

    __slots__ = ("_all", "_by_field")

    def __init__(self, statements: Iterable[Statement] = ()) -> None:
        self._all = tuple(statements)
        self._by_field: dict[str, list[Statement]] = {}
        for statement in self._all:
            self._by_field.setdefault(statement.field, []).append(statement)

    def __iter__(self) -> Iterator[Statement]:
        return iter(self._all)

    def __bool__(self) -> bool:
        return bool(self._all)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Statements) and self._all == other._all

    def __hash__(self) -> int:
        return hash(self._all)

    def __repr__(self) -> str:
        return f"Statements({self._all!r})"

    @property
    def fields(self) -> list[str]:
        return list(self._by_field)

    def of(self, *keys: str) -> list[Statement]:
        found: list[Statement] = []
        for key in keys:
            if key in self._by_field:
                found += self._by_field[key]
        return found

    def values(self, *keys: str) -> tuple[Value, ...]:
        return tuple([own.value for key in keys for own in self._by_field.get(key, ())])

    def typed(self, key: str, kind: type[V]) -> list[V]:
        """Those values of the field that are of this class."""
        return [value for value in self.values(key) if isinstance(value, kind)]

    def texts(self, *keys: str) -> tuple[str, ...]:
        return tuple([own.value.text for key in keys for own in self._by_field.get(key, ())])

    def text(self, key: str) -> str | None:
        """For a field that has one value."""
        found = self._by_field.get(key)
        return found[0].value.text if found else None

    def origin(self, key: str) -> Origin:
        """That of the first statement about the field."""
        found = self._by_field.get(key)
        return found[0].origin if found else Origin.ABSENT

    def says_none(self, key: str) -> bool:
        values = self.values(key)
        return bool(values) and all(value.says_none for value in values)

    def lists_some(self, key: str) -> bool:
        return not all(value.says_none for value in self.values(key))

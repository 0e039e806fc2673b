"""The ledger: the content of every event that was read, as a table of numbers.

Most events repeat parts of other events, such as a job's name or its facets. Each distinct part is
stored once, in `shared_values`. An event is then one row: its time, and the numbers of its parts.
Nothing is decided here and no setting enters, so ledgers merge in any order, and one ledger serves
every window and every config.
"""

import sys
from array import array
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from qedro_core.model.facts import Fact
from qedro_core.model.identity import Name
from qedro_core.model.problems import Problem

TIME, KIND, JOB, JOB_FACETS, CODE, RUN_FACETS, LINKS, DATASETS = range(WIDTH := 8)

EventKind = tuple[str, bool]
"""The event's type, and whether its time had no offset."""

Facets = tuple[tuple[str, tuple[Fact, ...] | None], ...]
"""Each facet's key and facts, or None where it was deleted."""

DatasetRole = Literal["read", "write", "about"]
Datasets = tuple[tuple[DatasetRole, Name, Facets], ...]

_encode = msgspec.msgpack.Encoder().encode


def facts_of(*facets_of_events: Facets) -> Iterator[Fact]:
    return (fact for facets in facets_of_events for _, facts in facets for fact in facts or ())


class PartSummary(Struct, frozen=True, array_like=True, gc=False):
    """What reading one file or page gave. Its events are the next `events` rows of the ledger."""

    name: str
    version: str | None
    events: int
    lines: int
    problems: tuple[Problem, ...]
    logged: bool = False
    """Whether events stood among other text, which was passed over as a log's."""


class _Stored(Struct, array_like=True):
    shared_values: list[bytes]
    event_rows: memoryview
    run_ids: list[str | None]
    summaries: list[PartSummary]


class Ledger:
    def __init__(self) -> None:
        self.shared_values: list[bytes] = []
        self.event_rows = array("q")
        self.run_ids: list[str | None] = []
        self.summaries: list[PartSummary] = []
        self._numbers: dict[bytes, int] = {}

    def number_of(self, value: object) -> int:
        return self._number(_encode(value))

    def _number(self, encoded: bytes) -> int:
        number = self._numbers.setdefault(encoded, len(self.shared_values))
        if number == len(self.shared_values):
            self.shared_values.append(encoded)
        return number

    def column(self, which: int) -> "array[int]":
        return self.event_rows[which::WIDTH]

    def parts(self) -> Iterator[tuple[PartSummary, slice]]:
        """Each file or page, with the rows of its events."""
        start = 0
        for summary in self.summaries:
            yield summary, slice(start, start := start + summary.events)

    def copy(self) -> "Ledger":
        same = Ledger()
        same.merge(self)
        return same

    def merge(self, other: "Ledger") -> None:
        numbers = [self._number(encoded) for encoded in other.shared_values]
        self._append(other.event_rows, numbers)
        self.run_ids += other.run_ids
        self.summaries += other.summaries

    def _append(self, event_rows: "array[int]", numbers: list[int]) -> None:
        start = len(self.event_rows)
        self.event_rows += event_rows
        if any(new not in (old, -1) for old, new in enumerate(numbers)):
            for column in range(KIND, WIDTH):
                renumbered = array("q", map(numbers.__getitem__, event_rows[column::WIDTH]))
                self.event_rows[start + column :: WIDTH] = renumbered

    def only(self, wanted: Iterable[bool]) -> "Ledger":
        """A ledger of only some parts. `wanted` has one flag for each of `summaries`."""
        wanted = list(wanted)
        if all(wanted):
            return self
        kept, event_rows = Ledger(), array("q")
        for (summary, rows), keep in zip(self.parts(), wanted, strict=True):
            if keep:
                event_rows += self.event_rows[rows.start * WIDTH : rows.stop * WIDTH]
                kept.run_ids += self.run_ids[rows]
                kept.summaries.append(summary)
        used = {number for column in range(KIND, WIDTH) for number in set(event_rows[column::WIDTH])}
        numbers = [
            kept._number(encoded) if number in used else -1
            for number, encoded in enumerate(self.shared_values)
        ]
        kept._append(event_rows, numbers)
        return kept

    def __reduce__(self) -> tuple[object, ...]:
        return Ledger.from_bytes, (self.to_bytes(),)

    def to_bytes(self) -> bytes:
        event_rows = memoryview(_little_endian(self.event_rows)).cast("B")
        return _encode(_Stored(self.shared_values, event_rows, self.run_ids, self.summaries))

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "Ledger":
        stored = msgspec.msgpack.decode(data, type=_Stored)
        ledger = cls()
        ledger.shared_values, ledger.run_ids, ledger.summaries = (
            stored.shared_values,
            stored.run_ids,
            stored.summaries,
        )
        ledger._numbers = {encoded: number for number, encoded in enumerate(stored.shared_values)}
        ledger.event_rows.frombytes(stored.event_rows)
        ledger.event_rows = _little_endian(ledger.event_rows)
        return ledger


def _little_endian(numbers: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        numbers = numbers[:]
        numbers.byteswap()
    return numbers

"""What a source plugin is asked, and what it answers with."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from io import BytesIO
from typing import BinaryIO, Literal, NamedTuple

from qedro_core.model.problems import Problem
from qedro_core.model.times import micros
from qedro_core.sources.sql.address import Login
from qedro_core.wording import Text


@dataclass(frozen=True, slots=True)
class Part:
    """A file, object or page, in any framing, encoding and compression that files may have.

    A part with a `size` may be opened in another process, so its `open` must pickle. A part with
    a `version` may be cached: the version must change whenever the content does. A `remote` part
    is slow to open, so several are fetched at once.
    """

    name: str
    open: Callable[[], BinaryIO]
    size: int | None = None
    version: str | None = None
    remote: bool = False

    @classmethod
    def of(cls, name: str, content: bytes) -> "Part":
        return cls(name, partial(BytesIO, content))


@dataclass(frozen=True)
class Notice:
    """Something that the scope must say about a source.

    `unread-file`, `unusable-record` and `source-cut-short` withhold the mark. The others do not.
    """

    code: Literal["unread-file", "unusable-record", "source-cut-short", "passed-over", "note"]
    place: str
    message: Text

    def as_problem(self) -> Problem:
        return Problem(self.code, self.place, 0, self.message)


@dataclass(frozen=True)
class RecordedNotice(Notice):
    """A problem with all its details, such as one that an archive passes on from its source."""

    problem: Problem

    def as_problem(self) -> Problem:
        return self.problem


@dataclass(frozen=True)
class OlderEventsLost(Notice):
    """The source has dropped its oldest events. A window that starts at `whole_from` misses nothing."""

    whole_from: datetime

    def as_problem(self) -> Problem:
        return Problem(self.code, self.place, 0, self.message, clear_from=micros(self.whole_from))


@dataclass(frozen=True)
class KnownNodes(Notice):
    """The nodes that a project had at some time. The scope names those that did not run."""

    project: str
    time: datetime
    nodes: tuple[str, ...]


class Heard(NamedTuple):
    """When a source last showed a sign of life."""

    names: tuple[str, ...]
    """Its label, after those of the archives through which it was read."""
    last: int | None
    """None if it has only the events of Qedro's own tasks."""
    silences: tuple[tuple[int, int], ...] = ()
    """From when to when it had none for over a day. The first is the time before its first event."""


@dataclass(frozen=True)
class HeardNotice(Notice):
    """An archive passes this on about a source from which it is filled."""

    heard: Heard


@dataclass(frozen=True)
class Source:
    """`label` is printed, so it holds no secret. `parts` is iterated once, and may raise QedroError.

    `only_describes` is for a source that holds no events by design. It is the error for reading it alone.
    """

    label: str
    parts: Iterable[Part | Notice]
    unit: Literal["file", "page", "object"] = "file"
    only_describes: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class SourceRequest:
    """A source may use the window to read less. It is applied again to whatever arrives."""

    location: str
    since: datetime | None = None
    until: datetime | None = None
    max_events: int = 10_000_000
    token: str | None = field(default=None, repr=False)
    login: Login | None = None


def each_once(
    sources: Iterable[Source], met_again: Callable[[Source, Part], None] = lambda source, part: None
) -> Iterator[tuple[Source, Part | Notice]]:
    """Sources may overlap. Parts are the same if their names and their ways of opening are equal."""
    known: dict[str, Part] = {}
    noticed: set[Notice] = set()
    for source in sources:
        for part in source.parts:
            if isinstance(part, Notice):
                if part not in noticed:
                    noticed.add(part)
                    yield source, part
            elif part.name in known and known[part.name].open == part.open:
                met_again(source, part)
            else:
                if part.size is not None:  # Any other may hold its content.
                    known[part.name] = part
                yield source, part

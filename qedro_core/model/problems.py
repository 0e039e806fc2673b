"""What could not be used while reading, and where."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date

from msgspec import Struct

from qedro_core.model.times import moment
from qedro_core.wording import Message, Text, translatable_count

_MOST_PLACES = 1000


class Acceptance(Struct, frozen=True):
    """Somebody accepted that events are missing from an archive. The name is what they typed."""

    by: str
    on: date


class Problem(Struct, frozen=True, array_like=True, gc=False):
    """Something that could not be read. Line 0 is the whole file.

    `message` never quotes an event, which may hold personal data.
    """

    code: str
    file: str
    line: int
    message: Text
    count: int = 1
    job: str = ""
    """The job whose event it is in, where that is known."""
    time: int | None = None
    """That of its event, or of the earliest if it stands for several. None where it may be of any time."""
    clear_from: int | None = None
    """For a loss of old events: a window that starts at this time or later misses nothing."""
    accepted: Acceptance | None = None

    def is_after(self, until: int | None) -> bool:
        return until is not None and self.time is not None and self.time > until

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def in_the_future(time: int, count: int = 1) -> Message:
    return translatable_count(
        "{count} event is dated in the future, at {time}",
        "{count} events are dated in the future, one of them at {time}",
        count,
        time=moment(time),
    )


class Problems:
    """The problems of one file. Past a thousand of a kind, they are only counted."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._kept: list[Problem] = []
        self._counts: dict[str, int] = {}
        self._earliest_not_kept: dict[str, int | None] = {}

    @property
    def total(self) -> int:
        return sum(self._counts.values())

    def __bool__(self) -> bool:
        return bool(self._kept)

    def add(
        self, code: str, message: Text, line: int = 0, count: int = 1, job: str = "", time: int | None = None
    ) -> None:
        self._counts[code] = seen = self._counts.get(code, 0) + count
        if seen <= _MOST_PLACES and count == 1:
            self._kept.append(Problem(code, self._file, line, message, job=job, time=time))
        else:
            earliest = self._earliest_not_kept.get(code, time)
            self._earliest_not_kept[code] = None if earliest is None or time is None else min(earliest, time)

    def extend(self, problems: Iterable[Problem], line_shift: int = 0) -> None:
        for problem in problems:
            self.add(
                problem.code,
                problem.message,
                problem.line and problem.line + line_shift,
                problem.count,
                problem.job,
                problem.time,
            )

    def __iter__(self) -> Iterator[Problem]:
        yield from sorted(self._kept, key=lambda problem: problem.line)
        kept = Counter(problem.code for problem in self._kept)
        for code, count in self._counts.items():
            if more := count - kept[code]:
                rest = translatable_count(
                    "{count} more of the same kind", "{count} more of the same kind", more
                )
                yield Problem(code, self._file, 0, rest, more, time=self._earliest_not_kept[code])

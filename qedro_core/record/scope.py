"""The scope of a report: what it covers, and how its sources were read."""

from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.dataset_names import DeclaredName
from qedro_core.evidence.history import History
from qedro_core.model.identity import other_spellings
from qedro_core.model.times import moment, optional_moment
from qedro_core.record.reading import days_deleted, kind_of_problem
from qedro_core.sources.archives import unchecked_until
from qedro_core.wording import Message, say, some, translatable


class Span(Struct, frozen=True):
    """The window of a report. Where no option set one of its ends, the events did."""

    since: datetime | None
    until: datetime | None

    def __str__(self) -> str:
        return self._in_words(lambda time: time)

    def dates(self) -> str:
        return self._in_words(datetime.date)

    def _in_words(self, shown: Callable[[datetime], object]) -> str:
        if self.since and self.until:
            return say("{since} to {until}", since=shown(self.since), until=shown(self.until))
        if self.since:
            return say("{since} to any time", since=shown(self.since))
        return say("any time to {until}", until=shown(self.until)) if self.until else say("no events")


class LeftOut(Struct, frozen=True):
    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name} ({self.reason})"


class AcceptedLoss(Struct, frozen=True):
    """What somebody accepted as missing from an archive on one day. The name is what they typed."""

    by: str
    on: date
    places: tuple[str, ...]

    def in_words(self) -> Message:
        return translatable(
            "{places}, accepted by {by} on {on}", places=some(self.places), by=self.by, on=self.on
        )

    def __str__(self) -> str:
        return str(self.in_words())


class Scope(Struct, frozen=True, kw_only=True):
    """The members that `account.ACCOUNT_KEYS` names say how the sources were read. The rest is content."""

    source: str
    window: Span
    events: int
    jobs: int
    datasets: int
    files: int
    pages: int
    objects: int
    events_outside_window: int
    times_assumed_utc: int
    problems: dict[str, int]
    passed_over: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    events_span: Span
    spellings: dict[str, tuple[str, ...]]
    declared_names: tuple[DeclaredName, ...]
    environments_left_out: dict[str, int]
    reaches_back_to: date | None
    """Set where older days were deleted from an archive."""
    losses_accepted: tuple[AcceptedLoss, ...]
    unchecked_until: date | None
    """The last day of an archive that did not keep what shows silent tasks, and SQL with no dataset."""

    def members(self) -> dict[str, Any]:
        """For making a scope that has further members."""
        return asdict(self)


def scope_of(history: History, datasets: int) -> Scope:
    account, window, span = history.account, history.window, history.span or (None, None)
    since, until = (
        asked if asked is not None else seen
        for asked, seen in zip((window.since, window.until), span, strict=True)
    )
    problems: Counter[str] = Counter()
    for problem in account.problems:
        if kind := kind_of_problem(problem):
            problems[kind.code] += problem.count
    unchecked = unchecked_until(account.problems)
    return Scope(
        source=account.label,
        window=Span(optional_moment(since), optional_moment(until)),
        events=history.event_types.total(),
        jobs=history.job_count,
        datasets=datasets,
        files=account.units["file"],
        pages=account.units["page"],
        objects=account.units["object"],
        events_outside_window=history.events_outside,
        times_assumed_utc=history.times_assumed,
        problems=dict(sorted(problems.items())),
        passed_over=passed_over(account),
        notes=tuple(map(str, account.notes)),
        events_span=Span(*map(optional_moment, span)),
        spellings=dict(
            sorted(
                (str(dataset), others)
                for dataset, names in history.names.spellings.items()
                if (others := other_spellings(names))
            )
        ),
        reaches_back_to=max((day for _, day in days_deleted(history)), default=None),
        losses_accepted=accepted_losses(history),
        unchecked_until=moment(unchecked).date() if unchecked and history.in_window(unchecked) else None,
        declared_names=tuple(sorted(history.names.declared)),
        environments_left_out=dict(sorted(history.environments_left_out.items())),
    )


def accepted_losses(history: History) -> tuple[AcceptedLoss, ...]:
    places: dict[tuple[date, str], dict[str, None]] = defaultdict(dict)
    for problem in history.account.accepted:
        if problem.accepted and not problem.is_after(history.window.until):
            places[problem.accepted.on, problem.accepted.by][problem.place] = None
    return tuple(AcceptedLoss(by, on, tuple(own)) for (on, by), own in sorted(places.items()))


def passed_over(account: ReadingAccount) -> tuple[LeftOut, ...]:
    return tuple(
        LeftOut(problem.file, str(problem.message))
        for problem in account.problems
        if problem.code == "passed-over"
    )

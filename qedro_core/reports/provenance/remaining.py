"""The writes whose rows a dataset still held at some time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from qedro_core.evidence.graph import Writes
from qedro_core.evidence.history import Run
from qedro_core.model.dataset_keys import DatasetPart, overlap
from qedro_core.model.facts import REMOVALS, Lifecycle
from qedro_core.model.identity import Name
from qedro_core.model.times import EARLIEST, LATEST

MayBePartial = Callable[[Run, Name, DatasetPart], bool]
"""Whether the run's OVERWRITE of this part may have left older rows."""


class RemainingWrites:
    """For one part of one dataset."""

    def __init__(
        self,
        writes: Writes,
        dataset: Name,
        part: DatasetPart,
        name_of: Callable[[Name], str],
        may_be_partial: MayBePartial,
    ) -> None:
        self._dataset, self._part = dataset, part
        self._replaced_at: dict[DatasetPart, list[int]] = defaultdict(list)
        for run in writes.completed:
            for written, facets in run.profile.datasets.parts_of_output(dataset).items():
                replaces = (
                    own.clears or (own.change == "RENAME" and own.previous) for own in facets.of(Lifecycle)
                )
                if any(replaces) and not may_be_partial(run, dataset, written):
                    self._replaced_at[written].append(run.ended)
        self._first = next(iter(writes.completed), None)
        # A run that failed may have left rows too.
        runs = dict.fromkeys((*writes.completed, *writes.streams, *writes.unfinished))
        self._running = _still_running(runs if writes.streams or writes.unfinished else ())
        self._not_taken = sorted(
            (run for run in runs if not _only_removes(run, dataset)),
            key=lambda run: (_first_effect(run), run.order),
        )
        self._gone_at = {run: self._time_gone(run) for run in self._not_taken}
        self._by_job: dict[str, list[Run]] = defaultdict(list)
        unfinished = set(writes.unfinished).difference(writes.streams)
        for run in (run for run in self._not_taken if run not in unfinished):
            self._by_job[name_of(run.series.job)].append(run)

    def latest_of_other_jobs(self, job: str, time: int) -> Iterator[Run]:
        for other, runs in sorted(self._by_job.items()):
            earlier = bisect_right(runs, time, key=_first_effect)
            if other != job and earlier and self._gone_at[runs[earlier - 1]] > time:
                yield runs[earlier - 1]

    def take(self, time: int) -> list[Run]:
        """All of them, except those that an earlier call gave."""
        end = bisect_right(self._not_taken, time, key=_first_effect)
        earlier = self._not_taken[:end]
        self._not_taken[:end] = [run for run in earlier if self._gone_at[run] <= time]
        return [run for run in earlier if self._gone_at[run] > time]

    def was_replaced_at(self, time: int) -> bool:
        """Whether nothing is left at that time of any other write."""
        is_written = any(run.started <= time < until for run, until in self._running.items())
        return not is_written and self._next_replacement(self._part, time - 1) == time

    def began_by(self, time: int) -> bool:
        """Whether it was created or replaced by then, so that no write before the known ones matters."""
        written = self._first.profile.datasets.parts_of_output(self._dataset) if self._first else {}
        changes = (
            own for part in written if part == self._part[: len(part)] for own in written[part].of(Lifecycle)
        )
        return (
            any(own.change == "CREATE" for own in changes)
            or self._next_replacement(self._part, EARLIEST) <= time
        )

    def holds_rows_since(self, time: int) -> int:
        """The last replacement of all of it by then."""
        around = self._replacements_of(self._part)
        return max((times[at - 1] for times in around if (at := bisect_right(times, time))), default=EARLIEST)

    def _time_gone(self, run: Run) -> int:
        parts = (
            own for own in run.profile.datasets.parts_of_output(self._dataset) if overlap(own, self._part)
        )
        last = self._running.get(run, run.last)
        return max(self._next_replacement(max(own, self._part, key=len), last) for own in parts)

    def _replacements_of(self, part: DatasetPart) -> Iterator[list[int]]:
        """The times for the part itself, and for each that it lies in."""
        return (self._replaced_at.get(part[:length], []) for length in range(len(part) + 1))

    def _next_replacement(self, part: DatasetPart, after: int) -> int:
        around = self._replacements_of(part)
        return min(
            (times[at] for times in around if (at := bisect_right(times, after)) < len(times)),
            default=LATEST + 1,
        )


def _still_running(runs: Iterable[Run]) -> dict[Run, int]:
    """Each that never ended, with the time at which its job started again."""
    until: dict[Run, int] = {}
    restarts: dict[Name, int] = {}
    for run in sorted(runs, key=lambda run: (run.started, run.order), reverse=True):
        if run.profile.outcome == "open":
            until[run] = max(run.last, restarts.get(run.series.job, LATEST + 1))
        if run.profile.takes_over:
            restarts[run.series.job] = run.started
    return until


def _first_effect(run: Run) -> int:
    return run.started if run.profile.kind.streaming else run.ended


def _only_removes(run: Run, dataset: Name) -> bool:
    datasets = run.profile.datasets
    return not datasets.inputs_of(dataset) and all(
        any(change.change in REMOVALS for change in facets.of(Lifecycle)[-1:])
        for facets in datasets.parts_of_output(dataset).values()
    )

"""Finds the runs that would lose datasets if the day on which they started were deleted."""

from collections import defaultdict
from typing import Any

from qedro_core.evidence.profiles import OUTCOMES
from qedro_core.model.times import DAY, day_name
from qedro_core.sources.archive_index import Index, RunEvent


class LongRuns:
    def __init__(self) -> None:
        self._events: dict[str, list[RunEvent]] = defaultdict(list)
        self._ended: set[str] = set()

    def note(self, event: Any, time: int) -> None:
        if run := event.run and event.run.runId:
            self._events[run].append(RunEvent(time, _count(event.inputs), _count(event.outputs)))
            if event.eventType in OUTCOMES:
                self._ended.add(run)

    def merge(self, other: "LongRuns") -> None:
        for run, events in other._events.items():
            self._events[run] += events
        self._ended |= other._ended

    def add_to(self, index: Index) -> None:
        for run, events in self._events.items():
            first = min([*events, index.open_runs.pop(run, events[0])])
            if run not in self._ended and (first.inputs or first.outputs):
                index.open_runs[run] = first
            for later in events:
                names_less = later.inputs < first.inputs or later.outputs < first.outputs
                if names_less and later.time // DAY > first.time // DAY:
                    day = day_name(first.time)
                    index.needed_until[day] = max(later.time, index.needed_until.get(day, later.time))


def _count(datasets: Any) -> int:
    return len(datasets or ())

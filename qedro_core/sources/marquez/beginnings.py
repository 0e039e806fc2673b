"""Notices runs in the window that began before what has been read."""

import msgspec

from qedro_core.model.times import parse_time
from qedro_core.sources.marquez.paging import Events


class _Run(msgspec.Struct):
    runId: str


class _Event(msgspec.Struct):
    eventTime: str
    run: _Run
    eventType: str | None = None
    producer: str | None = None


_decode = msgspec.json.Decoder(_Event).decode


class Beginnings:
    def __init__(self, since: int) -> None:
        self._since = since
        self._started: set[str] = set()
        self._unstarted: dict[str, tuple[str | None, int]] = {}
        self._announcing: set[str | None] = set()

    def note(self, events: Events) -> list[str | None]:
        """Gives the run id of each event."""
        return list(map(self._noted, events))

    def missing(self) -> set[str]:
        """A producer that only ever reports ends has no START to look for."""
        return {run for run, (producer, _) in self._unstarted.items() if producer in self._announcing}

    def last_time_missing(self) -> int | None:
        """That of the last event of any run whose START is missing."""
        return max((self._unstarted[run][1] for run in self.missing()), default=None)

    def _noted(self, raw: bytes) -> str | None:
        try:
            event = _decode(raw)
            time = parse_time(event.eventTime)[0]
        except (ValueError, msgspec.DecodeError, OverflowError, RecursionError):
            return None
        run, kind = event.run.runId, (event.eventType or "").upper()
        if kind in ("START", "RUNNING"):
            self._announcing.add(event.producer)
        if kind == "START":
            self._started.add(run)
            self._unstarted.pop(run, None)
        elif time >= self._since and run not in self._started:
            self._unstarted[run] = event.producer, max(time, self._unstarted.get(run, (None, time))[1])
        return run

"""Looks into events that are still bytes: for their times, and for runs that began before them."""

from collections.abc import Iterable

import msgspec

from qedro_core.model.times import parse_time


class _Run(msgspec.Struct):
    runId: str


class _Timed(msgspec.Struct):
    eventTime: str


class _Event(_Timed):
    run: _Run
    eventType: str | None = None
    producer: str | None = None


_decode_time = msgspec.json.Decoder(_Timed).decode
_decode = msgspec.json.Decoder(_Event).decode
_NO_EVENT = (ValueError, msgspec.DecodeError, OverflowError, RecursionError)


def time_of_event(raw: bytes) -> int | None:
    try:
        return parse_time(_decode_time(raw).eventTime)[0]
    except _NO_EVENT:
        return None


class Beginnings:
    def __init__(self, since: int) -> None:
        self._since = since
        self._started: set[str] = set()
        self._unstarted: dict[str, tuple[str | None, int]] = {}
        self._announcing: set[str | None] = set()

    def note(self, events: Iterable[bytes]) -> list[str | None]:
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
        except _NO_EVENT:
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

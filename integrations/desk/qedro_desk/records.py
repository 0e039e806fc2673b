"""Keeps the record at hand, and reads the events again when there may be new ones."""

import os
import threading
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

from qedro_core import Project, Reading, Snapshot
from qedro_desk import settings

# A page waits this long for a reading, and then shows how far it has come.
_PATIENCE = 1.5
# A server does not show that it has new events.
_SECONDS_BETWEEN_READINGS = 600
_NEWEST_FILES_WATCHED = 200


class StillReadingError(Exception):
    """There is no record yet."""


class _Reading:
    """A new project, whose events are read in the background."""

    def __init__(self, day: date, cache: Path, language: str) -> None:
        self.day, self.sources, self.began = day, settings.sources(), time.monotonic()
        self.events, self.done = 0, threading.Event()
        self.project = Project(
            config=settings.config_option(), as_of=day, reading=Reading(cache=cache, progress=self._count)
        )
        self.first: Snapshot | None = None
        self._watched = list(self.sources)
        self._times = _times_of(self._watched)
        threading.Thread(target=self._read, args=[language], daemon=True).start()

    def _count(self, events: int) -> None:
        self.events += events

    def _read(self, language: str) -> None:
        try:
            self.first = self.project.snapshot(language)
            files = self.first.event_files
            more = [*{str(path.parent) for path in files}, *map(str, files[-_NEWEST_FILES_WATCHED:])]
            # The desk's own folder changes with every document that is written.
            more = [path for path in more if not os.path.samefile(path, ".")]
            self._watched, self._times = [*self._watched, *more], [*self._times, *_times_of(more)]
        except Exception:  # The page that asks next meets the same error, and shows it.
            pass
        finally:
            self.done.set()

    @property
    def has_failed(self) -> bool:
        return not self.first or any(own.is_of_events for own in self.first.unread)

    @property
    def is_outdated(self) -> bool:
        is_old = bool(self.sources) and time.monotonic() - self.began > _SECONDS_BETWEEN_READINGS
        return self.has_failed or is_old or self._times != _times_of(self._watched)


def _times_of(paths: list[str]) -> list[tuple[int, int] | None]:
    def of(path: str) -> tuple[int, int] | None:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_size

    return list(map(of, paths))


class Records:
    """While the events are read again, pages show the record from the last reading."""

    def __init__(self, cache: Path, today: Callable[[], date]) -> None:
        self._cache, self._today, self._lock = cache, today, threading.Lock()
        self._held: _Reading | None = None
        self._next: _Reading | None = None

    @property
    def events_read(self) -> int | None:
        """None unless a reading is under way."""
        reading = self._next
        return reading.events if reading and not reading.done.is_set() else None

    def project(self, language: str) -> Project:
        return self._reading(language).project

    def snapshot(self, language: str) -> Snapshot:
        reading = self._reading(language)
        # The project would try a failed source again, and keep the page waiting for that.
        if reading.has_failed and reading.first and reading.first.language == language:
            return reading.first
        return reading.project.snapshot(language)

    def _reading(self, language: str) -> _Reading:
        wanted = self._today(), settings.sources()

        def if_it_fits(reading: _Reading | None) -> _Reading | None:
            return reading if reading and (reading.day, reading.sources) == wanted else None

        with self._lock:
            self._held, self._next = if_it_fits(self._held), if_it_fits(self._next)
            has_just_ended = self._take_the_next()
            # One that failed slowly is shown before it is tried again.
            if not self._next and (not self._held or (not has_just_ended and self._held.is_outdated)):
                self._next = _Reading(wanted[0], self._cache, language)
            coming = self._next
        if coming:
            coming.done.wait(max(0, coming.began + _PATIENCE - time.monotonic()))
        with self._lock:
            self._take_the_next()
            if not self._held:
                raise StillReadingError
            return self._held

    def _take_the_next(self) -> bool:
        if not (self._next and self._next.done.is_set()):
            return False
        self._held, self._next = self._next, None
        return True

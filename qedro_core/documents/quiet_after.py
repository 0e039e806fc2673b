"""`quiet_after` in the config: how long a source may go without an event."""

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PureWindowsPath

from qedro_core.documents.shapes import TEXT, Either, MapOf, Then
from qedro_core.documents.words.periods import length_in_minutes, period
from qedro_core.model.times import SECOND

_ALL, _NEVER, _A_WEEK = "*", "never", "7 days"


@dataclass(frozen=True)
class QuietAfter:
    times: Mapping[str, str | None] = field(default_factory=dict)
    """By a source's name or a pattern."""

    def __call__(self, sources: Collection[tuple[str, ...]]) -> dict[tuple[str, ...], int | None]:
        """For each source, in microseconds, or None for never.

        A source is given by its label after those of its archives, and a line about one of these holds too.
        """
        labels = {label for names in sources for label in names}
        times: dict[str, str] = {}
        for written, time in self.times.items():
            for label in _meant(written, labels) if time and written != _ALL else ():
                times.setdefault(label, str(time))
        usual = self.times.get(_ALL) or _A_WEEK
        chosen = {
            names: next((times[label] for label in reversed(names) if label in times), usual)
            for names in sources
        }
        return {
            names: None if time == _NEVER else length_in_minutes(time) * 60 * SECOND
            for names, time in chosen.items()
        }


def _meant(written: str, labels: Collection[str]) -> list[str]:
    """The config, the command and an archive may each spell one path from another folder."""
    wanted, paths = _as_path(written), {label: _as_path(label) for label in labels}
    if "*" in wanted:
        return [label for label, path in paths.items() if fnmatchcase(path, f"*{wanted}")]
    distances = {
        label: abs(path.count("/") - wanted.count("/"))
        for label, path in paths.items()
        if path.endswith(wanted) or (wanted.endswith(path) and PureWindowsPath(written).root)
    }
    return [label for label, distance in distances.items() if distance == min(distances.values())]


def _as_path(text: str) -> str:
    return posixpath.normpath("/" + text.replace("\\", "/").lstrip("/"))


def _time(text: str) -> str:
    if text.lower() == _NEVER:
        return _NEVER
    if not (spelt := period(text)) or not length_in_minutes(spelt):
        raise ValueError(f"must be a period such as '3 days' or '5 weeks', or 'never', not '{text}'")
    return spelt


_TIME = Then(TEXT, _time)
QUIET_AFTER = Then(Either(MapOf(_TIME), Then(_TIME, lambda time: {_ALL: time})), QuietAfter)

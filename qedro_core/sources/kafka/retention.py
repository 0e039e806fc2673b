"""Decides whether the window may need the messages that retention has removed."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import msgspec

from qedro_core.model.times import DAY, LATEST, micros, moment, parse_time
from qedro_core.sources.base import Notice
from qedro_core.sources.marquez.beginnings import Beginnings
from qedro_core.wording import translatable

_MARGIN_DAYS = 7


@dataclass(frozen=True)
class RetentionNotice(Notice):
    oldest_kept: datetime | None
    """Whatever was removed had been sent by this time, so a whole read that began later has missed nothing.

    Each partition that lost messages has an oldest one that is left, and this is the latest of their times.
    It is None if such a partition has no message left.
    """


class _Timed(msgspec.Struct):
    eventTime: str


class Retention:
    """Is shown every message of a topic, and then says what its removed messages mean for the window."""

    def __init__(self, offsets: dict[int, range], since: datetime | None) -> None:
        self._oldest: dict[int, int | None] = {
            partition: None for partition, kept in offsets.items() if kept.start > 0
        }
        self._since = micros(since) if since else None
        self._beginnings = Beginnings(self._since) if self._oldest and self._since is not None else None

    def see(self, partition: int, value: bytes, written: int | None) -> None:
        if partition in self._oldest and self._oldest[partition] is None:
            # An event may be sent long after its eventTime, behind newer events that are now gone.
            times = [written] if written and written <= LATEST else []
            with suppress(ValueError, msgspec.DecodeError, OverflowError, RecursionError):
                times.append(parse_time(msgspec.json.decode(value, type=_Timed).eventTime)[0])
            self._oldest[partition] = max(times, default=None)
        if self._beginnings:
            self._beginnings.note([value])

    def notice(self, label: str) -> Notice | None:
        if not self._oldest:
            return None
        times = [time for time in self._oldest.values() if time is not None]
        if len(times) < len(self._oldest):
            message = translatable("retention has emptied a partition, so events of any date may be missing")
            return RetentionNotice("source-cut-short", label, message, None)
        oldest = moment(max(times))
        time = oldest.isoformat(timespec="seconds")
        if self._since is None or max(times) > self._since - _MARGIN_DAYS * DAY:
            message = translatable("retention has removed events that were sent before {time}", time=time)
        elif self._beginnings and self._beginnings.missing():
            message = translatable("retention may have removed the START of a run in the window")
        else:
            message = translatable(
                "retention has removed events that were sent before {time}, "
                "so older symlinks and tags are not in view",
                time=time,
            )
            return Notice("note", label, message)
        return RetentionNotice("source-cut-short", label, message, oldest)

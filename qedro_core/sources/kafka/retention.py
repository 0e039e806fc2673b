"""Decides which windows may need the messages that retention has removed."""

from qedro_core.model.problems import Problem
from qedro_core.model.times import DAY, EARLIEST, LATEST, moment
from qedro_core.sources.base import Notice, RecordedNotice
from qedro_core.sources.beginnings import Beginnings, time_of_event
from qedro_core.wording import translatable

MARGIN = 7 * DAY
"""How long before a window its runs may have begun."""


class RetentionNotice(RecordedNotice):
    """Messages were removed. An archive that had read them has missed nothing."""


class TopicRetention:
    """Is shown every message of a topic, and then says which windows are clear of its removed ones."""

    def __init__(self, offsets: dict[int, range]) -> None:
        self._oldest: dict[int, int | None] = {
            partition: None for partition, kept in offsets.items() if kept.start > 0
        }
        self._beginnings = Beginnings(EARLIEST)

    def see(self, partition: int, value: bytes, written: int | None) -> None:
        if partition in self._oldest and self._oldest[partition] is None:
            # An event may be sent long after its eventTime, behind newer events that are now gone.
            times = (written if written and written <= LATEST else None, time_of_event(value))
            self._oldest[partition] = max((time for time in times if time is not None), default=None)
        if self._oldest:
            self._beginnings.note([value])

    def notice(self, label: str) -> Notice | None:
        if not self._oldest:
            return None
        times = [time for time in self._oldest.values() if time is not None]
        if len(times) < len(self._oldest):
            message = translatable("retention has emptied a partition, so events of any date may be missing")
            clear_from = None
        else:
            oldest = moment(max(times)).isoformat(timespec="seconds")
            message = translatable("retention has removed events that were sent before {time}", time=oldest)
            clear_from = max(times) + MARGIN
            if (unstarted := self._beginnings.last_time_missing() or EARLIEST) >= clear_from:
                message = translatable(
                    "retention may have removed the START of a run that lasted until {time}",
                    time=moment(unstarted).isoformat(timespec="seconds"),
                )
                clear_from = unstarted + 1
        problem = Problem("source-cut-short", label, 0, message, clear_from=clear_from)
        return RetentionNotice("source-cut-short", label, message, problem)

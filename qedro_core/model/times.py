"""Times, held as whole microseconds since 1970 in UTC, and the window of a report."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from qedro_core.errors import UsageError

SECOND = 1_000_000
DAY = 86_400 * SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_ZONE_NAME = re.compile(r"\[[\w/+:-]+\]$")
_LEAP_SECOND = re.compile(r"(?<=\d\d:\d\d):60(?:[.,]\d+)?")
_SHORTEST = len("20260301T0900")

When = str | date | datetime


def micros(time: datetime) -> int:
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


# A day's room at each end keeps margins and offsets inside what datetime can hold.
EARLIEST = micros(datetime.min.replace(tzinfo=UTC)) + DAY
LATEST = micros(datetime.max.replace(tzinfo=UTC)) - DAY


def moment(time: int) -> datetime:
    return _EPOCH + timedelta(microseconds=time)


def in_utc(time: int) -> str:
    """Such as `2026-03-01T09:00:00Z`, which --since takes."""
    return moment(time).isoformat().replace("+00:00", "Z")


def optional_moment(time: int | None) -> datetime | None:
    return None if time is None else moment(time)


def parse_time(text: str) -> tuple[int, bool]:
    """The time, and whether UTC had to be assumed. Raises ValueError."""
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        text = _ZONE_NAME.sub("", text.strip()).upper().replace(" UTC", "Z")
        text = _LEAP_SECOND.sub(":59.999999", text)
        parsed = datetime.fromisoformat(text)
    assumed = parsed.tzinfo is None
    time = micros(parsed) if assumed else (parsed - _EPOCH) // _MICROSECOND
    # fromisoformat takes the offset in "2026-03-01+01:00" for a time of day.
    if not EARLIEST <= time <= LATEST or (assumed and (len(text) < _SHORTEST or text[10] in "+-")):
        raise ValueError("not a time of day")
    return time, assumed


@dataclass(frozen=True)
class Window:
    """Both ends are inclusive. None leaves an end open."""

    since: int | None = None
    until: int | None = None
    now: int | None = None
    """The moment of running. None for a seal that did not store it."""
    is_live: bool = False
    """Whether the sources are expected to be receiving events at that moment."""

    @property
    def latest_believable(self) -> int:
        """Clocks differ a little, and a time without an offset may be local."""
        return LATEST if self.now is None else self.now + DAY

    @property
    def heard_by(self) -> int | None:
        """The time against which a source is judged to have gone quiet. None if the window has no end."""
        if self.now is None or self.is_live:
            return self.now
        return None if self.until is None else min(self.until, self.now)

    @property
    def last_counted(self) -> int:
        return min(self.latest_believable, LATEST if self.until is None else self.until)

    @classmethod
    def of(cls, since: When | None, until: When | None, days: int | None, now: datetime) -> "Window":
        end = None if until is None else _bound("--until", until, end_of_day=True)
        start = None if since is None else _bound("--since", since, end_of_day=False)
        if days is not None:
            if since is not None:
                raise UsageError("--days and --since both set the start of the window: give only one")
            if not isinstance(days, int) or days < 1:
                raise UsageError(f"--days must be a whole number of at least 1, not {days!r}")
            # Counting from midnight gives the same window all day. The last microsecond of a bare date
            # stands for the midnight after it.
            counted_from = micros(now) // DAY * DAY if end is None else end + ((end + 1) % DAY == 0)
            start = max(EARLIEST, counted_from - days * DAY)
        elif start is not None and end is not None and start > end:
            raise UsageError(f"--since {since} is after --until {until}: swap them")
        return cls(start, end, micros(now), is_live=days is not None and end is None)


def _bound(flag: str, value: When, *, end_of_day: bool) -> int:
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        day = date.fromisoformat(text)
    except ValueError:
        try:
            return parse_time(text)[0]
        except ValueError:
            raise UsageError(
                f"{flag} {text!r} is not a date or time: write 2026-03-01 or 2026-03-01T09:00:00Z"
            ) from None
    midnight = micros(datetime(day.year, day.month, day.day, tzinfo=UTC))
    return midnight + DAY - 1 if end_of_day else midnight


def day_name(time: int) -> str:
    """The day in UTC, such as `2026-03-01`."""
    return moment(time).date().isoformat()

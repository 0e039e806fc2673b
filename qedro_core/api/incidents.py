"""Checks what a caller says of a breach: whom it hit, and when it became known."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from qedro_core.api.options import one_or_more
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import letters_only
from qedro_core.errors import UsageError
from qedro_core.model.fields import DetailsKind
from qedro_core.model.times import When
from qedro_core.reports.lookup.notifying import TimeLimit
from qedro_core.wording import translatable

_LIMIT = timedelta(hours=72)
_DAY_AND_TIME = re.compile(
    r"(?P<day>.*?\d)(?:T|,? )(?P<hour>\d\d?)[:.h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?: ?Uhr)?"
    r" ?(?:UTC(?=[+-]))?(?P<zone>Z|UTC|[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)


def parties_named(
    recipients: str | Iterable[str], systems: str | Iterable[str]
) -> list[tuple[DetailsKind, str]]:
    given: dict[DetailsKind, list[str]] = {
        "recipient": one_or_more(recipients),
        "system": one_or_more(systems),
    }
    for kind, names in given.items():
        if not all(map(letters_only, names)):
            raise UsageError(f"--{kind} is empty: give a name")
    return list(
        dict.fromkeys((kind, " ".join(name.split())) for kind, names in given.items() for name in names)
    )


def time_limit_from(aware: When) -> TimeLimit:
    """A time without an offset is this machine's. The hours are real ones, also when the clocks change."""
    text = aware.isoformat() if isinstance(aware, date) else " ".join(aware.split())
    with suppress(ValueError, OverflowError, OSError):
        given, has_time = _moment_in(text)
        start = given if given.tzinfo else given.astimezone()
        return TimeLimit(
            aware=start,
            ends=(start.astimezone(UTC) + _LIMIT).astimezone(given.tzinfo),
            has_time_of_day=has_time,
            is_ahead=start > datetime.now(UTC),
        )
    raise UsageError(
        f"--aware must be a time such as '2026-03-06 17:30', '06.03.2026 17:30' or 'now', not '{text}'. "
        "For another time zone than this machine's, add its offset, such as +01:00",
        wording=translatable("Give the day and the time, such as 2026-03-06 17:30."),
        field="aware",
    )


def _moment_in(text: str) -> tuple[datetime, bool]:
    """With whether it has a time of day. Raises ValueError."""
    if text.lower() == "now":
        return datetime.now(UTC).astimezone().replace(tzinfo=None, microsecond=0), True
    found = _DAY_AND_TIME.fullmatch(text)
    # `date_of` would pass over a time that is not understood, such as "5:30 pm".
    day = date_of(found["day"]) if found else None if ":" in text else date_of(text)
    if day is None:
        raise ValueError(text)
    if not found:
        return datetime.combine(day, time()), False
    zone = (found["zone"] or "").upper().replace("UTC", "Z")
    clock = f"{int(found['hour']):02}:{found['minute']}:{found['second'] or '00'}"
    return datetime.fromisoformat(f"{day}T{clock}{zone}"), True

"""Reads how long data is kept."""

import re
from calendar import monthrange
from datetime import date, timedelta
from functools import cache, lru_cache
from unicodedata import normalize

from qedro_core.documents.words.lists import any_of, as_words, consists_of, listed, plain
from qedro_core.model.values import amounts_in

_UNITS = ("year", "month", "week", "day", "hour", "minute")
_MINUTES = {"year": 525_960, "month": 43_830, "day": 1440, "hour": 60, "minute": 1}
_ISO_PERIOD = re.compile(
    r"p(?=t?\d)(?:(\d{1,6})y)?(?:(\d{1,6})m)?(?:(\d{1,6})w)?(?:(\d{1,6})d)?(?:t(?:(\d{1,6})h)?(?:(\d{1,6})m)?)?"
)


@cache
def _amount_and_unit() -> re.Pattern[str]:
    units = "|".join(f"(?P<{unit}>{any_of('periods', unit)})" for unit in _UNITS)
    return re.compile(rf"(?<![\d.,])(?P<amount>\d{{1,6}}) ?(?:{units}|(?P<bare_m>m))(?![a-z]) ?")


@lru_cache(maxsize=1 << 14)
def period(text: str) -> str | None:
    """One spelling for a text that is only a length of time: `7y`, `P7Y` and `7 Jahre` are `7 years`."""
    words = plain(text)
    amounts = dict.fromkeys(_UNITS, 0)
    if iso := _ISO_PERIOD.fullmatch(words):
        amounts.update(zip(_UNITS, (int(amount or 0) for amount in iso.groups()), strict=True))
    elif words and not _amount_and_unit().sub("", words):
        unit = ""
        for found in _amount_and_unit().finditer(words):
            earlier = unit
            # An "m" is months after years and minutes after hours. Alone it could be either.
            unit = (
                {"year": "month", "hour": "minute"}.get(unit, "") if found["bare_m"] else str(found.lastgroup)
            )
            # "1 year 6 months" is one length, and "10 years 8 years" is two.
            if not unit or (earlier and _UNITS.index(unit) <= _UNITS.index(earlier)):
                return None
            amounts[unit] = int(found["amount"])
    else:
        return None
    months = amounts["year"] * 12 + amounts["month"]
    amounts["year"], amounts["month"] = (0, months) if months % 12 else (months // 12, 0)
    amounts["day"] += 7 * amounts.pop("week")
    return (
        " ".join(f"{count} {unit}{'s' * (count != 1)}" for unit, count in amounts.items() if count)
        or "0 days"
    )


@lru_cache(maxsize=1 << 14)
def is_spelt_plainly(text: str) -> bool:
    """Whether a period can be put into another language whole, as `7y` can and "24 Monate" cannot."""
    has_same_numbers = re.findall(r"\d+", text) == re.findall(r"\d+", period(text) or "")
    is_code = re.fullmatch(r"(?i)[\dptymwdh]+", text)
    return bool(is_code) or (has_same_numbers and consists_of(text, r"\d+", any_of("periods", "plain_units")))


def period_with_its_start(text: str) -> str | None:
    """As `period`, but the event from which it runs may follow, if every word of that is known."""
    start = rf" {any_of('periods', 'start')}(?: {any_of('periods', 'words_of_a_start')})+\.?$"
    return period(re.sub(start, "", plain(text)))


@lru_cache(maxsize=1 << 14)
def periods_in(text: str) -> frozenset[str]:
    """The periods that a longer text gives, in digits or in words."""
    words = plain(text)
    for number in reversed(listed("periods", "numbers")):
        words = re.sub(
            rf"\b{any_of('periods', 'numbers', number)}[ -](?=[a-z]{{3}}|an\b)", f"{number} ", words
        )
    words = re.sub(r"\((\d+)\)|(?<=\d)-(?=[a-z])", r" \1", words)
    found = [text] if period(text) else [match[0] for match in _amount_and_unit().finditer(words)]
    return frozenset(filter(None, map(period, found)))


def day_after(spelt: str, day: date) -> date:
    """The day on which a period ends that starts on `day`. `spelt` is what `period` gave."""
    amounts = amounts_in(spelt)
    years, month = divmod(day.month - 1 + amounts.get("year", 0) * 12 + amounts.get("month", 0), 12)
    try:
        last_day = monthrange(day.year + years, month + 1)[1]
        return date(day.year + years, month + 1, min(day.day, last_day)) + timedelta(amounts.get("day", 0))
    except (ValueError, OverflowError):
        return date.max


def length_in_minutes(spelt: str) -> int:
    """The length of what `period` gave, for sorting."""
    return sum(count * _MINUTES[unit] for unit, count in amounts_in(spelt).items())


@lru_cache(maxsize=1 << 14)
def sets_a_time_limit(text: str) -> bool:
    """Whether the text holds a period, or names the event that ends the keeping."""
    words, units = plain(text), "|".join(any_of("periods", unit) for unit in _UNITS)
    in_digits = rf"(?<![\w§.,])(?<!§ )\d[\d.,]* ?(?:{units})(?![a-z])"
    if periods_in(text) or re.search(in_digits, words) or as_words("periods", "other_lengths").search(words):
        return True
    if any(map(_ISO_PERIOD.fullmatch, re.findall(r"\w+", words))):
        return True
    return any(
        any(as_words("periods", kind).search(clause) for kind in ("until", "ending_events"))
        and not as_words("periods", "vague").search(clause)
        for clause in re.split(r"[;,()]", words)
    )


def split_retention(text: str) -> list[str]:
    """A comma separates two periods only in a plain list of them. "2 years, 6 months" is one."""
    pieces = [piece.strip() for piece in text.split(",")]
    spelt = [period(piece) for piece in pieces]
    if len(pieces) == 1 or not all(spelt) or re.search(r"\d,\d", text):
        return [text]
    units = [list(_MINUTES).index(str(length).split()[1].rstrip("s")) for length in spelt]
    return [text] if units == sorted(set(units)) and not _ISO_PERIOD.fullmatch(plain(pieces[0])) else pieces


def comparable(key: str, value: str) -> str:
    """What two values of one field must share to be the same value."""
    return (key == "retention" and period(value)) or " ".join(normalize("NFC", value).casefold().split())

"""Reads a date as people type it."""

import re
from datetime import date, timedelta
from functools import cache

from qedro_core.documents.words.lists import plain

_CENTURY_TURNS = 70


def date_of(text: str, *, day_first: bool = False) -> date | None:
    """None for what is no date, and for 01/02/2026 unless it is known that the day comes first."""
    words = re.sub(r"[t ]\d\d:\d\d.*", "", plain(text))
    if re.fullmatch(r"[3-6]\d{4}", words):  # A spreadsheet's count of days, in a cell that lost its format.
        return date(1899, 12, 30) + timedelta(days=int(words))
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", words):
        year, month, day = map(int, found.groups())
    elif found := re.fullmatch(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)", words):
        day, month, year = map(int, found.group(1, 3, 4))
        if found[2] != "." and month > 12:
            day, month = month, day
        elif found[2] != "." and not day_first and day != month and day <= 12:
            return None
        year += 0 if len(found[4]) == 4 else 1900 if year >= _CENTURY_TURNS else 2000
    elif (
        found := re.fullmatch(r"(\d\d?)(?:\.|er|st|nd|rd|th)?[ -]?([a-z]+)\.?,?[ -](\d{4})", words)
    ) and found[2] in _months():
        day, month, year = int(found[1]), _months()[found[2]], int(found[3])
    elif (found := re.fullmatch(r"([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})", words)) and found[
        1
    ] in _months():
        month, day, year = _months()[found[1]], int(found[2]), int(found[3])
    else:
        return None
    try:
        return date(year, month, day)
    except ValueError:
        return None


def without_dates(words: str) -> tuple[str, list[date]]:
    """A plain text without its dates, and those dates. A month stands for its first day."""
    days: list[date] = []

    def taken(found: re.Match[str]) -> str:
        day = next(
            filter(None, (date_of(f"{first}{found[0]}", day_first=True) for first in ("", "1 ", "1/"))), None
        )
        days.extend(filter(None, [day]))
        return " " if day else found[0]

    months = "|".join(_months())
    in_words = rf"(?:\d\d?\S{{0,2}} )?(?:{months})\.?(?: \d\d?\S{{0,3}})? \d{{4}}"
    return re.sub(rf"\b(?:{in_words}|\d+[./-]\d+[./-]\d+|\d\d?/\d{{4}})\b", taken, words), days


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        plain(name).rstrip("."): number
        for language in ("en", "de", "fr")
        for names in (
            get_month_names("wide", locale=language),
            get_month_names("abbreviated", locale=language),
        )
        for number, name in names.items()
    }

"""Finds the start and the ground in the text of a retention period. Each is a quotation from that text."""

import re
from typing import NamedTuple

from qedro_core.documents.words.doubts import reason_to_ask
from qedro_core.documents.words.lists import any_of, plain
from qedro_core.documents.words.periods import period, periods_in

_CITATION = r"(?:§|art(?:icle|ikel)?\b\.? ?(?:[a-z]\.? ?)?\d|section \d)"
_MOST_WORDS_OF_A_LENGTH = 4


class PeriodParts(NamedTuple):
    start: str | None
    ground: str | None


def parts_of_period(text: str) -> PeriodParts | None:
    """None unless the whole text is one length, perhaps with its start and then its ground."""
    found = re.fullmatch(r"([^()]*)(?:\(([^()]*)\))?", text.removesuffix("."))
    outside, bracket = found.groups("") if found else ("", "")
    words = outside.split()
    end = next(
        (
            count
            for count in range(_MOST_WORDS_OF_A_LENGTH, 0, -1)
            if period(" ".join(words[:count]).rstrip(","))
        ),
        0,
    )
    if not end or ";" in outside or reason_to_ask("retention", text):
        return None
    rest = words[end:]
    cut = next((place for place in range(len(rest)) if _is_a_ground(" ".join(rest[place:]))), len(rest))
    start, ground = " ".join(rest[:cut]).rstrip(","), " ".join(rest[cut:])
    is_one_rule = not any(periods_in(own) for own in (start, ground, bracket)) and "," not in start
    if (
        not is_one_rule
        or (start and not _is_a_start(start))
        or (bracket and (ground or not _is_a_ground(bracket)))
    ):
        return None
    return PeriodParts(start or None, ground or bracket or None)


def _is_a_ground(text: str) -> bool:
    return bool(re.match(rf"(?:nach )?{_CITATION}|{any_of('periods', 'ground')} ", plain(text)))


def _is_a_start(text: str) -> bool:
    """In "10 Jahre nach Aktenordnung", "nach" means "according to"."""
    sure = any_of("periods", "only_start")
    by_its_event = rf"{any_of('periods', 'start')} (?:(?:the|de[mnrs]) )?{any_of('periods', 'events')}"
    return bool(re.match(rf"(?:{sure}|{by_its_event})(?!\w)", plain(text)))

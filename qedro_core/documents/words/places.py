"""Reads a text that consists only of countries, safeguards and the words that join them."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from qedro_core.documents.words.countries import (
    OTHER_ABBREVIATIONS,
    cities_of,
    countries_in,
    country_at,
    country_of,
    is_in_eea,
)
from qedro_core.documents.words.lists import any_of, listed, plain, unpunctuated

_MOST_WORDS = 200


class PlaceWord(NamedTuple):
    kind: str
    """`country`, `yes`, or one of the lists under [transfers] in words.toml."""
    code: str = ""


@cache
def _known_words() -> re.Pattern[str]:
    lists = {kind: any_of("transfers", kind) for kind in listed("transfers") if kind != "subsections"}
    kinds = {**lists, "yes": any_of("answers", "yes")}
    return re.compile("|".join(rf"(?P<{kind}>{pattern})(?!\S)" for kind, pattern in kinds.items()))


@lru_cache(maxsize=1 << 12)
def place_words(text: str) -> tuple[PlaceWord, ...] | None:
    """Without the words that add nothing. None if the text has a word that is not known."""
    if whole := country_of(text):
        return (PlaceWord("country", whole),)
    words, parts = unpunctuated(re.sub(r"(?<=\w)['\u2019]", " ", text)).split(), []
    cities = [city for code in countries_in(text) for city in sorted(cities_of(code), reverse=True)]
    while words:
        rest = plain(" ".join(words[:_MOST_WORDS]))
        known, country = _known_words().match(rest), country_at(words)
        is_code = words[0].isupper() and words[0] not in OTHER_ABBREVIATIONS
        if known and not (country and country[1] > len(known[0].split())):
            part, length = PlaceWord(str(known.lastgroup)), len(known[0].split())
        elif country or (is_code and (code := country_of(words[0])) and (country := (code, 1))):
            part, length = PlaceWord("country", country[0]), country[1]
        elif city := next((city for city in cities if f"{rest} ".startswith(f"{city} ")), None):
            part, length = PlaceWord("filler"), len(city.split())
        else:
            return None
        parts.append(part)
        del words[:length]
    return tuple(part for part in parts if part.kind != "filler")


def countries_of(text: str) -> list[str]:
    """Empty unless the whole text names places, as "eigener Server in Deutschland" does."""
    parts = place_words(text) or ()
    is_place = all(part.kind in ("country", "and") for part in parts)
    return [part.code for part in parts if is_place and part.code]


def is_in_the_eea(text: str) -> bool | None:
    """None unless the whole text names places."""
    return all(map(is_in_eea, codes)) if (codes := countries_of(text)) else None

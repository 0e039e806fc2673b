"""Knows countries by their codes, and by their names in English, German and French."""

import re
from functools import cache, lru_cache
from pathlib import Path

from qedro_core.documents.words.lists import data, plain

_FILE = Path(__file__).with_name("countries.toml")
_LANGUAGES = ("en", "de", "fr")
_NO_COUNTRIES = ("ZZ", "EZ", "UN", "QO", "XA", "XB")
_LONGEST_NAME = 6  # In words.


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", plain(text)))


@cache
def _codes_by_alias() -> dict[tuple[str, ...], str]:
    return {_words(name): code for code, aliases in data(_FILE)["aliases"].items() for name in aliases}


@cache
def _codes_by_name() -> dict[tuple[str, ...], str]:
    from babel import Locale

    names = {
        _words(name): code
        for language in _LANGUAGES
        for code, name in Locale(language).territories.items()
        if code.isalpha() and code not in _NO_COUNTRIES
    }
    return names | _codes_by_alias()


@lru_cache(maxsize=1 << 12)
def country_of(text: str) -> str | None:
    """The code of the one country that the whole text names. The EU and the EEA are `EU`."""
    words = _words(text)
    words = (
        words[1:] if len(words) > 1 and words[0] in ("the", "die", "der", "la", "le", "les", "l") else words
    )
    if words in _codes_by_alias():  # The usual ones need none of Babel's data, which is slow to load.
        return _codes_by_alias()[words]
    code = " ".join(words).upper()
    return _codes_by_name().get(words) or (code if code in _codes_by_name().values() else None)


@lru_cache(maxsize=1 << 12)
def countries_in(text: str) -> tuple[str, ...]:
    """The countries that a text mentions. Inside a sentence a code counts only in capitals, in a list."""
    if not text.strip(" ."):  # Most texts are a bare "none", and loading the names takes a while.
        return ()
    if whole := country_of(text):
        return (whole,)
    words, found, start = _words(text), [], 0
    while start < len(words):
        length = next(
            (
                length
                for length in range(_LONGEST_NAME, 0, -1)
                if words[start : start + length] in _codes_by_name()
            ),
            0,
        )
        name = words[start : start + length]
        if length and (name != ("us",) or "US" in text):
            found.append(_codes_by_name()[name])
        start += length or 1
    listed = re.findall(r"(?:^|(?<=[(,/])) ?([A-Z]{2})(?= ?(?:$|[),/:]))", text)
    # "SA", "AG" and the like also end the names of companies.
    found += (
        code
        for code in map(country_of, listed)
        if code and code not in ("SA", "AG", "SE", "KG", "AS", "BV", "SL")
    )
    return tuple(dict.fromkeys(found))


def country_name(code: str, language: str) -> str | None:
    from babel import Locale

    name: str | None = Locale(language).territories.get(code)
    return name


def is_in_eea(code: str) -> bool:
    return code in data(_FILE)["eea"]


def has_adequacy_decision(code: str) -> bool:
    return code in data(_FILE)["adequacy"]["countries"]

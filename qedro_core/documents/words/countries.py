"""Knows countries by their codes, and by their names in English, German and French."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from unicodedata import normalize

from qedro_core.documents.words.lists import data, plain, unpunctuated

_FILE = Path(__file__).with_name("countries.toml")
_LANGUAGES = ("en", "de", "fr")
_NO_COUNTRIES = ("ZZ", "EZ", "UN", "QO", "XA", "XB")
_LONGEST_NAME = 6  # In words.
OTHER_ABBREVIATIONS = ("SA", "AG", "SE", "KG", "AS", "BV", "SL", "EG", "IT", "HR", "PR", "BI", "AI", "CV")
"""Beside other words, these are more often a kind of company, a department or the like than a country."""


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
    words = () if re.search(r"[^\w\s.,()'\u2019&-]", text) else _words(text)
    words = (
        words[1:] if len(words) > 1 and words[0] in ("the", "die", "der", "la", "le", "les", "l") else words
    )
    if words in _codes_by_alias():  # The usual ones need none of Babel's data, which is slow to load.
        return _codes_by_alias()[words]
    code = " ".join(words).upper()
    if len(code) == 3 and code in text:
        from babel.core import get_global

        code = get_global("territory_aliases").get(code, [code])[0]
    return _codes_by_name().get(words) or (code if code in _codes_by_name().values() else None)


@lru_cache(maxsize=1 << 12)
def countries_in(text: str) -> tuple[str, ...]:
    """The countries that a text mentions. Inside a sentence a code counts only in capitals, in a list."""
    if not text.strip(" ."):  # Most texts are a bare "none", and loading the names takes a while.
        return ()
    if whole := country_of(text):
        return (whole,)
    listed = re.findall(r"(?:^|(?<=[(,/])) ?([A-Z]{2})(?= ?(?:$|[),/:]))", text)
    codes = filter(None, (country_of(code) for code in listed if code not in OTHER_ABBREVIATIONS))
    return tuple(dict.fromkeys((*countries_named_in(text), *codes)))


def countries_named_in(text: str) -> list[str]:
    """Without those that it gives only by their code."""
    words, start = re.findall(r"\w+", normalize("NFC", text)), 0
    found: list[str] = []
    while start < len(words):
        code, length = country_at(words[start : start + _LONGEST_NAME]) or ("", 1)
        found += filter(None, [code])
        start += length
    return found


def country_at(words: Sequence[str]) -> tuple[str, int] | None:
    """The code of the country that the first of these words name, and how many words that takes."""
    for length in range(min(_LONGEST_NAME, len(words)), 0, -1):
        name = tuple(map(plain, words[:length]))
        if name in _codes_by_name() and (name != ("us",) or words[0] == "US"):
            return _codes_by_name()[name], length
    return None


def without_countries(text: str) -> str:
    """In plain letters, and without punctuation."""
    words = unpunctuated(text).split()
    for start in reversed(range(len(words))):
        del words[start : start + (country_at(words[start : start + _LONGEST_NAME]) or ("", 0))[1]]
    return plain(" ".join(words))


def cities_of(code: str) -> list[str]:
    return [plain(city) for city in data(_FILE)["cities"].get(code, ())]


def country_name(code: str, language: str) -> str | None:
    from babel import Locale

    name: str | None = Locale(language).territories.get(code)
    return name


def is_in_eea(code: str) -> bool:
    return code in data(_FILE)["eea"]


def has_adequacy_decision(code: str) -> bool:
    return code in data(_FILE)["adequacy"]["countries"]

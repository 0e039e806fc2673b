"""Cuts the name of a table or a column into words, and looks them up in column_names.toml."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from qedro_core.documents.words.lists import data, plain


class Subject(IntEnum):
    """What a table or a column is about, from the least personal to the most."""

    MACHINE_OR_ANIMAL = 0
    ORGANISATION = 1
    UNKNOWN = 2
    LINKED_TO_PEOPLE = 3
    PERSON = 4


# The least that must be known about the subject before a word of each section counts as personal data.
_SECTIONS = {
    "always": Subject.ORGANISATION,
    "usually": Subject.UNKNOWN,
    "of_people": Subject.LINKED_TO_PEOPLE,
    "of_a_person": Subject.PERSON,
}


class Meaning(NamedTuple):
    key: str
    value: str
    needs: Subject


class Word(NamedTuple):
    text: str
    lists: frozenset[str] = frozenset()
    """The lists under `[words]` that hold it."""
    meaning: Meaning | None = None


def lists_of(words: Sequence[Word]) -> frozenset[str]:
    return frozenset().union(*(word.lists for word in words))


_LETTERS = re.compile(r"[^\W\d_]+")
_CAPITAL = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_PHRASE = 4
_LONGEST_COMPOUND = 48
_CLEAR_AT_THE_START = frozenset({"email", "phone", "birth", "ville", "handy", "nom"})
_CLEAR_AT_THE_END = frozenset({"email", "phone", "name"})


def words_of(name: str) -> tuple[Word, ...]:
    """The words of a name. Words that together make an entry of the lists count as one."""
    known, beginnings = _known_words(), _beginnings()
    pieces = [piece for letters in _LETTERS.findall(normalize("NFC", name)) for piece in _pieces(letters)]
    words = []
    start = 0
    while start < len(pieces):
        end, joined = start + 1, pieces[start]
        for at in range(start + 1, min(len(pieces), start + _LONGEST_PHRASE)):
            if joined not in beginnings:
                break
            joined += pieces[at]
            if joined in known:
                end = at + 1
        words.append(look_up("_".join(pieces[start:end])))
        start = end
    return tuple(words)


@lru_cache(maxsize=1 << 16)
def _pieces(letters: str) -> tuple[str, ...]:
    parts = (part for text in plain(_CAPITAL.sub(" ", letters)).split() for part in _split_compound(text))
    return tuple(part for part in parts if "links" not in look_up(part).lists)


@lru_cache(maxsize=1 << 16)
def look_up(text: str) -> Word:
    return _known_words().get(text.replace("_", ""), Word(text))._replace(text=text)


@lru_cache(maxsize=1 << 16)
def _split_compound(text: str) -> tuple[str, ...]:
    """Cuts words that were run together, such as `kundenvorname`."""
    known = _known_words()
    if text in known or not 5 <= len(text) <= _LONGEST_COMPOUND:
        return (text,)
    # A short word inside another is mostly chance, like `age` in `lineage` and `city` in `scarcity`.
    parts = _known_parts(text)
    words = [known[part] for part in parts]
    short = [word for word in words if word.meaning and len(word.text) < 4]
    beside = {"people", "personal_places", "counters"} & lists_of(words)
    if parts and (not short or beside or sum(word.meaning is not None for word in words) > 1):
        return parts
    for cut in range(1, len(text) - 3):
        tail = text[cut:]
        if tail in known and (len(tail) >= 6 or tail in _CLEAR_AT_THE_END):
            return (*_split_compound(text[:cut]), tail)
    for cut in range(len(text) - 2, 2, -1):
        head = text[:cut]
        if head in known and (cut >= 6 or head in _CLEAR_AT_THE_START):
            return (head, *_split_compound(text[cut:]))
    return (text,)


@lru_cache(maxsize=1 << 16)
def _known_parts(text: str) -> tuple[str, ...]:
    """The text as a row of known words, or nothing."""
    known = _known_words()
    if text in known:
        return (text,)
    for cut in range(len(text) - 2, 1, -1):
        if text[:cut] in known and (rest := _known_parts(text[cut:])):
            return (text[:cut], *rest)
    return ()


@cache
def word_lists() -> dict[str, Any]:
    return data(Path(__file__).with_name("column_names.toml"))


@cache
def _known_words() -> dict[str, Word]:
    """Every spelling of every entry, without underscores."""
    source = word_lists()
    entries: dict[str, Word] = {}
    for name, texts in source["words"].items():
        for text in texts.replace("_", "").split():
            entries[text] = Word(text, entries.get(text, Word(text)).lists | {name})
    for section, needs in _SECTIONS.items():
        for key, values in source[section].items():
            for value, texts in values.items():
                for text in texts.replace("_", "").split():
                    entries[text] = entries.get(text, Word(text))._replace(meaning=Meaning(key, value, needs))
    return {spelling: word for text, word in entries.items() for spelling in _spellings(text)} | entries


@cache
def _beginnings() -> frozenset[str]:
    return frozenset(text[:end] for text in _known_words() for end in range(1, len(text)))


def _spellings(text: str) -> list[str]:
    if len(text) < 4:
        return []
    endings = ("s", "n", "es") if text.endswith("e") else ("s", "es", "en")
    stems = {text, re.sub("(?<=[aou])e", "", text)} if len(text) > 6 else {text}
    return [stem + ending for stem in stems for ending in ("", *endings)]

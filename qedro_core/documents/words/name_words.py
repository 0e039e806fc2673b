"""Cuts the name of a table or a column into words, and looks them up in column_names.toml."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import product
from os.path import commonprefix
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from qedro_core.documents.words.lists import data, plain


class Theme(IntEnum):
    """What a table or a column is about, from the least personal to the most."""

    MACHINE_OR_ANIMAL = 0
    ORGANISATION = 1
    UNKNOWN = 2
    LINKED_TO_PEOPLE = 3
    PERSON = 4


# The least that must be known about the subject before a word of each section counts as personal data.
_SECTIONS = {
    "always": Theme.ORGANISATION,
    "usually": Theme.UNKNOWN,
    "of_people": Theme.LINKED_TO_PEOPLE,
    "of_a_person": Theme.PERSON,
}
_ALSO_IN = {"named_people": "people", "kinds": "things", "code_lists": "things", "firms": "organisations"}


class Meaning(NamedTuple):
    key: str
    value: str
    needs: Theme


class Word(NamedTuple):
    text: str
    entry: str = ""
    """The entry of the lists that it is a spelling of."""
    lists: frozenset[str] = frozenset()
    """The lists under `[words]` that hold it."""
    meaning: Meaning | None = None
    subject_type: str | None = None


def lists_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset().union(*[word.lists for word in words])


_LETTERS = re.compile(r"[^\W\d_]+")
_CAPITAL = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_PHRASE = 4
_LONGEST_COMPOUND = 48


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


def words_of_table(table: str) -> tuple[Word, ...]:
    """The words of the last part of a dataset's name that is not a partition, a number or a file's ending."""
    for part in reversed(re.split(r"[./\\]", table)):
        words = () if "=" in part else words_of(part)
        if any(len(word.text) > 1 and "file_parts" not in word.lists for word in words):
            return words
    return ()


def unglued(columns: Sequence[str]) -> dict[str, str]:
    """How to read each name if a prefix is glued to the table's columns, as `KD` is in `KDORT`."""
    names = {name: name for name in columns}
    starts = sorted(name[:2] for name in columns)
    glued = [name for name in columns if name[:2] == starts[len(starts) // 2]]
    prefix = commonprefix(glued)  # noqa: RUF071 - these are not paths
    # Most columns are enough, since a loader adds some of its own.
    is_shared = len(glued) > max(1, len(columns) * 0.6)
    if is_shared and 2 <= len(prefix) <= 4 and prefix.isalpha() and prefix.lower() != "id":
        # Three letters can say whose data it is, like `emp`, but two are a word only by chance.
        start = f"{prefix}_" if len(prefix) > 2 else ""
        for name in glued:
            # `language` and `last_update` only happen to start alike.
            if not any(word.lists and len(word.text) > len(prefix) for word in words_of(name)[:1]):
                names[name] = start + name.removeprefix(prefix)
    return names


def shortens(text: str, word: str) -> bool:
    """Whether the text is the word's first letter and some of its others, in order."""
    letters = iter(word)
    return text[:1] == word[:1] and all(letter in letters for letter in text)


@lru_cache(maxsize=1 << 12)
def written_out(text: str) -> Word | None:
    """The word that an unknown one may be short for, such as `prenom` for `pnm`."""
    if 3 <= len(text) <= 4:
        for word in word_lists()["often_shortened"].split():
            if shortens(text, word) or text[:-1] == word:
                return look_up(word)._replace(text=text)
    return None


@lru_cache(maxsize=1 << 16)
def look_up(text: str) -> Word:
    word = _known_words().get(text.replace("_", ""))
    return Word(text, *word[1:]) if word else Word(text, text)


@lru_cache(maxsize=1 << 16)
def _pieces(letters: str) -> tuple[str, ...]:
    # A capital inside a known word, as in `dOB`, does not start another.
    texts = plain(letters if letters.lower() in _known_words() else _CAPITAL.sub(" ", letters)).split()
    parts = (part for text in texts for part in _split_compound(text))
    return tuple(part for part in parts if "links" not in look_up(part).lists)


def _split_compound(text: str) -> tuple[str, ...]:
    """Cuts words that were run together, such as `kundenvorname`."""
    known = _known_words()
    if text in known or not 5 <= len(text) <= _LONGEST_COMPOUND:
        return (text,)
    # A short word inside another is mostly chance, like `age` in `lineage` and `ort` in `export`.
    parts = _known_parts(text)
    words = [look_up(part) for part in parts]
    short = any(word.meaning and len(word.text) < 4 and not _is_clear(word.text) for word in words)
    beside = {"people", "personal_places", "numbers"} & lists_of(words)
    if parts and (not short or beside or sum(word.meaning is not None for word in words) > 1):
        return parts
    for size in range(len(text) - 1, 2, -1):
        if text[-size:] in known and _is_clear(text[-size:]):
            return (*_split_compound(text[:-size]), text[-size:])
        if text[:size] in known and _is_clear(text[:size]):
            return (text[:size], *_split_compound(text[size:]))
    return (text,)


def _is_clear(text: str) -> bool:
    return len(text) >= 6 or text in word_lists()["clear"].split()


def _known_parts(text: str) -> tuple[str, ...]:
    """The text as a row of known words, or nothing."""
    known, beginnings = _known_words(), _beginnings()
    rows: dict[int, tuple[str, ...]] = {0: ()}
    for start in range(len(text) - 1):
        if start in rows:
            for end in range(start + 2, len(text) + 1):
                part = text[start:end]
                if part in known and (end not in rows or len(rows[end]) > len(rows[start])):
                    rows[end] = (*rows[start], part)
                if part not in beginnings:
                    break
    return rows.get(len(text), ())


@cache
def word_lists() -> dict[str, Any]:
    return data(Path(__file__).with_name("column_names.toml"))


@cache
def _known_words() -> dict[str, Word]:
    """Every spelling of every entry, without underscores."""
    source = word_lists()
    entries: dict[str, Word] = {}

    def add(texts: str, name: str, **fields: Any) -> None:
        for text in texts.split():
            word = entries.get(text, Word(text, text))
            entries[text] = word._replace(lists=word.lists | {name, _ALSO_IN.get(name, name)}, **fields)

    for name, texts in source["words"].items():
        add(texts, name)
    for name in ("people", "firms"):
        for term, texts in source[name].items():
            add(texts, name, subject_type=term)
    for section, needs in _SECTIONS.items():
        for key, values in source[section].items():
            for value, texts in values.items():
                add(texts, section, meaning=Meaning(key, value, needs))
    spelled = {spelling: word for text, word in entries.items() for spelling in _spellings(text)}
    return spelled | {text.replace("_", ""): word for text, word in entries.items()}


@cache
def _beginnings() -> frozenset[str]:
    return frozenset(text[:end] for text in _known_words() for end in range(1, len(text)))


def _spellings(entry: str) -> Iterator[str]:
    others = word_lists()["spellings"]
    for parts in product(*([part, *others.get(part, "").split()] for part in entry.split("_"))):
        text = "".join(parts).replace("_", "")
        yield text
        if len(text) > 3:
            endings = ("s", "n", "es") if text.endswith("e") else ("s", "es", "en")
            stems = {text, re.sub("(?<=[aou])e", "", text)} if len(text) > 6 else {text}
            yield from (stem + ending for stem in stems for ending in ("", *endings))
            if text.endswith("y"):
                yield f"{text[:-1]}ies"

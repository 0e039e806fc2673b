"""Guesses from the names of a table's columns which of them hold personal data.

A guess is only ever shown to a person as a suggestion. It never enters a record. The word lists are data, in
column_names.toml.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from qedro_core.statements.words.lists import data, plain


class NameHint(NamedTuple):
    column: str
    key: str
    """`data_category` or `special_category`."""
    value: str
    """A value of that term in the vocabulary."""
    word: str
    """The word of the name that gave the hint."""


class _Subject(IntEnum):
    """What a table or a column is about, from the least personal to the most."""

    THING = 0
    ORGANISATION = 1
    UNKNOWN = 2
    LINKED_TO_PEOPLE = 3
    PERSON = 4


# The least that must be known about the subject before a word of each section counts as personal data.
_SECTIONS = {
    "always": _Subject.ORGANISATION,
    "usually": _Subject.UNKNOWN,
    "of_people": _Subject.LINKED_TO_PEOPLE,
    "of_a_person": _Subject.PERSON,
}


class _Meaning(NamedTuple):
    key: str
    value: str
    needs: _Subject


class _Word(NamedTuple):
    text: str
    lists: frozenset[str] = frozenset()
    meaning: _Meaning | None = None


class _Column(NamedTuple):
    """What a column's name says without its table."""

    word: str = ""
    meaning: _Meaning | None = None
    subject: _Subject | None = None
    unknown: tuple[str, ...] = ()
    mentions_people: bool = False


def hints_in(table: str, columns: Sequence[str]) -> list[NameHint]:
    """At most one hint for each column, in the order of the columns.

    `table` is a dataset's name without its namespace, such as `db.schema.table` or a path.
    """
    read = {column: _read_column(column) for column in columns}
    table_words = _table_words(table)
    subject = _subject_of_table(table_words, list(read.values()))
    return [
        NameHint(name, column.meaning.key, column.meaning.value, column.word)
        for name, column in read.items()
        if column.meaning and _subject_of_column(column, subject, table_words) >= column.meaning.needs
    ]


def _subject_of_column(column: _Column, table: _Subject, table_words: Sequence[_Word]) -> _Subject:
    if column.subject is _Subject.LINKED_TO_PEOPLE:
        return max(column.subject, table)
    if column.subject is not None:
        return column.subject
    # In a table of customers, `c_name` is the customer's name, but nobody knows what `widget_name` is.
    if any(
        len(text) > 2 and not any(word.text.startswith(text) for word in table_words)
        for text in column.unknown
    ):
        return min(table, _Subject.LINKED_TO_PEOPLE)
    return table


def _subject_of_table(words: Sequence[_Word], columns: Sequence[_Column]) -> _Subject:
    own = [column for column in columns if column.meaning and column.subject is None]
    certain = {c.meaning.value for c in own if c.meaning and c.meaning.needs <= _Subject.UNKNOWN}
    describes_people = any(
        c.meaning
        and c.meaning.value in ("identity", "demographic")
        and c.meaning.needs is _SECTIONS["always"]
        for c in own
    )
    last = next((word for word in reversed(words) if word.lists & _SUBJECT_LISTS), None)
    lists = last.lists if last else frozenset()
    if "people" in lists:
        # French puts the main word first: `type_client` lists types.
        qualified = any("things" in word.lists for word in words)
        if not qualified or certain:
            return _Subject.PERSON if _ends_with(words, "people") or certain else _Subject.LINKED_TO_PEOPLE
    if "lists_of_addresses" in lists and not any("organisations" in word.lists for word in words):
        return _Subject.PERSON if certain else _Subject.LINKED_TO_PEOPLE
    if describes_people:
        return _Subject.LINKED_TO_PEOPLE if lists & {"things", "organisations"} else _Subject.PERSON
    if "organisations" in lists:
        return _Subject.ORGANISATION
    if not lists and "contact" in certain and any(_is_mail(column) for column in own):
        return _Subject.PERSON
    if any(column.mentions_people for column in columns) and ("things" not in lists or certain):
        return _Subject.LINKED_TO_PEOPLE
    return _Subject.UNKNOWN


_SUBJECT_LISTS = frozenset({"people", "lists_of_addresses", "organisations", "things"})


def _is_mail(column: _Column) -> bool:
    return "mail" in column.word or column.word == "courriel"


def _ends_with(words: Sequence[_Word], kind: str) -> bool:
    telling = [word for word in words if "neutral" not in word.lists and len(word.text) > 2]
    return bool(telling) and kind in telling[-1].lists


def _table_words(table: str) -> tuple[_Word, ...]:
    """The words of the last part that says something: not a partition, a number or a file's ending."""
    for part in reversed(re.split(r"[./\\]", table)):
        words = () if "=" in part else _words(part)
        if any("neutral" not in word.lists and word.text not in ("part", "gz") for word in words):
            return words
    return ()


@lru_cache(maxsize=1 << 16)
def _read_column(name: str) -> _Column:
    outer, _, inner = name.rpartition(".")
    words = _words(inner)
    around = _words(outer.rpartition(".")[2]) if outer else ()
    if around and all("neutral" in word.lists for word in words):
        words, around = (*around, *words), _words(outer.rpartition(".")[0].rpartition(".")[2])
    people = any("people" in word.lists for word in (*around, *words))
    telling = [word for word in words if word.meaning]
    if not telling:
        return _Column(mentions_people=people)
    # The surest word wins: `city_name` is a city, and `email_address` an email.
    main = min(telling, key=lambda word: word.meaning.needs if word.meaning else 0)
    others = [word for word in words if not word.meaning]
    if any(word.lists & {"about", "keys_and_dates"} for word in others):
        return _Column(mentions_people=people)
    subject = _named_subject(others, main)
    if subject is None:
        subject = _named_subject(around, main)
    unknown = tuple(word.text for word in (*around, *others) if not word.lists & {"neutral", "people"})
    return _Column(main.text, main.meaning, subject, unknown, people)


def _named_subject(words: Sequence[_Word], main: _Word) -> _Subject | None:
    """Whose data the other words of a column's name say it is."""
    assert main.meaning
    lists = frozenset().union(*(word.lists for word in words))
    if main.meaning.needs is _Subject.PERSON:
        # `customer_group_name` names a group, whereas `store_manager_name` names a manager.
        known = [word for word in words if "neutral" not in word.lists and len(word.text) > 2]
        if known and known[-1].lists & {"people", "personal_places", "lists_of_addresses"}:
            return _Subject.PERSON
    elif "people" in lists:
        return _Subject.PERSON
    elif "personal_places" in lists:
        return _Subject.LINKED_TO_PEOPLE
    if "organisations" in lists:
        return _Subject.ORGANISATION
    return _Subject.THING if "things" in lists else None


_PIECE = re.compile(r"[^\W\d_]+")
_CAPITAL = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_PHRASE = 4
_LONGEST_COMPOUND = 48


@lru_cache(maxsize=1 << 16)
def _words(name: str) -> tuple[_Word, ...]:
    """The words of a name. Words that together make an entry of the lists count as one."""
    known = _known_words()
    pieces = [
        part
        for piece in _PIECE.findall(plain(_CAPITAL.sub(" ", name)))
        for part in _split_compound(piece)
        if part not in known or "links" not in known[part].lists
    ]
    words = []
    start = 0
    while start < len(pieces):
        end = min(len(pieces), start + _LONGEST_PHRASE)
        while end > start + 1 and "".join(pieces[start:end]) not in known:
            end -= 1
        text = "_".join(pieces[start:end])
        entry = known.get("".join(pieces[start:end]))
        words.append(_Word(text, entry.lists, entry.meaning) if entry else _Word(text))
        start = end
    return tuple(words)


@lru_cache(maxsize=1 << 16)
def _split_compound(text: str) -> tuple[str, ...]:
    """Cuts words that were run together, such as `kundenvorname`."""
    known = _known_words()
    if text in known or not 5 <= len(text) <= _LONGEST_COMPOUND:
        return (text,)
    if parts := _known_parts(text):
        return parts
    # A short word inside an unknown one is mostly chance, like `city` in `scarcity`.
    for cut in range(1, len(text) - 3):
        tail = text[cut:]
        if tail in known and (len(tail) >= 6 or tail in ("name", "email", "phone")):
            return (*_split_compound(text[:cut]), tail)
    for cut in range(len(text) - 1, 4, -1):
        if text[:cut] in known:
            return (text[:cut], *_split_compound(text[cut:]))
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
def _known_words() -> dict[str, _Word]:
    """Every spelling of every entry, without underscores."""
    source = data(Path(__file__).with_name("column_names.toml"))
    entries: dict[str, _Word] = {}
    for name, texts in source["words"].items():
        for text in texts.replace("_", "").split():
            entries[text] = _Word(text, entries.get(text, _Word(text)).lists | {name})
    for section, needs in _SECTIONS.items():
        for key, values in source[section].items():
            for value, texts in values.items():
                for text in texts.replace("_", "").split():
                    entries[text] = entries.get(text, _Word(text))._replace(
                        meaning=_Meaning(key, value, needs)
                    )
    return {spelling: word for text, word in entries.items() for spelling in _spellings(text)} | entries


def _spellings(text: str) -> list[str]:
    if len(text) < 4:
        return []
    endings = ("s", "n", "es") if text.endswith("e") else ("s", "es", "en")
    stems = {text, re.sub("(?<=[aou])e", "", text)} if len(text) > 6 else {text}
    return [stem + ending for stem in stems for ending in ("", *endings)]

"""Guesses from the names of a table's columns which of them hold personal data.

A guess is only ever shown to a person as a suggestion. It never enters a record. The word lists are data, in
column_names.toml.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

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

    MACHINE_OR_ANIMAL = 0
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
    """The lists under `[words]` that hold it."""
    meaning: _Meaning | None = None


class _Column(NamedTuple):
    """What a column's name says without its table."""

    main: _Word = _Word("")
    """The word that names personal data, if it has a meaning."""
    subject: _Subject | None = None
    """Whose data it is, if the name says so."""
    qualifiers: tuple[str, ...] = ()
    """Its other words, which may name something that the lists do not know."""
    mentions_people: bool = False
    prefix: str = ""


_SUBJECT_LISTS = frozenset(
    {"people", "lists_of_addresses", "organisations", "things", "machines_and_animals"}
)
_AUTHOR = _Meaning("data_category", "identity", _Subject.ORGANISATION)


def hints_in(table: str, columns: Sequence[str]) -> list[NameHint]:
    """At most one hint for each column, in the order of the columns.

    `table` is a dataset's name without its namespace, such as `db.schema.table` or a path.
    """
    table_words = _table_words(table)
    inside = _container(table_words)
    read = {name: _read_column(name, inside) for name in columns}
    subject = _subject_of_table(table_words, list(read.values()))
    prefixes = Counter(column.prefix for column in read.values())
    own_words = [word.text for word in table_words]
    own_words += [prefix for prefix, count in prefixes.items() if count * 2 > len(read) > 2]
    # Beside `prenom_role`, `nom_role` is a person's too, whatever a role is.
    named = {column.qualifiers for column in read.values() if "first_names" in column.main.lists} - {()}
    return [
        NameHint(name, meaning.key, meaning.value, column.main.text)
        for name, column in read.items()
        if (meaning := column.main.meaning)
        and (column.qualifiers in named or _subject_of_column(column, subject, own_words) >= meaning.needs)
    ]


def _subject_of_column(column: _Column, table: _Subject, own_words: Sequence[str]) -> _Subject:
    if column.subject is _Subject.LINKED_TO_PEOPLE:
        return max(column.subject, table)
    if column.subject is not None:
        return column.subject
    # In a table of students, `stud_name` is the student's name, but nobody knows what `widget_name` is.
    if all(any(word.startswith(text) for word in own_words) for text in column.qualifiers):
        return table
    return min(table, _Subject.LINKED_TO_PEOPLE)


def _subject_of_table(words: Sequence[_Word], columns: Sequence[_Column]) -> _Subject:
    """Judges by the table's name, and by the columns that do not say whose they are."""
    own = [column.main for column in columns if column.subject is None]
    sure = {word.meaning.value for word in own if word.meaning and word.meaning.needs <= _Subject.UNKNOWN}
    has_names = "identity" in sure
    anywhere = _lists_of(words)
    last = next((word.lists for word in reversed(words) if word.lists & _SUBJECT_LISTS), frozenset[str]())

    if "people" in last:
        # Neither `customer_orders` nor, with the main word first, `type_client` lists people.
        lists_people = "people" in _last_telling(words) and "things" not in anywhere
        return _Subject.PERSON if lists_people or sure else _Subject.LINKED_TO_PEOPLE
    if "machines_and_animals" in _last_telling(words) and "people" not in anywhere:
        return _Subject.MACHINE_OR_ANIMAL
    if last & {"organisations", "lists_of_addresses"} and "organisations" in anywhere:
        if has_names or "people" in anywhere:
            return _Subject.LINKED_TO_PEOPLE
        names_someone = any(column.subject is _Subject.PERSON for column in columns)
        return _Subject.UNKNOWN if names_someone else _Subject.ORGANISATION
    if "lists_of_addresses" in last:
        return _Subject.PERSON if sure else _Subject.LINKED_TO_PEOPLE
    if not last and (has_names or "traits" in _lists_of(own)):
        return _Subject.PERSON
    mentioned = any(column.mentions_people for column in columns)
    if (
        has_names
        or anywhere & {"people", "personal_places", "dealings"}
        or (mentioned and (sure or not last))
    ):
        return _Subject.LINKED_TO_PEOPLE
    return _Subject.UNKNOWN


def _lists_of(words: Sequence[_Word]) -> frozenset[str]:
    return frozenset().union(*(word.lists for word in words))


def _is_telling(word: _Word) -> bool:
    return len(word.text) > 2 and "neutral" not in word.lists


def _last_telling(words: Sequence[_Word]) -> frozenset[str]:
    """The lists of the last word that is more than a prefix or a filler."""
    return next((word.lists for word in reversed(words) if _is_telling(word)), frozenset())


def _table_words(table: str) -> tuple[_Word, ...]:
    """The words of the last part that is not a partition, a number or a file's ending."""
    for part in reversed(re.split(r"[./\\]", table)):
        words = () if "=" in part else _words(part)
        if any(len(word.text) > 1 and "file_parts" not in word.lists for word in words):
            return words
    return ()


@lru_cache(maxsize=1 << 16)
def _read_column(name: str, inside: str) -> _Column:
    """`inside` is the last word of the table's name, if it is one that explains short names."""
    *outer, words = (_words(part) for part in name.split("."))
    if outer and not any(word.meaning or _is_telling(word) for word in words):
        words = (*outer.pop(), *words)  # as in `email.value`
    around = [word for part in outer[-2:] for word in part]
    prefix = words[0].text if words else ""
    people = any("people" in word.lists for word in (*around, *words))
    main = _whole_name(words, _container(around) if around else inside) or _main_word(words)
    if main is None or main.meaning is None:
        return _Column(mentions_people=people, prefix=prefix)
    others = [word for word in words if not word.meaning and word.text not in main.text.split("_")]
    # An address only passes on whose it is: `billing_address.name` is judged like `billing.name`.
    around = [word for word in around if "lists_of_addresses" not in word.lists]
    # An `author` is someone else than the table's subject, so it says nothing about the other columns.
    subject = _Subject.PERSON if main.meaning is _AUTHOR else _named_subject(others, main.meaning)
    if subject is None:
        subject = _named_subject(around, main.meaning)
    qualifiers = tuple(word.text for word in (*around, *others) if _is_telling(word))
    return _Column(main, subject, qualifiers, people, prefix)


def _container(words: Sequence[_Word]) -> str:
    """The key of `[alone_inside]` that the words end with, if any."""
    last = words[-1].text if words else ""
    return next((key for key in _lists()["alone_inside"] if last.endswith((key, f"{key}s", f"{key}es"))), "")


def _whole_name(words: Sequence[_Word], inside: str) -> _Word | None:
    """A name such as `login`, or `line1` in a table of addresses, that says nothing as part of a longer one."""
    text = "_".join(word.text for word in words)
    entry = _lists()["alone_inside"].get(inside, {}).get(text) or _lists()["alone"].get(text)
    return _Word(text, meaning=_word(entry).meaning) if entry else None


def _main_word(words: Sequence[_Word]) -> _Word | None:
    """The word that names personal data, unless the other words show that the column only mentions it."""
    # The surest word wins, and then the last: `city_name` is a city, and `emergency_contact_phone` a phone.
    ranked = [
        (max(word.meaning.needs, _Subject.UNKNOWN), -at) for at, word in enumerate(words) if word.meaning
    ]
    if ranked:
        at = -min(ranked)[1]
        main = words[at]
    elif words and "named_people" in words[-1].lists:
        at = len(words) - 1
        main = words[at]._replace(meaning=_AUTHOR)
    else:
        return None
    before, after = _lists_of(words[:at]), _lists_of(words[at + 1 :])
    only_mentioned = (
        "about" in before | after
        or "about_if_after" in after
        or ("keys_and_dates" in before | after and "life_events" not in main.lists)
        or ("counters" in before and any(re.search("[^s]s$", word.text) for word in words[1:]))
    )
    return None if only_mentioned else main


def _named_subject(words: Sequence[_Word], meaning: _Meaning) -> _Subject | None:
    """Whose data the other words of a column's name say it is."""
    lists = _lists_of(words)
    if meaning.needs is _Subject.PERSON:
        # `customer_group_name` names a group, whereas `store_manager_name` names a manager.
        if _last_telling(words) & {"people", "personal_places"}:
            return _Subject.PERSON
    elif "people" in lists:
        return _Subject.PERSON
    elif "personal_places" in lists:
        return _Subject.LINKED_TO_PEOPLE
    if "machines_and_animals" in lists:
        return _Subject.MACHINE_OR_ANIMAL
    if "organisations" in lists and not ("workplaces" in lists and meaning.needs is _Subject.UNKNOWN):
        return _Subject.ORGANISATION
    return _Subject.UNKNOWN if "things" in lists else None


_LETTERS = re.compile(r"[^\W\d_]+")
_CAPITAL = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_PHRASE = 4
_LONGEST_COMPOUND = 48
_CLEAR_AT_THE_START = frozenset({"email", "phone", "birth", "ville", "handy", "nom"})
_CLEAR_AT_THE_END = frozenset({"email", "phone", "name"})


def _words(name: str) -> tuple[_Word, ...]:
    """The words of a name. Words that together make an entry of the lists count as one."""
    known = _known_words()
    pieces = [piece for letters in _LETTERS.findall(normalize("NFC", name)) for piece in _pieces(letters)]
    words = []
    start = 0
    while start < len(pieces):
        end = min(len(pieces), start + _LONGEST_PHRASE)
        while end > start + 1 and "".join(pieces[start:end]) not in known:
            end -= 1
        words.append(_word("_".join(pieces[start:end])))
        start = end
    return tuple(words)


@lru_cache(maxsize=1 << 16)
def _pieces(letters: str) -> tuple[str, ...]:
    parts = (part for text in plain(_CAPITAL.sub(" ", letters)).split() for part in _split_compound(text))
    return tuple(part for part in parts if "links" not in _word(part).lists)


@lru_cache(maxsize=1 << 16)
def _word(text: str) -> _Word:
    return _known_words().get(text.replace("_", ""), _Word(text))._replace(text=text)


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
    beside = {"people", "personal_places", "counters"} & _lists_of(words)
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
def _lists() -> dict[str, Any]:
    return data(Path(__file__).with_name("column_names.toml"))


@cache
def _known_words() -> dict[str, _Word]:
    """Every spelling of every entry, without underscores."""
    source = _lists()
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

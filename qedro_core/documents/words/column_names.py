"""Guesses from the names of a table's columns which of them hold personal data.

A guess is only ever shown to a person as a suggestion. It never enters a record. The word lists are data, in
column_names.toml.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from qedro_core.documents.words.name_words import (
    Meaning,
    Subject,
    Word,
    lists_of,
    look_up,
    word_lists,
    words_of,
)


class NameHint(NamedTuple):
    column: str
    key: str
    """`data_category` or `special_category`."""
    value: str
    """A value of that term in the vocabulary."""
    word: str
    """The word of the name that gave the hint."""


class _Column(NamedTuple):
    """What a column's name says without its table."""

    main: Word = Word("")
    """The word that names personal data, if it has a meaning."""
    subject: Subject | None = None
    """Whose data it is, if the name says so."""
    qualifiers: tuple[str, ...] = ()
    """Its other words, which may name something that the lists do not know."""
    mentions_people: bool = False
    prefix: str = ""


_SUBJECT_LISTS = frozenset(
    {"people", "lists_of_addresses", "organisations", "things", "machines_and_animals"}
)
_AUTHOR = Meaning("data_category", "identity", Subject.ORGANISATION)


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


def _subject_of_column(column: _Column, table: Subject, own_words: Sequence[str]) -> Subject:
    if column.subject is Subject.LINKED_TO_PEOPLE:
        return max(column.subject, table)
    if column.subject is not None:
        return column.subject
    # In a table of students, `stud_name` is the student's name, but nobody knows what `widget_name` is.
    if all(any(word.startswith(text) for word in own_words) for text in column.qualifiers):
        return table
    return min(table, Subject.LINKED_TO_PEOPLE)


def _subject_of_table(words: Sequence[Word], columns: Sequence[_Column]) -> Subject:
    """Judges by the table's name, and by the columns that do not say whose they are."""
    own = [column.main for column in columns if column.subject is None]
    sure = {word.meaning.value for word in own if word.meaning and word.meaning.needs <= Subject.UNKNOWN}
    has_names = "identity" in sure
    anywhere = lists_of(words)
    last = next((word.lists for word in reversed(words) if word.lists & _SUBJECT_LISTS), frozenset[str]())

    if "people" in last:
        # Neither `customer_orders` nor, with the main word first, `type_client` lists people.
        lists_people = "people" in _last_telling(words) and "things" not in anywhere
        return Subject.PERSON if lists_people or sure else Subject.LINKED_TO_PEOPLE
    if "machines_and_animals" in _last_telling(words) and "people" not in anywhere:
        return Subject.MACHINE_OR_ANIMAL
    if last & {"organisations", "lists_of_addresses"} and "organisations" in anywhere:
        if has_names or "people" in anywhere:
            return Subject.LINKED_TO_PEOPLE
        names_someone = any(column.subject is Subject.PERSON for column in columns)
        return Subject.UNKNOWN if names_someone else Subject.ORGANISATION
    if "lists_of_addresses" in last:
        return Subject.PERSON if sure else Subject.LINKED_TO_PEOPLE
    if not last and (has_names or "traits" in lists_of(own)):
        return Subject.PERSON
    mentioned = any(column.mentions_people for column in columns)
    if (
        has_names
        or anywhere & {"people", "personal_places", "dealings"}
        or (mentioned and (sure or not last))
    ):
        return Subject.LINKED_TO_PEOPLE
    return Subject.UNKNOWN


def _is_telling(word: Word) -> bool:
    return len(word.text) > 2 and "neutral" not in word.lists


def _last_telling(words: Sequence[Word]) -> frozenset[str]:
    """The lists of the last word that is more than a prefix or a filler."""
    return next((word.lists for word in reversed(words) if _is_telling(word)), frozenset())


def _table_words(table: str) -> tuple[Word, ...]:
    """The words of the last part that is not a partition, a number or a file's ending."""
    for part in reversed(re.split(r"[./\\]", table)):
        words = () if "=" in part else words_of(part)
        if any(len(word.text) > 1 and "file_parts" not in word.lists for word in words):
            return words
    return ()


@lru_cache(maxsize=1 << 16)
def _read_column(name: str, inside: str) -> _Column:
    """`inside` is the table's key in `[alone_inside]`, if it has one."""
    *outer, words = (words_of(part) for part in name.split("."))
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
    subject = Subject.PERSON if main.meaning is _AUTHOR else _named_subject(others, main.meaning)
    if subject is None:
        subject = _named_subject(around, main.meaning)
    qualifiers = tuple(word.text for word in (*around, *others) if _is_telling(word))
    return _Column(main, subject, qualifiers, people, prefix)


def _container(words: Sequence[Word]) -> str:
    """The key of `[alone_inside]` that the words end with, if any."""
    last = words[-1].text if words else ""
    return next(
        (key for key in word_lists()["alone_inside"] if last.endswith((key, f"{key}s", f"{key}es"))), ""
    )


def _whole_name(words: Sequence[Word], inside: str) -> Word | None:
    """A name that says nothing inside a longer one, such as `login`, or `line1` among addresses."""
    text = "_".join(word.text for word in words)
    entry = word_lists()["alone_inside"].get(inside, {}).get(text) or word_lists()["alone"].get(text)
    return Word(text, meaning=look_up(entry).meaning) if entry else None


def _main_word(words: Sequence[Word]) -> Word | None:
    """The word that names personal data, unless the other words show that the column only mentions it."""
    # The surest word wins, and then the last: `city_name` is a city, and `emergency_contact_phone` a phone.
    ranked = [
        (max(word.meaning.needs, Subject.UNKNOWN), -at) for at, word in enumerate(words) if word.meaning
    ]
    if ranked:
        at = -min(ranked)[1]
        main = words[at]
    elif words and "named_people" in words[-1].lists:
        at = len(words) - 1
        main = words[at]._replace(meaning=_AUTHOR)
    else:
        return None
    before, after = lists_of(words[:at]), lists_of(words[at + 1 :])
    only_mentioned = (
        "about" in before | after
        or "about_if_after" in after
        or ("keys_and_dates" in before | after and "life_events" not in main.lists)
        or ("counters" in before and any(re.search("[^s]s$", word.text) for word in words[1:]))
    )
    return None if only_mentioned else main


def _named_subject(words: Sequence[Word], meaning: Meaning) -> Subject | None:
    """Whose data the other words of a column's name say it is."""
    lists = lists_of(words)
    if meaning.needs is Subject.PERSON:
        # `customer_group_name` names a group, whereas `store_manager_name` names a manager.
        if _last_telling(words) & {"people", "personal_places"}:
            return Subject.PERSON
    elif "people" in lists:
        return Subject.PERSON
    elif "personal_places" in lists:
        return Subject.LINKED_TO_PEOPLE
    if "machines_and_animals" in lists:
        return Subject.MACHINE_OR_ANIMAL
    if "organisations" in lists and not ("workplaces" in lists and meaning.needs is Subject.UNKNOWN):
        return Subject.ORGANISATION
    return Subject.UNKNOWN if "things" in lists else None

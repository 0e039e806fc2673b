"""Guesses from the names, types and comments of a table's columns which of them hold personal data.

A guess is only ever shown to a person as a suggestion. It never enters a record. The word lists are data, in
column_names.toml.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from qedro_core.documents.words.name_words import (
    Meaning,
    Theme,
    Word,
    lists_of,
    look_up,
    unglued,
    word_lists,
    words_of,
    words_of_table,
    written_out,
)

NOT_KNOWN: Mapping[str, str] = MappingProxyType({})


class NameHint(NamedTuple):
    column: str
    key: str
    """`data_category` or `special_category`."""
    value: str
    """A value of that term in the vocabulary."""
    word: str
    """The word of the name or the comment, or the type, that gave the hint."""


class _Column(NamedTuple):
    """What a column says without its table."""

    words: tuple[Word, ...]
    main: Word = Word("")
    """The word that names personal data, if it has a meaning."""
    subject: Theme | None = None
    """Whose data it is, if the name says so."""
    qualifiers: tuple[str, ...] = ()
    """Its other words, which may name something that the lists do not know."""


_SUBJECT_LISTS = frozenset({"people", "organisations", "things", "machines_and_animals"})
_IDENTIFYING = frozenset({"identity", "identification", "contact", "payment"})
_SOMEONE = Meaning("data_category", "identity", Theme.ORGANISATION)
_SOME_NUMBER = Meaning("data_category", "identification", Theme.PERSON)
_TYPE_FAMILY = re.compile(
    r"(?:nullable\(|lowcardinality\()*(?:"
    r"(?P<boolean>bool|bit\b(?! varying)|tinyint\(1\))"
    r"|(?P<key>uuid|uniqueidentifier|char(?:acter)?\(36\))"
    r"|(?P<text>\w*(?:char|text|string|clob|utf8))"
    r"|(?P<number>(?:u|tiny|small|medium|big)?(?:int(?:eger|\d*)\b|serial|num)|dec|float|double|real|long\b)"
    r"|(?P<date>(?:small)?date|time)"
    r"|(?P<ip>inet|ipv[46]))"
)
# What follows these in a comment says what the data is for, and no longer what it is.
_END_OF_FIRST_PHRASE = re.compile(
    r"[,;(\n]|\.\s|\s(?:used|for|to|that|which|when|where|who|if|as|in|at|is|für|zur|zum|wenn|bei|pour|qui|si)\s"
)


def hints_in(
    table: str,
    columns: Sequence[str],
    *,
    types: Mapping[str, str] = NOT_KNOWN,
    comments: Mapping[str, str] = NOT_KNOWN,
) -> list[NameHint]:
    """At most one hint for each column, in the order of the columns.

    `table` is a dataset's name without its namespace, such as `db.schema.table` or a path. `types` and
    `comments` hold those that are known, by column. A type is spelled as its database spells it.
    """
    table_words = words_of_table(table)
    inside = table_words[-1].entry if table_words else ""
    families = {name: type_family(types.get(name, "")) for name in columns}
    # Without an `id`, the first column is taken for the key only if it is a number.
    first = "number" if columns and families[columns[0]] == "number" else ""
    keys = next((families[name] for name in columns if name.lower() == "id"), first)
    read = {}
    for name, spelled in unglued(columns).items():
        column = _read_column(spelled, inside, families[name], keys)
        read[name] = _with_comment(column, comments.get(name, ""), families[name])
    if sum(_value_of(column.main) in _IDENTIFYING for column in read.values()) > 1:
        read = {name: _with_short_word(column, families[name]) for name, column in read.items()}
    found = {name: column for name, column in read.items() if column.main.meaning}
    if not found:
        return []
    mentions_people = any("people" in word.lists for column in read.values() for word in column.words)
    subject = _subject_of_table(table_words, list(found.values()), mentions_people)
    personal = {name for name, column in found.items() if _is_personal(column, subject)}
    personal |= _names_beside(personal, found, table_words)
    return [
        NameHint(name, meaning.key, meaning.value, column.main.text)
        for name, column in found.items()
        if name in personal and (meaning := column.main.meaning)
    ]


@lru_cache(maxsize=1 << 10)
def type_family(sql_type: str) -> str:
    """`text`, `number`, `date`, `boolean`, `key` or `ip`. It is empty for any other type."""
    match = _TYPE_FAMILY.match(sql_type.strip().lower())
    return (match and match.lastgroup) or ""


def _is_personal(column: _Column, table: Theme) -> bool:
    subject = table if column.subject is None else column.subject
    return column.main.meaning is not None and subject >= column.main.meaning.needs


def _names_beside(personal: set[str], columns: Mapping[str, _Column], table: Sequence[Word]) -> set[str]:
    """The names that go with personal data: `doc_name` beside `doc_phone`, whatever a doc is."""
    undecided = {name: column for name, column in columns.items() if column.subject is None}
    owners = {
        column.qualifiers
        for name, column in undecided.items()
        if name in personal and _value_of(column.main) in _IDENTIFYING
    }
    if _head(table) & {"things", "organisations"}:
        owners.discard(())
    return {
        name
        for name, column in undecided.items()
        if column.main.entry in ("name", "nom") and column.qualifiers in owners
    }


def _value_of(word: Word) -> str:
    return word.meaning.value if word.meaning else ""


def _subject_of_table(words: Sequence[Word], columns: Sequence[_Column], mentions_people: bool) -> Theme:
    """Judges by the table's name, and by the columns with a meaning that do not say whose they are."""
    own = [column.main for column in columns if column.subject is None]
    has_names = any("always" in word.lists and _value_of(word) == "identity" for word in own)
    anywhere, head = lists_of(words), _head(words)

    if "people" in head:
        # Neither `customer_orders` nor, with the main word first, `type_client` lists people.
        lists_people = "people" in _last_telling(words) and "kinds" not in anywhere
        return Theme.PERSON if lists_people or has_names else Theme.LINKED_TO_PEOPLE
    if "machines_and_animals" in _last_telling(words) and "people" not in anywhere:
        return Theme.MACHINE_OR_ANIMAL
    linked = has_names or anywhere & {"people", "personal_places", "dealings"}
    if "organisations" in anywhere and not linked:
        return Theme.ORGANISATION
    if not head and (has_names or "traits" in lists_of(own)):
        return Theme.PERSON
    if "code_lists" in head and not linked:
        return Theme.UNKNOWN
    several = sum(bool(word.lists & {"always", "usually", "of_people"}) for word in own) > 1
    if linked or mentions_people or several or any(word.entry == "address" for word in words):
        return Theme.LINKED_TO_PEOPLE
    return Theme.UNKNOWN


def _head(words: Sequence[Word]) -> frozenset[str]:
    """The lists of the last word that names people, an organisation or a thing."""
    return next((word.lists for word in reversed(words) if word.lists & _SUBJECT_LISTS), frozenset())


def _is_telling(word: Word) -> bool:
    return (len(word.text) > 2 or "people" in word.lists) and "neutral" not in word.lists


def _last_telling(words: Sequence[Word]) -> frozenset[str]:
    """The lists of the last word that is more than a prefix or a filler."""
    return next((word.lists for word in reversed(words) if _is_telling(word)), frozenset())


def _with_comment(column: _Column, comment: str, family: str) -> _Column:
    """Reads the start of the comment like a name, if the name itself leaves the question open."""
    if not comment or column.subject is not None or lists_of(column.words) & {"keys", "about"}:
        return column
    if any(word.meaning and word.meaning.needs < Theme.PERSON for word in column.words):
        return column
    words = words_of(_END_OF_FIRST_PHRASE.split(comment[:200], maxsplit=1)[0])
    main = _main_word(words, family)
    return _with_subject(words, main, ()) if main else column


def _with_short_word(column: _Column, family: str) -> _Column:
    """Reads the last word as a shortened one. That is only likely beside other names and addresses."""
    if column.main.meaning or not column.words:
        return column
    *before, last = column.words
    full = None if last.lists - {"neutral"} else written_out(last.text)
    main = full and _main_word((*before, full), family)
    return _with_subject((*before, main), main, ()) if main else column


@lru_cache(maxsize=1 << 16)
def _read_column(name: str, inside: str, family: str, keys: str) -> _Column:
    """`inside` is the last word of the table's name, and `keys` the type family of its key."""
    *outer, words = (words_of(part) for part in name.split("."))
    if outer and not any(word.meaning or _is_telling(word) for word in words):
        words = (*outer.pop(), *words)  # as in `email.value`
    around = [word for part in outer[-2:] for word in part]
    main = (
        _whole_name(words, around[-1].entry if around else inside, family)
        or _main_word(words, family)
        # Where keys are text, `created_by` is as likely to be a key as a login.
        or _someone(words, "key" if keys == family == "text" else family)
        or (_some_number(words, keys) if family == "text" else None)
        or (look_up("ip")._replace(text="inet") if family == "ip" else None)
    )
    return _with_subject(words, main, around) if main else _Column((*around, *words))


def _whole_name(words: Sequence[Word], inside: str, family: str) -> Word | None:
    """A word that says nothing inside a longer name, such as `first`, or `line1` among addresses."""
    words = [word for word in words if len(word.text) > 1]
    if len(words) != 1 or family not in ("text", ""):
        return None
    alone = word_lists()["alone"]
    entry = alone.get(inside, {}).get(words[0].entry) or alone[""].get(words[0].entry)
    return look_up(entry)._replace(text=words[0].text) if entry else None


def _someone(words: Sequence[Word], family: str) -> Word | None:
    """The last word of a name such as `author`, or such as `created_by` if the column is text."""
    needed = {"text": "people", "key": "named_people", "": "named_people"}.get(family)
    if words and needed in words[-1].lists and not lists_of(words) & {"about", "keys", "kinds", "numbers"}:
        return words[-1]._replace(meaning=_SOMEONE)
    return None


def _some_number(words: Sequence[Word], keys: str) -> Word | None:
    """A number in a text column: `ohip_no`, or `employee_id` where the table's own key is numeric."""
    if len(words) < 2 or any(word.meaning for word in words):
        return None
    ends = words[0].lists | words[-1].lists
    official = "numbers" in ends and "people" not in lists_of(words)
    given_out = keys == "number" and all(
        word.lists & {"keys", "numbers", "people", "neutral"} for word in words
    )
    return (
        Word("number", meaning=_SOME_NUMBER)
        if official or (given_out and ends & {"keys", "numbers"})
        else None
    )


def _main_word(words: Sequence[Word], family: str) -> Word | None:
    """The word that names personal data, unless the other words or the type speak against it."""
    # The surest word wins, and then the last: `city_name` is a city, and `emergency_contact_phone` a phone.
    ranked = [(max(word.meaning.needs, Theme.UNKNOWN), -at) for at, word in enumerate(words) if word.meaning]
    if not ranked:
        return None
    at = -min(ranked)[1]
    main = words[at]
    before, after = lists_of(words[:at]), lists_of(words[at + 1 :])
    is_key = "keys" in after or (at > 0 and "keys" in words[0].lists)
    only_mentioned = (
        "about" in before | after
        or "about_if_after" in after
        or (is_key and not (main.entry in ("login", "logon", "email") and family != "number"))
        or ("dates" in before | after and "life_events" not in main.lists)
        # `num_emails` counts, but `num_tel` does not.
        or ("numbers" in before and any(re.search("[^s]s$", word.text) for word in words[1:]))
    )
    return main if not only_mentioned and _fits(main, words, family) else None


def _fits(main: Word, words: Sequence[Word], family: str) -> bool:
    """Whether a column of this type can hold what the word names."""
    value = _value_of(main)
    if value not in _IDENTIFYING | {"credentials", "device"}:
        return True
    if family == "number":
        is_number = "number" in main.entry or bool({"numeric", "numbers"} & lists_of(words))
        return is_number or value not in ("identity", "contact")
    return value == "identity" if family == "date" else family != "boolean"


def _with_subject(words: Sequence[Word], main: Word, around: Sequence[Word]) -> _Column:
    """`around` holds the words of the outer fields of a nested column."""
    others = [word for word in words if not word.meaning and word.text != main.text]
    # An address only passes on whose it is: `billing_address.name` is judged like `billing.name`.
    around = [word for word in around if word.entry != "address"]
    # An `author` is someone else than the table's subject, so it says nothing about the other columns.
    subject = Theme.PERSON if main.meaning is _SOMEONE else _named_subject(others, main)
    if subject is Theme.PERSON and main.meaning is _SOME_NUMBER:
        subject = None  # Outside the table of members, `member_id` only points to one.
    if subject is None:
        subject = _named_subject(around, main)
    qualifiers = tuple(word.text for word in (*around, *others) if _is_telling(word))
    return _Column((*around, *words), main, subject, qualifiers)


def _named_subject(words: Sequence[Word], main: Word) -> Theme | None:
    """Whose data the other words of a column's name say it is."""
    lists = lists_of(words)
    if main.meaning and main.meaning.needs is Theme.PERSON:
        # `customer_group_name` names a group, whereas `store_manager_name` names a manager.
        if _last_telling(words) & {"people", "personal_places"}:
            return Theme.PERSON
    elif "people" in lists:
        return Theme.PERSON
    elif "personal_places" in lists:
        return Theme.LINKED_TO_PEOPLE
    if "machines_and_animals" in lists:
        return Theme.MACHINE_OR_ANIMAL
    if "organisations" in lists and not ("workplaces" in lists and "usually" in main.lists):
        return Theme.ORGANISATION
    return Theme.UNKNOWN if "things" in lists else None

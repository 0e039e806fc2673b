"""The Art. 30 fields as a person writes them in a config, a list of activities or a register."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from msgspec.structs import replace as replace_members

from qedro_core.documents.criteria import CRITERIA_SHAPE
from qedro_core.documents.shapes import TEXT, TEXTS, Either, Keys, ListOf, MapOf, Shape, Text, Then
from qedro_core.documents.translations import IN_ANY_LANGUAGE, InLanguages
from qedro_core.documents.words.answers import is_answer, is_placeholder, is_purpose, says_none
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import any_of, plain
from qedro_core.documents.words.periods import split_retention
from qedro_core.documents.words.transfers import says_no_transfer, split_transfers
from qedro_core.model.fields import Form, Holder, fields
from qedro_core.model.origins import Origin
from qedro_core.model.values import NONE, Statement
from qedro_core.wording import Message, translatable

# A comma inside brackets belongs to a remark, as in "Kunden (privat, gewerblich)".
_LIST_COMMA = re.compile(r",(?![^()]{0,200}\))(?!\d)")
_NOT_STATED = Statement()


@lru_cache(maxsize=1 << 12)
def split_values(key: str, text: str) -> tuple[str, ...]:
    """The values in a classification's text, without placeholders.

    A list is several values, whether it is written with commas, as JSON, or as Python prints one.
    """
    if text.startswith(("[", "('", "{'")) and (listed := _as_list(text)) is not None:
        items = [item if isinstance(item, str) else json.dumps(item) for item in listed if item is not None]
        items = [item.encode("utf-8", "backslashreplace").decode() for item in items]
    elif key == "retention":
        items = split_retention(text)
    else:
        items = _LIST_COMMA.split(text) if "," in text else [text]
    # "no" is also Norway's code.
    may_be_none = key not in ("retention", "residency")
    return tuple(
        NONE if may_be_none and says_none(item) else item
        for item in map(str.strip, items)
        if not is_placeholder(item)
    )


def _as_list(text: str) -> list[Any] | None:
    with suppress(ValueError, RecursionError):
        listed: list[Any] = json.loads(text, parse_int=str, parse_float=str)
        return listed
    quoted = r"""(?:'([^'\\]*)'|"([^"\\]*)")"""
    if re.fullmatch(rf"[\[({{](?:\s*{quoted}\s*,?)*+[\])}}]", text):
        return [single or double for single, double in re.findall(quoted, text)]
    return None


ANSWER = Then(IN_ANY_LANGUAGE, lambda text: None if is_placeholder(text) else text)
"""A person's text. A placeholder is the same as leaving it out."""

NAME = Then(IN_ANY_LANGUAGE, lambda text: text if is_answer(text) else None)
"""A text for a field that "none" does not answer."""

_PURPOSE = Then(IN_ANY_LANGUAGE, lambda text: text if is_purpose(text) else None)


def _with_parts(first: str, *rest: str, **shaped: Shape) -> Shape:
    """A mapping, or only the text of its `first` member."""
    whole = Then(
        Keys({first: IN_ANY_LANGUAGE, **dict.fromkeys(rest, ANSWER), **shaped}, required=(first,)),
        lambda parts: None if is_placeholder(parts[first]) else parts,
    )
    return InLanguages(
        Then(ANSWER, lambda text: {first: text}),
        otherwise=Either(whole, Then(ANSWER, lambda text: {first: text})),
    )


def _none(text: str) -> Statement:
    return Statement((NONE,), Origin.DECLARED, as_written=text if len(text.split()) > 1 else None)


def _texts(texts: list[str]) -> Statement:
    """Beside other values, "none" adds nothing: it may be the answer of one of several columns."""
    others = tuple(dict.fromkeys(text for text in texts if not says_none(text)))
    return Statement(others, Origin.DECLARED) if others else _none(texts[0])


def transfer_in_words(transfer: Mapping[str, str]) -> str:
    place = ", ".join(transfer[key] for key in ("country", "recipient") if key in transfer)
    return f"{place}: {transfer['safeguard']}" if "safeguard" in transfer else place


def _transfers(entries: list[dict[str, str]]) -> Statement:
    if any(says_no_transfer(entry["country"]) and entry["country"] != "NO" for entry in entries):
        if len(entries) > 1 or len(entries[0]) > 1:
            raise ValueError("says 'none' and also describes a transfer: keep one of the two")
        return _none(entries[0]["country"])
    if entries == [{"country": "NO"}]:
        return _none(NONE)
    # Each country in a text such as "USA (SCC), India" needs a safeguard of its own.
    entries = [entry | {"country": place} for entry in entries for place in split_transfers(entry["country"])]
    return Statement(tuple(map(transfer_in_words, entries)), Origin.DECLARED, tuple(entries))


def party_in_words(party: Mapping[str, str]) -> str:
    return ", ".join(party[key] for key in ("name", "contact", "representative") if key in party)


RECIPIENT_ROLES = {
    "processor": translatable("processor"),
    "joint controller": translatable("joint controller"),
    "third party": translatable("third party"),
    "internal": translatable("internal"),
}


def _role(text: str) -> str:
    for role in RECIPIENT_ROLES:
        if re.fullmatch(any_of("roles", role), re.sub(r"[-_]", " ", plain(text))):
            return role
    raise ValueError(f"must be one of {', '.join(RECIPIENT_ROLES)}, not '{text}'")


def recipient_in_words(recipient: Mapping[str, str]) -> str:
    details = [recipient[key] for key in ("role", "country") if key in recipient]
    return f"{recipient['name']} ({', '.join(details)})" if details else recipient["name"]


def _recipients(entries: list[dict[str, str]]) -> Statement:
    """Only a recipient that was written with its parts is among the statement's entries."""
    statement = _texts([parts_as_stored("recipients", entry) for entry in entries])
    with_parts = tuple(entry for entry in entries if len(entry) > 1 and not statement.says_none)
    return replace_members(statement, entries=with_parts)


def parts_as_stored(key: str, parts: Mapping[str, str]) -> str:
    """A value of the field `key` that has parts, as one text. No release's wording enters it."""
    return {"transfers": transfer_in_words, "recipients": recipient_in_words}.get(key, party_in_words)(parts)


def parts_in_words(key: str, parts: Mapping[str, str]) -> str:
    """The same in the language being drawn."""
    role = {"role": str(RECIPIENT_ROLES[parts["role"]])} if "role" in parts else {}
    return parts_as_stored(key, {**parts, **role})


def _parties(entries: list[dict[str, str]]) -> Statement:
    named = [entry for entry in entries if not says_none(entry["name"])]
    return (
        Statement(tuple(map(party_in_words, named)), Origin.DECLARED, tuple(named)) if named else _none(NONE)
    )


STATEMENT_SHAPES: dict[Form, Shape] = {
    "text": Then(ANSWER, lambda text: Statement((NONE if text.lower() == NONE else text,), Origin.DECLARED)),
    "texts": Then(ListOf(ANSWER), _texts),
    "transfers": Then(ListOf(_with_parts("country", "recipient", "safeguard")), _transfers),
    "parties": Then(ListOf(_with_parts("name", "contact", "representative")), _parties),
    "recipients": Then(
        ListOf(_with_parts("name", "country", "contract", role=Then(ANSWER, _role))), _recipients
    ),
}


def _values(key: str, texts: list[str]) -> tuple[str, ...] | None:
    return tuple(dict.fromkeys(value for text in texts for value in split_values(key, text))) or None


def values_shape(key: str) -> Shape:
    return Then(ListOf(IN_ANY_LANGUAGE), partial(_values, key))


def _date(text: str) -> str:
    if (day := date_of(text)) is None:
        raise ValueError(f"must be a date such as 2026-03-31, not '{text}'")
    return day.isoformat()


DATE = Then(Then(TEXT, lambda text: text if is_answer(text) else None), _date)

ENTRY_SHAPES: dict[str, Shape] = {
    **dict.fromkeys(("title", "description", "owner"), ANSWER),
    "role": Text(("controller", "processor")),
    "controller": NAME,
    "includes": TEXTS,
    "reference": TEXT,
    "dpia_criteria": CRITERIA_SHAPE,
    **dict.fromkeys(("introduced", "last_changed", "ended"), DATE),
}
"""What describes an entry, beside the fields of the table."""


def field_shapes(holder: Holder, classification_keys: Iterable[str] = ()) -> dict[str, Shape]:
    return {
        **{known.key: _PURPOSE for known in fields("claim", holder)},
        **{key: values_shape(key) for key in classification_keys},
        **{known.key: STATEMENT_SHAPES[known.form] for known in fields("statement", holder)},
    }


def entry_shapes(classification_keys: Iterable[str]) -> dict[str, Shape]:
    """The keys of a purpose. A declared activity and a register's row take all of them too."""
    shapes = {**ENTRY_SHAPES, "legal_basis": NAME, **field_shapes("purpose", classification_keys)}
    one_period = shapes["retention"]
    shapes["retention"] = InLanguages(one_period, otherwise=Either(MapOf(ANSWER), one_period))
    return shapes


def activity_shapes(classification_keys: Iterable[str]) -> dict[str, Shape]:
    """The keys of a declared activity or a register's row."""
    own = {"purpose": _PURPOSE, "domain": TEXT, "model": TEXT, "inputs": TEXTS, "note": TEXT}
    return own | entry_shapes(classification_keys)


@dataclass(frozen=True)
class ConfigEntry:
    """One entry of a document: a rule, a purpose, a declared activity or a register's row."""

    id: str
    values: Mapping[str, Any]
    further: Mapping[str, str] = field(default_factory=dict)
    """For a row: the cells of columns that are no field, by their headings."""
    place: str = ""
    """For a row: its file, sheet and number."""
    unread: Mapping[str, Message] = field(default_factory=dict)
    """For a row: why a cell could not be read, by its field or heading."""

    @classmethod
    def all(cls, entries: Mapping[str, Any] | None) -> tuple["ConfigEntry", ...]:
        return tuple(cls(name, values or {}) for name, values in (entries or {}).items())

    def text(self, key: str) -> str | None:
        text: str | None = self.values.get(key)
        return text

    def texts(self, key: str) -> tuple[str, ...]:
        """Empty for a retention that is given by category."""
        texts = self.values.get(key, ())
        return () if isinstance(texts, dict) else tuple(texts)

    def statement(self, key: str) -> Statement:
        statement: Statement = self.values.get(key, _NOT_STATED)
        return statement


EMPTY_ENTRY = ConfigEntry("", {})

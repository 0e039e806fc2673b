"""Reads what a person wrote for a field. The config, registers and workbooks all come through here."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from qedro_core.documents.translations import OneValue
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import (
    adds_nothing,
    has_placeholder,
    holds_contact,
    is_answer,
    is_blank,
    is_purpose,
    says_none,
)
from qedro_core.documents.words.countries import country_of
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import any_of, consists_of, items, on_one_line, plain
from qedro_core.documents.words.party_names import role_called
from qedro_core.documents.words.periods import period, split_retention
from qedro_core.documents.words.transfers import split_transfers, third_countries_in
from qedro_core.model.fields import Field, field_for
from qedro_core.model.values import NONE, Day, NoneStated, Parts, Party, Period, Transfer, Value
from qedro_core.wording import Message, labelled, some, translatable

# A comma inside brackets belongs to a remark, as in "Kunden (privat, gewerblich)".
LIST_COMMA = re.compile(r",(?![^()]{0,200}\))(?!\d)")

Written = str | Mapping[str, str]
"""One item as it was written: a text, the parts of a value, or a `value` with what it is `about`."""

RECIPIENT_ROLES = {
    "processor": translatable("processor"),
    "joint controller": translatable("joint controller"),
    "third party": translatable("third party"),
    "internal": translatable("internal"),
}


def read_values(field: Field, written: Sequence[Written], vocabulary: Vocabulary) -> tuple[Value, ...]:
    """Empty where nobody said. Raises ValueError with what is wrong, to follow the field's name."""
    key, form = field.key, field.form
    if field.holds_one_value or form in ("codes", "lines"):
        texts = (" ".join(str(text).split()) for text in written)
        return tuple(value for text in texts if text for value in _one_value(field, text))
    lines = [item for item in written if isinstance(item, str) and not isinstance(item, OneValue)]
    # In the config too, a heading such as "Intern:" says what the items after it are.
    if form != "periods" and lines == [*written] and any(line.endswith(":") for line in lines[:-1]):
        written = ["\n".join(lines)]
    given = [_in_parts(field, item) for item in written]
    if form in ("periods", "criteria") or key == "retention":
        return tuple(dict.fromkeys(value for parts in given for value in _periods(key, parts)))
    main = _MAIN_PARTS.get(form, "value")
    filled = [parts for parts in given if len(parts) > 1 or not is_blank(parts[main])]
    denials = [parts for parts in filled if len(parts) == 1 and _says_none(key, parts[main])]
    # A placeholder beside something else says that this is not all.
    listed = [
        parts
        for parts in given
        if parts not in denials and (parts in filled or not adds_nothing(parts[main]))
    ]
    if len(denials) == len(filled):
        return (_none([parts[main] for parts in denials]),) if denials and not listed else ()
    if denials and form == "transfers":
        raise ValueError(translatable("says 'none' and also describes a transfer: keep one of the two"))
    return tuple(dict.fromkeys(value for parts in listed for value in _listed(field, parts, vocabulary)))


def refused_text(key: str, error: ValueError) -> Message:
    """Why a text cannot be the value of this field, for any language."""
    return labelled(field_for(key).title, error.args[0])


def value_of(key: str, text: str, about: str = "") -> Value:
    """For a text that is already known to be one value of the field."""
    form = field_for(key).form
    if form == "periods":
        return Period(text, about, length=period(text))
    if text == NONE:
        return NoneStated(NONE)
    return Party(text) if form == "recipients" else Value(text, about)


def with_parts(key: str, parts: Mapping[str, str]) -> Value:
    """No release's wording enters its text, because approvals and seals keep that."""
    form = field_for(key).form
    if form == "transfers":
        place = ", ".join(parts[name] for name in ("country", "recipient") if name in parts)
        return Transfer(
            f"{place}: {parts['safeguard']}" if "safeguard" in parts else place, parts=Parts(parts)
        )
    if form == "parties":
        text = ", ".join(parts[name] for name in ("name", "contact", "representative") if name in parts)
        return Party(text, parts=Parts(parts))
    details = [parts[name] for name in ("role", "country") if name in parts]
    text = f"{parts['name']} ({', '.join(details)})" if details else parts["name"]
    return Party(text, parts=Parts(parts if len(parts) > 1 else {}))


def role_of_recipient(text: str) -> str:
    if not (role := role_called(text)):
        raise ValueError(
            translatable(
                "must be one of {choices}, not '{text}'",
                choices=some(RECIPIENT_ROLES.values(), None),
                text=text,
            )
        )
    return role


def _one_value(field: Field, text: str) -> list[Value]:
    form = field.form
    if form == "entity":
        is_given = is_answer(text) or (has_placeholder(text) and bool(text.strip(" -/\u2013\u2014")))
    elif form in ("name", "purpose"):
        is_given = is_answer(text) if form == "name" else is_purpose(text)
    else:
        is_given = form in ("code", "codes") or not is_blank(text)
    if not is_given or (form == "claim" and text.lower() == NONE) or (form == "day" and not is_answer(text)):
        return []
    if form == "day":
        if (day := date_of(text)) is None:
            raise ValueError(translatable("must be a date such as 2026-03-31, not '{text}'", text=text))
        return [Day.of(day)]
    return [
        value_of(
            field.key, NONE if field.kind == "stated" and form == "text" and text.lower() == NONE else text
        )
    ]


_MAIN_PARTS = {"transfers": "country", "parties": "name", "recipients": "name"}


def _in_parts(field: Field, item: Written) -> dict[str, str]:
    """A blank part is left out, unless it is the main one."""
    main = _MAIN_PARTS.get(field.form, "value")
    if isinstance(item, str):
        return {main: item}
    kept = {name: text for name, text in item.items() if name in (main, "about") or not is_blank(text)}
    return {
        name: text if name in (main, "about", "safeguard") else " ".join(text.split())
        for name, text in kept.items()
    }


def _none(texts: list[str]) -> NoneStated:
    words = " ".join("; ".join(dict.fromkeys(texts)).split())
    return NoneStated(NONE, as_written=None if consists_of(words, any_of("answers", "plain_none")) else words)


def _says_none(key: str, text: str) -> bool:
    # "no" is also Norway's code.
    return text.lower() == NONE if key == "residency" else says_none(text, key)


def _periods(key: str, parts: Mapping[str, str]) -> list[Value]:
    """A retention is one text, as its order may match that of the categories. Only `3y, 7y` is a list."""
    text = on_one_line(parts["value"])
    pieces = split_retention(text)
    texts = _as_list(text) or ([text] if any(" " in piece for piece in pieces) else pieces)
    return [value_of(key, own, parts.get("about", "")) for own in texts if not is_blank(own)]


def _listed(field: Field, parts: Mapping[str, str], vocabulary: Vocabulary) -> Iterable[Value]:
    key, form = field.key, field.form
    if form == "transfers":
        return (with_parts(key, own) for own in _transfers(parts))
    text = parts[_MAIN_PARTS.get(form, "value")]
    texts = [own for own in items(text) if not adds_nothing(own)]
    # A denial beside other words cannot stand alone, nor can a line under a heading or in an address.
    hangs_together = any(_says_none(key, own) or own.endswith(":") for own in texts) or (
        form == "parties" and len(set(map(holds_contact, texts))) > 1
    )
    # Where an item comes twice, its place in the list means something.
    repeats = len(set(map(plain, texts))) < len(texts)
    if hangs_together or repeats or isinstance(text, OneValue) or len(parts) > 1:
        texts = [on_one_line(text)]
    if form == "terms":
        texts = [
            term for own in texts for term in _as_list(own) or _known_terms(key, own, vocabulary) or [own]
        ]

    if form in _MAIN_PARTS:
        return (with_parts(key, {**parts, "name": name}) for name in texts)
    return (value_of(key, own) for own in texts)


def _known_terms(key: str, text: str, vocabulary: Vocabulary) -> list[str]:
    """The pieces between its commas, if every one is a known term."""

    def is_known(piece: str) -> bool:
        keys = (key, "special_category") if key == "data_category" else (key,)
        return any(vocabulary.term_called(own, piece) for own in keys) or bool(
            key == "residency" and country_of(piece)
        )

    pieces = list(filter(None, map(str.strip, LIST_COMMA.split(text))))
    return pieces if "," in text and all(map(is_known, pieces)) else []


def _transfers(parts: Mapping[str, str]) -> Iterable[dict[str, str]]:
    """A safeguard that names some of the countries holds only for those."""
    places, written = split_transfers(parts["country"]) or ["-"], parts.get("safeguard", "")
    if written and (len(items(written)) > 1 or "\n" in parts["country"]) and not third_countries_in(written):
        places = ["; ".join(places)]  # Nothing says which safeguard is whose.
    every = set(third_countries_in(parts["country"]))
    for place in places:
        own = set(third_countries_in(place))
        fitting = (
            piece
            for piece in split_transfers(written)
            if not (own and (named := every.intersection(third_countries_in(piece)))) or own & named
        )
        transfer = {**parts, "country": place, "safeguard": "; ".join(fitting)}
        yield {name: text for name, text in transfer.items() if text}


@lru_cache(maxsize=1 << 12)
def values_in_tag(key: str, text: str) -> tuple[str, ...]:
    """The values in a tag that a job sent, without placeholders. A program puts commas between them."""
    texts = _as_list(text) or (split_retention(text) if key == "retention" else LIST_COMMA.split(text))
    return tuple(
        NONE if key != "retention" and _says_none(key, own) else own
        for own in map(str.strip, texts)
        if not has_placeholder(own)
    )


def _as_list(text: str) -> list[str]:
    """The items of a list that is written as JSON, or as Python prints one."""
    if not text.startswith(("[", "('", "{'")):
        return []
    with suppress(ValueError, RecursionError):
        listed: list[Any] = json.loads(text, parse_int=str, parse_float=str)
        texts = [item if isinstance(item, str) else json.dumps(item) for item in listed if item is not None]
        return [own.encode("utf-8", "backslashreplace").decode() for own in texts]
    quoted = r"""(?:'([^'\\]*)'|"([^"\\]*)")"""
    if re.fullmatch(rf"[\[({{](?:\s*{quoted}\s*,?)*+[\])}}]", text):
        return [single or double for single, double in re.findall(quoted, text)]
    return []

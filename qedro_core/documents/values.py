"""Reads what a person wrote for a field. The config, registers and workbooks all come through here."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from qedro_core.documents.words.answers import is_answer, is_placeholder, is_purpose, says_none
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import any_of, plain
from qedro_core.documents.words.periods import period, split_retention
from qedro_core.documents.words.transfers import says_no_transfer, split_transfers
from qedro_core.model.fields import Field, field_for
from qedro_core.model.values import NONE, Day, NoneStated, Parts, Party, Period, Transfer, Value
from qedro_core.wording import translatable

# A comma inside brackets belongs to a remark, as in "Kunden (privat, gewerblich)".
_LIST_COMMA = re.compile(r",(?![^()]{0,200}\))(?!\d)")


Written = str | Mapping[str, str]
"""One item as it was written: a text, the parts of a value, or a `value` with what it is `about`."""

_DASHES = " -/\u2013\u2014"
RECIPIENT_ROLES = {
    "processor": translatable("processor"),
    "joint controller": translatable("joint controller"),
    "third party": translatable("third party"),
    "internal": translatable("internal"),
}


def read_values(field: Field, written: Sequence[Written]) -> tuple[Value, ...]:
    """Empty where nobody said. Raises ValueError with what is wrong, to follow the field's name."""
    tidy = [item for item in map(_tidied, written) if item]
    if field.form not in ("code", "codes", "entity", "terms", "periods"):
        tidy = [item for item in map(_without_placeholders, tidy) if item]
    if field.form in _READERS_OF_PARTS:
        return _READERS_OF_PARTS[field.form](field.key, tidy) if tidy else ()
    if field.form == "texts":
        return _without_none(value_of(field.key, str(text)) for text in tidy)
    values = (value for item in tidy for value in _values_in(field, item))
    return tuple(values if field.form in ("codes", "lines") else dict.fromkeys(values))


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
    for role in RECIPIENT_ROLES:
        if re.fullmatch(any_of("roles", role), re.sub(r"[-_]", " ", plain(text))):
            return role
    raise ValueError(f"must be one of {', '.join(RECIPIENT_ROLES)}, not '{text}'")


def _tidied(item: Written) -> Written:
    if isinstance(item, str):
        return " ".join(item.split())
    return {name: text if name == "about" else " ".join(text.split()) for name, text in item.items() if text}


def _without_placeholders(item: Written) -> Written:
    """A value is gone with its name or its country. Any other part is only left out."""
    if isinstance(item, str):
        return "" if is_placeholder(item) else item
    kept = {name: text for name, text in item.items() if name == "about" or not is_placeholder(text)}
    main = next((name for name in ("name", "country") if name in item), "value")
    return kept if main in kept else ""


def _values_in(field: Field, item: Written) -> list[Value]:
    key, form = field.key, field.form
    if not isinstance(item, str):
        return [value_of(key, item["value"], item["about"])] if _without_placeholders(item) else []
    if form in ("terms", "periods"):
        return [value_of(key, text) for text in split_values(key, item)]
    if (form in ("name", "day") and not is_answer(item)) or (form == "purpose" and not is_purpose(item)):
        return []
    if form == "entity" and not (is_answer(item) or (is_placeholder(item) and item.strip(_DASHES))):
        return []
    if form == "day":
        if (day := date_of(item)) is None:
            raise ValueError(f"must be a date such as 2026-03-31, not '{item}'")
        return [Day(day.isoformat(), day=day)]
    return [
        value_of(key, NONE if field.kind == "stated" and form == "text" and item.lower() == NONE else item)
    ]


def _none(text: str) -> tuple[Value, ...]:
    return (NoneStated(NONE, as_written=text if len(text.split()) > 1 else None),)


def _without_none(given: Iterable[Value]) -> tuple[Value, ...]:
    """Beside other values, "none" adds nothing: it may be the answer of one of several columns."""
    values = tuple(dict.fromkeys(given))
    others = tuple(value for value in values if not says_none(value.text))
    return others or (_none(values[0].text) if values else ())


def _in_parts(items: Iterable[Written], main: str) -> list[Mapping[str, str]]:
    return [{main: item} if isinstance(item, str) else item for item in items]


def _recipients(key: str, items: list[Written]) -> tuple[Value, ...]:
    return _without_none(with_parts(key, parts) for parts in _in_parts(items, "name"))


def _parties(key: str, items: list[Written]) -> tuple[Value, ...]:
    named = [with_parts(key, parts) for parts in _in_parts(items, "name") if not says_none(parts["name"])]
    return tuple(named) or _none(NONE)


def _transfers(key: str, items: list[Written]) -> tuple[Value, ...]:
    listed = _in_parts(items, "country")
    if any(says_no_transfer(parts["country"]) and parts["country"] != "NO" for parts in listed):
        if len(listed) > 1 or len(listed[0]) > 1:
            raise ValueError("says 'none' and also describes a transfer: keep one of the two")
        return _none(listed[0]["country"])
    if listed == [{"country": "NO"}]:
        return _none(NONE)
    # Each country in a text such as "USA (SCC), India" needs a safeguard of its own.
    return tuple(
        with_parts(key, {**parts, "country": place})
        for parts in listed
        for place in split_transfers(parts["country"])
    )


_READERS_OF_PARTS = {"recipients": _recipients, "parties": _parties, "transfers": _transfers}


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

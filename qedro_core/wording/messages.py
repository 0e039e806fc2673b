"""Whole sentences with named blanks, and the values that fill them."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any

from msgspec import Struct

from qedro_core.wording.language import current_language


class Message(Struct, frozen=True, omit_defaults=True):
    """A sentence that is not yet in any language. `str()` words it in the language being drawn.

    `text` is the English sentence, with blanks such as `{job}`. A message with a `plural` has a value
    named `count`, which chooses the form.
    """

    text: str
    values: dict[str, Any] = {}
    plural: str = ""

    def __post_init__(self) -> None:
        # A message inside a message comes back from the cache or a worker as a plain mapping.
        for name, value in self.values.items():
            if isinstance(value, dict):
                self.values[name] = Message(**value)

    def __hash__(self) -> int:
        return hash((self.text, *self.values.values()))

    def __str__(self) -> str:
        return _worded(self.text, self.plural, self.values)

    def filled(self, **values: object) -> "Message":
        """The same sentence with more of its blanks filled."""
        return Message(self.text, self.values | values, self.plural)


Text = str | Message
"""A `str` is shown as it is, in every language: a name, or what a person or a plugin wrote."""


class Shortlist(Struct, frozen=True):
    """The first items of a list, and how many more there are."""

    items: tuple[object, ...]
    more: int = 0
    separator: str = ", "

    def __str__(self) -> str:
        names = self.separator.join(map(_value_in_words, self.items))
        if not self.more:
            return names
        return say_count("{names} and {count} more", "{names} and {count} more", self.more, names=names)


def some(items: Iterable[object], most: int | None = 3, *, separator: str = ", ") -> Shortlist:
    """Reads as "a, b, c and 7 more". With `most=None` every item is named."""
    listed = tuple(items)
    shown = listed[:most]
    return Shortlist(shown, len(listed) - len(shown), separator)


def say(text: str, /, **values: object) -> str:
    return _worded(text, "", values)


def say_count(singular: str, plural: str, count: int, /, **values: object) -> str:
    return _worded(singular, plural, {"count": count, **values})


def translatable(text: str, /, **values: object) -> Message:
    """A sentence that documents show in the reader's language. `values` fill its blanks, such as `{name}`."""
    return Message(text, values)


def translatable_count(singular: str, plural: str, count: int = 0, /, **values: object) -> Message:
    return Message(singular, {"count": count, **values}, plural)


def labelled(label: object, value: object) -> Message:
    """French puts a space before the colon."""
    return translatable("{label}: {value}", label=label, value=value)


def fill_blanks(sentence: str, values: Mapping[str, object]) -> str:
    if not values:
        return sentence
    # A finding may carry values for programs that its sentence does not show.
    shown = {name: _value_in_words(value) for name, value in values.items() if f"{{{name}}}" in sentence}
    return sentence.format_map(shown)


def _worded(text: str, plural: str, values: Mapping[str, Any]) -> str:
    count = values["count"] if plural else None
    english = plural if plural and count != 1 else text
    return fill_blanks(current_language().translation(text, count) or english, values)


def _value_in_words(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return current_language().number(value)
    if isinstance(value, datetime):
        return current_language().time(value)
    return current_language().day(value) if isinstance(value, date) else str(value)

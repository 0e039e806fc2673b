"""What a statement says. A value is parsed once, where it is read."""

import re
from datetime import date

from msgspec import Struct

from qedro_core.wording import translatable_count

NONE = "none"
YES = "yes"

_UNITS = {
    "year": translatable_count("{count} year", "{count} years"),
    "month": translatable_count("{count} month", "{count} months"),
    "day": translatable_count("{count} day", "{count} days"),
    "hour": translatable_count("{count} hour", "{count} hours"),
    "minute": translatable_count("{count} minute", "{count} minutes"),
}


class Parts(dict[str, str]):
    """The parts of a value by their names, in the order written. It can be hashed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class Value(Struct, frozen=True, gc=False):
    """A text. The classes below are for texts of which more is known."""

    text: str
    about: str = ""
    """The category that a period is given for, or the criterion that is answered."""
    parts: Parts = Parts()
    """Empty unless it was written in parts, which `text` then sums up."""

    @property
    def name(self) -> str:
        """Of a party or a system, without the details that `text` may sum up."""
        return self.parts.get("name", self.text)

    @property
    def says_none(self) -> bool:
        """Whether it says that there is none, which silence does not."""
        return self.text == NONE

    @property
    def own_words(self) -> str | None:
        """Those in which a person said that there is none."""
        return self.as_written if isinstance(self, NoneStated) else None

    def __str__(self) -> str:
        return f"{self.about}: {self.text}" if self.about else self.text


Values = tuple[Value, ...]


class NoneStated(Value, frozen=True, kw_only=True):
    as_written: str | None = None
    """The person's own words, such as "Keiner (EU)". They do not make it another value."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NoneStated)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(NONE)


class Period(Value, frozen=True, kw_only=True):
    """How long data is kept."""

    length: str | None
    """In one spelling, such as `7 years`. None unless the whole text is a length of time."""


class Day(Value, frozen=True, kw_only=True):
    day: date

    @classmethod
    def of(cls, day: date) -> "Day":
        return cls(day.isoformat(), day=day)


class Party(Value, frozen=True):
    """A recipient, a joint controller, or a controller that one works for."""


class Transfer(Value, frozen=True):
    @property
    def country(self) -> str:
        """This may also be all that a person wrote in a cell."""
        return self.parts["country"]


def amounts_in(spelt: str) -> dict[str, int]:
    """By unit, for a period in its one spelling, such as `7 years`."""
    return {unit: int(count) for count, unit in re.findall(r"(\d+) ([a-z]+?)s?\b", spelt)}


def period_in_words(spelt: str) -> str:
    """In the language being drawn."""
    return " ".join(str(_UNITS[unit].filled(count=count)) for unit, count in amounts_in(spelt).items())

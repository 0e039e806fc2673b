"""Values together with where they came from."""

import re

from msgspec import Struct

from qedro_core.model.origins import Origin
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


class Claim(Struct, frozen=True):
    """A purpose or a legal basis. `via` names the way in which a job sent it, such as `dbt-meta`."""

    value: str | None = None
    provenance: Origin = Origin.ABSENT
    via: str | None = None
    unrecognised: bool = False
    names: tuple[str, ...] = ()
    """The vocabulary's legal bases that `value` names. A person may cite several in one text."""


class Statement(Struct, frozen=True):
    """What a person wrote. The one value `none` says that there is none, which silence does not.

    `entries` has the parts of values that have parts, such as a transfer's country.
    """

    values: tuple[str, ...] = ()
    provenance: Origin = Origin.ABSENT
    entries: tuple[dict[str, str], ...] = ()
    as_written: str | None = None
    """The person's own words for `none`, where they say more, as "Keiner (EU)" does."""

    @property
    def says_none(self) -> bool:
        return self.values == (NONE,)


def period_in_words(spelt: str) -> str:
    """A period such as `7 years`, in the language being drawn."""
    return " ".join(
        str(_UNITS[unit].filled(count=int(count)))
        for count, unit in re.findall(r"(\d+) ([a-z]+?)s?\b", spelt)
    )


def joined_statements(own: Statement, parts: list[Statement]) -> Statement:
    """`none` holds for the purpose if it says so itself, or if every one of its activities does."""
    listing = [statement for statement in (own, *parts) if statement.values and not statement.says_none]
    if not listing:
        none = own.says_none or (bool(parts) and all(statement.says_none for statement in parts))
        return Statement((NONE,), Origin.DECLARED, as_written=own.as_written) if none else Statement()
    entries = {tuple(sorted(entry.items())): entry for statement in listing for entry in statement.entries}
    values = dict.fromkeys(value for statement in listing for value in statement.values)
    return Statement(tuple(values), Origin.DECLARED, tuple(entries.values()))

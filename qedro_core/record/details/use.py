"""A recipient or a system as one entry has it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from fnmatch import fnmatchcase

from qedro_core.documents.words.party_names import name_key
from qedro_core.documents.words.transfers import third_countries_in
from qedro_core.model.values import Value


@dataclass(frozen=True, kw_only=True)
class Use:
    name: str
    """The same in every entry."""
    names: tuple[str, ...]
    """That one, its other names, and the entry's own words for it."""
    written: Value
    details: Mapping[str, str]
    """By their names in `DETAILS`. One is missing where nobody said, or where it is not clear which holds."""
    differing: Mapping[str, tuple[tuple[str, str], ...]]
    """For each detail about which people differ: every text, with its place."""
    hosts: tuple[str, ...]
    tables: tuple[str, ...]
    """For a system, the names and patterns of its tables."""
    lacks_contract: bool
    place_decided_on: date | None = None
    """The day of the last decision that bears on where the entry's data goes, or under which safeguard."""
    may_mean: tuple["Use", ...] = ()
    """Its text is no name of these, and has one of their names in it."""

    @property
    def key(self) -> str:
        return name_key(self.name)

    @property
    def is_listed_as_abroad(self) -> bool:
        """By a list or a decision, and not by the entry's own words."""
        place = self.details.get("country") or self.details.get("place", "")
        return "country" not in self.written.parts and bool(third_countries_in(place))

    @property
    def role(self) -> str | None:
        return self.details.get("role")


def host_of(address: str) -> str:
    """Of a namespace or a URL. One that has no scheme, such as `warehouse`, is its own host."""
    host = address.partition("://")[2].partition("/")[0] or address
    name, _, port = host.rpartition("@")[2].lower().rpartition(":")
    return name if name and port.isdigit() else host.rpartition("@")[2].lower()


def is_among_hosts(address: str, hosts: tuple[str, ...]) -> bool:
    return any(fnmatchcase(host_of(address), host_of(pattern)) for pattern in hosts)

"""How a row of a document relates to the others. A page makes its links, filters and search from this."""

from collections.abc import Mapping, Sequence

from msgspec import Struct


class Placing(Struct, frozen=True, kw_only=True):
    """A key is a kind and a name, such as `entry:newsletter` or `dataset:wh/customers`."""

    key: str = ""
    """What the row describes. Links to that key lead here."""
    holds: Sequence[str] = ()
    """What is part of it, such as an entry's jobs and datasets. A search for one of those finds the row."""
    about: Sequence[str] = ()
    """What it concerns. It links there, and passes a filter when one of those does."""
    links: Mapping[str, str] = {}
    """For some columns, by their keys, where the cell leads."""
    filters: Mapping[str, Sequence[str]] = {}
    """For some columns, the values to filter by in place of the cell's own."""
    chooses: Mapping[str, str] = {}
    """The row counts those that have this value in a filter. It leads to them, and sets the filter."""
    problem: str = ""
    """What is wrong here, in a few words. Such rows come first, and are marked."""


NOWHERE = Placing()


def keys(kind: str, names: Sequence[object]) -> list[str]:
    return [f"{kind}:{name}" for name in names]

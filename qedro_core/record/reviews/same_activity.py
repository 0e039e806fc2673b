"""Tells whether a row that was renamed is still the activity that a stored name is about.

A permanent id alone does not show that. Its cell stays when a row is overwritten, goes along when a row is
copied, and is left behind when the other columns are sorted.
"""

from collections.abc import Hashable, Iterable

from qedro_core.documents.reviews.entry_names import EntryName, comparable_title, short_digest
from qedro_core.model.groups import Groups


class Continuity:
    """`names` are all that were stored for one row, and `changes` what decisions made of each."""

    def __init__(self, names: Iterable[EntryName], changes: Iterable[tuple[EntryName, EntryName]]) -> None:
        # Over the years each part may change. It is one activity if each step kept one of them.
        self._groups: Groups[Hashable] = Groups()
        for name, other in (*((name, name) for name in names), *changes):
            for part in _parts(other):
                self._groups.join(part, _parts(name)[0])

    def leads(self, old: EntryName, new: EntryName) -> bool:
        return self._groups.leader(_parts(old)[0]) in map(self._groups.leader, _parts(new))


def keys_of_name(name: EntryName) -> set[str]:
    """An update notes these in a row that was renamed or reworded, so that the next step is followed too."""
    return {"k" + short_digest(part)[:8] for part in _parts(name) if part[0] != "cells"}


def _parts(name: EntryName) -> list[tuple[str, str]]:
    others = (("purpose", comparable_title(name.purpose)), ("cells", name.cells))
    return [("title", comparable_title(name.title)), *(pair for pair in others if pair[1])]

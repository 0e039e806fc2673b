"""Finds the surveyed tables that a person means by a name or a pattern."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qedro_core.documents.rules import DatasetRules, Rule
from qedro_core.evidence.history import History
from qedro_core.model.dataset_keys import without_quotes
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.patterns import PatternIndex


class Matched(NamedTuple):
    text: str
    tables: tuple[Name, ...] = ()
    could_be: tuple[Name, ...] = ()
    """Set in place of `tables` for one table's name that fits several."""


class TablePatterns:
    """A name may leave out its database and schema, and its letter case does not matter.

    A `*` stays within one part of the name, unless it is the whole of the last part.
    """

    def __init__(self, history: History, texts: Iterable[str]) -> None:
        self._history = history
        self._found: dict[str, set[Name]] = defaultdict(set)
        every = sorted({own for text in texts for own in (text, *_pieces(text))})
        if not every:
            return
        ids = DatasetRules([Rule(text) for text in every if "/" in text])
        # A bracket would stand for a choice of letters.
        spelt = [without_quotes(text) for text in every]
        index = PatternIndex(enumerate(spelt))
        for table in history.surveys.tables:
            names = history.names_of(table)
            for rule in ids.matching(names):
                self._found[rule.pattern].add(table)
            for ending in {own for name in names for own in endings_of(name.name)}:
                for number in index.matching(ending):
                    pattern = spelt[number]
                    if pattern.count(".") == ending.count(".") or pattern.endswith(".*"):
                        self._found[every[number]].add(table)

    def matched(self, text: str) -> list[Matched]:
        """A text may be several, with commas between them."""
        return [self._matched(own) for own in ([text] if text in self._found else _pieces(text))]

    def _matched(self, text: str) -> Matched:
        found = sorted_names(self._found.get(text, ()))
        if len(found) < 2 or "*" in text or "?" in text:
            return Matched(text, found)
        names_of = self._history.names_of
        exact = [own for own in found if any(text in _endings(name.name) for name in names_of(own))]
        return Matched(text, tuple(exact)) if len(exact) == 1 else Matched(text, could_be=found)


def _pieces(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(","))))


def endings_of(name: str) -> list[str]:
    """Each way in which a person may write it, the longest first."""
    return list(_endings(without_quotes(name)))


def _endings(name: str) -> Iterator[str]:
    parts = name.split(".")
    return (".".join(parts[start:]) for start in range(len(parts)))

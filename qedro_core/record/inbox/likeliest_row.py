"""Guesses which row a stored name is about. The guess is only ever asked, and settles nothing."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from qedro_core.documents.reviews.entry_names import EntryName, comparable_title
from qedro_core.record.reviews.names import EntryNames, NamedEntry

_LEAST_LIKENESS = 0.6


def likeliest_row(names: EntryNames, name: EntryName, rows: Sequence[NamedEntry]) -> NamedEntry | None:
    """None unless something speaks for just one of them."""
    titles = set(map(comparable_title, names.titles_of(name)))

    def likeness(row: EntryName) -> float:
        signs = (
            (1.5, name.cells, row.cells),
            (0.5, name.number, row.number),
            (0.5, name.purpose, row.purpose),
            (0.2, name.owner, row.owner),
        )
        of_title = max(_likeness_of_titles(title, comparable_title(row.title)) for title in titles)
        return of_title + sum(weight for weight, old, new in signs if old and old == new)

    scores = sorted(((likeness(row.name), index) for index, row in enumerate(rows)), reverse=True)
    is_clear = (
        scores and scores[0][0] >= _LEAST_LIKENESS and not (scores[1:] and scores[1][0] == scores[0][0])
    )
    return rows[scores[0][1]] if is_clear else None


def _likeness_of_titles(old: str, new: str) -> float:
    is_part = old and new and old != new and (old in new or new in old)
    alike = 0.8 if is_part else SequenceMatcher(None, old, new).ratio()
    return alike if alike >= _LEAST_LIKENESS else 0

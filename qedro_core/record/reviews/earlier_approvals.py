"""Finds the row of an approval file of the format 1 or 2, which has only the entry's id and its content."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from qedro_core.documents.reviews.first_format import pieces_in_0_2
from qedro_core.documents.reviews.values import GivenApproval
from qedro_core.documents.same_values import content_texts
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import FIELDS
from qedro_core.record.reviews.names import EntryNames, NamedEntry, had_another_title

_KEYS = [field.key for field in FIELDS if field.is_approved]
_Pieces = frozenset[tuple[str, str]]


class RowsByContent:
    """Where sorting or renumbering may have moved an id, the content has to bear it out."""

    def __init__(self, names: EntryNames, approvals: Iterable[GivenApproval], vocabulary: Vocabulary) -> None:
        self._names, self._vocabulary = names, vocabulary
        self._ids_in: dict[str, set[str]] = defaultdict(set)
        for approval in approvals:
            self._ids_in[approval.place].add(approval.name.old_id)
        self._of_row = cache(self._pieces_of_row)

    def find(self, approval: GivenApproval) -> NamedEntry | None:
        names, old_id = self._names, approval.name.old_id
        by_id = names.by_old_id.get(old_id)
        rows = names.with_title(*names.split_old_id(old_id))
        if by_id and (by_id.name.id or not by_id.name.title):
            rows = [row for row in names.rows if row.name.controller == by_id.name.controller]
        rows = [row for row in rows if row.name.id or not had_another_title(row)]
        stated = [value for value in approval.content if not value.held_by]
        approved = self._pieces((key, [own.text for own in stated if own.field == key]) for key in _KEYS)
        distances = {row: len(approved ^ self._of_row(row)) for row in rows}
        least = min(distances.values(), default=0)
        nearest = [row for row in rows if distances[row] == least]
        if by_id in nearest and by_id and (not least or by_id.name.purpose == approval.name.purpose):
            # Where the file approves each of the rows that are alike, it does not matter which is which.
            are_all_approved = all(self._ids_in[approval.place].intersection(row.old_ids) for row in nearest)
            return by_id if are_all_approved else None
        return nearest[0] if len(nearest) == 1 and not least else None

    def _pieces_of_row(self, row: NamedEntry) -> _Pieces:
        said = row.written.statements
        return self._pieces((key, content_texts(key, said.values(key), self._vocabulary)) for key in _KEYS)

    def _pieces(self, texts: Iterable[tuple[str, Iterable[str]]]) -> _Pieces:
        return frozenset(
            (key, piece) for key, own in texts for piece in pieces_in_0_2(key, own, self._vocabulary)
        )

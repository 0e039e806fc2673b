"""Builds the workbook of each owner from the finished record. Call it in the language being drawn."""

from collections import defaultdict
from collections.abc import Iterator

from qedro_core.record.entry_values import Entry
from qedro_core.record.gathering import Group
from qedro_core.record.suggestions import Suggester
from qedro_core.reports.purposes.entry_cells import in_reading_order
from qedro_core.reports.questions.forms import QuestionBook
from qedro_core.reports.questions.owner_book import OwnerBook
from qedro_core.reports.ropa.built import Built

# A returned workbook must stay within the limits for reading one.
_MOST_ENTRIES = 300


def question_books(built: Built) -> Iterator[QuestionBook]:
    """One for each owner, and one for the entries that have none and for the organisation's own details."""
    groups: dict[str, Group] = {entry.id: group for entry, group in built.entries if not group.has_ended}
    by_owner: dict[str, list[Entry]] = defaultdict(list)
    for entry in in_reading_order((entry for entry, _ in built.entries if entry.id in groups), None):
        by_owner[(entry.owner or "").casefold()].append(entry)
    suggester = Suggester(built.history, built.classifier)
    for owner in sorted({*by_owner, ""}, key=lambda owner: (not owner, owner)):
        entries = by_owner[owner]
        for start in range(0, len(entries) or 1, _MOST_ENTRIES):
            own = [(entry, groups[entry.id]) for entry in entries[start : start + _MOST_ENTRIES]]
            book = OwnerBook(built, suggester, own).book(with_organisation=not (owner or start))
            if book.forms:
                yield book

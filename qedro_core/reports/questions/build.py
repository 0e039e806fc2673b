"""Builds the workbook of each owner from the finished record. Call it in the language being drawn."""

from collections import defaultdict
from collections.abc import Iterator

from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.reports.purposes.entry_cells import in_reading_order
from qedro_core.reports.questions.forms import QuestionBook
from qedro_core.reports.questions.owner_book import OwnerBook

# A returned workbook must stay within the limits for reading one.
_MOST_ENTRIES = 300


def question_books(record: Record) -> Iterator[QuestionBook]:
    """One for each owner, and one for the entries that have none and for the organisation's own details."""
    entries = {entry.id: entry for entry in record.current}
    by_owner: dict[str, list[tuple[EntryJson, Entry]]] = defaultdict(list)
    for listed in in_reading_order(map(record.json_of, entries.values()), None):
        by_owner[(listed.owner or "").casefold()].append((listed, entries[listed.id]))
    for owner in sorted({*by_owner, ""}, key=lambda owner: (not owner, owner)):
        own = by_owner[owner]
        for start in range(0, len(own) or 1, _MOST_ENTRIES):
            book = OwnerBook(record, own[start : start + _MOST_ENTRIES]).book(
                with_organisation=not (owner or start)
            )
            if book.forms:
                yield book

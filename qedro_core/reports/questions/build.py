"""Builds the workbook of each owner from the finished record."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import partial

from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.entry import Entry
from qedro_core.record.open_items import MAY_HAVE_ENDED
from qedro_core.record.record import Record
from qedro_core.reports.purposes.entry_cells import in_reading_order
from qedro_core.reports.questions.forms import QuestionBook
from qedro_core.reports.questions.owner_book import OwnerBook

# A returned workbook must stay within the limits for reading one.
_MOST_ENTRIES = 300


def languages_of(record: Record, otherwise: str | None) -> dict[str | None, set[str | None]]:
    """The legal entities by the language of their owners. None stands for the entries that name none."""
    by_language: dict[str | None, set[str | None]] = defaultdict(set)
    for entity in (None, *record.controllers):
        by_language[record.organisation.languages.get(entity or "", otherwise)].add(entity)
    return by_language


def question_books(
    record: Record, entities: Collection[str | None], due: date | None
) -> Iterator[tuple[str | None, Callable[[], QuestionBook]]]:
    """One for each owner, and one for the entries that have none and for the organisation's own details.

    Each comes as its owner and a call that builds it, since an owner may have a language of their own.
    """
    # An entry that has ended is asked about only while its last day is not known.
    entries = {
        entry.id: entry
        for entry in record.entries
        if entry.controller in entities
        if not entry.has_ended or any(item.code == MAY_HAVE_ENDED.code for item in entry.open_items)
    }
    by_owner: dict[str, list[tuple[EntryJson, Entry]]] = defaultdict(list)
    for listed in in_reading_order(map(record.json_of, entries.values()), None):
        by_owner[(listed.owner or "").casefold()].append((listed, entries[listed.id]))
    for owner in sorted({*by_owner, ""}, key=lambda owner: (not owner, owner)):
        own = by_owner[owner]
        for start in range(0, len(own) or 1, _MOST_ENTRIES):
            organisation = () if owner or start else entities
            part = own[start : start + _MOST_ENTRIES]
            yield part[0][0].owner if part else None, partial(OwnerBook(record, part).book, organisation, due)

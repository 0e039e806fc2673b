"""Finds entries, recipients, systems, datasets and kinds of people by a part of their names.

The whole name of a database's role finds the entries whose data it can read.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.words.lists import spaced
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.reports.lookup.people import subjects_in
from qedro_core.reports.snapshot.entries import EntryLine
from qedro_core.reports.snapshot.parties import PartyShown


class SearchHit(NamedTuple):
    kind: Literal["entry", "recipient", "system", "dataset", "people"]
    name: str
    """What `lookup` takes for it."""
    label: str


def _has_all(wanted: str, texts: Iterable[str]) -> bool:
    """Letter case, accents and the order of the words do not matter."""
    whole = " ".join(map(spaced, texts))
    return all(word in whole for word in spaced(wanted).split())


def mentions(entry: Entry, wanted: str) -> bool:
    said = {(own.field, own.value.text) for own in (*entry.shown, *entry.own)}
    labels = (label_of(key, text) for key, text in said)
    texts = (entry.title, *(text for _, text in said), *labels, *entry.written.further.values())
    return _has_all(wanted, (*texts, *(runs.job for runs in entry.jobs)))


def search(
    wanted: str, record: Record, lines: Iterable[EntryLine], parties: Iterable[PartyShown]
) -> Iterator[SearchHit]:
    for party in parties:
        others = (own.text for name in ("other_names", "hosts") for own in party.details[name].values)
        if _has_all(wanted, (party.name, *others)):
            yield SearchHit(party.kind, party.name, own_words(party.name))
    surveys = record.surveys.surveys
    roles = {
        own
        for role in surveys.roles
        if spaced(role.name) == spaced(wanted)
        for own in (role, *surveys.roles_above(role))
    }
    with_the_role = {entry.id for entry in record.entries if any(own.role in roles for own in entry.readers)}
    for line in lines:
        if line.id in with_the_role or _has_all(wanted, (line.title, line.reference or "")):
            yield SearchHit("entry", line.id, line.title)
    yield from (
        SearchHit("dataset", name, name) for name in sorted(record.lineage.names) if _has_all(wanted, [name])
    )
    people: dict[str, list[str]] = defaultdict(list)
    for text in sorted({text for entry in record.entries for text in subjects_in(entry.shown)}):
        people[label_of("subject_type", text)].append(text)
    yield from (
        SearchHit("people", own[0], label) for label, own in people.items() if _has_all(wanted, (label, *own))
    )

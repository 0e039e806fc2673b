"""Gathers the facts about datasets or systems that a breach has affected."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from qedro_core.documents.details import SECTIONS
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.party_names import names_nothing
from qedro_core.errors import UsageError
from qedro_core.model.fields import DATA_KEYS, DetailsKind
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.statements import Statement
from qedro_core.model.values import NONE
from qedro_core.record.as_json.values import Label
from qedro_core.record.entry import Entry
from qedro_core.record.finding_entries import find_entries
from qedro_core.record.open_items import NO_RECIPIENTS, RECIPIENT_NOT_NAMED, TO_CHECK
from qedro_core.record.record import Record
from qedro_core.record.sensitive_data import cited_conditions, names_only_categories
from qedro_core.record.vocabulary_checks import is_unrecognised
from qedro_core.reports.derived import derived_from
from qedro_core.reports.details import details_of
from qedro_core.reports.lookup.breach_copies import Copy, Lead
from qedro_core.reports.lookup.breach_sheet import BreachSheet, EntryLead
from qedro_core.reports.lookup.holdings import Holdings, Relation
from qedro_core.reports.lookup.notifying import TimeLimit, notifiers
from qedro_core.reports.lookup.sheet import sheet_members
from qedro_core.reports.lookup.touched import touched_by
from qedro_core.reports.surveys import readers_of


def breach_sheet(
    record: Record,
    datasets: Sequence[str],
    entries: Sequence[str],
    parties: list[tuple[DetailsKind, str]],
    limit: TimeLimit | None,
    *,
    since_ignored: bool,
) -> BreachSheet:
    """`parties` are the recipients and systems."""
    lineage, holdings, touched = record.lineage, Holdings(record), touched_by(record, parties)
    named = find_entries(entries, record.entries)
    found = list(map(lineage.find, datasets))
    if None in found:
        raise UsageError("no event names any dataset: for a system with no lineage, give --entry or --system")
    leaked = {
        *filter(None, found),
        *touched.held,
        *(lineage.names[dataset.name] for entry in named for dataset in entry.datasets),
    }
    # A recipient had copies of these, so the other entries that use our own are not affected.
    copied = {lineage.names[name] for own in touched.datasets.values() for name in own}
    affected = sorted_names(leaked | copied)
    sources = lineage.inputs
    placed: dict[Name, tuple[Relation, int]] = dict.fromkeys(affected, ("affected", 0))
    steps: dict[Relation, Mapping[Name, Collection[Name]]] = {
        "downstream": lineage.outputs,
        "upstream": sources,
    }
    for relation, neighbours in steps.items():
        for name, depth in _reached(affected, neighbours):
            placed.setdefault(name, (relation, depth))
    copies = tuple(
        Copy(
            **holdings.members(name),
            relation=relation,
            depth=depth,
            derived_from=tuple(
                str(source) for source in sorted_names(sources.get(name, ())) if source in placed
            ),
        )
        for name, (relation, depth) in placed.items()
    )
    by_name = {copy.dataset: copy for copy in copies}
    users = {entry.id: entry for name in sorted_names(leaked) for entry in holdings.users.get(str(name), ())}
    naming = [entry for entry in record.entries if entry.id in touched.words]
    purposes = {entry.id: entry for entry in (*named, *naming)} | users
    possible = [entry for entry in record.entries if entry.id in touched.possible.keys() - purposes.keys()]
    own = [said for name in affected for said in lineage.dataset(name).statements]
    own += (said for entry in named for said in entry.shown)
    own += (said for entry in naming for part in (entry.own, *entry.merged.parts) for said in part)
    classification = _distinct(own, record.vocabulary)
    entry_leads = [
        EntryLead(entry=entry.id, title=entry.title, classification=stated)
        for entry in users.values()
        if (stated := _stated_beyond(classification, entry, record.vocabulary))
    ]
    may_be_read = [
        name
        for name, (relation, _) in placed.items()
        if relation == "affected"
        or (relation == "downstream" and not lineage.dataset(name).holds_no_personal_data)
    ]
    # A view has no rows of its own, so whoever can read its tables can read its data.
    behind = {name: own.made_from for name, own in record.surveys.surveys.tables.items() if own.is_a_view}
    may_be_read += (name for name, _ in _reached(affected, behind) if placed[name][0] == "upstream")
    controllers = record.controllers
    involved = {entry.controller for entry in purposes.values()}
    return BreachSheet(
        **derived_from(record, "lookup", "breach"),
        **sheet_members(record),
        affected=(
            *(str(name) for name in found),
            *(entry.title for entry in named),
            *(name for _, name in parties),
        ),
        must_notify=tuple(notifiers(record, list(purposes.values()), possible)),
        time_limit=limit,
        details=tuple(own for kind, uses in touched.uses.items() for own in details_of(kind, uses)),
        named_as={key: tuple(dict.fromkeys(own)) for key, own in (touched.possible | touched.words).items()},
        possible_entries=tuple(map(record.json_of, possible)),
        not_stated={
            SECTIONS[kind]: tuple(
                entry.title
                for entry in record.current
                if entry.id not in purposes and entry.id not in touched.possible and _may_hide(entry, kind)
            )
            for kind, _ in parties
        },
        controllers=tuple(
            entity
            for key, entity in controllers.items()
            if key in involved or None in involved or not involved
        )
        or (record.controller,),
        classification=tuple(classification),
        purposes=tuple(map(record.json_of, purposes.values())),
        datasets=copies,
        leads=tuple(
            lead
            for name in affected
            if by_name[str(name)].unclassified
            for lead in _leads(name, sources, by_name)
        ),
        entry_leads=tuple(entry_leads),
        cite_article_9=tuple(
            entry.title for entry in purposes.values() if cited_conditions(entry.shown, record.vocabulary)
        ),
        to_check=tuple(
            item
            for entry in purposes.values()
            for item in entry.open_items
            if item.code == TO_CHECK.code and item.field in (*DATA_KEYS, "art10_basis")
        ),
        since_ignored=since_ignored,
        findings=tuple(lineage.twins_of(placed)),
        readers=readers_of(record.surveys.readers.grants, may_be_read, record.surveys.readers),
    )


def _may_hide(entry: Entry, kind: DetailsKind) -> bool:
    """Whether it may have one of this kind that it does not name."""
    if any(names_nothing(use.name) for use in (entry.systems if kind == "system" else entry.recipients)):
        return True
    if kind == "system":
        return not entry.merged.is_covered(lambda said: said.of("systems"))
    return any(item.code in (NO_RECIPIENTS.code, RECIPIENT_NOT_NAMED.code) for item in entry.all_open_items)


def _reached(
    roots: Sequence[Name], neighbours: Mapping[Name, Collection[Name]]
) -> Iterator[tuple[Name, int]]:
    """Nearest first."""
    depths = dict.fromkeys(roots, 0)
    found = list(roots)
    for name in found:
        for other in sorted_names(set(neighbours.get(name, ())) - depths.keys()):
            depths[other] = depths[name] + 1
            found.append(other)
            yield other, depths[other]


def _leads(
    name: Name, sources: Mapping[Name, Collection[Name]], copies: Mapping[str, Copy]
) -> Iterator[Lead]:
    """The nearest classified datasets that it was made from."""
    unclassified = {
        other: own
        for other, own in sources.items()
        if str(other) in copies and copies[str(other)].unclassified
    }
    for source, _ in _reached([name], unclassified):
        copy = copies[str(source)]
        if not (copy.unclassified or copy.holds_no_personal_data):
            yield Lead(dataset=str(name), input=copy.dataset, classification=copy.classification)


def _stated_beyond(known: list[Label], entry: Entry, vocabulary: Vocabulary) -> tuple[Label, ...]:
    """What people stated for the entry and its declared activities, apart from what is `known` already."""
    stated = [*entry.own, *(said for activity in entry.declared for said in activity.statements)]
    shown = {(label.key, label.value) for label in known}
    return tuple(label for label in _distinct(stated, vocabulary) if (label.key, label.value) not in shown)


def _distinct(statements: Iterable[Statement], vocabulary: Vocabulary) -> list[Label]:
    """Special categories come first, also where a person listed one among the ordinary categories."""
    labels: dict[tuple[str, str], Label] = {}
    for said in sorted(statements, key=lambda said: -said.origin.strength):
        text = said.value.text
        for key in _lists_for(said.field, text, vocabulary):
            if key in DATA_KEYS and text != NONE and (key, text) not in labels:
                lacking = is_unrecognised(said, vocabulary)
                labels[key, text] = Label(key=key, value=text, provenance=said.origin, unrecognised=lacking)
    return sorted(labels.values(), key=lambda label: (DATA_KEYS.index(label.key), label.value))


def _lists_for(field: str, text: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """A text such as "Name, bank details, religion" belongs to both kinds of category."""
    if field != "data_category" or not vocabulary.named_in("special_category", text):
        return (field,)
    return ("special_category",) if names_only_categories(text, vocabulary) else ("special_category", field)

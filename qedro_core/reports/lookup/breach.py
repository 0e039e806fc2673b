"""Gathers the facts about datasets or systems that a breach has affected."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from qedro_core.errors import UsageError
from qedro_core.evidence.finding_datasets import find_dataset
from qedro_core.evidence.graph import Graph
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.values import NONE
from qedro_core.record.classification_summary import declared_classification
from qedro_core.record.entry_content import datasets_of_entry
from qedro_core.record.finding_entries import find_entry
from qedro_core.record.gathering import Group
from qedro_core.record.twins import twin_findings
from qedro_core.record.values import Classified, Label
from qedro_core.reports.derived import derived_from
from qedro_core.reports.lookup.breach_sheet import BreachSheet, Copy, EntryLead, Lead
from qedro_core.reports.lookup.holdings import Holdings, Relation
from qedro_core.reports.lookup.sheet import sheet_members
from qedro_core.reports.ropa.built import Built

_KEYS = ("special_category", "data_category", "subject_type")


def breach_sheet(
    built: Built, datasets: Sequence[str], entries: Sequence[str], *, since_ignored: bool
) -> BreachSheet:
    graph, holdings = Graph(built.history), Holdings(built)
    every = [entry for entry, _ in built.entries] if entries else []
    named = list({entry.id: entry for entry in (find_entry(text, every) for text in entries)}.values())
    by_text = {str(name): name for name in graph.datasets}
    found = [find_dataset(text, built.history, graph.datasets) for text in datasets]
    if None in found:
        raise UsageError("no event names any dataset: for a system with no lineage, give --entry")
    affected = sorted_names(
        {*filter(None, found), *(by_text[name] for entry in named for name in datasets_of_entry(entry))}
    )
    sources: dict[Name, list[Name]] = defaultdict(list)
    for source, outputs in list(graph.derivations.items()):
        for output in outputs.keys() - {source}:
            sources[output].append(source)
    placed: dict[Name, tuple[Relation, int]] = dict.fromkeys(affected, ("affected", 0))
    steps: dict[Relation, Mapping[Name, Collection[Name]]] = {
        "downstream": graph.derivations,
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
            derived_from=tuple(str(source) for source in sorted_names(sources[name]) if source in placed),
        )
        for name, (relation, depth) in placed.items()
    )
    by_name = {copy.dataset: copy for copy in copies}
    keys = {key: group for name in affected for key, group in holdings.users.get(str(name), {}).items()}
    purposes = {entry.id: entry for entry in (*named, *map(holdings.entry, keys))}
    own = [label for name in affected for label in by_name[str(name)].classification]
    classification = _distinct([*own, *(label for entry in named for label in entry.classification)], built)
    entry_leads = [
        EntryLead(entry=str(key), title=holdings.entry(key).title, classification=stated)
        for key, group in keys.items()
        if (stated := _stated_beyond(classification, group, built))
    ]
    controllers = built.record.controllers
    involved = {entry.controller for entry in purposes.values()}
    return BreachSheet(
        **derived_from(built, "lookup", "breach"),
        **sheet_members(built),
        affected=(*(str(name) for name in found), *(entry.title for entry in named)),
        controllers=tuple(
            entity
            for key, entity in controllers.items()
            if key in involved or None in involved or not involved
        )
        or (built.record.controller,),
        classification=tuple(classification),
        purposes=tuple(purposes.values()),
        datasets=copies,
        leads=tuple(
            lead
            for name in affected
            if by_name[str(name)].unclassified
            for lead in _leads(name, sources, by_name)
        ),
        entry_leads=tuple(entry_leads),
        since_ignored=since_ignored,
        findings=tuple(twin_findings(built.history, placed, across_systems=True)),
    )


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


def _leads(name: Name, sources: Mapping[Name, list[Name]], copies: Mapping[str, Copy]) -> Iterator[Lead]:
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


def _stated_beyond(known: list[Label], group: Group, built: Built) -> tuple[Label, ...]:
    """What people stated for the entry and its declared activities, apart from what is `known` already."""
    stated = [
        *declared_classification(group.described, built.settings.vocabulary),
        *(label for activity in group.declared for label in activity.classification),
    ]
    shown = {(label.key, label.value) for label in known}
    return tuple(label for label in _distinct(stated, built) if (label.key, label.value) not in shown)


def _distinct(labels: Iterable[Label | Classified], built: Built) -> list[Label]:
    """Special categories come first, also where a person listed one among the ordinary categories."""
    named_in = built.settings.vocabulary.named_in
    distinct: dict[tuple[str, str], Label] = {}
    for label in sorted(labels, key=lambda label: -label.provenance.strength):
        is_special = label.key == "data_category" and named_in("special_category", label.value)
        key = "special_category" if is_special else label.key
        if key in _KEYS and label.value != NONE:
            distinct.setdefault(
                (key, label.value),
                Label(
                    key=key, value=label.value, provenance=label.provenance, unrecognised=label.unrecognised
                ),
            )
    return sorted(distinct.values(), key=lambda label: (_KEYS.index(label.key), label.value))

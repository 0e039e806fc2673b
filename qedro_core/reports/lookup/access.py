"""Gathers the purposes and the places to search for an access request."""

from msgspec.structs import replace

from qedro_core.model.identity import sorted_names
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.entry import Entry
from qedro_core.record.open_items import NO_SUBJECTS
from qedro_core.record.record import Record
from qedro_core.reports.derived import derived_from
from qedro_core.reports.lookup.access_sheet import AccessSheet, System
from qedro_core.reports.lookup.holdings import (
    Holding,
    Holdings,
)
from qedro_core.reports.lookup.people import KindOfPeople, subjects_in
from qedro_core.reports.lookup.sheet import sheet_members
from qedro_core.reports.surveys import readers_of


def access_sheet(record: Record, subject: str, *, since_ignored: bool) -> AccessSheet:
    people, holdings, lineage = KindOfPeople(subject, record.vocabulary), Holdings(record), record.lineage
    of_others = {entry.id for entry in record.entries if entry.role == "processor"}
    # With --controller, only the datasets that its entries use.
    in_view = () if record.entity else lineage.in_view
    names = sorted_names(
        name for text, name in lineage.names.items() if name in in_view or text in holdings.users
    )
    said = {str(name): lineage.dataset(name).statements for name in names}
    held = [Holding(**holdings.members(name)) for name in names]
    ours = [
        own
        for own in held
        if not (own.holds_no_personal_data or (own.entries and of_others.issuperset(own.entries)))
    ]
    matching = {name for name, own in said.items() if people.among(own)}
    elsewhere = {
        name for name, own in said.items() if subjects_in(own) and not people.possibly_among(own)
    } - matching
    theirs = [entry for entry in record.entries if people.among(entry.shown)]
    unknown = [
        entry
        for entry in record.entries
        if not people.among(entry.shown)
        and (
            not subjects_in(entry.shown)
            or any(item.code == NO_SUBJECTS.code for item in entry.all_open_items)
        )
    ]
    every_subject = {
        text
        for own in (*(entry.shown for entry in record.entries), *said.values())
        for text in subjects_in(own)
    }
    # A person named these people for the whole entry, so any of its datasets may hold their data.
    unplaced = {
        entry.id: tuple(dataset.name for dataset in entry.datasets)
        for entry in theirs
        if (entry.jobs or entry.tables)
        and any(map(people.are, entry.own.texts("subject_type")))
        and matching.isdisjoint(dataset.name for dataset in entry.datasets)
    }
    readers = record.surveys.readers
    to_search = readers.grants.with_views(
        lineage.names[own.dataset] for own in ours if own.dataset in matching
    )
    return AccessSheet(
        readers=readers_of(readers.grants, to_search, readers),
        **derived_from(record, "lookup", "access"),
        **sheet_members(record),
        subject=people.value,
        subject_found=any(map(people.are, every_subject)),
        since_ignored=since_ignored,
        controller=record.controller,
        controllers=record.controllers,
        purposes=tuple(
            record.json_of(entry) if entry.id in unplaced else _without(record.json_of(entry), elsewhere)
            for entry in theirs
            if entry.id not in of_others and not entry.has_ended
        ),
        datasets=tuple(own for own in ours if own.dataset in matching),
        systems=tuple(
            system
            for entry in theirs
            if entry.id not in of_others
            for system in _systems(entry, unplaced.get(entry.id))
        ),
        possible_datasets=tuple(own for own in ours if people.possibly_among(said[own.dataset])),
        possible_entries=tuple(
            record.json_of(entry) for entry in record.entries if people.possibly_among(entry.shown)
        ),
        datasets_with_unknown_subjects=tuple(own for own in ours if not subjects_in(said[own.dataset])),
        entries_with_unknown_subjects=tuple(
            record.json_of(entry) for entry in unknown if entry.id not in of_others
        ),
        as_processor=tuple(record.json_of(entry) for entry in (*theirs, *unknown) if entry.id in of_others),
        other_subjects=tuple(sorted(value for value in every_subject if not people.are(value))),
    )


def _without(entry: EntryJson, datasets: set[str]) -> EntryJson:
    """A value stays if a person stated it for the entry, or if any other dataset has it."""
    kept = tuple(
        label for label in entry.classification if not (own := {*label.datasets}) or not own <= datasets
    )
    categories = {None, *(label.value for label in kept)}
    return replace(
        entry,
        classification=kept,
        retention=tuple(period for period in entry.retention if period.category in categories),
    )


def _systems(entry: Entry, unplaced: tuple[str, ...] | None) -> list[System]:
    """`unplaced` has the entry's datasets, if the entry names the people and none of its datasets does."""
    # A job that joins a row does not show that its datasets are the only place.
    names = [*[entry.title] * entry.written.is_row, *(activity.id for activity in entry.declared)]
    systems: dict[str, tuple[str, ...]] = dict.fromkeys(names or ([] if entry.jobs else [entry.title]), ())
    if unplaced is not None:
        systems[entry.title] = unplaced

    def stated(name: str, *keys: str) -> tuple[str, ...]:
        said = (entry.own, *(activity.statements for activity in entry.declared if activity.id == name))
        return tuple(
            dict.fromkeys(value.text for own in said for value in own.values(*keys) if not value.says_none)
        )

    return [
        System(
            name=name,
            entry=entry.id,
            owner=entry.owner,
            ended=entry.has_ended,
            datasets=datasets,
            has_jobs=bool(entry.jobs) and name == entry.title,
            categories=stated(name, "special_category", "data_category"),
            systems=stated(name, "systems"),
        )
        for name, datasets in systems.items()
    ]

"""Gathers the purposes and the places to search for an access request."""

from msgspec.structs import replace

from qedro_core.model.identity import sorted_names
from qedro_core.record.entry_content import datasets_of_entry
from qedro_core.record.entry_values import Entry
from qedro_core.record.gathering import Group
from qedro_core.record.open_items import NO_SUBJECTS
from qedro_core.reports.derived import derived_from
from qedro_core.reports.lookup.access_sheet import AccessSheet, System
from qedro_core.reports.lookup.holdings import (
    Holding,
    Holdings,
)
from qedro_core.reports.lookup.people import People, subjects_in
from qedro_core.reports.lookup.sheet import sheet_members
from qedro_core.reports.ropa.built import Built


def access_sheet(built: Built, subject: str, *, since_ignored: bool) -> AccessSheet:
    people, holdings, record = People(subject, built.settings.vocabulary), Holdings(built), built.record
    of_others = {entry.id for entry, _ in built.entries if entry.role == "processor"}
    # With --controller, only the datasets that its entries use.
    is_whole = len(record.controllers) == len(built.settings.controllers)
    carried_over = (name for name, *_ in built.history.carried_over)
    in_view = {*built.history.datasets, *carried_over} if is_whole else set()
    names = sorted_names(
        name for name in built.history.names.spellings if name in in_view or str(name) in holdings.users
    )
    held = [Holding(**holdings.members(name)) for name in names]
    ours = [
        own
        for own in held
        if not (own.holds_no_personal_data or (own.entries and of_others.issuperset(own.entries)))
    ]
    matching = {own.dataset for own in held if people.among(own.classification)}
    elsewhere = {
        own.dataset
        for own in held
        if subjects_in(own.classification) and not people.possibly_among(own.classification)
    } - matching
    theirs = [(entry, group) for entry, group in built.entries if people.among(entry.classification)]
    unknown = [
        entry
        for entry, _ in built.entries
        if not people.among(entry.classification)
        and (
            not subjects_in(entry.classification)
            or any(item.code == NO_SUBJECTS.code for item in entry.open_items)
        )
    ]
    every_subject = {value for entry, _ in built.entries for value in subjects_in(entry.classification)}
    every_subject.update(value for own in held for value in subjects_in(own.classification))
    possible = [entry for entry, _ in built.entries if people.possibly_among(entry.classification)]
    # A person named these people for the whole entry, so any of its datasets may hold their data.
    unplaced = {
        entry.id: tuple(datasets_of_entry(entry))
        for entry, group in theirs
        if entry.jobs
        and any(map(people.are, group.described.texts("subject_type")))
        and matching.isdisjoint(datasets_of_entry(entry))
    }
    return AccessSheet(
        **derived_from(built, "lookup", "access"),
        **sheet_members(built),
        subject=people.value,
        subject_found=any(map(people.are, every_subject)),
        since_ignored=since_ignored,
        controller=record.controller,
        controllers=record.controllers,
        purposes=tuple(
            entry if entry.id in unplaced else _without(entry, elsewhere)
            for entry, group in theirs
            if entry.id not in of_others and not group.has_ended
        ),
        datasets=tuple(own for own in ours if people.among(own.classification)),
        systems=tuple(
            system
            for entry, group in theirs
            if entry.id not in of_others
            for system in _systems(entry, group, unplaced.get(entry.id))
        ),
        possible_datasets=tuple(own for own in ours if people.possibly_among(own.classification)),
        possible_entries=tuple(possible),
        datasets_with_unknown_subjects=tuple(own for own in ours if not subjects_in(own.classification)),
        entries_with_unknown_subjects=tuple(entry for entry in unknown if entry.id not in of_others),
        as_processor=tuple(
            entry for entry in (*(entry for entry, _ in theirs), *unknown) if entry.id in of_others
        ),
        other_subjects=tuple(sorted(value for value in every_subject if not people.are(value))),
    )


def _without(entry: Entry, datasets: set[str]) -> Entry:
    """A value stays if a person stated it for the entry, or if any other dataset has it."""
    kept = tuple(
        label
        for label in entry.classification
        if not (own := {*label.reads, *label.writes}) or not own <= datasets
    )
    categories = {None, *(label.value for label in kept)}
    return replace(
        entry,
        classification=kept,
        retention=tuple(period for period in entry.retention if period.category in categories),
    )


def _systems(entry: Entry, group: Group, unplaced: tuple[str, ...] | None) -> list[System]:
    """`unplaced` has the entry's datasets, if the entry names the people and none of its datasets does."""
    names = [
        entry.title if group.is_row and name == group.described.id else name
        for name in entry.declared_activities
    ]
    systems: dict[str, tuple[str, ...]] = dict.fromkeys(names or ([] if entry.jobs else [entry.title]), ())
    if unplaced is not None:
        systems[entry.title] = unplaced
    return [
        System(name=name, entry=entry.id, owner=entry.owner, ended=group.has_ended, datasets=datasets)
        for name, datasets in systems.items()
    ]

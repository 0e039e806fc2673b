"""Gives each entry what is stated once: its recipients and systems, and the general security measures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from qedro_core.documents.settings import Settings
from qedro_core.documents.values import with_parts
from qedro_core.documents.words.answers import says_none
from qedro_core.documents.words.lists import letters_only
from qedro_core.documents.words.party_names import has_name, likely_name
from qedro_core.documents.words.transfers import fault_of, may_be_to, third_countries_in
from qedro_core.model.findings import Subject
from qedro_core.model.identity import shown_names
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Transfer
from qedro_core.record.details.known import AllKnown, Known
from qedro_core.record.details.use import Use, host_of, is_among_hosts
from qedro_core.record.entry import Destination, Entry


def with_details(entries: Sequence[Entry], known: AllKnown, settings: Settings) -> list[Entry]:
    readers: dict[str, set[str]] = defaultdict(set)
    for entry in (entry for entry in entries if entry.controller and not entry.has_ended):
        for dataset in (name for runs in entry.jobs for name in runs.reads):
            readers[dataset].add(entry.controller or "")
    listed = (known.as_listed(own, None) for own in known.all("recipient") if own.is_kept)
    own_hosts = tuple(host for use in listed if use.role == "internal" for host in use.hosts)

    def completed(entry: Entry) -> Entry:
        recipients, systems = tuple(known.uses_in(entry, "recipient")), tuple(known.uses_in(entry, "system"))
        controller = settings.controllers.get(entry.controller or "", settings.controller)
        added = tuple(dict.fromkeys(_transfers_to(recipients, entry)))
        shown = Statements((*entry.shown, *added)) if added else entry.shown
        return replace(
            entry,
            merged=entry.merged._replace(shown=shown),
            recipients=recipients,
            systems=systems,
            transfers_to_recipients=tuple(own.value for own in added),
            has_general_measures=entry.is_ours and bool(controller.security_measures),
            without_recipient=(
                *_hosts_without(recipients, entry, own_hosts),
                *_readers_without(recipients, entry, readers, settings),
                *_providers_without(recipients, systems, entry, known),
                *_roles_without(recipients, entry, known),
            ),
        )

    return list(map(completed, entries))


def _transfers_to(recipients: Sequence[Use], entry: Entry) -> Iterator[Statement]:
    """A safeguard says that there is a transfer. An entry that says "none" keeps that, and is asked."""
    for use in () if entry.shown.says_none("transfers") else recipients:
        country, safeguard = use.details.get("country", ""), use.details.get("safeguard", "")
        if not (safeguard and (abroad := {*third_countries_in(country)})) or says_none(safeguard):
            continue
        if not any(
            abroad <= {*third_countries_in(own.country)}
            and not fault_of(own.parts, use.names)
            and may_be_to(own.parts, use.names)
            for own in entry.shown.typed("transfers", Transfer)
        ):
            parts = {"country": country, "recipient": use.name, "safeguard": safeguard}
            yield Statement(
                subject=Subject("recipient", use.name),
                field="transfers",
                value=with_parts("transfers", parts),
                route="config",
            )


def _hosts_without(
    recipients: Sequence[Use], entry: Entry, own_hosts: tuple[str, ...]
) -> Iterator[Destination]:
    hosts = (*own_hosts, *(host for use in recipients for host in use.hosts))
    sent: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for place, runs, dataset in entry.sent_outside:
        host = host_of(place)
        is_quoted = "." in host and any(has_name(use.written.text, host) for use in recipients)
        if not (is_quoted or is_among_hosts(place, hosts)):
            sent[place].append((runs.job, dataset))
    return (_destination("host", place, pairs) for place, pairs in sorted(sent.items()))


def _readers_without(
    recipients: Sequence[Use], entry: Entry, readers: dict[str, set[str]], settings: Settings
) -> Iterator[Destination]:
    """A dataset belongs to the legal entity whose job writes it."""
    personal = {dataset.name for dataset in entry.datasets if not dataset.holds_no_personal_data}
    read: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for runs in entry.jobs if entry.controller else ():
        for dataset in personal.intersection(runs.writes):
            for entity in readers.get(dataset, set()) - {entry.controller}:
                read[entity].append((runs.job, dataset))
    # The client of a processor gets its own data back.
    names = [*(name for use in recipients for name in use.names), *entry.shown.texts("on_behalf_of")]
    named = {letters_only(likely_name(piece)) for name in names for piece in (name, *name.split(","))}
    for entity, pairs in sorted(read.items()):
        name = settings.controllers[entity].name or entity
        if letters_only(likely_name(name)) not in named:
            yield _destination("entity", name, pairs)


def _providers_without(
    recipients: Sequence[Use], systems: Sequence[Use], entry: Entry, known: AllKnown
) -> Iterable[Destination]:
    """Only those that are known to get data. Any other may merely have written the software."""
    named = {own.key for use in recipients for own in (use, *use.may_mean)}
    found = {}
    for system in (use for use in systems if "provider" in use.details):
        provider = known.find("recipient", system.details["provider"])
        use = known.as_listed(provider, entry.controller) if provider else None
        if use and use.role != "internal" and use.key not in named:
            found[use.key] = Destination("provider", use.name, system=system.name)
    return found.values()


def _roles_without(recipients: Sequence[Use], entry: Entry, known: AllKnown) -> Iterable[Destination]:
    """The recipients for which a database's role reads."""
    named = {own.key for use in recipients for own in (use, *use.may_mean)}
    found = {}
    for reader in entry.readers:
        for name in (own.text for own in reader.explanations if own.why == "recipient"):
            use = known.as_listed(known.find("recipient", name) or Known("recipient", name), entry.controller)
            if use.role != "internal" and use.key not in named:
                found[use.key] = Destination(
                    "reader", use.name, datasets=shown_names(reader.tables), role=reader.role.name
                )
    return found.values()


def _destination(kind: Literal["host", "entity"], name: str, pairs: list[tuple[str, str]]) -> Destination:
    jobs, datasets = (tuple(sorted(set(names))) for names in zip(*pairs, strict=True))
    return Destination(kind, name, jobs, datasets)

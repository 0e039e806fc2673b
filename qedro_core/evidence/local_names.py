"""Tells apart the datasets that share a name which means something only where the job ran.

Such a name has no host and no absolute path. It is left as it is unless two places use it. Each place then
gets its own namespace, such as `duckdb://shop.duckdb (billing)`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from qedro_core.evidence import ledger as columns
from qedro_core.evidence.dataset_names import LocalName
from qedro_core.evidence.ledger import DatasetRole, Facets, Ledger, facts_of
from qedro_core.evidence.profiles import Profiles
from qedro_core.model.dataset_keys import Key, dataset_key, is_in_memory, is_local, split_part
from qedro_core.model.facts import Lifecycle, Node
from qedro_core.model.groups import Groups
from qedro_core.model.identity import Name


class _Use(NamedTuple):
    role: DatasetRole
    key: Key
    replaces_in_memory: bool


class _Event(NamedTuple):
    row: int
    namespace: str
    job: str
    uses: list[_Use]


class _Place(NamedTuple):
    namespace: str
    """Of the job."""
    label: str


def with_local_names_apart(
    ledger: Ledger, profiles: Profiles, until: int | None
) -> tuple[Ledger, dict[Name, LocalName]]:
    """Another ledger if a name had to change, and each new name with the one that the events used."""
    places = _places(list(_events(ledger, profiles, until)))
    of_keys: dict[Key, set[_Place]] = defaultdict(set)
    for own in places.values():
        for key, place in own.items():
            of_keys[key].add(place)
    shared = {key: sorted(own) for key, own in of_keys.items() if len(own) > 1}
    if not shared:
        return ledger, {}
    changed, renamed = ledger.copy(), {}

    def name_at(place: _Place | None, name: Name) -> Name:
        if place is None:
            return name
        new = Name(f"{name.namespace} ({place.label})", name.name)
        renamed[new] = LocalName(name, place.namespace)
        return new

    @cache
    def number_for(number: int, own: tuple[tuple[Key, _Place], ...], column: int) -> int:
        value = (profiles.datasets if column == columns.DATASETS else profiles.facets)(number)
        return changed.number_of(_with_names(value, lambda name: name_at(dict(own).get(_key(name)), name)))

    @cache
    def for_every_place(number: int) -> int:
        """An event with no job may be about any of them."""
        return changed.number_of(
            [
                (role, name_at(place, name), facets)
                for role, name, facets in profiles.datasets(number)
                for place in shared.get(_key(name), [None])
            ]
        )

    rows = changed.event_rows
    for row, own in places.items():
        start, of_shared = row * columns.WIDTH, tuple(item for item in own.items() if item[0] in shared)
        if not own:
            rows[start + columns.DATASETS] = for_every_place(rows[start + columns.DATASETS])
        for column in (columns.DATASETS, columns.JOB_FACETS) if of_shared else ():
            rows[start + column] = number_for(rows[start + column], of_shared, column)
    return changed, renamed


def _key(name: Name) -> Key:
    return dataset_key(split_part(name)[0])


def _events(ledger: Ledger, profiles: Profiles, until: int | None) -> Iterator[_Event]:
    """Those that use a local name, in the order of time."""
    numbers = ledger.column(columns.DATASETS)
    uses = {
        number: found
        for number in set(numbers)
        if (
            found := [
                _Use(role, _key(name), role == "write" and is_in_memory(name) and _replaces(facets))
                for role, name, facets in profiles.datasets(number)
                if is_local(name)
            ]
        )
    }
    if not uses:
        return
    times, jobs, job_facets = map(ledger.column, (columns.TIME, columns.JOB, columns.JOB_FACETS))
    rows = [
        row for row, number in enumerate(numbers) if number in uses and (until is None or times[row] <= until)
    ]
    nodes = {
        number: fact.name
        for number in {job_facets[row] for row in rows}
        for fact in facts_of(profiles.facets(number))
        if type(fact) is Node
    }
    # A scheduler and the tool that it runs report one node under two namespaces.
    namespaces: Groups[str] = Groups()
    first_namespace: dict[str, str] = {}
    for number, node in sorted(
        {(jobs[row], nodes[job_facets[row]]) for row in rows if job_facets[row] in nodes}
    ):
        namespace = profiles.name(number).namespace
        namespaces.join(namespace, first_namespace.setdefault(node, namespace))
    in_groups = sorted({job.namespace for row in rows if (job := profiles.name(jobs[row]))}, reverse=True)
    shown = {namespaces.leader(namespace): namespace for namespace in in_groups}
    for row in sorted(rows, key=lambda row: (times[row], profiles.name(jobs[row]) or ())):
        if job := profiles.name(jobs[row]):
            name = nodes.get(job_facets[row], job.name)
            yield _Event(row, shown[namespaces.leader(job.namespace)], name, uses[numbers[row]])
        else:
            yield _Event(row, "", "", [])


def _replaces(facets: Facets) -> bool:
    return any(
        type(fact) is Lifecycle and fact.change in ("CREATE", "OVERWRITE") for fact in facts_of(facets)
    )


def _places(events: list[_Event]) -> dict[int, dict[Key, _Place]]:
    """For each row. A table in memory that several jobs make afresh belongs to the one that made it last."""
    makers: dict[tuple[str, Key], set[str]] = defaultdict(set)
    readers: dict[tuple[str, Key], set[str]] = defaultdict(set)
    for event in events:
        for use in event.uses:
            if use.replaces_in_memory or use.role == "read":
                (makers if use.replaces_in_memory else readers)[event.namespace, use.key].add(event.job)
    makers = {table: jobs - readers[table] for table, jobs in makers.items()}
    made_by: dict[tuple[str, Key], str] = {}
    places: dict[int, dict[Key, _Place]] = {}
    for row, namespace, job, uses in events:
        places[row] = {}
        for use in uses:
            if job in (own := makers.get((namespace, use.key), ())) and len(own) > 1:
                made_by[namespace, use.key] = f"{namespace}/{job}"
            places[row][use.key] = _Place(namespace, made_by.get((namespace, use.key), namespace))
    return places


def _with_names(value: Any, new: Callable[[Name], Name]) -> Any:
    if isinstance(value, Name):
        return new(value)
    if isinstance(value, Struct):
        return type(value)(*(_with_names(member, new) for member in astuple(value)))
    return tuple(_with_names(member, new) for member in value) if isinstance(value, tuple) else value

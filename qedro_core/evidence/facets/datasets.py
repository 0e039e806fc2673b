"""Reads what facets say about a dataset: its other names, what was done to it, and what fed it."""

from collections.abc import Iterator

from qedro_core.evidence.facets.members import (
    Facet,
    content,
    entries,
    member,
    name_in,
    text_of,
    under,
)
from qedro_core.model.facts import (
    Alias,
    CarriedOver,
    ColumnSources,
    DatasetType,
    DatasetVersion,
    FacetReader,
    Fact,
    Flow,
    JobInputs,
    Lifecycle,
    Subset,
    Unreadable,
)
from qedro_core.model.identity import Name
from qedro_core.sources.archives import CARRIED_OVER
from qedro_core.wording import translatable


def read_lifecycle(facet: Facet) -> Iterator[Fact]:
    if change := text_of(facet.get("lifecycleStateChange")):
        yield Lifecycle(change.upper(), name_in(facet.get("previousIdentifier")))


def read_symlinks(facet: Facet) -> Iterator[Fact]:
    for entry in content(facet, "identifiers"):
        if name := name_in(entry):
            yield Alias(name, (text_of(member(entry, "type")) or "").upper())
        else:
            yield (
                entry
                if isinstance(entry, Unreadable)
                else Unreadable(translatable("a symlink has no namespace or name"))
            )


def read_job_lineage(facet: Facet) -> Iterator[Fact]:
    for entry in entries(facet, "entries"):
        if target := _dataset(entry):
            yield from _flow(target, entry)
        elif sources := tuple(name for item in entries(entry, "inputs") if (name := _dataset(item))):
            yield JobInputs(name_in(entry), sources)


def read_dataset_lineage(facet: Facet) -> Iterator[Fact]:
    return _flow(None, facet)


def _dataset(entry: object) -> Name | None:
    return name_in(entry) if member(entry, "type") != "JOB" else None


def _flow(target: Name | None, entry: object) -> Iterator[Fact]:
    columns = member(entry, "fields")
    holders = [entry, *(columns.values() if isinstance(columns, dict) else ())]
    inputs = [item for holder in holders for item in entries(holder, "inputs")]
    sources = [name for item in inputs if (name := _dataset(item))]
    if sources or target:
        yield Flow(target, tuple(dict.fromkeys(sources)), exact=0 < len(sources) == len(inputs))


def read_column_lineage(facet: Facet) -> Iterator[Fact]:
    columns = facet.get("fields")
    inputs = [
        item
        for column in (columns.values() if isinstance(columns, dict) else ())
        for item in entries(column, "inputFields")
    ]
    named = filter(None, map(name_in, (*inputs, *entries(facet, "dataset"))))
    # dbt pastes an ephemeral model into the query under this prefix. No such table exists.
    sources = dict.fromkeys(name for name in named if "__dbt__cte__" not in name.name.lower())
    if sources:
        yield ColumnSources(tuple(sources))


def read_dataset_type(facet: Facet) -> Iterator[Fact]:
    if kind := text_of(facet.get("datasetType")):
        materialized = "MATERIALI" in (text_of(facet.get("subType")) or "").upper()
        yield DatasetType(is_view=kind.upper() == "VIEW" and not materialized)


def read_version(facet: Facet) -> Iterator[Fact]:
    if version := text_of(facet.get("datasetVersion")):
        yield DatasetVersion(version)


def read_subset(facet: Facet) -> Iterator[Fact]:
    """Other conditions than locations and partitions compare values, which may be personal data."""
    condition = facet.get("outputCondition")
    if condition is None:
        return
    locations = member(condition, "locations")
    paths = [text_of(location) for location in locations] if isinstance(locations, list) else []
    for partition in entries(condition, "partitions"):
        dimensions = member(partition, "dimensions")
        named = (
            [f"{key}={value}" for key, value in dimensions.items()] if isinstance(dimensions, dict) else []
        )
        paths.append("/".join(named) or text_of(member(partition, "identifier")))
    yield Subset(tuple(filter(None, paths)) if all(paths) else ())


def read_carried_over(facet: Facet) -> Iterator[Fact]:
    if sender := text_of(facet.get("sender")):
        yield CarriedOver(sender)


_NAME = ("namespace", "name")
_INPUTS = (*under("inputs", *_NAME, "type"), *under("fields.*.inputs", *_NAME, "type"))
READERS = [
    FacetReader("job", "lineage", read_job_lineage, needs=under("entries", *_NAME, "type", *_INPUTS)),
    FacetReader("dataset", "symlinks", read_symlinks, needs=under("identifiers", *_NAME, "type")),
    FacetReader(
        "dataset",
        "lifecycleStateChange",
        read_lifecycle,
        needs=("lifecycleStateChange", *under("previousIdentifier", *_NAME)),
    ),
    FacetReader("dataset", "lineage", read_dataset_lineage, needs=_INPUTS),
    FacetReader(
        "dataset",
        "columnLineage",
        read_column_lineage,
        needs=(*under("fields.*.inputFields", *_NAME), *under("dataset", *_NAME, "field")),
    ),
    FacetReader("dataset", CARRIED_OVER, read_carried_over, needs=("sender",)),
    FacetReader("dataset", "datasetType", read_dataset_type, needs=("datasetType", "subType")),
    FacetReader("dataset", "version", read_version, needs=("datasetVersion",)),
    FacetReader(
        "dataset",
        "subset",
        read_subset,
        needs=under("outputCondition", "type", "locations", "partitions.dimensions", "partitions.identifier"),
    ),
]

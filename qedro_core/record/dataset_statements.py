"""The statements that tags and catalogues make about datasets."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from qedro_core.documents.catalogs import Catalog, namespace_fits
from qedro_core.documents.tag_meanings import TagMeanings
from qedro_core.documents.values import value_of, values_in_tag
from qedro_core.evidence.history import History
from qedro_core.evidence.tags import TagUsage
from qedro_core.model.facts import Tag
from qedro_core.model.findings import Subject
from qedro_core.model.identity import Name
from qedro_core.model.origins import Origin
from qedro_core.model.statements import Statement
from qedro_core.model.times import moment, optional_moment
from qedro_core.model.values import Value
from qedro_core.record.surveys.patterns import endings_of


class TagsRead(NamedTuple):
    statements: list[Statement]
    unused: set[str]
    """The tags that classify nothing."""
    meanings: set[str]
    """Those of `tags:` in the config that were used."""


def read_tags(
    dataset: Name, tags: Mapping[Tag, TagUsage], meanings: TagMeanings, keys: Collection[str]
) -> TagsRead:
    """One statement for each value, however many runs sent it. `keys` are those that classify."""
    subject, read = Subject("dataset", str(dataset)), TagsRead([], set(), set())
    usages: dict[tuple[str, str, str | None], TagUsage] = {}
    for tag, usage in tags.items():
        key = tag.key.lower()
        found = meanings.of(key, tag.value)
        for meaning in found:
            read.meanings.add(meaning.pattern)
            name = f"{tag.key}={tag.value}" if meaning.pattern.endswith("*") else meaning.pattern
            read.statements.extend(
                replace(
                    meant,
                    subject=subject,
                    via=name,
                    column=tag.column,
                    at=moment(usage.last),
                    withdrawn=optional_moment(usage.withdrawn),
                )
                for meant in meaning.statements
            )
        if key not in keys:
            read.unused.update(() if found else [key])
            continue
        if not (texts := values_in_tag(key, tag.value)):
            read.unused.add(f"{key}={tag.value}")
        for text in texts:
            other = usages.setdefault((key, text, tag.column), usage)
            if other is not usage:
                later = max(other, usage, key=lambda candidate: candidate.last)
                usages[key, text, tag.column] = TagUsage(later.last, other.by | usage.by, later.withdrawn)
    read.statements.extend(
        Statement(
            subject=subject,
            field=key,
            value=value_of(key, text),
            origin=Origin.FACET,
            route="event",
            place=min(usage.by),
            by=tuple(sorted(usage.by)),
            at=moment(usage.last),
            column=column,
            withdrawn=optional_moment(usage.withdrawn),
        )
        for (key, text, column), usage in usages.items()
    )
    return read


class CatalogsRead(NamedTuple):
    statements: dict[Name, list[Statement]]
    unmapped_labels: set[str]
    unmatched_tables: set[str]
    meanings: set[str]
    """Those of `tags:` in the config that were used."""


def read_catalogs(
    catalogs: Sequence[Catalog], history: History, meanings: TagMeanings, keys: Collection[str]
) -> CatalogsRead:
    read = CatalogsRead(defaultdict(list), set(), set(), set())
    if not catalogs:
        return read
    names, in_view = history.names, history.datasets | history.surveys.tables.keys()
    namespaces = {name.namespace for dataset in in_view for name in names.spellings[dataset]}

    @cache
    def fitting(pattern: str | None) -> list[str]:
        return [namespace for namespace in namespaces if namespace_fits(namespace, pattern)]

    @cache
    def datasets_named(table: str, pattern: str | None) -> set[Name]:
        exact = [pattern] if pattern and "*" not in pattern else []
        found = (names.find(Name(namespace, table)) for namespace in exact or fitting(pattern))
        return {dataset for dataset in found if dataset and dataset in in_view}

    by_ending: dict[str, set[tuple[str, Name]]] = defaultdict(set)
    for dataset in in_view if any(catalog.is_csv for catalog in catalogs) else ():
        for spelling in names.spellings[dataset]:
            for ending in endings_of(spelling.name):
                by_ending[ending].add((spelling.namespace, dataset))

    def as_typed(table: str, pattern: str | None) -> set[Name]:
        """In any letter case, and perhaps without its database and schema."""
        return {
            name for system, name in by_ending.get(endings_of(table)[0], ()) if system in fitting(pattern)
        }

    for catalog in catalogs:
        for label, table, column, namespace in catalog.labels:
            values = _meaning_of(label, catalog, keys)
            tags = meanings.of_label(label) if catalog.is_csv and label not in catalog.terms else []
            values += ((said.field, said.value) for tag in tags for said in tag.statements)
            read.meanings.update(tag.pattern for tag in tags)
            if not (values or tags) and label not in catalog.terms:
                read.unmapped_labels.add(label)
            # Without a namespace, a name that two systems share identifies neither.
            matches = datasets_named(table or "", namespace)
            if catalog.is_csv and not matches:
                matches = as_typed(table or "", namespace)
            if len(matches) != 1:
                read.unmatched_tables.add(str(Name(namespace or "", table or "")))
                continue
            read.statements[min(matches)] += (
                Statement(
                    subject=Subject("dataset", str(min(matches))),
                    field=key,
                    value=value,
                    origin=Origin.CATALOG,
                    route="catalog",
                    via=catalog.name,
                    place=str(catalog.files[0]),
                    column=column,
                )
                for key, value in dict.fromkeys(values)
            )
    return read


def _meaning_of(label: str, catalog: Catalog, keys: Collection[str]) -> list[tuple[str, Value]]:
    if label in catalog.terms:
        return [(key, value) for key, meant in (catalog.terms[label] or {}).items() for value in meant.values]
    key, _, text = label.partition("=")
    return [(key.lower(), value_of(key.lower(), text))] if text and key.lower() in keys else []

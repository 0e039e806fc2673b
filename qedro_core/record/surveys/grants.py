"""Which roles can read some datasets, directly or through a view."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from qedro_core.evidence.surveys import Access, Surveys
from qedro_core.model.identity import Name, in_order
from qedro_core.model.walks import reached

EVERYTHING = "*"
# A role that can read all of a larger schema is noted with the schema, and not with each of its tables.
_MOST_TABLES_NAMED = 50


class Readable(NamedTuple):
    """Tables of one schema, which the same roles can read in the same way."""

    access: Access
    schema: str
    tables: tuple[Name, ...]
    columns: tuple[str, ...]
    """Empty for all of them."""
    through: Name | None = None
    """The role that holds the right, where this is what one of its members can read."""


def passed_on_by(holder: Name, readable: Iterable[Readable]) -> list[Readable]:
    return [own._replace(through=holder) for own in readable if own.access.how in ("grant", "everything")]


class Grants:
    def __init__(self, surveys: Surveys) -> None:
        self.surveys = surveys

    def with_views(self, datasets: Iterable[Name], counts: Callable[[Name], object] = bool) -> list[Name]:
        """A view that does not count passes nothing on."""
        views_of = self.surveys.views_of
        return reached(filter(counts, datasets), lambda name: filter(counts, views_of.get(name, ())))

    def on(self, datasets: Iterable[Name]) -> dict[Name, list[Readable]]:
        """By role, also what it was only seen to do."""
        alike: dict[tuple[Access, str], list[Name]] = defaultdict(list)
        for name in datasets:
            if table := self.surveys.tables.get(name):
                for access in table.access:
                    alike[access, table.schema].append(name)
        by_role: dict[Name, list[Readable]] = defaultdict(list)
        for (access, schema), tables in alike.items():
            readable = Readable(access, schema, tuple(tables), access.columns)
            for role in access.roles:
                by_role[role].append(readable)
        return {role: by_role[role] for role in sorted(by_role, key=in_order)}

    def in_words(self, role: Name, readable: Iterable[Readable]) -> list[str]:
        """A text for each table or column. Approvals and decisions keep these."""
        texts = {text for own in readable for text in self._texts(own.through or role, own)}
        return [EVERYTHING] if EVERYTHING in texts else sorted(texts)

    def _texts(self, role: Name, readable: Readable) -> Iterator[str]:
        access, schema, tables, columns, _ = readable
        if access.how == "everything":
            yield EVERYTHING
        elif (role, schema) in self._whole_schemas:
            yield whole_schema(schema)
        else:
            for table in tables:
                yield from texts_for(self.surveys.tables[table].name, columns)

    @cached_property
    def _whole_schemas(self) -> set[tuple[Name, str]]:
        tables = self.surveys.tables
        sizes = Counter(table.schema for table in tables.values())
        large = (name for name, table in tables.items() if sizes[table.schema] > _MOST_TABLES_NAMED)
        whole = set()
        for role, readable in self.on(large).items():
            granted: dict[str, set[Name]] = defaultdict(set)
            for own in (own for own in readable if own.access.how == "grant" and not own.access.columns):
                granted[own.schema].update(own.tables)
            whole |= {(role, schema) for schema, names in granted.items() if len(names) == sizes[schema]}
        return whole


def whole_schema(schema: str) -> str:
    return f"{schema}.*"


def texts_for(table: str, columns: Iterable[str]) -> list[str]:
    return [f"{table} ({column})" for column in columns] or [table]


def texts_that_include(text: str) -> set[str]:
    """For `bi: crm.people (ssn)`: itself, and those for its table, its schema and everything."""
    table = text.rpartition(" (")[0] if text.endswith(")") else text
    return {text, table, whole_schema(table.rpartition(".")[0]), f"{text.partition(': ')[0]}: {EVERYTHING}"}

"""Reads the tables, views and foreign keys of any database that SQLAlchemy knows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace
from sqlalchemy import inspect, text
from sqlalchemy.engine import Connection
from sqlalchemy.exc import DBAPIError

from qedro_core.model.passwords import without_passwords
from qedro_core.model.survey import ForeignKey, SurveyColumn, Table, TableKind, UnseenPart
from qedro_core.sources.survey.catalogue import Catalogue
from qedro_core.sources.survey.queries import NameParts, tables_in

T = TypeVar("T")

_MYSQL = ("mysql", "mariadb")
_OF_THE_SYSTEM = ("information_schema", "performance_schema", "pg_catalog", "mysql", "sys")
# SQLAlchemy asks MySQL for a view's definition first, which needs the right to read the view.
_MYSQL_COLUMNS = text(
    "SELECT column_name, data_type, column_comment FROM information_schema.columns "
    "WHERE table_schema = :schema AND table_name = :name ORDER BY ordinal_position"
)


class Reflection:
    def __init__(self, connection: Connection, catalogue: Catalogue) -> None:
        self._connection, self._catalogue, self._inspector = connection, catalogue, inspect(connection)
        self._kind, database = connection.dialect.name, connection.engine.url.database or ""
        self._database = Path(database).stem if self._kind == "duckdb" else database.partition("/")[0]
        self._sources: dict[str, set[NameParts]] = {}
        self._errors: list[Exception] = []

    def read(self) -> Iterator[None]:
        """It yields after each answer of the database."""
        catalogue, inspector = self._catalogue, self._inspector
        catalogue.could_not_see("readers")
        if self._kind not in ("sqlite", "duckdb"):
            catalogue.could_not_see("tables")
        listings: dict[TableKind, str] = {
            "table": "get_table_names",
            "view": "get_view_names",
            "materialized view": "get_materialized_view_names",
        }
        for schema in self._schemas():
            kinds: dict[str, TableKind] = {}
            for kind, method in listings.items():
                if hasattr(inspector, method):  # SQLAlchemy 1.4 lacks the last.
                    names = self._asked(
                        getattr(inspector, method), (schema,), "schemas", self._prefix(schema)
                    )
                    kinds |= dict.fromkeys(names or (), kind)
                    yield
            for name, kind in kinds.items():
                catalogue.tables.append(self._table(schema, name, kind))
                # It would keep all that it has seen.
                inspector.info_cache.clear()
                yield
        if self._errors and not catalogue.tables:
            raise self._errors[0]
        self._find_sources()

    def _schemas(self) -> list[str]:
        if self._kind in _MYSQL and self._database:
            return [self._database]
        names = self._inspector.get_schema_names()
        return [name for name in names if name.rpartition(".")[2].lower() not in _OF_THE_SYSTEM]

    def _asked(
        self, ask: Callable[..., T], arguments: tuple[str, ...], what: UnseenPart, name: str
    ) -> T | None:
        """None if the database has no such thing, or does not show it."""
        try:
            return ask(*arguments)
        except NotImplementedError:
            return None
        except Exception as error:  # Each dialect has errors of its own.
            if isinstance(error, DBAPIError) and error.connection_invalidated:
                raise
            self._catalogue.could_not_see(what, name)
            self._errors = self._errors or [error]
            return None

    def _prefix(self, schema: str) -> str:
        """The part of a table's name in OpenLineage that stands before its own."""
        url = self._connection.engine.url
        database = (url.host or "") if self._kind == "bigquery" else self._database
        is_whole = self._kind in (*_MYSQL, "sqlite") or "." in schema or not database
        return self._quoted(schema) if is_whole else f"{database}.{self._quoted(schema)}"

    def _quoted(self, name: str) -> str:
        """Where a store folds names, SQLAlchemy gives a folded one in lower case, and others as they are."""
        folds = getattr(self._connection.dialect, "requires_name_normalize", False)
        return f'"{name}"' if folds and name != name.lower() else name

    def _table(self, schema: str, name: str, kind: TableKind) -> Table:
        inspector, prefix = self._inspector, self._prefix(schema)
        whole_name, place = f"{prefix}.{self._quoted(name)}", (name, schema)
        columns = self._asked(self._columns, place, "columns", whole_name)
        if columns == []:
            self._catalogue.could_not_see("columns", whole_name)
        comment = keys = None
        if kind != "table":
            self._read_definition(place, whole_name)
        else:
            keys = self._asked(inspector.get_foreign_keys, place, "foreign-keys", whole_name)
        if kind == "table" or self._kind not in _MYSQL:
            comment = self._asked(inspector.get_table_comment, place, "comments", whole_name)
        return Table(
            whole_name,
            prefix,
            kind,
            comment=without_passwords((comment and comment.get("text")) or ""),
            foreign_keys=tuple(
                ForeignKey(
                    tuple(key["constrained_columns"]),
                    f"{self._prefix(key['referred_schema'] or schema)}.{self._quoted(key['referred_table'])}",
                )
                for key in keys or ()
            ),
            columns=tuple(columns or ()),
        )

    def _columns(self, name: str, schema: str) -> list[SurveyColumn]:
        rows: Any
        if self._kind in _MYSQL:
            rows = self._connection.execute(_MYSQL_COLUMNS, {"schema": schema, "name": name})
        else:
            found = self._inspector.get_columns(name, schema)
            # The type itself would print the values that an enumeration allows.
            rows = ((own["name"], type(own["type"]).__name__, own.get("comment")) for own in found)
        return [
            SurveyColumn(column, re.sub("^nulltype$", "", kind.lower()), without_passwords(comment or ""))
            for column, kind, comment in rows
        ]

    def _read_definition(self, place: tuple[str, str], view: str) -> None:
        definition = self._asked(self._inspector.get_view_definition, place, "made-from", view)
        named = tables_in(str(definition), self._kind) if definition else None
        self._sources[view] = named.reads if named else set()
        # SQLite has no stored functions, and those of its extensions read only what they are given.
        if not named or (self._kind != "sqlite" and (named.has_table_function or named.functions)):
            self._catalogue.could_not_see("made-from", view)

    def _find_sources(self) -> None:
        tables, by_letters = self._catalogue.tables, defaultdict(list)
        for table in tables:
            by_letters[table.name.replace('"', "").lower()].append(table.name)

        def named(written: NameParts, schema: str) -> list[str]:
            """What a name leaves out is the view's own schema and database."""
            name = ".".join((*schema.split(".")[: max(0, schema.count(".") + 2 - len(written))], *written))
            alike = by_letters.get(name.replace('"', "").lower(), [name])
            return [name] if name in alike else alike

        for place, table in enumerate(tables):
            if sources := self._sources.get(table.name):
                found = {name for written in sources for name in named(written, table.schema)}
                tables[place] = replace(table, made_from=tuple(sorted(found - {table.name})))

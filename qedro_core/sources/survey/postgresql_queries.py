"""Finds in `pg_stat_statements` which role did read or write which table.

It keeps the literals of some statements, passwords among them. So only the catalogue's names are taken.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Literal

from sqlalchemy import text
from sqlalchemy.engine import Connection
from sqlalchemy.exc import DBAPIError

from qedro_core.model.survey import SeenUse
from qedro_core.sources.survey.catalogue import Catalogue
from qedro_core.sources.survey.queries import tables_in

_SCHEMA = """
    SELECT quote_ident(nspname) FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
    WHERE extname = 'pg_stat_statements'"""
_STATEMENTS = """
    SELECT DISTINCT userid, query FROM {schema}.pg_stat_statements
    WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())"""
_NOT_SHOWN = "<insufficient privilege>"
_COMMENTS = re.compile(r"(?:\s+|--[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_MAY_READ_OR_WRITE = re.compile(
    r"(?:\(|(?:select|with|insert|update|delete|merge|copy|truncate|table|do|call|execute|prepare|refresh)\b)"
    r"|create\s(?:\w+\s+){0,3}(?:table|materialized)\s.*\bas\b",
    re.IGNORECASE | re.DOTALL,
)
# The parser does not know a cursor, which many tools read through.
_CURSOR = re.compile(r"declare\s.*?\bcursor\b.*?\bfor\s+", re.IGNORECASE | re.DOTALL)


def read_statistics(
    connection: Connection,
    tables: Mapping[tuple[str, str], str],
    roles: Mapping[int, str],
    catalogue: Catalogue,
) -> Iterator[None]:
    """`tables` has each table's whole name by its schema and its own name. `roles` are by their numbers."""
    statements = _statements(connection)
    if statements is None:
        catalogue.could_not_see("queries")
        return
    by_own_name: dict[str, set[str]] = defaultdict(set)
    for (_, own_name), name in tables.items():
        by_own_name[own_name].add(name)
    used: dict[tuple[str, Literal["read", "write"]], set[str]] = defaultdict(set)
    parsed = cache(lambda query: tables_in(query, "postgresql"))
    for number, query in statements:
        yield
        if query in (None, _NOT_SHOWN):
            catalogue.could_not_see("hidden-queries", *filter(None, [roles.get(number)]))
        elif number in roles and (query := _on_rows(query)):
            if not (named := parsed(query)):
                catalogue.could_not_see("unparsed-queries", roles[number], count=1)
                continue
            actions: dict[Literal["read", "write"], set[tuple[str, ...]]]
            actions = {"read": named.reads, "write": named.writes}
            for action, written in ((action, own) for action, names in actions.items() for own in names):
                in_schema = tables.get((written[-2], written[-1])) if written[1:] else None
                found = {in_schema} if in_schema else set() if written[1:] else by_own_name[written[0]]
                if len(found) > 1:
                    catalogue.could_not_see("ambiguous-names", written[0])
                elif found:
                    used[roles[number], action] |= found
    catalogue.uses += (SeenUse(role, action, tuple(sorted(names))) for (role, action), names in used.items())


def _statements(connection: Connection) -> Any:
    """None if the extension is not in this database, or was not loaded when the server started."""
    if not (schema := connection.execute(text(_SCHEMA)).scalar()):
        return None
    try:
        with connection.begin_nested():
            return connection.execute(text(_STATEMENTS.format(schema=schema.replace(":", r"\:")))).fetchall()
    except DBAPIError as error:
        if error.connection_invalidated:
            raise
        return None


def _on_rows(statement: str) -> str | None:
    """The statement, or the query of a cursor. None for one such as GRANT or COMMIT, which touches no row."""
    if comments := _COMMENTS.match(statement):
        statement = statement[comments.end() :]
    if cursor := _CURSOR.match(statement):
        return statement[cursor.end() :]
    return statement if _MAY_READ_OR_WRITE.match(statement) else None

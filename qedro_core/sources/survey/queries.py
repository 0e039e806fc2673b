"""Finds the tables that a query names. Nothing else of its text leaves this module."""

import logging
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

_DIALECTS = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "awsathena": "athena"}
_CHANGE_ROWS = (exp.Insert, exp.Update, exp.Delete, exp.Merge)
_MOST_CHARACTERS = 1 << 20

NameParts = tuple[str, ...]
"""A table's name as the query has it, after its database and schema where it gives those."""


class TablesInQuery(NamedTuple):
    reads: set[NameParts]
    writes: set[NameParts]
    functions: set[str]
    """Those that the parser does not know. They may read tables of their own."""
    has_table_function: bool


def tables_in(query: str, database_kind: str) -> TablesInQuery | None:
    """None if the query cannot be understood."""
    name = _DIALECTS.get(database_kind, database_kind)
    dialect = name if sqlglot.Dialect.get(name) else None
    # The parser logs what it does not understand, with the literals in it.
    logging.getLogger("sqlglot").disabled = True
    try:
        statements = sqlglot.parse(query, dialect=dialect) if len(query) < _MOST_CHARACTERS else []
        trees = [normalize_identifiers(tree, dialect=dialect) for tree in statements if tree]
    except Exception:  # It raises more than its own errors, and each quotes the query.
        return None
    if not trees or any(tree.find(exp.Command) for tree in trees):
        return None
    tables = [table for tree in trees for table in tree.find_all(exp.Table)]
    named = TablesInQuery(
        set(),
        set(),
        {call.name.lower() for tree in trees for call in tree.find_all(exp.Anonymous)},
        any(isinstance(table.this, exp.Anonymous) for table in tables),
    )
    for table in tables:
        if isinstance(table.this, exp.Identifier) and not _is_part_of_a_with(table):
            written = tuple(part.name for part in table.parts)
            if is_target := _is_target(table):
                named.writes.add(written)
            if not is_target or (table.parent and table.parent.args.get("returning")):
                named.reads.add(written)
    return named


def _is_target(table: exp.Table) -> bool:
    # A list of columns wraps the table that it belongs to.
    node = table.parent if isinstance(table.parent, exp.Schema) else table
    statement = node.parent
    if isinstance(statement, exp.Copy):
        return bool(statement.args.get("kind"))  # It is true for FROM.
    return isinstance(statement, exp.TruncateTable | exp.Into) or (
        isinstance(statement, (*_CHANGE_ROWS, exp.Create)) and statement.this is node
    )


def _is_part_of_a_with(table: exp.Table) -> bool:
    """In `WITH people AS (SELECT * FROM people)`, the second name still means the table."""
    if table.db or _is_target(table):
        return False
    node: exp.Expr = table
    while parent := node.parent:
        if isinstance(parent, exp.With):
            parts = parent.expressions if parent.recursive else parent.expressions[: node.index or 0]
        else:
            parts = [] if isinstance(node, exp.With) else getattr(_with_of(parent), "expressions", [])
        if any(part.alias == table.name for part in parts):
            return True
        node = parent
    return False


def _with_of(node: "exp.Expr") -> exp.With | None:
    return next((member for member in node.args.values() if isinstance(member, exp.With)), None)

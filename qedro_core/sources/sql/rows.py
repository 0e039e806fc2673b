"""Finds a table's event column, and streams it."""

import json
from collections.abc import Generator
from contextlib import closing
from typing import Any

from sqlalchemy import Text, cast, column, false, literal_column, select, table
from sqlalchemy.engine import Connection
from sqlalchemy.sql.elements import quoted_name

from qedro_core.errors import UsageError
from qedro_core.sources.sql.address import TableAddress
from qedro_core.sources.sql.connection import read_only_connection
from qedro_core.sources.sql.waiting import answers_of

_EVENT_COLUMNS = ("event_json", "event")
"""That of the dbt package's table, and that of Marquez's lineage_events."""
_ORDER_COLUMNS = ("event_time", "id")
_POSTGRESQL_JSON_TYPES = (114, 3802)
_ROWS_AT_ONCE = 500


def read_rows(address: TableAddress) -> Generator[bytes, None, None]:
    """The event column of every row. NULL is given as empty."""
    with closing(answers_of(_batches(address), address)) as batches:
        for rows in batches:
            yield from rows


def _batches(address: TableAddress) -> Generator[list[bytes], None, None]:
    with read_only_connection(address) as connection:
        yield []  # Connecting and querying each get the whole timeout.
        query = _query(connection, address)
        with closing(connection.execution_options(stream_results=True).execute(query)) as result:
            for rows in result.partitions(_ROWS_AT_ONCE):
                yield [_as_bytes(row[0]) for row in rows]


def _query(connection: Connection, address: TableAddress) -> Any:
    quote = connection.dialect.identifier_preparer.quote_identifier
    # SQLAlchemy has no place for a database's name, so the parts are quoted here.
    source = table(quoted_name(".".join(map(quote, address.table)), quote=False))
    # Unlike SQLAlchemy's reflection, this is a SELECT on every database, and needs no further right.
    no_rows: Any = select(literal_column("*")).select_from(source).where(false())
    with closing(connection.execute(no_rows)) as result:
        types = {name: type_code for name, type_code, *_ in result.cursor.description}
    name = _first_of((address.column,) if address.column else _EVENT_COLUMNS, list(types))
    if name is None:
        wanted = f"no column '{address.column}'" if address.column else "no column event_json or event"
        raise UsageError(
            f"{address.label} has {wanted}: name the column of events as in #TABLE:COLUMN. "
            f"Its columns are {', '.join(types)}"
        )
    events: Any = column(quoted_name(name, quote=True))
    if connection.dialect.name == "postgresql" and types[name] in _POSTGRESQL_JSON_TYPES:
        # The driver would parse it, which is slow and turns the version 1.10 into 1.1.
        events = cast(events, Text)
    query = select(events).select_from(source)
    # With an order, a row's number in a message leads to the row.
    order = _first_of(_ORDER_COLUMNS, list(types))
    return query.order_by(column(quoted_name(order, quote=True))) if order else query


def _first_of(wanted: tuple[str, ...], names: list[str]) -> str | None:
    """Some warehouses keep names in capitals."""
    for name in wanted:
        if alike := [other for other in names if other.lower() == name.lower()]:
            return name if name in alike else alike[0]
    return None


def _as_bytes(value: object) -> bytes:
    if isinstance(value, str):
        return value.encode("utf-8", "surrogatepass")
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    return b"" if value is None else json.dumps(value, default=str).encode()

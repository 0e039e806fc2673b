"""Adds the columns in `catalog.json`, which `dbt docs generate` writes, to the documented ones."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qedro_core import Notice
from qedro_dbt.history import History
from qedro_dbt.macros import Macros
from qedro_dbt.project import FileError
from qedro_dbt.shapes import Catalog, CatalogTable, read_artifact


def add_columns(path: Path, history: History) -> Iterator[Notice]:
    """Extends each table's `schema` facet in the latest invocation that names the table.

    The catalog says nothing of earlier times. It is no evidence either, so a damaged one costs no mark.
    """
    try:
        catalog = read_artifact(path, Catalog)
    except FileError as error:
        yield Notice("passed-over", str(path), error.reason)
        return
    header = Macros({}, {}).facet_headers()["schema"]
    # By name and not by node, since the catalog may be that of another target.
    waiting = {_name(table): table for table in (catalog.nodes | catalog.sources).values()}
    for invocation in history.latest_first():
        found: set[str] = set()
        for position, (file, number, line) in enumerate(invocation.lines if waiting else ()):
            try:
                event = json.loads(line)
                names = _extend(event, waiting, header)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                continue  # The core reports a damaged event, with its line.
            if names:
                invocation.lines[position] = file, number, json.dumps(event).encode()
                found |= names
        waiting = {name: table for name, table in waiting.items() if name not in found}


def _name(table: CatalogTable) -> str:
    relation = table.metadata
    return ".".join(filter(None, (relation.database, relation.schema, relation.name))).lower()


def _extend(event: dict[str, Any], tables: dict[str, CatalogTable], header: dict[str, str]) -> set[str]:
    """Adds the columns to the event's datasets, and returns the names of the tables that it has."""
    names: set[str] = set()
    if event["job"]["facets"]["jobType"]["jobType"] == "TEST":
        return names
    for dataset in (*event.get("inputs", ()), *event.get("outputs", ())):
        if table := tables.get(name := dataset["name"].lower()):
            names.add(name)
            fields = dataset["facets"].setdefault("schema", header | {"fields": []})["fields"]
            # Snowflake's catalog has the names in capitals.
            documented = {field["name"].lower() for field in fields}
            fields += (
                {"name": column.name} | ({"type": column.type} if column.type else {})
                for column in table.columns.values()
                if column.name.lower() not in documented
            )
    return names

"""BigQuery's policy tags, labelled by their display names in the taxonomy."""

from collections.abc import Iterator, Sequence
from typing import Any

from qedro_core.documents.catalogs import CatalogLabel

_BRANCHES = ("taxonomies", "policyTags", "childPolicyTags")


def read(values: Sequence[Any]) -> Iterator[CatalogLabel]:
    names: dict[str, str] = {}
    tables = []
    for value in values:
        items = value if isinstance(value, list) else [value]
        # `bq show --schema` prints bare fields, which name no table.
        if items and all("name" in item and "type" in item for item in items):
            items = [{"fields": items}]
        for item in items:
            if "schema" in item or "fields" in item:
                tables.append(item)
            elif "tableReference" in item:
                raise ValueError("a table has no schema, as `bq ls` gives none: use `bq show --format=json`")
            elif item.keys() & {"displayName", *_BRANCHES}:
                names.update(_display_names(item))
            else:
                raise ValueError("a reply is neither a table nor a taxonomy, so its export may have failed")
    if not tables:
        raise ValueError("no table was found: export each with `bq show --format=json`")
    if sum("tableReference" not in table for table in tables) > 1:
        raise ValueError("several schemas name no table: give each an entry of its own, with 'table:'")
    for table in tables:
        reference = table.get("tableReference")
        name = (
            ".".join(reference[key] for key in ("projectId", "datasetId", "tableId")) if reference else None
        )
        for column, tag in _tagged(table.get("schema", table).get("fields", ()), ""):
            yield CatalogLabel(names.get(_without_project(tag), tag), name, column, "bigquery")


def _without_project(tag: str) -> str:
    """One export may give a project's id where another gives its number."""
    return tag.partition("/locations/")[2] or tag


def _display_names(item: Any) -> Iterator[tuple[str, str]]:
    if isinstance(item, dict) and "type" not in item:
        if (tag := item.get("policyTag") or item.get("name")) and "displayName" in item:
            yield _without_project(tag), item["displayName"]
        for key in _BRANCHES:
            for child in item.get(key) or ():
                yield from _display_names(child)


def _tagged(fields: Any, prefix: str) -> Iterator[tuple[str, str]]:
    for field in fields:
        column = prefix + field["name"]
        yield from ((column, tag) for tag in (field.get("policyTags") or {}).get("names") or ())
        yield from _tagged(field.get("fields") or (), f"{column}.")

"""AWS Lake Formation's LF-tags, as `key=value` labels."""

from collections.abc import Iterator, Sequence
from typing import Any

from qedro_core.documents.catalogs import CatalogLabel

_TAG_LISTS = {"LFTagOnDatabase", "LFTagsOnTable", "LFTagsOnColumns"}


def read(replies: Sequence[Any]) -> Iterator[CatalogLabel]:
    for reply in replies:
        if not isinstance(reply, dict) or not reply.keys() & {"TableList", *_TAG_LISTS}:
            raise ValueError("not a reply of search-tables-by-lf-tags or get-resource-lf-tags")
    pages = [reply for reply in replies if "TableList" in reply]
    if pages and pages[-1].get("NextToken"):
        raise ValueError(
            "the export ends with a NextToken, so tables are missing: export every page, in order"
        )
    if len(replies) - len(pages) > 1:
        raise ValueError("several replies name no table: give each an entry of its own, with 'table:'")
    for reply in replies:
        for tagged in reply.get("TableList", [reply]):
            yield from _labels(tagged)


def _pairs(tags: Any) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for tag in tags or ():
        key, values = tag["TagKey"].strip(), tag["TagValues"]
        if not isinstance(values, list):
            raise ValueError(f"the TagValues of '{key}' are not a list")
        pairs.setdefault(key, []).extend(f"{key}={value.strip()}" for value in values)
    return pairs


def _labels(tagged: dict[str, Any]) -> Iterator[CatalogLabel]:
    table = tagged.get("Table")
    name = "/".join(("table", table["DatabaseName"], table["Name"])) if table else None
    namespace = f"arn:*:glue:*:{table['CatalogId']}" if table and table.get("CatalogId") else None
    # A table inherits its database's tags and may override them, and so does a column its table's.
    inherited = _pairs(tagged.get("LFTagOnDatabase")) | _pairs(tagged.get("LFTagsOnTable"))
    yield from (
        CatalogLabel(label, name, None, namespace) for labels in inherited.values() for label in labels
    )
    for column in tagged.get("LFTagsOnColumns") or ():
        for key, labels in _pairs(column.get("LFTags")).items():
            if labels != inherited.get(key):
                yield from (CatalogLabel(label, name, column["Name"], namespace) for label in labels)

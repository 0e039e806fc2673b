"""Microsoft Purview's classifications, labelled by their type names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from qedro_core.documents.catalogs import CatalogLabel

_DATABASES = {"mssql": ("mssql", 1433), "postgresql": ("postgres", 5432), "mysql": ("mysql", 3306)}
_DATABASE = re.compile(r"(\w+)://([^/:]+)(?::(\d+))?/(.+)")
# PostgreSQL's and MySQL's names spell out what each of their parts is.
_LABELLED = re.compile(r"(\w+)://servers/([^/]+)/dbs/([^/]+)(?:/schemas/([^/]+))?/(?:tables|views)/([^/]+)")
# A resource set stands for all the files of a folder, such as /day={N}/{SparkPartitions}.
_RESOURCE_SET = re.compile(r"(?:/[\w.-]+=[^/]*)*/\{SparkPartitions\}$")
_STORAGE = re.compile(r"https://([\w-]+\.(dfs|blob)\.core\.windows\.net)/([^/]+)/(.+)")


def read(replies: Sequence[Any]) -> Iterator[CatalogLabel]:
    entities, classified = {}, []
    promised: dict[str, int] = {}
    listed: Counter[str] = Counter()
    for reply in replies:
        if not isinstance(reply, dict) or not reply.keys() & {"entities", "entity", "list"}:
            raise ValueError("not a reply of Purview's entity or classifications API")
        found = [
            reply.get("entity"),
            *(reply.get("entities") or ()),
            *(reply.get("referredEntities") or {}).values(),
        ]
        for entity in filter(None, found):
            entities[entity["guid"]] = entity
            classified += [(entity["guid"], label) for label in entity.get("classifications") or ()]
        if page := reply.get("list"):
            classified += [(label["entityGuid"], label) for label in page]
            guid = page[0]["entityGuid"]
            promised[guid] = int(reply.get("totalCount") or 0)
            listed[guid] += len(page)
    if any(listed[guid] < total for guid, total in promised.items()):
        raise ValueError("a list has fewer classifications than its totalCount: export every page")
    if not entities:
        raise ValueError("classifications name only GUIDs: add the export of their entities to 'path'")
    for guid, classification in classified:
        entity = entities.get(guid, {"attributes": {"qualifiedName": f"guid {guid}"}})
        if "DELETED" not in (entity.get("status"), classification.get("entityStatus")):
            table, _, column = entity["attributes"]["qualifiedName"].partition("#")
            namespace, name = _as_in_openlineage(table)
            yield CatalogLabel(classification["typeName"], name, column.rpartition("/")[2] or None, namespace)


def _as_in_openlineage(qualified: str) -> tuple[str | None, str]:
    if found := _LABELLED.fullmatch(qualified):
        qualified = f"{found[1]}://" + "/".join(filter(None, found.groups()[1:]))
    if found := _STORAGE.fullmatch(_RESOURCE_SET.sub("", qualified)):
        host, service, container, path = found.groups()
        return f"{'abfss' if service == 'dfs' else 'wasbs'}://{container}@{host}", path.rstrip("/")
    if (found := _DATABASE.fullmatch(qualified)) and found[1] in _DATABASES:
        scheme, default_port = _DATABASES[found[1]]
        return f"{scheme}://{found[2]}:{found[3] or default_port}", found[4].replace("/", ".")
    return None, qualified

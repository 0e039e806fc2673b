"""Names the tables of both manifests alike, since the two are seldom parsed for the same target."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from qedro_dbt.macros import Macros
from qedro_dbt.manifests import Parsed
from qedro_dbt.project import connection
from qedro_dbt.shapes import Node

_PLACE = ("database", "schema")


def namespace_of(parsed: Parsed) -> str:
    """A manifest names no host, so it is that of the default target in the project's own profile."""
    address = {"type": parsed.manifest.metadata.adapter_type or "dbt"}
    if project := parsed.project:
        found = connection(project.folder / "profiles.yml", project.settings.get("profile"), None)
        address = found[1] if found and found[1].get("type") == address["type"] else address
    chosen = {"DBT_ART30_NAMESPACE": os.environ.get("DBT_ART30_NAMESPACE", "")}
    return str(Macros(chosen, {}).dataset_namespace(address))


def named_as_in(base: Parsed, head: Parsed) -> dict[str, Any]:
    """HEAD's nodes, with their tables where BASE's target would put them.

    A node that is new, or whose config names another schema, goes where most of its neighbours are.
    """
    before, after = (side.manifest.nodes | side.manifest.sources for side in (base, head))
    places: dict[tuple[Any, ...], Counter[tuple[Any, ...]]] = defaultdict(Counter)
    for key in sorted(before.keys() & after.keys()):
        places[_neighbourhood(after[key])][_members(before[key], _PLACE)] += 1
    renamed = {}
    for key, node in after.items():
        old = before.get(key)
        if old and _members(old["config"], _PLACE) == _members(node["config"], _PLACE):
            place = _members(old, _PLACE)
        elif neighbours := places.get(_neighbourhood(node)):
            place = neighbours.most_common(1)[0][0]
        else:
            place = _members(node, _PLACE)
        renamed[key] = {**node, **dict(zip(_PLACE, place, strict=True))}
        # A project's generate_alias_name may add the target's schema to each name.
        if old and old["config"].get("alias") == node["config"].get("alias"):
            renamed[key]["alias"] = old.get("alias")
    return head.nodes | renamed


def _neighbourhood(node: Node) -> tuple[Any, ...]:
    return node.get("source_name"), *_members(node, _PLACE), *_members(node["config"], _PLACE)


def _members(holder: Mapping[str, Any], keys: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple(map(holder.get, keys))

"""Reads the facets that only dbt's events have."""

import json
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from qedro_core import (
    Declaration,
    Environment,
    Fact,
    HowToDeclare,
    Invocation,
    Node,
    Owner,
    PlannedNodes,
    Tag,
    TaskRun,
    Unreadable,
    declaration,
    translatable,
)
from qedro_dbt.releases import outdated

PAIR = ("purpose", "legal_basis")
CLASSIFICATION_KEYS = ("data_category", "special_category", "subject_type", "residency", "retention")
TASK_KEYS = ("dag_id", "task_id", "run_id", "try_number")

_ADVICE = HowToDeclare(
    translatable(
        "In dbt, add 'processing:' with 'purpose:' and 'legal_basis:' under it to the node's 'meta:', "
        "or to its folder's '+meta:' in dbt_project.yml."
    )
)


def read_node(facet: dict[str, Any]) -> Iterator[Fact]:
    unique_id = facet.get("unique_id")
    # A test is no dataset, so its own meta must classify nothing.
    if isinstance(unique_id, str) and unique_id and not unique_id.startswith(("test.", "unit_test.")):
        yield Node(unique_id)


def advise_node(facet: dict[str, Any]) -> Iterator[Fact]:
    """A Cosmos task has the job type of Airflow, and still declares through its dbt node."""
    if list(read_node(facet)):
        yield _ADVICE


def advise_job(facet: dict[str, Any]) -> Iterator[Fact]:
    if str(facet.get("integration")).upper() == "DBT":
        yield _ADVICE


def read_invocation(facet: dict[str, Any]) -> Iterator[Fact]:
    invocation = facet.get("invocation_id")
    if isinstance(invocation, str) and invocation:
        yield Invocation(invocation)
    if isinstance(target := facet.get("target_name"), str) and target:
        yield Environment(target)
    if isinstance(task := facet.get("airflow_task"), dict):
        yield task_run(*(task.get(key) for key in TASK_KEYS))
    if old := outdated(str(facet.get("_producer"))):
        yield old


def task_run(dag_id: object, task_id: object, run_id: object, try_number: object) -> TaskRun:
    """The Airflow plugin names its tasks in this way too."""
    key = [str(part) for part in (dag_id, task_id, run_id, try_number)]
    return TaskRun(json.dumps(key), json.dumps([key[0], key[2]]))


def read_own_run(facet: dict[str, Any]) -> Iterator[Fact]:
    if isinstance(planned := facet.get("planned"), list):
        entries = (entry if isinstance(entry, dict) else {} for entry in planned)
        yield PlannedNodes(
            tuple((str(own.get("node")), str(own.get("namespace")), str(own.get("name"))) for own in entries)
        )
    if isinstance(left_out := facet.get("left_out"), list) and left_out:
        parts = ", ".join(map(str, left_out))
        yield Unreadable(
            translatable("a value in the node's meta was too large to send ({parts})", parts=parts)
        )


def read_meta(facet: dict[str, Any]) -> Iterator[Fact]:
    meta = meta_tags(facet)
    pair = written_pair(dict(meta))
    if pair is None:
        yield Unreadable(translatable("dbt meta 'processing' is not a mapping of purpose and legal_basis"))
        yield Declaration("dbt-meta", None, None)  # Keeps a weaker declaration from standing in.
    else:
        for fact in declaration("dbt-meta", pair.get("purpose"), pair.get("legal_basis")):
            is_flat = isinstance(fact, Declaration) and "processing" not in dict(meta)
            yield replace(fact, in_halves=True) if is_flat else fact
    yield from read_misread_values(facet)
    for key, value in meta:
        if key != "processing" and key not in PAIR:
            yield Tag(key, value)


def read_owners(facet: dict[str, Any]) -> Iterator[Fact]:
    """The `meta.owner` that dbt-ol sends: a name, a mapping with a name or an email, or a list of those."""
    for text in (value for key, value in meta_tags(facet) if key == "owner"):
        written = _decoded(text)
        for owner in written if isinstance(written, list) else [written]:
            name = owner.get("name") or owner.get("email") if isinstance(owner, dict) else owner
            if isinstance(name, str) and name.strip():
                yield Owner(name.strip())


def read_dbt_tags(facet: dict[str, Any]) -> Iterator[Fact]:
    """dbt's own `tags`, as dbt-ol sends them. They get the keys that the package gives them."""
    tags = facet.get("tags")
    for tag in tags if isinstance(tags, list) else ():
        name = tag.get("key") if isinstance(tag, dict) and tag.get("source") == "DBT" else None
        if isinstance(name, str) and (name := name.strip()):
            yield Tag(f"dbt:{name}" if name.lower() in CLASSIFICATION_KEYS else name, "true")


def read_misread_values(facet: dict[str, Any]) -> Iterator[Fact]:
    """Reports classifications that are not text. To YAML, `residency: NO` is false, which is no place."""
    for key, value in meta_tags(facet):
        if key in CLASSIFICATION_KEYS and value in ("true", "false"):
            yield Unreadable(
                translatable(
                    "dbt meta '{key}' is {value} to YAML; put the value in quotes", key=key, value=value
                )
            )
        elif key in CLASSIFICATION_KEYS and value.startswith("{"):
            yield Unreadable(translatable("dbt meta '{key}' is neither text nor a list of texts", key=key))


def meta_tags(facet: dict[str, Any]) -> list[tuple[str, str]]:
    """The keys and values of a node's `meta`. dbt-ol writes whatever is not text as JSON."""
    tags = facet.get("tags")
    return [
        (str(tag.get("key")).lower(), value if isinstance(value, str) else json.dumps(value))
        for tag in (tags if isinstance(tags, list) else ())
        if isinstance(tag, dict) and tag.get("source") == "DBT_META"
        if (value := tag.get("value")) not in (None, "null")
    ]


def written_pair(meta: dict[str, str]) -> dict[str, Any] | None:
    """The purpose and legal basis in a `meta`, or None where its `processing` is no mapping."""
    if "processing" in meta:
        nested = _decoded(meta["processing"])
        return nested if isinstance(nested, dict) else None
    flat = {key: _decoded(meta[key]) for key in PAIR if key in meta}
    return {key: meta[key] if isinstance(value, str) else value for key, value in flat.items()}


def _decoded(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text

"""Builds reports from the events that a project would send, so that only the core decides what they mean."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import qedro_core
from qedro_dbt.macros import Macros
from qedro_dbt.project import Project


def config_for(given: str | None, project: Project | None) -> str | Path | None:
    """With None the core looks in the working directory, which comes before the project's folder."""
    if given is not None or not project or any(map(os.path.exists, qedro_core.CONFIG_NAMES)):
        return given
    return next((path for name in qedro_core.CONFIG_NAMES if (path := project.folder / name).is_file()), None)


@contextmanager
def empty_config() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        Path(folder, "qedro.json").write_text("{}")
        yield Path(folder, "qedro.json")


def events_of(
    ids: Iterable[str], nodes: Mapping[str, Any], namespace: str, **settings: object
) -> list[dict[str, Any]]:
    """The last event that each of these nodes would send, if it were built now with these settings."""
    art30, time = Macros({"OPENLINEAGE_NAMESPACE": _job_namespace()}, {}), now()
    results = [{"unique_id": key, "status": "success", "started": time, "ended": time} for key in ids]
    invocation = {"id": str(uuid4()), "project": "", "namespace": namespace, **settings}
    return [last for _, last in art30.event_pairs(results, nodes, invocation)]


def bare_event(job: str, facets: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "eventType": "COMPLETE",
        "eventTime": now(),
        "run": {"runId": str(uuid4())},
        "job": {"namespace": _job_namespace(), "name": job, "facets": facets},
    }


def classifications(
    nodes: Mapping[str, Any], namespace: str, config: str | Path | None
) -> dict[str, list[Any]]:
    """The record's labels for each node's table."""
    art30 = Macros({}, {})
    invocation = {"namespace": namespace, "facets": art30.facet_headers(), "exposures": {}}
    tables = {key: art30.look_up(node, invocation, {})["without_columns"] for key, node in nodes.items()}

    def labels_by_name(read: Iterable[Any]) -> dict[str, Any]:
        event = bare_event("tables", {}) | {"inputs": list(read)}
        datasets = qedro_core.ropa(qedro_core.evidence_of([event]), config=config).datasets
        return {name: found.classification for found in datasets for name in (found.dataset, *found.aliases)}

    # One job that reads them all costs the record far less than a job for each.
    together = labels_by_name(tables.values()) if tables else {}
    labels = {}
    for key, table in tables.items():
        name = f"{namespace.removesuffix('/')}/{table['name']}"
        # The record may show a table under another name, such as that of the dataset that it is a part of.
        found = [together[name]] if name in together else labels_by_name([table]).values()
        labels[key] = list(dict.fromkeys(label for own in found for label in own))
    return labels


def _job_namespace() -> str:
    return os.environ.get("OPENLINEAGE_NAMESPACE") or "dbt"


def now() -> str:
    return datetime.now(UTC).isoformat()

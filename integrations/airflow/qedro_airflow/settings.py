"""Says how Airflow is set up. `qedro airflow init` runs it as a process."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from airflow.configuration import conf


def _places_in(transport: object) -> list[str]:
    """Where a transport sends events, through any that it wraps. Only a file's path is no secret."""
    if isinstance(transport, list):
        return [place for own in transport for place in _places_in(own)]
    if not isinstance(transport, dict):
        return []
    if "transport" in transport or "transports" in transport:
        inner = transport.get("transports") or [transport["transport"]]
        return _places_in(list(inner.values()) if isinstance(inner, dict) else inner)
    kind = transport.get("type")
    return [str(transport.get("log_file_path") or kind)] if kind and kind != "console" else []


def _events_go_to() -> list[str] | None:
    """None without the provider."""
    try:
        from airflow.providers.openlineage.conf import is_disabled
        from airflow.providers.openlineage.plugins.adapter import OpenLineageAdapter
        from openlineage.client import OpenLineageClient
    except ImportError:
        return None
    if is_disabled():
        return []
    adapter: Any = OpenLineageAdapter
    given = adapter().get_openlineage_config() or {"transport": OpenLineageClient().config.transport}
    return _places_in(given) or ["http"] * bool(os.environ.get("OPENLINEAGE_URL"))


def _has_connection(conn_id: str) -> bool:
    from airflow.models.connection import Connection

    try:
        return bool(Connection.get_connection_from_secrets(conn_id))
    except Exception:  # Each of Airflow's places for secrets has errors of its own.
        return False


def _with_dags(folder: str, *bases: str) -> dict[str, Any]:
    """The DAG may have been edited, so this goes by its tasks, and not by the command's options."""
    from qedro_airflow.cosmos_tasks import BUILDING_COMMANDS, dbt_command
    from qedro_airflow.inspection import dags_in, inspect_dags
    from qedro_airflow.nightly import ArchiveOperator, SurveyOperator
    from qedro_airflow.own_tasks import listed

    bag = dags_in(Path(folder))
    tasks = [task for dag in bag.dags.values() for task in dag.tasks]
    archiving = [task for task in tasks if isinstance(task, ArchiveOperator)]
    surveying = [task for task in tasks if isinstance(task, SurveyOperator)]
    connections = {task.db_conn_id for task in archiving} | {task.db_conn_id for task in surveying}
    return inspect_dags(bag, list(bases)) | {
        "events_go_to": _events_go_to(),
        "runs_dbt": any(dbt_command(task) in BUILDING_COMMANDS for task in tasks),
        "sources": [str(source) for task in archiving for source in listed(task.source)],
        "has_events_table": any(task.events_table for task in archiving),
        "archives": [str(task.to) for task in archiving],
        "surveys": [str(task.out) for task in surveying],
        "connections": {conn_id: _has_connection(conn_id) for conn_id in sorted(filter(None, connections))},
    }


if __name__ == "__main__":
    result, *arguments = sys.argv[1:]
    found = _with_dags(*arguments) if arguments else {"dags_folder": conf.get("core", "dags_folder")}
    Path(result).write_text(json.dumps(found))

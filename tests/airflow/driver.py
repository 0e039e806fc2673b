"""Runs DAGs one after another in one process: `driver.py RESULTS DAG_ID...`.

At the id `pause` it makes the file `paused`, and waits until that is gone.
"""

import gc
import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow import settings
from airflow.providers_manager import ProvidersManager
from airflow.utils import db

from qedro_airflow.compat import dag_bag

try:
    from airflow.providers.common.compat.sdk import get_listener_manager, hookimpl
except ImportError:  # Airflow 2.10.
    from airflow.listeners import hookimpl
    from airflow.listeners.listener import get_listener_manager


class Observer:
    """Notes how each task ended, and keeps tasks apart as a scheduler's processes would."""

    def __init__(self):
        self.errors = {}

    @hookimpl
    def on_task_instance_running(self):
        for name in ("airflow.sdk.lineage", "airflow.lineage.hook"):
            found = vars(sys.modules[name]) if name in sys.modules else {}
            if "_hook_lineage_collector" in found:
                found["_hook_lineage_collector"] = None
            elif hasattr(found.get("get_hook_lineage_collector"), "cache_clear"):
                found["get_hook_lineage_collector"].cache_clear()

    @hookimpl
    def on_task_instance_failed(self, task_instance, error):
        self.errors[task_instance.task_id] = f"{type(error).__name__}: {error}"


def main(results, *dag_ids):
    db.upgradedb()
    bag = dag_bag(settings.DAGS_FOLDER)
    assert not bag.import_errors, bag.import_errors
    observer = Observer()
    get_listener_manager().add_listener(observer)
    runs = []
    for number, dag_id in enumerate(dag_ids):
        if dag_id == "pause":
            (paused := Path("paused")).touch()
            while paused.exists():
                time.sleep(0.1)
            continue
        dag, day = bag.dags[dag_id], datetime(2026, 2, 1, tzinfo=UTC) + timedelta(days=number)
        observer.errors = {}
        run = dag.test(day)
        tasks = {
            task.task_id: {
                "state": str(getattr(task.state, "value", task.state)),
                "tries": task.try_number,
                "returned": task.xcom_pull(task.task_id, map_indexes=task.map_index),
                "error": observer.errors.get(task.task_id),
            }
            for task in run.get_task_instances()
        }
        runs.append({"dag": dag_id, "state": str(getattr(run.state, "value", run.state)), "tasks": tasks})
    providers = ProvidersManager()
    provider = {
        "name": providers.providers["qedro-core"].data["name"],
        "hook": providers.hooks["qedro"].hook_class_name,
        "form": providers.field_behaviours.get("qedro"),
    }
    Path(results).write_text(json.dumps({"runs": runs, "provider": provider}))


if __name__ == "__main__":
    gc.disable()  # It ends soon, and Airflow makes millions of objects.
    main(*sys.argv[1:])

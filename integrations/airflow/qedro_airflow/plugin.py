"""Registers with the core. It loads on every `qedro` command, so it imports nothing of Airflow."""

from typing import TYPE_CHECKING

from qedro_airflow.facets import (
    advise,
    read_dag_run,
    read_own_purpose,
    read_states,
    read_task,
    read_task_list,
)
from qedro_airflow.tags import read_tags
from qedro_core import FacetReader, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def qedro_facet_readers() -> list[FacetReader]:
    task = (
        "task.operator_class_path",
        "task.task_id",
        "dag.dag_id",
        "dagRun.run_id",
        "taskInstance.try_number",
    )
    return [
        FacetReader("job", "tags", read_tags, needs=("tags.key",)),
        FacetReader("job", "jobType", advise, needs=("integration",)),
        FacetReader("job", "processing", read_own_purpose, needs=("purpose",)),
        FacetReader("job", "airflow", read_task_list, needs=("tasks.*.operator", "tasks.*.emits_ol_events")),
        FacetReader("run", "airflow", read_task, needs=task),
        FacetReader("run", "airflowDagRun", read_dag_run, needs=("dagRun.run_id",)),
        FacetReader("run", "airflowState", read_states, needs=("tasksState.*", "tasksDuration.*")),
    ]


@hookimpl
def qedro_commands() -> "list[click.Command]":
    import click

    from qedro_airflow.check import check
    from qedro_airflow.init import init

    return [click.Group("airflow", [check, init], help="Work with Airflow DAGs.")]

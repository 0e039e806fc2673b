"""Registers with the core. It loads on every `qedro` command, so it imports nothing of Airflow."""

from typing import TYPE_CHECKING

from qedro_airflow.facets import advise, read_states, read_task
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
        FacetReader("run", "airflow", read_task, needs=task),
        FacetReader("run", "airflowState", read_states, needs=("tasksState.*",)),
    ]


@hookimpl
def qedro_commands() -> "list[click.Command]":
    from qedro_airflow.check import airflow

    return [airflow]

"""Reads the facets that only Airflow's events have."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from qedro_core import (
    EndedTasks,
    Fact,
    HowToDeclare,
    ListedTasks,
    NodeRunner,
    OwnTask,
    SkippedTasks,
    WorkflowRun,
    translatable,
)
from qedro_dbt.facets import task_run

# The first that fits a class counts.
_COSMOS_OPERATORS = {
    r"SetupAsync": NodeRunner("compiles"),
    r"TeardownAsync": NodeRunner("nothing"),
    r"DbtRunAirflowAsync\w*": NodeRunner("sql"),
    r"Dbt(Build|ProducerWatcher)\w*": NodeRunner("build"),
    r"Dbt(Run|Seed|Snapshot|Test|Source)Watcher\w*|DbtConsumerWatcher\w*": NodeRunner("watches"),
    r"Dbt(Test|Source)\w*": NodeRunner("checks"),
    r"Dbt(Run(?!Operation)|Seed|Snapshot)\w*": NodeRunner("nodes"),
}
_EMPTY_OPERATORS = (".EmptyOperator", ".DummyOperator")

OWN_PURPOSE = "accountability"
"""What Qedro's own operators declare."""


def advise(facet: dict[str, Any]) -> Iterator[Fact]:
    if str(facet.get("integration")).upper() == "AIRFLOW":
        yield HowToDeclare(
            translatable(
                "In Airflow, import declare from qedro_airflow, and call "
                "declare(task, purpose=..., legal_basis=...) on the task or on its whole DAG. "
                "An operator that has one of the two as an argument needs the other there too."
            )
        )


def read_task(facet: dict[str, Any]) -> Iterator[Fact]:
    """Recognises the tasks of Cosmos, which run dbt's nodes, and Qedro's own."""
    operator = str(_member(facet, "task", "operator_class_path"))
    if runner := _cosmos_runner(operator):
        yield runner
        yield task_run(
            _member(facet, "dag", "dag_id"),
            _member(facet, "task", "task_id"),
            _member(facet, "dagRun", "run_id"),
            _member(facet, "taskInstance", "try_number"),
        )
    elif operator.endswith(".operators.empty.EmptyOperator"):
        yield NodeRunner("nothing")
    elif operator.endswith(".RopaOperator") or operator.startswith("qedro_airflow.nightly."):
        yield OwnTask()


@lru_cache(maxsize=1 << 10)
def _cosmos_runner(operator: str) -> NodeRunner | None:
    for name, runner in _COSMOS_OPERATORS.items():
        if re.fullmatch(rf"cosmos\..*\.(?:{name})(?:Operator|Sensor)", operator):
            return runner
    return None


def read_own_purpose(facet: dict[str, Any]) -> Iterator[Fact]:
    """This also finds a subclass of one of them, and a task that runs the command."""
    if facet.get("purpose") == OWN_PURPOSE:
        yield OwnTask()


def read_task_list(facet: dict[str, Any]) -> Iterator[Fact]:
    """`emits_ol_events` is false both for an empty task and for one whose lineage was switched off."""
    emitting: list[str] = []
    switched_off: list[str] = []
    empty: list[str] = []
    for task in sorted(tasks := _mapping(facet, "tasks")):
        emits = _member(tasks, task, "emits_ol_events")
        if emits is not True and f".{_member(tasks, task, 'operator')}".endswith(_EMPTY_OPERATORS):
            empty.append(task)
        else:
            (switched_off if emits is False else emitting).append(task)
    if tasks:
        yield ListedTasks(tuple(emitting), tuple(switched_off), tuple(empty))


def read_dag_run(facet: dict[str, Any]) -> Iterator[Fact]:
    if isinstance(run_id := _member(facet, "dagRun", "run_id"), str):
        yield WorkflowRun(run_id)


def read_states(facet: dict[str, Any]) -> Iterator[Fact]:
    """A skipped task is sent as COMPLETE, and only its DAG's last event says that it did not run."""
    states = sorted(_mapping(facet, "tasksState").items())
    if skipped := tuple(task for task, state in states if state == "skipped"):
        yield SkippedTasks(skipped)
    if states:
        ended = tuple(task for task, state in states if state in ("success", "failed"))
        # The scheduler gives this duration to any subclass of EmptyOperator, which it does not start.
        durations = _mapping(facet, "tasksDuration")
        instant = tuple(task for task, state in states if state == "success" and durations.get(task) == 0)
        yield EndedTasks(ended, instant)


def _mapping(facet: dict[str, Any], key: str) -> dict[str, Any]:
    return facet[key] if isinstance(facet.get(key), dict) else {}


def _member(facet: dict[str, Any], holder: str, key: str) -> object:
    return _mapping(facet, holder).get(key)

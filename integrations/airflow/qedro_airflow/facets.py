"""Reads the facets that only Airflow's events have."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from qedro_core import Fact, HowToDeclare, NodeRunner, SkippedTasks, TaskRun, translatable

_COSMOS_OPERATOR = re.compile(
    r"cosmos\..*\.Dbt(Run(?!Operation)|Seed|Snapshot|Build|Test|Source)\w*Operator"
).fullmatch
_RUNS: dict[str, Literal["checks", "build"]] = {"Test": "checks", "Source": "checks", "Build": "build"}


def advise(facet: dict[str, Any]) -> Iterator[Fact]:
    if str(facet.get("integration")).upper() == "AIRFLOW":
        yield HowToDeclare(
            translatable(
                "In Airflow, import declare from qedro_airflow, and call "
                "declare(task, purpose=..., legal_basis=...) on the task or on its whole DAG."
            )
        )


def read_task(facet: dict[str, Any]) -> Iterator[Fact]:
    """Recognises the tasks of Cosmos, which run dbt's nodes."""
    operator = str(_member(facet, "task", "operator_class_path"))
    if found := _COSMOS_OPERATOR(operator):
        yield NodeRunner(_RUNS.get(found[1], "nodes"))
        key = (
            _member(facet, "dag", "dag_id"),
            _member(facet, "task", "task_id"),
            _member(facet, "dagRun", "run_id"),
            _member(facet, "taskInstance", "try_number"),
        )
        yield TaskRun(json.dumps(list(map(str, key))))
    elif operator.endswith(".operators.empty.EmptyOperator"):
        yield NodeRunner("nothing")


def read_states(facet: dict[str, Any]) -> Iterator[Fact]:
    """A skipped task is sent as COMPLETE, and only its DAG's last event says that it did not run."""
    states = facet.get("tasksState")
    if isinstance(states, dict) and (
        skipped := sorted(task for task, state in states.items() if state == "skipped")
    ):
        yield SkippedTasks(tuple(skipped))


def _member(facet: dict[str, Any], holder: str, key: str) -> object:
    return facet[holder].get(key) if isinstance(facet.get(holder), dict) else None

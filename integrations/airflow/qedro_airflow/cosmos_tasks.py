"""Finds what a Cosmos task declares through the `meta` of its dbt nodes. It does not import Cosmos."""

from pathlib import Path
from typing import Any, NamedTuple

from qedro_airflow.compat import MappedOperator
from qedro_core import UsageError
from qedro_dbt.check import activity_nodes, pair_faults, purpose_of

CHECKING_COMMANDS = ("test", "source")
BUILDING_COMMANDS = ("build", "run", "seed", "snapshot")


def dbt_command(task: Any) -> str | None:
    """The dbt command that a Cosmos task runs, such as `run`. None for any other task."""
    mapped = isinstance(task, MappedOperator)
    operator_class = task.operator_class if mapped else type(task)
    if not any(base.__module__.startswith("cosmos.") for base in operator_class.__mro__):
        return None
    command = getattr(operator_class if mapped else task, "base_cmd", None)
    return command[0] if isinstance(command, list) and command else None


class NodeReport(NamedTuple):
    """What the dbt nodes of one task declare."""

    problems: list[str]
    purposes: dict[str, str]
    """By the node's unique id."""
    relies_on_dag: bool
    """Some node has no pair, and so takes the DAG's."""


def examine_nodes(task: Any, bases: list[str], *, dag_is_declared: bool) -> NodeReport:
    try:
        nodes = _nodes(task)
    except UsageError as error:
        if dag_is_declared:
            return NodeReport([], {}, relies_on_dag=True)
        problem = f"no declaration, and its dbt nodes cannot be checked: {error}"
        return NodeReport([problem], {}, relies_on_dag=False)
    problems, relies_on_dag = [], False
    for node in sorted(nodes, key=lambda node: node["unique_id"]):
        faults = pair_faults(node, bases)
        if faults is None and dag_is_declared:
            relies_on_dag = True
        else:
            problems += [
                f"{node['unique_id']}: {fault}"
                for fault in (["no declaration"] if faults is None else faults)
            ]
    purposes = {node["unique_id"]: purpose for node in nodes if (purpose := purpose_of(node))}
    return NodeReport(problems, purposes, relies_on_dag)


def _nodes(task: Any) -> list[Any]:
    """The node that Cosmos made the task for, or else every node of its project, as only dbt can select."""
    if node := (_argument(task, "extra_context") or {}).get("dbt_node_config"):
        return [node]
    manifest, project = _argument(task, "manifest_filepath"), _argument(task, "project_dir")
    if not (manifest or project):
        raise UsageError("its project is known only at run time")
    return activity_nodes(Path(str(manifest or project)))


def _argument(task: Any, name: str) -> Any:
    return task.partial_kwargs.get(name) if isinstance(task, MappedOperator) else getattr(task, name, None)

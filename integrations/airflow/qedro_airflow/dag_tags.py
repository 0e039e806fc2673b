"""Puts declarations into a DAG's tags."""

from collections.abc import Iterable, Mapping
from typing import Any

from art30_emit.declaration import Declaration
from qedro_airflow.compat import DAG, MappedOperator
from qedro_airflow.tag_format import EVERY_TASK, Pair, encode, find

DECLARED_ARGUMENTS = ("purpose", "legal_basis", "reads", "writes", "classify")


def add_pair(dag: DAG, task_id: str, declared: Declaration) -> Pair | None:
    """Adds the pair, unless a different one is there already, which it then returns."""
    halves = (declared.purpose, declared.legal_basis)
    pair = Pair(*(half.strip() if isinstance(half, str) else None for half in halves))
    tags: Any = dag.tags or []
    if earlier := find(tags, task_id):
        return earlier if earlier != pair else None
    # A new list, as Airflow 2 keeps the caller's, which several DAGs may share.
    tags = [*tags, *encode(task_id, pair)]
    dag.tags = tags
    return None


def exempt_from_dag_pair(dag: DAG, tasks: Iterable[Any]) -> None:
    """In a declared DAG, repeats as tags the pairs that operators have for themselves.

    The scheduler reports a killed or hand-marked task without asking its operator, and that event
    would otherwise take the DAG's pair.
    """
    if find(dag.tags or (), EVERY_TASK):
        for task in tasks:
            if (own := own_declaration(task)).has_pair:
                add_pair(dag, task.task_id, own)


def own_declaration(task: Any, **expanded: object) -> Declaration:
    """What an operator with the mixin declares. For a mapped one, with the arguments `expanded`."""
    mapped = isinstance(task, MappedOperator)
    holder = task.operator_class if mapped else task
    if not hasattr(holder, "_pair_is_whole"):
        return Declaration()
    values = {name: getattr(holder, name, None) for name in DECLARED_ARGUMENTS}
    if mapped:
        values = {name: value for name, value in values.items() if not isinstance(value, property)}
        arguments = task.partial_kwargs | expanded
        given = {name: arguments.get(name) for name in DECLARED_ARGUMENTS}
        values |= holder._overrides(without_borrowed_half(given, (task.get_dag(), task.task_group), {}))
    return Declaration(**values)


def without_borrowed_half(
    values: dict[str, Any], dag_and_group: Iterable[Any], typed: Mapping[str, Any]
) -> dict[str, Any]:
    """Airflow fills in `default_args` one key at a time, and so joins halves of different pairs.

    `typed` are the arguments before it did. Those of a mapped task are not known.
    """
    layers = (getattr(own, "default_args", None) for own in dag_and_group)
    pairs = [
        own
        for own in (*layers, typed.get("default_args"), typed)
        if own and all(own.get(half) for half in Pair._fields)
    ]
    shared = [{half for half in Pair._fields if own[half] == values[half]} for own in pairs]
    if set(Pair._fields) in shared:
        return values
    return values | dict.fromkeys(set().union(*shared) - typed.keys())

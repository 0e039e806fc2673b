"""Parses a DAG folder and says what each task declares. `qedro airflow check` runs it as a process."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from art30_emit.declaration import Declaration, pair_warnings
from qedro_airflow import mistakes
from qedro_airflow.compat import EmptyOperator, MappedOperator, dag_bag
from qedro_airflow.cosmos_tasks import BUILDING_COMMANDS, CHECKING_COMMANDS, dbt_command, examine_nodes
from qedro_airflow.dag_tags import DECLARED_ARGUMENTS, own_declaration
from qedro_airflow.mixin import Art30Mixin, lists_all_datasets
from qedro_airflow.tag_format import EVERY_TASK, DecodedTags, decode

_PAIR = {"purpose", "legal_basis"}


@dataclass
class _Examined:
    state: str
    problems: list[str] = field(default_factory=list)
    purposes: list[tuple[str, str]] = field(default_factory=list)
    """Each purpose that the task would send, after the id of its dbt node or "" for the task's own."""


def dags_in(folder: Path) -> Any:
    # As Airflow does for its DAG folder, so that DAG files find the modules beside them.
    sys.path.append(str(folder if folder.is_dir() else folder.parent))
    return dag_bag(str(folder))


def inspect_dags(bag: Any, bases: list[str]) -> dict[str, Any]:
    tasks = []
    for dag in bag.dags.values():
        dag_tags = decode(dag.tags or ())
        for task in dag.tasks:
            place = {"name": f"{dag.dag_id}.{task.task_id}", "dag": dag.dag_id, "file": dag.fileloc}
            tasks.append(place | asdict(_examine(task, dag_tags, bases)))
    broken = {file: _cause(file, str(error)) for file, error in bag.import_errors.items()}
    return {"dags": len(bag.dags), "tasks": tasks, "broken": broken}


def _examine(task: Any, dag_tags: DecodedTags, bases: list[str]) -> _Examined:
    if _never_runs(task):
        return _Examined("empty")
    command = dbt_command(task)
    if command and not (own_declaration(task).has_pair or task.task_id in dag_tags.pairs):
        if command in CHECKING_COMMANDS:
            return _Examined("dbt check")
        if command in BUILDING_COMMANDS:
            return _examine_dbt_task(task, dag_tags, bases)
    found = _Examined("declared", list(dag_tags.faults))
    for declared, unknown in _declarations(task):
        found.problems += mistakes.faults(declared)
        # The pair's warnings are found anew, with the bases that the caller allows.
        pair: Any = (declared.purpose, declared.legal_basis)
        found.problems += [warning for warning in declared.warnings if warning not in pair_warnings(*pair)]
        if lists_all_datasets(task) and not unknown & {"reads", "writes"}:
            found.problems += declared.unused_tag_warnings()
        pair = pair if declared.has_pair else dag_tags.for_task(task.task_id)
        if unknown & _PAIR:
            found.state = "at run time"
            if declared.legal_basis and "legal_basis" not in unknown:
                found.problems += pair_warnings("to come", declared.legal_basis, bases)
        else:
            found.problems += pair_warnings(pair[0], pair[1], bases) if pair else ["no declaration"]
        if pair and isinstance(pair[0], str) and (declared.has_pair or not unknown & _PAIR):
            found.purposes.append(("", pair[0]))
    return found


def _examine_dbt_task(task: Any, dag_tags: DecodedTags, bases: list[str]) -> _Examined:
    """A Cosmos task that has no pair of its own. A node's pair beats the DAG's."""
    dag_pair = dag_tags.pairs.get(EVERY_TASK)
    nodes = examine_nodes(task, bases, dag_is_declared=dag_pair is not None)
    found = _Examined("declared", [*dag_tags.faults, *nodes.problems], sorted(nodes.purposes.items()))
    if dag_pair and nodes.relies_on_dag:
        found.problems += pair_warnings(dag_pair.purpose, dag_pair.legal_basis, bases)
        found.purposes += [("", dag_pair.purpose)] if dag_pair.purpose else []
    return found


def _never_runs(task: Any) -> bool:
    """Whether the task is a plain EmptyOperator, which the scheduler marks as done without any event."""
    callbacks = (task.on_execute_callback, task.on_success_callback)
    return type(task) is EmptyOperator and not (task.inlets or task.outlets or any(callbacks))


def _declarations(task: Any) -> Iterator[tuple[Declaration, set[str]]]:
    """A declaration for each way the task is mapped, with the names of the arguments not yet known."""
    declares = isinstance(task, MappedOperator) and issubclass(task.operator_class, Art30Mixin)
    mapped_over = task.expand_input.value if declares else {}
    rows: Any = mapped_over
    if isinstance(mapped_over, Mapping):
        columns = {name: mapped_over[name] for name in DECLARED_ARGUMENTS if name in mapped_over}
        values = (column if isinstance(column, list | tuple) else [column] for column in columns.values())
        rows = [dict(zip(columns, row, strict=True)) for row in product(*values)]
    for row in rows if isinstance(rows, list | tuple) else [rows]:
        if not isinstance(row, Mapping):
            # A whole row from upstream may give whatever `partial` has not.
            row = {name: row for name in DECLARED_ARGUMENTS if task.partial_kwargs.get(name) is None}
        unknown = {name for name, value in row.items() if hasattr(value, "iter_references")}
        known = {name: row[name] for name in DECLARED_ARGUMENTS if name in row and name not in unknown}
        yield own_declaration(task, **known), unknown


def _cause(file: str, error: str) -> str:
    """The exception's own words, with the line of the DAG file where the trace shows it."""
    lines = re.findall(rf'File "[^"]*{re.escape(Path(file).name)}", line (\d+)', error)
    last_frame = error.rpartition('\n  File "')[2].splitlines()
    words = " ".join(line for line in last_frame[1:] if not line.startswith(" ")) or error.strip()
    return f"line {lines[-1]}: {words}" if lines else words


if __name__ == "__main__":
    result, folder, *bases = sys.argv[1:]
    Path(result).write_text(json.dumps(inspect_dags(dags_in(Path(folder)), bases)))

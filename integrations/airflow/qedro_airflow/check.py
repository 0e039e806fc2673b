"""The command `qedro airflow check`."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import click

import qedro_core
from qedro_airflow.process import answer_of
from qedro_core import QedroError, UsageError, printable
from qedro_dbt.problems import Listing, Problem, listing_options

_UNDECLARED = "no declaration"
_NODE_AND_FAULT = re.compile(r"(?:((?:model|seed|snapshot)\.[^:]+): )?(.+)", re.DOTALL)
_UNCHECKED_STATES = {
    "at run time": "get their pair at run time",
    "dbt check": "run only dbt's checks",
    "empty": "empty, and never run",
    "ignored": "ignored",
}


@click.command()
@click.argument("dags_folder", type=click.Path(exists=True, path_type=Path))
@click.option("--ignore", multiple=True, metavar="PATTERN", help="Leave out tasks, such as '*.wait_for_*'.")
@click.option("--allow-basis", multiple=True, metavar="BASIS", help="Accept a legal basis of your own.")
@listing_options
def check(
    dags_folder: Path,
    ignore: tuple[str, ...],
    allow_basis: tuple[str, ...],
    baseline: str | None,
    out: str | None,
    every: bool,
) -> None:
    """List the tasks with no declaration, or with a mistake in it.

    Imports the DAG files, as Airflow does, and runs no task. Exits 3 if any task is listed, and 1
    if a file cannot be imported.
    """
    listing = Listing("airflow", baseline=baseline, out=out, every=every)
    found = answer_of(
        "inspection", dags_folder, dags_folder.absolute(), *qedro_core.legal_bases(), *allow_basis
    )
    if not (found["dags"] or found["broken"]):
        raise UsageError(f"there is no DAG in {dags_folder}")
    counts: Counter[str] = Counter()
    problems: list[Problem] = []
    for task in sorted(found["tasks"], key=lambda task: task["name"]):
        if any(fnmatchcase(task["name"], pattern) for pattern in ignore):
            counts["ignored"] += 1
            continue
        own = list(_problems(task))
        counts["listed" if own else task["state"]] += 1
        problems += own
    new = listing.show(problems)
    for file, cause in sorted(found["broken"].items()):
        click.echo(printable(f"{_display_path(file)}: {cause}"))
    unchecked = "".join(
        f"; {counts[state]} more {words}" for state, words in _UNCHECKED_STATES.items() if counts[state]
    )
    click.echo(f"{counts['declared']} of {counts['declared'] + counts['listed']} tasks declared{unchecked}")
    if found["broken"]:
        raise QedroError(f"{len(found['broken'])} of the DAG files could not be imported, so went unchecked")
    listing.save(problems)
    if new:
        sys.exit(3)


def is_listed(task: dict[str, Any]) -> bool:
    return any(_problems(task))


def _problems(task: dict[str, Any]) -> Iterator[Problem]:
    from qedro_dbt.check import HALF_DECLARED, placeholder_fault

    faults = task["problems"] + [
        f"{node}: {placeholder_fault(purpose)}" if node else placeholder_fault(purpose)
        for node, purpose in task["purposes"]
        if not qedro_core.is_purpose(purpose)
    ]
    file, dag = _display_path(task["file"]), task["dag"]
    for text in dict.fromkeys(faults):
        # A Cosmos task's fault starts with the id of its dbt node.
        node, fault = _NODE_AND_FAULT.findall(text)[0]
        yield Problem(
            subject=f"{task['name']}: {node}" if node else task["name"],
            fault=fault,
            line=f"{file}: {task['name']}: {text}",
            group=f"{file}: {dag}",
            name=node or task["name"].removeprefix(f"{dag}."),
            fix=f'in {file}, for all of {dag}, add  declare(dag, purpose="TODO", legal_basis="TODO")'
            if fault == _UNDECLARED
            else "",
            milder_than=_UNDECLARED if fault.endswith((*HALF_DECLARED, "no legal basis")) else "",
        )


def _display_path(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)

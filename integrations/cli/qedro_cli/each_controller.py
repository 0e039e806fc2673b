"""`ropa --each-controller`: one document for every legal entity, from one reading of the events."""

import re
from collections.abc import Sequence
from typing import Any

import click

import qedro_core
from qedro_cli.delivery import GATE_CLOSED, Delivery, Gate, reading
from qedro_core import UsageError


def run_for_each_controller(
    *, view: str, previous: str | None, format_name: str | None, out: Sequence[str], **arguments: Any
) -> None:
    gate = Gate(arguments)
    if not out or "-" in out:
        raise UsageError("--each-controller writes files: give --out FILE")
    if arguments["controller"] is not None or gate.baseline:
        raise UsageError(
            "--controller and --baseline are about one legal entity: leave out --each-controller"
        )
    Delivery(format_name, out)  # A wrong format fails before anything is read.

    def build(sources: Any, **options: Any) -> dict[str, Any]:
        project = qedro_core.Project(sources, columns=False, **options)
        if not (entities := project.controllers()):
            raise UsageError("--each-controller needs legal entities under 'controllers:' in the config")
        if len({_in_a_name(entity).casefold() for entity in entities}) < len(entities):
            raise UsageError("two ids under 'controllers:' would give the same file name: rename one")
        return {entity: project.ropa(view, controller=entity, previous=previous) for entity in entities}

    reports = reading(build, **arguments)
    closing = [found for report in reports.values() for found in qedro_core.gate(report, **gate.options)]
    for entity, report in reports.items():
        paths = [
            str(path.with_stem(f"{path.stem}-{_in_a_name(entity)}")) for path in map(qedro_core.path_of, out)
        ]
        Delivery(format_name, paths).send(report)
    gate.name_what_closed_it(closing)
    if closing:
        raise click.exceptions.Exit(GATE_CLOSED)


def _in_a_name(entity: str) -> str:
    return re.sub(r"[^\w-]+", "-", entity)

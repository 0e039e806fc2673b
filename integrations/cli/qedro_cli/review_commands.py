"""The commands of a round of review. Each is one call to the core."""

from typing import Any

import click

import qedro_core
from qedro_cli import options, terminal
from qedro_cli.delivery import Delivery, reading, warn

_record_options = options.together(options.record, options.window, options.reading)


@click.command()
@_record_options
@options.output
def suggest(format_name: str | None, out: tuple[str, ...], **arguments: Any) -> None:
    """Propose how to classify the unclassified datasets."""
    Delivery(format_name, out).send(reading(qedro_core.suggest, **arguments))


@click.command()
@click.option("--out", required=True, type=options.FILE, metavar="FOLDER", help="Where to write them.")
@options.lang
@_record_options
def ask(**arguments: Any) -> None:
    """Write a workbook of questions for each owner."""
    paths = reading(qedro_core.ask, **arguments)
    terminal.show(
        "".join(f"wrote {qedro_core.printable(str(path))}\n" for path in paths)
        or "There is nothing to ask.\n"
    )
    if paths:
        click.echo(
            "Put the returned workbooks into the folder that 'reviews:' names in the config.", err=True
        )


@click.command()
@click.option(
    "--entry", "entries", multiple=True, metavar="ID", help="The entry's id or title. May be repeated."
)
@click.option("--all", "all_entries", is_flag=True, help="Approve every entry.")
@click.option("--by", required=True, metavar="NAME", help="Who approves.")
@_record_options
def approve(**arguments: Any) -> None:
    """Approve entries as they stand."""
    path = reading(qedro_core.approve, on_problem=warn, **arguments)
    terminal.show(f"wrote {qedro_core.printable(str(path))}\n")

"""The commands that keep events and records. Each is one call to the core."""

from typing import Any

import click

import qedro_core
from qedro_cli import options, terminal
from qedro_cli.delivery import GATE_CLOSED, Delivery, reading
from qedro_cli.group import no_symbol
from qedro_core import printable

_MOST_PROBLEMS_SHOWN = 10


@click.command()
@click.option(
    "--to", required=True, type=options.FILE, metavar="FOLDER", help="The archive. It is made if it is new."
)
@options.config
@options.sources
def archive(**arguments: Any) -> None:
    """Add events to an archive, cut down and compressed."""
    done = reading(qedro_core.archive, workers=None, cache=None, scheduler=None, **arguments)
    too_old = f", and left out {done.too_old:,} of days that were deleted" if done.too_old else ""
    terminal.show(
        f"read {done.read:,} events, added {done.added:,} to {printable(arguments['to'])}{too_old}\n"
    )
    for problem in done.problems[:_MOST_PROBLEMS_SHOWN]:
        click.echo(f"! {printable(problem)}", err=True)
    if done.problems:
        click.echo(
            "! Reports from this archive have no mark until a later run has read what is missing.", err=True
        )


@click.command()
@click.option("--out", required=True, type=options.FILE, metavar="FILE.zip", help="The seal to write.")
@click.option("--key", type=options.FILE, help="Sign it with this SSH key.")
@options.view("purposes")
@options.together(options.record, options.window, options.lang, no_symbol, options.reading)
def seal(**arguments: Any) -> None:
    """Seal a record with all that it was built from.

    A seal holds the whole register. It is for you and your auditor: hand an authority only the PDF inside it.
    """
    sealed = reading(qedro_core.seal, **arguments)
    mark = f" {terminal.stdout_style().mark}" if sealed.complete else ""
    lines = [
        f"wrote {printable(str(sealed.path))}{mark}",
        f"fingerprint {sealed.fingerprint}",
        "The seal holds the whole register, and is for you and your auditor.",
        "Hand an authority only the PDF in it, data/documents/authority.pdf."
        if sealed.has_pdf
        else "Hand an authority only a PDF. This seal has none: that needs the extra 'pdf'.",
    ]
    terminal.show("\n".join(lines) + "\n")


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--signers", type=options.FILE, metavar="ALLOWED_SIGNERS", help="Demand a signature by one of these."
)
@options.output
def verify(
    file: str, signers: str | None, lang: str | None, format_name: str | None, out: tuple[str, ...]
) -> None:
    """Check a seal, and build its record again."""
    delivery, result = Delivery(format_name, out), qedro_core.verify(file, signers=signers, lang=lang)
    delivery.send(result)
    for problem in result.problems if out else ():
        click.echo(f"! {printable(problem)}", err=True)
    if not result.verified:
        raise click.exceptions.Exit(GATE_CLOSED)

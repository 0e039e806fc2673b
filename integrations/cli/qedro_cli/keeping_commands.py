"""The commands that keep events, surveys and records. Each is one call to the core."""

from typing import Any

import click

import qedro_core
from qedro_cli import options, terminal
from qedro_cli.delivery import GATE_CLOSED, Delivery, Gate, name_reasons, name_waiting, reading, warn
from qedro_cli.group import no_symbol
from qedro_core import printable

_MOST_PROBLEMS_SHOWN = 10
_DOES_NOT_FOLLOW = 4


@click.command()
@click.option(
    "--to", required=True, type=options.FILE, metavar="FOLDER", help="The archive. It is made if it is new."
)
@click.option("--delete-before", metavar="DATE", help="Delete the days before this one, for good.")
@click.option("--accept-loss", is_flag=True, help="Accept what is missing. Reports will say so.")
@click.option("--by", metavar="NAME", help="With --accept-loss: who accepts it.")
@click.option(
    "--restore", is_flag=True, help="Bring back the oldest days that are missing from an archive of 0.2.0."
)
@options.config
@options.sources
@options.workers
def archive(**arguments: Any) -> None:
    """Add events to an archive, cut down and compressed.

    Exits with 3 if the archive or a source is damaged, or if a source is empty. Then keep the raw events.
    """
    done = reading(qedro_core.archive, cache=None, scheduler=None, **arguments)
    too_old = f", and left out {done.too_old:,} of days that were deleted" if done.too_old else ""
    said = []
    if done.read or not (arguments["delete_before"] or arguments["accept_loss"]):
        said.append(f"read {done.read:,} events, added {done.added:,} to {arguments['to']}{too_old}")
    if arguments["delete_before"]:
        said.append(f"deleted {done.deleted:,} events")
    if arguments["accept_loss"]:
        said += [f"accepted {problem}" for problem in done.accepted] or [
            "nothing is missing, so nothing was accepted"
        ]
    terminal.show_lines(said)
    for problem in done.problems[:_MOST_PROBLEMS_SHOWN]:
        warn(problem)
    if (more := len(done.problems) - _MOST_PROBLEMS_SHOWN) > 0:
        warn(f"and {more:,} more")
    if done.problems:
        warn(
            "Keep the raw events. Mend this and run again. Leave out a source that is empty for good, "
            "and accept damage that cannot be mended with --accept-loss --by NAME."
        )
    if done.question:
        warn(done.question)
    if done.failures:
        raise click.exceptions.Exit(GATE_CLOSED)


@click.command()
@click.argument("url")
@click.option("--out", required=True, type=options.FILE, metavar="FILE.json", help="The survey to write.")
def survey(url: str, out: str) -> None:
    """Note a database's tables, and who may read them.

    It reads only the catalogue, and never a row. URL is such as postgresql://USER@HOST/DATABASE or
    sqlite:///FILE. A password goes into QEDRO_DB_PASSWORD.
    """
    done = qedro_core.survey(url, out=out)
    counts = {"table or view": done.tables, "column": done.columns, "role": done.roles}
    amounts = ", ".join(
        f"{count:,} {name if count == 1 else name.replace(' or ', 's and ') + 's'}"
        for name, count in counts.items()
        if count
    )
    lines = [
        f"wrote {done.path}: {amounts} of {done.namespace}",
        *done.not_seen,
        "Name the file under 'surveys:' in the config, or add it at the desk.",
    ]
    terminal.show_lines(lines)


@click.command()
@click.option("--out", required=True, type=options.FILE, metavar="FILE.zip", help="The seal to write.")
@click.option("--key", type=options.FILE, help="Sign it with this SSH key.")
@options.view("purposes")
@options.together(options.record, options.window, options.lang, no_symbol, options.gate, options.reading)
def seal(**arguments: Any) -> None:
    """Seal a record with all that it was built from.

    A seal holds the whole register. It is for you and your auditor: hand an authority only the PDF inside it.
    If a gate closes, no seal is written.
    """
    gate = Gate(arguments)
    try:
        sealed = reading(qedro_core.seal, **arguments, **gate.options)
    except qedro_core.GateError as closed:
        name_reasons(closed.record)
        gate.name_what_closed_it(closed.closing)
        raise
    mark = f" {terminal.stdout_style().mark}" if sealed.complete else ""
    lines = [
        f"wrote {printable(str(sealed.path))}{mark}",
        f"fingerprint {sealed.fingerprint}",
        *(
            f"  {own} is that of --controller {printable(entity)}"
            for entity, own in sealed.fingerprints.items()
        ),
        "The seal holds the whole register, and is for you and your auditor.",
        _what_to_hand_in(sealed),
    ]
    terminal.show("\n".join(lines) + "\n")
    name_reasons(sealed.record)
    name_waiting(sealed.waiting)


def _what_to_hand_in(sealed: Any) -> str:
    if sealed.fingerprints:  # The PDF in the seal has every legal entity.
        return "Hand an authority only its entity's copy: qedro verify SEAL --controller ID --out copy.pdf"
    if sealed.has_pdf:
        return "Hand an authority only the PDF in it, data/documents/authority.pdf."
    return "Hand an authority only a PDF. This seal has none: that needs the extra 'pdf'."


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--signers", type=options.FILE, metavar="ALLOWED_SIGNERS", help="Demand a signature by one of these."
)
@click.option("--signed-at", metavar="WHEN", help="With --signers: when the key was valid. Default: now.")
@click.option("--revoked", type=options.FILE, help="With --signers: refuse the keys in this file.")
@click.option(
    "--out",
    multiple=True,
    type=options.FILE,
    help="Draw a fresh copy for the authority into this file. A JSON file gets the verdict. May be repeated.",
)
@click.option("--controller", metavar="ID", help="With --out: the copy of this legal entity.")
@options.together(options.format_name, options.lang, no_symbol)
def verify(file: str, format_name: str | None, out: tuple[str, ...], **arguments: Any) -> None:
    """Check that a seal is unaltered, and that its record follows.

    Exits with 3 if the seal was altered, and with 4 if its events and documents do not give its record.
    """
    Delivery(format_name, out)  # Refuses a wrong format before the seal is read.
    # JSON is for programs, which want the verdict. Nobody holds a paper against it.
    copies = [path for path in out if path != "-" and (format_name or qedro_core.format_for(path)) != "json"]
    others = [path for path in out if path not in copies]
    result = qedro_core.verify(file, out=copies, format=format_name, style=terminal.file_style(), **arguments)
    Delivery(None if copies and not others else format_name, others).send(result)
    for problem in result.problems if others and "-" not in others else ():
        warn(problem)
    for path in dict.fromkeys(copies):
        said = f"wrote {path}" if result.verified else f"! {path} was not written, because the seal fails."
        click.echo(printable(said), err=not result.verified or "-" in others)
    if not result.verified:
        raise click.exceptions.Exit(_DOES_NOT_FOLLOW if result.unaltered else GATE_CLOSED)

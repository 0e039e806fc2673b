"""The built-in commands. Each is one call to the core."""

from typing import Any

import click
from click.core import ParameterSource

import qedro_core
from qedro_cli import options, terminal
from qedro_cli.delivery import GATE_CLOSED, Delivery, reading, run_report
from qedro_cli.each_controller import run_for_each_controller

_report_options = options.together(options.window, options.output, options.gate, options.reading)


@click.command()
@_report_options
def events(**arguments: Any) -> None:
    """Say whether lineage is readable."""
    run_report(qedro_core.events, **arguments)


@click.command()
@options.record
@options.view("art30", more=True)
@click.option(
    "--each-controller",
    is_flag=True,
    help="Write each --out once for every legal entity, with its id in the name.",
)
@click.option(
    "--previous", type=options.FILE, metavar="SEAL", help="With --view status: show what has changed since."
)
@_report_options
def ropa(each_controller: bool, **arguments: Any) -> None:
    """Build the Art. 30 record of processing activities."""
    if each_controller:
        run_for_each_controller(**arguments)
    else:
        run_report(qedro_core.ropa, **arguments)


@click.command()
@click.option(
    "--dataset",
    "datasets",
    multiple=True,
    metavar="NAME",
    help="A dataset that a breach affects. May be repeated.",
)
@click.option(
    "--entry", "entries", multiple=True, metavar="ID", help="An entry that a breach affects. May be repeated."
)
@click.option(
    "--recipient",
    "recipients",
    multiple=True,
    metavar="NAME",
    help="A recipient that had the breach. May be repeated.",
)
@click.option(
    "--system", "systems", multiple=True, metavar="NAME", help="A system that it affects. May be repeated."
)
@click.option("--aware", metavar="TIME", help="When you learnt of it, such as '2026-03-06 17:30' or now.")
@click.option("--subject", metavar="TYPE", help="The kind of person who asks for access, such as customer.")
@options.together(options.record, options.window, options.output, options.reading)
def lookup(format_name: str | None, out: tuple[str, ...], **arguments: Any) -> None:
    """Gather the facts for a breach or an access request."""
    Delivery(format_name, out).send(reading(qedro_core.lookup, **arguments))


@click.command()
@options.config
@click.option("--domain", "domains", multiple=True, metavar="NAME", help="Only this domain. May be repeated.")
@_report_options
def quality(**arguments: Any) -> None:
    """Show which datasets were checked, and which were not."""
    run_report(qedro_core.quality, **arguments)


@click.command()
@options.traced_dataset
@options.config
@_report_options
def provenance(**arguments: Any) -> None:
    """Trace a dataset back to the runs and commits that made it."""
    run_report(qedro_core.provenance, **arguments)


@click.command()
@options.traced_dataset
@options.config
@_report_options
def erasure(**arguments: Any) -> None:
    """Show whether a deletion reached every copy (Art. 17)."""
    run_report(qedro_core.erasure, **arguments)


@click.command()
@click.argument("before", type=options.FILE)
@click.argument("after", type=options.FILE)
@click.option("--exit-code", is_flag=True, help="Exit 3 when there is any difference.")
@options.output
def diff(
    before: str, after: str, exit_code: bool, lang: str | None, format_name: str | None, out: tuple[str, ...]
) -> None:
    """Compare two records or seals, or a register with a record."""
    delivery = Delivery(format_name, out)
    comparison = qedro_core.diff(before, after, lang=lang)
    delivery.send(comparison)
    if exit_code and comparison.findings:
        raise click.exceptions.Exit(GATE_CLOSED)


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--update", is_flag=True, help="List what was decided since. --out names a copy that has it.")
@options.together(options.record, options.output, options.source, options.window, options.how_to_read)
def register(
    file: str, update: bool, format_name: str | None, out: tuple[str, ...], **arguments: Any
) -> None:
    """Show how a register's spreadsheet is read, or update a copy."""
    if update:
        if len(out) > 1:
            raise qedro_core.UsageError("with --update, --out names the one copy: give it once")
        copy, delivery = next(iter(out), None), Delivery(format_name, ())
        delivery.send(
            reading(
                lambda sources, **rest: qedro_core.update_register(file, out=copy, sources=sources, **rest),
                **arguments,
            )
        )
        return
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name in arguments.keys() - {"config", "lang"}:
            raise qedro_core.UsageError(f"{option.opts[0]} only has an effect with --update: add it")
    Delivery(format_name, out).send(
        qedro_core.register(file, config=arguments["config"], lang=arguments["lang"])
    )


@click.command()
@options.register
@click.option("--out", type=options.FILE, default="qedro.yaml", show_default=True, help="The file to write.")
@options.window
@options.reading
def init(**arguments: Any) -> None:
    """Write a first config from the events or a register."""
    path = reading(qedro_core.init, **arguments)
    readings = (qedro_core.register(register, config=path) for register in arguments["register"])
    lines = (f"wrote {path}", *(f"warning: {text}" for own in readings for text in own.missing_columns))
    terminal.show_lines(lines)
    terminal.show("Fill in the controller, then run `qedro ropa`.\n")


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FILE, default="qedro-demo")
def demo(folder: str) -> None:
    """Copy the demo out, and say what to try."""
    place = qedro_core.printable(terminal.quoted(str(qedro_core.copy_demo(folder))))
    terminal.show(
        f"wrote {place}\n\nTry:\n"
        f"  cd {place}\n"
        "  qedro ropa lineage\n"
        "  qedro ropa lineage-declared\n"
        "  qedro ropa lineage-declared --view purposes --out record.html --out record.xlsx\n\n"
        "The first takes its purposes from the config, and has no mark. The others take them from the jobs.\n"
        "README.md there walks through every report, and company/README.md through an officer's work.\n"
    )

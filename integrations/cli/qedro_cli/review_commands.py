"""The commands of a round of review. Each is one call to the core."""

from typing import Any

import click

import qedro_core
from qedro_cli import options, terminal
from qedro_cli.delivery import Delivery, reading, warn

_record_options = options.together(options.record, options.window, options.reading)
_seen = click.option(
    "--seen",
    multiple=True,
    metavar="DIGEST",
    help="Refuse unless the entry still has this `seen` in the JSON.",
)
_MOST_IDS_SHOWN = 10


@click.command()
@_record_options
@options.output
def suggest(format_name: str | None, out: tuple[str, ...], **arguments: Any) -> None:
    """Propose how to classify the unclassified datasets."""
    Delivery(format_name, out).send(reading(qedro_core.suggest, **arguments))


@click.command()
@click.option("--out", required=True, type=options.FILE, metavar="FOLDER", help="Where to write them.")
@click.option("--due", metavar="DATE", help="Ask for them back by this day. The inbox shows who is missing.")
@options.lang
@_record_options
def ask(**arguments: Any) -> None:
    """Write a workbook of questions for each owner."""
    paths = reading(qedro_core.ask, **arguments)
    terminal.show_lines([f"wrote {path}" for path in paths] or ["There is nothing to ask."])
    if paths:
        click.echo(
            "Put the returned workbooks into the folder that 'reviews:' names in the config.", err=True
        )


@click.command()
@click.option("--decided", is_flag=True, help="Also list the decisions that were made.")
@_record_options
@options.output
def inbox(format_name: str | None, out: tuple[str, ...], **arguments: Any) -> None:
    """List what waits for the officer."""
    Delivery(format_name, out).send(reading(qedro_core.inbox, **arguments))


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = dict(text.partition("=")[::2] for text in given if "=" in text)
    if len(pairs) < len(given):
        raise click.BadParameter("write FIELD=TEXT, once for each field, as in retention='3 years'")
    return pairs


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--by", required=True, metavar="NAME", help="Who decides.")
@click.option("--accept", is_flag=True, help="Accept the proposals. A text to check is fine as it stands.")
@click.option("--reject", is_flag=True, help="Reject the proposals.")
@click.option("--text", help="Your own wording in their place, or what a text to check means.")
@click.option("--reason", metavar="TEXT", help="Why. It is kept with the decision.")
@click.option("--all", "all_answers", is_flag=True, help="In place of ids: every waiting answer.")
@click.option("--entry", metavar="ID", help="The entry to change, or the row that a proposal is to go to.")
@click.option(
    "--set",
    "values",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=TEXT",
    help="Give a value. May be repeated.",
)
@click.option("--end", metavar="DATE", help="End the entry on this day.")
@click.option("--add", metavar="TITLE", help="Add an entry. --set gives its values.")
@click.option(
    "--recipient", metavar="NAME", help="The recipient whose details --set gives, such as its role."
)
@click.option("--system", metavar="NAME", help="The system whose details --set gives, such as its provider.")
@click.option("--general-measures", metavar="TEXT", help="The security measures that cover every entry.")
@click.option(
    "--explain", metavar="CODE", help="This open item or finding needs no action, for the --reason."
)
@click.option(
    "--about", metavar="NAME", help="With --explain: the field, job or name, where there are several."
)
@click.option(
    "--withdraw", multiple=True, metavar="ID", help="Take back a decision or an approval. May be repeated."
)
@_seen
@options.together(options.record, options.source, options.window, options.how_to_read)
def decide(ids: tuple[str, ...], **arguments: Any) -> None:
    """Accept, reword or reject proposals, or change an entry."""
    done = reading(
        lambda sources, **rest: qedro_core.decide(ids, sources=sources, **rest), on_problem=warn, **arguments
    )
    for name, why in done.passed_over.items():
        warn(f"{name} needs a decision of its own ({why})")
    lines = [
        *([f"decided {' '.join(done.ids)}"] if 0 < len(done.ids) <= _MOST_IDS_SHOWN else ()),
        *([f"made {len(done.ids):,} decisions"] if len(done.ids) > _MOST_IDS_SHOWN else ()),
        *(f"approved {name}" for name in done.approved),
        *(f"wrote {path}" for path in done.paths),
    ]
    terminal.show_lines(lines or ["Nothing was decided."])


@click.command()
@click.option(
    "--entry", "entries", multiple=True, metavar="ID", help="The entry's id or title. May be repeated."
)
@click.option("--all", "all_entries", is_flag=True, help="Every entry that has no waiting answer or dispute.")
@click.option("--general-measures", is_flag=True, help="Only the general security measures.")
@click.option("--by", required=True, metavar="NAME", help="Who approves.")
@_seen
@_record_options
def approve(**arguments: Any) -> None:
    """Approve entries as they stand."""
    path = reading(qedro_core.approve, on_problem=warn, on_open=warn, **arguments)
    terminal.show_lines([f"wrote {path}"])


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the messages. Nothing is sent or remembered.")
@click.option(
    "--after-failure", is_flag=True, help="Also tell the officer that archiving or surveying failed."
)
@options.together(options.documents, options.as_of, options.window, options.reading)
def notify(dry_run: bool, **arguments: Any) -> None:
    """Tell the officer and the owners what is new.

    Each thing is told once. Exits with 1 if a message could not be sent, which the next run tries again.
    """
    done = reading(qedro_core.notify, dry_run=dry_run, **arguments)
    lines = [
        f"To: {own.to}\nSubject: {own.subject}\n\n{own.text}\n\n"
        if dry_run
        else f"sent to {own.to}: {own.subject}\n"
        for own in done.messages
    ]
    terminal.show("".join(lines) or ("" if done.problems else "Nothing is new.\n"))
    for name in done.unknown_owners:
        warn(f"'{name}' under 'owners:' owns no entry: check its spelling")
    for problem in done.problems:
        warn(problem)
    if done.problems:
        raise click.exceptions.Exit(1)

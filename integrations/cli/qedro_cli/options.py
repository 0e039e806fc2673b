"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

import qedro_core
from qedro_cli.group import no_symbol

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(readable=False)


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _format_names(_: click.Context, __: click.Parameter, start: str) -> list[CompletionItem]:
    return [CompletionItem(name) for name in qedro_core.installed_formats() if name.startswith(start)]


config = click.option(
    "--config", type=FILE, help="The config. Default: qedro.yaml, .yml, .json or .toml here."
)
register = click.option(
    "--register", multiple=True, type=FILE, help="The spreadsheet that you keep by hand. May be repeated."
)
documents = together(
    config,
    click.option("--vocabulary", type=FILE, help="Your own terms and their values."),
    click.option("--activities", type=FILE, help="Declared activities, which have no lineage."),
    register,
    click.option("--survey", multiple=True, type=FILE, help="A database's survey. May be repeated."),
)
as_of = click.option(
    "--as-of", metavar="DATE", help="The date of issue, on which approvals are judged. Default: today."
)
record = together(
    documents, click.option("--controller", metavar="ID", help="Only the record of this legal entity."), as_of
)

lang = click.option("--lang", metavar="CODE", help="The language of the document: en, de or fr.")

window = together(
    click.option("--since", metavar="WHEN", help="Only runs with an event at or after this date or time."),
    click.option(
        "--until", metavar="WHEN", help="Drop later events. A date includes that whole day, in UTC."
    ),
    click.option("--days", type=int, metavar="N", help="Start N days before --until, or before today."),
)
_locations = click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=FILE)
_max_events = click.option(
    "--max-events",
    type=int,
    metavar="N",
    default=qedro_core.Reading.max_events,
    help="Stop reading an API, a table or a topic after so many events.",
)
sources = together(_locations, _max_events)

source = click.option(
    "--source", "sources", multiple=True, type=FILE, help="The events, in place of the config's."
)
workers = click.option(
    "--workers", type=int, metavar="N", help="Processes that read. Default: all cores, for large inputs."
)
how_to_read = together(
    _max_events,
    workers,
    click.option("--cache", type=FILE, metavar="DIR", help="Reuse what was read from unchanged files."),
    click.option("--scheduler", metavar="ADDRESS", help="Read on this Dask cluster."),
)
reading = together(_locations, how_to_read)
format_name = click.option(
    "--format",
    "format_name",
    metavar="NAME",
    shell_complete=_format_names,
    help="text, markdown, json, xlsx, csv, html or pdf. Default: by the suffix of --out.",
)
output = together(
    format_name,
    click.option("--out", multiple=True, type=FILE, help="Write this file. May be repeated."),
    lang,
    no_symbol,
)
gate = together(
    click.option("--strict", is_flag=True, help="Exit 3 when the mark is withheld."),
    click.option("--baseline", type=FILE, help="Fail only for what this saved JSON report did not have."),
    click.option(
        "--allow",
        multiple=True,
        metavar="CODE",
        help="With --strict: tolerate this finding. May be repeated.",
    ),
    click.option(
        "--fail-on",
        multiple=True,
        metavar="CODE",
        help="Exit 3 on any such finding or open item. May be repeated.",
    ),
)
traced_dataset = together(
    click.option(
        "--dataset", required=True, metavar="NAME", help="A full id, a bare name or a unique ending."
    ),
    click.option("--depth", type=int, default=10, show_default=True, help="How many steps to follow."),
)


def view(default: str, *, more: bool = False) -> Callable[[F], F]:
    """`more` adds those that a seal does not hold."""
    names = [
        "art30",
        "purposes",
        "deployer",
        "authority",
        "recipients",
        "dpia",
        *(("status", "retention") * more),
    ]
    return click.option(
        "--view",
        type=click.Choice(names),
        default=default,
        show_default=True,
        help="By job (art30), by purpose, by AI use case (deployer), the copy for an authority, "
        "by recipient, or the screening for impact assessments (dpia)."
        + " Also the status for management, or the deletion concept (retention)."
        * more,
    )

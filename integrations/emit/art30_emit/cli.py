"""The `art30-emit` command."""

import argparse
import logging
import re
import sys
from collections.abc import Sequence

from art30_emit.declaration import LEGAL_BASES, Declaration
from art30_emit.logger import log
from art30_emit.process import Command
from art30_emit.run import RecordedRun, checked_job
from art30_emit.run_details import Failure
from art30_emit.version import __version__
from art30_emit.windows_process import WindowsCommand

_KEY_AND_VALUE = r":(?P<key>[^\s:=/]+)=(?P<value>.*)"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    given = list(sys.argv[1:] if arguments is None else arguments)
    separator = given.index("--") if "--" in given else len(given)
    options = parser.parse_args(given[:separator])
    if options.command and separator < len(given):
        # Taken for the command, the stray word of `--purpose customer care` would be run in the job's place.
        parser.error(f"{options.command[0]!r} belongs to no option: quote the value, or repeat its option")
    words = options.command or given[separator + 1 :]
    if not words:
        parser.error("name the command to run, after --")
    command = WindowsCommand(words) if sys.platform == "win32" else Command(words)
    _log_to_stderr()

    classify = _classification(options.tag, [*options.reads, *options.writes])
    declared = Declaration(options.purpose, options.legal_basis, options.reads, options.writes, classify)
    run = RecordedRun(checked_job(options.job, declared), declared, options.run_id)
    run.start()
    result = command.run()
    run.end(Failure(result.description, "shell") if result.status else None)
    return result.status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="art30-emit",
        usage="%(prog)s --job NAMESPACE/NAME [options] -- COMMAND [ARGUMENT...]",
        description="Run a command, and record it as OpenLineage events with its purpose and legal basis.",
        epilog="Events go where the OpenLineage client is set to send them (OPENLINEAGE_URL, "
        "OPENLINEAGE_CONFIG), or else to the file that ART30_EMIT_FILE names. "
        "The exit status is the command's.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--job", required=True, metavar="NAMESPACE/NAME", help="the job, such as bank.crm/sync")
    add("--purpose", metavar="TEXT", help="why the job processes personal data")
    add("--legal-basis", metavar="BASIS", help=f"one of {', '.join(LEGAL_BASES)}")
    for flag, metavar, meaning in (
        ("--reads", "DATASET", "a dataset that it reads, such as wh/crm.people"),
        ("--writes", "DATASET", "a dataset that it writes"),
        ("--tag", "DATASET:KEY=VALUE", "classifies a dataset that it reads or writes"),
    ):
        add(flag, action="append", default=[], metavar=metavar, help=f"{meaning}; may repeat")
    add("--run-id", metavar="ID", help="the run's id; a new UUID if left out")
    add("--version", action="version", version=f"%(prog)s {__version__}")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def _classification(tags: list[str], listed: list[str]) -> dict[str, dict[str, list[str]]]:
    # A dataset's id may itself hold ":" and "=", so the listed ones are tried first.
    datasets = [*map(re.escape, sorted(listed, key=len, reverse=True)), ".+?"]
    form = re.compile(f"(?P<dataset>{'|'.join(datasets)}){_KEY_AND_VALUE}", re.DOTALL)
    classify: dict[str, dict[str, list[str]]] = {}
    for tag in tags:
        if found := form.fullmatch(tag):
            classify.setdefault(found["dataset"], {}).setdefault(found["key"], []).append(found["value"])
        else:
            log.warning("--tag %r is not of the form DATASET:KEY=VALUE, so it is not sent", tag)
    return classify


def _log_to_stderr() -> None:
    logging.basicConfig(format="art30-emit: %(message)s")
    # One warning says that a backend is down. Each retry would repeat it, with the address.
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    logging.getLogger("openlineage.client.transport.console").setLevel(logging.INFO)

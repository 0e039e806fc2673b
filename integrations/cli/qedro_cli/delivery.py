"""Sends a report to stdout or to files, and applies the gates."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

import qedro_core
from qedro_cli import terminal
from qedro_core import UsageError, printable

GATE_CLOSED = 3


class Delivery:
    """Made before anything is read, so that a wrong option fails at once."""

    def __init__(self, format_name: str | None, out: Sequence[str]) -> None:
        known = qedro_core.installed_formats()
        if format_name and format_name not in known:
            raise UsageError(f"there is no format '{format_name}': use one of {', '.join(known)}")
        self._format, self._files = format_name, [path for path in dict.fromkeys(out) if path != "-"]
        for path in () if format_name else self._files:
            qedro_core.format_for(path)
        self._shown = (format_name or "text") if "-" in out or not out else None
        if self._shown and known[self._shown].binary and sys.stdout.isatty():
            raise UsageError(f"{self._shown} cannot be shown on a terminal: give --out FILE")

    def send(self, report: Any) -> None:
        style = terminal.stdout_style()
        qedro_core.write(report, self._files, self._format, terminal.file_style())
        # A sheet in another language names what could not be read, but not why.
        is_translated = getattr(getattr(report, "context", None), "language", None) not in (None, "en")
        for failure in getattr(report, "unreadable", ()) if is_translated or not self._shown else ():
            warn(failure)
        if self._shown == "text":
            terminal.show(qedro_core.render(report, "text", style).decode())
        elif self._shown:
            terminal.show(qedro_core.render(report, self._shown, terminal.file_style()))
        else:
            mark = f" {style.mark}" if getattr(report, "complete", False) else ""
            terminal.show("".join(f"wrote {printable(path)}{mark}\n" for path in self._files))
            name_reasons(report)
        name_waiting(getattr(report, "waiting", None))


def name_waiting(count: int | None) -> None:
    if count:
        waiting = "1 proposal is" if count == 1 else f"{count:,} proposals are"
        warn(f"{waiting} waiting for a decision. See `qedro inbox`.")


def warn(sentence: str) -> None:
    click.echo(f"! {printable(sentence)}", err=True)


def name_reasons(report: Any) -> None:
    """Says on standard error why a report that went into a file has no mark."""
    # Entries that people state withhold the mark. That is how an honest record is, and no warning.
    withholding = {
        found.code for found in getattr(report, "findings", ()) if getattr(found, "withholds", False)
    }
    if withholding == {"declared-activity"} and (document := report.document()).verdict.neutral:
        if document.has_pipelines:
            click.echo(printable(document.verdict.statement), err=True)
    else:
        for reason in getattr(report, "reasons", ()):
            warn(reason)


class Gate:
    """Takes the gate's options out of a command's arguments, and checks them before anything is read."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self.options = {name: arguments.pop(name) for name in ("strict", "baseline", "allow", "fail_on")}
        self.baseline: str | None = self.options["baseline"]
        if self.options["allow"] and not self.options["strict"]:
            raise UsageError("--allow only has an effect with --strict: add it")
        if self.baseline and not (self.options["strict"] or self.options["fail_on"]):
            raise UsageError("--baseline only has an effect with --strict or --fail-on: add one")

    def name_what_closed_it(self, closing: Sequence[Any]) -> None:
        for found in closing:
            if found.code in self.options["fail_on"]:
                warn(f"{found.code}: {found.subject}: {found.message.removeprefix(f'{found.subject}: ')}")
            elif self.baseline:
                entry = f"{found.entry}: " if getattr(found, "entry", None) else ""
                warn(f"new since {self.baseline}: {entry}{found.message}")
            elif self.options["allow"]:
                warn(f"{found.code} is not allowed: {found.message}")
        # The report itself calls that no fault, so nothing else would say why the command fails.
        if {found.code for found in closing} == {"declared-activity"} and self._is_only_strict:
            warn("--strict fails because people stated entries: --allow declared-activity accepts those")

    @property
    def _is_only_strict(self) -> bool:
        return not any(self.options[name] for name in ("baseline", "allow", "fail_on"))


def run_report(
    build: Callable[..., Any], *, format_name: str | None, out: Sequence[str], **arguments: Any
) -> None:
    delivery, gate = Delivery(format_name, out), Gate(arguments)
    if gate.baseline and any(qedro_core.is_within(path, gate.baseline) for path in out):
        raise UsageError(f"{gate.baseline} is the baseline, and is never overwritten: choose another --out")
    report = reading(build, **arguments)
    closing = qedro_core.gate(report, **gate.options)
    delivery.send(report)
    if arguments.get("view") == "authority" and len(report.controllers) > 1:
        warn(
            f"this copy has {len(report.controllers)} legal entities, and an authority asks for one: "
            "give --controller ID, or --each-controller"
        )
    gate.name_what_closed_it(closing)
    if closing:
        raise click.exceptions.Exit(GATE_CLOSED)


def reading(
    build: Callable[..., Any],
    *,
    workers: int | None,
    cache: str | None,
    scheduler: str | None,
    max_events: int,
    sources: Sequence[str],
    **arguments: Any,
) -> Any:
    with terminal.progress() as progress:
        options = qedro_core.Reading(workers, cache, scheduler, max_events, progress=progress)
        return build(sources or None, reading=options, **arguments)

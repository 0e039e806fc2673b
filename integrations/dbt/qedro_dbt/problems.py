"""How `qedro dbt check` and `qedro airflow check` list their problems, and compare them with a baseline."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import click

import qedro_core
from qedro_core import UsageError, printable
from qedro_core import document as doc

Command = TypeVar("Command", bound=Callable[..., None])

_MOST_LISTED_ONE_BY_ONE = 10
_MOST_NAMES = 3


@dataclass(frozen=True, kw_only=True)
class Problem:
    """One thing that is wrong with one node or task. A baseline knows it by `subject` and `fault`."""

    subject: str
    fault: str
    line: str
    """The whole problem in words, with its file."""
    group: str
    """The folder or the DAG."""
    name: str
    """The subject's name within its group."""
    fix: str = ""
    """The one line that would mend it for the whole group."""
    milder_than: str = ""
    """A worse fault of the same subject. A baseline that has that one covers this one."""
    is_warning: bool = False


def listing_options(command: Command) -> Command:
    """The options that `Listing` takes."""
    file = click.Path(dir_okay=False)
    for option in (
        click.option("--all", "every", is_flag=True, help="Give each problem a line of its own."),
        click.option("--out", type=file, help="Save the problems as JSON, to use as a baseline."),
        click.option("--baseline", type=file, help="Pass over the problems that --out saved in this file."),
    ):
        command = option(command)
    return command


class Listing:
    """Made before anything is checked, so that a wrong option fails at once."""

    def __init__(self, check: str, *, baseline: str | None, out: str | None, every: bool) -> None:
        if baseline and out and qedro_core.is_within(out, baseline):
            raise UsageError(f"{baseline} is the baseline, and is never overwritten: choose another --out")
        if out and _saved_problems(out, check, may_be_new=True) is None:
            raise UsageError(f"{out} is no baseline of `qedro {check} check`, and is never overwritten")
        self._check, self._baseline, self._out, self._every = check, baseline, out, every
        known = _saved_problems(baseline, check) if baseline else set()
        if known is None:
            raise UsageError(f"{baseline} is no baseline: make one with `qedro {check} check --out FILE`")
        self._known = known

    def show(self, problems: Sequence[Problem]) -> list[Problem]:
        """Prints the problems that are not in the baseline, and returns those."""
        new = [problem for problem in problems if not self._is_known(problem)]
        for is_warning in (False, True):
            alike = [problem for problem in new if problem.is_warning == is_warning]
            for line in _lines(alike, one_by_one=self._every or len(alike) <= _MOST_LISTED_ONE_BY_ONE):
                click.echo(printable(f"warning: {line}" if is_warning else line))
        if self._baseline:
            known = counted(len(problems) - len(new), "more is", "more are")
            click.echo(printable(f"{known} in the baseline {self._baseline}"))
        return new

    def _is_known(self, problem: Problem) -> bool:
        faults = (problem.fault, problem.milder_than)
        return any((printable(problem.subject), printable(fault)) in self._known for fault in faults)

    def save(self, problems: Sequence[Problem]) -> None:
        if self._out:
            pairs = sorted({(printable(problem.subject), printable(problem.fault)) for problem in problems})
            listed = [{"subject": subject, "fault": fault} for subject, fault in pairs]
            qedro_core.write(_Saved({"check": self._check, "problems": listed}), self._out, "json")
            click.echo(printable(f"wrote {self._out}"), err=True)


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def _lines(problems: Sequence[Problem], *, one_by_one: bool) -> Iterator[str]:
    if one_by_one:
        last_with = {problem.fix: problem for problem in problems}
        for problem in problems:
            yield problem.line
            if problem.fix and last_with[problem.fix] is problem:
                yield f"  {problem.fix}"
        return
    groups: dict[tuple[str, str, str], list[Problem]] = defaultdict(list)
    for problem in problems:
        groups[problem.group, problem.fault, problem.fix].append(problem)
    for (group, fault, fix), alike in sorted(groups.items()):
        names = ", ".join(problem.name for problem in alike[:_MOST_NAMES])
        names += f" and {len(alike) - _MOST_NAMES:,} more" if len(alike) > _MOST_NAMES else ""
        yield f"{group} ({names}): {fault}" if len(alike) > 1 else alike[0].line
        if fix:
            yield f"  {fix}"


def _saved_problems(given: str, check: str, *, may_be_new: bool = False) -> set[tuple[str, str]] | None:
    """The subjects and faults that `--out` saved, or None if the file holds something else."""
    path = qedro_core.path_of(given)
    try:
        content = path.read_bytes() if path.is_file() or not may_be_new else b""
        if may_be_new and not content:
            return set()
        saved = json.loads(content)
        pairs = {(problem["subject"], problem["fault"]) for problem in saved["problems"]}
        return pairs if saved["check"] == check else None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


@dataclass(frozen=True)
class _Saved:
    """Lets the core write the JSON, which it does whole or not at all."""

    content: dict[str, Any]

    def document(self) -> doc.Document:
        return doc.Document("", doc.Verdict(None, ""), doc.Scope("", [], ""), self.content, list)

"""Tasks that only run another tool's nodes, as Cosmos's tasks run dbt's.

Such a task merges all of its nodes into one event. Where the nodes sent events of their own, those tell the
whole story, and the task is their parent.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from qedro_core.evidence.declarations import NOTHING_DECLARED, declared_by_task
from qedro_core.evidence.history import MergedFacets, Profile, RunDatasets, TimeSpan
from qedro_core.evidence.profiles import RunLinks
from qedro_core.model.facts import JobKind, OutdatedProducer
from qedro_core.model.identity import Name
from qedro_core.model.times import EARLIEST, LATEST

_NO_DATASETS = RunDatasets(reads=(), writes=(), facets={}, output_facets={}, flows={})

TaskRole = Literal["parent", "alone", "stopped", "late"]
"""A task is the `parent` of whatever it ran, or `alone` in telling of it.

Nobody tells what it ran if it `stopped` before its nodes reported, or came too `late` for their source.
"""


class Task(NamedTuple):
    job: Name
    profile: Profile
    links: RunLinks
    span: TimeSpan
    is_node: bool


class NodeReports:
    """The invocations that sent their own events."""

    def __init__(self) -> None:
        self.spans: dict[str, TimeSpan] = {}
        self.outdated: set[str] = set()
        """Those of a producer that may not announce its invocations."""
        self._by_task: dict[str, list[str]] = {}
        self._with_task: set[str] = set()

    def note(self, profile: Profile, links: RunLinks, span: TimeSpan) -> None:
        if invocation := links.invocation:
            if invocation not in self.spans and profile.facets.of(OutdatedProducer):
                self.outdated.add(invocation)
            self.spans[invocation] = span.including(self.spans.get(invocation))
            if links.task and invocation not in self._with_task:
                self._with_task.add(invocation)
                self._by_task.setdefault(links.task.key, []).append(invocation)

    def started_by(self, task: RunLinks) -> list[str]:
        own = [task.invocation] if task.invocation in self.spans else []
        named = self._by_task.get(task.task.key, ()) if task.task else ()
        invocations = list(dict.fromkeys(filter(None, (*own, *named))))
        self._with_task.update(invocations)
        return invocations

    def match_by_time(self, tasks: Iterable[tuple[TimeSpan, int]]) -> set[int]:
        """The numbers of those tasks during which an invocation ran that no other task accounts for.

        This is for events that name neither their task nor their invocation, as those of a seed's task do.
        """
        free = sorted(span for invocation, span in self.spans.items() if invocation not in self._with_task)
        matched = set()
        for task, number in sorted(tasks, key=lambda item: item[0].end):
            place = bisect_left(free, TimeSpan(task.start, task.start))
            while place < len(free) and free[place].start <= task.end:
                if free[place].end <= task.end:
                    del free[place]
                    matched.add(number)
                    break
                place += 1
        return matched


class TaskRoles:
    """`started` has the invocations of each task."""

    def __init__(self, tasks: Sequence[Task], reports: NodeReports) -> None:
        self.started = [reports.started_by(task.links) for task in tasks]
        self._tasks = tasks
        self._reported = {number for number, invocations in enumerate(self.started) if invocations}
        self._reported |= reports.match_by_time(
            (task.span, number)
            for number, task in enumerate(tasks)
            if task.profile.runner == "nodes"
            and not (self.started[number] or task.links.invocation or task.profile.datasets)
        )
        self._newest = max((span.end for span in reports.spans.values()), default=EARLIEST)
        self._heard: dict[Name | None, TimeSpan] = {}
        """For each task and each workflow, the time from the first report of its nodes to the last."""
        self._first_run: dict[Name | None, int] = {}
        self._outdated_until: dict[Name | None, int] = {}
        self._first_try: dict[tuple[Name, str], int] = {}
        self._last_whole_try: dict[tuple[Name, str], int] = {}
        for number, task in sorted(enumerate(tasks), key=lambda item: item[1].span):
            self._first_run.setdefault(_workflow_of(task), task.span.start)
            self._first_try.setdefault(_tries_of(task), task.span.start)
            if task.profile.outcome == "completed" and (number in self._reported or task.profile.datasets):
                self._last_whole_try[_tries_of(task)] = task.span.start
            for invocation in self.started[number]:
                span = reports.spans[invocation]
                for job in (task.job, _workflow_of(task)):
                    self._heard[job] = span.including(self._heard.get(job))
                if invocation in reports.outdated:
                    self._outdated_until[_workflow_of(task)] = span.end

    def of(self, number: int) -> TaskRole:
        task = self._tasks[number]
        profile = task.profile
        if number in self._reported or profile.runner == "compiles":
            return "parent"
        if profile.runner == "watches" and not task.links.invocation:
            is_retry = self._first_try[_tries_of(task)] < task.span.start
            return "late" if is_retry and profile.outcome == "completed" and self._is_late(task) else "parent"
        if profile.runner in ("checks", "nothing", "sql"):
            return "alone"
        if task.is_node or profile.datasets or profile.outcome == "completed":
            return "late" if self._is_late(task) else "alone"
        was_retried = self._last_whole_try.get(_tries_of(task), EARLIEST) > task.span.start
        return "parent" if was_retried or self._never_began(task) else "stopped"

    def _is_late(self, task: Task) -> bool:
        """Whether the events of nodes used to arrive, and end before it began."""
        of_workflow = self._heard.get(_workflow_of(task))
        if of_workflow is None:
            # One that ran while other workflows' events still arrived does not send any.
            return bool(self._heard) and self._first_run[_workflow_of(task)] > self._newest
        return task.span.start > (of_workflow.end if task.job in self._heard else self._newest)

    def _never_began(self, task: Task) -> bool:
        """Whether an invocation would have shown: its workflow's were announced before it, and after it."""
        heard = self._heard.get(_workflow_of(task), TimeSpan(LATEST, EARLIEST))
        announced_from = max(heard.start, self._outdated_until.get(_workflow_of(task), EARLIEST))
        return announced_from < task.span.start and task.span.end < heard.end


def _workflow_of(task: Task) -> Name | None:
    return task.links.parent.job if task.links.parent else task.job


def _tries_of(task: Task) -> tuple[Name, str]:
    """The same for all tries of a task in one run of its workflow."""
    run = task.links.task
    return task.job, run.workflow_run if run and run.workflow_run else str(task.span)


def as_parent(task: Profile) -> Profile:
    return replace(
        task,
        facets=MergedFacets(),
        datasets=_NO_DATASETS,
        declared=NOTHING_DECLARED,
        node=None,
        runner=None,
        is_parent=True,
    )


def on_its_own(task: Profile, job: Name, parent_job: Name | None) -> Profile:
    """The profile of a task whose nodes sent no events, and which is not itself one node."""
    if task.runner == "checks":
        return replace(task, kind=JobKind("TEST", streaming=False), declared=NOTHING_DECLARED, runner=None)
    return replace(task, declared=declared_by_task(task.facets, job, parent_job))

"""Finds the times when nodes ran, or may have, and their events did not arrive."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from qedro_core.evidence.history import History, MissingNodes
from qedro_core.evidence.profiles import RunLinks
from qedro_core.evidence.runs import Runs
from qedro_core.model.facts import PlannedNodes
from qedro_core.model.identity import Name
from qedro_core.model.times import DAY, EARLIEST

_LONGEST_RUN = DAY // 2


class NodeCount:
    """`skipped` are the rows of tasks that did no work. With `environments`, no other one counts."""

    def __init__(
        self, history: History, runs: Runs, skipped: Collection[int], environments: Collection[str]
    ) -> None:
        self._history, self._runs, self._skipped, self._environments = history, runs, skipped, environments

    def missing(self) -> list[MissingNodes]:
        return sorted((*self._of_invocations(), *self._of_tasks()), key=lambda own: own[:4])

    def _of_invocations(self) -> Iterator[MissingNodes]:
        for profile, job, links, time in self._runs.unended_invocations:
            if profile.environment and self._environments and profile.environment not in self._environments:
                continue
            later = [
                self._later_builds(node, Name(namespace, name).masked(), links, time)
                for planned in profile.facets.of(PlannedNodes)
                for node, namespace, name in planned.nodes
            ]
            # A retry in the same run of a workflow has the same code, so it speaks for its nodes.
            workflow_run = links.task and links.task.workflow_run
            if workflow_run and all(workflow_run in builds for builds in later):
                continue
            # Other invocations may run beside it, but hardly one that builds all of its tables.
            rebuilt = max((min(builds.values()) for builds in later), default=None) if all(later) else None
            task_end = self._task_ends.get(links.task.key) if links.task else None
            yield MissingNodes(
                time=time,
                cause="interrupted",
                job=job,
                run_id=links.invocation or "",
                clear_from=task_end or self._over_by(time, rebuilt),
                ran_again=all(later),
            )

    def _later_builds(self, node: str, table: Name, unended: RunLinks, time: int) -> dict[str, int]:
        """For each run of a workflow that built the table later, when its first such invocation began.

        Invocations outside any workflow stand under "".
        """
        runs, builds = self._runs, dict[str, int]()
        for row in self._builds.get((node, table), ()):
            links = runs.links[row]
            began = runs.node_reports.spans.get(links.invocation or "", (runs.started[row],))[0]
            if began > time and links.invocation != unended.invocation:
                builds.setdefault(links.task.workflow_run if links.task else "", began)
        return builds

    def _of_tasks(self) -> Iterator[MissingNodes]:
        runs = self._runs
        for row, cause in runs.tasks_without_nodes.items():
            if row not in self._skipped:
                job, has_ended = runs.patterns[row].job, runs.patterns[row].profile.outcome != "open"
                yield MissingNodes(
                    time=runs.started[row],
                    cause=cause,
                    job=job,
                    run_id=runs.ids[row],
                    clear_from=runs.last[row] + 1 if has_ended else self._over_by(runs.last[row], None),
                    ran_again=cause == "stopped" and self._last_completed[job] > runs.started[row],
                )

    def _over_by(self, start: int, rebuilt: int | None) -> int | None:
        """None if no event is that late."""
        time = min(start + _LONGEST_RUN, rebuilt or start + _LONGEST_RUN)
        return time if time <= self._newest else None

    @cached_property
    def _newest(self) -> int:
        return max(self._runs.last, default=EARLIEST)

    @cached_property
    def _builds(self) -> dict[tuple[str, Name], list[int]]:
        """The rows of each node's runs in order, under every name of the tables that they wrote."""
        runs, rows = self._runs, defaultdict[tuple[str, Name], list[int]](list)
        for pattern in set(runs.patterns):
            for table in {
                name for own in pattern.profile.datasets.writes for name in self._history.names_of(own)
            }:
                rows[pattern.job.name, table] += pattern.rows
        return {key: sorted(own, key=runs.started.__getitem__) for key, own in rows.items()}

    @cached_property
    def _task_ends(self) -> dict[str, int]:
        """A moment after each, by the key of the task's run."""
        runs = self._runs
        return {
            task.key: runs.last[row] + 1
            for pattern in set(runs.patterns)
            if pattern.profile.is_parent and pattern.profile.outcome != "open"
            for row in pattern.rows
            if (task := runs.links[row].task)
        }

    @cached_property
    def _last_completed(self) -> dict[Name, int]:
        runs, last = self._runs, defaultdict[Name, int](lambda: EARLIEST)
        for row, pattern in enumerate(runs.patterns):
            for job, _ in runs.reported_as(row) if pattern.profile.outcome == "completed" else ():
                last[job] = max(last[job], runs.started[row])
        return last

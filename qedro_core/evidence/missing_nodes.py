"""Finds the times when nodes ran, or may have, and their events did not arrive."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from qedro_core.evidence.history import MissingNodes
from qedro_core.evidence.runs import Runs
from qedro_core.model.facts import PlannedNodes
from qedro_core.model.identity import Name
from qedro_core.model.times import EARLIEST


class NodeCount:
    """`skipped` are the rows of tasks that did no work. With `environments`, no other one counts."""

    def __init__(self, runs: Runs, skipped: Collection[int], environments: Collection[str]) -> None:
        self._runs, self._skipped, self._environments = runs, skipped, environments

    def missing(self) -> list[MissingNodes]:
        return sorted((*self._of_invocations(), *self._of_tasks()), key=lambda own: own[:4])

    def _of_invocations(self) -> Iterator[MissingNodes]:
        """A retry in the same run of a workflow has the same code, so it speaks for its nodes."""
        runs = self._runs
        for profile, job, links, time in runs.unended_invocations:
            if profile.environment and self._environments and profile.environment not in self._environments:
                continue
            nodes = {node for planned in profile.facets.of(PlannedNodes) for node in planned.nodes}
            workflow_run = links.task and links.task.workflow_run
            if workflow_run and all(
                self._last_start.get((node, workflow_run), EARLIEST) > time for node in nodes
            ):
                continue
            yield MissingNodes(
                time=time,
                cause="interrupted",
                job=job,
                run_id=links.invocation or "",
                clear_from=self._task_ends.get(links.task.key if links.task else "")
                or self._next_invocation(time),
                ran_again=all(self._last_start.get((node, ""), EARLIEST) > time for node in nodes),
            )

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
                    clear_from=runs.last[row] + 1 if has_ended else self._next_invocation(runs.last[row]),
                    ran_again=cause == "stopped" and self._last_completed[job] > runs.started[row],
                )

    def _next_invocation(self, time: int) -> int | None:
        later = bisect_right(self._invocation_starts, time)
        return self._invocation_starts[later] if later < len(self._invocation_starts) else None

    @cached_property
    def _invocation_starts(self) -> list[int]:
        return sorted(span.start for span in self._runs.node_reports.spans.values())

    @cached_property
    def _last_start(self) -> dict[tuple[str, str], int]:
        """By node and run of a workflow. Under "" for all of the node's runs."""
        runs, last = self._runs, {}
        for row in sorted(range(len(runs.ids)), key=runs.started.__getitem__):
            if (links := runs.links[row]).invocation:
                node = runs.patterns[row].job.name
                last[node, ""] = last[node, links.task.workflow_run if links.task else ""] = runs.started[row]
        return last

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

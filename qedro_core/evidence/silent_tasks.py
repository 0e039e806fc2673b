"""Holds the tasks that a workflow says it ran against the tasks that sent events."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from qedro_core.evidence.declarations import job_of_task, read_as_tasks
from qedro_core.evidence.history import SilentTask
from qedro_core.evidence.runs import Runs
from qedro_core.model.facts import EndedTasks, ListedTasks
from qedro_core.model.identity import Name

_NOT_LISTED = ListedTasks((), (), ())


class TaskCount:
    """`parents` has the row of each run's parent.

    Up to `lists_lost_until`, an archive did not keep which tasks send no events by design. A run of that
    time is counted only if it has its list of tasks from another source.
    """

    def __init__(self, runs: Runs, parents: dict[int, int], lists_lost_until: int) -> None:
        self._runs = runs
        self._rows: dict[Name, list[int]] = defaultdict(list)
        """All runs of each workflow that ever says how its tasks ended, in the order of their ends."""
        self.counted: dict[int, EndedTasks] = {}
        patterns = set(runs.patterns)
        for pattern in patterns:
            facets = pattern.profile.facets
            for ended in facets.of(EndedTasks)[-1:]:
                kept = facets.of(ListedTasks)
                self.counted.update(
                    (row, ended) for row in pattern.rows if kept or runs.started[row] > lists_lost_until
                )
        workflows = {runs.patterns[row].job for row in self.counted}
        for pattern in (pattern for pattern in patterns if pattern.job in workflows):
            self._rows[pattern.job] += pattern.rows
        for rows in self._rows.values():
            rows.sort(key=lambda row: (runs.last[row], runs.ids[row]))
        self._sent = self._tasks_that_sent(parents) if self.counted else {}

    def silent(self) -> Iterator[SilentTask]:
        runs = self._runs
        for workflow, rows in sorted(self._rows.items()):
            lists = {row: runs.patterns[row].profile.facets.of(ListedTasks) for row in rows}
            latest_list = next((own[-1] for own in reversed(lists.values()) if own), _NOT_LISTED)
            last_attempts = {self._whole_run(row): row for row in rows if row in self.counted}
            for whole_run, row in last_attempts.items():
                ended, listed = self.counted[row], (lists[row] or [latest_list])[-1]
                for task in sorted(set(ended.tasks) - self._sent.get(whole_run, set())):
                    if task not in listed.empty and (task in listed.emitting or task not in ended.instant):
                        job = job_of_task(workflow, task)
                        yield SilentTask(
                            job, workflow, runs.ids[row], runs.last[row], task in listed.switched_off
                        )

    def _whole_run(self, row: int) -> tuple[Name, str]:
        """When a task is run again, its workflow takes a new run id, and still shows the other tasks."""
        return self._runs.patterns[row].job, self._runs.links[row].workflow_run or self._runs.ids[row]

    def _tasks_that_sent(self, parents: dict[int, int]) -> dict[tuple[Name, str], set[str]]:
        runs = self._runs
        sent: dict[tuple[Name, str], set[str]] = defaultdict(set)
        as_tasks: dict[Name, list[tuple[Name, str]]] = {}
        for row in range(len(runs.ids)):
            for job, _ in runs.reported_as(row):
                if job not in as_tasks:
                    as_tasks[job] = [pair for pair in read_as_tasks(job) if pair[0] in self._rows]
                for workflow, task in as_tasks[job]:
                    parent = parents.get(row)
                    if parent is not None and runs.patterns[parent].job == workflow:
                        sent[self._whole_run(parent)].add(task)
                    elif named := runs.links[row].workflow_run:
                        sent[workflow, named].add(task)
                    elif (parent := self._running_at(workflow, runs.started[row])) is not None:
                        sent[self._whole_run(parent)].add(task)
        return sent

    def _running_at(self, workflow: Name, time: int) -> int | None:
        """For a task that names its workflow's run by no id, or by another one.

        Where runs overlap, the first to end gets every such task, and the others then miss theirs.
        """
        runs, rows = self._runs, self._rows[workflow]
        for row in rows[bisect_left(rows, time, key=runs.last.__getitem__) :][:1]:
            if runs.started[row] <= time or runs.started[row] == runs.last[row]:
                return row
        return None

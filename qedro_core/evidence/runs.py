"""Groups the events of a ledger into runs."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress, count, pairwise
from typing import Literal, NamedTuple

from qedro_core.evidence import ledger as columns
from qedro_core.evidence.declarations import declared_by_task, inherited
from qedro_core.evidence.history import Description, Profile, RunDeclarations, TimeSpan
from qedro_core.evidence.ledger import EventKind, Ledger
from qedro_core.evidence.node_runners import NodeReports, Task, TaskRoles, as_parent, on_its_own
from qedro_core.evidence.profiles import OUTCOMES, SPARK_ACTIONS, EventShape, Profiles, RunLinks
from qedro_core.model.facts import Code, PlannedNodes
from qedro_core.model.groups import Groups
from qedro_core.model.identity import Name
from qedro_core.model.times import DAY, EARLIEST

# What clients use when nobody chose a namespace.
_DEFAULT_NAMESPACES = ("dbt", "default")
# A sensor sends START again and again, and a task may be marked as done after it has completed.
_LONGEST_PAUSE = DAY // 2
_MINUTE = DAY // (24 * 60)


@dataclass(eq=False, slots=True)
class RunPattern:
    """What is common to the runs of a job whose events have the same shapes in the same order."""

    job: Name
    profile: Profile
    kinds: tuple[EventKind, ...]
    decisive: int
    """Which of the events gave the outcome."""
    is_node: bool
    is_invocation: bool
    restarts: tuple[int, ...]
    """Which of the events are a START that follows an outcome."""
    rows: list[int] = field(default_factory=list)


class _ReportedRun(NamedTuple):
    pattern: RunPattern
    links: RunLinks
    run_id: str
    events: list[int]


class _Repeats(NamedTuple):
    """Runs of two events each, that differ only in their ids and times."""

    pattern: RunPattern
    links: RunLinks
    run_ids: list[str]
    events: list[int]


class Runs:
    """A table with one row for each run. Each list or array is one of its columns."""

    def __init__(self, ledger: Ledger, profiles: Profiles, until: int | None) -> None:
        self.patterns: list[RunPattern] = []
        self.ids: list[str] = []
        self.links: list[RunLinks] = []
        self._firsts, self._lasts = array("q"), array("q")
        self._longer: dict[int, list[int]] = {}
        """For runs with more than two events, the ledger's rows of all of them."""
        self.emitted: dict[int, list[tuple[Name, str]]] = {}
        """The names and ids under which a row was emitted, where they are not its own."""
        self.reused_ids: set[int] = set()
        """The rows of runs that took the id of an earlier run."""
        self.runners: set[Name] = set()
        """Tasks that are the parents of whatever nodes they ran."""
        self.tasks_without_nodes: dict[int, Literal["stopped", "late"]] = {}
        self.node_reports = NodeReports()
        self.unended_invocations: list[tuple[Profile, Name, RunLinks, int]] = []
        """Each with its start. An invocation has no row, so that every route gives the same record."""
        self.events_of_invocations = 0
        self.static: list[tuple[Name | None, list[int]]] = []

        self._profiles, self._until = profiles, until
        self._run_ids = ledger.run_ids
        self._times = ledger.column(columns.TIME)
        self._link_numbers = ledger.column(columns.LINKS)
        self._code_numbers = ledger.column(columns.CODE)
        numbers: dict[EventShape, int] = defaultdict(count().__next__)
        parts = (columns.KIND, columns.JOB_FACETS, columns.RUN_FACETS, columns.DATASETS)
        shapes = zip(*map(ledger.column, parts), strict=True)
        self._shape_numbers = array("q", map(numbers.__getitem__, shapes))
        self._shapes = list(numbers)
        self._known: dict[tuple[object, ...], RunPattern] = {}
        self._nodes: dict[str, dict[str, list[_ReportedRun]]] = defaultdict(dict)
        self._tasks: list[_ReportedRun] = []
        self._declared_by_task: dict[str, RunDeclarations] = {}
        self._own_namespaces: dict[tuple[str, str], str] = {}

        by_job: dict[int, array[int]] = defaultdict(lambda: array("q"))
        numbered: Iterable[tuple[int, int]] = enumerate(ledger.column(columns.JOB))
        for event_row, job in (
            numbered if until is None else compress(numbered, map(until.__ge__, self._times))
        ):
            by_job[job].append(event_row)
        for job, event_rows in by_job.items():
            self._group(profiles.name(job), event_rows)
        self._group_tasks()
        self._group_nodes()
        self.started, self.last = (
            array("q", [self._times[event_row] for event_row in ends]) for ends in (self._firsts, self._lasts)
        )
        self.ended = self.last[:]
        for pattern in set(self.patterns):
            for row in pattern.rows if pattern.decisive not in (-1, len(pattern.kinds) - 1) else ():
                self.ended[row] = self._times[self._longer.get(row, [self._firsts[row]])[pattern.decisive]]

    def _group(self, job: Name | None, event_rows: "array[int]") -> None:
        by_run: dict[str | None, list[int]] = defaultdict(list)
        run_ids = self._run_ids
        for event_row in sorted(event_rows, key=self._times.__getitem__):
            by_run[run_ids[event_row]].append(event_row)
        self._known.clear()
        times, shapes, link_numbers = self._times, self._shape_numbers, self._link_numbers
        # Nearly every run has a start and an end, and is like many before it. These are added together.
        repeats: dict[tuple[int, ...], _Repeats] = {}
        for run_id, events in by_run.items():
            if job is None or run_id is None:
                self.static.append((job, events))
                continue
            if times[events[-1]] - times[events[0]] > _LONGEST_PAUSE and (later := self._pauses(job, events)):
                self._file_attempts(job, run_id, events, later)
                continue
            key = None
            if len(events) == 2:
                first, last = events
                if times[first] != times[last]:
                    key = shapes[first], shapes[last], link_numbers[first], link_numbers[last]
                    if alike := repeats.get(key):
                        alike.run_ids.append(run_id)
                        alike.events.extend(events)
                        continue
            pattern, links = self._settle(job, events)
            if pattern.restarts:
                self._file_attempts(job, run_id, events, pattern.restarts)
            elif pattern.is_node or pattern.profile.runner or links.invocation:
                self._file(pattern, links, run_id, events)
            elif key and not links.parent:  # A parent's id differs from run to run.
                repeats[key] = _Repeats(pattern, links, [run_id], events)
            else:
                self._add(pattern, links, run_id, events)
        for alike in repeats.values():
            self._add_repeats(alike)

    def _pauses(self, job: Name, events: list[int]) -> list[int]:
        """Where attempts begin, for a job that keeps its run id and sends only starts or only ends."""
        pattern = self._settle(job, events)[0]
        kinds, times = [kind for kind, _ in pattern.kinds], [self._times[row] for row in events]
        found = {
            index
            for index in range(1, len(events))
            if times[index] - times[index - 1] > _LONGEST_PAUSE
            and self._profiles.datasets(self._shapes[self._shape_numbers[events[index]]][3])
            and (kinds[index] == "START" or kinds[index] == kinds[index - 1] == "COMPLETE")
        }
        is_an_action = pattern.profile.kind.kind in SPARK_ACTIONS
        return sorted(found.union(pattern.restarts)) if found and not is_an_action else []

    def _file_attempts(self, job: Name, run_id: str, events: list[int], later: Sequence[int]) -> None:
        for number, (start, end) in enumerate(pairwise((0, *later, len(events)))):
            self._file(*self._settle(job, events[start:end]), run_id, events[start:end], reused=bool(number))

    def _file(
        self, pattern: RunPattern, links: RunLinks, run_id: str, events: list[int], *, reused: bool = False
    ) -> None:
        """Adds a run, or keeps it until all the other reports of its nodes are known."""
        run = _ReportedRun(pattern, links, run_id, events)
        if pattern.profile.runner:
            self._tasks.append(run)
            return
        if pattern.is_node or pattern.is_invocation or pattern.profile.is_check:
            self.node_reports.note(pattern.profile, links, self._span(events))
        if pattern.is_invocation:
            self.events_of_invocations += len(events)
            if pattern.profile.outcome == "open":
                self.unended_invocations.append((pattern.profile, pattern.job, links, self._times[events[0]]))
        elif pattern.is_node:
            self._file_node(run)
        else:
            self.reused_ids.update([len(self.ids)] if reused else ())
            self._add(*run)

    def _file_node(self, run: _ReportedRun) -> None:
        self._nodes[str(run.pattern.profile.node)].setdefault(run.links.invocation or run.run_id, []).append(
            run
        )

    def _span(self, events: list[int]) -> TimeSpan:
        return TimeSpan(self._times[events[0]], self._times[events[-1]])

    def _group_tasks(self) -> None:
        """Each task that runs nodes is their parent, or is its one node, or stands in for them."""
        roles = TaskRoles(
            [
                Task(pattern.job, pattern.profile, links, self._span(events), pattern.is_node)
                for pattern, links, _, events in self._tasks
            ],
            self.node_reports,
        )
        started = roles.started

        @cache
        def changed(pattern: RunPattern, parent_job: Name | None, is_parent: bool) -> RunPattern:
            profile = pattern.profile
            return replace(
                pattern,
                profile=as_parent(profile) if is_parent else on_its_own(profile, pattern.job, parent_job),
                is_node=False,
                rows=[],
            )

        for number, task in enumerate(self._tasks):
            pattern, parent_job = task.pattern, task.links.parent.job if task.links.parent else None
            role = roles.of(number)
            is_parent = role != "alone"
            if role == "stopped" or role == "late":
                self.tasks_without_nodes[len(self.ids)] = role
            if is_parent:
                self.runners.add(pattern.job)
                self._declared_by_task |= dict.fromkeys(
                    started[number], declared_by_task(pattern.profile.facets, pattern.job, parent_job)
                )
            if pattern.is_node and role == "parent":
                self._note_own_namespace(pattern, started[number])
            if pattern.is_node and not is_parent:
                self._file_node(task)
            else:
                self._add(changed(pattern, parent_job, is_parent), *task[1:])

    def _note_own_namespace(self, task: RunPattern, invocations: Iterable[str]) -> None:
        """On a day when the node sent no events, its task stands in for it. That is still the same job."""
        node = str(task.profile.node)
        reports = self._nodes.get(node, {})
        for run in (run for invocation in invocations for run in reports.get(invocation, ())):
            key, own = (node, task.job.namespace), run.pattern.job.namespace
            self._own_namespaces[key] = min(own, self._own_namespaces.get(key, own))

    def _group_nodes(self) -> None:
        """A node runs once in an invocation, under whatever name, id and namespace it was reported."""

        @cache
        def as_node(pattern: RunPattern, job: Name, declared: RunDeclarations) -> RunPattern:
            return replace(
                pattern, job=job, profile=replace(pattern.profile, declared=declared, runner=None), rows=[]
            )

        while self._nodes:
            node, invocations = self._nodes.popitem()
            chosen = _namespaces(
                [{run.pattern.job.namespace for run in reports} for reports in invocations.values()]
            )
            self._known.clear()
            for invocation, reports in invocations.items():
                pattern, links, _, events = reports[0]
                namespace = pattern.job.namespace
                if pattern.profile.runner:
                    namespace = self._own_namespaces.get((node, namespace), namespace)
                job = Name(chosen[namespace], node)
                if len(reports) > 1:
                    events = sorted(
                        (row for run in reports for row in run.events), key=self._times.__getitem__
                    )
                    pattern, links = self._settle(job, events)
                declared = pattern.profile.declared
                if of_task := self._declared_by_task.get(invocation):
                    declared = inherited(declared, of_task)
                self.emitted[len(self.ids)] = [(run.pattern.job, run.run_id) for run in reports]
                self._add(as_node(pattern, job, declared), links, invocation, events)

    def _settle(self, job: Name, events: list[int]) -> tuple[RunPattern, RunLinks]:
        times, shapes, links = self._times, self._shape_numbers, self._link_numbers
        if len(events) == 2 and times[events[0]] != times[events[1]]:
            first, second = events
            linked = self._profiles.links((links[first], links[second]))
            sequence: tuple[int, ...] = shapes[first], shapes[second]
        else:
            if len({times[event_row] for event_row in events}) < len(events):
                events.sort(key=self._order)
            linked = self._profiles.links(tuple([links[event_row] for event_row in events]))
            sequence = tuple([shapes[event_row] for event_row in events])
        parent_job = linked.parent.job if linked.parent else None
        pattern = self._known.get(key := (sequence, job, parent_job))
        if pattern is None:
            ordered = [self._shapes[number] for number in sequence]
            kinds = tuple([self._profiles.kind(shape[0]) for shape in ordered])
            decisive = max((index for index, kind in enumerate(kinds) if kind[0] in OUTCOMES), default=-1)
            profile = self._profiles.of(ordered, job, parent_job)
            pattern = self._known[key] = RunPattern(
                job=job,
                profile=profile,
                kinds=kinds,
                decisive=decisive,
                is_node=bool(profile.node) and profile.kind.kind != "TEST",
                is_invocation=bool(linked.invocation and profile.facets.of(PlannedNodes)),
                # Spark sends several STARTs and COMPLETEs for one action.
                restarts=() if profile.kind.kind in SPARK_ACTIONS else _restarts(kinds),
            )
        return pattern, linked

    def _order(self, event_row: int) -> tuple[object, ...]:
        shape = self._shapes[self._shape_numbers[event_row]]
        changing = self._link_numbers[event_row], self._code_numbers[event_row]
        return self._times[event_row], self._profiles.tie_order(shape, *changing)

    def _add(self, pattern: RunPattern, links: RunLinks, run_id: str, events: list[int]) -> None:
        row = len(self.ids)
        pattern.rows.append(row)
        self.patterns.append(pattern)
        self.ids.append(run_id)
        self.links.append(links)
        self._firsts.append(events[0])
        self._lasts.append(events[-1])
        if len(events) > 2:
            self._longer[row] = events

    def _add_repeats(self, alike: _Repeats) -> None:
        pattern, links, run_ids, events = alike
        pattern.rows += range(len(self.ids), len(self.ids) + len(run_ids))
        self.patterns += [pattern] * len(run_ids)
        self.ids += run_ids
        self.links += [links] * len(run_ids)
        self._firsts.fromlist(events[::2])
        self._lasts.fromlist(events[1::2])

    def code_finder(self) -> Callable[[int], list[Code]]:
        """Gives the code facts of a row, and keeps only what that needs."""
        firsts, lasts = self._firsts, self._lasts
        longer, numbers, codes = self._longer, self._code_numbers, self._profiles.codes
        return lambda row: codes(
            [numbers[event_row] for event_row in longer.get(row) or (firsts[row], lasts[row])]
        )

    def descriptions(self) -> Iterator[tuple[Description, EventKind, list[int]]]:
        """Each distinct JobEvent and DatasetEvent, with its kind and the times it was sent."""
        for job, events in self.static:
            alike: dict[int, list[int]] = defaultdict(list)
            for event_row in events:
                alike[self._shape_numbers[event_row]].append(self._times[event_row])
            for number, times in alike.items():
                shape = self._shapes[number]
                profile = self._profiles.of([shape], job, None)
                yield (
                    Description(job, profile, tuple(dict.fromkeys(times))),
                    self._profiles.kind(shape[0]),
                    times,
                )

    def reported_as(self, row: int) -> list[tuple[Name, str]]:
        return self.emitted.get(row) or [(self.patterns[row].job, self.ids[row])]

    def took_time(self, row: int) -> bool:
        """A run that is skipped, or finds nothing to do, is over within a minute."""
        return self.last[row] - self.started[row] > _MINUTE

    def still_going_on(self, with_later_events: set[str]) -> set[int]:
        """The runs that end after the window, and the streams that have not been seen to stop."""
        patterns = set(self.patterns)
        unended = [own for own in patterns if own.profile.outcome == "open"]
        streams = [own for own in unended if own.profile.kind.streaming]
        latest = dict.fromkeys((own.job for own in streams), EARLIEST)
        for pattern in (own for own in patterns if own.job in latest and own.profile.takes_over):
            latest[pattern.job] = max(latest[pattern.job], *(self.started[row] for row in pattern.rows))
        going_on = {row for own in streams for row in own.rows if self.last[row] >= latest[own.job]}
        later: set[str | None] = {*with_later_events}
        if unended and self._until is not None:
            later.update(compress(self._run_ids, map(self._until.__lt__, self._times)))
        return going_on.union(row for own in unended for row in own.rows if self.ids[row] in later)


def _restarts(kinds: tuple[EventKind, ...]) -> tuple[int, ...]:
    restarts, ended = [], False
    for index, (kind, _) in enumerate(kinds):
        if kind == "START" and ended:
            restarts.append(index)
        ended = kind in OUTCOMES or (ended and kind != "START")
    return tuple(restarts)


def _namespaces(seen_together: list[set[str]]) -> dict[str, str]:
    """One namespace for all that ever reported the same run, a chosen one before a default."""
    groups: Groups[str] = Groups()
    for first, *others in set(map(frozenset, seen_together)):
        for other in others:
            groups.join(other, first)
    every = sorted(set().union(*seen_together), key=lambda name: (name in _DEFAULT_NAMESPACES, name))
    chosen = {groups.leader(namespace): namespace for namespace in reversed(every)}
    return {namespace: chosen[groups.leader(namespace)] for namespace in every}

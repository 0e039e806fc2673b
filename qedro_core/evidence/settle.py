"""Turns a ledger into a history: applies the window, and finds activities, parents, steps and checks."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import compress
from operator import itemgetter
from typing import Any

from qedro_core.evidence import ledger as columns
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.dataset_names import DatasetNames, Naming
from qedro_core.evidence.declarations import read_as_tasks
from qedro_core.evidence.history import History, Job, JobRole, Profile, Series, are_checks
from qedro_core.evidence.ledger import Datasets, EventKind, Ledger
from qedro_core.evidence.local_names import with_local_names_apart
from qedro_core.evidence.missing_nodes import NodeCount
from qedro_core.evidence.profiles import Profiles
from qedro_core.evidence.quiet_sources import LongestSilence, quiet_sources
from qedro_core.evidence.relatives import (
    as_one_deletion,
    failed_below,
    jobs_that_started_none,
    parent_rows,
    runs_under_one_tag,
    skipped_by_parent,
    with_siblings_inputs,
)
from qedro_core.evidence.run_datasets import names_in
from qedro_core.evidence.runs import RunPattern, Runs
from qedro_core.evidence.silent_tasks import TaskCount
from qedro_core.evidence.step_rows import StepRows
from qedro_core.evidence.surveys import Surveys, names_in_surveys
from qedro_core.evidence.symlinks import Symlink, mentions_symlinks, symlinks_in
from qedro_core.evidence.versions import Versions, as_a_rollback
from qedro_core.model.facts import CarriedOver, ParentJob
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.problems import Problem, in_the_future
from qedro_core.model.survey import SurveyFile
from qedro_core.model.times import EARLIEST, LATEST, Window
from qedro_core.sources.archives import runs_going_on, unchecked_until


def settle(
    ledger: Ledger,
    account: ReadingAccount,
    window: Window,
    naming: Naming,
    environments: Collection[str] = (),
    longest_silence: LongestSilence = dict.fromkeys,
    *,
    local_names_apart: bool = True,
    surveys: Sequence[SurveyFile] = (),
) -> History:
    """With `environments`, runs that name another environment are left out."""
    profiles, newest = Profiles(ledger.shared_values), max(ledger.column(columns.TIME), default=EARLIEST)
    until = window.last_counted if newest > window.last_counted else None
    ledger, local = with_local_names_apart(ledger, profiles, until) if local_names_apart else (ledger, {})
    profiles = Profiles(ledger.shared_values) if local else profiles
    profiles.names = _dataset_names(ledger, profiles, until, naming, names_in_surveys(surveys))
    profiles.names.local = local
    future = _dated_in_the_future(ledger, profiles, window) if newest > window.latest_believable else ()
    misdated = list(map(account.with_its_acceptance, future))
    problems = [problem for problem in account.problems if not problem.is_after(window.until)]
    account = replace(
        account,
        problems=problems + [own for own in misdated if not own.accepted],
        accepted=account.accepted + [own for own in misdated if own.accepted],
    )
    history = History(account, window, profiles.names, Surveys(surveys, profiles.names if surveys else None))
    runs = Runs(ledger, profiles, until)
    _HistoryBuilder(history, runs, environments).finish()
    uncounted = runs.events_of_invocations + sum(problem.count for problem in misdated)
    history.events_outside = len(ledger.run_ids) - history.event_types.total() - uncounted
    history.quiet_sources = quiet_sources(ledger, profiles, account, window, longest_silence)
    return history


def _dated_in_the_future(ledger: Ledger, profiles: Profiles, window: Window) -> Iterator[Problem]:
    """Nobody knows when such an event really happened, so no window is clear of it."""
    times, jobs = ledger.column(columns.TIME), ledger.column(columns.JOB)
    for summary, rows in ledger.parts():
        if late := [row for row in range(rows.start, rows.stop) if times[row] > window.latest_believable]:
            job = str(profiles.name(jobs[late[0]]) or "")
            what = in_the_future(times[late[0]], len(late))
            yield Problem("unusable-record", summary.name, 0, what, len(late), job)


def _dataset_names(
    ledger: Ledger, profiles: Profiles, until: int | None, naming: Naming, surveyed: set[Name]
) -> DatasetNames:
    times = ledger.column(columns.TIME)

    def values_in(column: int) -> set[int]:
        numbers = ledger.column(column)
        return set(numbers if until is None else compress(numbers, map(until.__ge__, times)))

    lists = {number: profiles.datasets(number) for number in values_in(columns.DATASETS)}
    seen = {name for datasets in lists.values() for _, name, _ in datasets}
    seen.update(name for datasets in lists.values() for *_, facets in datasets for name in names_in(facets))
    for column in (columns.JOB_FACETS, columns.RUN_FACETS):
        seen.update(name for number in values_in(column) for name in names_in(profiles.facets(number)))
    return DatasetNames(seen, symlinks_sent(ledger, lists, until), naming, surveyed)


def symlinks_sent(ledger: Ledger, lists: Mapping[int, Datasets], until: int | None = None) -> list[Symlink]:
    """`lists` has the ledger's lists of datasets, by their numbers."""
    last_sent = {number: EARLIEST for number, datasets in lists.items() if mentions_symlinks(datasets)}
    for time, number in (
        zip(ledger.column(columns.TIME), ledger.column(columns.DATASETS), strict=True) if last_sent else ()
    ):
        if number in last_sent and last_sent[number] < time <= (LATEST if until is None else until):
            last_sent[number] = time
    return symlinks_in((time, lists[number]) for number, time in last_sent.items())


class _HistoryBuilder:
    def __init__(self, history: History, runs: Runs, environments: Collection[str]) -> None:
        self._history, self._runs, self._find_code = history, runs, runs.code_finder()
        self._chosen, wanted = environments, set(map(str.casefold, environments))
        named = (own.profile.environment or "" for own in (set(runs.patterns) if wanted else ()))
        self._environments = {*environments, *(name for name in named if name.casefold() in wanted)}
        self._since = EARLIEST if history.window.since is None else history.window.since
        self._parents = parent_rows(runs)
        self._steps = StepRows(runs, self._parents)
        self._owners = self._steps.owners
        self._skipped_midway: set[int] = set()
        self._skipped: set[int] = set()
        self._changed: dict[int, Profile] = {}
        """The runs whose profile other runs changed."""
        self._going_on = runs.still_going_on(runs_going_on(history.account.problems))
        self._versions = Versions(history, runs, self._owners)
        self._kinds: Counter[EventKind] = Counter()
        self._times: list[int] = []

    def finish(self) -> None:
        history, runs = self._history, self._runs
        self._changed.update(with_siblings_inputs(runs))
        self._changed.update(self._steps.absorb())
        for row, datasets in self._versions.rolled_back.items():
            self._changed[row] = as_a_rollback(self._profile_of(row), datasets)
        self._note_failed_actions()
        self._note_shared_tags()
        self._apply_skips()
        self._collect_runs()
        self._collect_descriptions()
        self._assign_roles()
        self._find_silent_tasks()
        skipped = self._skipped & self._skipped_midway
        history.missing_nodes = NodeCount(history, runs, skipped, self._environments).missing()
        history.jobs = {name: history.jobs[name] for name in sorted_names(history.jobs)}
        history.reused_run_ids = {
            runs.patterns[row].job for row in runs.reused_ids if runs.last[row] >= self._since
        }
        history.without_offset = {
            pattern.job for pattern in set(runs.patterns) if any(assumed for _, assumed in pattern.kinds)
        }
        if history.environments_left_out:
            profiles = (series.profile for job in history.jobs.values() for series in job.series)
            seen = {profile.environment.casefold() for profile in profiles if profile.environment}
            history.silent_environments = sorted({own for own in self._chosen if own.casefold() not in seen})
        for (kind, assumed), events in self._kinds.items():
            history.event_types[kind] += events
            history.times_assumed += events * assumed
        history.span = (min(self._times), max(self._times)) if self._times else None

    def _note_failed_actions(self) -> None:
        unfinished = cache(_with_unfinished_writes)
        for row, outputs in failed_below(self._runs, self._parents).items():
            self._changed[row] = unfinished(self._profile_of(row), frozenset(outputs))

    def _note_shared_tags(self) -> None:
        runs, together = self._runs, cache(as_one_deletion)
        for rows in runs_under_one_tag(runs, self._owners, self._parents):
            members = tuple((runs.patterns[row].job, self._profile_of(row)) for row in rows)
            self._changed.update(zip(rows, together(members), strict=True))

    def _profile_of(self, row: int) -> Profile:
        return self._changed.get(row) or self._runs.patterns[row].profile

    def _apply_skips(self) -> None:
        """A workflow reports one state for all runs of a mapped task, and a task can skip itself midway.

        Runs that may have done work stay, but none counts as having finished its writes.
        """
        runs, unfinished = self._runs, cache(_with_unfinished_writes)
        briefly: dict[tuple[Name, Profile], list[int]] = defaultdict(list)
        for rows in skipped_by_parent(runs, self._parents):
            for row in rows:
                profile = self._profile_of(row)
                self._skipped_midway.add(row)
                has_steps = row in self._steps.of_owner
                if len(rows) > 1 or has_steps or (profile.datasets and self._runs.took_time(row)):
                    self._changed[row] = unfinished(profile, profile.datasets.writes)
                    continue
                self._skipped.add(row)
                if profile.datasets.writes:
                    briefly[runs.patterns[row].job, unfinished(profile, profile.datasets.writes)].append(row)
        self._history.skipped_runs = [self._series(*key, rows, rows) for key, rows in briefly.items()]

    def _collect_runs(self) -> None:
        history, runs = self._history, self._runs
        alike: dict[tuple[Name, Profile, bool], list[int]] = defaultdict(list)
        for pattern in dict.fromkeys(runs.patterns):
            environment = pattern.profile.environment
            for (profile, current), rows in self._grouped_rows(pattern).items():
                if current:
                    self._kinds.update(
                        {kind: len(rows) * pattern.kinds.count(kind) for kind in set(pattern.kinds)}
                    )
                    pick = _picker(rows)
                    self._times += min(pick(runs.started)), max(pick(runs.last))
                if environment and self._is_left_out(environment, profile):
                    history.environments_left_out.update({environment: len(rows)} if current else {})
                elif isinstance(profile, Profile):
                    alike[pattern.job, profile, current] += rows
                elif current:
                    (history.steps if profile == "step" else history.skipped).add(pattern.job)
        for (name, profile, current), rows in alike.items():
            if current:
                job = self._job(name)
                job.series.append(self._series_with_actions(name, profile, rows))
                for row in filter(runs.emitted.__contains__, rows):
                    job.emitted.update(emitted for emitted, _ in runs.emitted[row])
            else:
                history.earlier.append(self._series_with_actions(name, profile, rows))

    def _is_left_out(self, environment: str, profile: Profile | str) -> bool:
        """A run that writes to a dataset of the chosen environments is a part of those."""
        if not self._environments or environment in self._environments:
            return False
        return isinstance(profile, str) or self._chosen_datasets.isdisjoint(profile.datasets.writes)

    @cached_property
    def _chosen_datasets(self) -> set[Name]:
        profiles = (*(own.profile for own in set(self._runs.patterns)), *self._changed.values())
        chosen = {own.datasets for own in profiles if own.environment in self._environments}
        return {name for datasets in chosen for name in datasets.facets}

    def _grouped_rows(self, pattern: RunPattern) -> dict[tuple[Profile | str, bool], list[int]]:
        """A pattern's runs, grouped by their final profile and by whether they are in the window."""
        profile = pattern.profile
        if pattern.is_node and profile.outcome == "aborted":
            self._skipped.update(
                row for row in pattern.rows if not (row in self._changed or self._runs.took_time(row))
            )
        plain: Profile | str = "skipped" if profile.runner == "nothing" and not profile.datasets else profile
        if self._since == EARLIEST and not (self._owners or self._changed or self._skipped):
            return {(plain, True): pattern.rows}
        found, owners, last = defaultdict(list), self._owners, self._runs.last
        for row in pattern.rows:
            kind = (
                "step"
                if row in owners
                else "skipped"
                if row in self._skipped
                else self._changed.get(row, plain)
            )
            owner = owners.get(row, row)
            found[kind, last[owner] >= self._since or owner in self._going_on].append(row)
        return found

    def _series_with_actions(self, job: Name, profile: Profile, rows: list[int]) -> Series:
        series = self._series(job, profile, rows, rows)
        if (old_reads := self._versions.old_reads) and not old_reads.keys().isdisjoint(rows):
            series.earlier_reads = [old_reads.get(row, {}) for row in rows]
        if self._owners and rows[0] not in self._skipped_midway:
            for own, actions in self._steps.actions(rows, profile, self._changed).items():
                places = [action.row for action in actions]
                writes = self._series(job, own, places, [self._owners.get(row, row) for row in places])
                writes.earlier_reads = list(map(self._versions.earlier_reads_of, actions))
                series.actions.append(writes)
        return series

    def _series(self, job: Name, profile: Profile, rows: list[int], owners: list[int]) -> Series:
        """The times are those of `rows`, and the ids and the code those of their `owners`."""
        runs, find_code, places = self._runs, self._find_code, array("q", owners)
        pick = _picker(rows)
        of_owners = pick if owners is rows else _picker(owners)
        started, last, ended = (array("q", pick(times)) for times in (runs.started, runs.last, runs.ended))
        run_ids, invocations = list(of_owners(runs.ids)), [own.invocation for own in of_owners(runs.links)]
        return Series(
            job, profile, run_ids, invocations, started, last, ended, lambda row: find_code(places[row])
        )

    def _collect_descriptions(self) -> None:
        for description, kind, times in self._runs.descriptions():
            carried = [
                (dataset, facets, fact.sender, description.last)
                for dataset, facets in description.profile.datasets.facets.items()
                for fact in (() if description.job else facets.of(CarriedOver))
            ]
            if carried:
                self._history.carried_over += carried
                continue
            self._history.descriptions.append(description)
            if current := [time for time in times if time >= self._since]:
                self._kinds[kind] += len(current)
                self._times += current[0], current[-1]
                if description.job:
                    self._job(description.job).descriptions.append(
                        description._replace(times=tuple(dict.fromkeys(current)))
                    )

    def _assign_roles(self) -> None:
        history, runs = self._history, self._runs
        patterns = set(runs.patterns)
        parents = history.parents = {
            runs.patterns[parent].job for row, parent in self._parents.items() if row not in self._owners
        }
        parents |= runs.runners | {
            fact.job for pattern in patterns for fact in pattern.profile.facets.of(ParentJob)
        }
        parents -= jobs_that_started_none(runs, self._parents, self._since)
        for job in history.jobs.values():
            # A task's runs whose nodes reported are no part of what it is in its other runs.
            job.series = [series for series in job.series if not series.profile.is_parent] or job.series
            job.role = _role(job, named_as_parent=job.name in parents)

    def _find_silent_tasks(self) -> None:
        history, runs = self._history, self._runs
        count = TaskCount(runs, self._parents, unchecked_until(history.account.problems) or EARLIEST)
        history.silent_tasks = list(count.silent())
        counted = {runs.patterns[row].job for row in count.counted}
        childless = {
            job.name
            for job in history.in_role("parent")
            if job.name not in history.parents
            and job.name not in counted
            and any(series.profile.outcome == "completed" for series in job.series)
        }
        if childless:
            # A task may name its workflow without the run id that we have, or only by its own name.
            childless -= {runs.patterns[parent].job for parent in self._parents.values()}
            childless -= {links.parent.job for links in runs.links if links.parent}
            jobs = {job for row in range(len(runs.ids)) for job, _ in runs.reported_as(row)}
            childless -= {workflow for job in jobs for workflow, _ in read_as_tasks(job)}
        history.workflows_without_tasks = childless

    def _job(self, name: Name) -> Job:
        jobs = self._history.jobs
        return jobs.get(name) or jobs.setdefault(name, Job(name))


def _picker(rows: list[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    """Takes these rows from a column. They are often neighbours, and a slice is much quicker."""
    stretch = slice(rows[0], rows[0] + len(rows))
    return itemgetter(stretch) if rows == list(range(stretch.start, stretch.stop)) else itemgetter(*rows)


def _with_unfinished_writes(profile: Profile, outputs: Collection[Name]) -> Profile:
    unfinished = profile.datasets.unfinished.union(outputs)
    return replace(profile, datasets=replace(profile.datasets, unfinished=unfinished))


def _role(job: Job, *, named_as_parent: bool) -> JobRole:
    profiles = job.profiles
    if are_checks(profiles):
        return "check"
    busy = any(profile.does_work or profile.declared.withdrawn or profile.runner for profile in profiles)
    is_workflow = any(profile.kind.kind == "DAG" for profile in profiles)
    return "parent" if not busy and (named_as_parent or is_workflow) else "activity"

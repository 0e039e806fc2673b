"""What a run's parent and siblings show about it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from qedro_core.evidence.declarations import job_of_task, task_id
from qedro_core.evidence.facets.tags import ERASURE
from qedro_core.evidence.history import Profile, SharedTag
from qedro_core.evidence.profiles import SPARK_ACTIONS
from qedro_core.evidence.runs import Runs
from qedro_core.model.dataset_keys import WHOLE
from qedro_core.model.facts import JobTag, ListedTasks, OwnTask, SkippedTasks
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.times import DAY

_STATEMENT_KINDS = ("QUERY", "SQL")
# Actions that lie further apart belong to different statements.
_ONE_STATEMENT = DAY // 24


def parent_rows(runs: Runs) -> dict[int, int]:
    """Each run's parent, by run id. The job's name decides only where several jobs share the id."""
    wanted = {links.parent.run_id for links in runs.links if links.parent}
    if not wanted:
        return {}
    holders: dict[str, list[tuple[Name, int]]] = defaultdict(list)
    for row, run_id in enumerate(runs.ids):
        if row in runs.emitted or run_id in wanted:
            for job, emitted_id in runs.reported_as(row):
                if emitted_id in wanted:
                    holders[emitted_id].append((job, row))
    parents = {}
    for row, links in enumerate(runs.links):
        if links.parent and (found := holders.get(links.parent.run_id)):
            if len(found) > 1:
                found = _with_name(found, links.parent.job)
            if len(found) > 1 and len({job for job, _ in found}) == 1:
                # The parent used its id again, so the attempt that had started last is meant.
                found = [holder for holder in found if runs.started[holder[1]] <= runs.started[row]][-1:]
            if len(found) == 1 and found[0][1] != row:
                parents[row] = found[0][1]
    return parents


def _with_name(holders: list[tuple[Name, int]], job: Name | None) -> list[tuple[Name, int]]:
    exact = [holder for holder in holders if holder[0] == job]
    return exact or [holder for holder in holders if job and holder[0].name == job.name]


def jobs_that_started_none(runs: Runs, parents: dict[int, int], since: int) -> set[Name]:
    """Parents with a completed run from `since` on that took its time, and that no other run names.

    It cannot be told for a job whose children name it by no id, or by another one.
    """
    with_children = set(parents.values())
    jobs = {runs.patterns[row].job for row in with_children} - runs.runners
    unlinked = (links.parent for row, links in enumerate(runs.links if jobs else ()) if row not in parents)
    jobs -= {parent.job for parent in unlinked if parent}
    return {
        pattern.job
        for pattern in (set(runs.patterns) if jobs else ())
        if pattern.job in jobs
        and pattern.profile.outcome == "completed"
        and pattern.profile.kind.kind != "DAG"
        if any(
            row not in with_children and runs.last[row] >= since and runs.took_time(row)
            for row in pattern.rows
        )
    }


def owning_run(row: int, runs: Runs, parents: dict[int, int]) -> int:
    """The run that `row` is a step of, perhaps through other steps, or else `row` itself."""
    patterns, owner, passed = runs.patterns, row, {row}
    while owner in parents and _is_step(patterns[owner].profile, patterns[parents[owner]].profile):
        if parents[owner] in passed:
            return row
        passed.add(owner := parents[owner])
    return owner


def _is_step(run: Profile, parent: Profile) -> bool:
    if run.kind.kind in SPARK_ACTIONS:
        return bool(parent.declared.pairs) and not (run.declared.pairs or run.declared.withdrawn)
    # A statement that declares another purpose than its parent's must not vanish into it.
    return run.kind.kind in _STATEMENT_KINDS and _pairs(run) <= _pairs(parent)


def _pairs(profile: Profile) -> set[tuple[str | None, str | None]]:
    return {(pair.purpose, pair.legal_basis) for pair in profile.declared.pairs}


def skipped_by_parent(runs: Runs, parents: dict[int, int]) -> Iterator[list[int]]:
    """For each task that its workflow reports as skipped, its runs that claim to have completed."""
    skipping = {
        pattern: {task for fact in facts for task in fact.tasks}
        for pattern in set(runs.patterns)
        if (facts := pattern.profile.facets.of(SkippedTasks))
    }
    found: dict[tuple[int, Name], list[int]] = defaultdict(list)
    for row, parent in parents.items() if skipping else ():
        if (tasks := skipping.get(runs.patterns[parent])) and runs.patterns[
            row
        ].profile.outcome == "completed":
            job = runs.reported_as(row)[0][0]
            if task_id(job, runs.patterns[parent].job) in tasks:
                found[parent, job].append(row)
    return iter(found.values())


def failed_below(runs: Runs, parents: dict[int, int]) -> dict[int, set[Name]]:
    """The outputs that a run names itself, and whose write by a Spark action below it failed for good."""
    actions = [pattern for pattern in set(runs.patterns) if pattern.profile.kind.kind in SPARK_ACTIONS]
    failing = {pattern.job for pattern in actions if pattern.profile.outcome == "failed"}
    rows = (row for pattern in actions if pattern.job in failing for row in pattern.rows)
    last_tries: dict[tuple[int, Name], Profile] = {}
    for row in sorted(rows, key=lambda row: (runs.ended[row], runs.ids[row])):
        above, passed = row, {row}
        while (above := parents.get(above, row)) not in passed:
            passed.add(above)
            last_tries[above, runs.patterns[row].job] = runs.patterns[row].profile
    failed: dict[int, set[Name]] = defaultdict(set)
    for (above, _), action in last_tries.items():
        named = set(runs.patterns[above].profile.datasets.writes).intersection(action.datasets.writes)
        if named and action.outcome == "failed":
            failed[above] |= named
    return failed


def with_siblings_inputs(runs: Runs) -> Iterator[tuple[int, Profile]]:
    """New profiles for Spark's actions that write a dataset and name no input, or only that dataset.

    Spark divides one statement, such as CREATE TABLE AS SELECT, into actions, and only one names the inputs.
    """
    applications: dict[str, list[int]] = defaultdict(list)
    for pattern in set(runs.patterns):
        for row in pattern.rows if pattern.profile.kind.kind in SPARK_ACTIONS else ():
            if parent := runs.links[row].parent:
                applications[parent.run_id].append(row)
    completed = cache(_with_siblings)
    for rows in applications.values():
        readers = sorted(
            (row for row in rows if runs.patterns[row].profile.datasets.reads), key=runs.started.__getitem__
        )
        profiles = [runs.patterns[row].profile for row in readers]
        fillers: dict[Name, list[int]] = defaultdict(list)
        for row, profile in zip(readers, profiles, strict=True):
            for name in (
                () if profile.outcome != "completed" or names_no_input(profile) else profile.datasets.writes
            ):
                fillers[name].append(row)
        read: set[Name] = set()
        started = 0
        for row in sorted(rows, key=runs.ended.__getitem__) if readers else ():
            while started < len(readers) and runs.started[readers[started]] <= runs.ended[row]:
                read.update(profiles[started].datasets.reads)
                started += 1
            profile = runs.patterns[row].profile
            if profile.datasets.writes and names_no_input(profile):
                since, until = runs.started[row] - _ONE_STATEMENT, runs.ended[row] + _ONE_STATEMENT
                filled = frozenset(
                    name
                    for name in profile.datasets.writes
                    if any(runs.ended[own] >= since and runs.started[own] <= until for own in fillers[name])
                )
                yield row, completed(profile, filled, sorted_names(read))


def runs_under_one_tag(runs: Runs, steps: dict[int, int], parents: dict[int, int]) -> Iterator[list[int]]:
    """Each group of runs that share the tag `erasure`, in the order of their ends.

    A workflow and a Spark application hand their tags down to each task and each action.
    """
    tagged = {
        pattern
        for pattern in set(runs.patterns)
        if any(tag.key == ERASURE for tag in pattern.profile.facets.of(JobTag))
    }

    def whose_tag(row: int) -> str:
        """The run id of the highest ancestor that has it, or may have it."""
        passed = {row}
        while (parent := parents.get(row)) is not None and parent not in passed:
            if not (runs.patterns[parent] in tagged or runs.patterns[row].profile.kind.kind in SPARK_ACTIONS):
                return runs.ids[row]
            passed.add(row := parent)
        return link.run_id if (link := runs.links[row].parent) else runs.ids[row]

    sharing: dict[str, set[int]] = defaultdict(set)
    for row in (steps.get(row, row) for pattern in tagged for row in pattern.rows):
        sharing[whose_tag(row)].add(row)
    for rows in (rows for rows in sharing.values() if len(rows) > 1):
        yield sorted(rows, key=lambda row: (runs.ended[row], runs.patterns[row].job, runs.ids[row]))


def as_one_deletion(runs: Sequence[tuple[Name, Profile]]) -> list[Profile]:
    """New profiles for runs that share the tag `erasure`. Each comes with its job, in the order of the ends.

    The tag does not say which of them deletes. So each must have completed, and of several that write one
    dataset only the last vouches for it.
    """
    writes = sorted_names({name for _, profile in runs for name in profile.datasets.writes})
    by_job = dict(runs)
    last_tries = by_job.values()
    is_incomplete = any(own.result in ("failed", "aborted") or _may_be_deleting(own) for own in last_tries)
    # A workflow that is still running, and does not list its tasks, may have the deletion yet to come.
    is_incomplete |= not any(own.facets.of(OwnTask) for own in last_tries) and any(
        own.outcome == "open" and own.kind.kind == "DAG" and not own.facets.of(ListedTasks)
        for own in last_tries
    )
    unended = {name for own in last_tries if own.outcome == "open" for name in own.datasets.writes}
    later = {(name, WHOLE) for name in unended}
    skipped = sorted_names(_tasks_left_out(by_job))
    profiles = []
    for _, profile in reversed(runs):
        datasets = profile.datasets
        own = {(name, part) for name in datasets.writes for part in datasets.parts_of_output(name)}
        followed = frozenset(pair for pair in own if pair in later or (pair[0], WHOLE) in later)
        shared = SharedTag(writes if len(writes) > 1 else (), is_incomplete, followed, skipped)
        profiles.append(replace(profile, shared_tag=shared))
        later |= own
    return profiles[::-1]


def _tasks_left_out(runs: Mapping[Name, Profile]) -> Iterator[Name]:
    """Those that a workflow skipped, and those of one that is still running that have not started."""
    for workflow, profile in runs.items():
        for skipped in profile.facets.of(SkippedTasks)[-1:]:
            yield from (job_of_task(workflow, task) for task in skipped.tasks)
        for listed in profile.facets.of(ListedTasks)[-1:] if profile.outcome == "open" else ():
            started = {task_id(job, workflow) for job in runs}
            tasks = {*listed.emitting, *listed.switched_off} - {*listed.empty, *started}
            yield from (job_of_task(workflow, task) for task in tasks)


def _may_be_deleting(task: Profile) -> bool:
    """A task that is still running need not have named its output."""
    is_unknown = task.outcome == "open" and not (task.datasets.writes or task.facets.of(OwnTask))
    return is_unknown and task.kind.kind not in ("DAG", "APPLICATION")


def names_no_input(profile: Profile) -> bool:
    """Spark gives some actions their own output as their only input, whatever they read."""
    reads, is_action = profile.datasets.reads, profile.kind.kind in SPARK_ACTIONS
    return not reads or (is_action and len(reads) == 1 and reads == profile.datasets.writes)


def _with_siblings(profile: Profile, filled: frozenset[Name], read: tuple[Name, ...]) -> Profile:
    datasets = profile.datasets
    outputs = set(datasets.filled)
    possible = {
        output: inputs
        for output in outputs - filled
        if (inputs := tuple(name for name in read if name != output))
    }
    return replace(
        profile,
        datasets=replace(datasets, possible_inputs=possible, written_by_sibling=frozenset(outputs & filled)),
    )

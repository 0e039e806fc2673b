"""The jobs and runs that the events describe. Every report is built from a `History`.

A job's runs mostly differ only in their ids and times. What they have in common is stored once, as a
`Profile`, and the runs that share a profile are the columns of a `Series`.
"""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.dataset_names import DatasetNames
from qedro_core.evidence.surveys import Surveys
from qedro_core.model.dataset_keys import WHOLE, DatasetPart
from qedro_core.model.facts import (
    REMOVALS,
    Check,
    Code,
    Declaration,
    ExtractionFailed,
    Fact,
    JobKind,
    Lifecycle,
    Signature,
)
from qedro_core.model.identity import Name
from qedro_core.model.times import Window

F = TypeVar("F", bound=Fact)

_COMMIT = re.compile(r"(?:sha\d*:)?[0-9a-fA-F]{4,64}|r?\d+").fullmatch

Outcome = Literal["completed", "failed", "aborted", "open"]
JobRole = Literal["activity", "parent", "check"]


class TimeSpan(NamedTuple):
    start: int
    end: int

    def including(self, other: "TimeSpan | None") -> "TimeSpan":
        return TimeSpan(min(self.start, other.start), max(self.end, other.end)) if other else self


class MergedFacets(Struct, frozen=True, cache_hash=True, gc=False):
    """The facts that the facets of one job, run or dataset hold, oldest first, each with its facet's key.

    Facts move from `current` to `withdrawn` when an event deletes their facet.
    """

    current: tuple[tuple[str, Fact], ...] = ()
    withdrawn: tuple[tuple[str, Fact], ...] = ()
    deleted: frozenset[str] = frozenset()

    def __add__(self, later: "MergedFacets") -> "MergedFacets":
        if not (later.current or later.deleted):
            return self
        current = tuple(item for item in self.current if item not in later.current) + later.current
        return MergedFacets(current, self.withdrawn + later.withdrawn, self.deleted | later.deleted)

    def of(self, kind: type[F]) -> list[F]:
        return [fact for _, fact in self.current if type(fact) is kind]


@dataclass(frozen=True, eq=False)
class RunDatasets:
    """The datasets that a run read and wrote, and their facets.

    Runs with the same datasets share one object, so it is compared and hashed by identity.
    """

    reads: tuple[Name, ...]
    writes: tuple[Name, ...]
    facets: dict[Name, MergedFacets]
    output_facets: dict[Name, MergedFacets]
    """The facets that datasets had as outputs. A change reported on an input is not this run's work."""
    flows: dict[Name, tuple[Name, ...]]
    unfinished: frozenset[Name] = frozenset()
    """Outputs whose steps did not complete, although the run may have."""
    first_step: dict[Name, Literal["read", "write"]] = field(default_factory=dict)
    """What the run's steps did first with each dataset. After a write, the run reads its own work."""
    cleared_unread: dict[Name, bool] = field(default_factory=dict)
    """Whether a step emptied or replaced the dataset before any step read it."""
    parts_read: dict[Name, tuple[DatasetPart, ...]] = field(default_factory=dict)
    """For the datasets of which the run read only parts."""
    parts_written: dict[Name, dict[DatasetPart, MergedFacets]] = field(default_factory=dict)
    """For the datasets of which the run wrote parts. What it did to a part is not in `output_facets`."""
    dropped_by_table_name: frozenset[Name] = frozenset()
    """Datasets with a location that the run dropped as tables. Their files may still be there."""
    possible_inputs: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
    """For outputs of an action that named no other inputs: what other actions of its application read."""
    written_by_sibling: frozenset[Name] = frozenset()
    """Outputs of such an action that another action filled, and that is therefore their producer."""
    declared_reads: frozenset[Name] = frozenset()
    """Those of `reads` that only the job's rule names."""
    declared_writes: frozenset[Name] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.reads or self.writes)

    @property
    def are_reported(self) -> bool:
        """Whether the run's events name any dataset."""
        return len(self.reads) + len(self.writes) > len(self.declared_reads) + len(self.declared_writes)

    def inputs_of(self, output: Name) -> tuple[Name, ...]:
        return self.flows.get(output, self.reads)

    def any_inputs_of(self, output: Name) -> tuple[Name, ...]:
        """With the possible ones."""
        return *self.inputs_of(output), *self.possible_inputs.get(output, ())

    def parts_of_input(self, dataset: Name) -> tuple[DatasetPart, ...]:
        return self.parts_read.get(dataset, (WHOLE,))

    def parts_of_output(self, dataset: Name) -> dict[DatasetPart, MergedFacets]:
        return self.parts_written.get(dataset) or {WHOLE: self.output_facets[dataset]}

    def last_change_of(self, output: Name) -> str | None:
        changes = self.output_facets[output].of(Lifecycle)
        return changes[-1].change if changes else None

    @property
    def filled(self) -> list[Name]:
        """The outputs that it did not end by dropping or emptying."""
        return [name for name in self.writes if self.last_change_of(name) not in REMOVALS]


class RunDeclarations(NamedTuple):
    """The purposes and legal bases that count for a run, oldest first, and those withdrawn while it ran.

    `facet_key` names the facet that they came from.
    """

    pairs: tuple[Declaration, ...]
    facet_key: str
    withdrawn: tuple[Declaration, ...]
    rank: int = 0
    """How strong `pairs` are, with 0 the strongest."""
    overruled: tuple[Declaration, ...] = ()
    """Weaker declarations of the same run that say something else."""


class SharedTag(NamedTuple):
    """What the other runs did that have the same tag `erasure` from one workflow or application."""

    writes: tuple[Name, ...] = ()
    """What all of them wrote, if that is more than one dataset."""
    is_incomplete: bool = False
    """One of them failed, or is still running and may be the deletion."""
    written_again: frozenset[tuple[Name, DatasetPart]] = frozenset()
    """This run's outputs that a later one of them wrote too."""
    skipped: tuple[Name, ...] = ()
    """The tasks that their workflow skipped, or has not started yet."""


@dataclass(frozen=True, eq=False, slots=True)
class Profile:
    """Everything about a run except its id, its times and its commit."""

    outcome: Outcome
    facets: MergedFacets
    """Job and run facets together, under keys such as `job.tags`."""
    datasets: RunDatasets
    declared: RunDeclarations
    kind: JobKind
    node: str | None
    environment: str | None = None
    has_start: bool = True
    """Whether a START event was seen."""
    shared_tag: SharedTag = field(default_factory=SharedTag)
    runner: str | None = None
    """What a `NodeRunner` runs. In a settled run it is set only if the nodes' own events are missing."""
    is_parent: bool = False
    """It is a task that ran nodes, and says nothing of them itself."""
    has_failed_step: bool = False
    """Whether one of its steps failed, and did not complete afterwards."""

    @property
    def result(self) -> Outcome:
        """Spark's application completes although one of its actions failed."""
        return "failed" if self.has_failed_step and self.outcome in ("completed", "open") else self.outcome

    @property
    def takes_over(self) -> bool:
        """Whether it ends its job's unended run. One that broke off may have done so because of that run."""
        return self.outcome in ("completed", "open")

    def outcome_of_write(self, dataset: Name) -> Outcome:
        return (
            "failed" if self.outcome == "completed" and dataset in self.datasets.unfinished else self.outcome
        )

    @property
    def is_check(self) -> bool:
        pairs = (*self.declared.pairs, *self.declared.withdrawn)
        return self.kind.kind == "TEST" and not any(pair.via == "processing" for pair in pairs)

    @property
    def does_work(self) -> bool:
        """Whether it shows more than that it started other runs."""
        has_unknown_datasets = self.facets.of(ExtractionFailed) and not self.is_parent
        return bool(self.datasets or self.declared.pairs or has_unknown_datasets)

    @property
    def failed_before_it_began(self) -> bool:
        """Such a run named no dataset and may have had no chance to declare, so it is not expected to."""
        silent = not (self.datasets or self.declared.pairs or self.declared.withdrawn)
        return silent and self.outcome in ("failed", "aborted")

    @property
    def reports_checks(self) -> bool:
        return any(facets.of(Check) for facets in (self.facets, *self.datasets.facets.values()))

    def signed(self, commit: str | None = None) -> bool | None:
        """Where the events of one run disagree, unsigned wins. A signature of another commit is ignored."""
        signatures = [
            (signature.rank, signature.signed)
            for signature in self.facets.of(Signature)
            if not (commit and signature.commit)
            or commit.startswith(signature.commit)
            or signature.commit.startswith(commit)
        ]
        return min(signatures)[1] if signatures else None


def are_checks(profiles: Iterable[Profile]) -> bool:
    """Whether these runs of a job only test data.

    A test may store its failing rows beside the data. One that writes elsewhere, or that completes a write
    and reports no check, copies data.
    """
    profiles = list(profiles)
    has_checks = any(profile.reports_checks for profile in profiles)

    def copies(profile: Profile) -> bool:
        used = profile.datasets
        tested, written = ({name.namespace for name in own} for own in (used.reads, used.writes))
        is_a_test = profile.reports_checks or (has_checks and profile.outcome != "completed")
        return bool(written) and not (is_a_test and written <= tested)

    return all(profile.is_check and not copies(profile) for profile in profiles)


@dataclass(eq=False, slots=True)
class Series:
    """The runs of one job that share a profile. Each list or array has one item for each run."""

    job: Name
    profile: Profile
    run_ids: list[str]
    invocations: list[str | None]
    started: "array[int]"
    last: "array[int]"
    ended: "array[int]"
    """The time of the outcome, or of the last event of an open run."""
    codes_of: Callable[[int], list[Code]]
    """Few reports ask for a run's code, so it is looked up only then."""
    actions: list["Series"] = field(default_factory=list)
    """For Spark's applications, each action as a run of the same job, with the application's id."""
    earlier_reads: list[dict[Name, TimeSpan]] | None = None
    """Since when a run may have read a dataset, where that is before its start.

    An action's application may have read it, or the run may have asked for a version of that time.
    """

    def __len__(self) -> int:
        return len(self.run_ids)

    def __iter__(self) -> Iterator["Run"]:
        return (Run(self, index) for index in range(len(self)))


class Run(NamedTuple):
    """One run: a position in a series."""

    series: Series
    row: int

    @property
    def id(self) -> str:
        return self.series.run_ids[self.row]

    @property
    def started(self) -> int:
        return self.series.started[self.row]

    @property
    def ended(self) -> int:
        return self.series.ended[self.row]

    @property
    def last(self) -> int:
        return self.series.last[self.row]

    @property
    def profile(self) -> Profile:
        return self.series.profile

    @property
    def earlier_reads(self) -> dict[Name, TimeSpan]:
        return self.series.earlier_reads[self.row] if self.series.earlier_reads else {}

    @property
    def code(self) -> Code:
        """Each detail from the latest facet that gives it."""
        codes = [*self.profile.facets.of(Code), *self.series.codes_of(self.row)]
        details: dict[str, Any] = {}
        for code in sorted(codes, key=lambda code: not code.fallback):
            details |= {key: value for key, value in asdict(code).items() if isinstance(value, str)}
        return Code(**details)

    @property
    def commit(self) -> str | None:
        """None for a version that names no one state of the code, such as `HEAD`, `main` or
        `a1b2c3d-dirty`.
        """
        version = self.code.commit
        return version if version and _COMMIT(version) and version.strip("0") else None

    @property
    def order(self) -> tuple[int, int, Name, str]:
        """Breaks ties by content, so that the order of files decides nothing."""
        return self.ended, self.started, self.series.job, self.id


def latest_run(series: Iterable[Series]) -> Run:
    """The run that started last: a long run that ends later says nothing newer."""
    runs = (Run(group, row) for group in series for row in _rows_at(group.started, max(group.started)))
    return max(runs, key=lambda run: (run.started, run.order))


def runs_at(series: Series, times: "array[int]", time: int) -> Iterator[Run]:
    """All of them, because which row comes first depends on the order of the files."""
    return (Run(series, row) for row in _rows_at(times, time))


def _rows_at(times: "array[int]", time: int) -> list[int]:
    return [times.index(time)] if times.count(time) == 1 else [i for i, t in enumerate(times) if t == time]


class Description(NamedTuple):
    """JobEvents with the same content, and when they were sent. Without a `job` they are DatasetEvents."""

    job: Name | None
    profile: Profile
    times: tuple[int, ...]

    @property
    def first(self) -> int:
        return self.times[0]

    @property
    def last(self) -> int:
        return self.times[-1]


@dataclass
class Job:
    """A job with its runs in the window. `emitted` has the other names that its events used."""

    name: Name
    emitted: set[Name] = field(default_factory=set)
    role: JobRole = "activity"
    series: list[Series] = field(default_factory=list)
    descriptions: list[Description] = field(default_factory=list)

    @property
    def names(self) -> list[Name]:
        """Its own first."""
        return [self.name, *self.emitted]

    @property
    def profiles(self) -> list[Profile]:
        """Those of its runs and of its descriptions."""
        return [series.profile for series in self.series] + [sent.profile for sent in self.descriptions]


class SilentTask(NamedTuple):
    """A task that sent no event in one run of its workflow, which shows it as succeeded or failed."""

    job: Name
    workflow: Name
    run_id: str
    """The workflow's."""
    time: int
    switched_off: bool


class MissingNodes(NamedTuple):
    """An invocation that never ended, or a task whose nodes nobody reported."""

    time: int
    cause: Literal["interrupted", "stopped", "late"]
    job: Name
    run_id: str
    clear_from: int | None
    """By this time it was over. None while it may still be running."""
    ran_again: bool
    """Whether later runs showed what its nodes do."""

    def may_have_run_after(self, time: int | None) -> bool:
        return time is None or self.clear_from is None or self.clear_from > time


class QuietSource(NamedTuple):
    name: str
    last: int | None
    """The time of its newest event. None if it has only those of Qedro's own tasks."""
    end: int


@dataclass
class History:
    """The jobs, runs and datasets of some sources, seen through one window of time."""

    account: ReadingAccount
    window: Window
    names: DatasetNames
    surveys: Surveys = field(default_factory=Surveys)
    """A survey is no run, so nothing else here has its tables."""
    jobs: dict[Name, Job] = field(default_factory=dict)
    """Jobs with a run or a description in the window."""
    earlier: list[Series] = field(default_factory=list)
    """Runs that ended before the window."""
    descriptions: list[Description] = field(default_factory=list)
    """Of jobs and datasets, also from before the window."""
    carried_over: list[tuple[Name, MergedFacets, str, int]] = field(default_factory=list)
    """Tags from days that were deleted from an archive: the dataset, its facets, their sender and the
    time.
    """
    steps: set[Name] = field(default_factory=set)
    skipped: set[Name] = field(default_factory=set)
    reused_run_ids: set[Name] = field(default_factory=set)
    """Jobs that started again under the id of a run that had ended."""
    workflows_without_tasks: set[Name] = field(default_factory=set)
    """Workflows that completed without saying which tasks ran, and none of whose tasks ever sent an event."""
    silent_tasks: list[SilentTask] = field(default_factory=list)
    """Also from before the window."""
    missing_nodes: list[MissingNodes] = field(default_factory=list)
    """Also from before the window."""
    quiet_sources: list[QuietSource] = field(default_factory=list)
    unreported_datasets: dict[Name, str] = field(default_factory=dict)
    """Those that a job rule names and no event does, each with that rule's pattern."""
    skipped_runs: list[Series] = field(default_factory=list)
    """Tasks that named an output and then skipped themselves at once. They may still have written it."""
    without_offset: set[Name] = field(default_factory=set)
    """Jobs that sent a time without an offset, also before the window."""
    parents: set[Name] = field(default_factory=set)
    """The jobs that started other jobs, also before the window."""
    environments_left_out: Counter[str] = field(default_factory=Counter)
    """How many runs in the window the config left out, for each environment."""
    silent_environments: list[str] = field(default_factory=list)
    """Environments that the config chose and no run has, while other runs were left out."""
    event_types: Counter[str] = field(default_factory=Counter)
    times_assumed: int = 0
    events_outside: int = 0
    span: tuple[int, int] | None = None

    def in_role(self, role: JobRole) -> list[Job]:
        return [job for job in self.jobs.values() if job.role == role]

    def all_series(self) -> list[Series]:
        """Also those before the window."""
        return [*self.earlier, *(series for job in self.jobs.values() for series in job.series)]

    def in_window(self, time: int) -> bool:
        return self.window.since is None or time >= self.window.since

    def names_of(self, dataset: Name) -> tuple[Name, ...]:
        """Every name that the events used for the dataset, those of its parts included."""
        names, local = (*self.names.spellings[dataset], *self.names.parts.get(dataset, ())), self.names.local
        return (*names, *(local[name].as_sent for name in names if name in local)) if local else names

    def names_of_job(self, job: Name) -> list[Name]:
        return self.jobs[job].names if job in self.jobs else [job]

    def all_run_datasets(self) -> set[RunDatasets]:
        """Those of every run and every description, also before the window."""
        of_runs = {series.profile.datasets for series in self.all_series()}
        return of_runs | {sent.profile.datasets for sent in self.descriptions}

    def run_datasets_in_window(self) -> set[RunDatasets]:
        of_runs = {series.profile.datasets for job in self.jobs.values() for series in job.series}
        return of_runs | {sent.profile.datasets for sent in self.descriptions if self.in_window(sent.last)}

    def all_datasets(self) -> set[Name]:
        """Also those that only events before the window name."""
        return {dataset for used in self.all_run_datasets() for dataset in used.facets}

    @cached_property
    def job_count(self) -> int:
        return len(self.jobs.keys() | self.steps | self.skipped)

    @cached_property
    def datasets(self) -> set[Name]:
        """Every dataset that an event in the window names."""
        return {dataset for used in self.run_datasets_in_window() for dataset in used.facets}

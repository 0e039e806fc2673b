"""Merges the events of one run into its profile."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import msgspec

from qedro_core.evidence.dataset_names import DatasetNames
from qedro_core.evidence.declarations import declared
from qedro_core.evidence.history import MergedFacets, Outcome, Profile, RunDatasets
from qedro_core.evidence.ledger import Datasets, EventKind, Facets
from qedro_core.evidence.merging import merged
from qedro_core.evidence.run_datasets import run_datasets
from qedro_core.model.facts import (
    Check,
    Code,
    Environment,
    Flow,
    Invocation,
    JobInputs,
    JobKind,
    Node,
    NodeRunner,
    Parent,
    Tag,
    TaskRun,
    VersionUsed,
    WorkflowRun,
)
from qedro_core.model.identity import Name

EventShape = tuple[int, int, int, int]
"""The numbers of an event's kind, job facets, run facets and datasets."""

OUTCOMES: dict[str, Outcome] = {"COMPLETE": "completed", "ABORT": "aborted", "FAIL": "failed"}

# Among events of the same instant the later in this list counts as later, so a failure wins a tie.
_TIE_ORDER = {name: rank for rank, name in enumerate(["START", "RUNNING", "OTHER", *OUTCOMES])}
SPARK_ACTIONS = ("SQL_JOB", "RDD_JOB")
_NO_KIND = JobKind("", streaming=False)


class RunLinks(NamedTuple):
    """What ties a run to other runs. It differs from run to run, so it is no part of the profile."""

    parent: Parent | None
    invocation: str | None
    task: TaskRun | None
    workflow_run: str | None
    versions: tuple[VersionUsed, ...]


def _last_of_each(items: Iterable[int]) -> tuple[int, ...]:
    return tuple(reversed(dict.fromkeys(reversed(list(items)))))


class Profiles:
    """Builds profiles. Every step is cached, because thousands of runs have the same few profiles."""

    names: DatasetNames
    """Set once all names are known, and before the first profile is asked for."""

    def __init__(self, shared_values: Sequence[bytes]) -> None:
        self._shared_values = shared_values
        self.kind = self._reader(EventKind)
        self.name = self._reader(Name | None)
        self.datasets = self._reader(Datasets)
        self.facets = self._reader(Facets)
        self.links = cache(self._links)
        self._merged_facets = cache(self._merge)
        self._run_datasets = cache(self._merge_datasets)
        self._profile = cache(self._build)

    def _reader(self, kind: Any) -> Any:
        decode = msgspec.msgpack.Decoder(kind).decode
        return cache(lambda number: decode(self._shared_values[number]))

    def tie_order(self, shape: EventShape, *others: int) -> tuple[int, list[bytes]]:
        return _TIE_ORDER.get(self.kind(shape[0])[0], 0), [
            self._shared_values[number] for number in (*shape, *others)
        ]

    def _links(self, numbers: tuple[int, ...]) -> RunLinks:
        distinct = numbers[:1] if len(set(numbers)) == 1 else numbers
        facets = self._merge(distinct, "")
        latest: dict[type, Any] = {type(fact): fact for _, fact in facets.current}
        return RunLinks(
            latest.get(Parent),
            latest[Invocation].id if Invocation in latest else None,
            latest.get(TaskRun),
            latest[WorkflowRun].key if WorkflowRun in latest else None,
            tuple(facets.of(VersionUsed)) if VersionUsed in latest else (),
        )

    def codes(self, numbers: Iterable[int]) -> list[Code]:
        return merged(map(self.facets, numbers)).of(Code)

    def of(self, shapes: Sequence[EventShape], job: Name | None, parent_job: Name | None) -> Profile:
        """`shapes` are in the order of their events."""
        outcome: Outcome = "open"
        for shape in shapes:
            outcome = OUTCOMES.get(self.kind(shape[0])[0], outcome)
        _, job_facets, run_facets, datasets = zip(*shapes, strict=True)
        numbers = _last_of_each(job_facets), _last_of_each(run_facets), _last_of_each(datasets)
        kinds = {self.kind(shape[0])[0] for shape in shapes}
        profile = self._profile(outcome, "START" in kinds, *numbers, job, parent_job)
        # Spark ends a statement with COMPLETE also after its work has failed.
        if "FAIL" in kinds and profile.kind.kind in SPARK_ACTIONS:
            return self._profile("failed", "START" in kinds, *numbers, job, parent_job)
        return profile

    def _merge(self, numbers: tuple[int, ...], prefix: str) -> MergedFacets:
        return merged(map(self.facets, numbers), prefix)

    def _build(
        self,
        outcome: Outcome,
        has_start: bool,
        job_facets: tuple[int, ...],
        run_facets: tuple[int, ...],
        datasets: tuple[int, ...],
        job: Name | None,
        parent_job: Name | None,
    ) -> Profile:
        merged_facets = self._merged_facets(job_facets, "job.") + self._merged_facets(run_facets, "run.")
        by_type: dict[type, list[Any]] = defaultdict(list)
        for _, fact in merged_facets.current:
            by_type[type(fact)].append(fact)
        kind = by_type[JobKind][-1] if by_type[JobKind] else _NO_KIND
        node = by_type[Node][-1].name if by_type[Node] else None
        runner = by_type[NodeRunner][-1].runs if by_type[NodeRunner] else None
        lineage = (*by_type[Flow], *(inputs for inputs in by_type[JobInputs] if inputs.job in (None, job)))
        of_run = self._run_datasets(
            datasets, lineage, tuple(by_type[Tag]) if node else (), kind.kind == "TEST"
        )
        if kind.kind == "TASK" and (node or runner):
            runner = _what_a_task_ran(runner, of_run, names_a_node=bool(node))
            if runner != "nodes" or len(of_run.writes) != 1:
                # The event has the name and the tags of one node, but is not about that node alone.
                node, of_run = None, self._run_datasets(datasets, lineage, (), False)
        return Profile(
            outcome=outcome,
            facets=merged_facets,
            datasets=of_run,
            declared=declared(merged_facets, kind, job, parent_job),
            kind=kind,
            node=node,
            environment=by_type[Environment][-1].name if by_type[Environment] else None,
            has_start=has_start,
            runner=runner,
        )

    def _merge_datasets(
        self,
        numbers: tuple[int, ...],
        lineage: tuple[Flow | JobInputs, ...],
        node_tags: tuple[Tag, ...],
        test: bool,
    ) -> RunDatasets:
        return run_datasets(map(self.datasets, numbers), self.names, lineage, node_tags, test=test)


def _what_a_task_ran(reported: str | None, datasets: RunDatasets, *, names_a_node: bool) -> str:
    """A task of someone's own class does not say, nor does one that stopped watching. Its datasets do."""
    has_checks = any(facets.of(Check) for facets in datasets.facets.values())
    if reported and not (reported == "watches" and (names_a_node or has_checks)):
        return reported
    if not has_checks:
        return "nodes"
    return "build" if datasets.writes else "checks"

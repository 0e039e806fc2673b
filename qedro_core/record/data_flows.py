"""Findings about where data flows. They change no classification, and never withhold the mark."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.findings import Finding
from qedro_core.model.origins import Origin
from qedro_core.model.values import NONE, Claim
from qedro_core.record.findings import CONSENT_REUSED, LEAVES_EEA, SPECIAL_TO_UNCLASSIFIED
from qedro_core.record.jobs import RuledJob
from qedro_core.record.values import Activity
from qedro_core.wording import some, translatable


class PurposeRuns(NamedTuple):
    """The runs of an activity that served one purpose under one legal basis, and their datasets."""

    purpose: Claim
    legal_basis: Claim
    runs: int
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    last_seen: datetime


class _Labelled(NamedTuple):
    dataset: str
    value: str


def runs_by_purpose(activity: Activity) -> Iterator[PurposeRuns]:
    """The mapping stands in for what the events left out, unless other runs emitted it."""
    mapped_purpose, mapped_basis = (
        claim if claim.provenance is Origin.MAPPING else Claim()
        for claim in (activity.purpose, activity.legal_basis)
    )
    for pair in activity.declarations:
        purpose = Claim(pair.purpose, pair.provenance) if pair.purpose else mapped_purpose
        basis = Claim(pair.legal_basis, pair.provenance) if pair.legal_basis else mapped_basis
        yield PurposeRuns(purpose, basis, pair.runs, pair.reads, pair.writes, pair.last_seen)
    if activity.undeclared or not activity.declarations:
        rest = activity.undeclared or activity
        yield PurposeRuns(mapped_purpose, mapped_basis, rest.runs, rest.reads, rest.writes, rest.last_seen)


def data_flow_findings(
    activities: Sequence[Activity], jobs: Sequence[RuledJob], vocabulary: Vocabulary
) -> Iterator[Finding]:
    yield from _consent_reused(activities)
    for activity, ruled in zip(activities, jobs, strict=True):
        job = activity.job
        special = _datasets_with(activity, "reads", "special_category", lambda value: value != NONE)
        outputs = {*activity.writes} & {*activity.unclassified} if special else set()
        if unclassified := sorted(outputs - _made_without(special, ruled) if outputs else ()):
            what = translatable(
                "{job} reads a special category in {inputs}, and writes {outputs}, which nobody classified.",
                job=job,
                inputs=some(_in_words(special)),
                outputs=some(unclassified),
            )
            yield SPECIAL_TO_UNCLASSIFIED.about("job", job, what)
        inside = _datasets_with(
            activity, "reads", "residency", lambda value: vocabulary.in_eea(value) is True
        )
        outside = _datasets_with(
            activity, "writes", "residency", lambda value: vocabulary.in_eea(value) is False
        )
        inside, outside = _in_one_run(inside, outside, ruled)
        if inside and outside:
            what = translatable(
                "{job} reads {inputs} inside the EEA, and writes {outputs} outside it.",
                job=job,
                inputs=some(_in_words(inside)),
                outputs=some(_in_words(outside)),
            )
            yield LEAVES_EEA.about("job", job, what)


def _datasets_with(
    activity: Activity, side: Literal["reads", "writes"], key: str, wanted: Callable[[str], bool]
) -> set[_Labelled]:
    found = (label for label in activity.classification if label.key == key and wanted(label.value))
    return {_Labelled(dataset, label.value) for label in found for dataset in getattr(label, side)}


def _in_words(datasets: set[_Labelled]) -> list[str]:
    return sorted(f"{dataset} ({value})" for dataset, value in datasets)


def _made_without(inputs: set[_Labelled], job: RuledJob) -> set[str]:
    """The outputs for which every run named the exact inputs, and none of these."""
    names = {found.dataset for found in inputs}
    is_apart: dict[str, bool] = {}
    for datasets in job.datasets:
        for output in datasets.writes:
            apart = output in datasets.flows and names.isdisjoint(map(str, datasets.flows[output]))
            is_apart[str(output)] = apart and is_apart.get(str(output), True)
    return {output for output, apart in is_apart.items() if apart}


def _in_one_run(
    inputs: set[_Labelled], outputs: set[_Labelled], job: RuledJob
) -> tuple[set[_Labelled], set[_Labelled]]:
    """Those of the inputs and outputs that one and the same run named."""
    read: set[_Labelled] = set()
    written: set[_Labelled] = set()
    of_runs = job.datasets or {description.profile.datasets for description in job.descriptions}
    for datasets in of_runs if inputs and outputs else ():
        reads, writes = set(map(str, datasets.reads)), set(map(str, datasets.writes))
        sources = {found for found in inputs if found.dataset in reads}
        targets = {found for found in outputs if found.dataset in writes}
        if sources and targets:
            read |= sources
            written |= targets
    return read, written


def _consent_reused(activities: Sequence[Activity]) -> Iterator[Finding]:
    all_runs = [(activity.job, runs) for activity in activities for runs in runs_by_purpose(activity)]
    consented: dict[str, set[str]] = defaultdict(set)
    for _, runs in all_runs:
        if "consent" in (runs.legal_basis.value, *runs.legal_basis.names) and runs.purpose.value:
            for dataset in runs.writes:
                consented[dataset].add(runs.purpose.value)
    for job, runs in all_runs:
        purpose = runs.purpose.value
        for dataset in runs.reads:
            if purpose and (purposes := consented.get(dataset)) and purpose not in purposes:
                what = translatable(
                    "{dataset} is written under consent for {consented}, and {job} reads it for {purpose}.",
                    dataset=dataset,
                    consented=some(sorted(purposes)),
                    job=job,
                    purpose=purpose,
                )
                yield CONSENT_REUSED.about("job", job, what)

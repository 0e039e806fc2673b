"""Findings about where data flows. They change no classification, and never withhold the mark."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.findings import Finding
from qedro_core.model.statements import Statement
from qedro_core.model.values import NONE
from qedro_core.record.activities import JobRuns, RecordedJob
from qedro_core.record.classification import Dataset
from qedro_core.record.findings import CONSENT_REUSED, LEAVES_EEA, SPECIAL_TO_UNCLASSIFIED
from qedro_core.record.jobs import RuledJob
from qedro_core.wording import some, translatable


class _Labelled(NamedTuple):
    dataset: str
    value: str


def data_flow_findings(
    jobs: Sequence[RecordedJob],
    ruled_jobs: Sequence[RuledJob],
    datasets: Mapping[str, Dataset],
    vocabulary: Vocabulary,
) -> Iterator[Finding]:
    def having(names: Iterable[str], key: str, wanted: Callable[[str], bool]) -> set[_Labelled]:
        return {
            _Labelled(name, text)
            for name in names
            for text in datasets[name].statements.texts(key)
            if wanted(text)
        }

    yield from _consent_reused([runs for job in jobs for runs in job.runs], vocabulary)
    for activity, ruled in zip((job.activity for job in jobs), ruled_jobs, strict=True):
        job = activity.job
        special = having(activity.reads, "special_category", lambda value: value != NONE)
        outputs = {*activity.writes} & {*activity.unclassified} if special else set()
        if unclassified := sorted(outputs - _made_without(special, ruled) if outputs else ()):
            what = translatable(
                "{job} reads a special category in {inputs}, and writes {outputs}, which nobody classified.",
                job=job,
                inputs=some(_in_words(special)),
                outputs=some(unclassified),
            )
            yield SPECIAL_TO_UNCLASSIFIED.about("job", job, what)
        inside = having(activity.reads, "residency", lambda value: vocabulary.in_eea(value) is True)
        outside = having(activity.writes, "residency", lambda value: vocabulary.in_eea(value) is False)
        inside, outside = _in_one_run(inside, outside, ruled)
        if inside and outside:
            what = translatable(
                "{job} reads {inputs} inside the EEA, and writes {outputs} outside it.",
                job=job,
                inputs=some(_in_words(inside)),
                outputs=some(_in_words(outside)),
            )
            yield LEAVES_EEA.about("job", job, what)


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


def _consent_reused(all_runs: Sequence[JobRuns], vocabulary: Vocabulary) -> Iterator[Finding]:
    def is_consent(basis: Statement) -> bool:
        text = basis.value.text
        return "consent" in (
            (text,) if basis.route == "event" else (text, *vocabulary.named_in("legal_basis", text))
        )

    consented: dict[str, set[str]] = defaultdict(set)
    for runs in all_runs:
        if runs.purpose and any(map(is_consent, runs.statements.of("legal_basis"))):
            for dataset in runs.writes:
                consented[dataset].add(runs.purpose)
    for runs in all_runs:
        job, purpose = runs.job, runs.purpose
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

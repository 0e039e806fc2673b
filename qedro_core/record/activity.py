"""Builds the activity of one job, and one declared activity."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from qedro_core.documents.entries import ConfigEntry
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import is_answer
from qedro_core.evidence.history import Profile, Run, Series, latest_run
from qedro_core.model.facts import ModelVersion, Owner, Remark
from qedro_core.model.identity import Name, job_id, shown_names
from qedro_core.model.origins import Origin
from qedro_core.model.times import moment
from qedro_core.record.classification_summary import declared_classification, summarised
from qedro_core.record.declarations import JobDeclarations, claim, reads_and_writes
from qedro_core.record.exposures import with_exposures
from qedro_core.record.jobs import RuledJob
from qedro_core.record.values import (
    Activity,
    ActivityRemark,
    Classified,
    DeclaredActivity,
    Exposed,
    Label,
    LatestRun,
    ModelUse,
)


def datasets_of(job: RuledJob) -> set[Name]:
    named = job.datasets | {description.profile.datasets for description in job.descriptions}
    return {name for datasets in named for name in (*datasets.reads, *datasets.writes)}


def job_activity(
    job: RuledJob,
    declared: JobDeclarations,
    labels: Mapping[str, tuple[Label, ...]],
    unclassified: set[str],
    exposures: Mapping[str, tuple[Exposed, ...]],
    vocabulary: Vocabulary,
    *,
    has_unknown_datasets: bool,
) -> Activity:
    all_series, descriptions = job.series, job.descriptions
    described = reads_and_writes(description.profile.datasets for description in descriptions)
    reads, writes = reads_and_writes(job.datasets) if all_series else described
    used = {*reads, *writes}
    outcomes: Counter[str] = Counter()
    for series in all_series:
        outcomes[series.profile.result] += len(series)
    models = _model_uses(all_series)
    unversioned = (series for series in all_series if not series.profile.facets.of(ModelVersion))
    remarks = {(fact.label, fact.value) for series in all_series for fact in series.profile.facets.of(Remark)}
    emitted = {name for member in job.members for name in (member.name, *member.emitted)} - {job.name}
    starts = [min(series.started) for series in all_series] or [sent.first for sent in descriptions]
    ends = [max(series.last) for series in all_series] or [sent.last for sent in descriptions]
    exposed = [found for dataset in writes for found in exposures.get(dataset, ())]
    latest = latest_run(all_series) if all_series else None
    return Activity(
        id=job_id(job.name),
        job=str(job.name),
        namespace=job.name.namespace,
        name=job.name.name,
        domain=job.domain,
        domain_source=job.domain_source,
        purpose=declared.purpose,
        legal_basis=declared.legal_basis,
        declarations=declared.pairs,
        undeclared=declared.undeclared,
        classification=summarised(reads, writes, labels, vocabulary),
        unclassified=tuple(sorted(used & unclassified)),
        reads=reads,
        writes=writes,
        described_only=tuple(sorted({*described[0], *described[1]} - used)),
        runs=outcomes.total(),
        runs_failed=outcomes["failed"],
        runs_aborted=outcomes["aborted"],
        runs_open=outcomes["open"],
        runs_declared=declared.runs_declared,
        runs_expected_to_declare=declared.runs_expected,
        first_seen=moment(min(starts)),
        last_seen=moment(max(ends)),
        evidenced=declared.evidenced,
        latest_run=_latest_run(latest) if latest else None,
        owners=_owners(latest.profile if latest else max(descriptions, key=lambda sent: sent.last).profile),
        model_versions=models,
        runs_without_model_version=sum(map(len, unversioned)) if models else 0,
        emitted_as=shown_names(emitted),
        remarks=tuple(ActivityRemark(label=label, value=value) for label, value in sorted(remarks)),
        environments=tuple(
            sorted({series.profile.environment for series in all_series if series.profile.environment})
        ),
        recipients=with_exposures(job.rule.statement("recipients"), "recipients", exposed),
        transfers=with_exposures(job.rule.statement("transfers"), "transfers", exposed),
        security_measures=job.rule.statement("security_measures"),
        declared_reads=_never_reported((own.reads, own.declared_reads) for own in job.datasets),
        declared_writes=_never_reported((own.writes, own.declared_writes) for own in job.datasets),
        has_unknown_datasets=has_unknown_datasets,
    )


def _never_reported(of_runs: Iterable[tuple[tuple[Name, ...], frozenset[Name]]]) -> tuple[str, ...]:
    """Takes the datasets of each run, with those of them that only the rule names."""
    declared: set[Name] = set()
    reported: set[Name] = set()
    for names, of_the_rule in of_runs:
        declared |= of_the_rule
        reported.update(name for name in names if name not in of_the_rule)
    return shown_names(declared - reported)


def _owners(profile: Profile) -> tuple[str, ...]:
    """Those of the job, or else those of what it wrote."""
    of_outputs = (owner for facets in profile.datasets.output_facets.values() for owner in facets.of(Owner))
    return tuple(
        sorted({owner.name for owner in profile.facets.of(Owner) or of_outputs if is_answer(owner.name)})
    )


def _latest_run(run: Run) -> LatestRun:
    return LatestRun(
        run_id=run.id,
        started=moment(run.started),
        outcome=run.profile.result,
        reads=shown_names(run.profile.datasets.reads),
    )


def _model_uses(all_series: Sequence[Series]) -> tuple[ModelUse, ...]:
    """Each version of a model that the runs reported. The one that was used last comes last."""
    users: dict[str, set[Series]] = defaultdict(set)
    places: dict[str, set[str]] = defaultdict(set)
    for series in all_series:
        for model in series.profile.facets.of(ModelVersion):
            users[model.version].add(series)
            places[model.version].add(model.reported_in)
    uses = (
        ModelUse(
            version=version,
            runs=sum(map(len, using)),
            first_seen=moment(min(min(series.started) for series in using)),
            last_seen=moment(max(max(series.last) for series in using)),
            reported_in=tuple(sorted(places[version])),
        )
        for version, using in users.items()
    )
    return tuple(sorted(uses, key=lambda use: (use.last_seen, use.version)))


def _retention_by_category(entry: ConfigEntry) -> list[Classified]:
    stated = entry.values.get("retention")
    return [
        Classified(
            key="retention",
            value=text,
            provenance=Origin.DECLARED,
            unrecognised=False,
            art30_item="f",
            category=category,
        )
        for category, text in (stated.items() if isinstance(stated, dict) else ())
        if text
    ]


def declared_activity(entry: ConfigEntry, vocabulary: Vocabulary, controller: str | None) -> DeclaredActivity:
    return DeclaredActivity(
        id=f"declared:{controller}/{entry.id}" if controller else f"declared:{entry.id}",
        controller=controller,
        name=entry.id,
        domain=entry.text("domain"),
        purpose=claim("purpose", entry.text("purpose"), Origin.DECLARED, vocabulary),
        legal_basis=claim("legal_basis", entry.text("legal_basis"), Origin.DECLARED, vocabulary),
        classification=(*declared_classification(entry, vocabulary), *_retention_by_category(entry)),
        model=entry.text("model"),
        inputs=entry.texts("inputs"),
        note=entry.text("note"),
        recipients=entry.statement("recipients"),
        transfers=entry.statement("transfers"),
        security_measures=entry.statement("security_measures"),
    )

"""Builds one job of the record: what its runs did, and the statements about them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from qedro_core.documents.exposures import WrittenExposure
from qedro_core.documents.rules import Rules
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import is_answer, is_purpose
from qedro_core.evidence.history import Profile, Run, Series, latest_run
from qedro_core.model.facts import ModelVersion, Owner, Remark
from qedro_core.model.fields import fields
from qedro_core.model.findings import Subject
from qedro_core.model.identity import Name, job_id, shown_names
from qedro_core.model.origins import Origin
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.times import moment
from qedro_core.model.values import Value
from qedro_core.record.as_json.activities import Activity, ActivityRemark, LatestRun, ModelUse
from qedro_core.record.as_json.values import of_datasets, stated_in
from qedro_core.record.classification import Dataset
from qedro_core.record.declarations import JobDeclarations, reads_and_writes
from qedro_core.record.hidden_rules import HiddenStatement, hidden_from_job
from qedro_core.record.jobs import RuledJob
from qedro_core.record.merge import merge

_STATED = [field.key for field in fields("stated", on="job")]
_CLAIMS = tuple(field.key for field in fields("claim"))

# The names under which model registries and providers serve whichever version is newest or chosen.
_MOVES_ON = re.compile(
    r"(?i)(?<![a-z])(?:latest|current|stable|nightly|snapshot|champion|challenger)(?![a-z])|[@:][a-z_-]+$|^models:/.*/[a-z]+$"
).search


@dataclass(frozen=True)
class JobRuns:
    """The runs of a job that served one purpose under one legal basis."""

    activity: Activity
    statements: Statements
    count: int
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    last_seen: datetime
    hidden: tuple[HiddenStatement, ...] = ()

    @property
    def job(self) -> str:
        return self.activity.job

    @property
    def datasets(self) -> tuple[str, ...]:
        return *self.reads, *self.writes

    @property
    def purpose(self) -> str | None:
        return self.statements.text("purpose")


@dataclass(frozen=True)
class RecordedJob:
    activity: Activity
    stated: Statements
    """What its rule and its exposures state, and who its latest run named as its owner."""
    controller: str | None
    """As its rule names it."""
    runs: tuple[JobRuns, ...]


def datasets_of(job: RuledJob) -> set[Name]:
    named = job.datasets | {description.profile.datasets for description in job.descriptions}
    return {name for datasets in named for name in (*datasets.reads, *datasets.writes)}


def build_job(
    job: RuledJob,
    declared: JobDeclarations,
    datasets: Mapping[str, Dataset],
    exposures: Mapping[str, tuple[WrittenExposure, ...]],
    rules: Rules,
    vocabulary: Vocabulary,
    *,
    has_unknown_datasets: bool,
) -> RecordedJob:
    subject = Subject("job", str(job.name))
    of_rule = [replace(found, subject=subject) for found in job.rule.statements]
    written = (
        reads_and_writes(job.datasets or (sent.profile.datasets for sent in job.descriptions))[1]
        if exposures
        else ()
    )
    # One exposure that is no recipient does not say that the job has none.
    exposed = [
        Statements(
            replace(found, place=subject.id) for found in exposure.statements if not found.value.says_none
        )
        for dataset in written
        for exposure in exposures.get(dataset, ())
    ]
    shown = merge(of_rule, exposed).shown
    activity = _activity(
        job, declared, shown, datasets, vocabulary, has_unknown_datasets=has_unknown_datasets
    )
    owners = (_sent(activity, "owner", name, Origin.FACET, activity.last_seen) for name in activity.owners)
    stated = Statements((*shown.of(*_STATED), *owners))
    runs = _by_purpose(activity, shown, stated, hidden_from_job(job, rules))
    return RecordedJob(activity, stated, shown.text("controller"), tuple(runs))


def _sent(activity: Activity, key: str, text: str, origin: Origin, at: datetime, via: str = "") -> Statement:
    job = activity.job
    return Statement(
        subject=Subject("job", job),
        field=key,
        value=Value(text),
        origin=origin,
        route="event",
        via=via,
        place=job,
        by=(job,),
        at=at,
    )


def _by_purpose(
    activity: Activity, of_rule: Statements, stated: Statements, hidden: tuple[HiddenStatement, ...]
) -> Iterator[JobRuns]:
    """The mapping stands in for what the events left out, unless the latest run emitted it."""
    latest = activity.declarations[-1] if activity.declarations else None
    mapped = of_rule.of(*(key for key in _CLAIMS if not (latest and getattr(latest, key))))
    for pair in activity.declarations:
        sent = (
            _sent(activity, key, text, pair.provenance, pair.last_seen, pair.via)
            for key in _CLAIMS
            if (text := getattr(pair, key))
        )
        statements = Statements((*merge((*sent, *mapped)).shown, *stated))
        yield JobRuns(activity, statements, pair.runs, pair.reads, pair.writes, pair.last_seen, hidden)
    if activity.undeclared or not activity.declarations:
        rest = activity.undeclared or activity
        yield JobRuns(
            activity,
            Statements((*mapped, *stated)),
            rest.runs,
            rest.reads,
            rest.writes,
            rest.last_seen,
            hidden,
        )


def _activity(
    job: RuledJob,
    declared: JobDeclarations,
    shown: Statements,
    datasets: Mapping[str, Dataset],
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
    unversioned = (series for series in all_series if not _names_a_version(series.profile))
    remarks = {(fact.label, fact.value) for series in all_series for fact in series.profile.facets.of(Remark)}
    emitted = set(job.reported_names) - {job.name}
    starts = [min(series.started) for series in all_series] or [sent.first for sent in descriptions]
    ends = [max(series.last) for series in all_series] or [sent.last for sent in descriptions]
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
        classification=of_datasets(reads, writes, datasets, vocabulary),
        unclassified=tuple(name for name in sorted(used) if not datasets[name].is_classified),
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
        recipients=stated_in(shown, "recipients"),
        transfers=stated_in(shown, "transfers"),
        security_measures=stated_in(shown, "security_measures"),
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


def _names_a_version(profile: Profile) -> bool:
    """`latest`, `None` and a template that was never filled in name no one state of a model."""
    versions = [model.version for model in profile.facets.of(ModelVersion)]
    return bool(versions) and all(
        any(map(str.isdigit, own)) and is_purpose(own) and not _MOVES_ON(own) for own in versions
    )

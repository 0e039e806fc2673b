"""Puts the record together: first the jobs, then the entries, and last what is said of the whole."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextvars import copy_context
from dataclasses import replace
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace as replace_members

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.exposures import WrittenExposure
from qedro_core.documents.settings import Controller, Settings
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.evidence.history import History
from qedro_core.model.fields import BY_KEY
from qedro_core.model.findings import Finding, Subject
from qedro_core.model.identity import Name, other_spellings, sorted_names
from qedro_core.model.times import moment
from qedro_core.record import findings as kinds
from qedro_core.record.activities import RecordedJob, build_job, datasets_of
from qedro_core.record.as_json.activities import DeclaredActivity, declared_activity
from qedro_core.record.as_json.values import DatasetJson, exposed, labels_of
from qedro_core.record.building_entries import Entries
from qedro_core.record.checked_entries import CheckedEntries
from qedro_core.record.classification import Classifier, Dataset
from qedro_core.record.coverage import coverage_of_jobs
from qedro_core.record.data_flows import data_flow_findings
from qedro_core.record.declarations import JobDeclarations
from qedro_core.record.entry import Entry
from qedro_core.record.entry_checks import (
    declared_findings,
)
from qedro_core.record.exposures import exposure_findings, exposures_of
from qedro_core.record.general_measures import general_measures
from qedro_core.record.jobs import RuledJob, silent_domains
from qedro_core.record.jobs_in_scope import JobsInScope, jobs_in_scope
from qedro_core.record.lineage import Lineage
from qedro_core.record.missing_nodes import outdated_findings
from qedro_core.record.reading import reading_findings
from qedro_core.record.record import Organisation, Record
from qedro_core.record.record_scope import record_scope
from qedro_core.record.reviews.approvals import approval_findings
from qedro_core.record.reviews.review import Review
from qedro_core.record.run_findings import run_findings, workflow_findings
from qedro_core.record.suggestions.structures import Structures
from qedro_core.record.suggestions.suggester import Suggester
from qedro_core.record.surveys.checks import SurveyChecks
from qedro_core.record.surveys.scope import surveys_read
from qedro_core.record.twins import twin_findings
from qedro_core.record.unseen_work import (
    SilentTasks,
    declaring_or_naming_data,
    jobs_with_unknown_datasets,
    unreported_dataset_findings,
)
from qedro_core.record.unused_rules import unused_rule_findings
from qedro_core.wording import some, translatable


class _Pipelines(NamedTuple):
    """The jobs and datasets of the window, for every legal entity."""

    scope: JobsInScope
    jobs: list[RecordedJob]
    datasets: dict[str, Dataset]
    names: tuple[Name, ...]
    """Of those datasets."""
    exposures: dict[str, tuple[WrittenExposure, ...]]
    findings: list[Finding]


def build_record(
    history: History, structures: Structures, written: Settings, today: date, entity: str | None = None
) -> Record:
    """With an `entity`, the record of that legal entity, and of the work that names none."""
    review = Review(written, today)
    settings, vocabulary = review.settings, written.vocabulary
    classifier = Classifier(history, settings, review)
    pipelines = _pipelines(history, settings, classifier)
    entries = Entries(history, pipelines.jobs, pipelines.datasets, classifier, review, entity)
    checked = CheckedEntries(entries, review, moment(history.span[1]) if history.span else None)
    suggester = Suggester(structures, classifier, review.decisions)
    surveys = SurveyChecks(history, classifier, suggester, entries.readers)
    jobs = _with_controllers(pipelines.jobs, entries.own) if settings.controllers else pipelines.jobs
    activities = tuple(job.activity for job in jobs)
    used = {name for own in activities for name in (*own.reads, *own.writes, *own.described_only)}
    used.update(name for entry in entries.own if not entry.has_ended for name in entry.tables)
    declared = _declared(entries.own, vocabulary)
    controllers = {key: own for key, own in settings.controllers.items() if entity in (None, key)}
    main = controllers[entity] if entity else settings.controller

    in_view = history.datasets.union(pipelines.names, history.surveys.tables)
    known = {name: classifier.dataset(name) for name in sorted_names(in_view)}
    for name in pipelines.scope.all_datasets:  # What is said of one that is out of scope is not lost.
        classifier.dataset(name)
    silent = _silent_tasks(history, settings, pipelines.scope.jobs)
    domains = silent_domains(settings.domains, pipelines.scope.jobs)
    findings = [
        *reading_findings(history),
        *pipelines.findings,
        *entries.corrections,
        *review.not_used(entity),
        *(finding for dataset in known.values() for finding in dataset.findings),
        *(
            finding
            for _, activity, entry in declared
            for finding in declared_findings(activity, entry, vocabulary)
        ),
        *suggester.findings(known),
        *surveys.findings(),
        *entries.of_joining,
        *workflow_findings(history, settings.job_rules),
        *twin_findings(history, known.keys()),
        *outdated_findings(series for job in pipelines.scope.jobs for series in job.series),
        *silent.findings(),
        *unreported_dataset_findings(history),
        *domains,
        *unused_rule_findings(history, settings, known.values(), classifier.catalogs.meanings),
        *_about_the_whole(vocabulary, list(controllers.values()) or [main]),
        *_no_activity(history, bool(activities), bool(declared), entity),
    ]
    elsewhere = {
        *(
            Subject("job", job)
            for job in {job.activity.job for job in pipelines.jobs} - {own.job for own in activities}
        ),
        *(Subject("dataset", name) for name in pipelines.datasets.keys() - used),
        *(Subject("dataset", name) for entry in entries.others for name in entry.tables if name not in used),
        *(Subject("entry", entry.id) for entry in entries.others),
    }
    findings = [finding for finding in findings if finding.about not in elsewhere]
    measures = tuple(general_measures(controllers or {"": main}, review))
    if settings.reviews:  # Whichever view is asked for, a gate on these can close.
        findings += (found for own in measures for found in own.findings())
        findings += (
            found for entry in checked.own if not entry.has_ended for found in approval_findings(entry)
        )

    datasets = {name: dataset for name, dataset in known.items() if dataset.name in used}
    by_entry = partial(checked.by_entry, measures, list(controllers.values()) or [main])
    return Record(
        as_of=today,
        controller=main,
        controllers=controllers,
        organisation=Organisation(
            settings.controllers,
            settings.default_controller,
            settings.controller,
            settings.languages,
        ),
        # In this call's context, so that the language of whoever asks first does not enter.
        by_entry=cache(partial(copy_context().run, by_entry)),
        activities=activities,
        declared=tuple(listed for listed, *_ in declared),
        datasets=tuple(
            _dataset_json(history, name, own, pipelines.exposures) for name, own in datasets.items()
        ),
        lineage=Lineage(history, settings, classifier, suggester),
        surveys=surveys,
        findings=checked.unexplained(findings),
        known=entries.known,
        unnamed_recipients=entries.unnamed,
        general_measures=measures,
        scope=record_scope(
            history,
            settings,
            pipelines.scope,
            activities,
            list(datasets.values()),
            declared=len(declared),
            items=coverage_of_jobs(jobs, pipelines.datasets, controllers, main, vocabulary),
            silent_domains=[finding.subject for finding in domains],
            excused=silent.excused,
            unused_tags={tag for dataset in known.values() for tag in dataset.tags.unused},
            catalogs=classifier.catalogs,
            surveys=surveys_read(history, today, surveys.in_entries),
        ),
        glossary=settings.glossary,
        review=review,
        unreadable=settings.unreadable,
    )


def _pipelines(history: History, settings: Settings, classifier: Classifier) -> _Pipelines:
    vocabulary, rules = settings.vocabulary, settings.job_rules
    scope = jobs_in_scope(history, rules, classifier)
    names = sorted_names({name for job in scope.jobs for name in datasets_of(job)})
    datasets = {str(name): classifier.dataset(name) for name in names}
    exposures = {str(name): own for name, own in exposures_of(history).items()}
    in_scope = (series for job in scope.jobs for series in job.series)
    unknown = {own.job: own for own in jobs_with_unknown_datasets(history, settings, in_scope)}
    findings = [
        *scope.findings,
        *(kinds.EXTRACTION_FAILED.about("job", job, own.what, fix=own.fix) for job, own in unknown.items()),
    ]
    jobs = []
    for ruled in scope.jobs:
        declarations, is_unknown = JobDeclarations(ruled, vocabulary), str(ruled.name) in unknown
        jobs.append(
            build_job(
                ruled, declarations, datasets, exposures, rules, vocabulary, has_unknown_datasets=is_unknown
            )
        )
        findings += (*declarations.findings(), *run_findings(ruled, history, settings))
    findings += data_flow_findings(jobs, scope.jobs, datasets, vocabulary)
    findings += exposure_findings(exposures, datasets, (job.activity for job in jobs))
    return _Pipelines(scope, jobs, datasets, names, exposures, findings)


def _declared(
    entries: list[Entry], vocabulary: Vocabulary
) -> list[tuple[DeclaredActivity, WrittenEntry, Entry]]:
    """Each activity with no lineage that has not ended: as the JSON gives it, as written, and its entry."""
    declared = (
        (declared_activity(activity, vocabulary, entry.key.controller, _tables_of(entry)), activity, entry)
        for entry in entries
        if not entry.has_ended
        for activity in entry.activities
    )
    return sorted(declared, key=lambda found: (found[0].name, found[0].id))


def _tables_of(entry: Entry) -> dict[str, Dataset]:
    """Only a row that nothing joined is the same as its one activity."""
    return {dataset.name: dataset for dataset in entry.datasets} if entry.stands_alone else {}


def _with_controllers(jobs: list[RecordedJob], entries: list[Entry]) -> list[RecordedJob]:
    """Only those that belong to one of the entries."""
    controllers: dict[str, set[str | None]] = defaultdict(set)
    for entry in entries:
        for runs in entry.jobs:
            controllers[runs.activity.id].add(entry.controller)
    return [
        replace(
            job,
            activity=replace_members(
                job.activity, controllers=tuple(sorted(filter(None, controllers[job.activity.id])))
            ),
        )
        for job in jobs
        if job.activity.id in controllers
    ]


def _silent_tasks(history: History, settings: Settings, jobs: list[RuledJob]) -> SilentTasks:
    in_scope = {name for job in jobs for name in job.reported_names}
    tasks = (task for task in history.silent_tasks if history.in_window(task.time))
    return SilentTasks(tasks, settings.job_rules, in_scope | declaring_or_naming_data(history.earlier))


def _about_the_whole(vocabulary: Vocabulary, controllers: list[Controller]) -> Iterator[Finding]:
    if unchecked := vocabulary.unchecked_terms:
        what = translatable(
            "The vocabulary '{name}' replaces the shipped one, and leaves these unchecked: {terms}.",
            name=vocabulary.name,
            terms=some([BY_KEY[key].label for key in unchecked], None),
        )
        yield kinds.TERMS_UNCHECKED.about("report", "vocabulary", what, aspects=unchecked)
    if not all(controller.name for controller in controllers):
        yield kinds.NO_CONTROLLER.about("controller", "controller", translatable("No controller is named."))


def _no_activity(
    history: History, has_jobs: bool, has_declared: bool, entity: str | None
) -> Iterator[Finding]:
    """Events that show no activity are a fault, unless other legal entities have them."""
    expects_jobs = history.account.label and not entity
    if not has_jobs and (history.event_types if expects_jobs else not has_declared):
        what = translatable("No job in the window is a processing activity.")
        yield kinds.NO_ACTIVITY.about("report", "record", what)


def _dataset_json(
    history: History, name: Name, dataset: Dataset, exposures: Mapping[str, tuple[WrittenExposure, ...]]
) -> DatasetJson:
    table = history.surveys.tables.get(name)
    return DatasetJson(
        dataset=dataset.name,
        aliases=other_spellings(history.names.spellings[name]),
        parts=len(history.names.parts.get(name, ())),
        classification=labels_of(dataset),
        exposures=tuple(map(exposed, exposures.get(dataset.name, ()))),
        columns=tuple(column.name for column in table.columns) if table else (),
    )

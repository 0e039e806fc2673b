"""Puts the record together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from msgspec.structs import replace

from qedro_core.documents.config import Settings
from qedro_core.documents.rules import Rules
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.evidence.history import History
from qedro_core.model.facts import ModelVersion
from qedro_core.model.fields import BY_KEY
from qedro_core.model.findings import Finding, Subject
from qedro_core.model.identity import other_spellings, shown_names, sorted_names
from qedro_core.model.origins import Origin
from qedro_core.record import findings as kinds
from qedro_core.record.activity import datasets_of, job_activity
from qedro_core.record.approvals import approval_findings
from qedro_core.record.classification import Classifier, unrecognised
from qedro_core.record.coverage import controller_open_items, item_coverage, open_fields_of
from qedro_core.record.data_flows import data_flow_findings
from qedro_core.record.declarations import JobDeclarations
from qedro_core.record.exposures import exposure_findings, exposures_of
from qedro_core.record.gathering import Gathering, Group
from qedro_core.record.holders import holder
from qedro_core.record.jobs import RuledJob, apply_rules, silent_domains
from qedro_core.record.missing_nodes import nodes_not_run, outdated_findings
from qedro_core.record.review import Review
from qedro_core.record.run_findings import run_findings, workflow_findings
from qedro_core.record.twins import twin_findings
from qedro_core.record.unseen_work import (
    SilentTasks,
    declaring_or_naming_data,
    jobs_with_unknown_datasets,
    unreported_dataset_findings,
)
from qedro_core.record.values import Activity, Dataset, DeclaredActivity
from qedro_core.reports.base import judged
from qedro_core.reports.reading import reading_findings
from qedro_core.reports.ropa.built import Built
from qedro_core.reports.ropa.record import Record
from qedro_core.reports.ropa.scope import ModelNotListed, RecordScope, RegisterRead
from qedro_core.reports.scope import LeftOut, scope_members
from qedro_core.wording import Message, some, translatable

_DECLARED_ACTIVITY_LACKS = {
    "purpose": translatable("The declared activity '{name}' has no purpose."),
    "legal_basis": translatable("The declared activity '{name}' has no legal basis."),
}


def build_record(history: History, settings: Settings, today: date, controller: str | None = None) -> Built:
    """With a `controller`, the record of that legal entity, and of the work that names none."""
    review = Review(settings, today)
    settings, classifier = review.settings, Classifier(history, settings, review.answers)
    vocabulary, rules = settings.vocabulary, Rules(settings.jobs)
    findings = reading_findings(history)
    jobs, out_of_scope = [], []
    for job in apply_rules(history.in_role("activity"), rules):
        if not (reason := job.rule.text("out_of_scope")):
            jobs.append(job)
        elif objection := _why_it_stays_in_scope(job, classifier):
            jobs.append(job)
            findings.append(
                kinds.KEPT_IN_SCOPE.about(
                    "job", job.name, objection.filled(job=str(job.name), rule=job.rule.id)
                )
            )
        else:
            out_of_scope.append(LeftOut(str(job.name), reason))

    names = sorted_names({name for job in jobs for name in datasets_of(job)})
    exposures = {str(name): own for name, own in exposures_of(history).items()}
    datasets = [
        Dataset(
            dataset=str(name),
            aliases=other_spellings(history.names.spellings[name]),
            parts=len(history.names.parts.get(name, ())),
            classification=classifier.labels(name),
            exposures=exposures.get(str(name), ()),
        )
        for name in names
    ]
    labels = {dataset.dataset: dataset.classification for dataset in datasets}
    holders = {dataset: holder(dataset, own, vocabulary) for dataset, own in labels.items()}
    unclassified = {dataset for dataset, held in holders.items() if not held.is_classified}
    activities, in_scope = [], [series for job in jobs for series in job.series]
    unknown = {own.job: own for own in jobs_with_unknown_datasets(history, settings, in_scope)}
    findings += (
        kinds.EXTRACTION_FAILED.about("job", job, own.what, fix=own.fix) for job, own in unknown.items()
    )
    for job in jobs:
        declarations = JobDeclarations(job, vocabulary)
        activities.append(
            job_activity(
                job,
                declarations,
                labels,
                unclassified,
                exposures,
                vocabulary,
                has_unknown_datasets=str(job.name) in unknown,
            )
        )
        findings += (*declarations.findings(), *run_findings(job, history, settings))
    findings += (
        *data_flow_findings(activities, jobs, vocabulary),
        *exposure_findings(exposures, holders, activities),
    )
    gathering = Gathering(history, settings, list(zip(jobs, activities, strict=True)), today.isoformat())
    findings += review.answer(list(gathering.groups.values()), labels, classifier.answer_gaps)
    groups = [
        group
        for group in gathering.groups.values()
        if not controller or group.controller in (controller, None)
    ]
    every_job = {activity.job for activity in activities}
    activities = _with_controllers(activities, groups) if settings.controllers else activities
    declared = sorted(
        (activity for group in groups if not group.has_ended for activity in group.declared),
        key=lambda activity: (activity.name, activity.id),
    )
    used = {
        name
        for activity in activities
        for name in (*activity.reads, *activity.writes, *activity.described_only)
    }
    elsewhere = {
        *(Subject("job", job) for job in every_job - {activity.job for activity in activities}),
        *(Subject("dataset", dataset) for dataset in labels.keys() - used),
        *(Subject("entry", str(key)) for key in gathering.groups.keys() - {group.key for group in groups}),
    }
    datasets = [dataset for dataset in datasets if dataset.dataset in used]
    rows = {activity.id for group in groups if group.is_row for activity in group.declared}

    every_name = sorted_names(history.datasets.union(names))
    findings += (finding for name in every_name for finding in classifier.findings(name))
    findings += (
        finding
        for activity in declared
        for finding in _declared_findings(activity, vocabulary, is_row=activity.id in rows)
    )
    findings += gathering.findings()
    findings += (*workflow_findings(history, rules), *twin_findings(history, set(every_name)))
    silent_tasks = SilentTasks(
        (task for task in history.silent_tasks if history.in_window(task.time)),
        rules,
        {name for job in jobs for member in job.members for name in (member.name, *member.emitted)}
        | declaring_or_naming_data(history.earlier),
    )
    findings += outdated_findings(in_scope)
    findings += (*silent_tasks.findings(), *unreported_dataset_findings(history))
    out_of_scope += (LeftOut(str(job), reason) for job, reason in silent_tasks.excused.items())
    findings += (silent := silent_domains(settings.domains, jobs))
    findings += _unused_rules(history, settings, rules, classifier)
    if unchecked := vocabulary.unchecked_terms:
        what = translatable(
            "The vocabulary '{name}' replaces the shipped one, and leaves these unchecked: {terms}.",
            name=vocabulary.name,
            terms=some([BY_KEY[key].label for key in unchecked], None),
        )
        findings.append(kinds.TERMS_UNCHECKED.about("report", "vocabulary", what, aspects=unchecked))
    controllers = {key: entity for key, entity in settings.controllers.items() if controller in (None, key)}
    if not all(entity.name for entity in controllers.values() or [settings.controller]):
        findings.append(
            kinds.NO_CONTROLLER.about("controller", "controller", translatable("No controller is named."))
        )
    if (
        not (activities or declared)
        if controller or not history.account.label
        else history.event_types and not activities
    ):
        what = translatable("No job in the window is a processing activity.")
        findings.append(kinds.NO_ACTIVITY.about("report", "record", what))

    findings = [finding for finding in findings if finding.about not in elsewhere]
    main = controllers[controller] if controller else settings.controller
    of_controller = {
        key: {item.field for item in controller_open_items(controllers.get(key, main))}
        for key in {"".join(activity.controllers[:1]) for activity in activities}
    }

    mapped = sum(
        Origin.MAPPING in (activity.purpose.provenance, activity.legal_basis.provenance)
        for activity in activities
    )
    evidenced = sum(activity.evidenced for activity in activities)
    scope = RecordScope(
        **scope_members(history, len(datasets)),
        vocabulary=vocabulary.name,
        reviews=str(settings.reviews.folder) if settings.reviews else None,
        registers=tuple(map(RegisterRead.of, settings.registers)),
        evidenced=evidenced,
        from_mapping=mapped,
        undeclared=len(activities) - evidenced - mapped,
        declared=len(declared),
        items=item_coverage(
            [
                own | of_controller["".join(activity.controllers[:1])]
                for activity, own in zip(
                    activities, open_fields_of(activities, holders, vocabulary), strict=True
                )
            ]
        ),
        domains_guessed=tuple(sorted({job.domain for job in jobs if job.domain_source == "guessed"})),
        domains_by_rule=tuple(sorted({job.domain for job in jobs if job.domain_source == "rule"})),
        domains_silent=tuple(finding.subject for finding in silent),
        parents=shown_names(job.name for job in history.in_role("parent")),
        read_only=tuple(activity.job for activity in activities if activity.reads and not activity.writes),
        steps=shown_names(history.steps),
        checks=shown_names(job.name for job in history.in_role("check")),
        skipped=shown_names(history.skipped - history.jobs.keys()),
        never_run=tuple(activity.job for activity in activities if not activity.runs),
        nodes_not_run=nodes_not_run(history),
        out_of_scope=tuple(dict.fromkeys(out_of_scope)),
        models_not_listed=_models_not_listed(history, activities),
        unclassified=tuple(dataset.dataset for dataset in datasets if dataset.dataset in unclassified),
        datasets_without_activity=shown_names(history.datasets - set(names)),
        tags_not_used=tuple(sorted(classifier.unused_tags)),
        catalog_labels_unmapped=tuple(sorted(classifier.unmapped_labels)),
        catalog_tables_unmatched=tuple(sorted(classifier.unmatched_tables)),
    )
    record = Record(
        **judged("ropa", findings, "art30"),
        controller=main,
        controllers=controllers,
        activities=tuple(activities),
        declared=tuple(declared),
        datasets=tuple(datasets),
        scope=scope,
    )
    groups.sort(key=lambda group: (group.key.name is None, str(group.key)))
    built = Built(record, groups, history, review, classifier, today)
    if settings.reviews:
        # Whichever view is asked for, a gate on these can close.
        findings += (
            finding
            for entry, group in built.entries
            if not group.has_ended
            for finding in approval_findings(entry)
        )
        built.record = replace(record, **judged("ropa", findings, "art30"))
    return built


def _with_controllers(activities: list[Activity], groups: list[Group]) -> list[Activity]:
    """Only those that belong to one of the groups."""
    controllers: dict[str, set[str | None]] = defaultdict(set)
    for group in groups:
        for activity, _ in group.jobs:
            controllers[activity.id].add(group.controller)
    return [
        replace(activity, controllers=tuple(sorted(filter(None, controllers[activity.id]))))
        for activity in activities
        if activity.id in controllers
    ]


def _models_not_listed(history: History, activities: Iterable[Activity]) -> tuple[ModelNotListed, ...]:
    listed = {use.version for activity in activities for use in activity.model_versions}
    reported = {
        (str(job.name), model.version)
        for job in history.jobs.values()
        for series in job.series
        for model in series.profile.facets.of(ModelVersion)
    }
    return tuple(ModelNotListed(job, version) for job, version in sorted(reported) if version not in listed)


def _why_it_stays_in_scope(job: RuledJob, classifier: Classifier) -> Message | None:
    """None if a rule may take this job out of the record."""
    profiles = [series.profile for series in job.series] + [sent.profile for sent in job.descriptions]
    if any(profile.declared.pairs or profile.declared.withdrawn for profile in profiles):
        return translatable(
            "{job} stays listed although the rule '{rule}' puts it out of scope: "
            "it declared a purpose or a legal basis."
        )
    if personal := shown_names(
        name for name in datasets_of(job) if not classifier.holds_no_personal_data(name)
    ):
        return translatable(
            "{job} stays listed although the rule '{rule}' puts it out of scope: "
            "it touched {datasets}, which no emitter or catalogue classified 'subject_type: none'.",
            datasets=some(personal),
        )
    return None


def _declared_findings(
    activity: DeclaredActivity, vocabulary: Vocabulary, *, is_row: bool
) -> Iterator[Finding]:
    name = activity.name
    what = translatable("The activity '{name}' is declared by hand and has no lineage.", name=name)
    yield kinds.DECLARED_ACTIVITY.about("activity", name, what)
    if is_row:
        return  # What a row lacks is an open item, for its owner.
    claims = {"purpose": activity.purpose, "legal_basis": activity.legal_basis}
    values = [(key, claim.value) for key, claim in claims.items() if claim.unrecognised or not claim.value]
    values += ((label.key, label.value) for label in activity.classification if label.unrecognised)
    for key, value in values:
        if value is None:
            fix = translatable("Add '{key}:' to its entry.", key=key)
            yield kinds.NOT_DECLARED.about(
                "activity", name, _DECLARED_ACTIVITY_LACKS[key].filled(name=name), fix=fix, aspects=[key]
            )
        else:
            yield unrecognised("activity", name, key, value, vocabulary)


def _unused_rules(
    history: History, settings: Settings, rules: Rules, classifier: Classifier
) -> Iterator[Finding]:
    # A check takes its domain from a rule, and a dataset that is only checked can be a source.
    apply_rules(history.in_role("check"), rules)
    for dataset in history.datasets:
        classifier.rules.first(history.names_of(dataset))
    for what, unused in (
        (translatable("The job rule '{rule}' never applied."), rules.never_applied()),
        (translatable("The dataset rule '{rule}' never applied."), classifier.rules.never_applied()),
        (translatable("The dataset rule '{rule}' never applied."), settings.naming.never_matched()),
    ):
        yield from (kinds.RULE_UNUSED.about("rule", rule.id, what.filled(rule=rule.id)) for rule in unused)
    for tag in classifier.tag_meanings.never_found():
        what = translatable("No dataset has the tag '{rule}'.", rule=tag)
        yield kinds.RULE_UNUSED.about(
            "rule", tag, what, fix=translatable("Check its spelling, or remove it.")
        )

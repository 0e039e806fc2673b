"""`ropa --view deployer`: the record for each AI use case, derived from the finished record."""

from datetime import datetime

from msgspec import Struct

from qedro_core.documents.settings import Controller
from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, FindingKind, Subject, ordered
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.activities import Activity, DeclaredActivity, DeclaredRuns, LatestRun, ModelUse
from qedro_core.record.as_json.values import Claim
from qedro_core.record.findings import CONSENT_REUSED, LEAVES_EEA, SPECIAL_TO_UNCLASSIFIED
from qedro_core.record.record import Record
from qedro_core.record.record_scope import RecordScope
from qedro_core.reports import cells
from qedro_core.reports.base import Report, judged
from qedro_core.reports.cells import column, count_of_runs, line, listed
from qedro_core.reports.record_cells import claim_cell, head_lines
from qedro_core.reports.record_scope import draw_record_scope
from qedro_core.wording import say, say_count, some, translatable, translatable_count

NO_USE_CASE = FindingKind(
    code="no-use-case",
    withholds_mark=True,
    fix=translatable("Make the jobs that apply a model send the run tag model_version."),
)
NOT_LISTED = FindingKind(
    code="model-not-listed",
    withholds_mark=True,
    summary=translatable_count(
        "{count} job that is no activity reported a model: {names}.",
        "{count} jobs that are no activity reported a model: {names}.",
    ),
    fix=translatable("Send the version from the job that applies the model, and keep that job in scope."),
)
UNVERSIONED = FindingKind(
    code="no-model-version",
    withholds_mark=True,
    summary=translatable_count(
        "{count} use case has runs that report no model version: {names}.",
        "{count} use cases have runs that report no model version: {names}.",
    ),
    fix=translatable("Make every run send the tag model_version."),
)
USE_CASE_GONE = FindingKind(
    code="use-case-gone",
    withholds_mark=True,
    fix=translatable("Make it send model_version again. If it has ended, write a new baseline."),
)

_SHOWN_FOR_ANY_ACTIVITY = {kind.code for kind in (CONSENT_REUSED, SPECIAL_TO_UNCLASSIFIED, LEAVES_EEA)}
_PLACES_IN_WORDS = {
    "run tag model_version": translatable("run tag model_version"),
    "job tag model_version": translatable("job tag model_version"),
}


class UseCase(Struct, frozen=True, kw_only=True):
    """An activity that applies a model. The members are those of the activity in the record."""

    id: str
    job: str
    domain: str
    purpose: Claim
    legal_basis: Claim
    declarations: tuple[DeclaredRuns, ...]
    model_versions: tuple[ModelUse, ...]
    latest_run: LatestRun | None
    runs: int
    runs_declared: int
    runs_expected_to_declare: int
    runs_without_model_version: int
    first_seen: datetime
    last_seen: datetime


class DeployerScope(RecordScope, frozen=True, kw_only=True):
    other_activities: int


class DeployerView(Report, frozen=True, kw_only=True):
    controller: Controller
    controllers: dict[str, Controller]
    use_cases: tuple[UseCase, ...]
    declared: tuple[DeclaredActivity, ...]
    scope: DeployerScope

    def document(self) -> doc.Document:
        cases = say(
            "{seen} from lineage, {declared} declared", seen=len(self.use_cases), declared=len(self.declared)
        )
        others = say_count(
            "{count} other activity with no model",
            "{count} other activities with no model",
            self.scope.other_activities,
        )
        limits = say(
            "Inputs are context for AI Act Art. 26(4), not a test of their fitness. The span of run records "
            "is context for Art. 26(6), not a retention policy, and a short span does not affect the mark. "
            "GDPR's storage limitation pulls against keeping logs, and this view settles neither. The "
            "deployer duties apply to Annex III high-risk systems from 2 December 2027 (consolidated text, "
            "CELEX 02024R1689-20260727), and this view does not decide what is high-risk."
        )
        return doc.Document(
            say("AI use cases in the record of processing activities"),
            self._verdict(
                say("Every run of every use case reported its purpose, legal basis and model version.")
            ),
            draw_record_scope(
                self.scope,
                self.context,
                line("use-cases", say("use cases"), cases),
                line("not-shown", say("not shown"), others),
                limits=limits,
            ),
            self,
            self._body,
            head_lines(self.controller, self.controllers),
        )

    def _body(self) -> list[doc.Block]:
        columns = [
            column("use_case", say("use case")),
            column("domain", say("domain"), aside=True, filters=True),
            column("purpose", say("purpose"), sourced=True),
            column("legal_basis", say("legal basis"), sourced=True),
            column("model_versions", say("model versions")),
            column("latest_run", say("latest run")),
            column("inputs", say("its inputs")),
            column("run_records", say("run records")),
        ]
        rows = [*map(_row, self.use_cases), *map(_declared_row, self.declared)]
        return [
            doc.Table(say("Use cases"), columns, rows, "cards", say("No run reported a model."), main=True),
            *self._finding_tables(),
        ]


def _row(case: UseCase) -> doc.Row:
    versions = [
        say(
            "{version}: {runs}, {first} to {last}, from {places}",
            version=use.version,
            runs=count_of_runs(use.runs),
            first=use.first_seen.date(),
            last=use.last_seen.date(),
            places=some((_PLACES_IN_WORDS.get(place, place) for place in use.reported_in), None),
        )
        for use in case.model_versions
    ]
    if unversioned := case.runs_without_model_version:
        versions.append(
            say_count("no version reported: {count} run", "no version reported: {count} runs", unversioned)
        )
    latest, first, last = case.latest_run, case.first_seen.date(), case.last_seen.date()
    return doc.Row(
        [
            case.job,
            case.domain,
            claim_cell(case.purpose),
            claim_cell(case.legal_basis),
            doc.Items(versions, stacked=True),
            str(some([latest.started, cells.OUTCOMES[latest.outcome]])) if latest else cells.none(),
            listed(latest.reads if latest else (), cells.none_reported()),
            say_count(
                "{runs} over {count} day, {first} to {last}",
                "{runs} over {count} days, {first} to {last}",
                (last - first).days + 1,
                runs=count_of_runs(case.runs),
                first=first,
                last=last,
            ),
        ],
        placing=Placing(key=f"job:{case.job}"),
    )


def _declared_row(activity: DeclaredActivity) -> doc.Row:
    unseen = doc.Absent(say("declared, no lineage"), key="no-lineage")
    return doc.Row(
        [
            activity.name,
            activity.domain or cells.no_domain(),
            claim_cell(activity.purpose),
            claim_cell(activity.legal_basis),
            doc.Sourced(activity.model or "", Origin.DECLARED),
            unseen,
            listed((doc.Sourced(name, Origin.DECLARED) for name in activity.inputs), cells.not_stated()),
            unseen,
        ]
    )


def deployer_view(record: Record) -> DeployerView:
    activities = [activity for activity in record.activities if activity.model_versions]
    declared = tuple(activity for activity in record.declared if activity.model)
    findings = _relevant_findings(record, activities, declared)
    for activity in activities:
        if missing := activity.runs_without_model_version:
            what = translatable_count(
                "{job} reported no model version in {missing} of {count} run.",
                "{job} reported no model version in {missing} of {count} runs.",
                activity.runs,
                job=activity.job,
                missing=missing,
                latest_run_lacks=activity.model_versions[-1].last_seen < activity.last_seen,
            )
            findings.append(UNVERSIONED.about("job", activity.job, what))
    for model in record.scope.models_not_listed:
        what = translatable(
            "{job} reported model {version}, but is no activity of the record.",
            job=model.name,
            version=model.version,
        )
        findings.append(NOT_LISTED.about("job", model.name, what))
    if not (activities or declared):
        findings.append(
            NO_USE_CASE.about("report", "record", translatable("No activity reported a model version."))
        )
    others = len(record.activities) + len(record.declared) - len(activities) - len(declared)
    return DeployerView(
        **judged("ropa", findings, "deployer"),
        controller=record.controller,
        controllers=record.controllers,
        use_cases=tuple(
            UseCase(**{key: getattr(activity, key) for key in UseCase.__struct_fields__})
            for activity in activities
        ),
        declared=declared,
        scope=DeployerScope(**record.scope.members(), other_activities=others),
    )


def _relevant_findings(
    record: Record, activities: list[Activity], declared: tuple[DeclaredActivity, ...]
) -> list[Finding]:
    """The record's findings, without those about a job, activity, dataset or domain that no use case has."""
    elsewhere = {
        *(Subject("job", activity.job) for activity in record.activities),
        *(Subject("activity", activity.name) for activity in record.declared),
        *(Subject("dataset", dataset.dataset) for dataset in record.datasets),
        *(Subject("domain", domain) for domain in record.scope.domains_silent),
    } - {
        *(Subject("job", activity.job) for activity in activities),
        *(Subject("activity", activity.name) for activity in declared),
        *(
            Subject("dataset", name)
            for activity in activities
            for name in (*activity.reads, *activity.writes)
        ),
    }
    return [
        finding
        for finding in ordered(record.findings)
        if finding.code in _SHOWN_FOR_ANY_ACTIVITY or finding.about not in elsewhere
    ]

"""Which codes each report can have. A gate on a code that cannot occur would never close."""

from collections.abc import Iterator

from qedro_core.documents.settings import Settings
from qedro_core.model.findings import OPEN_ITEM_KINDS
from qedro_core.record import open_items  # noqa: F401 (defines the kinds)
from qedro_core.record.content.of_json import WITHOUT_A_MARK

_READING = """unusable-record unusable-dataset unusable-tag unusable-field unread-file source-cut-short
    credentials-masked unknown-event-type empty-source silent-environment no-events archive-kept-less
    quiet-source"""
_NAMES = "possible-twin rule-unused"
_RECORD = f"""{_NAMES} no-controller no-activity not-declared from-mapping undeclared-runs never-ran
    unrecognised-value declared-activity purpose-changed declaration-ended config-disagrees kept-in-scope
    consent-data-reused special-category-to-unclassified leaves-eea declarations-disagree run-id-reused
    tag-on-job rule-hidden terms-unchecked nodes-not-reported no-task-events environments-differ
    silent-domain ran-after-end not-in-register ambiguous-purpose not-approved approval-changed
    approval-overdue review-not-used exposure-unclear extraction-failed flat-keys outdated-producer
    job-not-joined looks-personal dataset-not-in-record reader-unexplained"""
_BY_ENTRY = f"{_RECORD} silent-entry processor-without-contract dpia-indicated {' '.join(OPEN_ITEM_KINDS)}"
_OF_REVIEWS = """not-approved approval-changed approval-overdue review-not-used answers-differ answer-outdated
    answer-for-engineer answer-unclear"""
_OF_SURVEYS = "dataset-not-in-record reader-unexplained tables-not-found view-unclear"
_TRACING = f"""{_NAMES} depth-limit no-dataset start-unseen no-task-events overwrite-may-be-partial
    time-without-offset"""

_BY_REPORT = {
    "events": "",
    "art30": _RECORD,
    **dict.fromkeys(("purposes", "authority"), _BY_ENTRY),
    "recipients": """processor-without-contract exposure-unclear no-recipients recipient-without-transfer
        outdated-producer to-check recipient-not-named details-differ no-transfers transfer-without-safeguard
        residency-outside-eea""",
    "dpia": "dpia-indicated",
    "status": "",
    "retention": "no-retention retention-not-a-period disputed to-check",
    "deployer": f"{_RECORD} no-use-case model-not-listed no-model-version use-case-gone",
    "quality": f"{_NAMES} unchecked stale-check empty-filter domain-not-found no-dataset silent-domain",
    "provenance": f"""{_TRACING} no-commit unsigned signature-unknown no-inputs unproduced dropped
        ambiguous-producer no-source no-run partial-write extraction-failed history-deleted""",
    "erasure": f"""{_TRACING} no-erasure erasure-asserted erasure-undone no-descendant not-reached
        erasure-from-copy still-open reloaded reloaded-since extraction-failed masked-name
        reader-without-output files-may-remain exposure-unseen history-deleted loss-accepted
        erasure-tag-unclear erasure-began-earlier erasure-task-skipped outdated-producer view-unclear""",
}


def codes_of(report: str) -> set[str]:
    """`report` is a view of the record, or the name of another command."""
    return {*(() if report in WITHOUT_A_MARK else _READING.split()), *_BY_REPORT[report].split()}


def reports_with(code: str) -> list[str]:
    return [report for report in _BY_REPORT if code in codes_of(report)]


def ruled_out_by(settings: Settings) -> dict[str, str]:
    """The codes that this config cannot give, each with what it would need."""
    return dict(_ruled_out(settings))


def _ruled_out(settings: Settings) -> Iterator[tuple[str, str]]:
    """Only for what a config would have to opt into. Its faults, such as a missing name, can always occur."""
    in_job_rules = {key for rule in settings.jobs for key in (*rule.statements.fields, *rule.options)}
    if not settings.domains:
        yield "silent-domain", "'domains:' in the config"
    if not settings.environments:
        yield "silent-environment", "'environments:' in the config"
    has_rows = settings.registers or (settings.reviews and settings.reviews.decisions)
    if not (settings.activities or has_rows):
        yield "declared-activity", "--activities or a register"
    if not settings.registers:
        yield from ((code, "a register") for code in ("not-in-register", "job-not-joined", "unreadable-cell"))
    if not settings.surveys:
        yield from ((code, "'surveys:' in the config") for code in _OF_SURVEYS.split())
    if not settings.reviews:
        yield from ((code, "'reviews:' in the config") for code in _OF_REVIEWS.split())
    if not (settings.controllers or settings.registers):
        yield "no-entity", "'controllers:' in the config, or a register"
    if not in_job_rules & {"purpose", "legal_basis"}:
        yield "from-mapping", "a job rule with a purpose or a legal basis"
    if "out_of_scope" not in in_job_rules:
        yield "kept-in-scope", "a job rule with 'out_of_scope:'"

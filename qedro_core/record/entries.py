"""Builds one entry of the record from what was gathered under it."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta

from qedro_core.documents.config import Settings
from qedro_core.documents.entries import ConfigEntry
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.paperwork import says_it_exists
from qedro_core.documents.words.periods import comparable
from qedro_core.model.fields import BY_KEY, fields
from qedro_core.model.findings import Finding
from qedro_core.model.origins import Origin
from qedro_core.model.values import Claim, Statement, joined_statements
from qedro_core.record.classification import unrecognised
from qedro_core.record.classification_summary import declared_classification, summarised
from qedro_core.record.data_flows import PurposeRuns
from qedro_core.record.declarations import claim
from qedro_core.record.disputes import disputes
from qedro_core.record.entry_values import Entry, JobEvidence
from qedro_core.record.findings import CONFIG_DISAGREES, NO_CONTRACT, RULE_UNUSED, SILENT_ENTRY
from qedro_core.record.gaps import Gap, Work, gaps
from qedro_core.record.gathering import Group
from qedro_core.record.holders import holder
from qedro_core.record.open_items import MAY_HAVE_ENDED, NO_ENTITY, UNKNOWN_DATASETS, UNREADABLE_CELL
from qedro_core.record.retention import retention_by_category
from qedro_core.record.values import Activity, Classified, DeclaredActivity, Label
from qedro_core.wording import translatable

_A_YEAR = timedelta(days=365)
NO_PURPOSE_TITLE = translatable("Processing with no stated purpose")


def build_entry(
    group: Group, labels: Mapping[str, tuple[Label, ...]], settings: Settings, newest_event: datetime | None
) -> Entry:
    described, jobs, vocabulary = group.described, group.jobs, settings.vocabulary
    # A row that joined nothing is its own declared activity, and `described` already says all of it.
    declared = [
        activity for activity in group.declared if not (group.is_row and activity.name == described.id)
    ]
    evidence = [_evidence(activity, runs, vocabulary) for activity, runs in jobs]
    reads = sorted({dataset for job in evidence for dataset in job.reads})
    writes = sorted({dataset for job in evidence for dataset in job.writes})
    datasets = sorted({*reads, *writes})
    by_hand = [
        *(label for activity in declared for label in activity.classification if not label.category),
        *declared_classification(described, vocabulary),
    ]
    classification = _with_additions(summarised(reads, writes, labels, vocabulary), by_hand)
    activities = list({activity.job: activity for activity, _ in jobs}.values())
    members: list[Activity | DeclaredActivity] = [*activities, *declared]
    stated_basis = claim("legal_basis", described.text("legal_basis"), Origin.DECLARED, vocabulary)
    bases = _legal_bases(
        [*(job.legal_basis for job in evidence), *(activity.legal_basis for activity in declared)],
        stated_basis,
    )
    includes = sorted({runs.purpose.value for _, runs in jobs if runs.purpose.value})
    of_jobs = ", ".join(includes) if group.is_row else group.key.name
    purpose = described.text("purpose") or of_jobs or None
    origins = {*(job.provenance for job in evidence), *(activity.purpose.provenance for activity in declared)}
    if purpose and purpose not in includes and not declared:
        origins.add(Origin.DECLARED)
    holders = [holder(dataset, labels[dataset], vocabulary) for dataset in datasets]
    holders += (
        holder(activity.name, activity.classification, vocabulary, is_dataset=False) for activity in declared
    )
    own = holder("", declared_classification(described, vocabulary), vocabulary, is_dataset=False)
    work = Work(purpose is not None, bases, members, holders, described, own)
    entry_id = str(group.key)
    found = [
        *gaps(work, vocabulary),
        *disputes(work, stated_basis, vocabulary, of_owner=group.is_row or bool(group.reviewed.answers)),
        *_questions(group, settings, newest_event),
        *group.reviewed.gaps,
    ]
    ran = any(job.runs for job in evidence)

    def joined(key: str) -> Statement:
        return joined_statements(described.statement(key), [getattr(member, key) for member in members])

    return Entry(
        id=entry_id,
        purpose=purpose,
        title=described.text("title") or purpose or str(NO_PURPOSE_TITLE),
        description=described.text("description"),
        owner=group.owner,
        owner_provenance=Origin.DECLARED
        if described.text("owner")
        else Origin.FACET
        if group.owner
        else Origin.ABSENT,
        dpia_criteria=dict(described.values.get("dpia_criteria") or {}),
        role="processor" if described.text("role") == "processor" else "controller",
        provenance=tuple(sorted(origins or [Origin.ABSENT])),
        legal_basis=tuple(bases),
        classification=classification,
        retention=retention_by_category(holders, classification, described),
        jobs=tuple(activity.job for activity in activities),
        declared_activities=tuple(activity.name for activity in group.declared),
        evidence=tuple(evidence),
        runs_declared=sum(activity.runs_declared for activity in activities),
        runs_expected_to_declare=sum(activity.runs_expected_to_declare for activity in activities),
        datasets=len(datasets),
        unclassified=tuple(held.name for held in holders if held.is_dataset and not held.is_classified),
        open_items=tuple(
            gap.kind.of(entry_id, gap.what, field=gap.field)
            for gap in dict.fromkeys(found)
            if not group.has_ended
        ),
        legitimate_interest=described.statement("legitimate_interest"),
        art9_condition=described.statement("art9_condition"),
        art10_basis=described.statement("art10_basis"),
        recipients=joined("recipients"),
        transfers=joined("transfers"),
        security_measures=joined("security_measures"),
        joint_controllers=described.statement("joint_controllers"),
        on_behalf_of=described.statement("on_behalf_of"),
        dpia=described.statement("dpia"),
        controller=group.controller,
        includes=tuple(includes),
        evidenced=ran and not declared and all(activity.evidenced for activity in activities),
        silent=group.is_silent,
        last_run=group.last_run,
        reference=described.text("reference"),
        introduced=_day(described, "introduced"),
        last_changed=_day(described, "last_changed"),
        ended=_day(described, "ended"),
        further=_further(described, settings),
        answers=tuple(group.reviewed.answers),
    )


def _day(described: ConfigEntry, key: str) -> date | None:
    text = described.text(key)
    return date.fromisoformat(text) if text else None


def _further(described: ConfigEntry, settings: Settings) -> dict[str, str]:
    """A row's fields that an entry has no place for are kept too."""
    keys = ("job", "note", "domain", "model") + (() if settings.controllers else ("controller",))
    return {key: described.values[key] for key in keys if described.place and key in described.values} | dict(
        described.further
    )


def _legal_bases(of_activities: list[Claim], stated: Claim) -> list[Claim]:
    """What a person stated for the entry covers the activities that have none. A mere repeat is left out."""
    bases = set(of_activities or [Claim()])
    if stated.value:
        repeats = Claim() not in bases and any(basis.value == stated.value for basis in bases)
        bases = (bases - {Claim()}) | (set() if repeats else {stated})
    return sorted(bases, key=lambda basis: (basis.value is None, basis.value or "", basis.provenance))


def _questions(group: Group, settings: Settings, newest_event: datetime | None) -> Iterator[Gap]:
    """The open items that are about the entry itself, and not about an item of Art. 30."""
    if settings.controllers and not group.controller:
        named = group.described.text("controller")
        what = (
            translatable("Its controller '{name}' is none of those in the config.", name=named)
            if named
            else translatable("Nobody has said which legal entity is its controller.")
        )
        yield Gap(NO_ENTITY, what)
    may_have_ended = not (group.declared or group.reviewed.going_on)
    if may_have_ended and group.last_run and newest_event and newest_event - group.last_run >= _A_YEAR:
        yield Gap(
            MAY_HAVE_ENDED, translatable("It last ran on {day}. Has it ended?", day=group.last_run.date())
        )
    for job in (activity.job for activity, _ in group.jobs if activity.has_unknown_datasets):
        yield Gap(
            UNKNOWN_DATASETS, translatable("Nobody has said which data {job} reads and writes.", job=job)
        )
    for key, reason in group.described.unread.items():
        label = BY_KEY[key].label if key in BY_KEY else key
        what = translatable(
            "The register's cell for {field} cannot be read: {reason}.", field=label, reason=reason
        )
        yield Gap(UNREADABLE_CELL, what, key if key in BY_KEY else None)


def _evidence(activity: Activity, runs: PurposeRuns, vocabulary: Vocabulary) -> JobEvidence:
    basis = runs.legal_basis
    return JobEvidence(
        job=activity.job,
        provenance=runs.purpose.provenance,
        legal_basis=claim("legal_basis", basis.value, basis.provenance, vocabulary),
        runs=runs.runs,
        reads=runs.reads,
        writes=runs.writes,
        stated={
            field.key: values
            for field in fields("statement", "job")
            if (values := getattr(activity, field.key).values)
        },
        declared_reads=activity.declared_reads,
        declared_writes=activity.declared_writes,
    )


def _with_additions(found: tuple[Classified, ...], by_hand: list[Classified]) -> tuple[Classified, ...]:
    known = {(label.key, comparable(label.key, label.value)) for label in found}
    additions = {(label.key, comparable(label.key, label.value)): label for label in by_hand}
    return (*found, *(label for key, label in additions.items() if key not in known))


def mark_findings(group: Group, vocabulary: Vocabulary) -> Iterator[Finding]:
    """What withholds the mark from the views by entry, beyond what withholds it from the record."""
    name, described = str(group.key), group.reviewed.documents or group.described
    if group.is_silent:
        what = translatable("The entry '{entry}' is described, and has no run in the window.", entry=name)
        yield SILENT_ENTRY.about("entry", name, what)
    if group.is_row or not described.values:
        return
    values = [(label.key, label.value) for label in declared_classification(described, vocabulary)]
    for field in fields("statement", "purpose"):
        statement = described.statement(field.key)
        values += ((field.key, value) for value in statement.values if not statement.says_none)
    for key, value in values:
        if vocabulary.lacks_written(key, value):
            yield unrecognised("entry", name, key, value, vocabulary)


def lacks_contract(name: str, role: str | None, contract: str | None) -> bool:
    return role == "processor" and not (contract and says_it_exists(contract, name))


def contract_findings(entry: Entry) -> Iterator[Finding]:
    for recipient in entry.recipients.entries:
        name, contract = recipient["name"], recipient.get("contract")
        if lacks_contract(name, recipient.get("role"), contract):
            what = translatable("{entry}: no contract is stated for the processor {name}.")
            fix = translatable("If there is one, say so under 'contract', as in 'signed on 2026-03-31'.")
            yield NO_CONTRACT.about(
                "entry", entry.id, what.filled(entry=entry.id, name=name), fix=fix if contract else None
            )


def entry_findings(entry: Entry, described: ConfigEntry) -> Iterator[Finding]:
    """What is wrong with the retention that the config gives a purpose."""
    by_category = None if entry.silent else described.values.get("retention")
    for category in by_category if isinstance(by_category, dict) else ():
        if not any(label.value == category for label in entry.classification):
            what = translatable(
                "{entry} gives a retention for '{category}', which is not among its categories.",
                entry=entry.id,
                category=category,
            )
            fix = translatable("Check its spelling, or add it under 'data_category'.")
            yield RULE_UNUSED.about("entry", entry.id, what, fix=fix)
    emitted = {kept.category for kept in entry.retention if kept.provenance.is_evidence}
    for kept in entry.retention if "retention" in described.values else ():
        if kept.provenance is Origin.DECLARED and kept.category in emitted:
            what = (
                translatable(
                    "{entry}: the events and the config give different periods for {category}; "
                    "both are shown.",
                    category=kept.category,
                )
                if kept.category
                else translatable(
                    "{entry}: the events and the config give different periods for its data; both are shown."
                )
            )
            yield CONFIG_DISAGREES.about("entry", entry.id, what.filled(entry=entry.id))

"""The entries of the record, as the JSON gives them."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from itertools import chain
from typing import Any, Literal, TypeVar, cast

from msgspec import Struct, defstruct
from msgspec.structs import replace

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.periods import comparable
from qedro_core.model.fields import Field, fields
from qedro_core.model.findings import OpenItem
from qedro_core.model.origins import Origin
from qedro_core.record.activities import JobRuns
from qedro_core.record.as_json.values import (
    Claim,
    Classified,
    Stated,
    by_hand,
    claim,
    claim_in,
    of_datasets,
    stated_in,
)
from qedro_core.record.entry import Approval, Entry, Explained
from qedro_core.record.gaps import lacks_a_basis
from qedro_core.record.retention import Retention, retention_by_category
from qedro_core.record.reviews.decided_values import AnswerGiven
from qedro_core.record.reviews.history import PastStep
from qedro_core.record.surveys.reader import Explanation

T = TypeVar("T", bound=Struct)


class JobEvidence(Struct, frozen=True, kw_only=True):
    """The runs of one job that served the purpose. `provenance` is that of the purpose."""

    job: str
    provenance: Origin
    legal_basis: Claim
    runs: int
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    stated: dict[str, tuple[str, ...]]
    """What the job's rule says about its recipients, transfers and security measures."""
    declared_reads: tuple[str, ...] = ()
    """Those of `reads` that the job's rule states, and no run reported."""
    declared_writes: tuple[str, ...] = ()


class EntryReader(Struct, frozen=True, kw_only=True):
    """A database's role that can read some of an entry's data, directly or through a view."""

    role: str
    namespace: str
    explanations: tuple[Explanation, ...]
    is_explained: bool
    """They cover all of this entry's data that it can read."""


class StatementJson(Struct, frozen=True):
    """`place` is a file with its cell or line, or a job."""

    field: str
    text: str
    origin: Origin
    place: str


def with_members_for(stated: Iterable[Field]) -> Callable[[type[T]], type[T]]:
    """Gives a class a member for each of these fields that it does not write out for type checkers."""

    def completed(written_out: type[T]) -> type[T]:
        added = [
            (field.key, Stated, Stated())
            for field in stated
            if field.key not in written_out.__struct_fields__
        ]
        name, module = written_out.__name__, written_out.__module__
        return cast(type[T], defstruct(name, added, bases=(written_out,), module=module, kw_only=True))

    return completed


@with_members_for(fields("stated"))
class EntryJson(Struct, frozen=True, kw_only=True):
    """All processing for one purpose. `id` stays the same for as long as the purpose keeps its name."""

    id: str
    purpose: str | None
    title: str
    description: str | None
    owner: str | None
    role: Literal["controller", "processor"]
    provenance: tuple[Origin, ...]
    legal_basis: tuple[Claim, ...]
    classification: tuple[Classified, ...]
    retention: tuple[Retention, ...]
    jobs: tuple[str, ...]
    declared_activities: tuple[str, ...]
    evidence: tuple[JobEvidence, ...]
    runs_declared: int
    runs_expected_to_declare: int
    datasets: int
    unclassified: tuple[str, ...]
    open_items: tuple[OpenItem, ...]
    legitimate_interest: Stated
    art9_condition: Stated
    art10_basis: Stated
    recipients: Stated
    transfers: Stated
    security_measures: Stated
    joint_controllers: Stated
    on_behalf_of: Stated
    systems: Stated
    dpia: Stated
    controller: str | None
    """The id of its legal entity, where the config has several."""
    includes: tuple[str, ...]
    """The purposes of its jobs."""
    evidenced: bool
    """It has runs, and each of its jobs emitted both the purpose and the legal basis."""
    silent: bool
    """A person described it, and it has no run in the window and no declared activity."""
    last_run: datetime | None
    reference: str | None
    introduced: date | None
    last_changed: date | None
    ended: date | None
    further: dict[str, str]
    """The cells of a register's row that belong to no field, by their headings."""
    answers: tuple[AnswerGiven, ...] = ()
    approval: Approval = Approval()
    owner_provenance: Origin = Origin.ABSENT
    """`facet` where nobody named an owner, and it is taken from the entry's jobs."""
    dpia_criteria: dict[str, str] = {}
    """What a person answered for each criterion: `yes` or `no`."""
    statements: tuple[StatementJson, ...] = ()
    """All that count, also those that only repeat another."""
    is_ours: bool = True
    """False while it is not settled that this organisation, or which of its entities, is the controller."""
    controller_as_written: str | None = None
    """Whom it names instead."""
    not_stated: tuple[str, ...] = ()
    """The fields that are blank in whole or in part, also those that the register has no column for."""
    decided: dict[str, tuple[str, ...]] = {}
    """By field, the values that stand only in a decision, and not yet in the register or the config."""
    explained: tuple[Explained, ...] = ()
    history: tuple[PastStep, ...] = ()
    has_general_measures: bool = False
    """Its controller's general security measures cover it."""
    permanent_id: str | None = None
    """That in its register's column of Qedro's ids."""
    tables: tuple[str, ...] = ()
    """The surveyed tables that it or its systems name."""
    readers: tuple[EntryReader, ...] = ()
    readers_unknown: tuple[str, ...] = ()
    """Where there are surveys: its tables of which none shows the readers."""
    seen: str = ""
    """A digest of what it says. A decision or an approval that names it is refused once that has changed."""


def datasets_of_entry(entry: EntryJson) -> list[str]:
    return sorted({name for job in entry.evidence for name in (*job.reads, *job.writes)}.union(entry.tables))


def entry_json(entry: Entry, vocabulary: Vocabulary, *, has_entities: bool) -> EntryJson:
    """`has_entities` says whether the config lists several legal entities."""
    own, activities = entry.own, {runs.job: runs.activity for runs in entry.jobs}.values()
    stated: dict[str, Any] = {
        field.key: Stated() if field.key in vocabulary.classification else _stated(entry, field.key)
        for field in fields("stated")
    }
    return EntryJson(
        **stated,
        id=entry.id,
        purpose=entry.purpose,
        title=entry.title,
        description=entry.description,
        owner=entry.owner,
        owner_provenance=entry.shown.origin("owner"),
        dpia_criteria=entry.criteria_answered,
        role=entry.role,
        provenance=_origins_of_purpose(entry),
        legal_basis=_legal_bases(entry, vocabulary),
        classification=_classification(entry, vocabulary),
        retention=retention_by_category(entry.merged, entry.processing(vocabulary).holders),
        jobs=tuple(activity.job for activity in activities),
        declared_activities=tuple(activity.id for activity in entry.activities),
        evidence=tuple(_evidence(runs, vocabulary) for runs in entry.jobs),
        runs_declared=sum(activity.runs_declared for activity in activities),
        runs_expected_to_declare=sum(activity.runs_expected_to_declare for activity in activities),
        datasets=len(entry.datasets),
        tables=entry.tables,
        readers=tuple(
            EntryReader(
                role=own.role.name,
                namespace=own.role.namespace,
                explanations=own.explanations,
                is_explained=not own.unexplained,
            )
            for own in entry.readers
        ),
        readers_unknown=entry.readers_unknown,
        unclassified=tuple(dataset.name for dataset in entry.datasets if not dataset.is_classified),
        open_items=entry.open_items,
        not_stated=entry.not_stated,
        controller=entry.controller,
        includes=entry.includes,
        evidenced=any(runs.count for runs in entry.jobs)
        and not entry.declared
        and all(activity.evidenced for activity in activities),
        silent=entry.is_silent,
        last_run=entry.last_run,
        reference=own.text("reference"),
        introduced=entry.day("introduced"),
        last_changed=entry.day("last_changed"),
        ended=entry.day("ended"),
        further=_further(entry, has_entities=has_entities, is_a_term="tables" in vocabulary.classification),
        answers=tuple(answer for decided in entry.decided for answer in decided.answers),
        decided={own.field: tuple(map(str, own.values)) for own in entry.decided if not own.is_written},
        approval=entry.approval,
        statements=_statements(entry),
        is_ours=entry.is_ours,
        permanent_id=entry.written.review.permanent_id or None,
        has_general_measures=entry.has_general_measures,
        controller_as_written=next(
            (name for name in own.texts("controller") if not entry.is_ours and is_answer(name)), None
        ),
    )


def _statements(entry: Entry) -> tuple[StatementJson, ...]:
    said = chain(entry.own, *entry.merged.parts, *(dataset.statements for dataset in entry.datasets))
    distinct = dict.fromkeys((found.field, str(found.value), found.origin, found.place) for found in said)
    return tuple(StatementJson(*members) for members in distinct)


def _stated(entry: Entry, key: str) -> Stated:
    """The words in which one activity said "none" are not those of the entry."""
    stated = stated_in(entry.shown, key)
    return replace(stated, as_written=None) if stated.as_written and not entry.own.of(key) else stated


def _origins_of_purpose(entry: Entry) -> tuple[Origin, ...]:
    origins = {part.origin("purpose") for part in entry.merged.parts}
    if entry.purpose and entry.purpose not in entry.includes and not entry.declared:
        origins.add(Origin.DECLARED)
    return tuple(sorted(origins or [Origin.ABSENT]))


def _legal_bases(entry: Entry, vocabulary: Vocabulary) -> tuple[Claim, ...]:
    """The last has no value if some activity has no legal basis."""
    given = sorted({(found.value.text, found.origin) for found in entry.shown.of("legal_basis")})
    claims = (claim("legal_basis", text, origin, vocabulary) for text, origin in given)
    return (*claims, *[Claim()] * lacks_a_basis(entry.merged))


def _classification(entry: Entry, vocabulary: Vocabulary) -> tuple[Classified, ...]:
    reads, writes = (
        sorted({name for runs in entry.jobs for name in getattr(runs, way)}) for way in ("reads", "writes")
    )
    labels = list(
        of_datasets(
            reads, writes, {dataset.name: dataset for dataset in entry.datasets}, vocabulary, entry.tables
        )
    )
    shown = {
        (found.field, comparable(found.field, found.value.text)): found
        for found in entry.shown.of(*vocabulary.classification)
        if found.subject.kind != "dataset" and not found.value.about
    }
    # In the order of who gave them first.
    for said in (*(activity.statements for activity in entry.declared), entry.own):
        for given in (given for given in said.of(*vocabulary.classification) if not given.value.about):
            if found := shown.pop((given.field, comparable(given.field, given.value.text)), None):
                labels += by_hand(
                    [found], vocabulary, is_row=entry.written.is_row and found.subject.kind == "entry"
                )
    return tuple(labels)


def _evidence(runs: JobRuns, vocabulary: Vocabulary) -> JobEvidence:
    stated = {field.key: stated_in(runs.statements, field.key).values for field in fields("stated", on="job")}
    return JobEvidence(
        job=runs.job,
        provenance=runs.statements.origin("purpose"),
        legal_basis=claim_in(runs.statements, "legal_basis", vocabulary),
        runs=runs.count,
        reads=runs.reads,
        writes=runs.writes,
        stated={key: values for key, values in stated.items() if values},
        declared_reads=runs.activity.declared_reads,
        declared_writes=runs.activity.declared_writes,
    )


def _further(entry: Entry, *, has_entities: bool, is_a_term: bool) -> dict[str, str]:
    """A row's fields that an entry has no place for are kept too. So are tables that no survey has."""
    keys = (
        ("job", "note", "domain", "model", *["controller"] * (not has_entities))
        if entry.written.is_row
        else ()
    )
    further = {key: text for key in keys if (text := entry.own.text(key))}
    if (tables := entry.own.texts("tables")) and not (entry.tables or is_a_term):
        further["tables"] = "; ".join(tables)
    return further | dict(entry.written.further)

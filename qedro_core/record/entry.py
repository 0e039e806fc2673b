"""One entry of the record: all processing for one purpose."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import chain
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.findings import OpenItem
from qedro_core.model.identity import Name
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import YES, Day, Value
from qedro_core.record.activities import JobRuns
from qedro_core.record.classification import Dataset
from qedro_core.record.details.use import Use
from qedro_core.record.directory import EntryKey
from qedro_core.record.gathering import Group
from qedro_core.record.holders import Holder
from qedro_core.record.merge import Merged, merge
from qedro_core.record.open_items import (
    RECIPIENT_NOT_NAMED,
    RECIPIENT_WITHOUT_TRANSFER,
    RESIDENCY_OUTSIDE_EEA,
)
from qedro_core.record.processing import Processing
from qedro_core.record.reviews.decided_values import DecidedValue
from qedro_core.record.surveys.reader import ReadingRole
from qedro_core.wording import Message, translatable

NO_PURPOSE_TITLE = translatable("Processing with no stated purpose")
# Data that is written over one of these has usually left the organisation's own stores.
_SENDING = ("sftp", "ftp", "ftps", "scp", "ssh", "http", "https", "smtp", "smtps", "mailto", "webdav")


def is_outside(dataset: str) -> bool:
    return dataset.partition(":")[0].lower() in _SENDING


class Change(Struct, frozen=True, kw_only=True):
    """A value that an entry has gained or lost since it was approved."""

    field: str
    value: str
    change: Literal["added", "removed"]


class Approval(Struct, frozen=True, kw_only=True):
    """`by` and `on` are those of the last approval, even if it no longer holds."""

    state: Literal["none", "approved", "changed", "overdue"] = "none"
    by: str | None = None
    on: date | None = None
    due: date | None = None
    changes: tuple[Change, ...] = ()
    place: str | None = None
    confirmed_by: str | None = None
    """The owner who had confirmed the entry before the officer approved it."""
    accepted_by: str | None = None
    """Where `by` is an owner who also changed something: who accepted that."""


class Explained(Struct, frozen=True, kw_only=True):
    """An open item or a finding of which the officer has said why it needs no action."""

    code: str
    subject: str
    field: str | None
    message: str
    wording: tuple[str, ...]
    parameters: dict[str, Any]
    reason: str
    by: str
    on: date
    decision: str


CriterionState = Literal["met", "not met", "unanswered"]


class ScreenedCriterion(NamedTuple):
    """One criterion for an impact assessment."""

    criterion: str
    state: CriterionState
    grounds: tuple[Message, ...]
    is_raised: bool
    """Nobody has answered, and the record holds something that makes it worth asking."""


class Destination(NamedTuple):
    """An outside host that an entry's jobs write to, another legal entity that reads what they wrote,
    the provider of one of its systems, or a recipient whose `role` in a database can read its data.
    """

    kind: Literal["host", "entity", "provider", "reader"]
    name: str
    jobs: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()
    system: str = ""
    role: str = ""

    @property
    def is_a_host(self) -> bool:
        return self.kind == "host"


@dataclass(frozen=True, kw_only=True)
class Entry:
    key: EntryKey
    written: WrittenEntry
    """What the config or the register says of it, with the decided values in their places."""
    merged: Merged
    jobs: tuple[JobRuns, ...]
    declared: tuple[WrittenEntry, ...]
    """The declared activities that joined it. Like its jobs, they have only the statements in force."""
    stands_alone: bool
    datasets: tuple[Dataset, ...]
    """Those of its jobs, and its `tables`."""
    tables: tuple[str, ...]
    """The surveyed tables that it or its systems name."""
    last_run: datetime | None
    controller: str | None
    """The id of its legal entity, where the config has several."""
    is_ours: bool = True
    """False while it is not settled that this organisation, or which of its entities, is the controller."""
    decided: tuple[DecidedValue, ...] = ()
    as_of: date = date.max
    readers: tuple[ReadingRole, ...] = ()
    """The roles that can read those of its datasets that may hold personal data."""
    readers_unknown: tuple[str, ...] = ()
    """Those of such tables whose readers no survey shows. Empty where there is no survey at all."""
    unexplained_grants: tuple[str, ...] = ()
    """Each is a role with what it may read. What a role was only seen to do is not among them."""
    recipients: tuple[Use, ...] = ()
    systems: tuple[Use, ...] = ()
    transfers_to_recipients: tuple[Value, ...] = ()
    """Those of its transfers that follow from a recipient's country and safeguard."""
    without_recipient: tuple[Destination, ...] = ()
    has_general_measures: bool = False
    """Its controller's general security measures cover it."""
    needs_no_assessment: bool = False
    """Its text under `dpia` says so with a reason, and it has not changed since."""
    open_items: tuple[OpenItem, ...] = ()
    without_column: tuple[OpenItem, ...] = ()
    """Further open items. The record lists each once for all rows, as the register has no column for it."""
    explained_blanks: tuple[OpenItem, ...] = ()
    """They need no action, and nobody has stated them all the same."""
    criteria: tuple[ScreenedCriterion, ...] = ()
    approval: Approval = field(default_factory=Approval)

    @property
    def id(self) -> str:
        """It stays the same for as long as the purpose keeps its name."""
        return str(self.key)

    @property
    def own(self) -> Statements:
        """What is stated of the entry as a whole."""
        return self.merged.own

    @property
    def shown(self) -> Statements:
        return self.merged.shown

    @property
    def includes(self) -> tuple[str, ...]:
        """The purposes of its jobs."""
        return tuple(sorted({runs.purpose for runs in self.jobs if runs.purpose}))

    @property
    def purpose(self) -> str | None:
        return (
            self.own.text("purpose")
            or (", ".join(self.includes) if self.written.is_row else self.key.name)
            or None
        )

    @property
    def title(self) -> str:
        return self.own.text("title") or self.purpose or NO_PURPOSE_TITLE.text

    @property
    def owner(self) -> str | None:
        return ", ".join(sorted(set(self.shown.texts("owner")))) or None

    @property
    def role(self) -> Literal["controller", "processor"]:
        return "processor" if self.own.text("role") == "processor" else "controller"

    @property
    def activities(self) -> tuple[WrittenEntry, ...]:
        """Its processing that has no lineage: the declared activities, or the row itself."""
        return (replace(self.written, statements=self.own),) if self.stands_alone else self.declared

    @property
    def description(self) -> str | None:
        return "; ".join(dict.fromkeys(self.shown.texts("description"))) or None

    @property
    def criteria_answered(self) -> dict[str, str]:
        """A criterion for an impact assessment is met if any activity meets it, and not met if none does."""
        answers = {answer.about: answer.text for answer in self.own.values("dpia_criteria")}
        of_parts = [part.values("dpia_criteria") for part in self.merged.parts]
        for answer in chain.from_iterable(of_parts):
            if answer.text == YES or all(answer in own for own in of_parts):
                answers.setdefault(answer.about, answer.text)
        return answers

    @property
    def sent_outside(self) -> list[tuple[str, JobRuns, str]]:
        """Each outside host that its jobs write to, with the job and the dataset."""
        return [
            (Name.parse(dataset).namespace or dataset, runs, dataset)
            for runs in self.jobs
            for dataset in runs.writes
            if is_outside(dataset)
        ]

    @property
    def all_open_items(self) -> tuple[OpenItem, ...]:
        return *self.open_items, *self.without_column, *self.explained_blanks

    @property
    def not_stated(self) -> tuple[str, ...]:
        """The fields that are blank, or that leave out what a system or a list has shown."""
        codes, keys = {item.code for item in self.open_items}, []
        if RECIPIENT_NOT_NAMED.code in codes and all(
            own.says_none for own in self.shown.values("recipients")
        ):
            keys.append("recipients")
        if RESIDENCY_OUTSIDE_EEA.code in codes and any(
            own.origin.is_from_a_system for own in self.shown.of("residency")
        ):
            keys.append("transfers")
        is_in_question = codes & {RESIDENCY_OUTSIDE_EEA.code, RECIPIENT_WITHOUT_TRANSFER.code}
        if is_in_question and any(use.is_listed_as_abroad for use in (*self.recipients, *self.systems)):
            keys.append("transfers")
        return tuple(dict.fromkeys((*(item.field for item in self.all_open_items if item.is_blank), *keys)))

    def datasets_for(self, recipient: Use) -> set[str]:
        """Those of the jobs whose rules name the recipient, or else all."""
        stated = (self.own, *(activity.statements for activity in self.declared))
        is_of_all = any(recipient.written in said.values("recipients") for said in stated)
        jobs = (
            runs
            for runs in self.jobs
            if is_of_all or recipient.written in runs.statements.values("recipients")
        )
        of_jobs = {name for runs in jobs for name in runs.datasets}
        return of_jobs.union(self.tables if is_of_all else ())

    def day(self, key: str) -> date | None:
        return next((value.day for value in self.own.typed(key, Day)), None)

    @property
    def ran_after_its_end(self) -> bool:
        if ended := self.day("ended"):
            return bool(self.last_run and self.last_run.date() > ended)
        return bool(self.own.of("ended")) and any(runs.count for runs in self.jobs)

    @property
    def has_ended(self) -> bool:
        return bool(self.own.of("ended")) and not self.ran_after_its_end

    @property
    def is_silent(self) -> bool:
        """A person described it, and it has no run in the window and no declared activity."""
        return not (self.jobs or self.declared or self.stands_alone or self.has_ended)

    def processing(self, vocabulary: Vocabulary) -> Processing:
        declared = [Holder(activity.id, activity.statements, vocabulary) for activity in self.declared]
        names = [*(runs.job for runs in self.jobs), *(activity.id for activity in self.declared)]
        whole = Holder("", self.own, vocabulary)
        holders = [*self.datasets, *declared]
        return Processing(
            self.merged, names, holders, whole, self.purpose is not None, self.has_general_measures
        )


def merged_entry(
    group: Group,
    datasets: Mapping[str, Dataset],
    of_activity: Sequence[Statement] = (),
    corrected: Collection[Statement] = (),
) -> Entry:
    """`of_activity` is what was decided about its only declared activity."""
    of_runs = {name for runs in group.jobs for name in runs.datasets}
    used = [datasets[name] for name in sorted(of_runs.union(group.tables))]
    merged = merge(
        group.written.statements,
        [
            *(runs.statements for runs in group.jobs),
            *(Statements((*activity.statements, *of_activity)) for activity in group.declared),
        ],
        [dataset.statements for dataset in used],
        corrected,
    )
    of_jobs, of_declared = merged.parts[: len(group.jobs)], merged.parts[len(group.jobs) :]
    return Entry(
        key=group.key,
        written=group.written,
        merged=merged,
        jobs=tuple(
            runs if said is runs.statements else replace(runs, statements=said)
            for runs, said in zip(group.jobs, of_jobs, strict=True)
        ),
        declared=tuple(
            replace(activity, statements=said)
            for activity, said in zip(group.declared, of_declared, strict=True)
        ),
        stands_alone=group.stands_alone,
        datasets=tuple(used),
        tables=group.tables,
        last_run=group.last_run,
        controller=group.key.controller,
    )


def each_entry_once(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple({entry.id: entry for entry in entries}.values())

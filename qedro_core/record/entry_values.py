"""The entries of the record, one for each purpose. These classes are also its JSON."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

from qedro_core.model.findings import OpenItem
from qedro_core.model.origins import Origin
from qedro_core.model.values import Claim, Statement
from qedro_core.record.values import AnswerGiven, Classified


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


class Retention(Struct, frozen=True, kw_only=True):
    """With no `category` it covers data of no stated category. With no `period` nobody gave one."""

    category: str | None
    period: str | None
    provenance: Origin
    is_period: bool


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


class Entry(Struct, frozen=True, kw_only=True):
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
    legitimate_interest: Statement
    art9_condition: Statement
    art10_basis: Statement
    recipients: Statement
    transfers: Statement
    security_measures: Statement
    joint_controllers: Statement
    on_behalf_of: Statement
    dpia: Statement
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

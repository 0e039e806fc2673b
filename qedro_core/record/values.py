"""The activities and datasets of the record. These classes are also its JSON."""

from datetime import date, datetime

from msgspec import Struct

from qedro_core.evidence.history import Outcome
from qedro_core.model.origins import Origin
from qedro_core.model.values import Claim, Statement
from qedro_core.record.jobs import DomainSource


class AnswerGiven(Struct, frozen=True, kw_only=True):
    """An answer from a workbook that counts in the record. The name is what somebody typed."""

    field: str
    values: tuple[str, ...]
    by: str | None
    on: date | None
    place: str


class Label(Struct, frozen=True, kw_only=True):
    """One value on one dataset, with who declared it and when last."""

    key: str
    value: str
    provenance: Origin
    unrecognised: bool
    column: str | None = None
    declared_by: tuple[str, ...] = ()
    last_seen: datetime | None = None
    withdrawn: datetime | None = None
    rule: str | None = None
    """The pattern of the dataset rule that gave it."""
    tag: str | None = None
    """The team's own tag that has this meaning in the config."""
    answer: AnswerGiven | None = None


class Exposed(Struct, frozen=True, kw_only=True):
    """A place that uses a dataset and sends no lineage, with what a person wrote about it."""

    name: str
    recipients: Statement
    transfers: Statement
    residency: str | None
    fault: str | None
    """Why what was written cannot be read."""


class Dataset(Struct, frozen=True, kw_only=True):
    dataset: str
    aliases: tuple[str, ...]
    """The other spellings that events used for it."""
    parts: int
    """How many partitions, part files or dated names of it the events named."""
    classification: tuple[Label, ...]
    exposures: tuple[Exposed, ...] = ()


class Classified(Struct, frozen=True, kw_only=True):
    """One value in an activity or an entry, with the datasets that have it."""

    key: str
    value: str
    provenance: Origin
    unrecognised: bool
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    art30_item: str | None = None
    columns: tuple[str, ...] = ()
    withdrawn: bool = False
    category: str | None = None
    """For a retention that a person gave for one category."""


class DeclaredRuns(Struct, frozen=True, kw_only=True):
    """The runs that sent the same purpose and legal basis. `ended` is when its facet was deleted."""

    purpose: str | None
    legal_basis: str | None
    runs: int
    first_seen: datetime
    last_seen: datetime
    via: str
    provenance: Origin
    ended: datetime | None
    reads: tuple[str, ...]
    writes: tuple[str, ...]


class UndeclaredRuns(Struct, frozen=True, kw_only=True):
    """The runs that declared nothing, except those that failed before they named a dataset."""

    runs: int
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    last_seen: datetime


class ModelUse(Struct, frozen=True, kw_only=True):
    version: str
    runs: int
    first_seen: datetime
    last_seen: datetime
    reported_in: tuple[str, ...]


class LatestRun(Struct, frozen=True, kw_only=True):
    run_id: str
    started: datetime
    outcome: Outcome
    reads: tuple[str, ...]


class ActivityRemark(Struct, frozen=True, kw_only=True):
    label: str
    value: str


class Activity(Struct, frozen=True, kw_only=True):
    """What one job did in the window. `id` stays the same for as long as the job keeps its name."""

    id: str
    job: str
    namespace: str
    name: str
    domain: str
    domain_source: DomainSource
    purpose: Claim
    legal_basis: Claim
    declarations: tuple[DeclaredRuns, ...]
    undeclared: UndeclaredRuns | None
    classification: tuple[Classified, ...]
    unclassified: tuple[str, ...]
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    described_only: tuple[str, ...]
    """Datasets that a JobEvent names and no run did."""
    runs: int
    runs_failed: int
    runs_aborted: int
    runs_open: int
    runs_declared: int
    runs_expected_to_declare: int
    first_seen: datetime
    last_seen: datetime
    evidenced: bool
    latest_run: LatestRun | None
    model_versions: tuple[ModelUse, ...]
    runs_without_model_version: int
    emitted_as: tuple[str, ...]
    remarks: tuple[ActivityRemark, ...]
    environments: tuple[str, ...]
    recipients: Statement
    transfers: Statement
    security_measures: Statement
    controllers: tuple[str, ...] = ()
    """The ids of the legal entities that it works for, where the config has several."""
    owners: tuple[str, ...] = ()
    """Those that its latest run named."""
    declared_reads: tuple[str, ...] = ()
    """Those of `reads` that its rule states, and no run reported."""
    declared_writes: tuple[str, ...] = ()
    has_unknown_datasets: bool = False
    """It may have touched datasets that nobody named."""


class DeclaredActivity(Struct, frozen=True, kw_only=True):
    """Processing that has no lineage, as a person described it."""

    id: str
    name: str
    domain: str | None
    purpose: Claim
    legal_basis: Claim
    classification: tuple[Classified, ...]
    model: str | None
    inputs: tuple[str, ...]
    note: str | None
    recipients: Statement
    transfers: Statement
    security_measures: Statement
    controller: str | None = None


class ItemCoverage(Struct, frozen=True, kw_only=True):
    """For how many entries one item of Art. 30 is filled."""

    item: str
    """Its letter."""
    filled: int
    of: int
    only_declared: bool

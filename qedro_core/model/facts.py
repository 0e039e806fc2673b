"""What a facet reader can say about a job, a run or a dataset.

Facts are hashable and hold only text, so equal ones are stored once, and can cross to another
process or into the cache without pickle.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal
from unicodedata import category

from msgspec import Struct

from qedro_core.model.identity import Name
from qedro_core.wording import Text, translatable


class _Fact(Struct, frozen=True, tag=True, array_like=True, gc=False):
    pass


class Declaration(_Fact, frozen=True):
    """Why a run processed data. A purpose or legal basis that was left out is None.

    `task` is for declarations written on a workflow and copied to all its events: "" covers each
    of its tasks, and any other value only the job named `<parent job>.<task>`.

    `in_halves` is for two values that may each be inherited from another place. Nobody need have said that
    they belong together, so they are shown and are no evidence.
    """

    via: str
    purpose: str | None
    legal_basis: str | None
    task: str | None = None
    in_halves: bool = False


class Tag(_Fact, frozen=True):
    """A label on a dataset. From a job or run facet, it labels the dataset that the `Node` is."""

    key: str
    value: str
    column: str | None = None


class Node(_Fact, frozen=True):
    """The job's lasting name, where a tool names one job differently from command to command."""

    name: str


class Invocation(_Fact, frozen=True):
    """The command that ran a `Node`. A node runs once in it, whoever reports that."""

    id: str


class Remark(_Fact, frozen=True):
    """Anything else about a job or run that the record should show beside the activity."""

    label: str
    value: str


class Unreadable(_Fact, frozen=True):
    """Part of a facet could not be used. It is reported with file and line, and costs the mark."""

    reason: Text


class Environment(_Fact, frozen=True):
    """Where the run took place, such as dbt's target `prod`. The config can choose which ones count."""

    name: str


class NodeRunner(_Fact, frozen=True):
    """The run is a scheduler's task that only runs another tool's nodes, as Cosmos's tasks run dbt's.

    `runs` is one of these:

    - "nodes", or "checks" for data tests.
    - "build" where its event can never show all that it ran.
    - "watches" for a task that waits while another runs its node, and runs it itself only on a retry.
    - "compiles" for one that has the tool write SQL and run none, and "sql" for one that runs that SQL.
    - "nothing" for a placeholder that does no work.
    """

    runs: Literal["nodes", "checks", "build", "watches", "compiles", "sql", "nothing"]


class PlannedNodes(_Fact, frozen=True):
    """The run is an `Invocation` itself. It reports these nodes only when it ends, and is no job.

    Each comes with the namespace and the name of the dataset that it builds.
    """

    nodes: tuple[tuple[str, str, str], ...]


class OutdatedProducer(_Fact, frozen=True):
    """The event is from an old release of its producer. `omits` says what that does not send."""

    name: str
    omits: Text
    advice: Text


class TaskRun(_Fact, frozen=True):
    """One run of a scheduler's task. A `NodeRunner` gives its own key, and its nodes give the same one.

    `workflow_run` is the same for all tasks, and all their tries, in one run of a workflow.
    """

    key: str
    workflow_run: str = ""


class SkippedTasks(_Fact, frozen=True):
    """The ids of the tasks that this run of a workflow skipped."""

    tasks: tuple[str, ...]


class EndedTasks(_Fact, frozen=True):
    """The ids of the tasks that succeeded or failed in this run of a workflow.

    `instant` are those of them that succeeded without taking any time, and so were never started.
    """

    tasks: tuple[str, ...]
    instant: tuple[str, ...] = ()


class ListedTasks(_Fact, frozen=True):
    """The ids of a workflow's tasks, by whether they send events. An `empty` one does no work."""

    emitting: tuple[str, ...]
    switched_off: tuple[str, ...]
    empty: tuple[str, ...]


class WorkflowRun(_Fact, frozen=True):
    """One run of a workflow. The key stays the same when some of its tasks run again under a new run id."""

    key: str


class OwnTask(_Fact, frozen=True):
    """The job runs Qedro itself, so its events do not show that other jobs still reach their source."""


class Owner(_Fact, frozen=True):
    """The person or team that answers for a job. It counts where nobody named the owner of its entry."""

    name: str


class Exposure(_Fact, frozen=True):
    """A place that uses a dataset and sends no lineage, such as a dashboard or a sync to a CRM.

    It is a fact of that dataset. `recipient` and `transfer` are what a person wrote about the place, as
    they would in the config: plain text, or a mapping or a list written as JSON. `residency` is where it
    keeps the data.
    """

    name: str
    recipient: str | None = None
    transfer: str | None = None
    residency: str | None = None


class HowToDeclare(_Fact, frozen=True):
    """Tells an engineer how a job of this producer declares its purpose and legal basis."""

    advice: Text


class Columns(_Fact, frozen=True):
    """The names of a dataset's columns. A column inside another is written `outer.inner`."""

    names: tuple[str, ...]
    types: tuple[str, ...]
    """One for each name, which is empty where the event gives none."""


class ColumnCopied(_Fact, frozen=True):
    """The values of `column` are made from those of `source_column` in `source`."""

    column: str
    source: Name
    source_column: str


class CarriedOver(_Fact, frozen=True):
    """The dataset's other facets were sent by this job, on a day that has been deleted from an archive."""

    sender: str


class JobTag(_Fact, frozen=True):
    """A tag on a job or a run. Its value is kept only for keys that Qedro gives a meaning."""

    key: str
    value: str


class ParentJob(_Fact, frozen=True):
    job: Name


class ExtractionFailed(_Fact, frozen=True):
    """The job could not work out all the datasets that it read and wrote."""


class RanSql(_Fact, frozen=True):
    """The job sent a statement of SQL. The statement itself is never kept."""


class OverwritesParts(_Fact, frozen=True):
    """The job's engine also reports OVERWRITE where it replaced only some partitions or rows."""


class DatasetType(_Fact, frozen=True):
    is_view: bool
    """A view that is not materialized holds no rows of its own."""


class DatasetVersion(_Fact, frozen=True):
    """One state of a dataset, such as a snapshot of an Iceberg table."""

    version: str


class VersionUsed(_Fact, frozen=True):
    """A `DatasetVersion` as a fact of the run that read or wrote it."""

    dataset: Name
    version: str
    is_written: bool


class Subset(_Fact, frozen=True):
    """The write covered only these locations or partitions.

    With none, it covered rows that we cannot name.
    """

    paths: tuple[str, ...]


class JobInputs(_Fact, frozen=True):
    """Datasets that fed a job, which is the event's own job if it is None."""

    job: Name | None
    sources: tuple[Name, ...]


class ColumnSources(_Fact, frozen=True):
    """The datasets that an output's columns came from."""

    sources: tuple[Name, ...]


class Parent(_Fact, frozen=True):
    run_id: str
    job: Name | None


class JobKind(_Fact, frozen=True):
    kind: str
    streaming: bool


class Code(_Fact, frozen=True):
    repository: str | None = None
    commit: str | None = None
    branch: str | None = None
    path: str | None = None
    fallback: bool = False


class Signature(_Fact, frozen=True):
    """Of several, the lowest `rank` counts. One with a `commit` speaks of that commit alone."""

    rank: int
    signed: bool
    commit: str | None = None


class ModelVersion(_Fact, frozen=True):
    version: str
    reported_in: str


class Check(_Fact, frozen=True):
    """One result of a data test. `held` is None where it was skipped, or could not run."""

    assertion: str
    column: str | None
    name: str | None
    severity: str | None
    held: bool | None


REMOVALS = ("DROP", "TRUNCATE")
"""The changes that leave a dataset without rows."""


class Lifecycle(_Fact, frozen=True):
    change: str
    previous: Name | None = None

    @property
    def clears(self) -> bool:
        return self.change in (*REMOVALS, "OVERWRITE")


class Alias(_Fact, frozen=True):
    name: Name
    kind: str


class Flow(_Fact, frozen=True):
    """The datasets that fed `target`, which is None for the dataset that carries the facet."""

    target: Name | None
    sources: tuple[Name, ...]
    exact: bool
    """False where something else fed it too, such as a job."""


Fact = (
    Declaration
    | Tag
    | Node
    | Invocation
    | Remark
    | Unreadable
    | Environment
    | NodeRunner
    | PlannedNodes
    | OutdatedProducer
    | TaskRun
    | SkippedTasks
    | EndedTasks
    | ListedTasks
    | WorkflowRun
    | OwnTask
    | Owner
    | Exposure
    | HowToDeclare
    | Columns
    | ColumnCopied
    | CarriedOver
    | JobTag
    | ParentJob
    | ExtractionFailed
    | RanSql
    | OverwritesParts
    | DatasetType
    | DatasetVersion
    | VersionUsed
    | Subset
    | JobInputs
    | ColumnSources
    | Parent
    | JobKind
    | Code
    | Signature
    | ModelVersion
    | Check
    | Lifecycle
    | Alias
    | Flow
)

Place = Literal["job", "run", "dataset"]


@dataclass(frozen=True)
class FacetReader:
    """Turns the facet `key` of a job, run or dataset into facts.

    `read` must depend on its argument alone, as it is called once for each distinct facet. It must
    be a module-level function to reach other workers. Several readers may share a key.

    `needs` lists the members that `read` looks at, such as `("task.task_id", "tags.key")`. Archives and
    seals keep only those. A path goes through lists, and `*` stands for any key. Without `needs` the whole
    facet is kept.
    """

    on: Place
    key: str
    read: Callable[[dict[str, Any]], Iterable[Fact]]
    needs: tuple[str, ...] | None = field(default=None, kw_only=True)


def declaration(via: str, purpose: object, legal_basis: object, task: str | None = None) -> list[Fact]:
    """Makes a `Declaration` from unchecked values. Blanks count as missing, and other types are reported."""
    facts: list[Fact] = []
    texts: list[str | None] = []
    for key, value in (("purpose", purpose), ("legal_basis", legal_basis)):
        if value is not None and not isinstance(value, str):
            facts.append(Unreadable(translatable("{key} is not text", key=key)))
        texts.append(value.strip() if isinstance(value, str) and not _is_blank(value) else None)
    # An unreadable declaration must still keep a weaker one from standing in for it.
    if facts or any(texts):
        facts.append(Declaration(via, texts[0], texts[1], task))
    return facts


def _is_blank(text: str) -> bool:
    return all(character.isspace() or category(character) in ("Cc", "Cf") for character in text)

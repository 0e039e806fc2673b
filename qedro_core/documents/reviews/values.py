"""What owners and officers have said, whichever file it came from."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.entry_names import EntryName, short_digest
from qedro_core.documents.reviews.stored_values import stored
from qedro_core.model.content import ContentValue
from qedro_core.model.paths import AnyPath
from qedro_core.model.values import Value
from qedro_core.wording import Message

FORMAT = 3
"""That of workbooks and approvals. The earlier ones are from before there were decisions."""


class Topic(NamedTuple):
    """One field of one entry, dataset or controller."""

    kind: Literal["entry", "dataset", "controller"]
    subject: str
    """For an entry, what one workbook calls it."""
    field: str


class FieldState(Struct, frozen=True):
    """What the record says about one topic, by where it came from."""

    documents: tuple[Value, ...] = ()
    """What the config or the register said, before any answer."""
    stated: tuple[Value, ...] = ()
    """The same after what was decided."""
    of_activities: tuple[Value, ...] = ()
    """What rules and declared activities said about single activities of the entry."""
    reported: tuple[Value, ...] = ()
    """What jobs emitted, and what datasets are classified with. No answer about an entry changes that."""
    seen: tuple[str, ...] = ()
    """In the formats 1 and 2, the ids of the answers that a new one takes the place of."""


class Answer(Struct, frozen=True, kw_only=True, dict=True):
    topic: Topic
    name: EntryName | None
    """Set if it is about an entry."""
    shown: FieldState
    value: tuple[Value, ...]
    """What is stated once the answer applies."""
    dropped: tuple[Value, ...] = ()
    """Those of `shown.of_activities` that a correction leaves out."""
    denied: tuple[Value, ...] = ()
    """Those of `shown.reported` that a correction leaves out."""
    parts: tuple[str, ...] = ()
    """The categories or criteria that were answered, where the answer is not about the whole field."""
    by: str | None
    on: date | None
    place: str
    shown_on: date
    format: int
    """The version of its workbook."""

    @cached_property
    def id(self) -> str:
        """It stays the same when the workbook is renamed or sorted, or a missing name or date is added."""
        return short_digest(self.topic, stored(self.value), self.shown_on, self.shown.seen)


class Unclear(Struct, frozen=True, kw_only=True):
    """Something that a person typed or took away, and that is no answer or approval as it stands."""

    kind: Literal["unclear", "remark", "objection"]
    entry: str | None
    """What its workbook calls the entry."""
    name: EntryName | None
    field: str = ""
    shown: FieldState = FieldState()
    place: str
    what: Message
    """Has the blank `{place}`."""
    by: str | None = None
    on: date | None = None
    shown_on: date
    format: int
    refused_on: date | None = None
    """The day on which somebody answered "no" where they were asked to confirm the entry."""

    @property
    def old_id(self) -> str:
        """By this a later workbook of the format 1 or 2 says that somebody has dealt with it."""
        return short_digest(self.entry, self.what.text, self.what.values.get("text"), self.shown_on)

    @property
    def id(self) -> str:
        """It does not depend on Qedro's wording, or on where the text stands."""
        said = self.what.values.get("text")
        return short_digest(self.kind, self.entry, self.field, said or self.place, self.shown_on)


class NewProcessing(Struct, frozen=True, kw_only=True):
    """An activity that an owner reports, and that the record did not have."""

    texts: dict[str, str]
    """By field. There is always a `title`."""
    by: str | None = None
    on: date | None = None
    place: str
    shown_on: date

    @property
    def id(self) -> str:
        return short_digest(self.texts, self.shown_on)


@dataclass(frozen=True, kw_only=True)
class GivenApproval:
    name: EntryName
    by: str
    on: date
    time: str = ""
    """When its file was written."""
    content: tuple[ContentValue, ...]
    shown_on: date
    """The day on which the content was taken from the record."""
    place: str
    format: int
    """The version of its file."""
    source: Literal["file", "workbook", "register"] = "file"
    """Only one in a file is the officer's."""
    settled: tuple[str, ...] = ()
    answers: tuple[Answer, ...] = ()
    """Those of the same workbook, which the approval includes."""
    is_held: bool = False
    """The owner also objected to something about the entry, or commented on it."""
    was_held: bool = False
    """The same by the narrower rules from before there were decisions."""

    @cached_property
    def id(self) -> str:
        return "a" + short_digest(self.name, self.by, self.on, self.time, self.source)[:8]


class Returned(NamedTuple):
    """A workbook in which somebody typed something."""

    owner: str
    shown_on: date


@dataclass(frozen=True)
class Reviews:
    folder: AnyPath
    answers: tuple[Answer, ...] = ()
    approvals: tuple[GivenApproval, ...] = ()
    unclear: tuple[Unclear, ...] = ()
    new: tuple[NewProcessing, ...] = ()
    decisions: tuple[Decision, ...] = ()
    returned: tuple[Returned, ...] = ()
    files: tuple[AnyPath, ...] = ()
    passed_over: tuple[str, ...] = ()

"""Answers and approvals, whichever file they came from."""

from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from qedro_core.documents.reviews.stored_values import stored
from qedro_core.model.content import ContentValue
from qedro_core.model.values import Value
from qedro_core.wording import Message


class Topic(NamedTuple):
    """One field of one entry, dataset or controller."""

    kind: Literal["entry", "dataset", "controller"]
    subject: str
    field: str


class FieldState(Struct, frozen=True):
    """What the record says about one topic, by where it came from."""

    documents: tuple[Value, ...] = ()
    """What the config or the register said, before any answer."""
    stated: tuple[Value, ...] = ()
    """The same after the answers of earlier rounds."""
    of_activities: tuple[Value, ...] = ()
    """What rules and declared activities said about single activities of the entry."""
    reported: tuple[Value, ...] = ()
    """What jobs emitted, and what datasets are classified with. No answer about an entry changes that."""
    seen: tuple[str, ...] = ()
    """The ids of the answers that had been returned. A new answer takes their place."""


class Answer(Struct, frozen=True, kw_only=True):
    topic: Topic
    shown: FieldState
    value: tuple[Value, ...]
    """What is stated once the answer applies."""
    dropped: tuple[Value, ...] = ()
    """Those of `shown.of_activities` that a correction leaves out."""
    denied: tuple[Value, ...] = ()
    """Those of `shown.reported` that a correction leaves out."""
    parts: tuple[str, ...] = ()
    """The categories or criteria that were answered, where the answer is not about the whole field."""
    denies_personal_data: bool = False
    by: str | None
    on: date | None
    place: str
    shown_on: date
    format: int
    """The version of its workbook."""

    @property
    def id(self) -> str:
        """It stays the same when the workbook is renamed or sorted, or a missing name or date is added."""
        return short_digest(self.topic, stored(self.value), self.shown_on, self.shown.seen)


class Unclear(Struct, frozen=True, kw_only=True):
    """Something that a person typed, and that is no answer or approval as it stands."""

    entry: str | None
    place: str
    what: Message
    """Has the blank `{place}`."""
    shown_on: date
    refused_on: date | None = None
    """The day on which somebody answered "no" where they were asked to confirm the entry."""

    @property
    def id(self) -> str:
        return short_digest(self.entry, self.what.text, self.what.values.get("text"), self.shown_on)


@dataclass(frozen=True)
class GivenApproval:
    entry: str
    by: str
    on: date
    content: tuple[ContentValue, ...]
    shown_on: date
    """The day on which the content was taken from the record."""
    place: str
    format: int
    """The version of its file."""
    answers: tuple[Answer, ...] = ()
    """Those of the same workbook, which the approval includes."""


@dataclass(frozen=True)
class Reviews:
    folder: Path
    answers: tuple[Answer, ...] = ()
    approvals: tuple[GivenApproval, ...] = ()
    unclear: tuple[Unclear, ...] = ()
    files: tuple[Path, ...] = ()
    passed_over: tuple[str, ...] = ()


def short_digest(*values: object) -> str:
    return sha256(msgspec.json.encode(values)).hexdigest()[:12]

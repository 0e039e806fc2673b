"""One thing that waits for the officer. Each kind says what her choices come to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from qedro_core.documents.reviews.decision_files import AnswerTaken
from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.errors import UsageError
from qedro_core.model.values import Value
from qedro_core.record.entry import Entry
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.record import Record
from qedro_core.wording import Message, translatable

ProposalKind = Literal[
    "change", "dispute", "destination", "reader", "renamed", "decision", "objection", "purpose", "table",
    "new", "ended", "correction", "answer", "remark", "unclear", "classification", "text", "recipient",
    "system",
]  # fmt: skip
"""The weightiest first."""
LASTING_PART_OF_AN_ID = 7
ONLY_AN_ENGINEER = translatable(
    "This text cannot be replaced from here. Change it where it stands, or accept it as it is."
)
TAKE_NOTE, OWN_WORDS = translatable("Take note"), translatable("Your own words")
TITLE_OF_NEW_ENTRY = translatable("The title of the new entry")


class Choices(NamedTuple):
    """What each way of deciding a proposal is called. None for one that it does not allow."""

    accept: Message | None = translatable("Accept")
    reword: Message | None = None
    """Says what the text is to be."""
    reject: Message | None = translatable("Reject")
    needs_reason_to_reject: bool = False
    takes_a_row: bool = False


@dataclass(frozen=True, kw_only=True)
class Proposal:
    kind: ProposalKind
    key: str
    """It stays the same for as long as the matter does, whatever the record says about it."""
    what: Message
    entries: tuple[Entry, ...] = ()
    subject: str | None = None
    """The dataset, controller or purpose, where it is not about an entry's own value."""
    field: str | None = None
    current: tuple[str, ...] = ()
    proposed: tuple[str, ...] = ()
    by: str | None = None
    """None for what Qedro raised."""
    on: date | None = None
    places: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    """What else the officer sees who decides it."""
    is_weighty: bool = False
    parts: tuple["Proposal", ...] = ()
    """The proposals that it stands for, if it is a group."""

    @cached_property
    def id(self) -> str:
        """Its end changes with what the officer sees, so that she cannot decide what she has not seen."""
        seen = short_digest(self.key, self.current, self.proposed, self.seen)
        return f"p{short_digest(self.key)[:6]}{seen[:4]}"

    @property
    def entry(self) -> Entry | None:
        """The one that it is about."""
        return self.entries[0] if len(self.entries) == 1 else None

    @property
    def choices(self) -> Choices:
        return Choices()

    def accept(self, draft: Draft) -> None:
        self._settle(draft, "note")

    def accept_for(self, draft: Draft, entry: Entry) -> None:
        raise UsageError(f"{self.id} is about no choice of a row, so it takes no --entry")

    def reword(self, draft: Draft, text: str) -> None:
        raise UsageError(
            f"{self.id} has no value to reword: give --accept or --reject, and perhaps a --reason"
        )

    def reject(self, draft: Draft) -> None:
        self._settle(draft, "reject")

    @property
    def quoted(self) -> tuple[str, ...]:
        """What the history says was noted or rejected."""
        return self.proposed or self.current

    @property
    def settles(self) -> list[str]:
        return [self.key]

    @property
    def answer_taken(self) -> AnswerTaken | None:
        return None

    def _settle(self, draft: Draft, action: Literal["note", "reject"]) -> None:
        entry = self.entry
        draft.add(
            action,
            entry if entry and draft.record.review.can_be_told_apart(entry.key) else None,
            settles=self.settles,
            subject=self.subject or "",
            field=self.field or "",
            values=self.quoted,
            answer=self.answer_taken,
        )


def texts(values: Iterable[Value]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, values)))


def lasting_name(record: Record, entry: Entry) -> str:
    """It stays the same when the rows are sorted or renumbered."""
    return record.review.name_of(entry.key).permanent_id


def places_of(entry: Entry, key: str, text: str | None = None) -> Iterator[str]:
    said = entry.shown if text else entry.own.of(key)
    found = (own.place for own in said if text in (None, own.value.text, *own.value.parts.values()))
    yield from filter(None, list(dict.fromkeys(found)) or [entry.written.place])

"""Proposals that are alike, and that the officer can decide at once."""

from collections.abc import Sequence
from dataclasses import dataclass

from qedro_core.model.identity import Name
from qedro_core.record.entry import Entry, each_entry_once
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.proposal import Choices, Proposal
from qedro_core.wording import Message


@dataclass(frozen=True, kw_only=True)
class ProposalGroup(Proposal):
    """Deciding it decides each of its `parts`, which can also be decided by themselves."""

    @property
    def choices(self) -> Choices:
        return self.parts[0].choices

    def accept(self, draft: Draft) -> None:
        for part in self.parts:
            part.accept(draft)

    def accept_for(self, draft: Draft, entry: Entry) -> None:
        for part in self.parts:
            part.accept_for(draft, entry)

    def reword(self, draft: Draft, text: str) -> None:
        for part in self.parts:
            part.reword(draft, text)

    def reject(self, draft: Draft) -> None:
        for part in self.parts:
            part.reject(draft)


def grouped(parts: Sequence[Proposal], key: str, subject: str, what: Message) -> Proposal:
    if len(parts) == 1:
        return parts[0]
    return ProposalGroup(
        kind=parts[0].kind,
        key=key,
        what=what.filled(count=len(parts), name=Name.parse(subject).name),
        entries=each_entry_once(entry for part in parts for entry in part.entries),
        subject=subject,
        places=tuple(dict.fromkeys(place for part in parts for place in part.places)),
        seen=tuple(part.id for part in parts),
        is_weighty=any(part.is_weighty for part in parts),
        parts=tuple(parts),
    )

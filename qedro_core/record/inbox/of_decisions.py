"""The decisions that have come back: what they were made on has changed, or two people differ."""

from collections.abc import Iterator
from dataclasses import dataclass

from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.stored_values import restored
from qedro_core.model.fields import DETAILS, WEIGHTY_FIELDS
from qedro_core.record.inbox.details import set_details
from qedro_core.record.inbox.draft import Draft, Target
from qedro_core.record.inbox.of_owners import CONTESTED, set_whole, targets
from qedro_core.record.inbox.proposal import OWN_WORDS, TITLE_OF_NEW_ENTRY, Choices, Proposal, texts
from qedro_core.record.record import Record
from qedro_core.record.reviews.decided_values import key_of_returned
from qedro_core.record.reviews.explanations import Outdated, matter_of
from qedro_core.wording import Message, some, translatable

_CHANGED = translatable(
    "What this was decided on has changed since, so it no longer holds. Accepting decides it again."
)


@dataclass(frozen=True, kw_only=True)
class ReturnedValue(Proposal):
    decision: Decision
    target: Target

    @property
    def choices(self) -> Choices:
        return Choices(reword=OWN_WORDS)

    def accept(self, draft: Draft) -> None:
        earlier = self.decision
        draft.set(
            self.target,
            earlier.field,
            earlier.opened("values"),
            dropped=earlier.opened("dropped"),
            answer=earlier.answer,
            is_own_wording=earlier.is_own_wording,
        )

    def reword(self, draft: Draft, text: str) -> None:
        key = self.decision.field
        for kind in (kind for kind in DETAILS if kind == self.target.review.about):
            set_details(draft, kind, self.target.review.subject, {key.removeprefix(f"{kind}_"): text})
            return
        read = draft.read_terms if self.target.review.about == "dataset" else draft.read
        draft.set(self.target, key, read(key, text), is_own_wording=True)


@dataclass(frozen=True, kw_only=True)
class ReturnedReason(Proposal):
    outdated: Outdated

    @property
    def choices(self) -> Choices:
        return Choices(reword=translatable("Another reason"))

    def accept(self, draft: Draft) -> None:
        self.reword(draft, draft.reason or self.outdated.decision.reason)

    def reword(self, draft: Draft, text: str) -> None:
        earlier, found, entry = self.outdated
        draft.explain(found, entry, reason=text, replaces=[earlier.id])


@dataclass(frozen=True, kw_only=True)
class ReturnedEntry(Proposal):
    decision: Decision

    @property
    def choices(self) -> Choices:
        return Choices(reword=TITLE_OF_NEW_ENTRY)

    def accept(self, draft: Draft) -> None:
        if not self.entry:
            self.reword(draft, self.subject or "")
            return
        # The other person's entry is in the register by now.
        for key, own in self.decision.fields.items():
            set_whole(draft, self.entry, key, restored(key, own), settles=[self.key])

    def reword(self, draft: Draft, text: str) -> None:
        values = {key: restored(key, own) for key, own in self.decision.fields.items()}
        draft.add_entry(values | {"title": draft.read("title", text)}, settles=[self.key])


def _returned_entries(record: Record) -> Iterator[Proposal]:
    review = record.review
    for decision in review.decisions.contested:
        name, key = decision.entry, key_of_returned(decision)
        is_settled = any(map(review.decisions.settling, (key, decision.settles[-1])))
        is_open = not (is_settled or decision.id in review.taken_over)
        if decision.action == "add" and name and is_open and record.entity in (None, name.controller):
            yield ReturnedEntry(
                kind="new",
                key=key,
                what=CONTESTED,
                entries=tuple(own for own in record.entries if review.entries[own.key] is review.found[name]),
                subject=name.title,
                proposed=tuple(
                    f"{field}: {'; '.join(texts(restored(field, own)))}"
                    for field, own in decision.fields.items()
                ),
                by=decision.by,
                on=decision.on,
                places=(decision.place,),
                decision=decision,
            )


def returned_decisions(record: Record) -> Iterator[Proposal]:
    yield from _returned_entries(record)
    for target, entries in targets(record):
        review = target.review
        for decision in (*review.returned, *review.contested):
            yield ReturnedValue(
                kind="decision",
                key=key_of_returned(decision),
                what=_CHANGED if decision in review.returned else CONTESTED,
                entries=entries,
                subject=review.subject or None,
                field=decision.field,
                current=texts(review.now(decision.field)),
                proposed=texts(decision.opened("values")),
                by=decision.by,
                on=decision.on,
                places=(decision.place,),
                is_weighty=decision.field in WEIGHTY_FIELDS,
                decision=decision,
                target=target,
            )
    for outdated in record.explanations.outdated:
        decision, found, entry = outdated
        said = some((Message(text, found.parameters) for text in found.wording), None, separator=" ")
        yield ReturnedReason(
            kind="decision",
            key=key_of_returned(decision),
            what=translatable("A reason was given for this, and it has changed since: {what}", what=said),
            entries=(entry,) if entry else (),
            subject=None if entry else found.subject,
            proposed=(decision.reason,),
            by=decision.by,
            on=decision.on,
            places=(decision.place,),
            seen=matter_of(found, entry),
            outdated=outdated,
        )

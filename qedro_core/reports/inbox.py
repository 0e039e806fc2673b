"""`inbox`: what waits for the officer, and who has not answered."""

from collections.abc import Callable, Iterator
from datetime import date
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.entry_names import EntryName
from qedro_core.model import document as doc
from qedro_core.model.fields import field_for
from qedro_core.model.findings import in_words, worded_members
from qedro_core.model.values import NONE
from qedro_core.record.entry import Entry
from qedro_core.record.inbox.proposal import Proposal, ProposalKind
from qedro_core.record.inbox.proposals import proposals_of
from qedro_core.record.record import Record
from qedro_core.record.reviews.history import PastStep, steps_of
from qedro_core.record.reviews.wording import values_in_words
from qedro_core.reports import cells
from qedro_core.reports.cells import column
from qedro_core.reports.decisions_in_words import what_was_done
from qedro_core.reports.derived import Derived, derived_from
from qedro_core.reports.for_the_officer import for_the_officer
from qedro_core.reports.purposes.entry_cells import titles_apart
from qedro_core.wording import labelled, say, say_count, some, translatable

KINDS = {
    "change": translatable("change since the approval"),
    "dispute": translatable("dispute with a job"),
    "destination": translatable("data that goes to no named recipient"),
    "reader": translatable("unexplained reader"),
    "table": translatable("table with no entry"),
    "recipient": translatable("recipient"),
    "system": translatable("system"),
    "renamed": translatable("row that may have been renamed"),
    "decision": translatable("decision to look at again"),
    "objection": translatable("objection"),
    "purpose": translatable("purpose with no row"),
    "new": translatable("new activity"),
    "ended": translatable("ended activity"),
    "correction": translatable("correction"),
    "answer": translatable("answer"),
    "remark": translatable("remark"),
    "unclear": translatable("unclear answer"),
    "classification": translatable("suggested classification"),
    "text": translatable("text to check"),
}
WHAT_TO_DO = {
    "change": translatable("Look at what has changed since an approval"),
    "dispute": translatable("Settle where your text and a job differ"),
    "destination": translatable("Name who receives data"),
    "renamed": translatable("Say which rows were renamed"),
    "decision": translatable("Look at earlier decisions again"),
    "objection": translatable("Read the owners' objections"),
    "purpose": translatable("Match pipelines to rows"),
    "new": translatable("Decide on new activities"),
    "ended": translatable("Decide on activities that have ended"),
    "correction": translatable("Decide on the owners' corrections"),
    "answer": translatable("Decide on the owners' answers"),
    "remark": translatable("Read the owners' remarks"),
    "unclear": translatable("Read answers that were not understood"),
    "classification": translatable("Say what tables hold"),
    "table": translatable("Say which entries tables belong to"),
    "reader": translatable("Say why roles can read personal data"),
    "text": translatable("Check texts of which Qedro is not sure"),
    "recipient": translatable("Confirm the names and roles of recipients"),
    "system": translatable("Confirm the names of systems"),
}
_WITH_FIELDS_IN_THEIR_VALUES = ("change", "new", "classification")


class ProposalJson(Struct, frozen=True, kw_only=True):
    """`id` changes when what it is about changes."""

    id: str
    kind: ProposalKind
    entry: str | None
    """The id of its entry, if it is about exactly one."""
    entries: tuple[str, ...]
    subject: str | None
    field: str | None
    current: tuple[str, ...]
    proposed: tuple[str, ...]
    by: str | None
    """None for what Qedro raised, and for an owner who gave no name."""
    on: date | None
    place: str | None
    places: tuple[str, ...]
    message: str
    wording: tuple[str, ...]
    parameters: dict[str, Any]
    parts: tuple["ProposalJson", ...] = ()
    """For a group: the proposals that deciding it decides. Each can also be decided by its own id."""


class NotAnswered(Struct, frozen=True, kw_only=True):
    owner: str | None
    asked_on: date
    due: date | None
    is_overdue: bool


class DecisionMade(Struct, frozen=True, kw_only=True):
    entries: tuple[str, ...]
    """Their titles, as they were."""
    decision: PastStep


class Inbox(Derived, frozen=True, kw_only=True):
    proposals: tuple[ProposalJson, ...]
    not_answered: tuple[NotAnswered, ...]
    decided: tuple[DecisionMade, ...] | None
    """Newest first. None unless they were asked for."""
    titles: dict[str, str]
    """Of the entries that have a proposal, by id."""

    def document(self) -> doc.Document:
        statement = say_count(
            "{count} proposal is waiting.", "{count} proposals are waiting.", len(self.proposals)
        )
        limits = say("Nothing here is part of the record until you decide it with `qedro decide`.")
        verdict = replace(self._verdict(statement), beside="")
        document = doc.Document(say("Inbox"), verdict, self._scope(limits), self, self._body)
        return for_the_officer(document, self.scope, has_signs=False)

    def _body(self) -> list[doc.Block]:
        columns = [
            column("id", say("id")),
            column("kind", say("kind"), aside=True, filters=True),
            column("entry", say("entry"), optional=True),
            column("field", say("field"), optional=True),
            column("what", say("what it is about")),
            column("current", say("now"), optional=True),
            column("proposed", say("proposed"), optional=True),
            column("by", say("raised by"), optional=True),
            column("place", say("place"), optional=True),
        ]
        titles = titles_apart(self.titles)
        rows = [self._row(proposal, titles) for proposal in self.proposals]
        blocks = [doc.Table(say("Proposals"), columns, rows, "cards", say("Nothing is waiting."), main=True)]
        blocks += (_parts_table(proposal) for proposal in self.proposals if proposal.parts)
        if self.not_answered:
            blocks.append(self._not_answered())
        return [*blocks, *([] if self.decided is None else [self._decided()])]

    def _row(self, proposal: ProposalJson, titles: dict[str, str]) -> doc.Row:
        key, is_dataset = (
            proposal.field,
            proposal.subject and proposal.kind in ("answer", "correction", "decision"),
        )

        def in_cell(texts: tuple[str, ...], lead: str = "") -> doc.Cell:
            values = [proposed_in_words(proposal.kind, key, text) for text in texts]
            return doc.Items(values, stacked=True, lead=lead) if values else cells.none()

        is_blank = key and not proposal.current and proposal.kind in ("answer", "correction", "decision")
        # A change since an approval has been made already.
        gone = say("no longer") if proposal.kind == "change" else ""
        names = [*[proposal.subject] * bool(is_dataset), *(titles[own] for own in proposal.entries)]
        return doc.Row(
            [
                proposal.id,
                str(KINDS[proposal.kind]),
                str(some(names, 5)) or cells.none(),
                str(field_for(key).title) if key else cells.none(),
                in_words(proposal),
                say("not stated")
                if is_blank
                else in_cell(() if proposal.kind == "text" else proposal.current, gone),
                in_cell(proposal.proposed),
                say("{by}, {on}", by=proposal.by, on=proposal.on or say("no date"))
                if proposal.by
                else cells.none(),
                str(some(proposal.places, separator="; ")) or cells.none(),
            ]
        )

    def _not_answered(self) -> doc.Table:
        columns = [
            column("owner", say("owner")),
            column("asked", say("asked on")),
            column("due", say("due on")),
        ]
        rows = [
            doc.Row(
                [
                    own.owner or cells.no_owner(),
                    say("{day}", day=own.asked_on),
                    say("{day} (overdue)", day=own.due) if own.is_overdue else say("{day}", day=own.due),
                ]
            )
            for own in self.not_answered
        ]
        return doc.Table(say("Who has not answered"), columns, rows)

    def _decided(self) -> doc.Table:
        columns = [
            column("id", say("id")),
            column("entry", say("entry"), optional=True),
            column("what", say("decision")),
            column("by", say("decided by")),
        ]
        rows = [
            doc.Row(
                [
                    own.decision.id,
                    str(some(own.entries, 5)) or cells.none(),
                    what_was_done(own.decision),
                    say("{by}, {on}", by=own.decision.by, on=own.decision.on),
                ]
            )
            for own in self.decided or ()
        ]
        return doc.Table(say("Decisions"), columns, rows, "cards")


def _parts_table(group: ProposalJson) -> doc.Table:
    columns = [
        column("id", say("id")),
        column("what", say("what it is about")),
        column("proposed", say("proposed"), optional=True),
    ]
    rows = [
        doc.Row(
            [
                own.id,
                in_words(own),
                cells.listed(
                    (proposed_in_words(own.kind, None, text) for text in own.proposed),
                    cells.none(),
                    stacked=True,
                ),
            ]
        )
        for own in group.parts
    ]
    intro = say("Deciding the group decides all of these. Each can also be decided by its own id.")
    return doc.Table(say("The group {id}", id=group.id), columns, rows, "cards", intro=intro)


def proposed_in_words(kind: ProposalKind, key: str | None, text: str) -> str:
    name, _, value = text.partition(": ")
    if kind in ("recipient", "system") and name in (kind, "recipient_role"):
        label = KINDS[kind] if name == kind else field_for(name).title
        return str(labelled(label, values_in_words(name, [value])))
    if key or kind not in _WITH_FIELDS_IN_THEIR_VALUES:
        return str(values_in_words(key or "", [text]))
    key, _, text = text.partition(": ")
    if kind == "classification" and text == NONE:
        return say("no personal data")
    return str(labelled(field_for(key).title, values_in_words(key, [text])))


def build_inbox(record: Record, *, with_decided: bool) -> Inbox:
    proposals = proposals_of(record)
    return Inbox(
        **derived_from(record, "inbox"),
        proposals=tuple(map(_as_json, proposals)),
        not_answered=tuple(not_answered(record)),
        decided=decisions_made(record) if with_decided else None,
        titles={
            entry.id: title_among_namesakes(entry, record)
            for proposal in proposals
            for entry in proposal.entries
        },
    )


def title_among_namesakes(entry: Entry, record: Record) -> str:
    """Rows of one name are told apart as their keeper does it."""
    name = record.review.entries[entry.key].name
    apart = ", ".join(filter(None, (name.owner, name.reference))) if name.namesakes else ""
    return f"{entry.title} ({apart})" if apart else entry.title


def _as_json(proposal: Proposal) -> ProposalJson:
    return ProposalJson(
        id=proposal.id,
        kind=proposal.kind,
        entry=proposal.entry.id if proposal.entry else None,
        entries=tuple(entry.id for entry in proposal.entries),
        subject=proposal.subject,
        field=proposal.field,
        current=proposal.current,
        proposed=proposal.proposed,
        by=proposal.by,
        on=proposal.on,
        place=next(iter(proposal.places), None),
        places=proposal.places,
        parts=tuple(map(_as_json, proposal.parts)),
        **worded_members(proposal.what),
    )


def asked(record: Record) -> Iterator[tuple[Decision, bool]]:
    """The last time that each owner was asked, and whether a workbook has come back since."""
    review = record.review
    last = {own.subject.casefold(): own for own in review.decisions.standing if own.action == "ask"}
    for owner, decision in sorted(last.items()):
        of_owner = (own for own in review.reviews.returned if own.owner.casefold() == owner)
        yield decision, any(own.shown_on >= decision.on for own in of_owner)


def not_answered(record: Record) -> Iterator[NotAnswered]:
    for decision in (decision for decision, has_answered in asked(record) if not has_answered):
        is_overdue = bool(decision.due and decision.due < record.as_of)
        yield NotAnswered(
            owner=decision.subject or None, asked_on=decision.on, due=decision.due, is_overdue=is_overdue
        )


def decisions_made(record: Record, title_of: Callable[[EntryName], str] = str) -> tuple[DecisionMade, ...]:
    entries: dict[PastStep, list[str]] = {}
    every = record.review.decisions.all[::-1]
    for decision, step in zip(every, steps_of(every, record.review), strict=True):
        entries.setdefault(step, []).extend([title_of(decision.entry)] if decision.entry else ())
    return tuple(DecisionMade(entries=tuple(reversed(own)), decision=step) for step, own in entries.items())

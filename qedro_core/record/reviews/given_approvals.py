"""Which approvals of an entry count: the officer's, those of its owners, and that in its register's row."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.reviews.values import FORMAT, GivenApproval, Unclear
from qedro_core.documents.words.party_names import name_key
from qedro_core.model.fields import field_for
from qedro_core.model.findings import Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.record.content.of_entry import content_of_entry
from qedro_core.record.details.use import Use
from qedro_core.record.entry import Entry, merged_entry
from qedro_core.record.gathering import Group
from qedro_core.record.reviews.review import Review


def given_approvals(entry: Entry, review: Review) -> list[GivenApproval]:
    in_the_folder = review.of_entry(entry.key).said.approvals
    given = [own for own in in_the_folder if not _waits(own, entry, review)]
    return [
        own
        for own in given or _in_the_register(entry, review)
        if own.on <= review.today
        and own.id not in review.decisions.withdrawn
        and not _is_refused(own, entry, review)
    ]


def _waits(approval: GivenApproval, entry: Entry, review: Review) -> bool:
    """An owner who changed something has confirmed the entry only with that change."""
    if review.settings.is_before_decisions:
        return approval.was_held
    if approval.is_held or not approval.answers:
        return approval.is_held
    subjects = (review.of_entry(entry.key), *(dataset.review for dataset in entry.datasets))
    waiting = {answer.id for own in subjects for answer in own.waiting}
    not_taken = {answer for own in subjects for answer in own.not_taken}
    return any(
        answer.id in waiting or (answer.id in not_taken and field_for(answer.topic.field).kind != "detail")
        for answer in approval.answers
    )


def _is_refused(approval: GivenApproval, entry: Entry, review: Review) -> bool:
    """Whether an owner has since declined to confirm the entry, and the officer has not rejected that."""
    return any(
        approval.on < day or (approval.on == day and not _came_after(approval, refusal, review))
        for refusal in review.refusals_of(entry.key)
        if (day := refusal.refused_on) and day <= review.today and not review.decisions.rejects(refusal.id)
    )


def _came_after(approval: GivenApproval, refusal: Unclear, review: Review) -> bool:
    """Days cannot order what happened on one. Only the officer's own files have a time."""
    noted = review.decisions.settling(refusal.id)
    is_later = noted and noted.time and approval.time > noted.time.isoformat()
    return bool(is_later) or refusal.old_id in review.dealt_with


def key_of_approver(text: str) -> str:
    """That of the question whether a text in the register's column "Approved by" is a name."""
    return short_digest("approver", text.casefold())


def _in_the_register(entry: Entry, review: Review) -> Iterator[GivenApproval]:
    """It covers the row's cells as they stand. A config or a list has no date, and may be of a later day."""
    named, subject = review.entries[entry.key], review.of_entry(entry.key)
    approval = named.written.review.approval
    if not approval or review.settings.is_before_decisions or review.has_copied_approval(entry.key):
        return
    if review.decisions.rejects(key_of_approver(approval.by)):
        return
    seen = {
        decision.field: decision.opened("seen")
        for decision in reversed(subject.said.decisions)
        if decision.action == "set" and decision.on >= approval.on
    }
    then = (
        Statement(subject=Subject("entry", named.written.id), field=key, value=value, route="register")
        for key, values in seen.items()
        for value in values
    )
    in_the_row = (own for own in named.written.statements if own.route != "config" and own.field not in seen)
    said = Statements((*in_the_row, *then))
    row = merged_entry(Group(entry.key, replace(named.written, statements=said)), {})
    later = {use.name for use in entry.recipients if not _is_place_covered(use, named.written, approval.on)}
    transfers = tuple(own for own in entry.transfers_to_recipients if own.parts["recipient"] not in later)
    row = replace(row, controller=entry.controller, transfers_to_recipients=transfers)
    yield GivenApproval(
        name=named.name,
        by=approval.by,
        on=approval.on,
        content=tuple(content_of_entry(row, review.settings)),
        shown_on=approval.on,
        place=named.written.place,
        format=FORMAT,
        source="register",
    )


def _is_place_covered(use: Use, row: WrittenEntry, approved_on: date) -> bool:
    if use.place_decided_on:
        return use.place_decided_on < approved_on
    in_its_columns = any(
        "country" in own.values and name_key(own.name) in map(name_key, use.names) for own in row.details
    )
    return in_its_columns or "country" in use.written.parts

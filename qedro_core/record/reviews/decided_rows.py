"""Puts decided values in place of what the documents say. They then count as the same cells would."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.registers.review_columns import RowReview
from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.entry_names import comparable_title
from qedro_core.documents.reviews.stored_values import restored
from qedro_core.documents.reviews.typed import STILL_GOING_ON
from qedro_core.documents.settings import Settings
from qedro_core.documents.values import value_of
from qedro_core.model.findings import Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Value
from qedro_core.record.directory import controller_of
from qedro_core.record.reviews.decided_values import DecidedValue, key_of_typed_row
from qedro_core.record.reviews.subjects import SubjectReview


def says_it_goes_on(decided: DecidedValue) -> bool:
    return decided.field == "ended" and decided.values == (STILL_GOING_ON,)


def with_decided(said: Statements, decided: Iterable[DecidedValue], subject: Subject) -> Statements:
    by_field = {own.field: own for own in decided if not own.gives_way}
    added = (
        found for own in by_field.values() if not says_it_goes_on(own) for found in own.statements(subject)
    )
    return Statements((*(found for found in said if found.field not in by_field), *added))


def decided_row(row: WrittenEntry, review: SubjectReview, taken_over: Collection[str]) -> WrittenEntry:
    """This comes before the jobs join the rows, as a title or an end decides which row they join."""
    subject = Subject("entry", row.id)
    said = with_decided(row.statements, (own for own in review.decided.values() if own.decision), subject)
    joined = (
        _statement(decision, subject, "includes", value_of("includes", decision.subject))
        for decision in review.said.decisions
        if decision.action == "join" and decision.id not in taken_over
        if decision.subject not in said.texts("includes")
    )
    said = Statements((*said, *joined))
    if said == row.statements:
        return row
    old, new = row.statements.text("title"), said.text("title")
    if old and new and new != old:
        row = replace(row, id=row.id if row.has_own_id else new, former_names=(comparable_title(old),))
    return replace(row, statements=said)


def added_rows(
    decisions: Iterable[Decision], settled: Collection[str], settings: Settings
) -> Iterator[WrittenEntry]:
    """The entries that the officer added, unless the register has a row for them by now."""
    rows = [row for register in settings.registers for row in register.rows]
    known = {*settled, *(own for row in rows for own in (row.review.permanent_id, *row.review.taken_over))}
    owners: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for row in rows:
        owners[_title_of(row, settings)].append((row.statements.text("owner") or "").casefold())
    purposes = {(_title_of(row, settings), row.statements.text("purpose")) for row in rows}
    decisions = list(decisions)
    retitled = [own for own in decisions if own.action == "set" and own.field == "title" and own.entry]
    for decision in decisions:
        if (
            decision.action != "add"
            or not decision.entry
            or known & {decision.id, key_of_typed_row(decision), decision.entry.permanent_id}
        ):
            continue
        name = decision.entry
        statements = Statements(
            _statement(decision, Subject("entry", name.title), key, value)
            for key, values in decision.fields.items()
            for value in restored(key, values)
        )
        review = RowReview(name.permanent_id)
        row = WrittenEntry(name.title, statements, place=decision.place, has_own_id=False, review=review)
        controller, title = _title_of(row, settings)
        purpose = statements.text("purpose")
        later = [
            comparable_title(value.text)
            for own in retitled
            if own.entry and own.entry.permanent_id == name.permanent_id
            for value in own.opened("values")
        ]
        # A row that has its new title may have been there before, so the purpose must bear it out.
        is_typed = purpose and any(((controller, own), purpose) in purposes for own in later[-1:])
        # Another department may use the same title.
        owner = (statements.text("owner") or "").casefold()
        has_a_row = any(not (owner and other) or owner == other for other in owners[controller, title])
        if not (is_typed or has_a_row):
            owners[controller, title].append("")
            yield row


def _title_of(row: WrittenEntry, settings: Settings) -> tuple[str | None, str]:
    return controller_of(row, settings), comparable_title(row.statements.text("title") or row.id)


def _statement(decision: Decision, subject: Subject, key: str, value: Value) -> Statement:
    return Statement(
        subject=subject,
        field=key,
        value=value,
        route="decision",
        place=decision.place,
        by=(decision.by,),
        at=decision.on,
    )

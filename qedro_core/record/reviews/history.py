"""What was decided and approved, as it is listed for people and in the JSON."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal

from msgspec import Struct

from qedro_core.documents.reviews.decision_files import Decision, DecisionAction
from qedro_core.documents.reviews.values import Answer
from qedro_core.record.entry import Entry
from qedro_core.record.reviews.review import Review


class PastStep(Struct, frozen=True, kw_only=True):
    """A decision, an approval, or an answer that an edit of its cell settled. `id` is for withdrawing it."""

    id: str
    action: DecisionAction | Literal["approve", "confirm", "edited"]
    by: str | None
    on: date | None
    subject: str | None = None
    """The dataset, purpose, text or code that it is about."""
    about: str | None = None
    """For a reason that is about no entry: the table, the job or whatever else it was given for."""
    field: str | None = None
    values: tuple[str, ...] = ()
    why: str | None = None
    """For a role: `entry`, `recipient`, `administrator` or `reason`."""
    answer_by: str | None = None
    is_reworded: bool = False
    """The values are the officer's own words, in place of that answer."""
    reason: str | None = None
    place: str
    is_withdrawn: bool = False


def steps_of(decisions: Iterable[Decision], review: Review) -> Iterator[PastStep]:
    return (
        PastStep(
            id=own.id,
            action=own.action,
            by=own.by,
            on=own.on,
            subject=own.code if own.action == "explain" else own.subject or None,
            about=own.subject or None if own.action == "explain" else None,
            field=own.field or None,
            why=own.code if own.action == "tie" else None,
            values=own.replaces if own.action == "withdraw" else tuple(map(str, own.opened("values"))),
            answer_by=own.answer.by if own.answer else None,
            is_reworded=bool(own.answer and own.is_own_wording),
            reason=own.reason or None,
            place=own.place,
            is_withdrawn=own.id in review.decisions.withdrawn,
        )
        for own in decisions
    )


def history_of(entry: Entry, review: Review, further: Iterable[Decision] = ()) -> tuple[PastStep, ...]:
    """Oldest first."""
    subject = review.of_entry(entry.key)
    decisions = [
        *review.every_decision_on(entry.key),
        *(own for held in entry.datasets for own in held.review.said.decisions),
        *further,
    ]
    times = [own.time.isoformat() if own.time else "" for own in decisions]
    steps = list(zip(times, steps_of(decisions, review), strict=True))
    steps += (
        (
            own.time,
            PastStep(
                id=own.id,
                action="approve" if own.source == "file" else "confirm",
                by=own.by,
                on=own.on,
                place=own.place,
                is_withdrawn=own.id in review.decisions.withdrawn,
            ),
        )
        for own in subject.said.approvals
    )
    for own in subject.edited:
        key, texts = (
            (own.topic.field, own.value)
            if isinstance(own, Answer)
            else (own.field, [own.what.values["text"]])
        )
        values = tuple(map(str, texts))
        steps.append(
            (
                "",
                PastStep(
                    id=own.id,
                    action="edited",
                    by=own.by,
                    on=own.on,
                    field=key,
                    values=values,
                    place=own.place,
                ),
            )
        )
    return tuple(step for _, step in sorted(steps, key=lambda pair: (pair[1].on or date.min, pair[0])))

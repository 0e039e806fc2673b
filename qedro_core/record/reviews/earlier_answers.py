"""The rule by which answers counted before there were decisions.

It still holds in a seal of that time, and for the answers whose value an approval of that time holds.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date

from msgspec.structs import replace

from qedro_core.documents.reviews.first_format import FIRST_FORMAT, pieces_in_0_2
from qedro_core.documents.reviews.values import FORMAT, Answer, GivenApproval
from qedro_core.documents.same_values import content_texts, identities, same
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import REMARK
from qedro_core.model.values import Value


def counted_answer(
    answers: Sequence[Answer],
    documents: Sequence[Value],
    is_as_shown: Callable[[Answer], bool],
    vocabulary: Vocabulary,
) -> Answer | None:
    """Of those about one field. It applies while the value is still what its workbook showed."""
    first, *others = current = _current(answers, vocabulary)
    key = first.topic.field
    if not all(same(key, other.value, first.value, vocabulary) for other in others):
        return None
    if same(key, documents, first.value, vocabulary):
        return first if first.dropped else None
    return first if any(map(is_as_shown, current)) else None


def is_held(answer: Answer, approvals: Iterable[GivenApproval], vocabulary: Vocabulary) -> bool:
    """Whether one of these approvals has the answer's value, and no other in its place."""
    kind, subject, key = answer.topic
    if answer.format == FORMAT or not answer.value:
        return False
    wanted = pieces_in_0_2(key, content_texts(key, answer.value, vocabulary), vocabulary)
    dropped = pieces_in_0_2(key, content_texts(key, answer.dropped, vocabulary), vocabulary)
    field = "controller" if (kind, key) == ("controller", "name") else key if kind != "controller" else None
    for approval in (own for own in approvals if own.on >= answer.shown_on):
        values = [value for value in approval.content if value.field == field]
        own = (
            value.text
            for value in values
            if (subject in value.held_by if kind == "dataset" else not value.held_by)
        )
        every = pieces_in_0_2(key, (value.text for value in values), vocabulary)
        if wanted and pieces_in_0_2(key, own, vocabulary) == wanted and not every & (dropped - wanted):
            return True
    return False


def not_answered_again(answers: Sequence[Answer], vocabulary: Vocabulary) -> list[Answer]:
    """Without those that a later workbook showed, and that got a new answer there."""
    seen = {earlier for answer in answers for earlier in answer.shown.seen}

    def was_shown_again(answer: Answer) -> bool:
        # 0.2.0 may have read its words otherwise, and so have known it by another id.
        return answer.format == FIRST_FORMAT and any(
            len(other.shown.seen) > len(answer.shown.seen)
            and not {*other.shown.seen} <= {own.id for own in answers}
            and same_in_0_2(answer.topic.field, answer.value, other.shown.stated, vocabulary)
            for other in answers
        )

    return [answer for answer in answers if not (answer.id in seen or was_shown_again(answer))] or list(
        answers
    )


def same_in_0_2(key: str, first: Iterable[Value], second: Iterable[Value], vocabulary: Vocabulary) -> bool:
    return pieces_in_0_2(key, map(str, first), vocabulary) == pieces_in_0_2(key, map(str, second), vocabulary)


def time_of(answer: Answer) -> tuple[date, date]:
    return answer.on or answer.shown_on, answer.shown_on


def is_later_word(later: Answer, earlier: Answer) -> bool:
    """Whether the same person gave it on a later day."""
    return bool(earlier.by and later.by == earlier.by and time_of(later) > time_of(earlier))


def _current(answers: Sequence[Answer], vocabulary: Vocabulary) -> list[Answer]:
    """Newest first. Answers that do not compete, being remarks or about different parts, become one."""
    left = not_answered_again(answers, vocabulary)
    left.sort(key=lambda answer: (time_of(answer), answer.id, answer.by or ""), reverse=True)
    key = left[0].topic.field
    if key == REMARK:
        return [_as_one(left, tuple(dict.fromkeys(value for answer in left for value in answer.value)))]
    if not all(answer.parts for answer in left):
        return _unrevised(left)
    items = _by_part(max(left, key=lambda answer: answer.shown_on))
    for part in dict.fromkeys(part for answer in left for part in answer.parts):
        given = [_by_part(own)[part] for own in _unrevised([own for own in left if part in own.parts])]
        if len(identities(key, given, vocabulary)) > 1:
            return left
        items[part] = given[0]
    return [_as_one(left, tuple(items.values()))]


def _unrevised(answers: Collection[Answer]) -> list[Answer]:
    def revises(later: Answer, earlier: Answer) -> bool:
        return is_later_word(later, earlier) and bool(not later.parts or {*later.parts} & {*earlier.parts})

    return [answer for answer in answers if not any(revises(other, answer) for other in answers)]


def _by_part(answer: Answer) -> dict[str, Value]:
    return {value.about: value for value in answer.value if value.about}


def _as_one(answers: list[Answer], value: tuple[Value, ...]) -> Answer:
    names = ", ".join(dict.fromkeys(answer.by for answer in answers if answer.by))
    last_shown = max(answers, key=lambda answer: answer.shown_on).shown
    return replace(answers[0], value=value, by=names or None, shown=last_shown)

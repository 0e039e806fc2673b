"""Decides which of the returned answers count. One rule serves entries, datasets and controllers.

An answer applies while the value is still what its workbook showed. It gives way to an answer in a later
workbook that had seen it. Where it cannot apply, an open item shows it beside the value that stands.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from qedro_core.documents.glossary import field_values
from qedro_core.documents.reviews.items import Item, Items, identities, text_of, without
from qedro_core.documents.reviews.values import REMARK, Answer, Reviews, Topic
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import BY_KEY, PERSONAL
from qedro_core.record.gaps import Gap
from qedro_core.record.open_items import ANSWER_FOR_ENGINEER, ANSWER_OUTDATED, ANSWERS_DIFFER
from qedro_core.record.values import AnswerGiven
from qedro_core.wording import Message, Text, some, translatable

_LABELS = {
    PERSONAL.key: PERSONAL.label,
    REMARK: translatable("remark"),
    "title": translatable("title"),
    "description": translatable("description"),
    "owner": translatable("owner"),
    "controller": translatable("controller"),
    "role": translatable("role"),
    "dpia_criteria": translatable("criteria for an impact assessment"),
    "ended": translatable("ended on"),
    "name": translatable("controller"),
    "contact": translatable("contact"),
}


class Outcome(NamedTuple):
    """What became of the answers about one topic."""

    applied: Answer | None
    gaps: tuple[Gap, ...] = ()


class Answers:
    def __init__(self, reviews: Reviews | None, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._by_topic: dict[Topic, list[Answer]] = defaultdict(list)
        self._by_subject: dict[tuple[str, str], dict[Topic, None]] = defaultdict(dict)
        self._unused: dict[tuple[str, str], None] = {
            answer.topic[:2]: None for answer in (reviews.answers if reviews else ())
        }
        for answer in reviews.answers if reviews else ():
            self._by_topic[answer.topic].append(answer)
            self._by_subject[answer.topic[:2]][answer.topic] = None

    def subjects(self, kind: str) -> list[str]:
        return [subject for own, subject in self._by_subject if own == kind]

    def by_field(self, kind: str, subjects: Iterable[str]) -> dict[str, list[Answer]]:
        """The answers about something that goes by these names."""
        found: dict[str, list[Answer]] = defaultdict(list)
        for subject in subjects:
            self._unused.pop((kind, subject), None)
            for topic in self._by_subject.get((kind, subject), ()):
                found[topic.field] += self._by_topic[topic]
        return dict(sorted(found.items()))

    def never_asked_for(self) -> Iterator[Answer]:
        """The answers about entries and datasets that this record does not have."""
        for topic, answers in self._by_topic.items():
            yield from _current(answers, self._vocabulary) if topic[:2] in self._unused else ()

    def outcome(self, answers: Sequence[Answer], documents: Items, reported: Items) -> Outcome:
        """`documents` is what the config or the register says now, and `reported` what no answer changes."""
        key = answers[0].topic.field

        def same(first: Items, second: Items) -> bool:
            return identities(key, first, self._vocabulary) == identities(key, second, self._vocabulary)

        def is_as_shown(answer: Answer) -> bool:
            # The answer of an earlier round may have been copied into the register since.
            earlier = (other.value for other in answers if other.id in answer.shown.seen)
            return any(
                same(documents, shown) for shown in (answer.shown.documents, answer.shown.stated, *earlier)
            )

        def still_denied(answer: Answer) -> Items:
            return without(
                key, answer.denied, without(key, answer.denied, reported, self._vocabulary), self._vocabulary
            )

        current = _current(answers, self._vocabulary)
        first = current[0]
        if any(not same(answer.value, first.value) for answer in current):
            what = translatable(
                "{field}: the answers differ, and none of them counts: {answers}.",
                field=label_of_field(key),
                answers=some(
                    map(answer_in_words, {own.id: own for own in current}.values()), None, separator="; "
                ),
            )
            return Outcome(None, (Gap(ANSWERS_DIFFER, what, key),))
        values = {"field": label_of_field(key), "answer": answer_in_words(first)}
        if denied := still_denied(first):
            what = translatable(
                "{field}: the answer is {answer}, but the systems or their classification say '{reported}'. "
                "An answer cannot change that, so an engineer has to.",
                reported=_in_words(key, denied),
            )
            return Outcome(None, (Gap(ANSWER_FOR_ENGINEER, what.filled(**values), key),))
        if same(documents, first.value) and not first.dropped:
            return Outcome(None)
        if same(documents, first.value) or any(map(is_as_shown, current)):
            return Outcome(first)
        return Outcome(None, (outdated(first, key, documents),))


def outdated(answer: Answer, key: str, now: Iterable[Item]) -> Gap:
    what = translatable(
        "{field}: the answer is {answer}, but the value has since been changed to '{now}'.",
        field=label_of_field(key),
        answer=answer_in_words(answer),
        now=_in_words(key, now),
    )
    return Gap(ANSWER_OUTDATED, what, key)


def _current(answers: Sequence[Answer], vocabulary: Vocabulary) -> list[Answer]:
    """Without those that a later round, or the same person on a later day, has answered again.

    Newest first. Answers that do not compete, being remarks or about different parts, become one.
    """
    seen = {earlier for answer in answers for earlier in answer.shown.seen}
    left = [answer for answer in answers if answer.id not in seen] or list(answers)
    left.sort(key=lambda answer: (_time_of(answer), answer.id, answer.by or ""), reverse=True)
    key = left[0].topic.field
    if key == REMARK:
        return [_as_one(left, tuple(dict.fromkeys(str(item) for answer in left for item in answer.value)))]
    if not all(answer.parts for answer in left):
        return _unrevised(left)
    items = _by_part(max(left, key=lambda answer: answer.shown_on))
    for part in dict.fromkeys(part for answer in left for part in answer.parts):
        given = [_by_part(own)[part] for own in _unrevised([own for own in left if part in own.parts])]
        if len(identities(key, given, vocabulary)) > 1:
            return left
        items[part] = given[0]
    return [_as_one(left, tuple(items.values()))]


def _time_of(answer: Answer) -> tuple[date, date]:
    return answer.on or answer.shown_on, answer.shown_on


def _unrevised(answers: list[Answer]) -> list[Answer]:
    def revises(later: Answer, earlier: Answer) -> bool:
        covers = not later.parts or {*later.parts} & {*earlier.parts}
        return bool(earlier.by and later.by == earlier.by and _time_of(later) > _time_of(earlier) and covers)

    return [answer for answer in answers if not any(revises(other, answer) for other in answers)]


def _by_part(answer: Answer) -> dict[str, Item]:
    return {item["about"]: item for item in answer.value if isinstance(item, dict)}


def _as_one(answers: list[Answer], value: Items) -> Answer:
    names = ", ".join(dict.fromkeys(answer.by for answer in answers if answer.by))
    last_shown = max(answers, key=lambda answer: answer.shown_on).shown
    return replace(answers[0], value=value, by=names or None, shown=last_shown)


def label_of_field(key: str) -> Text:
    return BY_KEY[key].title if key in BY_KEY else _LABELS.get(key, key)


def _in_words(key: str, items: Iterable[Item]) -> object:
    texts = field_values(key, (text_of(key, item) for item in items))
    return some(texts, None, separator="; ") if texts else translatable("not stated")


def answer_in_words(answer: Answer) -> Message:
    return translatable(
        "'{value}' ({by}, {on})",
        value=_in_words(answer.topic.field, answer.value),
        by=answer.by or translatable("no name"),
        on=answer.on or translatable("no date"),
    )


def answer_given(answer: Answer) -> AnswerGiven:
    key = answer.topic.field
    texts = tuple(text_of(key, item) for item in answer.value)
    return AnswerGiven(field=key, values=texts, by=answer.by, on=answer.on, place=answer.place)

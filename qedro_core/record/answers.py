"""Decides which of the returned answers count. One rule serves entries, datasets and controllers.

An answer applies while the value is still what its workbook showed. It gives way to an answer in a later
workbook that had seen it. Where it cannot apply, an open item shows it beside the value that stands.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace as copy_with
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from qedro_core.documents.config import Settings
from qedro_core.documents.glossary import field_values
from qedro_core.documents.reviews.first_format import FIRST_FORMAT, pieces_in_0_2
from qedro_core.documents.reviews.values import Answer, Reviews, Topic
from qedro_core.documents.same_values import among, identities, without
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import PERSONAL, REMARK, field_for
from qedro_core.model.findings import OpenItem, Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Value
from qedro_core.record.holders import Holder
from qedro_core.record.merge import merge
from qedro_core.record.open_items import ANSWER_FOR_ENGINEER, ANSWER_OUTDATED, ANSWERS_DIFFER
from qedro_core.record.processing import Gap
from qedro_core.wording import Message, some, translatable


class Outcome(NamedTuple):
    """What became of the answers about one topic."""

    applied: Answer | None
    gaps: tuple[Gap, ...] = ()


class Answered(NamedTuple):
    """What the answers about one entry, dataset or controller come to."""

    answers: list[Answer]
    """Those that count."""
    statements: list[Statement]
    gaps: list[Gap]


class Answers:
    def __init__(self, reviews: Reviews | None, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._by_topic: dict[Topic, list[Answer]] = defaultdict(list)
        self._by_subject: dict[tuple[str, str], dict[Topic, None]] = defaultdict(dict)
        for answer in reviews.answers if reviews else ():
            self._by_topic[answer.topic].append(answer)
            self._by_subject[answer.topic[:2]][answer.topic] = None

    def subjects(self, kind: str) -> list[str]:
        return [subject for own, subject in self._by_subject if own == kind]

    def by_field(self, kind: str, subjects: Iterable[str]) -> dict[str, list[Answer]]:
        """The answers about something that goes by these names."""
        found: dict[str, list[Answer]] = defaultdict(list)
        for subject in subjects:
            for topic in self._by_subject.get((kind, subject), ()):
                found[topic.field] += self._by_topic[topic]
        return dict(sorted(found.items()))

    def about_others(self, known: Collection[tuple[str, str]]) -> Iterator[Answer]:
        """The answers whose kind and subject are not among the `known` ones."""
        for topic, answers in self._by_topic.items():
            yield from _current(answers, self._vocabulary) if topic[:2] not in known else ()

    def outcome(
        self,
        answers: Sequence[Answer],
        documents: Sequence[Value],
        reported: Sequence[Value],
        unseen_in_0_2: Collection[tuple[str, str]] = (),
    ) -> Outcome:
        """`documents` is what the config or the register says now, and `reported` what no answer changes.

        `unseen_in_0_2` is that of the register's row.
        """
        key = answers[0].topic.field

        def same(first: Sequence[Value], second: Sequence[Value]) -> bool:
            return identities(key, first, self._vocabulary) == identities(key, second, self._vocabulary)

        def is_as_shown(answer: Answer) -> bool:
            # The answer of an earlier round may have been copied into the register since.
            earlier = (other.value for other in answers if other.id in answer.shown.seen)
            seen_then = [value for value in documents if (key, str(value)) not in unseen_in_0_2]
            return any(
                same(documents, shown)
                or (answer.format == FIRST_FORMAT and _same_in_0_2(key, seen_then, shown, self._vocabulary))
                for shown in (answer.shown.documents, answer.shown.stated, *earlier)
            )

        current = _current(answers, self._vocabulary)
        first = current[0]
        if any(not same(answer.value, first.value) for answer in current):
            what = translatable(
                "{field}: the answers differ, and none of them counts: {answers}.",
                field=field_for(key).title,
                answers=some(
                    map(answer_in_words, {own.id: own for own in current}.values()), None, separator="; "
                ),
            )
            return Outcome(None, (Gap(ANSWERS_DIFFER, what, key),))
        values = {"field": field_for(key).title, "answer": answer_in_words(first)}
        if denied := among(key, first.denied, reported, self._vocabulary):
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


def statements_of(answer: Answer, subject: Subject, values: Iterable[Value] | None = None) -> list[Statement]:
    return [
        Statement(
            subject=subject,
            field=answer.topic.field,
            value=value,
            route="answer",
            place=answer.place,
            by=(answer.by,) if answer.by else (),
            at=answer.on,
        )
        for value in (answer.value if values is None else values)
    ]


def answer_dataset(dataset: Holder, answers: Answers, names: Iterable[str]) -> Answered:
    """An answer only adds to what is known of a dataset. `names` are those that it had in the workbooks."""
    answered, by_field = Answered([], [], []), answers.by_field("dataset", names)
    # The subjects come last, since "no personal data" holds only while nothing gives a category.
    for key in sorted(by_field, key=lambda key: key == "subject_type"):
        others = dataset.in_force(key)
        applied, gaps = answers.outcome(by_field[key], others, others)
        so_far = Holder(
            dataset.name, Statements((*dataset.statements, *answered.statements)), dataset.vocabulary
        )
        if applied and applied.denies_personal_data and (gap := _now_personal(applied, so_far)):
            applied, gaps = None, (gap,)
        for gap in gaps:
            what = translatable("{dataset}: {problem}", dataset=dataset.name, problem=gap.what)
            answered.gaps.append(gap._replace(what=what, field="data_category"))
        if applied:
            new = without(key, applied.value, others, dataset.vocabulary)
            answered.answers.append(applied)
            answered.statements.extend(statements_of(applied, Subject("dataset", dataset.name), new))
    return answered


def _now_personal(answer: Answer, dataset: Holder) -> Gap | None:
    for key in ("special_category", "data_category", PERSONAL.key):
        if values := [value for value in dataset.in_force(key) if not value.says_none]:
            return outdated(answer, key, values)
    return None


def controller_ids(name: str, default: str | None) -> list[str]:
    """The default controller keeps what was said of it before the config had `controllers:`."""
    return [name, ""] if name == default else [name]


def with_answered_controllers(settings: Settings, answers: Answers) -> tuple[Settings, list[OpenItem]]:
    items: list[OpenItem] = []
    merged = {}
    main = settings.default_controller or ""
    for name in dict.fromkeys((*settings.written_controllers, main)):
        written = settings.written_controllers.get(name, Statements())
        statements = list(written)
        for key, given in answers.by_field(
            "controller", controller_ids(name, settings.default_controller)
        ).items():
            applied, gaps = answers.outcome(given, written.values(key), ())
            items += (gap.kind.of(None, gap.what, field=REMARK) for gap in gaps)
            statements += statements_of(applied, Subject("controller", name)) if applied else ()
        merged[name] = merge(statements).shown
    return copy_with(settings, written_controllers=merged), items


def outdated(answer: Answer, key: str, now: Iterable[Value]) -> Gap:
    what = translatable(
        "{field}: the answer is {answer}, but the value has since been changed to '{now}'.",
        field=field_for(key).title,
        answer=answer_in_words(answer),
        now=_in_words(key, now),
    )
    return Gap(ANSWER_OUTDATED, what, key)


def _current(answers: Sequence[Answer], vocabulary: Vocabulary) -> list[Answer]:
    """Without those that a later round, or the same person on a later day, has answered again.

    Newest first. Answers that do not compete, being remarks or about different parts, become one.
    """
    seen = {earlier for answer in answers for earlier in answer.shown.seen}

    def was_shown_again(answer: Answer) -> bool:
        # 0.2.0 may have read its words otherwise, and so have known it by another id.
        return answer.format == FIRST_FORMAT and any(
            len(other.shown.seen) > len(answer.shown.seen)
            and not {*other.shown.seen} <= {own.id for own in answers}
            and _same_in_0_2(answer.topic.field, answer.value, other.shown.stated, vocabulary)
            for other in answers
        )

    left = [answer for answer in answers if not (answer.id in seen or was_shown_again(answer))] or list(
        answers
    )
    left.sort(key=lambda answer: (_time_of(answer), answer.id, answer.by or ""), reverse=True)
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


def _same_in_0_2(key: str, first: Iterable[Value], second: Iterable[Value], vocabulary: Vocabulary) -> bool:
    return pieces_in_0_2(key, map(str, first), vocabulary) == pieces_in_0_2(key, map(str, second), vocabulary)


def _time_of(answer: Answer) -> tuple[date, date]:
    return answer.on or answer.shown_on, answer.shown_on


def _unrevised(answers: list[Answer]) -> list[Answer]:
    def revises(later: Answer, earlier: Answer) -> bool:
        covers = not later.parts or {*later.parts} & {*earlier.parts}
        return bool(earlier.by and later.by == earlier.by and _time_of(later) > _time_of(earlier) and covers)

    return [answer for answer in answers if not any(revises(other, answer) for other in answers)]


def _by_part(answer: Answer) -> dict[str, Value]:
    return {value.about: value for value in answer.value if value.about}


def _as_one(answers: list[Answer], value: tuple[Value, ...]) -> Answer:
    names = ", ".join(dict.fromkeys(answer.by for answer in answers if answer.by))
    last_shown = max(answers, key=lambda answer: answer.shown_on).shown
    return replace(answers[0], value=value, by=names or None, shown=last_shown)


def _in_words(key: str, values: Iterable[Value]) -> object:
    texts = field_values(key, values)
    return some(texts, None, separator="; ") if texts else translatable("not stated")


def answer_in_words(answer: Answer) -> Message:
    return translatable(
        "'{value}' ({by}, {on})",
        value=_in_words(answer.topic.field, answer.value),
        by=answer.by or translatable("no name"),
        on=answer.on or translatable("no date"),
    )

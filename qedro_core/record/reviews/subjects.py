"""Which answers about one entry, dataset or controller wait. None changes anything until it is accepted."""

from collections.abc import Sequence

from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.values import Answer, Unclear
from qedro_core.documents.same_values import without
from qedro_core.model.fields import REMARK
from qedro_core.model.values import Value, Values
from qedro_core.record.reviews.cell_edits import takes_up
from qedro_core.record.reviews.decided_values import DecidedValues
from qedro_core.record.reviews.earlier_answers import (
    is_later_word,
    not_answered_again,
    time_of,
)


class SubjectReview(DecidedValues):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.waiting: list[Answer] = []
        self.edited: list[Answer | Unclear] = []
        """What an edit of its cell has settled before anybody decided."""
        self.not_taken: set[str] = set()
        """The ids of the answers that are not in the record as they were given."""
        for key in sorted(self._answers):
            self._sort_answers(key)
        self.unclear = [own for own in self.said.unclear if self._waits(own)]

    @property
    def waiting_fields(self) -> set[str]:
        return {answer.topic.field for answer in self.waiting}

    @property
    def newly_edited(self) -> list[Answer | Unclear]:
        """Those that no approval and no update of the register has taken note of."""
        return [own for own in self.edited if own.id not in self.taken_over]

    def _is_settled_by_an_edit(self, said: Answer | Unclear, key: str) -> bool:
        """A job that changes a dataset's tags has settled nothing, and nor has a cell that is now empty."""
        is_edited = said.id in self.taken_over or (
            self.about != "dataset"
            and self._is_one_cell(key)
            and self.documents(key)
            and not self._is_unedited(key, said.shown, said.format)
            and takes_up(self.documents(key), said.shown.documents, _typed(said))
        )
        if is_edited:
            self.edited.append(said)
            self.overtaken.append(said.id)
        return bool(is_edited)

    def _sort_answers(self, key: str) -> None:
        answers = list({own.id: own for own in sorted(self._answers.get(key, ()), key=time_of)}.values())
        current = not_answered_again(answers, self._vocabulary)
        for answer in answers:
            decision = self._decisions.settling(answer.id)
            if decision and self._is_given_again(answer, decision):
                is_taken = False
                self.waiting.append(answer)
            elif decision:
                is_taken = decision.action == "set" and not decision.is_own_wording
            elif self._decisions.about_proposal(answer.id):
                is_taken = False
                self.waiting.append(answer)
            else:
                is_taken = self._is_accepted_by_an_approval(answer) or self._adds_nothing(answer)
                if not (
                    is_taken
                    or not (answer in current or answer.parts)
                    or any(self._revises(later, answer) for later in answers)
                    or self._is_settled_by_an_edit(answer, key)
                ):
                    self.waiting.append(answer)
            if not is_taken:
                self.not_taken.add(answer.id)

    def _is_given_again(self, answer: Answer, accepted: Decision) -> bool:
        """Whether its owner has gone back to it, after another answer had taken its place."""
        decided = self.decided.get(answer.topic.field)
        other = decided.decision.answer if decided and decided.decision else None
        if not (
            decided and decided.id != accepted.id and accepted.answer and other and other.on and answer.on
        ):
            return False
        is_later = answer.on > max(other.on, accepted.answer.on or other.on)
        return is_later and not self._adds_nothing(answer)

    def _adds_nothing(self, answer: Answer) -> bool:
        key, now = answer.topic.field, self.now(answer.topic.field)
        # That an activity is still running is worth saying again each year.
        is_repeated = key == "ended" and key in self.decided and self.decided[key].on < answer.shown_on
        return self._same(key, now, with_answer(now, answer)) and not (
            answer.dropped or answer.denied or is_repeated
        )

    def _waits(self, unclear: Unclear) -> bool:
        return not (
            self._decisions.settling(unclear.id)
            or (unclear.field and self._is_settled_by_an_edit(unclear, unclear.field))
        )

    def _revises(self, later: Answer, earlier: Answer) -> bool:
        covers = not later.parts or (earlier.parts and {*earlier.parts} <= {*later.parts})
        return bool(covers) and later.topic.field != REMARK and self._is_later(later, earlier)

    def _is_later(self, later: Answer, earlier: Answer) -> bool:
        """A date that was typed may be wrong, and that of the workbook is not."""
        is_possible = later.shown_on >= earlier.shown_on and time_of(later)[0] <= self._today
        is_word = is_possible and is_later_word(later, earlier) and not self._both_add(later, earlier)
        return earlier.id in later.shown.seen or is_word

    def _both_add(self, later: Answer, earlier: Answer) -> bool:
        """Whether each adds to a list, in two rounds. The later did not show the other's addition."""
        key, shown = later.topic.field, later.shown.stated
        return (
            bool(shown)
            and later.shown_on != earlier.shown_on
            and not any(without(key, shown, own.value, self._vocabulary) for own in (later, earlier))
            and bool(without(key, earlier.value, later.value, self._vocabulary))
        )

    def rivals_of(self, answer: Answer) -> list[Answer]:
        """The other waiting answers that say something else about the same thing."""
        key = answer.topic.field

        def differs(other: Answer) -> bool:
            if key == REMARK or self._is_later(other, answer) or self._is_later(answer, other):
                return False
            if other.topic.field != key:
                return self.about == "dataset" and _contradict([answer, other])
            if answer.parts and other.parts:
                shared = [value for value in answer.value if value.about in {*answer.parts} & {*other.parts}]
                return bool(without(key, shared, other.value, self._vocabulary))
            return not self._same(key, answer.value, other.value)

        return [other for other in self.waiting if differs(other)]


def with_answer(now: Values, answer: Answer) -> Values:
    """What the field says once the answer is accepted."""
    if answer.topic.field == REMARK:
        return tuple(dict.fromkeys((*now, *answer.value)))
    if answer.parts:
        given = [value for value in answer.value if value.about in answer.parts]
        return (*(value for value in now if value.about not in ("", *answer.parts)), *given)
    return answer.value


def _typed(said: Answer | Unclear) -> Values:
    return said.value if isinstance(said, Answer) else (Value(str(said.what.values["text"])),)


def _contradict(answers: Sequence[Answer]) -> bool:
    """Whether one says that a dataset holds no personal data, and another says which it holds."""
    said = {(own.topic.field == "subject_type", value.says_none) for own in answers for value in own.value}
    return {(True, True), (False, False)} <= said

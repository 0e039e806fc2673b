"""Which values of one entry, dataset or controller are decided.

A decided value holds while the documents say what they said when it was decided.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.documents.entries import NOTHING_WRITTEN, WrittenEntry
from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.reviews.first_format import FIRST_FORMAT
from qedro_core.documents.reviews.values import FORMAT, Answer, FieldState, GivenApproval, Unclear
from qedro_core.documents.same_values import same_in_every_part
from qedro_core.documents.settings import Settings
from qedro_core.model.fields import REMARK
from qedro_core.model.findings import Subject
from qedro_core.model.statements import Statement
from qedro_core.model.values import Value, Values
from qedro_core.record.reviews.cell_edits import takes_up
from qedro_core.record.reviews.decisions import Decisions, not_replaced
from qedro_core.record.reviews.earlier_answers import counted_answer, is_held, same_in_0_2, time_of


class AnswerGiven(Struct, frozen=True, kw_only=True):
    """An answer from a workbook that counts in the record. The names are what somebody typed."""

    field: str
    values: tuple[str, ...]
    by: str | None
    on: date | None
    place: str
    accepted_by: str | None = None


class DecidedValue(NamedTuple):
    id: str
    field: str
    values: Values
    dropped: Values
    denied: Values
    by: str | None
    on: date
    place: str
    answers: tuple[AnswerGiven, ...]
    decision: Decision | None
    """None for an answer from before there were decisions."""
    is_written: bool = False
    """The documents say the same by now."""
    gives_way: bool = False
    """Their words then count, unless they are what `register --update` writes for these values."""

    def statements(self, subject: Subject, values: Sequence[Value] | None = None) -> list[Statement]:
        return [
            Statement(
                subject=subject,
                field=self.field,
                value=value,
                route="decision",
                place=self.place,
                by=(self.by,) if self.by else (),
                at=self.on,
            )
            for value in (self.values if values is None else values)
        ]


@dataclass
class Said:
    """All that the folder of reviews holds about one subject."""

    answers: list[Answer] = field(default_factory=list)
    unclear: list[Unclear] = field(default_factory=list)
    approvals: list[GivenApproval] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    """Those that stand."""


@dataclass(eq=False)
class DecidedValues:
    about: Literal["entry", "dataset", "controller", "recipient", "system"]
    subject: str
    said: Said
    documents: Callable[[str], Values]
    """Gives what is said of a field without the reviews."""
    _decisions: Decisions
    _settings: Settings
    _today: date
    _row: WrittenEntry = NOTHING_WRITTEN

    def __post_init__(self) -> None:
        self.decided: dict[str, DecidedValue] = {}
        self.returned: list[Decision] = []
        """Those that no longer hold, as what the person saw has changed."""
        self.contested: list[Decision] = []
        """Those that contradict another of which the person did not know."""
        self.overtaken: list[str] = []
        """The ids of the decisions and answers that must not come back if their cell is changed back."""
        self.taken_over = set(self._row.review.taken_over).union(
            *(own.settled for own in self.said.approvals)
        )
        """The ids of what was written into the register, or settled by an edit of it."""
        self._vocabulary = self._settings.vocabulary
        self._answers: dict[str, list[Answer]] = defaultdict(list)
        self._sets: dict[str, list[Decision]] = defaultdict(list)
        for answer in self.said.answers:
            self._answers[answer.topic.field].append(answer)
        for decision in (own for own in self.said.decisions if own.action == "set"):
            self._sets[decision.field].append(decision)
        self._added = {own.field: own for own in self._added_values()}
        self._sets |= {key: [own] for key, own in self._added.items() if key not in self._sets}
        for key in sorted({*self._answers, *self._sets}):
            self._decide(key)

    def _added_values(self) -> Iterator[Decision]:
        """Those of an entry that was added, and for which somebody has since typed a row."""
        for added in self.said.decisions if self._row.cells else ():
            if added.action == "add" and added.id not in self._row.review.taken_over:
                for key in added.fields.keys() - {"title"}:
                    own = "d" + short_digest(added.id, key)[:9]
                    yield replace(added, id=own, action="set", field=key, values=added.fields[key], fields={})

    def now(self, key: str) -> Values:
        return self.decided[key].values if key in self.decided else self.documents(key)

    def decisions_on(self, key: str) -> list[Decision]:
        """Those that gave the field a value, oldest first."""
        return self._sets.get(key, [])

    def lapse(self, key: str) -> None:
        """For a decided value that something said of another field has overtaken."""
        if decision := self.decided.pop(key).decision:
            self.returned.append(decision)

    def _same(self, key: str, first: Sequence[Value], second: Sequence[Value]) -> bool:
        return same_in_every_part(key, first, second, self._vocabulary)

    def _is_one_cell(self, key: str) -> bool:
        """Otherwise an edit may have been made beside the cell that an answer was about."""
        return not (self._row.cells and self._row.cells.has_several_cells_for(key))

    def _decide(self, key: str) -> None:
        documents, chain = self.documents(key), self.decisions_on(key)
        while latest := not_replaced(chain):
            held = [own for own in latest if self._holds(own, documents)]
            if all(self._same(key, own.opened("values"), held[0].opened("values")) for own in held):
                break
            self.contested += held
            chain = [own for own in chain if own not in latest]
        if not latest:
            self._count_earlier_answers(key, documents)
            return
        # Of two that were made at once, one may have been written into the register before they met.
        in_the_cell = [own for own in latest if own.id in self.taken_over]
        last = (held or in_the_cell or latest)[-1]
        self.contested += (
            own
            for own in (latest if in_the_cell else ())
            if not (own in held or self._is_over(own) or self._same(key, own.opened("values"), documents))
        )
        is_written = self._same(key, documents, last.opened("values"))
        if held or is_written:
            # A decision may mend only the spelling.
            is_spelt_so = not held or documents == last.opened("values")
            self._keep(_decided(last, chain, is_written and is_spelt_so))
        # An edit of the cell settles what one of its texts meant, and an answer that it takes up.
        is_met = last.code or (
            last.answer and takes_up(documents, last.opened("seen"), last.opened("values"))
        )
        is_settled = is_written or (self.about == "entry" and is_met and self._is_one_cell(key))
        if is_settled and not self._same(key, documents, last.opened("seen")) and (is_written or not held):
            self.overtaken.append(last.id)
        elif not (held or is_settled or self._is_over(last)):
            self.returned.append(last)

    def _keep(self, decided: DecidedValue) -> None:
        """A cell has a term's label, and a value that has parts as one text."""
        key, documents = decided.field, self.documents(decided.field)
        written = {
            text
            for own in decided.values
            for text in (str(own), *self._vocabulary.labels(key, own.text).values())
        }
        has_own_words = documents == decided.values or not written.issuperset(map(str, documents))
        self.decided[key] = decided._replace(gives_way=decided.is_written and has_own_words)

    def _is_over(self, decision: Decision) -> bool:
        return decision.id in self.taken_over or self._decisions.rejects(key_of_returned(decision))

    def _holds(self, decision: Decision, documents: Values) -> bool:
        key = decision.field
        # A copy of the register may have been made before this decision, and put in place after it.
        written_since = (
            own.opened("values")
            for own in self.decisions_on(key)
            if own.id in self.taken_over and own.id in decision.replaces
        )
        seen = [decision.opened("seen"), *written_since]
        # What was corrected in an added entry also holds for the empty cell of the row that was typed for it.
        seen += [()] if key in self._added and seen[0] == self._added[key].opened("values") else []
        return not self._is_over(decision) and any(self._same(key, documents, own) for own in seen)

    def _is_accepted_by_an_approval(self, answer: Answer) -> bool:
        files = (own for own in self.said.approvals if own.source == "file" and own.format < FORMAT)
        return self._settings.is_before_decisions or is_held(answer, files, self._vocabulary)

    def _count_earlier_answers(self, key: str, documents: Values) -> None:
        accepted = list(filter(self._is_accepted_by_an_approval, self._answers.get(key, ())))
        if not accepted:
            return
        answer = counted_answer(accepted, documents, self.is_as_shown, self._vocabulary)
        if not (answer or self._settings.is_before_decisions):
            self.overtaken += (own.id for own in accepted if not self.is_as_shown(own))
            answer = counted_answer(
                accepted, (), lambda own: self._same(key, documents, own.value), self._vocabulary
            )
        is_written = bool(answer and self._same(key, documents, answer.value))
        if answer and (is_written or answer.id not in self.taken_over):
            texts = tuple(map(str, answer.value))
            given = AnswerGiven(field=key, values=texts, by=answer.by, on=answer.on, place=answer.place)
            decided = DecidedValue(
                answer.id,
                key,
                answer.value,
                answer.dropped,
                answer.denied,
                answer.by,
                time_of(answer)[0],
                answer.place,
                (given,),
                None,
                is_written,
            )
            self._keep(decided)

    def is_as_shown(self, answer: Answer) -> bool:
        """Whether the documents say what they said when its workbook was written."""
        return self._is_unedited(answer.topic.field, answer.shown, answer.format)

    def _is_unedited(self, key: str, shown: FieldState, format: int) -> bool:
        documents = self.documents(key)
        # What was answered or decided may have been copied into the register since.
        copied = [
            *(other.value for other in self._answers.get(key, ()) if other.id in shown.seen),
            *(own.opened("values") for own in self.decisions_on(key)),
            *([self.decided[key].values] if key in self.decided else ()),
        ]
        seen_then = [value for value in documents if (key, str(value)) not in self._row.unseen_in_0_2]
        return any(
            self._same(key, documents, values)
            or (format == FIRST_FORMAT and same_in_0_2(key, seen_then, values, self._vocabulary))
            for values in (shown.documents, shown.stated, *copied)
        )


def key_of_typed_row(added: Decision) -> str:
    """Notes that somebody typed a row for the entry, which need not have all its values."""
    return "t" + short_digest(added.id)[:8]


def key_of_returned(decision: Decision) -> str:
    return f"{decision.id} {decision.field}".strip()


def _decided(last: Decision, chain: Sequence[Decision], is_written: bool) -> DecidedValue:
    values = last.opened("values")
    # Remarks and parts add up, and each belongs to whoever gave it first.
    adds_up = last.field == REMARK or all(value.about for value in values)
    by_decision: dict[str, list[str]] = defaultdict(list)
    for value in values:
        first = next(own for own in (chain if adds_up else [last]) if value in own.opened("values"))
        by_decision[first.id].append(str(value))
    answers = tuple(
        AnswerGiven(
            field=last.field,
            values=tuple(by_decision[own.id]),
            by=own.answer.by,
            on=own.answer.on,
            place=own.answer.place,
            accepted_by=own.by,
        )
        for own in chain
        if own.id in by_decision and own.answer and not own.is_own_wording
    )
    dropped, denied = last.opened("dropped"), last.opened("denied")
    place = last.answer.place if last.answer and not last.is_own_wording else last.place
    return DecidedValue(
        last.id, last.field, values, dropped, denied, last.by, last.on, place, answers, last, is_written
    )

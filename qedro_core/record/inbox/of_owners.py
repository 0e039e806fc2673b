"""The proposals that come from owners' workbooks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from qedro_core.documents.criteria import with_criteria
from qedro_core.documents.reviews.decision_files import AnswerTaken
from qedro_core.documents.reviews.stored_values import stored
from qedro_core.documents.reviews.typed import STILL_GOING_ON, begins_as_no_answer
from qedro_core.documents.reviews.values import FORMAT, Answer, NewProcessing, Unclear
from qedro_core.documents.same_values import among, distinct, same, without
from qedro_core.documents.words.answers import is_blank, says_yes
from qedro_core.errors import UsageError
from qedro_core.model.fields import REMARK
from qedro_core.model.values import Values
from qedro_core.record.entry import Entry
from qedro_core.record.inbox.draft import Draft, Target
from qedro_core.record.inbox.proposal import (
    OWN_WORDS,
    TAKE_NOTE,
    TITLE_OF_NEW_ENTRY,
    Choices,
    Proposal,
    ProposalKind,
    texts,
)
from qedro_core.record.inbox.renamed_recipients import replaced_recipient
from qedro_core.record.record import Record
from qedro_core.record.reviews.decided_entries import field_state
from qedro_core.record.reviews.earlier_answers import time_of
from qedro_core.record.reviews.subjects import with_answer
from qedro_core.wording import translatable

_WHAT = {
    "answer": translatable("An owner answered a question."),
    "correction": translatable("An owner corrected a value."),
    "remark": translatable("An owner made a remark."),
    "ended": translatable("An owner says that it has ended."),
}
CONTESTED = translatable("Two people decided this differently at the same time. Decide it again.")
_CONTRADICTS_A_SYSTEM = translatable(
    "An owner corrected what a system reports. That stays in the record, whatever you decide."
)


@dataclass(frozen=True, kw_only=True)
class FromAnOwner(Proposal):
    def why_not_with_all(self, draft: Draft) -> str | None:
        """Why it needs a look of its own."""
        return "it is a new activity" if self.kind == "new" else "it gives no value"

    @property
    def answer_taken(self) -> AnswerTaken:
        return AnswerTaken(self.places[0], self.by, self.on)


@dataclass(frozen=True, kw_only=True)
class Answered(FromAnOwner):
    target: Target
    answer: Answer
    contradicts_a_system: bool

    @property
    def choices(self) -> Choices:
        has_several_periods = self.field == "retention" and len(self.answer.parts) > 1
        return Choices(reword=None if has_several_periods else OWN_WORDS)

    def why_not_with_all(self, draft: Draft) -> str | None:
        review, answer, key = self.target.review, self.answer, self.answer.topic.field
        settings = draft.record.review.settings
        if review.rivals_of(answer):
            return "another answer differs from it"
        if draft.record.review.decisions.about_proposal(self.key):
            return "two people decided it differently"
        if key == REMARK and answer.format == FORMAT:
            return "it is a remark"
        if key != REMARK and any(begins_as_no_answer(value.text) for value in answer.value):
            return "it says that the owner does not know"
        if self.contradicts_a_system:
            return "it contradicts what a system reports"
        if key == "controller" and settings.is_unknown_controller(answer.value[0].text):
            return "it names none of the controllers"
        entry = self.target.entry if key == "recipients" else None
        if entry and replaced_recipient(
            draft.record, entry, with_answer(draft.now(self.target, key), answer)
        ):
            return "it replaces a recipient whose contract or country is known"
        if self._undoes_a_decision(draft.record):
            return "it would replace a value that was decided after its workbook was written"
        replaces_a_text = self.kind == "correction" and review.about != "dataset" and review.documents(key)
        if replaces_a_text and not review.is_as_shown(answer):
            return "it would replace a text that was edited after its workbook was written"
        return None

    def _undoes_a_decision(self, record: Record) -> bool:
        review, answer, key = self.target.review, self.answer, self.answer.topic.field
        if review.about == "dataset" and key == "subject_type" and any(own.says_none for own in answer.value):
            # A workbook that showed the dataset's categories has answers that take them away.
            others = review.decided.keys() - {key, *review.waiting_fields}
            if not all(value.says_none for own in others for value in review.now(own)):
                return True
        decided = review.decided.get(key)
        if not (decided and decided.decision) or key == REMARK:
            return False
        if answer.parts and all(own.about for own in decided.values):
            return False
        taken = decided.decision.answer
        is_later_word = (
            taken and taken.by == answer.by and taken.on and taken.on < time_of(answer)[0] <= record.as_of
        )
        return not (is_later_word or same(key, decided.values, answer.shown.stated, record.vocabulary))

    def reject(self, draft: Draft) -> None:
        super().reject(draft)
        # Somebody else may have accepted it meanwhile, and have updated the register.
        review, key = self.target.review, self.answer.topic.field
        others = draft.record.review.decisions.about_proposal(self.key)
        was_written = review.taken_over.intersection(own.id for own in others)
        if was_written and same(key, review.now(key), self.answer.value, draft.record.vocabulary):
            draft.set(self.target, key, self.answer.shown.stated)

    def accept(self, draft: Draft) -> None:
        answer, key = self.answer, self.answer.topic.field
        draft.set(
            self.target,
            key,
            with_answer(draft.now(self.target, key), answer),
            dropped=answer.dropped,
            denied=stored(answer.denied),
            settles=[self.key],
            answer=self.answer_taken,
        )

    def reword(self, draft: Draft, text: str) -> None:
        key, parts = self.answer.topic.field, self.answer.parts
        if len(parts) == 1 and key == "dpia_criteria" and ":" not in text:
            text = f"{parts[0]}: {text}"
        values = (
            draft.read_terms(key, text) if self.target.review.about == "dataset" else draft.read(key, text)
        )
        if key == "retention" and parts:
            if len(parts) > 1 or len(values) != 1:
                raise UsageError(
                    f"{self.id} has periods for single categories: accept or reject it, or use --set",
                    wording=translatable("Give one period."),
                )
            values = (replace(values[0], about=parts[0]),)
        now = draft.now(self.target, key)
        if key == REMARK or all(value.about for value in values):
            values = (
                *(
                    own
                    for own in now
                    if key == REMARK or own.about not in ("", *(new.about for new in values))
                ),
                *values,
            )
        dropped = without(key, self.answer.dropped, values, draft.record.vocabulary)
        draft.set(
            self.target,
            key,
            values,
            dropped=dropped,
            settles=[self.key],
            answer=self.answer_taken,
            is_own_wording=True,
        )


@dataclass(frozen=True, kw_only=True)
class NotAnAnswer(FromAnOwner):
    """Accepting it only takes note of it."""

    @property
    def choices(self) -> Choices:
        return Choices(TAKE_NOTE, OWN_WORDS if self.entry else None)

    @property
    def quoted(self) -> tuple[str, ...]:
        return (self.what.values["text"] or self.places[0],)

    def reword(self, draft: Draft, text: str) -> None:
        if not self.entry:
            super().reword(draft, text)
            return
        key = self.field or REMARK
        now, values = draft.now(draft.target(self.entry), key), draft.read(key, text)
        if key in (REMARK, "dpia_criteria"):
            values = (*now, *values) if key == REMARK else with_criteria(now, values)
        set_whole(draft, self.entry, key, values, settles=[self.key], answer=self.answer_taken)


@dataclass(frozen=True, kw_only=True)
class ReportedEntry(FromAnOwner):
    new: NewProcessing

    @property
    def choices(self) -> Choices:
        return Choices(translatable("Add an entry"), TITLE_OF_NEW_ENTRY)

    def accept(self, draft: Draft) -> None:
        self.reword(draft, self.new.texts["title"])

    def reword(self, draft: Draft, text: str) -> None:
        given = self.new.texts | {"title": text}
        values = {
            key: draft.read(key, own)
            for key, own in given.items()
            if key == "title" or not (is_blank(own) or says_yes(own))
        }
        draft.add_entry(values, settles=[self.key], answer=self.answer_taken)


def set_whole(draft: Draft, entry: Entry, key: str, values: Values, **members: Any) -> None:
    """In the officer's own words. It also corrects what rules and declared activities say."""
    target = draft.target(entry)
    dropped = without(
        key, field_state(entry, target.review, key).of_activities, values, draft.record.vocabulary
    )
    draft.set(target, key, values, dropped=dropped, is_own_wording=True, **members)


def by_dataset(entries: Iterable[Entry]) -> defaultdict[str, list[Entry]]:
    users = defaultdict(list)
    for entry in entries:
        for dataset in entry.datasets:
            users[dataset.name].append(entry)
    return users


def targets(record: Record) -> Iterator[tuple[Target, tuple[Entry, ...]]]:
    """Everything that can have a decided value, with the entries that it belongs to."""
    review, users = record.review, by_dataset(record.entries)
    for entry in record.entries:
        yield Target(review.of_entry(entry.key), entry), (entry,)
    for name, own in list(review.of_datasets.items()):
        if not record.entity or name in users:
            yield Target(own), tuple(users[name])
    for name, own in review.of_controllers.items():
        if record.entity in (None, name):
            yield Target(own), ()
    for known in (*record.known.all("recipient"), *record.known.all("system")):
        if known.review:
            yield Target(known.review), ()


def of_owners(record: Record) -> Iterator[Proposal]:
    review = record.review
    for target, entries in targets(record):
        yield from (_answered(record, target, entries, answer) for answer in target.review.waiting)
        yield from (_not_an_answer(own, entries, target) for own in target.review.unclear)
    yield from (_not_an_answer(own, (), None) for own in review.unclear_of_the_record())
    for new in {own.id: own for own in review.reviews.new}.values():
        title, entity = new.texts["title"], new.texts.get("controller", "")
        if record.covers(entity) and not review.decisions.settling(new.id):
            yield ReportedEntry(
                kind="new",
                key=new.id,
                what=translatable("An owner reports a new activity. Accepting adds an entry for it."),
                subject=title,
                proposed=tuple(f"{key}: {text}" for key, text in new.texts.items()),
                by=new.by,
                on=new.on,
                places=(new.place,),
                new=new,
            )


def _answered(record: Record, target: Target, entries: tuple[Entry, ...], answer: Answer) -> Answered:
    key, review = answer.topic.field, target.review
    now, given, reported = review.now(key), answer.value, review.documents(key)
    if target.entry:
        state = field_state(target.entry, review, key)
        now, reported = distinct((*state.stated, *state.of_activities, *state.reported)), state.reported
    contradicts = bool(among(key, answer.denied, reported, record.vocabulary))
    if key == REMARK:
        now, given = (), tuple(value for value in given if value not in answer.shown.stated)
    elif answer.parts:
        now = tuple(own for own in now if own.about in ("", *answer.parts))
        given = tuple(own for own in given if own.about in answer.parts)
    replaces = (
        answer.dropped
        or answer.denied
        or without(key, review.now(key), with_answer(review.now(key), answer), record.vocabulary)
    )
    kind: ProposalKind = "correction" if replaces else "answer"
    if key == REMARK or (key == "ended" and given != (STILL_GOING_ON,)):
        kind = "remark" if key == REMARK else "ended"
    what = _CONTRADICTS_A_SYSTEM if contradicts else _WHAT[kind]
    return Answered(
        kind=kind,
        key=answer.id,
        what=CONTESTED if record.review.decisions.about_proposal(answer.id) else what,
        entries=entries,
        subject=review.subject or None,
        field=key,
        current=texts(now),
        proposed=texts(given),
        by=answer.by,
        on=answer.on,
        places=(answer.place,),
        target=target,
        answer=answer,
        contradicts_a_system=contradicts,
    )


def _not_an_answer(unclear: Unclear, entries: tuple[Entry, ...], target: Target | None) -> NotAnAnswer:
    return NotAnAnswer(
        kind=unclear.kind,
        key=unclear.id,
        what=unclear.what.filled(place=unclear.place),
        entries=entries,
        field=unclear.field or None,
        current=texts(target.review.now(unclear.field)) if target and unclear.field else (),
        proposed=() if unclear.kind == "objection" else tuple(filter(None, [unclear.what.values["text"]])),
        by=unclear.by,
        on=unclear.on,
        places=(unclear.place,),
    )

"""Applies owners' answers to the entry that they are about."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from qedro_core.documents.config import Settings
from qedro_core.documents.glossary import field_values
from qedro_core.documents.reviews.typed import STILL_GOING_ON
from qedro_core.documents.reviews.values import Answer, FieldState
from qedro_core.documents.same_values import among, distinct
from qedro_core.documents.values import value_of
from qedro_core.model.fields import field_for
from qedro_core.model.findings import Finding, Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Value
from qedro_core.record.answers import Answered, Answers, answer_in_words, statements_of
from qedro_core.record.classification import Dataset
from qedro_core.record.directory import EntryKey
from qedro_core.record.entry import Entry, merged_entry
from qedro_core.record.findings import CONFIG_DISAGREES
from qedro_core.record.gathering import Group, in_force
from qedro_core.record.open_items import ANSWER_UNCLEAR
from qedro_core.record.processing import Gap
from qedro_core.wording import some, translatable


class AnsweredEntry(NamedTuple):
    entry: Entry
    gaps: list[Gap]
    findings: list[Finding]
    """They tell engineers which of their rules an answer has corrected."""


def field_state(entry: Entry, key: str) -> FieldState:
    """What an entry says about one field, by where it comes from."""
    reported = [found.value for part in entry.merged.parts for found in part.of(key) if _is_reported(found)]
    reported += (
        found.value
        for dataset in entry.datasets
        for found in dataset.statements.of(key)
        if not (found.value.says_none or found.withdrawn)
    )
    if key == "purpose" and entry.key.name and not entry.written.is_row:
        reported.append(Value(entry.key.name))
    return FieldState(
        distinct(entry.written.statements.values(key)),
        distinct(entry.own.values(key)),
        distinct(without_category(found) for found in correctable(entry.merged.parts, key)),
        distinct(reported),
    )


def _is_reported(statement: Statement) -> bool:
    return statement.field == "legal_basis" and statement.origin.is_evidence


def correctable(parts: Iterable[Statements], key: str) -> list[Statement]:
    """What rules and declared activities say about single activities. An answer may correct that."""
    if field_for(key).merge not in ("listed", "held", "basis"):
        return []
    return [found for part in parts for found in part.of(key) if not found.origin.is_evidence]


def without_category(statement: Statement) -> Value:
    """A workbook shows an activity's periods without the categories that they are for."""
    return value_of(statement.field, statement.value.text) if statement.value.about else statement.value


def ids_in_reviews(key: EntryKey, keys: Collection[EntryKey], default: str | None) -> tuple[str, ...]:
    """The default controller's entries keep what was said about them before the config had `controllers:`.

    So an entry whose legal entity is not settled is asked about under an id that cannot pass for such a one.
    """
    bare = key._replace(controller=None)
    if default and key == bare:
        return f"?/{key}", str(key)
    return (
        (str(key), str(bare)) if default and key.controller == default and bare not in keys else (str(key),)
    )


def says_it_goes_on(answer: Answer) -> bool:
    return answer.topic.field == "ended" and answer.value == (STILL_GOING_ON,)


def answered_entry(
    group: Group,
    ids: tuple[str, ...],
    datasets: Mapping[str, Dataset],
    answers: Answers,
    settings: Settings,
    today: date,
) -> AnsweredEntry:
    entry, vocabulary = merged_entry(group, datasets), settings.vocabulary
    answered, findings, controller = Answered([], [], []), [], entry.controller
    corrected: set[Statement] = set()
    for key, given in answers.by_field("entry", ids).items():
        state = field_state(entry, key)
        applied, gaps = answers.outcome(given, state.documents, state.reported, entry.written.unseen_in_0_2)
        answered.gaps.extend(gaps)
        if not applied:
            continue
        if key == "controller":
            named = settings.controller_id(applied.value[0].text)
            if settings.is_unknown_controller(applied.value[0].text) or entry.controller not in (None, named):
                what = translatable("The answer {answer} names none of the controllers in the config.")
                answered.gaps.append(Gap(ANSWER_UNCLEAR, what.filled(answer=answer_in_words(applied)), key))
                continue
            controller = named
        answered.answers.append(applied)
        if dropped := among(key, state.of_activities, applied.dropped, vocabulary):
            findings.append(_correction(entry, applied, dropped))
            corrected.update(
                found
                for found in correctable(entry.merged.parts, key)
                if among(key, [without_category(found)], dropped, vocabulary)
            )
        if not says_it_goes_on(applied):
            answered.statements.extend(statements_of(applied, Subject("entry", entry.id)))
            answered.statements.extend(_of_only_activity(entry, applied, corrected))
    if answered.answers:
        entry = merged_entry(group, datasets, list(in_force(answered.statements, today)), corrected)
    if settings.controllers:
        is_ours = controller is not None
    elif named := entry.own.text("controller"):
        is_ours = not settings.is_unknown_controller(named)
    else:
        is_ours = "controller" not in entry.written.unread
    entry = replace(
        entry,
        answers=tuple(answered.answers),
        controller=controller,
        is_ours=is_ours,
        ids_in_reviews=ids,
        as_of=today,
    )
    return AnsweredEntry(entry, answered.gaps, findings)


def _of_only_activity(entry: Entry, answer: Answer, corrected: Collection[Statement]) -> list[Statement]:
    """An entry's only activity is what the answer is about, so the record by activity shows it too."""
    if entry.jobs or len(entry.declared) != 1:
        return []
    activity, field = entry.declared[0], field_for(answer.topic.field)
    left = [found.value for found in activity.statements.of(field.key) if found not in corrected]
    subject = Subject("activity", activity.id)
    if field.kind == "classification":
        return statements_of(answer, subject, (value for value in answer.value if value not in left))
    return (
        statements_of(answer, subject)
        if not left and "job" in field.written_on and field.kind != "detail"
        else []
    )


def _correction(entry: Entry, answer: Answer, dropped: Iterable[Value]) -> Finding:
    what = translatable(
        "{entry}, {field}: the answer {answer} takes the place of '{old}', which a rule or a "
        "declared activity still gives.",
        entry=entry.id,
        field=field_for(answer.topic.field).title,
        answer=answer_in_words(answer),
        old=some(field_values(answer.topic.field, dropped), None),
    )
    return CONFIG_DISAGREES.about("entry", entry.id, what)

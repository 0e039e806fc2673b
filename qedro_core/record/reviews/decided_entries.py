"""Gives an entry its decided values, once its jobs and declared activities are known."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

from qedro_core.documents.glossary import field_values
from qedro_core.documents.reviews.values import FieldState
from qedro_core.documents.same_values import among, distinct
from qedro_core.documents.settings import Settings
from qedro_core.model.fields import field_for
from qedro_core.model.findings import Finding, Subject
from qedro_core.model.statements import Statement
from qedro_core.model.values import Value
from qedro_core.record.classification import Dataset
from qedro_core.record.content.of_entry import correctable, without_category
from qedro_core.record.entry import Entry, merged_entry
from qedro_core.record.findings import CONFIG_DISAGREES
from qedro_core.record.gathering import Group, in_force
from qedro_core.record.reviews.decided_rows import says_it_goes_on, with_decided
from qedro_core.record.reviews.decided_values import DecidedValue
from qedro_core.record.reviews.subjects import SubjectReview
from qedro_core.record.reviews.wording import said_in_words
from qedro_core.wording import some, translatable


def field_state(entry: Entry, review: SubjectReview, key: str) -> FieldState:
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
        distinct(review.documents(key)),
        distinct(entry.own.values(key)),
        distinct(without_category(found) for found in correctable(entry.merged.parts, key)),
        distinct(reported),
    )


def _is_reported(statement: Statement) -> bool:
    return statement.field == "legal_basis" and statement.origin.is_evidence


def decided_entry(
    group: Group, review: SubjectReview, datasets: Mapping[str, Dataset], settings: Settings, today: date
) -> tuple[Entry, list[Finding]]:
    """The findings tell engineers which of their rules a decision has corrected."""
    entry, vocabulary = merged_entry(group, datasets), settings.vocabulary
    decided = [
        own for own in review.decided.values() if own.decision or _counted(own, entry, review, settings)
    ]
    findings, corrected, of_activity = [], set[Statement](), []
    for own in decided:
        key = own.field
        wrong = [
            found
            for found in correctable(entry.merged.parts, key)
            if among(key, [without_category(found)], own.dropped, vocabulary)
        ]
        if wrong:
            findings.append(_correction(entry, own, wrong))
            corrected.update(wrong)
        of_activity += _of_only_activity(entry, own, corrected)
    # A row has those of decisions already. An earlier "it goes on" never took an end away.
    late = [own for own in decided if not (group.written.is_row if own.decision else says_it_goes_on(own))]
    if late or corrected or of_activity:
        said = with_decided(group.written.statements, late, Subject("entry", entry.id))
        group = replace(group, written=replace(group.written, statements=in_force(said, today)))
        entry = merged_entry(group, datasets, of_activity, corrected)
    named = entry.own.text("controller")
    controller = entry.controller
    if named and any(own.field == "controller" for own in decided):
        controller = controller or settings.controller_id(named)
    if settings.controllers:
        is_ours = controller is not None
    else:
        is_ours = (
            not settings.is_unknown_controller(named) if named else "controller" not in entry.written.unread
        )
    return replace(
        entry, decided=tuple(decided), controller=controller, is_ours=is_ours, as_of=today
    ), findings


def _counted(answer: DecidedValue, entry: Entry, review: SubjectReview, settings: Settings) -> bool:
    """Before there were decisions, an answer did not count while it contradicted a system or the config."""
    key = answer.field
    if key == "controller":
        named = answer.values[0].text
        return not settings.is_unknown_controller(named) and entry.controller in (
            None,
            settings.controller_id(named),
        )
    return not among(key, answer.denied, field_state(entry, review, key).reported, settings.vocabulary)


def _of_only_activity(
    entry: Entry, decided: DecidedValue, corrected: Collection[Statement]
) -> list[Statement]:
    """An entry's only activity is what was decided on, so the record by activity shows it too."""
    if entry.jobs or len(entry.declared) != 1 or (decided.gives_way and not decided.dropped):
        return []
    activity, field = entry.declared[0], field_for(decided.field)
    left = [found.value for found in activity.statements.of(field.key) if found not in corrected]
    subject = Subject("activity", activity.id)
    if field.kind == "classification":
        return decided.statements(subject, [value for value in decided.values if value not in left])
    return (
        decided.statements(subject)
        if not left and "job" in field.written_on and field.kind != "detail"
        else []
    )


def _correction(entry: Entry, decided: DecidedValue, wrong: list[Statement]) -> Finding:
    key = decided.field
    what = translatable(
        "{entry}, {field}: {decided} takes the place of '{old}', which a rule or a declared activity "
        "still gives.",
        entry=entry.id,
        field=field_for(key).title,
        decided=said_in_words(key, decided.values, decided.by, decided.on),
        old=some(field_values(key, distinct(map(without_category, wrong))), None),
    )
    return CONFIG_DISAGREES.about("entry", entry.id, what)

"""An entry's fields: each value with where it came from, and the text in which a person edits them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from qedro_core.documents.glossary import label_of, parts_in_words
from qedro_core.documents.vocabulary import legal_bases
from qedro_core.model.fields import FIELDS, Field, field_for
from qedro_core.model.printing import capitalised
from qedro_core.model.statements import Statement
from qedro_core.model.values import Day, Period, Value
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.record.reviews.as_typed import as_typed, values_to_edit
from qedro_core.reports.content_words import ROLES
from qedro_core.reports.for_the_officer import has_pipelines
from qedro_core.reports.purposes.entry_cells import GENERAL_MEASURES_APPLY
from qedro_core.reports.questions.wording import QUESTIONS
from qedro_core.reports.snapshot.plain import place_in_words
from qedro_core.wording import Message, labelled, say, say_count, some, translatable

_FIRST = ("title", "owner", "controller", "purpose", "legal_basis", "subject_type", "data_category")
_LAST = ("description", "role", "reference", "introduced", "includes", "tables")
_WHICH_TABLES = translatable(
    "Which tables of your databases hold its data? If you leave this empty, it has all the tables of its "
    "systems. If you name some of a system's tables, it no longer has the others."
)
_PLACES = {
    "register": translatable("from the register: {place}"),
    "config": translatable("from the settings: {place}"),
    "rule": translatable("from a rule in the settings: {place}"),
    "activity": translatable("from a declared activity: {place}"),
    "catalog": translatable("from the data catalogue: {place}"),
    "tag": translatable("from a tag, by its meaning in the settings: {place}"),
}


class ValueShown(NamedTuple):
    text: str
    origins: tuple[str, ...]
    is_from_a_system: bool = False
    names: tuple[str, ...] = ()
    """The jobs and datasets that its origins only count."""
    role: str = ""
    """That of a recipient, in words."""


class FieldShown(NamedTuple):
    key: str
    label: str
    values: tuple[ValueShown, ...] = ()
    is_lacking: bool = False
    """Nobody has stated it, or not for all of the entry."""
    is_usual: bool = True
    """Nearly every entry has it."""
    text: str = ""
    """What people stated, for editing. A list has a line for each value."""
    is_a_list: bool = False
    question: str = ""
    example: str = ""
    choices: Mapping[str, str] = {}
    """The only texts that it takes, each with its label."""
    suggestions: tuple[str, ...] = ()


def fields_of(entry: Entry | None, record: Record) -> Iterator[FieldShown]:
    """Without an entry, the empty fields of a new one."""
    keys = dict.fromkeys((*_FIRST, *(own.key for own in FIELDS), *record.vocabulary.classification, *_LAST))
    for key in keys:
        is_about_jobs = key == "includes" and not (
            has_pipelines(record.scope) and entry and entry.written.is_row
        )
        has_one_company = key == "controller" and not record.controllers and not (entry and entry.own.of(key))
        has_no_survey = key == "tables" and not (
            record.scope.surveys or key in record.vocabulary.classification
        )
        if not (is_about_jobs or has_one_company or has_no_survey):
            empty = _empty(field_for(key), record)
            yield _filled(empty, entry, record) if entry else empty


def _empty(field: Field, record: Record) -> FieldShown:
    key = field.key
    question, example = QUESTIONS.get(key, ("", ""))
    choices: dict[str, str] = {}
    if key == "role":
        choices = {role: str(label) for role, label in ROLES.items()}
    elif key == "controller":
        names = [own.name or entity for entity, own in record.controllers.items()]
        choices, example = {name: name for name in names}, ""
    suggestions: Iterable[str] = ()
    if key == "owner":
        suggestions = sorted({own.owner for own in record.current if own.owner})
    elif key == "tables" and key not in record.vocabulary.classification:
        question, example = _WHICH_TABLES, "crm.*"
    elif key == "legal_basis":
        suggestions, question = (label_of(key, basis) for basis in legal_bases()), ""
    return FieldShown(
        key,
        capitalised(str(field.title)),
        is_usual=key in (*_FIRST, "systems", "tables") or (bool(field.item) and key != "residency"),
        is_a_list=not field.holds_one_value,
        question=str(question),
        example=str(example).partition("; ")[0],
        choices=choices,
        suggestions=tuple(suggestions),
    )


def _filled(empty: FieldShown, entry: Entry, record: Record) -> FieldShown:
    key = empty.key
    by_text: dict[str, list[Statement]] = defaultdict(list)
    for said in entry.shown.of(key) or entry.own.of(key):
        by_text[said.value.text if _is_her_period(said) else _in_words(key, said.value)].append(said)
    roles = {use.written: use.role for use in entry.recipients if key == "recipients" and use.role}
    values = [_with_origins(text, said, roles.get(said[0].value)) for text, said in by_text.items()]
    if key == "security_measures" and entry.has_general_measures:
        values.append(ValueShown(str(GENERAL_MEASURES_APPLY), ()))
    typed = dict.fromkeys(
        as_typed(key, value, record.vocabulary) for value in values_to_edit(entry, record.review, key)
    )
    return empty._replace(
        values=tuple(values),
        is_lacking=key in entry.not_stated,
        text=("\n" if empty.is_a_list else "; ").join(typed),
    )


def _is_her_period(said: Statement) -> bool:
    """Beside its cell, "24 Monate" must not turn into "2 Jahre"."""
    value = said.value
    return (
        isinstance(value, Period)
        and said.route in ("register", "decision")
        and not value.about
        and not value.says_none
        and value.text != value.length
    )


def _in_words(key: str, value: Value) -> str:
    if isinstance(value, Day):
        return say("{day}", day=value.day)
    if value.about:
        return str(labelled(label_of("data_category", value.about), label_of(key, value.text)))
    if key == "role":
        return str(ROLES.get(value.text, value.text))
    return value.own_words or (parts_in_words(key, value.parts) if value.parts else label_of(key, value.text))


def _with_origins(text: str, statements: list[Statement], role: str | None) -> ValueShown:
    by_origin: dict[Message, list[Statement]] = defaultdict(list)
    for said in statements:
        by_origin[_origin(said)].append(said)
    origins, names = [], list[str]()
    for origin, alike in by_origin.items():
        jobs = sorted(
            {job for own in alike if own.route == "event" or own.withdrawn for job in own.by or [own.place]}
        )
        datasets = sorted({own.subject.id for own in alike if own.subject.kind == "dataset"})
        words = str(origin.filled(jobs=say_count("{count} job", "{count} jobs", len(jobs))))
        held = say_count("{count} dataset", "{count} datasets", len(datasets))
        origins.append(f"{words} ({held})" if datasets else words)
        names += (*jobs, *datasets)
    is_from_a_system = any(own.origin.is_from_a_system for own in statements)
    in_words = label_of("recipient_role", role) if role and "role" not in statements[0].value.parts else ""
    return ValueShown(text, tuple(origins), is_from_a_system, tuple(dict.fromkeys(names)), in_words)


def _origin(said: Statement) -> Message:
    if said.route == "decision":
        who = some(said.by) if said.by else say("no name")
        on = said.at or say("no date")
        # An accepted answer has the place in its workbook. Any other has only the file of decisions.
        if said.place.endswith(".yaml"):
            return translatable("decided by {by} on {on}", by=who, on=on)
        return translatable("decided by {by} on {on}: {place}", by=who, on=on, place=said.place)
    if said.withdrawn:
        return translatable("no longer reported by {jobs}")
    if said.route == "event":
        return translatable("reported by {jobs}")
    return _PLACES[said.route].filled(place=place_in_words(said.place or said.via))

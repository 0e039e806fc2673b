"""Turns open items into questions, and says what the answer to each does to the value."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qedro_core.documents.glossary import label_of
from qedro_core.documents.reviews.values import FieldState
from qedro_core.documents.reviews.workbook_key import Mode
from qedro_core.documents.values import with_parts
from qedro_core.documents.words.answers import holds_contact, says_none
from qedro_core.documents.words.transfers import fault_of
from qedro_core.model.fields import BY_KEY, REMARK, field_for
from qedro_core.model.findings import OpenItem
from qedro_core.model.values import NONE, Value
from qedro_core.record import open_items as kinds
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.record import Record
from qedro_core.reports.questions import wording
from qedro_core.wording import Message, say

_ABOUT_A_WRONG_VALUE = {
    kind.code
    for kind in (
        kinds.DISPUTED,
        kinds.NONE_CONTRADICTED,
        kinds.RETENTION_NOT_A_PERIOD,
        kinds.TRANSFER_WITHOUT_SAFEGUARD,
        kinds.TO_CHECK,
    )
}
_WITH_A_LIST = ("legal_basis", "art9_condition", "data_category", "special_category", "subject_type")


class Question(NamedTuple):
    field: str
    mode: Mode
    part: str
    text: str
    example: str


def field_asked(item: OpenItem) -> str:
    """A cell of the register that belongs to no field can only get a remark."""
    return REMARK if item.field == kinds.UNREADABLE_CELL.field else item.field


def questions(item: OpenItem, entry: EntryJson, shown: FieldState) -> Iterator[Question]:
    """One question for the whole field, unless only parts of its value are missing."""
    key = field_asked(item)
    if parts := list(_about_parts(item, entry, shown)):
        yield from parts
    elif item.code == kinds.TO_CHECK.code and item.parameters["text"] not in _texts(shown):
        yield question(key, "add")  # It is a hint in another field.
    elif item.code == kinds.TO_CHECK.code and (shown.reported or not shown.of_activities):
        yield question(key, "restate")
    elif item.code == kinds.UNCLASSIFIED_DATASETS.code:
        yield question(key, "add")._replace(text=str(wording.INSTEAD_OF_DATASETS))
    elif item.code == kinds.NO_RETENTION.code and shown.stated:
        yield question(key, "restate")  # One period for everything cannot stand beside periods by category.
    else:
        yield question(key, "replace" if item.code in _ABOUT_A_WRONG_VALUE and key != REMARK else "add")


def choices_for(record: Record, key: str) -> list[str]:
    """Those of the drop-down list."""
    if key == "controller":
        entities = record.organisation.controllers or {"": record.organisation.main}
        return list(filter(None, (entity.name or name for name, entity in entities.items())))
    term = record.vocabulary.term(key)
    values = [value for value in term.values if value != NONE] if key in _WITH_A_LIST or term.closed else []
    labels = sorted(label_of(key, value) for value in values)
    return [say("none"), *labels] if key == "special_category" else labels


def _texts(shown: FieldState) -> list[str]:
    return [value.own_words or value.text for value in (*shown.stated, *shown.of_activities, *shown.reported)]


def question(key: str, mode: Mode) -> Question:
    text, example = wording.QUESTIONS.get(key, wording.ANY_FIELD)
    return Question(key, mode, "", str(text.filled(field=field_for(key).title)), str(example))


def contact_questions(key: str, parties: Iterable[Value]) -> Iterator[Question]:
    for party in parties:
        text = party.text
        if not (holds_contact(text) or says_none(text) or "contact" in party.parts):
            yield _about_part(key, text, text, wording.CONTACT_OF_PARTY)


def _about_parts(item: OpenItem, entry: EntryJson, shown: FieldState) -> Iterator[Question]:
    key = item.field
    period = wording.PERIOD_OF_CATEGORY, wording.QUESTIONS["retention"][1]
    if item.code == kinds.NO_RETENTION.code and any(kept.period for kept in entry.retention):
        for kept in entry.retention:
            if kept.category and not kept.period:
                yield _about_part(key, kept.category, label_of("data_category", kept.category), period)
    elif item.code == kinds.TO_CHECK.code and key == "retention":
        for stated in shown.stated:
            if stated.about and stated.text == item.parameters["text"]:
                yield _about_part(key, stated.about, label_of("data_category", stated.about), period)
    elif item.code == kinds.TRANSFER_WITHOUT_SAFEGUARD.code:
        for transfer in entry.transfers.entries:
            fault = fault_of(transfer, entry.recipients.values)
            if transfer["country"] == item.parameters["country"] and fault not in (None, "no-country"):
                text = with_parts(key, transfer).text
                yield _about_part(key, text, text, wording.SAFEGUARD)
    elif item.code == kinds.NO_CONTROLLER_CONTACT.code and key in BY_KEY:
        yield from contact_questions(key, shown.stated)


def _about_part(key: str, part: str, in_words: str, worded: tuple[Message, Message]) -> Question:
    return Question(key, "part", part, str(worded[0].filled(part=in_words)), str(worded[1]))

"""The content of an entry that an approval covers: its items of Art. 30, legal bases and outside hosts.

With a survey, it also has the classified columns, and the grants that nobody has explained.

It is taken from the entry's statements, because its JSON does not say who holds a value that several give.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from qedro_core.documents.same_values import content_texts, identity
from qedro_core.documents.settings import Settings
from qedro_core.documents.values import value_of
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.lists import letters_only
from qedro_core.model.content import ContentValue
from qedro_core.model.fields import (
    CLASSIFIED_COLUMNS,
    FIELDS,
    NAMED_TABLES,
    OUTSIDE_HOSTS,
    UNEXPLAINED_READERS,
    field_for,
)
from qedro_core.model.origins import Origin
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import NONE, Value
from qedro_core.record.entry import Entry
from qedro_core.record.retention import periods_of

# Enough to tell a value that was taken away from one whose jobs did not run, and few enough to read.
_MOST_HOLDERS = 5


def approved_fields(role: str, vocabulary: Vocabulary) -> list[str]:
    keys = [*(field.key for field in FIELDS if field.is_approved), *vocabulary.classification]
    return list(dict.fromkeys(keys + ["description"] * (role == "processor")))


def correctable(parts: Iterable[Statements], key: str) -> list[Statement]:
    """What rules and declared activities say about single activities. A decision may correct that."""
    if field_for(key).merge not in ("listed", "held", "basis"):
        return []
    return [found for part in parts for found in part.of(key) if not found.origin.is_evidence]


def without_category(statement: Statement) -> Value:
    """A workbook shows an activity's periods without the categories that they are for."""
    return value_of(statement.field, statement.value.text) if statement.value.about else statement.value


def _said_of(entry: Entry, keys: list[str]) -> Iterator[tuple[str, Value, str | None, bool]]:
    """Each field and value, with the job or dataset that has it, and whether that is evidence."""
    declared = [activity.statements for activity in entry.declared]
    for key in keys:
        values = list(entry.own.values(key))
        if key == "purpose" and entry.key.name and not entry.written.is_row:
            values.append(Value(entry.key.name))
        values += map(without_category, correctable(declared, key))
        if key == "description" and not values:
            values += entry.shown.values(key)
        yield from ((key, value, None, False) for value in values)
    own_names = {
        letters_only(name or "") for name in (entry.key.name, entry.title, entry.own.text("purpose"))
    }
    for runs in entry.jobs:
        for found in runs.statements.of(*keys):
            # A job that joins an entry by its name brings no new purpose.
            text = found.value.text
            if not (
                found.field == "purpose"
                and (letters_only(text) in own_names or entry.written.was_called(text))
            ):
                yield found.field, found.value, runs.job, found.origin.is_evidence
    yield from (("transfers", value, None, False) for value in entry.transfers_to_recipients)
    yield from ((OUTSIDE_HOSTS.key, Value(host), runs.job, True) for host, runs, _ in entry.sent_outside)
    yield from ((UNEXPLAINED_READERS.key, Value(text), None, False) for text in entry.unexplained_grants)
    for dataset in entry.datasets:
        yield from ((CLASSIFIED_COLUMNS.key, Value(text), None, False) for text in dataset.classified_columns)
        for found in dataset.statements:
            if found.field in keys and found.field != "retention":
                yield found.field, found.value, dataset.name, found.origin.is_evidence
        for category, period, said in periods_of(dataset.statements):
            yield "retention", replace(period, about=category or ""), dataset.name, said.origin.is_evidence


def content_of_entry(entry: Entry, settings: Settings) -> list[ContentValue]:
    controller, vocabulary = settings.controller_with(entry.controller), settings.vocabulary
    found: dict[str, dict[str, list[ContentValue]]] = defaultdict(lambda: defaultdict(list))
    named = [("controller", controller.name if controller else None), ("role", entry.role)]
    for key, value, holder, emitted in (
        *((key, Value(text), None, False) for key, text in named if text),
        *_said_of(entry, approved_fields(entry.role, vocabulary)),
    ):
        for text in content_texts(key, [value], vocabulary):
            alike = found[key][identity(key, Value(text), vocabulary)]
            alike.append(
                ContentValue(
                    key, text, Origin.FACET if emitted else None, held_by=(holder,) if holder else ()
                )
            )
    content = [
        kept
        for values in found.values()
        for kept in without_idle_none(map(_joined, values.values()), vocabulary)
    ]
    tables = {name for value in content for name in value.held_by}.intersection(entry.tables)
    return [*content, *(ContentValue(NAMED_TABLES.key, name) for name in sorted(tables))]


def without_idle_none(values: Iterable[ContentValue], vocabulary: Vocabulary) -> list[ContentValue]:
    """Of one field. "None" says nothing beside other values, or about one dataset such as a lookup table."""
    values = sorted(values, key=lambda value: value.text)
    others = [value for value in values if value.text != NONE]
    return others or [
        value for value in values if not (value.held_by and value.field in vocabulary.classification)
    ]


def _joined(alike: list[ContentValue]) -> ContentValue:
    if stated := [value for value in alike if not value.held_by]:
        return stated[0]
    holders = sorted({value.held_by[0] for value in alike})
    origin = Origin.FACET if any(value.is_evidence for value in alike) else None
    return alike[0]._replace(origin=origin, held_by=tuple(holders[:_MOST_HOLDERS]))

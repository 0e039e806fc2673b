"""The content of an entry that an approval covers: its items of Art. 30, and its legal bases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from qedro_core.documents.config import Settings
from qedro_core.documents.reviews.items import Item, identity, items_of, text_of
from qedro_core.documents.reviews.values import Content, ContentValue
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.lists import letters_only
from qedro_core.documents.words.periods import period
from qedro_core.model.fields import PERSONAL, fields
from qedro_core.model.values import NONE
from qedro_core.record.entry_answers import shown_about
from qedro_core.record.entry_values import Entry
from qedro_core.record.gathering import Group
from qedro_core.record.retention import periods_of_holder
from qedro_core.record.values import Label

# Enough to tell a value that was taken away from one whose jobs did not run, and few enough to read.
_MOST_HOLDERS = 5
_NOT_APPROVED = ("dpia", "dpia_criteria", PERSONAL.key)


def approved_fields(role: str, vocabulary: Vocabulary) -> list[str]:
    keys = [*(field.key for field in fields()), *vocabulary.classification]
    keys += ["description"] * (role == "processor")
    return [key for key in dict.fromkeys(keys) if key not in _NOT_APPROVED]


def content_texts(key: str, items: Iterable[Item], vocabulary: Vocabulary) -> Iterator[str]:
    """A legal basis is the same whether it is cited or named."""
    for item in items:
        if key == "retention":
            about, text = (item["about"], item["value"]) if isinstance(item, dict) else ("", item)
            yield f"{about}: " * bool(about) + (period(text) or text)
        else:
            text = vocabulary.value_called(key, text_of(key, item))
            yield from dict.fromkeys(
                (*(vocabulary.named_in(key, text) if key == "legal_basis" else ()), text)
            )


def entry_content(
    entry: Entry, group: Group, labels: Mapping[str, tuple[Label, ...]], settings: Settings
) -> Content:
    vocabulary = settings.vocabulary
    found: dict[str, dict[str, list[ContentValue]]] = defaultdict(lambda: defaultdict(list))

    def note(key: str, items: Iterable[Item], holder: str | None = None, *, emitted: bool = False) -> None:
        for text in content_texts(key, items, vocabulary):
            value = ContentValue(text, emitted, (holder,) if holder else ())
            found[key][identity(key, text, vocabulary)].append(value)

    controller = (
        settings.controllers.get(entry.controller or "") if settings.controllers else settings.controller
    )
    note("controller", [controller.name] if controller and controller.name else [])
    note("role", [entry.role])
    keys = approved_fields(entry.role, vocabulary)
    without_jobs = Group(group.key, group.described, declared=group.declared)
    for key in keys:
        shown = shown_about(without_jobs, key, labels)
        note(key, (*shown.stated, *shown.reported, *shown.of_activities))
    own_names = {
        letters_only(name or "") for name in (group.key.name, entry.title, group.described.text("purpose"))
    }
    for activity, runs in group.jobs:
        for key, claim in (("purpose", runs.purpose), ("legal_basis", runs.legal_basis)):
            # A job that joins an entry by its name brings no new purpose.
            if claim.value and not (key == "purpose" and letters_only(claim.value) in own_names):
                note(key, [claim.value], activity.job, emitted=claim.provenance.is_evidence)
        for field in fields("statement", "job"):
            note(field.key, items_of(field.key, getattr(activity, field.key)), activity.job)
    for dataset in datasets_of_entry(entry):
        for label in labels[dataset]:
            if label.key in keys and label.key != "retention":
                note(label.key, [label.value], dataset, emitted=label.provenance.is_evidence)
        for category, text, origin in periods_of_holder(labels[dataset]):
            item = {"about": category, "value": text} if category else text
            note("retention", [item], dataset, emitted=origin.is_evidence)
    content = {key: tuple(map(_joined, values.values())) for key, values in found.items()}
    return {
        key: kept for key, values in content.items() if (kept := without_idle_none(key, values, vocabulary))
    }


def without_idle_none(
    key: str, values: Iterable[ContentValue], vocabulary: Vocabulary
) -> tuple[ContentValue, ...]:
    """ "None" says nothing beside other values, or about a single dataset such as a lookup table."""
    values = sorted(values, key=lambda value: value.value)
    others = tuple(value for value in values if value.value != NONE)
    return others or tuple(
        value for value in values if not (value.held_by and key in vocabulary.classification)
    )


def datasets_of_entry(entry: Entry) -> list[str]:
    return sorted({name for job in entry.evidence for name in (*job.reads, *job.writes)})


def _joined(alike: list[ContentValue]) -> ContentValue:
    if stated := [value for value in alike if not value.held_by]:
        return stated[0]
    holders = sorted({value.held_by[0] for value in alike})
    return ContentValue(alike[0].value, any(value.emitted for value in alike), tuple(holders[:_MOST_HOLDERS]))

"""The words for a vocabulary's values and for people's own texts, in the language being drawn."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from msgspec import Struct

from qedro_core.documents.criteria import CRITERIA
from qedro_core.documents.translations import Translations
from qedro_core.documents.values import RECIPIENT_ROLES, with_parts
from qedro_core.documents.vocabulary import Vocabulary, load_vocabulary
from qedro_core.documents.words.countries import country_name
from qedro_core.documents.words.periods import period
from qedro_core.model.values import NONE, YES, Value, period_in_words
from qedro_core.wording import ENGLISH, current_language, labelled, say


@dataclass(frozen=True)
class Glossary:
    """What people's documents say about how the record is printed."""

    vocabulary: Vocabulary
    translations: Translations
    further_shown: tuple[str, ...]
    """The headings of the further information that the authority's copy shows."""


_glossary: ContextVar[Glossary | None] = ContextVar("glossary", default=None)


@contextmanager
def with_words_of(glossary: Glossary | None) -> Iterator[None]:
    token = _glossary.set(glossary)
    try:
        yield
    finally:
        _glossary.reset(token)


def own_words(text: str) -> str:
    """A person's text, in this language if they gave it so, and otherwise as written."""
    glossary = _glossary.get()
    return (glossary and glossary.translations.get(text, {}).get(current_language().code)) or text


def parts_in_words(key: str, parts: Mapping[str, str]) -> str:
    """A value that has parts, with a recipient's role in the language being drawn."""
    role = {"role": str(RECIPIENT_ROLES[parts["role"]])} if "role" in parts else {}
    return with_parts(key, {**parts, **role}).text


def label_of(key: str, value: str) -> str:
    """A value of the field `key`, for a reader who does not know the vocabulary."""
    if value == NONE:
        return say("none")
    if value == YES:
        return say("yes")
    if key == "recipient_role" and value in RECIPIENT_ROLES:
        return str(RECIPIENT_ROLES[value])
    if key == "retention" and (spelt := period(value)):
        return period_in_words(spelt)
    glossary = _glossary.get()
    labels = glossary.vocabulary.labels(key, value) if glossary else {}
    if glossary and key == "data_category":
        labels = labels or glossary.vocabulary.labels("special_category", value)
    if glossary and key == "residency" and not labels and (country := glossary.vocabulary.country_of(value)):
        return country_name(country, current_language().code) or value
    return labels.get(current_language().code) or own_words(value)


def vocabulary_in_use() -> Vocabulary:
    glossary = _glossary.get()
    return glossary.vocabulary if glossary else load_vocabulary(None)


def names_a_special_category(text: str) -> bool:
    return bool(vocabulary_in_use().named_in("special_category", text))


def value_in_words(key: str, value: str) -> str:
    """In English the vocabulary's values stand as they are, because engineers search for them."""
    return value if current_language() is ENGLISH and key != "retention" else label_of(key, value)


class FieldValue(Struct, frozen=True):
    """A value inside a finding or an open item. It is put into words when the document is drawn."""

    key: str
    value: str

    def __str__(self) -> str:
        category, _, kept = self.value.partition(": ")
        if self.key == "dpia_criteria" and category in CRITERIA and current_language() is not ENGLISH:
            answer = say("yes") if kept == YES else say("no")
            return str(labelled(CRITERIA[category].label, answer))
        is_of_a_kind = period(kept) or (kept and value_in_words("data_category", category) != category)
        if self.key == "retention" and is_of_a_kind:
            words = value_in_words("data_category", category), value_in_words(self.key, kept)
            return str(labelled(words[0], words[1]))
        return value_in_words(self.key, self.value)


def field_values(key: str, values: Iterable[str | Value]) -> list[FieldValue]:
    return [FieldValue(key, str(value)) for value in values]

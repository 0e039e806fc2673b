"""The words for a vocabulary's values and for people's own texts, in the language being drawn."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct

from qedro_core.documents.config import Settings
from qedro_core.documents.vocabulary import load_vocabulary
from qedro_core.documents.words.countries import country_name
from qedro_core.documents.words.periods import period
from qedro_core.model.values import NONE, YES, period_in_words
from qedro_core.wording import ENGLISH, current_language, say

_settings: ContextVar[Settings | None] = ContextVar("settings", default=None)


@contextmanager
def with_words_of(settings: Settings | None) -> Iterator[None]:
    token = _settings.set(settings)
    try:
        yield
    finally:
        _settings.reset(token)


def own_words(text: str) -> str:
    """A person's text, in this language if they gave it so, and otherwise as written."""
    settings = _settings.get()
    return settings.translations.get(text, {}).get(current_language().code, text) if settings else text


def label_of(key: str, value: str) -> str:
    """A value of the field `key`, for a reader who does not know the vocabulary."""
    if value == NONE:
        return say("none")
    if value == YES:
        return say("yes")
    if key == "retention" and (spelt := period(value)):
        return period_in_words(spelt)
    settings = _settings.get()
    labels = settings.vocabulary.labels(key, value) if settings else {}
    if settings and key == "data_category":
        labels = labels or settings.vocabulary.labels("special_category", value)
    if settings and key == "residency" and not labels and (country := settings.vocabulary.country_of(value)):
        return country_name(country, current_language().code) or value
    return labels.get(current_language().code) or own_words(value)


def names_a_special_category(text: str) -> bool:
    settings = _settings.get()
    return bool(
        (settings.vocabulary if settings else load_vocabulary(None)).named_in("special_category", text)
    )


def value_in_words(key: str, value: str) -> str:
    """In English the vocabulary's values stand as they are, because engineers search for them."""
    return value if current_language() is ENGLISH and key != "retention" else label_of(key, value)


class FieldValue(Struct, frozen=True):
    """A value inside a finding or an open item. It is put into words when the document is drawn."""

    key: str
    value: str

    def __str__(self) -> str:
        category, _, kept = self.value.partition(": ")
        if self.key == "retention" and period(kept):
            words = value_in_words("data_category", category), value_in_words(self.key, kept)
            return say("{category}: {period}", category=words[0], period=words[1])
        return value_in_words(self.key, self.value)


def field_values(key: str, values: Iterable[str]) -> list[FieldValue]:
    return [FieldValue(key, value) for value in values]

"""Puts what somebody answered or decided into words."""

from collections.abc import Iterable
from datetime import date

from qedro_core.documents.glossary import field_values
from qedro_core.documents.reviews.values import Answer
from qedro_core.model.values import Value
from qedro_core.wording import Message, some, translatable


def values_in_words(key: str, values: Iterable[Value | str]) -> object:
    texts = field_values(key, values)
    return some(texts, None, separator="; ") if texts else translatable("not stated")


def said_in_words(key: str, values: Iterable[Value], by: str | None, on: date | None) -> Message:
    return translatable(
        "'{value}' ({by}, {on})",
        value=values_in_words(key, values),
        by=by or translatable("no name"),
        on=on or translatable("no date"),
    )


def answer_in_words(answer: Answer) -> Message:
    return said_in_words(answer.topic.field, answer.value, answer.by, answer.on)

"""A person's text may be given in several languages, as in `title: {de: ..., fr: ...}`.

The record holds one of them, English if there is one. The others are collected while the documents are read,
and take its place when the record is drawn in their language.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from qedro_core.documents.shapes import TEXT, Schema, Shape, TextShape
from qedro_core.documents.syntax import Parsed
from qedro_core.documents.words.answers import says_none_of_anything
from qedro_core.wording.locales import installed_languages

Translations = dict[str, dict[str, str]]
"""For a text in the record, what to show in each language. It is empty where two translations differ."""

_collected: ContextVar[Translations | None] = ContextVar("translations", default=None)


@contextmanager
def collecting_translations() -> Iterator[Translations]:
    translations: Translations = {}
    token = _collected.set(translations)
    try:
        yield translations
    finally:
        _collected.reset(token)


def add_translations(more: Translations) -> None:
    if (collected := _collected.get()) is not None:
        for text, words in more.items():
            known = collected.get(text, {})
            collected[text] = known | {
                language: own if known.get(language, own) == own else "" for language, own in words.items()
            }


def _is_by_language(node: Parsed) -> bool:
    return (
        isinstance(node.value, dict) and bool(node.value) and node.value.keys() <= set(installed_languages())
    )


class OneValue(str):
    """A text that is no list, whatever signs it holds. Its translations belong to the whole of it."""


@dataclass(frozen=True)
class _TextInAnyLanguage(Shape):
    text: Shape

    def read(self, node: Parsed, key: str) -> str | None:
        if not (isinstance(node.value, dict) and _is_by_language(node)):
            written: str | None = self.text.read(node, key)
            return written
        texts = {
            language: text for language, member in node.value.items() if (text := TEXT.read(member, key))
        }
        chosen = texts.get("en") or next(iter(texts.values()), None)
        if len(set(map(says_none_of_anything, texts.values()))) > 1:
            return OneValue("; ".join(texts.values()))  # "None" must not hide what another language says.
        add_translations({chosen: texts} if chosen else {})
        return chosen and OneValue(chosen)

    def schema(self) -> Schema:
        by_language = {
            "type": "object",
            "propertyNames": {"pattern": "^[a-z]{2}$"},
            "additionalProperties": TEXT.schema(),
        }
        return {"anyOf": [TEXT.schema(), by_language]}


@dataclass(frozen=True)
class InLanguages(Shape):
    """For a value that may itself be a mapping. A mapping whose keys are all languages is read as `text`."""

    text: Shape
    otherwise: Shape

    def read(self, node: Parsed, key: str) -> Any:
        return (self.text if _is_by_language(node) else self.otherwise).read(node, key)

    def schema(self) -> Schema:
        return self.otherwise.schema()


IN_ANY_LANGUAGE = _TextInAnyLanguage(TEXT)
LINES_IN_ANY_LANGUAGE = _TextInAnyLanguage(TextShape(keeps_lines=True))

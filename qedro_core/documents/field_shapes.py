"""How each field may be written in YAML, JSON or TOML, and the statements that a mapping of fields gives."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from qedro_core.documents.criteria import CRITERIA_SHAPE
from qedro_core.documents.shapes import (
    TEXT,
    TEXTS,
    Either,
    Keys,
    ListOf,
    MapOf,
    Schema,
    Shape,
    TextShape,
    Then,
)
from qedro_core.documents.syntax import Parsed
from qedro_core.documents.translations import IN_ANY_LANGUAGE, LINES_IN_ANY_LANGUAGE, InLanguages
from qedro_core.documents.values import Written, read_values, role_of_recipient
from qedro_core.documents.vocabulary import Vocabulary, load_vocabulary
from qedro_core.documents.words.answers import is_blank
from qedro_core.model.fields import Field, ValueForm, WrittenOn, field_for, fields
from qedro_core.model.findings import Subject
from qedro_core.model.origins import Origin
from qedro_core.model.statements import Route, Statement, Statements
from qedro_core.model.values import Value

ANSWER = Then(IN_ANY_LANGUAGE, lambda text: None if is_blank(text) else text)
"""A person's text. A placeholder is the same as leaving it out."""

_TEXTS_IN_ANY_LANGUAGE = ListOf(LINES_IN_ANY_LANGUAGE)


class ValuesAtLine(NamedTuple):
    values: tuple[Value, ...]
    line: int


def _with_parts(first: str, *rest: str, **shaped: Shape) -> Shape:
    """A list, in which each item is a mapping, or only the text of its `first` member."""
    whole = Keys({**dict.fromkeys((first, *rest), IN_ANY_LANGUAGE), **shaped}, required=(first,))
    return ListOf(InLanguages(IN_ANY_LANGUAGE, otherwise=Either(whole, LINES_IN_ANY_LANGUAGE)))


def _each_about(given: Mapping[str, str | None]) -> list[Written]:
    return [{"about": about, "value": text} for about, text in given.items() if text]


_SHAPES: dict[ValueForm, Shape] = {
    "text": IN_ANY_LANGUAGE,
    "claim": IN_ANY_LANGUAGE,
    "name": IN_ANY_LANGUAGE,
    "purpose": IN_ANY_LANGUAGE,
    "code": TEXT,
    "entity": IN_ANY_LANGUAGE,
    "role": TextShape(("controller", "processor")),
    "day": TEXT,
    "texts": _TEXTS_IN_ANY_LANGUAGE,
    "lines": _TEXTS_IN_ANY_LANGUAGE,
    "codes": TEXTS,
    "terms": _TEXTS_IN_ANY_LANGUAGE,
    "periods": InLanguages(
        _TEXTS_IN_ANY_LANGUAGE,
        otherwise=Either(Then(MapOf(IN_ANY_LANGUAGE), _each_about), _TEXTS_IN_ANY_LANGUAGE),
    ),
    "criteria": Then(CRITERIA_SHAPE, _each_about),
    "transfers": _with_parts("country", "recipient", "safeguard"),
    "parties": _with_parts("name", "contact", "representative"),
    "recipients": _with_parts("name", "country", "contract", role=Then(ANSWER, role_of_recipient)),
}

_OTHER_FORMS: dict[tuple[WrittenOn, str], ValueForm] = {
    # A rule stands in for what a job would send, so it is held to the same check.
    ("job", "legal_basis"): "purpose",
    # A row's purpose is a description, and need not join any job.
    ("row", "purpose"): "claim",
    # Only a whole entry can have a period for each category.
    ("dataset", "retention"): "terms",
    ("controller", "joint_controllers"): "lines",
}


@dataclass(frozen=True)
class FieldShape(Shape):
    field: Field
    vocabulary: Vocabulary | None = None
    """None for the shipped one."""

    def read(self, node: Parsed, key: str) -> ValuesAtLine | None:
        values = Then(_SHAPES[self.field.form], self._values).read(node, key)
        return ValuesAtLine(values, node.line) if values else None

    def _values(self, written: str | list[Written]) -> tuple[Value, ...]:
        listed = [written] if isinstance(written, str) else written
        return read_values(self.field, listed, self.vocabulary or load_vocabulary(None))

    def schema(self) -> Schema:
        return _SHAPES[self.field.form].schema()


@cache
def field_written_on(on: WrittenOn, key: str) -> Field:
    field = field_for(key)
    return replace(field, form=_OTHER_FORMS.get((on, key), field.form))


def field_shapes(on: WrittenOn, vocabulary: Vocabulary | None = None) -> dict[str, Shape]:
    """The keys that may be written there. With a `vocabulary`, also those that it classifies by."""
    keys = (
        *(field.key for field in fields("claim", "detail", on=on)),
        *(vocabulary.classification if vocabulary else ()),
        *(field.key for field in fields("stated", on=on)),
    )
    return {key: FieldShape(field_written_on(on, key), vocabulary) for key in keys}


def statements_in(members: Mapping[str, object], path: object, subject: Subject, route: Route) -> Statements:
    """`members` is what the shapes read in one mapping. Those that are no field are passed over."""
    return Statements(
        Statement(
            subject=subject,
            field=key,
            value=value,
            origin=Origin.MAPPING if route == "rule" and field_for(key).kind == "claim" else Origin.DECLARED,
            route=route,
            via=subject.id,
            place=f"{path}:{member.line}",
        )
        for key, member in members.items()
        if isinstance(member, ValuesAtLine)
        for value in member.values
    )

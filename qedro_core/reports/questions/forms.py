"""A workbook of questions as plain values, already in the reader's language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from qedro_core.documents.reviews.entry_names import EntryName
from qedro_core.documents.reviews.values import FieldState, Topic
from qedro_core.documents.reviews.workbook_key import RowKey
from qedro_core.model.content import ContentValue


class FormColumn(NamedTuple):
    heading: str
    width: int
    input: str = ""
    """What a person types here. Empty for a column that is only shown."""


@dataclass
class FormRow:
    key: RowKey
    texts: Sequence[str]
    """One for each column that is only shown."""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The drop-down list of each input that has one."""


@dataclass
class Form:
    """One sheet."""

    name: str
    intro: str
    columns: Sequence[FormColumn]
    rows: list[FormRow]


@dataclass
class QuestionBook:
    owner: str | None
    title: str
    instructions: Sequence[str]
    forms: list[Form]
    shown: dict[Topic, FieldState]
    contents: dict[str, list[ContentValue]]
    unclassified: dict[str, tuple[str, ...]]
    names: dict[str, EntryName]
    controller: str
    """The legal entity of all its entries, where the config has several."""

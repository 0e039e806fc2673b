"""The table of the record's fields. Config keys, columns and `diff` follow it.

The classes in `record/` write the same fields out, so that they can be type-checked. A test holds them to
this table.
"""

from dataclasses import dataclass
from typing import Literal

from qedro_core.wording import Message, Text, translatable

Holder = Literal["job", "dataset", "activity", "purpose", "register"]
"""What a person can write a field on. An `activity` is a declared one."""

Kind = Literal["claim", "classification", "statement"]
"""A job can send a `claim` about itself and a `classification` of a dataset. Only people make statements."""

Form = Literal["text", "texts", "transfers", "parties", "recipients"]

ITEMS = {
    "a": translatable("controller"),
    "b": translatable("purposes"),
    "c": translatable("subjects and categories"),
    "d": translatable("recipients"),
    "e": translatable("transfers"),
    "f": translatable("retention"),
    "g": translatable("security measures"),
}
"""The items of Art. 30(1), by their letters."""


@dataclass(frozen=True, kw_only=True)
class Field:
    key: str
    label: Text
    kind: Kind
    holders: tuple[Holder, ...]
    item: str | None = None
    form: Form = "texts"
    long_label: Message | None = None

    @property
    def title(self) -> Text:
        """The label spelt out, for readers who have only the document."""
        return self.long_label or self.label


_WORK: tuple[Holder, ...] = ("job", "activity", "register")
_DATA: tuple[Holder, ...] = ("dataset", "activity", "purpose")
_ANY_WORK: tuple[Holder, ...] = (*_WORK, "purpose")
_PURPOSE: tuple[Holder, ...] = ("purpose",)

FIELDS = (
    Field(key="purpose", label=translatable("purpose"), item="b", kind="claim", holders=_WORK, form="text"),
    Field(key="legal_basis", label=translatable("legal basis"), kind="claim", holders=_WORK, form="text"),
    Field(
        key="legitimate_interest",
        label=translatable("legitimate interest"),
        kind="statement",
        holders=_PURPOSE,
        form="text",
    ),
    Field(
        key="data_category",
        label=translatable("categories"),
        long_label=translatable("categories of data"),
        item="c",
        kind="classification",
        holders=_DATA,
    ),
    Field(
        key="special_category",
        label=translatable("special categories"),
        item="c",
        kind="classification",
        holders=_DATA,
    ),
    Field(key="art9_condition", label=translatable("Art. 9 condition"), kind="statement", holders=_PURPOSE),
    Field(
        key="art10_basis",
        label=translatable("Art. 10 basis"),
        kind="statement",
        holders=_PURPOSE,
        form="text",
    ),
    Field(
        key="subject_type",
        label=translatable("subjects"),
        long_label=translatable("data subjects"),
        item="c",
        kind="classification",
        holders=_DATA,
    ),
    Field(
        key="residency",
        label=translatable("residency"),
        long_label=translatable("where the data sits"),
        item="e",
        kind="classification",
        holders=_DATA,
    ),
    Field(key="retention", label=translatable("retention"), item="f", kind="classification", holders=_DATA),
    Field(
        key="recipients",
        label=translatable("recipients"),
        item="d",
        kind="statement",
        holders=_ANY_WORK,
        form="recipients",
    ),
    Field(
        key="transfers",
        label=translatable("transfers"),
        long_label=translatable("transfers outside the EEA"),
        item="e",
        kind="statement",
        holders=_ANY_WORK,
        form="transfers",
    ),
    Field(
        key="security_measures",
        label=translatable("security"),
        long_label=translatable("security measures"),
        item="g",
        kind="statement",
        holders=_ANY_WORK,
    ),
    Field(
        key="joint_controllers",
        label=translatable("joint controllers"),
        form="parties",
        kind="statement",
        holders=_PURPOSE,
    ),
    Field(
        key="on_behalf_of",
        label=translatable("on behalf of"),
        kind="statement",
        holders=_PURPOSE,
        form="parties",
    ),
    Field(
        key="dpia",
        label=translatable("DPIA"),
        long_label=translatable("impact assessment"),
        kind="statement",
        holders=_PURPOSE,
        form="text",
    ),
)

PERSONAL = Field(
    key="personal_data", label=translatable("holds personal data"), kind="classification", holders=()
)
"""Says that a dataset holds personal data, and leaves its categories open. Its one value is `yes`."""
BY_KEY = {field.key: field for field in FIELDS}


def fields(kind: Kind | None = None, on: Holder | None = None) -> list[Field]:
    return [field for field in FIELDS if kind in (None, field.kind) and (on is None or on in field.holders)]

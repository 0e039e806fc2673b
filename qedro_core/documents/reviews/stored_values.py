"""Values in the form in which workbooks and approvals keep them. An answer's id is made from it too."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from qedro_core.documents.values import value_of, with_parts
from qedro_core.model.content import ContentValue
from qedro_core.model.origins import Origin
from qedro_core.model.values import Value

StoredValue = str | dict[str, str]


def stored(values: Iterable[Value]) -> tuple[StoredValue, ...]:
    return tuple(
        {"about": value.about, "value": value.text} if value.about else dict(value.parts) or value.text
        for value in values
    )


def restored(key: str, items: Iterable[StoredValue]) -> tuple[Value, ...]:
    """Raises KeyError if a value lacks its main part."""

    def value(item: StoredValue) -> Value:
        if isinstance(item, str):
            return value_of(key, item)
        return value_of(key, item["value"], item["about"]) if "about" in item else with_parts(key, item)

    return tuple(map(value, items))


class ApprovedValue(Struct, frozen=True, omit_defaults=True):
    value: str
    emitted: bool = False
    held_by: tuple[str, ...] = ()


StoredContent = dict[str, tuple[ApprovedValue, ...]]
"""An entry's content, by field."""


def stored_content(values: Iterable[ContentValue]) -> StoredContent:
    content: StoredContent = {}
    for value in values:
        kept = ApprovedValue(value.text, value.is_evidence, value.held_by)
        content[value.field] = (*content.get(value.field, ()), kept)
    return content


def restored_content(content: Mapping[str, Iterable[ApprovedValue] | None]) -> tuple[ContentValue, ...]:
    return tuple(
        ContentValue(key, kept.value, Origin.FACET if kept.emitted else None, held_by=kept.held_by)
        for key, values in content.items()
        for kept in values or ()
    )

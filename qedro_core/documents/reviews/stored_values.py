"""Values in the form in which workbooks, decisions and approvals keep them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from qedro_core.documents.syntax import DocumentError, Parsed
from qedro_core.documents.values import value_of, with_parts
from qedro_core.model.content import ContentValue
from qedro_core.model.fields import field_for
from qedro_core.model.origins import Origin
from qedro_core.model.values import Day, Value
from qedro_core.wording import translatable

T = TypeVar("T")

StoredValue = str | dict[str, str]


def yaml_text(heading: str, document: Mapping[str, Any]) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    text = yaml.dump(document, Dumper=Dumper, allow_unicode=True, sort_keys=False, width=1 << 20)
    return f"# {heading}\n# The name is what somebody typed. It is not authenticated.\n{text}"


def converted(node: Parsed, kind: type[T]) -> T:
    def bare(own: Parsed) -> object:
        if isinstance(own.value, dict):
            return {key: bare(member) for key, member in own.value.items()}
        return list(map(bare, own.value)) if isinstance(own.value, list) else own.value or ""

    try:
        return msgspec.convert(bare(node), kind, strict=False)
    except msgspec.ValidationError as error:
        raise DocumentError(
            node.line,
            f"the file was changed ({error}): put it back as it was",
            translatable("the file was changed: put it back as it was"),
        ) from None


def stored(values: Iterable[Value]) -> tuple[StoredValue, ...]:
    return tuple(
        {"about": value.about, "value": value.text} if value.about else dict(value.parts) or value.text
        for value in values
    )


def restored(key: str, items: Iterable[StoredValue]) -> tuple[Value, ...]:
    """Raises KeyError if a value lacks its main part."""

    def value(item: StoredValue) -> Value:
        if isinstance(item, str):
            if field_for(key).form == "day":
                with suppress(ValueError):
                    return Day(item, day=date.fromisoformat(item))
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

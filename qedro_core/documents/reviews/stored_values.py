"""Values in the form in which a workbook keeps them. The id of an answer is made from that form too."""

from collections.abc import Iterable

from qedro_core.documents.values import value_of, with_parts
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

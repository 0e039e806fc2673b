"""A field's value as a list of items, so that it can be stored in a workbook, compared and changed.

An item is a text, or a mapping for a value that has parts, as in the config.
"""

from collections.abc import Iterable
from typing import Any

from qedro_core.documents.entries import STATEMENT_SHAPES, parts_as_stored
from qedro_core.documents.syntax import Node
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.periods import comparable
from qedro_core.model.fields import BY_KEY
from qedro_core.model.values import Statement

Item = str | dict[str, str]
Items = tuple[Item, ...]
_ONE_TEXT = (
    "purpose",
    "legal_basis",
    "title",
    "description",
    "owner",
    "controller",
    "ended",
    "name",
    "contact",
)


def items_of(key: str, value: Any) -> Items:
    """`value` is what a config entry holds under `key`."""
    if isinstance(value, Statement):
        with_parts = {parts_as_stored(key, entry): entry for entry in value.entries}
        return tuple(with_parts.get(text, text) for text in value.values)
    if isinstance(value, dict):
        return tuple({"about": about, "value": text} for about, text in value.items() if text)
    return (value,) if isinstance(value, str) else tuple(value or ())


def value_of(key: str, items: Items) -> Any:
    """The reverse of `items_of`."""
    if not items:
        return None
    if key in _ONE_TEXT:
        return items[0]
    if key in BY_KEY and BY_KEY[key].kind == "statement":
        nodes = list(map(_node, items))
        form = BY_KEY[key].form
        return STATEMENT_SHAPES[form].read(nodes[0] if form == "text" else Node(nodes, 0), key)
    by_part = {item["about"]: item["value"] for item in items if isinstance(item, dict)}
    return by_part or items


def holds_one_text(key: str) -> bool:
    return key in _ONE_TEXT or (key in BY_KEY and BY_KEY[key].form == "text")


def _node(item: Item) -> Node:
    return Node(item if isinstance(item, str) else {key: Node(text, 0) for key, text in item.items()}, 0)


def text_of(key: str, item: Item) -> str:
    if isinstance(item, str):
        return item
    return f"{item['about']}: {item['value']}" if "about" in item else parts_as_stored(key, item)


def identity(key: str, item: Item, vocabulary: Vocabulary) -> str:
    """What two items must share to be the same. Case, spaces and the language of a label do not matter."""
    if isinstance(item, dict) and "about" in item:
        about = identity("data_category", item["about"], vocabulary)
        return f"{about}: {comparable(key, item['value'])}"
    return comparable(key, vocabulary.value_called(key, text_of(key, item)))


def identities(key: str, items: Iterable[Item], vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(identity(key, item, vocabulary) for item in items)


def without(key: str, items: Iterable[Item], others: Iterable[Item], vocabulary: Vocabulary) -> Items:
    known = identities(key, others, vocabulary)
    return tuple(item for item in items if identity(key, item, vocabulary) not in known)

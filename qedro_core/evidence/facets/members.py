"""Takes members out of a facet, whatever types its sender gave them."""

from collections.abc import Iterator
from typing import Any

from qedro_core.model.facts import (
    Unreadable,
)
from qedro_core.model.identity import Name
from qedro_core.wording import translatable

Facet = dict[str, Any]


def under(path: str, *keys: str) -> tuple[str, ...]:
    """Paths for a reader's `needs`."""
    return tuple(f"{path}.{key}" for key in keys)


def text_of(value: object) -> str | None:
    """Emitters write ids and versions as numbers too."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return str(value).strip() or None


def member(value: object, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def name_in(value: object) -> Name | None:
    namespace, name = member(value, "namespace"), member(value, "name")
    return Name(namespace, name) if isinstance(namespace, str) and isinstance(name, str) and name else None


def entries(facet: object, key: str) -> Iterator[Facet | Unreadable]:
    listed = member(facet, key)
    if listed is not None and not isinstance(listed, list):
        yield Unreadable(translatable("'{key}' is not a list", key=key))
        return
    for entry in listed or ():
        if entry is not None:
            yield (
                entry
                if isinstance(entry, dict)
                else Unreadable(translatable("an entry of '{key}' is not an object", key=key))
            )


def says_otherwise(holder: Facet, key: str, *usual: str) -> bool:
    """`key` is missing, and something unknown stands in its place."""
    return holder.get(key) is None and any(
        value is not None and not name.startswith("_") and name not in usual for name, value in holder.items()
    )


def content(facet: Facet, key: str) -> Iterator[Facet | Unreadable]:
    """The entries of a facet that consists of one list."""
    if says_otherwise(facet, key):
        yield Unreadable(translatable("it has no list '{key}'", key=key))
    yield from entries(facet, key)

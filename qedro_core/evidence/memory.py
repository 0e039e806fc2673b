"""Remembers what was worked out for the parts of events, most of which repeat byte for byte."""

from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_MOST_BYTES = 48 << 20
_BYTES_OF_AN_ENTRY = 300

key_of = msgspec.msgpack.Encoder().encode
"""For a part of a decoded event. Encoding raw facets only joins their bytes, which is the quickest way."""


class Memory:
    """Callers look things up in the `tables` themselves. All are emptied once they hold too much."""

    def __init__(self, *tables: dict[Any, Any]) -> None:
        self._tables, self._size = tables, 0

    def keep(self, table: dict[Any, T], key: object, size: int, value: T) -> T:
        self._size += size + _BYTES_OF_AN_ENTRY
        if self._size > _MOST_BYTES:
            for full in self._tables:
                full.clear()
            self._size = 0
        table[key] = value
        return value

"""Follows links outwards, such as from a table to the views of it and to theirs."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def reached(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """The starts and all that they lead to, each once, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for current in found:
        for neighbour in neighbours(current):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found

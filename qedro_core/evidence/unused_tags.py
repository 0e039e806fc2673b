"""Finds the tags of a job or a run that no reader uses. Such a tag may hold anything, such as an address."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec

from qedro_core.evidence.facets.members import text_of
from qedro_core.evidence.facets.tags import has_no_meaning
from qedro_core.model.facts import Fact

_Facet = dict[str, Any]
_MOST_REMEMBERED = 1 << 10


class UnusedTags:
    """For the facet `tags` of jobs, or for that of runs. `facts_in` runs its readers."""

    def __init__(self, facts_in: Callable[[_Facet], list[Fact]]) -> None:
        self._facts_in = facts_in
        self._unused_before: set[str] = set()
        self._unused_in = lru_cache(_MOST_REMEMBERED)(self._try_each_key)

    def without_them(self, facet: _Facet) -> _Facet:
        if not isinstance(facet.get("tags"), list):
            return facet
        facet = facet | {"tags": list(map(_without_a_stray_value, facet["tags"]))}
        # Trying each key is slow, and a tag that changes with every run is nearly always an unused one.
        shorter = _without(facet, self._unused_before)
        if len(shorter["tags"]) < len(facet["tags"]) and self._meaning(shorter) == self._meaning(facet):
            facet = shorter
        unused = self._unused_in(msgspec.json.encode(facet, enc_hook=str))
        if len(self._unused_before) < _MOST_REMEMBERED:
            self._unused_before |= unused
        return _without(facet, unused)

    def _try_each_key(self, encoded: bytes) -> set[str]:
        facet, unused = msgspec.json.decode(encoded), set[str]()
        meaning = self._meaning(facet)
        for key in dict.fromkeys(map(_key_of, facet["tags"])):
            if self._meaning(_without(facet, {*unused, key})) == meaning:
                unused.add(key)
        return unused

    def _meaning(self, facet: _Facet) -> list[Fact]:
        return [fact for fact in self._facts_in(facet) if not has_no_meaning(fact)]


def _without_a_stray_value(tag: object) -> object:
    """A tag with no key stays, because it is a flaw."""
    is_stray = isinstance(tag, dict) and not text_of(tag.get("key")) and tag.get("value") is not None
    return {"value": "?"} if is_stray else tag


def _without(facet: _Facet, keys: set[str]) -> _Facet:
    return facet | {"tags": [tag for tag in facet["tags"] if _key_of(tag) not in keys]}


def _key_of(tag: object) -> str:
    return repr((tag.get("key"), tag.get("source")) if isinstance(tag, dict) else tag)

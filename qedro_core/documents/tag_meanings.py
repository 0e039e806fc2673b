"""What a team's own tags mean, as `tags:` in the config says."""

from collections.abc import Iterable, Sequence

from qedro_core.documents.entries import ConfigEntry, values_shape
from qedro_core.documents.shapes import Either, Keys, MapOf, Shape, Text, Then
from qedro_core.model.fields import PERSONAL
from qedro_core.model.values import YES


def tags_shape(classification: Iterable[str]) -> Shape:
    terms = Keys({key: values_shape(key) for key in classification})
    return MapOf(Either(terms, Then(Text(("personal",)), lambda _: {PERSONAL.key: (YES,)})))


class TagMeanings:
    """Finds the meanings of a tag, and remembers which ones were ever found."""

    def __init__(self, meanings: Sequence[ConfigEntry]) -> None:
        self._unused = {meaning.id: None for meaning in meanings}
        self._by_tag: dict[str, list[ConfigEntry]] = {}
        for meaning in meanings:
            self._by_tag.setdefault(_spelt(meaning.id), []).append(meaning)

    def of(self, key: str, value: str) -> list[ConfigEntry]:
        """The exact tag beats `key=*`."""
        tag = _spelt(f"{key}={value}")
        found = self._by_tag.get(tag) or self._by_tag.get(f"{tag.partition('=')[0]}=*", [])
        for meaning in found:
            self._unused.pop(meaning.id, None)
        return found

    def never_found(self) -> list[str]:
        return list(self._unused)


def _spelt(tag: str) -> str:
    """A tag that is only a word, as dbt's are, arrives with the value `true`.

    That word may be `pii=email`.
    """
    parts = [part.strip() for part in tag.casefold().split("=")]
    return "=".join(parts[:2] if parts[2:] == ["true"] else parts if parts[1:] else [*parts, "true"])

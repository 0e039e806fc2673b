"""What a team's own tags mean, as `tags:` in the config says."""

from collections.abc import Sequence

from qedro_core.documents.field_shapes import ValuesAtLine, field_shapes
from qedro_core.documents.rules import Rule
from qedro_core.documents.shapes import Either, Keys, MapOf, Schema, Shape, TextShape
from qedro_core.documents.syntax import Parsed
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import PERSONAL
from qedro_core.model.values import YES, Value


class _Personal(Shape):
    """The word `personal`, in place of a classification."""

    def read(self, node: Parsed, key: str) -> dict[str, ValuesAtLine] | None:
        return {PERSONAL.key: ValuesAtLine((Value(YES),), node.line)} if _WORD.read(node, key) else None

    def schema(self) -> Schema:
        return _WORD.schema()


_WORD = TextShape(("personal",))


def tags_shape(vocabulary: Vocabulary) -> Shape:
    return MapOf(Either(Keys(field_shapes("dataset", vocabulary)), _Personal()))


class TagMeanings:
    """Finds the meanings of a tag. Each is a rule whose pattern is the tag."""

    def __init__(self, meanings: Sequence[Rule]) -> None:
        self._by_tag: dict[str, list[Rule]] = {}
        for meaning in meanings:
            self._by_tag.setdefault(_spelt(meaning.pattern), []).append(meaning)

    def of(self, key: str, value: str) -> list[Rule]:
        """The exact tag beats `key=*`."""
        tag = _spelt(f"{key}={value}")
        return self._by_tag.get(tag) or self._by_tag.get(f"{tag.partition('=')[0]}=*", [])

    def of_label(self, label: str) -> list[Rule]:
        """For a tag that is one text, as a comment or a catalogue has it."""
        key, _, value = _spelt(label).partition("=")
        return self.of(key, value) if self._by_tag else []


def _spelt(tag: str) -> str:
    """A tag that is only a word, as dbt's are, arrives with the value `true`.

    That word may be `pii=email`.
    """
    parts = [part.strip() for part in tag.casefold().split("=")]
    return "=".join(parts[:2] if parts[2:] == ["true"] else parts if parts[1:] else [*parts, "true"])

"""`readers:` in the config: why a database's role may read personal data."""

from typing import Any

from qedro_core.documents.shapes import TEXT, TEXTS, Either, Keys, MapOf, Schema, Shape, TextShape, Then
from qedro_core.documents.syntax import DocumentError, Parsed
from qedro_core.documents.words.answers import is_answer

_WAYS = "write 'administrator', or give it 'entry:' or 'recipient:'"


def _name(text: str) -> str:
    if not is_answer(text):
        raise ValueError(f"must be a name, not '{text}'")
    return text


class _Reader(Shape):
    """A role that is only listed would be taken for explained, and is not."""

    _SHAPE = Either(
        Keys({"entry": TEXTS, "recipient": Then(TEXT, _name), "tables": TEXTS}),
        Then(TextShape(("administrator",)), lambda word: {word: True}),
    )

    def read(self, node: Parsed, key: str) -> Any:
        said = self._SHAPE.read(node, key)
        if not (said and said.keys() - {"tables"}):
            raise DocumentError(node.line, f"{key} does not say why it reads: {_WAYS}")
        return said

    def schema(self) -> Schema:
        return self._SHAPE.schema()


READERS = MapOf(_Reader())

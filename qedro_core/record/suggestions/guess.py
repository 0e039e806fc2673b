"""One value that a dataset or its column seems to have."""

from typing import Literal, NamedTuple

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.wording import Message

Ground = Literal[
    "column-lineage", "same-column", "classified-input", "classified-output", "column-name",
    "table-name", "foreign-key", "lookup-table",
]  # fmt: skip
"""Strongest first."""

KeyAndValue = tuple[str, str]
"""A key and its value."""


class Guess(NamedTuple):
    column: str | None
    key: str
    value: str
    ground: Ground
    reason: Message

    @property
    def term(self) -> KeyAndValue:
        return self.key, self.value


def key_of_guess(dataset: str, term: KeyAndValue) -> str:
    """A decision that settles it shows that the officer has seen this guess."""
    return short_digest("guess", dataset, *term)

"""A role that can read some data, and what people said of it."""

from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct

from qedro_core.model.identity import Name
from qedro_core.record.surveys.grants import Readable

Why = Literal["entry", "recipient", "administrator", "reason"]


class Explanation(Struct, frozen=True):
    """Why a role reads. `text` is the entry's title, the recipient's name or the officer's reason."""

    why: Why
    text: str = ""
    by: str | None = None
    """None for the config."""
    on: date | None = None


class ReadingRole(NamedTuple):
    role: Name
    readable: list[Readable]
    explanations: tuple[Explanation, ...] = ()
    unexplained: tuple[Readable, ...] = ()
    """That part of what it can read which no explanation covers."""

    @property
    def tables(self) -> set[Name]:
        return {name for own in self.readable for name in own.tables}

"""What the checks of an entry are given, and what they find."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qedro_core.model.findings import OpenItemKind
from qedro_core.model.values import NONE
from qedro_core.record.holders import Holder
from qedro_core.record.merge import Merged
from qedro_core.wording import Message


class Gap(NamedTuple):
    kind: OpenItemKind
    what: Message
    field: str | None = None
    """The field that would answer it, where that is not the usual one for its kind."""
    aspects: tuple[str, ...] = ()


@dataclass(frozen=True)
class Processing:
    """What is judged: an entry with its parts, or one job by itself."""

    merged: Merged
    part_names: Sequence[str]
    holders: Sequence[Holder]
    """Its datasets and declared activities."""
    whole: Holder
    """What a person stated about all of it. That covers every part and dataset."""
    has_purpose: bool
    has_general_measures: bool = False

    def texts(self, *keys: str) -> list[str]:
        said = (holder.statements for holder in (self.whole, *self.holders))
        return sorted({text for statements in said for text in statements.texts(*keys)} - {NONE})

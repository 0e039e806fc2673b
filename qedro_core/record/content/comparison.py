"""The one comparison of content: which values are gone, and which are new."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from qedro_core.model.content import ContentValue
from qedro_core.record.content.sameness import Sameness, same_value


class FieldChange(NamedTuple):
    """How the values of one field differ that are said of one thing."""

    field: str
    about: str
    before: tuple[ContentValue, ...]
    after: tuple[ContentValue, ...]
    gone: tuple[ContentValue, ...]
    added: tuple[ContentValue, ...]


def compare_content(
    before: Iterable[ContentValue], after: Iterable[ContentValue], sameness: Sameness = same_value
) -> list[FieldChange]:
    """The fields that differ, in the order of `after`. The order of a field's values means nothing."""
    groups: dict[tuple[str, str], tuple[list[ContentValue], list[ContentValue]]] = defaultdict(
        lambda: ([], [])
    )
    for side, values in ((1, after), (0, before)):
        for value in dict.fromkeys(values):
            groups[value.field, value.about][side].append(value)
    changes = []
    for (field, about), (old, new) in groups.items():
        gone, added = ([], []) if old == new else sameness(old, new)
        if gone or added:
            changes.append(FieldChange(field, about, tuple(old), tuple(new), tuple(gone), tuple(added)))
    return changes

"""One difference between two documents, and the kinds that there are."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from qedro_core.model.fields import fields
from qedro_core.model.findings import worded_members
from qedro_core.reports.content_words import field_label
from qedro_core.wording import Message

DifferenceCode = Literal[
    "added",
    "removed",
    "renamed",
    "renumbered",
    "not-seen",
    "changed",
    "evidence-lost",
    "evidence-gained",
    "origin-changed",
    "unreadable",
    "no-activity",
    "no-row",
    "unverifiable",
    "contradicts-evidence",
    "assertions-disagree",
]
WHOLE_RECORD, CONTROLLER = "record", "controller"
"""These stand for the activity in a difference that belongs to none."""
ShownValues = str | tuple[str, ...] | None

_HOLD_ONE_VALUE = {field.key for field in fields("claim", "stated", "detail") if field.holds_one_value}


class Difference(Struct, frozen=True, kw_only=True):
    code: DifferenceCode
    activity: str
    title: str | None = None
    """That of an entry."""
    controller: str | None = None
    """The name of its legal entity, where the record has several."""
    is_of_substance: bool = False
    """It changes what the record says about the processing, and not only how it is kept."""
    field: str | None = None
    before: ShownValues = None
    after: ShownValues = None
    message: str
    loses_evidence: bool = False
    owner: str | None = None
    evidence: Literal["before", "after"] | None = None
    """Between a register and a record, the side that has evidence, if either has."""
    wording: tuple[str, ...]
    parameters: dict[str, Any]


def difference(
    code: DifferenceCode,
    activity: str,
    what: Message | list[Message],
    *,
    field: str | None = None,
    before: ShownValues = None,
    after: ShownValues = None,
    loses_evidence: bool = False,
    owner: str | None = None,
    evidence: Literal["before", "after"] | None = None,
) -> Difference:
    """`what` may have the blank `{field}`, which gets the field's label."""
    sentences = what if isinstance(what, list) else [what]
    return Difference(
        code=code,
        activity=activity,
        field=field,
        before=before,
        after=after,
        loses_evidence=loses_evidence,
        owner=owner,
        evidence=evidence,
        **worded_members(*(own.filled(field=field_label(field)) if field else own for own in sentences)),
    )


def shown_values(key: str, texts: Iterable[str]) -> ShownValues:
    """Text for a field of one value, and a list for the others."""
    listed = tuple(sorted(set(texts)))
    return listed[0] if key in _HOLD_ONE_VALUE and len(listed) == 1 else listed or None

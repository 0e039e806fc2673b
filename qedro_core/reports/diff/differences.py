"""One difference between two documents, and the kinds that there are."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from qedro_core.model.fields import BY_KEY
from qedro_core.model.findings import worded_members
from qedro_core.wording import Message, Text, translatable

Code = Literal[
    "added",
    "removed",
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
ShownValues = str | tuple[str, ...] | None

_LONGEST_SHOWN = 200
_LABELS_OF_SINGLE_VALUES = {
    "domain": translatable("domain"),
    "model": translatable("model"),
    "note": translatable("note"),
    "title": translatable("title"),
    "description": translatable("description"),
    "owner": translatable("owner"),
    "role": translatable("role"),
    "job": translatable("job"),
    "name": translatable("name"),
    "contact": translatable("contact"),
    "address": translatable("address"),
    "dpo": translatable("dpo"),
    "representative": translatable("representative"),
}
_LABELS: dict[str, Text] = {
    **{key: field.label for key, field in BY_KEY.items()},
    **_LABELS_OF_SINGLE_VALUES,
    "earlier_purpose": translatable("earlier purpose"),
    "earlier_legal_basis": translatable("earlier legal basis"),
    "reads": translatable("reads"),
    "writes": translatable("writes"),
    "inputs": translatable("inputs"),
    "latest_inputs": translatable("latest inputs"),
    "model_versions": translatable("model versions"),
    "declarations": translatable("declarations"),
    "jobs": translatable("jobs"),
    "via": translatable("via"),
    "columns": translatable("columns"),
    "withdrawn": translatable("withdrawn declarations"),
    "findings": translatable("findings"),
    "open_items": translatable("open items"),
}


class Difference(Struct, frozen=True, kw_only=True):
    code: Code
    activity: str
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
    code: Code,
    activity: str,
    what: Message,
    *,
    field: str | None = None,
    before: ShownValues = None,
    after: ShownValues = None,
    loses_evidence: bool = False,
    owner: str | None = None,
    evidence: Literal["before", "after"] | None = None,
) -> Difference:
    """`what` may have the blank `{field}`, which gets the field's label."""
    return Difference(
        code=code,
        activity=activity,
        field=field,
        before=before,
        after=after,
        loses_evidence=loses_evidence,
        owner=owner,
        evidence=evidence,
        **worded_members(what.filled(field=label_of(field)) if field else what),
    )


def label_of(key: str) -> Text:
    return _LABELS.get(key) or key.replace("_", " ")


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"


def shown_values(key: str, values: Iterable[str]) -> ShownValues:
    """Text for a field of one value, and a list for the others."""
    listed = tuple(sorted(values))
    single = key in _LABELS_OF_SINGLE_VALUES or (key in BY_KEY and BY_KEY[key].holds_one_value)
    return listed[0] if single and len(listed) == 1 else listed or None

"""Says in one sentence how an approval differs between two records."""

from qedro_core.documents.words.dates import date_of
from qedro_core.record.content.of_json import Json
from qedro_core.reports.diff.differences import Difference, difference
from qedro_core.wording import translatable

APPROVAL_FIELDS = ("approval_state", "approval_by", "approval_on", "approval_due")
_NOW = {
    "approved": translatable("{by} approved it on {on}, and its next review is due on {due}."),
    "changed": translatable("It is no longer approved, as it has changed since {by} approved it on {on}."),
    "overdue": translatable("It is no longer approved, as its review was due on {due}."),
    "none": translatable("Its approval no longer counts."),
}


def approval_change(
    name: str, before: Json | None, after: Json | None, owner: str | None = None
) -> Difference:
    now = after or {}
    days = {key: date_of(now.get(key) or "") or now.get(key) for key in ("on", "due")}
    was, state = (own.get("state", "none") for own in (before or {}, now))
    what = _NOW.get(state, _NOW["none"]).filled(by=now.get("by"), **days)
    if was == state:
        earlier = (before or {}).get("on")
        return difference(
            "changed", name, what, field="approval_on", before=earlier, after=now.get("on"), owner=owner
        )
    return difference("changed", name, what, field="approval_state", before=was, after=state, owner=owner)

"""The text file that `qedro approve` writes. It holds the content that was approved."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import msgspec

from qedro_core.documents.field_shapes import FieldShape
from qedro_core.documents.reviews.entry_names import EntryName, short_digest
from qedro_core.documents.reviews.stored_values import (
    ApprovedValue,
    converted,
    restored_content,
    stored_content,
    yaml_text,
)
from qedro_core.documents.reviews.values import FORMAT, GivenApproval
from qedro_core.documents.shapes import TEXT, TEXTS, Either, Flag, Keys, ListOf, MapOf, Schema, Shape, Then
from qedro_core.documents.syntax import DocumentError, Parsed
from qedro_core.model.content import ContentValue
from qedro_core.model.fields import field_for
from qedro_core.wording import translatable

MARKER = "qedro_approval"


class EntryToApprove(NamedTuple):
    name: EntryName
    content: Sequence[ContentValue]
    settled: Sequence[str]
    """The ids of the answers and decisions that an edit of their cell has settled."""


class _Name(Shape):
    def read(self, node: Parsed, key: str) -> EntryName:
        return converted(node, EntryName)

    def schema(self) -> Schema:
        return {"type": "object"}


_VALUE = Either(
    Then(
        Keys({"value": TEXT, "emitted": Flag(), "held_by": Then(TEXTS, tuple)}, ("value",)),
        lambda members: ApprovedValue(**members),
    ),
    Then(TEXT, ApprovedValue),
)
_REQUIRED = {
    MARKER: TEXT,
    "by": FieldShape(field_for("name")),
    "date": FieldShape(field_for("ended")),
    "entries": MapOf(MapOf(Then(ListOf(_VALUE), tuple))),
}
_SHAPE = Keys({**_REQUIRED, "time": TEXT, "names": MapOf(_Name()), "settled": MapOf(TEXTS)}, tuple(_REQUIRED))


def approval_text(by: str, day: date, time: str, entries: Mapping[str, EntryToApprove]) -> str:
    def written(value: ApprovedValue) -> Any:
        members = {"value": value.value, "emitted": value.emitted, "held_by": list(value.held_by)}
        return {key: member for key, member in members.items() if member} if value.held_by else value.value

    document = {
        MARKER: FORMAT,
        "by": by,
        "date": day,
        "time": time,
        "entries": {
            entry: {
                field: list(map(written, values)) for field, values in stored_content(own.content).items()
            }
            for entry, own in entries.items()
        },
        "names": {entry: msgspec.to_builtins(own.name) for entry, own in entries.items()},
    }
    if settled := {entry: list(own.settled) for entry, own in entries.items() if own.settled}:
        document["settled"] = settled
    return yaml_text(
        "An approval of these entries, with the content that they had. Leave it as it is.", document
    )


def read_approvals(root: Parsed, version: Parsed, place: str) -> list[GivenApproval]:
    if str(version.value) not in map(str, range(1, FORMAT + 1)):
        raise DocumentError(
            version.line, translatable("the approval has a later format: update Qedro to read it")
        )
    document = _SHAPE.read(root, "the document") or {}
    by, day = document["by"].values[0].text, document["date"].values[0].day
    approvals = []
    for entry, kept in document["entries"].items():
        content = restored_content(kept or {})
        purposes = "; ".join(
            value.text for value in content if value.field == "purpose" and not value.held_by
        )
        old_name = EntryName(old_id=entry, purpose=purposes, cells=short_digest(content)[:8])
        approvals.append(
            GivenApproval(
                name=document.get("names", {}).get(entry, old_name),
                by=by,
                on=day,
                time=document.get("time", ""),
                content=content,
                shown_on=day,
                place=place,
                format=int(document[MARKER]),
                settled=tuple(document.get("settled", {}).get(entry) or ()),
            )
        )
    return approvals

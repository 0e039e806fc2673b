"""The text file that `qedro approve` writes. It holds the content that was approved."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from qedro_core.documents.field_shapes import FieldShape
from qedro_core.documents.reviews.first_format import FIRST_FORMAT
from qedro_core.documents.reviews.stored_values import ApprovedValue, restored_content, stored_content
from qedro_core.documents.reviews.values import GivenApproval
from qedro_core.documents.shapes import TEXT, TEXTS, Either, Flag, Keys, ListOf, MapOf, Shape, Then, load
from qedro_core.documents.syntax import DocumentError, Node
from qedro_core.model.content import ContentValue
from qedro_core.model.fields import field_for

SUFFIXES = (".yaml", ".yml")
_FORMAT, _VERSION = "qedro_approval", "2"
_VALUE = Either(
    Then(
        Keys({"value": TEXT, "emitted": Flag(), "held_by": Then(TEXTS, tuple)}, ("value",)),
        lambda members: ApprovedValue(**members),
    ),
    Then(TEXT, ApprovedValue),
)
_MEMBERS = {
    _FORMAT: TEXT,
    "by": FieldShape(field_for("name")),
    "date": FieldShape(field_for("ended")),
    "entries": MapOf(MapOf(Then(ListOf(_VALUE), tuple))),
}


def approval_text(by: str, day: date, contents: Mapping[str, Iterable[ContentValue]]) -> str:
    import yaml

    def written(value: ApprovedValue) -> Any:
        members = {"value": value.value, "emitted": value.emitted, "held_by": list(value.held_by)}
        return {key: member for key, member in members.items() if member} if value.held_by else value.value

    entries = {
        entry: {field: list(map(written, values)) for field, values in stored_content(content).items()}
        for entry, content in contents.items()
    }
    document = {_FORMAT: int(_VERSION), "by": by, "date": day, "entries": entries}
    return (
        "# An approval of these entries, with the content that they had. Leave it as it is.\n"
        "# The name is what somebody typed. It is not authenticated.\n"
    ) + yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=1 << 20)


def read_approvals(path: Path, name: str) -> list[GivenApproval]:
    document = load(path, _shape)
    by, day = document["by"].values[0].text, document["date"].values[0].day
    return [
        GivenApproval(entry, by, day, restored_content(content or {}), day, name, int(document[_FORMAT]))
        for entry, content in document["entries"].items()
    ]


def _shape(root: Node) -> Shape:
    version = root.value.get(_FORMAT) if isinstance(root.value, dict) else None
    if version is None:
        raise DocumentError(
            0, "this is no approval from `qedro approve`: move it out of the folder of reviews"
        )
    if version.value not in (str(FIRST_FORMAT), _VERSION):
        raise DocumentError(version.line, "the approval has a later format: update Qedro to read it")
    return Keys(_MEMBERS, required=tuple(_MEMBERS))

"""The text file that `qedro decide` writes. It holds what was decided, and what the person saw."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from qedro_core.documents.reviews.entry_names import EntryName
from qedro_core.documents.reviews.stored_values import StoredValue, converted, restored, yaml_text
from qedro_core.documents.syntax import DocumentError, Parsed
from qedro_core.model.values import Value
from qedro_core.wording import translatable

MARKER, _VERSION = "qedro_decisions", 1

DecisionAction = Literal[
    "set", "add", "join", "same", "check", "keep", "approve", "explain", "note", "reject", "withdraw", "ask",
    "tie",
]  # fmt: skip
"""
- `set` gives `field` the `values`.
- `add` makes an entry of the `fields`.
- `join` gives the entry the jobs of the purpose `subject`.
- `same` says that the rows whose names it `settles` are now the entry.
- `check` says that the text `subject` is fine as it stands.
- `keep` makes `subject` a recipient or a system of its own, although nothing more is known of it.
- `approve` approves the `values` as the general security measures of the controller `subject`.
- `explain` says why the open item or finding `code`, which names the `values`, needs no action.
- `note` and `reject` settle a proposal, and change no value.
- `withdraw` takes back what it `replaces`.
- `ask` notes that the owner `subject` was sent the workbooks whose names are its `values`.
- `tie` says why the role `subject` may read the tables that were `seen`. Its `code` is `entry`, `recipient`,
  `administrator` or `reason`.
"""


class AnswerTaken(Struct, frozen=True, omit_defaults=True):
    """Whose answer a decision is about."""

    place: str
    by: str | None = None
    on: date | None = None


class Decision(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str = ""
    """One decision about many rows is stored once for each, under one id."""
    action: DecisionAction
    about: Literal["entry", "dataset", "controller", "recipient", "system", "record"] = "record"
    entry: EntryName | None = None
    subject: str = ""
    field: str = ""
    code: str = ""
    values: tuple[StoredValue, ...] = ()
    fields: dict[str, tuple[StoredValue, ...]] = {}
    seen: tuple[StoredValue, ...] = ()
    """For `set`, what the documents said. For `explain`, what the item or the finding was about."""
    dropped: tuple[StoredValue, ...] = ()
    """The values of rules and declared activities that it corrects."""
    denied: tuple[StoredValue, ...] = ()
    """The values of systems that it contradicts. They stay in the record."""
    answer: AnswerTaken | None = None
    is_own_wording: bool = False
    settles: tuple[str, ...] = ()
    """The keys of proposals, which stay the same whatever the record says."""
    replaces: tuple[str, ...] = ()
    """The earlier decisions on the same matter that the person knew of."""
    reason: str = ""
    due: date | None = None
    # These are said once for the whole file.
    by: str = ""
    on: date = date.min
    time: datetime | None = None
    place: str = ""

    def opened(self, member: Literal["values", "seen", "dropped", "denied"]) -> tuple[Value, ...]:
        return restored(self.field, getattr(self, member))


class _File(Struct, forbid_unknown_fields=True, rename={"on": "date"}):
    qedro_decisions: int
    by: str
    on: date
    time: datetime
    decisions: list[Decision]


def decisions_text(by: str, day: date, time: datetime, decisions: Sequence[Decision]) -> str:
    document: Any = msgspec.to_builtins(_File(_VERSION, by, day, time, list(decisions)), builtin_types=[date])
    return yaml_text("Decisions, with what the person saw. Leave this file as it is.", document)


def read_decisions(root: Parsed, version: Parsed, name: str) -> list[Decision]:
    if version.value != str(_VERSION):
        raise DocumentError(
            version.line, translatable("the decisions have a later format: update Qedro to read them")
        )
    file = converted(root, _File)
    for decision in file.decisions:
        try:
            restored(decision.field, (*decision.values, *decision.dropped, *decision.denied))
            restored(decision.field, decision.seen if decision.action == "set" else ())
            for key, values in decision.fields.items():
                restored(key, values)
            is_whole = decision.id and (decision.entry or decision.about != "entry") and file.time.tzinfo
        except KeyError:
            is_whole = False
        if not is_whole:
            raise DocumentError(
                0,
                translatable("the decision '{id}' is not whole: put the file back as it was", id=decision.id),
            )
    return [replace(own, by=file.by, on=file.on, time=file.time, place=name) for own in file.decisions]

"""Brings a saved record, of any view, or a register into one shape that can be compared."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from qedro_core.documents.registers.register import COLUMN_FIELDS, NotRead, Register
from qedro_core.documents.values import value_of
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import says_none
from qedro_core.documents.words.periods import period
from qedro_core.errors import UsageError
from qedro_core.model.fields import fields
from qedro_core.model.origins import Origin
from qedro_core.model.statements import Statements
from qedro_core.model.times import moment, parse_time
from qedro_core.model.values import NONE, Value
from qedro_core.record.directory import NO_PURPOSE_ID
from qedro_core.record.retention import CATEGORY_KEYS
from qedro_core.record.scope import Span
from qedro_core.reports.base import GENERATOR
from qedro_core.reports.purposes.copy_contents import is_a_copy
from qedro_core.reports.views import BY_ENTRY
from qedro_core.wording import Message

Values = dict[str, Origin]
"""Each value of a field, with its origin."""

CONTROLLER = "controller"


def has_evidence(values: Values) -> bool:
    return any(origin.is_evidence for origin in values.values())


@dataclass
class ComparedEntry:
    """An activity, a purpose, the controller or a register's row, reduced to what can be compared."""

    name: str
    id: str = ""
    values: dict[str, Values] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    shares: dict[str, tuple[int, int]] = field(default_factory=dict)
    """How many runs gave a kind of evidence, and of how many."""
    by_dataset: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    """For each classification key, which dataset has which value."""
    pairs: set[tuple[str, str]] = field(default_factory=set)
    via: str | None = None
    ran: bool = False
    owner: str | None = None
    job: str | None = None
    unread: dict[str, Message] = field(default_factory=dict)
    latest_model: str | None = None
    by_job: dict[str, dict[str, set[str]]] = field(default_factory=dict)
    """For a purpose: the legal bases, reads and writes of each of its jobs."""
    saved: Mapping[str, Any] = field(default_factory=dict)
    statements: Statements = field(default_factory=Statements)
    """Those of a row."""
    emitted: dict[str, list[Value]] = field(default_factory=dict)
    """The special categories and periods that jobs still send."""

    @property
    def datasets(self) -> set[str]:
        return {*self.values.get("reads", ()), *self.values.get("writes", ())}

    def add(self, key: str, values: Iterable[str | None], origin: Origin) -> None:
        for value in filter(None, values):
            if not isinstance(value, str):
                raise TypeError(f"{key} is not text")
            known = self.values.setdefault(key, {})
            if value not in known or origin.strength > known[value].strength:
                known[value] = origin


@dataclass
class Side:
    """One of the two documents."""

    name: str
    kind: Literal["record", "register"]
    entries: list[ComparedEntry]
    view: str | None = None
    complete: bool | None = None
    source: str | None = None
    window: Span | None = None
    controller: ComparedEntry = field(default_factory=lambda: ComparedEntry(CONTROLLER))
    not_read: tuple[NotRead, ...] = ()
    follows_from_events: bool | None = None
    vocabulary: Vocabulary | None = None
    """For a register, the one that its words are read by."""
    saved: Mapping[str, Any] = field(default_factory=dict)


def check_header(name: str, saved: Any) -> dict[str, Any]:
    header = saved.get("qedro") if isinstance(saved, dict) else None
    if not isinstance(header, dict):
        raise UsageError(f"{name} is not a JSON report: write one with --out FILE.json")
    if header.get("generator") != GENERATOR:
        raise UsageError(f"{name} was written by another program: write it again with this `qedro`")
    if header.get("schema") != 1:
        raise UsageError(
            f"{name} has schema {header.get('schema')}, and this version reads schema 1: upgrade Qedro"
        )
    return header


def record_side(name: str, saved: dict[str, Any]) -> Side:
    header = check_header(name, saved)
    if header.get("projection") != "ropa":
        raise UsageError(
            f"{name} is a report of `qedro {header.get('projection')}`, not a record from `qedro ropa`"
        )
    view = header.get("view")
    try:
        if view in BY_ENTRY:
            entries = [_purpose(entry) for entry in saved["purposes"]]
        elif view in ("art30", "deployer"):
            entries = [
                _activity(activity) for activity in saved["activities" if view == "art30" else "use_cases"]
            ]
            entries += map(_activity, saved["declared"])
        else:
            raise UsageError(f"{name} has the view '{view}', which cannot be compared: use --view purposes")
        scope, controller = saved["scope"], ComparedEntry(CONTROLLER)
        for key, value in saved["controller"].items():
            controller.add(key, value if isinstance(value, list) else [value], Origin.DECLARED)
        window = Span(*(_time(scope["window"].get(end)) for end in ("since", "until")))
        return Side(
            name=name,
            kind="record",
            entries=entries,
            view=view,
            complete=saved["complete"] is True,
            source=None if is_a_copy(saved) else str(scope["source"]),
            window=window,
            controller=controller,
            saved=saved,
        )
    except KeyError as error:
        raise UsageError(f"{name} is not a whole record: {error} is missing") from None
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"{name} is not a whole record: a value has the wrong type ({error})") from None


def _time(text: str | None) -> datetime | None:
    return moment(parse_time(text)[0]) if text else None


def _list(saved: Mapping[str, Any], key: str) -> list[Any]:
    listed = saved.get(key) or []
    if not isinstance(listed, list):
        raise TypeError(f"{key} is not a list")
    return listed


def _common(name: object, saved: Mapping[str, Any]) -> ComparedEntry:
    if not isinstance(name, str):
        raise TypeError("a name is not text")
    entry = ComparedEntry(name, str(saved.get("id") or ""), saved=saved)
    for label in _list(saved, "classification"):
        entry.add(str(label["key"]), [label["value"]], Origin(label["provenance"]))
        value = f"{label['value']} (withdrawn)" if label.get("withdrawn") else label["value"]
        entry.add(
            "columns", (f"{column} ({label['value']})" for column in _list(label, "columns")), Origin.FACET
        )
        datasets = (*_list(label, "reads"), *_list(label, "writes"))
        entry.by_dataset.setdefault(label["key"], set()).update((str(dataset), value) for dataset in datasets)
    for statement in fields("stated"):
        texts = _list(saved.get(statement.key) or {}, "values")
        # An older version kept "keine" as it was written.
        none = len(texts) == 1 and says_none(texts[0])
        entry.add(statement.key, [NONE] if none else texts, Origin.DECLARED)
    entry.emitted = _emitted(saved)
    if saved.get("runs_expected_to_declare"):
        entry.shares["declarations"] = int(saved["runs_declared"]), int(saved["runs_expected_to_declare"])
    return entry


def _emitted(saved: Mapping[str, Any]) -> dict[str, list[Value]]:
    labels = _list(saved, "classification")
    sent = [label for label in labels if label["provenance"] == Origin.FACET and not label.get("withdrawn")]

    def datasets(label: Mapping[str, Any]) -> set[str]:
        return {*_list(label, "reads"), *_list(label, "writes")}

    # An entry lists its periods by category. An activity has only the datasets that they share.
    periods = [
        (kept["period"], kept["category"] or "")
        for kept in _list(saved, "retention")
        if kept["provenance"] == Origin.FACET
    ]
    for label in (label for label in sent if label["key"] == "retention" and "retention" not in saved):
        categories = [
            other["value"]
            for other in labels
            if other["key"] in CATEGORY_KEYS and datasets(other) & datasets(label)
        ]
        periods += ((label["value"], category) for category in categories or [""])
    return {
        "special_category": [Value(label["value"]) for label in sent if label["key"] == "special_category"],
        "retention": [value_of("retention", text, category) for text, category in periods],
    }


def _activity(saved: Mapping[str, Any]) -> ComparedEntry:
    entry = _common(saved.get("job") or saved["name"], saved)
    entry.aliases = tuple(map(str, _list(saved, "emitted_as")))
    pairs = _list(saved, "declarations")
    for claim in fields("claim"):
        latest = saved[claim.key]
        entry.add(claim.key, [latest["value"]], Origin(latest["provenance"]))
        others = {pair[claim.key] for pair in pairs[:-1]} - {latest["value"]}
        entry.add(f"earlier_{claim.key}", sorted(filter(None, others)), Origin.FACET)
    for key in ("reads", "writes"):
        entry.add(key, _list(saved, key), Origin.FACET)
    entry.add(
        "latest_inputs",
        _list(saved.get("latest_run") or {}, "reads") if "reads" not in saved else (),
        Origin.FACET,
    )
    entry.add("inputs", _list(saved, "inputs"), Origin.DECLARED)
    for key in ("domain", "model", "note"):
        entry.add(key, [saved.get(key)], Origin.DECLARED)
    versions = [use["version"] for use in _list(saved, "model_versions")]
    entry.add("model_versions", versions, Origin.FACET)
    ended = (pair for pair in pairs if pair.get("ended"))
    entry.add("withdrawn", (f"{pair['purpose']} / {pair['legal_basis']}" for pair in ended), Origin.FACET)
    entry.ran = bool(saved.get("runs"))
    entry.via = saved["purpose"].get("via") and str(saved["purpose"]["via"])
    entry.pairs = {
        (pair["purpose"], pair["legal_basis"]) for pair in pairs if pair["purpose"] and pair["legal_basis"]
    }
    if versions:
        runs = int(saved["runs"])
        entry.latest_model = versions[-1]
        entry.shares["model_versions"] = runs - int(saved["runs_without_model_version"]), runs
    return entry


def _purpose(saved: Mapping[str, Any]) -> ComparedEntry:
    entry = _common(saved.get("id") or saved["purpose"] or NO_PURPOSE_ID, saved)
    entry.owner = saved.get("owner")
    entry.values.pop("retention", None)
    entry.by_dataset.pop("retention", None)
    for key in ("title", "description", "owner", "role"):
        entry.add(key, [saved.get(key)], Origin.DECLARED)
    for origin in _list(saved, "provenance"):
        entry.add("purpose", [saved["purpose"]], Origin(origin))
    for claim in _list(saved, "legal_basis"):
        entry.add("legal_basis", [claim["value"]], Origin(claim["provenance"]))
    for item in _list(saved, "retention"):
        entry.add(
            "retention",
            [item["period"] and f"{item['category'] or 'any'}: {period(item['period']) or item['period']}"],
            Origin(item["provenance"]),
        )
    for item in _list(saved, "evidence"):
        # A job's place under a purpose is evidence only while it emits its purpose and its legal basis.
        origins = item["provenance"], item["legal_basis"]["provenance"]
        entry.add("jobs", [item["job"]], min(map(Origin, origins), key=lambda origin: origin.is_evidence))
        of_job = entry.by_job.setdefault(item["job"], {"legal_basis": set(), "reads": set(), "writes": set()})
        of_job["legal_basis"].update(filter(None, [item["legal_basis"]["value"]]))
        of_job |= {key: set(map(str, values)) for key, values in (item.get("stated") or {}).items()}
        for key in ("reads", "writes"):
            entry.add(key, _list(item, key), Origin.FACET)
            of_job[key].update(_list(item, key))
    entry.add("jobs", _list(saved, "declared_activities"), Origin.DECLARED)
    entry.aliases = (*entry.values.get("jobs", ()), *entry.values.get("title", ()))
    entry.ran = any(job["runs"] for job in _list(saved, "evidence"))
    return entry


def register_side(name: str, register: Register, vocabulary: Vocabulary) -> Side:
    for column in register.columns:
        # A gate must not stay open because a column was silently not compared.
        if guess := register.likely_field(column):
            raise UsageError(f"{name}: unknown heading '{column.heading}'. Did you mean '{guess}'?")
    entries = []
    for row in register.rows:
        # The other keys are headings of further information, which is not compared.
        entry = ComparedEntry(
            row.id, unread={key: why for key, why in row.unread.items() if key in COLUMN_FIELDS}
        )
        entry.statements = row.statements
        for found in row.statements:
            entry.add(found.field, [str(found.value)], Origin.DECLARED)
        entry.owner, entry.job = (next(iter(entry.values.get(key, ())), None) for key in ("owner", "job"))
        entries.append(entry)
    return Side(name, "register", entries, not_read=register.not_read, vocabulary=vocabulary)

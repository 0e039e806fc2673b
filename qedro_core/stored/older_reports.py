"""Lifts a JSON report that an earlier release wrote to today's form. Nothing else knows those forms.

The English sentences that are read here are those of the earlier releases, and so no longer change.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from qedro_core.documents.registers.headings import is_one_of
from qedro_core.documents.words.answers import says_none
from qedro_core.model.identity import Name, job_id
from qedro_core.model.values import NONE
from qedro_core.record.content.of_json import LISTS_OF_ENTRIES, Json, is_statement
from qedro_core.record.directory import NO_PURPOSE_ID

_RUNS = re.compile(r" in ([\d,]+) of ([\d,]+) runs?\.")
_MORE = re.compile(r": ([\d,]+) more of the same kind")
_COUNTS_RUNS = {"undeclared-runs": "declared", "no-model-version": "missing"}
_IN_EVERY_SEAL = {
    *("legitimate_interest", "art9_condition", "art10_basis", "recipients", "transfers"),
    *("security_measures", "joint_controllers", "on_behalf_of", "dpia"),
}
"""The stated fields that the first release with seals had. A sealed record that lacks one has lost it."""
KEYED_BY_CONTENT = frozenset(
    (
        *("meanings", "entries", "further", "stated", "controllers", "dpia_criteria", "remarks", "decided"),
        *("values", "parameters", "spellings", "problems", "environments_left_out"),
    )
)
"""The keys inside these members are a record's content, and no fields that a release may lack."""

_KeyPath = tuple[str, ...]


def lifted(saved: Any) -> Any:
    """What is no whole report is left as it is, for its reader to refuse."""
    with suppress(AttributeError, KeyError, TypeError):
        lists = LISTS_OF_ENTRIES.get(saved["qedro"].get("view"), ())
        today = {key: list(map(_entry, saved[key])) for key in lists if key in saved}
        if "ended" in lists:
            today.setdefault("ended", [])
        return saved | today | {"findings": list(map(_finding, saved["findings"]))}
    return saved


def _finding(finding: Json) -> Json:
    """Some values stood only inside the sentence."""
    message, found = finding.get("message", ""), dict[str, object]()
    if (key := _COUNTS_RUNS.get(finding["code"])) and (runs := _RUNS.search(message)):
        has_mended = "Only early runs" in message
        found = {key: _number(runs[1]), "count": _number(runs[2]), "latest_run_lacks": not has_mended}
        found |= {"since": ""} if has_mended else {}
    elif more := _MORE.search(message):
        found = {"problems": _number(more[1])}
    elif "parameters" not in finding and message.startswith(f"{finding['subject']}: "):
        found = {"problem": message.removeprefix(finding["subject"])}
    return {**finding, "parameters": found | finding.get("parameters", {})} if found else finding


def _number(text: str) -> int:
    return int(text.replace(",", "") or 0)


def _entry(entry: Json) -> Json:
    """0.1.0 gave no ids, and kept "keine" as it was written."""
    if "id" in entry:
        return entry
    if "job" in entry:
        name = job_id(
            Name(entry["namespace"], entry["name"]) if "name" in entry else Name.parse(entry["job"])
        )
    else:
        name = f"declared:{entry['name']}" if "name" in entry else entry["purpose"] or NO_PURPOSE_ID
    nones = {
        key: {**own, "values": [NONE]}
        for key, own in entry.items()
        if is_statement(own) and len(own["values"]) == 1 and says_none(own["values"][0], key)
    }
    return {"id": name, **entry, **nones}


def without_later_fields(rebuilt: Json, sealed: Json) -> Json:
    """A record that was built again, without the stated fields that the sealing release did not have.

    Unlike `with_shared_keys`, this lets nobody hide a value by taking its key out of a seal.
    """
    lists = LISTS_OF_ENTRIES[rebuilt["qedro"]["view"]]
    known = _IN_EVERY_SEAL | {
        key for name in lists for entry in sealed[name] for key in entry if is_statement(entry[key])
    }

    def kept(entry: Json) -> Json:
        return {key: own for key, own in entry.items() if key in known or not is_statement(own)}

    return {**rebuilt, **{name: list(map(kept, rebuilt[name])) for name in lists}}


def with_shared_keys(before: Json, after: Json) -> tuple[Json, Json]:
    """Both records, without the keys that only one has, as another release wrote it."""
    keys: list[dict[_KeyPath, set[str]]] = [defaultdict(set), defaultdict(set)]
    for record, found in zip((before, after), keys, strict=True):
        _collect_keys(record, (), found)
    lacking = {path: keys[0][path] ^ keys[1][path] for path in keys[0].keys() & keys[1].keys()}
    if not any(lacking.values()):
        return before, after
    before, after = _without_systems_of(after, before), _without_systems_of(before, after)
    return _without(before, (), lacking), _without(after, (), lacking)


def _without_systems_of(later: Json, record: Json) -> Json:
    """0.2.0 carried a column of software as further information. That it is now a field is no change."""
    entries = (entry for name in ("purposes", "ended") for entry in later.get(name, ()))
    if not any("systems" in entry for entry in entries):
        return record

    def kept(entry: Json) -> Json:
        if "systems" in entry or "further" not in entry:
            return entry
        further = entry["further"].items()
        return {
            **entry,
            "further": {key: own for key, own in further if not is_one_of(key, "detail_columns", "systems")},
        }

    return {
        **record,
        **{name: list(map(kept, record[name])) for name in ("purposes", "ended") if name in record},
    }


def _collect_keys(value: Any, path: _KeyPath, found: dict[_KeyPath, set[str]]) -> None:
    if isinstance(value, dict):
        found[path].update(value)
        for key, member in value.items():
            if isinstance(member, dict | list) and key not in KEYED_BY_CONTENT:
                _collect_keys(member, (*path, key), found)
    elif value and isinstance(value, list) and isinstance(value[0], dict):
        for item in value:
            _collect_keys(item, path, found)


def _without(value: Any, path: _KeyPath, lacking: Mapping[_KeyPath, set[str]]) -> Any:
    if path not in lacking:
        return value
    if isinstance(value, list):
        return [_without(item, path, lacking) for item in value]
    if isinstance(value, dict):
        kept = (key for key in value if key not in lacking[path])
        return {key: _without(value[key], (*path, key), lacking) for key in kept}
    return value

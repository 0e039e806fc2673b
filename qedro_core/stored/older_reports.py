"""Lifts a JSON report that an earlier release wrote to today's form.

Those releases gave some facts only inside their English sentences, which no longer change.
"""

import re
from typing import Any

from qedro_core.record.content.of_json import Json, is_statement

_RUNS = re.compile(r" in ([\d,]+) of ([\d,]+) runs?\.")
_MORE = re.compile(r": ([\d,]+) more of the same kind")
_COUNTS_RUNS = {"undeclared-runs": "declared", "no-model-version": "missing"}
_IN_EVERY_SEAL = {
    *("legitimate_interest", "art9_condition", "art10_basis", "recipients", "transfers"),
    *("security_measures", "joint_controllers", "on_behalf_of", "dpia"),
}
"""The stated fields that the first release with seals had. A sealed record that lacks one has lost it."""


def lifted(saved: Any) -> Any:
    """What is no report is left as it is, for its reader to refuse."""
    if not (isinstance(saved, dict) and isinstance(saved.get("findings"), list)):
        return saved
    return saved | {"findings": list(map(_finding, saved["findings"]))}


def without_later_fields(rebuilt: Json, sealed: Json) -> Json:
    """A record that was built again, without the stated fields that the sealing release did not have."""
    lists = [key for key in ("purposes", "ended", "activities", "declared") if key in rebuilt]
    known = {key for name in lists for entry in sealed[name] for key in entry if is_statement(entry[key])}

    def kept(entry: Json) -> Json:
        return {
            key: own for key, own in entry.items() if key in known | _IN_EVERY_SEAL or not is_statement(own)
        }

    return {**rebuilt, **{name: list(map(kept, rebuilt[name])) for name in lists}}


def _finding(finding: Any) -> Any:
    if not (isinstance(finding, dict) and isinstance(parameters := finding.get("parameters", {}), dict)):
        return finding
    message, found = str(finding.get("message", "")), dict[str, object]()
    if (key := _COUNTS_RUNS.get(str(finding.get("code")))) and (runs := _RUNS.search(message)):
        has_mended = "Only early runs" in message
        found = {key: _number(runs[1]), "count": _number(runs[2]), "latest_run_lacks": not has_mended}
        found |= {"since": ""} if has_mended else {}
    elif more := _MORE.search(message):
        found = {"problems": _number(more[1])}
    return finding | {"parameters": found | parameters} if found else finding


def _number(text: str) -> int:
    return int(text.replace(",", "") or 0)

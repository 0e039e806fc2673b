"""Finds faulty declarations in a manifest, before anything runs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from warnings import warn

from qedro_core import QedroError, __version__, is_purpose
from qedro_dbt import trial
from qedro_dbt.exposures import misread_keys
from qedro_dbt.macros import Macros
from qedro_dbt.manifests import Parsed, read_manifest
from qedro_dbt.problems import Problem
from qedro_dbt.releases import outdated
from qedro_dbt.shapes import Node

UNDECLARED = "no purpose and no legal_basis"
HALF_DECLARED = ("no purpose", "no legal_basis")

_MOST_FOLDERS = 15
_PAIR_TO_FILL_IN = "+meta: {processing: {purpose: TODO, legal_basis: TODO}}"


def check(parsed: Parsed, config: str | None) -> list[Problem]:
    art30, nodes = parsed.macros, parsed.nodes
    faults = sorted(
        dict.fromkeys(
            [*art30.faults(parsed.activities, nodes), *_placeholders(parsed), *_misread_exposures(parsed)]
        ),
        key=lambda fault: fault[0],
    )
    warnings = [
        *art30.unknown_dependencies([*parsed.activities, *parsed.manifest.exposures], nodes),
        *_lost_classifications(parsed, config),
        *_residencies_without_transfer(parsed),
    ]
    folders = _folders(nodes[key] for key, _ in warnings) | _folders(nodes[key] for key, _ in faults)

    def problem(key: str, fault: str, *, is_warning: bool) -> Problem:
        node, folder = nodes[key], folders[key]
        # A node's own `processing`, even an empty one, beats its folder's.
        follows_folder = fault == UNDECLARED and "processing" not in art30.meta_of(node)[0]
        return Problem(
            subject=key,
            fault=fault,
            line=f"{art30.id_and_files(node)}: {fault}",
            group=folder.path,
            name=node["name"],
            fix=f"in dbt_project.yml, under {' > '.join(folder.keys)}, add  {_PAIR_TO_FILL_IN}"
            if follows_folder
            else "",
            milder_than=UNDECLARED if fault in HALF_DECLARED else "",
            is_warning=is_warning,
        )

    return [
        *_outdated_package(parsed),
        *(problem(key, fault, is_warning=False) for key, fault in faults),
        *(problem(key, fault, is_warning=True) for key, fault in warnings),
    ]


def activity_nodes(location: Path) -> list[Node]:
    """The models, seeds and snapshots of a project folder or a manifest, apart from ephemeral models."""
    return list(read_manifest(location).activities.values())


def pair_faults(node: Mapping[str, Any], bases: list[str]) -> list[str] | None:
    """The faults in a node's purpose and legal basis, or None if its `meta` makes no attempt at either."""
    art30 = _macros()
    faults: list[str] = art30.pair_faults(art30.meta_of(node)[0], bases, {})
    return None if faults == [UNDECLARED] else faults


def given_halves(node: Mapping[str, Any]) -> Mapping[str, object]:
    """The purpose and the legal basis in a node's `meta`, as far as it has them."""
    meta = {"meta": node.get("meta"), "config": {"meta": (node.get("config") or {}).get("meta")}}
    # The models of a folder have the same `meta`, which is then read once.
    return _halves_in(json.dumps(meta, default=str, skipkeys=True))


@cache
def _halves_in(node: str) -> Mapping[str, object]:
    art30 = _macros()
    return dict(art30.given_halves(art30.written_pair(art30.meta_of(json.loads(node))[0])))


def purpose_of(node: Mapping[str, Any]) -> str | None:
    purpose = given_halves(node).get("purpose")
    return purpose if isinstance(purpose, str) else None


def placeholder_fault(purpose: str) -> str:
    return str(_macros().placeholder_fault(purpose))


@cache
def _macros() -> Macros:
    return Macros({}, {})


def _outdated_package(parsed: Parsed) -> Iterator[Problem]:
    macro = parsed.manifest.macros.get("macro.art30.producer")
    if old := macro and outdated(macro.macro_sql):
        fault = f"{old.name} is older than Qedro {__version__}"
        line = f"{fault}. {old.omits} {old.advice}"
        yield Problem(subject="art30", fault=fault, line=line, group="art30", name="art30", is_warning=True)


def _placeholders(parsed: Parsed) -> list[tuple[str, str]]:
    purposes = {key: purpose for key, node in parsed.activities.items() if (purpose := purpose_of(node))}
    return [(key, placeholder_fault(text)) for key, text in purposes.items() if not is_purpose(text)]


def _misread_exposures(parsed: Parsed) -> Iterator[tuple[str, str]]:
    for key, exposure in parsed.manifest.exposures.items():
        for misread in misread_keys(parsed.macros.exposure_entry(exposure)):
            yield key, f"{misread} is true or false to YAML; put the value in quotes"


def _residencies_without_transfer(parsed: Parsed) -> Iterator[tuple[str, str]]:
    for key, exposure in sorted(parsed.manifest.exposures.items()):
        entry = parsed.macros.exposure_entry(exposure)
        if "residency" in entry and "transfer" not in entry:
            advice = "add transfer: {country: ..., safeguard: ...}, or transfer: none"
            yield key, f"residency {entry['residency']!r} does not say whether there is a transfer; {advice}"


def _lost_classifications(parsed: Parsed, config: str | None) -> Iterator[tuple[str, str]]:
    """The values on each ephemeral model, unless every table that is built from it has them too."""
    ephemeral = {
        key: node
        for key, node in sorted(parsed.manifest.nodes.items())
        if node["config"].get("materialized") == "ephemeral"
    }
    if not ephemeral:
        return
    users: dict[str, set[str]] = defaultdict(set)
    for key, node in parsed.activities.items():
        waiting = list(node.get("depends_on", {}).get("nodes", ()))
        while waiting:
            if (parent := waiting.pop()) in ephemeral and key not in users[parent]:
                users[parent].add(key)
                waiting += ephemeral[parent].get("depends_on", {}).get("nodes", ())
    # The record is asked, as the vocabulary and the config's `tags:` decide what classifies.
    involved = {key: parsed.nodes[key] for key in set(ephemeral).union(*users.values())}
    try:
        labels = trial.classifications(involved, "check", trial.config_for(config, parsed.project))
    except QedroError as error:
        if config is not None:
            raise
        # A config that nobody asked for serves only these warnings, and must not stop the check.
        warn(f"the config is left out of the check: {error}", stacklevel=1)
        with trial.empty_config() as empty:
            labels = trial.classifications(involved, "check", empty)
    values = {
        key: {(label.key, label.value, label.column or "") for label in own if _is_from_a_tag(label)}
        for key, own in labels.items()
    }
    for key in ephemeral:
        kept = [{value[:2] for value in values[user]} for user in users[key]]
        for term, value, column in sorted(values[key]):
            if not kept or not all((term, value) in of_user for of_user in kept):
                place = f"column {column!r}: " if column else ""
                advice = "classify the models that use it"
                yield key, f"{place}{term} {value!r} has no effect on an ephemeral model; {advice}"


def _is_from_a_tag(label: Any) -> bool:
    return bool(label.provenance == "facet" or label.tag)


class _Folder(NamedTuple):
    path: str
    keys: tuple[str, ...]
    """What leads to it in `dbt_project.yml`."""


def _folders(nodes: Iterable[Node]) -> dict[str, _Folder]:
    """Each node's own folder, or one further up where that would give too many to read."""
    by_id = {node["unique_id"]: node for node in nodes}
    folders: dict[str, _Folder] = {}
    for depth in range(max((len(node.get("fqn", ())) for node in by_id.values()), default=0) + 1, 0, -1):
        folders = {key: _folder(node, depth) for key, node in by_id.items()}
        if len(set(folders.values())) <= _MOST_FOLDERS:
            break
    return folders


def _folder(node: Node, depth: int) -> _Folder:
    parts = PurePosixPath(node["original_file_path"].replace("\\", "/")).parent.parts
    # After the package, dbt's full name lists the folders below `models/`, and then the node.
    names = tuple(node.get("fqn", ())[1:-1])
    below = next((size for size in range(len(names), 0, -1) if parts[-size:] == names[:size]), 0)
    kept = min(below, depth)
    path = "/".join(parts[: len(parts) - below + kept])
    return _Folder(f"{path}/", (f"{node['resource_type']}s", node["package_name"], *names[:kept]))

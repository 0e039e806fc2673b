"""What the record would say about one version of a project."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import qedro_core
from qedro_dbt import trial
from qedro_dbt.exposures import KEYS, as_text
from qedro_dbt.manifests import Parsed


class Value(NamedTuple):
    """One value of a table's classification."""

    key: str
    value: str
    column: str

    def __str__(self) -> str:
        return f"{self.key}: {self.value}" + (f" ({self.column})" if self.column else "")


@dataclass(frozen=True)
class Table:
    """A model, seed, snapshot or source. A source has only a classification."""

    classification: frozenset[Value]
    is_source: bool = False
    purpose: str | None = None
    legal_basis: str | None = None
    reads: frozenset[str] = frozenset()
    writes_file: bool = False


@dataclass(frozen=True)
class Exposure:
    stated: Mapping[str, str | None]
    """Its recipient, transfer and residency."""
    reads: frozenset[str]


@dataclass(frozen=True)
class Version:
    """Tables and exposures are listed by dbt's unique id."""

    tables: dict[str, Table]
    exposures: dict[str, Exposure]
    entries: dict[str, Any] | None
    """The entries of the view by purpose, by id. None if the config has no `reviews:`."""
    unused_rules: frozenset[str]


def version_of(
    parsed: Parsed, nodes: Mapping[str, Any], namespace: str, config: str | Path | None
) -> Version:
    """`nodes` are those of `parsed`, under the names that both versions share."""
    art30 = parsed.macros
    events = trial.events_of(parsed.activities, nodes, namespace)
    evidence = trial.evidence_of(events)
    record = qedro_core.ropa(evidence, config=config)
    labels = {name: dataset for dataset in record.datasets for name in (*dataset.aliases, dataset.dataset)}
    written = {activity.name: activity for activity in record.activities}

    def classification(names: list[str]) -> frozenset[Value]:
        return frozenset(
            Value(label.key, label.value, label.column or "")
            for name in names
            for label in (labels[name].classification if name in labels else ())
        )

    def reads(node: Mapping[str, Any]) -> frozenset[str]:
        return frozenset(parent["unique_id"] for parent in art30.read_nodes(node, nodes))

    tables = {}
    for event in events:
        key = event["job"]["name"]
        activity, sent = written.get(key), event["job"]["facets"].get("processing", {})
        # The record has a value where the node sends none and a job rule stands in.
        purpose, basis = (
            str(sent[half]).strip() if half in sent else getattr(activity, half).value if activity else None
            for half in ("purpose", "legal_basis")
        )
        outputs = [f"{output['namespace']}/{output['name']}" for output in event["outputs"]]
        tables[key] = Table(
            classification([*outputs, *(activity.writes if activity else ())]),
            purpose=purpose,
            legal_basis=basis,
            reads=reads(nodes[key]),
            writes_file=len(outputs) > 1,
        )
    for key in {key for table in tables.values() for key in table.reads} & parsed.manifest.sources.keys():
        tables[key] = Table(classification([f"{namespace}/{art30.table_name(nodes[key])}"]), is_source=True)

    exposures = {}
    for key, exposure in parsed.manifest.exposures.items():
        entry = art30.exposure_entry(exposure)
        exposures[key] = Exposure({name: as_text(entry.get(name)) for name in KEYS}, reads(exposure))

    entries = None
    if record.scope.reviews:
        entries = {
            entry.id: entry for entry in qedro_core.ropa(evidence, config=config, view="purposes").purposes
        }
    unused = (
        found for found in record.findings if (found.code, found.subject_kind) == ("rule-unused", "rule")
    )
    return Version(tables, exposures, entries, frozenset(found.subject for found in unused))

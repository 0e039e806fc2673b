"""What both lookups say about a dataset: what it holds, and which entries use it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.model import document as doc
from qedro_core.model.identity import Name
from qedro_core.model.placing import Placing
from qedro_core.model.values import NONE
from qedro_core.record.directory import EntryKey
from qedro_core.record.entry_values import Entry
from qedro_core.record.exposures import exposures_of
from qedro_core.record.gathering import Group
from qedro_core.record.holders import holder
from qedro_core.record.values import Label
from qedro_core.reports import cells
from qedro_core.reports.ropa.built import Built
from qedro_core.reports.ropa.scope import RecordScope
from qedro_core.wording import say

Relation = Literal["affected", "upstream", "downstream"]


class Holding(Struct, frozen=True, kw_only=True):
    dataset: str
    classification: tuple[Label, ...]
    """Its own. Nothing is taken from another dataset."""
    unclassified: bool
    holds_no_personal_data: bool
    entries: tuple[str, ...]
    """The ids of the entries that use it."""
    owners: tuple[str, ...]
    exposures: tuple[str, ...]
    """Places that use it, and that lineage cannot see into."""


class Holdings:
    """Builds only the entries that are asked for, which keeps a lookup as quick as the record."""

    def __init__(self, built: Built) -> None:
        self._built, self._exposures = built, exposures_of(built.history, all_history=True)
        self._groups = {group.key: group for group in built.groups}
        self.entry = cache(self._entry)
        self.users: dict[str, dict[EntryKey, Group]] = defaultdict(dict)
        by_text = {str(name): name for name in built.history.names.spellings}
        for group in built.groups:
            used = group.datasets
            # A declared activity may name what it reads.
            for text in (text for activity in group.declared for text in activity.inputs):
                found = [name for name in by_text.values() if text in (str(name), name.name)]
                used.update(map(str, found if len(found) == 1 else ()))
            for name in used:
                self.users[name][group.key] = group

    def _entry(self, key: EntryKey) -> Entry:
        return self._built.entry(self._groups[key])

    def members(self, name: Name) -> dict[str, Any]:
        """Those of a `Holding`."""
        labels, groups = self._built.classifier.labels(name), self.users.get(str(name), {})
        held = holder(str(name), labels, self._built.settings.vocabulary)
        return {
            "dataset": str(name),
            "classification": labels,
            "unclassified": not held.is_classified,
            "holds_no_personal_data": held.holds_no_personal_data,
            "entries": tuple(map(str, groups)),
            "owners": tuple(sorted(filter(None, {group.owner for group in groups.values()}))),
            "exposures": tuple(dict.fromkeys(exposed.name for exposed in self._exposures.get(name, ()))),
        }


def labels_cell(labels: tuple[Label, ...], *keys: str) -> doc.Cell:
    """In the order of the keys.

    Readers of a lookup do not know the vocabulary, so each value has its label.
    """
    found = (label for key in keys for label in labels if label.key == key and label.value != NONE)
    shown = (
        doc.Sourced(
            label_of(label.key, label.value), label.provenance, say("withdrawn") if label.withdrawn else ""
        )
        for label in found
    )
    return cells.listed(dict.fromkeys(shown), cells.not_stated())


def data_cell(holding: Holding) -> doc.Cell:
    if holding.holds_no_personal_data:
        return say("no personal data")
    cell = labels_cell(holding.classification, "special_category", "data_category")
    return doc.Absent(say("unclassified"), key="unclassified") if isinstance(cell, doc.Absent) else cell


def owners_cell(holding: Holding) -> doc.Cell:
    return cells.listed(map(own_words, holding.owners), cells.no_owner())


def exposures_table(holdings: list[Holding]) -> list[doc.Table]:
    used: dict[str, list[str]] = defaultdict(list)
    for holding in holdings:
        for name in holding.exposures:
            used[name].append(holding.dataset)
    columns = [cells.column("exposure", say("exposure")), cells.column("datasets", say("uses"))]
    rows = [
        doc.Row(
            [name, doc.Items(datasets, stacked=True)],
            placing=Placing(about=[f"dataset:{dataset}" for dataset in datasets]),
        )
        for name, datasets in sorted(used.items())
    ]
    intro = say("These use the data and send no lineage. They may hold copies.")
    return [doc.Table(say("Places that lineage cannot see into"), columns, rows, intro=intro)] if rows else []


def copies_out_of_view(scope: RecordScope) -> Iterator[str]:
    if day := scope.reaches_back_to:
        yield say("Copies that were made before {day} are no longer known.", day=day)
    for loss in scope.losses_accepted:
        yield say("Events are missing: {loss}.", loss=loss)


def earlier_runs_line(since_ignored: bool) -> doc.Line | None:
    why = say("Runs before the window that you asked for count too, because their data may remain.")
    return cells.line_if("earlier", say("earlier runs"), why if since_ignored else None)


def blanks(title: str, *labels: str) -> doc.Facts:
    return doc.Facts(title, [doc.Line(label, doc.Absent("_" * 40, key="blank")) for label in labels])

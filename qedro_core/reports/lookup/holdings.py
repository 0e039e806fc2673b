"""What both lookups say about a dataset: what it holds, and which entries use it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.model import document as doc
from qedro_core.model.identity import Name
from qedro_core.model.placing import Placing
from qedro_core.model.values import NONE
from qedro_core.record.as_json.values import Label, labels_of
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.record.record_scope import RecordScope
from qedro_core.reports import cells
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
    """`users` has, for each dataset, the entries that use it."""

    def __init__(self, record: Record) -> None:
        self._lineage = record.lineage
        self.users: dict[str, list[Entry]] = defaultdict(list)
        for entry in record.entries:
            used = {dataset.name for dataset in entry.datasets}
            # A declared activity may name what it reads.
            for text in (
                text for activity in entry.activities for text in activity.statements.texts("inputs")
            ):
                found = [shown for shown, name in self._lineage.names.items() if text in (shown, name.name)]
                used.update(found if len(found) == 1 else ())
            for name in used:
                self.users[name].append(entry)

    def members(self, name: Name) -> dict[str, Any]:
        """Those of a `Holding`."""
        dataset, entries = self._lineage.dataset(name), self.users.get(str(name), ())
        return {
            "dataset": str(name),
            "classification": labels_of(dataset),
            "unclassified": not dataset.is_classified,
            "holds_no_personal_data": dataset.holds_no_personal_data,
            "entries": tuple(entry.id for entry in entries),
            "owners": tuple(sorted(filter(None, {entry.owner for entry in entries}))),
            "exposures": tuple(dict.fromkeys(exposure.name for exposure in self._lineage.exposures(name))),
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
    return cells.unclassified() if isinstance(cell, doc.Absent) else cell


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

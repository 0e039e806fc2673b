"""Proposes classifications for unclassified datasets. Nothing here is ever part of a record."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from qedro_core.documents.words.column_names import hints_in
from qedro_core.evidence.history import History
from qedro_core.model.facts import ColumnCopied, Columns
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.values import NONE
from qedro_core.record.classification import Classifier
from qedro_core.record.values import Activity, Label
from qedro_core.wording import Message, some, translatable

Ground = Literal["column-lineage", "same-column", "classified-input", "column-name"]
"""Strongest first."""
_KEYS = ("data_category", "special_category", "subject_type")


class Proposal(NamedTuple):
    column: str | None
    key: str
    value: str
    ground: Ground
    reason: Message


def by_use(datasets: Iterable[str], activities: Iterable[Activity]) -> list[str]:
    """The datasets that most jobs use come first, and among those the ones with most runs."""
    jobs: Counter[str] = Counter()
    runs: Counter[str] = Counter()
    for activity in activities:
        for dataset in {*activity.reads, *activity.writes}:
            jobs[dataset] += 1
            runs[dataset] += activity.runs
    return sorted(datasets, key=lambda dataset: (-jobs[dataset], -runs[dataset], dataset))


class Suggester:
    """Only a classification that somebody made is a ground. A suggestion never leads to another."""

    def __init__(self, history: History, classifier: Classifier) -> None:
        self._names, self._classifier = history.names, classifier
        self._by_text = {str(name): name for name in history.names.spellings}
        self._columns: dict[Name, dict[str, None]] = defaultdict(dict)
        self._copied: dict[Name, set[ColumnCopied]] = defaultdict(set)
        self._inputs: dict[Name, set[Name]] = defaultdict(set)
        current = (series for job in history.jobs.values() for series in job.series)
        profiles = [series.profile for series in (*history.earlier, *current)]
        profiles += (description.profile for description in history.descriptions)
        for used in {profile.datasets for profile in profiles}:
            for dataset, facets in used.facets.items():
                self._columns[dataset] |= {name: None for found in facets.of(Columns) for name in found.names}
                self._copied[dataset].update(facets.of(ColumnCopied))
            for output in used.writes:
                self._inputs[output].update(set(used.inputs_of(output)) - {output})

    def proposals(self, shown_name: str) -> list[Proposal]:
        """Each value once for each column, on its strongest ground."""
        dataset = self._by_text[shown_name]
        columns = sorted({*self._columns[dataset], *(copied.column for copied in self._copied[dataset])})
        of_columns = [*self._by_lineage(dataset), *self._by_same_column(dataset, columns)]
        explained = {(proposal.key, proposal.value) for proposal in of_columns}
        of_inputs = [found for found in self._by_input(dataset) if (found.key, found.value) not in explained]
        taken = {proposal.column for proposal in of_columns}
        of_names = [found for found in self._by_name(dataset, columns) if found.column not in taken]
        known = {(label.key, label.value) for label in self._labels(dataset)}
        strongest: dict[tuple[str | None, str, str], Proposal] = {}
        for proposal in (*of_columns, *of_inputs, *of_names):
            if (proposal.key, proposal.value) not in known:
                strongest.setdefault(proposal[:3], proposal)
        return sorted(
            strongest.values(), key=lambda found: (get_args(Ground).index(found.ground), found.column or "")
        )

    def _labels(self, dataset: Name) -> list[Label]:
        labels = self._classifier.labels(dataset)
        return [
            label for label in labels if label.key in _KEYS and label.value != NONE and not label.withdrawn
        ]

    def _by_lineage(self, dataset: Name) -> Iterator[Proposal]:
        for copied in sorted(
            self._copied[dataset], key=lambda copied: (copied.column, copied.source, copied.source_column)
        ):
            source = self._names.find(copied.source)
            for label in self._labels(source) if source else ():
                if label.column and label.column.casefold() == copied.source_column.casefold():
                    reason = translatable(
                        "The column {column} is made from the column {other} of {dataset}, "
                        "which has this value.",
                        column=copied.column,
                        other=label.column,
                        dataset=str(source),
                    )
                    yield Proposal(copied.column, label.key, label.value, "column-lineage", reason)

    def _by_same_column(self, dataset: Name, columns: list[str]) -> Iterator[Proposal]:
        own = {column.casefold(): column for column in columns}
        for source in sorted_names(self._inputs[dataset]):
            for label in self._labels(source):
                if column := own.get((label.column or "").casefold()):
                    reason = translatable(
                        "It is made from {dataset}, where a column {column} has this value.",
                        column=column,
                        dataset=str(source),
                    )
                    yield Proposal(column, label.key, label.value, "same-column", reason)

    def _by_input(self, dataset: Name) -> Iterator[Proposal]:
        sources: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for source in sorted_names(self._inputs[dataset]):
            for label in self._labels(source):
                sources[label.key, label.value][str(source)] = None
        for (key, value), names in sources.items():
            reason = translatable(
                "It is made from data that has this value, in {datasets}.", datasets=some(names)
            )
            yield Proposal(None, key, value, "classified-input", reason)

    def _by_name(self, dataset: Name, columns: list[str]) -> Iterator[Proposal]:
        for hint in hints_in(dataset.name, columns):
            reason = translatable("The name of the column {column} suggests it.", column=hint.column)
            yield Proposal(hint.column, hint.key, hint.value, "column-name", reason)

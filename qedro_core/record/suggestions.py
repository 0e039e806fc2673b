"""Proposes classifications for unclassified datasets. Nothing here is ever part of a record."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from qedro_core.documents.words.column_names import hints_in
from qedro_core.evidence.history import History
from qedro_core.model.facts import ColumnCopied, Columns
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.statements import Statement
from qedro_core.record.as_json.activities import Activity
from qedro_core.record.classification import Classifier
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

    def proposals(self, dataset: Name) -> list[Proposal]:
        """Each value once for each column, on its strongest ground."""
        columns = sorted({*self._columns[dataset], *(copied.column for copied in self._copied[dataset])})
        of_columns = [*self._by_lineage(dataset), *self._by_same_column(dataset, columns)]
        explained = {(proposal.key, proposal.value) for proposal in of_columns}
        of_inputs = [found for found in self._by_input(dataset) if (found.key, found.value) not in explained]
        taken = {proposal.column for proposal in of_columns}
        of_names = [found for found in self._by_name(dataset, columns) if found.column not in taken]
        known = {(said.field, said.value.text) for said in self._statements(dataset)}
        strongest: dict[tuple[str | None, str, str], Proposal] = {}
        for proposal in (*of_columns, *of_inputs, *of_names):
            if (proposal.key, proposal.value) not in known:
                strongest.setdefault(proposal[:3], proposal)
        return sorted(
            strongest.values(), key=lambda found: (get_args(Ground).index(found.ground), found.column or "")
        )

    def _statements(self, dataset: Name) -> list[Statement]:
        said = self._classifier.dataset(dataset).statements
        return [
            found for found in said if found.field in _KEYS and not (found.value.says_none or found.withdrawn)
        ]

    def _by_lineage(self, dataset: Name) -> Iterator[Proposal]:
        for copied in sorted(
            self._copied[dataset], key=lambda copied: (copied.column, copied.source, copied.source_column)
        ):
            source = self._names.find(copied.source)
            for said in self._statements(source) if source else ():
                if said.column and said.column.casefold() == copied.source_column.casefold():
                    reason = translatable(
                        "The column {column} is made from the column {other} of {dataset}, "
                        "which has this value.",
                        column=copied.column,
                        other=said.column,
                        dataset=str(source),
                    )
                    yield Proposal(copied.column, said.field, said.value.text, "column-lineage", reason)

    def _by_same_column(self, dataset: Name, columns: list[str]) -> Iterator[Proposal]:
        own = {column.casefold(): column for column in columns}
        for source in sorted_names(self._inputs[dataset]):
            for said in self._statements(source):
                if column := own.get((said.column or "").casefold()):
                    reason = translatable(
                        "It is made from {dataset}, where a column {column} has this value.",
                        column=column,
                        dataset=str(source),
                    )
                    yield Proposal(column, said.field, said.value.text, "same-column", reason)

    def _by_input(self, dataset: Name) -> Iterator[Proposal]:
        sources: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for source in sorted_names(self._inputs[dataset]):
            for said in self._statements(source):
                sources[said.field, said.value.text][str(source)] = None
        for (key, value), names in sources.items():
            reason = translatable(
                "It is made from data that has this value, in {datasets}.", datasets=some(names)
            )
            yield Proposal(None, key, value, "classified-input", reason)

    def _by_name(self, dataset: Name, columns: list[str]) -> Iterator[Proposal]:
        for hint in hints_in(dataset.name, columns):
            reason = translatable("The name of the column {column} suggests it.", column=hint.column)
            yield Proposal(hint.column, hint.key, hint.value, "column-name", reason)

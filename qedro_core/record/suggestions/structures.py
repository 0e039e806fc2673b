"""The columns, keys and neighbours of each dataset, as events and surveys give them."""

from collections import defaultdict
from functools import cache, cached_property

from qedro_core.documents.words.column_names import NameHint, hints_in
from qedro_core.documents.words.table_names import is_lookup_table, people_in
from qedro_core.evidence.history import History, RunDatasets
from qedro_core.evidence.surveys import Reference
from qedro_core.model.facts import ColumnCopied, Columns
from qedro_core.model.identity import Name, sorted_names


class Structures:
    """It depends on nothing that people said, and so outlasts their decisions."""

    def __init__(self, history: History) -> None:
        self._history, self._tables = history, history.surveys.tables
        self.hints, self.people_named = cache(self._hints), cache(self._people_named)
        self.surveys = history.surveys
        self.is_lookup_table = cache(self._is_lookup_table)

    def columns(self, dataset: Name) -> dict[str, str]:
        """The type of each, where it is known. Empty where nobody named the columns."""
        if (table := self._tables.get(dataset)) and (columns := table.columns):
            return {own.name: own.type for own in columns}
        return self._reported_columns.get(dataset, {})

    def references(self, dataset: Name) -> tuple[Reference, ...]:
        return self._tables[dataset].references if dataset in self._tables else ()

    @cached_property
    def datasets(self) -> tuple[Name, ...]:
        """Also those that only events before the window name."""
        return sorted_names({*self._tables, *self._history.all_datasets()})

    @cached_property
    def inputs(self) -> dict[Name, tuple[Name, ...]]:
        found: dict[Name, set[Name]] = defaultdict(set)
        for used in self._uses:
            for output in used.writes:
                found[output].update(used.inputs_of(output))
        for name, table in self._tables.items():
            found[name].update(table.made_from)
        return {name: sorted_names(found[name] - {name}) for name in sorted_names(found) if found[name]}

    @cached_property
    def outputs(self) -> dict[Name, list[Name]]:
        found = defaultdict(list)
        for output, inputs in self.inputs.items():
            for source in inputs:
                found[source].append(output)
        return dict(found)

    @cached_property
    def copied(self) -> dict[Name, list[ColumnCopied]]:
        """For each dataset, what its columns were made from."""
        found: dict[Name, set[ColumnCopied]] = defaultdict(set)
        for used in self._uses:
            for dataset, facets in used.facets.items():
                found[dataset].update(
                    ColumnCopied(own.column, source, own.source_column)
                    for own in facets.of(ColumnCopied)
                    if (source := self._history.names.find(own.source))
                )
        return {
            name: sorted(found[name], key=lambda own: (own.column, own.source, own.source_column))
            for name in sorted_names(found)
            if found[name]
        }

    @cached_property
    def _uses(self) -> set[RunDatasets]:
        return self._history.all_run_datasets()

    @cached_property
    def _reported_columns(self) -> dict[Name, dict[str, str]]:
        found: dict[Name, set[Columns]] = defaultdict(set)
        for used in self._uses:
            for dataset, facets in used.facets.items():
                found[dataset].update(facets.of(Columns))
        return {
            name: dict(sorted(pair for own in lists for pair in zip(own.names, own.types, strict=True)))
            for name, lists in found.items()
        }

    def _hints(self, dataset: Name) -> list[NameHint]:
        columns = self.columns(dataset)
        described = self._tables[dataset].columns if dataset in self._tables else ()
        comments = {own.name: own.comment for own in described if own.comment}
        return hints_in(dataset.name, list(columns), types=columns, comments=comments)

    def _people_named(self, dataset: Name) -> str | None:
        return people_in(dataset.name, list(self.columns(dataset)))

    def _is_lookup_table(self, dataset: Name) -> bool:
        columns = self.columns(dataset)
        return is_lookup_table(dataset.name, list(columns), types=columns)

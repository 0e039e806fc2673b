"""What the record knows of datasets and jobs beyond its entries. Lookups and suggestions start from it."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from qedro_core.documents.exposures import WrittenExposure
from qedro_core.documents.settings import Settings
from qedro_core.evidence.finding_datasets import find_dataset
from qedro_core.evidence.graph import Graph
from qedro_core.evidence.history import History
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name
from qedro_core.record.classification import Classifier, Dataset
from qedro_core.record.exposures import exposures_of
from qedro_core.record.findings import EXTRACTION_FAILED, NO_TASK_EVENTS
from qedro_core.record.missing_nodes import outdated_findings
from qedro_core.record.suggestions.guess import Guess
from qedro_core.record.suggestions.suggester import Suggester
from qedro_core.record.twins import twin_findings
from qedro_core.record.unseen_work import jobs_with_unknown_datasets, silence_in_words, silent_tasks_of
from qedro_core.wording import Message


class Lineage:
    """It reaches back before the window. Each part is worked out when it is first asked for."""

    def __init__(
        self, history: History, settings: Settings, classifier: Classifier, suggester: Suggester
    ) -> None:
        self._history, self._settings, self._classifier = history, settings, classifier
        self.suggester = suggester

    @cached_property
    def names(self) -> Mapping[str, Name]:
        """Every dataset that was ever named, by its id."""
        return {str(name): name for name in self._history.names.spellings}

    @cached_property
    def in_view(self) -> frozenset[Name]:
        """Those of the window and of the surveys, and those that an archive knows from deleted days."""
        history = self._history
        return frozenset(
            (*history.datasets, *history.surveys.tables, *(name for name, *_ in history.carried_over))
        )

    @cached_property
    def may_still_run(self) -> set[str]:
        """The ids of the runs of dbt that have not ended, and are too recent to be taken for interrupted."""
        return {own.run_id for own in self._history.missing_nodes if own.clear_from is None}

    def dataset(self, name: Name) -> Dataset:
        return self._classifier.dataset(name)

    def exposures(self, name: Name) -> tuple[WrittenExposure, ...]:
        return self._exposures.get(name, ())

    @cached_property
    def outputs(self) -> Mapping[Name, Collection[Name]]:
        """What was made from each dataset."""
        return {source: tuple(made) for source, made in self._graph.derivations.items()}

    @cached_property
    def inputs(self) -> Mapping[Name, Collection[Name]]:
        """What each dataset was made from."""
        inputs: dict[Name, list[Name]] = {}
        for source, outputs in self.outputs.items():
            for output in set(outputs) - {source}:
                inputs.setdefault(output, []).append(source)
        return inputs

    def find(self, text: str) -> Name | None:
        """The one dataset that a user's text stands for. None if there are no datasets."""
        return find_dataset(text, self._history, self._graph.datasets)

    def twins_of(self, names: Collection[Name]) -> Iterator[Finding]:
        return twin_findings(self._history, names, across_systems=True)

    def guesses(self, dataset: str) -> list[Guess]:
        return self.suggester.guesses(self.names[dataset])

    def unseen_work(self) -> Iterator[tuple[str, str, Message]]:
        """Each job of which nobody knows what it touched, with the code of that finding and its sentence."""
        history, settings = self._history, self._settings
        for own in jobs_with_unknown_datasets(history, settings, history.all_series()):
            if not own.excuse:
                yield own.job, EXTRACTION_FAILED.code, own.what
        for job, silent in silent_tasks_of(history, settings, all_history=True).unexcused.items():
            yield str(job), NO_TASK_EVENTS.code, silence_in_words(silent)

    def outdated_producers(self) -> Iterator[Finding]:
        return outdated_findings(self._history.all_series())

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._history, with_surveys=True)

    @cached_property
    def _exposures(self) -> dict[Name, tuple[WrittenExposure, ...]]:
        return exposures_of(self._history, all_history=True)

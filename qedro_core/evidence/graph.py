"""Datasets joined by the runs that read and wrote them, over all history."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from qedro_core.evidence.history import History, Profile, Run, RunDatasets, Series
from qedro_core.model.dataset_keys import WHOLE, DatasetPart
from qedro_core.model.facts import DatasetType, Lifecycle, OverwritesParts, Subset
from qedro_core.model.identity import Name, sorted_names

T = TypeVar("T", bound=Hashable)


class Writes(NamedTuple):
    """The runs that wrote one dataset, by the time they ended."""

    completed: list[Run]
    times: list[int]
    streams: list[Run]
    unfinished: list[Run]

    def last_by(self, time: int, reader: Run | None) -> Run | None:
        """The last write up to `time`. A stream writes for as long as it runs."""
        end = bisect_right(self.times, time)
        found = [(run.ended, run) for run in self.completed[max(0, end - 2) : end] if run != reader]
        found += ((min(run.last, time), run) for run in self.streams if run.started <= time and run != reader)
        return max(found, key=lambda item: (item[0], item[1].order))[1] if found else None

    def tied_with(self, run: Run) -> list[Run]:
        return [other for other in self.completed_between(run.ended - 1, run.ended) if other != run]

    def completed_between(self, start: int, end: int) -> list[Run]:
        return self.completed[bisect_left(self.times, start + 1) : bisect_right(self.times, end)]


class Copies(NamedTuple):
    """A tree of datasets. Each stands once, under the source that is nearest to the root."""

    depths: dict[Name, int]
    children: dict[Name, list[Name]]


def depth_first(root: T, children: Mapping[T, Sequence[T]]) -> Iterator[T]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(children.get(node, ()))


class Graph:
    def __init__(self, history: History, *, with_surveys: bool = False) -> None:
        self.surveyed = history.surveys.tables if with_surveys else {}
        self.earlier = {series for whole in history.earlier for series in whole.actions or [whole]}
        self.writers: dict[Name, list[Series]] = defaultdict(list)
        self.readers: dict[Name, list[Series]] = defaultdict(list)
        self.described_by: dict[Name, set[Name]] = defaultdict(set)
        self.writes: Callable[[Name, DatasetPart], Writes] = cache(self._writes)
        self._writers_by_part = cache(self._index_parts)
        self.history = history
        self._jobs_by_datasets: dict[RunDatasets, set[Name | None]] = defaultdict(set)
        self.series = [own for whole in history.all_series() for own in whole.actions or [whole]]
        """Those of all history, with each of Spark's applications as its actions."""
        for series in (*self.series, *history.skipped_runs):
            self._jobs_by_datasets[series.profile.datasets].add(series.job)
            for dataset in series.profile.datasets.writes:
                self.writers[dataset].append(series)
            for dataset in series.profile.datasets.reads:
                self.readers[dataset].append(series)
        for job, profile, _ in history.descriptions:
            self._jobs_by_datasets[profile.datasets].add(job)
            for dataset in profile.datasets.writes if job else ():
                self.described_by[dataset].add(job or dataset)

    @cached_property
    def datasets(self) -> set[Name]:
        of_skipped = {name for series in self.history.skipped_runs for name in series.profile.datasets.facets}
        return self.history.all_datasets() | of_skipped | self.surveyed.keys()

    @cached_property
    def derivations(self) -> dict[Name, dict[Name, set[Name | None]]]:
        """For each dataset, what was or may have been made from it, and by which jobs.

        None is a DatasetEvent. A survey's view, and a symlink that no longer holds, have no job at all.
        """
        derived: dict[Name, dict[Name, set[Name | None]]] = defaultdict(lambda: defaultdict(set))
        for used, jobs in self._jobs_by_datasets.items():
            for output in used.writes:
                for source in used.any_inputs_of(output):
                    derived[source][output] |= jobs
        for pair in self.history.names.former_links:
            for first, other in (pair, pair[::-1]) if pair[0] != pair[1] else ():
                derived[first].setdefault(other, set())
        for view, table in self.surveyed.items():
            for source in table.made_from:
                derived[source].setdefault(view, set())
        return derived

    @cached_property
    def views(self) -> set[Name]:
        """Datasets that hold no rows of their own, as far as all that tell their type agree."""
        types: dict[Name, set[bool]] = defaultdict(set)
        for used in self._jobs_by_datasets:
            for dataset, facets in used.facets.items():
                types[dataset].update(fact.is_view for fact in facets.of(DatasetType))
        for dataset, table in self.surveyed.items():
            types[dataset].update([table.is_a_view] if table.is_a_view or table.holds_rows else ())
        return {
            dataset
            for dataset, is_view in types.items()
            if is_view == {True} and not self._may_have_been_a_table(dataset)
        }

    def _may_have_been_a_table(self, dataset: Name) -> bool:
        """Where runs wrote it, each must have called it a view, and one of them must have finished."""
        writes = [
            (facets, finished_writing(series.profile, dataset))
            for series in self.writers.get(dataset, ())
            for facets in [series.profile.datasets.output_facets[dataset]]
            if not any(change.change == "DROP" for change in facets.of(Lifecycle))
        ]
        untyped = any(not facets.of(DatasetType) for facets, _ in writes)
        # A view of an old version keeps its rows, as a table does.
        is_pinned = any(
            not old.keys().isdisjoint(series.profile.datasets.reads)
            for series in self.writers.get(dataset, ())
            for old in series.earlier_reads or ()
        )
        return untyped or is_pinned or (bool(writes) and not any(finished for _, finished in writes))

    def copies_of(self, root: Name) -> Copies:
        """Every dataset that was ever made from `root`, directly or through others."""
        copies = Copies({root: 0}, defaultdict(list))
        found = [root]
        for source in found:
            for output in sorted_names(
                name for name in self.derivations[source] if name not in copies.depths
            ):
                copies.depths[output] = copies.depths[source] + 1
                copies.children[source].append(output)
                found.append(output)
        return copies

    def _writes(self, dataset: Name, part: DatasetPart) -> Writes:
        """The runs that wrote any of this part."""
        completed: list[Run] = []
        streams: list[Run] = []
        unfinished: list[Run] = []
        for series in self._writers_of(dataset, part):
            profile = series.profile
            if dataset in profile.datasets.written_by_sibling:
                continue
            if profile.kind.streaming and dataset not in profile.datasets.unfinished:
                streams += series
                unfinished += series if profile.outcome == "failed" else ()
            else:
                (completed if finished_writing(profile, dataset) else unfinished).extend(series)
        for runs in (completed, unfinished):
            runs.sort(key=lambda run: run.order)
        return Writes(completed, [run.ended for run in completed], streams, unfinished)

    def _writers_of(self, dataset: Name, part: DatasetPart) -> Iterable[Series]:
        if part == WHOLE:
            return self.writers.get(dataset, ())
        exactly, within = self._writers_by_part(dataset)
        around = (series for length in range(len(part)) for series in exactly.get(part[:length], ()))
        return dict.fromkeys((*around, *within.get(part, ())))

    def _index_parts(
        self, dataset: Name
    ) -> tuple[dict[DatasetPart, list[Series]], dict[DatasetPart, list[Series]]]:
        """The writers of exactly each part, and the writers of anything within it."""
        exactly: dict[DatasetPart, list[Series]] = defaultdict(list)
        within: dict[DatasetPart, list[Series]] = defaultdict(list)
        for series in self.writers.get(dataset, ()):
            for part in series.profile.datasets.parts_of_output(dataset):
                exactly[part].append(series)
                for length in range(1, len(part) + 1):
                    within[part[:length]].append(series)
        return exactly, within


def may_overwrite_only_parts(profile: Profile, dataset: Name, part: DatasetPart) -> bool:
    facets = profile.datasets.parts_of_output(dataset)[part]
    clearing = {change.change for change in facets.of(Lifecycle) if change.clears}
    return clearing == {"OVERWRITE"} and not facets.of(Subset) and bool(profile.facets.of(OverwritesParts))


def finished_writing(profile: Profile, dataset: Name) -> bool:
    return profile.outcome_of_write(dataset) == "completed"

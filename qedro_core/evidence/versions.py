"""Finds the runs that read a dataset as it once was, or that put it back so, as Delta and Iceberg allow."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from qedro_core.evidence.actions import Action
from qedro_core.evidence.history import History, Profile, TimeSpan
from qedro_core.evidence.runs import Runs
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.times import LATEST


class _Use(NamedTuple):
    time: int
    """The start of a run that read the version, or the end of one that wrote it."""
    is_written: bool
    version: str
    row: int


class Versions:
    """Both results are by the rows of the runs. `owners` has the run that each step is part of.

    `old_reads` has the inputs that were written since their version, with the time from which that existed.
    `rolled_back` has the outputs that a run left in an earlier version, which it has thereby read.
    """

    def __init__(self, history: History, runs: Runs, owners: Mapping[int, int]) -> None:
        self.old_reads: dict[int, dict[Name, TimeSpan]] = defaultdict(dict)
        self.rolled_back: dict[int, set[Name]] = defaultdict(set)
        self._history, self._runs, self._owners = history, runs, owners
        uses: dict[Name, list[_Use]] = defaultdict(list)
        for dataset, use in self._uses():
            uses[dataset].append(use)
        writes: dict[Name, list[TimeSpan]] = defaultdict(list)
        drops: dict[Name, list[int]] = defaultdict(list)
        patterns = set(runs.patterns) if uses else ()
        for pattern in (own for own in patterns if own.profile.outcome == "completed"):
            for dataset in filter(uses.__contains__, pattern.profile.datasets.writes):
                writes[dataset] += (TimeSpan(runs.started[row], runs.ended[row]) for row in pattern.rows)
                if _drops(pattern.profile, dataset):
                    drops[dataset] += (runs.ended[row] for row in pattern.rows)
        for dataset, own in uses.items():
            # A version that never changes is that of the schema, and says nothing about the rows.
            if len({use.version for use in own}) > 1:
                self._follow(dataset, sorted(own), sorted(writes[dataset]), sorted(drops[dataset]))

    def earlier_reads_of(self, action: Action) -> dict[Name, TimeSpan]:
        """The old version that one action read may be in what any later one writes."""
        if not (of_the_whole := self.old_reads.get(self._owners.get(action.row, action.row))):
            return action.earlier_reads
        reads = (*action.earlier_reads, *action.profile.datasets.reads)
        old = {
            name: span for name, span in of_the_whole.items() if name in reads and span.end <= action.span.end
        }
        carried = {name: span.including(action.earlier_reads.get(name)) for name, span in old.items()}
        return action.earlier_reads | carried | self.old_reads.get(action.row, {})

    def _uses(self) -> Iterator[tuple[Name, _Use]]:
        runs, names_of = self._runs, self._history.names_of
        by_spelling = cache(lambda used: {own: name for name in used.facets for own in names_of(name)})
        for row, links in enumerate(runs.links):
            if not links.versions:
                continue
            profile = runs.patterns[row].profile
            datasets = by_spelling(profile.datasets)
            # A run's START may name the version that it is about to replace.
            last = {own.dataset: own for own in links.versions if own.is_written}
            for own in links.versions:
                dataset = datasets.get(own.dataset, own.dataset)
                is_its_result = own is last.get(own.dataset) and profile.outcome == "completed"
                if not own.is_written:
                    yield dataset, _Use(runs.started[row], False, own.version, row)
                elif is_its_result and not _drops(profile, dataset):
                    yield dataset, _Use(runs.ended[row] + 1, True, own.version, row)

    def _follow(self, dataset: Name, uses: list[_Use], writes: list[TimeSpan], drops: list[int]) -> None:
        # For each write, the first end among those that started with it or later.
        first_ends = [*accumulate((own.end for own in reversed(writes)), min, initial=LATEST)][::-1]
        known_since: dict[tuple[int, str], int] = {}
        newest, runs = "", self._runs
        for time, is_written, version, row in uses:
            # A table that is dropped and made again may count from the start.
            key, started = (bisect_left(drops, time), version), runs.started[row]
            if key not in known_since:
                # A long run may read a version that was made after its start.
                is_only_read = dataset not in runs.patterns[row].profile.datasets.writes
                known_since[key], newest = runs.ended[row] if is_only_read else time, version
                continue
            since = known_since[key]
            is_written_since = first_ends[bisect_left(writes, (since,))] <= started
            if since < started and (version != newest or is_written_since):
                self._note(row, dataset, since, is_a_rollback=is_written)
            elif is_written:
                known_since[key] = time

    def _note(self, row: int, dataset: Name, since: int, *, is_a_rollback: bool) -> None:
        for own in {row, self._owners.get(row, row)}:
            reads = self.old_reads[own]
            reads[dataset] = TimeSpan(since, self._runs.ended[row]).including(reads.get(dataset))
            if is_a_rollback:
                self.rolled_back[own].add(dataset)


def _drops(profile: Profile, dataset: Name) -> bool:
    return dataset in profile.datasets.writes and profile.datasets.last_change_of(dataset) == "DROP"


def as_a_rollback(profile: Profile, outputs: Collection[Name]) -> Profile:
    datasets = profile.datasets
    flows = {
        name: sorted_names({*own, name} if name in outputs else own) for name, own in datasets.flows.items()
    }
    reads = sorted_names({*datasets.reads, *outputs})
    return replace(profile, datasets=replace(datasets, reads=reads, flows=flows))

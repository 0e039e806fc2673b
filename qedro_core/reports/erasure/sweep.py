"""Replays the runs in time, to see which datasets may still hold what was erased.

Every copy starts out stale. A completed run clears one by dropping it, or by replacing it from
inputs that were clear for the whole run. Any run that reads a stale input, even one that fails,
makes its output stale again. All of this holds for each part of a dataset by itself.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from qedro_core.evidence.graph import Graph
from qedro_core.evidence.history import Profile, Run, runs_at
from qedro_core.evidence.relatives import names_no_input
from qedro_core.model.dataset_keys import WHOLE, DatasetPart, overlap
from qedro_core.model.facts import REMOVALS, Lifecycle
from qedro_core.model.identity import Name
from qedro_core.model.times import LATEST
from qedro_core.model.walks import reached
from qedro_core.reports.erasure.changes import REPLACEMENTS, LifecycleChange, change_to, is_tagged_as_erasure
from qedro_core.reports.erasure.event import ErasureEvent
from qedro_core.reports.erasure.holdings import PartsHolding

Cleared = Literal["dropped", "rebuilt", "renamed", "created", "rows-deleted", "view"]
InputParts = tuple[tuple[Name, DatasetPart], ...]

_START, _END = range(2)


class Clearing(NamedTuple):
    how: Cleared
    run: Run | None
    dataset: Name
    part: DatasetPart = WHOLE


@dataclass(eq=False, slots=True)
class _Write:
    run: Run | None
    output: Name
    part: DatasetPart
    inputs: InputParts
    clears: Cleared | None
    start: int
    end: int
    stale: bool = False


class Sweep:
    """`cleared` has each dataset that ends up clear, with how that came about.

    `clearings` has every write that cleared something. One for which `distrusts` is true clears nothing.
    """

    def __init__(
        self,
        graph: Graph,
        root: Name,
        affected: set[Name],
        erasure: ErasureEvent | None,
        time: int | None,
        distrusts: Callable[[Clearing], object] = lambda clearing: False,
    ) -> None:
        self.clearings: list[Clearing] = []
        self._distrusts = distrusts
        self.cleared: dict[Name, Clearing] = {}
        self._names, self._graph, self._root, self._affected = graph.history.names, graph, root, affected
        self._erasure, self._time = erasure, time
        self._sources: dict[Name, set[Name]] = defaultdict(set)
        for source in affected:
            for output in graph.derivations[source].keys() - {source}:
                self._sources[output].add(source)
        self._views = (graph.views & affected) - {root}
        self._behind = cache(self._tables_behind)
        self._in_parts_only = cache(self._is_written_in_parts_only)
        self._held: dict[Name, PartsHolding] = defaultdict(PartsHolding)
        self._reading: dict[Name, set[_Write]] = defaultdict(set)
        self._writing: dict[Name, set[_Write]] = defaultdict(set)
        self._replay(
            [write for dataset in sorted(affected - self._views) for write in self._writes_to(dataset)]
        )
        for view in self._views:
            if all(table in self.cleared for table in self._behind(view)):
                self.cleared[view] = Clearing("view", None, view)

    def _replay(self, writes: list[_Write]) -> None:
        moments = [(write.start, _START, number) for number, write in enumerate(writes)]
        # Starts come first in a tie, so a run must start strictly after its input was cleared.
        moments += ((write.end, _END, number) for number, write in enumerate(writes) if write.end < LATEST)
        for _, phase, number in sorted(moments):
            (self._start if phase == _START else self._end)(writes[number])

    def _writes_to(self, dataset: Name) -> Iterator[_Write]:
        erasure, time, is_root = self._erasure, self._time, dataset == self._root
        if is_root and time is not None:
            yield _Write(erasure.run if erasure else None, dataset, WHOLE, (), "rebuilt", time, time)
        writes = [*self._renamed_away(dataset)]
        created = self._creation_of(dataset)
        for series in self._graph.writers.get(dataset, ()):
            profile = series.profile
            endless = profile.outcome == "open" and profile.kind.streaming
            tagged = erasure is not None and is_tagged_as_erasure(
                profile, dataset, self._graph.history, is_a_copy=not is_root
            )
            for part in profile.datasets.parts_of_output(dataset):
                change = change_to(profile, dataset, part)
                inputs = self._inputs(profile, dataset, change)
                clears: Cleared | None = (
                    "dropped" if change == "DROP" else "rebuilt" if change in REPLACEMENTS else None
                )
                is_last = (dataset, part) not in profile.shared_tag.written_again
                for run in series:
                    write = _Write(
                        run, dataset, part, inputs, clears, run.started, LATEST if endless else run.ended
                    )
                    # Rows that were deleted for an earlier request say nothing about this one.
                    if tagged and erasure and run.ended >= erasure.run.started and change != "DROP":
                        write.inputs, write.clears = (
                            self._inputs_of_deletion(profile, dataset),
                            clears or ("rows-deleted" if is_last else None),
                        )
                    else:
                        write.clears = "created" if run == created and change == "CREATE" else clears
                        writes += self._carried_into(write, run) if change not in REMOVALS else ()
                    writes.append(write)
        for write in writes if is_root or any(write.clears for write in writes) else ():
            if is_root and (time is None or write.end <= time):
                write.clears = None
            if not (is_root and erasure and write.run in erasure.runs):
                yield write

    def _carried_into(self, write: _Write, run: Run) -> Iterator[_Write]:
        """A run may write what its application read long before, or what an old version holds."""
        for name, span in run.earlier_reads.items():
            is_an_input = name != write.output or name in run.profile.datasets.reads
            if is_an_input and (inputs := self._affected_parts(run.profile, [name])):
                yield _Write(run, write.output, write.part, inputs, None, span.start, write.end)

    def _renamed_away(self, dataset: Name) -> Iterator[_Write]:
        """A table that was given another name no longer exists under this one."""
        for series in self._graph.readers.get(dataset, ()):
            datasets = series.profile.datasets
            formers = (
                self._names.resolved[change.previous]
                for output in datasets.writes
                for part, facets in datasets.parts_of_output(output).items()
                for change in facets.of(Lifecycle)
                if change.change == "RENAME" and change.previous and change_to(series.profile, output, part)
            )
            for former, part in formers if dataset not in datasets.output_facets else ():
                if former == dataset:
                    yield from (
                        _Write(run, dataset, part, (), "renamed", run.ended, run.ended) for run in series
                    )

    def _creation_of(self, dataset: Name) -> Run | None:
        """The first run to write the dataset, unless one had read it before.

        Only that run's CREATE is one.
        """
        firsts = (
            run
            for series in self._graph.writers.get(dataset, ())
            for run in runs_at(series, series.started, min(series.started))
        )
        first = min(firsts, key=lambda run: (run.started, run.order), default=None)
        read_before = first and any(
            min(series.ended) < first.started for series in self._graph.readers.get(dataset, ())
        )
        return None if read_before else first

    def _inputs(self, profile: Profile, output: Name, change: LifecycleChange | None) -> InputParts:
        datasets = profile.datasets
        named = datasets.inputs_of(output)
        if change == "DROP" or (change == "TRUNCATE" and not named):
            return ()
        # Naming no input is not having none, so such a run is taken to have read the usual ones.
        usual = (
            self._sources[output] if output != self._root and (not named or names_no_input(profile)) else ()
        )
        inputs = (*named, *usual)
        return self._affected_parts(
            profile, (name for name in inputs if not datasets.cleared_unread.get(name))
        )

    def _inputs_of_deletion(self, profile: Profile, output: Name) -> InputParts:
        """A run that deletes rows in place reads what it deletes from, and passes none of that on."""
        datasets = profile.datasets
        named = datasets.inputs_of(output)
        return self._affected_parts(
            profile, (name for name in named if output not in named or name not in datasets.output_facets)
        )

    def _affected_parts(self, profile: Profile, inputs: Iterable[Name]) -> InputParts:
        parts: list[tuple[Name, DatasetPart]] = []
        for name in filter(self._affected.__contains__, inputs):
            if name in self._views:
                parts += ((table, WHOLE) for table in self._behind(name))
            else:
                parts += ((name, part) for part in profile.datasets.parts_of_input(name))
        return tuple(parts)

    def _tables_behind(self, view: Name) -> set[Name]:
        behind = reached([view], lambda name: self._sources[name] if name in self._views else ())
        return set(behind) - self._views

    def _is_written_in_parts_only(self, dataset: Name) -> bool:
        writers = self._graph.writers.get(dataset, ())
        return dataset != self._root and not any(
            WHOLE in series.profile.datasets.parts_of_output(dataset) for series in writers
        )

    def _keep_to_known_parts(self, dataset: Name) -> None:
        """From now on only the parts that events name count.

        Those that no run was seen to write are stale.
        """
        if self._in_parts_only(dataset) and self._held[dataset].keep_to_known_parts():
            for series in self._graph.readers.get(dataset, ()):
                for part in series.profile.datasets.parts_read.get(dataset, ()):
                    writes = self._graph.writes(dataset, part)
                    if not (writes.completed or writes.streams or writes.unfinished) or (
                        writes.times and min(series.ended) < writes.times[0]
                    ):
                        self._held[dataset].taint(part)

    def _start(self, write: _Write) -> None:
        if any(other.stale and overlap(other.part, write.part) for other in self._writing[write.output]):
            write.clears = None
        self._writing[write.output].add(write)
        for dataset, _ in write.inputs:
            self._reading[dataset].add(write)
        if not all(self._held[dataset].is_clear(part) for dataset, part in write.inputs):
            self._spread(write)

    def _spread(self, first: _Write) -> None:
        pending = [first]
        while pending:
            write = pending.pop()
            if write.stale:
                continue
            write.stale, output = True, write.output
            self._keep_to_known_parts(output)
            self._held[output].taint(write.part)
            self.cleared.pop(output, None)
            for other in self._writing[output]:
                if overlap(other.part, write.part):
                    other.clears = None
            pending += (
                reader
                for reader in self._reading[output]
                if not reader.stale
                and any(name == output and overlap(part, write.part) for name, part in reader.inputs)
            )

    def _end(self, write: _Write) -> None:
        self._writing[write.output].discard(write)
        for dataset, _ in write.inputs:
            self._reading[dataset].discard(write)
        if not write.clears:
            return
        clearing, held = Clearing(write.clears, write.run, write.output, write.part), self._held[write.output]
        if self._distrusts(clearing):
            return
        if not held.is_clear(write.part):
            self.clearings.append(clearing)
        if write.clears == "created":
            self._keep_to_known_parts(write.output)
        held.clear(write.part)
        if held.is_clear(WHOLE):
            known = self.cleared.setdefault(write.output, clearing).run
            if known and write.run and write.run.ended == known.ended and write.run.order < known.order:
                self.cleared[write.output] = clearing

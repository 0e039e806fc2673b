"""Walks back from a dataset to the runs that wrote it, then to those runs' inputs, and so on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from heapq import heappop, heappush

from qedro_core.evidence.graph import Graph
from qedro_core.evidence.history import Run
from qedro_core.model.dataset_keys import WHOLE, DatasetPart
from qedro_core.model.facts import DatasetType
from qedro_core.model.identity import Name
from qedro_core.model.times import LATEST
from qedro_core.reports.provenance.chain import Ending
from qedro_core.reports.provenance.remaining import MayBePartial, RemainingWrites


@dataclass(eq=False)
class Visit:
    """A dataset as one run left it."""

    dataset: Name
    part: DatasetPart
    depth: int
    run: Run | None
    ended: Ending | None = None
    overlapping: bool = False
    staged: bool = True
    """Only the run that wrote it read it, so a drop at that run's end takes nothing away."""
    inputs: list["Visit"] = field(default_factory=list)
    other_writers: list["Visit"] = field(default_factory=list)
    """The latest write of each other job whose rows may still be in the dataset."""
    partial: set[Run] = field(default_factory=set)
    rewritten: set[Run] = field(default_factory=set)
    parent: "Visit | None" = None
    """The visit from which it was first reached."""
    rows_since: int = LATEST
    """From this time on, whatever was written may still have been in the dataset."""
    is_older_write: bool = False
    """It is an older write whose rows remain, or lies behind one. The window does not apply to it."""


class Walk:
    """Nearest first, so that the depth limit meets each step at its shortest distance.

    It follows the latest write of each job, and then all the older ones whose rows remain.
    """

    def __init__(
        self,
        graph: Graph,
        is_source: Callable[[Name], bool],
        name_of: Callable[[Name], str],
        may_be_partial: MayBePartial,
        limit: int,
    ) -> None:
        self.visits: dict[tuple[Name, Run | None], Visit] = {}
        self._graph, self._is_source, self._name_of, self._limit = graph, is_source, name_of, limit
        self.never_replaced: set[Name] = set()
        """The datasets that were read while they still held the rows of their earliest known write."""
        self._pending: list[tuple[int, int, Visit, Run | None]] = []
        """Each visit with the run at whose time its inputs were read."""
        self._followed: set[tuple[Visit, Run | None]] = set()
        self._with_older_writes: list[tuple[Visit, DatasetPart, int]] = []
        self._with_later_writes: list[tuple[Visit, DatasetPart, set[Run]]] = []
        """Those that did not finish, or that went on during the read. They are judged as older ones are."""
        self._is_at_older_writes = False
        self._remaining = cache(
            lambda dataset, part: RemainingWrites(
                graph.writes(dataset, part), dataset, part, name_of, may_be_partial
            )
        )
        self._with_other_writers: set[tuple[Visit, DatasetPart, bool]] = set()

    def from_root(self, dataset: Name) -> Visit:
        root = self._read(dataset, WHOLE, None, None)
        while self._pending:
            *_, visit, reader = heappop(self._pending)
            if visit.run and not visit.ended:
                visit.inputs = list(dict.fromkeys((*visit.inputs, *self._inputs(visit, visit.run, reader))))
            self._is_at_older_writes |= not self._pending
            while self._is_at_older_writes and self._with_later_writes:
                latest, part, runs = self._with_later_writes.pop()
                for run in sorted(runs, key=lambda run: run.order, reverse=True):
                    self._follow(self._visit(latest.dataset, part, run, latest, latest.depth), run)
            while self._is_at_older_writes and self._with_older_writes:
                latest, part, time = self._with_older_writes.pop()
                for run in reversed(self._remaining(latest.dataset, part).take(time)):
                    self._visit(latest.dataset, part, run, latest, latest.depth)
        return root

    def _inputs(self, visit: Visit, run: Run, reader: Run | None) -> Iterator[Visit]:
        datasets = run.profile.datasets
        for source in datasets.any_inputs_of(visit.dataset):
            for part in datasets.parts_of_input(source):
                # A table that reads itself was empty before its first run.
                if source != visit.dataset or self._producer(source, part, run):
                    yield self._read(source, part, visit, reader)

    def _producer(self, dataset: Name, part: DatasetPart, reader: Run | None) -> Run | None:
        if reader and reader.profile.datasets.first_step.get(dataset) == "write":
            return reader
        writes, (started, ended) = self._graph.writes(dataset, part), _span(reader, dataset)
        return writes.last_by(started, reader) or writes.last_by(ended, reader)

    def _read(self, dataset: Name, part: DatasetPart, parent: Visit | None, reader: Run | None) -> Visit:
        writes = self._graph.writes(dataset, part)
        run, (started, ended) = self._producer(dataset, part, reader), _span(reader, dataset)
        staged = reader is not None and run == reader
        visit = self._visit(dataset, part, run, parent, parent.depth + 1 if parent else 0)
        if self._is_a_view(visit):
            # A view shows what its tables hold when it is read, and not what they held when it was made.
            self._follow(visit, reader)
        # A run that added to a table and then read it saw the older rows, whatever it did to it later.
        saw_older = bool(staged and run and run.profile.datasets.cleared_unread.get(dataset) is False)
        has_rows = run and dataset not in self._graph.views and visit.ended != "depth-limit"
        if run and has_rows and (visit, part, saw_older) not in self._with_other_writers:
            self._with_other_writers.add((visit, part, saw_older))
            is_stream = run.profile.kind.streaming
            time = run.started if saw_older else min(run.last, started) if is_stream else run.ended
            self._add_other_writers(visit, run, part, time)
        visit.staged &= staged
        visit.overlapping |= bool(run and run.ended > started and not staged)
        visit.rewritten.update(
            other for other in writes.completed_between(started, ended) if other not in (run, reader)
        )
        visit.partial.update(
            other
            for other in writes.unfinished
            if other.started <= ended and (run is None or other.last >= run.ended)
        )
        if run and visit.ended != "depth-limit" and not self.is_before_the_window(visit):
            # A later write is never credited, but one without a signed commit may still have been read.
            unsigned = {own for own in visit.rewritten if not (own.commit and own.profile.signed(own.commit))}
            self._with_later_writes.append((visit, part, visit.partial | unsigned))
        return visit

    def _visit(
        self, dataset: Name, part: DatasetPart, run: Run | None, parent: Visit | None, depth: int
    ) -> Visit:
        visit = self.visits.get((dataset, run))
        if visit is None:
            visit = Visit(dataset, part, depth, run, parent=parent, is_older_write=self._is_at_older_writes)
            visit.ended = self._ending(visit)
            self.visits[dataset, run] = visit
            if dataset not in self._graph.views:
                self._follow(visit, run)
        return visit

    def _is_a_view(self, visit: Visit) -> bool:
        """Also one that was a table before, or became one later."""
        types = visit.run.profile.datasets.output_facets[visit.dataset].of(DatasetType) if visit.run else ()
        return visit.dataset in self._graph.views or any(own.is_view for own in types)

    def _follow(self, visit: Visit, reader: Run | None) -> None:
        if (visit, reader) not in self._followed:
            self._followed.add((visit, reader))
            heappush(self._pending, (visit.depth, len(self._followed), visit, reader))

    def _add_other_writers(self, visit: Visit, producer: Run, part: DatasetPart, time: int) -> None:
        remaining = self._remaining(visit.dataset, part)
        visit.rows_since = min(visit.rows_since, remaining.holds_rows_since(time))
        if remaining.was_replaced_at(time):
            return
        if not remaining.began_by(time):
            self.never_replaced.add(visit.dataset)
        others = (
            self._visit(visit.dataset, part, other, visit, visit.depth)
            for other in remaining.latest_of_other_jobs(self._name_of(producer.series.job), time)
        )
        visit.other_writers = list(dict.fromkeys((*visit.other_writers, *others)))
        if not self.is_before_the_window(visit):
            self._with_older_writes.append((visit, part, time))

    def is_before_the_window(self, visit: Visit) -> bool:
        return visit.run is not None and visit.run.series in self._graph.earlier and not visit.is_older_write

    def _ending(self, visit: Visit) -> Ending | None:
        if self._is_source(visit.dataset):
            return "source"
        if visit.run is None or self.is_before_the_window(visit):
            return "unproduced"
        return "depth-limit" if visit.depth >= self._limit else None


def _span(reader: Run | None, dataset: Name) -> tuple[int, int]:
    """When the dataset may have been read."""
    if reader is None:
        return LATEST, LATEST
    if dataset in reader.earlier_reads:
        return reader.earlier_reads[dataset]
    return reader.started, LATEST if reader.profile.outcome == "open" else reader.ended

"""Finds the run that erased a dataset, and tells an erasure from an ordinary reload."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Literal, NamedTuple

from qedro_core.evidence.facets.tags import BARE
from qedro_core.evidence.finding_datasets import datasets_called
from qedro_core.evidence.graph import Graph, finished_writing
from qedro_core.evidence.history import Profile, Run, Series
from qedro_core.model.dataset_keys import WHOLE, DatasetPart
from qedro_core.model.facts import REMOVALS
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.times import EARLIEST
from qedro_core.reports.erasure.changes import (
    REPLACEMENTS,
    LifecycleChange,
    change_to,
    erasure_tags,
    is_tagged_as_erasure,
)
from qedro_core.reports.erasure.holdings import PartsHolding

ErasureKind = Literal["tagged", "rewritten", "dropped", "emptied", "reloaded"]


class ErasureEvent(NamedTuple):
    run: Run
    kind: ErasureKind
    change: LifecycleChange | None
    runs: frozenset[Run]
    """`run`, and the earlier runs that erased other parts of the dataset."""


class _Write(NamedTuple):
    run: Run
    part: DatasetPart
    change: LifecycleChange | None


def find_erasure(graph: Graph, dataset: Name, since: int | None) -> ErasureEvent | None:
    """The first at or after `since`, or else the latest. Any real one is preferred to a reload."""
    events = [event for event in _events(graph, dataset) if since is None or event.run.ended >= since]
    real = [event for event in events if event.kind != "reloaded"]
    if since is None:
        return (real or events)[-1] if events else None
    rewrites = [event.run for event in real if event.kind == "rewritten"]
    # A rewrite does not stand in for a run that may have been the deletion, and does not show it.
    if rewrites and (
        _has_failed_rewrite(graph, dataset, since, rewrites) or _has_unclear_tag(graph, dataset, since)
    ):
        events, real = ([own for own in some if own.kind != "rewritten"] for some in (events, real))
    if not real:
        return events[0] if events else None
    real = [event for event in real if event.run.started >= since] or real
    # One without a tag may be a compaction, so of several jobs the one counts that came last, and of
    # one job's rewrites the last.
    tagged = (event for event in real if event.kind == "tagged")
    first_of_job = {event.run.series.job: event for event in reversed(real)}
    candidates = (*first_of_job.values(), *(event for event in real if event.kind == "rewritten"))
    return next(tagged, None) or max(candidates, key=lambda event: event.run.order)


def _has_failed_rewrite(graph: Graph, dataset: Name, since: int, rewrites: list[Run]) -> bool:
    """One that its job did not complete later. A job that made `rewrites` need not have named the dataset."""
    writers, last_rewrites = graph.writers.get(dataset, ()), {run.series.job: run.ended for run in rewrites}
    for series in writers:
        is_in_place = set(series.profile.datasets.inputs_of(dataset)) <= {dataset}
        if is_in_place and not finished_writing(series.profile, dataset) and max(series.last) >= since:
            retries = (
                own for own in writers if own.job == series.job and finished_writing(own.profile, dataset)
            )
            if not any(max(own.started) > max(series.started) for own in retries):
                return True
    return any(
        series.profile.outcome != "completed" and max(series.started) > last_rewrites[series.job]
        for series in graph.series
        if series.job in last_rewrites
    )


def _has_unclear_tag(graph: Graph, dataset: Name, since: int) -> bool:
    """Whether a run's tag may be meant for the dataset, and does not vouch for it."""
    history = graph.history
    for series in graph.series:
        profile, writes = series.profile, series.profile.datasets.writes
        names = erasure_tags(profile)
        if not names or max(series.last) < since or is_tagged_as_erasure(profile, dataset, history):
            continue
        is_named = any(datasets_called(name, history, [dataset]) for name in names if name != BARE)
        # A workflow that completed leaves it to its tasks to say what they erased.
        is_only_a_parent = series.job in history.parents and profile.outcome == "completed"
        if is_named or (BARE in names and (dataset in writes or not (writes or is_only_a_parent))):
            return True
    return False


def reloaded_from(graph: Graph, dataset: Name, reload: Run) -> tuple[Name, ...]:
    """Where the data came from that a reload, or the next write after it, put into the dataset."""
    later = (write.run for write in _writes(graph, dataset) if write.run.order >= reload.order)
    for run in later:
        datasets = run.profile.datasets
        if inputs := _sources_of(run.profile, dataset):
            return sorted_names(inputs)
        if change_to(run.profile, dataset, next(iter(datasets.parts_of_output(dataset)))) not in REMOVALS:
            break
    return ()


class Refills(NamedTuple):
    """What may have brought the data back after an erasure."""

    sources: tuple[Name, ...]
    """They filled the dataset before and after it, with no erasure of their own in between."""
    jobs: tuple[Name, ...]
    """They filled it afterwards from anywhere else, or without saying from where."""


def refills(
    graph: Graph, dataset: Name, erasure: Run, since: int | None, passed: Collection[Name]
) -> Refills:
    """Rows that come from one of `passed` are not looked at. No erasure before `since` counts."""
    before: dict[Name, int] = {}
    loaders: set[Name] = set()
    later: list[tuple[Series, int]] = []
    for series in graph.writers.get(dataset, ()):
        profile = series.profile
        if is_tagged_as_erasure(profile, dataset, graph.history):
            continue  # It may read a list of requests, and fills nothing.
        is_endless = profile.outcome == "open" and profile.kind.streaming
        if starts := [run.started for run in series if is_endless or run.ended > erasure.ended]:
            later.append((series, min(starts)))
        sources = _sources_of(profile, dataset)
        if sources and (starts := [run.started for run in series if run.started < erasure.started]):
            loaders.add(series.job)
            before |= {source: max(*starts, before.get(source, EARLIEST)) for source in sources}

    after: dict[Name, int] = {}
    jobs: set[Name] = set()
    for series, started in later:
        profile, sources = series.profile, _sources_of(series.profile, dataset)
        after |= {own: min(started, after.get(own, started)) for own in sources if own in before}
        others = {source for source in sources if source not in before and source not in passed}
        changes = {change_to(profile, dataset, part) for part in profile.datasets.parts_of_output(dataset)}
        # A job that never names an input, and only adds rows, is where new data enters.
        only_adds = series.job not in loaders and changes.isdisjoint(REPLACEMENTS)
        if others or (not (sources or only_adds) and _fills_from_nowhere(profile, dataset, changes)):
            jobs.add(series.job)

    def was_erased(source: Name) -> bool:
        earliest = max(before[source], since or EARLIEST)
        own = find_erasure(graph, source, earliest)
        # Any other kind of erasure may have doubts of its own.
        in_time = (
            own and own.kind == "tagged" and earliest <= own.run.started <= own.run.ended < after[source]
        )
        return bool(own and in_time and not any(refills(graph, source, own.run, since, (*passed, dataset))))

    return Refills(
        sorted_names(source for source in after if not (source in passed or was_erased(source))),
        sorted_names(jobs),
    )


def _sources_of(profile: Profile, dataset: Name) -> set[Name]:
    """The other datasets from which a run filled it, or may have."""
    used = profile.datasets
    return set(used.any_inputs_of(dataset)) - {dataset}


def _fills_from_nowhere(profile: Profile, dataset: Name, changes: set[LifecycleChange | None]) -> bool:
    """For a run that names no other input."""
    used = profile.datasets
    return not (changes <= {*REMOVALS} or used.inputs_of(dataset) or dataset in used.written_by_sibling)


def _writes(graph: Graph, dataset: Name) -> list[_Write]:
    writes = [
        _Write(run, part, change)
        for series in graph.writers.get(dataset, ())
        for part in series.profile.datasets.parts_of_output(dataset)
        for change in [change_to(series.profile, dataset, part)]
        for run in series
    ]
    return sorted(writes, key=lambda write: (write.run.order, write.part))


def _parts_read(graph: Graph, dataset: Name) -> set[DatasetPart]:
    readers = graph.readers.get(dataset, ())
    return {part for series in readers for part in series.profile.datasets.parts_of_input(dataset)}


def _events(graph: Graph, dataset: Name) -> Iterator[ErasureEvent]:
    """A dataset that is written in parts is erased when the last part that was filled or read is.

    If it was ever read whole, it may have parts that no event names. Then only a tag can say so.
    """
    writes, parts_read = _writes(graph, dataset), _parts_read(graph, dataset)
    is_tagged = cache(lambda profile: is_tagged_as_erasure(profile, dataset, graph.history))
    fills = (write for write in writes if write.change not in REMOVALS)
    last_fill = max((write.run.last for write in fills), default=EARLIEST)
    held, erasing = PartsHolding(), set()
    last_erased, is_restored = EARLIEST, False
    in_parts_only = all(write.part != WHOLE or write.change in REMOVALS for write in writes)
    never_written = parts_read - {WHOLE, *(write.part for write in writes)}
    for run, part, change in writes:
        if is_tagged(run.profile) and (dataset, part) in run.profile.shared_tag.written_again:
            last_erased = run.ended
            continue
        refilled = part == WHOLE and last_fill > run.ended
        kind: ErasureKind | None = (
            "tagged" if is_tagged(run.profile) else _kind(run.profile, dataset, change, refilled=refilled)
        )
        # What reads a version from before an erasure brings the data back, and no rewrite undoes that.
        old = run.earlier_reads.get(dataset) if dataset in run.profile.datasets.reads else None
        if old and old.start <= last_erased:
            kind, is_restored = kind and "reloaded", True
        elif is_restored and kind == "rewritten":
            kind = "reloaded"
        elif kind not in (None, "reloaded"):
            last_erased, is_restored = run.ended, False
        if part == WHOLE and kind:
            yield ErasureEvent(run, kind, change, frozenset([run]))
        if kind in (None, "reloaded"):
            if in_parts_only and held.keep_to_known_parts():
                for unwritten in never_written:
                    held.taint(unwritten)
            held.taint(part)
        elif not held.is_clear(part):
            held.clear(part)
            erasing.add(run)
            if held.is_clear(WHOLE):
                if part != WHOLE and kind and (kind == "tagged" or WHOLE not in parts_read):
                    yield ErasureEvent(run, kind, change, frozenset(erasing))
                erasing.clear()


def _kind(
    profile: Profile, dataset: Name, change: LifecycleChange | None, *, refilled: bool
) -> ErasureKind | None:
    if change not in REPLACEMENTS:
        return None
    datasets = profile.datasets
    inputs = datasets.inputs_of(dataset)
    if change == "DROP" or (change == "TRUNCATE" and not inputs):
        return "reloaded" if refilled else "dropped" if change == "DROP" else "emptied"
    # A run that emptied the dataset before it read it has not rewritten it from itself.
    is_doubtful = datasets.cleared_unread.get(dataset) or dataset in datasets.possible_inputs
    return "rewritten" if inputs == (dataset,) and not is_doubtful else "reloaded"

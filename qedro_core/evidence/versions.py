"""Finds the runs that read a dataset as it was at an earlier time, as Delta and Iceberg allow."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from qedro_core.evidence.history import History, TimeSpan
from qedro_core.evidence.runs import Runs
from qedro_core.model.identity import Name


def reads_of_versions(
    history: History, runs: Runs, owners: Mapping[int, int]
) -> dict[int, dict[Name, TimeSpan]]:
    """For the row of each run, the inputs whose version existed before it started, and since when.

    `owners` has the run that each step is part of, which has read whatever the step has.
    """
    used = [(row, fact) for row, links in enumerate(runs.links) for fact in links.versions]
    # Tasks of one program may spell a dataset in several ways, and its versions are the same for all.
    spellings = cache(
        lambda datasets: {own: name for name in datasets.facets for own in history.names_of(name)}
    )
    versions: dict[Name, set[str]] = defaultdict(set)
    written: dict[tuple[Name, str], list[int]] = defaultdict(list)
    first_read: dict[tuple[Name, str], int] = {}
    reads: list[tuple[int, Name, str]] = []
    for row, fact in sorted(used, key=lambda pair: runs.ended[pair[0]]):
        profile = runs.patterns[row].profile
        dataset = spellings(profile.datasets).get(fact.dataset, fact.dataset)
        key = dataset, fact.version
        versions[dataset].add(fact.version)
        if not fact.is_written:
            reads.append((row, *key))
            first_read[key] = min(runs.started[row], first_read.get(key, runs.started[row]))
        # A run's START may name the version that it is about to replace.
        elif profile.outcome == "completed" and _last_written(runs, row, fact.dataset) == fact.version:
            written[key].append(runs.ended[row] + 1)

    found: dict[int, dict[Name, TimeSpan]] = defaultdict(dict)
    for row, dataset, version in reads:
        times = written[dataset, version]
        before = bisect_right(times, runs.started[row])
        since = times[before - 1] if before else first_read[dataset, version]
        # A version that never changes is that of the schema, and says nothing about the rows.
        if since < runs.started[row] and len(versions[dataset]) > 1:
            for own in {row, owners.get(row, row)}:
                found[own][dataset] = TimeSpan(since, runs.ended[row]).including(found[own].get(dataset))
    return found


def _last_written(runs: Runs, row: int, dataset: Name) -> str:
    return [own.version for own in runs.links[row].versions if own.is_written and own.dataset == dataset][-1]

"""Collects the tags of each dataset, with the jobs that sent them and the last time that they did."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from qedro_core.evidence.history import History, MergedFacets, RunDatasets
from qedro_core.model.facts import Tag
from qedro_core.model.identity import Name

DATASET_EVENT = "a dataset event"
"""Stands in a list of jobs for an event that has no job."""


@dataclass(slots=True)
class TagUsage:
    """When a tag was last sent, by whom, and when its facet was deleted, if it was."""

    last: int
    by: set[str] = field(default_factory=set)
    withdrawn: int | None = None


class DatasetTags(NamedTuple):
    by_dataset: dict[Name, dict[Tag, TagUsage]]
    deleted: set[Name]
    """The datasets whose tags were deleted in the window, even if they were sent only before it."""


def dataset_tags(history: History) -> DatasetTags:
    last_sent: dict[tuple[RunDatasets, str], int] = {}

    def note(datasets: RunDatasets, by: str, time: int) -> None:
        last_sent[datasets, by] = max(time, last_sent.get((datasets, by), time))

    for job in history.jobs.values():
        by = str(job.name)
        for series in job.series:
            note(series.profile.datasets, by, max(series.last))
    for job_name, profile, times in history.descriptions:
        if history.in_window(times[-1]):
            note(profile.datasets, str(job_name or DATASET_EVENT), times[-1])
    sent = [
        (dataset, facets, by, time)
        for (datasets, by), time in last_sent.items()
        for dataset, facets in datasets.facets.items()
    ]

    tags: dict[Name, dict[Tag, TagUsage]] = defaultdict(dict)
    deleted: dict[Name, int] = {}
    for dataset, facets, by, time in (*sent, *in_force_at_the_start(history)):
        if "tags" in facets.deleted:
            deleted[dataset] = max(time, deleted.get(dataset, time))
        for _, fact in facets.current + facets.withdrawn:
            if type(fact) is Tag:
                usage = tags[dataset].get(fact) or tags[dataset].setdefault(fact, TagUsage(time))
                usage.last = max(usage.last, time)
                usage.by.add(by)
    for dataset, time in deleted.items():
        for tag, usage in list(tags[dataset].items()):
            if usage.last <= time:
                usage.withdrawn = time
                if not history.in_window(time):
                    del tags[dataset][tag]
    return DatasetTags(tags, {dataset for dataset, time in deleted.items() if history.in_window(time)})


def in_force_at_the_start(history: History) -> list[tuple[Name, MergedFacets, str, int]]:
    """The last tags that each job, or a dataset event, gave a dataset before the window.

    A table is often tagged once, by a job that runs rarely. Tags that the same job sends in the window
    take the place of its earlier ones.
    """
    if history.window.since is None and not history.carried_over:
        return []
    events = [(series.profile.datasets, str(series.job), max(series.last)) for series in history.all_series()]
    for job, profile, times in history.descriptions:
        # A dataset event is followed by no run that would repeat it, so a later one adds to it.
        earlier = [time for time in times if not history.in_window(time)]
        events += (
            (profile.datasets, str(job or DATASET_EVENT), time) for time in (times if job else earlier)[-1:]
        )
    latest: dict[tuple[Name, str], tuple[int, list[MergedFacets]]] = {}
    sent = [
        (dataset, facets, by, time)
        for datasets, by, time in events
        for dataset, facets in datasets.facets.items()
    ]
    for dataset, facets, by, time in (*sent, *history.carried_over):
        if "tags" in facets.deleted or facets.of(Tag):
            known_time, known = latest.get((dataset, by), (time, []))
            if time >= known_time:
                latest[dataset, by] = time, [*known, facets] if time == known_time else [facets]
    carried = {(dataset, by, time) for dataset, _, by, time in history.carried_over}
    return [
        (dataset, facets, by, time)
        for (dataset, by), (time, found) in latest.items()
        if not history.in_window(time) or (dataset, by, time) in carried
        for facets in found
    ]

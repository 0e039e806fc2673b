"""Runs of a chain's jobs that do not say what they wrote. They have probably written what their job does."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from qedro_core.documents.settings import Settings
from qedro_core.evidence.history import History, Run, Series
from qedro_core.model.facts import ExtractionFailed
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name
from qedro_core.model.times import LATEST, moment
from qedro_core.record.findings import EXTRACTION_FAILED
from qedro_core.record.unseen_work import jobs_with_unknown_datasets
from qedro_core.reports.provenance import findings as kinds
from qedro_core.reports.provenance.walk import Visit
from qedro_core.wording import translatable


def unknown_datasets(
    history: History, settings: Settings, visits: Collection[Visit], followed: set[Series]
) -> Iterator[Finding]:
    """Of the runs that were followed, and of their jobs' later runs."""
    runs = sorted((visit.run for visit in visits if visit.run), key=lambda run: run.started, reverse=True)
    since = {run.series.job: run.started for run in runs}
    later = (
        series
        for series in history.all_series()
        if series.job in since and series not in followed and max(series.started) > since[series.job]
        if series.profile.facets.of(ExtractionFailed) or series.profile.outcome == "completed"
    )
    failed = (own for own in jobs_with_unknown_datasets(history, settings, followed) if own.extraction_failed)
    by_job = {own.job: own for own in (*jobs_with_unknown_datasets(history, settings, later), *failed)}
    for job, own in by_job.items():
        yield EXTRACTION_FAILED.about("job", job, own.what, fix=own.fix, withholds=True)


def writes_not_named(
    history: History, visits: Collection[Visit], name_of: Callable[[Name], str]
) -> Iterator[Finding]:
    """A run that read data and named no output, as one does that fails, needs a signed commit too."""
    unsigned: dict[Name, list[Run]] = defaultdict(list)
    jobs = {visit.run.series.job for visit in visits if visit.run}
    for series in (own for own in history.all_series() if own.job in jobs):
        profile = series.profile
        if not (profile.datasets.writes or profile.failed_before_it_began or profile.is_parent):
            unsigned[series.job] += (run for run in series if not (run.commit and profile.signed(run.commit)))
    for runs in unsigned.values():
        runs.sort(key=lambda run: (run.started, run.order))
    found: dict[Name, Run] = {}
    for visit in visits:
        if visit.run and not visit.ended and (runs := unsigned[visit.run.series.job]):
            read_until = visit.parent.run.ended if visit.parent and visit.parent.run else LATEST
            end = bisect_right(runs, read_until, key=lambda run: run.started)
            if end and runs[end - 1].started > min(visit.run.started, visit.rows_since):
                found.setdefault(visit.dataset, runs[end - 1])
    for dataset, run in found.items():
        what = translatable(
            "{job} ran at {time} with no signed commit, and named no output. It may have written {dataset}.",
            job=name_of(run.series.job),
            time=moment(run.started),
            dataset=str(dataset),
        )
        yield kinds.PARTIAL_WRITE.about("dataset", dataset, what, fix=kinds.REPLACE, withholds=True)

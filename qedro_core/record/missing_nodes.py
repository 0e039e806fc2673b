"""What a tool such as dbt did not report: because it was cut short, is outdated, or did not run a node."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from qedro_core.evidence.history import History, MissingNodes, Series, latest_run
from qedro_core.model.facts import OutdatedProducer
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name, shown_names
from qedro_core.model.times import LATEST, in_utc, moment
from qedro_core.record.findings import OUTDATED_PRODUCER, SOURCE_CUT_SHORT
from qedro_core.version import __version__
from qedro_core.wording import Message, some, translatable, translatable_count

_WHAT = {
    "interrupted": translatable(
        "dbt invocation {run} began at {time}, and its end is missing: it was interrupted, a hook of the "
        "project failed, or it was still running when its events were read. Nobody reported what it built."
    ),
    "stopped": translatable(
        "{job} began at {time}, in the run {run}, and did not complete. Nobody reported what dbt had built."
    ),
}
_EXPORT_AGAIN = translatable("If they are an export of the events table, export it again.")


def missing_node_findings(missing: Iterable[MissingNodes], fix: Message | None = None) -> Iterator[Finding]:
    """`fix` takes the place of the advice to move the window."""
    late = []
    for own in sorted(missing, key=lambda own: own.clear_from or LATEST):
        if own.cause == "late":
            late.append(own)
        else:
            what = _WHAT[own.cause].filled(job=str(own.job), run=own.run_id, time=moment(own.time))
            yield SOURCE_CUT_SHORT.about("run", own.run_id, what, fix=fix or _how_to_leave_out(own))
    if late:
        tasks = shown_names({own.job for own in late})
        what = translatable_count(
            "The dbt package's events are older than Airflow's. "
            "They end before {time}, when {count} more task ran dbt: {tasks}.",
            "The dbt package's events are older than Airflow's. "
            "They end before {time}, when {count} more tasks ran dbt: {tasks}.",
            len(tasks),
            time=moment(min(own.time for own in late)),
            tasks=some(tasks),
        )
        # An answer or a baseline then covers no later night.
        yield SOURCE_CUT_SHORT.about("report", late[-1].run_id, what, fix=_EXPORT_AGAIN)


def _how_to_leave_out(missing: MissingNodes) -> Message:
    if missing.clear_from is None:
        return translatable("Once its nodes have run again, --since leaves it out. A baseline accepts it.")
    since = in_utc(missing.clear_from)
    return translatable("--since {since} leaves it out, and a baseline accepts this one run.", since=since)


def nodes_not_run(history: History) -> tuple[str, ...]:
    """Those in each project's newest list of nodes that have no run in the window."""
    newest = {own.project: own.nodes for own in sorted(history.account.known_nodes, key=lambda own: own.time)}
    ran = {job.name.name for job in history.jobs.values() if job.series}
    return tuple(sorted({node for nodes in newest.values() for node in nodes} - ran))


def outdated_findings(series: Iterable[Series]) -> Iterator[Finding]:
    """Only each job's latest run counts, as a newer producer has told what the job does."""
    by_job: dict[Name, list[Series]] = defaultdict(list)
    for own in series:
        if own.profile.node and not own.profile.is_check:
            by_job[own.job].append(own)
    jobs: dict[OutdatedProducer, list[Name]] = defaultdict(list)
    for job, all_series in by_job.items():
        for producer in set(latest_run(all_series).profile.facets.of(OutdatedProducer)):
            jobs[producer].append(job)
    for producer in sorted(jobs, key=lambda producer: producer.name):
        what = translatable_count(
            "{count} job last ran with {producer}, which is older than Qedro {version}: {jobs}. {omits}",
            "{count} jobs last ran with {producer}, which is older than Qedro {version}: {jobs}. {omits}",
            len(jobs[producer]),
            producer=producer.name,
            version=__version__,
            jobs=some(shown_names(jobs[producer])),
            omits=producer.omits,
        )
        yield OUTDATED_PRODUCER.about(
            "report", producer.name, what, fix=translatable("{advice}", advice=producer.advice)
        )

"""What `provenance` and `erasure` share, since both follow datasets from run to run."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.documents.checked import CheckedByHand, line_that_answers
from qedro_core.evidence.graph import Graph
from qedro_core.evidence.history import Outcome, Run
from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, FindingKind, Parameters, worded_members
from qedro_core.model.identity import Name
from qedro_core.model.origins import Origin
from qedro_core.model.times import moment
from qedro_core.record.twins import POSSIBLE_TWIN
from qedro_core.reports.cells import line
from qedro_core.wording import Message, say, translatable, translatable_count

DEPTH_LIMIT = FindingKind(
    code="depth-limit",
    withholds_mark=True,
    summary=translatable_count(
        "{count} branch stops at the depth limit: {names}.",
        "{count} branches stop at the depth limit: {names}.",
    ),
    fix=translatable("Raise --depth."),
)
NO_DATASET = FindingKind(
    code="no-dataset",
    withholds_mark=True,
    fix=translatable("Check that the jobs report what they read and write."),
)
START_UNSEEN = FindingKind(
    code="start-unseen", withholds_mark=False, fix=translatable("Make the job send a START event.")
)
PARTIAL_OVERWRITE = FindingKind(
    code="overwrite-may-be-partial",
    withholds_mark=False,
    fix=translatable("Check that the job always replaces the whole of what it writes."),
)
NO_OFFSET = FindingKind(
    code="time-without-offset",
    withholds_mark=True,
    fix=translatable("Make the job send an offset, or check that its times are in UTC."),
)

_ANSWER = translatable(
    "Then add this to the list under 'erasure: checked:' in the config, with your reason: {line}"
)
_ANSWER_TO_A_TWIN = translatable(
    "If you cannot tell, but have checked that neither it nor any copy of it holds the data, "
    "add this under 'erasure: checked:' instead: {line}"
)

_RUN_IN_WORDS: dict[Outcome, Message] = {
    "completed": translatable("{job}, completed {time}"),
    "failed": translatable("{job}, failed {time}"),
    "aborted": translatable("{job}, aborted {time}"),
    "open": translatable("{job}, still open at {time}"),
}


class RunSeen(Struct, frozen=True, kw_only=True):
    job: str
    run_id: str
    when: datetime
    outcome: Outcome

    def in_words(self) -> Message:
        return _RUN_IN_WORDS[self.outcome].filled(job=self.job, time=self.when)

    def __str__(self) -> str:
        return str(self.in_words())


def run_seen(run: Run, dataset: Name, name_of: Callable[[Name], str]) -> RunSeen:
    """With the outcome of its write to the dataset."""
    return RunSeen(
        job=name_of(run.series.job),
        run_id=run.id,
        when=moment(run.ended),
        outcome=run.profile.outcome_of_write(dataset),
    )


def partial_overwrite(job: str, dataset: Name) -> Finding:
    what = translatable(
        "{job} reported OVERWRITE for {dataset}, which an engine such as Spark also does when it replaces "
        "only some partitions or rows."
    )
    return PARTIAL_OVERWRITE.about("job", job, what.filled(job=job, dataset=str(dataset)))


def offset_doubts(
    graph: Graph, datasets: Iterable[Name], name_of: Callable[[Name], str]
) -> Iterator[Finding]:
    """Of the jobs that write these. Where none gives an offset, all are taken to keep the same time."""
    jobs = {series.job for dataset in datasets for series in graph.writers.get(dataset, ())}
    without = jobs & graph.history.without_offset
    for job in () if without == jobs else sorted(set(map(name_of, without))):
        what = translatable("{job} gives its times without an offset, so the order of the runs is not known.")
        yield NO_OFFSET.about("job", job, what.filled(job=job))


def with_its_answer(doubt: Finding) -> Finding:
    """The same finding, which now ends with the line of config that answers it."""
    answer = _ANSWER_TO_A_TWIN if doubt.code == POSSIBLE_TWIN.code else _ANSWER
    added = worded_members(answer.filled(line=line_that_answers(doubt.code, doubt.subject)))
    return replace(
        doubt,
        message=f"{doubt.message} {added['message']}",
        wording=doubt.wording + added["wording"],
        parameters=Parameters(doubt.parameters | added["parameters"]),
    )


def checked_line(checked: CheckedByHand) -> doc.Line:
    said = f"{checked.code}: {checked.subject}: {checked.reason}"
    return line("checked", say("checked by hand"), doc.Sourced(said, Origin.DECLARED))


def no_dataset_at_all(wanted: str) -> Finding:
    return NO_DATASET.about("dataset", wanted, translatable("No event names any dataset."))

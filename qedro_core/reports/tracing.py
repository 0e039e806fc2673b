"""What `provenance` and `erasure` share, since both follow datasets from run to run."""

from collections.abc import Callable
from datetime import datetime

from msgspec import Struct

from qedro_core.evidence.history import Outcome, Run
from qedro_core.model.findings import Finding, FindingKind
from qedro_core.model.identity import Name
from qedro_core.model.times import moment
from qedro_core.wording import Message, translatable, translatable_count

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


def run_seen(run: Run, name_of: Callable[[Name], str]) -> RunSeen:
    return RunSeen(
        job=name_of(run.series.job), run_id=run.id, when=moment(run.ended), outcome=run.profile.outcome
    )


def no_dataset_at_all(wanted: str) -> Finding:
    return NO_DATASET.about("dataset", wanted, translatable("No event names any dataset."))

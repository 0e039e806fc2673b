"""The kinds of finding that `erasure` can have."""

from qedro_core.model.findings import FindingKind
from qedro_core.wording import translatable, translatable_count

_SEND_LIFECYCLE = translatable("Make the job that erases it send the lifecycleStateChange facet.")

NO_ERASURE = FindingKind(code="no-erasure", withholds_mark=True, fix=_SEND_LIFECYCLE)
ERASURE_ASSERTED = FindingKind(code="erasure-asserted", withholds_mark=True, fix=_SEND_LIFECYCLE)
RESTORED = FindingKind(
    code="erasure-undone",
    withholds_mark=True,
    fix=translatable("Erase it again once its copies are rebuilt."),
)
NO_COPY = FindingKind(
    code="no-descendant",
    withholds_mark=True,
    fix=translatable("Check that the jobs which read it emit lineage."),
)
NOT_REACHED = FindingKind(
    code="not-reached",
    withholds_mark=True,
    summary=translatable_count(
        "{count} copy was not reached: {names}.", "{count} copies were not reached: {names}."
    ),
    fix=translatable("Drop it, or rebuild it after its inputs with a run that reports OVERWRITE."),
)
FROM_COPY = FindingKind(
    code="erasure-from-copy",
    withholds_mark=True,
    fix=translatable("Check that it erased, and did not restore."),
)


BEGAN_EARLIER = FindingKind(
    code="erasure-began-earlier", withholds_mark=True, fix=translatable("Check that it served this request.")
)
TASK_SKIPPED = FindingKind(
    code="erasure-task-skipped", withholds_mark=True, fix=translatable("Check that it is not the deletion.")
)
STILL_OPEN = FindingKind(
    code="still-open", withholds_mark=True, fix=translatable("Check that this run has stopped.")
)
LOSS_ACCEPTED = FindingKind(
    code="loss-accepted", withholds_mark=True, fix=translatable("Check that no copy was made in those runs.")
)
TAG_UNCLEAR = FindingKind(
    code="erasure-tag-unclear",
    withholds_mark=False,
    fix=translatable("Name each dataset that the run erases from, as in erasure=crm.people,crm.notes."),
)
RELOADED = FindingKind(
    code="reloaded",
    withholds_mark=True,
    fix=translatable(
        "Erase the data where it came from. If this run was the erasure, name the dataset in its tag erasure."
    ),
)
MASKED_NAME = FindingKind(
    code="masked-name",
    withholds_mark=True,
    summary=translatable_count(
        "{count} name has a masked value, and may stand for several datasets: {names}.",
        "{count} names have a masked value, and may stand for several datasets: {names}.",
    ),
    fix=translatable("Make the job leave the key or token out of the dataset's name."),
)
READER_WITHOUT_OUTPUT = FindingKind(
    code="reader-without-output",
    withholds_mark=True,
    fix=translatable("Check whether it keeps or sends a copy."),
)
FILES_MAY_REMAIN = FindingKind(
    code="files-may-remain", withholds_mark=True, fix=translatable("Check that they were deleted.")
)
RELOADED_SINCE = FindingKind(
    code="reloaded-since",
    withholds_mark=True,
    fix=translatable("Check that the data was erased there too."),
)
EXPOSURE_UNSEEN = FindingKind(
    code="exposure-unseen",
    withholds_mark=True,
    fix=translatable("Check whether it holds a copy, and erase it there."),
)
VIEW_UNCLEAR = FindingKind(
    code="view-unclear", withholds_mark=True, fix=translatable("Check that it is not made from this data.")
)
OLDER_COPIES_UNKNOWN = FindingKind(
    code="history-deleted", withholds_mark=True, fix=translatable("Only the whole history shows every copy.")
)

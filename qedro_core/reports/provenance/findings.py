"""The kinds of finding that `provenance` can have."""

from qedro_core.model.findings import FindingKind
from qedro_core.wording import translatable, translatable_count

REPLACE = translatable("Its rows remain until a run from a signed commit replaces the dataset.")
NO_COMMIT = FindingKind(
    code="no-commit",
    withholds_mark=True,
    summary=translatable_count(
        "{count} dataset comes from a run that reported no commit: {names}.",
        "{count} datasets come from a run that reported no commit: {names}.",
    ),
    fix=translatable("Make the job send the sourceCodeLocation facet with a version."),
)
UNSIGNED = FindingKind(
    code="unsigned",
    withholds_mark=True,
    summary=translatable_count(
        "{count} dataset comes from an unsigned commit: {names}.",
        "{count} datasets come from an unsigned commit: {names}.",
    ),
    fix=translatable("Run the job from a signed commit."),
)
SIGNATURE_UNKNOWN = FindingKind(
    code="signature-unknown",
    withholds_mark=True,
    summary=translatable_count(
        "{count} dataset comes from a run that did not say whether its commit was signed: {names}.",
        "{count} datasets come from a run that did not say whether its commit was signed: {names}.",
    ),
    fix=translatable("Make the job send the gitProvenance facet with 'signed'."),
)
NO_INPUTS = FindingKind(
    code="no-inputs",
    withholds_mark=True,
    summary=translatable_count(
        "{count} dataset comes from a run that named no inputs: {names}.",
        "{count} datasets come from a run that named no inputs: {names}.",
    ),
    fix=translatable("Make the job report its inputs, or give the dataset 'source: true' in the config."),
)
UNPRODUCED = FindingKind(
    code="unproduced",
    withholds_mark=True,
    summary=translatable_count(
        "{count} dataset has no producer in the window: {names}.",
        "{count} datasets have no producer in the window: {names}.",
    ),
    fix=translatable("Include the job that writes it, or give it 'source: true' in the config."),
)
DROPPED = FindingKind(
    code="dropped",
    withholds_mark=True,
    summary=translatable_count(
        "{count} dataset was last dropped, not written: {names}.",
        "{count} datasets were last dropped, not written: {names}.",
    ),
    fix=translatable("Include the job that wrote it again."),
)
AMBIGUOUS = FindingKind(
    code="ambiguous-producer",
    withholds_mark=True,
    summary=translatable_count(
        "{count} dataset was written by differing runs at the same instant: {names}.",
        "{count} datasets were written by differing runs at the same instant: {names}.",
    ),
    fix=translatable("Make the jobs report finer times."),
)
NO_SOURCE = FindingKind(
    code="no-source",
    withholds_mark=True,
    fix=translatable("Give the dataset where the data enters 'source: true' in the config."),
)
NO_RUN = FindingKind(
    code="no-run", withholds_mark=True, fix=translatable("Ask about a dataset that a job wrote.")
)
PARTIAL_WRITE = FindingKind(code="partial-write", withholds_mark=False)
OLDER_WRITES_UNKNOWN = FindingKind(
    code="history-deleted",
    withholds_mark=True,
    fix=REPLACE,
)

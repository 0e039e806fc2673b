"""`erasure.checked` in the config: a person's answers to the doubts that lineage cannot settle."""

from msgspec import Struct

from qedro_core.documents.shapes import TEXT, Keys, TextShape, Then
from qedro_core.documents.words.answers import has_placeholder

ANSWERABLE = (
    "erasure-began-earlier",
    "erasure-from-copy",
    "erasure-task-skipped",
    "exposure-unseen",
    "extraction-failed",
    "files-may-remain",
    "loss-accepted",
    "no-task-events",
    "outdated-producer",
    "overwrite-may-be-partial",
    "possible-twin",
    "reader-without-output",
    "reloaded-since",
    "source-cut-short",
    "start-unseen",
    "still-open",
    "time-without-offset",
    "view-unclear",
)


class CheckedByHand(Struct, frozen=True):
    code: str
    subject: str
    reason: str


def line_that_answers(code: str, subject: str) -> str:
    """Its reason is a placeholder, so that nobody can paste it without saying what they found."""
    quoted = subject.replace("'", "''")
    return f"{{code: {code}, subject: '{quoted}', reason: '...'}}"


def _reason(text: str) -> str:
    if has_placeholder(text):
        raise ValueError(f"must say what was checked and found, not '{text}'")
    return text


_KEYS = {"code": TextShape(ANSWERABLE), "subject": TEXT, "reason": Then(TEXT, _reason)}
CHECKED = Then(Keys(_KEYS, required=tuple(_KEYS)), lambda members: CheckedByHand(**members))

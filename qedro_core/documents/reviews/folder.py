"""Reads the folder that `reviews:` names, with its subfolders."""

from collections.abc import Collection
from pathlib import Path

from qedro_core.documents.attempts import Attempts
from qedro_core.documents.disk import documents
from qedro_core.documents.registers import spreadsheets
from qedro_core.documents.reviews import approval_files
from qedro_core.documents.reviews.values import Answer, GivenApproval, Reviews, Unclear
from qedro_core.documents.reviews.workbooks import ReturnedWorkbook
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.errors import UsageError, cause
from qedro_core.sources.files import legible


def load_reviews(
    folder: Path, vocabulary: Vocabulary, other_documents: Collection[Path], attempts: Attempts
) -> Reviews | None:
    """`other_documents`, such as the register, may lie in the same folder."""
    if (paths := attempts.read("folder of reviews", _files_in, folder)) is None:
        return None
    answers: list[Answer] = []
    approvals: list[GivenApproval] = []
    unclear: list[Unclear] = []
    files, passed_over = [], []
    others = set(map(documents().identity, other_documents))
    for path in (path for path in paths if documents().identity(path) not in others):
        name, suffix = legible(path.relative_to(folder).as_posix()), path.suffix.lower()
        if suffix in spreadsheets.SUFFIXES:
            if returned := attempts.read("review", _read_workbook, path, name, vocabulary):
                answers += returned.answers
                approvals += returned.approvals
                unclear += returned.unclear
        elif suffix in approval_files.SUFFIXES:
            approvals += attempts.read("review", approval_files.read_approvals, path, name) or ()
        else:
            passed_over.append(name)
            continue
        files.append(path)
    return Reviews(folder, tuple(answers), tuple(approvals), tuple(unclear), tuple(files), tuple(passed_over))


def _read_workbook(path: Path, name: str, vocabulary: Vocabulary) -> Reviews:
    workbook = ReturnedWorkbook(path, name, vocabulary)
    return Reviews(path.parent, tuple(workbook.answers), tuple(workbook.approvals), tuple(workbook.unclear))


def _files_in(folder: Path) -> list[Path]:
    try:
        return documents().files_in(folder)
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError)
        fix = ". Mount it or put it back. If there never was one, make it" if is_missing else ""
        raise UsageError(f"cannot read the folder of reviews {folder}: {cause(error)}{fix}") from None

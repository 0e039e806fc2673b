"""Reads the folder that `reviews:` names, with its subfolders."""

from collections.abc import Collection
from pathlib import Path

from qedro_core.errors import UsageError, cause
from qedro_core.sources.files import legible
from qedro_core.statements.documents import documents
from qedro_core.statements.registers import spreadsheets
from qedro_core.statements.reviews import approval_files
from qedro_core.statements.reviews.values import Answer, GivenApproval, Reviews, Unclear
from qedro_core.statements.reviews.workbooks import ReturnedWorkbook
from qedro_core.statements.vocabulary import Vocabulary


def load_reviews(folder: Path, vocabulary: Vocabulary, other_documents: Collection[Path]) -> Reviews:
    """`other_documents`, such as the register, may lie in the same folder."""
    try:
        paths = documents().files_in(folder)
    except OSError as error:
        raise UsageError(f"cannot read the folder of reviews {folder}: {cause(error)}") from None
    if paths is None:
        return Reviews(folder, exists=False)
    answers: list[Answer] = []
    approvals: list[GivenApproval] = []
    unclear: list[Unclear] = []
    files, passed_over = [], []
    others = set(map(documents().identity, other_documents))
    for path in (path for path in paths if documents().identity(path) not in others):
        name, suffix = legible(path.relative_to(folder).as_posix()), path.suffix.lower()
        if suffix in spreadsheets.SUFFIXES:
            workbook = ReturnedWorkbook(path, name, vocabulary)
            answers += workbook.answers
            approvals += workbook.approvals
            unclear += workbook.unclear
        elif suffix in approval_files.SUFFIXES:
            approvals += approval_files.read_approvals(path, name)
        else:
            passed_over.append(name)
            continue
        files.append(path)
    return Reviews(
        folder, True, tuple(answers), tuple(approvals), tuple(unclear), tuple(files), tuple(passed_over)
    )

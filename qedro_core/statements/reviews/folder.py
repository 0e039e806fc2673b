"""Reads the folder that `reviews:` names, with its subfolders."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from qedro_core.errors import UsageError, cause
from qedro_core.sources.files import legible
from qedro_core.statements.registers import spreadsheets
from qedro_core.statements.reviews import approval_files
from qedro_core.statements.reviews.values import Answer, GivenApproval, Reviews, Unclear
from qedro_core.statements.reviews.workbooks import ReturnedWorkbook
from qedro_core.statements.vocabulary import Vocabulary

# Excel's lock files start with the first, and LibreOffice's with the second.
_NOT_DOCUMENTS = ("~$", ".")
_MADE_BY_WINDOWS = ("thumbs.db", "desktop.ini")


def load_reviews(folder: Path, vocabulary: Vocabulary, other_documents: Collection[Path]) -> Reviews:
    """`other_documents`, such as the register, may lie in the same folder."""
    if not os.path.lexists(folder):
        return Reviews(folder, exists=False)
    answers: list[Answer] = []
    approvals: list[GivenApproval] = []
    unclear: list[Unclear] = []
    files, passed_over = [], []
    others = set(map(os.path.realpath, other_documents))
    for path in (path for path in _files(folder) if os.path.realpath(path) not in others):
        name, suffix = legible(path.relative_to(folder).as_posix()), path.suffix.lower()
        if path.is_file() and suffix in spreadsheets.SUFFIXES:
            workbook = ReturnedWorkbook(path, name, vocabulary)
            answers += workbook.answers
            approvals += workbook.approvals
            unclear += workbook.unclear
        elif path.is_file() and suffix in approval_files.SUFFIXES:
            approvals += approval_files.read_approvals(path, name)
        else:
            passed_over.append(name)
            continue
        files.append(path)
    return Reviews(
        folder, True, tuple(answers), tuple(approvals), tuple(unclear), tuple(files), tuple(passed_over)
    )


def _files(folder: Path) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise UsageError(f"cannot read the folder of reviews {folder}: {cause(error)}") from None
    for path in paths:
        if not (path.name.startswith(_NOT_DOCUMENTS) or path.name.lower() in _MADE_BY_WINDOWS):
            yield from _files(path) if path.is_dir() and not path.is_symlink() else [path]

"""Reads the folder that `reviews:` names, with its subfolders."""

from collections.abc import Collection
from typing import Any

from qedro_core.documents.attempts import Attempts
from qedro_core.documents.disk import documents
from qedro_core.documents.registers import spreadsheets
from qedro_core.documents.reviews import approval_files, decision_files
from qedro_core.documents.reviews.values import Reviews
from qedro_core.documents.reviews.workbooks import ReturnedWorkbook
from qedro_core.documents.shapes import root_of
from qedro_core.documents.sheet_cache import SheetCache
from qedro_core.documents.syntax import DocumentError, errors_in
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.errors import UsageError, cannot_read, cause
from qedro_core.model.paths import AnyPath, ObjectPath, name_within
from qedro_core.sources.files import legible
from qedro_core.wording import translatable

_TEXT_SUFFIXES = (".yaml", ".yml")


def load_reviews(
    folder: AnyPath, vocabulary: Vocabulary, other_documents: Collection[AnyPath], attempts: Attempts
) -> Reviews | None:
    """`other_documents`, such as the register, may lie in the same folder."""
    if (paths := attempts.read("folder of reviews", _files_in, folder)) is None:
        return None
    read: list[Reviews | None] = []
    files, passed_over, cache = [], [], attempts.earlier.workbooks
    others = set(map(documents().identity, other_documents))
    for path in (path for path in paths if documents().identity(path) not in others):
        name, suffix = legible(name_within(path, folder)), path.suffix.lower()
        if suffix in spreadsheets.SUFFIXES:
            read.append(attempts.read("review", _read_workbook, path, name, vocabulary, cache))
        elif suffix in _TEXT_SUFFIXES:
            read.append(attempts.read("review", _read_text, path, name))
        else:
            passed_over.append(name)
            continue
        files.append(path)
    cache.save(files)
    joined: dict[str, Any] = {
        member: tuple(item for own in read if own for item in getattr(own, member))
        for member in ("answers", "approvals", "unclear", "new", "decisions", "returned")
    }
    return Reviews(folder, **joined, files=tuple(files), passed_over=tuple(passed_over))


def _read_workbook(path: AnyPath, name: str, vocabulary: Vocabulary, cache: SheetCache) -> Reviews:
    return ReturnedWorkbook(cache.sheets(path), path, name, vocabulary).reviews


def _read_text(path: AnyPath, name: str) -> Reviews:
    root = root_of(path)
    members = root.value if isinstance(root.value, dict) else {}
    with errors_in(path):
        if version := members.get(decision_files.MARKER):
            return Reviews(path.parent, decisions=tuple(decision_files.read_decisions(root, version, name)))
        if version := members.get(approval_files.MARKER):
            return Reviews(path.parent, approvals=tuple(approval_files.read_approvals(root, version, name)))
        raise DocumentError(
            0,
            "this is no file from `qedro approve` or `qedro decide`: move it out of the folder of reviews",
            translatable("this file holds no decisions or approvals: move it out of this folder"),
        )


def _files_in(folder: AnyPath) -> list[AnyPath]:
    try:
        return documents().files_in(folder)
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError)
        fix = ". Mount it or put it back. If there never was one, make it" if is_missing else ""
        if is_missing and isinstance(folder, ObjectPath):
            fix = ". Put it back. If there never was one, put an empty object named .gitkeep into it"
        raise UsageError(
            f"cannot read the folder of reviews {folder}: {cause(error)}{fix}",
            wording=cannot_read(folder, error),
        ) from None

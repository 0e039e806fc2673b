"""Writes the files of a round of review: workbooks, decisions and approvals. It replaces nobody's work."""

import gc
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import count
from pathlib import Path

from qedro_core.documents.registers.spreadsheets import read_sheets
from qedro_core.documents.reviews.approval_files import EntryToApprove, approval_text
from qedro_core.documents.reviews.decision_files import Decision, decisions_text
from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.reviews.workbooks import ReturnedWorkbook
from qedro_core.documents.syntax import MOST_BYTES
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.errors import QedroError, UsageError, has_lock_file
from qedro_core.model.paths import AnyPath
from qedro_core.record.record import Record
from qedro_core.stored.writing import drawing_with, is_name_taken, write_files
from qedro_core.wording import say, translatable

_MOST_NAME_BYTES = 60


def write_round(record: Record, folder: AnyPath, language: str | None, due: date | None) -> list[AnyPath]:
    """The workbook of each owner. `language` is for those who have none, and whose entity has none."""
    from qedro_core.reports.questions.build import languages_of, question_books
    from qedro_core.stored.question_workbook import workbook_bytes

    contents: dict[AnyPath, bytes] = {}
    taken: set[str] = set()
    contacts = record.review.settings.owners
    owners: dict[str, list[str]] = {}

    def is_free(path: AnyPath) -> bool:
        # Windows and macOS take names that differ in case for one.
        return path.name.casefold() not in taken and (
            not is_name_taken(path) or _is_untouched(path, record.vocabulary)
        )

    for code, entities in languages_of(record, language).items():
        with drawing_with(code, record.glossary):
            books = list(question_books(record, entities, due))
        for owner, build in books:
            with drawing_with(contacts.contact_of(owner).language or code, record.glossary):
                if not (book := build()).forms:
                    continue
                name = "-".join(map(_for_a_name, (say("questions"), book.owner or say("no owner"))))
                path = _first(folder, f"{record.as_of}-{name}", ".xlsx", is_free)
                taken.add(path.name.casefold())
                owners.setdefault(book.owner or "", []).append(path.name)
                contents[path] = workbook_bytes(book, record.as_of)
                gc.collect(0)  # A workbook of openpyxl is all cycles.
    paths = list(contents)
    if due and owners:
        time = datetime.now(UTC)
        asked = [
            Decision(
                id=f"d{short_digest(time, own)[:8]}", action="ask", subject=own, values=tuple(names), due=due
            )
            for own, names in owners.items()
        ]
        text = decisions_text("qedro ask", record.as_of, time, asked)
        contents[_new_file(record.review.reviews.folder, f"{record.as_of}-asked", text)] = text.encode()
    write_files(contents)
    return paths


def write_reviews(
    folder: AnyPath,
    by: str,
    day: date,
    time: datetime,
    decisions: Sequence[Decision],
    to_approve: Mapping[str, EntryToApprove],
) -> list[AnyPath]:
    """One file for the decisions and one for the approvals, where there are any."""
    texts = {}
    if decisions:
        texts[f"{day}-decisions"] = decisions_text(by, day, time, decisions)
    if to_approve:
        about = _for_a_name(min(to_approve)) if len(to_approve) == 1 else "entries"
        texts[f"{day}-approval-{about}"] = approval_text(by, day, time.isoformat(), to_approve)
    contents = {
        _new_file(folder, stem, text): text.encode(errors="backslashreplace") for stem, text in texts.items()
    }
    # A file that cannot be read again would stop every report.
    if any(len(content) > MOST_BYTES for content in contents.values()):
        raise UsageError(
            translatable("That is too much for one file, so nothing was saved. Choose fewer at once.")
        )
    write_files(contents)
    return list(contents)


def _new_file(folder: AnyPath, stem: str, text: str) -> AnyPath:
    """With the digest in its name, two people who write at the same moment never get the same file."""
    return _first(folder, f"{stem}-{short_digest(text)[:6]}", ".yaml", lambda path: not is_name_taken(path))


def _first(folder: AnyPath, stem: str, suffix: str, is_free: Callable[[AnyPath], bool]) -> AnyPath:
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(filter(is_free, paths))


def _is_untouched(path: AnyPath, vocabulary: Vocabulary) -> bool:
    """A workbook that is open may hold answers that have not been saved yet."""
    if isinstance(path, Path) and has_lock_file(path):
        return False
    try:
        return (
            path.is_file() and ReturnedWorkbook(read_sheets(path), path, path.name, vocabulary).is_untouched
        )
    except (OSError, QedroError):
        return False


def _for_a_name(text: str) -> str:
    short = re.sub(r"[\W_]+", "-", text.lower()).encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    return short.strip("-") or "unnamed"

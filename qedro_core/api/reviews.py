"""The calls of a round of review: suggest classifications, ask the owners, and approve entries."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from qedro_core.api.building import RecordOptions, RecordRequest
from qedro_core.api.options import day_of
from qedro_core.api.reading import Sources
from qedro_core.documents.words.answers import is_answer
from qedro_core.errors import UsageError
from qedro_core.model.findings import reasons
from qedro_core.reports.reading import NOT_READ
from qedro_core.stored.writing import StrPath, drawing_with, local_path

if TYPE_CHECKING:
    from qedro_core.reports.suggest import Suggestions


def suggest(sources: Sources | None = None, **options: Unpack[RecordOptions]) -> "Suggestions":
    """Propose a classification for each unclassified dataset. The options are those of `ropa`."""
    from qedro_core.reports.suggest import build_suggestions

    return RecordRequest(options).report(sources, build_suggestions, columns=True)


def ask(sources: Sources | None = None, *, out: StrPath, **options: Unpack[RecordOptions]) -> list[Path]:
    """Write a workbook of questions for each owner into the folder `out`. The options are those of `ropa`."""
    from qedro_core.reports.questions.build import question_books
    from qedro_core.stored.reviews import write_question_books

    folder, request = local_path(out), RecordRequest(options)
    built, settings = request.report(sources, lambda built: built, columns=True), request.settings
    with drawing_with(settings.language, settings):
        return write_question_books(question_books(built), folder, request.today, settings.vocabulary)


def approve(
    sources: Sources | None = None,
    *,
    by: str,
    entries: str | Iterable[str] = (),
    all_entries: bool = False,
    on_problem: Callable[[str], None] | None = None,
    **options: Unpack[RecordOptions],
) -> Path:
    """Approve entries as they stand, in a new file in the folder of reviews.

    `as_of` is the approval's date. `on_problem` is called with a sentence for what could not be read.
    """
    from qedro_core.record.entry_content import entry_content
    from qedro_core.record.finding_entries import find_entry
    from qedro_core.stored.reviews import write_approval

    wanted, request = [entries] if isinstance(entries, str) else list(entries), RecordRequest(options)
    if bool(wanted) == all_entries:
        raise UsageError("say what to approve: give either --entry ID or --all")
    if not is_answer(by):
        raise UsageError(f"--by needs the name of the person who approves, not '{by}'")
    if request.today > day_of(None):
        raise UsageError(f"an approval cannot be dated in the future, and --as-of is {request.today}")
    if not (reviews := request.settings.reviews):
        raise UsageError("approvals need a folder: add 'reviews: FOLDER' to the config")
    built = request.report(sources, lambda built: built)
    if on_problem:
        for reason in reasons(finding for finding in built.record.findings if finding.code in NOT_READ):
            on_problem(reason)
    current = {entry.id: (entry, group) for entry, group in built.entries if not group.has_ended}
    if not current:
        raise UsageError("the record has no entry to approve")
    chosen = [find_entry(text, [entry for entry, _ in current.values()]).id for text in wanted] or current
    contents = {name: entry_content(*current[name], built.labels, built.settings) for name in chosen}
    return write_approval(reviews.folder, " ".join(by.split()), request.today, contents)

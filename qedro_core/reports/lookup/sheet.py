"""What both lookups have: what could not be read, and the jobs that may have touched anything."""

from typing import Any, TypedDict

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, in_words, reasons, worded_members
from qedro_core.model.placing import Placing
from qedro_core.record.findings import EXTRACTION_FAILED, NO_TASK_EVENTS
from qedro_core.record.missing_nodes import outdated_findings
from qedro_core.record.unseen_work import jobs_with_unknown_datasets, silence_in_words, silent_tasks_of
from qedro_core.reports.cells import column, line_if
from qedro_core.reports.derived import Derived
from qedro_core.reports.reading import NOT_READ
from qedro_core.reports.ropa.built import Built
from qedro_core.wording import say, say_count


class JobToCheck(Struct, frozen=True, kw_only=True):
    """A job of which nobody knows what it touched. `code` is that of the record's finding."""

    job: str
    code: str
    message: str
    wording: tuple[str, ...]
    parameters: dict[str, Any]


class Sheet(Derived, frozen=True, kw_only=True):
    unreadable: tuple[str, ...]
    """Why each document was left out that could not be read."""
    jobs_to_check: tuple[JobToCheck, ...]
    outdated_producers: tuple[Finding, ...]

    def _verdict(self, statement: str) -> doc.Verdict:
        """What could not be read stands first on the sheet, and not here."""
        return replace(super()._verdict(statement), reasons=())

    def _not_read_line(self) -> doc.Line | None:
        of_events = [finding for finding in self.record.findings if finding.code in NOT_READ]
        unread = [*self.unreadable, *reasons(of_events), *map(in_words, self.outdated_producers)]
        lead = say("This sheet may be incomplete")
        return line_if(
            "not-read",
            say("could not be read"),
            doc.Items(unread, stacked=True, lead=lead) if unread else None,
        )

    def _jobs_to_check_in_words(self) -> list[str]:
        count = len(self.jobs_to_check)
        said = say_count(
            "{count} job may have touched any dataset.", "{count} jobs may have touched any dataset.", count
        )
        return [said] if count else []

    def _jobs_to_check_table(self) -> list[doc.Table]:
        rows = [
            doc.Row([job.job, in_words(job)], placing=Placing(key=f"job:{job.job}"))
            for job in self.jobs_to_check
        ]
        columns = [column("job", say("job")), column("finding", say("finding"))]
        intro = say("Nobody knows which data these read and wrote. Ask their owners.")
        return [doc.Table(say("Jobs to check"), columns, rows, intro=intro)] if rows else []


class SheetMembers(TypedDict):
    unreadable: tuple[str, ...]
    jobs_to_check: tuple[JobToCheck, ...]
    outdated_producers: tuple[Finding, ...]


def sheet_members(built: Built) -> SheetMembers:
    history, settings = built.history, built.settings
    jobs = [
        JobToCheck(job=own.job, code=EXTRACTION_FAILED.code, **worded_members(own.what))
        for own in jobs_with_unknown_datasets(history, settings, history.all_series())
        if not own.excuse
    ]
    jobs += (
        JobToCheck(job=str(job), code=NO_TASK_EVENTS.code, **worded_members(silence_in_words(silent)))
        for job, silent in silent_tasks_of(history, settings, all_history=True).unexcused.items()
    )
    return {
        "unreadable": settings.unreadable,
        "jobs_to_check": tuple(jobs),
        "outdated_producers": tuple(outdated_findings(history.all_series())),
    }

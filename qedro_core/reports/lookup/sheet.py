"""What both lookups have: what could not be read, and the jobs that may have touched anything."""

from typing import Any, TypedDict

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, in_words, reasons, worded_members
from qedro_core.model.placing import Placing
from qedro_core.record.reading import NOT_READ
from qedro_core.record.record import Record
from qedro_core.reports.cells import column, line_if
from qedro_core.reports.derived import Derived
from qedro_core.reports.surveys import WhoCanRead
from qedro_core.wording import ENGLISH, current_language, say, say_count


class JobToCheck(Struct, frozen=True, kw_only=True):
    """A job of which nobody knows what it touched. `code` is that of the record's finding."""

    job: str
    code: str
    message: str
    wording: tuple[str, ...]
    parameters: dict[str, Any]


class LookupSheet(Derived, frozen=True, kw_only=True):
    unreadable: tuple[str, ...]
    """Why each document was left out that could not be read."""
    unreadable_places: tuple[str, ...]
    jobs_to_check: tuple[JobToCheck, ...]
    outdated_producers: tuple[Finding, ...]
    readers: WhoCanRead

    def _verdict(self, statement: str) -> doc.Verdict:
        """What could not be read stands first on the sheet, and not here."""
        return replace(super()._verdict(statement), reasons=())

    def _not_read_line(self) -> doc.Line | None:
        of_events = [finding for finding in self.record.findings if finding.code in NOT_READ]
        # The causes are in English, and the command line prints them beside a sheet in another language.
        files = (
            say("{place} could not be read, and was left out.", place=own) for own in self.unreadable_places
        )
        unread = [
            *(self.unreadable if current_language() is ENGLISH else files),
            *reasons(of_events),
            *map(in_words, self.outdated_producers),
        ]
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
    unreadable_places: tuple[str, ...]
    jobs_to_check: tuple[JobToCheck, ...]
    outdated_producers: tuple[Finding, ...]


def sheet_members(record: Record) -> SheetMembers:
    unseen = record.lineage.unseen_work()
    return {
        "unreadable": tuple(own.cause for own in record.unreadable),
        "unreadable_places": tuple(own.place for own in record.unreadable),
        "jobs_to_check": tuple(
            JobToCheck(job=job, code=code, **worded_members(what)) for job, code, what in unseen
        ),
        "outdated_producers": tuple(record.lineage.outdated_producers()),
    }

"""What every report has that is derived from the finished record. It has no mark of its own."""

from collections.abc import Iterable
from typing import ClassVar, TypedDict

from msgspec import Struct

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, reasons
from qedro_core.record.reading import PROBLEM_KINDS, QUIET_SOURCE
from qedro_core.record.record import Record
from qedro_core.record.record_scope import RecordScope
from qedro_core.reports.base import Header, judged
from qedro_core.reports.cells import line_if, list_line
from qedro_core.reports.context import Context
from qedro_core.reports.for_the_officer import has_pipelines
from qedro_core.reports.record_cells import stated_by_people
from qedro_core.reports.scope import draw_scope
from qedro_core.reports.surveys import survey_lines
from qedro_core.wording import say, say_count


class RecordVerdict(Struct, frozen=True, kw_only=True):
    """Whether the record by purpose earned its mark, and the findings that withhold it."""

    complete: bool
    reasons: tuple[str, ...]
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> "RecordVerdict":
        record = judged("ropa", (finding for finding in findings if finding.withholds))
        return cls(complete=record["complete"], reasons=record["reasons"], findings=record["findings"])


class Derived(Struct, frozen=True):
    qedro: Header
    record: RecordVerdict
    scope: RecordScope
    context: Context = Context()

    NOT_IN_JSON: ClassVar[tuple[str, ...]] = ("context",)

    def document(self) -> doc.Document:
        raise NotImplementedError

    def _verdict(self, statement: str) -> doc.Verdict:
        """Of the record's reasons only those stand here that say that events are missing."""
        of_record = (
            say("The record that this is taken from earned its mark.")
            if self.record.complete
            else say_count(
                "The record that this is taken from has its mark withheld, for {count} reason.",
                "The record that this is taken from has its mark withheld, for {count} reasons.",
                len(self.record.reasons),
            )
        )
        if stated_by_people(self.record.findings):
            of_record = say(
                "The record that this is taken from has no mark, as people stated some of its entries."
            )
        unread = reasons(
            finding for finding in self.record.findings if finding.code in (*PROBLEM_KINDS, QUIET_SOURCE.code)
        )
        return doc.Verdict(None, statement, unread, beside=of_record if has_pipelines(self.scope) else "")

    def _scope(self, limits: str, *own: doc.Line | None) -> doc.Scope:
        why = () if stated_by_people(self.record.findings) else reasons(self.record.findings)
        withheld = list_line("withheld", say("why the record has no mark"), why)
        covers = say(
            "It covers only what the record covers: pipelines that emit lineage, "
            "and activities that a person stated."
        )
        if not has_pipelines(self.scope):
            covers = say("It covers only the activities that a person stated.")
        if self.scope.surveys:
            covers += " " + say("It also knows the tables of the databases that were surveyed.")
        files = line_if("registers", say("registers"), ", ".join(map(str, self.scope.registers)))
        return draw_scope(
            self.scope,
            self.context,
            say("Scope of this report"),
            [
                files,
                *survey_lines(self.scope.surveys, has_pipelines=has_pipelines(self.scope)),
                *own,
                withheld,
            ],
            f"{limits} {covers}",
        )


class DerivedMembers(TypedDict):
    qedro: Header
    record: RecordVerdict
    scope: RecordScope


def derived_from(record: Record, projection: str, view: str | None = None) -> DerivedMembers:
    return {
        "qedro": Header(projection=projection, view=view),
        "record": RecordVerdict.of(record.all_findings),
        "scope": record.scope,
    }

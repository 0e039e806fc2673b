"""What every report has that is derived from the finished record. It has no mark of its own."""

from typing import TypedDict

from msgspec import Struct

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, reasons
from qedro_core.reports.base import Header, Report
from qedro_core.reports.ropa.scope import RecordScope
from qedro_core.wording import say, say_count


class RecordVerdict(Struct, frozen=True, kw_only=True):
    """Whether the record earned its mark, and the findings that withhold it."""

    complete: bool
    reasons: tuple[str, ...]
    findings: tuple[Finding, ...]


class Derived(Struct, frozen=True, dict=True):
    qedro: Header
    record: RecordVerdict
    scope: RecordScope

    def document(self) -> doc.Document:
        raise NotImplementedError

    def _verdict(self, statement: str) -> doc.Verdict:
        why = reasons(self.record.findings)
        of_record = (
            say("The record that this is taken from earned its mark.")
            if self.record.complete
            else say_count(
                "The record that this is taken from has its mark withheld, for {count} reason.",
                "The record that this is taken from has its mark withheld, for {count} reasons.",
                len(why),
            )
        )
        return doc.Verdict(None, f"{statement} {of_record}", why)


class DerivedMembers(TypedDict):
    qedro: Header
    record: RecordVerdict
    scope: RecordScope


def derived_from(
    record: Report, scope: RecordScope, projection: str, view: str | None = None
) -> DerivedMembers:
    withholding = tuple(finding for finding in record.findings if finding.withholds)
    verdict = RecordVerdict(complete=record.complete, reasons=record.reasons, findings=withholding)
    return {"qedro": Header(projection=projection, view=view), "record": verdict, "scope": scope}

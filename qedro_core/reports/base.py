"""What every report that reads events has: a header, findings, and the mark that follows from them."""

from collections.abc import Iterable
from typing import ClassVar, Literal, TypedDict

from msgspec import Struct

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, ordered, reasons
from qedro_core.reports.context import Context
from qedro_core.reports.finding_tables import finding_tables
from qedro_core.version import __version__
from qedro_core.wording import say_count

GENERATOR = "qedro-core"


class Header(Struct, frozen=True, kw_only=True):
    schema: Literal[1] = 1
    generator: str = GENERATOR
    projection: str
    view: str | None = None
    version: str = __version__


class Report(Struct, frozen=True):
    """`complete` is the mark. `reasons` says why it is withheld."""

    qedro: Header
    complete: bool
    reasons: tuple[str, ...]
    findings: tuple[Finding, ...]
    context: Context = Context()

    NOT_IN_JSON: ClassVar[tuple[str, ...]] = ("context",)

    def document(self) -> doc.Document:
        raise NotImplementedError

    def _verdict(self, earned: str, beside: str = "") -> doc.Verdict:
        why = reasons(self.findings)
        withheld = say_count(
            "The mark is withheld, for {count} reason.",
            "The mark is withheld, for {count} reasons.",
            len(why),
        )
        return doc.Verdict(self.complete, earned if self.complete else withheld, why, beside)

    def _finding_tables(self) -> list[doc.Block]:
        return finding_tables(self.findings)


class ReportMembers(TypedDict):
    qedro: Header
    complete: bool
    reasons: tuple[str, ...]
    findings: tuple[Finding, ...]


def judged(projection: str, findings: Iterable[Finding], view: str | None = None) -> ReportMembers:
    """The members that every report starts with. Only this function grants the mark."""
    found = ordered(findings)
    return {
        "qedro": Header(projection=projection, view=view),
        "complete": not any(finding.withholds for finding in found),
        "reasons": reasons(found),
        "findings": found,
    }

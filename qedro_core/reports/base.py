"""What every report that reads events has: a header, findings, and the mark that follows from them."""

from collections.abc import Iterable
from typing import ClassVar, Literal, TypedDict

from msgspec import Struct

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, by_code, is_summed_up, ordered, reasons
from qedro_core.model.placing import Placing
from qedro_core.reports.cells import column, finding_row
from qedro_core.reports.context import Context
from qedro_core.version import __version__
from qedro_core.wording import say, say_count

GENERATOR = "qedro-core"
_MOST_SHOWN_OF_A_KIND = 10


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
        """The first findings of each kind. An annex has the rest, and those that the verdict sums up."""
        shown: list[doc.Row] = []
        annexed: list[doc.Row] = []
        annex = say("Further reasons and findings")
        for alike in by_code(self.findings):
            code, rows = alike[0].code, list(map(finding_row, alike))
            if alike[0].withholds:
                annexed += rows if is_summed_up(alike) else ()
                continue
            shown += rows[:_MOST_SHOWN_OF_A_KIND]
            if rest := rows[_MOST_SHOWN_OF_A_KIND:]:
                annexed += rest
                more = say_count("{count} more is in the annex.", "{count} more are in the annex.", len(rest))
                shown.append(doc.Row([code, more], placing=Placing(links={"finding": f"table:{annex}"})))
        columns = [column("kind", say("kind")), column("finding", say("finding"))]
        tables = [
            doc.Table(
                say("Findings"),
                columns,
                shown,
                intro=say("For a person to look at. They do not affect the mark."),
            ),
            doc.Table(annex, columns, annexed, annex=True),
        ]
        return [table for table in tables if table.rows]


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

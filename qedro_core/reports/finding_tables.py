"""The tables of a report's findings."""

from collections.abc import Iterable

from msgspec.structs import replace

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, by_code, is_summed_up
from qedro_core.model.placing import Placing
from qedro_core.reports.cells import column, finding_row
from qedro_core.reports.kinds import kind_in_words, kinds_filter
from qedro_core.wording import say, say_count

_MOST_SHOWN_OF_A_KIND = 10


def finding_tables(
    findings: Iterable[Finding], *, by_kind: bool = False, has_pipelines: bool = True
) -> list[doc.Block]:
    """The first findings of each kind. An annex has the rest, and those that the verdict sums up.

    `by_kind` is for the officer: it puts the kinds into her words, and lets a page filter by them.
    """

    def row_of(finding: Finding) -> doc.Row:
        row = finding_row(finding)
        if not by_kind:
            return row
        placing = replace(row.placing, filters={} if finding.withholds else kinds_filter([finding]))
        return doc.Row([kind_in_words(finding), *row.cells[1:]], placing=placing)

    shown: list[doc.Row] = []
    annexed: list[doc.Row] = []
    annex = say("Further reasons and findings")
    for alike in by_code(findings):
        rows = list(map(row_of, alike))
        if alike[0].withholds:
            annexed += rows if is_summed_up(alike) else ()
            continue
        shown += rows[:_MOST_SHOWN_OF_A_KIND]
        if rest := rows[_MOST_SHOWN_OF_A_KIND:]:
            annexed += rest
            more = say_count("{count} more is in the annex.", "{count} more are in the annex.", len(rest))
            placing = Placing(links={"finding": f"table:{annex}"}, filters=rows[0].placing.filters)
            shown.append(doc.Row([rows[0].cells[0], more], placing=placing))
    columns = [column("kind", say("kind")), column("finding", say("finding"))]
    intro = say("For a person to look at. They do not affect the mark.") if has_pipelines else ""
    tables = [
        doc.Table(say("Findings"), columns, shown, intro=intro),
        doc.Table(annex, columns, annexed, annex=True),
    ]
    return [table for table in tables if table.rows]

"""The officer's documents label the exception, and speak of pipelines only if there are any.

People wrote nearly every value in them. So those have no label, and what a system reported has a sign.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from qedro_core.model import document as doc
from qedro_core.model.origins import Origin
from qedro_core.record.scope import Scope
from qedro_core.wording import say

SIGN = "†"
_SIGNS = {Origin.DECLARED: "", Origin.FACET: f" {SIGN}"}
_ABOUT_PIPELINES = (
    *("source", "window", "in-view", "provenance", "domains", "silent", "parents", "read-only", "declared"),
    *("withheld", "copies"),
)


def has_pipelines(scope: Scope) -> bool:
    return bool(scope.source or scope.jobs)


def legend() -> str:
    return say(
        "A value with {sign} was reported or confirmed by a data processing system itself. "
        "Every other value is stated by the controller.",
        sign=SIGN,
    )


def for_the_officer(document: doc.Document, scope: Scope, *, has_signs: bool = True) -> doc.Document:
    """`has_signs` is false for a document that shows no value with its origin."""
    any_run = has_pipelines(scope)

    def lines(given: Iterable[doc.Line]) -> list[doc.Line]:
        return [_line(own) for own in given if any_run or own.key not in _ABOUT_PIPELINES]

    return replace(
        document,
        body=lambda: list(map(_block, document.body())),
        head=lines(document.head),
        scope=replace(document.scope, lines=lines(document.scope.lines)),
        legend=legend() if any_run and has_signs else "",
        has_pipelines=any_run,
    )


def _block(block: doc.Block) -> doc.Block:
    if isinstance(block, doc.Table):
        return _table(block)
    return replace(block, lines=list(map(_line, block.lines))) if isinstance(block, doc.Facts) else block


def _table(table: doc.Table) -> doc.Table:
    rows = [replace(row, cells=list(map(_cell, row.cells))) for row in table.rows]
    return replace(table, rows=rows, as_grid=table.as_grid and _table(table.as_grid))


def _line(line: doc.Line) -> doc.Line:
    return replace(line, cell=_cell(line.cell))


def _cell(cell: doc.Cell) -> doc.Cell:
    if isinstance(cell, doc.Items):
        return replace(cell, items=list(map(_cell, cell.items)))
    return replace(cell, sign=_SIGNS.get(cell.origin)) if isinstance(cell, doc.Sourced) else cell

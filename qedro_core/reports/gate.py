"""Decides whether a report closes a gate. It never changes the mark."""

from collections.abc import Collection, Iterable
from typing import Protocol

from qedro_core.documents.shapes import nearest
from qedro_core.errors import UsageError
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.record.content.of_json import WITHOUT_A_MARK
from qedro_core.reports.base import Header
from qedro_core.reports.codes import codes_of, reports_with
from qedro_core.reports.context import Context
from qedro_core.reports.views import VIEWS


class Gated(Protocol):
    @property
    def qedro(self) -> Header: ...
    @property
    def context(self) -> Context: ...

    @property
    def findings(self) -> tuple[Finding, ...]: ...


def open_items_in(report: object) -> list[OpenItem]:
    of_entries = (
        item
        for entry in (*getattr(report, "purposes", ()), *getattr(report, "ended", ()))
        for item in getattr(entry, "open_items", ())
    )
    return [*getattr(report, "open_items", ()), *of_entries]


def closing(
    report: Gated,
    strictly: Iterable[Finding | OpenItem],
    watched: Iterable[Finding | OpenItem],
    allow: Collection[str],
    fail_on: Collection[str],
) -> tuple[Finding | OpenItem, ...]:
    """Those of `strictly` close it unless allowed, and those of `watched` if `fail_on` names them."""
    for option, codes in (("--allow", allow), ("--fail-on", fail_on)):
        for code in codes:
            _check(report, option, code)
    if both := sorted({*allow} & {*fail_on}):
        raise UsageError(f"'{both[0]}' is given to both --allow and --fail-on: keep one of the two")
    not_allowed = [found for found in strictly if found.code not in allow]
    return tuple(dict.fromkeys((*not_allowed, *(found for found in watched if found.code in fail_on))))


def _check(report: Gated, option: str, code: str) -> None:
    name = report.qedro.view or report.qedro.projection
    possible = codes_of(name)
    if option == "--allow" and name in WITHOUT_A_MARK:
        possible = codes_of("purposes")  # These views pass on the verdict of that one.
    if code in possible:
        if needed := report.context.codes_ruled_out.get(code):
            raise UsageError(f"{option} {code}: that code cannot occur without {needed}")
        return
    if others := reports_with(code):
        where = f"--view {others[0]}" if others[0] in VIEWS else f"`qedro {others[0]}`"
        raise UsageError(f"{option} {code}: this report cannot have that code. It belongs to {where}")
    guess = nearest(code, possible)
    raise UsageError(
        f"{option} {code}: there is no such code" + (f". Did you mean '{guess}'?" if guess else "")
    )

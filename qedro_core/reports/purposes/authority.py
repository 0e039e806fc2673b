"""`ropa --view authority`: the record by purpose, which draws itself as the copy for an authority."""

from collections.abc import Iterable
from datetime import date
from typing import ClassVar

import msgspec

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding
from qedro_core.record.entry import Entry
from qedro_core.record.findings import NO_TASK_EVENTS
from qedro_core.record.reading import EMPTY_SOURCE, NO_EVENTS, PROBLEM_KINDS, QUIET_SOURCE
from qedro_core.record.record import Record
from qedro_core.reports.fingerprint import fingerprint_of
from qedro_core.reports.purposes.build import entry_members
from qedro_core.reports.purposes.copy_contents import AuthorityCopy, CopyScope, EndedEntry, copy_entry
from qedro_core.reports.purposes.copy_document import copy_document
from qedro_core.reports.purposes.view import PurposesScope, PurposesView


class AuthorityView(PurposesView, frozen=True, kw_only=True):
    """Gates and seals see all of it. Only its `copy` is ever written for the authority."""

    as_of: date
    fingerprint: str
    further_shown: tuple[str, ...]
    """The headings of the further information that the config chose for this copy."""
    register_rows: int
    cells_not_read: int
    """Both count only the rows of its own legal entity."""

    NOT_IN_JSON: ClassVar[tuple[str, ...]] = ("context", "register_rows", "cells_not_read")

    @property
    def waiting(self) -> int | None:
        """How many proposals wait for the officer. None where the config names no folder of reviews."""
        return self.context.waiting

    def document(self) -> doc.Document:
        return copy_document(self.copy())

    def copy(self) -> AuthorityCopy:
        scope = self.scope
        return AuthorityCopy(
            qedro=self.qedro,
            complete=self.complete,
            as_of=self.as_of,
            fingerprint=self.fingerprint,
            controller=self.controller,
            controllers=self.controllers,
            purposes=tuple(
                copy_entry(entry, self.further_shown, is_reviewed=bool(scope.reviews))
                for entry in self.purposes
            ),
            ended=tuple(
                EndedEntry(**{key: getattr(entry, key) for key in EndedEntry.__struct_fields__})
                for entry in self.ended
            ),
            scope=CopyScope(
                window=scope.window,
                events_span=scope.events_span if scope.events else None,
                register_rows=self.register_rows,
                domains_silent=len(scope.domains_silent),
                reports_not_read=_reports_not_read(scope, self.findings),
                cells_not_read=self.cells_not_read,
                sheets_not_read=sum(len(register.sheets_not_read) for register in scope.registers),
                hidden_sheets=sum(len(register.hidden_sheets) for register in scope.registers),
                rows_left_out=sum(register.rows_left_out for register in scope.registers),
                struck_cells=sum(register.struck_cells for register in scope.registers),
            ),
        )


def authority_view(record: Record) -> AuthorityView:
    members, glossary = entry_members(record, "authority"), record.glossary
    rows = [entry.written for entry in record.entries if _stands_in_a_register(entry)]
    return AuthorityView(
        **members,
        as_of=record.as_of,
        fingerprint=fingerprint_of(msgspec.json.decode(msgspec.json.encode(members)), glossary),
        further_shown=glossary.further_shown,
        register_rows=len(rows),
        cells_not_read=sum(len(row.unread) for row in rows),
    )


def _stands_in_a_register(entry: Entry) -> bool:
    """One that the officer added is a row too, before any register has it."""
    return entry.written.is_row and any(said.route == "register" for said in entry.written.statements)


def _reports_not_read(scope: PurposesScope, findings: Iterable[Finding]) -> int:
    missing = {kind.code for kind in (EMPTY_SOURCE, NO_EVENTS, QUIET_SOURCE, NO_TASK_EVENTS)}
    accepted = sum(len(loss.places) for loss in scope.losses_accepted)
    return (
        accepted
        + sum(finding.code in missing for finding in findings)
        + sum(scope.problems.get(code, 0) for code in PROBLEM_KINDS)
    )

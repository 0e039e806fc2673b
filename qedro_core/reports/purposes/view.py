"""The record by purpose, worded for a reader who has only this document."""

from qedro_core.documents.settings import Controller
from qedro_core.model import document as doc
from qedro_core.model.fields import BY_KEY, FIELDS
from qedro_core.model.findings import Finding, OpenItem, in_words, reasons
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.coverage import ItemCoverage
from qedro_core.record.entry import Explained
from qedro_core.record.findings import DECLARED_ACTIVITY
from qedro_core.record.general_measures import GeneralMeasures
from qedro_core.record.record_scope import RecordScope
from qedro_core.reports import cells, record_cells
from qedro_core.reports.base import Report
from qedro_core.reports.cells import column, names_line
from qedro_core.reports.details import DetailsJson
from qedro_core.reports.finding_tables import finding_tables
from qedro_core.reports.for_the_officer import for_the_officer, has_pipelines
from qedro_core.reports.purposes.chapter import chapter_columns, chapter_row, other_activities
from qedro_core.reports.purposes.entry_cells import (
    about,
    approval_in_words,
    in_reading_order,
    title_of,
)
from qedro_core.reports.purposes.flow import purposes_map
from qedro_core.reports.purposes.overview import datasets_table, overview
from qedro_core.reports.purposes.sections import closing_list, sections
from qedro_core.reports.purposes.to_do import open_items_table, what_to_do_first
from qedro_core.reports.record_scope import draw_record_scope
from qedro_core.wording import (
    say,
    say_count,
)


class PurposesScope(RecordScope, frozen=True, kw_only=True):
    processor_items: tuple[ItemCoverage, ...]
    """The items of Art. 30(2), if any entry is a processor's."""
    entries: int
    entries_filled: int
    """Those with no open item."""
    entries_stated: int
    """Those in which no item is blank."""
    entries_checked: int
    """Those that a person has approved as they stand."""
    items_missing: int
    items_to_check: int
    purposes_unused: tuple[str, ...]


class PurposesView(Report, frozen=True, kw_only=True):
    controller: Controller
    controllers: dict[str, Controller]
    open_items: tuple[OpenItem, ...]
    """Those that belong to no entry."""
    purposes: tuple[EntryJson, ...]
    ended: tuple[EntryJson, ...]
    meanings: dict[str, dict[str, str]]
    """What the vocabulary says of the bases, conditions and places that the entries name."""
    scope: PurposesScope
    explained: tuple[Explained, ...] = ()
    """The open items and findings that belong to no entry, and that need no action."""
    not_checked: tuple[Finding, ...] = ()
    """The checks that could not be made. Each has the code that the check would give."""
    details: tuple[DetailsJson, ...] = ()
    general_measures: tuple[GeneralMeasures, ...] = ()

    def document(self) -> doc.Document:
        scope = self.scope
        counts = say_count(
            "Every item is stated in {stated} of {count} entry, and a person has checked {checked}. "
            "Open items: {missing} missing, {to_check} to check. This does not say what is lawful.",
            "Every item is stated in {stated} of {count} entries, and a person has checked {checked}. "
            "Open items: {missing} missing, {to_check} to check. This does not say what is lawful.",
            scope.entries,
            stated=scope.entries_stated,
            checked=scope.entries_checked,
            missing=scope.items_missing,
            to_check=scope.items_to_check,
        )
        blanks = {key for entry in self.purposes for key in entry.not_stated}
        without_column = (
            in_words(item) for item in self.open_items if item.is_blank and item.field in blanks
        )
        unused = names_line(
            "unused-purposes", say("silent entries"), scope.purposes_unused, say("no run in the window")
        )
        evidence = record_cells.evidence_in_words(
            sum(entry.evidenced for entry in self.purposes), scope.entries
        )
        if not has_pipelines(scope):
            others = reasons(own for own in self.findings if own.code != DECLARED_ACTIVITY.code)
            verdict = doc.Verdict(False, counts, others, " ".join(without_column), neutral=True)
        elif record_cells.stated_by_people(self.findings):
            verdict = doc.Verdict(False, evidence, beside=" ".join((*without_column, counts)), neutral=True)
        else:
            verdict = self._verdict(str(record_cells.EARNED), " ".join((*without_column, counts)))
        document = doc.Document(
            say("Record of processing activities by purpose (GDPR Art. 30)"),
            verdict,
            draw_record_scope(scope, self.context, unused, processor_items=scope.processor_items),
            self,
            self._body,
            record_cells.head_lines(self.controller, self.controllers),
            to_be_signed=True,
        )
        return for_the_officer(document, scope)

    def _body(self) -> list[doc.Block]:
        labels = (label for entry in self.purposes for label in entry.classification)
        added = [field for field in record_cells.classification_fields(labels) if field.key not in BY_KEY]
        shown = [field for field in (*FIELDS, *added) if field.kind != "claim"]
        ordered = in_reading_order(self.purposes, None)
        entries, any_run = (*self.purposes, *self.ended), has_pipelines(self.scope)
        # That people stated entries is said once, in the verdict.
        findings = [own for own in self.findings if own.code != DECLARED_ACTIVITY.code]
        to_look_at = [own for own in findings if not own.withholds]
        items = (*self.open_items, *(item for entry in entries for item in entry.open_items))
        blocks: list[doc.Block] = [*what_to_do_first((*items, *to_look_at), self.not_checked)]
        if ordered:
            blocks.append(overview(ordered, self.controllers, to_look_at, has_pipelines=any_run))
        for controller, lead, details in record_cells.parts(self.controllers):
            blocks += details
            for role, title, short, listed_entries in sections(self.purposes, controller):
                rows = [
                    chapter_row(entry, shown, self.meanings, reviewed=bool(self.scope.reviews))
                    for entry in listed_entries
                ]
                empty = say("No activity was found.")
                blocks.append(
                    doc.Table(
                        lead + title,
                        chapter_columns(shown, role),
                        rows,
                        "chapters",
                        empty,
                        short=lead + short,
                        main=True,
                    )
                )
            blocks += closing_list(self.ended, controller, lead)
            entity = self.controllers.get(controller or "", self.controller)
            blocks += record_cells.general_measures_facts(entity, *self._approval_lines(controller))
        annexes = [annex for annex in (self._evidence_annex(), datasets_table(ordered)) if annex.rows]
        return [
            *blocks,
            *(purposes_map(ordered) if any(entry.jobs for entry in ordered) else ()),
            open_items_table(self.open_items, entries, self.explained),
            *finding_tables(findings, by_kind=True, has_pipelines=any_run),
            *(annexes if any_run else [datasets_table(ordered)] * any(entry.tables for entry in ordered)),
        ]

    def _approval_lines(self, controller: str | None) -> list[doc.Line]:
        """Of its general security measures."""
        return [
            cells.line("approval", say("approval"), doc.Items(approval_in_words(own.approval), stacked=True))
            for own in self.general_measures
            if self.scope.reviews and controller in (None, own.entity)
        ]

    def _evidence_annex(self) -> doc.Table:
        rows: list[doc.Row] = []
        see_entry = doc.Absent(say("see the entry"), key="see-entry")
        for entry in self.purposes:
            rows += (
                doc.Row(
                    [
                        title_of(entry),
                        job.job if job.provenance is Origin.ABSENT else doc.Sourced(job.job, job.provenance),
                        record_cells.claim_cell(job.legal_basis),
                        job.runs or cells.never_ran(),
                        cells.datasets_cell(job.reads, job.declared_reads, stacked=True),
                        cells.datasets_cell(job.writes, job.declared_writes, stacked=True),
                    ],
                    placing=Placing(key=f"job:{job.job}", about=about(entry).about),
                )
                for job in entry.evidence
            )
            rows += (
                doc.Row(
                    [
                        title_of(entry),
                        doc.Sourced(name, Origin.DECLARED),
                        see_entry,
                        *[cells.no_lineage()] * 3,
                    ],
                    placing=about(entry),
                )
                for name in other_activities(entry)
            )
        columns = [
            column("entry", say("entry")),
            column("activity", say("job or activity")),
            column("legal_basis", say("legal basis")),
            column("runs", say("runs")),
            column("reads", say("reads")),
            column("writes", say("writes")),
        ]
        return doc.Table(say("Jobs and datasets"), columns, rows, annex=True)

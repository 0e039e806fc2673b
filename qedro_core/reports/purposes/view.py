"""The record by purpose, worded for a reader who has only this document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from qedro_core.documents.glossary import own_words
from qedro_core.documents.settings import Controller
from qedro_core.model import document as doc
from qedro_core.model.fields import BY_KEY, FIELDS, Field
from qedro_core.model.findings import Finding, OpenItem, in_words, reasons
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.entries import EntryJson, datasets_of_entry
from qedro_core.record.coverage import ItemCoverage
from qedro_core.record.entry import Explained
from qedro_core.record.findings import DECLARED_ACTIVITY
from qedro_core.record.general_measures import GeneralMeasures
from qedro_core.record.record_scope import RecordScope
from qedro_core.reports import cells, record_cells
from qedro_core.reports.base import Report
from qedro_core.reports.cells import column, listed, names_line
from qedro_core.reports.decisions_in_words import explained_in_words, step_in_words
from qedro_core.reports.details import DetailsJson
from qedro_core.reports.finding_tables import finding_tables
from qedro_core.reports.for_the_officer import for_the_officer, has_pipelines
from qedro_core.reports.purposes.copy_contents import CopyEntry, EndedEntry
from qedro_core.reports.purposes.entry_cells import (
    about,
    answers_cell,
    approval_in_words,
    day_cell,
    field_cell,
    in_reading_order,
    owner_cell,
    title_of,
)
from qedro_core.reports.purposes.flow import flow_diagram, purposes_map
from qedro_core.reports.purposes.overview import datasets_table, overview, parts_of
from qedro_core.reports.purposes.to_do import open_items_table, what_to_do_first
from qedro_core.reports.record_scope import draw_record_scope
from qedro_core.reports.surveys import reader_in_words, unknown_in_words
from qedro_core.wording import (
    ENGLISH,
    current_language,
    say,
    say_count,
    some,
    translatable,
    translatable_count,
)

_ITEMS_ALWAYS_SHOWN = {"controller": "cdefg", "processor": "eg"}
_SECTIONS_NOT_SETTLED = {
    "controller": (translatable("Processing whose controller is not settled"), translatable("Not settled")),
    "processor": (
        translatable("Processing for others whose processor is not settled"),
        translatable("Processor not settled"),
    ),
}
_SECTIONS = {
    "controller": (translatable("Processing as controller, Art. 30(1)"), translatable("Controller")),
    "processor": (translatable("Processing on behalf of others, Art. 30(2)"), translatable("Processor")),
}
_JOBS_BY_ORIGIN = {
    Origin.FACET: translatable_count(
        "{count} job stated this purpose when it ran: {runs}.",
        "{count} jobs stated this purpose when they ran: {runs}.",
    ),
    Origin.DECLARED: translatable_count(
        "{count} job has this purpose from flat keys, which are no evidence: {runs}.",
        "{count} jobs have this purpose from flat keys, which are no evidence: {runs}.",
    ),
    Origin.MAPPING: translatable_count(
        "{count} job is assigned to it in the config (mapping): {runs}.",
        "{count} jobs are assigned to it in the config (mapping): {runs}.",
    ),
    Origin.ABSENT: translatable_count(
        "{count} job stated no purpose: {runs}.", "{count} jobs stated no purpose: {runs}."
    ),
}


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
                    _row(entry, shown, self.meanings, reviewed=bool(self.scope.reviews))
                    for entry in listed_entries
                ]
                empty = say("No activity was found.")
                blocks.append(
                    doc.Table(
                        lead + title,
                        _columns(shown, role),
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
                for name in _other_activities(entry)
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


E = TypeVar("E", EntryJson, CopyEntry)


def sections(purposes: Iterable[E], controller: str | None) -> Iterator[tuple[str, str, str, list[E]]]:
    """One legal entity's entries by role, with the role's long and short titles.

    What may be another company's processing does not stand among the controller's own.
    """
    listed = in_reading_order(purposes, controller)
    for is_ours, titles in ((True, _SECTIONS), (False, _SECTIONS_NOT_SETTLED)):
        for role, (title, short) in titles.items():
            entries = [entry for entry in listed if (entry.role, entry.is_ours) == (role, is_ours)]
            if entries or (is_ours and role == "controller" and not listed):
                yield role, str(title), str(short), entries


def closing_list(
    ended: Iterable[EntryJson | EndedEntry], controller: str | None, lead: str, *, main: bool = False
) -> Iterator[doc.Table]:
    listed = in_reading_order(ended, controller)
    columns = [
        column("entry", say("processing activity") if main else say("entry")),
        column("ended", say("ended on")),
    ]
    for is_ours, title in (
        (True, say("Processing that has ended")),
        (False, say("Processing that has ended, and whose controller is not settled")),
    ):
        if rows := [
            doc.Row([title_of(entry), day_cell(entry.ended)], placing=Placing(key=f"entry:{entry.id}"))
            for entry in listed
            if entry.is_ours == is_ours
        ]:
            yield doc.Table(lead + title, columns, rows, main=main)


def _columns(shown: list[Field], role: str) -> list[doc.Column]:
    def optional(field: Field) -> bool:
        required = field.item and field.item in _ITEMS_ALWAYS_SHOWN[role]
        return not required or field.key in ("special_category", "residency")

    return [
        column("entry", say("entry")),
        column("reference", say("reference"), optional=True, minor=True),
        column("purpose", say("purpose")),
        column("description", say("description"), optional=True),
        column("owner", say("owner")),
        column("legal_basis", say("legal basis")),
        *(column(field.key, field.title, optional=optional(field), minor=not field.item) for field in shown),
        column("introduced", say("introduced on"), optional=True, minor=True),
        column("last_changed", say("last changed on"), optional=True, minor=True),
        column("further", say("further information"), optional=True),
        column("answers", say("answers"), optional=True, minor=True),
        column("approval", say("approval"), optional=True),
        column("explained", say("explained"), optional=True, minor=True),
        column("history", say("history"), optional=True, minor=True),
        column("evidence", say("evidence"), optional=True),
        column("readers", say("who can read it"), optional=True),
        column("last_run", say("last run"), optional=True),
        column("open_items", say("open items"), optional=True, annexed=True),
        column("jobs", say("jobs or activities"), optional=True, annexed=True),
        column("datasets", say("datasets"), optional=True, annexed=True, page_only=True),
    ]


def _row(
    entry: EntryJson, shown: list[Field], meanings: Mapping[str, Mapping[str, str]], *, reviewed: bool
) -> doc.Row:
    further = (doc.Items([text], lead=heading) for heading, text in entry.further.items())
    declared = (doc.Sourced(name, Origin.DECLARED) for name in _other_activities(entry))
    return doc.Row(
        [
            title_of(entry),
            entry.reference or cells.not_stated(),
            field_cell(entry, "purpose"),
            doc.Sourced(own_words(entry.description), Origin.DECLARED)
            if entry.description
            else cells.not_stated(),
            owner_cell(entry),
            _explained(field_cell(entry, "legal_basis"), meanings["legal_basis"]),
            *(_explained(field_cell(entry, field.key), meanings.get(field.key, {})) for field in shown),
            day_cell(entry.introduced),
            day_cell(entry.last_changed),
            listed(further, cells.none(), stacked=True),
            answers_cell(entry),
            doc.Items(approval_in_words(entry.approval), stacked=True)
            if reviewed or entry.approval.by
            else cells.none(),
            listed(map(explained_in_words, entry.explained), cells.none(), stacked=True),
            listed(map(step_in_words, entry.history), cells.none(), stacked=True),
            listed(_evidence_in_words(entry), cells.none(), stacked=True),
            listed(
                [*map(reader_in_words, entry.readers), *unknown_in_words(entry.readers_unknown)],
                cells.none(),
                stacked=True,
            ),
            entry.last_run or cells.no_lineage(),
            listed(map(in_words, entry.open_items), cells.none(), stacked=True),
            listed((*entry.jobs, *declared), cells.none()),
            listed(datasets_of_entry(entry), cells.none()),
        ],
        diagram=flow_diagram(entry),
        placing=Placing(key=f"entry:{entry.id}", holds=parts_of(entry), about=about(entry).about),
    )


def _other_activities(entry: EntryJson) -> list[str]:
    """The declared ones. A row that nothing joined is its own, which is not worth saying."""
    is_its_own = len(entry.declared_activities) == 1 and not entry.jobs
    return [name for name in entry.declared_activities if not (is_its_own and _is_name_of(entry, name))]


def _is_name_of(entry: EntryJson, name: str) -> bool:
    return name in (entry.title, entry.id.removeprefix(f"{entry.controller}/"))


def _explained(cell: doc.Cell, meanings: Mapping[str, str]) -> doc.Cell:
    """The cell, with what the vocabulary says that each of its values means."""
    if current_language() is not ENGLISH:
        return cell  # Its values are shown by their labels, and the meanings are English.
    if isinstance(cell, doc.Items) and any(getattr(item, "value", None) in meanings for item in cell.items):
        return doc.Items([_explained(item, meanings) for item in cell.items], stacked=True)
    if isinstance(cell, doc.Sourced) and cell.value in meanings:
        return replace(cell, value=f"{cell.value}: {meanings[cell.value]}")
    return cell


def _evidence_in_words(entry: EntryJson) -> Iterator[str]:
    if entry.silent:
        yield say("No run in the window.")
    jobs = Counter(origin for _, origin in {(job.job, job.provenance) for job in entry.evidence if job.runs})
    for origin, sentence in _JOBS_BY_ORIGIN.items():
        if jobs[origin]:
            runs = sum(job.runs for job in entry.evidence if job.provenance is origin)
            yield str(sentence.filled(count=jobs[origin], runs=cells.count_of_runs(runs)))
    if unseen := sum(not job.runs for job in entry.evidence):
        yield say_count("{count} job never seen running.", "{count} jobs never seen running.", unseen)
    if entry.jobs and (names := _other_activities(entry)):
        yield say("Declared by hand, with no lineage: {names}.", names=some(names))
    if entry.unclassified:
        yield say_count(
            "{count} dataset in use, {unclassified} of them unclassified.",
            "{count} datasets in use, {unclassified} of them unclassified.",
            entry.datasets,
            unclassified=len(entry.unclassified),
        )
    elif entry.datasets:
        yield say_count(
            "{count} dataset in use, none of them unclassified.",
            "{count} datasets in use, none of them unclassified.",
            entry.datasets,
        )

"""The chapter that the record by purpose has for one entry."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from qedro_core.documents.glossary import own_words
from qedro_core.model import document as doc
from qedro_core.model.fields import Field
from qedro_core.model.findings import in_words
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.entries import EntryJson, datasets_of_entry
from qedro_core.reports import cells
from qedro_core.reports.cells import column, listed
from qedro_core.reports.decisions_in_words import explained_in_words, step_in_words
from qedro_core.reports.purposes.entry_cells import (
    about,
    answers_cell,
    approval_in_words,
    day_cell,
    field_cell,
    owner_cell,
    title_of,
)
from qedro_core.reports.purposes.flow import flow_diagram
from qedro_core.reports.purposes.overview import parts_of
from qedro_core.reports.surveys import reader_in_words, unknown_in_words
from qedro_core.wording import ENGLISH, current_language, say, say_count, some, translatable_count

_ITEMS_ALWAYS_SHOWN = {"controller": "cdefg", "processor": "eg"}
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


def chapter_columns(shown: list[Field], role: str) -> list[doc.Column]:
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


def chapter_row(
    entry: EntryJson, shown: list[Field], meanings: Mapping[str, Mapping[str, str]], *, reviewed: bool
) -> doc.Row:
    further = (doc.Items([text], lead=heading) for heading, text in entry.further.items())
    declared = (doc.Sourced(name, Origin.DECLARED) for name in other_activities(entry))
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


def other_activities(entry: EntryJson) -> list[str]:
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
    if entry.jobs and (names := other_activities(entry)):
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

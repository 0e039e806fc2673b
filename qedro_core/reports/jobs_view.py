"""`ropa --view art30`: the record with one activity for each job, and its document."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from qedro_core.documents.glossary import value_in_words
from qedro_core.documents.settings import Controller
from qedro_core.model import document as doc
from qedro_core.model.fields import Field, field_for, fields
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing, keys
from qedro_core.record.as_json.activities import Activity, DeclaredActivity
from qedro_core.record.as_json.values import DatasetJson, Label
from qedro_core.record.declarations import pair_in_words
from qedro_core.record.record import Record
from qedro_core.record.record_scope import RecordScope
from qedro_core.reports import cells, record_cells
from qedro_core.reports.base import Report, judged
from qedro_core.reports.cells import column, listed
from qedro_core.reports.record_scope import draw_record_scope
from qedro_core.wording import ENGLISH, current_language, say, say_count, some

_MOST_COLUMNS_NAMED = 10


class JobsView(Report, frozen=True, kw_only=True):
    controller: Controller
    controllers: dict[str, Controller]
    activities: tuple[Activity, ...]
    declared: tuple[DeclaredActivity, ...]
    datasets: tuple[DatasetJson, ...]
    scope: RecordScope

    def document(self) -> doc.Document:
        total = len(self.activities) + len(self.declared)
        neutral = doc.Verdict(
            False, record_cells.evidence_in_words(self.scope.evidenced, total), neutral=True
        )
        return doc.Document(
            say("Record of processing activities by job (GDPR Art. 30)"),
            neutral
            if record_cells.stated_by_people(self.findings)
            else self._verdict(str(record_cells.EARNED)),
            draw_record_scope(self.scope, self.context),
            self,
            self._body,
            record_cells.head_lines(self.controller, self.controllers),
            to_be_signed=True,
        )

    def _body(self) -> list[doc.Block]:
        activities: list[Activity | DeclaredActivity] = [*self.activities, *self.declared]
        labels = (label for activity in activities for label in activity.classification)
        shown_fields = [
            *fields("claim"),
            *record_cells.classification_fields(labels),
            *fields("stated", on="job"),
        ]
        lineage_columns = _lineage_columns()
        columns = [
            column("activity", say("activity")),
            column("domain", say("domain"), aside=True, filters=True),
            *map(_field_column, shown_fields),
            *lineage_columns,
        ]
        blocks: list[doc.Block] = []
        for controller, lead, details in record_cells.parts(self.controllers):
            own = (activity for activity in activities if _works_for(activity, controller))
            rows = [_row(activity, shown_fields, lineage_columns) for activity in own]
            empty = say("No activity was found.")
            blocks += (
                *details,
                doc.Table(lead + say("Activities"), columns, rows, "cards", empty, main=True),
            )
        annexes = [self._dataset_annex(), self._classification_annex()]
        return [
            *blocks,
            *self._finding_tables(),
            *(annex for annex in annexes if annex.rows),
        ]

    def _dataset_annex(self) -> doc.Table:
        unclassified = cells.unclassified()
        summaries = {
            dataset.dataset: listed(
                dict.fromkeys(
                    doc.Sourced(value_in_words(label.key, label.value), label.provenance)
                    for label in dataset.classification
                ),
                unclassified,
            )
            for dataset in self.datasets
        }
        reads, writes, describes = say("reads"), say("writes"), say("describes")
        rows = [
            doc.Row(
                [
                    activity.job,
                    doc.Sourced(access, Origin.DECLARED) if dataset in declared else access,
                    dataset,
                    summaries[dataset],
                ],
                placing=Placing(key=f"dataset:{dataset}", about=[f"job:{activity.job}"]),
            )
            for activity in self.activities
            for access, datasets, declared in (
                (reads, activity.reads, activity.declared_reads),
                (writes, activity.writes, activity.declared_writes),
                (describes, activity.described_only, ()),
            )
            for dataset in datasets
        ]
        columns = [
            column("activity", say("activity")),
            column("access", say("access")),
            column("dataset", say("dataset")),
            column("classification", say("classification")),
        ]
        return doc.Table(say("Datasets by activity"), columns, rows, annex=True)

    def _classification_annex(self) -> doc.Table:
        """A spreadsheet has a row for each column. Elsewhere many columns with one value share a row."""
        rows = [
            _label_row(dataset.dataset, [label])
            for dataset in self.datasets
            for label in dataset.classification
        ]
        columns = [
            column("dataset", say("dataset")),
            column("column", say("column"), optional=True),
            column("term", say("term")),
            column("value", say("value"), sourced=True),
            column("declared_by", say("declared by")),
            column("last_seen", say("last seen")),
        ]
        whole = doc.Table(say("Classification"), columns, rows, annex=True)
        summed_up = [
            _label_row(dataset.dataset, alike)
            for dataset in self.datasets
            for alike in _alike(dataset.classification)
        ]
        if len(summed_up) == len(rows):
            return whole
        intro = say(
            "Many columns with the same value share a row here. The JSON and the workbook list each one."
        )
        return doc.Table(whole.title, columns, summed_up, intro=intro, annex=True, as_grid=whole)


def _works_for(activity: Activity | DeclaredActivity, controller: str | None) -> bool:
    named = (
        activity.controllers if isinstance(activity, Activity) else tuple(filter(None, [activity.controller]))
    )
    return not (controller and named) or controller in named


def _alike(labels: tuple[Label, ...]) -> Iterator[list[Label]]:
    groups: dict[Label, list[Label]] = defaultdict(list)
    for label in labels:
        groups[replace(label, column=label.column and "any", last_seen=None)].append(label)
    for group in groups.values():
        yield from [group] if len(group) > _MOST_COLUMNS_NAMED else ([label] for label in group)


def _label_row(dataset: str, alike: list[Label]) -> doc.Row:
    label = max(alike, key=lambda label: str(label.last_seen))
    columns = str(some((label.column for label in alike), _MOST_COLUMNS_NAMED)) if label.column else ""
    flags = [str(record_cells.UNRECOGNISED)] if label.unrecognised else []
    flags += [say("withdrawn {time}", time=label.withdrawn)] if label.withdrawn else []
    return doc.Row(
        [
            dataset,
            columns or doc.Absent(say("whole dataset"), key="whole-dataset"),
            label.key if current_language() is ENGLISH else str(field_for(label.key).title),
            doc.Sourced(value_in_words(label.key, label.value), label.provenance, ", ".join(flags)),
            _declared_by(label),
            label.last_seen or doc.Absent(say("not from events"), key="not-from-events"),
        ],
        placing=Placing(about=[f"dataset:{dataset}"]),
    )


def _declared_by(label: Label) -> str:
    if label.answer:
        return record_cells.answered_by(label.answer)
    if label.tag:
        return say("the tag '{tag}'", tag=label.tag)
    if label.rule:
        return say("the rule '{rule}'", rule=label.rule)
    return str(some(map(cells.reporter, label.declared_by), 2))


def _field_column(field: Field) -> doc.Column:
    claim = field.kind == "claim"
    return column(field.key, field.label, optional=not claim, sourced=claim, filters=claim)


def _lineage_columns() -> list[doc.Column]:
    return [
        column("model", say("model"), optional=True, minor=True),
        column("note", say("note"), optional=True, minor=True),
        column("declarations", say("declarations"), optional=True, minor=True),
        column("unclassified", say("unclassified"), optional=True, annexed=True),
        column("reads", say("reads"), annexed=True),
        column("writes", say("writes"), annexed=True),
        column("runs_in_words", say("runs"), only="cards"),
        column("runs", say("runs"), only="grid"),
        column("failed", say("failed"), only="grid"),
        column("last_run", say("last run"), only="grid"),
    ]


def _row(
    activity: Activity | DeclaredActivity, shown_fields: list[Field], lineage_columns: list[doc.Column]
) -> doc.Row:
    if isinstance(activity, Activity):
        name, by_key = activity.job, _lineage_cells(activity)
        placing = Placing(
            key=f"job:{name}",
            holds=keys("dataset", (*activity.reads, *activity.writes, *activity.described_only)),
        )
    else:
        name, by_key = activity.name, _declared_cells(activity)
        placing = Placing(key=f"activity:{name}")
    return doc.Row(
        [
            name,
            activity.domain or cells.no_domain(),
            *(_field_cell(activity, field) for field in shown_fields),
            *(by_key[lineage_column.key] for lineage_column in lineage_columns),
        ],
        placing=placing,
    )


def _field_cell(activity: Activity | DeclaredActivity, field: Field) -> doc.Cell:
    if field.kind == "classification":
        labels = (label for label in activity.classification if label.key == field.key)
        return listed(map(record_cells.classified_cell, labels), cells.not_stated())
    value = getattr(activity, field.key)
    return (
        record_cells.claim_cell(value)
        if field.kind == "claim"
        else record_cells.statement_cell(field.key, value)
    )


def _lineage_cells(activity: Activity) -> dict[str, doc.Cell]:
    never = cells.never_ran()
    return {
        "model": listed((use.version for use in activity.model_versions), cells.none_reported()),
        "note": listed(_notes(activity), cells.none(), stacked=True),
        "declarations": listed(
            _declarations(activity), doc.Absent(say("no other"), key="none"), stacked=True
        ),
        "unclassified": _unclassified(activity),
        "reads": cells.datasets_cell(activity.reads, activity.declared_reads),
        "writes": cells.datasets_cell(activity.writes, activity.declared_writes),
        "runs_in_words": _runs_in_words(activity) if activity.runs else never,
        "runs": activity.runs or never,
        "failed": activity.runs_failed if activity.runs else never,
        "last_run": activity.last_seen if activity.runs else never,
    }


def _declared_cells(activity: DeclaredActivity) -> dict[str, doc.Cell]:
    notes = [activity.note, activity.inputs and say("inputs: {inputs}", inputs=some(activity.inputs, None))]
    return {
        "model": doc.Sourced(activity.model, Origin.DECLARED) if activity.model else cells.not_stated(),
        "note": listed(
            (doc.Sourced(note, Origin.DECLARED) for note in notes if note), cells.none(), stacked=True
        ),
        **dict.fromkeys(("declarations", "unclassified"), cells.none()),
        **dict.fromkeys(
            ("reads", "writes", "runs_in_words", "runs", "failed", "last_run"), cells.no_lineage()
        ),
    }


def _unclassified(activity: Activity) -> doc.Cell:
    if not activity.unclassified:
        return cells.none()
    total = len({*activity.reads, *activity.writes})
    lead = say_count(
        "{part} of {count} dataset", "{part} of {count} datasets", total, part=len(activity.unclassified)
    )
    return doc.Items(activity.unclassified, lead=lead)


def _runs_in_words(activity: Activity) -> str:
    failed, aborted, still_open = activity.runs_failed, activity.runs_aborted, activity.runs_open
    troubles = [
        failed and say_count("{count} failed", "{count} failed", failed),
        aborted and say_count("{count} aborted", "{count} aborted", aborted),
        still_open and say_count("{count} still open", "{count} still open", still_open),
    ]
    if any(troubles):
        return say(
            "{count} in window ({troubles}), last {time}",
            count=activity.runs,
            troubles=some(filter(None, troubles)),
            time=activity.last_seen,
        )
    return say("{count} in window, last {time}", count=activity.runs, time=activity.last_seen)


def _notes(activity: Activity) -> Iterator[str]:
    if activity.described_only:
        yield say("described but not touched by a run: {datasets}", datasets=some(activity.described_only))
    yield from (f"{remark.label}: {remark.value}" for remark in activity.remarks)


def _declarations(activity: Activity) -> Iterator[str]:
    """Listed only where the activity's purpose and legal basis do not hold for all of its runs."""
    expected = activity.runs_expected_to_declare
    partial = activity.declarations and activity.runs_declared < expected
    if partial or len(activity.declarations) > 1 or any(pair.ended for pair in activity.declarations):
        for pair in activity.declarations:
            values = {
                "pair": pair_in_words(pair),
                "runs": cells.count_of_runs(pair.runs),
                "first": pair.first_seen.date(),
                "last": pair.last_seen.date(),
            }
            if pair.ended:
                yield say(
                    "{pair}: {runs}, {first} to {last}, ended {ended}", ended=pair.ended.date(), **values
                )
            else:
                yield say("{pair}: {runs}, {first} to {last}", **values)
    if partial:
        yield say_count(
            "declared in {declared} of {count} run",
            "declared in {declared} of {count} runs",
            expected,
            declared=activity.runs_declared,
        )


def jobs_view(record: Record) -> JobsView:
    return JobsView(
        **judged("ropa", record.findings, "art30"),
        controller=record.controller,
        controllers=record.controllers,
        activities=record.activities,
        declared=record.declared,
        datasets=record.datasets,
        scope=record.scope,
    )

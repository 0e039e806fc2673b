"""The scope of the record, which all of its views share."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from qedro_core.documents.registers.register import Register
from qedro_core.documents.settings import Settings
from qedro_core.evidence.history import History
from qedro_core.model.facts import ModelVersion
from qedro_core.model.identity import Name, shown_names
from qedro_core.model.origins import Origin
from qedro_core.record.activities import datasets_of
from qedro_core.record.as_json.activities import Activity
from qedro_core.record.classification import Dataset
from qedro_core.record.coverage import ItemCoverage
from qedro_core.record.dataset_statements import CatalogsRead
from qedro_core.record.jobs_in_scope import JobsInScope
from qedro_core.record.missing_nodes import nodes_not_run
from qedro_core.record.scope import LeftOut, Scope, scope_of
from qedro_core.record.surveys.scope import SurveyRead
from qedro_core.wording import say, say_count


class ModelNotListed(Struct, frozen=True):
    """A model that only a parent, a check or a job out of scope reported. `name` is that job's."""

    name: str
    version: str

    def __str__(self) -> str:
        return say("{job} (model {version})", job=self.name, version=self.version)


class RegisterRead(Struct, frozen=True):
    file: str
    rows: int
    sheets_not_read: tuple[str, ...]
    cells_not_read: int
    hidden_sheets: tuple[str, ...] = ()
    struck_cells: int = 0
    """In how many cells struck-out text was left out."""
    encoding: str | None = None
    """That of a CSV file."""
    rows_left_out: int = 0
    """How many were taken for totals, footers or a table of something else."""

    @classmethod
    def of(cls, register: Register) -> "RegisterRead":
        hidden = register.hidden_sheets
        return cls(
            str(register.path),
            len(register.rows),
            tuple(
                part.name for part in register.not_read if part.kind == "sheet" and part.name not in hidden
            ),
            sum(len(row.unread) for row in register.rows),
            hidden,
            register.struck_cells,
            register.encoding,
            register.rows_left_out,
        )

    def __str__(self) -> str:
        # Any other than UTF-8 or UTF-16 was guessed, and may be wrong.
        file = self.file if (self.encoding or "utf").startswith("utf") else f"{self.file}, {self.encoding}"
        return say_count("{file} ({count} row)", "{file} ({count} rows)", self.rows, file=file)


class RecordScope(Scope, frozen=True, kw_only=True):
    registers: tuple[RegisterRead, ...]
    reviews: str | None
    """The folder of answers, decisions and approvals, if the config names one."""
    vocabulary: str
    evidenced: int
    from_mapping: int
    undeclared: int
    declared: int
    items: tuple[ItemCoverage, ...]
    domains_guessed: tuple[str, ...]
    domains_by_rule: tuple[str, ...]
    domains_silent: tuple[str, ...]
    parents: tuple[str, ...]
    read_only: tuple[str, ...]
    steps: tuple[str, ...]
    checks: tuple[str, ...]
    skipped: tuple[str, ...]
    never_run: tuple[str, ...]
    nodes_not_run: tuple[str, ...]
    """Those that a dbt manifest among the sources has, and that have no run in the window."""
    out_of_scope: tuple[LeftOut, ...]
    models_not_listed: tuple[ModelNotListed, ...]
    unclassified: tuple[str, ...]
    datasets_without_activity: tuple[str, ...]
    tags_not_used: tuple[str, ...]
    catalog_labels_unmapped: tuple[str, ...]
    catalog_tables_unmatched: tuple[str, ...]
    surveys: tuple[SurveyRead, ...] = ()


def record_scope(
    history: History,
    settings: Settings,
    in_scope: JobsInScope,
    activities: Sequence[Activity],
    datasets: Sequence[Dataset],
    *,
    declared: int,
    items: tuple[ItemCoverage, ...],
    silent_domains: Iterable[str],
    excused: Mapping[Name, str],
    unused_tags: Iterable[str],
    catalogs: CatalogsRead,
    surveys: Iterable[SurveyRead],
) -> RecordScope:
    """`excused` are the tasks that sent no event, and that a rule puts out of scope."""
    jobs = in_scope.jobs
    evidenced = sum(activity.evidenced for activity in activities)
    mapped = sum(Origin.MAPPING in (own.purpose.provenance, own.legal_basis.provenance) for own in activities)
    left_out = (*in_scope.left_out, *(LeftOut(str(job), reason) for job, reason in excused.items()))
    return RecordScope(
        **scope_of(history, len(datasets)).members(),
        vocabulary=settings.vocabulary.name,
        reviews=str(settings.reviews.folder) if settings.reviews else None,
        registers=tuple(map(RegisterRead.of, settings.registers)),
        evidenced=evidenced,
        from_mapping=mapped,
        undeclared=len(activities) - evidenced - mapped,
        declared=declared,
        items=items,
        domains_guessed=tuple(sorted({job.domain for job in jobs if job.domain_source == "guessed"})),
        domains_by_rule=tuple(sorted({job.domain for job in jobs if job.domain_source == "rule"})),
        domains_silent=tuple(silent_domains),
        parents=shown_names(job.name for job in history.in_role("parent")),
        read_only=tuple(activity.job for activity in activities if activity.reads and not activity.writes),
        steps=shown_names(history.steps),
        checks=shown_names(job.name for job in history.in_role("check")),
        skipped=shown_names(history.skipped - history.jobs.keys()),
        never_run=tuple(activity.job for activity in activities if not activity.runs),
        nodes_not_run=nodes_not_run(history),
        out_of_scope=tuple(dict.fromkeys(left_out)),
        models_not_listed=_models_not_listed(history, activities),
        unclassified=tuple(dataset.name for dataset in datasets if not dataset.is_classified),
        datasets_without_activity=shown_names(
            history.datasets - {name for job in jobs for name in datasets_of(job)}
        ),
        tags_not_used=tuple(sorted(unused_tags)),
        catalog_labels_unmapped=tuple(sorted(catalogs.unmapped_labels)),
        catalog_tables_unmatched=tuple(sorted(catalogs.unmatched_tables)),
        surveys=tuple(surveys),
    )


def _models_not_listed(history: History, activities: Iterable[Activity]) -> tuple[ModelNotListed, ...]:
    listed = {use.version for activity in activities for use in activity.model_versions}
    reported = {
        (str(job.name), model.version)
        for job in history.jobs.values()
        for series in job.series
        for model in series.profile.facets.of(ModelVersion)
    }
    return tuple(ModelNotListed(job, version) for job, version in sorted(reported) if version not in listed)

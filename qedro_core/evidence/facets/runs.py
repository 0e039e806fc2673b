"""Reads what facets say about a run: its parent, its kind, its code and its checks."""

from collections.abc import Iterator
from functools import partial

from qedro_core.evidence.facets.members import (
    Facet,
    content,
    entries,
    member,
    name_in,
    text_of,
    under,
)
from qedro_core.model.facts import (
    Check,
    Code,
    ExtractionFailed,
    FacetReader,
    Fact,
    HowToDeclare,
    JobKind,
    ModelVersion,
    OverwritesParts,
    Owner,
    Parent,
    ParentJob,
    RanSql,
    Signature,
    Unreadable,
)
from qedro_core.wording import translatable

_SIGNATURE_FACETS = ("cordata_provenance", "gitProvenance", "provenance")
_SIGNATURE_KEYS = ("descriptor_git_commit_signed", "commit_signed", "signed")
_STATUSES = {
    **dict.fromkeys(("pass", "passed", "success"), True),
    **dict.fromkeys(("fail", "failed", "warn"), False),
    **dict.fromkeys(("skip", "skipped", "error", "errored", "runtime error")),
}


def read_parent(facet: Facet) -> Iterator[Fact]:
    run_id = member(facet.get("run"), "runId")
    if text_of(run_id):
        yield Parent(str(run_id), name_in(facet.get("job")))


def read_job_type(facet: Facet) -> Iterator[Fact]:
    kind, processing = text_of(facet.get("jobType")) or "", text_of(facet.get("processingType")) or ""
    yield JobKind(kind.upper(), processing.upper() in ("STREAMING", "SERVICE"))


def read_code(facet: Facet) -> Iterator[Fact]:
    repository = text_of(facet.get("repoUrl")) or text_of(facet.get("url"))
    commit, branch, path = (text_of(facet.get(key)) for key in ("version", "branch", "path"))
    yield Code(repository, commit, branch, path)


def read_signature(facet_rank: int, facet: Facet) -> Iterator[Fact]:
    for key in _SIGNATURE_KEYS:
        if isinstance(signed := facet.get(key), bool):
            commit = text_of(facet.get("descriptor_git_commit")) if key.startswith("descriptor") else None
            yield Signature(facet_rank, signed, commit)
            return


def read_cordata(facet: Facet) -> Iterator[Fact]:
    if commit := text_of(facet.get("descriptor_git_commit")):
        yield Code(commit=commit, fallback=True)
    steps = facet.get("step_params")
    for step, parameters in steps.items() if isinstance(steps, dict) else ():
        if version := text_of(value := member(parameters, "model_version")):
            yield ModelVersion(version, f"cordata_provenance.step_params.{step}")
        elif not isinstance(value, str | None):
            yield Unreadable(translatable("a step's model_version is not text"))


def read_checks(list_key: str, kind_key: str, facet: Facet) -> Iterator[Fact]:
    for entry in content(facet, list_key):
        if isinstance(entry, Unreadable):
            yield entry
            continue
        name, success = text_of(entry.get("name")), entry.get("success")
        if not (assertion := text_of(entry.get(kind_key)) or name):
            yield Unreadable(translatable("an entry of '{key}' has no name", key=list_key))
            continue
        held = success if isinstance(success, bool) else None
        if status := text_of(entry.get("status")):
            # An unknown status, such as "pending", confirms no pass.
            held = _STATUSES.get(status.lower(), False if held is False else None)
        severity = text_of(entry.get("severity"))
        yield Check(assertion, text_of(entry.get("column")), name, severity and severity.lower(), held)


def read_parent_job(facet: Facet) -> Iterator[Fact]:
    if job := name_in(facet.get("job")):
        yield ParentJob(job)


def read_owners(facet: Facet) -> Iterator[Fact]:
    """A task that names no owner has Airflow's default, which is nobody."""
    for entry in entries(facet, "owners"):
        if (name := text_of(member(entry, "name"))) and name.lower() != "airflow":
            yield Owner(name)


def read_how_to_declare(facet: Facet) -> Iterator[Fact]:
    """Spark has no plugin of its own. Other producers' advice comes from theirs."""
    if (text_of(facet.get("integration")) or "").upper() == "SPARK":
        yield HowToDeclare(
            translatable(
                "Give the Spark application the setting "
                "spark.openlineage.job.tags=purpose:PURPOSE;legal_basis:BASIS."
            )
        )


def read_integration(facet: Facet) -> Iterator[Fact]:
    if (text_of(facet.get("integration")) or "").upper() in ("SPARK", "HIVE", "FLINK", "TRINO"):
        yield OverwritesParts()


def read_engine(facet: Facet) -> Iterator[Fact]:
    """Only these two are known to report OVERWRITE for whole tables alone."""
    if (text_of(facet.get("name")) or "").upper() not in ("AIRFLOW", "DBT"):
        yield OverwritesParts()


def read_spark_version(facet: Facet) -> Iterator[Fact]:
    """Older releases of Spark's integration have no other sign of their engine."""
    yield OverwritesParts()


def read_extraction_error(facet: Facet) -> Iterator[Fact]:
    if facet.get("failedTasks") != 0 or facet.get("errors"):
        yield ExtractionFailed()


def read_sql(facet: Facet) -> Iterator[Fact]:
    yield RanSql()


_JOB_TYPE = ("jobType", "processingType", "integration")
_OWNERS = under("owners", "name", "type")
_RUN_AND_JOB = ("run.runId", "job.namespace", "job.name")
_PARENT = (*_RUN_AND_JOB, *under("root", *_RUN_AND_JOB))
_CHECK = ("name", "success", "status", "severity", "column")
READERS = [
    FacetReader("job", "jobType", read_job_type, needs=_JOB_TYPE),
    FacetReader("job", "jobType", read_how_to_declare, needs=_JOB_TYPE),
    FacetReader("job", "jobType", read_integration, needs=_JOB_TYPE),
    FacetReader("run", "processing_engine", read_engine, needs=("name", "version")),
    FacetReader("run", "spark_version", read_spark_version, needs=()),
    FacetReader("job", "ownership", read_owners, needs=_OWNERS),
    FacetReader("dataset", "ownership", read_owners, needs=_OWNERS),
    FacetReader(
        "job", "sourceCodeLocation", read_code, needs=("type", "repoUrl", "url", "version", "branch", "path")
    ),
    FacetReader("job", "sql", read_sql, needs=()),
    FacetReader("job", "parent", read_parent_job, needs=_PARENT),
    FacetReader("run", "parentRun", read_parent, needs=_PARENT),
    FacetReader("run", "parent", read_parent, needs=_PARENT),
    FacetReader(
        "run",
        "extractionError",
        read_extraction_error,
        needs=("totalTasks", "failedTasks", "errors.taskNumber"),
    ),
    FacetReader("run", "test", partial(read_checks, "tests", "type"), needs=under("tests", "type", *_CHECK)),
    FacetReader(
        "run",
        "cordata_provenance",
        read_cordata,
        needs=("descriptor_git_commit", "step_params.*.model_version"),
    ),
    *(
        FacetReader(
            "run", key, partial(read_signature, rank), needs=(*_SIGNATURE_KEYS, "descriptor_git_commit")
        )
        for rank, key in enumerate(_SIGNATURE_FACETS)
    ),
    FacetReader(
        "dataset",
        "dataQualityAssertions",
        partial(read_checks, "assertions", "assertion"),
        needs=under("assertions", "assertion", *_CHECK),
    ),
]

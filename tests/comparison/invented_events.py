"""The jobs of an invented company, and the OpenLineage events of their runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from invented_values import BASES, IN_DOCUMENTS, IN_TAGS, MAILER, PURPOSES, Dice

Dataset = tuple[str, str]
Facets = dict[str, Any]

GLUE = "arn:aws:glue:eu-central-1:111122223333"
DATASETS = [
    *(
        ("wh", name)
        for name in ("crm.people", "crm.scores", "billing.invoices", "hr.sick_notes", "ref.rates")
    ),
    (GLUE, "table/lake/orders"),
    (GLUE, "table/lake/visits"),
    ("sftp://files.partner.example", "/out/list.csv"),
    ("postgres://db.example:5432", "shop.crm.members"),
    ("postgres://replica.example:5432", "shop.crm.members"),
    ("postgres://db.example:5432", "crm.members"),
]
OWN_TAGS = [("pii", "email"), ("contains_pii", "true"), ("sensitivity", "high"), ("customer_data", "true")]

_ODDITIES = ["never ran", "one run id", "withdraws", "classifies itself", "no lineage", "declares twice"]
_COLUMNS = ["id", "email", "iban", "Geburtsdatum", "diagnosis", "amount"]
_LONG_AGO = ["2025-01-10", "2025-02-10"]
_WINTER = ["2026-01-10", "2026-02-10"]
_SUMMER = ["2026-06-10", "2026-06-28"]
_EXPOSURES = {
    "recipient": ["the CRM provider", MAILER, "none", ["the printer"], {"nme": "misspelt"}],
    "transfer": IN_DOCUMENTS["transfers"],
    "residency": ["us", "eu"],
}


@dataclass
class Stage:
    """What a job sends on some days."""

    days: list[str]
    declared: dict[str, str]
    reads: dict[Dataset, Facets]
    writes: dict[Dataset, Facets]


@dataclass
class Job:
    namespace: str
    name: str
    stages: list[Stage]
    declares_by_tags: bool = False
    facets: Facets = field(default_factory=dict)
    run_facets: Facets = field(default_factory=dict)
    last_event: str = "COMPLETE"
    oddity: str | None = None


def invent_jobs(dice: Dice) -> list[Job]:
    tagged = dice.choice([0.0, 0.3, 0.6, 0.9])
    known = {dataset: _dataset_facets(dice, tagged) for dataset in dice.some(DATASETS, 4, 8)}
    purposes, declaring = dice.some(PURPOSES, 1, 3), dice.choice([0.5, 0.85, 1])
    names = dice.some(["load", "score", "send", "report", "clean"], 2, 5)
    if dice.chance(0.3):
        names += ["export_20260110", "export_20260610"]
    jobs = [_job(dice, name, known, purposes, declaring) for name in names]
    if dice.chance(0.4):
        reads = {("wh", "ref.rates"): _tags([{"key": "subject_type", "value": "none"}])}
        jobs.append(Job("shop.sales", "wait_for_files", [Stage(_SUMMER, {}, dice.choice([{}, reads]), {})]))
    if dice.chance(0.3):
        declared = dice.choice([{"purpose": "yearly-report", "legal_basis": "legal-obligation"}, {}])
        jobs.append(Job("shop.finance", "yearly", [Stage(_LONG_AGO, declared, {}, dict([known.popitem()]))]))
    return jobs


def change_a_job(dice: Dice, jobs: list[Job], day: str) -> None:
    """From this day on, one job tags its datasets otherwise, or declares something else."""
    job = dice.choice(jobs)
    last = job.stages[-1]
    declared = _declared(dice, PURPOSES, 1) if dice.chance(0.25) else last.declared
    writes = {dataset: _tags([]) | _dataset_facets(dice, 0.5) for dataset in last.writes}
    for stage in job.stages:
        stage.days = [own for own in stage.days if own < day]
    job.stages.append(Stage([day, _SUMMER[-1]], declared, last.reads, writes))


def _declared(dice: Dice, purposes: list[str], share: float) -> dict[str, str]:
    if not dice.chance(share):
        return dice.choice([{}, {}, {}, {"purpose": "TBD"}, {"purpose": purposes[0]}])
    purpose = dice.choice(purposes)
    usual = BASES[len(purpose) % len(BASES)]
    return {
        "purpose": purpose,
        "legal_basis": usual if dice.chance(0.8) else dice.choice([*BASES, "contrct"]),
    }


def _job(dice: Dice, name: str, known: dict[Dataset, Facets], purposes: list[str], declaring: float) -> Job:
    def stage(days: list[str]) -> Stage:
        used = dice.some(known, 2, 3) if dice.chance(0.9) else []
        reads = {dataset: known[dataset] if dice.chance(0.5) else {} for dataset in used[1:]}
        writes = {own: known[own] if dice.chance(0.8) else _dataset_facets(dice, 0.5) for own in used[:1]}
        if used and dice.chance(0.25):
            origin = {"namespace": used[1][0], "name": used[1][1], "field": "email"}
            copied = {"columnLineage": {"fields": {"reach_at": {"inputFields": [origin]}}}}
            writes[used[0]] = writes[used[0]] | copied
        return Stage(days, _declared(dice, purposes, declaring), reads, writes)

    both = _WINTER + _SUMMER
    days = dice.choice([[both]] * 5 + [[_WINTER, _SUMMER], [_WINTER], [_LONG_AGO], [_LONG_AGO, both]])
    job = Job(dice.choice(["shop.sales", "shop.finance", "fr.ventes"]), name, list(map(stage, days)))
    job.declares_by_tags = dice.chance(0.2)
    job.last_event = dice.choice(["COMPLETE"] * 10 + ["FAIL", "RUNNING"])
    if dice.chance(0.15):
        job.facets["ownership"] = {"owners": [{"name": "Sales"}]}
    if dice.chance(0.15):
        job.facets["sql"] = {"query": "call refresh_everything()"}
    if dice.chance(0.15):
        job.run_facets = _tags([{"key": "model_version", "value": "2.4.0"}])
    job.oddity = dice.choice(_ODDITIES) if dice.chance(0.15) else None
    if job.oddity == "classifies itself":
        job.run_facets = _tags([{"key": "data_category", "value": "contact"}])
    elif job.oddity == "no lineage":
        job.run_facets = {"extractionError": {"totalTasks": 1, "failedTasks": 1, "errors": []}}
    elif job.oddity == "declares twice":
        job.facets |= _tags(
            [{"key": "purpose", "value": "payroll"}, {"key": "legal_basis", "value": "consent"}]
        )
    return job


def _tags(tags: list[dict[str, str]]) -> Facets:
    return {"tags": {"tags": tags}}


def _dataset_facets(dice: Dice, tagged: float) -> Facets:
    facets: Facets = {}
    if dice.chance(tagged):
        pairs = [*dice.stated(IN_TAGS, 0.55).items(), *dice.stated(IN_TAGS, 0.12).items()]
        pairs += dice.some([*OWN_TAGS, ("nightly", "true"), ("secrecy", "banking")], 0, 2)
        tags = [{"key": key, "value": value} for key, value in pairs]
        tags += [tag | {"key": tag["key"].upper()} for tag in tags[:1] if dice.chance(0.1)]
        facets |= _tags([tag | ({"field": "email"} if dice.chance(0.2) else {}) for tag in tags])
    if dice.chance(0.5):
        facets["schema"] = {"fields": [{"name": name, "type": "text"} for name in dice.some(_COLUMNS, 2, 4)]}
    if dice.chance(0.2):
        facets["art30_exposures"] = {"exposures": [{"name": "crm_sync", **dice.stated(_EXPOSURES, 0.55)}]}
    if dice.chance(0.08):
        facets["dbt_exposures"] = {"exposures": [{"name": dice.choice(["crm_sync", "dashboard"])}]}
    if dice.chance(0.1):
        check = {"assertion": "not_null", "column": "id", "success": dice.chance(0.7)}
        facets["dataQualityAssertions"] = {"assertions": [check]}
    return facets


def _listed(datasets: dict[Dataset, Facets]) -> list[dict[str, Any]]:
    return [{"namespace": space, "name": name, "facets": own} for (space, name), own in datasets.items()]


def events_of(job: Job) -> list[dict[str, Any]]:
    events = list(_run_events(job))
    without_run = {key: value for key, value in events[-1].items() if key not in ("run", "eventType")}
    if job.oddity == "never ran":
        return [without_run]
    if job.oddity == "one run id":
        return [event | {"run": events[0]["run"]} for event in events]
    if job.oddity == "withdraws":
        deleted = without_run["job"] | {"facets": {"processing": {"_deleted": True}}}
        events.append(without_run | {"job": deleted, "eventTime": "2026-06-29T09:00:00Z"})
    return events


def _run_events(job: Job) -> Iterator[dict[str, Any]]:
    for stage in job.stages:
        declared: Facets = {"processing": stage.declared} if stage.declared else {}
        if job.declares_by_tags:
            declared = _tags([{"key": key, "value": value} for key, value in stage.declared.items()])
        for day in stage.days:
            run = {"runId": str(uuid5(NAMESPACE_URL, f"{job.name} {day}")), "facets": job.run_facets}
            for kind, time in (("START", "02:00"), (job.last_event, "02:10")):
                yield {
                    "eventType": kind,
                    "eventTime": f"{day}T{time}:00Z",
                    "producer": "https://quillfern.example/jobs",
                    "run": run,
                    "job": {"namespace": job.namespace, "name": job.name, "facets": job.facets | declared},
                    "inputs": _listed(stage.reads),
                    "outputs": _listed(stage.writes),
                }

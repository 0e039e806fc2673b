"""RopaOperator with each of its arguments."""

import os
from pathlib import Path

from airflow.providers.common.compat.sdk import DAG, ObjectStoragePath

from qedro_airflow import RopaOperator

HOME = Path(os.environ["AIRFLOW_HOME"])


def record(task_id, **arguments):
    usual = {
        "source": HOME / "lineage",
        "config": HOME / "dags/qedro.yaml",
        "out": HOME / "out/{{ task.task_id }}.json",
    }
    return RopaOperator(task_id=task_id, **usual | arguments)


with DAG("publishing", schedule=None, params={"day": "2020-01-01"}):
    record("by_purpose", view="purposes", cache=HOME / "cache", workers=2, purpose="audit")
    record(
        "authority",
        source=None,
        config=HOME / "dags/company.yaml",
        register=HOME / "dags/register.csv",
        controller="sas",
        view="authority",
        lang="de",
        as_of="{{ '2026-03-31' }}",
        out=HOME / "out/authority.md",
    )
    record("past", until="{{ params.day }}", days="{{ 7 }}")
    quiet, baseline = {"source": HOME / "declared.jsonl"}, HOME / "out/quiet.json"
    record("quiet", **quiet) >> record("known", strict=True, baseline=baseline, **quiet)
    record("allowed", strict=True, allow="quiet-source", **quiet)
    record("failing_on", fail_on=["quiet-source"], **quiet)
    record("over_the_baseline", strict=True, baseline=baseline, out=baseline)
    record("from_api", source=None, conn_id="marquez")
    record(
        "to_stores",
        out=["s3://records/{{ dag.dag_id }}.xlsx", ObjectStoragePath(f"file://{HOME}/out/path.md")],
    )

    kept = {"out": "s3://records/latest.json", "previous": "s3://records/latest.json"}
    first = record("first_night", source=HOME / "declared.jsonl", **kept)
    first >> record("second_night", source=[HOME / "declared.jsonl", HOME / "bare.jsonl"], **kept)
    record("strict", source=HOME / "bare.jsonl", strict=True, retries=1, previous=HOME / "dags/qedro.yaml")

    record("wrong_suffix", out=[f"{HOME}/out/early.json", f"{HOME}/out/record.doc"], retries=1)
    record("no_source", source=HOME / "nowhere")
    record("no_bucket", out="s3://missing/record.json")
    record("database_connection", conn_id="warehouse")
    record("other_address", source="http://localhost:{{ conn.marquez.port }}", conn_id="marquez")

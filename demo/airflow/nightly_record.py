"""Publishes the Art. 30 record each night, from the events in $AIRFLOW_HOME/lineage."""

import os
from datetime import UTC, datetime
from pathlib import Path

from airflow.providers.common.compat.sdk import DAG

from qedro_airflow import RopaOperator

HOME = Path(os.environ.get("AIRFLOW_HOME", "~/airflow")).expanduser()
# A folder that the data protection officer can open too, such as a network share.
SHARED = Path(os.environ.get("QEDRO_SHARED_FOLDER", Path(__file__).with_name("privacy")))
# A manual run on Airflow 3 may have no `ds`, and Airflow 2 has no `run_after`.
DAY = "{{ dag_run.run_after | default(dag_run.logical_date) | ds }}"

with DAG("nightly_record", schedule="0 3 * * *", start_date=datetime(2026, 1, 1, tzinfo=UTC), catchup=False):
    RopaOperator(
        task_id="write_record",
        source=f"{HOME}/lineage",
        config=str(Path(__file__).with_name("qedro.yaml")),
        days=30,
        out=[f"{HOME}/records/{DAY}.xlsx", f"{HOME}/records/latest.json"],
        previous=f"{HOME}/records/latest.json",
        strict=True,
    )
    # The config in that folder names the register and the folder for returned workbooks.
    RopaOperator(
        task_id="publish_for_the_officer",
        source=f"{HOME}/lineage",
        config=f"{SHARED}/qedro.yaml",
        days=30,
        view="purposes",
        out=[f"{SHARED}/record.xlsx", f"{SHARED}/record.html"],
        questions=f"{SHARED}/questions",
    )

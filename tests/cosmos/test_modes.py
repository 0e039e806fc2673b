"""Cosmos's watcher mode, and a task that times out and is retried, run for real."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import qedro_core
from qedro_dbt.install import install
from tests.airflow.support import file_transport
from tests.cosmos.running import copy_events_of_dag, run_logged
from tests.dbt.projects import postgres_output
from tests.emit.support import read_events
from tests.support.lineage import codes
from tests.support.machine import ROOT, SCRIPTS

FILES = {
    "dbt_project.yml": """name: pond
profile: pond
models: {+meta: {processing: {purpose: member-care, legal_basis: contract}}}
seeds: {+meta: {processing: {purpose: member-list, legal_basis: contract}}}
""",
    "seeds/raw_members.csv": "id,email\n1,a@example.test\n",
    "models/members.sql": "select * from {{ ref('raw_members') }}",
    "models/slow.sql": """
{% set first_try = env_var('AIRFLOW_CTX_TASK_ID', '') ~ env_var('AIRFLOW_CTX_TRY_NUMBER', '') == 'build1' %}
{{ config(materialized='table', pre_hook="commit; select pg_sleep(%d)" % (600 if first_try else 0)) }}
select * from {{ ref('members') }}""",
    "models/schema.yml": "models: [{name: members, columns: [{name: id, data_tests: [unique]}]}]",
}


@pytest.fixture(scope="module")
def ran(postgres, tmp_path_factory):
    home = tmp_path_factory.mktemp("modes")
    project = home / "pond"
    profile = {"pond": {"target": "prod", "outputs": {"prod": postgres_output(postgres, "pond")}}}
    for name, text in (FILES | {"profiles.yml": json.dumps(profile)}).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    shutil.copytree(install(project)[0], project / "dbt_packages" / "art30")
    run_logged(home, project, SCRIPTS / "dbt", "build")
    shutil.copytree(Path(__file__).with_name("mode_dags"), home / "dags")
    driver = [
        sys.executable,
        ROOT / "tests" / "airflow" / "driver.py",
        home / "results.json",
        "watcher",
        "retry",
    ]
    transport = json.dumps(file_transport(home / "airflow.jsonl"))
    run_logged(home, home, *driver, AIRFLOW__OPENLINEAGE__TRANSPORT=transport)
    (home / "qedro.yaml").write_text("controller: Pond")

    def record(dag_id, **window):
        (home / dag_id).mkdir(exist_ok=True)
        copy_events_of_dag(dag_id, home / "airflow.jsonl", home / dag_id)
        table = f"postgresql://{postgres.user}@{postgres.host}:{postgres.port}/pond#audit.{dag_id}"
        return qedro_core.ropa([home / dag_id, table], config=home / "qedro.yaml", **window)

    tasks = {run["dag"]: run["tasks"] for run in json.loads((home / "results.json").read_text())["runs"]}
    return SimpleNamespace(home=home, record=record, tasks=tasks, plain=qedro_core.ropa(project))


def activities(record):
    return [
        (own.job, own.purpose, own.legal_basis, own.reads, own.writes, own.runs) for own in record.activities
    ]


def test_the_watcher_mode_gives_the_record_of_a_plain_build(ran):
    assert {task["state"] for task in ran.tasks["watcher"].values()} == {"success"}
    record = ran.record("watcher")
    assert (activities(record), record.findings) == (activities(ran.plain), ())


def test_a_timeout_costs_the_mark_until_its_retry_has_reported_every_node(ran):
    build = ran.tasks["retry"]["build"]
    assert (build["state"], build["tries"], "Timeout" in build["error"]) == ("success", 2, True)
    record = ran.record("retry")
    assert (activities(record), record.complete) == (activities(ran.plain), True)
    (failure,) = (own for own in read_events(ran.home / "airflow.jsonl") if own["eventType"] == "FAIL")
    before = ran.record("retry", until=failure["eventTime"])
    assert ("source-cut-short" in codes(before), "it was interrupted" in str(before.reasons)) == (True, True)

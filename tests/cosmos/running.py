"""Runs the demo dbt project on PostgreSQL, with plain dbt and then with Cosmos, and keeps the events.

`python -m tests.cosmos.running FOLDER` saves them with this machine's paths replaced.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from qedro_dbt.install import install
from tests.airflow.support import airflow_environment, file_transport
from tests.dbt.projects import clean_environment, postgres_output
from tests.support.machine import ROOT, SCRIPTS
from tests.support.postgres import running_postgres

DAGS = Path(__file__).with_name("dags")
LAYOUTS = ["tests_after_each", "tests_after_all", "one_build_task"]
DECLARED_DAG = "declared_dag"
PLAIN_BUILD = "plain_build"


def cosmos_environment(home):
    """Airflow's test settings, with dbt on the path and Cosmos's telemetry off."""
    without_dbt_settings = clean_environment()
    airflow = airflow_environment(home)
    inherited = {name: value for name, value in airflow.items() if name in without_dbt_settings}
    own = {name: value for name, value in airflow.items() if name.startswith("AIRFLOW")}
    return (inherited | own) | {
        "HOME": str(home),
        "PATH": without_dbt_settings["PATH"],
        "NO_PROXY": airflow["NO_PROXY"],
        "AWS_EC2_METADATA_DISABLED": "true",
        "AIRFLOW__COSMOS__CACHE_DIR": str(home / "cosmos-cache"),
        "AIRFLOW__COSMOS__ENABLE_TELEMETRY": "false",
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "DO_NOT_TRACK": "1",
    }


def set_up_project(home, output):
    """Copies the demo to `home/acme`, with the package installed and `output` as the target `prod`."""
    project = shutil.copytree(ROOT / "demo" / "dbt", home / "acme")
    profile = {"acme": {"target": "prod", "outputs": {"prod": output}}}
    (project / "profiles.yml").write_text(json.dumps(profile))
    shutil.copytree(install(project)[0], project / "dbt_packages" / "art30")
    return project


def run_logged(home, folder, *command, **variables):
    environment = cosmos_environment(home) | variables
    with (home / "log").open("a") as log:
        done = subprocess.run(command, env=environment, cwd=folder, stdout=log, stderr=log, timeout=900)
    assert done.returncode == 0, f"{command[0]} failed. Its output is in {home / 'log'}"


def run_everything(home, postgres, layouts=LAYOUTS):
    """Returns a folder with `<DAG>/airflow.jsonl` and `<DAG>/package.jsonl`, and the plain build's events."""
    project = set_up_project(home, postgres_output(postgres, "acme"))
    table = json.dumps({"art30_events_table": f"audit.{PLAIN_BUILD}"})
    run_logged(home, project, SCRIPTS / "dbt", "build", "--vars", table)

    shutil.copytree(DAGS, home / "dags")
    transformed = {
        "type": "transform",
        "transformer_class": "qedro_airflow.ProcessingTransformer",
        "transport": file_transport(home / "transformed.jsonl"),
    }
    transport = {"type": "composite", "transports": [file_transport(home / "airflow.jsonl"), transformed]}
    dag_ids = [*layouts, DECLARED_DAG]
    driver = [sys.executable, ROOT / "tests" / "airflow" / "driver.py", home / "results.json", *dag_ids]
    run_logged(home, home, *driver, AIRFLOW__OPENLINEAGE__TRANSPORT=json.dumps(transport))
    for run in json.loads((home / "results.json").read_text())["runs"]:
        assert {task["state"] for task in run["tasks"].values()} == {"success"}, (run, home / "log")

    events = home / "events"
    for name in [PLAIN_BUILD, *dag_ids]:
        (events / name).mkdir(parents=True)
        rows = postgres.sql(f"select event_json from audit.{name} order by event_time", "acme")
        (events / name / "package.jsonl").write_text(rows + "\n")
    for dag_id in dag_ids:
        copy_events_of_dag(dag_id, home / "airflow.jsonl", events / dag_id)
    copy_events_of_dag(DECLARED_DAG, home / "transformed.jsonl", events / DECLARED_DAG)
    return events


def copy_events_of_dag(dag_id, path, folder):
    lines = path.read_text().splitlines(keepends=True)
    of_dag = [line for line in lines if json.loads(line)["job"]["name"].partition(".")[0] == dag_id]
    (folder / path.name).write_text("".join(of_dag))


def save_captures(destination):
    home = Path(tempfile.mkdtemp())
    with running_postgres() as postgres:
        events = run_everything(home, postgres)
    for path in events.glob("*/*.jsonl"):
        text = path.read_text().replace(str(home), "/srv/airflow")
        saved = destination / path.relative_to(events)
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(text.replace(str(ROOT), "/srv/qedro"))
    shutil.rmtree(home)


if __name__ == "__main__":
    save_captures(Path(sys.argv[1]))

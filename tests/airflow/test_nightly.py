"""The DAG that `qedro airflow init` writes, in real Airflow, for four nights. moto stands in for S3."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

import qedro_core as qedro
from tests.airflow.support import HERE, airflow_environment
from tests.support.command import shell
from tests.support.lineage import event
from tests.support.machine import SCRIPTS
from tests.support.manual import page
from tests.support.post import HOOK_SECRET, running_post

pytestmark = pytest.mark.xdist_group("nightly")

OFFICER, PASSWORD = "dpo@pond.example", "p@ss/w0rd-of-the-reader"
NIGHT = "qedro_nightly"


@contextmanager
def running_dags(home, environment, *steps):
    """Gives a call that waits until the driver has come to its next pause."""
    command = [sys.executable, HERE / "driver.py", home / "results.json", *steps]
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, env=environment, cwd=home, stdout=log, stderr=log) as driver,
    ):

        def until_the_pause():
            (home / "paused").unlink(missing_ok=True)
            deadline = time.monotonic() + 600
            while not (home / "paused").exists() and driver.poll() is None:
                assert time.monotonic() < deadline
                time.sleep(0.1)
            assert not driver.poll(), f"See {home / 'log'}"

        try:
            yield until_the_pause
        finally:
            driver.kill()


@pytest.fixture(scope="module")
def nights(tmp_path_factory, postgres, store):
    home, bucket = tmp_path_factory.mktemp("nightly"), store.new_bucket("privacy")
    shutil.copytree(HERE / "nightly_dags", home / "dags")
    postgres.sql("CREATE DATABASE club")
    postgres.needs_a_password("nightly", PASSWORD)
    now = json.dumps(event("fees", time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())))
    postgres.sql(
        "CREATE SCHEMA audit; CREATE TABLE audit.art30_events (event_json text); "
        f"INSERT INTO audit.art30_events VALUES ('{now}'); GRANT USAGE ON SCHEMA audit TO nightly; "
        "GRANT SELECT ON audit.art30_events TO nightly",
        "club",
    )
    environment, config = airflow_environment(home) | store.environment, bucket / "record/qedro.yaml"

    def init():
        options = f"--controller 'Pond Club' --officer {OFFICER} --database warehouse"
        command = f"airflow init {bucket / 'record'} {options} --events-table audit.art30_events"
        done = subprocess.run(
            [SCRIPTS / "qedro", *shlex.split(command)],
            env=environment,
            cwd=home,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    with running_post() as post:
        said = [init()]
        settings = dict(own.split("=", 1) for own in shlex.split((home / "qedro.env").read_text(), True))
        login = {"conn_type": "postgres", "host": postgres.host, "port": postgres.port, "schema": "club"}
        environment |= settings | post.environment
        environment["AIRFLOW_CONN_WAREHOUSE"] = json.dumps(login | {"login": "nightly", "password": PASSWORD})
        said.append(init())
        steps = ["club", NIGHT, "pause", "club_later", NIGHT, "pause", "club_later", NIGHT, "pause", NIGHT]
        with running_dags(home, environment, *steps) as until_the_pause:
            until_the_pause()
            heard = [post.collect()]
            owner = b"purposes: {newsletter: {owner: Members}}\nowners: {Members: $HOOK}\n"
            bucket.put("record/qedro.yaml", bucket.get("record/qedro.yaml") + owner)
            qedro.approve(config=config, by="Officer", entries="newsletter")
            for _ in range(2):
                until_the_pause()
                heard.append(post.collect())
            postgres.sql("DROP TABLE audit.art30_events", "club")
            until_the_pause()
            heard.append(post.collect())
    runs = json.loads((home / "results.json").read_text())["runs"]
    return SimpleNamespace(
        home=home,
        bucket=bucket,
        said=said,
        heard=heard,
        runs=[run for run in runs if run["dag"] == NIGHT],
        log=(home / "log").read_text(),
    )


def test_init_says_what_is_missing_until_nothing_is(nights):
    first, second = nights.said
    assert "\\" not in first
    missing = [line for line in first.splitlines() if line.startswith("- ")]
    assert len(missing) == 3
    for line, words in zip(
        missing, ("qedro.env", "connection 'warehouse'", "QEDRO_MAIL_SERVER"), strict=True
    ):
        assert words in line
    assert (first.count("wrote "), second.count("kept "), "Nothing is missing" in second) == (3, 3, True)


def test_the_dag_is_the_one_in_the_docs(nights):
    written = (nights.home / "dags" / f"{NIGHT}.py").read_text()
    assert written.replace("from airflow import", "from airflow.sdk import") in page("nightly")


def test_the_first_night_publishes_a_marked_record_and_sends_one_summary(nights):
    run = nights.runs[0]
    assert (run["state"], {task["state"] for task in run["tasks"].values()}) == ("success", {"success"})
    assert run["tasks"]["publish"]["returned"]["complete"]
    assert [(to, "first message" in own.text) for to, own in nights.heard[0].items()] == [(OFFICER, True)]
    record = json.loads(nights.bucket.get("record/documents/record.json"))
    assert {own["id"] for own in record["purposes"]} >= {"newsletter", "invoicing"}
    assert len(record["scope"]["surveys"]) == 1


def test_owner_and_officer_hear_of_health_data_that_night_and_not_the_next(nights):
    assert nights.heard[1].keys() == {OFFICER, "hook"}
    for own in nights.heard[1].values():
        assert re.search(r"'newsletter' was approved on .* \(data concerning health\)", own.text)
    assert nights.heard[2] == {}


def test_the_gate_fails_the_run_and_the_task_still_gives_what_it_found(nights):
    run = nights.runs[1]
    publish = run["tasks"]["publish"]
    assert (run["state"], publish["state"], run["tasks"]["notify"]["state"]) == (
        "failed",
        "failed",
        "success",
    )
    assert "approval-changed" in publish["error"]
    (stale,) = publish["returned"]["stale_approvals"]
    assert (stale["entry"], stale["state"], stale["owner"]) == ("newsletter", "changed", "Members")
    assert stale["changes"] == [{"field": "special_category", "value": "health", "change": "added"}]
    assert any(
        own["is_of_substance"] and "health" in own["message"] for own in publish["returned"]["differences"]
    )


def test_a_night_without_its_evidence_publishes_nothing_and_tells_the_officer(nights):
    states = {name: task["state"] for name, task in nights.runs[3]["tasks"].items()}
    assert (states["archive"], states["publish"], states["notify"]) == (
        "failed",
        "upstream_failed",
        "success",
    )
    assert [(to, "may be out of date" in own.text) for to, own in nights.heard[3].items()] == [
        (OFFICER, True)
    ]


def test_no_secret_reaches_the_store_or_the_log(nights):
    everything = nights.log.encode() + b"".join(map(nights.bucket.get, nights.bucket.names()))
    assert not re.search(f"w0rd-of|{HOOK_SECRET}".encode(), everything)
    assert not any(
        b"python_callable" in nights.bucket.get(key) for key in nights.bucket.names("record/events/")
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--events-table t", "needs --database"),
        ("--database db --events-table 'a b'", "must be a name"),
        ("--source postgresql://me:t0ken@host/db#t", "may hold a secret"),
        ("--officer https://hooks.example/t0ken", "put it into an environment variable"),
        ("--lang xx", "must be one of en"),
        ("", "set AIRFLOW_HOME, or give --dags"),
    ],
)
def test_init_writes_nothing_for_a_wrong_option(tmp_path, options, words):
    done = shell(
        f"env -u AIRFLOW_HOME qedro airflow init record {options}", tmp_path, {"HOME": str(tmp_path)}
    )
    assert (done.returncode, words in done.stderr, "t0ken" in done.stderr) == (2, True, False), done.stderr
    assert not list(tmp_path.iterdir())

"""How far a project's logs vouch for its runs, and what is said where they do not."""

import json
import re
import shutil
from datetime import datetime
from signal import SIGINT, SIGKILL

import pytest

import qedro_core
from tests.dbt.projects import SHOP, Project
from tests.dbt.records import activities, events, record, runs
from tests.support.machine import ROOT

ONCE = dict.fromkeys(SHOP, 1)
SEED = "seed.shop.vat_rates"
# Written from Fusion's source, with events of the package's first release. Fusion was not run.
FUSION_LOG = ROOT / "tests" / "data" / "captures" / "dbt-fusion" / "dbt.log"
WITHOUT = (
    "10:00:00.1 [debug] [MainThread]: done\n" * 5
    + f"{'=' * 30} 10:00:01.0 | without-the-package {'=' * 30}\n"
    + "10:00:02.0 [info ] [Thread-1  ]: 1 of 1 START sql table model a\n"
)


def log_of(project):
    return project.folder / "logs" / "dbt.log"


def test_json_text_and_rotated_logs_are_read(shop):
    shop.dbt("--log-format-file", "json", "seed")
    shop.dbt("--log-format-file", "text", "seed")
    shop.dbt("--log-file-max-bytes", "20000", "seed")
    shutil.rmtree(shop.folder / "target")
    assert (shop.folder / "logs" / "dbt.log.1").exists()
    for source in (shop.folder, shop.folder / "logs"):
        found = record(source)
        assert (runs(found), found["reasons"]) == (ONCE | {SEED: 4}, [])


def test_logs_that_lost_their_oldest_files_cover_only_a_later_window(dbt_server, tmp_path):
    files = {"models/a.sql": "{{ art30.declare('billing', 'contract') }} select 1"}
    project = Project.of(dbt_server, tmp_path / "shop", files)
    for _ in range(3):
        project.dbt("run")
    qedro_core.archive(project.folder, to=tmp_path / "in time")
    # Rotated by hand, since the number of dbt's files depends on the length of this machine's paths.
    _, _, rest = log_of(project).read_text().partition("art30: 2 events")
    log_of(project).write_text(rest[rest.index("Finished running") :])
    found = record(project.folder)
    (reason,) = found["reasons"]
    assert (runs(found), "rotated its logs" in reason) == ({"model.shop.a": 2}, True)
    assert not record(project.folder, since="2026-01-01")["complete"]
    assert record(project.folder, since=re.search(r"--since (\S+)", reason)[1])["complete"]
    for name, complete in (("in time", True), ("too late", False)):
        for _ in range(2):
            qedro_core.archive(project.folder, to=tmp_path / name)
            assert record(tmp_path / name)["complete"] == complete


def test_dbt_s_own_rotation_is_noticed(shop):
    shop.dbt("--log-file-max-bytes", "1500", "seed")
    found = record(shop.folder)
    assert (runs(found), "rotated its logs" in str(found["reasons"])) == ({SEED: 1}, True)


def test_logs_that_were_rotated_before_the_package_came_have_lost_no_event(shop):
    log_of(shop).write_text(
        f"the rest of a line\n10:00:00.0 [info ] [Thread-1  ]: 1 of 1 OK\n{WITHOUT}{log_of(shop).read_text()}"
    )
    assert record(shop.folder)["complete"]
    assert not record(shop.folder, since="2026-01-01")["complete"]


def test_a_log_that_is_missing_between_two_others_is_a_gap(shop):
    shutil.copy(log_of(shop), shop.folder / "logs" / "dbt.log.2")
    assert "dbt.log.1: this log is missing" in str(record(shop.folder)["reasons"])


def test_nodes_that_never_ran_are_named_wherever_the_manifest_is_known(shop, tmp_path):
    exported = tmp_path / "events.jsonl"
    exported.write_text("".join(json.dumps(event) + "\n" for event in events(shop.folder)))
    manifest = shutil.copy(shop.folder / "target" / "manifest.json", tmp_path)
    for sources in ([shop.folder], [shop.artifacts(tmp_path / "saved")], [exported, manifest]):
        found = record(*sources)
        assert (found["scope"]["nodes_not_run"], found["complete"]) == (["model.shop.winback"], True)
    qedro_core.archive([exported, manifest], to=tmp_path / "archive")
    assert record(tmp_path / "archive")["complete"]
    shop.dbt("seed")
    found = record(shop.folder, since=events(shop.folder)[-2]["eventTime"])
    assert set(found["scope"]["nodes_not_run"]) == {*SHOP, "model.shop.winback"} - {SEED}


def test_the_scope_says_how_far_back_the_logs_reach(shop):
    log_of(shop).unlink()
    shop.dbt("--log-level-file", "info", "--no-write-json", "seed")
    (shop.folder / "target" / "run_results.json").unlink()
    found = record(shop.folder)
    assert (runs(found), found["complete"]) == ({SEED: 1}, True)
    assert f"1 dbt invocation, reaching back to {events(shop.folder)[0]['eventTime'][:19]}" in str(found)


def test_an_invocation_that_left_no_events_is_a_gap(shop):
    shop.dbt("--log-level-file", "info", "seed")
    assert record(shop.folder)["complete"]
    shop.dbt("seed")
    found = record(shop.folder)
    assert (runs(found), found["complete"]) == (ONCE | {SEED: 2}, False)
    (since,) = set(re.findall(r"--since (\S+) leaves it out", str(found["reasons"])))
    later = record(shop.folder, since=datetime.fromisoformat(since))
    assert (runs(later), later["complete"]) == ({SEED: 1}, True)


@pytest.mark.parametrize(("signal", "status"), [(SIGKILL, -SIGKILL), (SIGINT, 2)], ids=["killed", "ctrl-c"])
def test_an_interrupted_run_withholds_the_mark(shop, signal, status):
    stop = f"os.kill(os.getpid(), {signal}) or time.sleep(0.5)"
    shop.write({"models/billing/stop.py": f"import os, time\ndef model(dbt, session):\n    return {stop}"})
    shop.dbt("build", "--select", "stop", status=status)
    found = record(shop.folder)
    assert (runs(found), found["complete"]) == (ONCE, False)
    assert "its end is missing: it was interrupted" in str(found["reasons"])


def test_at_the_level_info_an_earlier_invocation_is_a_gap(shop):
    log_of(shop).unlink()
    for _ in range(2):
        shop.dbt("--log-level-file", "info", "seed")
    assert "above the file log level debug" in str(record(shop.folder)["reasons"])


def test_events_that_dbt_blanked_are_not_believed(dbt_server, tmp_path):
    files = {"models/a.sql": "{{ art30.declare('billing', 'contract') }} select 1"}
    project = Project.of(dbt_server, tmp_path, files)
    project.dbt("run", DBT_ENV_SECRET_PATH="shop.duckdb")
    assert record(project.folder)["complete"]
    project.dbt("run", DBT_ENV_SECRET_PATH="shop.duckdb", DBT_ART30_NAMESPACE="warehouse")
    found = record(project.folder)
    assert activities(found, "")["model.shop.a"][3] == ["warehouse/shop.analytics.a"]
    assert not found["complete"]
    assert "DBT_ENV_SECRET" in str(found)


def test_a_damaged_event_is_reported_with_its_line(shop):
    shutil.rmtree(shop.folder / "target")
    lines = log_of(shop).read_text().splitlines()
    number = next(number for number, line in enumerate(lines, 1) if line.startswith('{"producer"'))
    lines[number - 1] = lines[number - 1][:300]
    log_of(shop).write_text("\n".join(lines))
    found = record(shop.folder)
    assert not found["complete"]
    assert f"dbt.log:{number}" in str(found)


def test_a_log_that_ends_among_the_events_is_a_gap(shop):
    shutil.rmtree(shop.folder / "target")
    text = log_of(shop).read_text()
    log_of(shop).write_text(text[: text.rindex('\n{"producer"')])
    found = record(shop.folder)
    assert (runs(found), found["complete"]) == (ONCE, False)
    assert "not all its events are here" in str(found)


def test_logs_that_cannot_be_listed_withhold_the_mark(shop):
    shutil.rmtree(shop.folder / "logs")
    (shop.folder / "logs").touch()
    found = record(shop.folder)
    assert (runs(found), found["complete"]) == (ONCE, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_downloaded_log_is_a_source(built_shop, tmp_path, encoding):
    (tmp_path / "dbt.log").write_text(log_of(built_shop).read_text(), encoding, newline="\r\n")
    assert events(tmp_path / "dbt.log") == events(built_shop.folder)


def test_chosen_folders_are_followed(shop, monkeypatch):
    (shop.folder / "logs").rename(shop.folder / "var")
    (shop.folder / "target").rename(shop.folder / "out")
    assert "no dbt build is recorded here" in str(record(shop.folder))
    with monkeypatch.context() as patch:
        patch.setenv("DBT_LOG_PATH", "var")
        assert runs(record(shop.folder)) == ONCE
    shop.write({"dbt_project.yml": "target-path: \"{{ env_var('NO_SUCH_NAME', 'out') }}\""})
    assert runs(record(shop.folder)) == ONCE


def test_a_walk_hands_a_project_to_the_dbt_source_alone(shop):
    shop.write({"analyses/broken.json": '{"eventTime": '})
    found = record(shop.folder.parent)
    assert (runs(found), found["complete"]) == (ONCE, True)


def test_the_log_of_dbt_fusion_is_read():
    found = record(FUSION_LOG)
    assert activities(found, "")["model.shop.a"][:2] == ("crm", "contract")
    assert (runs(found), found["reasons"]) == ({"model.shop.a": 1}, [])


@pytest.mark.parametrize(
    ("message", "complete"), [("Started model analytics.a", False), ("Started parsing", True)]
)
def test_a_fusion_invocation_that_started_a_node_and_left_no_events_is_a_gap(tmp_path, message, complete):
    separator = f"{'=' * 20} 2026-12-25T11:00:00.000000Z | cut-short {'=' * 20}"
    log = f"{FUSION_LOG.read_text()}\n{separator}\n11:00:01.000000 [info ]: {message}\n"
    (tmp_path / "dbt.log").write_text(log)
    found = record(tmp_path / "dbt.log")
    assert found["complete"] == complete
    assert ("dbt invocation cut-short ran nodes" in str(found)) != complete


@pytest.mark.parametrize("name", ["dbt.log", "table.jsonl"])
def test_what_the_package_of_0_3_0_stored_still_shows_its_killed_run(name):
    found = record(ROOT / "tests" / "data" / "saved" / "dbt-package-0.3.0" / name)
    assert runs(found) == {"model.shop.invoices": 2, "model.shop.people": 2}
    assert ["its end is missing" in reason for reason in found["reasons"]] == [True]

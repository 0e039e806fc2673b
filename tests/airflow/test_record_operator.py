import io
import json
from pathlib import Path

import openpyxl
import pytest

from tests.airflow.support import activities, of_job
from tests.emit.support import pair

pytestmark = pytest.mark.xdist_group("airflow")


@pytest.fixture
def tasks(ran):
    return ran.runs("publishing")[0]


def written(ran, task_id):
    return json.loads((ran.home / "out" / f"{task_id}.json").read_text())


def test_the_nightly_record_earns_the_mark_on_both_nights(ran):
    nights = [run["write_record"]["returned"] for run in ran.runs("nightly_record")]
    assert [(night["complete"], night["reasons"]) for night in nights] == [(True, [])] * 2
    assert [night["lost_evidence"] for night in nights] == [None, []]
    assert json.loads((ran.home / "records/latest.json").read_text())["complete"]
    for night in nights:
        workbook, latest = night["paths"]
        assert latest == f"{ran.home}/records/latest.json"
        assert len(openpyxl.load_workbook(workbook).sheetnames) > 1
    assert "The record earns the mark" in ran.log


def test_the_officer_finds_the_record_and_the_workbooks_in_one_folder(ran):
    shared = ran.home / "dags" / "privacy"
    written = ran.runs("nightly_record")[-1]["publish_for_the_officer"]["returned"]["questions"]
    assert {Path(path).name[11:] for path in written} >= {"questions-crm-team.xlsx", "questions-hr-team.xlsx"}
    assert {Path(path).parent for path in written} == {shared / "questions"}
    page = (shared / "record.html").read_text()
    assert "Paying salaries" in page
    assert "a locked cabinet" in page


def test_the_view_by_purpose_with_cache_and_workers(ran, tasks):
    assert tasks["by_purpose"]["returned"] == {
        "complete": True,
        "reasons": [],
        "paths": [f"{ran.home}/out/by_purpose.json"],
        "stale_approvals": [],
    }
    assert {"newsletter", "audit"} < {entry["purpose"] for entry in written(ran, "by_purpose")["purposes"]}
    assert any((ran.home / "cache").rglob("*"))


def test_the_copy_for_the_authority_from_a_register(ran):
    text = (ran.home / "out/authority.md").read_text().replace("\\", "")
    assert all(
        words in text for words in ("Verzeichnis von", "Videoüberwachung", "31.03.2026", "Quillfern SAS")
    )


def test_its_own_pair_can_be_overridden(ran):
    event = of_job(ran.events, "publishing.by_purpose")[0]
    assert pair(event) == {"purpose": "audit", "legal_basis": "legal-obligation"}


def test_a_templated_until_gives_a_past_record_and_no_mark_is_no_failure(ran, tasks):
    assert (tasks["past"]["state"], tasks["past"]["returned"]["complete"]) == ("success", False)
    assert tasks["past"]["returned"]["reasons"] == written(ran, "past")["reasons"] != []
    window = written(ran, "past")["scope"]["window"]
    assert window["until"].startswith("2020-01-01")
    assert window["since"].startswith("2019-12-2")


def test_a_source_that_has_gone_quiet_withholds_the_mark_without_any_window(ran):
    assert [own["code"] for own in written(ran, "quiet")["findings"] if own["withholds"]] == ["quiet-source"]


def test_address_and_token_come_from_the_connection(ran):
    assert list(activities(written(ran, "from_api"))) == ["invoice"]
    assert ran.tokens == {"Bearer the-api-token"}
    assert "the-api-token" not in ran.log + json.dumps([ran.events, written(ran, "from_api")])


def test_it_writes_to_object_stores(ran, tasks):
    assert tasks["to_stores"]["returned"]["paths"][0] == "s3://records/publishing.xlsx"
    assert openpyxl.load_workbook(io.BytesIO(ran.bucket["publishing.xlsx"])).sheetnames
    assert "pick" in (ran.home / "out/path.md").read_text()


def test_lost_evidence_is_reported_against_the_record_that_it_replaces(ran, tasks):
    assert tasks["first_night"]["returned"]["lost_evidence"] is None
    lost = tasks["second_night"]["returned"]["lost_evidence"]
    assert lost
    assert all(f"Evidence lost: {message}" in ran.log for message in lost)
    assert all("shop/invoice" in message or "lost its mark" in message for message in lost)
    assert activities(json.loads(ran.bucket["latest.json"]))["invoice"]["runs"] == 2


def test_the_gates_are_those_of_the_command_line(ran, tasks):
    states = {name: tasks[name]["state"] for name in ("allowed", "known", "failing_on", "over_the_baseline")}
    assert states == {
        "allowed": "success",
        "known": "success",
        "failing_on": "failed",
        "over_the_baseline": "failed",
    }
    assert "gate closed. quiet-source: " in tasks["failing_on"]["error"]
    assert "never overwritten" in tasks["over_the_baseline"]["error"]


def test_strict_fails_after_writing_and_does_not_retry(ran, tasks):
    assert (tasks["strict"]["state"], tasks["strict"]["tries"]) == ("failed", 1)
    assert written(ran, "strict")["reasons"][0] in tasks["strict"]["error"]
    assert "The record was not compared with" in ran.log


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ("wrong_suffix", ".doc"),
        ("no_source", "nowhere"),
        ("no_bucket", "cannot write s3://missing/record.json"),
        ("database_connection", "'warehouse' is of type 'postgres', not 'qedro'"),
        ("other_address", "not at the address of the connection 'marquez'"),
    ],
)
def test_a_wrong_argument_fails_its_own_task_and_writes_nothing(ran, tasks, task, words):
    assert (tasks[task]["state"], tasks[task]["tries"]) == ("failed", 1)
    assert words in tasks[task]["error"]
    assert not any((ran.home / "out" / name).exists() for name in (f"{task}.json", "early.json"))

"""Holes that once kept the mark. Each folder's expected.md has the story."""

import gzip
import shutil
from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.cases import case_fixture, copies, open_codes
from tests.support.command import shell
from tests.support.lineage import as_text, codes, with_answers

case = case_fixture("gaps")


def add_to_config(text):
    with open("qedro.yaml", "a") as config:
        config.write(text)


def answered(source, dataset):
    """The codes of the doubts, each of which must withhold the mark until its printed line is there."""
    reach = qedro.erasure(source, dataset=dataset)
    add_to_config(with_answers(reach))
    after = qedro.erasure(source, dataset=dataset)
    assert (reach.complete, after.complete, len(after.scope.checked)) == (False, True, len(reach.reasons))
    return codes(reach)


def test_lost_worker():
    (finding,) = qedro.ropa("events.jsonl").findings
    assert (finding.code, finding.subject, finding.withholds) == (
        "no-task-events",
        "pond/night.send_to_agency",
        True,
    )
    add_to_config("jobs: {night.send_to_agency: {out_of_scope: It only pings a URL.}}")
    record = qedro.ropa("events.jsonl")
    assert (record.complete, record.scope.out_of_scope[0].name) == (True, "pond/night.send_to_agency")


def test_opaque_sql():
    view = qedro.ropa("events.jsonl", view="purposes")
    assert (view.complete, codes(view, withholds=False)) == (True, ["extraction-failed"])
    assert "unknown-datasets" in open_codes(view)
    assert "extraction-failed" in codes(qedro.erasure("events.jsonl", dataset="club.members"))
    for asked in ({"datasets": "club.members"}, {"subject": "customer"}):
        assert "pond/night.copy_block" in as_text(qedro.lookup("events.jsonl", **asked))
    add_to_config("jobs: {night.copy_block: {reads: club.members, writes: club.spare}}")
    reach = qedro.erasure("events.jsonl", dataset="club.members")
    assert (copies(reach)["club.spare"], "extraction-failed" in codes(reach)) == (False, False)
    assert "unknown-datasets" not in open_codes(qedro.ropa("events.jsonl", view="purposes"))
    assert "club.spare (declared)" in as_text(qedro.ropa("events.jsonl"))


def test_stale_source():
    assert codes(qedro.ropa("events.jsonl", days=30, until="2026-07-29")) == ["quiet-source"]
    assert qedro.ropa("events.jsonl").complete
    add_to_config("quiet_after: 5 weeks")
    assert qedro.ropa("events.jsonl", days=30, until="2026-07-29").complete


def test_gate_fail_on_changed_with_wrong_folder():
    Path("Returned 2026").rename("returned")
    assert shell("qedro ropa lineage --fail-on approval-changed", ".").returncode == 3
    Path("returned").rename("Returned 2026")
    for command in (
        "ropa --fail-on approval-changed",
        "seal --out s.zip",
        "ask --out q",
        "approve --all --by Officer",
    ):
        done = shell(f"qedro {command} lineage", ".")
        assert (done.returncode, "reviews returned" in done.stderr) == (2, True)
    assert qedro.events("lineage").complete
    assert "reviews returned" in as_text(qedro.lookup("lineage", subject="customer")).splitlines()[2]


def test_broken_config_diff():
    for command in ("diff vvt.csv record.json --exit-code", "events lineage"):
        done = shell(f"qedro {command}", ".")
        assert (done.returncode, "qedro.yaml:9" in done.stderr) == (2, True)
    assert "qedro.yaml:9" in qedro.lookup("lineage", subject="customer").unreadable[0]


def test_dev_runs_environment():
    assert "wh/scores" in [copy.dataset for copy in qedro.lookup("lineage", datasets="wh/people").datasets]
    assert "wh/scores" in [place.dataset for place in qedro.lookup("lineage", subject="customer").datasets]


def test_mark_nan():
    assert codes(qedro.ropa("lineage")) == ["not-declared"]


def test_mark_true():
    assert codes(qedro.ropa("lineage")) == ["not-declared"]


def test_vocabulary_without_extends():
    assert codes(qedro.ropa("lineage", view="purposes")) == ["unrecognised-value"]


def test_erasure_external_drop():
    assert copies(qedro.erasure("lineage", dataset="wh/people")) == {"hive://meta/crm.copy": False}
    assert answered("lineage", "wh/people") == ["files-may-remain"]


def test_erasure_reloaded_since():
    assert answered("lineage", "wh/people") == ["reloaded-since"]


def test_erasure_spark_merge():
    assert answered("lineage", "wh/people") == ["overwrite-may-be-partial"]


def test_erasure_start_unseen():
    assert copies(qedro.erasure("lineage", dataset="wh/people")) == {"wh/mart": False}
    assert answered("lineage", "wh/people") == ["start-unseen"]


def test_erasure_tagged_appends_to_log():
    reach = qedro.erasure("lineage", dataset="wh/people")
    assert ("no-erasure" in codes(reach), codes(reach, withholds=False)) == (True, ["erasure-tag-unclear"])
    events = Path("lineage/events.ndjson")
    events.write_text(events.read_text().replace('"true"', '"people"'))
    reach = qedro.erasure("lineage", dataset="wh/people")
    assert (reach.erasure.kind, copies(reach), codes(reach)) == (
        "tagged",
        {"wh/change_log": False},
        ["not-reached"],
    )


@pytest.mark.parametrize(("key", "left"), [("distinct_from", []), ("same_as", ["not-reached"])])
def test_erasure_replica_host(key, left):
    people = "postgres://db:5432/shop.crm.people"
    assert codes(qedro.erasure("lineage", dataset=people)) == ["possible-twin"]
    add_to_config(f'namespaces: {{"postgres://db-replica:5432": {{{key}: "postgres://db:5432"}}}}')
    assert codes(qedro.erasure("lineage", dataset=people)) == left


@pytest.mark.parametrize("order", [1, -1])
def test_athena_glue(order):
    people = "awsdatacatalog.crm.people"
    assert codes(qedro.erasure("events.jsonl", dataset=people)) == ["possible-twin"]
    other, main = ["arn:aws:glue:eu-west-1:111122223333", "awsathena://athena.eu-west-1.amazonaws.com"][
        ::order
    ]
    add_to_config(f'namespaces: {{"{other}": {{same_as: "{main}"}}}}')
    assert (
        copies(qedro.erasure("events.jsonl", dataset=people))["s3://quillfern-exports/people_dump"] is False
    )


def test_redshift_quoted_case():
    assert sorted(copies(qedro.erasure("events.jsonl", dataset="shop.crm.people")).values()) == [False, True]


def test_column_lineage_short_name():
    reach = qedro.erasure("events.jsonl", dataset="shop.crm.members")
    assert (reach.complete, reach.findings, qedro.ropa("events.jsonl").findings) == (True, (), ())


def test_sqlmesh_names():
    record = qedro.ropa("events.jsonl")
    assert "possible-twin" in codes(record, withholds=False)
    assert all(words in record.reasons[0] for words in ("JOB__PURPOSE", "JOB__LEGAL_BASIS", "whole process"))


def test_duckdb_memory_joined():
    view = qedro.ropa("lineage", view="purposes")
    with_health = [
        entry.id for entry in view.purposes if any(label.value == "health" for label in entry.classification)
    ]
    assert (len(with_health), "catalogue" in with_health, view.findings) == (1, False, ())
    assert "wh/feed" in copies(qedro.erasure("lineage", dataset="wh/products"))


def test_provenance_old_unsigned_append():
    chain = qedro.provenance("lineage", dataset="wh/orders")
    assert [(finding.code, finding.subject) for finding in chain.findings] == [
        ("unproduced", "wh/unknown_upload"),
        ("unsigned", "wh/orders"),
    ]
    assert codes(qedro.provenance("lineage", dataset="wh/orders", since="2026-07-02")) == codes(chain)


def test_archive_exit_0():
    done = shell("qedro archive lineage --to archive", ".")
    assert (done.returncode, "cut short" in done.stderr) == (3, True)


def test_archive_keeps_conf_as_tag_and_partition():
    qedro.archive("lineage", to="archive")
    kept = b"".join(gzip.decompress(path.read_bytes()) for path in Path("archive").rglob("*.gz"))
    assert [word for word in (b"requested_for", b"ben@", b"carla@", b"etl") if word in kept] == [b"etl"]


def test_archive_oldest_days_lost():
    qedro.archive("lineage", to="archive")
    shutil.rmtree("archive/2026-07-01")
    assert "unread-file" in codes(qedro.ropa("archive"))
    assert qedro.archive("lineage", to="archive").problems == ()
    assert qedro.ropa("archive").activities == qedro.ropa("lineage").activities

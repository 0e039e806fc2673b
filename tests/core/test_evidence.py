"""Reading once, and keeping a report's content apart from how it was read."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

import qedro_core as qedro
from qedro_core.reports.account import without_account
from tests.support.lineage import as_json, codes, event, lines

REPORTS = {
    "events": {},
    "ropa": {"view": "purposes", "since": "2026-07-20"},
    "quality": {"until": "2026-07-10"},
    "provenance": {"dataset": "dunning_cases"},
    "erasure": {"dataset": "crm_raw.contacts", "since": "2026-07-21"},
}


def test_every_report_takes_evidence_in_place_of_its_sources(demo):
    expected = {name: getattr(qedro, name)("lineage", **options) for name, options in REPORTS.items()}
    evidence = qedro.read("lineage")
    shutil.rmtree("lineage")
    for _ in range(2):
        assert {
            name: getattr(qedro, name)(evidence, **options) for name, options in REPORTS.items()
        } == expected
    assert "acme.crm" in qedro.init(evidence, out="first.yaml").read_text()


def test_a_config_among_the_events_is_passed_over_either_way(estate):
    estate.write("lineage/events.ndjson", lines([event()]))
    config = estate.write("lineage/qedro.json", '{"controller": "Quillfern"}')
    assert qedro.ropa(qedro.read("lineage"), config=config) == qedro.ropa("lineage", config=config)


def test_a_report_from_evidence_never_replaces_its_source(estate, monkeypatch):
    source = estate.write("lineage/events.json", lines([event()]))
    evidence = qedro.read("lineage")
    monkeypatch.chdir(estate.folder.parent)
    with pytest.raises(qedro.UsageError, match="never overwritten"):
        qedro.write(qedro.events(evidence), source)


def test_evidence_is_refused_where_it_would_be_misread(demo):
    evidence = qedro.read("lineage")
    with pytest.raises(qedro.UsageError, match="read already"):
        qedro.ropa(evidence, reading=qedro.Reading(max_events=1))
    with pytest.raises(qedro.UsageError, match="list of sources"):
        qedro.ropa([evidence, "lineage-declared"])


def test_the_content_is_the_same_however_the_events_were_stored(demo):
    Path("lineage/broken.ndjson").write_text('{"eventTime": \n')
    Path("all.ndjson").write_text(
        "".join(path.read_text() for path in sorted(Path("lineage").iterdir(), reverse=True))
    )
    in_files, in_one = (
        as_json(qedro.ropa("lineage")),
        as_json(qedro.ropa("all.ndjson", reading=qedro.Reading(cache="cache"))),
    )
    assert in_files != in_one
    assert without_account(in_files) == without_account(in_one)
    assert without_account(in_files)["reading_findings"] == ["unusable-record"]
    assert without_account(in_files) != without_account(as_json(qedro.ropa("lineage-declared")))


def test_a_source_is_not_mistaken_for_the_domain_of_its_name(demo):
    Path("marketing").mkdir()
    Path("qedro.yaml").write_text("{controller: X, domains: [marketing]}")
    view = qedro.ropa(["lineage-declared", "marketing"], view="deployer")
    assert (view.complete, codes(view)) == (False, ["empty-source"])
    assert (view.findings[0].subject_kind, view.findings[0].parameters) == ("source", {"source": "marketing"})


def test_an_open_item_knows_its_entry_and_its_field(estate):
    (entry,) = estate.ropa(event(), view="purposes").purposes
    assert {item.entry for item in entry.open_items} == {entry.id} == {"invoicing"}
    assert {item.code: item.field for item in entry.open_items}["no-subjects"] == "subject_type"


def test_diff_pairs_jobs_that_print_alike_by_their_ids(estate):
    first, second = event("a/b/c", pair=("ads", "consent")), event("a/c")
    second["job"]["name"] = "b/c"
    both, only_second = estate.ropa(first, second), estate.ropa(first)
    assert len({activity.id for activity in both.activities}) == 2
    assert [difference.code for difference in qedro.diff(both, only_second).findings] == ["removed"]


def test_events_in_memory_may_hold_times_and_must_come_as_a_list():
    sent = event() | {"eventTime": datetime(2026, 3, 1, tzinfo=UTC)}
    assert qedro.events(qedro.evidence_of([sent])).scope.events == 1
    for wrong in (sent, "events.ndjson", None, [sent | {"producer": object()}]):
        with pytest.raises(qedro.UsageError):
            qedro.evidence_of(wrong)

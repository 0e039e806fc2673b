"""Small inputs that tools of this kind get wrong. Each folder's expected.md says what must come out."""

import json
from pathlib import Path

import openpyxl

import qedro_core as qedro
from tests.support.cases import case_fixture
from tests.support.command import shell
from tests.support.lineage import as_text, codes

BASKETS, TOTALS = (f"postgres://db.example.org:5432/shop.{name}" for name in ("raw.baskets", "mart.totals"))


case = case_fixture()


def producer(dataset=TOTALS, **arguments):
    return qedro.provenance("lineage", dataset=dataset, **arguments).steps[0].production


def test_api_short_page():
    done = shell("python mock.py qedro ropa --format json", ".")
    record = json.loads(done.stdout)
    assert (record["scope"]["events"], len(record["activities"]), record["complete"]) == (3, 2, False)
    assert not record["scope"]["problems"]


def test_api_token_follows_redirect():
    done = shell("python mock.py qedro ropa", ".", {"QEDRO_API_TOKEN": "made-up-token"})
    assert done.returncode == 1
    assert "redirects to another origin, http://" in done.stderr
    assert "made-up-token" not in done.stdout + done.stderr


def test_config_entries_dropped():
    config = Path("qedro.yaml")
    repairs = [
        (
            "qedro.yaml:10: 'qf.de/*' is repeated (first on line 8)",
            '  "qf.de/*":\n    security',
            "    security",
        ),
        ("qedro.yaml:3: 'contact' must be text", "contact:\n    email:", "\n  contact:"),
        (
            "qedro.yaml:6: unknown key 'domain' in the document. Did you mean 'domains'?",
            "domain: [loyalty]",
            "",
        ),
    ]
    for message, wrong, right in repairs:
        done = shell("qedro ropa lineage", ".")
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
        config.write_text(config.read_text().replace(wrong, right))
    record = qedro.ropa("lineage")
    assert (record.scope.domains_silent, record.complete) == (("no",), False)


def test_erasure_since_hides_copy():
    reach = qedro.erasure("lineage", dataset="contacts", since="2026-03-09")
    assert {copy.dataset: copy.state for copy in reach.descendants} == {
        "wh/partner_dump": "untouched",
        "wh/profiles": "in-doubt",
    }
    assert codes(reach) == ["erasure-began-earlier", "not-reached", "start-unseen"]


def test_facet_deleted():
    record = qedro.ropa("lineage")
    assert str(record.activities[0].declarations[0].ended.date()) == "2026-03-20"
    assert codes(record) == ["undeclared-runs"]
    assert "ended 2026-03-20" in as_text(record)


def test_failed_write_destroys_record():
    shell("qedro ropa lineage --out r.json", ".")
    before, files = Path("r.json").read_bytes(), set(Path().iterdir())
    done = shell("ulimit -f 1; qedro ropa lineage --out r.json", ".")
    assert (done.returncode, done.stderr) == (1, "qedro: error: cannot write r.json: File too large\n")
    assert (Path("r.json").read_bytes(), set(Path().iterdir())) == (before, files)


def test_inputs_only_on_start():
    (activity,) = qedro.ropa("lineage").activities
    assert (activity.runs, activity.reads, activity.writes, activity.evidenced) == (
        1,
        (BASKETS,),
        (TOTALS,),
        True,
    )
    assert (producer().reads, producer().code.commit[:4]) == ((BASKETS,), "aaaa")


def test_job_event_without_run():
    record = qedro.ropa("lineage")
    (activity,) = record.activities
    assert (activity.runs, activity.writes, activity.evidenced) == (0, (TOTALS,), False)
    assert "never-ran" in codes(record)
    chain = qedro.provenance("lineage", dataset=TOTALS)
    assert (chain.complete, chain.steps[0].production) == (False, None)


def test_job_name_per_run():
    assert len(qedro.ropa("lineage").activities) == 3
    assert producer().code.commit[:4] == "cccc"
    Path("qedro.yaml").write_text('jobs: {"sum_baskets_2*": {merge_as: orchard.shop/sum_baskets}}')
    assert [(activity.job, activity.runs) for activity in qedro.ropa("lineage").activities] == [
        ("orchard.shop/sum_baskets", 3)
    ]
    assert producer().job == "orchard.shop/sum_baskets"


def test_malformed_parts_dropped():
    record = qedro.ropa("lineage")
    values = {label.value for label in record.activities[0].classification}
    assert values == {"contact", "health", "genetic", "30"}
    assert record.activities[0].reads == ("patients", "wh/orders")
    assert record.reasons[0].startswith("lineage/events.ndjson:1: a dataset has no namespace")


def test_naive_times_crash():
    assert qedro.ropa("lineage").scope.times_assumed_utc == 1
    done = shell(
        "qedro ropa lineage/aware.ndjson --since 2026-01-01 --out a.json && qedro diff a.json a.json", "."
    )
    assert (done.returncode, "No difference." in done.stdout) == (0, True)


def test_null_facet_values():
    assert qedro.events("lineage").complete
    assert (producer().outcome, producer().reads, producer().code.commit[:4]) == (
        "completed",
        (BASKETS,),
        "aaaa",
    )


def test_ordinary_json_refused():
    assert shell("qedro events lineage", ".").stdout.startswith("7 events · 1 job · 2 datasets · 6 files ∎\n")


def test_oversized_plan_facet():
    before, path = qedro.ropa("lineage"), Path("lineage/events.jsonl")
    events = [json.loads(line) for line in path.read_text().splitlines()]
    events[-1]["run"]["facets"]["spark.logicalPlan"] = {"plan": [{"class": "Project", "of": [1]}] * 720_000}
    path.write_text("".join(json.dumps(event) + "\n" for event in events))
    assert path.stat().st_size > 23e6
    assert qedro.ropa("lineage") == before
    assert [(activity.runs, activity.reads, activity.writes) for activity in before.activities] == [
        (1, (BASKETS,), (TOTALS,))
    ]


def test_provenance_inputs_on_start():
    chain = qedro.provenance("lineage", dataset="report")
    assert [step.production.signed for step in chain.steps] == [True, False]
    assert "unsigned" in codes(chain)


def test_provenance_picks_failed_run():
    chain = qedro.provenance("lineage", dataset="report")
    (step,) = chain.steps
    assert (step.production.code.commit[:4], step.production.signed, chain.complete) == ("aaaa", False, False)
    assert [run.outcome for run in step.partial_writes] == ["failed"]


def test_purpose_changed_mid_window():
    before = qedro.ropa("lineage")
    Path("lineage/a.ndjson").rename("lineage/c.ndjson")
    assert qedro.ropa("lineage") == before
    assert [pair.runs for pair in before.activities[0].declarations] == [1, 1]
    assert (before.complete, codes(before, withholds=False)) == (True, ["purpose-changed"])


def test_quality_counts_events_as_runs():
    (check,) = qedro.quality("lineage").datasets[0].expectations
    assert (check.runs, check.failures) == (1, 1)


def test_repeated_start_and_complete():
    record = qedro.ropa("lineage")
    (activity,) = record.activities
    assert (record.scope.events, activity.runs, activity.first_seen.hour) == (6, 1, 9)
    assert activity.latest_run.outcome == "completed"
    assert [(check.runs, check.failures) for check in qedro.quality("lineage").datasets[0].expectations] == [
        (1, 1)
    ]


def test_running_after_fail():
    (activity,) = qedro.ropa("lineage").activities
    assert (activity.runs, activity.runs_failed) == (1, 1)
    step = qedro.provenance("lineage", dataset=TOTALS).steps[0]
    assert [(run.outcome, run.when.minute) for run in step.partial_writes] == [("failed", 5)]
    assert step.production.outcome == "failed"


def test_static_lineage_refused():
    record = qedro.ropa("lineage")
    assert record.scope.never_run == ("qf.billing/static-export",)
    assert [(label.value, label.reads) for label in record.activities[0].classification] == [
        ("health", ("wh/orders",))
    ]
    assert codes(record) == ["never-ran"]


def test_test_without_dataset():
    report = qedro.quality("lineage")
    checks = [*report.datasets[0].expectations, *report.without_dataset[0].expectations]
    assert [(check.assertion, check.failures, check.skipped) for check in checks] == [
        ("unique", 0, 0),
        ("ledger_matches_till", 1, 0),
        ("till_is_fresh", 0, 1),
    ]
    assert "1 failed at least once" in as_text(report)


def test_until_date_drops_last_day():
    record = qedro.ropa("lineage", since="2026-03-01", until="2026-03-31")
    assert (len(record.activities), record.complete) == (2, False)


def test_workbook_cell_text():
    for folder, wanted in (("formula", "=1+1"), ("control", r"invoicing\x0b(EU)")):
        qedro.write(qedro.ropa(f"lineage/{folder}"), "a.xlsx")
        cells = [cell for sheet in openpyxl.load_workbook("a.xlsx") for row in sheet for cell in row]
        assert {cell.data_type for cell in cells if cell.value == wanted} == {"s"}


def test_zone_name_in_timestamp():
    assert qedro.ropa("lineage").activities[0].last_seen.isoformat() == "2026-03-02T09:00:00.250000+00:00"
    assert producer().code.commit[:4] == "bbbb"
    assert qedro.ropa("lineage", since="2026-03-02").activities[0].runs == 1
    assert not qedro.ropa("lineage", since="2026-04-01").activities

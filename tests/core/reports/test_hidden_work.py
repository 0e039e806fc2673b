"""Work that took place, or may have, and that must not vanish from a report with the mark."""

import base64
import gzip
import json
from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.lineage import (
    COMMIT,
    CONTROLLER,
    SIGNED,
    at,
    changed,
    codes,
    dag_run,
    data,
    event,
    job_type,
    lines,
    parent,
    run,
    tags,
    with_answers,
)

GOOD = run("sync", 240, 241, reads=["people"], writes=["audience"])
STREAM = job_type("JOB", "STREAMING")
UNKNOWN = {"extractionError": {"totalTasks": 1, "failedTasks": 1}}
ERASES = tags(erasure="people")
ERASE = run("erase", 25, 26, writes=["people"], facets=ERASES)
SOURCE = "datasets: {wh/raw: {source: true}}\n"


def build(when, table="people"):
    return run("build", when, when + 1, reads=[table], writes=[changed("audience")])


def erasure(estate, *events):
    return codes(estate.erasure(build(0), *events, dataset="people", since=at(24)))


def task(name, started, outcome="COMPLETE", writes=("people",)):
    return run(
        f"gdpr.{name}",
        started,
        started + 1,
        outcome,
        writes=writes,
        facets=ERASES,
        run_facets=parent("d", "gdpr"),
    )


@pytest.mark.parametrize(
    ("delete", "expected"),
    [
        ([task("delete", 27)], []),
        ([task("delete", 27, "FAIL"), task("delete", 28.5)], []),
        ([task("delete", 27, "FAIL")], ["erasure-asserted"]),
        ([task("delete", 27, "FAIL", writes=())], ["erasure-asserted"]),
        ([task("delete", 27, None)], ["erasure-asserted"]),
        ([task("delete", 27, None, writes=())], ["erasure-asserted"]),
        ([task("delete", 32)], ["not-reached"]),
    ],
)
def test_tasks_under_one_tag_are_one_deletion(estate, delete, expected):
    assert erasure(estate, task("flag", 25), *delete, build(30)) == expected


def test_of_tasks_under_one_tag_only_the_last_clears_a_copy(estate):
    both = tags(erasure="people,audience")

    def step(name, when, table):
        return run(
            f"gdpr.{name}", when, when + 1, writes=[table], facets=both, run_facets=parent("d", "gdpr")
        )

    def export(when):
        return run("export", when, when + 1, reads=["audience"], writes=[changed("file")])

    tasks = step("people", 25, "people"), step("flag", 27, "audience"), step("delete", 31, "audience")
    assert [erasure(estate, export(2), *tasks, export(when)) for when in (29, 33)] == [["not-reached"], []]


@pytest.mark.parametrize("facets", [ERASES, {}])
def test_a_compaction_before_the_deletion_is_not_the_erasure(estate, facets):
    compact = run("compact", 25, 26, reads=["people"], writes=[changed("people")])
    delete = run("delete", 30, 31, reads=["people"], writes=[changed("people")], facets=facets)
    assert [erasure(estate, compact, build(when), delete) for when in (27, 32)] == [["not-reached"], []]


def test_a_deletion_that_started_before_the_request_may_not_have_served_it(estate):
    def erase(when):
        return run("erase", when, when + 3, writes=["people"], facets=ERASES)

    assert erasure(estate, erase(22), build(30)) == ["erasure-began-earlier"]
    assert erasure(estate, erase(22), build(30), erase(46)) == ["not-reached"]


def test_a_compaction_does_not_stand_in_for_a_deletion_that_failed(estate):
    compact = run("compact", 25, 26, reads=["people"], writes=[changed("people")])
    assert "erasure-asserted" in erasure(estate, compact, build(27), task("delete", 30, "FAIL"))


@pytest.mark.parametrize(
    ("ended", "outcome", "is_marked"),
    [(26, "COMPLETE", True), (33, "COMPLETE", False), (26, "ABORT", False), (26, None, False)],
)
def test_the_statement_of_a_deletion_must_have_completed_in_time(estate, ended, outcome, is_marked):
    erase = run("erase", 25, 26, run="e", writes=["people"], facets=ERASES)
    own = {"facets": job_type("QUERY"), "run_facets": parent("e", "erase")}
    statement = run("erase.query", 25, ended, outcome, writes=["people"], **own)
    assert (erasure(estate, erase, statement, build(30)) == []) == is_marked


def test_an_action_of_spark_that_failed_stays_failed(estate):
    own = {"run": "a", "facets": job_type("SQL_JOB") | ERASES, "writes": ["people"]}
    action = run("delete", 25, 26, "FAIL", **own), event("delete", 26.001, **own)
    assert erasure(estate, *action, build(30)) == ["erasure-asserted"]


def test_a_failed_reader_whose_outputs_vary_may_have_left_a_copy(estate):
    def dump(when, name):
        return run("dump", when, when + 1, reads=["people"], writes=[name])

    dropped = run("clean", 40, 41, writes=[changed("a", "DROP"), changed("b", "DROP")])
    rest = run("dump", 8, 9, "FAIL", reads=["people"]), ERASE, build(30), dropped
    found = [erasure(estate, dump(2, "a"), dump(4, name), *rest) for name in "ab"]
    assert found == [[], ["reader-without-output"]]
    assert erasure(estate, dump(2, "a"), *rest) == ["reader-without-output"]


@pytest.mark.parametrize(
    ("namespace", "table", "read", "is_asked"),
    [
        *(
            ("s3://lake", "crm/people", read, True)
            for read in ("/", "crm/**/*.parquet", "*/people", "crm/{people,orders}")
        ),
        ("bigquery", "p.crm.people_1", "p.crm.people_*", True),
        ("kafka://b:9092", "crm.people", "crm.*", True),
        ("postgres://db:5432", "shop.crm.people", "shop", True),
        *(("s3://lake", "crm/people", read, False) for read in ("hr/*", "*/orders/*.parquet", "*.csv")),
        ("s3://lake", "crm/people", "crm/orders_*", False),
        ("postgres://db:5432", "shop.crm.people", "shop.crm.orders", False),
    ],
)
def test_a_backup_of_all_that_fits_a_pattern_is_asked_about(estate, namespace, table, read, is_asked):
    people = {"namespace": namespace, "name": table}
    erase = run("erase", 25, 26, writes=[people], facets=tags(erasure="true"))
    backup = run("backup", 2, 3, reads=[{"namespace": namespace, "name": read}], writes=["backup"])
    report = estate.erasure(
        build(0, people), backup, erase, build(30, people), dataset=f"{namespace}/{table}"
    )
    assert codes(report) == ["possible-twin"] * is_asked


def test_a_stream_that_is_still_running_is_in_every_window(estate, monkeypatch):
    monkeypatch.setattr("qedro_core.api.seals.find_spec", lambda name: None)
    stream = event("tracker", 0, "START", pair=None, reads=["people"], facets=STREAM)
    restarted = event("tracker", 5, "START", reads=["people"], facets=STREAM)
    assert codes(estate.ropa(GOOD, stream, restarted, since=at(100))) == []
    assert codes(estate.ropa(GOOD, stream, since=at(100))) == ["not-declared"]
    sealed = qedro.seal(estate.source, since=at(100), out="s.zip")
    assert (codes(sealed.record), qedro.verify("s.zip").verified) == (["not-declared"], True)


@pytest.mark.parametrize(("hours", "expected"), [(0.001, []), (1, ["not-declared"])])
def test_a_skipped_task_that_took_its_time_did_work(estate, hours, expected):
    dag = dag_run("night", 1, 4, {"export": "skipped"}, run="d")
    export = run(
        "night.export",
        2,
        2 + hours,
        pair=None,
        reads=["people"],
        writes=["file"],
        run_facets=parent("d", "night"),
    )
    assert codes(estate.ropa(GOOD, dag, export)) == expected
    assert erasure(estate, dag, export, ERASE, build(30)) == ["not-reached"]


def test_a_job_is_a_parent_only_while_each_run_starts_another(estate):
    def launch(when, **rest):
        return run("launch", when, when + 2, run=f"p{when}", pair=None, **rest)

    def child(when):
        return run("spark", when, when + 1, writes=["scores"], run_facets=parent(f"p{when}", "launch"))

    assert codes(estate.ropa(launch(0), child(0), launch(200), child(200))) == []
    assert codes(estate.ropa(GOOD, launch(0), child(0), launch(200), since=at(100))) == ["not-declared"]
    assert codes(estate.ropa(launch(0), launch(200), child(200), since=at(100))) == []
    assert codes(estate.ropa(launch(0), child(0), run("launch", 9, 9.001, pair=None))) == []
    unknown = launch(0, run_facets=UNKNOWN), child(0)
    assert erasure(estate, *unknown, ERASE, build(30)) == ["extraction-failed"]


def test_a_test_that_writes_elsewhere_or_without_a_check_is_an_activity(estate):
    checked = data("people", {"dataQualityAssertions": {"assertions": [{"assertion": "x", "success": True}]}})

    def test(table, *writes):
        return event("test", pair=None, facets=job_type("TEST"), reads=[table], writes=writes)

    assert codes(estate.ropa(GOOD, test(checked, "failures"))) == []
    assert codes(estate.ropa(GOOD, test(checked, "vendor/clean"))) == ["not-declared"]
    assert codes(estate.ropa(GOOD, test(checked), test("people", "copy"))) == ["not-declared"]
    passed = {"test": {"tests": [{"name": "x", "status": "pass"}]}}
    unread = event("test", pair=None, facets=job_type("TEST"), run_facets=passed, writes=["vendor/clean"])
    assert codes(estate.ropa(GOOD, unread)) == ["not-declared"]


def test_a_silence_within_the_window_withholds_the_mark(estate):
    events, window = [event(when=24 * day) for day in (0, 1, 20, 21)], {"until": at(24 * 22)}
    (reason,) = estate.ropa(*events, **window).reasons
    assert "has no event between 2026-03-02" in reason
    edges = [(5, 22), (15, 22), (0, 10), (0, 5)]
    assert [
        estate.ropa(*events, since=at(24 * first), until=at(24 * last)).complete for first, last in edges
    ] == [False, True, False, True]
    assert estate.ropa(*events, config="quiet_after: 3 weeks", **window).complete


def page(events, indent=None, **members):
    return json.dumps({"events": events, **members}, indent=indent) + "\n"


LOGGED = [{"timestamp": 1, "message": json.dumps(own)} for own in GOOD]
LOG = "".join(f"INFO {json.dumps(own)}\n" for own in GOOD * 20).encode()
ENCODED = base64.b64encode(json.dumps(GOOD[0]).encode()).decode()


def kinesis(behind):
    return json.dumps(
        {"Records": [{"Data": ENCODED}], "NextShardIterator": "A", "MillisBehindLatest": behind}
    )


@pytest.mark.parametrize(
    ("name", "content", "is_whole"),
    [
        ("a.json", page(GOOD, totalCount=5000), False),
        ("a.json", page(GOOD, 2, totalCount=3), False),
        ("a.json", page(LOGGED, nextToken="Bxk"), False),
        ("a.json", page(GOOD[:1], totalCount=2) + page(GOOD[1:], 2, totalCount=2), True),
        ("a.json", page(LOGGED[:1], nextToken="Bxk") + page(LOGGED[1:]), True),
        ("events-20260709-010000.json", "", False),
        ("rotated.jsonl", "", True),
        ("a.log", LOG, True),
        ("a.log", LOG + bytes(3000) + b"\n", False),
        ("a.log", LOG + gzip.compress(lines(GOOD).encode(), mtime=0), False),
        ("a.json", page(GOOD[:1], totalCount=2) * 2, False),
        ("a.json", page(GOOD[:1] * 2, totalCount=2), True),
        ("a.json", page(GOOD, has_more=True), False),
        ("a.json", page(GOOD, next="https://marquez.example/events?page=2"), False),
        ("a.json", page(GOOD, has_more=False, next=None), True),
        ("a.json", page(LOGGED, nextForwardToken="f/1"), True),
        ("a.json", kinesis(behind=86000), False),
        ("a.json", kinesis(behind=0), True),
        ("dump.sql", "-- A dump\n" * 900 + f"COPY events FROM stdin;\n{json.dumps(GOOD[0])}\n", False),
        ("query.sql", "select payload ->> 'eventTime' from events\n", True),
        ("a.xml", "<?xml version='1.0'?>\n<e><eventTime>2026-03-01T00:00:00Z</eventTime></e>\n", False),
        ("a.csv", f"offset,value\n1,{ENCODED}\n", False),
        ("dump.sql", f"INSERT INTO events VALUES (0x{json.dumps(GOOD[0]).encode().hex()});\n", False),
        ("a.asc", "-----BEGIN PGP MESSAGE-----\n\nhQEMA\n", False),
        ("a.log.gz", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", False),
        ("a.csv", "name,owner\ninvoices,billing\n", True),
    ],
    ids=lambda value: "" if len(str(value)) > 30 else None,
)
def test_a_file_that_shows_that_events_are_missing(estate, name, content, is_whole):
    estate.write("in/good.jsonl", lines(GOOD))
    estate.write(f"in/{name}", content)
    assert qedro.events("in").complete == is_whole


@pytest.mark.parametrize(
    "version",
    [
        "2.4.0",
        "gpt-4o",
        "latest",
        "gpt-4o-latest",
        "churn2@champion",
        "models:/churn2/Production",
        "None",
        "${MODEL_V2}",
        "{{ params.v1 }}",
    ],
)
def test_a_model_needs_a_version_that_names_one_state(estate, version):
    view = estate.ropa(event(run_facets=tags(model_version=version)), view="deployer")
    assert codes(view) == ["no-model-version"] * (version not in ("2.4.0", "gpt-4o"))


def write(job, when, reads, *writes, signed=True, facets=None, **run_facets):
    own = SIGNED if signed else {"gitProvenance": {"signed": False}}
    return run(
        job,
        when,
        when + 1,
        reads=reads,
        writes=writes,
        facets=COMMIT | (facets or {}),
        run_facets=own | run_facets,
    )


def provenance(estate, *events, config=""):
    return codes(estate.provenance(*events, dataset="report", config=SOURCE + config))


@pytest.mark.parametrize(("first", "second"), [(True, False), (False, True)])
@pytest.mark.parametrize("is_the_root", [False, True])
def test_a_view_shows_what_its_table_holds_when_it_is_read(estate, first, second, is_the_root):
    def view(name):
        return data(name, {"datasetType": {"datasetType": "VIEW"}})

    events = [
        write("load", 0, ["raw"], changed("table"), signed=first),
        write("inner", 2, ["table"], view("inner")),
        write("outer", 4, ["inner"], view("report" if is_the_root else "outer")),
        write("load", 6, ["raw"], changed("table"), signed=second),
        [] if is_the_root else write("report", 8, ["outer"], "report"),
    ]
    assert provenance(estate, *events) == ["unsigned"] * (not second)


REPORT = write("report", 10, ["raw"], changed("report"))


def test_provenance_sees_a_write_from_another_environment(estate):
    def in_target(name, when, **rest):
        facet = {"invocation_id": name, "target_name": name}
        return write("report", when, ["raw"], changed("report"), dbt_run=facet, art30_run=facet, **rest)

    events = in_target("prod", 0), in_target("dev", 2, signed=False)
    assert provenance(estate, *events, config="environments: [prod]") == ["unsigned"]


def test_a_stream_writes_until_its_job_starts_again(estate):
    stream = write("stream", 0, ["raw"], "report", signed=False, facets=STREAM)
    stream[0]["outputs"] = stream.pop()["outputs"]
    assert provenance(estate, stream, REPORT) == ["unsigned"]
    assert provenance(estate, stream, write("stream", 2, ["raw"], "report", facets=STREAM), REPORT) == []


def test_a_later_write_that_cannot_be_placed_withholds_the_mark(estate):
    assert provenance(estate, REPORT, write("report", 12, [], **UNKNOWN)) == ["extraction-failed"]
    assert provenance(estate, write("report", 2, [], **UNKNOWN), REPORT) == []
    folder = {"namespace": "s3://lake", "name": "report"}
    added = write("fix", 2, ["raw"], folder | {"name": "report/fix.parquet"}, signed=False)
    assert provenance(estate, write("report", 0, ["raw"], folder), added) == ["possible-twin"]


@pytest.mark.parametrize(("later", "expected"), [("report", ["history-deleted"]), (changed("report"), [])])
def test_deleting_old_days_does_not_earn_the_mark(estate, later, expected):
    estate.write("qedro.yaml", CONTROLLER + SOURCE)
    events = write("report", 0, ["raw"], "report", signed=False), write("report", 240, ["raw"], later)
    qedro.archive(estate.write("e.jsonl", lines(events)), to="archive")
    qedro.archive(to="archive", delete_before="2026-03-05")
    assert codes(qedro.provenance("archive", dataset="report")) == expected


@pytest.mark.parametrize("kind", ["START", "COMPLETE"])
@pytest.mark.parametrize(("hours", "expected"), [(1, []), (24, ["undeclared-runs"])])
def test_a_declaration_does_not_vouch_for_the_next_day_under_the_same_id(estate, kind, hours, expected):
    events = event(kind=kind, run="r"), event(when=hours, kind=kind, run="r", pair=None, writes=["ads"])
    assert {*codes(estate.ropa(*events))} - {"not-declared"} == {*expected}


def test_an_environment_is_chosen_in_any_letter_case(estate):
    def in_target(name, table=None, **rest):
        facet = {"invocation_id": name, "target_name": name}
        return event(name, writes=[table or name], run_facets={"dbt_run": facet, "art30_run": facet}, **rest)

    events = in_target("prod"), in_target("PROD", pair=None), in_target("dev", pair=None)
    record = estate.ropa(*events, config="environments: [Prod]")
    assert (codes(record), record.scope.environments_left_out) == (["not-declared"], {"dev": 1})
    record = estate.ropa(events[0], in_target("dev", "prod", pair=None), config="environments: [prod]")
    assert (codes(record), record.scope.environments_left_out) == (["not-declared"], {})


def test_a_later_rewrite_by_the_same_job_may_be_the_deletion(estate):
    def rewrite(when):
        return run("maintain", when, when + 1, reads=["people"], writes=[changed("people")])

    assert [erasure(estate, rewrite(25), build(when), rewrite(30)) for when in (27, 32)] == [
        ["not-reached"],
        [],
    ]


def test_a_skipped_task_under_the_tag_may_be_the_deletion(estate):
    dag = dag_run("gdpr", 24.5, 28, {"flag": "success", "delete": "skipped"}, run="d")
    for own in dag:
        own["job"]["facets"] |= ERASES
    events = build(0), dag, task("flag", 25), build(30)
    reach = estate.erasure(*events, dataset="people", since=at(24))
    assert [(own.code, own.subject) for own in reach.findings] == [
        ("erasure-task-skipped", "qf.billing/gdpr.delete")
    ]
    assert estate.erasure(*events, dataset="people", since=at(24), config=with_answers(reach)).complete


def test_a_deletion_that_sent_only_its_end_may_have_started_before_the_request(estate):
    assert erasure(estate, ERASE[1:], build(30)) == ["erasure-began-earlier"]


def test_a_table_that_is_dropped_and_filled_in_one_run_is_not_gone(estate):
    def refill(when, reads):
        events = run("refill", when, when + 1, reads=reads, writes=["audience"])
        events[0]["outputs"] = [changed("audience", "DROP")]
        return events

    found = [erasure(estate, ERASE, refill(*own)) for own in ((20, ["people"]), (30, ["people"]), (20, []))]
    assert found == [["not-reached"], [], []]


def test_a_backup_that_only_column_lineage_shows_is_a_copy(estate):
    columns = {"fields": {"mail": {"inputFields": [{"namespace": "wh", "name": "people", "field": "mail"}]}}}
    backup = run("backup", 2, 3, writes=[data("backup.people", {"columnLineage": columns})])
    reach = estate.erasure(build(0), backup, ERASE, build(30), dataset="wh/people")
    assert "not-reached" in codes(reach)


@pytest.mark.parametrize(
    ("run_facets", "is_asked"),
    [
        ({"processing_engine": {"name": "flink"}}, True),
        ({"spark_version": {"spark-version": "3.3.0"}}, True),
        ({"processing_engine": {"name": "Airflow"}}, False),
    ],
)
def test_an_engine_may_overwrite_only_a_partition(estate, run_facets, is_asked):
    rebuild = run("build", 30, 31, reads=["people"], writes=[changed("audience")], run_facets=run_facets)
    assert erasure(estate, ERASE, rebuild) == ["overwrite-may-be-partial"] * is_asked


def without_offset(events):
    return [own | {"eventTime": own["eventTime"].removesuffix("+00:00")} for own in events]


def test_times_with_and_without_an_offset_have_no_order(estate):
    events = build(0), ERASE, without_offset(build(27))
    reach = estate.erasure(*events, dataset="people")
    assert codes(reach) == ["time-without-offset"]
    assert estate.erasure(*events, dataset="people", config=with_answers(reach)).complete
    assert estate.erasure(*map(without_offset, events), dataset="people").complete
    events = write("load", 0, ["raw"], "table"), without_offset(write("report", 2, ["table"], "report"))
    chain = estate.provenance(*events, dataset="report", config=SOURCE)
    assert (codes(chain), provenance(estate, *events, config=with_answers(chain))) == (
        ["time-without-offset"],
        [],
    )


def version(name, number, change=None):
    own = changed(name, change) if change else data(name)
    return own | {"facets": own["facets"] | {"version": {"datasetVersion": str(number)}}}


@pytest.mark.parametrize("is_archived", [False, True])
@pytest.mark.parametrize(("number", "expected"), [(1, ["not-reached"]), (2, []), (3, [])])
def test_a_copy_that_is_rebuilt_from_an_old_version_is_not_reached(estate, number, expected, is_archived):
    erase = run("erase", 25, 26, writes=[version("people", 2)], facets=ERASES)
    events = build(2, version("people", 1)), erase, build(30, version("people", number))
    source = estate.write("e.jsonl", lines(events))
    if is_archived:
        qedro.archive(source, to=(source := "archive"))
    assert codes(qedro.erasure(source, dataset="people")) == expected


def test_a_version_that_never_changes_says_nothing(estate):
    assert erasure(estate, build(2, version("people", 1)), ERASE, build(30, version("people", 1))) == []


def test_a_table_that_is_restored_from_its_own_old_version_is_not_erased(estate):
    erase = run("erase", 25, 26, reads=[version("people", 1)], writes=[version("people", 2)], facets=ERASES)
    restore = run("restore", 28, 29, reads=[version("people", 1)], writes=[version("people", 3, "OVERWRITE")])
    assert "erasure-undone" in erasure(estate, erase, restore, build(30))


@pytest.mark.parametrize(("number", "expected"), [(1, ["unsigned"]), (2, [])])
def test_an_old_version_comes_from_the_run_that_wrote_it(estate, number, expected):
    loads = [
        write("load", 2 * own, ["raw"], version("table", own, "OVERWRITE"), signed=own == 2) for own in (1, 2)
    ]
    assert provenance(estate, *loads, write("report", 8, [version("table", number)], "report")) == expected


def test_a_run_that_spans_the_window_is_in_it(estate):
    long = run("export", 0, 300, pair=None, reads=["people"])
    assert codes(estate.ropa(GOOD, long, since=at(200), until=at(250))) == ["not-declared"]


def test_a_second_stream_that_fails_does_not_end_the_first(estate):
    stream = event("tracker", 0, "START", pair=None, reads=["people"], facets=STREAM)
    second = run("tracker", 5, 6, "FAIL", reads=["people"], facets=STREAM)
    assert codes(estate.ropa(GOOD, stream, second, since=at(100))) == ["not-declared"]


def test_a_view_that_later_became_a_table_showed_its_tables_when_it_was_read(estate):
    events = [
        write("load", 0, ["raw"], changed("table")),
        write("inner", 2, ["table"], data("inner", {"datasetType": {"datasetType": "VIEW"}})),
        write("load", 4, ["raw"], changed("table"), signed=False),
        write("report", 6, ["inner"], "report"),
        write("inner", 8, ["table"], changed("inner")),
    ]
    assert provenance(estate, *events) == ["unsigned"]


def test_a_run_that_never_ended_may_write_until_its_job_starts_again(estate):
    backfill = write("backfill", 0, ["raw"], "report", signed=False)
    backfill[0]["outputs"] = backfill.pop()["outputs"]
    assert provenance(estate, backfill, REPORT) == ["unsigned"]
    assert provenance(estate, backfill, write("backfill", 2, ["raw"], "report"), REPORT) == []


@pytest.mark.parametrize(
    ("when", "signed", "is_marked"), [(12, False, False), (12, True, True), (2, False, True)]
)
def test_a_later_run_that_named_no_output_needs_a_signed_commit(estate, when, signed, is_marked):
    failed = write("report", when, ["raw"], signed=signed)
    failed[1]["eventType"] = "FAIL"
    assert provenance(estate, REPORT, failed) == ["partial-write"] * (not is_marked)


def test_a_busy_source_hides_no_silence_in_an_archive_or_a_seal(estate, monkeypatch):
    monkeypatch.setattr("qedro_core.api.seals.find_spec", lambda name: None)
    estate.write("qedro.yaml", CONTROLLER)
    estate.write("busy.jsonl", lines(event("busy", 24 * day) for day in range(22)))
    sources, window = ["busy.jsonl", "other.jsonl"], {"until": at(24 * 22)}

    def archived(*days):
        estate.write("other.jsonl", lines(event("other", 24 * day, run=f"r{day}") for day in days))
        qedro.archive(sources, to="archive")
        return [(own.code, Path(own.subject).name) for own in qedro.ropa("archive", **window).findings]

    archived(0, 1)
    assert archived(20, 21) == [("quiet-source", "other.jsonl")]
    assert not qedro.seal("archive", out="a.zip", **window).complete
    assert qedro.seal("archive", out="b.zip", since=at(24 * 15), **window).complete
    assert archived(7, 14) == []
    estate.write("other.jsonl", lines(event("other", 24 * day) for day in (0, 21)))
    assert not qedro.seal(sources, out="c.zip", **window).complete
    assert all(qedro.verify(f"{name}.zip").verified for name in "abc")


def test_a_seal_has_the_run_that_spans_its_window(estate, monkeypatch):
    monkeypatch.setattr("qedro_core.api.seals.find_spec", lambda name: None)
    window = {"since": at(200), "until": at(250)}
    estate.ropa(GOOD, run("export", 190, 300, pair=None, reads=["people"]), **window)
    sealed = qedro.seal(estate.source, out="s.zip", **window)
    assert (codes(sealed.record), qedro.verify("s.zip").verified) == (["not-declared"], True)


def test_a_silence_counts_in_a_window_that_has_only_a_start(estate):
    assert erasure(estate, ERASE, build(30), build(24 * 30)) == ["quiet-source"]


@pytest.mark.parametrize("facets", [{}, ERASES])
@pytest.mark.parametrize("since", [None, at(24)])
@pytest.mark.parametrize(
    "restore",
    [
        {"reads": [version("people", 811)], "writes": [version("people", 907, "OVERWRITE")]},
        {"writes": [version("people", 811)]},
    ],
)
def test_a_restore_or_a_rollback_undoes_the_erasure(estate, facets, since, restore):
    own = {"reads": [version("people", 811)], "writes": [version("people", 422, "OVERWRITE")]}
    events = build(0), run("erase", 25, 26, facets=facets, **own), run("back", 28, 29, **restore), build(30)
    assert "erasure-undone" in codes(estate.erasure(*events, dataset="people", since=since))


def test_a_table_that_is_made_again_counts_its_versions_anew(estate):
    dropped = run("drop", 27, 28, writes=[changed("audience", "DROP")])

    def export(when, number):
        return run("export", when, when + 1, reads=[version("audience", number)], writes=[changed("file")])

    events = export(2, 0), build(4), export(6, 1), ERASE, dropped, build(30), export(32, 0)
    assert erasure(estate, *events) == []


def test_an_old_version_that_one_action_read_may_be_in_what_the_next_writes(estate):
    def action(name, when, **datasets):
        own = {"facets": job_type("SQL_JOB"), "run_facets": parent("app", "app"), "pair": None}
        return run(f"app.{name}", when, when + 1, **own, **datasets)

    def application(number):
        first = action("load", 30, reads=[version("people", number)])
        second = action("save", 32, reads=[version("people", 2)], writes=[changed("audience")])
        return run("app", 29, 34, run="app"), first, second

    erase = run("erase", 25, 26, reads=[version("people", 1)], writes=[version("people", 2)], facets=ERASES)
    assert [erasure(estate, erase, *application(own)) for own in (1, 2)] == [["not-reached"], []]


@pytest.mark.parametrize(
    "deletion",
    [
        run("delete", 30, 31, "FAIL", facets=ERASES),
        run("delete", 30, 31, facets=ERASES),
        run("delete", 30, 31, writes=["people", "log"], facets=tags(erasure="true")),
        run("compact", 30, 31, "FAIL"),
    ],
)
def test_a_rewrite_does_not_stand_in_for_a_deletion_that_is_unclear(estate, deletion):
    compact = run("compact", 25, 26, reads=["people"], writes=[changed("people")])
    assert "erasure-asserted" in erasure(estate, compact, build(27), deletion)
    other = run("delete", 30, 31, writes=["orders"], facets=tags(erasure="true"))
    assert erasure(estate, compact, build(27), other) == []


def test_a_tagged_dag_that_is_still_running_may_not_have_deleted_yet(estate):
    listed = dict.fromkeys(("flag", "delete"), ("PythonOperator", True))
    start = dag_run("gdpr", 24.5, 28, {}, run="d", listed=listed)[0]
    start["job"]["facets"] |= ERASES
    assert erasure(estate, start, task("flag", 25), build(30)) == ["erasure-task-skipped"]
    assert erasure(estate, start, task("flag", 25), task("delete", 27), build(30)) == []
    del start["job"]["facets"]["airflow"]
    assert erasure(estate, start, task("flag", 25), build(30)) == ["erasure-asserted"]


@pytest.mark.parametrize(("later", "expected"), [("report", ["partial-write"]), (changed("report"), [])])
def test_only_a_replacement_makes_up_for_a_run_that_named_no_output(estate, later, expected):
    unsigned = write("report", 12, ["raw"], signed=False)
    assert provenance(estate, REPORT, unsigned, write("report", 14, ["raw"], later)) == expected


@pytest.mark.parametrize("is_named", [True, False])
def test_a_long_reader_of_new_versions_dates_nothing_back(estate, is_named):
    long = run("long", 20, 29, reads=[version("people", 2)], writes=[changed("audience")])
    long[1]["inputs"] = [version("people", 3)]
    erase = run("erase", 25, 26, writes=[version("people", 2) if is_named else "people"], facets=ERASES)
    assert erasure(estate, long, erase, build(30, version("people", 2))) == []


@pytest.mark.parametrize(
    "between",
    [
        run("erase", 24.2, 24.5, "FAIL", reads=[version("people", 2)], writes=["people"], facets=ERASES),
        run("load", 10, 11, "FAIL", reads=["shop"], writes=["people"]),
        run("touch", 10, 11, writes=["people"]),
        run("task", 24.9, 26.1, writes=["people"]),
    ],
)
def test_a_deletion_that_reads_the_current_version_restores_nothing(estate, between):
    erase = run("erase", 25, 26, reads=[version("people", 2)], writes=[version("people", 3)], facets=ERASES)
    events = run("add", 4, 5, writes=[version("people", 2)]), between, erase, build(30, version("people", 3))
    assert erasure(estate, *events) == []


def test_a_write_that_reports_late_is_no_rollback(estate):
    erase = run("erase", 25, 26, reads=[version("people", 2)], writes=[version("people", 3)], facets=ERASES)
    assert (
        erasure(
            estate, run("add", 24, 27, writes=[version("people", 2)]), erase, build(30, version("people", 3))
        )
        == []
    )


def test_a_table_that_is_dropped_each_night_comes_from_that_nights_run(estate):
    def night(hour):
        yield write("stage", hour, ["raw"], version("table", 0, "CREATE"))
        yield write("fill", hour + 2, ["raw"], version("table", 1))
        yield write("report", hour + 4, [version("table", 1)], changed("report"))
        yield write("clean", hour + 6, [], version("table", 1, "DROP"))

    assert provenance(estate, *night(0), *night(24)) == []


def test_a_compaction_does_not_undo_a_restore(estate):
    def rewrite(job, when, old, new):
        return run(
            job, when, when + 1, reads=[version("people", old)], writes=[version("people", new, "OVERWRITE")]
        )

    events = rewrite("erase", 25, 1, 2), rewrite("restore", 27, 1, 3), rewrite("compact", 29, 3, 4), build(31)
    assert "erasure-undone" in erasure(estate, *events)


def test_a_rollback_undoes_a_deletion_that_named_no_version(estate):
    loads = [run("add", own, own + 1, writes=[version("people", own)]) for own in (2, 4)]
    assert "erasure-undone" in erasure(
        estate, *loads, ERASE, run("back", 28, 29, writes=[version("people", 4)]), build(30)
    )


def test_another_jobs_compaction_does_not_stand_in_for_an_untagged_deletion(estate):
    def rewrite(job, when, outcome):
        return run(job, when, when + 1, outcome, reads=["people"], writes=[changed("people")])

    events = rewrite("delete", 25, "FAIL"), rewrite("compact", 27, "COMPLETE")
    assert "erasure-asserted" in erasure(estate, *events, build(31))
    assert erasure(estate, *events, rewrite("delete", 29, "COMPLETE"), build(31)) == []


def test_a_first_run_that_named_no_output_may_have_left_rows(estate):
    replaced = write("other", -2, ["raw"], changed("report"))
    assert provenance(
        estate, replaced, write("report", 0, ["raw"], signed=False), write("report", 2, ["raw"], "report")
    ) == ["partial-write"]
    assert provenance(
        estate, write("report", 0, ["raw"], signed=False), write("report", 2, ["raw"], "report")
    ) == ["partial-write"]


def test_a_restore_under_the_same_tag_is_not_the_deletion(estate):
    tasks = task("delete", 25, writes=[version("people", 2)]), task("back", 27, writes=[version("people", 3)])
    for own in tasks:
        own[0]["inputs"] = [version("people", 1)]
    assert erasure(estate, *tasks, build(30)) == ["reloaded"]


@pytest.mark.parametrize(("number", "expected"), [(1, ["not-reached"]), (2, [])])
def test_a_view_of_an_old_version_keeps_its_rows(estate, number, expected):
    erase = run("erase", 25, 26, reads=[version("people", 1)], writes=[version("people", 2)], facets=ERASES)
    view = data("then", {"datasetType": {"datasetType": "VIEW"}})
    assert (
        erasure(
            estate, erase, run("pin", 27, 28, reads=[version("people", number)], writes=[view]), build(30)
        )
        == expected
    )

"""Work that took place, or may have, and that must not vanish from a report with the mark."""

import gzip
import json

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
    assert erasure(estate, dag, export, ERASE, build(30)) == ["not-reached"] * bool(expected)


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


def test_a_silence_within_the_window_withholds_the_mark(estate):
    events, window = [event(when=24 * day) for day in (0, 1, 20, 21)], {"until": at(24 * 22)}
    (reason,) = estate.ropa(*events, **window).reasons
    assert "has no event between 2026-03-02" in reason
    assert estate.ropa(*events, since=at(24 * 5), **window).complete
    assert estate.ropa(*events, config="quiet_after: 3 weeks", **window).complete


def page(events, indent=None, **members):
    return json.dumps({"events": events, **members}, indent=indent) + "\n"


LOGGED = [{"timestamp": 1, "message": json.dumps(own)} for own in GOOD]
LOG = "".join(f"INFO {json.dumps(own)}\n" for own in GOOD * 20).encode()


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
    ],
    ids=range(10),
)
def test_a_file_that_shows_that_events_are_missing(estate, name, content, is_whole):
    estate.write("in/good.jsonl", lines(GOOD))
    estate.write(f"in/{name}", content)
    assert qedro.events("in").complete == is_whole


@pytest.mark.parametrize("version", ["2.4.0", "gpt-4o", "latest", "None", "${MODEL_V2}", "{{ params.v1 }}"])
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
    def in_target(name, **rest):
        facet = {"invocation_id": name, "target_name": name}
        return event(name, writes=["a"], run_facets={"dbt_run": facet, "art30_run": facet}, **rest)

    events = in_target("prod"), in_target("PROD", pair=None), in_target("dev", pair=None)
    record = estate.ropa(*events, config="environments: [Prod]")
    assert (codes(record), record.scope.environments_left_out) == (["not-declared"], {"dev": 1})

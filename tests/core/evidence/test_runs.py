import time

import pytest

import qedro_core as qedro
from qedro_core.model.identity import Name, mask
from qedro_core.model.zstandard import zstd
from qedro_core.sources.records import CACHE_MAGIC
from tests.support.lineage import as_text, at, codes, data, described, event, job_type, lines, parent, run


def only(record):
    (activity,) = record.activities
    return activity


def names(record):
    return [activity.name for activity in record.activities]


@pytest.mark.parametrize(
    ("ends", "outcome"),
    [
        ([("COMPLETE", 1), ("FAIL", 2)], "failed"),
        ([("FAIL", 1), ("complete", 2)], "completed"),
        ([("FAIL", 1), ("COMPLETE", 1)], "failed"),
        ([("ABORT", 1), ("COMPLETE", 1)], "aborted"),
        ([("FAIL", 1), ("RUNNING", 2)], "failed"),
        ([("START", 1), (None, 2), ("DONE", 3)], "open"),
    ],
)
def test_outcome(estate, ends, outcome):
    assert (
        only(estate.ropa([event(when=when, kind=kind, run="r") for kind, when in ends])).latest_run.outcome
        == outcome
    )


def test_two_jobs_may_share_a_run_id(estate):
    record = estate.ropa(event("a", run="1"), event("b", run="1", pair=None))
    assert [activity.evidenced for activity in record.activities] == [True, False]


def test_names_that_look_alike_stay_two_jobs(estate):
    twin = event("a/b/c")
    twin["job"] |= {"namespace": "a", "name": "b/c"}
    assert [
        (activity.namespace, activity.name) for activity in estate.ropa(event("a/b/c"), twin).activities
    ] == [
        ("a", "b/c"),
        ("a/b", "c"),
    ]


@pytest.mark.parametrize(
    ("name", "shown"),
    [(("s3://b", "/k"), "s3://b/k"), (("file", "/tmp/x"), "file:///tmp/x"), (("wh", "a/b"), "wh/a/b")],
)
def test_how_names_are_shown(name, shown):
    assert str(Name(*name)) == shown


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01T09:00:00Z",
        "2026-03-01 10:00:00+01:00",
        "2026-03-01T09:00Z",
        "2026-03-01t09:00:00.000000000z",
        "2026-03-01T10:00+01:00[Europe/Berlin]",
        "2026-03-01T04:00:00-0500",
        "2026-03-01T09:00:00",
    ],
)
def test_times(estate, text):
    scope = estate.events(event(when=text)).scope
    assert (scope.window.since.isoformat(), scope.times_assumed_utc) == (at(9), text == "2026-03-01T09:00:00")


@pytest.mark.parametrize(
    "time", ["soon", "", 1772355600, "0001-01-01T00:00:00+14:00", "2026-13-01T00:00:00Z"]
)
def test_an_unreadable_time_is_never_outside_the_window(estate, time):
    assert codes(estate.events(event(when=50), event() | {"eventTime": time}, since=at(24))) == [
        "unusable-record"
    ]


def test_since_takes_whole_runs_and_until_drops_events(estate):
    events = [event("old", 0), run("long", 1, 30, reads=["a"], writes=["b"])]
    assert (
        only(estate.ropa(*events, since=at(24))).reads,
        only(estate.ropa(*events, since=at(30))).runs,
    ) == (("wh/a",), 1)
    cut = estate.ropa(*events, until="2026-03-01").activities[0]
    assert (cut.runs_open, cut.writes) == (1, ())


def test_days_counts_back_from_until(estate):
    events = [event(f"at{hours}", hours) for hours in (23.9, 24, 47.9, 48)]
    assert names(estate.ropa(*events, until="2026-03-02", days=1)) == ["at24", "at47.9"]


@pytest.mark.parametrize(
    "window",
    [{"since": "yesterday"}, {"days": 0}, {"days": 1, "since": at(0)}, {"since": at(9), "until": at(1)}],
)
def test_a_bad_window_is_a_usage_error(estate, window):
    with pytest.raises(qedro.UsageError):
        estate.events(event(), **window)


@pytest.mark.parametrize(
    "text",
    [
        "postgres://me:SECRET@db:5432",
        "postgres://me:SECRET@SECRET/SECRET@db",
        "me:SECRET@db:5432",
        "https://SECRET@git.example/a.git",
        "jdbc:sqlserver://db;user=me;Password=SECRET;x=1",
        "jdbc:oracle:thin:me/SECRET@db:1521",
        "https://a.blob.example/c?sv=1&sig=SECRET",
        "AccountName=a;AccountKey=SECRET==",
        '{"user": "me", "password": "SECRET \\" SECRET"}',
        "{'api_key': 'SECRET'}",
        "me:SECRET@10.0.0.1:5432",
        "me:SECRET@tcp(db:3306)/shop",
        "jdbc:mysql:me:SECRET@db",
        "postgres://me:SECRET SECRET@db",
        "https://db/q?user=me&pass=SECRET",
        "https://db/q?key=SECRET",
        "token=SECRET",
        "Authorization: Bearer SECRET",
    ],
)
def test_credentials_are_masked_on_entry(estate, text):
    dataset = {
        "namespace": text,
        "name": text,
        "facets": {"symlinks": {"identifiers": [{"namespace": text, "name": "t"}]}},
    }
    events = event(writes=[dataset], facets={"sourceCodeLocation": {"url": text}})
    record = estate.ropa(events)
    assert (record.complete, codes(record, withholds=False)) == (True, ["credentials-masked"])
    chain = estate.provenance(events, dataset=record.activities[0].writes[0])
    assert "SECRET" not in as_text(record, "json") + as_text(chain, "json")


@pytest.mark.parametrize(
    "text",
    [
        "abfss://box@acct.dfs.core.windows.net",
        "postgres://db:5432/a@b",
        "git@host:org/repo",
        "p:d.table@1700000",
        "s3://b/day=1/design=2",
        "token=eth/totals",
        "score:v1@prod",
        "scorer:1.4@prod",
    ],
)
def test_what_is_no_credential_stays(text):
    assert mask(text) == text


def test_a_secret_in_a_tag_stays_out_of_the_cache(estate):
    cache = estate.folder / "cache"
    estate.source.write_text(lines([event(writes=[data("a", api_token="SECRET-1")])]))
    time.sleep(0.05)  # A file this fresh is never cached.
    report = qedro.events(estate.source, reading=qedro.Reading(cache=cache))
    (file,) = (path.read_bytes() for path in cache.rglob("*") if path.is_file())
    kept = zstd.decompress(file[len(CACHE_MAGIC) + 36 :])  # After a digest and a checksum.
    assert (b"api_token" in kept, b"SECRET" in kept) == (True, False)
    assert codes(report, withholds=False) == ["credentials-masked"]


def test_a_leap_second_stays_in_its_day(estate):
    assert estate.events(event(when="2016-12-31T23:59:60Z"), until="2016-12-31").complete


@pytest.mark.parametrize("arguments", [{"days": "3"}, {"since": 5}, {"vocabulary": ""}])
def test_an_argument_of_the_wrong_kind_is_a_usage_error(estate, arguments):
    with pytest.raises(qedro.UsageError, match=f"--{next(iter(arguments))} "):
        estate.ropa(event(), **arguments)


def linked(path, table):
    return data(path, {"symlinks": {"identifiers": [{"namespace": "hive", "name": table, "type": "TABLE"}]}})


def test_symlinks_make_one_dataset_under_its_table_name(estate):
    events = [
        event("a", 0, writes=[linked("gs/path", "db.t")]),
        event("b", 1, reads=[data("gs/path", subject_type="customer")]),
    ]
    record = estate.ropa(*events, config="datasets: {gs/path: {retention: 1y}}")
    assert (record.activities[1].reads, record.scope.datasets) == (("hive/db.t",), 1)
    assert {label.value for label in record.activities[0].classification} == {"customer", "1y"}
    assert estate.provenance(*events, dataset="gs/path").dataset == "hive/db.t"


def test_a_parent_is_matched_by_run_id(estate):
    child = event("child", run_facets={"parentRun": parent("p", "misnamed")["parent"]})
    assert estate.ropa(event("app", run="p", pair=None), child).scope.parents == ("qf.billing/app",)
    assert names(estate.ropa(event("app", run="other", pair=None), child)) == ["app", "child"]


def test_the_name_decides_where_jobs_share_the_parents_run_id(estate):
    events = [event(name, run="p", pair=None) for name in ("app", "bystander")]
    assert names(estate.ropa(events, event("child", run="p", run_facets=parent("p", "app")))) == [
        "bystander",
        "child",
    ]
    assert names(estate.ropa(event("self", run="p", pair=None, run_facets=parent("p", "self")))) == ["self"]


@pytest.mark.parametrize("own", [{"reads": ["a"], "pair": None}, {}])
def test_a_parent_with_data_or_a_purpose_is_an_activity(estate, own):
    record = estate.ropa(
        event("app", run="p", **own), event("child", pair=None, run_facets=parent("p", "app"))
    )
    assert [(activity.name, activity.evidenced) for activity in record.activities] == [
        ("app", not own),
        ("child", False),
    ]


def test_a_dag_is_a_parent_even_with_no_child(estate):
    assert names(estate.ropa(event("dag", pair=None, facets=job_type("DAG")), event())) == ["invoices"]


def step(name, of, run_id=None, **rest):
    return event(name, run=run_id, facets=job_type("QUERY"), run_facets=parent(*of), **{"pair": None} | rest)


def test_steps_count_as_their_parents(estate):
    record = estate.ropa(
        event("task", run="t"),
        step("q1", ("t", "task"), "q", reads=["a"]),
        step("q2", ("q", "q1"), writes=["b"]),
    )
    assert (only(record).reads, only(record).writes, len(record.scope.steps), record.complete) == (
        ("wh/a",),
        ("wh/b",),
        2,
        True,
    )


def test_steps_with_no_parent_in_the_source_or_another_purpose_stay_listed(estate):
    events = [
        event("task", run="t"),
        step("orphan", ("gone", "x")),
        step("own", ("t", "task"), pair=("ads", "consent")),
    ]
    circle = [step("c1", ("2", "c2"), "1", reads=["a"]), step("c2", ("1", "c1"), "2", reads=["b"])]
    assert names(estate.ropa(events, circle)) == ["c1", "c2", "orphan", "own", "task"]


def test_a_test_job_is_a_check_unless_it_declares(estate):
    record = estate.ropa(
        event("t1", pair=None, facets=job_type("TEST"), reads=["a"]), event("t2", facets=job_type("TEST"))
    )
    assert (record.scope.checks, names(record)) == (("qf.billing/t1",), ["t2"])


def node(job, run_id, kind="COMPLETE", invocation="i1"):
    return event(
        job,
        kind=kind,
        run=run_id,
        facets={"dbt_node": {"unique_id": "model.p.m"}},
        run_facets={"dbt_run": {"invocation_id": invocation}},
    )


def test_a_node_runs_once_in_an_invocation_whoever_reports_it(estate):
    events = [
        node("dbt/model.p.m", "1"),
        node("prod/db.p.m.build.run", "2"),
        node("dbt/model.p.m", "3", invocation="i2"),
    ]
    activity = only(estate.ropa(events, config="jobs: {'*.build.run': {domain: billing}}"))
    assert (activity.job, activity.runs, activity.domain) == ("prod/model.p.m", 2, "billing")


def test_a_description_does_not_vouch_for_a_run(estate):
    assert codes(estate.ropa(described(), event(when=1, pair=None))) == ["not-declared"]
    activity = only(record := estate.ropa(described(reads=["planned"]), event(when=1)))
    assert (record.complete, activity.described_only) == (True, ("wh/planned",))


@pytest.mark.parametrize(
    "wrong",
    [
        {"inputs": "a"},
        {"inputs": [5]},
        {"outputs": [{"namespace": "wh"}]},
        {"run": {}},
        {"run": "r"},
        {"eventType": ["FAIL"]},
        {"job": {"name": "invoices"}},
        {"outputs": [data("a", {"tags": {"tags": {"a": "b"}}})]},
        {"outputs": [data("a", {"tags": "x"})]},
        {"outputs": [data("a", retention={"years": 1})]},
    ],
)
def test_a_wrong_part_is_reported_with_its_line_and_the_rest_is_used(estate, wrong):
    report = estate.events(event(), event() | wrong)
    assert (report.scope.events, report.complete) == (2, False)
    assert {finding.subject for finding in report.findings} == {f"{estate.source}:2"}

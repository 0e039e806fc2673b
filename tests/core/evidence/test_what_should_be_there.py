"""Tasks that sent no event, SQL that named no dataset, quiet sources, and events from the future."""

import json
from datetime import UTC, datetime, timedelta

import pytest

import qedro_core as qedro
from qedro_core.api.options import day_of
from tests.support.command import DATA, shell
from tests.support.lineage import (
    CONTROLLER,
    as_text,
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

PYTHON, EMPTY = "a.PythonOperator", "airflow.providers.standard.operators.empty.EmptyOperator"
SQL = {"sql": {"query": "CALL tidy()"}}
FAILED = {"extractionError": {"totalTasks": 1, "failedTasks": 1}}


def task(name, when, dag_id="d1", **rest):
    return run(f"night.{name}", when, when + 0.1, run_facets=parent(dag_id, "night"), **rest)


def subjects(report, code):
    return [
        finding.subject.removeprefix("qf.billing/") for finding in report.findings if finding.code == code
    ]


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


@pytest.mark.parametrize(
    ("state", "listed", "duration", "is_named"),
    [
        ("success", (PYTHON, True), 2, True),
        ("failed", (PYTHON, True), 0, True),
        ("success", (PYTHON, True), 0, True),
        ("success", (PYTHON, False), 2, True),
        ("success", (EMPTY, True), 2, True),
        ("success", None, 2, True),
        ("success", (EMPTY, False), 0, False),
        ("success", (EMPTY, None), 2, False),
        ("success", ("own.SubclassOfEmpty", False), 0, False),
        ("success", None, 0, False),
        ("skipped", (PYTHON, True), 0, False),
        ("upstream_failed", (PYTHON, True), 0, False),
        (None, (PYTHON, True), 0, False),
    ],
)
def test_which_silent_task_is_named(estate, state, listed, duration, is_named):
    states, durations = {"load": "success", "a.b": state}, {"a.b": duration}
    dag = dag_run("night", 0, 2, states, run="d1", listed=listed and {"a.b": listed}, durations=durations)
    record = estate.ropa(dag, task("load", 1))
    assert (subjects(record, "no-task-events"), record.complete) == (["night.a.b"] * is_named, not is_named)
    assert ("switched off" in str(record.reasons)) == (listed == (PYTHON, False))
    qedro.archive(estate.source, to="archive")
    assert qedro.ropa("archive").reasons == record.reasons


def test_each_task_of_a_real_airflow_is_missed(estate):
    events = list(map(json.loads, (DATA / "captures" / "airflow3.jsonl").read_text().splitlines()))
    tasks = {sent["job"]["name"] for sent in events if sent["job"]["facets"]["jobType"]["jobType"] == "TASK"}
    assert (len(tasks), subjects(estate.ropa(*events), "no-task-events")) == (10, [])
    for name in tasks:
        record = estate.ropa(*(sent for sent in events if sent["job"]["name"] != name))
        assert [subject.partition("/")[2] for subject in subjects(record, "no-task-events")] == [name]


def test_one_night_does_not_vouch_for_another(estate):
    nights = [
        dag_run("night", 24 * day, 24 * day + 2, {"load": "success"}, run=f"d{day}") for day in range(3)
    ]
    events = *nights, task("load", 1, "d0", reads=["people"]), task("load", 49, "d2", reads=["people"])
    assert codes(estate.ropa(*events)) == ["no-task-events"]
    assert estate.ropa(*events, since="2026-03-03").complete
    assert codes(estate.ropa(*events, config="jobs: {'night*': {out_of_scope: Nothing here.}}")) == [
        "no-task-events"
    ]


def test_a_task_that_is_run_again_makes_no_other_one_silent(estate):
    both = {"load": "success", "send": "success"}
    first = dag_run("night", 0, 2, both | {"send": "failed"}, run="d1", key="scheduled")
    again = dag_run("night", 30, 32, both, run="d2", key="scheduled")
    events = first, task("load", 1), task("send", 1.5), again, task("send", 31, "d2")
    assert estate.ropa(*events, since="2026-03-02").complete


def test_a_task_that_names_no_run_of_its_workflow_counts_by_its_time(estate):
    dag = dag_run("night", 5, 7, {"load": "success"}, run="d1")
    assert [estate.ropa(dag, event("night.load", when)).complete for when in (4, 6, 8)] == [
        False,
        True,
        False,
    ]


def test_a_workflow_of_empty_tasks_is_whole(estate):
    dag = dag_run("night", 0, 1, {"done": "success"}, run="d1", listed={"done": (EMPTY, False)})
    assert estate.ropa(dag, event()).complete


def test_a_silent_task_may_have_made_a_copy_or_written_the_table(estate):
    erased = run("erase", 3, 4, writes=["people"], facets=tags(erasure="true"))
    rebuilt = run("copy", 5, 6, reads=["people"], writes=[changed("copy")])
    dag = dag_run("night", 0, 2, {"export": "success"}, run="d1")
    assert codes(estate.erasure(dag, erased, rebuilt, dataset="people")) == ["no-task-events"]
    assert "no-task-events" in codes(estate.provenance(dag, rebuilt, dataset="copy"))
    assert estate.lookup(dag, rebuilt, datasets="people").jobs_to_check[0].job == "qf.billing/night.export"
    elsewhere = event("night.export", 30, reads=["products"], writes=["feed"])
    assert estate.erasure(dag, elsewhere, erased, rebuilt, dataset="people").complete


def step(facets=None, run_facets=None, **datasets):
    own = job_type("QUERY") | SQL | (facets or {})
    return event(
        "job.query", 1, pair=None, facets=own, run_facets=parent("r", "job") | (run_facets or {}), **datasets
    )


@pytest.mark.parametrize(
    ("events", "is_unknown"),
    [
        ([event("job", facets=SQL)], True),
        ([event("job", run_facets=FAILED, reads=["a"], writes=["b"])], True),
        ([event("job", 2, run="r"), step()], True),
        ([event("job", 2, run="r", writes=["b"]), step(run_facets=FAILED)], True),
        ([event("job", kind="FAIL", facets=SQL)], True),
        ([event("job", facets=SQL), event("job", 1, facets=SQL, reads=["a"])], True),
        ([event("job", 2, run="r"), step(), step(writes=["b"])], False),
        ([event("job", kind="FAIL", facets=SQL), event("job", 1, facets=SQL, reads=["a"])], False),
        ([event("job", pair=None, facets=SQL | job_type("TEST"))], False),
        (
            [event("job", pair=None, run="r", facets=SQL), event("child", run_facets=parent("r", "job"))],
            False,
        ),
        ([event("job")], False),
    ],
)
def test_which_job_may_have_touched_anything(estate, events, is_unknown):
    record = estate.ropa(*events, event("other", writes=["people"]))
    assert subjects(record, "extraction-failed") == ["job"] * is_unknown
    qedro.archive(estate.source, to="archive")
    assert subjects(qedro.erasure("archive", dataset="people"), "extraction-failed") == ["job"] * is_unknown


@pytest.mark.parametrize(
    ("rule", "is_unknown"),
    [("reads: none, writes: []", False), ("reads: people", True), ("reads: people, writes: TODO", True)],
)
def test_a_rule_must_say_both_what_a_job_reads_and_what_it_writes(estate, rule, is_unknown):
    record = estate.ropa(
        event("job", facets=SQL), event("other", writes=["people"]), config=f"jobs: {{job: {{{rule}}}}}"
    )
    assert bool(subjects(record, "extraction-failed")) == is_unknown


def test_declared_datasets_bring_their_data_into_the_entry_and_stay_declared(estate):
    events = (
        event("job", facets=SQL),
        event("load", pair=("hr", "contract"), writes=[data("staff", special_category="health")]),
    )
    view = estate.ropa(*events, config="jobs: {job: {reads: staff, writes: wh/spare}}", view="purposes")
    entry = next(entry for entry in view.purposes if entry.id == "invoicing")
    assert ([label.value for label in entry.classification], entry.evidence[0].declared_reads) == (
        ["health"],
        ("wh/staff",),
    )
    assert "no event names" in next(
        finding.message for finding in view.findings if finding.code == "rule-unused"
    )
    assert "no-inputs" in codes(qedro.provenance(estate.source, dataset="spare"))
    with pytest.raises(qedro.UsageError, match="could be a/staff, wh/staff"):
        estate.ropa(*events, event(writes=["a/staff"]), config="jobs: {job: {reads: staff}}")


@pytest.fixture
def two_sources(estate):
    estate.write("qedro.yaml", CONTROLLER)
    estate.write("events/e.jsonl", lines([event(when=days_ago(5)), event(when=days_ago(1))]))
    estate.write("dbt/events/e.jsonl", lines([event("model", days_ago(9))]))
    return ["events", "dbt/events"]


@pytest.mark.parametrize(
    ("setting", "quiet"),
    [
        ("", ["dbt/events"]),
        ("never", []),
        ("10 days", []),
        ("12 hours", ["dbt/events", "events"]),
        ("{./dbt/events/: never}", []),
        ("{events: never}", ["dbt/events"]),
        ("{'*': 12h, 'dbt/*': 2 weeks}", ["events"]),
    ],
)
def test_a_quiet_source_is_found_directly_in_an_archive_and_in_a_seal(
    estate, two_sources, setting, quiet, monkeypatch
):
    monkeypatch.setattr("qedro_core.api.seals.find_spec", lambda name: None)
    estate.write("qedro.yaml", f"{CONTROLLER}quiet_after: {setting}")
    assert subjects(qedro.ropa(two_sources, days=30), "quiet-source") == quiet
    sealed = qedro.seal(two_sources, days=30, out="s.zip")
    assert (subjects(sealed.record, "quiet-source"), qedro.verify("s.zip").verified) == (quiet, True)
    qedro.archive(two_sources, to="archive")
    assert qedro.ropa("archive", days=30).complete == (not quiet)


def test_only_a_window_with_an_end_judges_silence(two_sources):
    quiet = {"days": 30}, {"until": "2099-01-01"}, {"live": True}, {"live": True, "until": days_ago(8)}
    assert not any(qedro.ropa(two_sources, **options).complete for options in quiet)
    fine = {}, {"since": days_ago(30)}, {"until": days_ago(8)}
    assert all(qedro.ropa(two_sources, **options).complete for options in fine)
    assert qedro.ropa("events", until="2099-01-01").complete


def test_a_folder_that_was_archived_once_does_not_go_quiet(two_sources):
    for source in reversed(two_sources):
        qedro.archive(source, to="archive")
    assert qedro.ropa("archive", days=30).complete


@pytest.mark.parametrize(
    "own",
    [
        {"pair": ("accountability", "legal-obligation"), "run_facets": parent("d1", "night")},
        {
            "run_facets": parent("d1", "night")
            | {"airflow": {"task": {"operator_class_path": "qedro_airflow.record.RopaOperator"}}}
        },
    ],
)
def test_qedros_own_task_and_its_workflow_are_no_sign_of_life(estate, own):
    tonight = (
        dag_run("night", days_ago(0.2), days_ago(0), {"record": "success"}, run="d1"),
        event("night.record", days_ago(0.1), **own),
    )
    assert codes(estate.ropa(event(when=days_ago(9)), *tonight, days=30)) == ["quiet-source"]
    assert "own tasks" in estate.ropa(*tonight, days=30).reasons[0]
    assert estate.ropa(event(when=days_ago(6)), *tonight, days=30).complete


def test_a_wrong_quiet_after_is_refused_with_its_line(estate):
    with pytest.raises(qedro.UsageError, match=r"qedro\.yaml:2: 'quiet_after' must be a period"):
        estate.ropa(event(), config="quiet_after: 7")


def test_an_event_from_the_future_is_flawed_and_does_not_count(estate):
    wrong = event(when="2099-01-01T00:00:00Z", pair=("invoicing", "consent"))
    for window in ({}, {"until": "2026-03-02"}, {"until": "2100-01-01"}):
        record = estate.ropa(event(), wrong, config="quiet_after: never", **window)
        assert (codes(record), record.activities[0].legal_basis.value) == (["unusable-record"], "contract")
    assert "2099" in as_text(record)
    assert estate.ropa(event(when=days_ago(-0.9))).complete


def test_an_archive_sets_the_future_apart_until_that_is_accepted(estate):
    estate.write("qedro.yaml", CONTROLLER)
    estate.write("ev/a.jsonl", lines([event()]))
    clock = estate.write("ev/clock.jsonl", lines([event(when="2099-01-01T00:00:00Z")]))
    assert shell("qedro archive ev --to arc", ".").returncode == 3
    clock.unlink()
    assert (list(estate.folder.glob("arc/2099*")), codes(qedro.ropa("arc"))) == ([], ["unusable-record"])
    assert (
        shell(
            "qedro archive ev --to arc --accept-loss --by Officer && qedro ropa arc --strict", "."
        ).returncode
        == 0
    )


def test_a_seal_judges_by_the_moment_at_which_it_was_made(estate, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=400)

    estate.write("qedro.yaml", CONTROLLER)
    estate.write("e.jsonl", lines([event(when=days_ago(1))]))
    assert qedro.seal("e.jsonl", days=500, out="s.zip").complete
    monkeypatch.setattr("qedro_core.api.options.datetime", Later)
    assert (qedro.ropa("e.jsonl", days=500).complete, qedro.verify("s.zip").verified) == (False, True)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "nan",
            "NaN",
            "<NA>",
            "NaT",
            "np.nan",
            "True",
            "'true'",
            "FALSE",
            "null",
            "None",
            "undefined",
            "\\N",
            "#REF!",
        ),
        *(
            "[nan]",
            "(None,)",
            "[object Object]",
            "<function purpose at 0x7f3a>",
            "{{ params.purpose }}",
            "{% if x %}a{% endif %}",
        ),
        *(
            "${PURPOSE}",
            "billing-$ENV",
            "$(purpose)",
            "$env:PURPOSE",
            "%PURPOSE%",
            "%(purpose)s",
            "%s",
            "billing_{env}",
            "{0}",
        ),
        *(
            "<%= purpose %>",
            "#{purpose}",
            "@@PURPOSE@@",
            "@purpose@",
            "@{pipeline().parameters.p}",
            "@pipeline().parameters.p",
        ),
        *("__PURPOSE__", "[[ purpose ]]", "((purpose))", "billing-<team>", "{{ purpose"),
    ],
)
def test_what_a_program_left_behind_is_no_purpose(estate, text):
    assert codes(estate.ropa(event(pair=(text, "contract")))) == ["not-declared"]
    mapped = estate.ropa(event(pair=None), config=f"jobs: {{invoices: {{purpose: {json.dumps(text)}}}}}")
    assert mapped.activities[0].purpose.value is None


@pytest.mark.parametrize(
    "text",
    [
        "nanny-payroll",
        "true-up billing",
        "Onboarding",
        "onoff",
        "Pflege <18 Jahre>",
        "19% VAT returns",
        "Payouts in US$",
        "R&D (phase 2)",
        "42",
        "stg__orders__daily",
        "C# training",
    ],
)
def test_an_odd_purpose_is_still_one(estate, text):
    assert estate.ropa(event(pair=(text, "contract"))).complete


def test_a_window_does_not_let_a_rule_excuse_a_task_that_processes_data(estate):
    events = (
        event("night.load", 1, reads=["people"]),
        dag_run("night", 48, 50, {"load": "success", "send": "success"}, run="d2"),
        event("night.send", 49, run_facets=parent("d2", "night")),
    )
    record = estate.ropa(*events, since="2026-03-03", config="jobs: {night: {out_of_scope: only sensors}}")
    assert (codes(record), "no rule can excuse it" in record.reasons[0]) == (["no-task-events"], True)


def test_a_source_whose_nightly_archiving_stops_goes_quiet(two_sources, monkeypatch):
    today = day_of(None)
    for ago, sources in ((60, two_sources), (59, two_sources), (1, two_sources[:1]), (0, two_sources[:1])):
        monkeypatch.setattr("qedro_core.api.archives.day_of", lambda _, ago=ago: today - timedelta(days=ago))
        for source in sources:
            qedro.archive(source, to="archive")
    assert codes(qedro.ropa("archive", days=30)) == ["quiet-source"]

"""Invocations of dbt that never ended, Cosmos's tasks whose nodes nobody reported, and an old package."""

import json
import re

import pytest

import qedro_core as qedro
from qedro_airflow.tag_format import Pair, encode
from tests.support.command import DATA
from tests.support.lineage import (
    as_text,
    at,
    changed,
    codes,
    event,
    job_type,
    parent,
    run,
    tags,
    with_answers,
)

BUILD = "local.DbtBuildLocalOperator"


def of_dbt(hour, task=None, attempt=1, target="prod", release="0.3.0"):
    facet = {"_producer": f"urn:qedro:dbt:{release}", "invocation_id": f"i{hour}", "target_name": target}
    named = {"dag_id": "d", "task_id": task, "run_id": f"day{hour // 24}", "try_number": str(attempt)}
    return {"dbt_run": facet | ({"airflow_task": named} if task else {})}


def invocation(hour, nodes="ab", *, ends=True, **of_run):
    """As the package writes it to the table."""

    def table(name):
        return {"node": f"model.shop.{name}", "namespace": of_run.get("target", "wh"), "name": name}

    facets = of_dbt(hour, **of_run)
    planned = {"art30_run": {"planned": list(map(table, nodes))}}
    own = {"run": f"whole{hour}", "pair": None, "facets": job_type("JOB"), "run_facets": facets | planned}
    start, end = (event("dbt/invocation.shop", hour + 0.1, kind, **own) for kind in ("START", "COMPLETE"))
    return [start, *built(hour, nodes, **of_run), end] if ends else [start]


def built(hour, nodes="ab", **of_run):
    return [
        sent
        for name in nodes
        for sent in run(
            f"dbt/model.shop.{name}",
            hour + 0.2,
            hour + 0.3,
            facets={"dbt_node": {"unique_id": f"model.shop.{name}"}},
            run_facets=of_dbt(hour, **of_run),
            reads=["people"],
            writes=[changed(f"{of_run.get('target', 'wh')}/{name}")],
        )
    ]


def task(hour, outcome="COMPLETE", name="build", attempt=1, operator=BUILD, **rest):
    facet = {
        "task": {"operator_class_path": f"cosmos.operators.{operator}", "task_id": name},
        "dag": {"dag_id": "d"},
        "dagRun": {"run_id": f"day{hour // 24}"},
        "taskInstance": {"try_number": attempt},
    }
    of_run = {"airflow": facet} | parent(f"dag{hour // 24}", "d")
    return run(f"d.{name}", hour, hour + 0.5, outcome, facets=job_type("TASK"), run_facets=of_run, **rest)


def test_an_invocation_that_ended_leaves_no_trace_in_the_record(estate):
    with_it, without = estate.ropa(invocation(0)), estate.ropa(built(0))
    assert (with_it.scope, with_it.complete) == (without.scope, True)
    assert estate.ropa(invocation(0), invocation(24), until=at(24.15)).complete


def test_an_invocation_with_no_end_withholds_the_mark_until_the_window_is_past_it(estate):
    events = invocation(0), invocation(24, ends=False), invocation(48)
    record = estate.ropa(*events)
    assert [(own.code, own.subject) for own in record.findings] == [("source-cut-short", "i24")]
    assert "source-cut-short" in codes(estate.provenance(*events, dataset="a"))
    assert estate.ropa(*events, since=re.search(r"--since (\S+)", record.reasons[0])[1]).complete
    assert not estate.ropa(*events, since=at(25)).complete
    assert estate.ropa(*events, until=at(23)).complete
    qedro.archive(estate.source, to="archive")
    assert qedro.ropa("archive").findings == record.findings


def test_another_invocation_does_not_show_that_a_killed_one_was_over(estate):
    events = invocation(0, ends=False), invocation(1, "a"), invocation(2, "c"), invocation(20, "c")
    assert not estate.ropa(*events, since=at(2)).complete
    assert estate.ropa(*events, since=at(13)).complete


def test_a_killed_run_s_copies_stay_in_doubt_if_only_another_target_was_built(estate):
    erase = run("forget", 30, 31, writes=["people"], facets=tags(erasure="true"))
    events = invocation(0, ends=False), invocation(1, target="dev"), erase, invocation(48, target="dev")
    assert codes(estate.erasure(*events, dataset="people")) == ["source-cut-short"]


def test_a_model_s_task_after_the_export_is_late_too(estate):
    of_node = {"name": "a_run", "operator": "local.DbtRunLocalOperator", "writes": ["a"]}
    late = [
        sent
        | {"job": sent["job"] | {"facets": job_type("TASK") | {"dbt_node": {"unique_id": "model.shop.a"}}}}
        for sent in task(24, **of_node)
    ]
    record = estate.ropa(task(0, **of_node), invocation(0, "a", task="a_run"), late)
    assert (codes(record), [own.job for own in record.activities]) == (
        ["source-cut-short"],
        ["dbt/model.shop.a"],
    )


def test_many_interrupted_runs_are_one_reason_with_a_window_that_leaves_out_all(estate):
    events = [invocation(24 * day, ends=day % 2 == 0) for day in range(11)]
    (reason,) = estate.ropa(*events).reasons
    assert reason.startswith("5 runs of dbt were interrupted")
    assert estate.ropa(*events, since=re.search(r"--since (\S+)", reason)[1]).complete


def test_a_baseline_accepts_one_interrupted_run_and_no_other(estate):
    events = [invocation(0), invocation(24, ends=False), invocation(48)]
    qedro.write(estate.ropa(*events), "baseline.json")
    assert not qedro.new_gaps(estate.ropa(*events, invocation(72)), "baseline.json")
    assert qedro.new_gaps(estate.ropa(*events, invocation(72, ends=False)), "baseline.json")


def test_a_developer_s_interrupted_run_counts_only_where_its_environment_does(estate):
    events = invocation(0), invocation(1, ends=False, target="dev")
    assert estate.ropa(*events, config="environments: [prod]").complete
    assert "source-cut-short" in codes(
        estate.erasure(*events, config="environments: [prod]", dataset="people")
    )


@pytest.mark.parametrize(
    ("later", "complete"),
    [
        ([task(1, attempt=2), invocation(1, task="build", attempt=2)], True),
        ([invocation(1, "a", task="a_run", attempt=2), invocation(2, "b", task="b_run", attempt=2)], True),
        ([task(1, attempt=2), invocation(1, "a", task="build", attempt=2)], False),
        ([task(24), invocation(24, task="build")], False),
        ([invocation(1, task="for_a_tenant", target="tenant")], False),
    ],
    ids=["retried", "by-other-tasks", "one-node-left", "the-next-night", "into-other-tables"],
)
def test_only_a_retry_of_every_node_makes_up_for_a_killed_run(estate, later, complete):
    record = estate.ropa(task(0, "FAIL"), invocation(0, ends=False, task="build"), *later)
    assert codes(record) == ([] if complete else ["source-cut-short"])
    assert {activity.namespace for activity in record.activities} == {"dbt"}


@pytest.mark.parametrize("pair", [None, ("operations", "contract")])
@pytest.mark.parametrize(("release", "found"), [("0.3.0", []), ("0.2.0", ["source-cut-short"])])
def test_a_task_that_failed_with_no_start_of_dbt_is_harmless_if_a_start_would_show(
    estate, release, found, pair
):
    nights = ([*task(hour, pair=pair), *built(hour, task="build", release=release)] for hour in (0, 48))
    record = estate.ropa(*nights, task(24, "FAIL", pair=pair))
    assert (codes(record), len(record.activities)) == (found, 2)


def test_an_erasure_asks_about_an_interrupted_run_unless_it_lies_behind_it(estate):
    erase = run("forget", 30, 31, writes=["people"], facets=tags(erasure="true"))
    whole = invocation(0), invocation(25), erase, invocation(48)
    assert estate.erasure(*whole, invocation(24, ends=False), dataset="people").complete
    for killed in (invocation(72, ends=False), invocation(24, "abc", ends=False)):
        reach = estate.erasure(*whole, killed, dataset="people")
        assert codes(reach) == ["source-cut-short"]
        assert estate.erasure(*whole, killed, dataset="people", config=with_answers(reach)).complete


def test_an_export_that_is_older_than_airflow_s_events_is_called_that(estate):
    folder = DATA / "captures" / "cosmos" / "tests_after_each"
    first_night = [folder / "airflow.jsonl", folder / "package.jsonl"]
    next_night = (
        first_night[0].read_text().replace("2026-12-25T", "2026-12-26T").replace("2026-02", "2026-03")
    )
    with_other_ids = re.sub(r"\b[0-9a-f]{4}(?=[0-9a-f]{4}-[0-9a-f]{4}-)", "ffff", next_night)
    config = estate.write("qedro.yaml", "controller: Acme")
    record = qedro.ropa([*first_night, estate.write("next.jsonl", with_other_ids)], config=config)
    assert [own.job for own in record.activities] == [own.job for own in qedro.ropa(first_night).activities]
    (reason,) = record.reasons
    assert ("older than Airflow's" in reason, "export it again" in reason) == (True, True)
    assert sum(name.endswith(".test") for name in record.scope.checks) == 7


def test_a_workflow_that_never_had_the_package_is_told_to_add_it(estate):
    record = estate.ropa(invocation(0), task(24))
    assert (codes(record), "qedro dbt install" in as_text(record)) == (["nodes-not-reported"], True)


def test_a_workflow_that_first_ran_after_the_export_is_late(estate):
    other = json.loads(json.dumps(task(24)).replace('"d"', '"e"').replace('"d.', '"e.'))
    assert codes(estate.ropa(task(0), invocation(0, task="build"), other)) == ["source-cut-short"]
    assert "nodes-not-reported" in codes(estate.ropa(other, task(48), invocation(48, task="build")))


def test_a_watcher_s_retry_after_the_export_may_have_run_dbt(estate):
    watcher = {"name": "a_run", "operator": "watcher.DbtRunWatcherOperator", "writes": ["a"]}
    producer = task(0, name="p", operator="watcher.DbtProducerWatcherOperator"), invocation(0, task="p")
    assert estate.ropa(*producer, task(1, **watcher)).complete
    retried = task(1, "FAIL", **watcher), task(2, attempt=2, **watcher)
    assert codes(estate.ropa(*producer, *retried)) == ["source-cut-short"]
    assert estate.ropa(*producer, *retried, invocation(2, "a", task="a_run", attempt=2)).complete


def test_in_async_mode_only_the_task_that_ran_the_sql_is_an_activity(estate):
    """A stand-in: the mode needs BigQuery, so the events follow Cosmos's source."""
    setup = task(0, name="setup", operator="_asynchronous.SetupAsyncOperator", writes=["a", "never_built"])
    model = task(1, name="a_run", operator="airflow_async.DbtRunAirflowAsyncOperator", writes=["a"])
    teardown = task(2, name="teardown", operator="_asynchronous.TeardownAsyncOperator")
    record = estate.ropa(setup, model, teardown)
    assert [(own.name, own.writes) for own in record.activities] == [("d.a_run", ("wh/a",))]
    (reason,) = record.reasons
    assert ("async mode" in reason, "qedro dbt install" in reason) == (True, False)


@pytest.mark.parametrize(("release", "omits"), [("0.1.0", "recipients"), ("0.2.0", "a function")])
def test_an_old_package_is_named_until_its_nodes_have_run_with_a_new_one(estate, release, omits):
    erase = run("forget", 10, 11, writes=["people"], facets=tags(erasure="true"))
    old = built(0, release=release), erase, built(24, release=release)
    record = estate.ropa(*old)
    (finding,) = record.findings
    assert (finding.code, finding.subject, record.complete) == ("outdated-producer", f"art30 {release}", True)
    assert omits in finding.message
    assert omits in as_text(estate.ropa(*old, view="recipients"))
    assert omits in as_text(estate.lookup(*old, datasets="people"))
    reach = estate.erasure(*old, dataset="people")
    assert codes(reach) == ["outdated-producer"]
    assert estate.erasure(*old, dataset="people", config=with_answers(reach)).complete
    assert not estate.ropa(*old, invocation(48)).findings
    assert estate.erasure(*old, invocation(48), dataset="people").complete


@pytest.mark.parametrize(
    "copied", [None, ("newsletter", "contract")], ids=["alone", "with-an-old-transformer"]
)
def test_flat_keys_are_shown_in_every_view_and_are_no_evidence(estate, copied):
    def night(hour, **meta):
        return event("dbt/ads", hour, pair=None if hour else copied, run_facets=tags("DBT_META", **meta))

    flat = night(0, purpose="newsletter", legal_basis="contract")
    record = estate.ropa(flat)
    assert (record.activities[0].legal_basis.provenance, codes(record)) == ("declared", ["flat-keys"])
    (entry,) = estate.ropa(flat, view="purposes").purposes
    assert (entry.provenance, entry.legal_basis[0].provenance, entry.evidenced) == (
        ("declared",),
        "declared",
        False,
    )
    for view in ("art30", "purposes", "authority"):
        assert "newsletter" in as_text(estate.ropa(flat, view=view))
    nested = night(24, processing=json.dumps({"purpose": "newsletter", "legal_basis": "contract"}))
    assert "--since 2026-03-02 leaves them out" in estate.ropa(flat, nested).reasons[0]
    assert codes(estate.ropa(flat, nested)) == ["flat-keys"]
    assert estate.ropa(flat, nested, since="2026-03-02").complete


@pytest.mark.parametrize(("declared_for", "purpose"), [("build", "audit"), ("", "invoicing")])
def test_a_task_s_own_declaration_beats_its_nodes_and_a_dag_s_does_not(estate, declared_for, purpose):
    of_task = task(0, pair=None)
    for sent in of_task:
        sent["job"]["facets"] |= tags(**dict.fromkeys(encode(declared_for, Pair("audit", "contract")), ""))
    record = estate.ropa(of_task, invocation(0, "a", task="build"))
    assert [own.purpose.value for own in record.activities] == [purpose]
    assert codes(record, withholds=False) == ["declarations-disagree"]

"""What real producers send. Each folder's expected.md says what must come out."""

from pathlib import Path

import qedro_core as qedro
from tests.support.cases import case_fixture, copies, open_codes
from tests.support.lineage import as_text, codes, with_answers

case = case_fixture("producers")


def test_airflow_skipped_task():
    assert copies(qedro.erasure("lineage", dataset="raw.members")) == {"wh/mart.mailing": False}
    assert [activity.runs for activity in qedro.ropa("lineage").activities] == [2, 1]


def test_check_could_not_run():
    report = qedro.quality("lineage")
    assert (report.unchecked, report.datasets[0].expectations[0].failures, report.complete) == (
        ("wh/a",),
        0,
        False,
    )


def test_dag_without_tasks():
    assert codes(qedro.ropa("lineage")) == ["no-task-events"]


def test_dbt_fusion_log():
    assert {activity.evidenced for activity in qedro.ropa("dbt.log").activities} == {True}


def test_drop_on_inputs():
    reach = qedro.erasure("lineage", dataset="p.raw.contacts")
    assert (reach.erasure.kind, reach.descendants[0].state, reach.complete) == ("dropped", "dropped", True)


def test_erasure_column_lineage():
    assert copies(qedro.erasure("lineage", dataset="people")) == {"wh/leak": False, "wh/mart": True}


def test_job_tags_dropped():
    view = qedro.ropa("lineage", view="purposes")
    assert codes(view, withholds=False) == ["tag-on-job"]
    assert "residency=us, special_category=health" in as_text(view)


def test_kinesis_records_export():
    record = qedro.ropa("lineage")
    assert (len(record.activities), record.complete) == (2, True)


def test_lineage_facet_job_entry():
    (activity,) = qedro.ropa("lineage").activities
    assert (activity.reads, activity.writes) == (("wh/patients",), ("wh/report",))


def test_model_as_job_tag():
    view = qedro.ropa("lineage", view="deployer")
    assert (len(view.use_cases), codes(view)) == (2, ["not-declared"])


def test_number_version():
    assert [use.version for use in qedro.ropa("lineage", view="deployer").use_cases[0].model_versions] == [
        "1.1",
        "1.10",
    ]


def test_parent_as_job_facet():
    record = qedro.ropa("lineage")
    assert (len(record.activities), record.scope.parents, record.complete) == (1, ("acme/wf",), True)


def test_python_list_tag():
    assert "no-art10-basis" in open_codes(qedro.ropa("lineage", view="purposes"))


def test_reused_run_id():
    record = qedro.ropa("lineage")
    assert (record.activities[0].runs, codes(record), codes(record, withholds=False)) == (
        3,
        ["undeclared-runs"],
        ["run-id-reused"],
    )


def test_spark_actions_of_one_application():
    record = qedro.ropa("lineage")
    assert [
        (activity.job, activity.runs, activity.reads, activity.writes) for activity in record.activities
    ] == [("spark/member_rollup", 2, ("hive://ms:9083/raw.members",), ("hive://ms:9083/mart.rollup",))]
    assert record.complete


def test_staging_folder_per_run():
    reach = qedro.erasure("lineage", dataset="lark.raw.members")
    assert [copy.dataset for copy in reach.descendants if copy.only_possibly] == ["bigquery/lark.mart.rollup"]
    chain = qedro.provenance("lineage", dataset="lark.mart.rollup")
    assert chain.steps[0].production.possible_inputs == ("bigquery/lark.raw.members",)
    assert (reach.complete, codes(chain)) == (False, ["no-inputs"])


def test_test_job_copies_data():
    record = qedro.ropa("lineage")
    assert (codes(record), "health" in as_text(record)) == (["not-declared"], True)


def test_trino_through_a_view():
    assert copies(qedro.erasure("lineage", dataset="h.crm.contacts"))["trino://t:8080/h.share.copy"] is False


def test_bigquery_script_union():
    # The bare tag vouches for neither of the two tables.
    events = Path("events.jsonl")
    events.write_text(
        events.read_text().replace('"value": "true"', '"value": "p.hr.sick_notes,p.hr.absence"')
    )
    reach = qedro.erasure("events.jsonl", dataset="p.hr.sick_notes")
    assert (copies(reach), reach.complete) == ({"bigquery/p.hr.absence": True}, True)
    chain = qedro.provenance("events.jsonl", dataset="p.shop.stock_daily")
    assert chain.steps[0].production.reads == ("bigquery/p.shop.stock",)
    assert "special-category-to-unclassified" not in codes(qedro.ropa("events.jsonl"), withholds=False)


def test_cosmos_watcher():
    record = qedro.ropa(["airflow.jsonl", "dbt.jsonl"])
    assert (record.activities, record.complete) == (qedro.ropa("dbt.jsonl").activities, True)
    assert {(own.code, own.subject) for own in qedro.ropa("airflow.jsonl").findings} == {
        (code, "default/pond.dbt_producer_watcher") for code in ("nodes-not-reported", "not-declared")
    }


def test_dbt_task_timeout():
    record = qedro.ropa(["airflow.jsonl", "dbt.jsonl"])
    assert ([own.name for own in record.activities], record.complete) == (
        ["model.pond.members", "model.pond.slow", "seed.pond.raw_members"],
        True,
    )
    before_the_retry = qedro.ropa(["airflow.jsonl"], until="2026-12-31T08:21:23Z")
    assert "Nobody reported what dbt had built" in as_text(before_the_retry)


def test_spark_app_complete_action_failed():
    (activity, _) = qedro.ropa("events.jsonl").activities
    assert (activity.runs, activity.runs_failed, activity.latest_run.outcome) == (2, 1, "failed")
    (copy,) = qedro.erasure("events.jsonl", dataset="members").descendants
    assert (copy.reached, copy.state, copy.run.outcome) == (False, "untouched", "failed")
    step = qedro.provenance("events.jsonl", dataset="audience").steps[0]
    assert [(run.when.day, run.outcome) for run in step.partial_writes] == [(3, "failed")]


def test_databricks_application_never_ends():
    production = qedro.provenance("events.jsonl", dataset="audience").steps[0].production
    assert (production.job, production.when.day, production.outcome) == ("larkmoor/job_7", 3, "completed")
    reach = qedro.erasure("events.jsonl", dataset="members")
    assert codes(reach) == ["overwrite-may-be-partial"]
    Path("qedro.yaml").write_text(with_answers(reach))
    reach = qedro.erasure("events.jsonl", dataset="members")
    assert (reach.descendants[0].state, reach.descendants[0].run.when.day, reach.complete) == (
        "rebuilt",
        3,
        True,
    )

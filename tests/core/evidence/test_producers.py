"""Cosmos, dbt's targets, Spark and message queues, beyond the small cases."""

import base64
import gzip
import json
import re

import pytest

import qedro_core as qedro
from tests.support.cases import copies
from tests.support.command import DATA
from tests.support.lineage import as_text, changed, codes, data, event, job_type, lines, parent, run, tags
from tests.support.machine import outside


def model(target, when=0, purpose="billing", **rest):
    run_facets = {"dbt_run": {"invocation_id": f"{target}{when}", "target_name": target}}
    facets = {"dbt_node": {"unique_id": "model.shop.invoices"}}
    run_facets |= tags("DBT_META", processing=json.dumps({"purpose": purpose, "legal_basis": "contract"}))
    return event(
        "dbt/invoices",
        when,
        pair=None,
        facets=facets,
        run_facets=run_facets,
        reads=["people"],
        writes=[f"{target}.invoices"],
        **rest,
    )


def test_environments_that_declare_differently_need_the_config(estate):
    events = model("prod"), model("dev", 1, "experiment"), event("other")
    assert codes(estate.ropa(*events)) == ["environments-differ"]
    assert estate.ropa(model("prod"), model("dev", 1)).complete
    record = estate.ropa(*events, config="environments: [prod]")
    assert ([activity.purpose.value for activity in record.activities], record.complete) == (
        ["billing", "invoicing"],
        True,
    )
    assert "1 run of dev left out" in as_text(record)
    assert codes(estate.ropa(*events, config="environments: [production]")) == ["silent-environment"]
    assert "wh/dev.invoices" in copies(
        estate.erasure(*events, config="environments: [prod]", dataset="people")
    )


def jaffle(*names):
    record = qedro.ropa([outside("jaffle-shop-captures") / f"{name}.jsonl" for name in names])
    return record, {
        activity.name.rpartition(".")[2]: activity
        for activity in record.activities
        if activity.name.startswith("model.")
    }


def test_one_build_task_is_named_after_none_of_its_models():
    record, models = jaffle("cosmos-one-build-task")
    assert (models, "nodes-not-reported" in codes(record)) == ({}, True)
    assert {activity.purpose.value for activity in record.activities} == {None}


@pytest.mark.parametrize("package", [[], ["cosmos-declared-table"]])
def test_each_model_of_a_declared_dag_keeps_its_own_purpose(package):
    record, models = jaffle("cosmos-declared-dag", *package)
    assert {
        name: model.purpose.value
        for name, model in models.items()
        if model.purpose.value != "sales-reporting"
    } == {"customers": "newsletter"}
    assert [(model.runs, set(model.reads) & set(model.writes)) for model in models.values()] == [
        (1, set())
    ] * 2
    assert "purpose-changed" not in codes(record, withholds=False)
    assert "declarations-disagree" in codes(record, withholds=False)
    assert len(record.activities) == 2


def test_a_model_is_one_job_also_on_a_day_without_the_packages_events(estate):
    folder = DATA / "captures" / "cosmos" / "declared_dag"
    both = [folder / "airflow.jsonl", folder / "package.jsonl"]
    year_before = re.sub(r"2026(?=-\d\d-\d\dT)", "2025", both[0].read_text())
    with_other_ids = re.sub(r"\b[0-9a-f]{4}(?=[0-9a-f]{4}-[0-9a-f]{4}-)", "ffff", year_before)
    record = qedro.ropa([*both, estate.write("earlier.jsonl", with_other_ids)])
    assert {activity.job: activity.runs for activity in record.activities if "/model." in activity.job} == {
        "dbt/model.acme.newsletter_audience": 2
    }


def test_the_insert_of_a_create_table_as_select_stays_the_producer():
    chain = qedro.provenance(outside("openlineage-compatibility-tests") / "CLL", dataset="tbl1")
    assert len(chain.steps[0].production.reads) == 2


def action(name, started, ended, **rest):
    return run(
        f"app.{name}", started, ended, facets=job_type("SQL_JOB"), run_facets=parent("app-run", "app"), **rest
    )


def test_a_write_without_inputs_does_not_displace_its_siblings(estate):
    events = (
        action("insert", 1, 2, reads=["raw"], writes=["t"]),
        action("create", 0, 3, writes=[changed("t", "CREATE")]),
    )
    assert estate.provenance(*events, dataset="t").steps[0].production.reads == ("wh/raw",)


def test_actions_stay_activities_where_the_application_declares_nothing(estate):
    record = estate.ropa(
        run("app", 0, 9, run="app-run", pair=None), action("insert", 1, 2, pair=None, writes=["t"])
    )
    assert [activity.name for activity in record.activities] == ["app.insert"]


def test_a_mapped_task_that_its_dag_calls_skipped_stays_but_rebuilds_nothing(estate):
    dag = event(
        "d",
        14,
        run="dag",
        pair=None,
        facets=job_type("DAG"),
        run_facets={"airflowState": {"tasksState": {"t": "skipped"}}},
    )
    tasks = [
        run("d.t", 12, 13, run_facets=parent("dag", "d"), reads=["people"], writes=[changed("copy")])
        for _ in range(2)
    ]
    erase = run("erase", 10, 11, writes=[changed("people", "DROP")])
    assert estate.ropa(dag, *tasks).activities[0].runs == 2
    assert copies(estate.erasure(dag, *tasks, erase, dataset="people")) == {"wh/copy": False}


def test_column_lineage_adds_no_second_name_for_an_input(estate):
    columns = {"fields": {"a": {"inputFields": [{"namespace": "wh", "name": "RAW.people", "field": "a"}]}}}
    record = estate.ropa(event(reads=["crm.raw.people"], writes=[data("t", {"columnLineage": columns})]))
    assert record.activities[0].reads == ("wh/crm.raw.people",)


@pytest.mark.parametrize(
    ("namespace", "domain"),
    [
        ("local://some.host.name", "some.host.name"),
        ("http://localhost:18081", "localhost"),
        ("10.0.0.1:80", "10.0.0.1"),
        ("acme.crm", "crm"),
    ],
)
def test_a_domain_is_no_piece_of_a_hosts_name(estate, namespace, domain):
    assert estate.ropa(event(f"{namespace}/job")).activities[0].domain == domain


TEXT = json.dumps(event("inside")).encode()


def encoded(content):
    return base64.b64encode(content).decode()


@pytest.mark.parametrize(
    "envelope",
    [
        {"receivedMessages": [{"ackId": "x" * 60, "message": {"data": encoded(TEXT)}}]},
        [{"message": {"data": encoded(gzip.compress(TEXT))}}],
        {"Messages": [{"Body": json.dumps({"Type": "Notification", "Message": TEXT.decode()})}]},
        {"events": [{"timestamp": 1, "message": f"INFO {TEXT.decode()}"}]},
        {"topic": "lineage", "offset": 3, "value": json.loads(TEXT)},
    ],
)
def test_events_inside_an_envelope_are_read(estate, envelope):
    report = qedro.events(estate.write("export.json", json.dumps(envelope, indent=1)))
    assert (report.scope.events, report.complete) == (1, True)


def test_an_envelope_that_cannot_be_opened_withholds_the_mark(estate):
    estate.write("in/events.ndjson", lines([event()]))
    estate.write("in/shard.json", json.dumps({"Records": [{"Data": encoded(bytes(range(128, 256)))}]}))
    assert codes(qedro.events("in")) == ["unread-file"]


def test_a_seed_task_is_matched_by_time_to_the_events_of_an_older_package(estate):
    airflow = {"airflow": {"task": {"operator_class_path": "cosmos.operators.local.DbtSeedLocalOperator"}}}
    task = run("d.seed", 0, 4, pair=None, facets=job_type("TASK"), run_facets=airflow)
    assert estate.ropa(task, model("prod", 2)).complete
    assert "nodes-not-reported" in codes(estate.ropa(task, model("prod", 5)))

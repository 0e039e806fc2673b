"""One real `dbt build` on DuckDB, read from the project folder."""

import json
from datetime import UTC, datetime

import qedro_core
from tests.dbt.projects import SHOP
from tests.dbt.records import activities, as_json, classification, events, record, runs

PREFIX = "duckdb://shop.duckdb/shop."


def endings(project):
    return {event["job"]["name"]: event for event in events(project.folder) if event["eventType"] != "START"}


def replaced(project):
    return {
        dataset["name"]
        for event in events(project.folder)
        for dataset in event.get("outputs", [])
        if dataset["facets"].get("lifecycleStateChange", {}).get("lifecycleStateChange") == "OVERWRITE"
    }


def test_each_node_that_ran_is_one_evidenced_activity(built_shop):
    found = record(built_shop.folder)
    assert activities(found, PREFIX) == SHOP
    assert runs(found) == dict.fromkeys(SHOP, 1)
    assert {activity["purpose"]["via"] for activity in found["activities"]} == {"processing"}
    assert (found["complete"], found["reasons"]) == (True, [])


def test_sources_columns_seeds_and_folders_classify(built_shop):
    customers = {("subject_type", "customer"), ("residency", "NO"), ("data_category", "contact")}
    assert classification(record(built_shop.folder)) == {
        "model.shop.churn_scores": set(),
        "model.shop.invoices": {
            *(("data_category", "financial"), ("data_category", "contact")),
            *(("subject_type", "customer"), ("subject_type", "none")),
        },
        "model.shop.newsletter": {("retention", "P3Y")},
        "model.shop.stg_customers": customers,
        "seed.shop.vat_rates": {("subject_type", "none")},
        "snapshot.shop.customer_history": customers | {("retention", "P3Y")},
    }
    tags = endings(built_shop)["model.shop.stg_customers"]["inputs"][0]["facets"]["tags"]["tags"]
    assert [(tag["key"], tag["field"]) for tag in tags if "field" in tag] == [("data_category", "email")]


def test_a_failure_is_recorded_without_its_message(built_shop):
    assert endings(built_shop)["model.shop.churn_scores"]["eventType"] == "FAIL"
    assert "a@example.org" in (built_shop.folder / "logs" / "dbt.log").read_text()
    assert "a@example.org" not in json.dumps(events(built_shop.folder))


def test_tests_become_checks_of_the_dataset_that_they_are_about(built_shop):
    quality = as_json(qedro_core.quality([str(built_shop.folder)]))
    assert {
        (
            dataset["dataset"].removeprefix(PREFIX),
            *(check[key] for key in ("assertion", "column", "severity", "runs", "failures")),
        )
        for dataset in quality["datasets"]
        for check in dataset["expectations"]
    } == {
        ("analytics.audience", "not_null", "email", "error", 1, 1),
        ("analytics.invoices", "no_negative_rates", None, "error", 1, 0),
        ("analytics.stg_customers", "not_null", "email", "warn", 1, 1),
        ("analytics.stg_customers", "unique", "id", "error", 1, 0),
        ("crm.orders", "relationships", "customer_id", "error", 1, 0),
    }


def test_a_test_of_an_ephemeral_model_belongs_to_no_dataset(built_shop):
    (event,) = (event for name, event in endings(built_shop).items() if "not_null_paid_orders" in name)
    assert [(test["type"], test["status"]) for test in event["run"]["facets"]["test"]["tests"]] == [
        ("not_null", "pass")
    ]
    assert [(dataset["name"], "inputFacets" in dataset) for dataset in event["inputs"]] == [
        ("shop.crm.orders", False)
    ]


def test_only_a_replaced_table_is_overwritten(shop):
    first = {
        *("shop.analytics.audience", "shop.analytics.stg_customers", "shop.analytics.vat_rates"),
        "shop.analytics_dbt_test__audit.not_null_newsletter_email",
    }
    assert replaced(shop) == first
    shop.dbt("build", "--full-refresh", "--select", "invoices", "customer_history")
    assert replaced(shop) == first | {"shop.analytics.invoices"}


def test_each_node_says_whether_it_wrote_a_view_or_a_table(built_shop):
    assert {
        name: event["outputs"][0]["facets"]["datasetType"]["datasetType"]
        for name, event in endings(built_shop).items()
        if name in SHOP
    } == dict.fromkeys(SHOP, "TABLE") | {"model.shop.stg_customers": "VIEW"}


def test_an_erasure_reaches_a_view_that_was_not_built_again(built_shop, tmp_path):
    dropped = {"lifecycleStateChange": {"lifecycleStateChange": "DROP"}}
    erasure = {
        "eventType": "COMPLETE",
        "eventTime": datetime.now(UTC).isoformat(),
        "run": {"runId": "0192f0c1-7a55-7000-8000-000000000001"},
        "job": {"namespace": "dbt", "name": "erase"},  # A relative path is not shared with another namespace.
        "outputs": [
            {"namespace": "duckdb://shop.duckdb", "name": "shop.crm.tbl_customers", "facets": dropped}
        ],
    }
    (tmp_path / "erasure.json").write_text(json.dumps(erasure))
    sources = [str(built_shop.folder), str(tmp_path / "erasure.json")]
    copies = qedro_core.erasure(sources, dataset="shop.crm.tbl_customers").descendants
    assert [(copy.dataset, copy.state) for copy in copies if copy.reached] == [
        (f"{PREFIX}analytics.stg_customers", "view")
    ]


def test_provenance_reaches_the_commit_that_ci_named(built_shop):
    steps = as_json(qedro_core.provenance([str(built_shop.folder)], dataset="invoices"))["steps"]
    assert steps[0]["production"]["code"] == {
        "repository": "https://git.example/shop/warehouse",
        "commit": "4f2a9c1d",
        "branch": "main",
        "path": "models/billing/invoices.sql",
    }
    assert "hunter2" not in json.dumps(events(built_shop.folder))


def test_commands_that_build_no_data_add_no_runs(shop):
    before = record(shop.folder)["activities"]
    for command in (["compile"], ["docs", "generate"], ["ls"], ["run", "--empty", "-s", "stg_customers"]):
        shop.dbt(*command)
        after = record(shop.folder)
        assert (len(events(shop.folder)), after["activities"], after["complete"]) == (24, before, True), (
            command
        )


def test_a_second_build_and_a_retry_add_a_run_each(shop):
    shop.dbt("build", status=1)
    assert runs(record(shop.folder)) == dict.fromkeys(SHOP, 2)
    shop.dbt("retry", status=1)
    assert runs(record(shop.folder)) == dict.fromkeys(SHOP, 2) | {"model.shop.churn_scores": 3}


def test_a_deferred_run_names_the_table_that_it_really_read(shop, tmp_path):
    shop.dbt("run", "--target", "prod", "--select", "stg_customers", "--target-path", tmp_path / "state")
    shop.dbt(
        *("run", "--select", "invoices", "--defer", "--favor-state", "--state", tmp_path / "state"), status=1
    )
    assert [dataset["name"] for dataset in endings(shop)["model.shop.invoices"]["inputs"]] == [
        "shop.prod.stg_customers",
        "shop.prod.vat_rates",
        "shop.crm.orders",
    ]
    assert any("--defer" in reason for reason in record(shop.artifacts(tmp_path / "saved"))["reasons"])


def test_each_event_names_its_target(shop):
    shop.dbt("seed", "--target", "prod")
    targets = [event["run"]["facets"]["dbt_run"]["target_name"] for event in events(shop.folder)]
    assert targets == ["dev"] * 24 + ["prod"] * 2


def test_the_airflow_task_that_started_dbt_is_named(shop):
    context = {"DAG_ID": "nightly", "TASK_ID": "rates.seed", "DAG_RUN_ID": "manual__1", "TRY_NUMBER": "2"}
    shop.dbt("seed", **{f"AIRFLOW_CTX_{name}": value for name, value in context.items()})
    task = {"dag_id": "nightly", "task_id": "rates.seed", "run_id": "manual__1", "try_number": "2"}
    tasks = [event["run"]["facets"]["dbt_run"].get("airflow_task") for event in events(shop.folder)]
    assert tasks == [None] * 24 + [task] * 2


def test_a_test_that_could_not_run_is_sent_as_an_error(shop, tmp_path):
    shop.write(
        {
            "tests/on_a_table.sql": "select no_such_column from {{ ref('vat_rates') }}",
            "tests/on_no_table.sql": "select no_such_column",
        }
    )
    shop.dbt("test", "--select", "on_a_table", "on_no_table", "stg_customers", status=1)
    for source in (shop.folder, shop.artifacts(tmp_path / "saved")):
        statuses = {}
        for event in events(source):
            for test in event["run"]["facets"].get("test", {}).get("tests", []):
                statuses[test["type"]] = test["status"]
            for dataset in event.get("inputs", []):
                facet = dataset.get("inputFacets", {}).get("dataQualityAssertions", {})
                for assertion in facet.get("assertions", []):
                    statuses[assertion["name"]] = assertion["status"]
                    assert assertion["success"] == (assertion["status"] == "pass")
        assert (statuses["on_a_table"], statuses["on_no_table"]) == ("error", "error")
        assert statuses["unique_stg_customers_id"] == "pass"
        assert statuses["not_null_stg_customers_email"] == "fail"  # Its severity is warn.

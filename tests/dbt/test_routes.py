"""The hook, the artifacts, the table and dbt-ol, all of one build on real PostgreSQL."""

import json
import subprocess
from types import SimpleNamespace

import pytest

import qedro_core
from qedro_core import Exposure
from qedro_core.reports.account import without_account
from tests.dbt.projects import AWKWARD_PURPOSE, SHOP, Project, clean_environment, postgres_output
from tests.dbt.records import activities, as_json, classification, events, facts, node_events, record, runs
from tests.support.machine import ROOT


def dbt_ol(project, *arguments):
    """The events of a real `dbt-ol`, sent through the transformer."""
    path = project.folder.with_suffix(".jsonl")
    transport = {
        "type": "transform",
        "transformer_class": "qedro_dbt.transformer.ProcessingTransformer",
        "transport": {"type": "file", "log_file_path": str(path), "append": True},
    }
    project.write({"openlineage.yml": json.dumps({"transport": transport})})
    environment = clean_environment() | {"HOME": str(project.folder)}
    done = subprocess.run(
        ["dbt-ol", *arguments], cwd=project.folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1, done.stdout + done.stderr
    return path


@pytest.fixture(scope="module")
def routes(dbt_server, postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    project = Project.shop(dbt_server, folder / "shop", postgres_output(postgres, "dbt_routes"))
    wrapper = dbt_ol(project, "build", "--target", "dev")
    artifacts = project.artifacts(folder / "artifacts")
    table = folder / "table.jsonl"
    table.write_text(project.dbt("--quiet", "run-operation", "art30.export_events"))
    prefix = f"postgres://{postgres.host}:{postgres.port}/dbt_routes."
    database = f"postgresql://{postgres.user}@{postgres.host}:{postgres.port}/dbt_routes#audit.events"
    return SimpleNamespace(
        hook=project.folder,
        artifacts=artifacts,
        table=table,
        database=database,
        wrapper=wrapper,
        prefix=prefix,
    )


@pytest.mark.parametrize("route", ["hook", "artifacts", "table", "database"])
def test_each_of_our_routes_gives_the_whole_record(routes, built_shop, route):
    found = record(getattr(routes, route))
    assert activities(found, routes.prefix) == SHOP
    assert classification(found) == classification(record(built_shop.folder))
    assert (found["complete"], found["reasons"]) == (True, [])


def test_our_routes_give_the_same_events(routes):
    hook, artifacts, table, database = (
        sorted(json.dumps(event, sort_keys=True) for event in node_events(source))
        for source in (routes.hook, routes.artifacts, routes.table, routes.database)
    )
    assert len(hook) == 24
    assert hook == artifacts == table == database
    assert len(events(routes.table)) == 26


def test_the_table_read_in_place_gives_the_record_that_the_files_give(routes):
    assert without_account(record(routes.database)) == without_account(record(routes.hook))


def test_dbt_ol_agrees_apart_from_its_known_faults(routes):
    # It sends no run for a seed, and names a source by its name, not its identifier. It takes an ephemeral
    # model for a table.
    faulty_reads = {
        "model.shop.invoices": [
            "analytics.paid_orders",
            "analytics.stg_customers",
            "analytics.vat_rates",
        ],
        "model.shop.stg_customers": ["crm.customers"],
        "snapshot.shop.customer_history": ["crm.customers"],
    }
    assert activities(record(routes.wrapper), routes.prefix) == {
        job: (purpose, basis, faulty_reads.get(job, reads), writes)
        for job, (purpose, basis, reads, writes) in SHOP.items()
        if not job.startswith("seed.")
    }


def test_all_routes_together_count_each_run_and_check_once(routes):
    sources = [str(source) for source in (routes.hook, routes.artifacts, routes.table, routes.wrapper)]
    found = record(*sources)
    assert runs(found) == dict.fromkeys(SHOP, 1)
    assert (found["complete"], found["reasons"]) == (True, [])
    datasets = as_json(qedro_core.quality(sources))["datasets"]
    (customers,) = (dataset for dataset in datasets if dataset["dataset"].endswith("stg_customers"))
    assert {(check["name"], check["runs"], check["failures"]) for check in customers["expectations"]} == {
        ("not_null_stg_customers_email", 1, 1),
        ("unique_stg_customers_id", 1, 0),
    }


def test_the_transformer_adds_the_facet_to_nodes_and_not_to_tests(routes):
    stamped = {
        (facets["jobType"]["jobType"], facets["processing"]["purpose"])
        for event in events(routes.wrapper)
        if "processing" in (facets := event["job"]["facets"])
    }
    assert stamped == {
        *(("MODEL", purpose) for purpose in ("churn-prediction", "customer-care", "invoicing")),
        *(("MODEL", AWKWARD_PURPOSE), ("SNAPSHOT", "audit-trail")),
    }


def test_a_purpose_cannot_break_out_of_the_insert(routes, postgres):
    assert postgres.sql("select count(*) from crm.orders", "dbt_routes") == "1"
    query = """select distinct event_json::json #>> '{job,facets,processing,purpose}'
        from audit.events where event_json like '%model.shop.newsletter%'"""
    assert postgres.sql(query, "dbt_routes") == AWKWARD_PURPOSE


def test_dbt_ol_with_structured_logs_counts_each_run_once_too(dbt_server, postgres, tmp_path):
    project = Project.shop(dbt_server, tmp_path / "shop", postgres_output(postgres, "dbt_structured"))
    wrapper = dbt_ol(project, "--consume-structured-logs", "build")
    # This mode also reports ephemeral models and the statements of hooks as jobs.
    extra = ("model.shop.all_orders", "model.shop.paid_orders", "operation.")
    together = runs(record(project.folder, wrapper))
    assert {job: n for job, n in together.items() if not job.startswith(extra)} == dict.fromkeys(SHOP, 1)
    theirs = activities(record(wrapper), "")
    assert {job: theirs[job][:2] for job in SHOP} == {job: row[:2] for job, row in SHOP.items()}


@pytest.mark.parametrize("route", ["hook", "artifacts", "table", "wrapper"])
def test_dbt_s_tags_and_owner_arrive_by_every_route(routes, route, tmp_path):
    config = tmp_path / "qedro.yaml"
    config.write_text("tags: {contains_pii: {data_category: contact}, 'dbt:retention': {retention: P2Y}}")
    source = str(getattr(routes, route))
    found = qedro_core.ropa(source, config=config)
    (customers,) = (dataset for dataset in found.datasets if dataset.dataset.endswith("stg_customers"))
    assert {(label.key, label.value, label.provenance) for label in customers.classification} == {
        ("data_category", "contact", "declared"),
        ("retention", "P2Y", "declared"),
    }
    owners = {
        entry.purpose: entry.owner
        for entry in qedro_core.ropa(source, config=config, view="purposes").purposes
    }
    assert "Customer Care" in owners["customer-care"]


def test_dbt_ol_names_an_exposure_but_not_its_recipient(routes):
    def exposures(source):
        outputs = (output for event in events(source) for output in event.get("outputs") or ())
        return {
            fact
            for output in outputs
            for fact in facts("dataset", output["facets"])
            if type(fact) is Exposure
        }

    assert exposures(routes.wrapper) == {Exposure("mailer")}
    assert exposures(routes.hook) == {Exposure("mailer", "the mail service")}


def test_the_members_that_readers_say_they_need_are_enough(routes):
    captures = ROOT / "tests" / "data" / "captures"
    sources = (routes.hook, routes.wrapper, captures / "airflow3.jsonl", captures / "cosmos")
    kinds = set()
    for event in events(*sources):
        datasets = [*(event.get("inputs") or ()), *(event.get("outputs") or ())]
        holders = [("job", event["job"]), ("run", event["run"]), *(("dataset", each) for each in datasets)]
        for on, holder in holders:
            whole = facts(on, holder.get("facets"))
            assert facts(on, holder.get("facets"), archived=True) == whole
            kinds |= {type(fact).__name__ for fact in whole}
    assert kinds >= {"Declaration", "Exposure", "HowToDeclare", "NodeRunner", "Owner", "Tag", "TaskRun"}

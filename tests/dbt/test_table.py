"""The opt-in table of events in the warehouse."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from tests.dbt.projects import AWKWARD_PURPOSE, HERE, SHOP, Project, clean_environment, postgres_output
from tests.dbt.records import activities, events, node_events, record, runs
from tests.support.manual import page

TABLE = {"art30_events_table": "audit.events"}
EXPORT = ("--quiet", "--log-level-file", "none", "run-operation", "art30.export_events")


def export(project, *arguments, variables=None):
    path = project.folder.with_suffix(".jsonl")
    path.write_text(project.dbt(*EXPORT, *arguments, variables=variables))
    return path


def test_the_table_keeps_every_invocation(shop):
    shop.dbt("seed")
    found = record(export(shop))
    assert activities(found, "duckdb://shop.duckdb/shop.") == SHOP
    assert runs(found) == dict.fromkeys(SHOP, 1) | {"seed.shop.vat_rates": 2}


def test_the_first_release_s_rows_are_exported_from_a_date(shop):
    with duckdb.connect(shop.folder / "shop.duckdb") as warehouse:
        columns = warehouse.sql("select column_name, column_type from (describe audit.events)").fetchall()
        warehouse.execute("create table analytics.kept (event_time text, event_json text)")
        rows = [("2026-06-30T23:59:59.999999Z", '{"n": 1}'), ("2026-07-01T00:00:00.000000Z", '{"n": 2}')]
        warehouse.executemany("insert into analytics.kept values (?, ?)", rows)
    assert columns == [("event_time", "VARCHAR"), ("event_json", "VARCHAR")]
    exported = export(shop, "--args", "{since: 2026-07-01}", variables={"art30_events_table": "kept"})
    assert exported.read_text() == '{"n": 2}\n'


def test_a_warehouse_that_reads_backslashes_as_escapes_and_several_inserts(dbt_server, postgres, tmp_path):
    output = postgres_output(postgres, "dbt_escapes")
    postgres.sql("alter database dbt_escapes set standard_conforming_strings = off")
    model = (
        (HERE / "shop" / "models" / "newsletter.sql")
        .read_text()
        .replace("{{ ref('customer_history') }}", "(select 1 id, 2 email) t")
    )
    model += "{{ config(meta={'note': 'long' * 10000}) }}"
    model += "".join(f"{{{{ config(meta={{'note{n}': 'long' * 10000}}) }}}}" for n in range(6))
    project = Project.of(
        dbt_server, tmp_path / "shop", {"models/a.sql": model, "models/b.sql": "select 1"}, output
    )
    project.dbt("run", "--threads", "1", variables=TABLE)
    assert (project.folder / "logs" / "dbt.log").read_text().count("insert into") == 3
    exported = export(project, variables=TABLE)
    assert sorted(map(str, node_events(exported))) == sorted(map(str, events(project.folder)))
    assert activities(record(exported), "")["model.shop.a"][0] == AWKWARD_PURPOSE


def test_a_table_that_refuses_the_events_costs_neither_models_nor_the_copy_on_disk(shop):
    with duckdb.connect(shop.folder / "shop.duckdb") as warehouse:
        warehouse.execute("create or replace table audit.events (other text)")
    assert "OK loaded seed" in shop.dbt("seed", status=2)
    assert runs(record(shop.folder))["seed.shop.vat_rates"] == 2


def test_a_killed_invocation_shows_in_the_table(shop):
    kill = "import os\ndef model(dbt, session):\n    return os.kill(os.getpid(), 9)"
    shop.write({"models/billing/stop.py": kill}).dbt("run", "--select", "stop", status=-9)
    shop.dbt("seed")
    (reason,) = record(export(shop))["reasons"]
    assert "it was interrupted" in reason
    assert record(shop.folder)["reasons"] == [reason]


def test_invocations_that_end_early_or_build_nothing_leave_no_open_start(shop):
    shop.dbt("run", "--fail-fast", status=1)
    shop.dbt("retry", status=1)
    shop.dbt("test", "--select", "stg_customers")
    shop.dbt("run", "--empty", "--select", "stg_customers")
    assert record(export(shop))["reasons"] == []


def test_a_connection_that_executes_nothing_reports_nothing(shop, tmp_path):
    """A stand-in for Cosmos's async mode, which does the same to BigQuery's connection."""
    before = events(export(shop))
    program = """
from dbt.adapters.contracts.connection import AdapterResponse
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import cli
from dbt_common.clients.agate_helper import empty_table
response = AdapterResponse("mock_duckdb_adapter_response")
DuckDBConnectionManager.execute = lambda *_, **__: (response, empty_table())
cli(["run", "--select", "stg_customers"])"""
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=shop.folder,
        env=clean_environment(),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "OK created sql view" in done.stdout) == (0, True), done.stdout
    assert "Cosmos's async mode" in str(record(shop.artifacts(tmp_path / "saved"))["scope"]["passed_over"])
    assert (runs(record(shop.folder)), record(shop.folder)["reasons"]) == (dict.fromkeys(SHOP, 1), [])
    assert events(export(shop)) == before


@pytest.mark.parametrize("width", [65535, 8000])
def test_a_wide_model_fits_a_narrow_column_whole(dbt_server, postgres, tmp_path, width):
    """PostgreSQL stands in for Redshift's widest text, and for a narrow column on SQL Server."""
    output = postgres_output(postgres, database := f"dbt_width_{width}")
    postgres.sql(
        f"create schema audit; create table audit.events (event_time text, event_json varchar({width}))",
        database,
    )
    columns = [{"name": f"column_{n}", "config": {"meta": {"data_category": "contact"}}} for n in range(1500)]
    meta = {"processing": {"purpose": "billing", "legal_basis": "contract"}, "note": "long" * 70000}
    schema = {"models": [{"name": "wide", "config": {"meta": meta}, "columns": columns}]}
    files = {"models/wide.sql": "select 1", "models/schema.yml": json.dumps(schema)}
    project = Project.of(dbt_server, tmp_path / "shop", files, output)
    project.dbt("run", variables=TABLE)
    found = record(export(project, variables=TABLE))
    assert (runs(found), found["reasons"]) == ({"model.shop.wide": 1}, [])
    assert len(found["datasets"][0]["classification"]) == len(columns)
    assert found["datasets"] == record(project.folder)["datasets"]


def test_the_guides_setting_keeps_developers_out_of_the_table(dbt_server, postgres, tmp_path):
    output = postgres_output(postgres, "dbt_rights")
    setting = re.search(r"vars:\n  art30_events_table: .*", page("cosmos-guide"))[0]
    files = {
        "dbt_project.yml": f"name: shop\nprofile: shop\non-run-end: vacuum\n{setting}",
        "models/a.sql": "{{ art30.declare('billing', 'contract') }} select 1",
    }
    project = Project.of(dbt_server, tmp_path / "shop", files, output)
    project.dbt("run", "--target", "prod")
    postgres.sql("create role dbt_developer login; grant create on database dbt_rights to dbt_developer")
    project.connect(output | {"user": "dbt_developer"}).dbt("run")
    assert postgres.sql("select count(*) from audit.art30_events", "dbt_rights") == "4"
    refused = project.dbt("run", variables={"art30_events_table": "audit.art30_events"}, status=2)
    assert ("OK created" in refused, "permission denied" in refused) == (True, True)


@pytest.mark.parametrize("setting", ["+unlogged: true", "+contract: {enforced: true}"])
def test_what_a_project_sets_for_all_models_is_not_set_for_the_table(dbt_server, postgres, tmp_path, setting):
    output = postgres_output(postgres, database := f"dbt_{setting[1:9]}")
    files = {
        "dbt_project.yml": f"name: shop\nprofile: shop\nmodels: {{{setting}}}",
        "models/a.sql": "{{ art30.declare('billing', 'contract') }} select 1 as id",
        "models/a.yml": "models: [{name: a, columns: [{name: id, data_type: integer}]}]",
    }
    Project.of(dbt_server, tmp_path, files, output).dbt("run", variables=TABLE)
    assert postgres.sql("select relpersistence from pg_class where relname = 'events'", database) == "p"
    assert postgres.sql("select count(*) from audit.events", database) == "4"


def test_first_invocations_take_turns_in_creating_the_table(dbt_server, postgres, tmp_path):
    """Another one makes the table while this one waits for the lock."""
    output = postgres_output(postgres, "dbt_turns")
    project = Project.of(dbt_server, tmp_path, {"models/a.sql": "select 1"}, output)
    other = """begin; select pg_advisory_xact_lock(30);
    create schema audit; create table audit.events (event_time text, event_json text);
    do $$ begin for n in 1..1200 loop
      exit when exists (select from pg_locks where locktype = 'advisory' and not granted);
      perform pg_sleep(0.1);
    end loop; end $$; commit"""
    with ThreadPoolExecutor() as pool:
        made = pool.submit(postgres.sql, other, "dbt_turns")
        project.dbt("run", variables=TABLE)
        made.result()
    assert postgres.sql("select count(*) from audit.events", "dbt_turns") == "4"


def test_a_warehouse_s_own_macro_creates_the_table(dbt_server, tmp_path):
    own = "{% macro duckdb__create_table_as(temporary, relation, sql, language='sql') %}"
    own += "{% do [varargs, kwargs] %}"
    own += "create table {{ relation }} as select *, 1 as its_own from ({{ sql }}){% endmacro %}"
    project = Project.of(dbt_server, tmp_path, {"macros/create.sql": own, "models/a.sql": "select 1"})
    project.dbt("run", variables=TABLE)
    with duckdb.connect(project.folder / "shop.duckdb") as warehouse:
        assert warehouse.sql("select count(*), count(its_own) from audit.events").fetchall() == [(4, 0)]


def test_a_bad_table_name_stops_the_run_before_any_model(shop):
    output = shop.dbt("run", variables={"art30_events_table": "events; drop table x"}, status=2)
    assert "art30_events_table must be a name" in output
    assert "START sql" not in output


@pytest.mark.parametrize(
    ("variables", "arguments", "message"),
    [
        ({"art30_events_table": False}, "{}", "set the var art30_events_table"),
        ({"art30_events_table": "audit.missing"}, "{}", "does not exist"),
        (None, "{since: yesterday}", "since must be a date"),
    ],
)
def test_an_export_that_cannot_work_says_why(shop, variables, arguments, message):
    assert message in shop.dbt(*EXPORT, "--args", arguments, variables=variables, status=1)

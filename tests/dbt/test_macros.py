"""Macros whose cases no local warehouse can show, and the plugin's other small parts."""

import json
import subprocess
import sys
from datetime import date

import pytest
import yaml
from openlineage.client.event_v2 import Job, JobEvent, Run, RunEvent, RunState
from openlineage.client.facet_v2 import tags_run
from openlineage.common.provider.dbt.local import DbtLocalArtifactProcessor

import qedro_core
from art30_emit.facets import SCHEMA_URL
from qedro_core import Declaration, Tag, Unreadable, is_purpose, translatable
from qedro_dbt.facets import CLASSIFICATION_KEYS, read_meta
from qedro_dbt.macros import PACKAGE, Macros
from qedro_dbt.transformer import ProcessingTransformer
from tests.dbt import placeholder_patterns
from tests.dbt.records import events, record, runs
from tests.support.machine import ROOT

art30 = Macros({}, {})


def test_the_package_s_constants_are_those_of_the_python_side():
    assert art30.legal_bases() == list(qedro_core.legal_bases())
    assert art30.classification_keys() == list(CLASSIFICATION_KEYS)
    assert art30.facet_headers()["processing"]["_schemaURL"] == SCHEMA_URL
    assert art30.producer() == f"urn:qedro:dbt:{qedro_core.__version__}"
    assert yaml.safe_load((PACKAGE / "dbt_project.yml").read_text())["version"] == qedro_core.__version__


@pytest.mark.parametrize(
    "profile",
    [
        *({"type": kind, "host": "db.example", "port": 54} for kind in ("redshift", "trino", "clickhouse")),
        *({"type": kind, "host": "db.example", "port": 54} for kind in ("databricks", "watsonx_presto")),
        *({"type": kind, "server": "db.example", "port": 54} for kind in ("sqlserver", "fabric")),
        *({"type": "snowflake", "account": name} for name in ("org-one.x", "ab1", "ab1.eu-1", "ab1.eu.gcp")),
        {"type": "spark", "method": "thrift", "host": "db.example", "port": 54},
        {"type": "dremio", "software_host": "db.example", "port": 54},
        {"type": "bigquery"},
        {"type": "athena", "region_name": "eu-central-1"},
        {"type": "glue", "region": "eu-central-1", "role_arn": "arn:aws:iam::111122223333:role/dbt"},
        {"type": "duckdb", "path": "data/shop.duckdb"},
    ],
    ids=lambda profile: profile["type"],
)
def test_namespaces_are_dbt_ol_s(profile):
    theirs = object.__new__(DbtLocalArtifactProcessor)
    theirs.extract_adapter_type(profile)
    assert art30.dataset_namespace(profile) == theirs.extract_namespace(profile)


def test_a_half_that_json_cannot_hold_stays_something_other_than_text():
    assert art30.given_halves({"purpose": date(2026, 7, 1), "legal_basis": None}) == {
        "purpose": ["2026-07-01"]
    }


def test_the_package_has_the_record_s_words_for_a_placeholder():
    assert placeholder_patterns.PATH.read_text() == placeholder_patterns.macro(), "run `make schemas`"


def test_the_package_takes_for_a_placeholder_what_the_record_does():
    refused = [
        "TODO",
        "tbd",
        "N/A",
        "???",
        "NOT_SET",
        "noch zu klären",
        "À définir",
        "none",
        "{{ x }}",
        "ads TODO",
    ]
    accepted = [
        "todo list sync",
        "no-show analysis",
        "open banking",
        "Kundenpflege",
        "nonprofit",
        "on-boarding",
    ]
    assert [text for text in refused + accepted if art30.is_placeholder(text)] == refused
    assert [text for text in refused + accepted if not is_purpose(text)] == refused


def test_a_token_in_a_duckdb_path_is_left_out():
    assert art30.dataset_namespace({"type": "duckdb", "path": "md:shop?token=x"}) == "duckdb://md:shop"


@pytest.mark.parametrize(
    ("environment", "code"),
    [
        ({"GITHUB_REPOSITORY": "a/b"}, None),
        ({"DBT_CLOUD_GIT_SHA": "c1", "GIT_URL": "https://other.example"}, {"url": "urn:unknown"}),
        ({"GIT_COMMIT": "c1", "GIT_URL": "git@git.example:a/b.git"}, {"url": "ssh://git.example/a/b.git"}),
        (
            {"CI_COMMIT_SHA": "c1", "CI_PROJECT_URL": "https://git.example/a", "CI_COMMIT_REF_NAME": "fix"},
            {"url": "https://git.example/a", "branch": "fix"},
        ),
        (
            {"BUILD_SOURCEVERSION": "c1", "BUILD_SOURCEBRANCH": "refs/heads/a/b"},
            {"url": "urn:unknown", "branch": "a/b"},
        ),
    ],
)
def test_the_commit_comes_from_one_ci_system(environment, code):
    assert Macros(environment, {}).checked_out_code() == (code and {"type": "git", "version": "c1"} | code)


@pytest.mark.parametrize(
    ("config", "flag", "replaced"),
    [
        ({"materialized": "incremental", "full_refresh": False}, True, False),
        ({"materialized": "incremental", "full_refresh": True}, None, True),
        ({"materialized": "materialized_view"}, None, False),
        ({"materialized": "a_custom_one"}, True, False),
    ],
)
def test_a_model_s_own_full_refresh_beats_the_flag(config, flag, replaced):
    assert bool(art30.replaces_table({"config": config}, {"full_refresh": flag})) == replaced


@pytest.mark.parametrize(
    ("materialized", "facet"),
    [
        ("materialized_view", {"datasetType": "VIEW", "subType": "MATERIALIZED"}),
        ("dynamic_table", {"datasetType": "TABLE"}),
        ("a_custom_view", {"datasetType": "TABLE"}),
    ],
)
def test_only_a_plain_view_is_sent_as_holding_no_rows(materialized, facet):
    node, invocation = {"config": {"materialized": materialized}}, {"facets": {"dataset_type": {}}}
    assert art30.with_type({"facets": {}}, node, invocation) == {"facets": {"datasetType": facet}}


def test_the_task_that_started_dbt_is_a_parent_not_an_activity(shop, tmp_path):
    run_id = "0192f0c1-7a55-7000-8000-000000000001"
    shop.dbt("seed", OPENLINEAGE_PARENT_ID=f"airflow/nightly.dbt/{run_id}", OPENLINEAGE_NAMESPACE="shop.tax")
    last = events(shop.folder)[-1]
    task = {"job": {"namespace": "airflow", "name": "nightly.dbt"}, "run": {"runId": run_id}}
    (tmp_path / "task.json").write_text(json.dumps(task | {"eventTime": last["eventTime"]}))
    found = record(shop.folder, tmp_path / "task.json")
    assert last["job"]["namespace"] == "shop.tax"
    assert "nightly.dbt" not in runs(found)
    assert found["complete"]


def meta(**values):
    return {"tags": [{"key": key, "value": value, "source": "DBT_META"} for key, value in values.items()]}


def flat(purpose):
    return Declaration("dbt-meta", purpose, None, in_halves=True)


@pytest.mark.parametrize(
    ("facet", "facts"),
    [
        (meta(processing="null", purpose="a", legal_basis="null"), [flat("a")]),
        (meta(processing='{"purpose": "a"}', legal_basis="consent"), [Declaration("dbt-meta", "a", None)]),
        (
            meta(purpose='["a"]'),
            [
                Unreadable(translatable("{key} is not text", key="purpose")),
                flat(None),
            ],
        ),
        (meta(purpose='"a"'), [flat('"a"')]),
        (meta(Retention="7", residency="null"), [Tag("retention", "7")]),
        ({"tags": [{"key": "purpose", "value": "a", "source": "DBT"}, None]}, []),
    ],
)
def test_meta_as_dbt_ol_writes_it(facet, facts):
    assert list(read_meta(facet)) == facts


def test_the_transformer_never_loses_an_event(caplog):
    transform = ProcessingTransformer({}).transform
    time, job = "2026-07-01T00:00:00Z", Job("dbt", "a")
    static = JobEvent(eventTime=time, job=job, producer="urn:test")
    run = Run("0192f0c1-7a55-7000-8000-000000000001", {"tags": tags_run.TagsRunFacet(tags=[])})
    bare = RunEvent(eventTime=time, eventType=RunState.START, run=run, job=job, producer="urn:test")
    assert (transform(static), transform(bare), job.facets, caplog.text) == (static, bare, {}, "")
    run.facets = "broken"
    assert transform(bare) is bare
    assert "could not add the processing facet" in caplog.text


@pytest.mark.parametrize(("capture", "count"), [("dbt-build", 6), ("dbt-build-structured", 8)])
def test_dbt_ol_s_captured_events_are_evidence(capture, count):
    found = record(ROOT / "tests" / "data" / "captures" / f"{capture}.jsonl")["activities"]
    assert len(found) == count
    invoices = next(activity for activity in found if activity["name"] == "model.brindlewick.invoices")
    assert (invoices["purpose"]["value"], invoices["purpose"]["via"]) == ("billing", "dbt-meta")


def test_reading_a_project_imports_neither_dbt_nor_the_client(built_shop, tmp_path):
    script = """import sys, qedro_core
assert len(list(qedro_core.iter_events(sys.argv[1:]))) == 48
print(sorted({"dbt", "openlineage"} & set(sys.modules)))"""
    sources = [built_shop.folder, built_shop.artifacts(tmp_path)]
    assert subprocess.check_output([sys.executable, "-c", script, *sources], text=True) == "[]\n"

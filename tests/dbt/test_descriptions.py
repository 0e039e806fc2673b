"""What a project already says about its tables: tags, columns, owners, exposures and external files."""

import json

import pytest
from jsonschema import Draft202012Validator

import qedro_core
from qedro_core import Exposure, Owner, Tag, Unreadable
from qedro_dbt.macros import PACKAGE, Macros
from tests.dbt.projects import Project
from tests.dbt.records import events, facts, record
from tests.dbt.test_schemas import flattened
from tests.emit.support import spec_errors

PROJECT = """
name: shop
profile: shop
on-run-start:
  - create schema if not exists crm
  - create or replace table crm.people as select 1 as id, 'a' as mail
models: {shop: {+meta: {processing: {purpose: care, legal_basis: contract}}}}
"""
SCHEMA = """
groups:
  - {name: growth, owner: {name: Growth Team}}
  - {name: finance, owner: {email: finance@shop.example}}
sources:
  - name: crm
    config: {tags: [raw]}
    tables:
      - name: people
        config: {tags: [contains_pii]}
        columns: [{name: mail, config: {tags: [pii], meta: {pii: email}}}]
models:
  - name: contacts
    config: {tags: [Special_Category, purpose, legal_basis, " "], group: growth}
    columns: [{name: ID, data_type: integer, description: Not sent, data_tests: [unique]}]
  - name: export
    config: {group: growth, meta: {owner: [Exports, {email: ops@shop.example}], data_category: contact}}
  - {name: totals, config: {group: finance}}
exposures:
  - name: crm_sync
    type: application
    owner: {name: Sales}
    depends_on: ["ref('active')"]
    config: {meta: {recipient: CRM Inc., transfer: {country: US, safeguard: standard contractual clauses}}}
  - name: board
    type: dashboard
    owner: {name: Sales}
    depends_on: ["ref('contacts')", "source('crm', 'people')"]
    config: {meta: {residency: us}}
"""
FILES = {
    "dbt_project.yml": PROJECT,
    "models/schema.yml": SCHEMA,
    "models/contacts.sql": "select * from {{ source('crm', 'people') }}",
    "models/active.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('contacts') }}",
    "models/export.sql": "{{ config(materialized='external') }} select * from {{ ref('active') }}",
    "models/totals.sql": "select 1 as total",
}
TRANSFER = '{"country": "US", "safeguard": "standard contractual clauses"}'


@pytest.fixture(scope="module")
def built(dbt_server, tmp_path_factory):
    project = Project.of(dbt_server, tmp_path_factory.mktemp("described"), FILES)
    project.dbt("build")
    return project


@pytest.fixture(params=["hook", "artifacts"])
def source(request, built, tmp_path):
    return built.folder if request.param == "hook" else built.artifacts(tmp_path)


def ending(source, name):
    (event,) = (event for event in events(source) if name in event["job"]["name"] and "inputs" in event)
    return event


def columns(dataset):
    return [field["name"] for field in dataset["facets"].get("schema", {}).get("fields", [])]


def test_tags_of_sources_models_and_columns_are_sent_and_classify_nothing(source):
    event = ending(source, "model.shop.contacts")
    read, written = (
        {(tag["key"], tag["value"], tag.get("field")) for tag in event[side][0]["facets"]["tags"]["tags"]}
        for side in ("inputs", "outputs")
    )
    assert read == {
        *(("raw", "true", None), ("contains_pii", "true", None)),
        *(("pii", "true", "mail"), ("pii", "email", "mail")),
    }
    assert written == {(key, "true", None) for key in ("dbt:Special_Category", "purpose", "legal_basis")}
    found = record(source)
    (contacts,) = (activity for activity in found["activities"] if activity["name"].endswith("contacts"))
    assert (contacts["classification"], contacts["purpose"]["value"], found["complete"]) == ([], "care", True)


def test_dbt_ol_s_tags_and_owners_are_read_alike():
    tags = [{"key": key, "value": "true", "source": "DBT"} for key in ("PII", "Retention", "purpose", " ")]
    tags.append({"key": "owner", "value": '["Exports", {"email": "ops@shop.example"}]', "source": "DBT_META"})
    found = facts("run", {"tags": {"tags": tags}})
    assert [fact for fact in found if getattr(fact, "key", None) != "owner"] == [
        *(Owner("Exports"), Owner("ops@shop.example")),
        *(Tag("PII", "true"), Tag("dbt:Retention", "true"), Tag("purpose", "true")),
    ]


def test_documented_columns_are_the_schema(source):
    event = ending(source, "model.shop.contacts")
    assert event["outputs"][0]["facets"]["schema"]["fields"] == [{"name": "ID", "type": "integer"}]
    assert columns(event["inputs"][0]) == ["mail"]
    assert columns(ending(source, "test.shop.unique")["inputs"][0]) == []


def test_the_catalog_adds_the_other_columns(built, tmp_path):
    saved, project = built.artifacts(tmp_path / "saved"), built.copy(tmp_path / "shop")
    project.dbt("docs", "generate")
    (saved / "catalog.json").write_bytes((project.folder / "target" / "catalog.json").read_bytes())
    for source in (saved, project.folder):
        event = ending(source, "model.shop.contacts")
        assert (columns(event["inputs"][0]), columns(event["outputs"][0])) == (["mail", "id"], ["ID", "mail"])
        assert columns(ending(source, "model.shop.totals")["outputs"][0]) == ["total"]
    (saved / "catalog.json").write_text('{"nodes": []}')
    found = record(saved)
    assert found["complete"]
    assert "catalog.json" in str(found["scope"])


def test_meta_owner_beats_the_group_and_a_group_stands_for_a_nameless_owner(source):
    owners = {
        name: [
            owner["name"]
            for owner in ending(source, f"model.shop.{name}")["job"]["facets"]["ownership"]["owners"]
        ]
        for name in ("contacts", "export", "totals")
    }
    assert owners == {
        "contacts": ["Growth Team"],
        "export": ["Exports", "ops@shop.example"],
        "totals": ["finance"],
    }


def test_exposures_sit_on_the_tables_that_they_use(source):
    event = ending(source, "model.shop.contacts")
    board = Exposure("board", residency="us")
    assert facts("dataset", event["inputs"][0]["facets"]) == [board]
    assert facts("dataset", event["outputs"][0]["facets"]) == [
        board,
        Exposure("crm_sync", "CRM Inc.", TRANSFER),
    ]
    assert facts("dataset", ending(source, "model.shop.totals")["outputs"][0]["facets"]) == []


def exposure(meta, *depends_on):
    kind = {"unique_id": "exposure.shop.sync", "resource_type": "exposure", "name": "sync"}
    return kind | {"config": {"meta": meta}, "depends_on": {"nodes": list(depends_on)}}


def test_an_exposure_of_a_metric_uses_the_model_behind_it():
    nodes = {
        "exposure": exposure({}, "metric"),
        "metric": {"resource_type": "metric", "config": {}, "depends_on": {"nodes": ["semantic"]}},
        "semantic": {"resource_type": "semantic_model", "config": None, "depends_on": {"nodes": ["model"]}},
        "model": {"resource_type": "model", "unique_id": "model", "config": {"materialized": "table"}},
    }
    assert Macros({}, {}).exposures_by_node(nodes) == {"model": [{"name": "sync"}]}


@pytest.mark.parametrize(
    ("meta", "expected"),
    [
        ({"Recipients": ["a", None, 7], "transfers": "none"}, Exposure("sync", '["a", "7"]', "none")),
        ({"recipient": " ", "transfer": {}}, Exposure("sync")),
        ({"transfer": "US", "residency": "us"}, Exposure("sync", None, "US", "us")),
        ({"recipient": "a", "transfer": {"country": False}}, Exposure("sync", "a")),
    ],
)
def test_an_exposure_s_meta_in_other_forms(meta, expected):
    entry = Macros({}, {}).exposure_entry(exposure(meta))
    *faults, found = facts("dataset", {"art30_exposures": {"exposures": [entry]}})
    assert found == expected
    assert [type(fault) for fault in faults] == [Unreadable] * ("False" in str(meta))


def test_an_external_model_s_file_is_a_dataset_with_the_model_s_classification(built, source):
    assert (built.folder / "export.parquet").is_file()
    found = qedro_core.ropa(str(source), config=built.folder / "qedro.yaml")
    (export,) = (activity for activity in found.activities if activity.name == "model.shop.export")
    assert export.writes == ("duckdb://shop.duckdb/shop.analytics.export", "file://export.parquet")
    assert [label.writes for label in export.classification] == [export.writes]


@pytest.mark.parametrize(
    ("config", "root", "expected"),
    [
        ({"location": "s3://key:secret@lake/a/b.csv?token=x"}, None, ("s3://lake", "a/b.csv", True)),
        ({"location": "/data/b.csv"}, ".", ("file", "/data/b.csv", True)),
        ({"format": "csv"}, "gs://lake/out", ("gs://lake", "out/export.csv", True)),
        ({"options": {"PARTITION_BY": "day"}}, "out", ("file", "out/export", False)),
        ({}, None, ("file", "EXTERNAL_ROOT/export.parquet", True)),
    ],
)
def test_the_name_of_an_external_file(config, root, expected):
    invocation = {"external_root": root, "facets": {"lifecycle": {}}}
    node = {"name": "export", "config": config}
    file = Macros({}, {}).external_file(node, {"facets": {}}, True, invocation)
    assert (file["namespace"], file["name"], "lifecycleStateChange" in file["facets"]) == expected


def test_the_exposures_facet_is_valid(built):
    facet = ending(built.folder, "model.shop.contacts")["outputs"][0]["facets"]["art30_exposures"]
    Draft202012Validator(json.loads((PACKAGE / "exposures-facet.json").read_text())).validate(facet)


def test_the_standard_facets_are_valid(built):
    assert [error for event in events(built.folder) for error in spec_errors(flattened(event))] == []


def test_the_record_gives_an_exposure_s_recipient_only_to_its_model_and_asks_about_the_other(
    source, tmp_path
):
    (tmp_path / "qedro.yaml").write_text("tags: {contains_pii: personal}")
    found = qedro_core.ropa(str(source), config=tmp_path / "qedro.yaml")
    stated = {activity.name: activity for activity in found.activities if activity.recipients.values}
    assert list(stated) == ["model.shop.contacts"]
    assert stated["model.shop.contacts"].recipients.values == ("CRM Inc.",)
    assert "standard contractual clauses" in stated["model.shop.contacts"].transfers.values[0]
    asked = [finding.subject for finding in found.findings if finding.subject_kind == "exposure"]
    assert asked == ["board"]

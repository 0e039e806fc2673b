"""What a model reads through a function, and the view of its latest version, on dbt 1.12 and PostgreSQL."""

import json
import subprocess
from datetime import UTC, datetime

import pytest

import qedro_core
from tests.dbt.projects import DbtServer, Project, postgres_output
from tests.dbt.records import activities, events, in_process, record
from tests.dbt.test_schemas import flattened
from tests.emit.support import spec_errors
from tests.support.lineage import codes, event, lines, tags
from tests.support.machine import SCRIPTS, program

SETTINGS = """name: shop
profile: shop
models: {+materialized: table, +meta: {processing: {purpose: newsletter, legal_basis: consent}}}
"""
FILES = {
    "dbt_project.yml": SETTINGS,
    "models/people.sql": "select 1 as id, 'a@example.test' as email",
    "models/mailing.sql": "select {{ function('email_of') }}(1) as email",
    "functions/email_of.sql": "select email from {{ ref('people') }} where id = person",
    "functions/schema.yml": """functions:
  - {name: email_of, arguments: [{name: person, data_type: integer}], returns: {data_type: text}}""",
    **{
        f"models/{name}.sql": "select * from {{ ref('people') }}"
        for name in ("audience_v1", "audience_v2", "plain_v1")
    },
    "models/schema.yml": """models:
  - {name: audience, versions: [{v: 1}, {v: 2}], config: {latest_version_pointer: {enabled: true}}}
  - {name: plain, versions: [{v: 1}]}""",
}
RENAME = """{% macro generate_latest_version_pointer_alias(custom_alias_name=none, node=none) %}
  {{ node.name }}_latest
{% endmacro %}"""


@pytest.fixture(scope="module")
def newest_dbt(tmp_path_factory):
    """Without its optional second parser, whose installer downloads a program."""
    folder, uv = tmp_path_factory.mktemp("dbt-1.12"), [program("uv", SCRIPTS), "--quiet"]
    (folder / "overrides").write_text('dbt-core-experimental-parser; sys_platform == "none"')
    subprocess.run([*uv, "venv", "--python", SCRIPTS / "python", folder / "env"], check=True)
    install = ["pip", "install", "--python", folder / "env", "--overrides", folder / "overrides"]
    subprocess.run([*uv, *install, "dbt-core==1.12.*", "dbt-duckdb", "dbt-postgres"], check=True)
    server = DbtServer(folder, folder / "env" / "bin" / "python")
    with server.process:
        yield server


@pytest.fixture(scope="module")
def built(newest_dbt, postgres, tmp_path_factory):
    project = Project.of(
        newest_dbt, tmp_path_factory.mktemp("shop"), FILES, postgres_output(postgres, "dbt_new")
    )
    assert "Running with dbt=1.12" in project.dbt("build")
    return project


def datasets(found):
    """What each model reads and writes, by the tables' last names."""
    return {
        job.removeprefix("model.shop."): tuple([name.rpartition(".")[2] for name in side] for side in row[2:])
        for job, row in activities(found, "").items()
    }


@pytest.mark.parametrize("route", ["hook", "artifacts"])
def test_a_function_is_looked_through_and_the_view_is_an_output(built, tmp_path, route):
    found = record(built.folder if route == "hook" else built.artifacts(tmp_path))
    assert datasets(found) == {
        "people": ([], ["people"]),
        "mailing": (["people"], ["mailing"]),
        "audience.v1": (["people"], ["audience_v1"]),
        "audience.v2": (["people"], ["audience", "audience_v2"]),
        "plain.v1": (["people"], ["plain_v1"]),
    }
    assert (found["complete"], found["findings"]) == (True, [])
    assert [error for own in events(built.folder) for error in spec_errors(flattened(own))] == []


def test_an_erasure_follows_both(built, postgres, tmp_path):
    project, sent = built.copy(tmp_path / "shop"), []

    def now(job, **rest):
        sent.append(event(job, datetime.now(UTC).isoformat(), "START", run=f"{job}{len(sent)}", **rest))
        sent.append(sent[-1] | {"eventType": "COMPLETE"})

    def table(name):
        return {
            "namespace": f"postgres://{postgres.host}:{postgres.port}",
            "name": f"dbt_new.analytics.{name}",
        }

    def export():
        overwritten = {"lifecycleStateChange": {"lifecycleStateChange": "OVERWRITE"}}
        now("export", reads=[table("audience")], writes=[table("export") | {"facets": overwritten}])

    def not_reached():
        (tmp_path / "other.jsonl").write_text(lines(sent))
        reach = qedro_core.erasure([project.folder, tmp_path / "other.jsonl"], dataset="analytics.people")
        missed = {copy.dataset.rpartition(".")[2] for copy in reach.descendants if not copy.reached}
        assert reach.complete == (not missed)
        return missed

    now("forget", writes=[table("people")], facets=tags(erasure="true"))
    export()
    assert not_reached() == {"mailing", "audience_v1", "audience_v2", "audience", "export", "plain_v1"}
    project.dbt("run", "--exclude", "people")
    assert not_reached() == {"export"}
    export()
    assert not_reached() == set()
    chain = qedro_core.provenance(project.folder, dataset="analytics.audience")
    assert [step.dataset.rpartition(".")[2] for step in chain.steps] == ["audience", "audience_v2", "people"]
    assert "unproduced" not in codes(chain)


def test_the_project_s_flag_and_its_macro_for_the_name_are_followed(built, tmp_path):
    flag = "flags: {latest_version_pointer_enabled_by_default: true}"
    project = built.copy(tmp_path / "shop").write({"dbt_project.yml": SETTINGS + flag})
    project.dbt("run", "--select", "plain")
    for source in (project.folder, project.artifacts(tmp_path / "by default")):
        assert datasets(record(source))["plain.v1"][1] == ["plain", "plain_v1"]
    project.write({"macros/name.sql": RENAME}).dbt("run", "--select", "plain")
    assert datasets(record(project.folder))["plain.v1"][1] == ["plain", "plain_latest", "plain_v1"]
    # Only dbt can run the macro, so the artifacts say that they do not know.
    found = record(project.artifacts(tmp_path / "renamed"))
    assert (datasets(found)["plain.v1"][1], found["findings"][0]["code"]) == (
        ["plain_v1"],
        "extraction-failed",
    )


def test_an_older_dbt_has_functions_and_makes_no_view(dbt_server, postgres, tmp_path):
    project = Project.of(dbt_server, tmp_path, FILES, postgres_output(postgres, "dbt_functions"))
    project.dbt("build")
    found = datasets(record(project.folder))
    assert (found["mailing"][0], found["audience.v2"][1]) == (["people"], ["audience_v2"])


@pytest.mark.parametrize("release", ["dbt_server", pytest.param("newest_dbt", marks=pytest.mark.installs)])
def test_a_function_s_source_is_read_too(request, postgres, tmp_path, release):
    output = postgres_output(postgres, database := f"of_{release}")
    postgres.sql("create schema crm; create table crm.customers (id int, email text)", database)
    files = FILES | {
        "functions/email_of.sql": "select email from {{ source('crm', 'customers') }} where id = person",
        "models/sources.yml": "sources: [{name: crm, tables: [{name: customers}]}]",
    }
    project = Project.of(request.getfixturevalue(release), tmp_path / "shop", files, output)
    project.dbt("build", "--select", "+mailing")
    for source in (project.folder, project.artifacts(tmp_path / "saved")):
        assert datasets(record(source))["mailing"][0] == ["customers"]


def test_a_kind_of_dependency_that_the_package_does_not_know_is_reported(built, tmp_path):
    folder = built.artifacts(tmp_path)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["functions"]["function.shop.email_of"]["depends_on"]["nodes"] = ["procedure.shop.lookup"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (finding,) = record(folder)["findings"]
    assert (finding["code"], finding["subject"]) == ("extraction-failed", "dbt/model.shop.mailing")
    assert "extraction-failed" in codes(qedro_core.erasure(folder, dataset="analytics.people"))
    assert "mailing.sql): depends on procedure.shop.lookup" in in_process("check", folder).output


def test_check_names_a_package_that_is_older_than_qedro(built, tmp_path):
    manifest = built.artifacts(tmp_path) / "manifest.json"
    assert in_process("check", manifest).output == "5 nodes checked, 0 problems\n"
    manifest.write_text(manifest.read_text().replace(f"dbt:{qedro_core.__version__}", "dbt:0.1.0"))
    output = in_process("check", manifest).output
    assert f"art30 0.1.0 is older than Qedro {qedro_core.__version__}. It does not send exposures" in output

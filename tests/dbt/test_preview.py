"""`qedro dbt diff` on manifests from a real `dbt parse`."""

import json
import re
import shutil
import subprocess

import pytest

from qedro_core import UsageError
from tests.dbt.projects import DUCKDB, Project
from tests.dbt.records import in_process, qedro
from tests.support.machine import program
from tests.support.manual import page

NEWSLETTER = "{purpose: newsletter, legal_basis: consent}"
SCHEMA = f"""
sources:
  - name: crm
    schema: "{{{{ target.schema }}}}_raw"
    tables:
      - {{name: people, config: {{meta: {{subject_type: customer}}}}}}
      - {{name: visits, config: {{tags: [medical]}}}}
      - {{name: rates, config: {{meta: {{subject_type: none, residency: eu}}}}}}
models:
  - {{name: audience, config: {{meta: {{processing: {NEWSLETTER}}}}}}}
  - {{name: invoices, config: {{meta: {{retention: P10Y}}}}}}
exposures:
  - {{name: mailer, type: application, owner: {{name: Sales}}, depends_on: ["ref('audience')"]}}
"""
FILES = {
    "dbt_project.yml": "{name: shop, profile: shop, "
    "on-run-start: 'create schema if not exists analytics_raw; "
    "create table analytics_raw.people as select 1 as id', "
    "models: {shop: {+meta: {processing: {purpose: billing, legal_basis: contract}}}}}",
    "qedro.yaml": "{controller: Shop GmbH, tags: {medical: {special_category: health}}, "
    "datasets: {'duckdb://shop.duckdb/shop.analytics.*': {residency: eu}}}",
    "models/schema.yml": SCHEMA,
    "models/audience.sql": "select * from {{ source('crm', 'people') }}",
    "models/invoices.sql": "select * from {{ source('crm', 'people') }}",
    "models/old.sql": "select 1 as id",
}
MANY_CHANGES = {
    "models/schema.yml": SCHEMA.replace("P10Y", "P7Y")
    .replace("customer", "[customer, employee]")
    .replace("""["ref('audience')"]""", """["ref('audience')"], config: {meta: {recipient: Mail Inc.}}""")
    + """  - {name: board, type: dashboard, owner: {name: Sales}, depends_on: ["ref('old2')"],
             config: {meta: {residency: us}}}""",
    "models/pasted.sql": "{{ config(materialized='ephemeral') }} select * from {{ source('crm', 'visits') }}",
    "models/invoices.sql": "select 1 from {{ ref('pasted') }}, {{ source('crm', 'rates') }}",
    "models/old.sql": "{{ config(enabled=false) }}",
    "models/old2.sql": "select * from {{ ref('audience') }}",
}
ELSEWHERE = DUCKDB | {"path": "ci.duckdb", "schema": "pr_17"}


@pytest.fixture(scope="module")
def versions(dbt_server, tmp_path_factory):
    """The project as it is in production, and three later versions that were parsed for CI."""
    folder = tmp_path_factory.mktemp("versions")
    base = Project.of(dbt_server, folder / "base", FILES)
    base.dbt("run")
    profiling = SCHEMA.replace(NEWSLETTER, "{purpose: profiling, legal_basis: legitimate-interest}")
    same = base.copy(folder / "same").connect(ELSEWHERE)
    same.dbt("parse")
    for name, files in (("profiling", {"models/schema.yml": profiling}), ("many", MANY_CHANGES)):
        same.copy(folder / name).write(files).dbt("parse")
    return folder


def changes(base, head, *options):
    found = json.loads(in_process("diff", base, head, "--format", "json", *options).stdout)
    return [
        (change["code"], change["subject"], change["before"], change["after"]) for change in found["changes"]
    ]


def test_a_changed_purpose_gives_one_short_comment_that_names_the_model(versions):
    done = qedro("dbt", "diff", "base", "profiling", "--format", "markdown", "--exit-code", cwd=versions)
    assert (done.returncode, done.stderr) == (3, "")
    assert f"```markdown\n{done.stdout}```" in page("pull-requests")
    assert (
        "model.shop.audience: The purpose changes from 'newsletter' to 'profiling'. "
        "The legal basis changes from 'consent' to 'legitimate-interest'.\n"
    ) in done.stdout
    assert in_process("diff", versions / "base", versions / "profiling").exit_code == 0


def test_a_change_of_target_alone_gives_no_comment(versions):
    assert "pr_17_raw" in (versions / "same" / "target" / "manifest.json").read_text()
    done = in_process("diff", versions / "base", versions / "same", "--format", "markdown", "--exit-code")
    assert (done.exit_code, done.stdout) == (0, "")
    assert changes(versions / "same" / "target", versions / "base" / "target" / "manifest.json") == []


def test_models_readers_classifications_and_exposures(versions):
    people = "source.shop.crm.people"
    assert changes(versions / "base", versions / "many") == [
        ("classification-changed", "model.shop.invoices", [], ["retention: P7Y"]),
        ("classification-changed", "model.shop.invoices", ["retention: P10Y"], []),
        ("classification-changed", "source.shop.crm.people", [], ["subject_type: employee"]),
        # The rule for production's schema applies, although this version was parsed for another.
        ("node-added", "model.shop.old2", [], ["billing", "contract", "residency: eu"]),
        ("exposure-added", "exposure.shop.board", [], ["us"]),
        ("exposure-changed", "exposure.shop.mailer", [], ["Mail Inc."]),
        ("new-reader", "exposure.shop.board", [], ["model.shop.old2"]),
        # The tag has its meaning from the config. The rates hold no personal data.
        ("new-reader", "model.shop.invoices", [], ["source.shop.crm.visits"]),
        ("new-reader", "model.shop.old2", [], ["model.shop.audience"]),
        ("node-removed", "model.shop.old", ["billing", "contract"], []),
        ("sensitive-input", "exposure.shop.board", [], ["model.shop.old2", "model.shop.audience", people]),
        ("sensitive-input", "model.shop.old2", [], ["model.shop.audience", people]),
        ("not-checked", "model.shop.old2", [], [people]),
        ("not-checked", "model.shop.pasted", [], ["source.shop.crm.visits"]),
    ]
    text = in_process("diff", versions / "base", versions / "many").stdout
    assert "Now reads audience, which is made under consent for newsletter" in text
    assert "∎" not in text


def test_another_spelling_of_a_period_is_no_change(versions, tmp_path):
    manifest = (versions / "base" / "target" / "manifest.json").read_text()
    assert "P10Y" in manifest
    (tmp_path / "manifest.json").write_text(manifest.replace("P10Y", "10 years"))
    assert changes(versions / "base", tmp_path) == []


def test_a_rule_that_matches_nothing_is_named(versions, monkeypatch):
    monkeypatch.setenv("DBT_ART30_NAMESPACE", "elsewhere")
    text = in_process("diff", versions / "base", versions / "many").stdout
    assert "duckdb://shop.duckdb/shop.analytics.* (the tables are named as in BASE" in text


def test_only_approvals_that_this_change_makes_stale_are_named(versions, tmp_path):
    (tmp_path / "qedro.yaml").write_text(FILES["qedro.yaml"].replace("{", "{reviews: reviews, ", 1))
    (tmp_path / "reviews").mkdir()
    approved = qedro("approve", versions / "base", "--all", "--by", "Data Protection", cwd=tmp_path)
    assert approved.returncode == 0, approved.stderr

    def approvals(base, head):
        found = changes(versions / base, versions / head, "--config", tmp_path / "qedro.yaml")
        return {subject: (code, after) for code, subject, _, after in found if code.startswith("approval")}

    stale = approvals("base", "many")
    assert "special_category: health" in stale["billing"][1]
    assert stale["newsletter"] == ("approval-stale", ["recipients: Mail Inc.", "subject_type: employee"])
    assert approvals("base", "profiling") == {"profiling": ("approval-needed", [])}
    assert approvals("base", "same") == approvals("many", "many") == {}


def test_a_large_change_stays_a_comment_and_users_text_stays_text(versions, tmp_path):
    manifest = json.loads((versions / "base" / "target" / "manifest.json").read_text())
    old = manifest["nodes"]["model.shop.old"]
    for number in range(300):
        purpose = "<img src=x> [a](b)" if number < 100 else f"{number} " + "long " * 60
        config = old["config"] | {"meta": {"processing": {"purpose": purpose}}}
        key = f"model.shop.m{number:03}"
        manifest["nodes"][key] = old | {"unique_id": key, "alias": f"m{number}", "config": config}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    comment = in_process("diff", versions / "base", tmp_path, "--format", "markdown").stdout
    assert r"model.shop.m004 and 95 more: New. Purpose: &lt;img src=x&gt; \[a\](b)." in comment
    assert "more changes are not shown" in comment
    assert len(comment) < 65_536


def test_a_manifest_that_cannot_be_used_is_named(versions, tmp_path):
    (tmp_path / "manifest.json").write_text('{"nodes": ')
    with pytest.raises(UsageError, match=r"manifest\.json: not valid JSON"):
        in_process("diff", versions / "base", tmp_path)
    stale = shutil.copytree(versions / "same", tmp_path / "stale")
    (stale / "models" / "new.sql").write_text("select 1")
    with pytest.raises(UsageError, match="run `dbt parse` first"):
        in_process("diff", versions / "base", stale)


@pytest.mark.parametrize("name", ["pull-requests", "gates"])
def test_the_workflow_in_the_docs_passes_actionlint(name):
    blocks = re.findall(r"^```yaml\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
    (workflow,) = (block for block in blocks if "runs-on" in block)
    done = subprocess.run([program("actionlint"), "-"], input=workflow, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

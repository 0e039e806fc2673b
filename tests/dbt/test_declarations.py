"""Half, misspelt and odd declarations: at the start of a run, in `qedro dbt check`, and in the record."""

import os
from types import SimpleNamespace

import pytest

from tests.dbt.projects import Project
from tests.dbt.records import activities, qedro, record

GOOD = "processing: {purpose: billing, legal_basis: contract}"
BASES = "consent, contract, legal-obligation, vital-interests, public-task, legitimate-interest"
FLAT = (
    "flat keys are no evidence, as each is inherited by itself; "
    "if these two belong together, write  processing: {purpose: billing, legal_basis: contract}"
)

# Model: its meta in a schema file, and what is said about it.
CASES = {
    "good": (f"{{{GOOD}, owner: team, items: 7, since: 2026-07-01, chart: {{a: [1]}}, odd: .nan}}", []),
    "flat": ("{Purpose: billing, legal_basis: contract, processing: null}", [FLAT]),
    "placeholder": (
        "{processing: {purpose: TODO, legal_basis: contract}}",
        ["the purpose 'TODO' is a placeholder, which the record takes for no purpose"],
    ),
    "as_json": ("""{processing: '{"purpose": "billing", "legal_basis": "contract"}'}""", []),
    "bare": ("{}", ["no purpose and no legal_basis"]),
    "nulls": ("{processing: null, retention: null}", ["no purpose and no legal_basis"]),
    "half": ("{processing: {purpose: billing, legal_basis: ' '}}", ["no legal_basis"]),
    "misspelt_basis": (
        "{processing: {purpose: billing, legal_basis: contrcat}}",
        [f"unknown legal_basis 'contrcat'; use one of {BASES}"],
    ),
    "misspelt_half": (
        "{processing: {purpose: billing, legal_bases: contract}}",
        ["no legal_basis", "processing takes only purpose and legal_basis, not 'legal_bases'"],
    ),
    "misspelt_key": (
        "{procesing: {purpose: billing, legal_basis: contract}}",
        ["no purpose and no legal_basis", "'procesing' is not read; did you mean processing?"],
    ),
    "shadowed": (f"{{{GOOD}, purpose: ads}}", ["purpose 'ads' is ignored, because processing is set too"]),
    "a_list": (
        "{processing: [a, b]}",
        ["processing must be a mapping of purpose and legal_basis, not ['a', 'b']"],
    ),
    "a_number": ("{processing: 7}", ["processing must be a mapping of purpose and legal_basis, not 7"]),
    "odd_halves": (
        "{processing: {purpose: [a], legal_basis: 6}}",
        ["purpose must be text, not ['a']", "legal_basis must be text, not 6"],
    ),
    "norway": (f"{{{GOOD}, residency: NO}}", ["residency is false to YAML; put the value in quotes"]),
    "plural": (
        f"{{{GOOD}, data_categories: [a, b]}}",
        ["'data_categories' is not read; did you mean data_category?"],
    ),
    "nested": (
        f"{{{GOOD}, retention: {{years: 7}}, subject_type: [null]}}",
        ["retention must be text or a list of texts, not {'years': 7}"],
    ),
}
EXPECTED = [
    f"model.shop.{name} (models/{name}.sql, models/schema.yml): {fault}"
    for name, (_, faults) in sorted(CASES.items())
    for fault in faults
]


def faults_in(output):
    return [line.strip() for line in output.splitlines() if line.strip().startswith("model.shop.")]


@pytest.fixture(scope="module")
def odd(dbt_server, tmp_path_factory):
    schema = "".join(f"- {{name: {name}, config: {{meta: {meta}}}}}\n" for name, (meta, _) in CASES.items())
    files = {f"models/{name}.sql": "select 1 as id" for name in CASES}
    files["models/schema.yml"] = f"version: 2\nmodels:\n{schema}"
    project = Project.of(dbt_server, tmp_path_factory.mktemp("odd"), files)
    return SimpleNamespace(project=project, output=project.dbt("run"))


def test_every_fault_is_named_and_the_run_goes_on(odd):
    assert faults_in(odd.output) == EXPECTED
    assert f"PASS={len(CASES) + 2} " in odd.output


def test_check_names_the_same_faults(odd):
    done = qedro("dbt", "check", odd.project.folder, "--all")
    assert (done.returncode, faults_in(done.stdout)) == (3, EXPECTED)
    assert done.stdout.endswith(f"{len(CASES)} nodes checked, {len(EXPECTED)} problems\n")


@pytest.mark.parametrize("route", ["hook", "artifacts"])
def test_nothing_is_guessed_and_the_mark_is_withheld(odd, tmp_path, route):
    found = record(odd.project.folder if route == "hook" else odd.project.artifacts(tmp_path))
    pairs = {job.removeprefix("model.shop."): row[:2] for job, row in activities(found, "").items()}
    assert pairs == dict.fromkeys(CASES, ("billing", "contract")) | {
        **dict.fromkeys(["bare", "nulls", "misspelt_key", "a_list", "a_number", "odd_halves"], (None, None)),
        **dict.fromkeys(["half", "misspelt_half"], ("billing", None)),
        "misspelt_basis": ("billing", "contrcat"),
        "placeholder": (None, "contract"),
    }
    assert not found["complete"]
    for problem in ("'residency' is false to YAML", "'processing' is not a mapping", "purpose is not text"):
        assert problem in str(found)


@pytest.mark.parametrize("model", ["half", "placeholder", "flat"])
def test_enforce_stops_the_run_before_any_model(odd, tmp_path, model):
    project = odd.project.copy(tmp_path)
    before = record(project.folder)["activities"]
    output = project.dbt("run", "--select", "good", model, variables={"art30_enforce": True}, status=2)
    assert faults_in(output) == [line for line in EXPECTED if line.startswith(f"model.shop.{model} ")]
    assert "START sql" not in output
    assert record(project.folder)["activities"] == before


def test_only_enforce_stops_a_run(odd, tmp_path):
    project = odd.project.copy(tmp_path)
    project.write({"models/schema.yml": "version: 2"})
    output = project.dbt("--warn-error", "run", "--select", "bare", variables={"art30_enforce": "false"})
    assert faults_in(output) == ["model.shop.bare (models/bare.sql): no purpose and no legal_basis"]


def test_a_var_replaces_the_legal_bases(odd, tmp_path):
    project = odd.project.copy(tmp_path)
    project.write({"dbt_project.yml": "{name: shop, profile: shop, vars: {art30_legal_bases: [contrcat]}}"})
    output = project.dbt("run", "--select", "good", "misspelt_basis")
    refused = "model.shop.good (models/good.sql, models/schema.yml): "
    refused += "unknown legal_basis 'contract'; use one of contrcat"
    assert faults_in(output) == [refused]
    checked = qedro("dbt", "check", project.folder, "--all").stdout
    assert refused in checked
    assert "misspelt_basis" not in checked


def test_a_model_s_own_pair_never_takes_a_half_from_its_folder(shop):
    shop.write(
        {
            "models/billing/ads.sql": "{{ art30.declare(purpose='ads') }} select 1",
            "models/billing/typo.sql": "{{ art30.declare(purpos='ads', basis='consent') }} select 1",
            "models/billing/key.sql": "{{ config(meta={'procesing': {'purpose': 'ads'}}) }} select 1",
        }
    )
    assert [line.split(": ", 1)[1] for line in faults_in(shop.dbt("run", "-s", "ads", "typo", "key"))] == [
        "no legal_basis",
        "'procesing' is not read; did you mean processing?",
        "no purpose and no legal_basis",
    ]


def test_a_half_that_is_inherited_through_flat_keys_is_no_evidence(dbt_server, tmp_path):
    files = {
        "dbt_project.yml": "name: shop\nprofile: shop\n"
        "models: {+meta: {purpose: invoicing, legal_basis: contract}}",
        "models/ads.sql": "{{ config(meta={'purpose': 'newsletter'}) }} select 1",
    }
    project = Project.of(dbt_server, tmp_path / "shop", files)
    project.dbt("run")
    for source in (project.folder, project.artifacts(tmp_path / "artifacts")):
        found = record(source)
        basis = found["activities"][0]["legal_basis"]
        assert (basis["value"], basis["provenance"], found["complete"]) == ("contract", "declared", False)
    done = qedro("dbt", "check", project.folder)
    assert (done.returncode, "processing: {purpose: newsletter, legal_basis: contract}" in done.stdout) == (
        3,
        True,
    )


def test_check_passes_a_declared_project_and_refuses_an_old_manifest(shop):
    done = qedro("dbt", "check", cwd=shop.folder)
    assert (done.returncode, done.stdout) == (0, "7 nodes checked, 0 problems\n")
    manifest = shop.folder / "target" / "manifest.json"
    shop.write({"models/new.sql": "select 1"})
    os.utime(manifest, (0, 0))
    done = qedro("dbt", "check", cwd=shop.folder)
    assert done.returncode == 2
    assert "older than models/new.sql; run `dbt parse` first" in done.stderr
    assert qedro("dbt", "check", manifest).returncode == 0


def test_check_says_what_is_missing(tmp_path):
    done = qedro("dbt", "check", tmp_path)
    assert (done.returncode, "dbt_project.yml" in done.stderr) == (2, True)
    (tmp_path / "dbt_project.yml").write_text("name: shop")
    done = qedro("dbt", "check", tmp_path)
    assert (done.returncode, "run `dbt parse` first" in done.stderr) == (2, True)


def test_the_record_says_how_a_dbt_node_declares(odd):
    (finding,) = (
        found for found in record(odd.project.folder)["findings"] if "shop.bare" in found["subject"]
    )
    assert "to the node's 'meta:'" in finding["message"]

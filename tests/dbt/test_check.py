"""`qedro dbt check` on a project with many gaps: groups, baselines, placeholders and warnings."""

import json
import re

import pytest
import yaml

from qedro_core import UsageError
from tests.dbt.projects import Project
from tests.dbt.records import in_process

EPHEMERAL = "{{ config(materialized='ephemeral') }} select 1 as id"
SCHEMA = """
models:
  - {name: later, config: {meta: {processing: {purpose: TODO, legal_basis: contract}}}}
  - name: hidden
    columns:
      - {name: mail, config: {meta: {data_category: contact}}}
      - {name: born, config: {tags: [birthday]}}
  - {name: repeated, config: {meta: {subject_type: customer, team: growth}}}
  - name: user
    config: {meta: {subject_type: customer, processing: {purpose: todo list sync, legal_basis: contract}}}
exposures:
  - {name: board, type: dashboard, owner: {name: Sales}, config: {meta: {residency: us}}}
"""
FILES = {
    **{f"models/crm/c{number}.sql": "select 1" for number in range(8)},
    **{f"models/billing/eu/b{number}.sql": "select 1" for number in range(3)},
    **dict.fromkeys(("models/hidden.sql", "models/repeated.sql"), EPHEMERAL),
    "models/later.sql": "select 1",
    "models/user.sql": "select 1 from {{ ref('hidden') }}, {{ ref('repeated') }}",
    "models/schema.yml": SCHEMA,
    "seeds/rates.csv": "id\n1\n",
    "snapshots/history.sql": "{% snapshot history %}{{ config(strategy='check', check_cols='all', "
    "unique_key='id') }} select 1 as id {% endsnapshot %}",
}
LINE = "+meta: {processing: {purpose: TODO, legal_basis: TODO}}"


@pytest.fixture(scope="module")
def parsed(dbt_server, tmp_path_factory):
    project = Project.of(dbt_server, tmp_path_factory.mktemp("gaps"), FILES)
    project.dbt("parse")
    return project


def test_problems_are_grouped_by_folder_with_the_line_that_mends_them(parsed):
    done = in_process("check", parsed.folder)
    assert done.exit_code == 3
    assert done.stdout.splitlines() == [
        "model.shop.later (models/later.sql, models/schema.yml): the purpose 'TODO' is a placeholder, "
        "which the record takes for no purpose",
        "models/billing/eu/ (b0, b1, b2): no purpose and no legal_basis",
        f"  in dbt_project.yml, under models > shop > billing > eu, add  {LINE}",
        "models/crm/ (c0, c1, c2 and 5 more): no purpose and no legal_basis",
        f"  in dbt_project.yml, under models > shop > crm, add  {LINE}",
        "seed.shop.rates (seeds/rates.csv): no purpose and no legal_basis",
        f"  in dbt_project.yml, under seeds > shop, add  {LINE}",
        "snapshot.shop.history (snapshots/history.sql): no purpose and no legal_basis",
        f"  in dbt_project.yml, under snapshots > shop, add  {LINE}",
        "warning: model.shop.hidden (models/hidden.sql, models/schema.yml): column 'mail': data_category "
        "'contact' has no effect on an ephemeral model; classify the models that use it",
        "warning: exposure.shop.board (models/schema.yml): residency 'us' does not say whether there is a "
        "transfer; add transfer: {country: ..., safeguard: ...}, or transfer: none",
        "15 nodes checked, 14 problems, 2 warnings",
    ]
    assert in_process("check", parsed.folder, "--all").stdout.count("no purpose and no legal_basis") == 13


def test_following_the_advice_leaves_only_warnings_which_pass(parsed, tmp_path):
    settings = {"name": "shop", "profile": "shop"}
    for keys, line in re.findall(r"under (.*), add  (.*)", in_process("check", parsed.folder).stdout):
        place = settings
        for key in keys.split(" > "):
            place = place.setdefault(key, {})
        place |= yaml.safe_load(line.replace("TODO", "care", 1).replace("TODO", "contract"))
    files = {"dbt_project.yml": json.dumps(settings), "models/schema.yml": SCHEMA.replace("TODO", "care")}
    parsed.copy(tmp_path).write(files).dbt("parse")
    done = in_process("check", tmp_path)
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "15 nodes checked, 0 problems, 2 warnings")


def test_a_tag_on_an_ephemeral_model_is_a_warning_once_the_config_gives_it_a_meaning(parsed, tmp_path):
    config = tmp_path / "qedro.yaml"
    config.write_text("{tags: {birthday: {data_category: identification}}, datasets: {'*': {residency: eu}}}")
    lines = in_process("check", parsed.folder, "--config", config).stdout
    assert re.findall(r"column '(\w+)'.* ephemeral", lines) == ["mail", "born"]
    assert lines.count("ephemeral") == 2


def test_a_broken_config_stops_the_check_only_if_it_was_named(parsed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "qedro.yaml").write_text("no_such_key: 1")
    with pytest.warns(UserWarning, match="the config is left out"):
        assert in_process("check", parsed.folder).stdout.endswith("14 problems, 2 warnings\n")
    with pytest.raises(UsageError, match="no_such_key"):
        in_process("check", parsed.folder, "--config", "qedro.yaml")


def test_a_baseline_passes_old_gaps_and_progress_but_no_new_gap(parsed, tmp_path):
    baseline, path = tmp_path / "baseline.json", tmp_path / "manifest.json"
    assert in_process("check", parsed.folder, "--out", baseline).exit_code == 3
    manifest = json.loads((parsed.folder / "target" / "manifest.json").read_text())
    manifest["nodes"]["model.shop.c0"]["config"]["meta"] = {"processing": {"purpose": "care"}}
    path.write_text(json.dumps(manifest))
    done = in_process("check", path, "--baseline", baseline)
    summary = f"16 more are in the baseline {baseline}\n15 nodes checked, 0 new problems\n"
    assert (done.exit_code, done.stdout) == (0, summary)

    manifest["nodes"]["model.shop.new"] = manifest["nodes"]["model.shop.c1"] | {"unique_id": "model.shop.new"}
    path.write_text(json.dumps(manifest))
    done = in_process("check", path, "--baseline", baseline)
    assert (done.exit_code, re.findall(r"^model\S+", done.stdout, re.MULTILINE)) == (3, ["model.shop.new"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, ["--baseline"], "cannot read"),
        ("[1]", ["--baseline"], "is no baseline: make one with"),
        ('{"check": "airflow", "problems": []}', ["--baseline"], "is no baseline: make one with"),
        ('{"nodes": {}}', ["--out"], "is never overwritten"),
        ('{"check": "dbt", "problems": []}', ["--out", "--baseline"], "is the baseline"),
    ],
)
def test_a_wrong_file_is_refused_and_left_as_it_is(parsed, tmp_path, content, options, message):
    file = tmp_path / "file.json"
    if content:
        file.write_text(content)
    with pytest.raises(UsageError, match=message):
        in_process("check", parsed.folder, *(f"{option}={file}" for option in options))
    assert not content or file.read_text() == content

"""`qedro airflow check` on DAGs that Cosmos makes from the demo dbt project."""

import shutil
import subprocess

import pytest

from tests.cosmos.running import DAGS, cosmos_environment, run_logged, set_up_project
from tests.dbt.projects import DUCKDB
from tests.support.machine import SCRIPTS

pytestmark = pytest.mark.xdist_group("cosmos-check")

NEWSLETTER = "model.acme.newsletter_audience"
NEWSLETTER_PAIR = "        processing: {purpose: newsletter, legal_basis: consent}\n"

WITHOUT_A_MANIFEST = """
import os
from cosmos import DbtDag, ProfileConfig, ProjectConfig, RenderConfig

project = os.environ["AIRFLOW_HOME"] + "/acme"
dag = DbtDag(  # Cosmos asks `dbt ls` for the nodes of this Airflow DAG.
    dag_id="listed",
    project_config=ProjectConfig(project, install_dbt_deps=False),
    profile_config=ProfileConfig("acme", "prod", profiles_yml_filepath=project + "/profiles.yml"),
    render_config=RenderConfig(select=["path:models/crm"]),
)
"""


@pytest.fixture
def project(tmp_path):
    shutil.copytree(DAGS, tmp_path / "dags")
    return set_up_project(tmp_path, DUCKDB)


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def parse(project):
    run_logged(project.parent, project, SCRIPTS / "dbt", "parse")


def check(project):
    home = project.parent
    command = [SCRIPTS / "qedro", "airflow", "check", "dags", "--all"]
    done = subprocess.run(command, env=cosmos_environment(home), cwd=home, capture_output=True, text=True)
    lines = (line for line in done.stdout.splitlines() if not line.startswith("  "))
    return done.returncode, [line.removeprefix("dags/layouts.py: ") for line in lines]


def test_a_fully_declared_project_passes_until_its_manifest_is_old(project):
    (project.parent / "dags" / "listed.py").write_text(WITHOUT_A_MANIFEST)
    parse(project)
    summary = "18 of 18 tasks declared; 11 more run only dbt's checks; 2 more empty, and never run"
    assert check(project) == (0, [summary])
    (project.parent / "dags" / "listed.py").unlink()
    (project / "models" / "new.sql").write_text("select 1")
    status, (problem, _) = check(project)
    assert problem.startswith("one_build_task.build: no declaration, and its dbt nodes cannot be checked")
    assert "run `dbt parse` first" in problem
    assert status == 3


def test_a_model_with_no_pair_is_listed_unless_its_dag_has_one_and_a_faulty_pair_always(project):
    replace(project / "models" / "schema.yml", NEWSLETTER_PAIR, "")
    replace(project / "seeds" / "schema.yml", "{data_category: financial}", "{processing: {purpose: pay}}")
    replace(project / "dbt_project.yml", "purpose: invoicing", "purpose: tbd")
    parse(project)
    status, (*problems, _) = check(project)
    placeholder = "model.acme.invoices: the purpose 'tbd' is a placeholder"
    assert sum(placeholder in problem for problem in problems) == 3
    assert [problem for problem in problems if placeholder not in problem] == [
        "declared_dag.payments.seed: seed.acme.payments: no legal_basis",
        f"one_build_task.build: {NEWSLETTER}: no declaration",
        "one_build_task.build: seed.acme.payments: no legal_basis",
        f"tests_after_all.newsletter_audience_run: {NEWSLETTER}: no declaration",
        "tests_after_all.payments_seed: seed.acme.payments: no legal_basis",
        f"tests_after_each.newsletter_audience.run: {NEWSLETTER}: no declaration",
        "tests_after_each.payments.seed: seed.acme.payments: no legal_basis",
    ]
    assert status == 3

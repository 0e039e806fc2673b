"""`qedro airflow check`, and what parsing a DAG says about a mistake."""

import json
import subprocess
import textwrap

import pytest

import qedro_core
from tests.airflow.support import airflow_environment
from tests.support.machine import ROOT, SCRIPTS
from tests.support.manual import blocks, page

pytestmark = pytest.mark.xdist_group("airflow-check")

HEAD = """\
from airflow.providers.common.compat.sdk import DAG, task
from qedro_airflow import Art30Operator, RopaOperator, declare
from qedro_airflow.compat import EmptyOperator, PythonOperator
from beside import call, pair
with DAG({name!r}, schedule=None) as dag:
"""

REFUSED = {
    "number": ("Art30Operator(task_id='a', purpose=7, **call)", "task 'a': purpose must be text, not 7"),
    "shape": ("Art30Operator(task_id='a', classify=['wh/a'], **call)", "classify must map datasets"),
    "template": ("Art30Operator(task_id='a', reads='s3://b/{{ ds }}', **call)", "are not templated"),
    "twice": ("declare(declare(dag, **pair), purpose='other')", "already declared, with purpose 'care'"),
    "uncalled": ("declare(task(lambda: None), **pair)", "pass what calling it returns"),
    "nowhere": ("RopaOperator(task_id='a', out='r.json')", "'a' needs a source"),
}

LISTED = """
    PythonOperator(task_id="bare", **call)
    PythonOperator(task_id="wait_for_file", **call)
    EmptyOperator(task_id="empty")
    declare([PythonOperator(task_id="fine", **call)], **pair)
    declare(PythonOperator(task_id="half", **call), purpose="care")
    declare(PythonOperator(task_id="own_basis", **call), purpose="care", legal_basis="employment")
    Art30Operator(task_id="typo", purpose="care", legal_basis="contrat", **call)
    tags = {"wh/visit": {"residency": "eu"}}
    Art30Operator(task_id="stray", writes="wh/visits", classify=tags, **call, **pair)
    Art30Operator.partial(task_id="mapped", purpose="care", **call).expand(legal_basis=["consent", "whim"])
    Art30Operator.partial(task_id="rows", **call).expand_kwargs([pair, {"op_args": []}])
    RopaOperator.partial(task_id="records", source="lineage").expand(out=["a.json"])
    upstream = task.art30(task_id="upstream", **pair)(lambda: ["care"])()
    Art30Operator.partial(task_id="late", legal_basis="consent", **call).expand(purpose=upstream)
    Art30Operator.partial(task_id="late_whim", legal_basis="whim", **call).expand(purpose=upstream)
    Art30Operator.partial(task_id="late_rows", **call).expand_kwargs(upstream)
    Art30Operator.partial(task_id="late_arguments", **call, **pair).expand_kwargs(upstream)
    print("noise from a DAG file")
"""


def check(home, *arguments):
    environment = airflow_environment(home)
    del environment["AIRFLOW_HOME"]
    command = [SCRIPTS / "qedro", "airflow", "check", *arguments]
    return subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True)


def write_dags(home, **bodies):
    (home / "dags").mkdir()
    beside = "call = {'python_callable': lambda: None}\npair = {'purpose': 'care', 'legal_basis': 'contract'}"
    (home / "dags/beside.py").write_text(beside)
    for name, body in bodies.items():
        body = textwrap.indent(textwrap.dedent(body), "    ")
        (home / "dags" / f"{name}.py").write_text(HEAD.format(name=name) + body)


def test_the_examples_pass_and_no_airflow_home_is_left(tmp_path):
    done = check(tmp_path, ROOT / "demo/airflow")
    assert (done.returncode, done.stdout, done.stderr) == (0, "8 of 8 tasks declared\n", "")
    assert not (tmp_path / "airflow").exists()


def test_the_samples_in_the_docs_declare_their_tasks(tmp_path):
    (tmp_path / "dags").mkdir()
    samples = textwrap.indent(
        "".join([*blocks(page("airflow"), "python"), blocks(page("nightly"), "python")[-1]]), "    "
    )
    (tmp_path / "dags" / "samples.py").write_text(
        "from airflow.providers.common.compat.sdk import DAG, task\n"
        "from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator\n"
        "from airflow.providers.standard.operators.bash import BashOperator\n"
        "score = lambda: None\n"
        f"with DAG('samples') as samples:\n{samples}"
        "    send('de'), BillingSql(task_id='bill', sql='select 1')\n"
    )
    done = check(tmp_path, "dags")
    assert (done.returncode, done.stdout) == (0, "5 of 5 tasks declared\n"), done.stderr


def test_a_task_that_overrides_half_of_the_default_pair_is_listed(tmp_path):
    write_dags(
        tmp_path,
        crm="""
        dag.default_args = pair
        Art30Operator(task_id="inherits", **call)
        Art30Operator(task_id="whole", purpose="support", legal_basis="contract", **call)
        Art30Operator(task_id="half", purpose="newsletter", **call)
        Art30Operator.partial(task_id="mapped", **call).expand(purpose=["newsletter"])
        """,
    )
    assert check(tmp_path, "dags").stdout.splitlines() == [
        "dags/crm.py: crm.half: a purpose is declared, but no legal basis",
        "dags/crm.py: crm.mapped: a purpose is declared, but no legal basis",
        "2 of 4 tasks declared",
    ]


def test_undeclared_and_doubtful_tasks_are_listed(tmp_path):
    write_dags(tmp_path, care=LISTED)
    done = check(tmp_path, "dags", "--ignore", "*.wait_for_*", "--allow-basis", "employment")
    *lines, total = (line for line in done.stdout.splitlines() if not line.startswith("  "))
    expected = [
        ("bare", "no declaration"),
        ("half", "a purpose is declared, but no legal basis"),
        ("late_whim", "'whim' is none of"),
        ("mapped", "'whim' is none of"),
        ("rows", "no declaration"),
        ("stray", "'wh/visit' is neither read nor written"),
        ("typo", "did you mean 'contract'?"),
    ]
    for line, (task, words) in zip(lines, expected, strict=True):
        assert line.startswith(f"dags/care.py: care.{task}: ")
        assert words in line
    assert total == (
        "5 of 12 tasks declared; 2 more get their pair at run time; "
        "1 more empty, and never run; 1 more ignored"
    )
    assert done.returncode == 3


def test_problems_are_grouped_by_dag_and_a_baseline_passes_old_gaps_and_progress(tmp_path):
    many = "for number in range(12): PythonOperator(task_id=f't{number:02}', **call)\n"
    later = "declare(PythonOperator(task_id='a', **call), purpose='TODO', legal_basis='contract')"
    write_dags(tmp_path, many=many, later=later)
    done = check(tmp_path, "dags", "--out", "baseline.json")
    assert done.stdout.splitlines() == [
        "dags/later.py: later.a: the purpose 'TODO' is a placeholder, which the record takes for no purpose",
        "dags/many.py: many (t00, t01, t02 and 9 more): no declaration",
        '  in dags/many.py, for all of many, add  declare(dag, purpose="TODO", legal_basis="TODO")',
        "0 of 13 tasks declared",
    ]
    assert done.returncode == 3
    with (tmp_path / "dags/many.py").open("a") as file:
        file.write("    declare(dag.get_task('t00'), purpose='care')\n")
    done = check(tmp_path, "dags", "--baseline", "baseline.json")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "13 more are in the baseline baseline.json")


def test_what_cannot_be_sent_stops_the_parse_with_file_line_and_cause(tmp_path):
    write_dags(tmp_path, **{name: body for name, (body, _) in REFUSED.items()})
    done = check(tmp_path, "dags")
    *lines, _ = done.stdout.splitlines()
    for line, name in zip(lines, sorted(REFUSED), strict=True):
        assert line.startswith(f"dags/{name}.py: line 6: ")
        assert REFUSED[name][1] in line
    assert done.returncode == 1
    assert "6 of the DAG files could not be imported" in done.stderr


@pytest.mark.parametrize(("folder", "words"), [(".", "there is no DAG in"), ("nowhere", "does not exist")])
def test_nothing_to_check_is_no_pass(tmp_path, folder, words):
    done = check(tmp_path, folder)
    assert done.returncode == 2
    assert words in done.stderr


def test_the_record_says_how_a_task_declares(tmp_path):
    facets = {"jobType": {"integration": "AIRFLOW", "jobType": "TASK", "processingType": "BATCH"}}
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2026-07-01T00:00:00Z",
        "run": {"runId": "0192f0c1-7a55-7000-8000-000000000001"},
        "job": {"namespace": "airflow", "name": "crm.export", "facets": facets},
    }
    (tmp_path / "event.json").write_text(json.dumps(event))
    (finding,) = (found for found in qedro_core.ropa(tmp_path).findings if found.code == "not-declared")
    assert "declare(task, purpose=..., legal_basis=...)" in finding.message

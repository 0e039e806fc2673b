import json

import pytest

from tests.support.lineage import codes, described, event, job_type, parent, tags


def dag_tags(*texts):
    return {"tags": {"tags": [{"key": text, "value": text, "source": "AIRFLOW"} for text in texts]}}


def purpose(record):
    claim = record.activities[0].purpose
    return claim.value, claim.via


FACET = {"processing": {"purpose": "facet", "legal_basis": "contract"}}
AIRFLOW = dag_tags("art30:purpose=airflow", "art30:legal_basis=contract")
DBT = tags("DBT_META", processing=json.dumps({"purpose": "dbt", "legal_basis": "contract"}))
PLAIN = tags(Purpose="plain", LEGAL_BASIS="contract")


@pytest.mark.parametrize(
    ("facets", "run_facets", "expected"),
    [
        (FACET | AIRFLOW, DBT, ("facet", "processing")),
        (AIRFLOW, DBT, ("dbt", "dbt-meta")),
        (AIRFLOW, PLAIN, ("airflow", "airflow-tags")),
        (PLAIN, DBT, ("dbt", "dbt-meta")),
        (PLAIN, {}, ("plain", "tags")),
        ({"processing": {"purpose": " ", "legal_basis": None}}, PLAIN, ("plain", "tags")),
        (tags(purpose="cost-centre"), {}, (None, None)),
    ],
)
def test_the_most_specific_declaration_wins(estate, facets, run_facets, expected):
    record = estate.ropa(event(pair=None, facets=facets, run_facets=run_facets))
    assert (purpose(record), record.complete) == (expected, bool(expected[0]))


def test_a_missing_half_is_not_taken_from_a_weaker_carrier(estate):
    record = estate.ropa(event(pair=("facet", None), run_facets=PLAIN))
    assert (record.activities[0].legal_basis.value, codes(record)) == (None, ["not-declared"])


def test_a_value_that_is_not_text_is_reported(estate):
    assert codes(estate.ropa(event(pair=(["a"], "contract")))) == ["not-declared", "unusable-field"]
    assert purpose(estate.ropa(event(pair=(5, None), run_facets=PLAIN))) == (None, None)
    assert purpose(
        estate.ropa(event(pair=None, facets=PLAIN, run_facets=tags("DBT_META", processing="x")))
    ) == (None, None)


def test_a_tasks_tag_beats_its_dags_and_reaches_no_namesake(estate):
    facets = dag_tags(
        "art30:purpose=dag",
        "art30:legal_basis=contract",
        "art30:load:purpose=own",
        "art30:load:legal_basis=consent",
    )
    dag = event("my.dag", run="d", pair=None, facets=facets | job_type("DAG"))
    tasks = [
        event(f"my.dag.{task}", pair=None, facets=facets, run_facets=parent("d", "my.dag"))
        for task in ("load", "group.load")
    ]
    assert {activity.name: activity.purpose.value for activity in estate.ropa(dag, tasks).activities} == {
        "my.dag.load": "own",
        "my.dag.group.load": "dag",
    }


def test_the_latest_pair_is_the_headline(estate):
    record = estate.ropa(event(when=2, pair=("new", "consent")), event(when=0), event(when=1))
    assert [(pair.purpose, pair.runs) for pair in record.activities[0].declarations] == [
        ("invoicing", 2),
        ("new", 1),
    ]
    assert (purpose(record)[0], record.complete) == ("new", True)


@pytest.mark.parametrize(("declared_at", "since"), [(30, "2026-03-02"), (2, "2026-03-01T01:00:01Z")])
def test_early_bare_runs_name_the_since_that_excludes_them(estate, declared_at, since):
    events = [event(when=1, pair=None), event(when=declared_at)]
    (reason,) = estate.ropa(events).reasons
    assert f"declared in 1 of 2 runs. Only early runs did not: --since {since} " in reason
    assert estate.ropa(events, since=since).complete


def test_an_old_facet_never_vouches_for_a_later_run(estate):
    (reason,) = estate.ropa(
        event(when=0), event(when=1, pair=None), config="jobs: {'*': {purpose: invoicing}}"
    ).reasons
    assert "declared in 1 of 2 runs. Make every run declare" in reason


@pytest.mark.parametrize(
    ("kind", "reads", "complete"),
    [("FAIL", [], True), ("ABORT", [], True), ("FAIL", ["a"], False), ("START", [], False)],
)
def test_only_a_run_that_failed_before_naming_data_may_be_bare(estate, kind, reads, complete):
    assert estate.ropa(event(), event(when=1, kind=kind, pair=None, reads=reads)).complete is complete


def test_null_erases_nothing_and_deleted_withdraws(estate):
    start = event(kind="START", run="r")
    assert estate.ropa(start, event(when=1, run="r", pair=None, facets={"processing": None})).complete
    deleted = {"pair": None, "facets": {"processing": {"_deleted": True}}}
    assert codes(estate.ropa(start, event(when=1, run="r", **deleted))) == ["undeclared-runs"]
    assert estate.ropa(event(when=-1, kind="START", run="r", **deleted), event(run="r")).complete
    later = estate.ropa(event(), described(when=5, **deleted))
    assert (later.complete, later.activities[0].declarations[0].ended.hour) == (True, 5)


def test_an_unknown_basis_in_any_run_withholds_the_mark(estate):
    (reason,) = estate.ropa(event(pair=("p", "legitimate_interest")), event(when=1)).reasons
    assert reason.endswith("is not a value of legal_basis. Did you mean 'legitimate-interest'?")

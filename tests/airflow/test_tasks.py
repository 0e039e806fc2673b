"""What real task runs emit, and what the record makes of it."""

import json

import pytest

import qedro_core
from tests.airflow.support import activities, headline, of_job
from tests.emit.support import facet_errors, names, pair, spec_errors, states, tags

pytestmark = pytest.mark.xdist_group("airflow")

LONG_TASK = f"variety.v2.{'g' * 70}.{'t' * 120}"
LONG_PURPOSE = "Prüfung der Bonität: score=hoch, " + "und noch ein Grund, " * 9 + "Ende"
OWN, TAGS = "processing", "airflow-tags"
EXPECTED = {
    "crm_pipeline.check_quota": ("customer-care", "contract", TAGS),
    "crm_pipeline.clean_up": ("customer-care", "contract", TAGS),
    "crm_pipeline.create_tables": ("customer-care", "contract", TAGS),
    "crm_pipeline.pick_subscribers": ("newsletter", "consent", TAGS),
    "crm_pipeline.score_signups": ("fraud-detection", "legitimate-interest", OWN),
    "crm_pipeline.send_newsletter": ("newsletter", "consent", OWN),
    "nightly_record.publish_for_the_officer": ("accountability", "legal-obligation", OWN),
    "nightly_record.write_record": ("accountability", "legal-obligation", OWN),
    "variety.v2.add": ("decorated", "public-task", OWN),
    "variety.v2.beaten": ("own", "consent", OWN),
    "variety.v2.datasets_only": ("whole-dag", "contract", TAGS),
    "variety.v2.early": ("early", "consent", OWN),
    "variety.v2.flow": ("taskflow", "consent", TAGS),
    "variety.v2.mapped_bash": ("mapped", "consent", TAGS),
    "variety.v2.plain": ("whole-dag", "contract", TAGS),
    LONG_TASK: (LONG_PURPOSE, "legitimate-interest", TAGS),
    "own.export": ("export", "contract", OWN),
} | {
    f"own.{task}": ("billing", "contract", OWN)
    for task in ("bad_template", "failed", "hooked", "mixin_last", "retried", "sql")
}


@pytest.fixture(scope="module")
def record(ran):
    """As the example DAG wrote it on its second night."""
    return activities(json.loads((ran.home / "records/latest.json").read_text()))


def record_of(path):
    return json.loads(qedro_core.render(qedro_core.ropa(path), "json"))


def test_only_the_tasks_that_are_meant_to_fail_do(ran):
    runs = [run for dag in ("crm_pipeline", "variety.v2", "own", "flawed") for run in ran.runs(dag)]
    failed = {name for run in runs for name, task in run.items() if task["state"] != "success"}
    assert failed == {"failed", "bad_template"}
    assert ran.runs("variety.v2")[0]["add"]["returned"] == [21, "variety.v2"]


def test_every_task_is_evidenced_with_its_own_pair(record):
    assert all(activity["evidenced"] for activity in record.values())
    mapped = record["own.per_purpose"]["declarations"]
    assert sorted((entry["purpose"], entry["runs"]) for entry in mapped) == [("billing", 1), ("support", 1)]
    assert {
        name: headline(activity) for name, activity in record.items() if name != "own.per_purpose"
    } == EXPECTED


@pytest.mark.parametrize(
    "job",
    ["crm_pipeline.send_newsletter", "variety.v2.mapped_bash", "own.retried", "nightly_record.write_record"],
)
def test_each_mapped_instance_try_and_night_is_a_run(record, job):
    assert record[job]["runs"] == 2


@pytest.mark.parametrize("job", ["crm_pipeline.pick_subscribers", "own.sql", "own.mixin_last"])
def test_a_sql_task_keeps_its_own_datasets(ran, record, job):
    assert record[job]["reads"] == [f"{ran.database}.signups"]
    assert record[job]["writes"] == [f"{ran.database}.subscribers"]


def test_listed_datasets_hide_none_that_airflow_finds(ran, record):
    assert record["own.hooked"]["writes"] == [f"{ran.database}.subscribers", "wh/listed"]
    assert record["variety.v2.datasets_only"]["reads"] == ["wh/listed"]
    assert record["variety.v2.datasets_only"]["writes"] == ["wh/crm.outlet"]
    assert record["own.export"]["reads"] == ["wh/found.by_operator"]
    assert record["own.export"]["writes"] == ["sftp://partner/chosen-at-run-time.csv"]
    assert states(of_job(ran.events, "own.hooked.query.1")) == ["START", "COMPLETE"]


def test_tags_reach_listed_and_found_datasets_on_every_event(ran):
    for event in of_job(ran.events, "crm_pipeline.score_signups"):
        assert names(event["inputs"]) == [("warehouse", "crm_raw.logins")]
        assert tags(event["inputs"][0]) == [("data_category", "behavioural"), ("data_category", "location")]
    for event in of_job(ran.events, "own.sql"):
        assert tags(event["inputs"][0]) == [("data_category", "contact")]
        assert "schema" in event["inputs"][0]["facets"]
    for event in of_job(ran.events, "variety.v2.datasets_only"):
        assert tags(event["outputs"][0]) == [("residency", "eu")]


@pytest.mark.parametrize(
    ("task", "sent"),
    [("retried", "START FAIL START COMPLETE"), ("failed", "START FAIL"), ("bad_template", "FAIL")],
)
def test_the_facet_is_on_every_event(ran, task, sent):
    events = of_job(ran.events, f"own.{task}")
    assert states(events) == sent.split()
    assert [facet_errors(event["job"]["facets"]["processing"]) for event in events] == [[]] * len(events)


def test_a_full_declaration_fits_openlineage(ran):
    events = of_job(ran.transformed, "crm_pipeline.score_signups") + of_job(ran.transformed, LONG_TASK)
    assert [spec_errors(event) for event in events] == [[]] * 4
    assert [facet_errors(event["job"]["facets"]["processing"]) for event in events] == [[]] * 4


def test_the_transformer_gives_each_task_the_facet_and_no_other_job(ran):
    assert len(ran.transformed) == len(ran.events)
    for name, (purpose, basis, _) in EXPECTED.items():
        for event in of_job(ran.transformed, name):
            assert pair(event) == {"purpose": purpose, "legal_basis": basis}
    others = [event for event in ran.transformed if event["job"]["facets"]["jobType"]["jobType"] != "TASK"]
    assert {pair(event) for event in others} == {None}


def test_dags_that_share_a_list_of_tags_share_no_declaration(ran):
    assert tags(of_job(ran.events, "own.export")[0]["job"]) == [("crm", "crm")]


@pytest.mark.parametrize("job", ["variety.v2.early", "variety.v2.beaten"])
def test_an_event_sent_without_the_operator_does_not_take_the_dags_pair(ran, tmp_path, job):
    event = json.loads(json.dumps(of_job(ran.events, job)[-1]))
    del event["job"]["facets"]["processing"]
    (tmp_path / "marked.json").write_text(json.dumps(event))
    assert headline(activities(record_of(tmp_path))[job]) == (*EXPECTED[job][:2], TAGS)


@pytest.mark.parametrize("events", ["lineage", "transformed.jsonl"])
def test_a_flawed_pair_is_never_completed_from_the_dag(ran, events):
    record = record_of(ran.home / events)
    flawed = activities(record)
    assert not record["complete"]
    assert headline(flawed["flawed.half_operator"])[:2] == ("half", None)
    assert headline(flawed["flawed.half_task"])[:2] == ("half", None)
    assert any(
        "purpose is not text" in finding["message"] and finding["withholds"] for finding in record["findings"]
    )
    assert headline(flawed["flawed.broken_lineage"])[:2] == ("billing", "goodwill")
    # Half of the pair in `default_args` is never joined with another half.
    assert {
        name.rpartition(".")[2]: headline(own)[:2] for name, own in flawed.items() if "group" in name
    } == {
        "inherits": ("invoicing", "contract"),
        "basis": (None, "consent"),
        **dict.fromkeys(("whole", "decorated_whole"), ("support", "contract")),
        **dict.fromkeys(("purpose", "own_defaults", "mapped", "decorated"), ("newsletter", None)),
    }


def test_mistakes_at_run_time_are_logged(ran):
    assert "task 'not_text': purpose must be text, not 42" in ran.log
    assert "could not describe its own lineage" in ran.log
    assert "task 'beaten': declare() has no effect" in ran.log
    assert "neither read nor written" not in ran.log
    assert "without its hooks' datasets" not in ran.log


def test_airflow_knows_the_provider_and_its_connection_type(ran):
    assert ran.provider["name"] == "Qedro"
    assert ran.provider["hook"] == "qedro_airflow.connection.LineageApiHook"
    assert ran.provider["form"]["relabeling"]["password"] == "API token"

"""The tags' format, their reader and the transformer, none of which needs Airflow."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openlineage.client.event_v2 import Job, Run, RunEvent
from openlineage.client.facet_v2 import job_type_job, tags_job

import qedro_airflow
from qedro_airflow.tag_format import Pair, encode, find
from qedro_airflow.tags import read_tags
from qedro_core import Declaration, Unreadable
from tests.airflow.support import of_job
from tests.emit.support import read_events
from tests.support.machine import ROOT
from tests.support.manual import page

WHOLE_DAG = encode("", Pair("whole-dag", "contract"))
LONG = encode("t" * 200, Pair("care", "consent"))


def read(tags):
    return list(read_tags({"tags": [{"key": tag, "value": tag} for tag in tags]}))


def test_captured_tags_are_read():
    event = of_job(read_events(ROOT / "tests/data/captures/airflow3.jsonl"), "crm_declared.score")[0]
    assert set(read_tags(event["job"]["facets"]["tags"])) == {
        Declaration("airflow-tags", "customer-administration", "contract", ""),
        Declaration("airflow-tags", "marketing", "consent", "newsletter"),
        Declaration("airflow-tags", "fraud-detection", "legitimate-interest", "score"),
    }


@given(
    task=st.text("abcdef0123456789._-ü", max_size=250),
    purpose=st.text(st.characters(exclude_characters="*") | st.sampled_from(":=/ "), max_size=400).map(
        lambda text: f"<{text}>"
    ),
    repeats=st.integers(1, 12),
)
def test_any_task_id_and_purpose_fit_airflows_tags_and_come_back(task, purpose, repeats):
    task, purpose = (task * repeats)[:250], purpose * repeats
    tags = encode(task, Pair(purpose, "consent"))
    assert max(map(len, tags)) <= 100
    assert read(sorted(tags)) == [Declaration("airflow-tags", purpose, "consent", task)]
    assert find([*LONG, *tags], task) == (purpose, "consent")


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        (LONG[1:], "is missing or was changed"),
        ([LONG[0] + "x", *LONG[1:]], "is missing or was changed"),
        (["art30:a:purpose=x", "art30:a:purpose=y"], "different values for one purpose"),
        (["art30:copy_***:purpose=x"], "masked"),
        (["art30:a:porpoise=x"], "neither purpose nor legal_basis"),
    ],
)
def test_a_damaged_tag_is_reported_and_the_dags_pair_does_not_stand_in(tags, reason):
    fault, *declarations = read(WHOLE_DAG + tags)
    assert isinstance(fault, Unreadable)
    assert reason in str(fault.reason)
    assert all(declaration.task != "" for declaration in declarations)


@pytest.mark.parametrize("tags", [None, "art30:purpose=x", [None, {"key": 7}, {"key": "art30:reviewed"}]])
def test_other_tags_say_nothing(tags):
    assert list(read_tags({"tags": tags})) == []


def test_the_transformer_passes_on_an_event_that_it_cannot_read(caplog):
    facets = {
        "jobType": job_type_job.JobTypeJobFacet("BATCH", "AIRFLOW", "TASK"),
        "tags": tags_job.TagsJobFacet([tags_job.TagsJobFacetFields(tag, tag) for tag in WHOLE_DAG]),
    }
    without_parent = Run("0b0e6f5e-6c3a-4c59-9d0c-5f6d1f0a7c11")
    event = RunEvent(eventTime="2026-01-01T00:00:00Z", run=without_parent, job=Job("airflow", "a.b", facets))
    assert qedro_airflow.ProcessingTransformer({}).transform(event) is event
    assert "processing" not in event.job.facets
    assert "sent without the processing facet" in caplog.text


def test_the_plugin_loads_neither_airflow_nor_the_client():
    script = (
        "import json, sys, qedro_airflow.plugin as plugin;"
        "plugin.qedro_commands(), plugin.qedro_facet_readers(); print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert "qedro_airflow.check" in loaded
    assert not {"airflow", "openlineage"} & set(loaded)


@pytest.mark.parametrize("name", qedro_airflow.__all__)
def test_each_public_name_is_documented(name):
    assert name in page("airflow")

"""Cutting an event down masks its secrets, and changes nothing else that a report reads."""

import json

import pytest

import qedro_core as qedro
from tests.support.lineage import changed, codes, data, event, job_type, lines, parent, run


def tags(**values):
    return {"tags": {"tags": [{"key": key, "value": value} for key, value in values.items()]}}


def test_a_skipped_task_whose_name_ends_in_token_erases_nothing_in_an_archive(estate):
    of_task = {"airflow": {"dag": {"dag_id": "d"}, "task": {"task_id": "purge_token"}}} | parent("D", "d")
    states = {"airflowState": {"tasksState": {"purge_token": "skipped", "get_secret": "upstream_failed"}}}
    events = [
        event("load", 0, reads=["users"], writes=["copy"]),
        event("erase", 1, writes=[changed("users", "TRUNCATE")]),
        *run(
            "d.purge_token",
            2,
            3,
            writes=[changed("copy", "TRUNCATE")],
            run_facets=of_task,
            facets=job_type("TASK"),
        ),
        event("d", 4, run="D", facets=job_type("DAG"), run_facets=states),
    ]
    qedro.archive(estate.write("e.jsonl", lines(events)), to="archive")
    reports = [qedro.erasure(source, dataset="wh/users") for source in ("e.jsonl", "archive")]
    assert [(report.complete, codes(report)) for report in reports] == [(False, ["not-reached"])] * 2
    assert qedro.cut_down(events[-1])["run"]["facets"] == states


def test_what_only_looks_like_a_secret_stays_if_a_reader_depends_on_it():
    def sent(password):
        partition = {"dimensions": {"token": "ethereum"}, "identifier": f"postgres://u:{password}@db"}
        subset = {"subset": {"outputCondition": {"partitions": [partition]}}}
        return event(
            run="1", pair=("https://terms.example/p?code=12", "contract"), writes=[data("b", subset)]
        )

    cut, expected = qedro.cut_down(sent("PRIVATE")), sent("***")
    assert (cut["job"], cut["outputs"]) == (expected["job"], expected["outputs"])


@pytest.mark.parametrize(
    "facets",
    [
        tags(Authorization="Bearer PRIVATE"),
        tags(header="Authorization: Basic PRIVATE"),
        tags(**{"Authorization: Bearer PRIVATE": "true"}),
        tags(password={"of": ["PRIVATE"]}, api_key=["PRIVATE"]),
        tags(connection="host=db password=PRIVATE"),
        {
            "symlinks": {
                "identifiers": [{"namespace": f"https://h?key=PRIVATE{n}", "name": "t"} for n in "12"]
            }
        },
    ],
)
def test_a_secret_is_masked(facets):
    cut = json.dumps(qedro.cut_down(event(facets=facets, writes=[data("b", facets)])))
    assert ("PRIVATE" in cut, "***" in cut) == (False, True)


def test_the_transformer_masks_the_names_of_an_event_that_it_cannot_cut_down():
    from openlineage.client.event_v2 import InputDataset, Job, Run, RunEvent, RunState

    from qedro_openlineage import CutDownTransformer

    sent = CutDownTransformer({}).transform(
        RunEvent(
            eventType=RunState.COMPLETE,
            eventTime="2026-03-01T00:00:00Z",
            run=Run("0190b0a0-0000-7000-8000-000000000001"),
            job=Job("https://u:PRIVATE@scheduler", ""),
            inputs=[InputDataset("postgres://u:PRIVATE@h", "t?password=PRIVATE")],
            producer="https://u:PRIVATE@git.example",
        )
    )
    assert (
        sent.job.namespace,
        sent.job.name,
        sent.inputs[0].namespace,
        sent.inputs[0].name,
        sent.producer,
    ) == (
        "https://u:***@scheduler",
        "",
        "postgres://u:***@h",
        "t?password=***",
        "https://u:***@git.example",
    )


def test_a_quoted_password_may_stand_apart_from_its_key():
    sent = event(writes=[data("t", note='password = "hunter22"')])
    (tag,) = qedro.cut_down(sent)["outputs"][0]["facets"]["tags"]["tags"]
    assert tag["value"] == "password = ***"


def test_a_producer_is_not_taken_for_the_schema_of_an_event_that_is_otherwise_the_same():
    for key in ("producer", "schemaURL"):
        assert qedro.cut_down(event() | {key: "https://a.example"}).keys() & {"producer", "schemaURL"} == {
            key
        }

"""Builds small histories, and runs reports on them."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

import qedro_core

START = datetime(2026, 3, 1, tzinfo=UTC)
PAIR = ("invoicing", "contract")
CONTROLLER = "controller: {name: Quillfern GmbH, contact: privacy@quillfern.example}\n"
COMMIT = {"sourceCodeLocation": {"type": "git", "url": "https://git.example/etl", "version": "abc123"}}
SIGNED = {"gitProvenance": {"signed": True}}

_run_ids = count(1)


def at(hours):
    return hours if isinstance(hours, str) else (START + timedelta(hours=hours)).isoformat()


def tags(source=None, **pairs):
    return {
        "tags": {"tags": [{"key": key, "value": value, "source": source} for key, value in pairs.items()]}
    }


def data(name, facets=None, **classification):
    if isinstance(name, dict):
        return name
    namespace, _, name = name.rpartition("/")
    facets = (facets or {}) | (tags(**classification) if classification else {})
    return {"namespace": namespace or "wh", "name": name, "facets": facets}


def changed(name, change="OVERWRITE"):
    return data(name, {"lifecycleStateChange": {"lifecycleStateChange": change}})


def job_type(kind, processing="BATCH"):
    return {"jobType": {"jobType": kind, "processingType": processing, "integration": "TEST"}}


def parent(run_id, job):
    return {"parent": {"run": {"runId": run_id}, "job": {"namespace": "qf.billing", "name": job}}}


def dag_run(dag, started, ended, states, *, run, listed=None, durations=None, key=None):
    """A DAG's two events, as Airflow's provider sends them. `listed` has each task's operator and flag."""
    tasks = {task: {"operator": own[0], "emits_ol_events": own[1]} for task, own in (listed or {}).items()}
    of_run = {"airflowDagRun": {"dagRun": {"run_id": key or run}}}
    state = {
        "airflowState": {
            "tasksState": states,
            "tasksDuration": dict.fromkeys(states, 2.5) | (durations or {}),
        }
    }
    at_start = job_type("DAG") | ({"airflow": {"tasks": tasks}} if tasks else {})
    return [
        event(dag, started, "START", run=run, pair=None, facets=at_start, run_facets=of_run),
        event(dag, ended, run=run, pair=None, facets=job_type("DAG"), run_facets=of_run | state),
    ]


def event(
    job="invoices",
    when=0,
    kind="COMPLETE",
    *,
    run=None,
    pair=PAIR,
    reads=(),
    writes=(),
    facets=None,
    run_facets=None,
):
    namespace, _, name = job.rpartition("/")
    declared = {"processing": {"purpose": pair[0], "legal_basis": pair[1]}} if pair else {}
    return {
        "eventType": kind,
        "eventTime": at(when),
        "run": {"runId": run or f"run-{next(_run_ids)}", "facets": dict(run_facets or {})},
        "job": {"namespace": namespace or "qf.billing", "name": name, "facets": declared | (facets or {})},
        "inputs": [data(dataset) for dataset in reads],
        "outputs": [data(dataset) for dataset in writes],
    }


def run(job, started, ended, outcome="COMPLETE", *, run=None, reads=(), writes=(), **rest):
    """A start with the inputs, and an end with the outputs. No outcome leaves the run open."""
    run = run or f"run-{next(_run_ids)}"
    return [
        event(job, started, "START", run=run, reads=reads, **rest),
        event(job, ended, outcome or "RUNNING", run=run, writes=writes, **rest),
    ]


def described(job="invoices", when=0, **rest):
    return {key: value for key, value in event(job, when, **rest).items() if key not in ("run", "eventType")}


def flat(events):
    return [sent for item in events for sent in (item if isinstance(item, list) else [item])]


def lines(events):
    return "".join(json.dumps(sent) + "\n" for sent in flat(events))


def codes(report, withholds=True):
    return sorted({finding.code for finding in report.findings if finding.withholds == withholds})


def with_answers(reach):
    """The config that answers each of an erasure's doubts, by the line that it prints."""
    printed = (reason[reason.index("{code:") :] for reason in reach.reasons if "{code:" in reason)
    return "\nerasure:\n  checked:\n" + "".join(f"    - {line[:-6]}Looked at it.}}\n" for line in printed)


def as_json(report):
    return json.loads(qedro_core.render(report, "json"))


def as_text(report, format_name="text"):
    return qedro_core.render(report, format_name).decode()


class Estate:
    """A folder with `events.ndjson` and `qedro.yaml`. Each report is a method that takes the events."""

    def __init__(self, folder):
        self.folder = folder
        self.source = folder / "events.ndjson"

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def __getattr__(self, report):
        def build(*events, config="", **arguments):
            self.source.write_text(lines(events))
            if report != "events":
                own = "" if "controller:" in config else CONTROLLER
                arguments["config"] = self.write("qedro.yaml", own + config)
            return getattr(qedro_core, report)(self.source, **arguments)

        return build

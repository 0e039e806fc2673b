"""One Airflow process runs all the DAGs. Airflow is never imported into the tests' own process."""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

import qedro_core
from tests.airflow.support import HERE, airflow_environment, file_transport, warehouse
from tests.emit.support import read_events
from tests.support.machine import ROOT
from tests.support.store import running_store
from tests.support.workbooks import Returned

ORDER = ["crm_pipeline", "nightly_record", "variety.v2", "own", "nightly_record", "publishing", "flawed"]


def event(day, **facets):
    job = {"namespace": "shop", "name": "invoice", "facets": facets}
    return {"eventType": "COMPLETE", "eventTime": f"{day}T00:00:00Z", "run": {"runId": day}, "job": job}


DECLARED = event("2025-03-01", processing={"purpose": "billing", "legal_basis": "contract"})
BARE = event("2025-03-02")


@contextmanager
def lineage_api():
    """Serves one declared event as Marquez would, and notes the tokens that it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.tokens.add(self.headers["Authorization"])
            query = {key: value for key, (value,) in parse_qs(urlsplit(self.path).query).items()}
            within = query.get("after", "0")[:19] <= DECLARED["eventTime"][:19] < query.get("before", "9")
            events = [DECLARED][int(query.get("offset", 0)) :] if within else []
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"events": events, "totalCount": int(within)}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.tokens = set()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def _return_an_answer(shared):
    books = qedro_core.ask(config=shared / "qedro.yaml", out=shared / "returned")
    book = Returned(next(path for path in books if "hr-team" in path.name))
    book.answer("Payroll", "protected", "a locked cabinet").save()
    qedro_core.decide(config=shared / "qedro.yaml", by="Officer", all_answers=True, accept=True)


@pytest.fixture(scope="session")
def ran(tmp_path_factory, postgres):
    """What the example DAGs and the ones in dags/ left behind."""
    home = tmp_path_factory.mktemp("airflow")
    for folder in (ROOT / "demo" / "airflow", HERE / "dags"):
        shutil.copytree(folder, home / "dags", dirs_exist_ok=True)
    (home / "lineage").mkdir()
    _return_an_answer(home / "dags" / "privacy")
    (home / "declared.jsonl").write_text(json.dumps(DECLARED))
    (home / "bare.jsonl").write_text(json.dumps(BARE))
    transformed = {
        "type": "transform",
        "transformer_class": "qedro_airflow.ProcessingTransformer",
        "transport": file_transport(home / "transformed.jsonl"),
    }
    both = {"type": "composite", "transports": [file_transport(home / "lineage/events.jsonl"), transformed]}
    with lineage_api() as api, running_store() as store:
        records = store.new_bucket("records")
        marquez = {"conn_type": "qedro", "host": "http://127.0.0.1", "port": api.server_port}
        environment = airflow_environment(home) | store.environment | warehouse(postgres, "airflow_tasks")
        environment["AIRFLOW__OPENLINEAGE__TRANSPORT"] = json.dumps(both)
        environment["AIRFLOW_CONN_MARQUEZ"] = json.dumps(marquez | {"password": "the-api-token"})
        command = [sys.executable, HERE / "driver.py", home / "results.json", *ORDER]
        done = subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True, timeout=600)
        (home / "log").write_text(done.stdout + done.stderr)
        assert done.returncode == 0, f"{done.stderr[-2000:]}\nThe whole log is {home / 'log'}"
        bucket = {key: records.get(key) for key in records.names()}
    results = json.loads((home / "results.json").read_text())
    return SimpleNamespace(
        home=home,
        log=(home / "log").read_text(),
        provider=results["provider"],
        runs=lambda dag_id: [run["tasks"] for run in results["runs"] if run["dag"] == dag_id],
        events=read_events(home / "lineage/events.jsonl"),
        transformed=read_events(home / "transformed.jsonl"),
        bucket=bucket,
        tokens=api.tokens,
        database=f"postgres://{postgres.host}:{postgres.port}/airflow_tasks.public",
    )

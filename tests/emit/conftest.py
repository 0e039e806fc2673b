import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(autouse=True)
def event_file(tmp_path, monkeypatch, caplog):
    """Each test starts in an empty folder and home, with ART30_EMIT_FILE as its only setting."""
    for name in list(os.environ):
        if name.startswith(("OPENLINEAGE", "ART30_EMIT", "XDG_STATE")):
            monkeypatch.delenv(name)
    caplog.set_level("WARNING")  # Airflow lowers it for the whole process, if an earlier test imported it.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("ART30_EMIT_TIMEOUT", "60")  # However busy the machine is.
    monkeypatch.setenv("ART30_EMIT_FILE", str(tmp_path / "lineage" / "events.jsonl"))
    yield tmp_path / "lineage" / "events.jsonl"
    # The client copies OPENLINEAGE_URL into further variables.
    for name in [name for name in os.environ if name.startswith("OPENLINEAGE__TRANSPORT__TRANSPORTS")]:
        del os.environ[name]


@pytest.fixture
def backend(monkeypatch):
    """Answers with each of `statuses` in turn, then with 200, and keeps the events it accepted."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = server.statuses.pop(0) if server.statuses else 200
            if status == 200:
                server.events.append(event)
            self.send_response(status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.events, server.statuses = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENLINEAGE_URL", server.url)
        yield server
        server.shutdown()


@pytest.fixture
def stalled_backend(monkeypatch):
    """Accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("OPENLINEAGE_URL", f"http://127.0.0.1:{listener.getsockname()[1]}")
        yield listener

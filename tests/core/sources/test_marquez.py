import json
import ssl
import subprocess
import threading
import uuid
from types import SimpleNamespace

import pytest
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import Job, Run, RunEvent, RunState
from openlineage.client.transport.http import HttpConfig, HttpTransport

import qedro_core as qedro
from qedro_core.sources.marquez import client
from tests.support.command import shell
from tests.support.lineage import at, codes, described, event, flat, lines, run
from tests.support.machine import program
from tests.support.marquez import MarquezStandIn

TOKEN = "made-up-token"
EVENTS = [event(f"job{number % 7}", number // 9, run=f"r{number}") for number in range(60)]


@pytest.fixture
def marquez(estate):
    with MarquezStandIn() as stand_in:
        yield stand_in


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=taken.append, monotonic=client.time.monotonic))
    monkeypatch.setenv("QEDRO_API_TOKEN", TOKEN)
    return taken


def run_ids(marquez):
    return sorted(sent["run"]["runId"] for sent in qedro.iter_events(marquez.url))


ALL = sorted(sent["run"]["runId"] for sent in EVENTS)


def test_10000_events_with_equal_times_give_the_record_that_files_give(marquez, estate):
    def started(number):
        return 0 if number < 2600 else number // 400

    events = flat(
        run(f"job{n % 500}", started(n), started(n) + 1, reads=[f"in{n % 700}"], writes=[f"out{n % 500}"])
        for n in range(5_000)
    )
    marquez.store([*events, described()])
    estate.write("e.ndjson", lines(events))
    script = (
        "import sys, qedro_core as q; q.write(q.ropa(sys.argv[1]), sys.argv[2]);"
        "assert not {'boto3', 'botocore', 's3fs', 'fsspec'} & sys.modules.keys()"
    )
    assert (
        shell(
            f'python -c "{script}" {marquez.url} api.json && qedro ropa e.ndjson --out files.json', "."
        ).returncode
        == 0
    )
    api, files = (json.loads((estate.folder / name).read_text()) for name in ("api.json", "files.json"))
    for record in (api, files):
        record["scope"] = {
            key: value
            for key, value in record["scope"].items()
            if key not in ("source", "files", "pages", "notes")
        }
    assert api == files
    assert api["scope"]["events"] == 10_000
    assert {method for method, *_ in marquez.requests} == {"GET"}


def test_what_the_real_client_posts_comes_back(marquez):
    emitter = OpenLineageClient(transport=HttpTransport(HttpConfig(url=marquez.url)))
    emitter.emit(
        RunEvent(
            eventType=RunState.COMPLETE,
            eventTime="2031-01-01T00:00:00Z",
            run=Run(str(uuid.uuid4())),
            job=Job("qf", "late"),
            producer="https://quillfern.example",
        )
    )
    # Left to itself, Marquez returns nothing from after 2030.
    assert [sent["job"]["name"] for sent in qedro.iter_events(marquez.url)] == ["late"]


@pytest.mark.parametrize("ending", ["", "/", "/api/v1", "/api/v1/lineage", "/api/v1/events/lineage/"])
@pytest.mark.parametrize("prefix", ["", "/tools/marquez"])
def test_forms_of_the_address(marquez, prefix, ending):
    marquez.prefix = prefix
    marquez.store(EVENTS[:1])
    assert qedro.events(marquez.url + prefix + ending).complete
    assert marquez.requests[0][2]["Authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize("cap", [1, 2, 7, None])
@pytest.mark.parametrize("ignores", [(), ("after", "before"), ("sortDirection",), ("limit",)])
def test_every_event_arrives_once_despite_caps_and_ignored_parameters(marquez, cap, ignores):
    marquez.cap, marquez.ignores = cap, ignores
    marquez.store(EVENTS)
    assert run_ids(marquez) == ALL


@pytest.mark.parametrize("cap", [2, None])
def test_resent_events_are_counted_as_in_files(marquez, cap):
    marquez.cap, marquez.stable = cap, True
    marquez.store(EVENTS + EVENTS[:1] * 5)
    report = qedro.events(marquez.url)
    assert (report.scope.events, report.complete) == (65, True)


@pytest.mark.parametrize(
    "when", [lambda n: 100 + n, lambda n: 0, lambda n: 6], ids=["new", "late", "last instant"]
)
@pytest.mark.parametrize("cap", [20, None])
def test_a_backend_that_is_being_written_to(marquez, when, cap):
    marquez.cap = cap
    marquez.store(EVENTS)
    marquez.intercept = lambda _: marquez.store([event("busy", when(len(marquez.requests)))])
    found = qedro.iter_events(marquez.url, on_problem=lambda _: None)
    assert {sent["run"]["runId"] for sent in found} >= set(ALL)


@pytest.mark.parametrize(("cap", "ignores"), [(5, ["offset"]), (20, ["offset", "after", "before"])])
def test_ignored_paging_is_a_stated_problem(marquez, cap, ignores):
    marquez.cap, marquez.ignores = cap, ignores
    marquez.store(EVENTS)
    assert codes(qedro.events(marquez.url)) == ["source-cut-short"]


def test_ignored_paging_is_harmless_where_one_page_holds_everything(marquez):
    marquez.ignores = ["offset", "limit", "after", "before", "sortDirection"]
    marquez.store(EVENTS)
    assert run_ids(marquez) == ALL


@pytest.mark.parametrize("ignores", [(), ("after", "before")])
def test_the_window_is_sent_with_a_margin_and_applied_again(marquez, ignores):
    marquez.ignores = ignores
    marquez.store(flat([event("old", -900), run("long", -30, 30, reads=["early"]), event("later", 90)]))
    record = qedro.ropa(marquez.url, since=at(24), until=at(48))
    assert [(activity.name, activity.reads) for activity in record.activities] == [("long", ("wh/early",))]
    assert marquez.requests[0][1]["after"] == "2026-02-23T00:00:00Z"


def test_provenance_reads_all_history(marquez):
    marquez.store([event("old", -900, writes=["a"]), event("new", 1, reads=["a"], writes=["b"])])
    assert (
        qedro.provenance(marquez.url, dataset="b", since=at(0)).steps[1].produced_earlier.job
        == "qf.billing/old"
    )


def test_max_events_stops_the_read_and_says_so(marquez):
    marquez.store(EVENTS)
    short, whole = (qedro.events(marquez.url, reading=qedro.Reading(max_events=most)) for most in (10, 60))
    assert (short.scope.events, codes(short), whole.complete) == (10, ["source-cut-short"], True)


def test_an_unusable_event_in_a_page_costs_the_mark(marquez):
    marquez.store(EVENTS)
    marquez.rows.append((marquez.rows[-1][0], '{"hello": 1}'))
    assert codes(qedro.events(marquez.url)) == ["unusable-record"]


@pytest.mark.parametrize(
    ("status", "headers", "pause"), [(429, {"Retry_After": 7}, 7), (500, {}, 0.5), (503, {}, 0.5)]
)
def test_a_passing_fault_midway_is_retried(marquez, pauses, status, headers, pause):
    marquez.store(EVENTS)
    marquez.intercept = lambda handler: len(marquez.requests) == 3 and handler.reply(status, **headers)
    assert (run_ids(marquez), pauses) == (ALL, [pause])


FAULTS = {
    "401 Unauthorized. Check the token": lambda handler: handler.reply(401, TOKEN.encode()),
    "429 Too Many Requests, 5 times": lambda handler: handler.reply(429),
    "asks to wait 86,400 s": lambda handler: handler.reply(429, Retry_After=86400),
    "500 Internal Server Error, 5 times": lambda handler: handler.reply(500),
    "the reply was cut short, 5": lambda handler: handler.reply(200, b'{"events": [', Content_Length=99),
    "cut short, or is not valid JSON": lambda handler: handler.reply(200, b'{"events": [{}, '),
    "perhaps a login page": lambda handler: handler.reply(200, b"<!DOCTYPE html><title>Sign in</title>"),
    "no list of 'events'": lambda handler: handler.reply(200, b'{"error": "no"}'),
    "redirects in a circle": lambda handler: handler.reply(302, Location="/again"),
    "no answer within 0.3 s": lambda handler: not threading.Event().wait(1),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_lasting_fault_midway_is_an_error_that_names_it(marquez, monkeypatch, message):
    monkeypatch.setenv("QEDRO_API_TIMEOUT", "0.3" if "no answer" in message else "30")
    marquez.store(EVENTS)
    marquez.intercept = lambda handler: (
        len(marquez.requests) > 2 - 2 * ("no answer" in message) and FAULTS[message](handler)
    )
    with pytest.raises(qedro.QedroError, match=message) as raised:
        qedro.ropa(marquez.url)
    assert (raised.value.exit_code, TOKEN in str(raised.value)) == (1, False)
    assert {method for method, *_ in marquez.requests} == {"GET"}


def test_a_failed_read_leaves_the_output_alone(marquez, estate):
    marquez.intercept, old = lambda handler: handler.reply(401), estate.write("r.json", "yesterday")
    assert shell(f"qedro ropa {marquez.url} --out r.json", ".").returncode == 1
    assert old.read_text() == "yesterday"


def test_a_redirect_to_another_origin_is_not_followed(marquez):
    with MarquezStandIn() as other:
        marquez.intercept = lambda handler: handler.reply(307, Location=f"{other.url}/in?t={TOKEN}")
        with pytest.raises(qedro.QedroError, match=f"another origin, {other.url}/in. "):
            qedro.events(marquez.url)
    assert not other.requests


def test_the_environments_proxy_applies(marquez, monkeypatch):
    with MarquezStandIn() as proxy:
        proxy.store(EVENTS)
        for name, value in (("http_proxy", proxy.url), ("no_proxy", ""), ("NO_PROXY", "")):
            monkeypatch.setenv(name, value)
        assert (run_ids(marquez), marquez.requests) == (ALL, [])


def test_the_environments_certificates_apply(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=stand-in -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with MarquezStandIn(tls) as marquez:
        marquez.store(EVENTS)
        with pytest.raises(qedro.QedroError, match="CERTIFICATE_VERIFY_FAILED"):
            run_ids(marquez)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert run_ids(marquez) == ALL


def test_credentials_in_the_address_are_refused_and_masked(marquez):
    with pytest.raises(qedro.UsageError, match=r"me:\*\*\*@.*QEDRO_API_TOKEN"):
        qedro.events(marquez.url.replace("//", "//me:secret@"))


def test_a_run_from_before_the_margin_is_followed_back_to_its_start(marquez, estate):
    old = run("long", -5000, 30, "FAIL", reads=["patients"], pair=None)
    events = flat([old, run("older", -6000, -5000), run("daily", 25, 26)])
    marquez.store(events)
    record = qedro.ropa(marquez.url, since=at(24))
    assert record.activities == estate.ropa(events, since=at(24)).activities
    assert (codes(record), record.activities[1].reads) == (
        ["no-controller", "not-declared"],
        ("wh/patients",),
    )


def test_a_producer_that_reports_only_ends_is_not_followed_back(marquez):
    marquez.store([event("old", -900), event("new", 30)])
    assert qedro.events(marquez.url, since=at(24)).complete
    assert min(query["after"] for _, query, _ in marquez.requests) == "2026-02-23T00:00:00Z"


def test_a_backend_that_was_quiet_in_the_window_is_not_empty(marquez, estate):
    sources = [marquez.url, estate.write("e.ndjson", lines([event("new", 30)]))]
    assert codes(qedro.events(sources, since=at(24))) == ["empty-source"]
    marquez.store([event("old", -900)])
    assert qedro.events(sources, since=at(24)).complete


def test_a_fixed_reply_that_admits_to_more_is_a_stated_problem(marquez):
    reply = json.dumps({"events": [event(when=n) for n in range(1500)], "totalCount": 2000}).encode()
    marquez.intercept = lambda handler: handler.reply(200, reply)
    assert codes(qedro.events(marquez.url)) == ["source-cut-short"]


def test_a_backend_that_refuses_large_pages(marquez):
    marquez.store(EVENTS)
    marquez.intercept = lambda handler: int(marquez.requests[-1][1]["limit"]) > 100 and handler.reply(400)
    assert run_ids(marquez) == ALL


def test_the_address_is_sent_as_given_and_its_query_is_not_shown(marquez):
    marquez.prefix = "/a%3Fb"
    marquez.store(EVENTS[:1])
    assert qedro.events(f"{marquez.url}/a%3Fb?code=hush").scope.source == f"{marquez.url}/a%3Fb?code=***"
    assert marquez.requests[0][1]["code"] == "hush"

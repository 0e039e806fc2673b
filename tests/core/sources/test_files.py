import bz2
import gzip
import io
import json
import lzma
import os
import zipfile

import pytest

import qedro_core as qedro
from qedro_core.model.zstandard import zstd
from qedro_core.sources import streams
from tests.support.command import shell
from tests.support.lineage import codes, event, lines

EVENTS = [event(f"jöb\u2028{number}", number, writes=['t"]}{']) for number in range(5)]
LINES = "".join(json.dumps(sent, ensure_ascii=False) + "\n" for sent in EVENTS)
INDENTED = "".join(json.dumps(sent, indent=2) + "\n" for sent in EVENTS)
FRAMINGS = {
    "lines": LINES,
    "no last newline": LINES.rstrip(),
    "blank lines": "\n \n" + LINES.replace("\n", "\n\n"),
    "crlf": LINES.replace("\n", "\r\n"),
    "cr": LINES.replace("\n", "\r"),
    "glued": LINES.replace("\n", ""),
    "array": json.dumps(EVENTS),
    "indented array": json.dumps(EVENTS, indent=4),
    "array by line": "[\n" + ",\n".join(map(json.dumps, EVENTS)) + "\n]\n",
    "two arrays": json.dumps(EVENTS[:2]) + "\n" + json.dumps(EVENTS[2:]),
    "indented": INDENTED,
    "reply": json.dumps({"events": EVENTS, "totalCount": 5}) + "\n",
    "indented reply": json.dumps({"totalCount": 5, "events": EVENTS}, indent=2),
    "reply with more": json.dumps({"links": {"next": None}, "events": EVENTS}),
    "joined with marks": "".join("\ufeff" + json.dumps(sent) + "\n" for sent in EVENTS),
    "java log": "".join(
        f"26/03/01 INFO Executor: took {{3}} s\n26/03/01 INFO ConsoleTransport: {json.dumps(sent)}\n"
        for sent in EVENTS
    ),
    "airflow log": "".join(
        f'[2026-03-01 09:00] {{console.py:40}} INFO - {json.dumps(sent)} try=1\n[x] conf {{"a": 1}}\n'
        for sent in EVENTS
    ),
    "json log": "".join(
        f'{json.dumps({"level": "info", "event": json.dumps(sent)})}\n{{"level": "info"}}\n'
        for sent in EVENTS
    ),
}
ENCODINGS = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress]


@pytest.fixture(params=[streams.BLOCK, 7], autouse=True)
def block_size(request, monkeypatch):
    """Tiny blocks put a block's end at every kind of place."""
    monkeypatch.setattr(streams, "BLOCK", request.param)


def read(estate, content, name="events"):
    return list(qedro.iter_events(estate.write(name, content)))


@pytest.mark.parametrize("framing", FRAMINGS)
def test_framings(estate, framing):
    assert read(estate, FRAMINGS[framing]) == EVENTS


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings(estate, encoding):
    assert read(estate, LINES.encode(encoding)) == EVENTS


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compression_is_told_by_content_and_may_come_in_several_frames(estate, compress):
    text = LINES.encode("utf-16")
    assert read(estate, compress(text[:500]) + compress(text[500:]), "EVENTS.TXT.1") == EVENTS


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_compressed_file_cut_short_keeps_its_events_and_loses_the_mark(estate, compress):
    report = qedro.events(estate.write("e", compress(LINES.encode()) + compress(LINES.encode())[:40]))
    assert (report.scope.events, "unread-file" in codes(report)) == (5, True)


DAMAGE = {
    "cut short": lambda text: text[:60] + "\n",
    "cut and glued": lambda text: text[:60],
    "cut after a key": lambda text: text[: text.index('"run":') + 6] + "\n",
    "no start": lambda text: text[20:] + "\n",
    "garbage": lambda text: "garbage\n",
    "a number": lambda text: "42\n",
    "another object": lambda text: '{"hello": 1}\n',
    "bad time": lambda text: text.replace("2026-03-01T", "yesterday ") + "\n",
    "only a date": lambda text: text.replace(json.loads(text)["eventTime"], "2026-03-01") + "\n",
    "no name": lambda text: text.replace('"name"', '"nom"') + "\n",
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("place", [0, 2, 4])
def test_one_bad_line_costs_only_itself(estate, damage, place):
    texts = [json.dumps(sent) + "\n" for sent in EVENTS]
    texts[place] = DAMAGE[damage](texts[place].rstrip())
    report = qedro.events(estate.write("e.log", "".join(texts)).name)
    assert report.scope.events == 4
    assert {finding.subject for finding in report.findings} == {f"e.log:{place + 1}"}


@pytest.mark.parametrize("framing", ["array", "indented array", "indented", "reply", "java log"])
def test_one_bad_record_costs_only_itself_in_any_framing(estate, framing):
    text = FRAMINGS[framing].replace('"2026-03-01T02:00:00+00:00"', '"2026-03-01T02 ,')
    report = qedro.events(estate.write("e", text))
    assert (report.scope.events, codes(report)) == (4, ["unusable-record"])


def test_an_array_cut_between_two_events_is_noticed(estate):
    report = qedro.events(estate.write("e", json.dumps(EVENTS)[:-1]))
    assert (report.scope.events, report.complete) == (5, False)


@pytest.mark.parametrize("wrap", ["{}\n", "[{}]"])
def test_nan_and_lone_surrogates_are_read(estate, wrap):
    odd = event("a\ud800", run_facets={"stats": {"mean": float("nan")}}, pair=("p\udc00", "contract"))
    (activity,) = qedro.ropa(estate.write("e", wrap.format(json.dumps(odd)))).activities
    assert (activity.name, activity.purpose.value) == (r"a\ud800", r"p\udc00")


def test_a_name_in_another_encoding_is_reported_not_misread(estate):
    latin = json.dumps(event("jöb"), ensure_ascii=False).encode("latin-1")
    assert "neither UTF-8 nor UTF-16" in qedro.events(estate.write("e", LINES.encode() + latin)).reasons[0]


def test_files_that_plainly_hold_no_events_are_named_and_cost_nothing(estate):
    estate.write("in/e.ndjson", LINES)
    others = {
        "README.md": f"# Example\n\n{json.dumps(event('quoted'))}\n",
        "qedro.json": '{"controller": "Q"}',
        "qedro.toml": '[controller]\nname = "Q"\n',
        "notes.txt": "nothing here\n",
        "_SUCCESS": "",
        ".git/HEAD": json.dumps(event("hidden")),
    }
    for name, text in others.items():
        estate.write(f"in/{name}", text)
    record = qedro.ropa("in")
    for installed in qedro.installed_formats().values():
        qedro.write(record, f"in/record{installed.suffixes[0]}")
    report = qedro.events("in")
    assert (report.complete, report.scope.events, report.scope.files) == (True, 5, 1)
    assert len(report.scope.passed_over) == len(others) + len(qedro.installed_formats())


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("events.json", LINES)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped()),
        ("a.parquet", b"PAR1\0\0\x15"),
        ("a.json", b"{"),
        ("a.json", b"oops"),
        ("a.jsonl", b"{}"),
        ("a.gz", b"\x1f\x8b\x08junk"),
        ("a", b"\0" * 99),
    ],
)
def test_a_file_that_may_hold_events_and_cannot_be_read_costs_the_mark(estate, name, content):
    estate.write("in/e.ndjson", LINES)
    estate.write(f"in/{name}", content)
    assert qedro.events("in").reasons[0].startswith(f"in/{name}")


def test_links_are_followed_once_and_a_broken_one_is_reported(estate):
    estate.write("elsewhere/e", LINES)
    os.mkdir("in")
    for name, target in (("a", "../elsewhere"), ("b", "../elsewhere/e"), ("loop", ".")):
        os.symlink(target, f"in/{name}")
    os.mkfifo("in/pipe")
    assert (qedro.events(["in", "elsewhere"]).scope.events, qedro.events("in").complete) == (5, True)
    os.symlink("gone", "in/broken")
    assert codes(qedro.events("in")) == ["unread-file"]


def test_standard_input_and_pipes(estate):
    estate.write("e", gzip.compress(LINES.encode()))
    assert shell("cat e | qedro events - <(cat e)", ".").stdout.startswith("10 events")


def test_no_usable_record_is_an_error_and_no_record_is_not(estate):
    with pytest.raises(
        qedro.QedroError, match=r"no usable event was found. .*:1: the event has no eventTime"
    ):
        estate.events({"job": {"name": "a"}})
    assert codes(estate.events()) == ["no-events"]
    with pytest.raises(qedro.QedroError, match="cannot read missing: No such file"):
        qedro.events("missing")


def test_iter_events_never_drops_a_record_silently(estate):
    path, told = estate.write("e", LINES + "junk\n"), []
    with pytest.raises(qedro.QedroError, match="e:6"):
        list(qedro.iter_events(path))
    assert list(qedro.iter_events(path, on_problem=told.append)) == EVENTS
    assert told == [f"{path}:6: the text is not JSON"]


def test_problems_past_a_thousand_are_counted(estate):
    assert qedro.events(estate.write("e", lines(EVENTS) + "junk\n" * 1500)).scope.problems == {
        "unusable-record": 1500
    }


@pytest.mark.parametrize("step", [1, -1])
def test_a_source_inside_another_is_empty_or_not_in_any_order(estate, step):
    estate.write("all/full/e.ndjson", lines([event()]))
    estate.write("all/empty/README.md", "Nothing yet")
    assert codes(qedro.events(["all", "all/empty"][::step])) == ["empty-source"]
    report = qedro.events(["all", "all/full"][::step])
    assert (report.scope.events, report.complete) == (1, True)


def test_the_cache_and_a_catalogue_may_lie_in_the_source(estate):
    estate.write("e.ndjson", lines([event()]))
    estate.write("lf.json", lines([{"TableList": [], "NextToken": "a"}, {"TableList": []}]))
    estate.write("qedro.yaml", "controller: {name: Q}\ncatalogs: [{type: lakeformation, path: lf.json}]")
    for _ in range(2):
        record = qedro.ropa(".", reading=qedro.Reading(cache="cache"))
    assert (record.complete, len(record.scope.passed_over)) == (True, 3)

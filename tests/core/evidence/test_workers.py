"""One worker, many workers and the cache give the same report."""

import gzip
import json
import multiprocessing
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path

import pytest

import qedro_core as qedro
from qedro_core.evidence import cache, scan, workers
from qedro_core.evidence.batches import in_batches
from qedro_core.evidence.facets import STANDARD_READERS
from qedro_core.evidence.fold import fold
from qedro_core.model.times import Window
from qedro_core.sources.files import LocalFile
from qedro_core.stored.archive.intake import Intake
from tests.support.command import shell
from tests.support.lineage import as_json, at, data, event, flat, lines, parent, run

EVENTS = flat(
    run(
        f"job{number % 9}",
        number,
        number + 40,
        reads=[data(f"in{number % 5}", retention=f"{number % 3}y")],
        writes=[f"out{number % 9}"],
        run_facets=parent("p", "x"),
    )
    for number in range(120)
)
FLAWED = event(reads=[{"name": "no namespace"}])
RUN_FIRST = [{"run": sent["run"], "_": [{}, {"run": 1}] * 40} | sent for sent in EVENTS]
SHAPES = {
    "files": {f"{number}.json": json.dumps(sent) for number, sent in enumerate(EVENTS)},
    "lines": {"e": lines(EVENTS)},
    "array": {"e": json.dumps(EVENTS)},
    "indented reply": {"e": json.dumps({"events": [*EVENTS, FLAWED], "totalCount": 1}, indent=1)},
    "indented": {"e": "\n".join(json.dumps(sent, indent=2) for sent in EVENTS)},
    "misleading cuts": {"e": json.dumps(RUN_FIRST)},
    "gzip": {"e.gz": gzip.compress(lines(EVENTS).encode()), "f": lines(EVENTS[:9])},
    "late flaw": {"e": lines([*EVENTS, FLAWED])},
    "late damage": {"a": lines(EVENTS[:3]), "e": lines(EVENTS) + "junk\n" + lines(EVENTS[:1])},
    "turns into a log": {
        "e": lines(EVENTS) + "noise\n" + "".join(f"INFO {json.dumps(sent)}\n" for sent in EVENTS)
    },
}


def record(source="in", window=None, **reading):
    found = as_json(qedro.ropa(source, reading=qedro.Reading(**reading), **(window or {})))
    return found, found["scope"].pop("notes")


@pytest.mark.parametrize("shape", SHAPES)
def test_many_workers_give_what_one_gives(estate, shape):
    for name, content in SHAPES[shape].items():
        estate.write(f"in/{name}", content)
    assert record(workers=3) == record(workers=1)


@pytest.mark.parametrize("shape", ["lines", "array", "indented", "indented reply"])
def test_one_large_file_is_shared_out(estate, shape):
    path = estate.write("e", SHAPES[shape]["e"])
    batches = in_batches([qedro.Part("e", LocalFile("e"), path.stat().st_size)], 3)
    ledgers = [fold(batch, STANDARD_READERS) for batch in batches]
    assert [len(ledger.run_ids) > 50 for ledger in ledgers] == [True] * 3
    assert scan.rejoined([account for ledger in ledgers for account in ledger.summaries])


def test_small_inputs_start_no_process_and_none_is_needed(estate, monkeypatch):
    estate.write("in/e", lines(EVENTS))
    attempts = []

    def refuse(*arguments, **options):
        attempts.append(arguments)
        raise PermissionError

    monkeypatch.setattr(subprocess, "Popen", refuse)
    expected = record()
    assert not attempts
    assert (record(workers=2), len(attempts)) == (expected, 1)


def test_workers_start_from_a_daemon_under_spawn(estate):
    estate.write("in/e", lines(EVENTS))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        report = pool.apply(qedro.events, ("in",), {"reading": qedro.Reading(workers=2)})
    assert report == qedro.events("in")


def test_a_worker_that_dies_is_an_error(estate, monkeypatch):
    estate.write("in/e", lines(EVENTS))
    monkeypatch.setattr(workers, "_START", "import os; os.kill(os.getpid(), 9)")
    with pytest.raises(qedro.QedroError, match="a worker was killed by signal 9"):
        record(workers=2)


@pytest.fixture
def cached(estate):
    """Compares a run with the cache to a cold one, and returns how many files it reused."""
    for number in range(4):
        estate.write(f"in/{number}", lines([*EVENTS[number::4], FLAWED]))

    def compare(window=None):
        time.sleep(0.05)  # A file this fresh is never cached.
        warm, notes = record(window=window, cache="cache")
        assert warm == record(window=window)[0]
        return int(notes[0].split("was used: ")[1].split()[0])

    assert (compare(), compare()) == (0, 4)
    return compare


def test_the_cache_serves_any_window(cached):
    assert [cached({"until": at(50)}), cached({"since": at(100)})] == [4, 4]


def test_a_changed_replaced_added_or_deleted_file(cached, estate):
    first = estate.folder / "in" / "0"
    status = first.stat()
    first.write_text(first.read_text().replace("invoicing", "marketing"))
    os.utime(first, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert cached() == 3
    os.replace("in/1", "in/2")
    assert cached() == 2
    estate.write("in/new", lines([event("new")]))
    assert (cached(), cached()) == (3, 4)


@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:-9], lambda old: old[:99] + bytes([old[99] ^ 1]) + old[100:]]
)
def test_a_damaged_cache_is_ignored(cached, estate, damage):
    (file,) = (estate.folder / "cache").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert (cached(), cached()) == (0, 4)


def test_another_version_starts_cold(cached, monkeypatch):
    monkeypatch.setattr(cache, "__version__", "99")
    assert cached() == 0


def test_a_cache_that_cannot_be_written_fails_no_report(estate):
    estate.write("in/e", lines(EVENTS))
    estate.write("cache", "a file")
    assert "could not be updated" in record(cache="cache")[1][0]


def test_runs_may_share_a_cache(cached):
    with ThreadPoolExecutor(3) as pool:
        runs = pool.map(
            lambda n: shell(f"touch in/{n}; qedro ropa in --cache cache --format json", "."), range(3)
        )
        assert [json.loads(done.stdout)["activities"] for done in runs] == [record()[0]["activities"]] * 3
    cached()


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_many_workers_write_the_archive_that_one_writes(estate):
    """Runs, damage and flawed events lie across the batches, and are mended on the second night."""
    secret = event("tagged", 3, writes=[data("t", retention="see password=hunter22")])
    for number in range(6):
        damage = '{"eventTime": "2026\n' * (number % 2)
        estate.write(f"in/{number}", lines([*EVENTS[number::6], *[FLAWED] * (number > 3), secret]) + damage)
    estate.write("other/e.gz", gzip.compress(lines(EVENTS[:5]).encode()))
    estate.write("other/damaged.jsonl", "{")
    for problems in (True, False):
        one, many = (
            qedro.archive(["in", "other", "in/2"], to=f"by-{count}", reading=qedro.Reading(workers=count))
            for count in (1, 4)
        )
        assert (one, files_in("by-1")) == (many, files_in("by-4"))
        assert any("in/1" in problem for problem in many.problems) == problems
        assert b"hunter22" not in files_in("by-4")[Path("qedro-archive.json")]
        estate.write("in/1", Path("in/1").read_text().removesuffix('{"eventTime": "2026\n'))


def test_two_sources_whose_parts_have_one_name_are_both_heard(estate):
    def source(label, sent):
        content = lines([sent]).encode()
        return qedro.Source(label, [qedro.Part("e", partial(BytesIO, content), len(content))])

    intake = Intake(Window(), "2026-03-01")
    intake.read([source("a", event()), source("b", event())], STANDARD_READERS, [], qedro.Reading())
    assert (intake.events, sorted(own.names for own in intake.signs_of_life())) == (2, [("a",), ("b",)])

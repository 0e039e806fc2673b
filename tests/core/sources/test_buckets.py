"""S3, against moto's server on loopback."""

import gzip
import json
import threading
from types import SimpleNamespace

import pytest
from moto.core import DEFAULT_ACCOUNT_ID
from moto.s3.models import s3_backends

import qedro_core as qedro
from qedro_core.model import object_stores
from qedro_core.sources import buckets
from tests.support.lineage import codes, event, lines

EVENTS = [event(f"job{number % 50}", number, writes=[f"t{number % 50}"]) for number in range(1050)]


@pytest.fixture(scope="module")
def s3(store):
    return store.new_bucket("lineage").put


def test_more_objects_than_one_listing_holds_are_fetched_many_at_once(s3, estate, monkeypatch):
    for number, sent in enumerate(EVENTS):  # Straight into the server's store, which is far quicker.
        s3_backends[DEFAULT_ACCOUNT_ID]["aws"].put_object(
            "lineage", f"many/{number}.json", json.dumps(sent).encode()
        )
    fetch, together = buckets._Object.__call__, threading.Barrier(8, timeout=60)
    first = iter(range(8))

    def in_company(self):
        if next(first, None) is not None:
            together.wait()  # Passes only if eight fetches are under way at once.
        return fetch(self)

    monkeypatch.setattr(buckets._Object, "__call__", in_company)
    expected = estate.ropa(EVENTS)
    record = qedro.ropa("s3://lineage/many", reading=qedro.Reading(workers=1))
    assert (record.activities, record.complete, record.scope.objects) == (expected.activities, True, 1050)


def test_a_prefix_one_object_and_a_large_one(s3):
    s3("mixed/run_1.json", json.dumps(EVENTS[0]))
    s3("mixed/run_2.gz", gzip.compress(lines(EVENTS[1:3]).encode()))
    s3("mixed/large", lines(EVENTS * 6))
    s3("mixed/.trash/old.json", json.dumps(EVENTS[0]))
    s3("mixed/", b"")
    counts = [qedro.events(f"s3://lineage/mixed{end}").scope.events for end in ("/run", "/run_1.json", "/")]
    assert counts == [3, 1, 6303]
    assert qedro.events("s3://lineage/mixed", reading=qedro.Reading(workers=2)).scope.events == 6303


def test_a_replaced_object_is_not_taken_from_the_cache(s3, tmp_path):
    reading = qedro.Reading(cache=tmp_path)
    s3("cached/same", json.dumps(event("same")))
    for name in ("aaa", "bbb"):
        s3("cached/e", json.dumps(event(name, run="1")))
        record = qedro.ropa("s3://lineage/cached", reading=reading)
        assert [activity.name for activity in record.activities] == [name, "same"]
    assert "1 of 2 files reused" in record.scope.notes[0]


def test_a_missing_bucket_fails_and_an_empty_prefix_does_not(s3):
    with pytest.raises(qedro.QedroError, match="cannot read s3://no-such-bucket/x"):
        qedro.events("s3://no-such-bucket/x")
    assert codes(qedro.events("s3://lineage/nothing/")) == ["no-events"]


@pytest.mark.parametrize(("scheme", "extra"), [("s3", "s3"), ("gs", "gcs"), ("az", "azure")])
def test_a_missing_extra_gives_its_install_line(monkeypatch, scheme, extra):
    monkeypatch.setattr(object_stores, "find_spec", lambda name: None)
    with pytest.raises(qedro.QedroError, match=rf'pip install "\.\[{extra}\]"'):
        qedro.events(f"{scheme}://bucket/x")


def test_a_store_that_lists_one_object_by_name_alone():
    """As adlfs does, which this stands in for."""
    details = {"name": "box/e", "type": "file", "size": 1}
    store = SimpleNamespace(find=lambda path, detail: [path], info=lambda key: details)
    assert buckets._find(store, "box/e") == {"box/e": details}


@pytest.mark.parametrize(
    ("keys", "given", "read", "named"),
    [
        (["events", "events-20260301-101500.123456.json"], "events", 2, []),
        (["lineage/e1.json", "lineage_1772359200000.json"], "lineage", 2, []),
        (["events", "events/e.json"], "events", 2, []),
        (["2026-03-01.json", "2026-03-02/e.json", "2026-04-01/e.json"], "2026-03", 2, []),
        (["g/", "g_1.json"], "g", 1, []),
        (
            ["lineage/e.json", "lineage-staging/e.json", "lineage2"],
            "lineage",
            1,
            ["lineage-staging", "lineage2"],
        ),
        (["lineage/e.json", "lineage_1.json"], "lineage/", 1, []),
    ],
)
def test_whatever_starts_with_the_address_is_read_or_named(s3, tmp_path, keys, given, read, named):
    for key in keys:
        s3(f"{tmp_path.name}/{key}", "" if key.endswith("/") else json.dumps(event()))
    scope = qedro.events(f"S3://lineage/{tmp_path.name}/{given}").scope
    assert (scope.events, [left_out.name.rpartition("/")[2] for left_out in scope.passed_over]) == (
        read,
        named,
    )


@pytest.mark.parametrize("step", [1, -1])
def test_overlapping_addresses_are_read_once(s3, step):
    s3("both/inner/e", json.dumps(EVENTS[0]))
    s3("both/e", json.dumps(EVENTS[1]))
    report = qedro.events(["s3://lineage/both/inner", "s3://lineage/both"][::step])
    assert (report.scope.events, report.complete) == (2, True)

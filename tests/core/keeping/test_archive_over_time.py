"""Sources rotate, tables forget and days are deleted. None of that mends damage or loses an event."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import qedro_core as qedro
from qedro_core.sources.files import LocalFile
from tests.support.lineage import codes, data, event, lines, run

GOOD, LATER = event(), event(when=30)
CUT_OFF = json.dumps(event("hidden", 1, pair=None))[:-20]
BAD_TAG = event("other", 1, run="r", writes=[data("c", {"tags": {"tags": "health"}})])


def archived(estate, **files):
    """The report from the archive, after a run over just these files."""
    shutil.rmtree("in", ignore_errors=True)
    for name, text in files.items():
        estate.write(f"in/{name}.jsonl", text)
    qedro.archive("in", to="archive")
    return qedro.events("archive")


def archived_table(*rows):
    with closing(sqlite3.connect("events.db")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS events (event TEXT)")
        database.execute("DELETE FROM events")
        database.executemany(
            "INSERT INTO events VALUES (?)",
            [[row if isinstance(row, str) else json.dumps(row)] for row in rows],
        )
    qedro.archive("sqlite:///events.db#events", to="archive")
    return qedro.events("archive")


@pytest.mark.parametrize("bad", [CUT_OFF, "not json"], ids=["cut-off", "text"])
@pytest.mark.parametrize(("rows", "mended"), [([LATER], False), ([GOOD, event("hidden", 1), LATER], True)])
def test_a_row_that_retention_removed_was_never_read(estate, bad, rows, mended):
    assert not archived_table(GOOD, bad).complete
    assert archived_table(*rows).complete == mended


def test_a_file_that_was_emptied_or_has_a_twin_was_never_read(estate):
    archived(estate, a=CUT_OFF, b=lines([GOOD]) + CUT_OFF, twin=lines([GOOD]))
    report = archived(estate, a="", twin=lines([GOOD]))
    assert all(name in str(report.findings) for name in ("a.jsonl", "b.jsonl"))
    report = archived(estate, a=lines([LATER]), renamed=lines([GOOD, event("hidden", 1)]))
    assert [finding.subject.rpartition("/")[2] for finding in report.findings] == ["a.jsonl:1"]


def test_a_file_that_gave_no_event_is_mended_once_it_has_grown_whole(estate):
    archived(estate, a=lines([LATER])[:-20], b=lines([GOOD]))
    assert archived(estate, a=lines([LATER]), b=lines([GOOD])).complete


def test_a_file_that_would_not_open_is_mended_only_by_that_file(estate, monkeypatch):
    def refuse(file):
        raise PermissionError(13, "Permission denied")

    same, other = (estate.write(f"{name}/e.jsonl", lines([GOOD])) for name in ("same", "other"))
    with monkeypatch.context() as locked:
        locked.setattr(LocalFile, "__call__", refuse)
        assert all(qedro.archive(path.parent, to=f"{path.parent}-kept").problems for path in (same, other))
    other.write_text(lines([LATER]))
    assert [
        bool(qedro.archive(path.parent, to=f"{path.parent}-kept").problems) for path in (same, other)
    ] == [False, True]


def test_a_flawed_event_stays_until_it_is_mended(estate):
    second = BAD_TAG | {"job": event("second")["job"]}
    archived(estate, a=lines([GOOD, BAD_TAG, second]))
    report = archived(estate, a=lines([GOOD, second | {"outputs": []}]))
    assert (report.complete, report.scope.events) == (False, 3)
    report = archived(estate, a=lines([BAD_TAG | {"outputs": []}]))
    assert (report.complete, report.scope.events) == (True, 3)


def test_the_first_event_of_a_file_can_be_mended(estate):
    assert not archived(estate, a=lines([GOOD | {"run": {}}, LATER])).complete
    report = archived(estate, a=lines([GOOD, LATER]))
    assert (report.complete, report.scope.events) == (True, 2)


def test_what_could_not_be_read_may_be_of_a_later_day(estate):
    archived(estate, a=lines([GOOD]) + CUT_OFF, b=lines([LATER]))
    qedro.archive(to="archive", delete_before="2026-03-02")
    assert codes(qedro.events("archive", since="2026-03-02")) == ["unusable-record"]


def test_a_run_whose_start_was_deleted_withholds_the_mark(estate):
    start, end = run("night", 23, 25, reads=["health"], writes=["b"])
    archived(estate, a=lines([start | {"inputs": [data("health")]}]))
    archived(estate, a=lines([end | {"inputs": []}, LATER]))
    qedro.archive(to="archive", delete_before="2026-03-02")
    assert codes(qedro.events("archive")) == ["source-cut-short"]
    assert qedro.events("archive", since="2026-03-02T02:00:00Z").complete


def test_a_lost_day_that_two_runs_filled_is_written_again(estate):
    archived(estate, a=lines([GOOD, LATER]))
    whole = lines([GOOD, LATER, event(when=31)])
    archived(estate, a=whole)
    shutil.rmtree("archive/2026-03-02")
    assert not qedro.events("archive").complete
    report = archived(estate, a=whole)
    assert (report.complete, report.scope.events) == (True, 3)


def test_the_only_day_is_lost_and_not_deleted(estate):
    archived(estate, a=lines([GOOD]))
    shutil.rmtree("archive/2026-03-01")
    report = archived(estate, a=lines([event(when=2)]))
    assert (codes(report), report.scope.events) == (["unread-file"], 1)


def test_columns_that_a_catalog_adds_later_double_no_event(estate):
    plain = event(run="r", writes=["b"])
    archived(estate, a=lines([plain]))
    described = plain | {"outputs": [data("b", {"schema": {"fields": [{"name": "email"}]}})]}
    assert archived(estate, a=lines([described])).scope.events == 1

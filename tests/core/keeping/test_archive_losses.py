"""A loss ends only when a command records it."""

import gzip
import os
import shutil
import signal
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
from msgspec.structs import replace

import qedro_core as qedro
from qedro_core.model.times import LATEST, Window
from qedro_core.sources.archive_index import NotedProblem, Trouble, decoded_index, encoded
from tests.support.command import DATA, shell
from tests.support.lineage import (
    CONTROLLER,
    as_text,
    changed,
    codes,
    data,
    event,
    lines,
    run,
    tags,
    with_answers,
)
from tests.support.machine import SCRIPTS

DAYS = [event(when=24 * day, reads=["a"], writes=["b"]) for day in range(3)]
CUT_OFF = '{"eventTime": "2026\n'
BAD_TAG = event("other", 5, writes=[data("c", {"tags": {"tags": "health"}})])
INDEX = Path("archive/qedro-archive.json")


@pytest.fixture(autouse=True)
def archived(estate, monkeypatch):
    monkeypatch.setattr("qedro_core.api.seals.find_spec", lambda name: None)
    estate.write("qedro.yaml", CONTROLLER)
    qedro.archive(estate.write("old/a.jsonl", lines(DAYS)).parent, to="archive")
    estate.write("new/a.jsonl", lines([event(when=100)]))


def archive(arguments):
    done = shell(f"qedro archive {arguments} --to archive", ".")
    return done.returncode, done.stdout + done.stderr


def test_the_nightly_run_names_a_changed_file_and_an_empty_source(estate):
    os.mkdir("empty")
    assert archive("new")[0] == 0
    status, said = archive("empty")
    assert (status, "holds no event" in said) == (3, True)
    next(Path("archive/2026-03-02").iterdir()).write_bytes(b"xx")
    status, said = archive("new")
    assert (status, "was changed" in said) == (3, True)
    assert (archive("old")[0], qedro.ropa("archive").complete) == (0, True)


@pytest.mark.parametrize("bad", [lines([event(when=100)]) + CUT_OFF, lines([BAD_TAG])], ids=["line", "tag"])
def test_an_older_index_erases_no_note_of_damage(estate, bad):
    yesterday = INDEX.read_bytes()
    qedro.archive(estate.write("bad/a.jsonl", bad), to="archive")
    INDEX.write_bytes(yesterday)
    assert not qedro.events("archive").complete
    assert qedro.archive("old", to="archive").problems
    assert (qedro.events("archive").complete, qedro.events("archive").scope.events) == (False, 4)


def test_what_macos_and_the_file_system_leave_is_passed_over(estate):
    for path in (INDEX, *Path("archive").glob("*/*.gz")):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\x16\7")
    estate.write("archive/lost+found/#12", b"\0\1")
    assert (qedro.archive("old", to="archive").problems, qedro.ropa("archive").complete) == ((), True)
    os.makedirs("volume/lost+found")
    assert qedro.archive("old", to="volume").added == 3


def test_a_lost_day_comes_back_beside_its_later_events_and_from_two_sources(estate):
    estate.write("other/a.jsonl", lines([event("other", 49), event("other", 50)]))
    qedro.archive(estate.write("first.jsonl", lines([event("third", 49.5)])), to="archive")
    qedro.archive(["other", "first.jsonl"], to="archive")
    shutil.rmtree("archive/2026-03-03")
    estate.write("old/b.jsonl", lines([event(when=60)]))
    assert qedro.archive(["old", "first.jsonl"], to="archive").problems
    assert qedro.archive("other", to="archive").problems == ()
    assert qedro.events("archive").scope.events == 7


def test_other_events_of_the_same_day_restore_nothing(estate):
    shutil.rmtree("archive/2026-03-02")
    assert qedro.archive(estate.write("old/a.jsonl", lines([event("other", 24)])), to="archive").problems


def test_an_accepted_loss_is_stated_wherever_the_mark_is(estate):
    shutil.rmtree("archive/2026-03-01")
    assert [
        archive(arguments)[0]
        for arguments in ("--accept-loss", "--by Officer new", "--accept-loss --by TODO")
    ] == [2] * 3
    status, said = archive("--accept-loss --by 'The officer'")
    assert (status, "accepted archive/2026-03-01" in said, archive("new")[0]) == (0, True, 0)
    for record in (qedro.ropa("archive"), qedro.seal("archive", out="s.zip").record):
        (loss,) = record.scope.losses_accepted
        assert (record.complete, loss.by, loss.on) == (
            True,
            "The officer",
            datetime.now().astimezone().date(),
        )
        assert "accepted by The officer" in as_text(record)
    assert "system reports or their files: 1" in as_text(qedro.ropa("archive", view="authority"))
    shutil.rmtree("archive/2026-03-02")
    assert codes(qedro.ropa("archive")) == ["unread-file"]
    qedro.archive("old", to="archive")
    assert (qedro.ropa("archive").complete, qedro.ropa("archive").scope.losses_accepted) == (True, ())


@pytest.mark.parametrize("damage", [CUT_OFF, lines([BAD_TAG])], ids=["line", "tag"])
def test_accepted_damage_stays_accepted_while_the_source_has_it_and_covers_no_more(estate, damage):
    source = estate.write("old/a.jsonl", lines(DAYS) + damage)
    assert qedro.archive("old", to="archive", accept_loss=True, by="Officer").accepted
    source.write_text(source.read_text() + lines([event(when=70)]))
    assert (qedro.archive("old", to="archive").problems, qedro.ropa("archive").complete) == ((), True)
    assert qedro.seal("archive", out="s.zip").complete
    source.write_text(source.read_text() + damage.replace("other", "second"))
    assert qedro.archive("old", to="archive").problems


def test_an_accepted_loss_may_hide_a_copy_from_an_erasure(estate):
    erased = run("erase", 80, 81, writes=["a"], facets=tags(erasure="true"))
    qedro.archive(
        estate.write("e.jsonl", lines([erased, run("copy", 82, 83, reads=["a"], writes=[changed("b")])])),
        to="archive",
    )
    shutil.rmtree("archive/2026-03-02")
    qedro.archive(to="archive", accept_loss=True, by="Officer")
    reach = qedro.erasure("archive", dataset="a")
    estate.write("qedro.yaml", with_answers(reach))
    assert (codes(reach), qedro.erasure("archive", dataset="a").complete) == (["loss-accepted"], True)


def test_deleting_removes_all_of_those_days_and_nothing_else(estate):
    qedro.archive(estate.write("bad.jsonl", lines([BAD_TAG])), to="archive")
    assert [archive(f"--delete-before {day}")[0] for day in ("soon", "2099-01-01")] == [2, 2]
    qedro.archive(to="archive", delete_before="2025-01-01")
    assert qedro.events("archive").scope.reaches_back_to is None
    assert archive("--delete-before 02.03.2026") == (0, "deleted 2 events\n")
    assert sorted(path.parent.name for path in Path("archive").rglob("*.gz")) == ["2026-03-02", "2026-03-03"]
    assert qedro.ropa("archive").complete
    with pytest.raises(qedro.UsageError, match="is no archive"):
        qedro.archive(to="typo", delete_before="2026-03-02")


def test_a_problem_of_an_unknown_code_withholds_the_mark():
    later = Trouble(
        source="s",
        place="p",
        day="2026-03-02",
        problems=(NotedProblem("new-kind", "a later release noted it"),),
    )
    INDEX.write_bytes(encoded(replace(decoded_index(INDEX.read_bytes()), troubles=[later])))
    assert (codes(qedro.events("archive")), bool(qedro.archive("new", to="archive").problems)) == (
        ["source-cut-short"],
        True,
    )


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_nothing_behind(estate, stop):
    estate.write("year/a.jsonl", lines([event(when=24 * day) for day in range(290)]))
    os.mkdir("tmp")
    command = [SCRIPTS / "qedro", "archive", "year", "--to", "stopped"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(estate.folder / "tmp")}) as process:
        while not os.path.exists("stopped/2026-03-02") and process.poll() is None:
            pass
        process.send_signal(stop)
    assert (process.returncode in (128 + stop, -signal.SIGKILL), os.listdir("tmp")) == (True, [])
    assert stop == signal.SIGKILL or not list(Path("stopped").rglob("*.tmp"))
    assert qedro.archive("year", to="stopped").problems == ()


@pytest.fixture
def of_0_2_0():
    """Its first two days were deleted by hand. `all.jsonl` still has them."""
    shutil.rmtree("archive")
    shutil.copytree(DATA / "saved" / "archive-1-oldest-deleted", "archive")
    sent = [event("setup", 0, writes=[data("customers", data_category="contact", subject_type="customer")])]
    sent += [
        event("invoices", 24 * day + 1, reads=["customers"], writes=["invoices"], run=f"run-{8 + day}")
        for day in range(6)
    ]
    Path("all.jsonl").write_text(lines(sent))


def test_days_that_are_missing_from_0_2_0_are_asked_about_once_and_not_restored(of_0_2_0):
    (reason,) = qedro.ropa("archive").reasons
    assert all(words in reason for words in ("--delete-before 2026-03-03", "--restore"))
    windowed = qedro.ropa("archive", since="2026-03-03")
    assert (windowed.findings, str(windowed.scope.unchecked_until)) == ((), "2026-03-06")
    (first, said), (second, said_again) = archive("all.jsonl"), archive("all.jsonl")
    assert (first, "--restore" in said, second, "--restore" in said_again) == (3, True, 0, False)
    shutil.rmtree("archive/2026-03-03")
    assert "--delete-before 2026-03-04" in archive("all.jsonl")[1]
    assert sorted(path.name for path in Path("archive").glob("2026*")) == [
        f"2026-03-0{day}" for day in (4, 5, 6)
    ]


@pytest.mark.parametrize(
    ("answer", "runs"),
    [
        ("--delete-before 2026-03-03", 4),
        ("all.jsonl --restore", 6),
        ("all.jsonl --accept-loss --by Officer", 4),
    ],
)
def test_each_answer_brings_the_mark_back(of_0_2_0, answer, runs):
    assert (archive(answer)[0], archive("all.jsonl")[0]) == (0, 0)
    record = qedro.ropa("archive")
    assert (record.complete, record.activities[0].runs) == (True, runs)


@pytest.mark.parametrize("kept", ["the first event", "what could be read", "all"])
def test_only_the_whole_file_mends_one_that_was_cut_off(estate, kept):
    events = [event(when=100 + number / 100) for number in range(3000)]
    whole = gzip.compress(lines(events).encode())
    readable = qedro.archive(
        estate.write("cut/a.jsonl.gz", whole[: len(whole) // 2]).parent, to="archive"
    ).read
    count = {"the first event": 1, "what could be read": readable, "all": len(events)}[kept]
    estate.write("cut/a.jsonl.gz", gzip.compress(lines(events[:count]).encode()))
    assert (qedro.archive("cut", to="archive").problems == ()) == (kept == "all")


def test_a_misspelt_source_is_forgotten_once_it_is_left_out():
    os.mkdir("nwe")
    assert [archive(sources)[0] for sources in ("old nwe", "old new")] == [3, 0]
    assert qedro.ropa("archive").complete


def test_an_event_from_the_future_is_mended_by_its_right_time(estate):
    for sent, status in (
        (event(when="2099-01-01T00:00:00Z", run="r"), 3),
        (event(when=90), 3),
        (event(when=90, run="r"), 0),
    ):
        estate.write("new/b.json", lines([sent]))
        assert archive("new")[0] == status


def test_a_copy_of_an_archive_is_mended_with_it():
    shutil.move("archive/2026-03-02", "away")
    assert qedro.archive("archive", to="second").problems
    shutil.move("away", "archive/2026-03-02")
    assert qedro.archive("archive", to="second").problems == ()


def test_a_stored_day_in_the_future_can_be_accepted(estate, monkeypatch):
    with monkeypatch.context() as of_format_1:
        of_format_1.setattr(Window, "latest_believable", LATEST)
        qedro.archive(estate.write("clock.jsonl", lines([event(when="2099-01-01T00:00:00Z")])), to="archive")
    assert (archive("new")[0], codes(qedro.ropa("archive"))) == (3, ["unusable-record"])
    assert [archive(arguments)[0] for arguments in ("--accept-loss --by Officer", "new")] == [0, 0]
    record = qedro.ropa("archive")
    assert (record.complete, len(record.scope.losses_accepted)) == (True, 1)


def test_a_tag_with_no_key_stays_a_flaw_and_loses_its_value():
    cut = qedro.cut_down(event(facets={"tags": {"tags": [{"value": "ada@quillfern.example"}]}}))
    assert cut["job"]["facets"]["tags"] == {"tags": [{"value": "?"}]}

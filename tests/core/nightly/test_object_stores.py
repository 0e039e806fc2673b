"""Documents, archives and outputs in an object store. moto stands in for S3."""

import dataclasses
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

import qedro_core as qedro
from qedro_core.model import locks, paths
from qedro_core.model.paths import ObjectPath
from qedro_core.sources import buckets
from tests.support.command import DEMO, shell
from tests.support.lineage import as_json, codes, event, lines
from tests.support.office import row

DAYS = [event(f"job{number}", number * 24, writes=["t"]) for number in range(4)]


@pytest.fixture(autouse=True)
def quick_locks(monkeypatch, tmp_path):
    monkeypatch.setattr(locks, "SECONDS_BETWEEN_SIGNS", 0.3)
    monkeypatch.setattr(locks, "_SIGNS_MISSED", 1000)
    monkeypatch.chdir(tmp_path)
    yield
    assert not list(tmp_path.glob("s3:*"))


@pytest.fixture
def config(office, bucket):
    """The office's folder is in the store, and nothing of it on the disk."""
    office.keeps(row("Fuhrpark"), row("Kantine", retention="")).has_jobs(*DAYS)
    bucket.put_folder(".", "a b")
    bucket.put("a b/reviews/.gitkeep", b"")
    for name in ("qedro.yaml", "vvt.csv", "events.ndjson"):
        Path(name).unlink()
    return bucket / "a b/qedro.yaml"


def test_the_whole_company_gives_the_same_record_from_a_store(bucket):
    bucket.put_folder(DEMO, "demo")

    def record(folder):
        found = qedro.ropa(config=f"{folder}/company/qedro.yaml", view="purposes", as_of="2026-08-01")
        return found, qedro.ropa(config=f"{folder}/company/qedro.yaml", view="authority", as_of="2026-08-01")

    (there, its_copy), (here, copy) = record(bucket / "demo"), record(DEMO)
    assert its_copy.fingerprint == copy.fingerprint
    assert [own.approval.state for own in there.purposes] == [own.approval.state for own in here.purposes]
    assert len(there.purposes) > 10


def test_decisions_are_written_there_and_a_running_project_sees_them(config, bucket):
    project = qedro.Project(config=config, as_of="2026-06-01")
    assert not any(own.decided for own in project.ropa("purposes").purposes)
    done = shell(f"qedro decide --config '{config}' --by Officer --entry Kantine --set retention=P1Y", ".")
    assert f"wrote {bucket / 'a b/reviews/'}" in done.stdout
    qedro.approve(config=config, by="Officer", entries="Fuhrpark", as_of="2026-06-01")
    assert "approved" in [own.approval.state for own in project.ropa("purposes").purposes]
    bucket.put("a b/vvt.csv", bucket.get("a b/vvt.csv").replace(b"3 Jahre", b"4 Jahre"))
    assert "changed" in [own.approval.state for own in project.ropa("purposes").purposes]


def test_an_unchanged_document_is_not_fetched_again(config, monkeypatch):
    qedro.approve(config=config, by="Officer", all_entries=True)
    project = qedro.Project(config=config)
    first = project.snapshot()
    monkeypatch.delattr(ObjectPath, "read_bytes")
    assert project.snapshot() is first


def test_a_folder_of_reviews_without_any_object_is_missing(config, bucket):
    bucket.delete("a b/reviews/.gitkeep")
    bucket.put("a b/reviews-old/.gitkeep", b"")
    with pytest.raises(qedro.UsageError, match=r"cannot read the folder of reviews s3://.*\.gitkeep"):
        qedro.ropa(config=config)


def test_every_out_takes_an_address(config, bucket, tmp_path):
    import sqlite3

    sqlite3.connect("crm.db").execute("create table people (email text)").connection.close()
    out, own = bucket / "out", f"--config '{config}'"
    bucket.put("two.yaml", b"register: a b/vvt.csv\ncontrollers: {a: {name: A, default: true}, b: {name: B}}")
    done = shell(
        f"""set -e
        qedro ropa {own} --view purposes --out {out}/r.json --out local.json
        qedro ropa --config {bucket / "two.yaml"} --each-controller --view authority --out {out}/copy.html
        qedro ropa {own} --view purposes --strict --baseline {out}/r.json --out {out}/r.xlsx
        qedro ask {own} --out {out}/questions
        qedro decide {own} --by Officer --entry Kantine --set retention=P1Y
        qedro register '{bucket / "a b/vvt.csv"}' {own} --update --out {out}/new.csv
        qedro seal {own} --out {out}/seal.zip
        qedro verify {out}/seal.zip --out {out}/fresh.html
        qedro diff {out}/r.json {out}/seal.zip --out {out}/diff.md
        qedro survey sqlite:///crm.db --out {out}/crm.json
        qedro survey sqlite:///crm.db --out {out}/crm.json
        qedro init --register {out}/new.csv --out {out}/qedro.yaml
        qedro ropa --config {out}/qedro.yaml --survey {out}/crm.json
        """,
        tmp_path,
    )
    assert done.returncode == 0, done.stderr
    names = {key.removeprefix("out/").partition("/")[0] for key in bucket.names("out/")}
    assert names == {
        *("r.json", "r.xlsx", "copy-a.html", "copy-b.html", "questions", "new.csv", "seal.zip"),
        *("fresh.html", "diff.md", "crm.json", "qedro.yaml", "returned"),
    }
    assert bucket.get("out/r.json") == Path("local.json").read_bytes()
    assert b"path: new.csv" in bucket.get("out/qedro.yaml").replace(b'"', b"")
    assert "Kantine" in bucket.get("out/diff.md").decode()


def test_a_seal_of_documents_in_a_store_verifies_without_it(config, bucket, monkeypatch):
    qedro.approve(config=config, by="Officer", all_entries=True)
    sealed = qedro.seal(config=config, out="seal.zip")
    monkeypatch.delattr(ObjectPath, "_store")
    assert (qedro.verify("seal.zip").verified, qedro.verify("seal.zip").fingerprint) == (
        True,
        sealed.fingerprint,
    )


def test_no_input_seal_or_foreign_file_is_overwritten(config, bucket):
    record, before = qedro.ropa(config=config), bucket.get("a b/vvt.csv")
    for name in ("a b/vvt.csv", "a b/x/../events.ndjson"):
        with pytest.raises(qedro.UsageError, match="never overwritten"):
            qedro.write(record, bucket / name, "csv")
    with pytest.raises(qedro.UsageError, match="is no survey"):
        qedro.survey("sqlite:///crm.db", out=bucket / "a b/vvt.csv")
    bucket.put("seal.zip", b"earlier")
    with pytest.raises(qedro.UsageError, match="never overwritten"):
        qedro.seal(config=config, out=bucket / "seal.zip")
    with pytest.raises(FileExistsError):
        qedro.path_of(bucket / "seal.zip").create(b"later")
    assert (bucket.get("a b/vvt.csv"), bucket.get("seal.zip")) == (before, b"earlier")


@pytest.mark.parametrize(
    ("out", "words"),
    [
        ("s3://no-such-bucket/r.json", "cannot write s3://no-such-bucket/r.json: there is no such bucket"),
        ("s3://key:t0ken@bucket/r.json", "holds a login or a query"),
        ("az://container/r.json?sig=t0ken", "holds a login or a query"),
        ("https://t0ken@example.org/r.json", "no file can be kept at https://"),
        ("s3:///r.json", "names no bucket"),
    ],
)
def test_a_wrong_address_is_named_and_no_local_file_is_written(config, out, words):
    with pytest.raises(qedro.QedroError, match=words) as raised:
        qedro.write(qedro.ropa(config=config), ["local.json", out], "json")
    assert "t0ken" not in str(raised.value)
    assert not Path("local.json").exists()


def test_a_cache_cannot_lie_there(bucket):
    with pytest.raises(qedro.UsageError, match="--cache must lie on this machine"):
        qedro.Reading(cache=bucket / "cache")


def test_an_archive_there_is_the_one_that_a_disk_would_have(bucket):
    Path("events.ndjson").write_text(lines(DAYS))
    for to in (bucket / "archive", "archive"):
        assert [qedro.archive("events.ndjson", to=to).added for _ in range(2)] == [4, 0]
        assert qedro.archive(to=to, delete_before="2026-03-02").deleted == 1
    there = {key: bucket.get(key) for key in bucket.names() if not key.endswith(".lock")}
    assert there == {path.as_posix(): path.read_bytes() for path in Path("archive").rglob("[!.]*.*")}
    scope = as_json(qedro.events(bucket / "archive"))["scope"]
    assert (scope["events"], scope["passed_over"]) == (3, [])


def test_damage_there_is_found_and_mended(bucket):
    bucket.put("raw/1.json", lines(DAYS))
    qedro.archive(bucket / "raw", to=bucket / "archive")
    lost, changed, *_ = bucket.names("archive/2026")
    bucket.delete(lost)
    bucket.put(changed, b"other")
    assert codes(qedro.events(bucket / "archive")) == ["unread-file"]
    assert qedro.archive(bucket / "raw", to=bucket / "archive").problems == ()
    assert qedro.events(bucket / "archive").complete


def test_an_object_that_could_not_be_fetched_one_night_is_read_the_next(bucket, monkeypatch):
    for number, sent in enumerate(DAYS):
        bucket.put(f"raw/{number}.json", json.dumps(sent))
    fetch = buckets._Object.__call__

    def failing(self):
        if self.path.endswith("/2.json"):
            raise OSError("Please reduce your request rate.")
        return fetch(self)

    with monkeypatch.context() as patch:
        patch.setattr(buckets._Object, "__call__", failing)
        assert len(qedro.archive(bucket / "raw", to=bucket / "archive").problems) == 1
    done = qedro.archive(bucket / "raw", to=bucket / "archive")
    assert (done.added, done.problems) == (1, ())


@pytest.mark.parametrize(("to", "words"), [("raw/archive", "lie in one another"), ("other", "holds files")])
def test_an_archive_needs_a_folder_of_its_own(bucket, to, words):
    bucket.put("raw/1.json", lines(DAYS))
    bucket.put("other/notes.txt", b"")
    with pytest.raises(qedro.UsageError, match=words):
        qedro.archive(bucket / "raw", to=bucket / to)


def test_runs_at_once_lose_nothing(bucket):
    for number, sent in enumerate(DAYS):
        Path(f"{number}.json").write_text(lines([sent, event(f"same-day{number}")]))
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda number: qedro.archive(f"{number}.json", to=bucket / "archive"), range(4)))
    assert [(own.added, own.problems) for own in done] == [(2, ())] * 4
    events = qedro.events(bucket / "archive")
    assert (events.scope.events, events.complete) == (8, True)
    assert len([key for key in bucket.names() if key.endswith(".lock")]) == 1


def test_a_lock_whose_holder_lives_is_not_taken_over(bucket, monkeypatch):
    path, rounds = qedro.path_of(bucket / ".lock"), []

    def wait_a_day(_):
        """Each time, until the holder has given another sign."""
        sign = bucket.get(".1.lock")
        while len(rounds) < 3 and bucket.get(".1.lock") == sign:
            time.sleep(0.05)
        check()
        rounds.append(holding.close() if len(rounds) == 3 else None)

    with ExitStack() as holding:
        check = holding.enter_context(locks.locked(path))
        clock = SimpleNamespace(sleep=wait_a_day, monotonic=lambda: 86400 * len(rounds))
        monkeypatch.setattr(locks, "time", clock)
        with locks.locked(path):
            assert len(rounds) == 4


def test_the_lock_of_a_killed_run_is_taken_over_and_that_run_may_no_longer_write(bucket, monkeypatch):
    monkeypatch.setattr(locks, "_SIGNS_MISSED", 1)
    stalled = locks._LockInAStore(path := qedro.path_of(bucket / ".lock"))
    stalled.take()
    with locks.locked(path) as check:
        stalled.release()
        check()
        with pytest.raises(OSError, match="another run has taken over"):
            stalled.check()


def test_a_store_that_cannot_keep_two_writers_apart_is_refused(bucket, monkeypatch):
    monkeypatch.setattr(ObjectPath, "create", ObjectPath.write_bytes)
    Path("events.ndjson").write_text(lines(DAYS))
    with pytest.raises(qedro.QedroError, match="two runs could not take turns"):
        qedro.archive("events.ndjson", to=bucket / "archive")


def test_runs_at_once_share_the_memory_of_what_was_told(config, bucket, post):
    bucket.put("a b/qedro.yaml", bucket.get("a b/qedro.yaml") + b"notify: {officer: $HOOK}\n")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: qedro.notify(config=config), range(3)))
    assert sorted(len(own.messages) for own in runs) == [0, 0, 1]
    assert json.loads(bucket.get("a b/qedro-told.json"))["told"].keys() == {"$HOOK"}


def test_a_path_of_fsspec_brings_its_own_credentials(config, bucket, store, monkeypatch):
    """Airflow's ObjectStoragePath is such a one."""
    from upath import UPath

    record = qedro.ropa(config=config)
    monkeypatch.delattr(paths, "store_of")
    qedro.write(record, UPath(bucket / "own.json", endpoint_url=store.environment["AWS_ENDPOINT_URL"]))
    assert json.loads(bucket.get("own.json")) == as_json(record)


def test_a_scheme_s_other_name_leads_to_the_same_object(estate):
    record = estate.ropa(DAYS)
    inputs = ("az://privacy/a/vvt.csv", "gs://privacy/vvt.csv")
    record = replace(record, context=dataclasses.replace(record.context, inputs=inputs))
    for out in ("abfs://privacy/a/vvt.csv", "abfss://privacy@account/a/vvt.csv", "gcs://privacy/vvt.csv"):
        with pytest.raises(qedro.UsageError, match="never overwritten"):
            qedro.write(record, out)
    assert not qedro.is_within("gs://privacy/a/vvt.csv", "az://privacy/a")
    assert not qedro.is_within("s3://privacy/archive-old", "s3://privacy/archive")


def test_markers_of_folders_are_no_files(config, bucket):
    for marker in ("a b/", "a b/reviews/", "a b/reviews/old/", "a b/reviews/older", "a b/archive/"):
        bucket.put(marker, b"")
    assert "review-not-used" not in codes(qedro.ropa(config=config, view="purposes"), withholds=False)
    assert qedro.archive(config=config, to=bucket / "a b/archive").added == 4


def test_an_object_of_ours_is_no_rival_when_the_answer_was_lost(bucket):
    path = qedro.path_of(bucket / "seal.zip")
    for _ in range(2):
        path.create(b"sealed")
    assert bucket.get("seal.zip") == b"sealed"


def test_a_store_that_does_not_list_a_turn_is_refused(bucket, monkeypatch):
    monkeypatch.setattr(ObjectPath, "iterdir", lambda self: iter(()))
    with pytest.raises(OSError, match="does not list"), locks.locked(qedro.path_of(bucket / ".lock")):
        pass


def test_the_checks_keep_their_baseline_there(bucket):
    from qedro_dbt.problems import Listing, Problem

    found = [Problem(subject="model.a", fault="no declaration", line="a", group="g", name="a")]
    for _ in range(2):
        Listing("dbt", baseline=None, out=bucket / "known.json", every=False).save(found)
    assert Listing("dbt", baseline=bucket / "known.json", out=None, every=False).show(found) == []
    with pytest.raises(qedro.UsageError, match="never overwritten"):
        Listing("airflow", baseline=None, out=bucket / "known.json", every=False)

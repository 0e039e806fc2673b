"""Seals that failed although nobody had changed them, or passed although their record was wrong."""

import gzip
import json
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import qedro_core as qedro
from qedro_core.model.times import Window
from qedro_core.stored.seal import bag, contents
from tests.support.command import DATA, shell
from tests.support.later_release import later_release
from tests.support.lineage import CONTROLLER, as_text, event, lines
from tests.support.seals import new_key

CASES = DATA / "cases" / "seals"
DAYS = [event(when=24 * day) for day in range(5)]


@pytest.fixture
def five_days(estate):
    estate.write("qedro.yaml", f"{CONTROLLER}reviews: returned\n")
    estate.write("returned/.keep", "")
    return estate.write("ev/a.jsonl", lines(DAYS))


def test_a_seal_verifies_in_the_next_release_and_its_paper_keeps_its_fingerprint(tmp_path):
    folder = shutil.copytree(CASES / "seal-next-release", tmp_path / "case")
    new_key(folder, "key")
    made = shell(
        "qedro seal lineage --out unsigned.zip && qedro seal lineage --key key --out signed.zip && "
        "qedro ropa lineage --out now.json",
        folder,
    )
    later = shell(
        "qedro verify unsigned.zip && qedro verify signed.zip --signers key.signers && "
        "qedro diff signed.zip now.json && qedro ropa lineage --view authority --out copy.json",
        folder,
        later_release(tmp_path),
    )
    assert (made.returncode, later.returncode, "Reworded" in later.stdout) == (0, 0, True), later.stdout
    copy = json.loads((folder / "copy.json").read_text())
    assert (f"fingerprint {copy['fingerprint']}\n" in made.stdout, "sites" in copy["purposes"][0]) == (
        True,
        True,
    )


def test_a_seal_of_another_typst_verifies():
    result = qedro.verify(CASES / "seal-other-typst" / "made-with-0.14.8.zip")
    assert (result.verified, contents.PDF in result.unchecked) == (True, True)


def test_verifying_needs_no_extra(monkeypatch):
    for module in ("typst", "pypdf"):
        monkeypatch.setitem(sys.modules, module, None)
    assert qedro.verify(CASES / "seal-verify-without-pdf-extra" / "a.zip").verified


def test_a_trusted_signature_hides_no_wrong_record():
    done = shell("qedro verify b.zip --signers signers", CASES / "seal-trusted-hides-wrong-record")
    assert (done.returncode, "Qedro 0.2.0 made it" in done.stdout) == (4, True)
    assert "! The sealed record has the mark, but its events and documents do not earn it." in done.stdout


def test_a_flawed_event_after_until_is_not_sealed(tmp_path, monkeypatch):
    monkeypatch.chdir(CASES / "seal-flawed-after-until")
    made = qedro.seal("lineage", until="2026-07-31", out=tmp_path / "a.zip")
    events = b"".join(
        gzip.decompress(own) for name, own in bag.unzipped(made.path).items() if name.endswith(".gz")
    )
    assert (len(events.splitlines()), b"anna" in events) == (2, False)
    assert (made.complete, qedro.ropa("lineage", until="2026-07-31").complete) == (True, True)
    assert not qedro.ropa("lineage").complete


def test_with_days_the_paper_has_the_fingerprint_of_the_seal(five_days):
    paper = qedro.ropa("ev", days=36500, view="authority")
    assert qedro.seal("ev", days=36500, out="s.zip").fingerprint == paper.fingerprint


def test_days_give_the_same_window_all_day():
    midnight = datetime(2026, 3, 10, tzinfo=UTC)
    windows = {Window.of(None, None, 7, midnight + timedelta(seconds=late)) for late in (0, 1, 86_399)}
    assert {window.since for window in windows} == {Window.of("2026-03-03", None, None, midnight).since}


def test_of_two_seals_to_one_name_only_one_succeeds(five_days):
    both = " & ".join(f"(qedro seal ev --until 2026-03-0{day} --out s.zip; echo exit $?)" for day in (2, 4))
    done = shell(f"{both}; wait", ".")
    said = done.stdout.splitlines()
    assert sorted(line for line in said if line.startswith("exit")) == ["exit 0", "exit 2"]
    assert (
        f"fingerprint {qedro.verify('s.zip').fingerprint}" in said,
        "never overwritten" in done.stderr,
    ) == (True, True)


def test_seal_approve_and_verify_name_the_damage(five_days):
    five_days.write_text(lines(DAYS) + '{"eventTime": \n')
    damage = "! ev/a.jsonl:6: the record is cut short. Repair or remove the record.\n"
    for command in ("ropa ev --out r.json", "seal ev --out s.zip", "approve ev --all --by Ada"):
        done = shell(f"qedro {command}", ".")
        assert (done.returncode, done.stderr.startswith(damage)) == (0, True), command
    result = qedro.verify("s.zip")
    assert (result.verified, result.record.complete, damage[2:-1] in as_text(result)) == (True, False, True)
    refused = shell("qedro seal ev --strict --out t.zip", ".")
    assert (refused.returncode, refused.stderr.startswith(damage), Path("t.zip").exists()) == (3, True, False)

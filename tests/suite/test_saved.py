"""What users stored with an earlier release keeps opening. tests/data/saved/README.md lists the files."""

import json
from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.command import DATA
from tests.support.lineage import as_json

SAVED = DATA / "saved"
SEALS = SAVED / "seals-0.2.0"
FINGERPRINTS = json.loads((SEALS / "fingerprints.json").read_text())


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_a_saved_seal_verifies_with_the_fingerprint_on_its_paper(name):
    result = qedro.verify(SEALS / name, signers=SEALS / "allowed_signers" if "signed" in name else None)
    assert (result.problems, result.verified, result.fingerprint) == ((), True, FINGERPRINTS[name])


def test_an_archive_whose_oldest_days_were_deleted_keeps_their_tags():
    record = qedro.ropa(SAVED / "archive-1-oldest-deleted", view="purposes")
    (entry,) = record.purposes
    assert (str(record.scope.reaches_back_to), entry.evidence[0].runs) == ("2026-03-03", 4)
    assert [label.value for label in entry.classification] == ["contact", "customer"]


def test_two_rounds_of_review_give_the_answers_and_approvals_that_they_gave(monkeypatch):
    def reviewed(record):
        return {entry["id"]: (entry["answers"], entry["approval"]) for entry in record["purposes"]}

    monkeypatch.chdir(SAVED / "reviews-1-two-rounds")
    record = qedro.ropa(view="purposes", as_of="2026-11-01")
    assert not qedro.diff("purposes.json", record).findings
    assert reviewed(as_json(record)) == reviewed(json.loads(Path("purposes.json").read_text()))

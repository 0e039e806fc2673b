"""Rounds of review that 0.2.0 got wrong. Its workbooks and approvals lie in each folder."""

from pathlib import Path

import qedro_core as qedro
from tests.support.cases import case_fixture
from tests.support.lineage import as_text
from tests.support.workbooks import Returned

case = case_fixture("decisions")
ON = {"as_of": "2026-09-01"}


def sources():
    return "lineage" if Path("lineage").exists() else None


def entries():
    return qedro.ropa(sources(), view="purposes", **ON).purposes


def states():
    return [(entry.title, *entry.recipients.values, entry.approval.state) for entry in entries()]


def inbox():
    return tuple(own for own in qedro.inbox(sources(), **ON).proposals if own.kind != "recipient")


def accept(*proposals):
    ids = [own.id for own in proposals]
    return qedro.decide(ids, by="Officer", accept=True, all_answers=not ids, sources=sources(), **ON)


def test_answer_goes_to_authority():
    text = as_text(qedro.ropa(view="authority", **ON))
    assert not any(words in text for words in ("weiß ich nicht", "Talvio", "Freigegeben von"))
    assert list(accept().passed_over.values()) == ["Fuhrpark: it says that the owner does not know"]
    assert states()[1] == ("Fuhrpark", "none")


def test_approval_new_outside_address():
    """The approval of 0.2.0 never covered hosts. A new one does."""
    assert entries()[0].approval.state == "approved"
    qedro.approve("lineage", by="Anna", all_entries=True, until="2026-07-03", as_of="2026-07-03")
    assert [own.proposed for own in inbox() if own.kind == "change"] == [("sftp://sftp.datenhandel.example",)]


def test_french_owner_german_workbook():
    assert [Returned(path).book.sheetnames[-4] for path in qedro.ask(out="q")] == ["Bestätigen", "Confirmer"]
    assert "Registre" in as_text(qedro.ropa(view="authority", controller="sas"))
    assert {Returned(path).book.sheetnames[-4] for path in qedro.ask(out="en", lang="en")} == {"Confirm"}


def test_new_processing_has_no_place():
    assert [entry.approval.state for entry in entries()] == ["approved"] * 2
    accept(*inbox())
    assert [(own.owner, own.description) for own in entries() if "Gewinn" in own.id] == [
        ("Facility", "Teilnehmerdaten, seit Mai")
    ]


def test_no_write_back():
    accept()
    record = qedro.ropa(view="purposes", **ON)
    assert {own.field for own in qedro.diff("vvt.csv", record).findings} == {"recipients", "retention"}
    qedro.update_register("vvt.csv", out="new.csv", **ON)
    assert ";Ortelix (AV);keine;5 Jahre;Verschlüsselung;K. Brandt;10.08.2026;" in Path("new.csv").read_text()
    assert not qedro.diff("new.csv", record).findings


def test_number_as_id_renumbered():
    accept()
    assert states() == [("Post", "none"), ("Fuhrpark", "Ortelix (AV)", "approved")]


def test_officer_rewording_punished():
    (entry,) = entries()
    assert (entry.open_items, entry.approval.state, inbox()) == ((), "approved", ())


def test_register_approval_ignored():
    Path("returned").mkdir()
    assert "Freigegeben von Geschäftsführung am 15.03.2026." in as_text(qedro.ropa(view="authority", **ON))


def test_rename_loses_answers():
    (question,) = inbox()
    assert (question.current, question.proposed) == (("Fuhrpark",), ("Fuhrparkverwaltung",))
    accept(question)
    accept()
    assert states() == [("Fuhrparkverwaltung", "Ortelix (AV)", "approved")]


def test_risk_answer_hedged():
    accept()
    (entry,) = entries()
    assert (entry.dpia_criteria, [own.code for own in entry.open_items]) == (
        {"large-scale": "yes"},
        ["answer-unclear"],
    )


def test_round_controller_named_same_round():
    accept()
    assert (qedro.ropa("lineage").controller.name, entries()[0].approval.state) == (
        "Fernlicht GmbH",
        "approved",
    )


def test_round_correction_is_comment():
    assert (states(), [own.proposed for own in inbox()]) == (
        [("invoicing", "the tax office", "none")],
        [("Steuerberater fehlt hier noch",)],
    )


def test_same_name_rows_swap():
    accept()
    assert {own.owner: (*own.recipients.values, own.approval.state) for own in entries()} == {
        "Facility": ("Ortelix (AV)", "approved"),
        "Kasse": ("none",),
    }

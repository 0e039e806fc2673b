"""The officer's documents, for inputs on which 0.2.0 gave a false all-clear or an unreadable page."""

from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.cases import case_fixture, open_codes
from tests.support.command import shell
from tests.support.lineage import as_text
from tests.support.printing import overprinted

case = case_fixture("documents")


@pytest.fixture(autouse=True)
def folder_of_reviews(case):
    Path("returned").mkdir(exist_ok=True)


def words(report):
    return [" ".join(line.split()) for line in as_text(report).splitlines()]


def test_access_sheet_hides_categories():
    printed = words(qedro.lookup(subject="Kunden"))
    assert printed[printed.index("Wo zu suchen ist") + 2] == "Fuhrpark Facility Kontaktdaten"


def test_breach_blocked():
    done = shell("qedro lookup --entry Fuhrpark", ".")
    assert (done.returncode, "Kontaktdaten" in done.stdout) == (0, True)
    for place in ("returned/Anlage Dienstleister.xlsx", "netzlaufwerk/lineage"):
        assert f"{place} konnte nicht gelesen werden" in done.stdout
    assert [cause in done.stdout for cause in ("no workbook", "No such file")] == [False, False]
    assert [cause in done.stderr for cause in ("no workbook", "No such file")] == [True, True]


def test_ctrl_flow_between_entities():
    (entry,) = qedro.ropa("lineage", view="purposes", controller="gmbh").purposes
    assert [item.message for item in entry.open_items] == [
        "Fernlicht SAS reads its data in wh/inv, and is not among its recipients."
    ]
    assert open_codes(qedro.ropa("lineage", view="purposes", controller="sas")) == []


def test_diff_raw_english():
    printed = words(qedro.diff("2026.zip", "2027.zip", lang="de"))
    assert sum("Es ergibt sich aus dem, was sein Siegel enthält." in line for line in printed) == 2
    assert [line.removeprefix("Unterschied ") for line in printed[4:-4] if line] == [
        "3 Unterschiede, davon 1 inhaltlich.",
        "Inhaltliche Änderungen",
        "Fuhrpark (geändert)",
        "Zuständigkeit Facility",
        "Unter „Kategorien personenbezogener Daten“ steht jetzt auch „Gesundheitsdaten“.",
        "Weitere Unterschiede",
        "Fuhrpark (geändert)",
        "Zuständigkeit Facility",
        "Die Freigabe (H. Marquardt, 25.08.2026) gilt nicht mehr, da sich seitdem etwas geändert hat.",
        "Das ganze Verzeichnis (neu nummeriert)",
        "1 Eintrag hat eine neue Nummer: Fuhrpark (zuvor 1, jetzt 7).",
    ]


def test_dpia_misses_monitoring():
    view = qedro.ropa(view="dpia")
    assert {
        own.title: (own.outcome, any(one.question for one in own.criteria if one.criterion == "monitoring"))
        for own in view.purposes
    } == {
        "Fuhrpark (GPS)": ("undecided", True),
        "Videoüberwachung": ("undecided", True),
        "Lohn": ("not needed", False),
    }
    assert (view.findings, words(view)[2][:21]) == ((), "Bei 2 von 3 Einträgen")


def test_join_no_recipients_but_sftp():
    assert open_codes(qedro.ropa("lineage", view="purposes")) == ["recipient-not-named"]
    assert "Not stated in full." in as_text(qedro.ropa("lineage", view="authority"))


def test_no_shared_tom():
    view = qedro.ropa(view="purposes")
    assert ([entry.id for entry in view.purposes], view.scope.entries_stated) == (["Fuhrpark", "Post"], 2)
    assert as_text(qedro.ropa(view="authority")).count("TOM-Konzept v4") == 1
    qedro.approve(by="Officer", all_entries=True)
    Path("qedro.yaml").write_text(Path("qedro.yaml").read_text().replace("v4", "v5"))
    view = qedro.ropa(view="purposes")
    assert [own.approval.state for own in (*view.purposes, *view.general_measures)] == [
        "approved",
        "approved",
        "changed",
    ]


def test_processors_not_recognised():
    def lacking():
        return {own.name: own.lacks_contract for own in qedro.ropa(view="recipients").recipients}

    assert [name for name, lacks in lacking().items() if lacks] == ["Druckix KG"]
    (proposal,) = qedro.inbox().proposals
    qedro.decide(proposal.id, by="Officer", accept=True)
    assert lacking() == {"Druckix KG": True, "Finanzamt": False, "Ortelix GmbH": True}
    assert [entry.id for entry in qedro.lookup(recipients="Ortelix").purposes] == ["Fuhrpark", "Lohn"]


def test_recipient_register_processor_no_avv():
    done = shell("qedro ropa --view recipients --fail-on processor-without-contract", ".")
    assert (done.returncode, "for the processor Brieftaube GmbH" in done.stderr) == (3, True)


def test_recipient_two_eea():
    assert open_codes(qedro.ropa("lineage", view="purposes")) == []


def test_recipients_one_named_hides_second_place():
    places = qedro.ropa("lineage", view="recipients").outside_places
    assert [own.place for own in places] == ["https://api.werbenetz.example"]


def test_recipients_pdf_overlap():
    assert overprinted(qedro.render(qedro.ropa(view="recipients"), "pdf")) == []

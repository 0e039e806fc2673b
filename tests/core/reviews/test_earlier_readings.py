"""What was answered and approved stands while the cells are unchanged, however they are now read."""

import re
from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.machine import outside
from tests.support.reviews import about_answers, upgraded, values


def entries(folder, tmp_path, monkeypatch, old="", new=""):
    upgraded(folder, tmp_path, monkeypatch)
    register = Path("register.csv")
    assert old in register.read_text()
    register.write_text(register.read_text().replace(old, new))
    view = qedro.ropa(view="purposes", as_of="2026-06-01")
    assert "review-not-used" not in [finding.code for finding in view.findings]
    return {entry.id: entry for entry in view.purposes}


@pytest.mark.parametrize("folder", ["reviews-1-wordings", "reviews-2"])
def test_answers_and_approvals_stand(folder, tmp_path, monkeypatch):
    found = entries(folder, tmp_path, monkeypatch)
    states = {name: entry.approval.state for name, entry in found.items()}
    assert states == dict.fromkeys(["Fairs", "Payroll", "Petitions"], "approved")
    assert about_answers(found["Fairs"]) == []
    assert values(found["Fairs"], "data_category") == ["Name, stall number, fees"]
    assert values(found["Fairs"], "subject_type") == ["Traders, their helpers, visitors"]


CHANGES = [
    ("Petitions", "call us or visit", "call us or sue us"),
    ("Petitions", "Name, address,", "Name,"),
    ("Petitions", "the council", "the council; the press"),
    ("Petitions", "published across the EU", "published in India"),
    ("Petitions", "No (the notice is", "No (except where the notice is"),
    ("Petitions", "werden nicht erhoben", "Religion"),
    ("Petitions", "point e)", "point f)"),
    ("Petitions", "24 months", "25 months"),
    ("Payroll", "6 years", "7 years"),
    ("Payroll", "financial", "location"),
]


@pytest.mark.parametrize("folder", ["reviews-1-wordings", "reviews-2"])
@pytest.mark.parametrize(("name", "old", "new"), CHANGES)
def test_a_changed_cell_still_ends_an_approval(folder, name, old, new, tmp_path, monkeypatch):
    assert entries(folder, tmp_path, monkeypatch, old, new)[name].approval.state == "changed"


@pytest.mark.parametrize(
    ("old", "new"), [("locked cabinet", "open shelf"), ("the printer (to be", "the mailer (to be")]
)
def test_format_2_also_covers_what_0_2_did_not_read(old, new, tmp_path, monkeypatch):
    assert entries("reviews-2", tmp_path, monkeypatch, old, new)["Petitions"].approval.state == "changed"


@pytest.mark.parametrize("folder", ["reviews-1-wordings", "reviews-2"])
def test_a_transfer_that_a_list_of_recipients_adds_was_not_approved(folder, tmp_path, monkeypatch):
    upgraded(folder, tmp_path, monkeypatch)
    with open("qedro.yaml", "a") as config:
        config.write("recipients: {the council: {country: India, safeguard: SCC}}\n")
    view = qedro.ropa(view="purposes", as_of="2026-06-01")
    changes = {entry.id: [own.value for own in entry.approval.changes[:1]] for entry in view.purposes}
    assert changes == {"Fairs": [], "Payroll": [], "Petitions": ["India, the council: SCC"]}


def test_the_approval_of_a_real_register_stands(estate, monkeypatch):
    """Its approval may not be stored here, so a stand-in for 0.2.0 cuts the cells as that release did."""
    register = outside("registers") / "de-koos-kommune-half.csv"
    estate.write("reviews/.gitkeep", "")
    config = f"controller: Town\nreviews: reviews\nregister: {{path: '{register}', columns: {{%s}}}}"
    estate.write("qedro.yaml", config % "kategorien_daten: further")
    with monkeypatch.context() as patch:
        patch.setattr(
            "qedro_core.documents.values._known_terms",
            lambda key, text, _: [piece.strip() for piece in re.split(r",(?![^()]*\))", text)],
        )
        qedro.approve(by="Officer", all_entries=True, as_of="2026-05-01")
    (path,) = Path("reviews").glob("*.yaml")
    estate.write("qedro.yaml", config % "")

    def approved():
        return qedro.ropa(view="purposes", as_of="2026-06-01").scope.entries_checked

    assert approved() == 0
    text = re.sub(r"- Nein \(EU-weite.*", "- none", path.read_text())
    path.write_text(text.replace("qedro_approval: 3", "qedro_approval: 1").partition("\nnames:")[0])
    assert approved() == 107

"""Registers and configs whose words or layout were once misread."""

from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.cases import case_fixture, open_codes
from tests.support.lineage import as_text, codes
from tests.support.reviews import values

case = case_fixture("reading")


def record(view="purposes", **options):
    events = [name for name in ("lineage", "events.jsonl") if Path(name).exists()]
    options.setdefault("register", list(Path().glob("register.*")))
    return qedro.ropa(events or None, view=view, as_of="2026-09-01", **options)


def open_by_entry(view):
    return {entry.id: [item.code for item in entry.open_items] for entry in view.purposes if entry.open_items}


def copy():
    return " ".join(as_text(record("authority")).split())


def test_art9_10_false_open():
    assert open_by_entry(record()) == {"C": ["to-check"], "D": ["to-check"]}


def test_citation_forms():
    entries = record().purposes
    assert [set(entry.legal_basis[-1].names) for entry in entries[:2]] == [{"legitimate-interest"}] * 2
    named = [{name for basis in entry.legal_basis for name in basis.names} for entry in entries[2:4]]
    assert named == [{"contract", "legitimate-interest"}, {"consent", "contract", "legal-obligation"}]
    assert open_by_entry(record()) == {"r5": ["to-check"]}


def test_cnil_banner_becomes_entry():
    assert [entry.reference for entry in record().purposes] == ["T-01", "T-02"]


def test_cnil_other_measures_dropped():
    measures = record().purposes[0].security_measures.values
    assert measures == ("Sauvegarde des données", "Autres mesures (Purge automatique chaque nuit)")
    assert "to-check" not in open_codes(record())


def test_comma_tears_sentences():
    assert "Bürger, die sich beteiligen, beschweren oder eine Petition einreichen" in copy()
    assert values(record().purposes[0], "data_category") == [
        "Name",
        "Sachverhalt, auf den sich die Eingabe bezieht",
    ]


def test_config_transfer_tbd_dropped():
    assert (open_codes(record()), "TBD, Support Ltd" in copy()) == (["to-check"], True)


def test_dpia_future_date():
    assert codes(record("dpia"), withholds=False) == ["dpia-indicated"]
    assert qedro.ropa(view="dpia", as_of="2029-01-01").findings == ()


def test_dpia_keine_kinder():
    assert record("dpia").findings == ()


def test_dpia_required_in_brackets():
    assert codes(record("dpia"), withholds=False) == ["dpia-indicated"]


@pytest.mark.parametrize("register", ["register.xlsx", "control-no-group.csv"])
def test_dpia_required_under_group_heading(register):
    assert len(record("dpia", register=register).findings) == 4


def test_dpia_zero():
    assert (codes(record("dpia"), withholds=False), "to-check" in open_codes(record())) == (
        ["dpia-indicated"],
        True,
    )


def test_headings_missed():
    fields = [column.field for column in qedro.register("vvt.csv").columns[-3:]]
    assert fields == ["reference", "owner", "data_category"]


def test_honest_register():
    view = record()
    assert open_by_entry(view) == {
        name: ["residency-unplaced"] for name in ("Buchhaltung", "Lohnabrechnung", "Video")
    }
    assert view.scope.entries_stated == 10
    assert all(words in copy() for words in ("werden nicht erhoben", "derzeit keine", "72 Std."))


def test_inactive_row_stays():
    view = record()
    assert (view.purposes, [item.code for entry in view.ended for item in entry.open_items]) == (
        (),
        ["may-have-ended"] * 2,
    )
    assert "It has ended. On which day?" in as_text(view)


def test_join_retention_words_not_disputed():
    assert open_codes(record()) == ["disputed"]


def test_lookup_alle():
    assert [entry.id for entry in qedro.lookup(subject="Kunden").possible_entries] == ["Zweitsystem"]


def test_lookup_belegschaft():
    assert [entry.id for entry in qedro.lookup(subject="Beschäftigte").possible_entries] == ["Zweitsystem"]
    assert [entry.id for entry in qedro.lookup(subject="Belegschaft").possible_entries] == [
        "Rechnungsstellung"
    ]
    assert [entry.id for entry in qedro.lookup(subject="Kunden").possible_entries] == ["Zweitsystem"]


def test_processor_sheet():
    view = record()
    clients = [entry.on_behalf_of.values for entry in view.purposes if entry.role == "processor"]
    assert clients == [
        ("Quillfern GmbH, privacy@quillfern.example",),
        ("Ashgrove Ltd, dpo@ashgrove.example",),
    ]
    assert (open_codes(view), view.open_items) == ([], ())


def test_register_ditto_hides_health():
    sheet = qedro.lookup(subject="Beschäftigte")
    assert [entry.id for entry in sheet.entries_with_unknown_subjects] == ["Betriebsarzt"]
    assert set(open_by_entry(record())["Betriebsarzt"]) == {"to-check"}


def test_register_list_with_placeholder():
    assert (open_codes(record()), "Druckdienstleister (noch zu klären)" in copy()) == (["to-check"], True)


def test_register_tick_columns():
    (item,) = record().purposes[0].open_items
    assert (item.code, item.field, item.aspects) == ("to-check", "special_category", ("Gesundheitsdaten",))


def test_register_two_recipient_columns():
    assert (open_codes(record()), "recipients (d) not stated" in copy()) == (["no-recipients"], True)


def test_retention_false_open():
    view = record()
    assert open_by_entry(view) == {name: ["to-check"] for name in "ACDE"}
    assert (view.scope.entries_stated, "not stated in full" in copy().lower()) == (5, False)


def test_row_per_category():
    _, payroll = record().purposes
    assert [(kept.category, kept.period) for kept in payroll.retention] == [
        ("contact", "3 years"),
        ("financial", "6 years"),
        ("identification", "6 years"),
    ]
    assert len(payroll.jobs) == 1


def test_safeguard_words():
    found = open_by_entry(record())
    assert [entry.id for entry in record().purposes if entry.id not in found] == [
        "India - SCC",
        "USA - clauses types de protection des données",
        "USA - verbindlichen internen Datenschutzvorschriften",
    ]
    assert list(found.values()) == [["transfer-without-safeguard"]] * 8


def test_sensitive_data_missed():
    asked = {entry.id: [item.field for item in entry.open_items] for entry in record().purposes}
    assert asked == {"Adoption": ["special_category"], "Hinweisgeber": ["art10_basis"], "Unterbringung": []}
    states = {
        entry.id: (entry.criteria[3].state, entry.criteria[3].question) for entry in record("dpia").purposes
    }
    assert (states["Unterbringung"], states["Adoption"]) == (("met", False), ("unanswered", True))
    assert "Take the data as sensitive" in as_text(qedro.lookup(entries=["Unterbringung"]))
    assert "medizinische Angaben" in qedro.lookup(entries=["Adoption"]).to_check[0].message


def test_sheet_strict_wide_format():
    assert [len(record(register=name).purposes) for name in ("strict.xlsx", "wide.xlsx")] == [1, 299]
    for name in ("format.xlsx", "format.ods"):
        found = {entry.reference: entry.retention[0].period for entry in record(register=name).purposes}
        assert found == {"1.1": "3 years", "1.10": "10 years", "VT-007": "3 years"}
    (entry,) = record(register="escape.xlsx").purposes
    assert (entry.purpose, entry.recipients.values) == ("Send invoices", ("the bank", "the tax office"))


def test_transfer_to_be_checked_filled():
    assert open_by_entry(record()) == {"A": ["to-check"], "B": ["to-check"]}

"""Inputs that once counted as filled, or as open, wrongly. Each folder's expected.md has the story."""

from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.cases import case_fixture, open_codes
from tests.support.lineage import as_text, codes

case = case_fixture("filled")


def purposes(old="", new="", **options):
    for file in (Path("qedro.yaml"), *Path("lineage").iterdir()) if old else ():
        file.write_text(file.read_text().replace(old, new))
    return qedro.ropa("lineage", view="purposes", **options)


def periods(view):
    return [kept.period for kept in view.purposes[0].retention]


@pytest.mark.parametrize("text", ["1,095 days", "2,5 years", "2 years, 6 months"])
def test_comma_in_retention(text):
    view = purposes("1,095 days", text)
    assert (periods(view), open_codes(view)) == ([text], [])


@pytest.mark.parametrize("text", ["health", "Gesundheitsdaten", "données de santé"])
def test_health_as_data_category(text):
    (item,) = purposes("health", text).purposes[0].open_items
    assert item.code == "no-art9-condition"
    assert text in item.message


def test_joint_no_contact():
    view = purposes()
    assert (open_codes(view), view.scope.items[0].filled) == (["no-controller-contact"], 0)
    assert open_codes(purposes("Partner AG", "{name: Partner AG, contact: dpo@partner.example}")) == []


def test_lookup_fills_subjects():
    assert open_codes(purposes()) == ["no-subjects"]


def test_minutes_as_months():
    view = purposes()
    assert (periods(view), open_codes(view)) == (["1 hour 30 minutes", "30m"], ["retention-not-a-period"])


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        *dict.fromkeys(
            ["1.5y", "10 Jahre", "10 years after the contract ends", "10 years (HGB 257)", "PT30M"], True
        ).items(),
        *dict.fromkeys(
            ["until consent is withdrawn", "bis Widerruf", "10 Jahre ab Rechnungseingang (§ 147 AO)"], True
        ).items(),
        *dict.fromkeys(
            ["5 ans à compter de la fin du contrat", "zehn Jahre", "jusqu'au retrait du consentement"], True
        ).items(),
        *dict.fromkeys(
            ["As long as necessary", "keine", "solange erforderlich", "gesetzliche Fristen", "forever"], False
        ).items(),
    ],
)
def test_periods(text, filled):
    view = purposes("1.5y", text)
    assert open_codes(view) == ([] if filled else ["to-check"])
    assert view.scope.items[5].filled == filled
    assert text in ("10 Jahre", "PT30M") or periods(view) == [text]


@pytest.mark.parametrize(
    "text",
    ["TODO: ask legal", "to be defined", "n.a.", "k.A.", "pending", "TBD.", "noch zu klären", "à compléter"],
)
def test_placeholder_variants(text):
    found = open_codes(purposes("TODO: ask legal", text))
    assert found == ["no-recipients", "no-security-measures", "transfer-without-safeguard"]


def test_processor():
    assert open_codes(purposes()) == ["no-description"]


def test_processor_representative():
    view = purposes(config="rep.yaml")
    assert view.purposes[0].on_behalf_of.entries[0]["representative"] == "R"
    assert [item.filled for item in view.scope.processor_items] == [1, 0, 0, 0]
    assert "Art. 30(2)" in as_text(view)


def test_recipients_cover():
    view = purposes()
    messages = {item.code: item.message for item in view.purposes[0].open_items}
    assert messages["no-recipients"] == "Nothing is stated about recipients for fern.shop/send."
    assert view.scope.items[3].filled == 0


def test_residency_by_name():
    assert open_codes(purposes()) == []


def test_retention_covers():
    view = purposes()
    (item,) = view.purposes[0].open_items
    assert (item.message, periods(view)) == (
        "No retention period is stated for financial in wh/ledger.",
        ["1 day", None],
    )


def test_shadowed_rule():
    view = purposes()
    assert "rule-hidden" in codes(view, withholds=False)
    assert view.scope.entries_filled == 0


def test_special_before_window():
    assert "no-art9-condition" in open_codes(purposes(since="2026-08-01"))

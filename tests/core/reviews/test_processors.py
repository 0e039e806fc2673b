"""Naming an entry's processors, and whom a row's roles and contracts hold for after a decision."""

import os
import random
from contextlib import suppress

import pytest

import qedro_core as qedro
from tests.support.office import row

SIGNED = "AVV vom 01.03.2025"


def snapshot():
    return qedro.Project(as_of="2026-06-01").snapshot("de")


def parties():
    """What is stated of each that an entry names."""
    return {
        own.name: {key: detail.values[0].text for key, detail in own.details.items() if detail.values}
        for own in snapshot().parties
        if own.entries
    }


def processors():
    return {own.name: not own.lacks_contract for own in snapshot().parties if own.is_a_processor}


def recipients(office, title):
    return set(office.entry(title).recipients.values)


@pytest.mark.parametrize("name", ["processors", "Auftragsverarbeiter", "Sous-traitants"])
def test_a_new_entry_names_its_processors_and_they_go_into_their_column(office, name):
    office.keeps(row("Lohn", recipients="Finanzamt", Auftragsverarbeiter="Lohnwerk"))
    office.decide(add="Fuhrpark", values={"recipients": "Leasing AG", name: "Ortelix\nLohnwerk"})
    before = parties()
    assert (processors(), snapshot().entry("Fuhrpark").processors) == (
        {"Lohnwerk": False, "Ortelix": False},
        ("Ortelix", "Lohnwerk"),
    )
    assert all(own.is_written for own in office.update().changes)
    assert (office.cells()[2][7], office.cells()[2][11]) == ("Leasing AG", "Ortelix; Lohnwerk")
    assert (parties(), office.inbox(), snapshot().not_in_the_register) == (before, [], 0)


@pytest.mark.parametrize(
    ("cells", "text", "expected"),
    [
        ({"recipients": "Finanzamt", "Auftragsverarbeiter": "Lohnwerk"}, "Ortelix", {"Finanzamt", "Ortelix"}),
        ({"recipients": "Finanzamt", "Auftragsverarbeiter": "Lohnwerk"}, "keine", {"Finanzamt"}),
        ({"recipients": "Finanzamt"}, "Pas de sous-traitant", {"Finanzamt"}),
        ({"recipients": "keine"}, "Ortelix", {"Ortelix"}),
        ({"recipients": ""}, "keine", set()),
    ],
)
def test_setting_the_processors_leaves_the_other_recipients(office, cells, text, expected):
    office.keeps(row("Lohn", **cells)).set("Lohn", processors=text)
    assert recipients(office, "Lohn") == expected


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"processors": "Lohnwerk\nFinanzamt"}, "processors"),
        ({"processors": "", "recipients": "Lohnwerk"}, "recipients"),
        ({"processors": "?"}, "processors"),
    ],
)
def test_a_role_is_never_changed_in_passing(office, values, field):
    office.keeps(row("Lohn", recipients="Finanzamt", Auftragsverarbeiter="Lohnwerk"))
    office.decide(recipient="Finanzamt", values={"role": "third party"})
    with pytest.raises(qedro.UsageError) as refused:
        office.set("Lohn", **values)
    assert (refused.value.field, len(os.listdir("reviews"))) == (field, 1)


def test_a_processor_stays_one_when_the_row_that_said_so_no_longer_names_it(office):
    office.keeps(row("Lohn", recipients="", Auftragsverarbeiter="Lohnwerk"), row("Reisen", recipients=""))
    office.set("Reisen", processors="Lohnwerk")
    office.set("Lohn", processors="")
    assert (processors(), office.inbox()) == ({"Lohnwerk": False}, [])


def test_a_processor_does_not_become_another_recipient_in_two_steps(office):
    office.keeps(row("Lohn", recipients="", Auftragsverarbeiter="Lohnwerk")).set("Lohn", processors="")
    with pytest.raises(qedro.UsageError, match="is a processor"):
        office.set("Lohn", processors="", recipients="Lohnwerk")


def test_the_history_of_an_entry_takes_back_a_role_that_was_given_there(office):
    office.keeps(row("Lohn", recipients="Finanzamt; Bank")).set(
        "Lohn", processors="Bank", recipients="Finanzamt"
    )
    (step,) = snapshot().entry("Lohn").history
    assert (step.what, processors()) == ("Festgelegt: Bank: Rolle: Auftragsverarbeiter", {"Bank": False})
    office.decide(withdraw=step.id)
    assert processors() == {}


@pytest.mark.parametrize("text", ["Pas de sous-traitant", "keine Auftragsverarbeiter", "no processors"])
def test_a_cell_that_denies_processors_names_none(office, text):
    office.keeps(row("Lohn", recipients="", Auftragsverarbeiter=text))
    assert (processors(), recipients(office, "Lohn")) == ({}, {text})


@pytest.mark.parametrize(
    ("cells", "first", "later"),
    [
        ({"recipients": "Bahn", "Auftragsverarbeiter": "Egencia"}, {"processors": "keine"}, "Bahn"),
        ({"recipients": "Sixt", "Auftragsverarbeiter": "keine"}, {"recipients": "Sixt\nADAC"}, "ADAC"),
        ({"recipients": "Sixt"}, {"recipients": "Sixt\nADAC"}, "ADAC"),
    ],
)
def test_an_update_leaves_no_contract_for_a_later_processor_to_get(office, cells, first, later):
    office.keeps(row("Reisen", **cells, **{"AV-Vertrag": "ja"})).set("Reisen", **first)
    office.update()
    office.decide(recipient=later, values={"role": "processor"})
    assert processors() == {later: False}


def test_a_row_that_needs_no_contract_gets_another_recipient(office):
    office.keeps(row("Lohn", recipients="Finanzamt", **{"AV-Vertrag": "entfällt"}))
    office.set("Lohn", recipients="Finanzamt\nBank")
    assert all(own.is_written for own in office.update().changes)


def test_a_cell_that_says_there_is_no_processor_stays(office):
    office.keeps(row("Lohn", recipients="Finanzamt", Auftragsverarbeiter="Keiner"))
    office.set("Lohn", recipients="Finanzamt\nKrankenkasse")
    office.update()
    assert (office.cells()[1][7], office.cells()[1][11]) == ("Finanzamt; Krankenkasse", "Keiner")
    office.set("Lohn", recipients="keine")
    office.update()
    assert (office.cells()[1][7], office.cells()[1][11]) == ("keine", "Keiner")


@pytest.mark.parametrize("column", ["recipients", "Auftragsverarbeiter"])
def test_the_contract_in_a_row_does_not_pass_to_a_processor_that_a_decision_adds(office, column):
    office.keeps(row("Lohn", **{"recipients": "", column: "Lohnwerk", "AV-Vertrag": SIGNED}))
    office.decide(recipient="Lohnwerk", values={"role": "processor"})
    office.set("Lohn", processors="Lohnwerk\nOrtelix")
    assert processors() == {"Lohnwerk": True, "Ortelix": False}
    (left,) = (own for own in office.update().changes if not own.is_written)
    assert "about another name" in left.why_not
    assert processors() == {"Lohnwerk": True, "Ortelix": False}


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ({"recipients": "Hostly", "Land des Empfängers": "USA"}, {"recipients": "Druckerei"}),
        ({"recipients": "Hostly", "Land des Empfängers": "USA"}, {"recipients": "Hostly\nDruckerei"}),
        ({"recipients": "Hostly", "Rolle des Empfängers": "Dritter"}, {"recipients": "Druckerei"}),
        ({"Software": "Lohn 3", "Softwareanbieter": "Lohnwerk"}, {"systems": "Payo"}),
    ],
)
def test_updating_the_register_changes_nothing_that_is_known_of_a_recipient(office, cells, values):
    office.keeps(row("Lohn", **cells)).set("Lohn", **dict.fromkeys(values, ""))
    office.set("Lohn", **values)
    before = parties()
    assert [own.is_written for own in office.update().changes if not own.is_about_the_review] == [False]
    assert parties() == before


def test_a_column_for_processors_alone_gets_no_other_recipient(office):
    office.saves([["Name", "Auftragsverarbeiter"], ["Lohn", "Lohnwerk"]])
    office.set("Lohn", recipients="Lohnwerk\nFinanzamt")
    office.update()
    assert (processors(), recipients(office, "Lohn")) == ({"Lohnwerk": False}, {"Lohnwerk", "Finanzamt"})


@pytest.mark.parametrize(("language", "expected"), [("fr", "03.04.2025"), ("en", "03/04/2025")])
def test_a_date_with_slashes_is_read_by_the_language_of_the_config(office, language, expected):
    office.keeps(row("Lohn", Auftragsverarbeiter="Lohnwerk")).uses("vvt.csv", f"language: {language}")
    office.decide(recipient="Lohnwerk", values={"contract_date": "03/04/2025"})
    assert parties()["Lohnwerk"]["contract_date"] == expected
    with pytest.raises(qedro.UsageError, match="no such day"):
        office.decide(recipient="Lohnwerk", values={"contract_date": "31/04/2025"})


@pytest.mark.parametrize("seed", range(12))
def test_whatever_was_decided_an_update_leaves_what_is_known_of_each_recipient(office, seed):
    chance, names = random.Random(seed), ["Hostly", "Lohnwerk", "Ortelix", "Finanzamt"]

    def some(joint):
        return joint.join(chance.sample(names, chance.randint(0, 2))) or chance.choice(["", "keine"])

    further = {"AV-Vertrag": SIGNED, "Land des Empfängers": "USA", "Rolle des Empfängers": "AV"}
    further = dict(chance.sample(list(further.items()), chance.randint(0, 2)))
    columns = ["recipients", "Auftragsverarbeiter"][: chance.randint(1, 2)]
    office.keeps(*(row(title, **{key: some("; ") for key in columns}, **further) for title in "AB"))
    for number in range(3):
        values = {
            key: some("\n") for key in chance.sample(["recipients", "processors"], chance.randint(1, 2))
        }
        with suppress(qedro.UsageError):
            office.decide(
                **chance.choice([{"entry": "A"}, {"entry": "B"}, {"add": f"C{number}"}]), values=values
            )

    def known():
        return (
            parties(),
            processors(),
            {own.title: set(own.recipients.values) for own in office.view().purposes},
        )

    before = known()
    office.update()
    assert (known(), office.inbox("decision")) == (before, [])

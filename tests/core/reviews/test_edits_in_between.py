"""The officer edits her register while answers and decisions are under way. Nothing of theirs is lost."""

import pytest

import qedro_core as qedro
from tests.support.lineage import as_text
from tests.support.office import row


def corrected(office, before, answer, **when):
    book = office.keeps(row("A", recipients=before)).ask("facility", **when)
    for cells in book.rows("Check and correct" if before else "Questions"):
        if not before:
            cells["Your answer"].value = answer
        elif cells["Item"].value == "Recipients":
            cells["Your correction"].value = answer
    book.save()


EDITS = [
    ("", "Datev", "tbd - Personal gefragt", False),
    ("", "Datev", "Olga am 2.1. gefragt", False),
    ("Finazamt", "Finanzamt; Datev", "Finanzamt", False),
    ("Finanzamt", "Finanzamt; Datev", "Finanzamt; Bank", False),
    ("Finanzamt; Datev", "Finanzamt", "Finanzamt; Datev; Bank", False),
    ("Bank", "Bank; Kanzlei in Kiel", "Bank (in Prüfung)", False),
    ("Finazamt", "Finanzamt; Datev", "Finanzamt; Bank", False),
    ("", "die datev glaube ich", "Datev eG", True),
    ("Finanzamt", "Finanzamt; Datev", "Finanzamt; Datev eG", True),
    ("Finanzamt; Datev", "Finanzamt", "Finanzamt Kiel", True),
]


@pytest.mark.parametrize(("before", "answer", "edit", "is_settled"), EDITS)
def test_an_edit_settles_only_an_answer_that_it_takes_up(office, before, answer, edit, is_settled):
    corrected(office, before, answer)
    assert len(office.keeps(row("A", recipients=edit)).inbox("answer", "correction")) == (not is_settled)


@pytest.mark.parametrize(("before", "answer", "edit", "is_settled"), EDITS)
def test_an_accepted_answer_that_an_edit_leaves_out_returns(office, before, answer, edit, is_settled):
    corrected(office, before, answer)
    office.decide(*office.inbox("answer", "correction"), accept=True)
    assert len(office.keeps(row("A", recipients=edit)).inbox("decision")) == (not is_settled)


def test_an_added_entry_keeps_its_values_when_she_types_a_row_for_it(office):
    values = {"purpose": "Verlosung", "recipients": "Talvio", "retention": "6 Monate"}
    office.keeps(row("A")).decide(add="Gewinnspiel", values=values)
    office.keeps(row("A"), row("gewinnspiel", purpose="", recipients="", retention="1 Jahr"))
    office.approve("gewinnspiel")
    for _ in range(2):
        entry = office.entry("gewinnspiel")
        assert (entry.purpose, entry.recipients.values) == ("Verlosung", ("Talvio",))
        assert [own.field for own in office.inbox("decision")] == ["retention"]
        office.update()
    assert office.cells()[2][3] == "Verlosung"
    office.decide(*office.inbox("decision"), accept=True)
    office.update()
    assert (office.cells()[2][9], office.inbox("decision")) == ("6 Monate", [])


def test_decisions_hold_again_when_a_backup_is_put_back_after_an_approval(office):
    office.keeps(row("A")).set("A", owner="Einkauf")
    office.update()
    office.approve()
    assert office.keeps(row("A")).entry("A").owner == "Einkauf"


def test_what_an_owner_adds_in_two_rounds_both_waits(office):
    corrected(office, "Finanzamt", "Finanzamt; Datev")
    corrected(office, "Finanzamt", "Finanzamt; Bank", day="2026-05-01")
    assert sorted(own.proposed[-1] for own in office.accept().inbox()) == ["Bank", "Datev"]


def test_an_owner_may_go_back_to_an_earlier_answer(office):
    book = office.keeps(row("A", retention="")).ask("facility")
    for day, years in enumerate((6, 8, 6), 10):
        book.path = office.reviews / f"{day}.xlsx"
        book.book.worksheets[0]["B7"] = f"2026-04-{day}"
        book.rows("Questions")[0]["Your answer"].value = f"{years} Jahre"
        book.save()
        (proposal,) = office.inbox()
        office.decide(proposal, accept=True)
        assert [own.period for own in office.entry("A").retention] == [f"{years} years"]
    assert office.inbox() == []


def test_a_period_for_one_category_does_not_replace_hers_unseen(office):
    rows = (
        row("A", number=1, data=data, retention=period)
        for data, period in (("Fotos", "1 Jahr"), ("Name", ""))
    )
    book = office.keeps(*rows).ask("facility")
    book.rows("Questions")[0]["Your answer"].value = "2 Jahre"
    book.save()
    office.set("A", retention="6 Jahre nach Austritt")
    assert [own.current for own in office.accept().inbox()] == [("6 Jahre nach Austritt",)]


@pytest.mark.parametrize("is_typed", [False, True])
def test_an_added_entry_stays_one_when_its_row_is_renamed(office, is_typed):
    office.keeps(row("A")).decide(add="Gewinnspiel", values={"purpose": "Verlosung", "recipients": "Bank"})
    office.set("Gewinnspiel", recipients="Talvio")
    office.keeps(row("A"), *[row("Gewinnspiel", purpose="", recipients="")] * is_typed).update()
    cells = office.cells()
    cells[2][1] = "Tombola"
    office.saves(cells)
    found = {own.title: own.recipients.values for own in office.view().purposes}
    assert (found, office.inbox()) == ({"A": ("Ortelix (AV)",), "Tombola": ("Talvio",)}, [])


@pytest.mark.parametrize(("purpose", "is_asked"), [("Verlosung", False), ("Sommerfest", True)])
def test_a_typed_row_with_another_purpose_may_be_another_activity(office, purpose, is_asked):
    office.keeps(row("A")).update()
    office.decide(add="Aktion", values={"purpose": "Verlosung", "recipients": "Talvio"})
    office.saves([*office.cells(), ["2", "Aktion", "Personal", purpose]])
    assert (len(office.inbox("renamed")), not office.entry("Aktion").recipients.values) == (
        is_asked,
        is_asked,
    )


def test_a_row_that_is_typed_under_an_added_entrys_new_title_is_no_second_entry(office):
    office.keeps(row("A")).decide(add="Gewinnspiel", values={"purpose": "Verlosung", "recipients": "Talvio"})
    office.set("Gewinnspiel", title="Tombola")
    office.keeps(row("A"), row("Tombola", purpose="Verlosung", recipients=""))
    office.decide(*office.inbox("renamed"), accept=True)
    assert [(own.title, own.recipients.values) for own in office.view().purposes][1:] == [
        ("Tombola", ("Talvio",))
    ]


@pytest.mark.parametrize("name", ["Ortelix GmbH", "OTX"])
def test_a_corrected_name_does_not_leave_its_contract_behind(office, name):
    office.keeps(row("A", transfers="")).decide(
        recipient="Ortelix", values={"role": "processor", "country": "USA", "safeguard": "SCC"}
    )
    with pytest.raises(qedro.UsageError, match="may be 'Ortelix"):
        office.set("A", processors=name)
    office.decide(recipient="Ortelix", values={"other_names": name})
    office.set("A", processors=name)
    assert "USA" in str(office.entry("A").transfers)
    office.set("A", processors="")
    office.set("A", processors="Talvio")
    assert office.entry("A").recipients.values == ("Talvio",)


def test_an_added_entry_that_gets_a_rows_title_stays(office):
    office.keeps(row("A")).decide(add="Gewinnspiel", values={"purpose": "Verlosung"})
    office.set("Gewinnspiel", title="A")
    assert sorted(own.purpose for own in office.view().purposes) == ["Einsatzplanung", "Verlosung"]


def test_an_owners_correction_of_a_name_keeps_what_the_row_says_of_it(office):
    office.keeps(row("A", recipients="Hostly", **{"Land des Empfängers": "USA"}))
    book = office.ask("facility")
    next(own for own in book.rows("Check and correct") if own["Item"].value == "Recipients")[
        "Your correction"
    ].value = "Hostly Inc."
    book.save()
    assert len(office.decide(all_answers=True, accept=True).passed_over) == 1
    with pytest.raises(qedro.UsageError, match="may be 'Hostly'"):
        office.decide(*office.inbox("correction"), accept=True)
    office.decide(recipient="Hostly", values={"other_names": "Hostly Inc."})
    office.decide(*office.inbox("correction"), accept=True)
    assert "USA" in as_text(qedro.ropa(view="recipients"))


def test_an_added_entry_stays_beside_another_departments_row_of_its_title(office):
    office.keeps(row("A")).decide(add="Feste", values={"owner": "Personal", "retention": "9 Jahre"})
    for _ in range(2):
        found = (
            office.saves([*office.cells()[:2], ["2", "Feste", "Vertrieb"], *office.cells()[3:]])
            .view()
            .purposes
        )
        assert {own.owner: len(own.retention) for own in found} == {
            "Facility": 1,
            "Vertrieb": 0,
            "Personal": 1,
        }
        office.update()

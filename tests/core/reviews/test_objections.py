"""An owner who takes a value away, or comments on it, has not simply confirmed the entry."""

import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from tests.support.office import row
from tests.support.workbooks import CORRECTIONS, saved_by_libreoffice


def asked(office):
    book = office.keeps(row("A"), row("B", recipients="")).ask("facility").confirm("A").confirm("B")
    return book, book.row(CORRECTIONS, "A", "Recipients")["What the record says"]


def held_back(office):
    return (office.items("A"), office.entry("A").recipients.values, office.approvals()) == (
        ["answer-unclear"],
        ("Ortelix (AV)",),
        {"A": "none", "B": "approved"},
    )


@pytest.mark.parametrize("how", ["strike", "clear", "not stated", "delete"])
def test_an_owner_who_takes_a_value_away_has_not_confirmed_it(office, how):
    book, cell = asked(office)
    if how == "strike":
        cell.font = Font(strike=True)
    elif how == "delete":
        cell.parent.delete_rows(cell.row)
    else:
        cell.value = None if how == "clear" else how
    book.save()
    assert held_back(office)
    assert [(own.kind, own.field) for own in office.inbox()] == [("objection", "recipients")]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_comment_holds_its_entry_back_in_every_format(office, kind):
    book, cell = asked(office)
    cell.comment = Comment("This is wrong", "Owner")
    saved_by_libreoffice([book.save(office.folder / "a.xlsx")], kind, office.reviews)
    assert held_back(office)


def test_taking_note_of_a_refusal_brings_no_approval_of_that_day_back(office):
    office.keeps(row("A")).approve()
    office.ask("facility").confirm("A").save()
    office.ask("facility").confirm("A", "nein").save()
    office.decide(*office.inbox("objection"), accept=True, as_of="2026-04-01")
    assert (office.approvals(), office.entry("A").history[-1].values) == ({"A": "none"}, ("nein",))
    office.approve()
    assert office.approvals() == {"A": "approved"}


def test_a_remark_is_not_taken_with_all_answers_and_holds_the_confirmation_back(office):
    office.keeps(row("A")).ask("facility").remark("A", "Stimmt so nicht").confirm("A").accepted()
    office.decide(*office.inbox("remark"), accept=True)
    assert office.approvals() == {"A": "none"}


@pytest.mark.parametrize(
    "text",
    [
        "nein, pausiert bis Sommer",
        "nein, startet erst am 01.04.2027",
        "nein, seit 03/2026",
        "seit Mai 2025",
        "seit",
    ],
)
def test_more_than_no_and_a_day_ends_nothing(office, text):
    office.keeps(row("A")).ask("facility").running("A", text).accepted()
    assert ([(own.kind, own.proposed) for own in office.inbox()], office.view().ended) == (
        [("unclear", (text,))],
        (),
    )


@pytest.mark.parametrize(("first", "second"), [("2026-04-01", "2025-05-01"), ("2062-04-01", "2026-05-01")])
def test_a_wrong_year_loses_no_answer(office, first, second):
    office.keeps(row("A"))
    for asked, typed, text in (("2026-04-01", first, "4 Jahre"), ("2026-05-01", second, "5 Jahre")):
        book = office.ask("facility", day=asked).correct("A", "Retention", text)
        book.book.worksheets[0]["B7"] = typed
        book.save()
    assert ("5 Jahre",) in [own.proposed for own in office.inbox("correction")]


def test_a_day_that_has_not_come_puts_no_answer_after_another(office):
    office.keeps(row("A"))
    for typed, text in (("2062-04-01", "4 Jahre"), ("2026-04-02", "5 Jahre")):
        book = office.ask("facility", day="2026-04-01").correct("A", "Retention", text)
        book.book.worksheets[0]["B7"] = typed
        book.book.save(office.reviews / f"{typed}.xlsx")
    assert sorted(own.proposed for own in office.inbox()) == [("4 Jahre",), ("5 Jahre",)]
    office.decide(*(own for own in office.inbox() if own.proposed == ("5 Jahre",)), accept=True)
    assert [own.proposed for own in office.accept().inbox()] == [("4 Jahre",)]


def test_answers_that_a_table_holds_no_personal_data_and_which_it_holds_differ(company):
    one, other = company.ask(by="One"), company.ask(by="Other")
    one.classify("wh/invoices", personal="no").save()
    other.classify("wh/invoices", kinds="location").save()
    passed_over = company.decide(all_answers=True, accept=True).passed_over
    assert ["another answer differs" in why for why in passed_over.values()] == [True, True]
    company.decide(*(own for own in company.inbox() if own.by == "Other"), accept=True)
    assert [(own.kind, own.by) for own in company.accept().inbox()] == [("answer", "One")]


def test_tidying_a_cell_does_not_settle_an_answer_that_adds_something_else(office):
    book = office.keeps(row("A")).ask("facility").correct("A", "Recipients", "Ortelix (AV); Workday")
    office.keeps(row("A", recipients="Ortelix (AV), Nürnberg"))
    book.save()
    assert [own.proposed for own in office.inbox()] == [("Ortelix (AV)", "Workday")]
    assert "Nürnberg" in str(office.accept().entry("A").recipients.values)
    assert office.keeps(row("A", recipients="Ortelix (AV); Workday Inc.")).inbox() == []


@pytest.mark.parametrize("is_accepted", [False, True])
@pytest.mark.parametrize("outside", ["", "Die Bank"])
def test_an_edit_of_one_of_several_cells_loses_neither_itself_nor_an_answer(office, is_accepted, outside):
    def keeps(inside):
        return office.keeps(row("A", recipients=inside, **{"Externe Empfänger": outside}))

    keeps("Vertrieb").ask("facility").correct("A", "Recipients", "Talvio").save()
    if is_accepted:
        office.accept()
    assert keeps("Einkauf").accept().entry("A").recipients.values == tuple(filter(None, ("Einkauf", outside)))
    assert [own.proposed for own in office.inbox()] == [("Talvio",)]


@pytest.mark.parametrize(
    ("text", "state"),
    [
        *(
            (text, "none")
            for text in ("nicht freigegeben", "abgelehnt (Dorn)", "Dorn, ausstehend", "Dorn?", "Entwurf")
        ),
        *(
            (text, "approved")
            for text in ("Dr. K. von Dorn", "Direction générale", "Data protection officer", "GF")
        ),
    ],
)
def test_only_a_name_approves_in_the_register(office, text, state):
    office.keeps(row("A", **{"Freigegeben von": text, "Freigegeben am": "01.03.2026"}))
    assert office.approvals() == {"A": state}

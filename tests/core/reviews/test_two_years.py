"""Two years of an officer's work. Every spreadsheet goes through LibreOffice."""

from datetime import date
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment

import qedro_core as qedro
from tests.support.lineage import as_text, data, event
from tests.support.office import row, table
from tests.support.reviews import CUSTOMERS
from tests.support.workbooks import CORRECTIONS, Returned, saved_by_libreoffice

FIRST, SECOND = "2025-04-01", "2026-04-01"


def returned(office, day, kind, fill_in):
    books = {
        path.stem.rpartition("-")[2]: Returned(path, "K. Brandt", day)
        for path in qedro.ask(out=day, as_of=day, due=day)
    }
    saved_by_libreoffice([book.save() for book in fill_in(**books)], kind, office.reviews)


def edit_register(office, change):
    book = openpyxl.load_workbook("vvt.xlsx")
    rows = change([list(own) for own in book.active.iter_rows(min_row=2, values_only=True)])
    for number, own in enumerate(rows, 1):
        for column, value in enumerate((number, *own[1:]), 1):
            book.active.cell(number + 1, column).value = value
    book.save("edited/vvt.xlsx")
    saved_by_libreoffice(["edited/vvt.xlsx"], "xlsx", office.folder)


def by_row(office, day):
    return {
        (entry.title, entry.owner): (*entry.recipients.values, entry.approval.state)
        for entry in office.view(as_of=day).purposes
    }


@pytest.mark.slow
def test_two_years(office):
    book = openpyxl.Workbook()
    for cells in table(
        [
            row("Fuhrpark", recipients="k. A."),
            row("Rechnungen", recipients="", purpose="Lieferanten bezahlen"),
            row("Rechnungen", owner="Kasse", purpose="Gebühren einziehen"),
            row("Invoicing", owner="Kasse", basis="Vertrag", purpose="Abrechnen"),
            row("Post", purpose="Briefe verteilen"),
        ]
    ):
        book.active.append(cells)
    book.save("vvt.xlsx")
    Path("edited").mkdir()
    nightly = event(when="2025-03-30T01:00:00Z", reads=[CUSTOMERS])
    office.uses("vvt.xlsx").has_jobs(nightly)

    def first_round(facility, kasse):
        facility.answer("Fuhrpark", "receives", "weiß ich nicht, macht die Werkstatt").confirm(
            "Fuhrpark", "ja"
        )
        facility.answer("Rechnungen", "receives", "die bank").confirm("Rechnungen", "Ja ")
        facility.row(CORRECTIONS, "Post", "Retention")["Item"].comment = Comment("Eher kürzer?", "KB")
        facility.confirm("Post", "ja").report(
            "Gewinnspiel", "Preise verlosen", "Kunden", "Kontaktdaten", "keine"
        )
        return facility, kasse.confirm("Rechnungen").confirm("Invoicing")

    returned(office, FIRST, "xls", first_round)
    assert [own.kind for own in office.inbox(as_of=FIRST)] == ["new", "answer", "remark", "unclear"]
    assert "weiß ich nicht" not in as_text(qedro.ropa(view="authority", as_of=FIRST))

    # Before she has looked at the inbox, she sorts and renumbers her rows, and renames one.
    edit_register(
        office, lambda rows: [[None, own[1].replace("Fuhrpark", "Fahrzeuge"), *own[2:]] for own in rows[::-1]]
    )
    office.decide(*office.inbox("renamed", as_of=FIRST), accept=True, as_of=FIRST)
    office.decide(*office.inbox("unclear", as_of=FIRST), text="Werkstatt Nord (AV)", as_of=FIRST)
    office.decide(*office.inbox("new", "answer", "remark", as_of=FIRST), accept=True, as_of=FIRST)
    office.approve("Fahrzeuge", "Post", "Gewinnspiel", on=FIRST)
    first_year = {
        ("Fahrzeuge", "Facility"): ("Werkstatt Nord (AV)", "approved"),
        ("Rechnungen", "Facility"): ("die bank", "approved"),
        ("Rechnungen", "Kasse"): ("Ortelix (AV)", "approved"),
        ("Invoicing", "Kasse"): ("Ortelix (AV)", "approved"),
        ("Post", "Facility"): ("Ortelix (AV)", "approved"),
        ("Gewinnspiel", "Facility"): ("none", "approved"),
    }
    assert (by_row(office, FIRST), office.inbox(as_of=FIRST)) == (first_year, [])
    office.decide(*office.inbox("recipient", as_of=FIRST), accept=True, as_of=FIRST)
    assert qedro.seal(out="2025.zip", as_of=FIRST).waiting == 0
    office.update("vvt.xlsx", as_of=FIRST)
    assert by_row(office, FIRST) == first_year

    # In the second year rows and a department are renamed, and the pipeline starts to read health data.
    names = {"Invoicing": "Fakturierung", "Post": "Poststelle", "Kasse": "Finanzen"}
    edit_register(
        office,
        lambda rows: sorted(
            ([names.get(cell, cell) for cell in own] for own in rows), key=lambda own: own[1]
        ),
    )
    assert sorted(by_row(office, FIRST).values()) == sorted(first_year.values())
    claims = data("claims", special_category="health", subject_type="customer")
    office.has_jobs(nightly, event(when="2026-03-30T01:00:00Z", reads=[CUSTOMERS, claims]))
    (change,) = office.inbox(as_of=SECOND)
    assert (change.kind, change.entry, change.proposed) == ("change", "Fakturierung", ("health",))

    def second_round(facility, finanzen):
        facility.running("Gewinnspiel", "nein, seit 31.12.2025").correct(
            "Rechnungen", "Recipients", "Sparkasse"
        )
        return [facility.confirm("Rechnungen").confirm("Fahrzeuge").confirm("Poststelle")]

    returned(office, SECOND, "ods", second_round)
    assert [own.owner for own in qedro.inbox(as_of="2026-05-01").not_answered] == ["Finanzen"]
    office.accept(SECOND).update("vvt.xlsx", as_of=SECOND)
    assert by_row(office, "2026-05-01") == {
        ("Fahrzeuge", "Facility"): ("Werkstatt Nord (AV)", "approved"),
        ("Rechnungen", "Facility"): ("Sparkasse", "approved"),
        ("Rechnungen", "Finanzen"): ("Ortelix (AV)", "overdue"),
        ("Fakturierung", "Finanzen"): ("Ortelix (AV)", "changed"),
        ("Poststelle", "Facility"): ("Ortelix (AV)", "approved"),
    }
    assert [(entry.title, entry.ended) for entry in office.view().ended] == [
        ("Gewinnspiel", date(2025, 12, 31))
    ]
    assert qedro.verify("2025.zip").verified

"""What the copy for the authority confirms, and that every format of it says the same."""

import csv
import io

import openpyxl
import pytest

import qedro_core as qedro
from qedro_core.model.origins import Origin
from qedro_core.reports.purposes.confirmed import confirmed_by
from tests.core.reports.test_joining import view_of
from tests.support.lineage import event

CONTROLLER = "controller: {name: A GmbH, contact: a@a.example, dpo: dpo@a.example, address: Weg 1}\n"


@pytest.mark.parametrize(
    ("key", "text", "is_confirmed"),
    [
        ("legal_basis", "Vertrag", True),
        ("legal_basis", "Art. 6 Abs. 1 lit. b DSGVO", True),
        ("legal_basis", "Art. 6 Abs. 1 S. 1 Buchst. b) DS-GVO (Vertrag)", True),
        ("legal_basis", "Art. 6(1)(b) GDPR", True),
        ("legal_basis", "Vertrag (geplant)", False),
        ("legal_basis", "Art. 6 Abs. 1 lit. b Art. 9 Abs. 2 lit. b", False),
        ("legal_basis", "Art. 6 Abs. 1 lit. b DSGVO, noch zu prüfen", False),
        ("legal_basis", "Art. 6 Abs. 1 lit. b DSGVO i.V.m. § 26 BDSG", False),
        ("retention", "36 Monate", True),
        ("retention", "3 Jahre nach Vertragsende", True),
        ("retention", "3 years after the end of the contract", True),
        ("retention", "3 Jahre ab Vertragsende dann unbegrenzt", False),
        ("retention", "3 Jahre nach HGB", False),
        ("retention", "3 Jahre (geplant)", False),
        ("retention", "3 Jahre mindestens", False),
        ("retention", "3 Jahre nach Vertragsende oder länger", False),
    ],
)
def test_a_system_confirms_only_a_text_that_says_no_more(key, text, is_confirmed):
    reported = {"legal_basis": "contract", "retention": "3 years"}[key]
    assert bool(confirmed_by(key, [(text, Origin.DECLARED), (reported, Origin.FACET)])) == is_confirmed


def copy_of(estate, rows):
    view_of(estate, event(), config=CONTROLLER, rows=rows)
    return qedro.ropa("events.ndjson", view="authority")


@pytest.mark.parametrize("kind", ["csv", "json", "markdown", "html"])
def test_every_format_has_the_controller_the_owner_and_what_has_ended(estate, kind):
    copy = copy_of(
        estate, "Name,Reference,Owner,Ended\nInvoicing,V-17,Billing,\nFax list,,Sales,2020-01-31\n"
    )
    text = qedro.render(copy, kind).decode()
    for said in ("dpo@a.example", "Weg 1", copy.fingerprint, "V-17", "Billing", "Fax list"):
        assert said in text.replace("\\", "")


def test_the_tables_name_the_controller_in_each_row(estate):
    copy = copy_of(estate, "Name,Purpose\nInvoicing,Sending bills\n")
    row = next(csv.DictReader(io.StringIO(qedro.render(copy, "csv").decode("utf-8-sig"))))
    assert all(said in row["Controller (a)"] for said in ("A GmbH", "a@a.example"))
    sheet = openpyxl.load_workbook(io.BytesIO(qedro.render(copy, "xlsx"))).worksheets[0]
    (unstated,) = (cells[0] for cells in sheet.values if "Not stated for" in str(cells[0]))
    assert "Controller (a)" not in unstated


def test_a_row_keeps_its_purpose_where_a_job_reports_the_same_word(estate):
    (entry,) = copy_of(estate, "Name,Purpose,Owner\nModule 7,invoicing,A\n").copy().purposes
    assert [(own.value, own.provenance) for own in entry.purposes] == [("invoicing", Origin.FACET)]


def test_a_note_in_the_cell_for_the_company_stays_out(estate):
    copy = copy_of(estate, "Name,Company,Owner\nPayroll,TODO: ask the boss,A\n")
    assert b"boss" not in qedro.render(copy, "json")


def test_another_companys_row_that_has_ended_is_not_listed_as_ours(estate):
    copy = copy_of(estate, "Name,Company,Ended\nFax list,B AG,2020-01-31\n")
    titles = [block.title for block in copy.document().blocks if "ended" in block.title]
    assert titles == ["Processing that has ended, and whose controller is not settled"]

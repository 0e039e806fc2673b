"""What a person sees in the spreadsheet is what is read, in each kind of file."""

import zipfile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

import qedro_core as qedro
from qedro_core.documents.registers.number_formats import as_shown
from tests.support.lineage import as_text, event
from tests.support.reviews import about_answers
from tests.support.workbooks import CORRECTIONS, saved_by_libreoffice

HEADINGS = ["Processing activity", "Owner", "Purpose", "Legal basis", "Recipients", "Retention"]
ROW = ["Newsletter", "CRM", "Sending news", "consent", "Oldmail Inc.", "2 years"]
KINDS = ("xlsx", "xls", "ods")


def book(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def struck(old, new):
    return CellRichText(TextBlock(InlineFont(strike=True), old), new)


def strike(cells):
    for cell in cells:
        cell.font = Font(strike=True)


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    """One workbook, as LibreOffice saves it in each format."""
    folder = tmp_path_factory.mktemp("untidy")
    workbook = book(
        HEADINGS,
        [
            "Payroll",
            "HR",
            "Salaries",
            struck("consent", " contract"),
            struck("Oldbank 😀", " Newbank"),
            struck("10", "8 years"),
        ],
        ["Dropped survey", "HR", "Asking staff", "consent", "Pollster", "1 year"],
        ["Fairs", "Sales", "Meeting people", "consent", "the printer", "1 year"],
        [*ROW[:4], "=Z99", 2],
        ["Filtered", "HR", "Hiring", "=1/0", "#REF! Ltd", "6 months"],
        ["Total", None, None, None, None, "=COUNTA(F2:F6)"],
        [],
        [None, None, "Last reviewed on 3 May"],
    )
    sheet = workbook.active
    strike([*sheet[3], sheet["A4"], sheet["E4"]])
    sheet["F5"].number_format, sheet.row_dimensions[6].hidden = '0 "years"', True
    old = workbook.create_sheet("2023")
    old.sheet_state = "hidden"
    for row in (
        HEADINGS,
        ["Staff monitoring", "Security", "Watching staff", "consent", "a detective", "1 year"],
    ):
        old.append(row)
    systems = workbook.create_sheet("Systems")
    for row in (["Name", "Owner", "Description"], ["Lohnwerk", "HR", "Runs the payroll"]):
        systems.append(row)
    workbook.save(folder / "r.xlsx")
    for kind in KINDS:
        saved_by_libreoffice([folder / "r.xlsx"], kind, folder / "saved")
    return folder / "saved"


@pytest.mark.parametrize("kind", KINDS)
def test_what_is_struck_out_or_hidden_is_left_out(untidy, kind):
    view = qedro.ropa(register=untidy / f"r.{kind}", view="purposes")
    entries = {entry.id: entry for entry in view.purposes}
    assert {
        name: (entry.recipients.values, entry.retention[0].period) for name, entry in entries.items()
    } == {
        "Fairs": ((), "1 year"),
        "Filtered": (("#REF! Ltd",), "6 months"),
        "Newsletter": ((), "2 years"),
        "Payroll": (("Newbank",), "8 years"),
    }
    assert entries["Payroll"].legal_basis[0].value == "contract"
    assert "Its name is struck out. Has it ended?" in [item.message for item in entries["Fairs"].open_items]
    assert "unreadable-cell" in [item.code for item in entries["Filtered"].open_items]
    (ended,) = view.ended
    assert (ended.id, ended.ended, [item.code for item in ended.open_items]) == (
        "Dropped survey",
        None,
        ["may-have-ended"],
    )


@pytest.mark.parametrize("kind", KINDS)
def test_the_scope_and_the_reading_say_what_was_left_out(untidy, kind):
    path = untidy / f"r.{kind}"
    (read,) = qedro.ropa(register=path, view="purposes").scope.registers
    assert (read.hidden_sheets, read.sheets_not_read, read.struck_cells) == (("2023",), ("Systems",), 11)
    copy = as_text(qedro.ropa(register=path, view="authority"))
    assert ("hidden sheets: 1" in copy, "detective" in copy) == (True, False)
    said = {found.cell or found.sheet: found.message for found in qedro.register(path).not_understood}
    assert ("hidden" in said["2023"], "struck out" in said["F2"]) == (True, True)
    assert all("a total or a footer" in said[cell] for cell in ("A7", "C9"))


def test_a_formula_that_gives_false_is_no_empty_cell(estate):
    book(["Processing activity", "Purpose", "Transfers"], ["Payroll", "Salaries", "=1=2"]).save("r.xlsx")
    for kind in KINDS:
        saved_by_libreoffice([estate.folder / "r.xlsx"], kind, estate.folder / "saved")
        assert qedro.ropa(register=f"saved/r.{kind}", view="purposes").purposes[0].transfers.values == (
            "none",
        )


def test_a_formula_that_gives_a_text_is_never_taken_for_blank(estate):
    """In xls, LibreOffice stores 0 for it."""
    workbook = book(HEADINGS, [*ROW[:4], "=Lists!B9", '=Lists!A1&" years"'])
    workbook.create_sheet("Lists").append([6])
    workbook.save("r.xlsx")
    saved_by_libreoffice([estate.folder / "r.xlsx"], "xlsx", estate.folder / "calculated")
    found = {}
    for kind in KINDS:
        saved_by_libreoffice([estate.folder / "calculated" / "r.xlsx"], kind, estate.folder / "saved")
        (entry,) = qedro.ropa(register=f"saved/r.{kind}", view="purposes").purposes
        unread = [item.field for item in entry.open_items if item.code == "unreadable-cell"]
        found[kind] = (entry.recipients.values, unread or entry.retention[0].period)
    assert found == {"xlsx": ((), "6 years"), "xls": ((), ["retention"]), "ods": ((), "6 years")}


def test_a_struck_out_row_whose_jobs_still_run_stays_in_the_record(estate):
    workbook = book(HEADINGS, ["invoicing", *ROW[1:]])
    strike(workbook.active[2])
    workbook.save("r.xlsx")
    view = estate.ropa(event(), register="r.xlsx", view="purposes")
    assert ([entry.id for entry in view.purposes], view.ended) == (["invoicing"], ())
    assert "ran-after-end" in [finding.code for finding in view.findings]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1.1, "0.00", "1.10"),
        (7, '"VT-"000', "VT-007"),
        (2.5, "0", "3"),
        (1001, "00-000", "01-001"),
        (1234.5, r"#,##0.00\ [$€-407]", "1234.50 €"),
        (1, '[=1]0" Jahr";0" Jahre"', "1 Jahr"),
        (3, '[=1]0" Jahr";0" Jahre"', "3 Jahre"),
        (3, r'General\ "Jahre"', "3 Jahre"),
        (3, 'General "Jahre"', "3 Jahre"),
        (0.1 + 0.2, "General", "0.3"),
        (-3, "0", "-3"),
        (0, "0;-0;;@", ""),
        (0.25, "0%", "25%"),
        (3, '[h]" hours"', "72 hours"),
        (0.5, '# ?/?" years"', "0.5 years"),
        ("ten", '@" years"', "ten years"),
    ],
)
def test_a_value_is_shown_as_its_format_says(value, number_format, shown):
    assert as_shown(value, number_format) == shown


def test_templates_coloured_cells_and_a_long_sheet_of_something_else_are_no_obstacle(estate):
    workbook = book(HEADINGS, ROW)
    for number in range(1, 300):
        workbook.active.cell(number, 16384).fill = PatternFill("solid", fgColor="FFFF00")
    other = workbook.create_sheet("Cost centres")
    for number in range(20_001):
        other.append([number + 1])
    workbook.template = True
    workbook.save("r.xltx")
    estate.write("r.txt", "\n".join(map("\t".join, (HEADINGS, ROW))).encode("utf-16"))
    assert [[row.id for row in qedro.register(name).rows] for name in ("r.xltx", "r.txt")] == [
        ["Newsletter"]
    ] * 2


def test_a_register_that_is_too_wide_is_still_refused(estate):
    book(HEADINGS, [*ROW, *[None] * 300, "far"]).save("r.xlsx")
    with pytest.raises(qedro.UsageError, match="over the limit of 256 columns"):
        qedro.register("r.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("r.xls", b"<html><table><tr><td>Name</td></tr></table></html>", "an HTML page"),
        ("r.pdf", b"%PDF-1.7 \xe2\xe3", "a PDF"),
        ("r.xml", b'<?xml version="1.0"?><Workbook><Table/></Workbook>', "XML format of 2003"),
        ("r.xlsb", "xl/workbook.bin", "xlsb"),
        ("r.docx", "word/document.xml", "a Word document"),
        ("r.numbers", "Index/Document.iwa", "Apple Numbers"),
    ],
)
def test_another_format_is_named(estate, name, content, called):
    """The zip files are stand-ins, with only the member by which their format is known."""
    if isinstance(content, bytes):
        estate.write(name, content)
    else:
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr(content, "x")
    with pytest.raises(qedro.UsageError, match=called):
        qedro.register(name)


GERMAN = "Bezeichnung;Zweck;Empfänger;Löschfrist\r\nLöhne;Gehälter zahlen;Bank Köln;10 Jahre\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_usual_encoding_is_detected_and_shown(estate, encoding):
    reading = qedro.register(estate.write("r.csv", GERMAN.encode(encoding)))
    assert (reading.rows[0].id, reading.encoding) == ("Löhne", encoding.removesuffix("-sig"))
    assert reading.encoding in as_text(reading)


@pytest.mark.parametrize("encoding", ["mac-roman", "cp850", "utf-8"])
def test_the_config_may_name_the_encoding(estate, encoding):
    estate.write("r.csv", GERMAN.encode(encoding.replace("utf-8", "utf-8-sig")))
    estate.write("qedro.yaml", f"register: {{path: r.csv, encoding: {encoding}}}")
    assert qedro.ropa(view="purposes").purposes[0].recipients.values == ("Bank Köln",)


@pytest.mark.parametrize(
    ("encoding", "message"), [("utf-8", "is not in 'utf-8'"), ("ansi8", "qedro.yaml:1.*cp1252")]
)
def test_a_wrong_encoding_is_an_error(estate, encoding, message):
    estate.write("r.csv", GERMAN.encode("cp1252"))
    estate.write("qedro.yaml", f"register: {{path: r.csv, encoding: {encoding}}}")
    with pytest.raises(qedro.UsageError, match=message):
        qedro.ropa()


def returned(company, value=None, correction=None):
    company.states("recipients: [the bank, the post]\nretention: 2 years")
    workbook = company.ask().confirm("invoicing")
    cells = workbook.row(CORRECTIONS, "invoicing", "Recipients")
    if value is not None:
        cells["What the record says"].value = value
    cells["Your correction"].value = correction
    return workbook, cells


def test_striking_out_a_part_of_a_value_is_a_correction(company):
    returned(company, value=struck("the bank\n", "the post"))[0].save()
    assert (company.accept().entry().recipients.values, company.approvals()["invoicing"]) == (
        ("the post",),
        "approved",
    )


def test_struck_out_text_in_a_correction_is_left_out(company):
    returned(company, correction=struck("the ban", "the printer"))[0].save()
    assert company.accept().entry().recipients.values == ("the printer",)


def test_a_value_that_is_wholly_struck_out_holds_the_confirmation_back(company):
    workbook, cells = returned(company)
    strike([cells["What the record says"]])
    workbook.save()
    assert "is struck out" in about_answers(company.entry())[0][1]
    assert company.approvals()["invoicing"] == "none"


def test_a_period_that_is_struck_out_of_a_list_by_category_changes_no_other(company):
    workbook, _ = returned(company)
    cell = workbook.row(CORRECTIONS, "invoicing", "Retention")["What the record says"]
    cell.value = CellRichText("contact details: ", *struck("2 years", ""))
    workbook.save()
    assert (company.entry().retention[0].period, company.approvals()["invoicing"]) == ("2 years", "none")


def test_a_comment_counts_in_xls_too(company):
    workbook, cells = returned(company)
    cells["What the record says"].comment = Comment("Not the post any more", "Team lead")
    saved_by_libreoffice([workbook.save(company.folder / "w.xlsx")], "xls", company.reviews)
    assert "Not the post any more" in about_answers(company.entry())[0][1]
    assert company.approvals()["invoicing"] == "none"

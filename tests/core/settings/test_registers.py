import csv
import io

import openpyxl
import pytest

import qedro_core as qedro
from tests.support.lineage import as_json, event

YAML = """
register:
  Rechnungen: {job: invoices, owner: "Büro, Süd", purpose: marketing, recipients: [tax office, printer]}
  old: {owner: "Büro, Süd", purpose: loyalty}
"""
ROWS = [
    ["id", "job", "owner", "purpose", "legal_basis", "recipients"],
    ["Rechnungen", "invoices", "Büro, Süd", "marketing", "", "tax office; printer"],
    ["old", "", "Büro, Süd", "loyalty", "", ""],
]
UNTIDY = [
    ["Our register, 2026"],
    [],
    [" ID ", "Job", "OWNER", "Purpose", "Legal basis", "Recipients", "Reviewed"],
    ROWS[1],
    [""] * 6,
    ROWS[2],
    [],
]


@pytest.fixture
def findings(estate):
    record = estate.ropa(event(), config="jobs: {invoices: {recipients: [tax office, bank]}}")
    return lambda path: as_json(qedro.diff(path, record))["findings"]


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    book.active["A1"] = "A cover sheet"
    sheet = book.create_sheet("Register")
    for row in rows:
        sheet.append(row)
    return book, sheet


@pytest.mark.parametrize("rows", [ROWS, UNTIDY])
@pytest.mark.parametrize(
    ("separator", "encoding", "start"),
    [(",", "utf-8", ""), (";", "cp1252", ""), (";", "utf-8-sig", "sep=;\r\n"), ("\t", "utf-16", "")],
)
def test_csv_as_people_save_it(estate, findings, rows, separator, encoding, start):
    expected = findings(estate.write("r.yaml", YAML))
    assert [difference["code"] for difference in expected] == [
        "contradicts-evidence",
        "assertions-disagree",
        "no-activity",
    ]
    assert findings(estate.write("r.CSV", (start + as_csv(rows, separator)).encode(encoding))) == expected


def test_a_workbook_with_a_cover_a_title_and_a_merged_owner(estate, findings):
    book, sheet = workbook(UNTIDY)
    sheet.merge_cells("C4:C6")
    book.save("r.xlsx")
    assert findings("r.xlsx") == findings(estate.write("r.yaml", YAML))
    assert [(part.kind, part.name) for part in qedro.diff("r.xlsx", "r.yaml").before.not_read] == [
        ("sheet", "Sheet"),
        ("column", "Reviewed"),
    ]


@pytest.mark.parametrize("cell", ["#REF!", '="invoicing"'])
def test_a_cell_that_cannot_be_read_never_agrees(findings, cell):
    workbook([["job", "purpose", "owner"], ["invoices", cell, "Billing"]])[0].save("r.xlsx")
    assert [
        (difference["code"], difference["field"], difference["owner"]) for difference in findings("r.xlsx")
    ] == [("unreadable", "purpose", "Billing")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r.csv", "a,b\n1,2\n", "no row of headings"),
        ("r.csv", "id,purpose\na,b,c\n", "r.csv:2: a value stands under no heading"),
        ("r.csv", "id,purpose\na,b\n\na,c\n", "r.csv:4: the id 'a' is repeated"),
        pytest.param("r.csv", "id,purpose\n" + "a,b\n" * 20_001, "over the limit of 20,000 rows", id="rows"),
        ("r.csv", "id,purpose,legl basis\n", "Did you mean 'legal_basis'"),
        ("r.csv", 'id,purpose\na,"b\nc,d\n', "r.csv:2: not valid CSV"),
        ("r.xlsx", "", "not a workbook"),
        ("r.xls", "x", "save it as plain xlsx or CSV"),
        ("r.yaml", "register: {a: {purpos: x}}", "r.yaml:1: unknown key 'purpos'"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(estate, findings, name, text, message):
    with pytest.raises(qedro.UsageError, match=message):
        findings(estate.write(name, text).name)

"""A new plain field of an entry is one line in the field table."""

import json

import openpyxl
import pytest

from tests.support.command import shell
from tests.support.later_release import with_a_new_field

CONFIG = """\
controller: Quillfern GmbH
register: register.csv
reviews: returned
purposes:
  payroll: {{sites: {}}}
"""


@pytest.fixture(scope="module")
def qedro(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new-field")
    environment = with_a_new_field(folder)
    (folder / "returned").mkdir()
    (folder / "register.csv").write_text("Name,Purpose,Sites in use\nInvoicing,Sending invoices,Ledgerwell\n")

    def run(arguments, system="Paywright"):
        (folder / "qedro.yaml").write_text(CONFIG.format(system))
        done = shell(f"qedro {arguments}", folder, environment)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run.folder = folder
    return run


def test_it_is_read_from_the_config_and_a_register_into_the_json(qedro):
    entries = json.loads(qedro("ropa --view purposes --format json"))["purposes"]
    assert {entry["id"]: entry["sites"]["values"] for entry in entries} == {
        "Invoicing": ["Ledgerwell"],
        "payroll": ["Paywright"],
    }


@pytest.mark.parametrize("view", ["purposes", "authority"])
def test_it_is_printed(qedro, view):
    lines = [" ".join(line.lower().split()) for line in qedro(f"ropa --view {view}").splitlines()]
    assert any(line.startswith("sites in use ledgerwell") for line in lines)


def test_a_workbook_offers_it_for_correction(qedro):
    qedro("ask --out questions")
    book = openpyxl.load_workbook(next((qedro.folder / "questions").iterdir()))
    assert ("Invoicing", "Sites in use", "Ledgerwell") in [
        row[:3] for row in book["Check and correct"].values
    ]


def test_an_approval_covers_it_and_diff_compares_it(qedro):
    qedro("approve --entry payroll --by Officer")
    qedro("ropa --view purposes --out before.json")
    qedro("ropa --view purposes --out after.json", "Wagefold")
    approval = json.loads((qedro.folder / "after.json").read_text())["purposes"][1]["approval"]
    assert [tuple(change.values()) for change in approval["changes"]] == [
        ("sites", "Wagefold", "added"),
        ("sites", "Paywright", "removed"),
    ]
    findings = json.loads(qedro("diff before.json after.json --format json"))["findings"]
    assert ("sites", "Paywright", "Wagefold") in [
        (own["field"], own["before"], own["after"]) for own in findings
    ]

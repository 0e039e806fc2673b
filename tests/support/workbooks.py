"""Fills in a workbook of questions as its owner would: by what its cells say."""

import subprocess

import openpyxl

from qedro_core.documents.registers.spreadsheets import read_sheets
from qedro_core.documents.reviews.workbook_key import read_key
from tests.support.machine import program

QUESTIONS, DATASETS, CORRECTIONS, CONFIRM = "Questions", "Tables and files", "Check and correct", "Confirm"


class Returned:
    def __init__(self, path, by="Team lead", on="2026-04-01"):
        self.asked, self.path, self.book = path, path, openpyxl.load_workbook(path)
        self.book.worksheets[0]["B6"], self.book.worksheets[0]["B7"] = by, on

    def rows(self, sheet):
        headings, *rows = self.book[sheet].iter_rows(min_row=3)
        return [{heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows]

    def row(self, sheet, first, second=""):
        (found,) = (
            row
            for row in self.rows(sheet)
            if first == (cells := list(row.values()))[0].value and second in (cells[1].value or "")
        )
        return found

    def answer(self, entry, question, text):
        self.row(QUESTIONS, entry, question)["Your answer"].value = text
        return self

    def correct(self, entry, item, text):
        self.row(CORRECTIONS, entry, item)["Your correction"].value = text
        return self

    def state(self, entry, field, text):
        """On whichever sheet the field stands."""
        key = read_key(read_sheets(self.asked))[0]
        for sheet, heading in ((CORRECTIONS, "Your correction"), (QUESTIONS, "Your answer")):
            for row in self.rows(sheet) if sheet in self.book else ():
                if row["Activity"].value == entry and key.rows[row["Code"].value].topic.field == field:
                    row[heading].value = text
                    return self
        raise AssertionError(f"the workbook has no cell for {field} of {entry}")

    def remark(self, entry, text):
        self.row(CONFIRM, entry)["Anything else?"].value = text
        return self

    def running(self, entry, text):
        self.row(CONFIRM, entry)["Is it still running? If not, since when?"].value = text
        return self

    def report(self, *texts):
        for cell, text in zip(self.rows("Anything new")[0].values(), texts, strict=False):
            cell.value = text
        return self

    def classify(self, dataset, personal=None, kinds=None, sensitive=None, whose=None):
        for cell, text in zip(
            list(self.row(DATASETS, dataset).values())[2:], (personal, kinds, sensitive, whose), strict=False
        ):
            cell.value = text
        return self

    def confirm(self, entry, said="yes", by=None, on=None):
        row = self.row(CONFIRM, entry)
        row["Do you confirm it?"].value, row["Name"].value, row["Date"].value = said, by, on
        return self

    def accepted(self):
        """Returns it, and the officer accepts its answers."""
        path = self.save()
        self.accept()
        return path

    def save(self, path=None):
        self.book.save(path or self.path)
        return path or self.path


def saved_by_libreoffice(paths, kind, folder):
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--convert-to", kind, "--outdir", folder, *paths]
    subprocess.run(command, check=True, timeout=120, capture_output=True)

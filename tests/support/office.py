"""An officer who keeps a German register, and what she does with it."""

import csv
import io
import os
from pathlib import Path

import qedro_core as qedro
from tests.support.lineage import CONTROLLER, lines
from tests.support.reviews import Company

HEADINGS = {
    "number": "Nr.",
    "title": "Verarbeitungstätigkeit",
    "owner": "Fachbereich",
    "purpose": "Zweck",
    "basis": "Rechtsgrundlage",
    "subjects": "Betroffene",
    "data": "Datenkategorien",
    "recipients": "Empfänger",
    "transfers": "Drittlandübermittlung",
    "retention": "Löschfrist",
    "security": "TOM",
}
USUAL = {
    "owner": "Facility",
    "purpose": "Einsatzplanung",
    "basis": "Art. 6 Abs. 1 lit. f DSGVO",
    "subjects": "Kunden",
    "data": "Kontaktdaten",
    "recipients": "Ortelix (AV)",
    "transfers": "keine",
    "retention": "3 Jahre",
    "security": "Verschlüsselung",
}


def row(title, /, **cells):
    return USUAL | {"title": title} | cells


def table(rows):
    """The rows are numbered as they stand."""
    headings = HEADINGS | {key: key for own in rows for key in own if key not in HEADINGS}
    numbered = ({"number": number} | own for number, own in enumerate(rows, 1))
    return [list(headings.values()), *([own.get(key, "") for key in headings] for own in numbered)]


class Office(Company):
    def __init__(self, estate):
        super().__init__(estate)
        self.uses("vvt.csv")

    def uses(self, register, more=""):
        controller = "" if "controllers" in more else CONTROLLER
        self.config = self._estate.write(
            "qedro.yaml", f"{controller}reviews: reviews\nregister: {register}\n{more}"
        )
        return self

    def keeps(self, *rows):
        return self.saves(table(rows))

    def saves(self, cells):
        csv.writer(text := io.StringIO(), delimiter=";").writerows(cells)
        Path("vvt.csv").write_text(text.getvalue(), encoding="utf-8-sig", newline="")
        return self

    def cells(self):
        with open("vvt.csv", encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file, delimiter=";"))

    def has_jobs(self, *events):
        self._estate.write("events.ndjson", lines(events))
        if "sources" not in (text := Path("qedro.yaml").read_text()):
            Path("qedro.yaml").write_text(f"{text}sources: events.ndjson\n")
        return self

    def update(self, name="vvt.csv", as_of="2026-06-01"):
        """She puts the copy in place of her file."""
        done = qedro.update_register(name, out=f"new-{name}", as_of=as_of)
        os.replace(f"new-{name}", name)
        return done

    def set(self, entry, **values):
        return self.decide(entry=entry, values=values)

    def items(self, name):
        return [item.code for item in self.entry(name).open_items]

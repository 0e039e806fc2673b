"""A small company that asks its owners, and gets workbooks back."""

import shutil
from itertools import count

import qedro_core as qedro
from tests.support.command import DATA
from tests.support.lineage import CONTROLLER, data, event, lines
from tests.support.workbooks import Returned

CUSTOMERS = data("customers", data_category="contact", subject_type="customer")
INVOICING = event("invoices", reads=[CUSTOMERS], writes=["invoices"])
NEWSLETTER = event("mail", pair=("newsletter", "consent"), reads=[CUSTOMERS])
ROUTINE = ("text", "classification", "recipient", "system")
PURPOSES = """
purposes:
  newsletter: {owner: CRM}
  invoicing:
    owner: Billing
"""


class Company:
    def __init__(self, estate):
        self.folder, self._estate, self._names = estate.folder, estate, count()
        self.reviews = estate.folder / "reviews"
        self.reviews.mkdir()
        self.ran(INVOICING, NEWSLETTER).states()

    def ran(self, *events):
        self._estate.write("events.ndjson", lines(events))
        return self

    def states(self, invoicing="", rest="", purposes=PURPOSES):
        """`invoicing` has further keys of that purpose, one to a line."""
        own = "".join(f"    {line}\n" for line in invoicing.splitlines())
        controller = "" if "controller" in rest else CONTROLLER
        self._estate.write(
            "qedro.yaml", f"{controller}sources: events.ndjson\nreviews: reviews\n{purposes}{own}{rest}"
        )
        return self

    def with_a_model(self):
        """That points to four of the risks."""
        self._estate.write("register.csv", "Name,Owner,Model\ninvoicing,Billing,credit scoring\n")
        self._estate.write("qedro.yaml", f"{CONTROLLER}reviews: reviews\nregister: register.csv\n")
        return self

    def ask(self, owner="billing", day="2026-04-01", by="Team lead", **options):
        """The workbook of one owner. Saving it returns it."""
        paths = qedro.ask(out=self.folder / "out", as_of=day, **options)
        book = Returned(next(path for path in paths if owner in path.name), by, day)
        book.accept = self.accept
        book.path = self.reviews / f"{next(self._names)}.xlsx"
        return book

    def view(self, as_of="2026-06-01", **options):
        return qedro.ropa(view="purposes", as_of=as_of, **options)

    def entry(self, name="invoicing", **options):
        return next(entry for entry in self.view(**options).purposes if entry.id == name)

    def approve(self, *entries, on="2026-04-01"):
        return qedro.approve(by="Officer", entries=entries, all_entries=not entries, as_of=on)

    def accept(self, on="2026-05-25"):
        """Every answer that can be taken without a look of its own."""
        self.decide(all_answers=True, accept=True, as_of=on)
        return self

    def decide(self, *proposals, by="Officer", as_of="2026-05-25", **choice):
        return qedro.decide([own.id for own in proposals], by=by, as_of=as_of, **choice)

    def inbox(self, *kinds, as_of="2026-06-01", **options):
        """The proposals of these kinds. By default, those that are no text to check and no guess."""
        proposals = qedro.inbox(as_of=as_of, **options).proposals
        return [own for own in proposals if (own.kind in kinds if kinds else own.kind not in ROUTINE)]

    def approvals(self, **options):
        return {entry.id: entry.approval.state for entry in self.view(**options).purposes}


def upgraded(name, folder, monkeypatch):
    """Goes into a copy of a saved folder, and runs the changelog's command there."""
    monkeypatch.chdir(shutil.copytree(DATA / "saved" / name, folder / name))
    return qedro.decide(by="Officer", all_answers=True, accept=True)


def about_answers(entry):
    return [(item.code, item.message) for item in entry.open_items if item.code.startswith("answer")]


def values(entry, key):
    return sorted(label.value for label in entry.classification if label.key == key)

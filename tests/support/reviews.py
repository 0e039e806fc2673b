"""A small company that asks its owners, and gets workbooks back."""

from itertools import count

import qedro_core as qedro
from tests.support.lineage import CONTROLLER, data, event, lines
from tests.support.workbooks import Returned

CUSTOMERS = data("customers", data_category="contact", subject_type="customer")
INVOICING = event("invoices", reads=[CUSTOMERS], writes=["invoices"])
NEWSLETTER = event("mail", pair=("newsletter", "consent"), reads=[CUSTOMERS])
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

    def ask(self, owner="billing", day="2026-04-01", by="Team lead", **options):
        """The workbook of one owner. Saving it returns it."""
        paths = qedro.ask(out=self.folder / "out", as_of=day, **options)
        book = Returned(next(path for path in paths if owner in path.name), by, day)
        book.path = self.reviews / f"{next(self._names)}.xlsx"
        return book

    def view(self, as_of="2026-06-01", **options):
        return qedro.ropa(view="purposes", as_of=as_of, **options)

    def entry(self, name="invoicing", **options):
        return next(entry for entry in self.view(**options).purposes if entry.id == name)

    def approve(self, *entries, on="2026-04-01"):
        return qedro.approve(by="Officer", entries=entries, all_entries=not entries, as_of=on)

    def approvals(self, **options):
        return {entry.id: entry.approval.state for entry in self.view(**options).purposes}


def about_answers(entry):
    return [(item.code, item.message) for item in entry.open_items if item.code.startswith("answer")]


def values(entry, key):
    return sorted(label.value for label in entry.classification if label.key == key)

"""Sorts one legal entity's entries into the sections that the record and the authority's copy share."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from qedro_core.model import document as doc
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.reports.cells import column
from qedro_core.reports.purposes.copy_contents import CopyEntry, EndedEntry
from qedro_core.reports.purposes.entry_cells import day_cell, in_reading_order, title_of
from qedro_core.wording import say, translatable

E = TypeVar("E", EntryJson, CopyEntry)


_SECTIONS_NOT_SETTLED = {
    "controller": (translatable("Processing whose controller is not settled"), translatable("Not settled")),
    "processor": (
        translatable("Processing for others whose processor is not settled"),
        translatable("Processor not settled"),
    ),
}
_SECTIONS = {
    "controller": (translatable("Processing as controller, Art. 30(1)"), translatable("Controller")),
    "processor": (translatable("Processing on behalf of others, Art. 30(2)"), translatable("Processor")),
}


def sections(purposes: Iterable[E], controller: str | None) -> Iterator[tuple[str, str, str, list[E]]]:
    """One legal entity's entries by role, with the role's long and short titles.

    What may be another company's processing does not stand among the controller's own.
    """
    listed = in_reading_order(purposes, controller)
    for is_ours, titles in ((True, _SECTIONS), (False, _SECTIONS_NOT_SETTLED)):
        for role, (title, short) in titles.items():
            entries = [entry for entry in listed if (entry.role, entry.is_ours) == (role, is_ours)]
            if entries or (is_ours and role == "controller" and not listed):
                yield role, str(title), str(short), entries


def closing_list(
    ended: Iterable[EntryJson | EndedEntry], controller: str | None, lead: str, *, main: bool = False
) -> Iterator[doc.Table]:
    listed = in_reading_order(ended, controller)
    columns = [
        column("entry", say("processing activity") if main else say("entry")),
        column("ended", say("ended on")),
    ]
    for is_ours, title in (
        (True, say("Processing that has ended")),
        (False, say("Processing that has ended, and whose controller is not settled")),
    ):
        if rows := [
            doc.Row([title_of(entry), day_cell(entry.ended)], placing=Placing(key=f"entry:{entry.id}"))
            for entry in listed
            if entry.is_ours == is_ours
        ]:
            yield doc.Table(lead + title, columns, rows, main=main)

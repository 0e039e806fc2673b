"""The first page: what is new, changed, overdue and due soon, and what to do first."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from flask import Blueprint, url_for
from werkzeug.wrappers import Response

from qedro_core import Snapshot
from qedro_desk import settings
from qedro_desk.desk import snapshot
from qedro_desk.forms import show
from qedro_desk.wording import say

pages = Blueprint("today", __name__)

_CHANGED = ("change", "dispute", "destination", "renamed", "decision")
_NEW = ("objection", "purpose", "new", "ended", "correction", "answer", "remark", "unclear")
_ASKED = ("classification", "table", "reader", "text", "recipient", "system")


class ToDo(NamedTuple):
    text: str
    address: str
    number: int | None = None
    note: str = ""


@pages.get("/")
def today() -> Response:
    record = snapshot()
    if record.unread:
        return show("unread.html", registers=settings.registers())
    lacking = list(_lacking(record))
    changed, new, asked = (_waiting(record, kinds) for kinds in (_CHANGED, _NEW, _ASKED))
    overdue, soon = (list(_due(record, is_over=is_over)) for is_over in (True, False))
    items, closing = list(_open(record)), list(_closing(record))
    return show(
        "today.html",
        first=next(iter((*lacking, *changed, *new, *overdue, *asked, *items, *closing, *soon)), None),
        groups=[
            (say("Setting up"), lacking, False),
            (say("Changed"), changed, True),
            (say("New"), new, True),
            (say("Overdue"), overdue, True),
            (say("Due soon"), soon, True),
            (say("Questions from Qedro"), asked, False),
            (say("Still open"), items, False),
            (say("To finish"), closing, False),
        ],
    )


def _waiting(record: Snapshot, kinds: tuple[str, ...]) -> list[ToDo]:
    counts = Counter(own.kind for own in record.proposals)
    tasks = {own.kind: own.what_to_do for own in record.proposals}
    return [
        ToDo(tasks[kind], url_for("inbox.inbox", kind=kind), counts[kind]) for kind in kinds if counts[kind]
    ]


def _lacking(record: Snapshot) -> Iterator[ToDo]:
    if not (record.registers or settings.sources()):
        yield ToDo(say("Choose your register"), url_for("start.register"))
    if not record.reviews:
        yield ToDo(say("Make a folder for your decisions"), url_for("start.overview"))
    if not all(own.name and own.contact for own in record.companies):
        yield ToDo(say("Enter each company's name and contact"), url_for("companies.overview"))
    if record.registers and not record.entries:
        yield ToDo(say("Add your first entry"), url_for("entries.add"))


def _due(record: Snapshot, *, is_over: bool) -> Iterator[ToDo]:
    for own in (own for own in record.due if (own.on < record.as_of) == is_over):
        owner, note = own.owner or say("no owner"), say("due on {day}", day=own.on)
        if own.kind == "review":
            address = url_for("entries.overview", owner=own.owner or "-", due=own.on.isoformat())
            yield ToDo(say("Review the entries of: {owner}", owner=owner), address, len(own.entries), note)
        elif own.kind == "answers":
            yield ToDo(say("Workbook from: {owner}", owner=owner), url_for("rounds.overview"), None, note)
        else:
            key = next((one.id for one in record.companies if own.owner in (one.name, one.id)), "")
            text = say("Review the general security measures of {name}", name=owner)
            yield ToDo(text, url_for("companies.measures", id=key), None, note)


def _open(record: Snapshot) -> Iterator[ToDo]:
    for kind in (kind for kind in record.kinds if not kind.is_in_the_inbox):
        yield ToDo(kind.name, url_for("entries.overview", kind=kind.rank), kind.entries)
    if record.entries and not any(own.measures for own in record.companies):
        key = record.companies[0].id
        address = url_for("start.overview") if record.companies[1:] else url_for("companies.measures", id=key)
        yield ToDo(say("State the security measures that cover all entries"), address)
    if record.other_items:
        yield ToDo(say("About the record as a whole"), url_for("entries.whole"), len(record.other_items))


def _closing(record: Snapshot) -> Iterator[ToDo]:
    states = Counter(own.approval for own in record.entries.values() if not own.has_ended)
    if states["none"] and not record.asked:
        yield ToDo(say("Ask the owners"), url_for("rounds.overview"))
    for state, text in (("changed", say("Approve changed entries again")), ("none", say("Approve entries"))):
        if states[state]:
            yield ToDo(text, url_for("entries.overview", approval=state), states[state])
    for own in (own for own in record.companies if own.measures and own.approval == "none"):
        text = say("Review the general security measures of {name}", name=own.name or own.id)
        yield ToDo(text, url_for("companies.measures", id=own.id))
    if record.not_in_the_register:
        note = say("rows with decisions that it does not have yet")
        yield ToDo(say("Update my register"), url_for("updating.overview"), record.not_in_the_register, note)

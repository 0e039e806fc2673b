"""The entries: finding one, reading it, and editing, adding and ending."""

from collections.abc import Iterator
from typing import Any

from flask import Blueprint, abort, request, url_for
from werkzeug.wrappers import Response

from qedro_core import EntryPage, FieldShown
from qedro_desk import forms
from qedro_desk.desk import deciding, name, snapshot
from qedro_desk.forms import show, submit
from qedro_desk.pages.paging import here, page_of
from qedro_desk.refusals import StaleError
from qedro_desk.wording import say

pages = Blueprint("entries", __name__)

_ON_A_PAGE = 500
_OF_RECIPIENTS = {"processors", "recipients"}


@pages.get("/entries")
def overview() -> Response:
    record, wanted = snapshot(), request.args
    found = record.entries_with(wanted["q"]) if wanted.get("q") else record.entries
    rank, approval = wanted.get("kind", type=int), wanted.get("approval", "")
    listed = [
        own
        for own in record.entries.values()
        if own.id in found
        and (rank is None or rank in own.kinds)
        and wanted.get("owner", "") in ("", own.owner or "-")
        and wanted.get("due", "") in ("", str(own.due))
        and (own.company is None or wanted.get("company", "") in ("", own.company))
        and approval in ("", "ended" if own.has_ended else own.approval)
    ]
    return show(
        "entries/overview.html",
        page=page_of(sorted(listed, key=lambda own: own.has_ended), _ON_A_PAGE),
        owners=sorted({own.owner for own in record.entries.values() if own.owner}),
    )


def wanted_entry() -> EntryPage:
    """A form follows its row, whose id may have passed to another."""
    key = request.args.get("id", "")
    if request.method == "POST":
        lines = [own.id for own in snapshot().entries.values() if own.lasting == forms.sent("lasting")]
        key = key if key in lines else lines[0] if len(lines) == 1 else abort(404)
    return snapshot().entry(key) or abort(404)


def entry_as_seen() -> EntryPage:
    """The entry of a form, unless it has changed since the form was drawn."""
    page = wanted_entry()
    if forms.sent("seen") != page.seen:
        raise StaleError(
            forms.differences("saw", {own.key: (own.label, forms.shown_as(own)) for own in page.fields})
        )
    return page


def set_values(page: EntryPage, values: dict[str, str]) -> str:
    """Gives the notice."""
    if not values:
        return forms.done(say("Nothing was changed."))
    choice: dict[str, Any] = {"entry": forms.by_id(page.line.id), "values": values, "seen": page.seen}
    return forms.done(
        say("Saved."), deciding().decide(by=name(), reason=forms.sent("text.reason"), **choice).paths
    )


@pages.route("/entry", methods=["GET", "POST"])
def entry() -> Response:
    def act() -> str:
        page, way = entry_as_seen(), forms.chosen("way", ("explain", "approve", "end", "resume"))
        if way == "explain":
            return _explain(forms.by_id(page.line.id))
        if way == "approve":
            path = deciding().approve(by=name(), entries=forms.by_id(page.line.id), seen=page.seen)
            return here(id=page.line.id, done=forms.done(say("Approved."), [path]))
        end = forms.required("ended") if way == "end" else "no"
        return here(id=page.line.id, done=set_values(page, {"ended": end}))

    if response := submit(act):
        return response
    page = wanted_entry()
    return show("entries/entry.html", entry=page, flow=snapshot().flow_of(page))


@pages.route("/entries/whole", methods=["GET", "POST"])
def whole() -> Response:
    return submit(_explain) or show("entries/whole.html", items=snapshot().other_items)


def _explain(entry: str | None = None) -> str:
    decided = deciding().decide(
        by=name(),
        explain=forms.sent("code"),
        entry=entry,
        about=forms.sent("form"),
        reason=forms.required("reason"),
    )
    return here(done=forms.done(say("Saved."), decided.paths))


@pages.route("/entry/edit", methods=["GET", "POST"])
def edit() -> Response:
    def save() -> str:
        page = entry_as_seen()
        return _address_after(page.line.lasting, set_values(page, _edited(page)))

    if response := submit(save):
        return response
    page = wanted_entry()
    return show("entries/edit.html", entry=page, fields=list(_boxes(page)))


@pages.route("/entries/add", methods=["GET", "POST"])
def add() -> Response:
    def save() -> str:
        title, reason = forms.required("title"), forms.sent("text.reason")
        decided = deciding().decide(by=name(), add=title, values=_edited(None), reason=reason)
        return _address_after(None, forms.done(say("Saved."), decided.paths))

    return submit(save) or show("entries/edit.html", entry=None, fields=list(_boxes(None)))


def _fields(page: EntryPage | None) -> list[FieldShown]:
    """Those of an entry, or of a new one."""
    return page.fields if page else snapshot().empty_fields()


def _has_box_for_processors(fields: list[FieldShown]) -> bool:
    """A term of the vocabulary may have taken its key."""
    return all(own.key != "processors" for own in fields)


def _boxes(page: EntryPage | None) -> Iterator[FieldShown]:
    """One for each field. The processors among the recipients have their own."""
    fields, processors = _fields(page), page.processors if page else ()
    for own in fields:
        if own.key != "recipients" or not _has_box_for_processors(fields):
            yield own
            continue
        yield FieldShown(
            "processors",
            say("Processors"),
            text="\n".join(processors),
            is_a_list=True,
            question=say(
                "Which companies process the data on your behalf? They get this role in every entry. "
                "If there is none, leave this empty."
            ),
            example=own.example,
        )
        others = (line for line in own.text.splitlines() if line not in processors)
        yield own._replace(
            label=say("Other recipients"),
            text="\n".join(others),
            question=say("Who else gets the data?"),
            example=say("the tax office"),
        )


def _edited(page: EntryPage | None) -> dict[str, str]:
    changed = set(forms.edited())
    # The two boxes are one field of the record.
    if changed & _OF_RECIPIENTS and _has_box_for_processors(_fields(page)):
        changed |= _OF_RECIPIENTS
    return {own.key: forms.sent(f"text.{own.key}") for own in _boxes(page) if own.key in changed}


def _address_after(lasting: str | None, said: str) -> str:
    """Another title or company gives an entry another id. Without `lasting`, it is a new one."""
    before = {own.lasting for own in snapshot().entries.values()}
    after = {own.lasting: own.id for own in snapshot(anew=True).entries.values()}
    found = [after[own] for own in ([lasting] if lasting in after else after.keys() - before) if own]
    return url_for(".entry", id=found[0], done=said) if len(found) == 1 else url_for(".overview", done=said)

"""An incident or a request: one search, which leads to the sheet."""

from typing import Any

from flask import Blueprint, request
from markupsafe import Markup
from werkzeug.wrappers import Response

from qedro_core import UsageError, as_html
from qedro_desk import forms
from qedro_desk.desk import desk, snapshot
from qedro_desk.forms import show, submit
from qedro_desk.pages.paging import here
from qedro_desk.refusals import Refusal
from qedro_desk.wording import language, say

pages = Blueprint("search", __name__)

_ARGUMENTS = {"entry": "entries", "recipient": "recipients", "system": "systems", "dataset": "datasets"}
_MOST_OF_A_KIND = 50


@pages.get("/search")
def search() -> Response:
    wanted, record = " ".join(request.args.get("q", "").split())[:200], snapshot()
    found = record.search(wanted) if wanted else []
    # An entry may have the name inside one of its cells.
    mentioning = (
        record.entries_with(wanted) - {own.name for own in found if own.kind == "entry"} if wanted else ()
    )
    return show(
        "search/search.html",
        wanted=wanted,
        found={kind: [own for own in found if own.kind == kind] for kind in (*_ARGUMENTS, "people")},
        mentioning=[
            {"name": own.id, "label": own.title} for own in record.entries.values() if own.id in mentioning
        ],
        most=_MOST_OF_A_KIND,
    )


@pages.route("/sheet", methods=["GET", "POST"])
def sheet() -> Response:
    given = request.args
    lookup: dict[str, Any] = {"subject": given["people"]} if given.get("people") else {}
    if not lookup:
        lookup = {argument: given.getlist(kind) for kind, argument in _ARGUMENTS.items()}
        lookup["entries"] = list(map(forms.by_id, lookup["entries"]))
        lookup["aware"] = request.form.get("aware", given.get("aware")) or None
    name = say("Access request") if "subject" in lookup else say("Breach")

    def save() -> str:
        address = here(aware=forms.sent("aware"))
        if not (suffix := forms.chosen("suffix", ("", ".pdf", ".xlsx"))):
            return address
        return forms.started(name, "sheet", address, name=name, suffix=suffix, lookup=lookup)

    if response := submit(save):
        return response
    snapshot()
    try:
        title, html = as_html(desk().records.project(language()).lookup(**lookup), language())
    except UsageError as error:
        return show("search/sheet.html", 404, title=name, html="", failure=Refusal.of(error, language()))
    return show("search/sheet.html", title=title, html=Markup(html), failure=None)

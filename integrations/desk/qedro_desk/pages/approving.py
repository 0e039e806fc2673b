"""Approving several entries at once, after a look at what is still open in them."""

from collections import Counter

from flask import Blueprint, redirect, request, url_for
from werkzeug.wrappers import Response

from qedro_core import ChangedError, UsageError, translatable
from qedro_desk import forms
from qedro_desk.desk import deciding, name, snapshot
from qedro_desk.forms import show, submit
from qedro_desk.wording import say, say_count

pages = Blueprint("approving", __name__)


@pages.route("/approve", methods=["GET", "POST"])
def approve() -> Response:
    if forms.sent("form") == "approve" and (response := submit(_approve)):
        return response
    record = snapshot()
    lines = [
        own
        for key in request.form.getlist("listed")
        if (own := record.entries.get(key)) and not own.has_ended
    ]
    if not lines:
        return redirect(url_for("entries.overview", done=forms.done(say("Tick at least one."))), 303)
    # As with `qedro approve --all`, these are passed over unless she says otherwise.
    waiting = Counter(
        key
        for own in record.proposals
        if own.is_from_an_owner or own.kind in ("dispute", "decision")
        for key in own.entries
    )
    return show("approving.html", lines=lines, waiting=waiting)


def _approve() -> str:
    record = snapshot()
    if not (ticked := request.form.getlist("entry")):
        raise UsageError(translatable("Tick at least one."))
    seen = {key: own for own, _, key in (text.partition(" ") for text in ticked)}
    if changed := [key for key, own in seen.items() if key not in record.entries or record.seen(key) != own]:
        titles = ", ".join(record.entries[key].title if key in record.entries else key for key in changed)
        raise ChangedError(
            translatable("'{title}' has changed since you saw it, so nothing was saved.", title=titles)
        )
    path = deciding().approve(by=name(), entries=list(map(forms.by_id, seen)), seen=list(seen.values()))
    said = say_count("{count} entry was approved.", "{count} entries were approved.", len(seen))
    return url_for("entries.overview", done=forms.done(said, [path]))

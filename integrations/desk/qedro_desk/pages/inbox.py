"""The inbox: deciding proposals, one or several at a time, and taking decisions back."""

from collections import Counter
from hashlib import sha256
from typing import Any

from flask import Blueprint, request, url_for
from werkzeug.wrappers import Response

from qedro_core import UsageError, translatable
from qedro_desk import forms
from qedro_desk.desk import deciding, desk, name, snapshot
from qedro_desk.forms import show, submit
from qedro_desk.pages.paging import page_of
from qedro_desk.refusals import StaleError
from qedro_desk.wording import say, say_count, worded

pages = Blueprint("inbox", __name__)

_ON_A_PAGE, _DECISIONS_ON_A_PAGE = 30, 100
_FILTERS = ("kind", "owner", "entry", "group", "page")


def _filters() -> dict[str, Any]:
    return {key: request.args[key] for key in _FILTERS if request.args.get(key)}


def _with_parts() -> list[Any]:
    return [one for own in snapshot().proposals for one in (own, *own.parts)]


def _group() -> Any:
    """The one that is being decided one by one. With its last part but one, it is no group any more."""
    return next((own for own in snapshot().proposals if own.matter == request.args.get("group")), None)


def _listed() -> list[Any]:
    record, wanted = snapshot(), _filters()
    if group := _group():
        return list(group.parts)
    return [
        own
        for own in record.proposals
        if wanted.get("kind", own.kind) == own.kind
        and ("entry" not in wanted or wanted["entry"] in own.entries)
        and (
            "owner" not in wanted or any(record.entries[key].owner == wanted["owner"] for key in own.entries)
        )
    ]


@pages.route("/inbox", methods=["GET", "POST"])
def inbox() -> Response:
    if response := submit(_decide):
        return response
    record = snapshot()
    return show(
        "inbox/inbox.html",
        page=page_of(_listed(), _ON_A_PAGE),
        filters=_filters(),
        group=_group(),
        kinds=Counter((own.kind, own.kind_in_words) for own in record.proposals),
        owners=sorted(
            {record.entries[key].owner or "" for own in record.proposals for key in own.entries} - {""}
        ),
    )


@pages.route("/inbox/row", methods=["GET", "POST"])
def row() -> Response:
    """Says which row a purpose or a renamed row is, or which one a table or a role belongs to."""
    if response := submit(_decide):
        return response
    proposal = next((own for own in _with_parts() if own.matter == request.args.get("matter")), None)
    return show("inbox/row.html", proposal=proposal, rows=_rows(), filters=_filters())


def _rows() -> dict[str, Any]:
    """By a digest of what she chooses them by. An id may be a number, and pass to another row."""
    rows = (own for own in snapshot().entries.values() if own.is_row)
    return {sha256(ascii((own.id, own.title, own.owner)).encode()).hexdigest()[:16]: own for own in rows}


def _decide() -> str:
    ids, way = request.form.getlist("id"), forms.chosen("way", ("accept", "reject", "reword", "row"))
    if not ids:
        raise UsageError(translatable("Tick at least one."))
    waiting = {own.id: own for own in _with_parts()}
    chosen = [waiting[own] for own in ids if own in waiting]
    if unable := [own for own in chosen if not _allows(own, way)]:
        what = translatable("This needs a decision of its own, so nothing was decided: {what}")
        raise UsageError(what.filled(what=unable[0].what))
    choice: dict[str, Any] = {
        "reason": forms.sent("text.reason"),
        "reject" if way == "reject" else "accept": True,
    }
    if way == "reword":
        choice = {"text": forms.required("words"), "reason": choice["reason"]}
    elif way == "row":
        if not forms.sent("row"):
            raise UsageError(translatable("Choose a row of your register."), field="row")
        rows = _rows()
        row = rows[forms.chosen("row", rows)]
        choice["entry"], chosen = forms.by_id(row.id), [own._replace(entries=(row.id,)) for own in chosen]
    listed = _listed()
    paths = deciding().decide(ids, by=name(), **choice).paths
    # The page opens at the one that follows, so that she can work down the list.
    place = next((number for number, own in enumerate(listed) if own.id in ids), 0)
    following = next(
        (own.matter for own in (*listed[place:], *listed[:place][::-1]) if own.id not in ids), None
    )
    return url_for(
        ".inbox", **_filters(), done=forms.done(_what_was_done(way, chosen), paths), _anchor=following
    )


def _allows(proposal: Any, way: str) -> bool:
    if way == "reject" and proposal.needs_reason_to_reject:
        return forms.sent("form") != "several"
    if proposal.kind == "reader" and forms.sent("form") == "several":
        return False
    return bool(getattr(proposal, "takes_a_row" if way == "row" else way))


def _what_was_done(way: str, chosen: list[Any]) -> str:
    if len(chosen) > 1:
        if way in ("reword", "row"):
            return say_count("{count} proposal was decided.", "{count} proposals were decided.", len(chosen))
        if way == "reject":
            return say_count(
                "{count} proposal was rejected.", "{count} proposals were rejected.", len(chosen)
            )
        return say_count("{count} proposal was accepted.", "{count} proposals were accepted.", len(chosen))
    own, entries = chosen[0], snapshot().entries
    about = ", ".join(
        filter(
            None,
            (
                entries[own.entries[0]].title if len(own.entries) == 1 and not own.system else own.name,
                own.field,
            ),
        )
    )
    said = {"accept": translatable("Accepted: {value}"), "reject": translatable("Rejected: {value}")}
    way = "explain" if own.kind in ("reader", "table") else way
    return worded(said.get(way, translatable("Decided: {value}")).filled(value=about or own.kind_in_words))


@pages.route("/decided", methods=["GET", "POST"])
def decided() -> Response:
    return submit(withdraw) or show(
        "inbox/decided.html", page=page_of(snapshot().decided, _DECISIONS_ON_A_PAGE)
    )


def withdraw() -> str:
    """By an id, or all that a notice tells of. It leads back to the page that the form was on."""
    notice = desk().notices.get(forms.sent("notice"))
    ids = snapshot().ids_in(notice.written) if notice else request.form.getlist("id")
    project = deciding()
    if not ids:
        raise StaleError
    project.decide(by=name(), withdraw=ids)
    back = forms.sent("back")
    back = (
        back
        if back.startswith("/") and back[1:2] not in ("/", "\\") and back.isprintable()
        else url_for(".decided")
    )
    said = forms.done(say("That was taken back."))
    return f"{back}{'&' if '?' in back else '?'}done={said}"

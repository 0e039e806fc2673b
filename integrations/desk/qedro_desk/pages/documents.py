"""Documents: the authority's copy, the reports, and the seals."""

from collections import Counter
from io import BytesIO
from pathlib import Path

from flask import Blueprint, abort, request, send_file, url_for
from werkzeug.wrappers import Response

from qedro_core import translatable
from qedro_desk import files, forms
from qedro_desk.desk import snapshot
from qedro_desk.forms import show, submit
from qedro_desk.refusals import refuse_unless_whole
from qedro_desk.wording import LANGUAGES, say, worded

pages = Blueprint("documents", __name__)

_FORMATS = {".pdf": "PDF", ".xlsx": "Excel", ".html": "HTML"}
_COPY = translatable("Copy for the authority")
_REPORTS = {
    "status": translatable("Status report"),
    "retention": translatable("Deletion concept"),
    "purposes": translatable("The whole record, with internal notes"),
    "recipients": translatable("Recipients and processors"),
    "dpia": translatable("Screening for impact assessments"),
}


def _seals() -> dict[str, str]:
    """Each path with its name. One from the command line may lie in the folder itself."""
    found = (*files.files_in(files.DOCUMENTS, [".zip"]), *files.files_in(Path(), [".zip"]))
    return {path.as_posix(): path.name for path in found}


def _write(view: str, title: str, company: str) -> str:
    refuse_unless_whole(snapshot())
    return forms.started(
        title,
        "document",
        url_for(".overview"),
        view=view,
        name=title,
        suffix=forms.chosen("suffix", _FORMATS),
        company=company,
        language=forms.chosen("language", ("", *LANGUAGES)),
        since=forms.chosen("since", ("", *_seals())) if view == "status" else "",
    )


@pages.route("/documents", methods=["GET", "POST"])
def overview() -> Response:
    def act() -> str:
        way, back = forms.chosen("form", ("report", "seal", "verify", "compare")), url_for(".overview")
        if way == "report":
            view = forms.chosen("view", _REPORTS)
            company = forms.chosen("company", ("", *(own.id for own in snapshot().companies)))
            return _write(view, worded(_REPORTS[view]), company)
        if way == "seal":
            refuse_unless_whole(snapshot())
            return forms.started(say("Seal the record"), "seal", back, name=say("Seal"))
        seal = forms.chosen("seal", _seals())
        if way == "verify":
            return forms.started(say("Verify the seal"), "verify", back, path=seal)
        after, suffix = forms.chosen("after", ("", *_seals())), forms.chosen("suffix", ("", *_FORMATS))
        name = say("Comparison")
        return forms.started(name, "compare", back, before=seal, after=after, name=name, suffix=suffix)

    if response := submit(act):
        return response
    snapshot()
    return show(
        "documents/overview.html",
        reports={view: worded(title) for view, title in _REPORTS.items()},
        formats=_FORMATS,
        seals=_seals(),
        written=files.files_in(files.DOCUMENTS, _FORMATS),
    )


@pages.route("/documents/copy", methods=["GET", "POST"])
def copy() -> Response:
    """Shows what is still open, before the copy is written."""
    key = request.args.get("company", "")
    company = next((own for own in snapshot().companies if own.id == key), None) or abort(404)
    if response := submit(lambda: _write("authority", worded(_COPY), key)):
        return response
    record = snapshot()
    lines = {own.id: own for own in record.entries.values() if own.company in (None, key)}
    return show(
        "documents/copy.html",
        company=company,
        entries=sum(not own.has_ended for own in lines.values()),
        kinds=Counter(rank for own in lines.values() for rank in own.kinds),
        states=Counter(own.approval for own in lines.values() if not own.has_ended),
        waiting=sum(not own.entries or not lines.keys().isdisjoint(own.entries) for own in record.proposals),
        formats=_FORMATS,
    )


@pages.get("/file")
def file() -> Response:
    """Only one that a page lists."""
    listed = (
        *files.files_in(files.DOCUMENTS, _FORMATS),
        *files.files_in(files.QUESTIONS, [".xlsx"]),
        *files.files_in(files.BACKUPS, files.SPREADSHEETS),
        *map(Path, _seals()),
    )
    path = next((own for own in listed if own.as_posix() == request.args.get("path")), None) or abort(404)
    return download(path.name, files.at(path).read_bytes())


def download(name: str, content: bytes) -> Response:
    return send_file(BytesIO(content), as_attachment=True, download_name=files.safe_name(name))

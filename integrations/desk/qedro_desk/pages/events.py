"""Where the events of the data pipelines lie."""

import os
import re
from hashlib import sha256
from pathlib import Path

from flask import Blueprint, request, url_for
from werkzeug.wrappers import Response

from qedro_core import UsageError, translatable
from qedro_desk import files, forms, settings
from qedro_desk.forms import show, submit

pages = Blueprint("events", __name__)

# A login before the host, or anything after a question mark.
_MAY_BE_SECRET = re.compile(r"(?<=://)[^/]*:.*(?=@)|(?<=\?).+")


@pages.route("/events", methods=["GET", "POST"])
def events() -> Response:
    by_digest = {sha256(own.encode(errors="replace")).hexdigest(): own for own in settings.sources()}

    def save() -> str:
        if forms.sent("form") == "remove":
            gone = by_digest[forms.chosen("source", by_digest)]
            settings.change(lambda document: settings.list_in(document, "sources").remove(gone))
        # "Copy as path" in Windows adds quotation marks.
        elif (place := forms.sent("text.place").strip('"')) and place not in by_digest.values():
            _check(place)
            settings.change(lambda document: settings.list_in(document, "sources").append(place))
        if "setup" in request.args and forms.sent("form") == "add":
            return url_for("today.today")
        return url_for(".events", setup=request.args.get("setup"), done=forms.settings_saved())

    shown = {key: _MAY_BE_SECRET.sub("***", own) if "://" in own else own for key, own in by_digest.items()}
    return submit(save) or show("events.html", sources=shown)


def _check(place: str) -> None:
    if "://" in place and _MAY_BE_SECRET.search(place):
        what = translatable(
            "This address may hold a password, and others can read the settings. "
            "Ask your engineers for one without."
        )
        raise UsageError(what, field="place")
    if "://" not in place and (place == "-" or not _exists(place)):
        raise UsageError(translatable("There is no such folder or file. Check the spelling."), field="place")


def _exists(place: str) -> bool:
    path = files.at(place)
    return os.path.exists(path) if isinstance(path, Path) else path.exists()

"""The surveys of the company's databases, which its engineers take."""

from typing import Any

from flask import Blueprint, url_for
from werkzeug.wrappers import Response

import qedro_core as qedro
from qedro_core import UsageError, translatable
from qedro_desk import files, forms, settings
from qedro_desk.desk import snapshot
from qedro_desk.forms import show, submit
from qedro_desk.wording import say

pages = Blueprint("surveys", __name__)

_SUFFIXES = (".json", ".csv")


@pages.route("/surveys", methods=["GET", "POST"])
def surveys() -> Response:
    paths = [_path_of(own) for own in settings.listed(settings.current().get("surveys"))]

    def save() -> str:
        way = forms.chosen("form", ("remove", "upload", "add"))
        if way == "remove":
            gone = forms.chosen("path", paths)
            settings.change(lambda document: _change(document, gone, None))
            return url_for(".surveys", done=forms.settings_saved())
        # "Copy as path" in Windows adds quotation marks.
        path = _uploaded() if way == "upload" else forms.required("place").strip('"')
        try:
            older = _of_the_same_database(path, paths)
        except UsageError:
            if way == "upload" and path not in paths:
                files.at(path).unlink()
            raise
        settings.change(lambda document: _change(document, older, path))
        said = (
            say("The survey has taken the place of {name}.", name=older)
            if older and older != path
            else say("The survey is added. Its questions wait in the inbox.")
        )
        return url_for(".surveys", done=forms.done(said))

    return submit(save) or show(
        "surveys.html", surveys={own: snapshot().survey(str(files.at(own))) for own in paths}
    )


def _path_of(listed: Any) -> str:
    return str(listed.get("path", "") if isinstance(listed, dict) else listed)


def _uploaded() -> str:
    what = translatable("A survey is a file that ends in .json or .csv. Ask your engineers for it.")
    name, content = forms.uploaded(_SUFFIXES, what)
    # It must not be taken for the config.
    return files.add_file(files.SURVEYS / name, content).as_posix()


def _of_the_same_database(path: str, others: list[str]) -> str | None:
    """Beside the new survey, an old one would keep the tables and the rights that are gone."""
    new = qedro.read_survey(files.at(path))
    for other in others:
        try:
            old = qedro.read_survey(files.at(other))
        except UsageError:
            continue
        if (old.namespace, old.databases) == (new.namespace, new.databases):
            if old.taken_at and new.taken_at and new.taken_at < old.taken_at:
                what = translatable(
                    "This survey is older than {name}. To go back to it, remove that one first."
                )
                raise UsageError(what.filled(name=other))
            return other
    return None


def _change(document: settings.Document, gone: str | None, added: str | None) -> None:
    """A survey that takes another's place keeps what the config says of that."""
    listed = settings.list_in(document, "surveys")
    place = next((number for number, own in enumerate(listed) if _path_of(own) == gone), None)
    if place is None:
        listed.append(added)
    elif not added:
        del listed[place]
    elif isinstance(listed[place], dict):
        listed[place]["path"] = added
    else:
        listed[place] = added

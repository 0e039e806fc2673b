"""The page "Update my register". It starts the task that lists the cells, and then the one that writes."""

from flask import Blueprint, url_for
from werkzeug.wrappers import Response

from qedro_core import check_not_open
from qedro_desk import files, forms, settings
from qedro_desk.desk import desk, snapshot
from qedro_desk.forms import show, submit
from qedro_desk.refusals import StaleError, refuse_unless_whole
from qedro_desk.wording import say

pages = Blueprint("updating", __name__)


@pages.route("/update", methods=["GET", "POST"])
def overview() -> Response:
    def list_the_cells() -> str:
        path = forms.chosen("path", map(str, refuse_unless_whole(snapshot()).registers))
        return forms.started(say("Update my register"), "changes", url_for(".overview"), path=path)

    if response := submit(list_the_cells):
        return response
    snapshot()
    return show(
        "updating/overview.html",
        backups=files.files_in(files.BACKUPS, files.SPREADSHEETS),
        in_a_store=settings.registers_in_a_store(),
    )


def replace(path: str, seen: str) -> str:
    register = next((own for own in refuse_unless_whole(snapshot()).registers if str(own) == path), None)
    if not register or any(own.work == "update" and not own.is_done for own in desk().tasks.values()):
        raise StaleError
    check_not_open(files.to_write(register))
    return forms.started(
        say("Update my register"), "update", url_for("updating.overview"), path=path, seen=seen
    )

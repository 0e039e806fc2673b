"""A register in an object store, where Excel cannot open it: she fetches it, and brings it back."""

from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, abort, request, url_for
from werkzeug.wrappers import Response

import qedro_core as qedro
from qedro_core import AnyPath, UsageError, translatable
from qedro_desk import files, forms, settings
from qedro_desk.desk import desk
from qedro_desk.forms import show, submit
from qedro_desk.pages.documents import download
from qedro_desk.pages.start import columns_of
from qedro_desk.wording import say

pages = Blueprint("in_excel", __name__)


def _code_of(content: bytes) -> str:
    """It goes into the name of her copy, and so says later which version that was made from."""
    return sha256(content).hexdigest()[:8]


def _asked_for() -> AnyPath:
    return settings.registers_in_a_store().get(request.args.get("path", "")) or abort(404)


@pages.get("/excel/file")
def fetch() -> Response:
    register = _asked_for()
    content = register.read_bytes()
    return download(f"{register.stem[:40]} ({_code_of(content)}){register.suffix}", content)


@pages.route("/excel", methods=["GET", "POST"])
def overview() -> Response:
    register = _asked_for()

    def bring_back() -> str:
        file, before = request.files.get("file"), register.read_bytes()
        if not file or Path(files.safe_name(file.filename or "")).suffix != register.suffix.lower():
            what = translatable("Choose the file that you edited. Its name ends in {suffix}.")
            raise UsageError(what.filled(suffix=register.suffix), field="file")
        if _code_of(before) not in (file.filename or ""):
            what = translatable(
                "This file was renamed, or the register has changed since you fetched it. "
                "Fetch it again, and make your changes in that copy, so that nothing is undone."
            )
            raise UsageError(what, field="file")
        _check_readable(register.name, content := file.read())
        name = f"{register.stem} {desk().today()} {datetime.now(UTC).astimezone():%H.%M.%S}{register.suffix}"
        files.add_file(files.BACKUPS / name, before)
        qedro.write_file(register, content)
        said = say("Your register is replaced, and a backup is kept. Fetch it anew before you edit it again.")
        return url_for("today.today", done=forms.done(said))

    return submit(bring_back) or show("in_excel.html", path=request.args["path"])


def _check_readable(name: str, content: bytes) -> None:
    """With the columns and the encoding that the config gives the register."""
    register = next(own for own in settings.registers() if own["path"] == request.args["path"])
    with TemporaryDirectory(dir=desk().place) as folder:
        (copy := Path(folder, files.safe_name(name))).write_bytes(content)
        with suppress(UsageError):  # It would name the copy.
            if not columns_of(register | {"path": str(copy)}).error:
                return
    what = translatable("This file cannot be read as your register. Check that it is the right one.")
    raise UsageError(what, field="file")

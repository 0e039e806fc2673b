"""A register in an object store, where Excel cannot open it: she fetches it, and brings it back."""

from contextlib import suppress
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


def _note_of(register: AnyPath) -> Path:
    """It holds the digest of the register as she last had it."""
    return desk().place / "fetched" / sha256(str(register).encode()).hexdigest()[:16]


def _note(register: AnyPath, content: bytes) -> None:
    qedro.write_file(_note_of(register), sha256(content).digest())


def _asked_for() -> AnyPath:
    return settings.registers_in_a_store().get(request.args.get("path", "")) or abort(404)


@pages.get("/excel/file")
def fetch() -> Response:
    register = _asked_for()
    _note(register, content := register.read_bytes())
    return download(register.name, content)


@pages.route("/excel", methods=["GET", "POST"])
def overview() -> Response:
    register = _asked_for()

    def bring_back() -> str:
        file, note, before = request.files.get("file"), _note_of(register), register.read_bytes()
        if not file or Path(files.safe_name(file.filename or "")).suffix != register.suffix.lower():
            what = translatable("Choose the file that you edited. Its name ends in {suffix}.")
            raise UsageError(what.filled(suffix=register.suffix), field="file")
        if not note.exists() or note.read_bytes() != sha256(before).digest():
            what = translatable(
                "The register is no longer as you fetched it, and your file would undo that. "
                "Fetch it again, and make your changes there."
            )
            raise UsageError(what, field="file")
        _check_readable(register.name, content := file.read())
        name = f"{register.stem} {desk().today()}{register.suffix}"
        files.add_file(files.BACKUPS / name, before)
        qedro.write_file(register, content)
        _note(register, content)
        return url_for("today.today", done=forms.done(say("Your register is replaced. A backup is kept.")))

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

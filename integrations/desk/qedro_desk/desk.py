"""One running desk. It keeps nothing that the folder does not have, apart from what is under way."""

import os
import secrets
import threading
from collections.abc import Callable
from datetime import UTC, date, datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import click
from flask import current_app, g

from qedro_core import AnyPath, Project, Snapshot, UsageError, translatable
from qedro_desk import files, settings
from qedro_desk.person import Person, person_in, place_in
from qedro_desk.records import Records
from qedro_desk.refusals import refuse_unless_whole
from qedro_desk.tasks import Task
from qedro_desk.wording import language


class Notice(NamedTuple):
    """Says on the next page what was done."""

    text: str
    written: tuple[AnyPath, ...] = ()
    """The files of decisions and approvals, for undoing them."""


def _today() -> date:
    return datetime.now(UTC).astimezone().date()


def _on_this_computer(folder: AnyPath) -> Path:
    local = Path(click.get_app_dir("qedro", roaming=False), sha256(str(folder).encode()).hexdigest()[:12])
    local.mkdir(0o700, parents=True, exist_ok=True)
    return local.resolve()


class Desk:
    def __init__(self, folder: AnyPath, today: Callable[[], date] = _today) -> None:
        self.today, self.token = today, secrets.token_urlsafe(24)
        self.local = folder.resolve() if isinstance(folder, Path) else _on_this_computer(folder)
        """For her name, the cache and the demo. It is the folder itself, unless that lies in a store."""
        self.home = self.local if isinstance(folder, Path) else folder
        self.place = files.to_write(place_in(self.local), folder=self.local)
        self.person: Person | None = person_in(self.local)
        self.changing = threading.RLock()
        """Held while a form is carried out, so that changes take turns."""
        self.forms_done: dict[str, str] = {}
        """The page to which each form led."""
        self.open(self.home)

    def open(self, folder: AnyPath) -> None:
        os.chdir(self.local)
        files.enter(folder)
        self.folder, self.opening = folder, secrets.token_hex(4)
        self.records = Records(self.place / "cache", self.today)
        self.tasks: dict[str, Task] = {}
        self.notices: dict[str, Notice] = {}
        self._had_a_config = False

    def is_set_up(self) -> bool:
        """A folder whose config has vanished may be a network drive that is not connected."""
        files.enter(self.folder)
        if not (config := settings.config_file()) and self._had_a_config:
            raise FileNotFoundError(2, os.strerror(2), str(self.folder / "qedro.yaml"))
        self._had_a_config = bool(config)
        return bool(config)

    def start(self, task: Task) -> Task:
        setting = {
            "language": language(),
            "day": self.today().isoformat(),
            "cache": str(self.place / "cache"),
            "folder": str(self.folder),
        }
        task.start(setting, self.place / "drafts")
        self.tasks[task.id] = task
        return task


def desk() -> Desk:
    own: Desk = current_app.extensions["desk"]
    return own


def snapshot(*, anew: bool = False) -> Snapshot:
    """The same for the whole of one request, unless it is asked for `anew`."""
    if anew or "snapshot" not in g:
        g.snapshot = desk().records.snapshot(language())
    own: Snapshot = g.snapshot
    return own


def name() -> str:
    person = desk().person
    return person.name if person else ""


def reviews() -> AnyPath:
    """The folder for decisions, if anything may be written now."""
    if not (folder := refuse_unless_whole(snapshot()).reviews):
        raise UsageError(translatable("There is no folder for decisions yet. Make one under Settings."))
    return files.to_write(folder)


def deciding() -> Project:
    reviews()
    return desk().records.project(language())

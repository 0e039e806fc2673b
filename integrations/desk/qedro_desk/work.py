"""What the tasks do. It reads its order from standard input, and reports in lines of JSON.

Each document is made from a fresh reading of the folder and the events.
"""

import gc
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import qedro_core as qedro
from qedro_core import AnyPath, Message, UsageError, in_words, translatable, translatable_count
from qedro_desk import files, settings
from qedro_desk.refusals import Refusal, refuse_unless_whole

Result = dict[str, Any]

_WRITING = translatable("Writing the document.")
_CHANGED = translatable(
    "Your register or the decisions have changed since you saw the list, so nothing was written. "
    "Look at the list again."
)


def _tell(**news: object) -> None:
    print(json.dumps({"desk": 1, **news}), flush=True)


@dataclass
class Work:
    language: str
    day: str
    cache: str
    folder: str
    _events: int = 0
    _last_told: float = 0

    def step(self, what: Message) -> None:
        _tell(step=in_words(what, self.language))

    def _count(self, events: int) -> None:
        self._events += events
        if time.monotonic() > self._last_told + 0.2:
            self._last_told = time.monotonic()
            self.step(
                translatable_count(
                    "{count} event has been read.", "{count} events have been read.", self._events
                )
            )

    @property
    def reading(self) -> qedro.Reading:
        return qedro.Reading(cache=self.cache, progress=self._count)

    @cached_property
    def project(self) -> qedro.Project:
        self.step(translatable("Reading the record."))
        return qedro.Project(config=settings.config_option(), as_of=self.day, reading=self.reading)

    @cached_property
    def whole(self) -> qedro.Snapshot:
        """Refuses if anything could not be read."""
        return refuse_unless_whole(self.project.snapshot(self.language))

    def save(self, report: Any, name: str, suffix: str, language: str | None) -> Result:
        self.step(_WRITING)
        path = self.path_for(name, suffix)
        content = qedro.render(report, qedro.format_for(path), qedro.Style(language=language or None))
        return {"files": [files.add_file(path, content).as_posix()]}

    def path_for(self, name: str, suffix: str) -> Path:
        name = files.safe_name(f"{self.day} {name.replace('/', '-')}{suffix}")
        return files.to_write(files.DOCUMENTS / name, self.project.snapshot(self.language).reviews)


def document(
    work: Work, view: str, name: str, suffix: str, company: str, language: str, since: str
) -> Result:
    names = {own.id: own.name or own.id for own in work.whole.companies}
    report = work.project.ropa(view, controller=company or None, previous=files.at(since) if since else None)
    return work.save(report, f"{name} {names[company]}" if company else name, suffix, language)


def sheet(work: Work, name: str, suffix: str, lookup: dict[str, Any]) -> Result:
    """It is for emergencies, so it names what could not be read, and goes on."""
    return work.save(work.project.lookup(**lookup), name, suffix, work.language)


def ask(work: Work, due: str) -> Result:
    folder = files.to_write(files.QUESTIONS, work.whole.reviews)
    work.step(translatable("Writing the workbooks."))
    return {"workbooks": len(work.project.ask(files.at(folder), due=due))}


def seal(work: Work, name: str) -> Result:
    assert work.whole
    path = files.free_name(work.path_for(name, ".zip"))
    work.step(translatable("Sealing the record with all that it was built from."))
    reading = qedro.Reading(cache=work.cache)
    sealed = qedro.seal(
        out=files.at(path),
        config=settings.config_option(),
        as_of=work.day,
        reading=reading,
        fail_on="unread-file" * work.whole.has_pipelines or (),
    )
    return {"files": [path.as_posix()], "fingerprint": sealed.fingerprint}


def verify(work: Work, path: str) -> Result:
    work.step(translatable("Building the record again from what is in the seal."))
    title, html = qedro.as_html(qedro.verify(files.at(path)), work.language)
    return {"title": title, "html": html}


def compare(work: Work, before: str, after: str, name: str, suffix: str) -> Result:
    """Without `after`, with the record as it is now. Without a `suffix`, it is only shown."""
    later = files.at(after) if after else (work.whole and work.project.ropa("purposes"))
    work.step(translatable("Comparing."))
    comparison = qedro.diff(files.at(before), later)  # type: ignore[arg-type]
    if suffix:
        return work.save(comparison, name, suffix, work.language)
    title, html = qedro.as_html(comparison, work.language)
    return {"title": title, "html": html}


def changes(work: Work, path: str) -> Result:
    return _updated(work, files.at(path))[0]


def update(work: Work, path: str, seen: str) -> Result:
    """Writes the changes that the person saw into the register, after a backup."""
    register = files.to_write(files.at(path))
    listed, before, after = _updated(work, register)
    if listed["seen"] != seen or after is None:
        raise UsageError(_CHANGED)
    work.step(translatable("Keeping a backup, and replacing your file."))
    qedro.check_not_open(register)
    name = f"{register.stem} {work.day}{register.suffix}"
    backup = files.add_file(files.to_write(files.BACKUPS / name, work.whole.reviews), before)
    try:
        if register.read_bytes() != before:
            raise UsageError(_CHANGED)
        qedro.write_file(register, after)
    except (qedro.QedroError, OSError):
        files.at(backup).unlink()
        raise
    return {"backup": backup.as_posix(), "cells": sum(own["is_written"] for own in listed["changes"])}


def _updated(work: Work, register: AnyPath) -> tuple[Result, bytes, bytes | None]:
    """The changes, and the file before and after them."""
    before = register.read_bytes()
    assert work.whole
    work.step(translatable("Finding the cells, and reading the new file back."))
    with TemporaryDirectory() as folder:
        copy = Path(folder, register.name)
        done = work.project.update_register(register, out=copy)
        after = copy.read_bytes() if done.copy else None
    if register.read_bytes() != before:
        raise UsageError(_CHANGED)
    keys = ("entry", "sheet", "cell", "heading", "old", "new", "is_written", "why_not", "is_about_the_review")
    listed = [{key: getattr(own, key) for key in keys} for own in done.changes]
    seen = sha256(before + json.dumps(listed).encode()).hexdigest()
    return {"changes": listed, "why_no_copy": done.why_no_copy, "seen": seen}, before, after


_WORKS: dict[str, Callable[..., Result]] = {
    own.__name__: own for own in (document, sheet, ask, seal, verify, compare, changes, update)
}


def main() -> None:
    gc.set_threshold(1_000_000)  # Building a record makes many objects and no garbage.
    order = json.load(sys.stdin)
    work = Work(**order["setting"])
    try:
        files.enter(qedro.path_of(work.folder))
        _tell(result=_WORKS[order["work"]](work, **order["arguments"]))
    except (qedro.QedroError, OSError) as error:
        _tell(refusal=Refusal.of(error, work.language)[:2])


if __name__ == "__main__":
    main()

"""Carries out a form once, refuses one that has gone stale, and keeps what was typed.

A box is named `text.KEY`. `was.KEY` has what stood in it at first, and `saw.KEY` what the record showed.
"""

import secrets
from collections.abc import Callable, Collection, Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from flask import g, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from qedro_core import AnyPath, ChangedError, FieldShown, Message, QedroError, UsageError, translatable
from qedro_desk.desk import Notice, desk
from qedro_desk.files import safe_name
from qedro_desk.refusals import Difference, Refusal, StaleError
from qedro_desk.tasks import Task
from qedro_desk.wording import language, say


def submit(action: Callable[[], str]) -> Response | None:
    """`action` gives the address of the next page. Without a form, or after a refusal, this gives None."""
    if request.method != "POST":
        return None
    own = desk()
    content = sha256(repr([request.full_path, *request.form.items(multi=True)]).encode())
    for _, file in request.files.items(multi=True):
        content.update(file.read())
        file.seek(0)
    key = content.hexdigest()
    with own.changing:
        try:
            if not sent("once").startswith(own.opening):
                raise ChangedError(translatable("This page was of another folder, so nothing was saved."))
            # The second click of a double click leads to where the first did.
            if key not in own.forms_done:
                g.pop("snapshot", None)
                own.forms_done[key] = action()
        except (QedroError, OSError) as error:
            g.refusal, g.is_stale = Refusal.of(error, language()), isinstance(error, ChangedError)
            g.pop("snapshot", None)
            return None
        return redirect(own.forms_done[key], 303)


def show(template: str, status: int = 200, **values: Any) -> Response:
    page = render_template(template, **values)
    return Response(
        page, (409 if g.get("is_stale") else 422) if "refusal" in g else status, mimetype="text/html"
    )


def done(text: str, written: Iterable[AnyPath] = ()) -> str:
    """The value of `done` in the address of the page that is to say this."""
    key = secrets.token_hex(6)
    desk().notices[key] = Notice(text, tuple(written))
    return key


def settings_saved() -> str:
    return done(say("The settings are saved."))


def started(title: str, work: str, back: str, **arguments: Any) -> str:
    """The address of the page that shows its progress."""
    return url_for("tasks.progress", id=desk().start(Task(title, work, back, arguments)).id)


def sent(name: str) -> str:
    return _tidy(request.form.get(name, ""))


def chosen(name: str, allowed: Iterable[str]) -> str:
    if (value := request.form.get(name, "")) not in allowed:
        raise StaleError
    return value


def required(key: str) -> str:
    if not (text := sent(f"text.{key}")):
        raise UsageError(translatable("Fill in this field."), field=key)
    return text


def uploaded(suffixes: Collection[str], if_none: Message) -> tuple[Path, bytes]:
    """The name and the content of the form's file."""
    file = request.files.get("file")
    name = Path(safe_name(file.filename or "")) if file else Path()
    if not file or name.suffix not in suffixes:
        raise UsageError(if_none, field="file")
    return name, file.read()


def edited() -> dict[str, str]:
    """The texts that she changed, by key."""
    keys = (name.removeprefix("text.") for name in request.form if name.startswith("text."))
    return {key: sent(f"text.{key}") for key in keys if sent(f"text.{key}") != sent(f"was.{key}")}


def shown_as(field: FieldShown) -> str:
    return "\n".join(value.text for value in field.values)


def differences(prefix: str, now: Mapping[str, tuple[str, str]]) -> list[Difference]:
    """Between what the form was drawn with, and the label and the text that each key has `now`."""
    return [
        Difference(label, sent(f"{prefix}.{key}"), text)
        for key, (label, text) in now.items()
        if f"{prefix}.{key}" in request.form and sent(f"{prefix}.{key}") != _tidy(text)
    ]


def refuse_if_stale(fields: Iterable[FieldShown]) -> None:
    if found := differences("was", {own.key: (own.label, own.text) for own in fields}):
        raise StaleError(found)


def _tidy(text: str) -> str:
    """A browser changes the ends of lines."""
    return "\n".join(line.strip() for line in text.strip().splitlines())


class Redrawn:
    """Gives the templates what was typed into a form that was refused."""

    def __init__(self) -> None:
        self._once = desk().opening + secrets.token_hex(8)
        self._has_form = request.method == "POST" and "is_too_large" not in g
        self._typed = edited() if self._has_form else {}
        self._drawn: set[str] = set()
        self.refusal: Refusal | None = g.get("refusal")

    def once(self) -> str:
        return self._once

    def was_sent(self, form: str) -> bool:
        return self._has_form and sent("form") == form

    def text(self, form: str, key: str, otherwise: str) -> str:
        if not self.was_sent(form):
            return otherwise
        self._drawn.add(key)
        return self._typed.get(key, otherwise)

    def fault(self, form: str, key: str) -> str | None:
        return (
            self.refusal.text if self.refusal and self.was_sent(form) and self.refusal.field == key else None
        )

    def without_a_place(self) -> list[str]:
        """The texts for which the page no longer has a box."""
        return [text for key, text in self._typed.items() if text and key not in self._drawn]


def by_id(entry_id: str) -> str:
    """Names just this entry, also where its id is a title that other rows have too."""
    return f"id:{entry_id}"

"""Puts the pages together, and turns every way of failing into a page."""

import mimetypes
from contextlib import suppress
from typing import Any

from flask import Flask, g, redirect, request, url_for
from jinja2 import StrictUndefined
from markupsafe import Markup, escape
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.wrappers import Response

from qedro_core import Message, QedroError, printable
from qedro_desk import settings
from qedro_desk.desk import Desk
from qedro_desk.forms import Redrawn, show, shown_as
from qedro_desk.guards import MOST_BYTES_SENT, guard
from qedro_desk.pages import BLUEPRINTS
from qedro_desk.pages.paging import here
from qedro_desk.records import StillReadingError
from qedro_desk.refusals import FOR_AN_ENGINEER, Refusal
from qedro_desk.wording import LANGUAGES, approval_names, language, say, say_count, worded

_WITHOUT_A_NAME = ("static", "start.you", "tasks.state")
_WITHOUT_A_CONFIG = (*_WITHOUT_A_NAME, "start.register", "start.demo")


def create_app(desk: Desk, port: int) -> Flask:
    # On Windows these come from the registry, and a browser refuses a script that is called plain text.
    for suffix, kind in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(kind, suffix)
    app = Flask("qedro_desk")
    app.extensions["desk"] = desk
    guard(app, desk.token, port)
    _prepare_templates(app, desk)
    _handle_failures(app)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)

    @app.before_request
    def first_things_first() -> Response | None:
        liked = request.accept_languages.best_match(LANGUAGES, "en")
        g.language = desk.person.language if desk.person else liked
        if request.endpoint in _WITHOUT_A_NAME:
            return None
        if not desk.person:
            return redirect(url_for("start.you"), 303)
        if not desk.is_set_up() and request.endpoint not in _WITHOUT_A_CONFIG:
            return redirect(url_for("start.register", setup=1), 303)
        return None

    return app


def _as_text(value: object) -> object:
    """Nothing that a person typed may turn the text around, or pass for the mark."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(printable, value.split("\n"))) if "\n" in value else printable(value)
    return value


def _prepare_templates(app: Flask, desk: Desk) -> None:
    app.jinja_options = {
        "undefined": StrictUndefined,
        "finalize": _as_text,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.globals.update(
        say=say, say_count=say_count, approval_names=approval_names, here=here, desk=desk, languages=LANGUAGES
    )
    app.jinja_env.filters.update(
        worded=worded,
        translated=lambda text: worded(Message(text)),
        shown=shown_as,
        # For what comes back in a form, and so must stay as it is.
        exact=lambda text: escape(str(text).encode(errors="replace").decode()),
    )

    @app.context_processor
    def of_every_page() -> dict[str, Any]:
        g.redrawn, has_a_config = Redrawn(), False
        with suppress(OSError):  # The page that says so is drawn too.
            has_a_config = bool(settings.config_file())
        return {
            "language": language(),
            "record": g.get("snapshot"),
            "notice": g.get("done_all_the_same")
            if "refusal" in g
            else desk.notices.get(request.args.get("done", "")),
            "has_menu": bool(desk.person and has_a_config and "setup" not in request.args),
        }


def _handle_failures(app: Flask) -> None:
    @app.errorhandler(StillReadingError)
    def still_reading(_: StillReadingError) -> Response:
        return show("reading.html", 503 if request.method == "POST" else 200)

    def failed(error: QedroError | OSError) -> Response:
        return show("failure.html", 503, failure=Refusal.of(error, language()))

    app.register_error_handler(QedroError, failed)
    app.register_error_handler(OSError, failed)

    @app.errorhandler(HTTPException)
    def no_such_page(error: HTTPException) -> Response:
        details, text = "", say("There is no such page. It may have been renamed or removed meanwhile.")
        if isinstance(error, RequestEntityTooLarge):
            g.is_too_large = True
            text = say("That is more than {size} MB. Send fewer files at once.", size=MOST_BYTES_SENT >> 20)
        elif cause := getattr(error, "original_exception", None):
            details = f"{type(cause).__name__}: {cause}"
            text = worded(FOR_AN_ENGINEER)
        return show("failure.html", error.code or 500, failure=Refusal(text, details))

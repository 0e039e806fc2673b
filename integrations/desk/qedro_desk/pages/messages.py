"""Where the nightly run sends its messages: the officer's address, and each owner's."""

from flask import Blueprint, abort, request, url_for
from werkzeug.wrappers import Response

from qedro_core import FieldShown, UsageError, translatable
from qedro_desk import forms, settings
from qedro_desk.desk import snapshot
from qedro_desk.forms import show, submit
from qedro_desk.wording import LANGUAGES, say

pages = Blueprint("messages", __name__)

_NO_ADDRESS = translatable("Give a mail address, such as team@example.org.")
_IS_NEEDED = translatable(
    "The nightly run is set up to send messages, and needs your address. "
    "Your IT department can switch them off."
)


@pages.get("/messages")
def overview() -> Response:
    record = snapshot()
    return show("messages/overview.html", officer=record.officer, owners=record.owners)


@pages.route("/messages/to", methods=["GET", "POST"])
def contact() -> Response:
    """Without an owner, it is the officer's."""
    record, owner = snapshot(), request.args.get("owner")
    now = record.officer if owner is None else record.owners.get(owner) or abort(404)
    fields = [
        FieldShown(
            "address",
            say("Mail address"),
            text="; ".join(now.addresses),
            question=say("Separate several with a semicolon. For Slack or Teams, ask your IT department."),
        ),
        FieldShown("language", say("Language"), text=now.language or ""),
    ]

    def save() -> str:
        forms.refuse_if_stale(fields)
        address, language = forms.sent("text.address"), forms.chosen("text.language", ("", *LANGUAGES))
        written = {key: text for key, text in (("address", address), ("language", language)) if text}
        try:
            settings.change(lambda document: _edit(document, owner, written))
        except UsageError as error:
            # Only the config's own reader knows an address, and its words are for engineers.
            raise (
                error if error.wording or not address else UsageError(_NO_ADDRESS, field="address")
            ) from None
        return url_for(".overview", done=forms.settings_saved())

    return submit(save) or show("messages/contact.html", owner=owner, fields=fields)


def _edit(document: settings.Document, owner: str | None, written: dict[str, str]) -> None:
    section, key = ("notify", "officer") if owner is None else ("owners", owner)
    if not isinstance(document.get(section), dict):
        document[section] = {}
    if written and (owner is not None or "address" in written):
        document[section][key] = written
    else:
        document[section].pop(key, None)
        if owner is None and document[section]:
            raise UsageError(_IS_NEEDED, field="address")
        if not document[section]:
            del document[section]

"""The round: workbooks for the owners, a mail for each, and what comes back."""

from datetime import date, timedelta
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, g, request, url_for
from werkzeug.wrappers import Response

from qedro_core import AnyPath, Message, QedroError, UsageError, in_words, read_workbook, translatable
from qedro_desk import files, forms
from qedro_desk.desk import Notice, name, reviews, snapshot
from qedro_desk.forms import show, submit
from qedro_desk.refusals import Refusal
from qedro_desk.wording import language, say

pages = Blueprint("rounds", __name__)

_USUAL_TIME = timedelta(weeks=3)
_SUBJECT = translatable("Record of processing activities: please check your entries by {due}")
_REQUEST = translatable(
    "The attached workbook lists what our record of processing activities says about your department. "
    "Please answer the questions in the yellow cells, check each entry, and confirm it. Enter your name and "
    "the date on the first sheet, and send the file back to me by {due}."
)
_REMINDER = translatable("I asked you for this on {on}, and have not had it back yet.")
_XLSX = "vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@pages.route("/round", methods=["GET", "POST"])
def overview() -> Response:
    if response := submit(_take_back if forms.sent("form") == "returned" else _ask):
        return response
    record = snapshot()
    return show(
        "rounds/overview.html",
        due=record.as_of + _USUAL_TIME,
        owners={own.owner for own in record.entries.values() if not own.has_ended},
        at_hand={path.name for path in files.files_in(files.QUESTIONS, [".xlsx"])},
    )


def _ask() -> str:
    reviews()
    try:
        due = date.fromisoformat(forms.required("due"))
    except ValueError:
        due = date.min
    if due < snapshot().as_of:
        raise UsageError(translatable("Give a day that has not passed."), field="due")
    return forms.started(say("Write the workbooks"), "ask", url_for(".overview"), due=due.isoformat())


def _take_back() -> str:
    """Each file is taken or refused by itself."""
    folder, taken, refused = reviews(), [], []
    for file in (file for file in request.files.getlist("files") if file.filename):
        given = files.safe_name(file.filename or "")
        try:
            taken.append(_take(file.read(), Path(given), folder))
        except QedroError as error:
            refusal = Refusal.of(error, language())
            refused.append(" ".join(filter(None, (refusal.text, refusal.details))))
    if not (taken or refused):
        raise UsageError(translatable("Choose the workbooks that came back."), field="files")
    if refused:
        g.done_all_the_same = Notice("\n".join(taken)) if taken else None
        raise UsageError(Message("{place}", {"place": "\n".join(refused)}))
    return url_for(".overview", done=forms.done("\n".join(taken)))


def _take(content: bytes, name: Path, folder: AnyPath) -> str:
    book = read_workbook(content, name.name)
    if book.is_untouched:
        what = translatable("{place}: nothing was typed into it. Perhaps it was sent before it was saved.")
        raise UsageError(what.filled(place=name.name))
    alike = files.files_in(folder, files.SPREADSHEETS, len(content))
    if any(path.read_bytes() == content for path in alike):
        return say("{place} had come back already.", place=name.name)
    files.add_file(folder / (name if name.suffix in files.SPREADSHEETS else f"{name}.xlsx"), content)
    return say(
        "The workbook of {owner} is in. What it proposes is in the inbox.",
        owner=book.owner or say("no owner"),
    )


def _mail() -> tuple[Any, list[AnyPath], str, str]:
    """Who was asked, the workbooks, the subject and the text, in the language of the workbooks."""
    record, wanted = snapshot(), request.args.get("owner") or None
    asked = next((own for own in record.asked if own.owner == wanted), None) or abort(404)
    paths = [path for path in files.files_in(files.QUESTIONS, [".xlsx"]) if path.name in asked.files]
    code = read_workbook(files.at(paths[0]).read_bytes(), paths[0].name).language if paths else language()
    is_late = asked.due and asked.due < record.as_of and not asked.has_answered
    due = record.as_of + timedelta(weeks=1) if is_late else asked.due
    sentences = (translatable("Hello,"), _REQUEST, *[_REMINDER] * bool(is_late), translatable("Thank you,"))
    text = "\n\n".join(in_words(own.filled(due=due, on=asked.on), code) for own in sentences)
    return asked, paths, in_words(_SUBJECT.filled(due=due), code), f"{text}\n{name()}"


@pages.get("/round/mail")
def mail() -> Response:
    asked, paths, subject, text = _mail()
    return show("rounds/mail.html", asked=asked, paths=paths, subject=subject, text=text)


@pages.get("/round/mail.eml")
def draft() -> Response:
    asked, paths, subject, text = _mail()
    message = EmailMessage()
    if addresses := snapshot().mail_addresses_of(asked.owner):
        message["To"] = ", ".join(addresses)
    # With this header, Outlook opens it as a draft.
    message["X-Unsent"], message["Subject"] = "1", subject
    message.set_content(text)
    for path in paths:
        message.add_attachment(files.at(path).read_bytes(), "application", _XLSX, filename=path.name)
    headers = {"Content-Disposition": 'attachment; filename="mail.eml"'}
    return Response(message.as_bytes(policy=SMTP), mimetype="message/rfc822", headers=headers)

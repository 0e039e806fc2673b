"""Setting up: her name, her register and its columns, and the demo."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Blueprint, g, request, url_for
from werkzeug.wrappers import Response

import qedro_core as qedro
from qedro_core import UsageError, translatable
from qedro_desk import files, forms, settings
from qedro_desk.desk import desk
from qedro_desk.forms import show, submit
from qedro_desk.pages.paging import here
from qedro_desk.person import Person, remember
from qedro_desk.refusals import Refusal, StaleError
from qedro_desk.wording import LANGUAGES, language, say

pages = Blueprint("start", __name__)

_REVIEWS, _DEMO = Path("returned"), Path("qedro-demo")
_SELDOM_HERS = ("permanent_id", "taken_over", "id")
_OF_PIPELINES = ("job", "includes", "domain", "inputs")
_ENCODINGS = {"utf-8": "UTF-8", "cp1252": "Windows", "mac-roman": "Macintosh", "cp850": "MS-DOS"}


def _next_step() -> str:
    """Once the desk is set up, these pages lead back to the list of settings."""
    if "setup" in request.args:
        return url_for("companies.overview", setup=1)
    return url_for("start.overview", done=forms.settings_saved())


@pages.route("/you", methods=["GET", "POST"])
def you() -> Response:
    def save() -> str:
        if not qedro.is_name(name := " ".join(forms.required("name").split())):
            raise UsageError(translatable("'{text}' is no name.", text=name), field="name")
        code = forms.chosen("language", LANGUAGES)
        desk().person = person = Person(name=name, language=code)
        with suppress(qedro.QedroError):  # She can look things up in a folder that she may only read.
            remember(person, desk().local)
        return url_for("today.today")

    if (wanted := request.values.get("language")) in LANGUAGES:
        g.language = wanted
    return submit(save) or show("start/you.html")


@pages.route("/settings", methods=["GET", "POST"])
def overview() -> Response:
    def save() -> str:
        if forms.sent("form") == "reviews":
            _change(lambda document: None)
        else:
            code = forms.chosen("text.language", LANGUAGES)
            settings.change(lambda document: document.update(language=code))
        return url_for(".overview", done=forms.settings_saved())

    return submit(save) or show(
        "start/overview.html",
        document=settings.current(),
        registers=settings.registers(),
        in_a_store=settings.registers_in_a_store(),
        companies=settings.companies(),
        sources=settings.sources(),
        surveys=settings.listed(settings.current().get("surveys")),
    )


def _change(edit: Any) -> None:
    """It also makes the folder of reviews, if the config names none."""
    is_new, has_reviews = not settings.config_file(), bool(settings.current().get("reviews"))
    if not (has_reviews or files.at(_REVIEWS).exists()):
        qedro.write_file(files.at(files.to_write(_REVIEWS / ".gitkeep")), b"")

    def with_the_rest(document: settings.Document) -> None:
        document.update({"language": language()} if is_new else {})
        edit(document)
        document.update({} if has_reviews else {"reviews": _REVIEWS.name})

    settings.change(with_the_rest)


def _number() -> int:
    """Which of the config's registers a page is about. One past the last stands for a new one."""
    return max(0, min(request.args.get("number", 0, int), len(settings.registers())))


def _edit_register(document: settings.Document, number: int, **members: Any) -> None:
    """A blank member is taken out. The others, and their comments, stay as they are."""
    given = document.get("register")
    every = given if isinstance(given, list) else settings.listed(given)
    every += [{}] * (number == len(every))
    if not isinstance(every[number], dict):
        every[number] = {"path": every[number]}
    for key, value in members.items():
        if isinstance(value, dict) and isinstance(every[number].get(key), dict):
            every[number][key].update(value)
        elif value:
            every[number][key] = value
        else:
            every[number].pop(key, None)
    if every is not given:
        document["register"] = every if every[1:] else every[0]


@pages.route("/start", methods=["GET", "POST"])
def register() -> Response:
    number, registers = _number(), settings.registers()
    now = registers[number]["path"] if registers[number:] else ""
    others = {own["path"] for own in registers} - {now}
    found = [path.name for path in files.files_in(Path(), files.SPREADSHEETS) if path.name not in others]

    def save() -> str:
        if forms.sent("was.register") != now:
            raise StaleError
        way = forms.chosen("form", ("here", "upload", "new"))
        path = (
            Path(forms.chosen("file", found)) if way == "here" else _uploaded() if way == "upload" else _new()
        )
        qedro.register_columns(files.at(path))
        _change(
            lambda document: _edit_register(
                document, number, path=path.name, **({} if path.name == now else {"encoding": ""})
            )
        )
        if way == "new":
            return _next_step()
        return url_for(".columns", number=number, setup=request.args.get("setup"))

    return submit(save) or show("start/register.html", found=found, now=now)


def _uploaded() -> qedro.AnyPath:
    what = translatable("Choose a file from Excel or LibreOffice, or a CSV file.")
    path = files.add_file(*forms.uploaded(files.SPREADSHEETS, what))
    try:
        qedro.register_columns(files.at(path))
    except UsageError:
        files.at(path).unlink()
        raise
    return path


def _new() -> qedro.AnyPath:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book, content = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = say("Register"), "B2"
    sheet.append(qedro.register_headings(language()))
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.coordinate.removesuffix("1")].width = 30
    book.save(content)
    return files.add_file(Path(f"{say('Register')}.xlsx"), content.getvalue())


def columns_of(register: settings.Document) -> Any:
    mapped = register.get("columns")
    return qedro.register_columns(
        files.at(register["path"]),
        columns=mapped if isinstance(mapped, dict) else None,
        encoding=register.get("encoding") or None,
        lang=language(),
    )


@pages.route("/columns", methods=["GET", "POST"])
def columns() -> Response:
    if not (registers := settings.registers()[_number() :]):
        return show("failure.html", 404, failure=Refusal(say("There is no register yet.")))
    read, encoding = columns_of(registers[0]), registers[0].get("encoding", "")
    unused = {*_SELDOM_HERS, *(() if settings.sources() else _OF_PIPELINES)} - {
        own.field for own in read.columns
    }
    choices = {key: label for key, label in read.fields.items() if key not in unused}
    # A heading can be any text, so its place stands for it in the form.
    fields = [
        qedro.FieldShown(str(place), own.heading, text=own.field, example=own.example, choices=choices)
        for place, own in enumerate(read.columns)
    ]
    headings = repr([own.heading for own in read.columns])

    def save() -> str:
        if forms.sent("headings") != headings:
            raise StaleError
        forms.refuse_if_stale(fields)
        edited = forms.edited()
        changes = (
            {"encoding": forms.chosen("text.encoding", ("", *_ENCODINGS))} if "encoding" in edited else {}
        )
        mapped = {
            own.label: forms.chosen(f"text.{own.key}", read.fields) for own in fields if own.key in edited
        }
        if changes or mapped:
            members: dict[str, Any] = changes | ({"columns": mapped} if mapped else {})
            settings.change(lambda document: _edit_register(document, _number(), **members))
        elif read.error:
            raise read.error
        if forms.sent("way") != "again" and not columns_of(settings.registers()[_number()]).error:
            return _next_step()
        return here(done=forms.done(say("Saved. This is how your register is read now.")))

    return submit(save) or show(
        "start/columns.html",
        read=read,
        error=read.error and Refusal.of(read.error, language()),
        fields=fields,
        headings=headings,
        file=registers[0]["path"],
        encoding=encoding,
        encodings={"": say("Detect it"), **_ENCODINGS},
    )


@pages.route("/demo", methods=["GET", "POST"])
def demo() -> Response:
    def go() -> str:
        own = desk()
        if own.folder != own.home:
            own.open(own.home)
        else:
            company = files.to_write(own.local / _DEMO / "company", folder=own.local)
            if not company.is_dir():
                qedro.copy_demo(company.parent)
            own.open(company.resolve())
        return url_for("today.today")

    return submit(go) or show("start/demo.html")

"""The companies that keep the record, and the security measures that cover all their entries."""

import re
from contextlib import suppress
from itertools import count

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug.wrappers import Response

from qedro_core import FieldShown, QedroError, UsageError, is_name, translatable
from qedro_desk import forms, settings
from qedro_desk.desk import deciding, name, snapshot
from qedro_desk.forms import show, submit
from qedro_desk.pages.start import columns_of
from qedro_desk.wording import say

pages = Blueprint("companies", __name__)


@pages.get("/companies")
def overview() -> Response:
    companies, setup = settings.companies(), request.args.get("setup")
    if setup and not companies:
        return redirect(url_for(".company", setup=1), 303)
    known = {str(text).casefold() for key, own in companies.items() for text in (key, own.get("name"))}
    named = [text for text in _named_in_registers() if text.casefold() not in known]
    return show("companies/overview.html", companies=companies, named=named[:20], setup=setup)


def _named_in_registers() -> list[str]:
    names: list[str] = []
    for register in settings.registers():
        with suppress(QedroError):  # Other pages say what is wrong with it.
            names += columns_of(register).controllers
    return list(dict.fromkeys(names))


def _fields(company: settings.Document, has_others: bool) -> list[FieldShown]:
    asked = (
        ("name", say("Name"), say("What is the full name of the organisation?")),
        ("contact", say("Contact"), say("How can the organisation be reached about data protection?")),
        ("address", say("Address"), ""),
        ("dpo", say("Data protection officer"), say("Name and contact, if it has one.")),
        ("representative", say("Representative"), say("Only for an organisation outside the EU.")),
    )
    # A value that the config gives in several languages is left alone.
    fields = [
        FieldShown(key, label, text=text, question=question)
        for key, label, question in asked
        if isinstance(text := company.get(key, ""), str)
    ]
    if has_others:
        is_default = "true" * (str(company.get("default")).lower() in ("true", "yes"))
        label = say("Do entries that name no company belong to this one?")
        fields.append(
            FieldShown("default", label, text=is_default, choices={"": say("no"), "true": say("yes")})
        )
    return fields


@pages.route("/company", methods=["GET", "POST"])
def company() -> Response:
    """Without an id, it is a new one."""
    companies, key = settings.companies(), request.args.get("id")
    if key is not None and key not in companies:
        abort(404)
    fields = _fields({} if key is None else companies[key], has_others=bool(companies.keys() - {key}))

    def save() -> str:
        forms.refuse_if_stale(fields)
        if forms.sent("form") == "remove" and key:
            settings.change(lambda document: document["controllers"].pop(key))
        else:
            edited = {
                own.key: " ".join(text.split())
                for own in fields
                if (text := forms.edited().get(own.key)) is not None
            }
            if key is None or "name" in edited:
                _check_name(forms.required("name"), [own for other, own in companies.items() if other != key])
            settings.change(lambda document: _edit(document, key, edited))
        return url_for(".overview", setup=request.args.get("setup"), done=forms.settings_saved())

    suggested = request.args.get("name") or next(iter([] if companies else _named_in_registers()), "")
    return submit(save) or show(
        "companies/company.html",
        fields=fields,
        key=key,
        suggested=suggested,
        can_be_removed=key and len(companies) > 1,
    )


def _check_name(text: str, others: list[settings.Document]) -> None:
    if not is_name(text):
        raise UsageError(translatable("'{text}' is no name.", text=text), field="name")
    if any(str(own.get("name")).casefold() == text.casefold() for own in others):
        raise UsageError(translatable("There is a company of this name already."), field="name")


def _edit(document: settings.Document, key: str | None, edited: dict[str, str]) -> None:
    if key is None and (document.get("controller") or document.get("controllers")):
        key = _add(document, edited["name"])
    holder, place = (document["controllers"], key) if key else (document, "controller")
    if not isinstance(holder.get(place), dict):
        holder[place] = {"name": holder[place]} if holder.get(place) else {}
    for other in holder.values() if key and edited.get("default") else ():
        if isinstance(other, dict):
            other.pop("default", None)
    for member, text in edited.items():
        if text:
            holder[place][member] = True if member == "default" else text
        else:
            holder[place].pop(member, None)


def _add(document: settings.Document, name: str) -> str:
    """Gives the new one's id. Until now, every entry was the only company's, and so it stays."""
    if not document.get("controllers"):
        first = document.pop("controller")
        first = first if isinstance(first, dict) else {"name": first}
        document["controllers"] = {_id_for(first.get("name") or "", {}): first}
    listed = document["controllers"]
    if len(listed) == 1 and isinstance(only := next(iter(listed.values())), dict):
        only.setdefault("default", True)
    listed[key := _id_for(name, listed)] = {}
    return key


def _id_for(name: object, taken: settings.Document) -> str:
    stem = (
        re.sub(r"[\W_]+", "-", name.casefold() if isinstance(name, str) else "")[:40].strip("-") or "company"
    )
    ids = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(own for own in ids if own not in taken)


@pages.route("/measures", methods=["GET", "POST"])
def measures() -> Response:
    key = request.args.get("id", "")

    def field() -> FieldShown:
        found = next((own for own in snapshot().companies if own.id == key), None) or abort(404)
        return FieldShown(
            "measures",
            say("General security measures"),
            text="\n".join(found.measures),
            is_a_list=True,
            question=say("Name what protects all processing of this company, such as your security concept."),
        )

    def save() -> str:
        forms.refuse_if_stale([field()])
        if forms.sent("form") == "approve":
            written = [deciding().approve(by=name(), general_measures=True, controller=key or None)]
            return url_for(".measures", id=key, done=forms.done(say("Approved."), written))
        text = forms.required("measures")
        paths = deciding().decide(by=name(), general_measures=text, controller=key or None).paths
        return url_for(".measures", id=key, done=forms.done(say("Saved."), paths))

    return submit(save) or show(
        "companies/measures.html",
        field=field(),
        company=next(own for own in snapshot().companies if own.id == key),
    )

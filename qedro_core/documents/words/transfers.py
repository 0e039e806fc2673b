"""Reads a transfer to a third country, and the safeguard that it names."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from qedro_core.documents.words.answers import says_none, says_yes
from qedro_core.documents.words.countries import countries_in, country_of, has_adequacy_decision, is_in_eea
from qedro_core.documents.words.lists import LEGAL_FORM, items, letters_only, plain
from qedro_core.documents.words.places import PlaceWord, place_words

_LETTERS = {"country": "C", "and": "&", "yes": ""}
# C is a third country and S a safeguard. Countries share a safeguard only if "and" joins the last of them.
_COUNTRIES, _SAFEGUARDS = "(?:C+&)?C", "S(?:&?S)*"
_WITH_SAFEGUARDS = f"{_COUNTRIES}{_SAFEGUARDS}"
_TRANSFER = re.compile(f"&*(?:(?:{_WITH_SAFEGUARDS}&*)*[C&]*|{_SAFEGUARDS}(?:{_COUNTRIES})?)&*")

Fault = Literal[
    "not-understood", "no-country", "missing", "void", "no-adequacy-decision", "framework-not-named"
]


def third_countries_in(text: str) -> list[str]:
    return [code for code in countries_in(text) if not is_in_eea(code)]


def split_transfers(text: str) -> list[str]:
    """One cell may list several. A piece that names no country belongs to the one before it."""
    transfers: list[str] = []
    for piece in (piece for item in items(text) for piece in _at_commas(item)):
        if transfers and not (countries_in(piece) and countries_in(transfers[-1])):
            transfers[-1] += f"; {piece}"
        else:
            transfers.append(piece)
    return transfers


def _at_commas(text: str) -> list[str]:
    """A comma ends a transfer only after the bracket with its safeguard, and only between known ones."""
    pieces = re.split(r"(?<=\)), ", text)
    return pieces if all(place_words(piece) and countries_in(piece) for piece in pieces) else [text]


def comparable_transfers(texts: Iterable[str]) -> set[str]:
    """Each country, and each thing that is said of it, in one spelling."""
    found = set()
    for text in texts:
        countries: list[str] = []
        follows_a_country = False
        for piece in filter(None, map(str.strip, re.split(r"[,;:()\n]", text))):
            if country := country_of(piece):
                countries = [*countries, country] if follows_a_country else [country]
                found.add(country)
            else:
                countries = list(countries_in(piece)) or countries
                kinds = ("standard_clauses", "corporate_rules", "data_privacy_framework")
                named = (kind for kind in kinds if place_words(piece) == (PlaceWord(kind),))
                said = next(named, plain(piece))
                found.update(f"{country}: {said}" for country in countries or [""])
            follows_a_country = bool(country)
    return found


def fault_of(transfer: Mapping[str, str], recipients: Iterable[str] = ()) -> Fault | None:
    """What a transfer still lacks. Its `country` may be all that a person wrote in a cell.

    That may begin with the name of one of the entry's `recipients`.
    """
    place, safeguard = transfer["country"], transfer.get("safeguard", "")
    if says_yes(place):
        return "no-country"
    for name in (name for text in recipients for name in _names_in(text)):
        place = re.sub(rf"(?i)^{re.escape(name)}(?: {LEGAL_FORM})?(?!\w)", "", place)
    by_country, added = _safeguards_in(place), _safeguards_in("" if says_none(safeguard) else safeguard)
    parts = place_words(place) or ()
    if by_country is None or added is None or not any(part.code for part in parts) or says_yes(safeguard):
        return "not-understood"
    if (not by_country and PlaceWord("yes") in parts) or (says_none(safeguard) and any(by_country.values())):
        return "not-understood"
    # Lines in two cells may be meant side by side, and then some country has no safeguard.
    if "" in added and len(items(safeguard)) < sum(map(bool, map(countries_in, items(place)))):
        return "not-understood"
    faults = {
        _fault(code, by_country.get(code, set()) | added.get(code, set()) | added.get("", set()))
        for code in {*by_country, *added} - {""}
    } or {None}
    # What holds for only some of its countries cannot be said of the whole text.
    return faults.pop() if len(faults) == 1 else "not-understood"


def _safeguards_in(text: str) -> dict[str, set[str]] | None:
    """By third country, or under "" where the text names none. None if it is not understood."""
    if (parts := place_words(text)) is None:
        return None
    parts = tuple(part for part in parts if not (part.kind == "yes" or is_in_eea(part.code)))
    letters = "".join(_LETTERS.get(part.kind, "S") for part in parts)
    if not _TRANSFER.fullmatch(letters):
        return None
    found: dict[str, set[str]] = {}
    for group in re.finditer(f"{_WITH_SAFEGUARDS}|{_SAFEGUARDS}[C&]*|C", letters):
        own = parts[group.start() : group.end()]
        for code in [part.code for part in own if part.code] or [""]:
            found.setdefault(code, set()).update(part.kind for part in own if part.kind not in _LETTERS)
    return found


def _fault(country: str, kinds: set[str]) -> Fault | None:
    """Where one safeguard holds and another does not, it is not clear which the transfer rests on."""
    if "data_privacy_framework" in kinds:
        kinds = kinds - {"adequacy"}
    of_adequacy: Fault = "framework-not-named" if country == "US" else "no-adequacy-decision"
    faults: dict[str, Fault | None] = {
        "void": "void",
        "no_safeguard": "missing",
        "adequacy": None if has_adequacy_decision(country) else of_adequacy,
        "data_privacy_framework": None if country == "US" else "no-adequacy-decision",
    }
    found = {faults.get(kind) for kind in kinds} or {"missing"}
    return found.pop() if len(found) == 1 else "not-understood"


def _names_in(recipients: str) -> list[str]:
    """Each without its kind of company, and without a remark in brackets."""
    names = (re.sub(rf"\(.*|(?i: {LEGAL_FORM}\s*(?:\(.*)?$)", "", name) for name in recipients.split(","))
    return [name for name in map(str.strip, names) if name and not countries_in(name)]


def may_be_to(parts: Mapping[str, str], names: Iterable[str]) -> bool:
    """Whether a transfer names no recipient, or the one that has these names."""
    return "recipient" not in parts or any(names_recipient(parts, name) for name in names)


def names_recipient(transfer: Mapping[str, str], name: str) -> bool:
    """Whether the transfer names this recipient, alone or in a list. A remark in brackets may be left out."""
    named = transfer.get("recipient", "")
    listed = [named, *re.split(r"[,;/]| (?:and|und|et) ", named)]
    spellings = {letters_only(name), letters_only(name.partition("(")[0])} - {""}
    return named == name or not spellings.isdisjoint(map(letters_only, listed))

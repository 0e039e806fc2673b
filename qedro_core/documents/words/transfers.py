"""Reads a transfer to a third country, and the safeguard that it names."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from qedro_core.documents.words.answers import is_denied, says_none, says_yes
from qedro_core.documents.words.countries import countries_in, country_of, has_adequacy_decision, is_in_eea
from qedro_core.documents.words.lists import as_words, letters_only, plain

# Not inside brackets. A comma ends a transfer only after the bracket that holds its safeguard.
_BETWEEN_TRANSFERS = re.compile(r"\n|(?:;|(?<=\)),)(?![^()]{0,200}\))")
_FOR_ANY_COUNTRY = ("standard_clauses", "corporate_rules", "other")

Fault = Literal["no-country", "missing", "void", "no-adequacy-decision", "framework-not-named"]


def third_countries_in(text: str) -> list[str]:
    return [code for code in countries_in(text) if not is_in_eea(code)]


def says_no_transfer(text: str) -> bool:
    """The text "Keiner (EU)" says so, and "Nein, nur USA" does not."""
    return says_none(text) and not third_countries_in(re.sub(r"^\W*\w+", "", text))


def split_transfers(text: str) -> list[str]:
    """One cell may list several. A piece that names no country belongs to the one before it."""
    transfers: list[str] = []
    for piece in filter(None, map(str.strip, _BETWEEN_TRANSFERS.split(text))):
        if transfers and not (countries_in(piece) and countries_in(transfers[-1])):
            transfers[-1] += f"; {piece}"
        else:
            transfers.append(piece)
    return transfers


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
                named = (kind for kind in kinds if as_words("safeguards", kind).fullmatch(plain(piece)))
                said = next(named, plain(piece))
                found.update(f"{country}: {said}" for country in countries or [""])
            follows_a_country = bool(country)
    return found


def fault_of(transfer: Mapping[str, str]) -> Fault | None:
    """What a transfer still lacks.

    It has a `country`, which may also be all that a person wrote in a cell.
    """
    place, safeguard = transfer["country"], transfer.get("safeguard")
    countries, outside = countries_in(place), third_countries_in(place)
    if says_yes(place):
        return "no-country"
    if (
        countries
        and not outside
        and not re.search(r"\b(?:outside|non|ausserhalb|nicht|hors)\b", plain(place))
    ):
        return None
    written = safeguard or place
    if says_none(written) or says_yes(written) or written.rstrip(") ").endswith("?"):
        return "missing"
    text = _without_what_is_denied(written)

    def names(kind: str) -> bool:
        return bool(as_words("safeguards", kind).search(plain(text)))

    if names("old_clauses"):
        return "void"
    if any(map(names, _FOR_ANY_COUNTRY)):
        return None
    if names("data_privacy_framework") or names("adequacy"):
        uncovered = [code for code in outside if not (has_adequacy_decision(code) and names("adequacy"))]
        if not outside or set(uncovered) - {"US"}:
            return "no-adequacy-decision"
        return None if not uncovered or names("data_privacy_framework") else "framework-not-named"
    if names("void"):
        return "void"
    return "missing"


def _without_what_is_denied(text: str) -> str:
    """A denial holds for its own clause. If that names nothing else, it also holds for the one before."""
    kept: list[str] = []
    for clause in filter(None, map(str.strip, re.split(r"[;,:()\u2013\u2014]| - ", text))):
        if not is_denied(clause):
            kept.append(clause)
        elif kept and not _names_something_else(clause):
            kept.pop()
    return " ".join(kept)


def _names_something_else(clause: str) -> bool:
    kinds = (*_FOR_ANY_COUNTRY, "adequacy", "data_privacy_framework", "void")
    return bool(as_words("safeguards", "remarks").search(plain(clause))) or any(
        as_words("safeguards", kind).search(plain(clause)) for kind in kinds
    )


def names_recipient(transfer: Mapping[str, str], name: str) -> bool:
    """Whether the transfer names this recipient, alone or in a list. A remark in brackets may be left out."""
    named = transfer.get("recipient", "")
    listed = [named, *re.split(r"[,;/]| (?:and|und|et) ", named)]
    spellings = {letters_only(name), letters_only(name.partition("(")[0])} - {""}
    return named == name or not spellings.isdisjoint(map(letters_only, listed))

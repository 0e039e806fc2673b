"""Finds reasons to ask about a person's text. Such a reason settles nothing."""

import re
from functools import lru_cache

from qedro_core.documents.words.answers import (
    has_placeholder,
    is_blank,
    points_elsewhere,
    says_none,
    says_yes,
)
from qedro_core.documents.words.countries import countries_in, countries_named_in, is_in_eea
from qedro_core.documents.words.lists import LEGAL_FORM, any_of, as_words, clauses, listed, plain, spaced

LINK = re.compile(r"(?<!\S)\S*(?:://|\\|\.(?:pdf|docx?|xlsx?|odt)\b)\S*")
# What these fields say has to hold today. Elsewhere a denial or a plan may well be the subject.
_MORE_REASONS = {
    "retention": ("for_ever", "denial", "plan"),
    "legal_basis": ("denial", "not_given", "plan"),
    "security_measures": ("denial", "exception", "plan", "for_ever"),
    "dpia": ("denial", "plan", "template"),
}


def says_nothing(text: str) -> bool:
    """Whether the whole text is a placeholder, a ditto, or a bare yes, no or number."""
    is_bare = says_yes(text) or says_none(text) or re.fullmatch(r"[\d\W]+", text)
    lists = (as_words("doubts", "ditto"), as_words("none", "ambiguous"))
    return bool(is_blank(text) or is_bare or any(own.fullmatch(plain(text).rstrip(".")) for own in lists))


@lru_cache(maxsize=1 << 14)
def reason_to_ask(key: str, text: str) -> str | None:
    """The words that make the text doubtful as a value of the field `key`, which may be all of it."""
    if says_nothing(text) or has_placeholder(text) or text.endswith(":"):
        return text
    if "?" in LINK.sub(" ", text):
        return "?"
    for clause in clauses(text):
        if points_elsewhere(clause) or (is_blank(clause) and re.search(r"\w\w", clause)):
            return clause
    words = plain(text)
    # Blanked out, so that the other words keep their places.
    rest = as_words("doubts", "harmless").sub(lambda found: re.sub(r"\S", "_", found[0]), words)
    searches = (
        re.search(rf"(?:^|(?<=; )){any_of('doubts', 'pointer')}(?![\w-])", words),
        *(as_words("doubts", kind).search(words) for kind in ("undecided", "ditto")),
        *(as_words("doubts", kind).search(rest) for kind in _MORE_REASONS.get(key, ())),
    )
    if not (found := next(filter(None, searches), None)):
        return None
    first, last = (words.count(" ", 0, place) for place in found.span())
    return " ".join(text.split()[first : last + 1]).strip(",;:().") or text


def without_what_is_denied(text: str) -> str:
    """In plain letters, and without what follows a denial or an exception, as in "Kunden (keine Kinder)"."""
    denial = f"{any_of('doubts', 'denial')}|{any_of('doubts', 'exception')}"
    return re.sub(rf"\b(?:{denial})\b[^,;()]*", " ", spaced(text))


@lru_cache(maxsize=1 << 14)
def hints_at_a_third_country(text: str) -> bool:
    """Unless it stands beside a company, a code such as AO, BR or TLS is seldom a country."""
    is_a_company = re.search(rf"(?i)\w {LEGAL_FORM}(?!\w)", text)
    codes = countries_in(text) if is_a_company else countries_named_in(text)
    return not all(map(is_in_eea, codes)) or bool(
        as_words("doubts", "abroad").search(without_what_is_denied(text))
    )


def hints_of_sensitive_data(text: str) -> tuple[str, ...]:
    """The categories that the text may point to. `any` stands for one under Art. 9 that it does not name."""
    words = plain(text).replace("_", " ")
    return tuple(category for category in listed("hints") if re.search(any_of("hints", category), words))

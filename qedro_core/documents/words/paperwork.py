"""Tells whether a person's text says that a document exists, such as a contract or an impact assessment."""

import re
from datetime import date
from functools import lru_cache

from qedro_core.documents.words.answers import says_none
from qedro_core.documents.words.dates import without_dates
from qedro_core.documents.words.doubts import LINK, reason_to_ask
from qedro_core.documents.words.lists import any_of, as_words, clauses, consists_of, plain

# Such as DS-2025/04. Q3 is a quarter, and so may be a plan.
_NUMBER = re.compile(r"\b(?!Q\d)[A-Z]{1,5}[-_/]?\d[\d./-]*")


@lru_cache(maxsize=1 << 12)
def says_it_exists(text: str, today: date, party: str = "") -> bool | None:
    """True if the whole text says that it is finished, or only names, dates or links it.

    None if it is not understood. A day after `today` is a plan. It is about the contract with the `party`,
    or else about an impact assessment.
    """
    if says_none(text) or consists_of(text, any_of("paperwork", "not_needed")) or gives_a_reason(text, today):
        return False
    words, links = plain(_NUMBER.sub(" ", LINK.sub(" ", text))), LINK.findall(text)
    words = re.sub(any_of("paperwork", "next_review"), "", words)
    if not (is_finished := as_words("paperwork", "finished").search(words)):
        # Then only the link's path can say what it is, and that may as well be "unsigned".
        words += " " + plain(
            re.sub(r"\S*://[^/\s]*|\.(?:pdf|docx?|xlsx?|odt)\b|[_/\\]", " ", " ".join(links))
        )
    words, days = without_dates(words.replace(plain(party), " ") if party else words)
    paper = "contract" if party else "assessment"
    known = [any_of("paperwork", kind) for kind in ("finished", paper, "around_it", "filler")]
    years = re.findall(r"\b2\d{3}\b", words)
    is_named = as_words("paperwork", paper).search(plain(text).replace("_", " ")) or (
        (is_finished or days) and not as_words("paperwork", "around_it").search(words)
    )
    # With two dates it may have run out. "DSFA" with only this year may be a plan.
    is_past = (
        len(days) + len(years) < 2
        and all(day <= today for day in days)
        and all(int(year) < today.year + bool(is_finished or party) for year in years)
    )
    parts = (re.sub(r"[\W_]+", " ", own) for own in (*links, *_NUMBER.findall(text)))
    is_in_doubt = any(reason_to_ask("dpia", own) for own in parts)
    return True if is_named and is_past and consists_of(words, *known) and not is_in_doubt else None


def opens_with_not_needed(text: str) -> bool:
    first = "".join(clauses(text)[:1])
    return says_none(first) or bool(as_words("paperwork", "not_needed").match(plain(first)))


def gives_a_reason(text: str, today: date) -> bool:
    """Whether the whole text says that no impact assessment is needed, and names the screening for that."""
    words, days = without_dates(plain(_NUMBER.sub(" ", text)))
    known = (
        *(any_of("paperwork", kind) for kind in ("not_needed", "filler")),
        *(any_of("dpia", kind) for kind in ("reasons", "before_a_reason")),
    )
    return (
        opens_with_not_needed(text)
        and bool(as_words("dpia", "reasons").search(words))
        and consists_of(re.sub(r"^(?:no|nein|non)(?=[,.;:]| [(-])", "", words), *known)
        and all(day <= today for day in days)
    )

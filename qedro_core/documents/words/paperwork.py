"""Tells whether a person's text says that a document exists, such as a contract or an impact assessment."""

import re
from functools import lru_cache

from qedro_core.documents.words.answers import is_denied, is_placeholder, says_none
from qedro_core.documents.words.lists import any_of, as_words, plain

_CLAUSE_END = re.compile(r"[;,()\u2013\u2014]|\. | - | (?:and|but|und|aber|et|mais) ")
_LINK = re.compile(r"\S*(?:://|\\|\.(?:pdf|docx?|xlsx?|odt)\b)\S*")
_CODE = re.compile(r"[\w./-]*\d[\w./-]*")


@lru_cache(maxsize=1 << 12)
def says_it_exists(text: str, party: str = "") -> bool:
    """Whether the text says that the document is finished, or only names, dates or links it.

    There are more ways to say "not yet" than any list could hold, so words that are not understood
    count as no. The name of the other `party` is understood.
    """
    words = re.sub(r"\bno\. ?(?=\d)", "nr ", plain(text))
    if "?" in _LINK.sub(" ", words) or is_placeholder(text):
        return False
    if party:
        words = re.sub(rf"(?<!\w){re.escape(plain(party))}(?!\w)", " ", words)
    first, *later = (clause.strip() for clause in _CLAUSE_END.split(words))
    # "Review planned" after "completed" does not take the assessment back.
    clauses = [first, *(clause for clause in later if not re.match(_other_matter(), clause))]
    if as_words("paperwork", "finished").search(" ".join(clauses)):
        return not any(map(_is_unfinished, clauses))
    if any(map(_is_unfinished, (first, *later))):
        return False
    return _only_refers_to_it(" ".join((first, *later)))


def _other_matter() -> str:
    return rf"(?:{any_of('paperwork', 'lead_ins')}[ '])*{any_of('paperwork', 'other_matters')}\b"


def _is_unfinished(clause: str) -> bool:
    words = clause.replace("_", " ")
    return says_none(words) or is_denied(words) or bool(as_words("paperwork", "unfinished").search(words))


def _only_refers_to_it(words: str) -> bool:
    rest, links = _LINK.subn(" ", words)
    # A year alone may as well be a plan.
    codes = [code for code in _CODE.findall(rest) if not re.fullmatch(r"20\d\d\.?", code)]
    rest, names = as_words("paperwork", "names").subn(" ", _CODE.sub(" ", rest))
    rest, agreed = as_words("answers", "yes").subn(" ", rest)
    rest, months = as_words("paperwork", "months").subn(" ", rest)
    rest = as_words("paperwork", "fillers").sub(" ", rest)
    return bool(links or codes or names or agreed or months) and not re.search(r"\w\w", rest)

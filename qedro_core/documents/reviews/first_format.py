"""Holds today's values against those in the workbooks and approvals of 0.2.0, which have the format 1.

That release cut lists at every comma, left out a text with a placeholder in it, and took most texts that
begin with a denial for "none". What was approved or answered then stands while the words are the same.
"""

import re
from collections.abc import Iterable

from qedro_core.documents.same_values import identity
from qedro_core.documents.values import LIST_COMMA
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import has_placeholder, is_answer, opens_with_a_denial, says_none
from qedro_core.documents.words.lists import items, plain
from qedro_core.documents.words.periods import split_retention
from qedro_core.documents.words.transfers import third_countries_in
from qedro_core.model.fields import field_for
from qedro_core.model.values import NONE, Value

FIRST_FORMAT = 1
# After one of these, 0.2.0 did not take a denial for "none".
_EXCEPTION = re.compile(
    r"\b(?:except|apart|but|other than|besides|unless|ausser|aber|jedoch|ausgenommen|ausnahme|bis auf"
    r"|sauf|mais|hormis|exception|a part)\b"
)


def pieces_in_0_2(key: str, texts: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    """What these texts of one field come to, in one spelling, however either release has cut them."""
    found = {identity(key, Value(piece), vocabulary) for text in texts for piece in _pieces(key, text)}
    return found - {NONE} or found


def _pieces(key: str, text: str) -> list[str]:
    form = field_for(key).form
    if says_none(text, key) and form not in ("claim", "purpose", "periods"):
        return [NONE]
    if form in ("claim", "purpose", "text"):
        return items(text) if is_answer(text) or (form == "text" and not has_placeholder(text)) else []
    if form == "periods":
        text = re.sub(r"(?i)working |business |(?:werk|arbeits)(?=tag)|(?<=:);", "", text)
        return [] if has_placeholder(text) else [own for item in items(text) for own in split_retention(item)]
    if form == "transfers":
        return _transfers(text)
    pieces = [own for item in items(text) for own in (LIST_COMMA.split(item) if form == "terms" else [item])]
    kept = (NONE if _was_none(own) else own for own in pieces if not has_placeholder(own))
    # A line that ended in a colon was a value of its own.
    return [own for piece in kept for own in map(str.strip, piece.split(":")) if own]


def _transfers(text: str) -> list[str]:
    if _was_none(text) and not third_countries_in(re.sub(r"^\W*\w+", "", text)):
        return [NONE]
    places, colon, safeguard = text.rpartition(": ") if ": " in text else (text, "", "")
    ending = "" if has_placeholder(safeguard) else colon + "; ".join(items(safeguard))
    pieces = (own.strip() for item in items(places) for own in re.split(r"(?<=\)),", item))
    return [] if has_placeholder(places) else [own + ending for own in pieces]


def _was_none(text: str) -> bool:
    return opens_with_a_denial(text) and not _EXCEPTION.search(plain(text))

"""Decides whether two lists hold the same text, however that was split into values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

Words = tuple[str, ...]

# A number, a word, or a sign such as "<" or "?". What is left out only ever stands between values.
_WORD = re.compile(r"""\d+(?:[.,]\d+)+|\w+(?:[-.']\w+)*|[^\s,;:.()\[\]/|*\u2022\u00b7\u2013\u2014"'-]""")
_BETWEEN_ITEMS = re.compile(r"[;\n]|,(?!\d)")


def comparable_words(text: str) -> Words:
    return tuple(_WORD.findall(normalize("NFC", text).casefold()))


def items_in(text: str) -> list[str]:
    """The text, cut wherever a release might take it for a list."""
    return list(filter(None, map(str.strip, _BETWEEN_ITEMS.split(text))))


def unmatched(first: Sequence[str], second: Sequence[str]) -> tuple[set[str], set[str]]:
    """The values of each list that the other does not have, whole or in pieces.

    The values may come in any order. The words inside one may not, since "USA: SCC; India: none" is not
    "USA: none; India: SCC".
    """
    words = {text: comparable_words(text) for text in (*first, *second)}
    matched: set[Words] = {()}
    for wholes, pieces in ((first, second), (second, first)):
        by_first_word: dict[str, set[Words]] = defaultdict(set)
        for piece in filter(None, (words[text] for text in pieces)):
            by_first_word[piece[0]].add(piece)
        for whole in (words[text] for text in wholes):
            if used := _pieces_of(whole, by_first_word):
                matched |= {whole, *used}
    left, right = ([text for text in own if words[text] not in matched] for own in (first, second))
    # The whole, or what is left of it, may be one list that each side cut at other separators.
    if _items(first) == _items(second) or _items(left) == _items(right):
        return set(), set()
    return set(left), set(right)


def _items(texts: Iterable[str]) -> list[Words]:
    return [words for text in texts for item in items_in(text) if (words := comparable_words(item))]


def _pieces_of(whole: Words, by_first_word: dict[str, set[Words]]) -> set[Words]:
    """The pieces from which the whole can be put together. Empty if it cannot."""
    starting_at: dict[int, list[Words]] = {len(whole): []}
    for start in reversed(range(len(whole))):
        fitting = [
            piece
            for piece in by_first_word.get(whole[start], ())
            if start + len(piece) in starting_at and whole[start : start + len(piece)] == piece
        ]
        if fitting:
            starting_at[start] = fitting
    used, reached = set(), {0}
    for start in sorted(starting_at):
        if start in reached:
            used.update(starting_at[start])
            reached.update(start + len(piece) for piece in starting_at[start])
    return used

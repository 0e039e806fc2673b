"""Tells whether the officer had an answer in mind when she edited its cell."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from qedro_core.documents.words.answers import has_placeholder
from qedro_core.documents.words.lists import plain
from qedro_core.model.values import Values

_LIKENESS_OF_A_MENDED_SPELLING = 0.9
_LONGEST_SMALL_WORD = 3


def takes_up(now: Values, before: Values, answer: Values) -> bool:
    """Nothing says which came first. So the cell must have half the new words of each item."""
    if any(has_placeholder(value.text) for value in now) or _is_only_respelt(before, now):
        return False
    if parts := {value.about for value in answer if value.about and value not in before}:
        return parts <= {value.about for value in now} or not any(value.about for value in now)
    brought = [own for value in answer if (own := _telling(_words([value]) - _words(before)))]
    if not brought:
        return not _words(before) <= _words(now)
    return all(2 * len(own & _words(now)) >= len(own) for own in brought)


def _telling(words: set[str]) -> set[str]:
    """Any two texts may share a word such as "in" or "und"."""
    return {word for word in words if len(word) > _LONGEST_SMALL_WORD or word.isdigit()} or words


def _is_only_respelt(before: Values, now: Values) -> bool:
    old, new = (plain(" ".join(map(str, values))) for values in (before, now))
    has_same_numbers = re.findall(r"\d+", old) == re.findall(r"\d+", new)
    is_as_long = len(_words(before)) == len(_words(now))
    return (
        has_same_numbers
        and is_as_long
        and SequenceMatcher(a=old, b=new).ratio() >= _LIKENESS_OF_A_MENDED_SPELLING
    )


def _words(texts: Iterable[object]) -> set[str]:
    return set(re.findall(r"\w+", plain(" ".join(map(str, texts)))))

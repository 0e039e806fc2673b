"""Estimates how wide text is, in units of the type's size, to share a page among columns."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import sqrt
from statistics import fmean

_USUAL_LETTER, _WIDEST_LETTER = 0.56, 1.05
_LONGEST_WORD_KEPT_WHOLE = 11.0
_LONGEST_CELL = 400
_HAS_SYLLABLES = re.compile(r"\W?[A-Za-zÀ-ÿ][a-zß-ÿ]+\W{0,2}").fullmatch


@lru_cache(maxsize=1 << 14)
def _width(word: str) -> float:
    """A little more than the bold face needs."""

    def of_letter(letter: str) -> float:
        if letter in "iljtfr.,:;!|()[]/'-":
            return 0.4
        if letter in "mwMW@%\u2014\u2026" or ord(letter) > 0x2E7F:
            return _WIDEST_LETTER
        return 0.76 if letter.isupper() or ord(letter) > 0x24F else _USUAL_LETTER

    return sum(map(of_letter, word))


def _words(text: str) -> list[str]:
    """A space that must not break is a part of its word."""
    return re.findall(r"[^ \n]+", text)


def fits(text: str, width: float) -> bool:
    return all(len(word) * _WIDEST_LETTER <= width or _width(word) <= width for word in _words(text))


def pieces_that_fit(text: str, width: float) -> Iterator[tuple[str, bool]]:
    """The text, cut around each word that is too wide, with whether a piece is to be hyphenated.

    A name or a code has no syllables. It is cut after its signs, and wherever the width is used up.
    """
    for word in re.split(r"(?<=[ \n])|(?=[ \n])", text):
        for part in [word] if _width(word) <= width else re.findall(r"[^-_./]*[-_./]|[^-_./]+", word):
            if _width(part) <= width:
                yield part, False
            elif _HAS_SYLLABLES(part) and not re.search(r"[^aeiouyäöüéèà]{6}", part):
                yield part, True
            else:
                step = max(1, int(width / max(map(_width, part))))
                yield from ((part[start : start + step], False) for start in range(0, len(part), step))


def lines_needed(text: str, width: float) -> int:
    return sum(int(len(line) * _USUAL_LETTER / width) + 1 for line in text.split("\n"))


def usual_length(column: Sequence[str]) -> float:
    """In letters, of its cells, of which the long ones count more. The first text is the heading."""
    return sqrt(fmean(min(len(text), _LONGEST_CELL) ** 2 for text in column[1:] or column))


def column_widths(
    columns: Sequence[Sequence[str]], room: float, longest_word: float = _LONGEST_WORD_KEPT_WHOLE
) -> list[float]:
    """Each first gets what its words need, and the rest goes to those with the longest texts."""

    def least_of(column: Sequence[str]) -> tuple[float, ...]:
        """For all its words, and for most."""
        heading, *cells = (max(map(_width, _words(text)), default=1.0) for text in column)
        usual = sorted(cells)[len(cells) * 9 // 10] if cells else 0
        return tuple(min(max(heading, own), longest_word) for own in (max(cells, default=0), usual))

    for_all, for_most = zip(*map(least_of, columns), strict=True)
    least = for_all if sum(for_all) <= room else for_most
    if (left := room - sum(least)) < 0:
        return [width * room / sum(least) for width in least]
    wanted = [max(0.5, usual_length(own) / 2 - width) for own, width in zip(columns, least, strict=True)]
    return [width + left * more / sum(wanted) for width, more in zip(least, wanted, strict=True)]

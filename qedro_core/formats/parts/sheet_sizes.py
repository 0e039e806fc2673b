"""Column widths and row heights. A written sheet does not size itself, and must print legibly."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from qedro_core.formats.parts.cells import GridColumn

# All in characters. Any wider, and an A4 page shrinks the print below 7 points.
_PAGE_WIDTH, _LEAST_PAGE_WIDTH = 205, 130
_LONGEST_WORD, _LONGEST_FIRST_WORD, _LONGEST_TEXT, _UNPRINTED, _TIME = 17, 28, 120, 60, 16
_ROWS_SAMPLED = 2000
_LINE_HEIGHT, _MOST_HEIGHT = 12.8, 409

UNITS_PER_CHARACTER = 0.92
"""Excel measures in digits of its 11-point default font."""

_words = re.compile(r"[^\s-]*-|[^\s-]+ ?| ").findall


def sheet_widths(columns: Sequence[GridColumn], headings: Sequence[str]) -> list[float]:
    """Each column gets its longest word, and what is left of the page goes to the longest texts."""
    least, wanted = [], []
    for grid_column, heading in zip(columns, headings, strict=True):
        sample = grid_column.values[:_ROWS_SAMPLED]
        texts = {line for value in sample if isinstance(value, str) for line in value.split("\n")}
        word = max((len(word.rstrip()) for text in texts for word in _words(text)), default=0)
        word = min(word, _LONGEST_FIRST_WORD if grid_column is columns[0] else _LONGEST_WORD)
        time = _TIME * any(isinstance(value, datetime) for value in sample)
        least.append(max(word, time, *map(len, heading.split())) + 2)
        wanted.append(max(least[-1], min(max(map(len, texts), default=0) + 2, _LONGEST_TEXT)))
    printed = [index for index, grid_column in enumerate(columns) if not grid_column.column.annexed]
    if not printed:
        return [_LEAST_PAGE_WIDTH]
    room = max(0, _PAGE_WIDTH - sum(least[index] for index in printed))
    share = min(1.0, room / (sum(wanted[index] - least[index] for index in printed) or 1))
    widths = [
        low + (high - low) * share if index in printed else min(high, _UNPRINTED)
        for index, (low, high) in enumerate(zip(least, wanted, strict=True))
    ]
    widths[printed[-1]] += max(0, _LEAST_PAGE_WIDTH - sum(widths[index] for index in printed))
    return widths


@lru_cache(maxsize=4096)
def line_count(text: str, width: float) -> int:
    room, count = max(1, int(width)), 0
    for paragraph in text.split("\n"):
        count, used = count + 1, 0
        for word in _words(paragraph):
            if used and used + len(word.rstrip()) > room:
                count, used = count + 1, 0
            extra, used = divmod(used + len(word) - 1, room + 1)
            count, used = count + extra, used + 1
    return count


def height(lines: float) -> float:
    return min(_MOST_HEIGHT, lines * _LINE_HEIGHT + 4)


MOST_LINES = int((_MOST_HEIGHT - 4) / _LINE_HEIGHT)

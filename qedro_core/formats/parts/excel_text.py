"""What Excel does with the text of a cell. Every writer of a spreadsheet must allow for it."""

import re

MOST_CHARACTERS = 16_000  # Excel holds 32,767 UTF-16 units, and a character may take two.
FORMULA_STARTS = ("=", "+", "-", "@")
ESCAPE_START = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
"""Excel reads _x0041_ as "A"."""


def style_for(text: str, usual: str) -> str:
    """The text format keeps "=1+1" text when someone edits the cell. Excel shows a long one as ###."""
    return "literal" if text.startswith(FORMULA_STARTS) and len(text) < 256 else usual

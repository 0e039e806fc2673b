"""Keeps a name from acting as markup, a link or a mention in any mail or chat program."""

import re
import unicodedata

from qedro_core.model.printing import printable

_LONGEST_NAME = 80
# Every ASCII sign but the usual punctuation, and that too where a chat program would act on it.
_MAY_BE_MARKUP = re.compile(r"[<>@#*~`\[\]{}|\\$^]|(?<![^\W_])_|_(?![^\W_])|:(?! )|&(?=#?\w+;)")
_TO_FULL_WIDTH = 0xFEE0


def as_plain_text(name: str) -> str:
    """On one line, and with a look-alike for each sign that could begin markup, a link or a mention."""
    visible = "".join(own for own in " ".join(name.split()) if unicodedata.category(own) != "Cf")
    short = printable(visible if len(visible) <= _LONGEST_NAME else f"{visible[:_LONGEST_NAME]}…")
    return _MAY_BE_MARKUP.sub(lambda sign: chr(ord(sign[0]) + _TO_FULL_WIDTH), short)

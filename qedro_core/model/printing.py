"""Keeps users' text from acting on a terminal, or from passing for the mark."""

import re
from collections.abc import Iterable

MARK = "∎"
PLAIN_MARK = "[complete]"

# Controls, line separators, direction overrides, code points that XML refuses, and the mark itself.
_ACTIVE = re.compile(
    f"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff{MARK}]"
)


def printable(text: str) -> str:
    """The text with visible escapes for whatever could act on a terminal or pass for the mark."""
    if PLAIN_MARK in text:
        text = text.replace(PLAIN_MARK, "\\x5b" + PLAIN_MARK[1:])
    if text.isascii() and text.isprintable():
        return text
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def separator_of(texts: Iterable[str]) -> str:
    """Where a text has a comma of its own, another would not show where it ends."""
    return "; " if any(", " in text for text in texts) else ", "


def capitalised(label: str) -> str:
    return label[:1].upper() + label[1:]

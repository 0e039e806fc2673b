"""Loads the word lists, and brings text into the form that they are written for."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from unicodedata import combining, normalize

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "œ": "oe", "\u2019": "'"})


@cache
def data(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def any_of(*keys: str) -> str:
    """A regular expression for the entries of one list in words.toml."""
    entries: Any = data(Path(__file__).with_name("words.toml"))
    for key in keys:
        entries = entries[key]
    return f"(?:{'|'.join(entries)})"


@cache
def as_words(*keys: str) -> re.Pattern[str]:
    """Finds an entry of the list, but not inside a longer word."""
    return re.compile(rf"(?<![a-z0-9]){any_of(*keys)}(?![a-z0-9])")


@lru_cache(maxsize=1 << 14)
def plain(text: str) -> str:
    """In lower case and without accents. People write "Empfänger" and "Empfaenger" alike."""
    if not text.isascii():
        decomposed = normalize("NFKD", normalize("NFC", text).casefold().translate(_UMLAUTS))
        text = "".join(character for character in decomposed if not combining(character))
    return " ".join(text.lower().split())


def letters_only(text: str) -> str:
    """What two names must share to be the same apart from case and punctuation."""
    return re.sub(r"[\W_]+", "", plain(text))

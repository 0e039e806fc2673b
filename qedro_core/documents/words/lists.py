"""Loads the word lists, and brings text into the form that they are written for."""

import re
import tomllib
from functools import cache, lru_cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any
from unicodedata import category, normalize

LEGAL_FORM = r"(?:(?:inc|llc|ltd|pvt|corp|plc|gmbh|ag|sas?)\.? ?)+"
# Otherwise the mark of a footnote would make "10¹ years" 101 of them.
_RAISED_BESIDE_A_DIGIT = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹])|(?<=[⁰¹²³⁴-⁹])(?=\d)")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "œ": "oe", "\u2019": "'"})


@cache
def data(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def listed(*keys: str) -> Any:
    """A list or a table in words.toml."""
    return reduce(getitem, keys, data(Path(__file__).with_name("words.toml")))


@cache
def any_of(*keys: str) -> str:
    """A regular expression for the entries of one list in words.toml."""
    entries = listed(*keys)
    pattern: str = f"(?:{'|'.join(entries)})"
    return re.sub(r"<<([\w.]+)>>", lambda other: any_of(*str(other[1]).split(".")), pattern)


@cache
def as_words(*keys: str) -> re.Pattern[str]:
    """Finds an entry of the list, but not inside a longer word."""
    return re.compile(rf"(?<![a-z0-9]){any_of(*keys)}(?![a-z0-9])")


@lru_cache(maxsize=1 << 14)
def plain(text: str) -> str:
    """In lower case and without accents. People write "Empfänger" and "Empfaenger" alike."""
    if not text.isascii():
        apart = _RAISED_BESIDE_A_DIGIT.sub(" ", text)
        decomposed = normalize("NFKD", normalize("NFC", apart).casefold().translate(_UMLAUTS))
        text = "".join(character for character in decomposed if category(character) not in ("Mn", "Cf"))
    return " ".join(text.lower().split())


@lru_cache(maxsize=1 << 14)
def spaced(text: str) -> str:
    """As `plain`, with spaces for hyphens and underscores."""
    return re.sub(r"[-_]", " ", plain(text))


def unpunctuated(text: str) -> str:
    """Punctuation becomes a space. A sign that may mean something, such as "?" or a lone dash, stays."""
    joining = r"(?<![-/_\u2013\u2014])[-/_\u2013\u2014]++(?=\s*[\w(])"
    return " ".join(re.sub(rf"""[.,;:()!"]|{joining}""", " ", text).split())


def consists_of(text: str, *patterns: str) -> bool:
    """Whether nothing is left of the text once these are taken out as whole words."""
    return not re.sub(rf"(?<!\S)(?:{'|'.join(patterns)})(?!\S)", "", unpunctuated(plain(text))).strip()


def items(text: str) -> list[str]:
    """A list is cut at line breaks, and at semicolons outside brackets. Bullets are left out."""
    pieces = re.split(r"\n|;(?![^()]{0,200}\))", text)
    # Beside a plus, a minus means something.
    bullet = r"^\s*•" if re.search(r"(?m)^\s*\+ ", text) else r"^\s*(?:[-*\u2013]\s+|•)"
    return [item for piece in pieces if (item := " ".join(re.sub(bullet, "", piece).split()))]


def on_one_line(text: str) -> str:
    """Its lines are joined by semicolons, and a line that ends in a colon leads into the next."""
    return "; ".join(items(text)).replace(":; ", ": ")


def clauses(text: str) -> list[str]:
    return list(filter(None, map(str.strip, re.split(r"[,;:()!\n\u2013\u2014]|\.(?:$| )| --? ", text))))


@lru_cache(maxsize=1 << 14)
def letters_only(text: str) -> str:
    """What two names must share to be the same apart from case and punctuation."""
    return re.sub(r"[\W_]+", "", plain(text))

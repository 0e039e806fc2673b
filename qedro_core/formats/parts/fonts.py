"""Finds the characters that no font on this machine can draw. Typst would print an empty box for each."""

import json
import re
from collections.abc import Iterable
from unicodedata import category

# The fonts that come with Typst have these.
_BUILT_IN = re.compile("[\\x00-\u024f\u0370-\u03ce\u0400-\u045f\u2010-\u2027\u2030-\u203a\u20ac\u220e]")
_NO_CHARACTER = "\U0010fffd"
_PROBE = b"""
#set page(width: 20pt, height: 20pt, margin: 0pt)
#set text(font: "Libertinus Serif")
#for letter in json(bytes(sys.inputs.letters)) { page(letter) }
"""


def not_built_in(text: str) -> list[str]:
    """The characters for which Typst looks among the machine's own fonts."""
    return sorted(
        letter for letter in set(text) if not _BUILT_IN.match(letter) and category(letter) not in ("Cf", "Zs")
    )


def without_a_font(text: str) -> set[str]:
    """Each is drawn on a page of its own, and compared with a code that no font has."""
    import typst

    if not (letters := not_built_in(text)):
        return set()
    inputs = {"letters": json.dumps([_NO_CHARACTER, *letters])}
    box, *pages = typst.compile(_PROBE, format="svg", sys_inputs=inputs)
    outline = _outlines(box)
    return {letter for letter, page in zip(letters, pages, strict=True) if outline & _outlines(page)}


def _outlines(svg: bytes | int) -> set[bytes]:
    return set(re.findall(rb'<symbol[^>]*>\s*<path d="([^"]*)"', svg)) if isinstance(svg, bytes) else set()


def as_codes(text: str, letters: Iterable[str]) -> str:
    return text.translate({ord(letter): f"[U+{ord(letter):04X}]" for letter in letters})

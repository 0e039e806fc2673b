"""Reads what a PDF shows, apart from how its bytes are laid out and when it was made."""

import io
import logging
from collections import deque
from hashlib import sha256
from typing import Any, NamedTuple

from qedro_core.errors import missing_extra

_NOT_SHOWN = ("/Metadata",)
_ABOUT_STORING = ("/Length", "/Filter", "/DecodeParms")


class PdfContents(NamedTuple):
    text: bytes
    drawing: str
    """A digest of all that a viewer gets: each page's drawing commands, size, fonts, pictures and notes."""


def contents_of(pdf: bytes) -> PdfContents | None:
    """None if it is no PDF that can be read."""
    try:
        import pypdf
    except ImportError:
        raise missing_extra("pdf", "Comparing a PDF") from None

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = pypdf.PdfReader(io.BytesIO(pdf), strict=True)
        drawing = _digest(reader.trailer.raw_get("/Root"))
        text = "\n".join(page.extract_text() for page in reader.pages)
    except Exception:  # The library passes on whatever its parsers raise.
        return None
    return PdfContents(text.encode(errors="replace"), drawing)


def _digest(root: Any) -> str:
    """Objects are numbered in the order in which they are met, so their numbers in the file do not count."""
    from pypdf.generic import IndirectObject, StreamObject

    digest, waiting = sha256(), deque([root])
    numbers: dict[tuple[int, int], int] = {}
    while waiting:
        value = waiting.popleft()
        said: object
        if isinstance(value, IndirectObject):
            if (key := (value.idnum, value.generation)) not in numbers:
                numbers[key] = len(numbers)
                waiting.append(value.get_object())
            said = ("object", numbers[key])
        elif isinstance(value, dict):
            stream = value.get_data() if isinstance(value, StreamObject) else None
            left_out = _NOT_SHOWN + (() if stream is None else _ABOUT_STORING)
            members = {str(name): member for name, member in dict.items(value) if name not in left_out}
            waiting += (members[name] for name in sorted(members))
            said = (sorted(members), stream and sha256(stream).hexdigest())
        elif isinstance(value, list):
            waiting += value
            said = ("list", len(value))
        else:
            said = (
                round(float(value), 4)
                if isinstance(value, int | float)
                else (type(value).__name__, str(value))
            )
        digest.update(ascii(said).encode() + b"\n")
    return digest.hexdigest()

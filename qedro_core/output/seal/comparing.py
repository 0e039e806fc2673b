"""Says how a file in a seal differs from the one that is built again."""

import io
import logging
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

import msgspec

from qedro_core.errors import missing_extra
from qedro_core.wording import Message, translatable

_MOST_SHOWN, _LONGEST = 10, 160
_VERSION = re.compile(rb'(?<=\n    "version": ")[^"\n]*(?=")')
_MOST_LINES_COMPARED = 5000


def differences(name: str, sealed: bytes, rebuilt: bytes) -> list[Message]:
    """Empty if they are the same.

    A PDF is compared by its text, since its bytes depend on fonts and tools.
    """
    if sealed == rebuilt:
        return []
    if name.endswith(".json"):
        sealed, rebuilt = (
            _VERSION.sub(b"", content, 1).replace(b"\\\\", b"/") for content in (sealed, rebuilt)
        )
        found = _in_json(sealed, rebuilt)
    elif name.endswith(".pdf"):
        sealed, rebuilt = _text_of(sealed), _text_of(rebuilt)
        found = _in_lines(sealed, rebuilt)
    else:
        found = _in_lines(sealed, rebuilt)
    if sealed == rebuilt:
        return []
    what = translatable(
        "{file}, {where}: the seal has '{sealed}', and its events and settings give '{rebuilt}'."
    )
    shown = [
        what.filled(file=name, where=where, sealed=old[:_LONGEST], rebuilt=new[:_LONGEST])
        for where, old, new in islice(found, _MOST_SHOWN)
    ]
    return shown or [translatable("{file} is not what its events and settings give.", file=name)]


def _in_json(sealed: bytes, rebuilt: bytes) -> Iterator[tuple[object, str, str]]:
    try:
        yield from _in_values(msgspec.json.decode(sealed), msgspec.json.decode(rebuilt), "")
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
        return


def _in_values(old: Any, new: Any, path: str) -> Iterator[tuple[object, str, str]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _in_values(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, (first, second) in enumerate(zip(old, new, strict=True)):
            yield from _in_values(
                first, second, f"{path}[{second.get('id', place) if isinstance(second, dict) else place}]"
            )
    elif old != new:
        yield path, _as_text(old), _as_text(new)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _in_lines(sealed: bytes, rebuilt: bytes) -> Iterator[tuple[object, str, str]]:
    old, new = (
        content.decode(errors="replace").splitlines()[:_MOST_LINES_COMPARED] for content in (sealed, rebuilt)
    )
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield (
                translatable("line {number}", number=start + 1),
                " ".join(old[start:end]),
                " ".join(new[new_start:new_end]),
            )


def _text_of(pdf: bytes) -> bytes:
    """With the number of pictures and notes on each page, since one of those could cover the text."""
    try:
        import pypdf
    except ImportError:
        raise missing_extra("pdf", "Comparing a PDF") from None

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        lines: list[str] = []
        for page in pypdf.PdfReader(io.BytesIO(pdf), strict=True).pages:
            notes = [note for note in page.annotations or () if note.get_object().get("/Subtype") != "/Link"]
            lines += (page.extract_text(), f"[{len(page.images.keys())} pictures, {len(notes)} notes]")
    except Exception:  # The library passes on whatever its parsers raise.
        return b"[no PDF that can be read]"
    return "\n".join(lines).encode(errors="replace")

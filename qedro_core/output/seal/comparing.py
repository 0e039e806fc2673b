"""Says how a file in a seal differs from the one that is built again."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

import msgspec

from qedro_core.output.seal.pdf_contents import contents_of
from qedro_core.wording import Message, translatable

_MOST_SHOWN, _LONGEST = 10, 160
_VERSION = re.compile(rb'(?<=\n    "version": ")[^"\n]*(?=")')
_MOST_LINES_COMPARED = 5000


def differences(
    name: str, sealed: bytes, rebuilt: bytes, version: str, paths: Collection[str]
) -> list[Message]:
    """Empty if they are the same.

    `version` is that which the seal says made it, and `paths` are those of the documents that were read.
    """
    if sealed == rebuilt:
        return []
    if name.endswith(".json"):
        rebuilt = _VERSION.sub(lambda _: msgspec.json.encode(version)[1:-1], rebuilt, 1)
        sealed, rebuilt = (_with_slashes(content, paths) for content in (sealed, rebuilt))
        found = _in_json(sealed, rebuilt)
    elif name.endswith(".pdf"):
        old_pdf, new_pdf = contents_of(sealed), contents_of(rebuilt)
        if old_pdf is None or new_pdf is None:
            return [translatable("{file} is not what its events and settings give.", file=name)]
        if old_pdf.text == new_pdf.text and old_pdf.drawing != new_pdf.drawing:
            return [
                translatable(
                    "{file} has the text that its events and settings give, but it is drawn differently. "
                    "Something may cover the text, or it was made with other fonts "
                    "or another version of Typst.",
                    file=name,
                )
            ]
        sealed, rebuilt = old_pdf.text, new_pdf.text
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


def _with_slashes(record: bytes, paths: Collection[str]) -> bytes:
    """On Windows the record has backslashes in the paths of its documents."""
    for path in sorted((path for path in paths if "/" in path.strip("/")), key=len, reverse=True):
        steps = map(re.escape, msgspec.json.encode(path)[1:-1].split(b"/"))
        either = rb"(?<![\w/])" + rb"(?:/|\\\\)".join(steps) + rb"(?!\w)"
        record = re.sub(either, lambda found: found[0].replace(b"\\\\", b"/"), record)
    return record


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

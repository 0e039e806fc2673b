"""JSON: the report's own values, in a stable order."""

import re

import msgspec

from qedro_core.formats.base import Format, Style
from qedro_core.model.document import Document
from qedro_core.model.json_members import json_bytes

# JSON allows these raw, but a terminal would act on them, and one would pass for the mark.
_ACTIVE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\u220e]")


def render(document: Document, style: Style) -> bytes:
    return json_file(document.data)


def json_file(report: object) -> bytes:
    encoded = msgspec.json.format(json_bytes(report), indent=2) + b"\n"
    if encoded.isascii() and b"\x7f" not in encoded:
        return encoded
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode()).encode()


FORMAT = Format("json", (".json",), render)

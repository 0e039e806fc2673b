"""Finds events inside other JSON: a saved reply, a log's entry, or the export of a message queue."""

import binascii
import json
import re
import zlib
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from qedro_core.sources.json_values import MOST_BYTES

_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{40,}={0,2}").fullmatch
_PAYLOAD_KEYS = {"data", "value", "body", "payload", "message", "content", "record", "messagetext"}
_ENCODED_JSON_OR_GZIP = ("eyJ", "H4sI")
_MOST_LAYERS = 4


@dataclass
class Contents:
    """What one JSON object holds that is no event itself."""

    is_reply: bool = False
    listed: list[bytes] = field(default_factory=list)
    """Records that are meant to be events, as each entry of a reply's `events` is."""
    quoted: list[bytes] = field(default_factory=list)
    """Events in the text of a log's entry."""
    unreadable: int = 0
    """Payloads in an encoding that we cannot open. They may hold events."""
    beside_events: bytes = b""
    """For a reply, the text of its other members."""


def contents_of(record: bytes) -> Contents:
    contents = Contents()
    try:
        members = json.loads(record)
        if isinstance(events := members.get("events"), list):
            contents.beside_events = json.dumps(members | {"events": []}).encode()
            if not any(map(_is_log_entry, events)):
                contents.is_reply, contents.listed = True, [json.dumps(event).encode() for event in events]
                return contents
        for key, value in members.items():
            if isinstance(value, str) and '"eventTime"' in value:
                contents.quoted.append(_from_first_object(value))
            else:
                _search(key, value, contents, 0)
        if (
            contents.listed
            and not contents.beside_events
            and any(isinstance(own, list) for own in members.values())
        ):
            others = {key: value for key, value in members.items() if not isinstance(value, list)}
            contents.beside_events = json.dumps(others).encode()
    except (ValueError, RecursionError):
        return Contents()
    return contents


def _is_log_entry(entry: Any) -> bool:
    """CloudWatch also calls its list `events`."""
    return isinstance(entry, dict) and "eventTime" not in entry and isinstance(entry.get("message"), str)


def _from_first_object(text: str) -> bytes:
    return text[max(0, text.find('{"')) :].encode("utf-8", "surrogatepass")


def _search(key: str, value: Any, contents: Contents, layers: int) -> None:
    if isinstance(value, dict):
        # Only a payload is taken for an event. Elsewhere it may be an example, as in a schema.
        if "eventTime" in value and value.keys() & {"job", "dataset"} and key.lower() in _PAYLOAD_KEYS:
            contents.listed.append(json.dumps(value).encode())
            return
        for member_key, member in value.items():
            _search(member_key, member, contents, layers)
    elif isinstance(value, list):
        for item in value:
            _search(key, item, contents, layers)
    elif isinstance(value, str) and key.lower() in _PAYLOAD_KEYS:
        _open_payload(key, value, contents, layers)
    elif isinstance(value, str) and value.startswith(_ENCODED_JSON_OR_GZIP):
        _open_payload("data", value, contents, layers)


def _open_payload(key: str, text: str, contents: Contents, layers: int) -> None:
    unbroken = re.sub(r"[\r\n]", "", text)
    if (
        layers < _MOST_LAYERS
        and "eventTime" not in text
        and _BASE64(unbroken)
        and not re.fullmatch("[0-9a-fA-F-]+", unbroken)
    ):
        if (decoded := _decoded(unbroken)) is None:
            contents.unreadable += 1
        else:
            _open_payload(key, decoded, contents, layers + 1)
        return
    before = len(contents.listed)
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            _search(key, json.loads(text), contents, layers + 1)
    if len(contents.listed) == before and "eventTime" in text:
        contents.listed += (_from_first_object(line) for line in text.splitlines() if "eventTime" in line)


def _decoded(text: str) -> str | None:
    """The text in base64, which may also be compressed. None if there is no text in it."""
    try:
        data = b64decode(text.rstrip("=") + "==", altchars=b"-_")
        if data.startswith((b"\x1f\x8b", b"\x78")):
            data = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, MOST_BYTES)
        decoded = data.decode()
    except (binascii.Error, zlib.error, ValueError):
        return None
    return decoded if decoded.lstrip().startswith(("{", "[")) or decoded.isprintable() else None

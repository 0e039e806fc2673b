"""A short name for the content of a record by purpose.

Two records have the same one only if they say the same.
"""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import msgspec

from qedro_core.statements.translations import Translations

_CONTENT = ("complete", "controller", "controllers", "open_items", "purposes", "ended")
# Wording may change with a release, and a place is a path.
_NO_CONTENT = ("message", "wording", "parameters", "place")
_KEYED_BY_PEOPLE = ("further", "controllers")
_GROUPS, _LETTERS = 8, 4


def fingerprint_of(members: Mapping[str, Any], translations: Translations) -> str:
    """`translations` are people's own texts in other languages, which a printed copy may show."""
    scope = members["scope"]
    content = {key: members[key] for key in _CONTENT} | {
        "window": (scope.window, scope.events_span),
        "not_read": (
            scope.problems,
            [(read.cells_not_read, len(read.sheets_not_read)) for read in scope.registers],
        ),
        "silent": scope.domains_silent,
    }
    plain = (_without_wording(msgspec.to_builtins(content)), translations)
    digest = sha256(msgspec.json.encode(plain, order="sorted")).hexdigest()
    return "-".join(digest[start : start + _LETTERS] for start in range(0, _GROUPS * _LETTERS, _LETTERS))


def _without_wording(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: member if key in _KEYED_BY_PEOPLE else _without_wording(member)
            for key, member in value.items()
            if key not in _NO_CONTENT
        }
    return list(map(_without_wording, value)) if isinstance(value, list | tuple) else value

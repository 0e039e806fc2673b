"""A short name for the content of a record by purpose.

Two records have the same one only if they say the same.
"""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import msgspec

from qedro_core.statements.config import Settings
from qedro_core.statements.vocabulary import Vocabulary, load_vocabulary

_CONTENT = ("complete", "controller", "controllers", "open_items", "purposes", "ended")
# Wording may change with a release, and a place is a path.
_NO_CONTENT = ("message", "wording", "parameters", "place")
_KEYED_BY_PEOPLE = ("further", "controllers")
_GROUPS, _LETTERS = 8, 4


def fingerprint_of(members: Mapping[str, Any], settings: Settings, of_the_copy: Mapping[str, object]) -> str:
    """`of_the_copy` is what else decides what the authority's copy prints."""
    scope = members["scope"]
    content = {key: members[key] for key in _CONTENT} | {
        "window": (scope.window, scope.events_span),
        "not_read": (
            scope.problems,
            [(read.cells_not_read, len(read.sheets_not_read)) for read in scope.registers],
        ),
        "silent": scope.domains_silent,
    }
    own_words = (settings.translations, _own_labels(settings.vocabulary))
    plain = (_without_wording(msgspec.to_builtins(content)), own_words, dict(of_the_copy))
    digest = sha256(msgspec.json.encode(plain, order="sorted")).hexdigest()
    return "-".join(digest[start : start + _LETTERS] for start in range(0, _GROUPS * _LETTERS, _LETTERS))


def _own_labels(vocabulary: Vocabulary) -> dict[str, object]:
    """The copy prints a value by its label. Those that Qedro ships are wording, and so do not count."""
    shipped = load_vocabulary(None)
    return {
        f"{key}.{value}": labels
        for key, term in vocabulary.terms.items()
        for value in term.values
        if (labels := vocabulary.labels(key, value)) != shipped.labels(key, value)
    }


def _without_wording(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: member if key in _KEYED_BY_PEOPLE else _without_wording(member)
            for key, member in value.items()
            if key not in _NO_CONTENT
        }
    return list(map(_without_wording, value)) if isinstance(value, list | tuple) else value

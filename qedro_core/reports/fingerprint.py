"""A short name for the facts of a record by purpose, by which a signed paper is matched to its seal."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain
from unicodedata import normalize

from qedro_core.documents.glossary import Glossary
from qedro_core.model.content import ContentValue
from qedro_core.record.content.of_json import Json, content_of_record
from qedro_core.record.content.sealed import sealed_values

FINGERPRINT_VERSION = 1
"""Seals name it. A fingerprint that is computed in another way needs a new version beside this one."""

_GROUPS, _LETTERS = 8, 4
FINGERPRINT_PATTERN = "-".join([f"[0-9a-f]{{{_LETTERS}}}"] * _GROUPS)


def fingerprint_of(record: Json, glossary: Glossary) -> str:
    """The glossary says which further columns the copy has, and how people translated their own texts."""
    has_mark, window, parts = content_of_record(record)
    facts = {key: list(sealed_values(part, glossary.further_shown)) for key, part in parts.items()}
    holders = (
        (
            _composed(key.kind, key.id),
            sorted({_composed(own.field, own.about, own.text, own.origin or "") for own in values}),
        )
        for key, values in facts.items()
    )
    content = {
        "version": FINGERPRINT_VERSION,
        "mark": has_mark,
        # The copy prints the window in days, and an open end moves with every run.
        "window": [time and time.date().isoformat() for time in (window.since, window.until)],
        "holders": sorted(holders),
        "translations": sorted(_translations(chain(*facts.values()), glossary)),
    }
    digest = sha256(json.dumps(content).encode()).hexdigest()
    return "-".join(digest[start : start + _LETTERS] for start in range(0, _GROUPS * _LETTERS, _LETTERS))


def _composed(*texts: str) -> tuple[str, ...]:
    """Some programs save "ä" as two characters."""
    return tuple(normalize("NFC", text) for text in texts)


def _translations(values: Iterable[ContentValue], glossary: Glossary) -> Iterator[tuple[str, str, str]]:
    """In their language the copy prints these in place of a value. Qedro's own labels are wording."""
    texts = "\n".join({text for value in values for text in (value.text, value.about)})
    used = {text: words for text, words in glossary.translations.items() if text in texts}
    used |= {
        name: words
        for name, words in glossary.vocabulary.own_labels.items()
        if name.partition(".")[2] in texts
    }
    return ((text, *translation) for text, words in used.items() for translation in words.items())

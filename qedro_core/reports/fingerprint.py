"""A short name for the facts of a record by purpose, by which a signed paper is matched to its seal."""

import json
from collections.abc import Iterator
from hashlib import sha256
from unicodedata import normalize

from qedro_core.documents.glossary import Glossary
from qedro_core.reports.record_facts import Json, RecordFacts, facts_of

FINGERPRINT_VERSION = 1
"""Seals name it. A fingerprint that is computed in another way needs a new version beside this one."""

_GROUPS, _LETTERS = 8, 4
FINGERPRINT_PATTERN = "-".join([f"[0-9a-f]{{{_LETTERS}}}"] * _GROUPS)


def fingerprint_of(record: Json, glossary: Glossary) -> str:
    """The glossary says which further columns the copy has, and how people translated their own texts."""
    facts = facts_of(record, glossary.further_shown)
    holders = (
        (
            _composed(key.kind, key.id),
            sorted({_composed(own.field, own.about, own.text, own.origin) for own in holder.values}),
        )
        for key, holder in facts.holders.items()
    )
    content = {
        "version": FINGERPRINT_VERSION,
        "mark": facts.has_mark,
        # The copy prints the window in days, and an open end moves with every run.
        "window": [time and time.partition("T")[0] for time in facts.window],
        "holders": sorted(holders),
        "translations": sorted(_translations(facts, glossary)),
    }
    digest = sha256(json.dumps(content).encode()).hexdigest()
    return "-".join(digest[start : start + _LETTERS] for start in range(0, _GROUPS * _LETTERS, _LETTERS))


def _composed(*texts: str) -> tuple[str, ...]:
    """Some programs save "ä" as two characters."""
    return tuple(normalize("NFC", text) for text in texts)


def _translations(facts: RecordFacts, glossary: Glossary) -> Iterator[tuple[str, str, str]]:
    """In their language the copy prints these in place of a value. Qedro's own labels are wording."""
    values = [value for holder in facts.holders.values() for value in holder.values]
    texts = "\n".join({text for value in values for text in (value.text, value.about)})
    used = {text: words for text, words in glossary.translations.items() if text in texts}
    used |= {
        name: words
        for name, words in glossary.vocabulary.own_labels.items()
        if name.partition(".")[2] in texts
    }
    return ((text, *translation) for text, words in used.items() for translation in words.items())

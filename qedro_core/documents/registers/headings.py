"""Recognises the headings of a register. The patterns are in headings.toml."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import permutations
from pathlib import Path
from typing import Any

from qedro_core.documents.words.answers import has_placeholder
from qedro_core.documents.words.lists import data, letters_only, plain
from qedro_core.model.fields import DETAILS, fields
from qedro_core.wording import drawing_in
from qedro_core.wording.locales import installed_languages, load_language

FURTHER = "further"
"""Stands for a field in the config, and makes a column further information."""

PROCESSORS = "processors"
"""Stands for a field in the config: the column has recipients, and each is a processor."""
_LONGEST_HEADING = 300
_MOST_WORDS_REORDERED = 3
_SIGNS_OF_A_LANGUAGE = {"de": "zweck|verarbeitung", "fr": "finalite|traitement", "en": "purpose|processing"}
_ITEMS_WITH_PARTS = ("recipients", "transfers", "safeguard", "retention", "security_measures", "dpia")
_JOINING_WORDS = ("of", "der", "von", "de", "du")


def patterns(*keys: str) -> Any:
    found: Any = data(Path(__file__).with_name("headings.toml"))
    for key in keys:
        found = found[key]
    return found


@cache
def _any_of(*keys: str) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(patterns('lead_ins'))})*(?:{'|'.join(patterns(*keys))})")


@lru_cache(maxsize=1 << 8)
def _spelt(heading: str) -> str:
    return re.sub(r"[\W_]+", " ", plain(heading.replace("º", ""))).strip()


def is_one_of(text: object, *keys: str) -> bool:
    return isinstance(text, str) and bool(_any_of(*keys).fullmatch(_spelt(text[:_LONGEST_HEADING])))


def heads_something_else(group: str) -> bool:
    """Whether the columns under this heading describe a recipient, a system, a contract or one item."""
    return (
        field_of_heading(group) in _ITEMS_WITH_PARTS
        or is_one_of(group, "processor", "sheets")
        or any(is_one_of(group, "lists", kind, "kind") for kind in DETAILS)
        or is_one_of(group, "lists", "recipient", "contract")
        or any(is_one_of(group, "detail_columns", key) for key in patterns("detail_columns"))
    )


def role_in_heading(heading: str) -> str | None:
    return next((role for role in patterns("role_columns") if is_one_of(heading, "role_columns", role)), None)


def language_of(headings: Iterable[str], otherwise: str = "en") -> str:
    words = plain(" ".join(headings))
    return next((code for code, signs in _SIGNS_OF_A_LANGUAGE.items() if re.search(signs, words)), otherwise)


def field_of_heading(heading: object) -> str | None:
    return field_in_0_2(heading) or _later_field(heading)


@lru_cache(maxsize=1 << 12)
def field_in_0_2(heading: object) -> str | None:
    """By the headings that 0.2.0 knew."""
    if not isinstance(heading, str) or len(heading) > _LONGEST_HEADING or is_one_of(heading, "no_field"):
        return None
    if heading.strip() == "#":
        return "reference"
    if has_placeholder(heading):
        return None
    if (key := _spelt(heading).replace(" ", "_")) in patterns("fields"):
        return key
    if labelled := _fields_without_patterns().get(_spelt(heading)):
        return labelled
    # A bracket is mostly a hint, as in "Zweck (bitte kurz)", and so is a second line.
    bare = re.sub(r"\([^()]*\)", " ", heading)
    attempts = (heading, bare, bare.split("\n")[0], re.split(r"/| - ", bare)[0])
    return next(
        (key for text in attempts for key in patterns("fields") if is_one_of(text, "fields", key)), None
    )


@lru_cache(maxsize=1 << 12)
def _later_field(heading: object) -> str | None:
    """Two or three words may stand in any order, with or without a word that joins them."""
    if not isinstance(heading, str) or len(heading) > _LONGEST_HEADING or is_one_of(heading, "no_field"):
        return None
    bare = _spelt(re.sub(r"\([^()]*\)|(?<=[a-z])(?=[A-Z])", " ", heading))
    words = [word for word in bare.split() if word not in _JOINING_WORDS]
    orders = permutations(words) if 1 < len(words) <= _MOST_WORDS_REORDERED else ()
    joints = (" ", "", *(f" {word} " for word in _JOINING_WORDS))
    attempts = (bare, *(joint.join(order) for order in orders for joint in joints))
    return next((found.lastgroup for text in attempts if (found := _whole_headings().fullmatch(text))), None)


@cache
def _whole_headings() -> re.Pattern[str]:
    """Without the open ends of the patterns, or "Anzahl Empfänger" would be turned into recipients."""
    usual, later = patterns("fields"), patterns("later_fields")
    by_field = {key: "|".join((*usual.get(key, ()), *later.get(key, ()))) for key in {**usual, **later}}
    return re.compile("|".join(f"(?P<{key}>{own})" for key, own in by_field.items()).replace(".*", ""))


@cache
def _fields_without_patterns() -> dict[str, str]:
    """Such a field's heading is its key, or its label in any language."""
    found: dict[str, str] = {}
    for field in fields("stated", on="row"):
        for code in (
            () if field.key in {*patterns("fields"), *patterns("detail_columns")} else installed_languages()
        ):
            with drawing_in(load_language(code)):
                found |= {_spelt(str(name)): field.key for name in (field.key, field.label, field.title)}
    return found


class Headings:
    """The usual headings, and those that the config maps for one register."""

    def __init__(self, columns: Mapping[str, str], *, as_in_0_2: bool = False) -> None:
        self.as_in_0_2 = as_in_0_2
        mapped = {letters_only(heading) or heading: key for heading, key in columns.items()}
        self._mapped = {name: "recipients" if key == PROCESSORS else key for name, key in mapped.items()}
        self._of_processors = {name for name, key in mapped.items() if key == PROCESSORS}
        self._unmet = {letters_only(heading) or heading: heading for heading in columns}

    def mapped(self, heading: object) -> str | None:
        name = (letters_only(heading) or heading) if isinstance(heading, str) else ""
        self._unmet.pop(name, None)
        return self._mapped.get(name)

    def field(self, heading: object) -> str | None:
        key = self.mapped(heading) or (field_in_0_2 if self.as_in_0_2 else field_of_heading)(heading)
        return None if key == FURTHER else key

    def role_under(self, heading: str) -> str | None:
        """That of every recipient in a column, if its heading says it."""
        if (letters_only(heading) or heading) in self._of_processors:
            return "processor"
        return role_in_heading(heading)

    @property
    def never_met(self) -> list[str]:
        return list(self._unmet.values())

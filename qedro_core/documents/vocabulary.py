"""Terms and their values, as data."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from qedro_core.documents.disk import documents_from
from qedro_core.documents.shapes import TEXT, TEXTS, Either, Flag, Keys, MapOf, TextShape, Then, load
from qedro_core.documents.words.citations import PROVISIONS, citation, points_named
from qedro_core.documents.words.countries import country_of, is_in_eea
from qedro_core.documents.words.doubts import without_what_is_denied
from qedro_core.documents.words.lists import plain, spaced
from qedro_core.documents.words.places import is_in_the_eea
from qedro_core.errors import UsageError
from qedro_core.model.fields import BY_KEY, ITEMS, PERSONAL, fields
from qedro_core.model.paths import AnyPath
from qedro_core.model.values import NONE

LEGAL_TERMS = ("legal_basis", "special_category", "art9_condition")
"""The terms whose values the regulation lists."""

_RESERVED = (
    "source",
    "same_as",
    "merge_as",
    "distinct_from",
    PERSONAL.key,
    *(known.key for known in fields("detail")),
)
_SHIPPED = Path(__file__).with_name("vocabulary.yaml")


def _item(text: str) -> str:
    found = re.fullmatch(r"(?:art\w*\.? ?)?(?:30 ?\(1\) ?)?\(?([a-g])\)?", text.lower())
    if not found:
        raise ValueError(f"must be one of the letters {', '.join(ITEMS)}, not '{text}'")
    return found[1]


_LABEL = Either(MapOf(TEXT), Then(TEXT, lambda text: {"en": text}))
_MEANING = Either(
    Keys({"means": TEXT, "eea": Flag(), "label": _LABEL, "aliases": TEXTS}),
    Then(TEXT, lambda text: {"means": text}),
)
_VALUES = Either(MapOf(_MEANING), Then(TEXTS, dict.fromkeys))
_TERM = Keys({"description": TEXT, "closed": Flag(), "art30_item": Then(TEXT, _item), "values": _VALUES})
VOCABULARY = Keys(
    {
        "name": TEXT,
        "version": TEXT,
        "description": TEXT,
        "extends": TextShape(("gdpr",)),
        "terms": MapOf(_TERM),
    },
    ("terms",),
)


@dataclass(frozen=True)
class Term:
    closed: bool = False
    art30_item: str | None = None
    values: dict[str, dict[str, Any]] = field(default_factory=dict)


_OPEN = Term()


@dataclass(frozen=True, eq=False)
class Vocabulary:
    name: str
    terms: dict[str, Term]
    own_labels: dict[str, dict[str, str]]
    """The labels that the user's file gives, by `term.value` and language."""

    @cached_property
    def classification(self) -> dict[str, str | None]:
        """The keys that classify a dataset, each with its Art. 30 item."""
        standard = {
            known.key: self.term(known.key).art30_item or known.item for known in fields("classification")
        }
        # Vocabularies classified by "systems" before an entry had such a field, and theirs takes its place.
        taken = BY_KEY.keys() - {"systems"}
        tied = {
            key: term.art30_item for key, term in self.terms.items() if term.art30_item and key not in taken
        }
        return standard | tied

    @property
    def unchecked_terms(self) -> list[str]:
        return [key for key in LEGAL_TERMS if not self.term(key).closed]

    def term(self, key: str) -> Term:
        return self.terms.get(key, _OPEN)

    def lacks(self, key: str, value: str | None) -> bool:
        """Whether a value that a job sent is outside a closed term. A job must use the value itself."""
        term = self.term(key)
        return (
            term.closed
            and value is not None
            and value not in term.values
            and not (value == NONE and key in self.classification)
        )

    def lacks_written(self, key: str, text: str) -> bool:
        """Whether a person's single word is outside a closed term. A longer text is no misspelt value."""
        return text != NONE and self.lacks(key, text) and " " not in text and not self.named_in(key, text)

    def named_in(self, key: str, text: str) -> tuple[str, ...]:
        """The values of a term that a person's text names and does not deny, by label, alias or citation."""
        if (key, text) not in self._named:
            self._named[key, text] = self._named_in(key, text)
        return self._named[key, text]

    @cached_property
    def _named(self) -> dict[tuple[str, str], tuple[str, ...]]:
        return {}

    def _named_in(self, key: str, text: str) -> tuple[str, ...]:
        values = self.term(key).values
        if text in values:
            return (text,)
        if key in PROVISIONS:
            cited = {citation(key, point) for point in points_named(key, text)}
            named = [
                value for value, meaning in _shipped().term(key).values.items() if meaning["means"] in cited
            ]
            named += (
                value
                for value, meaning in values.items()
                if plain(text) in map(plain, _names_of(value, meaning))
            )
            return tuple(dict.fromkeys(named))
        words = without_what_is_denied(text)
        return tuple(value for value, names in self._names(key).items() if names.search(words))

    def term_called(self, key: str, text: str) -> str | None:
        """The value of which the whole text is a name, a label or an alias."""
        words = spaced(text).rstrip(".")
        return next((value for value, names in self._names(key).items() if names.fullmatch(words)), None)

    def mentioned_in(self, key: str, text: str) -> list[str]:
        """The values whose names stand in the text, also where it denies them."""
        words = spaced(text)
        return [value for value, names in self._names(key).items() if names.search(words)]

    def _names(self, key: str) -> dict[str, re.Pattern[str]]:
        if key not in self._patterns:
            self._patterns[key] = self._patterns_of(key)
        return self._patterns[key]

    @cached_property
    def _patterns(self) -> dict[str, dict[str, re.Pattern[str]]]:
        return {}

    def _patterns_of(self, key: str) -> dict[str, re.Pattern[str]]:
        values = self.term(key).values
        # The regulation's categories keep their meaning whatever a vocabulary lists.
        known = {**values, **_shipped().term(key).values} if key != "residency" else dict(values)
        known |= {value: own for value, own in values.items() if own.get("aliases") or own.get("label")}
        return {value: _pattern_for(_names_of(value, meaning)) for value, meaning in known.items()}

    def meaning(self, key: str, value: str) -> str | None:
        return self.term(key).values.get(value, {}).get("means")

    def labels(self, key: str, value: str) -> dict[str, str]:
        """The value's name in each language. The shipped vocabulary fills in where this one has none."""
        own, shipped = (
            vocabulary.term(key).values.get(value, {}).get("label", {}) for vocabulary in (self, _shipped())
        )
        return {language: label for language, label in (shipped | own).items() if label}

    def value_called(self, key: str, text: str) -> str:
        """The value whose name or label, in any language, is the whole text. Otherwise the text itself."""
        return self._values_by_label.get((key, plain(text)), text)

    @cached_property
    def _values_by_label(self) -> dict[tuple[str, str], str]:
        return {
            (key, plain(name)): value
            for key, term in self.terms.items()
            for value in term.values
            for name in (*self.labels(key, value).values(), value)
        }

    def country_of(self, residency: str) -> str | None:
        """The country's code, if the place or its meaning is a country."""
        meaning = self._places.get(residency.lower(), {})
        return country_of(meaning["means"]) if meaning.get("means") else country_of(residency)

    def in_eea(self, residency: str) -> bool | None:
        stated: bool | None = self._places.get(residency.lower(), {}).get("eea")
        if stated is None and (country := self.country_of(residency)):
            return is_in_eea(country)
        return is_in_the_eea(residency) if stated is None else stated

    @cached_property
    def _places(self) -> dict[str, dict[str, Any]]:
        places = self.term("residency").values.items()
        return {name.lower(): meaning for value, meaning in places for name in _names_of(value, meaning)}


def _names_of(value: str, meaning: dict[str, Any]) -> list[str]:
    return [value, *filter(None, meaning.get("label", {}).values()), *meaning.get("aliases", ())]


def _pattern_for(names: list[str]) -> re.Pattern[str]:
    patterns = (re.escape(spaced(name)).replace(r"\*", r"\w*") for name in names)
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")


def load_vocabulary(path: AnyPath | None) -> Vocabulary:
    return _read(path) if path else _shipped()


@cache
def _shipped() -> Vocabulary:
    with documents_from():
        return _read(_SHIPPED)


def _read(path: AnyPath) -> Vocabulary:
    document = load(path, VOCABULARY)
    terms = dict(_shipped().terms) if "extends" in document else {}
    own_labels: dict[str, dict[str, str]] = {}
    for key, term in document["terms"].items():
        term, base = term or {}, terms.get(key.lower(), _OPEN)
        if key.lower() in _RESERVED and "art30_item" in term:
            raise UsageError(
                f"{path}: the term '{key}' cannot classify, as the config has such a key: rename it"
            )
        values = {
            value: _extended(base.values.get(value, {}), meaning or {})
            for value, meaning in term.get("values", {}).items()
        }
        terms[key.lower()] = Term(
            term.get("closed", base.closed), term.get("art30_item", base.art30_item), base.values | values
        )
        own_labels |= {
            f"{key.lower()}.{value}": meaning["label"]
            for value, meaning in term.get("values", {}).items()
            if meaning and "label" in meaning and path != _SHIPPED
        }
    if path != _SHIPPED:  # The law fixes their values, whether or not a vocabulary repeats them.
        terms = {key: _shipped().terms[key] for key in LEGAL_TERMS} | terms
    name = " ".join(filter(None, (document.get("name", path.stem), document.get("version"))))
    return Vocabulary(name, terms, own_labels)


def _extended(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    added = {
        "label": base.get("label", {}) | own.get("label", {}),
        "aliases": [*base.get("aliases", ()), *own.get("aliases", ())],
    }
    return base | own | added


def legal_bases() -> tuple[str, ...]:
    """The legal bases of the shipped vocabulary."""
    return tuple(_shipped().term("legal_basis").values)


def bases_named(text: str) -> tuple[str, ...]:
    """The legal bases of the shipped vocabulary that a text names."""
    return _shipped().named_in("legal_basis", text)

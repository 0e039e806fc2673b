"""Tells whether a stated kind of data subject is the one that was asked for, in whatever words."""

import re
from functools import cache

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.doubts import says_nothing, without_what_is_denied
from qedro_core.documents.words.lists import any_of, spaced
from qedro_core.model.statements import Statements
from qedro_core.model.values import NONE

_KEY = "subject_type"
_ENDING = re.compile(r"r?(?:in(?:nen)?)?|n(?:en|den?)?|e?s?")


def subjects_in(said: Statements) -> set[str]:
    """A ditto, a bare "yes" or the like names nobody. Beside others, it leaves open who else is meant."""
    texts = set(said.texts(_KEY)) - {NONE}
    return set() if all(map(says_nothing, texts)) else texts


class KindOfPeople:
    def __init__(self, wanted: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.value = vocabulary.value_called(_KEY, wanted)
        self._meant = self._kinds(self.value)
        self.are, self.may_be = cache(self._are), cache(self._may_be)

    def among(self, said: Statements) -> bool:
        return any(map(self.are, subjects_in(said)))

    def possibly_among(self, said: Statements) -> bool:
        """Whether none of the statements names them, and one is not understood to mean other people."""
        subjects = subjects_in(said)
        return any(map(self.may_be, subjects)) and not any(map(self.are, subjects))

    def _are(self, text: str) -> bool:
        own_words = rf"(?<!\w){re.escape(spaced(self.value))}(?:s|e|e?n|innen)?(?!\w)"
        return bool(self._kinds(text) & self._meant or re.search(own_words, _without_others(text)))

    def _may_be(self, text: str) -> bool:
        """Both must be a kind that the vocabulary knows, or nobody can say that they are other people."""
        return not (self._is_a_kind(text) and self._is_a_kind(self.value))

    def _is_a_kind(self, text: str) -> bool:
        """An alias such as "Mitarbeite*" also fits "Mitarbeiterkinder", so only an ending may follow it."""
        value = self._vocabulary.term_called(_KEY, text)
        aliases = self._vocabulary.term(_KEY).values.get(value or "", {}).get("aliases", ())
        stems = [spaced(alias).rstrip("*") for alias in aliases if alias.endswith("*")]
        endings = [spaced(text).removeprefix(stem) for stem in stems if spaced(text).startswith(stem)]
        return bool(value) and all(map(_ENDING.fullmatch, endings))

    def _kinds(self, text: str) -> set[str]:
        value = self._vocabulary.value_called(_KEY, text)
        return {spaced(value), *map(spaced, self._vocabulary.named_in(_KEY, _without_others(text)))}


def _without_others(text: str) -> str:
    """Without the people whom the text mentions and does not mean, as in "staff of customers"."""
    words = without_what_is_denied(text)
    return re.sub(rf"\b{any_of('subjects', 'not_meant')} .*?(?=[,;)]| (?:and|und|et) |$)", " ", words)

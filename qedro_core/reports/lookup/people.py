"""Tells whether a stated kind of data subject is the one that was asked for, in whatever words."""

import re
from difflib import get_close_matches
from functools import cache

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.lists import any_of, plain
from qedro_core.model.statements import Statements
from qedro_core.model.values import NONE

_KEY = "subject_type"
_SHORTEST_PART = 4


def subjects_in(said: Statements) -> set[str]:
    return set(said.texts(_KEY)) - {NONE}


class People:
    def __init__(self, wanted: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.value = vocabulary.value_called(_KEY, wanted)
        self._meant = self._kinds(self.value)
        self._names = self._names_for(self.value)
        self.are, self.may_be = cache(self._are), cache(self._may_be)

    def among(self, said: Statements) -> bool:
        return any(map(self.are, subjects_in(said)))

    def possibly_among(self, said: Statements) -> bool:
        """Whether none of the statements names them, and one comes close."""
        subjects = subjects_in(said)
        return any(map(self.may_be, subjects)) and not any(map(self.are, subjects))

    def _are(self, text: str) -> bool:
        own_words = rf"(?<!\w){re.escape(_spaced(self.value))}(?:s|e|e?n|innen)?(?!\w)"
        return bool(self._kinds(text) & self._meant or re.search(own_words, _without_others(text)))

    def _may_be(self, text: str) -> bool:
        """Whether one name is part of the other, as in "Bestandskunden", or is spelt nearly like it."""
        return any(
            (min(len(name), len(other)) >= _SHORTEST_PART and (name in other or other in name))
            or get_close_matches(name, other.split(), cutoff=0.85)
            for name in self._names
            for other in self._names_for(text)
        )

    def _kinds(self, text: str) -> set[str]:
        value = self._vocabulary.value_called(_KEY, text)
        return {_spaced(value), *map(_spaced, self._vocabulary.named_in(_KEY, _without_others(text)))}

    def _names_for(self, text: str) -> set[str]:
        names = [text]
        for value in self._vocabulary.named_in(_KEY, text):
            aliases = self._vocabulary.term(_KEY).values.get(value, {}).get("aliases", ())
            names += (value, *self._vocabulary.labels(_KEY, value).values(), *aliases)
        return {_spaced(name).replace("*", "") for name in names}


def _spaced(text: str) -> str:
    return re.sub(r"[-_]", " ", plain(text))


def _without_others(text: str) -> str:
    """Without the people whom the text mentions and does not mean, as in "staff of customers"."""
    words = re.sub(rf"\b{any_of('answers', 'exceptions')}\b[^;)]*", " ", _spaced(text))
    return re.sub(rf"\b{any_of('subjects', 'not_meant')} .*?(?=[,;)]| (?:and|und|et) |$)", " ", words)

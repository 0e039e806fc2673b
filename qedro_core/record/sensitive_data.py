"""Tells which sensitive data a text states, and which it only hints at."""

import re
from functools import lru_cache

from qedro_core.documents.values import LIST_COMMA
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import says_yes
from qedro_core.documents.words.citations import cites_a_condition, is_only_a_citation
from qedro_core.documents.words.doubts import hints_of_sensitive_data, reason_to_ask
from qedro_core.documents.words.lists import as_words, clauses, items, plain
from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import NONE

OFFENCES = "criminal-offences"
_AND = re.compile(r" (?:and|und|sowie|et) |/")


def _category_called(text: str, vocabulary: Vocabulary) -> str | None:
    for name in (text, as_words("categories", "about").sub("", plain(text)).strip()):
        if vocabulary.term_called("data_category", name) == OFFENCES:
            return OFFENCES
        if category := vocabulary.term_called("special_category", name):
            return category
    return None


def sensitive_values_in(statement: Statement, vocabulary: Vocabulary) -> frozenset[str]:
    """The special categories, or offences, that a category is or lists, apart from remarks in brackets."""
    if statement.value.says_none:
        return frozenset()
    if statement.field == "special_category" and statement.origin.is_from_a_system:
        return frozenset([statement.value.text])
    return listed_in(statement.field, statement.value.text, vocabulary)


@lru_cache(maxsize=1 << 12)
def listed_in(key: str, text: str, vocabulary: Vocabulary) -> frozenset[str]:
    """The same for a person's text in the field `key`."""
    pieces = [
        re.sub(r"\s*\(.*", "", piece).strip()
        for piece in (text, *(own for item in items(text) for own in LIST_COMMA.split(item)))
        if not as_words("doubts", "denial").search(plain(piece))
    ]
    if key == "special_category" and names_only_categories(text, vocabulary):
        pieces += _names_in(text)
    return frozenset(filter(None, (_category_called(piece, vocabulary) for piece in pieces)))


def _names_in(text: str) -> list[str]:
    listed = (
        name for clause in clauses(re.sub(r"\((?:Art|§)[^()]*\)", ",", text)) for name in _AND.split(clause)
    )
    return [name for name in listed if not says_yes(name)]


def names_only_categories(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the whole text is a list of special categories, perhaps with a citation in brackets."""
    cited = re.findall(r"\(((?:Art|§)[^()]*)\)", text)
    return bool(_category_called(text, vocabulary)) or (
        bool(names := _names_in(text))
        and all(_category_called(name, vocabulary) for name in names)
        and all(
            is_only_a_citation("art9_condition", own) or re.fullmatch(r"Art\W+9\W+[A-Z-]+", own)
            for own in cited
        )
    )


@lru_cache(maxsize=1 << 12)
def hinted_in(text: str, vocabulary: Vocabulary) -> frozenset[str]:
    """`any` stands for a special category that the text does not name."""
    offences = [name for name in vocabulary.mentioned_in("data_category", text) if name == OFFENCES]
    return frozenset(
        (*hints_of_sensitive_data(text), *vocabulary.mentioned_in("special_category", text), *offences)
    )


def sensitive_categories(said: Statements, vocabulary: Vocabulary) -> list[str]:
    """The categories that a screening must not overlook, also where they are not understood."""
    special = [
        text
        for text in said.texts("special_category")
        if text != NONE
        and (vocabulary.named_in("special_category", text) or not reason_to_ask("legal_basis", text))
    ]
    ordinary = (
        text
        for text in said.texts("data_category")
        if vocabulary.named_in("special_category", text)
        or OFFENCES in vocabulary.named_in("data_category", text)
    )
    return [*sorted(set(special)), *sorted(set(ordinary))]


def cited_conditions(said: Statements, vocabulary: Vocabulary) -> list[str]:
    """The texts that give a condition of Art. 9(2). People often cite it beside the basis or a category."""
    elsewhere = filter(cites_a_condition, said.texts("legal_basis", *CATEGORY_KEYS))
    return [
        *(text for text in said.texts("art9_condition") if vocabulary.named_in("art9_condition", text)),
        *elsewhere,
    ]

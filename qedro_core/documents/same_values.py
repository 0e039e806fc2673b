"""When two values of a field are the same. Case, spaces and the language of a label do not matter."""

from collections.abc import Iterable

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.periods import comparable
from qedro_core.model.values import Value


def identity(key: str, value: Value, vocabulary: Vocabulary) -> str:
    """What two values must share to be the same."""
    if value.about:
        return f"{identity('data_category', Value(value.about), vocabulary)}: {comparable(key, value.text)}"
    return comparable(key, vocabulary.value_called(key, value.text))


def identities(key: str, values: Iterable[Value], vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(identity(key, value, vocabulary) for value in values)


def without(
    key: str, values: Iterable[Value], others: Iterable[Value], vocabulary: Vocabulary
) -> tuple[Value, ...]:
    known = identities(key, others, vocabulary)
    return tuple(value for value in values if identity(key, value, vocabulary) not in known)


def among(
    key: str, values: Iterable[Value], others: Iterable[Value], vocabulary: Vocabulary
) -> tuple[Value, ...]:
    known = identities(key, others, vocabulary)
    return tuple(value for value in values if identity(key, value, vocabulary) in known)


def distinct(values: Iterable[Value]) -> tuple[Value, ...]:
    """One for each text. Of two with one text, the later counts, unless only the earlier has parts."""
    by_text: dict[str, Value] = {}
    for value in values:
        if value.parts or str(value) not in by_text:
            by_text[str(value)] = value
    return tuple(by_text.values())

"""When two values of a field are the same. Case, spaces and the language of a label do not matter."""

from collections.abc import Iterable, Iterator, Sequence

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.periods import comparable
from qedro_core.model.values import Period, Value


def identity(key: str, value: Value, vocabulary: Vocabulary) -> str:
    """What two values must share to be the same."""
    if value.about:
        return f"{identity('data_category', Value(value.about), vocabulary)}: {comparable(key, value.text)}"
    return comparable(key, vocabulary.value_called(key, value.text))


def identities(key: str, values: Iterable[Value], vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(identity(key, value, vocabulary) for value in values)


def same(key: str, first: Iterable[Value], second: Iterable[Value], vocabulary: Vocabulary) -> bool:
    return identities(key, first, vocabulary) == identities(key, second, vocabulary)


def same_in_every_part(
    key: str, first: Sequence[Value], second: Sequence[Value], vocabulary: Vocabulary
) -> bool:
    """A processor's contract is no part of its text."""
    contracts = [{value.parts.get("contract") for value in own} - {None} for own in (first, second)]
    return same(key, first, second, vocabulary) and contracts[0] == contracts[1]


def content_texts(key: str, values: Iterable[Value], vocabulary: Vocabulary) -> Iterator[str]:
    """As an approval keeps them. A legal basis is the same whether it is cited or named."""
    for value in values:
        if isinstance(value, Period):
            yield str(Value(value.length or value.text, value.about))
        else:
            text = vocabulary.value_called(key, str(value))
            yield from dict.fromkeys(
                (*(vocabulary.named_in(key, text) if key == "legal_basis" else ()), text)
            )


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

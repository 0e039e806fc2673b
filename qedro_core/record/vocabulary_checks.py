"""Holds values against the closed terms of the vocabulary."""

from qedro_core.documents.shapes import nearest
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.findings import Finding, SubjectKind
from qedro_core.model.statements import Statement
from qedro_core.record.findings import UNRECOGNISED
from qedro_core.wording import translatable


def is_unrecognised(statement: Statement, vocabulary: Vocabulary) -> bool:
    """A job must send the term's own value. In the config a person may also name or cite it.

    A register and a decision are kept in people's own words.
    """
    key, text = statement.field, statement.value.text
    if statement.route == "event":
        return vocabulary.lacks(key, text)
    return statement.route not in ("register", "decision") and vocabulary.lacks_written(key, text)


def unrecognised(kind: SubjectKind, subject: str, key: str, value: str, vocabulary: Vocabulary) -> Finding:
    guess = nearest(value, vocabulary.term(key).values)
    return UNRECOGNISED.about(
        kind,
        subject,
        translatable("{subject}: '{value}' is not a value of {key}.", subject=subject, value=value, key=key),
        fix=translatable("Did you mean '{guess}'?", guess=guess) if guess else None,
        aspects=[f"{key}={value}"],
    )

"""Puts what the record says so far into words for an owner."""

from qedro_core.documents.glossary import label_of, own_words, parts_in_words
from qedro_core.documents.reviews.values import FieldState
from qedro_core.model.fields import BY_KEY
from qedro_core.model.values import Value
from qedro_core.record.retention import Retention
from qedro_core.wording import labelled, say


def recorded(key: str, shown: FieldState) -> str:
    def words(value: Value) -> str:
        if value.about:
            category, period = label_of("data_category", value.about), label_of(key, value.text)
            return str(labelled(category, period))
        if value.parts:
            return parts_in_words(key, value.parts)
        return label_of(key, value.text) if key in BY_KEY else own_words(value.text)

    reported = dict.fromkeys(map(words, shown.reported))
    stated = dict.fromkeys(
        text for text in map(words, (*shown.stated, *shown.of_activities)) if text not in reported
    )
    return "\n".join((*stated, *(marked(text, True) for text in reported))) or say("not stated")


def retention_in_words(kept: Retention) -> str:
    category = (
        label_of("data_category", kept.category) if kept.category else say("data of no stated category")
    )
    period = kept.as_written or (label_of("retention", kept.period) if kept.period else say("not stated"))
    return marked(str(labelled(category, period)), kept.provenance.is_from_a_system)


def marked(text: str, is_from_a_system: bool) -> str:
    return say("{value} (from a system)", value=text) if is_from_a_system else text

"""Finds where what a person wrote about an entry contradicts what its jobs emitted."""

from collections.abc import Iterator, Sequence

from qedro_core.documents.glossary import field_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.periods import periods_in
from qedro_core.model.fields import BY_KEY
from qedro_core.model.values import NONE
from qedro_core.record.gaps import Gap, Processing
from qedro_core.record.open_items import DISPUTED
from qedro_core.record.retention import CATEGORY_KEYS, periods_of
from qedro_core.wording import some, translatable


def disputes(processing: Processing, vocabulary: Vocabulary) -> Iterator[Gap]:
    own = processing.merged.own
    emitted = {
        found.value.text for found in processing.merged.shown.of("legal_basis") if found.origin.is_evidence
    }
    for text in own.texts("legal_basis"):
        if (named := set(vocabulary.named_in("legal_basis", text))) and (others := sorted(emitted - named)):
            yield _dispute("legal_basis", [text], others)

    special = {
        found.value.text
        for holder in processing.holders
        for found in holder.statements.of("special_category")
        if found.origin.is_evidence and not (found.withdrawn or found.value.says_none)
    }
    stated = own.texts("special_category")
    named = {value for text in stated for value in vocabulary.named_in("special_category", text)}
    if (stated == (NONE,) or named) and (unnamed := sorted(special - named)):
        yield _dispute("special_category", stated, unnamed)

    texts, categories = own.texts("retention"), {period.about for period in own.values("retention")}
    periods = {spelt for text in texts for spelt in periods_in(text)}
    # A period that is given for one category says nothing about the others.
    covers_all = not categories <= set(processing.texts(*CATEGORY_KEYS))
    emitted = {
        kept.period.length
        for holder in processing.holders
        for kept in periods_of(holder.statements)
        if kept.origin.is_evidence and kept.period.length and (covers_all or kept.category in categories)
    }
    if periods and (others := sorted(emitted - periods)):
        yield _dispute("retention", texts, others)


def _dispute(key: str, stated: Sequence[str], emitted: Sequence[str]) -> Gap:
    what = translatable(
        "{field}: the entry states '{stated}', and its jobs reported '{emitted}'.",
        field=BY_KEY[key].label,
        stated=some(field_values(key, dict.fromkeys(stated)), None, separator="; "),
        emitted=some(field_values(key, emitted), None),
    )
    return Gap(DISPUTED, what, key)

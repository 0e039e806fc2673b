"""Finds where what a person wrote about an entry contradicts what its jobs emitted."""

from collections.abc import Iterator, Sequence

from qedro_core.documents.glossary import field_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.periods import period, periods_in
from qedro_core.model.fields import BY_KEY
from qedro_core.model.values import NONE, Claim
from qedro_core.record.gaps import Gap, Work
from qedro_core.record.open_items import DISPUTED
from qedro_core.record.retention import CATEGORY_KEYS, periods_of_holder, stated_periods
from qedro_core.wording import some, translatable


def disputes(work: Work, stated_basis: Claim, vocabulary: Vocabulary, *, of_owner: bool) -> Iterator[Gap]:
    emitted_bases = {claim.value or "" for claim in work.legal_bases if claim.provenance.is_evidence}
    if (
        stated_basis.value
        and stated_basis.names
        and (others := sorted(emitted_bases - set(stated_basis.names)))
    ):
        yield _dispute("legal_basis", [stated_basis.value], others)
    if not of_owner:
        return  # The config's disagreements are findings, for the engineer who keeps it.
    labels = [
        label
        for holder in work.holders
        for label in holder.labels
        if label.provenance.is_evidence and not (label.withdrawn or label.value == NONE)
    ]
    special = sorted({label.value for label in labels if label.key == "special_category"})
    stated = work.described.texts("special_category")
    named = {value for text in stated for value in vocabulary.named_in("special_category", text)}
    if (stated == (NONE,) or named) and (unnamed := [value for value in special if value not in named]):
        yield _dispute("special_category", stated, unnamed)
    texts, by_category = stated_periods(work.described), work.described.values.get("retention")
    periods = {spelt for text in texts for spelt in periods_in(text)}
    # A period that is given for one category says nothing about the others.
    others_only = isinstance(by_category, dict) and {*by_category} <= set(work.values(*CATEGORY_KEYS))
    emitted = {
        spelt
        for holder in work.holders
        for category, text, origin in periods_of_holder(holder.labels)
        if origin.is_evidence and (spelt := period(text))
        if not others_only or category in (by_category or ())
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

"""Finds the texts of which Qedro is not sure. It quotes each, and claims nothing about it."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import chain

from qedro_core.documents.glossary import field_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import is_blank, says_none
from qedro_core.documents.words.citations import is_only_a_citation
from qedro_core.documents.words.doubts import hints_at_a_third_country, reason_to_ask
from qedro_core.documents.words.lists import items, plain
from qedro_core.documents.words.paperwork import says_it_exists
from qedro_core.documents.words.periods import sets_a_time_limit
from qedro_core.documents.words.places import is_in_the_eea
from qedro_core.documents.words.transfers import fault_of
from qedro_core.model.fields import BY_KEY, CATEGORY_KEYS, field_for
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Party, Transfer, Value
from qedro_core.record.merge import Merged
from qedro_core.record.open_items import TO_CHECK
from qedro_core.record.processing import Gap, Processing
from qedro_core.record.retention import kind_of_data, periods_by_kind
from qedro_core.record.sensitive_data import (
    OFFENCES,
    cited_conditions,
    hinted_in,
    names_only_categories,
    sensitive_values_in,
)
from qedro_core.wording import Message, Text, some, translatable

NOT_SURE = translatable("{field}: Qedro is not sure how to read '{text}'.")
_BECAUSE = translatable("{field}: Qedro is not sure how to read '{text}', because of '{words}'.")
_NO_PERIOD = translatable(
    "{field}: Qedro is not sure of '{text}', as it finds no period or ending event there."
)
_NO_BASIS = translatable("{field}: Qedro is not sure of '{text}', as it finds no basis of Art. 6(1) there.")
_SPECIAL = translatable(
    "{field}: Qedro is not sure whether '{text}' involves a special category of data. "
    "If it does, state the category and its condition under Art. 9."
)
_OFFENCES = translatable(
    "{field}: Qedro is not sure whether '{text}' involves data about criminal offences. "
    "If it does, state its basis under Art. 10."
)
_ABROAD = translatable(
    "{field}: Qedro is not sure whether '{text}' means a transfer, although none is stated."
)
MAY_MEAN = translatable(
    "{field}: '{text}' may mean {names}. "
    "If so, give each name an item of its own, or list the text as another name."
)
HINTS = frozenset(own.text for own in (_SPECIAL, _OFFENCES, _ABROAD, MAY_MEAN))
"""The wordings of the items whose text only hints at a value of another field."""
_OF_A_PROCESSOR = ("on_behalf_of", "description", "transfers", "security_measures")
# These name somebody or something, and say nothing about the data.
_ONLY_NAMES = ("controller", "reference", "job", "includes", "inputs", "domain")


def texts_to_check(processing: Processing, vocabulary: Vocabulary) -> Iterator[Gap]:
    """Those under the items of Art. 30 and the legal bases."""
    merged = processing.merged
    is_processor = merged.own.text("role") == "processor"
    keys = _OF_A_PROCESSOR if is_processor else dict.fromkeys((*BY_KEY, *vocabulary.classification))
    recipients = [party.name for party in merged.shown.typed("recipients", Party)]
    without_data = {holder.name for holder in processing.holders if holder.holds_no_personal_data}
    for key in (key for key in keys if key not in ("dpia", "systems")):
        for said in _written(merged, key, without_data):
            if what := _doubt_about(said, recipients, vocabulary):
                yield _question(what, key, said.value)
    yield from () if is_processor else _kinds_left_out(merged, vocabulary)


def _kinds_left_out(merged: Merged, vocabulary: Vocabulary) -> Iterator[Gap]:
    """A text that gives each kind of data its period may forget one."""
    stated = merged.own.values("retention")
    given = {kind for kind, _ in periods_by_kind(stated[0].text, vocabulary)} if len(stated) == 1 else set()
    held = (value.text for value in merged.own.values(*CATEGORY_KEYS) if given and not value.says_none)
    kinds = {kind_of_data(text, vocabulary): text for text in held}
    if given & kinds.keys() and (left := [text for kind, text in kinds.items() if kind not in given]):
        what = translatable(
            "{field}: Qedro is not sure of '{text}', as it finds no period for {categories} there."
        )
        yield _question(
            what.filled(categories=some(field_values("data_category", left), 8)), "retention", stated[0]
        )


def none_to_check(processing: Processing, key: str) -> Gap | None:
    """Every processing has subjects and categories of data, but "none" is not the same as a blank."""
    own = processing.merged.own
    return _question(NOT_SURE, key, own.values(key)[0]) if own.says_none(key) else None


def _question(what: Message, key: str, value: Value) -> Gap:
    text = value.own_words or (translatable("none") if value.says_none else value.text)
    return Gap(TO_CHECK, what.filled(field=field_for(key).title, text=text), key)


def _written(merged: Merged, key: str, without_data: set[str]) -> list[Statement]:
    """What people wrote, and that counts. `without_data` are the holders of no personal data."""
    written = list(merged.shown.of(key))
    if key == "security_measures" and not merged.own.of(key):
        # The record does not show one part's "none" beside another's measures.
        written += (said for part in merged.parts for said in part.of(key) if said.value.says_none)
    is_about_data = field_for(key).kind == "classification"
    return [
        said
        for said in written
        if not said.origin.is_from_a_system
        if not (is_about_data and said.subject.kind != "entry" and said.subject.id in without_data)
    ]


def _doubt_about(said: Statement, recipients: list[str], vocabulary: Vocabulary) -> Message | None:
    key, value, text = said.field, said.value, said.value.text
    if value.says_none or (key == "art10_basis" and says_none(text)):
        return NOT_SURE if key in ("security_measures", "retention") else None
    if isinstance(value, Transfer):
        is_unclear = fault_of(value.parts, recipients) == "not-understood"
        return NOT_SURE if is_unclear or reason_to_ask(key, value.parts.get("recipient", "a name")) else None
    if key == "special_category":
        return None if names_only_categories(text, vocabulary) else NOT_SURE
    if key in ("art9_condition", "art10_basis"):
        is_known = vocabulary.term_called(key, text) or is_only_a_citation(key, text)
        return None if is_known and not reason_to_ask("legal_basis", text) else NOT_SURE
    if key == "residency" and vocabulary.in_eea(text) is not None:
        return None
    if words := reason_to_ask(key, value.name):
        return NOT_SURE if words == text else _BECAUSE.filled(words=words)
    if key == "retention" and not all(
        map(sets_a_time_limit, (text, *(own for own in items(text) if ":" in own)))
    ):
        return _NO_PERIOD
    return _NO_BASIS if key == "legal_basis" and not vocabulary.named_in(key, text) else None


def paperwork_to_check(shown: Statements, today: date) -> Iterator[Gap]:
    for text in shown.texts("dpia"):
        if says_it_exists(text, today) is None:
            yield Gap(TO_CHECK, NOT_SURE.filled(field=BY_KEY["dpia"].title, text=text), "dpia")
    for party in shown.typed("recipients", Party):
        if (text := party.parts.get("contract", "")) and says_it_exists(text, today, party.name) is None:
            label = translatable("contract with {name}", name=party.name)
            yield Gap(TO_CHECK, NOT_SURE.filled(field=label, text=text), "contract")


def hints_to_check(
    processing: Processing, further: Mapping[str, str], vocabulary: Vocabulary
) -> Iterator[Gap]:
    """What any text suggests, and the entry does not state."""
    merged = processing.merged
    texts = list(_every_text(processing, further))
    transfers = merged.shown.values("transfers")
    if transfers and all(
        own.says_none or is_in_the_eea(own.parts.get("country", own.text)) for own in transfers
    ):
        # A place that is understood has an open item of its own.
        placed = {text for text in processing.texts("residency") if vocabulary.in_eea(text) is not None}
        abroad = (pair for pair in texts if pair[1] not in placed and hints_at_a_third_country(pair[1]))
        yield from _each(abroad, _ABROAD, "transfers")
    if merged.own.text("role") == "processor":
        return
    stated = {
        name for said in merged.shown.of(*CATEGORY_KEYS) for name in sensitive_values_in(said, vocabulary)
    }
    asked = {
        text for text in merged.shown.texts("special_category") if not names_only_categories(text, vocabulary)
    }
    hints = [
        (label, text, hinted_in(text, vocabulary) - stated) for label, text in texts if text not in asked
    ]
    conditions = cited_conditions(merged.shown, vocabulary)
    if conditions and merged.own.says_none("special_category"):
        none = merged.own.values("special_category")[0]
        yield _question(_BECAUSE.filled(words=conditions[0]), "special_category", none)
    if not (conditions or merged.shown.lists_some("art9_condition")):
        passed_over = {OFFENCES, *["any"] * bool(stated - {OFFENCES})}
        yield from _each(
            ((label, text) for label, text, found in hints if found - passed_over),
            _SPECIAL,
            "special_category",
        )
    cites_article_10 = any(
        re.search(r"\bart\w*\W*10\W+(?:ds-?gvo|gdpr|rgpd)", plain(text))
        for text in merged.shown.texts("legal_basis")
    )
    if not (cites_article_10 or merged.shown.lists_some("art10_basis")):
        yield from _each(
            ((label, text) for label, text, found in hints if OFFENCES in found), _OFFENCES, "art10_basis"
        )


def _every_text(processing: Processing, further: Mapping[str, str]) -> Iterator[tuple[Text, str]]:
    """Each with the name of its field or column. The categories come first, as they say the most."""
    merged = processing.merged
    written = (
        said
        for said in chain(merged.own, *merged.parts)
        if said.route != "event" and said.field not in _ONLY_NAMES
    )
    for said in (*merged.shown.of(*CATEGORY_KEYS), *written):
        if not said.value.says_none:
            yield field_for(said.field).title, said.value.text
    for heading, text in further.items():
        if not (is_blank(text) or says_none(text) or text == "0"):
            yield heading, text
            # A tick says what its heading says.
            yield translatable("heading"), heading


def _each(texts: Iterator[tuple[Text, str]], what: Message, key: str) -> Iterator[Gap]:
    for label, text in texts:
        yield Gap(TO_CHECK, what.filled(field=label, text=text), key)

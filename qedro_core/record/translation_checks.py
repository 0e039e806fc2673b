"""The record holds one language of a text. This asks where another may say something else."""

from collections.abc import Hashable, Iterator
from datetime import date

from qedro_core.documents.translations import Translations
from qedro_core.documents.words.doubts import reason_to_ask
from qedro_core.documents.words.paperwork import says_it_exists
from qedro_core.documents.words.periods import periods_in
from qedro_core.documents.words.places import place_words
from qedro_core.model.fields import field_for
from qedro_core.model.statements import Statements
from qedro_core.record.open_items import TO_CHECK
from qedro_core.record.processing import Gap
from qedro_core.wording import translatable

_DIFFERS = translatable("{field}: Qedro is not sure that '{other}' says the same as '{text}'.")
_SEVERAL = translatable(
    "{field}: '{text}' has several translations into one language, so none is shown. "
    "Give each a wording of its own."
)


def translations_to_check(shown: Statements, translations: Translations, today: date) -> Iterator[Gap]:
    for said in (said for said in shown if translations and not said.value.says_none):
        for part, text in (("", said.value.text), *said.value.parts.items()):
            key = "dpia" if part == "contract" else said.field
            for other in translations.get(text, {}).values():
                if not other or _understood(key, other, today) != _understood(key, text, today):
                    what = _DIFFERS.filled(other=other) if other else _SEVERAL
                    yield Gap(TO_CHECK, what.filled(field=field_for(said.field).title, text=text), said.field)


def _understood(key: str, text: str, today: date) -> Hashable:
    if key == "dpia":
        return says_it_exists(text, today)
    facts = place_words(text) if key == "transfers" else periods_in(text) if key == "retention" else None
    return frozenset(facts or ()), bool(reason_to_ask(key, text))

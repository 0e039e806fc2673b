"""Puts documents into words, in the reader's language.

Every sentence is written whole, in English, inside a call to one of these functions. Babel collects the
sentences from those calls into the catalogues under `locales/`.

- `say` and `say_count` give text in the language that is being drawn.
- `translatable` and `translatable_count` give a `Message`, which is put into words later.
"""

from qedro_core.wording.language import ENGLISH, Language, current_language, drawing_in
from qedro_core.wording.messages import (
    Message,
    Shortlist,
    Text,
    labelled,
    say,
    say_count,
    some,
    translatable,
    translatable_count,
)

__all__ = [
    "ENGLISH",
    "Language",
    "Message",
    "Shortlist",
    "Text",
    "current_language",
    "drawing_in",
    "labelled",
    "say",
    "say_count",
    "some",
    "translatable",
    "translatable_count",
]

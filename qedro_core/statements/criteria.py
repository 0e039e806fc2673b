"""The criteria that call for an impact assessment, and a person's answers about them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from qedro_core.statements.shapes import TEXT, TEXTS, Either, MapOf, Then
from qedro_core.statements.words.answers import is_placeholder, says_none, says_yes
from qedro_core.statements.words.lists import any_of, plain
from qedro_core.wording import Message, translatable


class Criterion(NamedTuple):
    label: Message
    question: Message
    is_case: bool = False
    """One of the three cases of Art. 35(3). The others are the nine criteria of the guidelines WP248."""


CRITERIA = {
    "evaluation": Criterion(
        translatable("evaluation or scoring"),
        translatable("Are people rated, scored or profiled, or is their behaviour predicted?"),
    ),
    "automated-decisions": Criterion(
        translatable("automated decisions"),
        translatable("Does a program make decisions that have legal or similarly serious effects on people?"),
    ),
    "monitoring": Criterion(
        translatable("systematic monitoring"), translatable("Are people watched or tracked systematically?")
    ),
    "sensitive-data": Criterion(
        translatable("sensitive or highly personal data"),
        translatable(
            "Is the data sensitive or highly personal, such as health, finances, "
            "location or private messages?"
        ),
    ),
    "large-scale": Criterion(
        translatable("large scale"),
        translatable("Does it concern very many people, or very much data about them?"),
    ),
    "combining": Criterion(
        translatable("matching or combining datasets"),
        translatable(
            "Is data combined that was collected for different purposes, "
            "in a way that people would not expect?"
        ),
    ),
    "vulnerable-subjects": Criterion(
        translatable("vulnerable people"),
        translatable("Does it concern people who depend on you, such as children, patients or employees?"),
    ),
    "new-technology": Criterion(
        translatable("new technology"),
        translatable("Does it use a new technology, or a known one in a new way?"),
    ),
    "blocks-rights": Criterion(
        translatable("blocking a right, service or contract"),
        translatable("Can it keep people from using a right, getting a service or making a contract?"),
    ),
    "art35-a": Criterion(
        translatable("Art. 35(3)(a): automated evaluation that leads to decisions"),
        translatable(
            "Are people evaluated automatically and in depth, "
            "and do decisions with serious effects rest on that?"
        ),
        is_case=True,
    ),
    "art35-b": Criterion(
        translatable("Art. 35(3)(b): special categories or offences on a large scale"),
        translatable("Is data about health, religion, criminal offences or the like used on a large scale?"),
        is_case=True,
    ),
    "art35-c": Criterion(
        translatable("Art. 35(3)(c): monitoring public places on a large scale"),
        translatable("Is a place that is open to the public watched systematically and on a large scale?"),
        is_case=True,
    ),
}


def yes_or_no(text: str) -> str:
    words = plain(text)
    if re.fullmatch(r"not met|nicht erfuellt|non rempli", words) or says_none(text):
        return "no"
    if words in ("true", "met", "erfuellt", "rempli") or says_yes(re.split(r"[,(]", text)[0].strip()):
        return "yes"
    raise ValueError(f"takes yes or no, not '{text}'")


def _criterion(name: str) -> str:
    words = " ".join(re.sub(r"[\W_]", " ", plain(name)).split())
    for key in CRITERIA:
        # A word for "no" after the name would turn its meaning round.
        found = re.match(rf"{any_of('criteria', key)}\b(.*)", words)
        if found and not re.search(r"\b(?:no|not|nein|nicht|kein\w*|non|pas)\b", found[1]):
            return key
    raise ValueError(f"has no criterion '{name}': use {', '.join(CRITERIA)}, each with yes or no")


def _answers(pairs: Iterable[tuple[str, str | None]]) -> dict[str, str] | None:
    answers: dict[str, str] = {}
    for name, text in pairs:
        key = _criterion(name)
        if text and not is_placeholder(text) and answers.setdefault(key, yes_or_no(text)) != yes_or_no(text):
            raise ValueError(f"answers '{key}' with both yes and no")
    return answers or None


def _listed(texts: list[str]) -> dict[str, str] | None:
    """A criterion that is only named is met. One that is left out is not answered."""
    if len(texts) == 1 and says_none(texts[0]):
        return dict.fromkeys(CRITERIA, "no")
    items = [item for text in texts for item in re.split(r"[;,\n]", text) if not is_placeholder(item)]
    parts = (re.split(r"[:=]", item, maxsplit=1) for item in items)
    return _answers((name, answer[0].strip() if answer else "yes") for name, *answer in parts)


CRITERIA_SHAPE = Either(Then(MapOf(TEXT), lambda given: _answers(given.items())), Then(TEXTS, _listed))

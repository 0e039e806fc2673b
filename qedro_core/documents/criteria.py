"""The criteria that call for an impact assessment, and a person's answers about them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from qedro_core.documents.shapes import TEXT, TEXTS, Either, MapOf, Then
from qedro_core.documents.words.answers import is_blank, says_none, says_yes
from qedro_core.documents.words.lists import any_of, as_words, plain
from qedro_core.model.values import Value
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


def name_in_a_cell(key: str) -> str:
    """In the language being drawn. It has no comma and no colon, which would end it."""
    return f"Art. 35(3)({key[-1]})" if CRITERIA[key].is_case else str(CRITERIA[key].label).partition(",")[0]


def yes_or_no(text: str) -> str:
    words = plain(text)
    if re.fullmatch(r"not met|nicht erfuellt|non rempli", words) or says_none(text):
        return "no"
    if words in ("true", "met", "erfuellt", "rempli") or says_yes(re.split(r"[,(]", text)[0].strip()):
        return "yes"
    raise ValueError(translatable("takes yes or no, not '{text}'", text=text))


def _in_words(name: str) -> str:
    return " ".join(re.sub(r"[\W_]", " ", plain(name)).split())


def _mentioned(text: str) -> set[str]:
    return {key for key in CRITERIA if as_words("criteria", key).search(_in_words(text))}


def _criterion(name: str) -> str:
    for key, criterion in CRITERIA.items():
        # A word for "no" after the name would turn its meaning round.
        found = re.match(rf"{any_of('criteria', key)}\b(.*)", _in_words(name))
        if found and not re.search(r"\b(?:no|not|nein|nicht|kein\w*|non|pas)\b", found[1]):
            # The description of a case of Art. 35(3) uses the names of the nine criteria.
            others = [
                other
                for other in _mentioned(found[1]) - {key}
                if CRITERIA[other].is_case or not criterion.is_case
            ]
            if others:
                raise ValueError(
                    translatable(
                        "names more than one criterion in '{name}': put commas between them", name=name
                    )
                )
            return key
    raise ValueError(
        translatable(
            "has no criterion '{name}': use {choices}, each with yes or no",
            name=name,
            choices=", ".join(CRITERIA),
        )
    )


def _criteria(names: str) -> list[str]:
    """Those of a text such as "evaluation and large scale", "1 5 7" or "1-3"."""
    keys = []
    for name in map(
        str.strip, re.split(r"[/&+|]|\s(?:and|und|sowie|et)\s", f" {names} ", flags=re.IGNORECASE)
    ):
        span = re.fullmatch(r"([1-9]) ?(?:[-\u2013]|to|bis|a) ?([1-9])", plain(name))
        if span and span[1] < span[2]:
            keys += list(CRITERIA)[int(span[1]) - 1 : int(span[2])]
        elif re.fullmatch(r"[\d\s]+", name):
            keys += map(_criterion, name.split())
        elif name:
            keys.append(_criterion(name))
    return keys or [_criterion(names)]


def _answers(pairs: Iterable[tuple[str, str | None]]) -> dict[str, str] | None:
    answers: dict[str, str] = {}
    for name, text in pairs:
        for key in _criteria(name):
            if text and not is_blank(text) and answers.setdefault(key, yes_or_no(text)) != yes_or_no(text):
                raise ValueError(translatable("answers '{name}' with both yes and no", name=key))
    return answers or None


def criteria_in(texts: list[str]) -> dict[str, str] | None:
    """A criterion that is only named is met. One that is left out is not answered."""
    if len(texts) == 1 and says_none(texts[0]) and not _mentioned(texts[0]):
        return dict.fromkeys(CRITERIA, "no")
    items = [item for text in texts for item in re.split(r"[;,\n]", text) if not is_blank(item)]
    if crowded := [item for item in items if len(re.findall("[:=]", item)) > 1]:
        raise ValueError(
            translatable(
                "has more than one answer in '{text}': put commas between them", text=crowded[0].strip()
            )
        )
    parts = (re.split(r"[:=]", item, maxsplit=1) for item in items)
    return _answers((name, answer[0].strip() if answer else "yes") for name, *answer in parts)


CRITERIA_SHAPE = Either(Then(MapOf(TEXT), lambda given: _answers(given.items())), Then(TEXTS, criteria_in))


def with_criteria(before: Iterable[Value], given: Iterable[Value]) -> tuple[Value, ...]:
    """An answer about some criteria leaves the others as they were."""
    return tuple({answer.about: answer for answer in (*before, *given)}.values())

"""`suggest`: proposed classifications, and the rules that would confirm them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from msgspec import Struct

from qedro_core.documents.glossary import label_of, value_in_words
from qedro_core.documents.rules import NO_RULE, Rule
from qedro_core.model import document as doc
from qedro_core.model.fields import field_for
from qedro_core.model.findings import in_words, worded_members
from qedro_core.model.printing import printable
from qedro_core.model.values import NONE
from qedro_core.record.record import Record
from qedro_core.record.suggestions.guess import Ground, Guess, KeyAndValue
from qedro_core.reports.cells import column, names_line
from qedro_core.reports.derived import Derived, derived_from
from qedro_core.wording import say, say_count


class Suggestion(Struct, frozen=True, kw_only=True):
    dataset: str
    column: str | None
    key: str
    value: str
    reason: str
    ground: Ground
    wording: tuple[str, ...]
    parameters: dict[str, Any]

    @property
    def message(self) -> str:
        return self.reason


class Suggestions(Derived, frozen=True, kw_only=True):
    suggestions: tuple[Suggestion, ...]
    without_suggestion: tuple[str, ...]
    """Unclassified datasets for which there is no ground.

    That does not mean that they hold no personal data.
    """
    unclassified: int
    """How many datasets in view nobody has classified."""
    rules: str
    """YAML for the config."""

    def document(self) -> doc.Document:
        total = self.unclassified
        statement = say_count(
            "There are suggestions for {suggested} of {count} unclassified dataset. "
            "None is part of the record until a person confirms it.",
            "There are suggestions for {suggested} of {count} unclassified datasets. "
            "None is part of the record until a person confirms it.",
            total,
            suggested=total - len(self.without_suggestion),
        )
        limits = say(
            "A suggestion is a guess from names, and from where the data came from. It can be wrong, "
            "and it can "
            "miss something. A dataset with no suggestion may well hold personal data."
        )
        scope = self._scope(
            limits, names_line("no-suggestion", say("no suggestion"), self.without_suggestion)
        )
        return doc.Document(
            say("Suggested classifications"), self._verdict(statement), scope, self, self._body
        )

    def _body(self) -> list[doc.Block]:
        whole = doc.Absent(say("whole dataset"), key="whole-dataset")
        rows, cards = [], []
        for dataset, own in groupby(self.suggestions, key=lambda suggestion: suggestion.dataset):
            said = []
            for found in own:
                term, value = str(field_for(found.key).title), value_in_words(found.key, found.value)
                rows.append(doc.Row([dataset, found.column or whole, term, value, in_words(found)]))
                said.append(f"{term}: {value}. {in_words(found)}")
            cards.append(doc.Row([dataset, doc.Items(said, stacked=True)]))
        title, first, empty = (
            say("Suggestions"),
            column("dataset", say("dataset")),
            say("There is nothing to suggest."),
        )
        rest = [column("column", say("column")), column("term", say("term")), column("value", say("value"))]
        grid = doc.Table(title, [first, *rest, column("reason", say("reason"))], rows, empty=empty, main=True)
        table = doc.Table(
            title,
            [first, column("suggested", say("suggested"))],
            cards,
            "cards",
            empty,
            main=True,
            as_grid=grid,
        )
        advice = say(
            "Check each rule and correct it. "
            "Then paste it above the other rules under 'datasets:' in the config."
        )
        return [table, doc.Paragraph(advice), doc.Verbatim(self.rules)] if rows else [table]


def guess_in_words(term: KeyAndValue) -> str:
    return say("no personal data") if term[1] == NONE else label_of(*term)


def build_suggestions(record: Record) -> Suggestions:
    lineage = record.lineage
    guessed = {name: lineage.suggester.guesses(name) for name in record.datasets_to_classify}
    unclassified = [name for name in guessed if not lineage.dataset(name).is_classified]
    alike: dict[tuple[KeyAndValue, ...], list[str]] = defaultdict(list)
    for name, guesses in (item for item in guessed.items() if item[1]):
        alike[tuple(sorted({guess.term for guess in guesses}))] += _rule(
            str(name), guesses, lineage.dataset(name).rule or NO_RULE
        )
    return Suggestions(
        **derived_from(record, "suggest"),
        suggestions=tuple(_suggestion(str(name), found) for name, own in guessed.items() for found in own),
        without_suggestion=tuple(str(name) for name in unclassified if not guessed[name]),
        unclassified=len(unclassified),
        rules="\n".join(("datasets:", *(line for lines in alike.values() for line in lines))),
    )


def _suggestion(dataset: str, guess: Guess) -> Suggestion:
    worded = worded_members(guess.reason)
    return Suggestion(
        dataset=dataset,
        column=guess.column,
        key=guess.key,
        value=guess.value,
        reason=worded["message"],
        ground=guess.ground,
        wording=worded["wording"],
        parameters=worded["parameters"],
    )


def _rule(dataset: str, guesses: list[Guess], present: Rule) -> Iterator[str]:
    """Only the first rule that matches applies, so the new one repeats what the present one says."""
    values: dict[str, Any] = defaultdict(
        tuple,
        {**{key: present.statements.texts(key) for key in present.statements.fields}, **present.options},
    )
    for guess in guesses:
        values[guess.key] = tuple(dict.fromkeys((*values[guess.key], guess.value)))
    pattern = re.sub(r"[*?\[]", r"[\g<0>]", dataset)
    if present.pattern == pattern:
        yield "  # This takes the place of the rule that it has."
    yield f"  {_yaml(pattern)}:"
    yield from (f"    {key}: {_yaml(value)}" for key, value in values.items())


def _yaml(value: object) -> str:
    """JSON is also YAML. Its escapes keep a name whole that a terminal could not show."""
    text = json.dumps(value, ensure_ascii=False)
    return text if printable(text) == text else json.dumps(value)

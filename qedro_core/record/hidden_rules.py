"""Finds what a rule of the config would have said, if an earlier rule did not match first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qedro_core.documents.glossary import FieldValue
from qedro_core.documents.rules import Rule, Rules
from qedro_core.documents.same_values import among
from qedro_core.documents.settings import Settings
from qedro_core.documents.words.transfers import comparable_transfers
from qedro_core.model.fields import CATEGORY_KEYS, field_for
from qedro_core.model.identity import Name
from qedro_core.model.statements import Statement, Statements
from qedro_core.record.jobs import RuledJob
from qedro_core.record.open_items import RULES_DIFFER
from qedro_core.record.processing import Gap
from qedro_core.wording import some, translatable

_OF_JOBS = ("controller", "recipients", "transfers")


class HiddenStatement(NamedTuple):
    """A statement that the rule `first` keeps from a job or a dataset."""

    statement: Statement
    first: Rule
    subject: str


def hidden_from_job(job: RuledJob, rules: Rules) -> tuple[HiddenStatement, ...]:
    if not job.rule.pattern:
        return ()
    names = [job.name, *job.reported_names]
    applied = {job.rule.pattern, *(said.via for said in job.rule.statements)}
    later = [rule for rule in rules.matching(names) if rule.pattern not in applied]
    return tuple(_hidden(str(job.name), job.rule, later, _OF_JOBS))


def hidden_from_dataset(name: Name, matching: Sequence[Rule]) -> tuple[HiddenStatement, ...]:
    return (
        tuple(_hidden(str(name), matching[0], matching[1:], (*CATEGORY_KEYS, "residency")))
        if matching[1:]
        else ()
    )


def _hidden(
    subject: str, first: Rule, later: Iterable[Rule], keys: Iterable[str]
) -> Iterator[HiddenStatement]:
    """A narrow rule above a wide one is meant to overrule it, in the fields that it states itself."""
    for rule in later:
        is_narrower = "*" not in first.pattern or bool(Rules([rule]).matching([Name.parse(first.pattern)]))
        for said in rule.statements.of(*keys):
            if not (said.value.says_none or (is_narrower and first.statements.of(said.field))):
                yield HiddenStatement(said, first, subject)


def hidden_rule_gaps(
    entry_controller: str | None, shown: Statements, hidden: Iterable[HiddenStatement], settings: Settings
) -> Iterator[Gap]:
    """Only for what the entry does not show anyway."""
    subjects: dict[tuple[Statement, str, str], dict[str, None]] = defaultdict(dict)
    for said, first, subject in hidden:
        subjects[said, first.pattern, first.place][subject] = None
    for (said, pattern, place), names in subjects.items():
        if key := _field_that_differs(said, entry_controller, shown, settings):
            what = translatable(
                "{field}: the rule '{hidden}' ({hidden_place}) gives '{value}' for {subjects}, "
                "but the rule '{rule}' ({place}) matches first.",
                field=field_for(said.field).label,
                hidden=said.via,
                hidden_place=said.place,
                value=FieldValue(said.field, said.value.text),
                subjects=some(names),
                rule=pattern,
                place=place,
            )
            yield Gap(RULES_DIFFER, what, key, (said.via, said.value.text))


def _field_that_differs(
    said: Statement, controller: str | None, shown: Statements, settings: Settings
) -> str | None:
    key, text, vocabulary = said.field, said.value.text, settings.vocabulary
    if key == "controller":
        return key if settings.controllers and settings.controller_id(text) != controller else None
    if among(key, [said.value], shown.values(key), vocabulary):
        return None
    if key == "transfers":
        return None if comparable_transfers([text]) <= comparable_transfers(shown.texts(key)) else key
    if key == "residency":
        return None if vocabulary.in_eea(text) else "transfers"
    if key == "data_category":
        return "special_category" if vocabulary.named_in("special_category", text) else None
    return key

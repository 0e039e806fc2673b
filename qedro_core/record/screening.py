"""Screens an entry for the need of an impact assessment.

Only a person can say that a criterion is not met.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Literal

from qedro_core.documents.criteria import CRITERIA
from qedro_core.documents.glossary import FieldValue, field_values
from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.dates import without_dates
from qedro_core.documents.words.doubts import without_what_is_denied
from qedro_core.documents.words.lists import any_of, as_words, plain
from qedro_core.documents.words.paperwork import gives_a_reason, opens_with_not_needed, says_it_exists
from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.model.findings import Finding
from qedro_core.model.statements import Statements
from qedro_core.model.values import NONE
from qedro_core.record.details.checks import not_checked
from qedro_core.record.entry import Change, Entry, ScreenedCriterion
from qedro_core.record.findings import DPIA_INDICATED
from qedro_core.record.open_items import TO_CHECK
from qedro_core.record.reviews.explanations import WHAT_AN_ENTRY_DOES, what_it_does
from qedro_core.record.sensitive_data import cited_conditions, sensitive_categories, sensitive_values_in
from qedro_core.wording import Message, some, translatable, translatable_count

ScreeningOutcome = Literal["assessed", "not needed", "indicated", "undecided", "not indicated"]
_WHAT_IS_DONE = ("purpose", "description", "data_category", "systems")
_HIGHLY_PERSONAL = {"financial", "payment", "location", "communication"}


class Screening:
    def __init__(self, entries: Iterable[Entry], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._written_for: dict[str, set[str]] = defaultdict(set)
        for entry in entries:
            for runs in entry.jobs:
                for dataset in runs.writes if runs.purpose else ():
                    self._written_for[dataset].add(runs.purpose or "")

    def of(self, entry: Entry) -> list[ScreenedCriterion]:
        shown, raised = dict(self._shown(entry)), defaultdict(list)
        for key, ground in self._raised(entry, sensitive="sensitive-data" in shown):
            raised[key].append(ground)
        judged, answers = [], entry.criteria_answered
        # A "no" was said of the entry as it was. The next approval confirms it for what the entry has gained.
        if any(own.change == "added" and own.field in WHAT_AN_ENTRY_DOES for own in entry.approval.changes):
            answers = {key: answer for key, answer in answers.items() if answer == "yes"}
        for key in CRITERIA:
            answer = answers.get(key)
            if key in shown:
                against = [translatable("A person answered no, which the record contradicts.")] * (
                    answer == "no"
                )
                judged.append(ScreenedCriterion(key, "met", (shown[key], *against), False))
            elif answer:
                said = (
                    translatable("A person answered yes.")
                    if answer == "yes"
                    else translatable("A person answered no.")
                )
                judged.append(
                    ScreenedCriterion(
                        key, "met" if answer == "yes" else "not met", (said, *raised[key]), False
                    )
                )
            else:
                judged.append(ScreenedCriterion(key, "unanswered", tuple(raised[key]), bool(raised[key])))
        return judged

    def _shown(self, entry: Entry) -> Iterator[tuple[str, Message]]:
        sensitive = sensitive_categories(entry.shown, self._vocabulary)
        if sensitive:
            names = some(field_values("data_category", dict.fromkeys(sensitive)), None)
            yield "sensitive-data", translatable("Its data includes: {names}.", names=names)
        elif cited_conditions(entry.shown, self._vocabulary):
            yield "sensitive-data", translatable("It cites a condition of Art. 9(2).")
        if people := [
            value
            for value in _values(entry, "subject_type")
            if as_words("dpia", "vulnerable").search(without_what_is_denied(value))
        ]:
            names = some(field_values("subject_type", people), None)
            yield "vulnerable-subjects", translatable("Its data subjects include: {names}.", names=names)

    def _raised(self, entry: Entry, *, sensitive: bool) -> Iterator[tuple[str, Message]]:
        models = {use.version for runs in entry.jobs for use in runs.activity.model_versions}
        if models := models | {
            model for activity in entry.activities for model in activity.statements.texts("model")
        }:
            ground = translatable("It uses a model: {names}.", names=some(sorted(models)))
            yield from (
                (key, ground) for key in ("evaluation", "automated-decisions", "new-technology", "art35-a")
            )
        for runs in entry.jobs:
            # One dataset that is written for two purposes is not combined by the job that reads it.
            inputs = [self._written_for[dataset] for dataset in runs.reads if self._written_for.get(dataset)]
            if len(inputs) > 1 and len(purposes := set().union(*inputs)) > 1:
                what = translatable("{job} combines data that was written for these purposes: {names}.")
                yield "combining", what.filled(job=runs.job, names=some(sorted(purposes)))
                break
        for kind, keys in (("video", ("monitoring", "art35-c")), ("tracking", ("monitoring",))):
            texts = (entry.title, *entry.shown.texts(*_WHAT_IS_DONE))
            hints = (
                text for text in texts if text == "location" or re.search(any_of("dpia", kind), plain(text))
            )
            if text := next(hints, None):
                ground = translatable("It says '{text}'.", text=FieldValue("data_category", text))
                yield from ((key, ground) for key in keys)
        categories = _values(entry, "data_category")
        if personal := [
            value
            for value in categories
            if _HIGHLY_PERSONAL & {*self._vocabulary.named_in("data_category", value)}
        ]:
            names = some(field_values("data_category", personal), None)
            yield "sensitive-data", translatable("Its data includes: {names}.", names=names)
        for item in entry.open_items:
            if item.code == TO_CHECK.code and item.field in ("special_category", "art10_basis"):
                yield "sensitive-data", item.what
        if sensitive:
            yield "art35-b", translatable("It has such data, so the answer depends on the scale.")


def _values(entry: Entry, key: str) -> list[str]:
    return sorted(set(entry.shown.texts(key)) - {NONE})


def has_assessment(entry: Entry) -> bool:
    return entry.merged.is_covered(
        lambda said: any(says_it_exists(text, entry.as_of) for text in said.texts("dpia"))
    )


def is_indicated(entry: Entry) -> bool:
    met = [CRITERIA[found.criterion] for found in entry.criteria if found.state == "met"]
    return len(met) > 1 or any(criterion.is_case for criterion in met)


def needs_no_assessment(
    entry: Entry,
    decisions: Sequence[Decision],
    since_approvals: Sequence[tuple[date, Change]],
    vocabulary: Vocabulary,
) -> bool:
    """Whether a person has said so with a reason, and the entry is still what they saw.

    `since_approvals` has what has changed since each approval, with the approval's day.
    """
    grew_after = [
        day for day, own in since_approvals if own.change == "added" and own.field in WHAT_AN_ENTRY_DOES
    ]
    checked = {own.subject: own.seen for own in decisions if (own.action, own.field) == ("check", "dpia")}

    def holds(text: str) -> bool:
        if text in checked and opens_with_not_needed(text):
            return checked[text] == what_it_does(entry)
        return gives_a_reason(text, entry.as_of) and not _has_changed_since(
            text, entry, grew_after, vocabulary
        )

    return entry.merged.is_covered(lambda said: any(map(holds, said.texts("dpia"))))


def _has_changed_since(reason: str, entry: Entry, grew_after: Sequence[date], vocabulary: Vocabulary) -> bool:
    """Nothing says what its writer saw, so every sign of a later change counts."""
    written_on = max(without_dates(plain(reason))[1], default=None)

    def is_later(day: date | None) -> bool:
        return bool(day and (written_on is None or day > written_on))

    def sensitive(said: Statements) -> set[str]:
        return {name for own in said.of(*CATEGORY_KEYS) for name in sensitive_values_in(own, vocabulary)}

    return bool(
        (written_on and is_later(entry.day("last_changed")))
        or any(is_later(own.on) for own in entry.decided if own.field in WHAT_AN_ENTRY_DOES)
        or any(written_on is None or day >= written_on for day in grew_after)
        or ((entry.jobs or entry.tables) and sensitive(entry.shown) - sensitive(entry.own))
    )


def outcome_of(entry: Entry, *, is_explained: bool = False) -> ScreeningOutcome:
    """`is_explained` says that the officer has given a reason against the finding."""
    if has_assessment(entry):
        return "assessed"
    if entry.needs_no_assessment or is_explained:
        return "not needed"
    if is_indicated(entry):
        return "indicated"
    # A text that is not understood may say that one is needed.
    is_open = any(says_it_exists(text, entry.as_of) is None for text in entry.shown.texts("dpia"))
    return (
        "undecided"
        if is_open or any(own.state == "unanswered" for own in entry.criteria)
        else "not indicated"
    )


def screening_not_made(outcomes: Mapping[str, ScreeningOutcome]) -> Iterator[Finding]:
    if ids := [name for name, outcome in outcomes.items() if outcome == "undecided"]:
        what = translatable_count(
            "{undecided} of {count} entry is undecided, and may need an impact assessment.",
            "{undecided} of {count} entries are undecided, and may need an impact assessment.",
            len(outcomes),
            undecided=len(ids),
        )
        yield not_checked(DPIA_INDICATED.code, what, ids)


def dpia_findings(entry: Entry) -> Iterator[Finding]:
    if outcome_of(entry) == "indicated":
        met = [found.criterion for found in entry.criteria if found.state == "met"]
        what = translatable(
            "'{entry}' probably needs an impact assessment, and none is stated. It meets: {criteria}.",
            entry=entry.id,
            criteria=some((CRITERIA[key].label for key in met), None, separator="; "),
        )
        fix = translatable("If one was made, state it in words such as 'completed on 2026-03-31'.")
        yield DPIA_INDICATED.about(
            "entry", entry.id, what, fix=fix if entry.shown.of("dpia") else None, aspects=met
        )

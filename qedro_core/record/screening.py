"""Screens an entry for the need of an impact assessment.

Only a person can say that a criterion is not met.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from qedro_core.documents.criteria import CRITERIA
from qedro_core.documents.glossary import field_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.doubts import without_what_is_denied
from qedro_core.documents.words.lists import as_words
from qedro_core.documents.words.paperwork import says_it_exists
from qedro_core.model.findings import Finding
from qedro_core.model.values import NONE
from qedro_core.record.entry import Entry, ScreenedCriterion
from qedro_core.record.findings import DPIA_INDICATED
from qedro_core.record.open_items import TO_CHECK
from qedro_core.record.sensitive_data import cited_conditions, sensitive_categories
from qedro_core.wording import Message, some, translatable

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
                yield "sensitive-data", Message(item.wording[0], item.parameters)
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


def dpia_findings(entry: Entry) -> Iterator[Finding]:
    if is_indicated(entry) and not has_assessment(entry):
        met = [found.criterion for found in entry.criteria if found.state == "met"]
        what = translatable(
            "'{entry}' probably needs an impact assessment, and none is stated. It meets: {criteria}.",
            entry=entry.id,
            criteria=some((CRITERIA[key].label for key in met), None, separator="; "),
        )
        fix = translatable("If one was made, say so under 'dpia', as in 'completed on 2026-03-31'.")
        yield DPIA_INDICATED.about(
            "entry", entry.id, what, fix=fix if entry.shown.of("dpia") else None, aspects=met
        )

"""Applies owners' answers to the entries and controllers that they are about."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta

from msgspec.structs import replace as replace_members

from qedro_core.documents.config import Controller, Settings
from qedro_core.documents.entries import ConfigEntry
from qedro_core.documents.glossary import field_values
from qedro_core.documents.reviews.items import Item, Items, items_of, text_of, value_of, without
from qedro_core.documents.reviews.typed import STILL_GOING_ON
from qedro_core.documents.reviews.values import REMARK, Answer, Shown
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import fields
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.model.origins import Origin
from qedro_core.model.values import NONE, Claim, Statement
from qedro_core.record.activity import declared_activity
from qedro_core.record.answers import Answers, answer_given, answer_in_words, label_of_field
from qedro_core.record.findings import CONFIG_DISAGREES
from qedro_core.record.gaps import Gap
from qedro_core.record.gathering import Group, in_force
from qedro_core.record.open_items import ANSWER_UNCLEAR
from qedro_core.record.values import Activity, DeclaredActivity, Label
from qedro_core.wording import some, translatable

Labels = Mapping[str, tuple[Label, ...]]
_OF_JOBS = [field.key for field in fields("statement", "job")]


def shown_about(group: Group, key: str, labels: Labels) -> Shown:
    """What an entry says about one field, by where it comes from."""
    own_activities = [
        activity for activity in group.declared if not (group.is_row and activity.name == group.described.id)
    ]
    of_activities: list[Item] = []
    reported: list[Item] = []
    if key in _OF_JOBS:
        members = [*(activity for activity, _ in group.jobs), *own_activities]
        of_activities += (item for member in members for item in items_of(key, getattr(member, key)))
    elif key == "legal_basis":
        for claim in [
            *(runs.legal_basis for _, runs in group.jobs),
            *(own.legal_basis for own in own_activities),
        ]:
            (reported if claim.provenance.is_evidence else of_activities).extend(filter(None, [claim.value]))
    elif key == "purpose":
        reported += filter(None, [None if group.is_row else group.key.name])
    else:
        of_activities += (
            label.value for own in own_activities for label in own.classification if label.key == key
        )
        datasets = sorted(group.datasets)
        held = (label for name in datasets for label in labels[name] if label.key == key)
        reported += (label.value for label in held if label.value != NONE and not label.withdrawn)
    return Shown(
        items_of(key, (group.reviewed.documents or group.described).values.get(key)),
        items_of(key, group.described.values.get(key)),
        _distinct(key, of_activities),
        _distinct(key, reported),
    )


def _distinct(key: str, items: list[Item]) -> Items:
    return tuple({text_of(key, item): item for item in items}.values())


def ids_of(group: Group, settings: Settings) -> list[str]:
    """The default controller's entries keep what was said about them before the config had `controllers:`."""
    is_default = group.key.controller and group.key.controller == settings.default_controller
    return [str(group.key), *([str(group.key._replace(controller=None))] if is_default else [])]


def answer_entry(
    group: Group, answers: Answers, labels: Labels, settings: Settings, today: date
) -> Iterator[Finding]:
    """Changes the group. The findings tell engineers which of their rules an answer has corrected."""
    for key, given in answers.by_field("entry", ids_of(group, settings)).items():
        shown = shown_about(group, key, labels)
        applied, gaps = answers.outcome(given, shown.documents, shown.reported)
        group.reviewed.gaps += gaps
        if applied and _apply(group, applied, settings, today):
            group.reviewed.answers.append(answer_given(applied))
            kept = without(key, shown.of_activities, applied.dropped, settings.vocabulary)
            if corrected := without(key, shown.of_activities, kept, settings.vocabulary):
                what = translatable(
                    "{entry}, {field}: the answer {answer} takes the place of '{old}', which a rule or a "
                    "declared activity still gives.",
                    entry=str(group.key),
                    field=label_of_field(key),
                    answer=answer_in_words(applied),
                    old=some(field_values(key, (text_of(key, item) for item in corrected)), None),
                )
                yield CONFIG_DISAGREES.about("entry", group.key, what)


def _apply(group: Group, answer: Answer, settings: Settings, today: date) -> bool:
    key, reviewed, described = answer.topic.field, group.reviewed, group.described
    if key == "controller":
        reviewed.controller = settings.controller_id(str(answer.value[0]))
        if not reviewed.controller or group.key.controller not in (None, reviewed.controller):
            what = translatable("The answer {answer} names none of the controllers in the config.")
            reviewed.gaps.append(Gap(ANSWER_UNCLEAR, what.filled(answer=answer_in_words(answer)), key))
            return False
    elif answer.value == (STILL_GOING_ON,) and key == "ended":
        reviewed.going_on = today - (answer.on or answer.shown_on) < timedelta(days=365)
    else:
        reviewed.documents = reviewed.documents or described
        values = {**described.values, key: value_of(key, answer.value)}
        unread = {field: why for field, why in described.unread.items() if field != key}
        group.described = in_force(replace(described, values=values, unread=unread), today.isoformat())
        _drop_from_activities(group, answer, settings.vocabulary)
    return True


def _drop_from_activities(group: Group, answer: Answer, vocabulary: Vocabulary) -> None:
    key = answer.topic.field

    def statement_of(activity: Activity | DeclaredActivity) -> dict[str, Statement]:
        if key not in _OF_JOBS:
            return {}
        kept = without(key, items_of(key, getattr(activity, key)), answer.dropped, vocabulary)
        return {key: value_of(key, kept) or Statement()}

    def basis(claim: Claim) -> Claim:
        stays = key != "legal_basis" or claim.provenance is Origin.FACET
        return claim if stays or without(key, [claim.value or ""], answer.dropped, vocabulary) else Claim()

    def of_declared(activity: DeclaredActivity) -> DeclaredActivity:
        if group.is_row and activity.name == group.described.id:
            return declared_activity(group.described, vocabulary, group.key.controller)
        kept = tuple(
            label
            for label in activity.classification
            if label.key != key or without(key, [label.value], answer.dropped, vocabulary)
        )
        changed = replace_members(
            activity, classification=kept, legal_basis=basis(activity.legal_basis), **statement_of(activity)
        )
        return changed if group.jobs or group.declared[1:] else _with_answer(changed, answer, vocabulary)

    group.declared = list(map(of_declared, group.declared))
    group.jobs = [
        (
            replace_members(activity, **statement_of(activity)),
            runs._replace(legal_basis=basis(runs.legal_basis)),
        )
        for activity, runs in group.jobs
    ]


def _with_answer(activity: DeclaredActivity, answer: Answer, vocabulary: Vocabulary) -> DeclaredActivity:
    """An entry's only activity is what the answer is about, so the record by activity shows it too."""
    key = answer.topic.field
    answered = declared_activity(
        ConfigEntry("", {key: value_of(key, answer.value)}, place=answer.place), vocabulary, None
    )
    if key in ("purpose", "legal_basis", *_OF_JOBS):
        is_empty = getattr(activity, key) in (Claim(), Statement())
        return replace_members(activity, **{key: getattr(answered, key)}) if is_empty else activity
    labels = dict.fromkeys((*activity.classification, *answered.classification))
    return replace_members(activity, classification=tuple(labels))


def controller_ids(name: str, settings: Settings) -> list[str]:
    return [name, ""] if name == settings.default_controller else [name]


def with_answered_controllers(settings: Settings, answers: Answers) -> tuple[Settings, list[OpenItem]]:
    items: list[OpenItem] = []

    def answered(name: str, controller: Controller) -> Controller:
        for key, given in answers.by_field("controller", controller_ids(name, settings)).items():
            applied, gaps = answers.outcome(given, items_of(key, getattr(controller, key)), ())
            items.extend(gap.kind.of(None, gap.what, field=REMARK) for gap in gaps)
            if applied:
                texts = tuple(text_of(key, item) for item in applied.value)
                controller = replace_members(
                    controller, **{key: texts if key == "joint_controllers" else texts[0]}
                )
        return controller

    controllers = {name: answered(name, controller) for name, controller in settings.controllers.items()}
    main = controllers.get(settings.default_controller or "") or answered("", settings.controller)
    return replace(settings, controller=main, controllers=controllers), items

"""Counts for how many activities or entries each item of Art. 30 is filled."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import attrgetter

from msgspec import Struct

from qedro_core.documents.settings import Controller
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import holds_contact, says_none
from qedro_core.model.fields import BY_KEY, ITEMS, fields
from qedro_core.model.findings import OpenItem
from qedro_core.model.statements import Statements
from qedro_core.record.activities import RecordedJob
from qedro_core.record.classification import Dataset
from qedro_core.record.gaps import gaps
from qedro_core.record.holders import Holder
from qedro_core.record.merge import merge
from qedro_core.record.open_items import NO_CONTROLLER_CONTACT, NO_CONTROLLER_NAME
from qedro_core.record.processing import Processing
from qedro_core.wording import translatable

PROCESSOR_ITEMS = {
    "a": translatable("processor and controllers"),
    "b": translatable("categories of processing"),
    "c": translatable("transfers"),
    "d": translatable("security measures"),
}
"""The items of Art. 30(2), by their letters."""

ITEM_OF_FIELD = {"controller": "a", "joint_controllers": "a"} | {
    key: field.item for key, field in BY_KEY.items() if field.item
}
PROCESSOR_ITEM_OF_FIELD = {
    "controller": "a",
    "on_behalf_of": "a",
    "description": "b",
    "transfers": "c",
    "security_measures": "d",
}
# Residency stands beside (e) and does not fill it: an item that a person must state needs that statement.
_ONLY_DECLARED = {field.item for field in fields("stated") if field.item}
_WHAT_IS_SAID = attrgetter("field", "value", "column", "withdrawn")


class ItemCoverage(Struct, frozen=True, kw_only=True):
    """For how many entries one item of Art. 30 is filled."""

    item: str
    """Its letter."""
    filled: int
    of: int
    only_declared: bool


def unstated_about(controller: Controller) -> list[str]:
    """What Art. 30(1)(a) still lacks. An address will do as a contact."""
    given = {"name": controller.name, "contact": controller.contact or controller.address}
    return [key for key, value in given.items() if not value]


def controller_open_items(controller: Controller) -> Iterator[OpenItem]:
    unstated = unstated_about(controller)
    if "name" in unstated:
        yield NO_CONTROLLER_NAME.of(None, translatable("The controller's name is not stated."))
    if "contact" in unstated:
        yield NO_CONTROLLER_CONTACT.of(None, translatable("The controller's contact is not stated."))
    for name in controller.joint_controllers:
        if not (holds_contact(name) or says_none(name)):
            what = translatable("No contact is given for {name}.", name=name)
            yield NO_CONTROLLER_CONTACT.of(None, what, field="joint_controllers")


def coverage_of_jobs(
    jobs: Sequence[RecordedJob],
    datasets: Mapping[str, Dataset],
    controllers: Mapping[str, Controller],
    main: Controller,
    vocabulary: Vocabulary,
) -> tuple[ItemCoverage, ...]:
    @cache
    def of_controller(key: str) -> set[str]:
        return {item.field for item in controller_open_items(controllers.get(key, main))}

    def open_fields(job: RecordedJob, own: set[str]) -> set[str]:
        key = "".join(job.activity.controllers[:1])
        covered = {"security_measures"} if controllers.get(key, main).security_measures else set()
        return (own - covered) | of_controller(key)

    judged = zip(jobs, _open_fields_of(jobs, datasets, vocabulary), strict=True)
    return item_coverage([open_fields(job, own) for job, own in judged])


def _open_fields_of(
    jobs: Iterable[RecordedJob], datasets: Mapping[str, Dataset], vocabulary: Vocabulary
) -> Iterator[set[str]]:
    """Judges each job as if it were an entry that nobody has described."""
    nobody = Holder("", Statements(), vocabulary)
    contents = {name: frozenset(map(_WHAT_IS_SAID, held.statements)) for name, held in datasets.items()}
    # Most jobs differ only in their names, which change no field.
    judged: dict[object, set[str]] = {}
    for job in jobs:
        used, has_purpose = {*job.activity.reads, *job.activity.writes}, bool(job.activity.purpose.value)
        alike = (
            has_purpose,
            frozenset(map(_WHAT_IS_SAID, job.stated)),
            frozenset(contents[name] for name in used),
        )
        if alike not in judged:
            holders = [datasets[name] for name in used]
            processing = Processing(merge((), [job.stated]), [job.activity.job], holders, nobody, has_purpose)
            judged[alike] = {gap.field or gap.kind.field for gap in gaps(processing, vocabulary)}
        yield judged[alike]


def item_coverage(
    open_fields: Sequence[Iterable[str]], *, as_processor: bool = False
) -> tuple[ItemCoverage, ...]:
    """`open_fields` has, for each activity or entry, the fields that have an open item."""
    items, item_of = (PROCESSOR_ITEMS, PROCESSOR_ITEM_OF_FIELD) if as_processor else (ITEMS, ITEM_OF_FIELD)
    still_open = [{item_of.get(field) for field in own} for own in open_fields]
    return tuple(
        ItemCoverage(
            item=item,
            filled=sum(item not in letters for letters in still_open),
            of=len(open_fields),
            only_declared=as_processor or item in _ONLY_DECLARED,
        )
        for item in items
    )

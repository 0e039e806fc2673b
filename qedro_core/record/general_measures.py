"""A controller's general security measures: what is unclear in them, and whether they are approved."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from qedro_core.documents.same_values import without
from qedro_core.documents.settings import Controller
from qedro_core.documents.words.doubts import reason_to_ask
from qedro_core.model.fields import BY_KEY
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.model.values import Value
from qedro_core.record.entry import Approval, Change
from qedro_core.record.findings import APPROVAL_CHANGED, APPROVAL_OVERDUE, NOT_APPROVED
from qedro_core.record.open_items import TO_CHECK
from qedro_core.record.reviews.approvals import standing_of
from qedro_core.record.reviews.review import Review
from qedro_core.record.to_check import NOT_SURE
from qedro_core.wording import Message, translatable

KEY = "security_measures"
_STATES = {
    "none": (NOT_APPROVED, translatable("Nobody has approved the general security measures of {name}.")),
    "changed": (
        APPROVAL_CHANGED,
        translatable(
            "The general security measures of {name} have changed since {by} approved them on {on}."
        ),
    ),
    "overdue": (
        APPROVAL_OVERDUE,
        translatable("The review of the general security measures of {name} was due on {due}."),
    ),
}


class GeneralMeasures(Struct, frozen=True):
    entity: str
    """Empty where the config has one controller."""
    name: str
    texts: tuple[str, ...]
    approval: Approval

    @property
    def state_in_words(self) -> Message:
        """For those that are not approved."""
        approval = self.approval
        return _STATES[approval.state][1].filled(
            name=self.name, by=approval.by, on=approval.on, due=approval.due
        )

    def findings(self) -> Iterator[Finding]:
        if self.approval.state in _STATES:
            kind = _STATES[self.approval.state][0]
            yield kind.about("controller", self.entity or "controller", self.state_in_words)

    def open_items(self) -> Iterator[OpenItem]:
        for text in () if self.approval.state in ("approved", "overdue") else self.texts:
            if reason_to_ask(KEY, text):
                yield TO_CHECK.of(None, NOT_SURE.filled(field=BY_KEY[KEY].title, text=text), field=KEY)


def general_measures(controllers: Mapping[str, Controller], review: Review) -> Iterator[GeneralMeasures]:
    for entity, own in controllers.items():
        approval = _approval(entity, own.security_measures, review)
        # That approved ones are gone is a change too.
        if own.security_measures or approval.changes:
            yield GeneralMeasures(entity, own.name or entity, own.security_measures, approval)


def _approval(entity: str, texts: tuple[str, ...], review: Review) -> Approval:
    decisions = review.of_controllers[entity].said.decisions
    if not (given := [own for own in decisions if own.action == "approve" and own.on <= review.today]):
        return Approval()
    last, now, vocabulary = given[-1], list(map(Value, texts)), review.settings.vocabulary
    then = last.opened("values")
    changes = (
        *(Change(field=KEY, value=own.text, change="added") for own in without(KEY, now, then, vocabulary)),
        *(Change(field=KEY, value=own.text, change="removed") for own in without(KEY, then, now, vocabulary)),
    )
    return standing_of(last, changes, review)

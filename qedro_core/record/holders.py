"""What the labels of one dataset or declared activity amount to. A label covers only its own holder."""

from collections.abc import Sequence
from typing import NamedTuple

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import PERSONAL
from qedro_core.model.values import NONE
from qedro_core.record.values import Classified, Label

Labels = Sequence[Label] | Sequence[Classified]


class Holder(NamedTuple):
    """A dataset or a declared activity, with the labels that are in force."""

    name: str
    labels: Labels
    is_dataset: bool
    has_categories: bool
    has_subjects: bool
    holds_no_personal_data: bool
    is_personal: bool
    """Somebody said that it holds personal data, even if not which."""

    @property
    def is_classified(self) -> bool:
        return self.has_categories or self.holds_no_personal_data


def holder(name: str, labels: Labels, vocabulary: Vocabulary, *, is_dataset: bool = True) -> Holder:
    in_force = [label for label in labels if not label.withdrawn]
    stated = {label.key for label in in_force if label.value != NONE}
    said_none = {
        label.key for label in in_force if label.value == NONE and not getattr(label, "column", None)
    } - stated
    categories = {key for key in stated if vocabulary.classification.get(key) == "c"} - {"subject_type"}
    # A lookup table may well be "financial". Nobody's data can be about health, or sit in a column of names.
    contradicted = {"subject_type", "special_category", PERSONAL.key} & stated or any(
        label.key in categories and getattr(label, "column", None) for label in in_force
    )
    impersonal = bool(said_none & {"subject_type", "data_category"}) and not contradicted
    return Holder(
        name,
        labels,
        is_dataset,
        has_categories=bool(categories),
        has_subjects="subject_type" in stated,
        holds_no_personal_data=impersonal,
        is_personal=bool(categories or contradicted) and not impersonal,
    )

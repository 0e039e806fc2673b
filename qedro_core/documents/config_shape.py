"""The keys that the config and the file of declared activities may have."""

from collections.abc import Iterable
from typing import Any

from qedro_core.documents.catalogs import catalog_shape
from qedro_core.documents.checked import CHECKED
from qedro_core.documents.contacts import NOTIFY, OWNERS
from qedro_core.documents.details import SECTIONS, details_shape
from qedro_core.documents.field_shapes import field_shapes
from qedro_core.documents.quiet_after import QUIET_AFTER
from qedro_core.documents.readers import READERS
from qedro_core.documents.registers.register import COLUMN_FIELDS
from qedro_core.documents.shapes import (
    ENCODING,
    TEXT,
    TEXTS,
    Either,
    Flag,
    Keys,
    ListOf,
    MapOf,
    Schema,
    Shape,
    TextShape,
    Then,
)
from qedro_core.documents.syntax import Parsed
from qedro_core.documents.tag_meanings import tags_shape
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import has_placeholder
from qedro_core.documents.words.periods import length_in_minutes, period
from qedro_core.model.values import NONE
from qedro_core.wording.locales import installed_languages


def _with_role(purpose: dict[str, Any]) -> dict[str, Any]:
    if "on_behalf_of" in purpose and not (
        "role" in purpose and purpose["role"].values[0].text == "processor"
    ):
        raise ValueError("has 'on_behalf_of', which only a processor has: add 'role: processor'")
    return purpose


def _with_one_default(controllers: dict[str, Any]) -> dict[str, Any]:
    if sum(bool(values and values.get("default")) for values in controllers.values()) > 1:
        raise ValueError("has more than one with 'default: true': keep it on one")
    return controllers


def _with_one_name(rule: dict[str, Any]) -> dict[str, Any]:
    if "same_as" in rule and "merge_as" in rule:
        raise ValueError("has both 'same_as' and 'merge_as': keep one of the two")
    return rule


def _review_period(text: str) -> str:
    spelt = period(text)
    if not spelt or length_in_minutes(spelt) < length_in_minutes("1 day"):
        raise ValueError(f"must be a period of at least a day, such as '1 year' or '6 months', not '{text}'")
    return spelt


class _DatasetNames(Shape):
    """Both `none` and an empty list say that there are none, which a blank does not."""

    def read(self, node: Parsed, key: str) -> list[str] | None:
        names = [name for name in TEXTS.read(node, key) or () if not has_placeholder(name)]
        if node.value == [] or [name.lower() for name in names] == [NONE]:
            return []
        return names or None

    def schema(self) -> Schema:
        return TEXTS.schema()


def config_shape(vocabulary: Vocabulary, catalog_types: Iterable[str]) -> Shape:
    controller = {**field_shapes("controller"), "language": TextShape(installed_languages())}
    columns = MapOf(TextShape(COLUMN_FIELDS))
    survey = Keys({"path": TEXT, "namespace": TEXT, "encoding": ENCODING}, ("path",))
    register = Keys(
        {"path": TEXT, "columns": columns, "encoding": ENCODING, "for_authority": TEXTS}, ("path",)
    )
    job = {
        **field_shapes("job"),
        "merge_as": TEXT,
        **dict.fromkeys(("reads", "writes"), _DatasetNames()),
        "out_of_scope": TextShape(required="a reason, such as 'sensors touch no data'"),
    }
    one_name = Then(TEXT, lambda name: [name])
    naming = {"same_as": one_name, "merge_as": one_name, "distinct_from": TEXTS}
    dataset = {**field_shapes("dataset", vocabulary), "source": Flag(), **naming}
    return Keys(
        {
            "$schema": TEXT,
            "controller": Either(Keys(controller), Then(controller["name"], lambda name: {"name": name})),
            "controllers": Then(MapOf(Keys({**controller, "default": Flag()})), _with_one_default),
            "register": ListOf(Either(register, Then(TEXT, lambda path: {"path": path}))),
            "sources": TEXTS,
            "quiet_after": QUIET_AFTER,
            "language": TextShape(installed_languages()),
            "domains": TEXTS,
            "vocabulary": TEXT,
            "activities": TEXT,
            "jobs": MapOf(Keys(job)),
            "datasets": MapOf(Then(Keys(dataset), _with_one_name)),
            "namespaces": MapOf(Keys({"same_as": one_name, "distinct_from": TEXTS})),
            "environments": TEXTS,
            "purposes": MapOf(Then(Keys(field_shapes("purpose", vocabulary)), _with_role)),
            **{section: details_shape(kind) for kind, section in SECTIONS.items()},
            "tags": tags_shape(vocabulary),
            "erasure": Keys({"checked": ListOf(CHECKED)}),
            "reviews": TEXT,
            "review_every": Then(TEXT, _review_period),
            "catalogs": ListOf(catalog_shape(vocabulary, catalog_types)),
            "surveys": ListOf(Either(survey, Then(TEXT, lambda path: {"path": path}))),
            "readers": READERS,
            "owners": OWNERS,
            "notify": NOTIFY,
        }
    )


def activities_shape(vocabulary: Vocabulary) -> Shape:
    activity = Then(Keys(field_shapes("activity", vocabulary)), _with_role)
    return Keys({"activities": MapOf(activity)}, required=("activities",))

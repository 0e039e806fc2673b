"""Words for the values in which a sealed record differs from its events and documents."""

from collections.abc import Sequence

from qedro_core.documents.glossary import FieldValue
from qedro_core.model.origins import Origin
from qedro_core.reports.diff.differences import label_of, shortened
from qedro_core.reports.record_facts import Holder, HolderKey, Value
from qedro_core.wording import Message, Text, some, translatable

_MOST_VALUES = 5
_HOLDERS = {
    "controller": translatable("The controller '{name}'"),
    "entry": translatable("The entry '{name}'"),
    "dataset": translatable("The dataset '{name}'"),
}
_LABELS = {
    "controller": translatable("controller"),
    "controllers": translatable("controllers"),
    "owners": translatable("owner"),
    "reference": translatable("reference"),
    "introduced": translatable("introduced on"),
    "last_changed": translatable("last changed on"),
    "ended": translatable("ended on"),
    "has_ended": translatable("has ended"),
    "is_declared": translatable("declared"),
    "includes": translatable("purposes of its jobs"),
    "declared_activities": translatable("declared activities"),
    "provenance": translatable("origin of the purpose"),
    "evidenced": translatable("rests on evidence"),
    "silent": translatable("has no run in the window"),
    "indicated": translatable("probably needs an impact assessment"),
    "datasets": translatable("datasets"),
    "further": translatable("further information"),
    "dpia_criteria": translatable("criteria for an impact assessment"),
    "answers": translatable("answers"),
    "approval_state": translatable("approval"),
    "approval_by": translatable("approved by"),
    "approval_on": translatable("approved on"),
    "approval_due": translatable("review due on"),
}
_ORIGINS = {origin.value: origin.label for origin in Origin}
_CODES = {
    "provenance": _ORIGINS,
    "role": {"controller": translatable("controller"), "processor": translatable("processor")},
    "approval_state": {
        "approved": translatable("approved"),
        "changed": translatable("changed since its approval"),
        "overdue": translatable("overdue for review"),
    },
}
"""The fields whose values are our own codes."""


def holder_in_words(key: HolderKey, holder: Holder) -> Message:
    """Two legal entities may each have a "Payroll", and the id then says whose it is."""
    entity, has_entity, _ = key.id.partition("/")
    is_of_an_entity = has_entity and any(value[:2] == ("controller", entity) for value in holder.values)
    return _HOLDERS[key.kind].filled(name=shortened(holder.name) + f" ({key.id})" * bool(is_of_an_entity))


def values_differ(
    subject: Message, field: str, abouts: Sequence[str], sealed: Sequence[Value], rebuilt: Sequence[Value]
) -> Message:
    """`abouts` are what the values are said of. An empty one stands for the subject itself."""
    label: Text = _LABELS.get(field) or label_of(field)
    if named := [FieldValue("data_category", shortened(about)) for about in abouts if about]:
        label = translatable("{field} ({about})", field=label, about=some(named, _MOST_VALUES))
    if not rebuilt:
        what = translatable(
            "{subject}, {field}: the sealed record has {sealed}, which its events and documents do not give."
        )
    elif not sealed:
        what = translatable(
            "{subject}, {field}: the sealed record lacks {rebuilt}, which its events and documents give."
        )
    else:
        what = translatable(
            "{subject}, {field}: the sealed record has {sealed}, but its events and documents give {rebuilt}."
        )
    with_origins = len({value.origin for value in (*sealed, *rebuilt)}) > 1
    old, new = (
        some((_quoted(value, with_origin=with_origins) for value in values), _MOST_VALUES)
        for values in (sealed, rebuilt)
    )
    return what.filled(subject=subject, field=label, sealed=old, rebuilt=new)


def _quoted(value: Value, *, with_origin: bool) -> Message:
    words = _CODES.get(value.field, {}).get(value.text) or FieldValue(value.field, shortened(value.text))
    if with_origin and value.origin:
        return translatable(
            "'{value}' ({origin})", value=words, origin=_ORIGINS.get(value.origin, value.origin)
        )
    return translatable("'{value}'", value=words)

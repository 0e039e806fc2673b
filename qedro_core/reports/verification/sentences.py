"""Words for the values in which a sealed record differs from its events and documents."""

from collections.abc import Sequence

from qedro_core.documents.glossary import FieldValue
from qedro_core.model.content import ContentValue
from qedro_core.record.content.of_json import Content, ContentKey
from qedro_core.reports.content_words import field_label, in_readers_words, quoted, shortened
from qedro_core.wording import Message, Text, some, translatable

_MOST_VALUES = 5
_PARTS = {
    "controller": translatable("The controller '{name}'"),
    "entry": translatable("The entry '{name}'"),
    "dataset": translatable("The dataset '{name}'"),
}


def part_in_words(key: ContentKey, content: Content) -> Message:
    """Two legal entities may each have a "Payroll", and the id then says whose it is."""
    entity, has_entity, _ = key.id.partition("/")
    is_of_an_entity = has_entity and entity in content.texts("controller")
    return _PARTS[key.kind].filled(name=shortened(content.name) + f" ({key.id})" * bool(is_of_an_entity))


def values_differ(
    subject: Message,
    field: str,
    abouts: Sequence[str],
    sealed: Sequence[ContentValue],
    rebuilt: Sequence[ContentValue],
) -> Message:
    """`abouts` are what the values are said of. An empty one stands for the subject itself."""
    label: Text = field_label(field)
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


def _quoted(value: ContentValue, *, with_origin: bool) -> Message:
    words = in_readers_words(value.field, shortened(value.text))
    return quoted(words, value.origin if with_origin else None)

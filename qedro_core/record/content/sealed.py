"""The part of a record's content that a seal and its fingerprint stand for. The docs call it the facts.

A seal's fingerprint is computed again from its JSON, so that JSON must always give the values that it gave.
"""

from collections.abc import Collection, Iterator

from qedro_core.documents.words.lists import letters_only
from qedro_core.model.content import ContentValue
from qedro_core.record.content.of_json import Content, Json

_LEFT_OUT = (
    "columns",
    "via",
    "earlier_purpose",
    "earlier_legal_basis",
    "withdrawn",
    "latest_inputs",
)


def sealed_values(content: Content, further_shown: Collection[str]) -> Iterator[ContentValue]:
    """`further_shown` are the further columns that the authority's copy has."""
    shown = set(map(letters_only, further_shown))
    for key, text, origin, about, held_by, says_none, is_withdrawn in content.values:
        if key in _LEFT_OUT or (key == "further" and letters_only(about) not in shown):
            continue
        # The field `provenance` already says where these came from.
        is_plain = key == "jobs" or (key == "purpose" and isinstance(content.saved.get(key), str))
        field = "retention" if key == "periods" else key
        yield ContentValue(field, text, None if is_plain else origin, about, says_none=says_none)
        if is_withdrawn:
            yield ContentValue("withdrawn", text, origin)
        if origin and origin.is_from_a_system and not about:
            yield from (ContentValue("datasets", name, origin, text) for name in held_by)


def of_one_entity(record: Json, entity: str, *, has_mark: bool) -> Json:
    """What `--controller` leaves of a record by purpose. An entity earns its mark by itself."""
    controller = record["controllers"][entity]
    entries = {
        key: [entry for entry in record[key] if entry["controller"] in (entity, None)]
        for key in ("purposes", "ended")
    }
    return {
        **record,
        **entries,
        "complete": has_mark,
        "controller": controller,
        "controllers": {entity: controller},
    }

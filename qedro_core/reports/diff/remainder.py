"""Compares everything in two records that no other comparison speaks of.

It works on their JSON, and names only what to leave out. So a new field is compared from its first day.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from qedro_core.documents.words.periods import period
from qedro_core.reports.diff.differences import Difference, difference, shortened
from qedro_core.wording import some, translatable

_CHANGE_EVERY_NIGHT = frozenset(
    [
        "first_seen",
        "last_seen",
        "last_run",
        "as_of",
        "latest_run",
        "parts",
        "runs",
        "runs_failed",
        "runs_aborted",
        "runs_open",
        "runs_declared",
        "runs_expected_to_declare",
        "runs_without_model_version",
        "window",
        "events",
        "events_span",
        "reaches_back_to",
        "unchecked_until",
        "fingerprint",
        "events_outside_window",
        "times_assumed_utc",
        "problems",
        "environments_left_out",
    ]
)
_ONLY_WORDING = frozenset(("message", "wording", "parameters", "aliases", "spellings", "place", "statements"))
_LEFT_OUT = _CHANGE_EVERY_NIGHT | _ONLY_WORDING
# The keys inside these are a record's content, and no fields that a version may lack.
_KEYED_BY_CONTENT = frozenset(("meanings", "entries", "further", "stated", "controllers"))

_KeyPath = tuple[str, ...]


def with_shared_keys(before: Any, after: Any) -> tuple[Any, Any]:
    """Both records, without the keys that only one has, as it was written by another version."""
    keys: list[dict[_KeyPath, set[str]]] = [defaultdict(set), defaultdict(set)]
    for record, found in zip((before, after), keys, strict=True):
        _collect_keys(record, (), found)
    lacking = {path: keys[0][path] ^ keys[1][path] for path in keys[0].keys() & keys[1].keys()}
    if not any(lacking.values()):
        return before, after
    return _without(before, (), lacking), _without(after, (), lacking)


def _collect_keys(value: Any, path: _KeyPath, found: dict[_KeyPath, set[str]]) -> None:
    if isinstance(value, dict):
        found[path].update(value)
        for key, member in value.items():
            if isinstance(member, dict | list) and key not in _KEYED_BY_CONTENT and key not in _LEFT_OUT:
                _collect_keys(member, (*path, key), found)
    elif value and isinstance(value, list) and isinstance(value[0], dict):
        for item in value:
            _collect_keys(item, path, found)


def _without(value: Any, path: _KeyPath, lacking: Mapping[_KeyPath, set[str]]) -> Any:
    if path not in lacking:
        return value
    if isinstance(value, list):
        return [_without(item, path, lacking) for item in value]
    if isinstance(value, dict):
        kept = (key for key in value if key not in lacking[path])
        return {key: _without(value[key], (*path, key), lacking) for key in kept}
    return value


def other_changes(
    name: str,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    *,
    skip: Collection[str] = (),
    owner: str | None = None,
) -> Iterator[Difference]:
    for key in (key for key in after if key in before and key not in skip and key not in _LEFT_OUT):
        if before[key] != after[key] and (old := _items(before[key])) != (new := _items(after[key])):
            gone, added = tuple(sorted(old - new)), tuple(sorted(new - old))
            what = translatable(
                "{field}: was {old}, and is now {new}.", old=_in_words(gone), new=_in_words(added)
            )
            yield difference(
                "changed", name, what, field=key, before=gone or None, after=added or None, owner=owner
            )


def _items(value: Any) -> set[str]:
    """One text for each item of a list, or each member of a mapping. Order means nothing."""
    if isinstance(value, dict):
        kept = (key for key in value if key not in _LEFT_OUT)
        return {f"{key}: {item}" for key in kept for item in _items(value[key])} or {"{}"}
    if isinstance(value, list):
        return {"; ".join(sorted(_items(item))) for item in value}
    return (
        set()
        if value is None
        else {(period(value) or value) if isinstance(value, str) else json.dumps(value)}
    )


def _in_words(texts: tuple[str, ...]) -> object:
    quoted = [translatable("'{value}'", value=shortened(text)) for text in texts]
    return some(quoted) if quoted else translatable("not stated")

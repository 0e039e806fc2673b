"""Compares the members of two records that are not read as content.

It works on their JSON, and names only what to leave out. So a new field is compared from its first day.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from qedro_core.documents.words.periods import period
from qedro_core.reports.content_words import has_a_label, quoted, shortened
from qedro_core.reports.diff.differences import Difference, difference
from qedro_core.reports.diff.values import WAS_AND_IS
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
_ONLY_WORDING = frozenset(
    ("message", "wording", "parameters", "aliases", "spellings", "place", "statements", "as_written")
)
# What these lead to shows in the values and the approval.
_ABOUT_THE_REVIEW = frozenset(("history", "decided", "seen", "accepted_by", "permanent_id"))
_LEFT_OUT = _CHANGE_EVERY_NIGHT | _ONLY_WORDING | _ABOUT_THE_REVIEW
IN_THE_JSON = translatable("Something has changed under '{field}'.")
TECHNICAL = translatable("Technical details have changed.")


def other_changes(
    name: str,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    *,
    skip: Collection[str] = (),
    owner: str | None = None,
    is_plain: bool = False,
) -> Iterator[Difference]:
    """With `is_plain` the sentence quotes no JSON, and only `before` and `after` have it."""
    for key in (key for key in after if key in before and key not in skip and key not in _LEFT_OUT):
        if before[key] != after[key] and (old := _items(before[key])) != (new := _items(after[key])):
            gone, added = tuple(sorted(old - new)), tuple(sorted(new - old))
            what = WAS_AND_IS.filled(old=_in_words(gone), new=_in_words(added))
            if is_plain:
                what = IN_THE_JSON if has_a_label(key) else TECHNICAL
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
    return some(quoted(shortened(text)) for text in texts) if texts else translatable("not stated")

"""Compares one entry, activity or controller with what it has become."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import BY_KEY, fields
from qedro_core.record.content.of_json import Content
from qedro_core.reports.diff.approvals import APPROVAL_FIELDS, approval_change
from qedro_core.reports.diff.differences import Difference, difference, shown_values
from qedro_core.reports.diff.remainder import other_changes
from qedro_core.reports.diff.sides import has_run, owner_of
from qedro_core.reports.diff.values import has_evidence, shown, value_changes
from qedro_core.wording import Message, translatable, translatable_count

_CLAIMS = [field.key for field in fields("claim")]
_HOW_IT_IS_DECLARED = ("declarations", "via")
# These follow from other values, so they are worth a word only where nothing else has changed.
_FOLLOW_FROM_OTHERS = frozenset(
    (
        *("provenance", "evidenced", "periods", "classification", "evidence", "datasets", "unclassified"),
        *("undeclared", "domain_source", "owner_provenance", "open_items", "not_stated", "approval"),
        "has_jobs",
    )
)
JUDGEMENTS = frozenset(
    (
        "open_items",
        "not_stated",
        "unclassified",
        "findings",
        "scope",
        "meanings",
        "classification",
        "evidence",
        "id",
    )
)
"""Another version may judge the same facts otherwise, or write them in another way."""


def entry_changes(
    name: str, before: Content, after: Content, across_releases: Vocabulary | None, *, is_by_entry: bool
) -> list[Difference]:
    found = [*value_differences(name, before, after, across_releases, {}), *_of_the_runs(name, before, after)]
    if weighty := [own for own in found if own.field not in _FOLLOW_FROM_OTHERS]:
        is_said = any(own.loses_evidence for own in weighty)
        found = [own for own in found if own in weighty or (own.loses_evidence and not is_said)]
    # What was read as content is compared again as it stands, unless that would only repeat a difference.
    read = {*BY_KEY, *(value.field for entry in (before, after) for value in entry.values)}
    skip = read | _FOLLOW_FROM_OTHERS if found else set()
    # In the authority's copy the remarks stand for the open items.
    skip |= {"remarks", "purposes"} if found and isinstance(after.saved.get("remarks"), dict) else set()
    skip |= read | JUDGEMENTS if across_releases else set()
    rest = other_changes(
        name, before.saved, after.saved, skip=skip, owner=owner_of(after), is_plain=is_by_entry
    )
    return [*found, *rest]


def value_differences(
    name: str,
    before: Content,
    after: Content,
    across_releases: Vocabulary | None,
    unread: Mapping[str, Message],
) -> Iterator[Difference]:
    before, after = _with_periods_alone(before, after)
    owner, changes = owner_of(after, before), value_changes(before, after, across_releases)
    for key, reason in unread.items():
        why = translatable("Under '{field}', {change}.", change=reason)
        yield difference("unreadable", name, why, field=key, owner=owner)
    declares_otherwise = any(key.removeprefix("earlier_") in _CLAIMS for key in changes)
    left_out = (*unread, *APPROVAL_FIELDS, *(_HOW_IT_IS_DECLARED if declares_otherwise else ()))
    for key, (code, what, loses) in sorted(item for item in changes.items() if item[0] not in left_out):
        was, now = (
            shown_values(key, (value.text for value in shown(own.of(key)))) for own in (before, after)
        )
        yield difference(
            code, name, what, field=key, before=was, after=now, loses_evidence=loses, owner=owner
        )
    if changes.keys() & APPROVAL_FIELDS:
        yield approval_change(name, before.saved.get("approval"), after.saved.get("approval"), owner)


def _with_periods_alone(*entries: Content) -> list[Content]:
    """A period that covers all categories is said once. A new category is then no change of retention."""
    for_all, for_some = set[str](), set[str]()
    for entry in entries:
        categories = defaultdict(set)
        for value in entry.of("retention"):
            categories[value.text].add(value.about)
        every = {kept["category"] or "" for kept in entry.saved.get("retention", ())}
        for text, own in categories.items():
            (for_all if every and own >= every else for_some).add(text)
    alone = for_all - for_some
    return [
        replace(
            entry,
            values=[
                own._replace(about="") if own.field == "retention" and own.text in alone else own
                for own in entry.values
            ],
        )
        for entry in entries
    ]


def _of_the_runs(name: str, before: Content, after: Content) -> Iterator[Difference]:
    lost = partial(difference, "evidence-lost", name, loses_evidence=True, owner=owner_of(after, before))
    old, new = _shares(before), _shares(after)
    for key in (key for key in old if key in new):
        (old_part, old_runs), (new_part, new_runs) = old[key], new[key]
        # With no declared run left, the difference in the purpose or the basis has said it all.
        is_said = not new_part and {*shown(before.of(*_CLAIMS))} != {*shown(after.of(*_CLAIMS))}
        if new_part * old_runs < old_part * new_runs and not is_said:
            was, now = (
                translatable_count("{part} of {count} run", "{part} of {count} runs", runs, part=part)
                for part, runs in (old[key], new[key])
            )
            what = translatable(
                "Under '{field}', a value was reported in {new}, down from {old}.", new=now, old=was
            )
            yield lost(what, field=key, before=str(was), after=str(now))
    if has_run(before) and not has_run(after) and has_evidence(after.of("purpose")):
        yield lost(
            translatable("It is now only described, and no run shows it."),
            field="runs",
            before="seen running",
        )


def _shares(entry: Content) -> dict[str, tuple[int, int]]:
    """How many runs gave a kind of evidence, and of how many."""
    saved, shares = entry.saved, {}
    if expected := saved.get("runs_expected_to_declare"):
        shares["declarations"] = saved["runs_declared"], expected
    if entry.of("model_versions"):
        shares["model_versions"] = saved["runs"] - saved["runs_without_model_version"], saved["runs"]
    return shares

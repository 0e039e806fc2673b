"""Compares two documents of one kind, entry by entry."""

from collections.abc import Iterator, Mapping
from functools import partial

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import BY_KEY, fields
from qedro_core.record.content.of_json import Content, ContentKey
from qedro_core.reports.diff.differences import Difference, difference, shown_values
from qedro_core.reports.diff.remainder import other_changes
from qedro_core.reports.diff.sides import RecordSide, RegisterSide, has_run, name_of, owner_of, unread_fields
from qedro_core.reports.diff.values import has_evidence, shown, value_changes
from qedro_core.reports.diff.whole_record import with_those_of_the_whole
from qedro_core.reports.purposes.copy_contents import is_a_copy
from qedro_core.wording import Message, translatable, translatable_count

Entries = dict[ContentKey, Content]

_CLAIMS = [field.key for field in fields("claim")]
_HOW_IT_IS_DECLARED = ("declarations", "via")
# These follow from other values, so they are worth a word only where nothing else has changed.
_FOLLOW_FROM_OTHERS = frozenset(
    (
        *("provenance", "evidenced", "periods", "classification", "evidence", "datasets", "unclassified"),
        *("undeclared", "domain_source", "owner_provenance", "open_items", "not_stated", "approval"),
    )
)
# Another version may judge the same facts otherwise, or write them in another way.
_JUDGEMENTS = frozenset(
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


def register_changes(before: RegisterSide, after: RegisterSide) -> Iterator[Difference]:
    for key in sorted(before.entries | after.entries):
        old, new = before.entries.get(key), after.entries.get(key)
        if old and new:
            unread = unread_fields(before.rows[key]) | unread_fields(after.rows[key])
            yield from _of_the_values(key.id, old, new, None, unread)
        else:
            yield _in_only_one(old, new, is_shorter=False)


def record_changes(before: RecordSide, after: RecordSide, vocabulary: Vocabulary) -> list[Difference]:
    across_releases = vocabulary if before.version != after.version else None
    found = list(_of_an_entry("controller", before.controller, after.controller, across_releases))
    earlier, later = before.entries | before.ended, after.entries | after.ended
    if across_releases:
        earlier = _with_ids_of(later, earlier)
    for key, entry in sorted((earlier | later).items(), key=lambda item: (name_of(item[1]), item[0])):
        old, new = earlier.get(key), later.get(key)
        if not (old and new):
            found.append(
                _in_only_one(old, new, is_shorter=key in before.entries and _length(after) < _length(before))
            )
        elif (key in before.ended) != (key in after.ended):
            found.append(_of_its_end(new, has_ended=key in after.ended))
            # The authority's copy keeps little more than the title of an entry that has ended.
            changes = (
                ()
                if is_a_copy(after.saved)
                else _of_the_values(name_of(entry), old, new, across_releases, {})
            )
            found += (own for own in changes if own.field in BY_KEY)
        else:
            found += _of_an_entry(name_of(entry), old, new, across_releases)
    return with_those_of_the_whole(found, before, after, _JUDGEMENTS if across_releases else frozenset())


def _with_ids_of(later: Entries, earlier: Entries) -> Entries:
    """An id that had to be made up for an older record may not be today's, so the name decides then."""
    new = {name_of(entry): key for key, entry in later.items() if key not in earlier}
    return {key if key in later else new.pop(name_of(entry), key): entry for key, entry in earlier.items()}


def _in_only_one(old: Content | None, new: Content | None, *, is_shorter: bool) -> Difference:
    (entry,) = filter(None, (old, new))
    name, owner = name_of(entry), owner_of(entry)
    if new:
        return difference("added", name, translatable("It is new."), after=name, owner=owner)
    if is_shorter:
        what = translatable("It was not seen in the second window, which is shorter. It may still run.")
        return difference("not-seen", name, what, before=name, owner=owner)
    return difference("removed", name, translatable("It is no longer listed."), before=name, owner=owner)


def _of_its_end(entry: Content, *, has_ended: bool) -> Difference:
    name, owner = name_of(entry), owner_of(entry)
    if has_ended:
        return difference("removed", name, translatable("It has ended."), before=name, owner=owner)
    return difference("added", name, translatable("It had ended, and now goes on."), after=name, owner=owner)


def _length(side: RecordSide) -> float:
    window = side.window
    return (window.until - window.since).total_seconds() if window.since and window.until else 0


def _of_an_entry(
    name: str, before: Content, after: Content, across_releases: Vocabulary | None
) -> list[Difference]:
    found = [*_of_the_values(name, before, after, across_releases, {}), *_of_the_runs(name, before, after)]
    if weighty := [own for own in found if own.field not in _FOLLOW_FROM_OTHERS]:
        is_said = any(own.loses_evidence for own in weighty)
        found = [own for own in found if own in weighty or (own.loses_evidence and not is_said)]
    # What was read as content is compared again as it stands, unless that would only repeat a difference.
    read = {*BY_KEY, *(value.field for entry in (before, after) for value in entry.values)}
    skip = read | _FOLLOW_FROM_OTHERS if found else set()
    # In the authority's copy the remarks stand for the open items.
    skip |= {"remarks"} if found and isinstance(after.saved.get("remarks"), dict) else set()
    skip |= read | _JUDGEMENTS if across_releases else set()
    return [*found, *other_changes(name, before.saved, after.saved, skip=skip, owner=owner_of(after))]


def _of_the_values(
    name: str,
    before: Content,
    after: Content,
    across_releases: Vocabulary | None,
    unread: Mapping[str, Message],
) -> Iterator[Difference]:
    owner, changes = owner_of(after, before), value_changes(before, after, across_releases)
    for key, reason in unread.items():
        what = translatable("{field}: {change}.", change=reason)
        yield difference("unreadable", name, what, field=key, owner=owner)
    declares_otherwise = any(key.removeprefix("earlier_") in _CLAIMS for key in changes)
    left_out = (*unread, *(_HOW_IT_IS_DECLARED if declares_otherwise else ()))
    for key, (code, what, loses) in sorted(item for item in changes.items() if item[0] not in left_out):
        was, now = (
            shown_values(key, (value.text for value in shown(own.of(key)))) for own in (before, after)
        )
        yield difference(
            code, name, what, field=key, before=was, after=now, loses_evidence=loses, owner=owner
        )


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
            what = translatable("{field}: reported in {new}, down from {old}.", new=now, old=was)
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

"""Compares two documents of one kind, entry by entry."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from msgspec.structs import replace as replace_members

from qedro_core.documents.glossary import FieldValue
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.dates import date_of
from qedro_core.model.fields import BY_KEY
from qedro_core.record.content.of_json import Content, ContentKey
from qedro_core.record.reviews.names import without_place
from qedro_core.reports.content_words import quoted
from qedro_core.reports.diff.differences import WHOLE_RECORD, Difference, difference
from qedro_core.reports.diff.entries import JUDGEMENTS, entry_changes, value_differences
from qedro_core.reports.diff.kept_once import changes_of_what_is_kept_once
from qedro_core.reports.diff.pairing import EntriesByKey, Pair, by_id, by_what_they_are, title_in_content
from qedro_core.reports.diff.sides import RecordSide, RegisterSide, name_of, owner_of, unread_fields
from qedro_core.reports.diff.whole_record import with_those_of_the_whole
from qedro_core.reports.purposes.copy_contents import is_a_copy
from qedro_core.reports.views import BY_ENTRY
from qedro_core.wording import some, translatable, translatable_count

_ONLY_NAMES = ("title", "reference")
_RENUMBERED = translatable_count(
    "{count} entry has a new number: {entries}.", "{count} entries have new numbers: {entries}."
)
# These follow from what is kept once or from other entries, and beside such a change would only repeat it.
_FOLLOW = ("open_items", "not_stated", "has_general_measures", "remarks")


def register_changes(before: RegisterSide, after: RegisterSide) -> list[Difference]:
    found: list[Difference] = []
    pairs = by_what_they_are(before.entries, after.entries)
    for pair, old, new in _in_order(pairs, before.entries, after.entries):
        if pair.before and pair.after and old and new:
            unread = unread_fields(before.rows[pair.before]) | unread_fields(after.rows[pair.after])
            own = value_differences(new.id, *_without_names(old, new), None, unread)
            found += _titled((*_renamed(pair, old, new), *own), new)
        else:
            found.append(_in_only_one(old, new, is_shorter=False))
    return [*found, *_renumbered(pairs, before.entries, after.entries)]


def record_changes(before: RecordSide, after: RecordSide, vocabulary: Vocabulary) -> list[Difference]:
    across_releases = vocabulary if before.version != after.version else None
    found = list(changes_of_what_is_kept_once(before, after, across_releases))
    earlier, later = before.entries | before.ended, after.entries | after.ended
    is_by_entry = after.view in BY_ENTRY
    if across_releases and not is_by_entry:
        earlier = _with_ids_of(later, earlier)
    pairs = by_what_they_are(earlier, later) if is_by_entry else by_id(earlier, later)
    for pair, old, new in _in_order(pairs, earlier, later):
        if not (old and new):
            is_shorter = pair.before in before.entries and _length(after) < _length(before)
            only = _in_only_one(old, new, is_shorter=is_shorter, has_ended=pair.after in after.ended)
            found += _with_controller([only], new or old, after if new else before)
            continue
        name, own = name_of(new), list(_renamed(pair, old, new) if is_by_entry else ())
        first, second = _without_names(old, new) if is_by_entry else (old, new)
        if is_by_entry and old.texts("controller") != new.texts("controller"):
            first, second = _with_entity_names(first, before), _with_entity_names(second, after)
        if (pair.before in before.ended) != (pair.after in after.ended):
            own.append(_of_its_end(new, has_ended=pair.after in after.ended))
            # The authority's copy keeps little more than the title of an entry that has ended.
            changes = (
                () if is_a_copy(after.saved) else value_differences(name, first, second, across_releases, {})
            )
            own += (one for one in changes if one.field in BY_KEY)
        else:
            own += entry_changes(name, first, second, across_releases, is_by_entry=is_by_entry)
        found += _with_controller(_titled(own, new), new, after)
    if is_by_entry and any(own.field not in _FOLLOW for own in found):
        found = [own for own in found if own.field not in _FOLLOW]
    found += _renumbered(pairs, earlier, later) if is_by_entry else ()
    return with_those_of_the_whole(found, before, after, JUDGEMENTS if across_releases else frozenset())


def _in_order(
    pairs: Iterable[Pair], before: EntriesByKey, after: EntriesByKey
) -> list[tuple[Pair, Content | None, Content | None]]:
    listed = ((own, own.before and before[own.before], own.after and after[own.after]) for own in pairs)
    return sorted(listed, key=lambda found: [name_of(entry) for entry in found[:0:-1] if entry])


def _titled(found: Iterable[Difference], entry: Content) -> Iterator[Difference]:
    return (
        replace_members(own, title=title_in_content(entry)) if "title" in entry.saved else own
        for own in found
    )


def _with_controller(
    found: Iterable[Difference], entry: Content | None, side: RecordSide
) -> list[Difference]:
    entity = entry.saved.get("controller") if entry and len(side.controllers) > 1 else None
    controller = side.controllers.get(entity) if isinstance(entity, str) else None
    return [replace_members(own, controller=controller.name) if controller else own for own in found]


def _with_entity_names(entry: Content, side: RecordSide) -> Content:
    values = [
        own._replace(text=side.controllers[own.text].name)
        if own.field == "controller" and own.text in side.controllers
        else own
        for own in entry.values
    ]
    return replace(entry, values=values)


def _without_names(old: Content, new: Content) -> tuple[Content, Content]:
    """A new title or number is said apart, and so is the new id that follows from it."""
    is_said = (title_in_content(old), _number_of(old)) != (title_in_content(new), _number_of(new))

    def without(entry: Content) -> Content:
        # A row is its own declared activity, and so has its name there too.
        names = {*entry.texts("title"), entry.id, entry.id.partition("/")[2]}
        values = [
            value
            for value in entry.values
            if not (
                value.field in _ONLY_NAMES or (value.field == "declared_activities" and value.text in names)
            )
        ]
        saved = {
            key: own for key, own in entry.saved.items() if key not in (*_ONLY_NAMES, "declared_activities")
        }
        return replace(entry, values=values, saved=saved | {"id": "" if is_said else without_place(entry.id)})

    return without(old), without(new)


def _renamed(pair: Pair, old: Content, new: Content) -> Iterator[Difference]:
    if (was := title_in_content(old)) != (now := title_in_content(new)):
        what = (
            translatable("It seems to have been renamed: a very similar entry was called '{old}'.")
            if pair.is_a_guess
            else translatable("It was renamed, and was called '{old}'.")
        )
        yield difference(
            "renamed",
            name_of(new),
            what.filled(old=was),
            field="title",
            before=was,
            after=now,
            owner=owner_of(new, old),
        )


def _number_of(entry: Content) -> str:
    has_own_id = title_in_content(entry) not in entry.id and not entry.of("includes")
    return ", ".join(entry.texts("reference")) or (entry.id if has_own_id else "")


def _renumbered(pairs: Iterable[Pair], before: EntriesByKey, after: EntriesByKey) -> Iterator[Difference]:
    both = ((before[own.before], after[own.after]) for own in pairs if own.before and own.after)
    numbers = sorted((title_in_content(new), _number_of(old), _number_of(new)) for old, new in both)
    if changed := [own for own in numbers if own[1] != own[2]]:
        nothing, one = translatable("none"), translatable("{entry} ({old}, now {new})")
        entries = [
            one.filled(entry=title, old=old or nothing, new=new or nothing) for title, old, new in changed
        ]
        what = _RENUMBERED.filled(count=len(changed), entries=some(entries, separator="; "))
        was, now = (tuple(f"{own[0]}: {own[side]}" for own in changed) for side in (1, 2))
        yield difference("renumbered", WHOLE_RECORD, what, field="reference", before=was, after=now)


def _with_ids_of(later: EntriesByKey, earlier: EntriesByKey) -> dict[ContentKey, Content]:
    """An id that had to be made up for an older record may not be today's, so the name decides then."""
    new = {name_of(entry): key for key, entry in later.items() if key not in earlier}
    return {key if key in later else new.pop(name_of(entry), key): entry for key, entry in earlier.items()}


def _in_only_one(
    old: Content | None, new: Content | None, *, is_shorter: bool, has_ended: bool = False
) -> Difference:
    (entry,) = filter(None, (old, new))
    name, owner = name_of(entry), owner_of(entry)
    if new:
        what = translatable("It is new, and has already ended.") if has_ended else translatable("It is new.")
        purposes = [
            FieldValue("purpose", text) for text in entry.texts("purpose") if text != title_in_content(entry)
        ]
        said = [
            what,
            *[translatable("Its purpose: {purposes}.", purposes=some(map(quoted, purposes)))]
            * bool(purposes),
        ]
        found = difference("added", name, said, after=name, owner=owner)
    elif is_shorter and (entry.of("jobs") or "title" not in entry.saved):
        what = translatable("It was not seen in the second window, which is shorter. It may still run.")
        found = difference("not-seen", name, what, before=name, owner=owner)
    else:
        found = difference("removed", name, translatable("It is no longer listed."), before=name, owner=owner)
    return next(_titled([found], entry))


def _of_its_end(entry: Content, *, has_ended: bool) -> Difference:
    name, owner = name_of(entry), owner_of(entry)
    if not has_ended:
        return difference(
            "added", name, translatable("It had ended, and now goes on."), after=name, owner=owner
        )
    what = translatable("It has ended.")
    for day in entry.texts("ended"):
        what = translatable("It ended on {day}.", day=date_of(day) or day)
    return difference(
        "removed",
        name,
        what,
        field="ended",
        before=name,
        after=next(iter(entry.texts("ended")), None),
        owner=owner,
    )


def _length(side: RecordSide) -> float:
    window = side.window
    return (window.until - window.since).total_seconds() if window.since and window.until else 0

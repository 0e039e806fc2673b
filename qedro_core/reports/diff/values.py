"""Says how the values of one entry differ between two documents."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.content import ContentValue
from qedro_core.model.fields import BY_KEY
from qedro_core.model.origins import Origin
from qedro_core.model.values import NONE
from qedro_core.record.content.comparison import FieldChange, compare_content
from qedro_core.record.content.of_json import DATASET_FIELDS, FLAGS, Content
from qedro_core.record.content.sameness import (
    Sameness,
    by_single_category,
    same_in_another_release,
    same_value,
    same_value_and_origin,
    spelling,
)
from qedro_core.reports.content_words import in_readers_words, quoted
from qedro_core.reports.diff.differences import DifferenceCode
from qedro_core.wording import Message, some, translatable

_ORIGINS = {
    Origin.FACET: translatable("emitted"),
    Origin.MAPPING: translatable("from the mapping"),
    Origin.CATALOG: translatable("from a catalogue"),
    Origin.DECLARED: translatable("declared"),
    Origin.ABSENT: translatable("no longer declared"),
}
WAS_AND_IS = translatable("Under '{field}' it said {old}, and now says {new}.")
_UNDER = translatable("Under '{field}', {change}.")
_ADDED = translatable("Under '{field}' it now says {added}.")
_ALSO = translatable("Under '{field}' it now also says {added}.")
_REMOVED = translatable("Under '{field}' it no longer says {gone}.")


class ValueChange(NamedTuple):
    code: DifferenceCode
    what: Message | list[Message]
    loses_evidence: bool = False


def shown(values: Iterable[ContentValue]) -> list[ContentValue]:
    """Those values of an entry that speak for the whole of it, each with its strongest origin."""
    strongest: dict[tuple[str, str], ContentValue] = {}
    for value in values:
        is_of_a_job = value.held_by == (value.about,)
        if is_of_a_job and value.field not in DATASET_FIELDS:
            continue  # The entry gives these again.
        text = NONE if value.says_none else value.text
        whole = ContentValue(
            value.field, f"{value.about}: {text}" if value.about and not is_of_a_job else text, value.origin
        )
        known = strongest.setdefault((whole.field, spelling(whole)), whole)
        if whole.origin and known.origin and whole.origin.strength > known.origin.strength:
            strongest[whole.field, spelling(whole)] = whole
    return list(strongest.values())


def value_changes(
    before: Content, after: Content, across_releases: Vocabulary | None
) -> dict[str, ValueChange]:
    """By field. Give a vocabulary if two releases wrote them: what a seal would accept is then no change."""
    changes = compare_content(shown(before.values), shown(after.values), same_value_and_origin)
    sameness = same_in_another_release(across_releases) if across_releases else same_value
    if across_releases and changes:
        new, old = by_single_category((after.values, before.values), across_releases)
        real = {change.field for change in compare_content(old, new, sameness)}
        changes = [change for change in changes if change.field in real]
    # A field gets one sentence, which is the last of these. A loss of evidence counts whichever that is.
    found: dict[str, ValueChange] = {}
    for key, change in (
        *_origins_by_dataset(before, after),
        *_moves(before, after, sameness),
        *_latest_model(before, after),
        *((own.field, _in_words(own)) for own in changes),
    ):
        was_lost = key in found and found[key].loses_evidence
        found[key] = change._replace(loses_evidence=was_lost or change.loses_evidence)
    return found


def has_evidence(values: Sequence[ContentValue]) -> bool:
    return any(value.is_evidence for value in values)


def _in_words(change: FieldChange) -> ValueChange:
    gone, added = ({spelling(value): value for value in own} for own in (change.gone, change.added))
    moved = [(gone.pop(text), added.pop(text)) for text in list(gone) if text in added]
    origins = some(
        (
            translatable(
                "'{value}' was {old}, and is now {new}",
                value=_words(old),
                old=_ORIGINS[old.origin or Origin.ABSENT],
                new=_ORIGINS[new.origin or Origin.ABSENT],
            )
            for old, new in moved
        ),
        separator="; ",
    )
    # That a job names the owner proves nothing about the processing.
    can_be_evidence = change.field != "owner"
    weaker = can_be_evidence and has_evidence([old for old, _ in moved])
    if not (gone or added):
        gained = can_be_evidence and has_evidence([new for _, new in moved])
        code: DifferenceCode = (
            "evidence-lost" if weaker else "evidence-gained" if gained else "origin-changed"
        )
        return ValueChange(code, _UNDER.filled(change=origins), weaker)
    what: list[Message] = []
    if change.field in FLAGS:
        holds = translatable("'{field}' now holds for it.")
        what.append(holds if added else translatable("'{field}' no longer holds for it."))
    elif gone and added and (len(gone), len(added)) == (len(change.before), len(change.after)):
        what.append(WAS_AND_IS.filled(old=_listed(gone.values()), new=_listed(added.values())))
    else:
        is_all = len(added) == len(change.after)
        what += [(_ADDED if is_all else _ALSO).filled(added=_listed(added.values()))] if added else []
        what += [_REMOVED.filled(gone=_listed(gone.values()))] if gone else []
        what += [_UNDER.filled(change=origins)] if moved else []
    none_is_left = has_evidence(change.before) and not has_evidence(change.after)
    return ValueChange(
        "changed", what, weaker or (none_is_left and change.field in (*BY_KEY, "model_versions"))
    )


def _words(value: ContentValue) -> object:
    return in_readers_words(value.field, spelling(value))


def _listed(values: Iterable[ContentValue]) -> object:
    ordered = sorted(values, key=spelling)
    return some(map(_quoted, ordered), 5 if ordered[0].field in ("jobs", *DATASET_FIELDS) else None)


def _quoted(value: ContentValue) -> Message:
    """Most values are a person's or a job's, so only another origin is named."""
    return quoted(_words(value), value.origin if value.origin in (Origin.MAPPING, Origin.CATALOG) else None)


def _latest_model(before: Content, after: Content) -> Iterator[tuple[str, ValueChange]]:
    old, new = (entry.texts("model_versions")[-1:] for entry in (before, after))
    if old and new and old != new:
        what = translatable(
            "Under '{field}', the latest was '{old}', and is now '{new}'.", old=old[0], new=new[0]
        )
        yield "model_versions", ValueChange("changed", what)


def _moves(before: Content, after: Content, sameness: Sameness) -> Iterator[tuple[str, ValueChange]]:
    """Changes in which of the datasets and jobs that both have holds a value."""
    in_both = {*before.texts("jobs", *DATASET_FIELDS)} & {*after.texts("jobs", *DATASET_FIELDS)}
    by_field: dict[str, list[Message]] = {}
    old, new = (
        [own._replace(origin=None) for own in _by_holder(entry, in_both)] for entry in (before, after)
    )
    changes = compare_content(old, new, sameness)
    for what, values in (
        (translatable("{holder} now has '{value}'"), [own for change in changes for own in change.added]),
        (
            translatable("{holder} no longer has '{value}'"),
            [own for change in changes for own in change.gone],
        ),
    ):
        for value in sorted(values, key=lambda value: (value.about, value.text)):
            by_field.setdefault(value.field, []).append(what.filled(holder=value.about, value=_words(value)))
    for key, moves in by_field.items():
        yield key, ValueChange("changed", _UNDER.filled(change=some(moves, 5)))


def _origins_by_dataset(before: Content, after: Content) -> Iterator[tuple[str, ValueChange]]:
    """One dataset may lose the evidence for a value that another still has."""
    in_both = {*before.texts(*DATASET_FIELDS)} & {*after.texts(*DATASET_FIELDS)}
    old, new = (shown(_by_holder(entry, in_both)) for entry in (before, after))
    for change in compare_content(old, new, same_value_and_origin):
        yield change.field, _in_words(change)


def _by_holder(entry: Content, holders: Collection[str]) -> Iterator[ContentValue]:
    for value in entry.values:
        text = spelling(value) + " (withdrawn)" * value.is_withdrawn
        yield from (
            ContentValue(value.field, text, value.origin, name) for name in value.held_by if name in holders
        )

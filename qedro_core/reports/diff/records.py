"""Compares two documents of one kind, field by field."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from qedro_core.documents.words.periods import comparable, period
from qedro_core.model.fields import BY_KEY, fields
from qedro_core.model.origins import Origin
from qedro_core.reports.content import content_of
from qedro_core.reports.diff.differences import Code, Difference, difference, shown_values
from qedro_core.reports.diff.remainder import other_changes
from qedro_core.reports.diff.sides import ComparedEntry, Side, Values, has_evidence
from qedro_core.wording import Message, some, translatable, translatable_count

_ORIGINS = {
    Origin.FACET: translatable("emitted"),
    Origin.MAPPING: translatable("from the mapping"),
    Origin.CATALOG: translatable("from a catalogue"),
    Origin.DECLARED: translatable("declared"),
    Origin.ABSENT: translatable("no longer declared"),
}


class _Change(NamedTuple):
    code: Code
    what: Message
    loses_evidence: bool = False


# What `sides` reads of an entry, and what follows from that. These are compared with words of their own.
_ALREADY_COMPARED = frozenset(
    (
        *BY_KEY,
        *[
            "classification",
            "declarations",
            "undeclared",
            "reads",
            "writes",
            "inputs",
            "domain",
            "model",
            "note",
            "model_versions",
            "title",
            "description",
            "owner",
            "role",
            "provenance",
            "jobs",
            "declared_activities",
            "evidence",
            "datasets",
            "evidenced",
            "unclassified",
            "domain_source",
            "open_items",
        ],
    )
)
# Another version may judge the same facts otherwise.
_JUDGEMENTS = frozenset(
    (
        "open_items",
        "unclassified",
        "findings",
        "scope",
        "retention",
        "meanings",
        "classification",
        *(field.key for field in fields("stated")),
    )
)
_LISTS_OF_ENTRIES = ("activities", "declared", "purposes", "use_cases")
_SHOWN_IN_ENTRIES = ("job", "activity", "entry", "dataset", "controller", "rule")
_RECORD = "record"


def changes(before: Side, after: Side) -> list[Difference]:
    versions = {side.saved["qedro"].get("version") for side in (before, after) if side.saved}
    skip = _JUDGEMENTS if len(versions) > 1 else frozenset()
    of_entries = list(_of_entries(before, after, skip))
    if not (before.saved and after.saved):
        return of_entries
    old, new = (_of_the_whole(side, explained=bool(of_entries)) for side in (before, after))
    if before.complete != after.complete:
        of_mark = [_of_the_mark(after)]
        for whole in (old, new):
            whole["findings"] = [finding for finding in whole["findings"] if not finding.get("withholds")]
    else:
        of_mark = []
    found = [*of_entries, *of_mark, *other_changes(_RECORD, old, new, skip={*skip, "scope", "datasets"})]
    # The scope and the list of datasets repeat what the entries say, and add a little. They also count
    # datasets, which comes out otherwise where names were joined otherwise.
    if any(old["scope"].get(key) != new["scope"].get(key) for key in ("spellings", "declared_names")):
        skip |= {"scope"}
    return found or list(other_changes(_RECORD, old, new, skip=skip))


def _of_the_whole(side: Side, *, explained: bool) -> dict[str, Any]:
    """What belongs to no entry.

    If changed entries have `explained` it, also without what follows from them.
    """
    content = content_of(side.saved)
    left_out = ["qedro", "complete", "controller", "reading_findings", *_LISTS_OF_ENTRIES]
    left_out += ("meanings", "open_items") if explained else ()
    whole = {key: value for key, value in content.items() if key not in left_out}
    whole["findings"] = [
        *(
            {key: finding.get(key) for key in ("code", "subject", "aspects", "withholds")}
            for finding in content["findings"]
            if not (explained and finding.get("subject_kind") in _SHOWN_IN_ENTRIES)
        ),
        *({"code": code, "withholds": code != "credentials-masked"} for code in content["reading_findings"]),
    ]
    return whole


def _of_the_mark(after: Side) -> Difference:
    if after.complete:
        what = translatable("The record now earns its mark.")
        return difference("evidence-gained", _RECORD, what, field="complete", before="false", after="true")
    findings = after.saved.get("findings") or ()
    codes = sorted({str(finding.get("code")) for finding in findings if finding.get("withholds")})
    what = translatable("The record has lost its mark: {codes}.", codes=some(codes, 8))
    return difference(
        "evidence-lost", _RECORD, what, field="complete", before="true", after="false", loses_evidence=True
    )


def _of_entries(before: Side, after: Side, skip: frozenset[str]) -> Iterator[Difference]:
    yield from _changed(before.controller, after.controller)
    by_id = all(entry.id for side in (before, after) for entry in side.entries)
    old, new = _paired(before, by_id=by_id), _paired(after, by_id=by_id)
    for key, entry in sorted((old | new).items(), key=lambda item: (item[1].name, item[0])):
        name, owner = entry.name, entry.owner
        if key not in old:
            yield difference("added", name, translatable("It is new."), after=name, owner=owner)
        elif key in new:
            yield from (found := list(_changed(old[key], entry)))
            compared = skip | _ALREADY_COMPARED if found else skip
            yield from other_changes(name, old[key].saved, entry.saved, skip=compared, owner=owner)
        elif _length(after) < _length(before):
            what = translatable("It was not seen in the second window, which is shorter. It may still run.")
            yield difference("not-seen", name, what, before=name, owner=owner)
        else:
            yield difference(
                "removed", name, translatable("It is no longer listed."), before=name, owner=owner
            )


def _paired(side: Side, *, by_id: bool) -> dict[tuple[str, int], ComparedEntry]:
    """Records of 0.1.0 have no ids. Their entries pair up by name, and in order where names repeat."""
    seen: Counter[str] = Counter()
    entries = {}
    for entry in side.entries:
        key = entry.id if by_id else entry.name
        entries[key, seen[key]] = entry
        seen[key] += 1
    return entries


def _length(side: Side) -> float:
    window = side.window
    return (window.until - window.since).total_seconds() if window and window.since and window.until else 0


def _changed(before: ComparedEntry, after: ComparedEntry) -> Iterator[Difference]:
    name, owner = after.name, after.owner or before.owner
    unread = before.unread | after.unread
    for key, reason in unread.items():
        yield difference(
            "unreadable", name, translatable("{field}: {change}.", change=reason), field=key, owner=owner
        )
    for key in sorted((before.values.keys() | after.values.keys()) - unread.keys()):
        old, new = (_normal(key, entry.values.get(key, {})) for entry in (before, after))
        if change := _field_change(key, old, new) or _change_within(key, before, after):
            was, now = (shown_values(key, entry.values.get(key, ())) for entry in (before, after))
            yield difference(
                change.code,
                name,
                change.what,
                field=key,
                before=was,
                after=now,
                loses_evidence=change.loses_evidence,
                owner=owner,
            )
    yield from _declared_otherwise(before, after, owner)
    for key, share in before.shares.items():
        if key in after.shares and _share_fell(key, before, after):
            old_share, new_share = (
                translatable_count("{part} of {count} run", "{part} of {count} runs", runs, part=part)
                for part, runs in (share, after.shares[key])
            )
            what = translatable("{field}: reported in {new}, down from {old}.", new=new_share, old=old_share)
            yield difference(
                "evidence-lost",
                name,
                what,
                field=key,
                before=str(old_share),
                after=str(new_share),
                loses_evidence=True,
                owner=owner,
            )
    if before.ran and not after.ran and has_evidence(after.values.get("purpose", {})):
        what = translatable("It is now only described, and no run shows it.")
        yield difference(
            "evidence-lost", name, what, field="runs", before="seen running", loses_evidence=True, owner=owner
        )


def _declared_otherwise(
    before: ComparedEntry, after: ComparedEntry, owner: str | None
) -> Iterator[Difference]:
    """The same purposes and legal bases, but combined differently or sent in another way."""
    keys = [f"{prefix}{field.key}" for field in fields("claim") for prefix in ("", "earlier_")]
    if any(before.values.get(key) != after.values.get(key) for key in keys):
        return
    old, new = ({"declarations": _pairs_in_words(entry), "via": entry.via} for entry in (before, after))
    for key, was in old.items():
        if was and (now := new[key]) and was != now:
            what = translatable("{field}: was '{old}', and is now '{new}'.", old=was, new=now)
            yield difference(
                "changed", after.name, what, field=key, before=str(was), after=str(now), owner=owner
            )


def _pairs_in_words(entry: ComparedEntry) -> object:
    pairs = [
        translatable("{purpose} under {legal_basis}", purpose=purpose, legal_basis=basis)
        for purpose, basis in sorted(entry.pairs)
    ]
    return pairs and some(pairs, None, separator="; ")


def _share_fell(key: str, before: ComparedEntry, after: ComparedEntry) -> bool:
    (old, old_runs), (new, new_runs) = before.shares[key], after.shares[key]
    # With no declared run left, the finding about the purpose or the basis has said it all.
    claims_changed = any(
        before.values.get(field.key) != after.values.get(field.key) for field in fields("claim")
    )
    return new * old_runs < old * new_runs and bool(new or not claims_changed)


def _change_within(key: str, before: ComparedEntry, after: ComparedEntry) -> _Change | None:
    """The same values as before, but on other datasets or jobs, or with another of them the latest."""
    if key == "model_versions" and before.latest_model != after.latest_model:
        return _Change(
            "changed",
            translatable(
                "{field}: the latest was '{old}', and is now '{new}'.",
                old=before.latest_model,
                new=after.latest_model,
            ),
        )
    if key in before.by_dataset:
        in_both = before.datasets & after.datasets
        pairs = [entry.by_dataset.get(key, set()) for entry in (before, after)]
    else:
        in_both = before.by_job.keys() & after.by_job.keys()
        pairs = [
            {(job, value) for job, values in entry.by_job.items() for value in values.get(key, ())}
            for entry in (before, after)
        ]
    old, new = (
        {(holder, comparable(key, value)) for holder, value in found if holder in in_both} for found in pairs
    )
    moves = [
        translatable("{holder} now has '{value}'", holder=holder, value=value)
        for holder, value in sorted(new - old)
    ]
    moves += (
        translatable("{holder} no longer has '{value}'", holder=holder, value=value)
        for holder, value in sorted(old - new)
    )
    return _Change("changed", translatable("{field}: {change}.", change=some(moves, 5))) if moves else None


def _normal(key: str, values: Values) -> Values:
    return (
        {period(value) or value: origin for value, origin in values.items()} if key == "retention" else values
    )


def _field_change(key: str, old: Values, new: Values) -> _Change | None:
    moved = [value for value in old if value in new and old[value] != new[value]]
    weaker = any(old[value].is_evidence for value in moved)
    origins = some(
        (
            translatable(
                "'{value}' was {old}, and is now {new}",
                value=value,
                old=_ORIGINS[old[value]],
                new=_ORIGINS[new[value]],
            )
            for value in moved
        ),
        separator="; ",
    )
    if old.keys() == new.keys():
        gained = any(new[value].is_evidence for value in moved)
        code: Code = "evidence-lost" if weaker else "evidence-gained" if gained else "origin-changed"
        return _Change(code, translatable("{field}: {change}.", change=origins), weaker) if moved else None
    if len(old) <= 1 and len(new) <= 1:
        what = translatable(
            "{field}: was {old}, and is now {new}.", old=_only_value(old), new=_only_value(new)
        )
    else:
        gone, added = sorted(old.keys() - new.keys()), sorted(new.keys() - old.keys())
        parts = (
            added and translatable("added {values}", values=some(added, 5)),
            gone and translatable("removed {values}", values=some(gone, 5)),
            moved and origins,
        )
        what = translatable("{field}: {change}.", change=some(filter(None, parts), separator="; "))
    unevidenced = key in (*BY_KEY, "model_versions") and has_evidence(old) and not has_evidence(new)
    return _Change("changed", what, weaker or unevidenced)


def _only_value(values: Values) -> Message:
    for value, origin in values.items():
        if origin.is_evidence:
            return translatable("'{value}'", value=value)
        return translatable("'{value}' ({origin})", value=value, origin=origin.label)
    return translatable("not stated")

"""Holds a register against a record, and says which side has evidence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace as copy_with
from itertools import chain

from msgspec.structs import replace

from qedro_core.documents.vocabulary import Vocabulary, bases_named, load_vocabulary
from qedro_core.documents.words.lists import letters_only
from qedro_core.documents.words.periods import comparable, period
from qedro_core.documents.words.transfers import comparable_transfers
from qedro_core.model.dataset_keys import dataset_key, split_part
from qedro_core.model.fields import fields
from qedro_core.model.identity import Name
from qedro_core.model.origins import Origin
from qedro_core.record.directory import is_among
from qedro_core.record.disputes import contradicting
from qedro_core.record.retention import CATEGORY_KEYS
from qedro_core.reports.diff.differences import Code, Difference, difference, shown_values
from qedro_core.reports.diff.sides import ComparedEntry, Side, Values, has_evidence
from qedro_core.reports.views import BY_ENTRY
from qedro_core.wording import Message, some, translatable

# A register's field, and the record's fields that can speak to it.
_CHECKED_AGAINST = {
    **{field.key: (field.key, f"earlier_{field.key}") for field in fields("claim", "stated", on="job")},
    "model": ("model_versions", "model"),
    "inputs": ("reads", "latest_inputs", "inputs"),
}
_EARLIER = "earlier_legal_basis"
_LEADING_V = re.compile(r"^[vV](?=\d)")
_MARKED_VERSION = re.compile(r"(?<![\w.-])(?:v\.? ?|version:? )\d[\w.-]*", re.IGNORECASE)


def drift(register: Side, record: Side, *, register_first: bool) -> Iterator[Difference]:
    for found in (found for found in _drift(register, record) if found.field != _EARLIER):
        yield (
            found
            if register_first
            else replace(found, before=found.after, after=found.before, evidence=found.evidence and "before")
        )


def earlier_bases(register: Side, record: Side) -> Iterator[Difference]:
    """Notes where a row has a job's latest legal basis, and earlier runs sent another."""
    return (found for found in _drift(register, record) if found.field == _EARLIER)


def _drift(register: Side, record: Side) -> Iterator[Difference]:
    is_by_entry = record.view in BY_ENTRY
    by_id: dict[str, list[int]] = defaultdict(list)
    by_purpose: dict[str, list[int]] = defaultdict(list)
    by_other_name: dict[str, list[int]] = defaultdict(list)
    for number, entry in enumerate(record.entries):
        by_id[entry.name.removeprefix(f"{entry.saved.get('controller')}/" if is_by_entry else "")].append(
            number
        )
        for purpose in entry.values.get("purpose", ()):
            by_purpose[purpose].append(number)
        for name in {*entry.aliases, *(Name.parse(full).name for full in (entry.name, *entry.aliases))}:
            by_other_name[name].append(number)
    rows: dict[int, list[ComparedEntry]] = defaultdict(list)
    for row in register.entries:
        for key, reason in row.unread.items():
            what = translatable(
                "The {field} of the row '{row}' could not be compared: {reason}.", row=row.name, reason=reason
            )
            yield difference("unreadable", row.name, what, field=key, owner=row.owner)
        wanted = row.job or row.name
        if is_by_entry:
            # A record that was built with this register has the row as an entry.
            of_its_job = {*by_other_name.get(row.job or "", ())}
            has_its_job = not row.job or of_its_job.intersection(by_id.get(row.name, ()))
            names = [row.name] * bool(has_its_job)
            names += row.values.get("purpose", ()) if len(of_its_job) != 1 else ()
            wanted = next((name for name in names if name in by_id), wanted)
        matches = by_id.get(wanted) or by_other_name.get(wanted, [])
        if len(matches) > 1:
            matches = [number for number in matches if _has_the_controller_of(row, record, number)] or matches
        if len(matches) == 1:
            rows[matches[0]].append(row)
            continue
        if not (matches or row.job) and (joined := _joined_by_name(row, by_purpose)):
            # Its purpose is a person's words for what these jobs call by its name.
            without_purpose = copy_with(
                row, values={key: row.values[key] for key in row.values.keys() - {"purpose"}}
            )
            for number in joined:
                rows[number].append(without_purpose)
            continue
        if not matches and "ended" in row.values:
            continue
        if matches:
            candidates = some(record.entries[number].name for number in matches)
            what = translatable(
                "The register lists '{name}', which could be {candidates}: give its full name.",
                candidates=candidates,
            )
        else:
            what = translatable("The register lists '{name}', which is not in the record.")
        yield difference("no-activity", row.name, what.filled(name=wanted), before=wanted, owner=row.owner)
    for number, entry in enumerate(record.entries):
        if number not in rows:
            what = (
                translatable("The register has no row for it, though it ran.")
                if entry.ran
                else translatable("The register has no row for it, though it is in the record.")
            )
            yield difference(
                "no-row", entry.name, what, after=entry.name, evidence="after" if entry.ran else None
            )
        for row in rows.get(number, ()):
            # Jobs belong to the row that has not ended.
            if "ended" not in row.values or all("ended" in other.values for other in rows[number]):
                siblings = [own for own in rows[number] if own is row or "ended" not in own.values]
                yield from _disagreements(row, siblings, entry)
                yield from _disputes(row, siblings, entry, register.vocabulary or load_vocabulary(None))


def _has_the_controller_of(row: ComparedEntry, record: Side, number: int) -> bool:
    key = str(record.entries[number].saved.get("controller"))
    name = (record.saved.get("controllers") or {}).get(key, {}).get("name") or key
    return any(
        letters_only(text) in map(letters_only, (key, name)) for text in row.values.get("controller", ())
    )


def _joined_by_name(row: ComparedEntry, by_purpose: dict[str, list[int]]) -> list[int]:
    """The entries whose purpose is the row's title, or among its `includes`."""
    patterns = [*row.values.get("title", ()), *row.values.get("includes", ())]
    return [
        number for purpose, numbers in by_purpose.items() if is_among(purpose, patterns) for number in numbers
    ]


def _disagreements(
    row: ComparedEntry, siblings: list[ComparedEntry], entry: ComparedEntry
) -> Iterator[Difference]:
    for key, theirs in _CHECKED_AGAINST.items():
        if not (claimed := row.values.get(key)):
            continue
        if key == "purpose" and _is_named_after(entry, row):
            continue
        known: Values = {
            value: origin for other in theirs for value, origin in entry.values.get(other, {}).items()
        }
        if key == "legal_basis" and has_evidence(known):
            known = {basis: origin for basis, origin in known.items() if origin.is_evidence}
        if key == "model" and entry.latest_model:
            known = {entry.latest_model: Origin.FACET}
        # Several rows may share a job, and cover it between them.
        together = [value for sibling in siblings for value in sibling.values.get(key, ())]
        if key == "legal_basis" and (own := _bases_of_its_purpose(row, entry)):
            known = own
        if known and _agree(key, claimed, together, known):
            continue
        latest = {basis: origin for basis, origin in entry.values.get(key, {}).items() if basis in known}
        if key == "legal_basis" and latest and _agree(key, claimed, claimed, latest):
            earlier = sorted(known.keys() - latest.keys())
            what = translatable(
                "{job} has the register's legal basis now, and ran under {earlier} before.",
                job=entry.name,
                earlier=some(earlier),
            )
            yield difference("changed", entry.name, what, field=_EARLIER, before=tuple(earlier))
            continue
        yield _differing(row, entry, key, known)


def _is_named_after(entry: ComparedEntry, row: ComparedEntry) -> bool:
    """Its purpose is then only the row's name, as the config gives it, and nothing that a job emitted."""
    return entry.saved.get("purpose") == row.name and row.name not in entry.saved.get("includes", [row.name])


def _disputes(
    row: ComparedEntry, siblings: list[ComparedEntry], entry: ComparedEntry, vocabulary: Vocabulary
) -> Iterator[Difference]:
    """By the rule that `ropa` uses for its open item.

    The view by job does not say which table served which purpose, so a job's rows answer together.
    """
    purposes = len({purpose for purpose, _ in entry.pairs})
    rows = siblings if purposes > 1 else [row]
    categories = {text for side in (row, entry) for key in CATEGORY_KEYS for text in side.values.get(key, ())}
    for key, emitted in entry.emitted.items():
        stated = [own.statements.values(key) for own in rows]
        if len(rows) < purposes or not all(stated):
            continue
        if others := contradicting(key, list(chain(*stated)), emitted, categories, vocabulary):
            known = dict.fromkeys(sorted(period(value.text) or value.text for value in others), Origin.FACET)
            yield _differing(row, entry, key, known)


def _differing(row: ComparedEntry, entry: ComparedEntry, key: str, known: Values) -> Difference:
    code, what = _disagreement(known)
    return difference(
        code,
        entry.name,
        what.filled(claimed=some(row.values[key], 8)),
        field=key,
        before=shown_values(key, row.values[key]),
        after=shown_values(key, known),
        owner=row.owner,
        evidence="after" if has_evidence(known) else None,
    )


def _disagreement(known: Values) -> tuple[Code, Message]:
    """`known` is what the record has in place of the register's value."""
    if not known:
        return "unverifiable", translatable(
            "The register gives the {field} as '{claimed}', and nothing in the record can check that. "
            "Neither side has evidence."
        )
    if has_evidence(known):
        return "contradicts-evidence", translatable(
            "The register gives the {field} as '{claimed}', but the job emitted '{known}'. "
            "The record has the evidence.",
            known=some(known, 8),
        )
    return "assertions-disagree", translatable(
        "The register gives the {field} as '{claimed}', and the record as '{known}' ({origin}). "
        "Neither side has evidence: someone must decide.",
        known=some(known, 8),
        origin=next(iter(known.values())).label,
    )


def _bases_of_its_purpose(row: ComparedEntry, entry: ComparedEntry) -> Values:
    """A job with two purposes has a basis for each, and a row must not cross them."""
    purposes = _comparable_parts("purpose", row.values.get("purpose", ()))
    own = (
        basis for purpose, basis in sorted(entry.pairs) if _comparable_parts("purpose", [purpose]) == purposes
    )
    return dict.fromkeys(own, Origin.FACET) if len(entry.pairs) > 1 else {}


def _agree(key: str, claimed: Iterable[str], together: Iterable[str], known: Values) -> bool:
    if key == "model":
        return all(_names_version(text, version) for version in known for text in claimed)
    ours, all_ours, theirs = (_comparable_parts(key, values) for values in (claimed, together, known))
    if key != "inputs":
        return ours <= theirs <= all_ours

    def names(short: str, full: str) -> bool:
        if full == short or full.endswith((f"/{short}", f".{short}")):
            return True
        return dataset_key(split_part(Name.parse(short))[0])[:2] == dataset_key(Name.parse(full))[:2]

    return all(any(names(short, full) for full in theirs) for short in ours) and all(
        any(names(short, full) for short in all_ours) for full in theirs
    )


def _names_version(text: str, version: str) -> bool:
    """The text "scoring model v3" names the version "v3", and "3" too. "v2, approved 3 March" does not."""
    number = _LEADING_V.sub("", version)
    if re.fullmatch(r"[\d.]+", number):
        # A bare number is taken for the version only where nothing else is marked as one.
        text = " ".join(_MARKED_VERSION.findall(text)) or re.split(r"[,;(]", text)[0]
    pattern = rf"(?<![\w.-])(?:v\.?)?{re.escape(number)}(?![\w-]|\.\w)"
    return bool(re.search(pattern, text, re.IGNORECASE))


def _comparable_parts(key: str, values: Iterable[str]) -> set[str]:
    """Spelling that a person would call the same is the same: case, spacing, and where a list was cut."""
    if key == "legal_basis":
        values = [basis for value in values for basis in bases_named(value) or [value]]
    if key in ("purpose", "legal_basis"):
        return {comparable(key, re.sub(r"[-_]", " ", value)) for value in values}
    if key == "transfers":
        return comparable_transfers(values)
    return {comparable(key, atom) for value in values for atom in re.split(r"[,;]", value) if atom.strip()}

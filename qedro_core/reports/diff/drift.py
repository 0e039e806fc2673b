"""Holds a register against a record, and says which side has evidence."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from itertools import chain

from qedro_core.documents.reviews.typed import STILL_GOING_ON
from qedro_core.documents.same_values import same
from qedro_core.documents.values import value_of
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.content import ContentValue
from qedro_core.model.fields import CATEGORY_KEYS, REMARK, fields
from qedro_core.model.origins import Origin
from qedro_core.model.values import Value
from qedro_core.record.content.comparison import FieldChange, compare_content
from qedro_core.record.content.of_json import Content, Json
from qedro_core.record.content.sameness import ContentValues, spelling
from qedro_core.record.disputes import DISPUTABLE, contradicting
from qedro_core.record.reviews.wording import values_in_words
from qedro_core.reports.content_words import in_readers_words
from qedro_core.reports.diff.cells import items_of, same_as_in_a_cell
from qedro_core.reports.diff.differences import Difference, DifferenceCode, difference, shown_values
from qedro_core.reports.diff.rows import Row, RowFinder
from qedro_core.reports.diff.sides import RecordSide, RegisterSide, has_run, name_of, owner_of, unread_fields
from qedro_core.reports.diff.values import has_evidence, shown
from qedro_core.wording import Message, some, translatable

# A register's field, and the record's fields that can speak to it.
_CHECKED_AGAINST = {
    **{field.key: (field.key, f"earlier_{field.key}") for field in fields("claim", "stated", on="job")},
    "model": ("model",),
    "inputs": ("reads", "latest_inputs", "inputs"),
}
EARLIER_BASIS = "earlier_legal_basis"
"""The field of a note that a row has a job's latest legal basis, and that earlier runs sent another."""


def drift(register: RegisterSide, record: RecordSide) -> Iterator[Difference]:
    """The register is `before`, and the record `after`."""
    for written in register.register.rows:
        for key, reason in unread_fields(written).items():
            what = translatable(
                "The {field} of the row '{row}' could not be compared: {reason}.",
                row=written.id,
                reason=reason,
            )
            yield difference(
                "unreadable", written.id, what, field=key, owner=written.statements.text("owner")
            )
    finder = RowFinder(register, record)
    yield from finder.not_found
    # A row may have a thousand jobs, and is held against each of them.
    count_texts = cache(_count_texts)

    def held_against(rows: list[Row], entry: Content) -> Iterator[Difference]:
        # Jobs belong to the rows that have not ended.
        going_on = [row for row in rows if not row.has_ended]
        for row in going_on or rows:
            decided = list(_not_taken_over(row, entry, register.settings.vocabulary))
            yield from decided
            yield from (
                found
                for found in _disagreements(row, going_on or [row], entry, count_texts)
                if found.code == "contradicts-evidence" or found.field not in (own.field for own in decided)
            )
            yield from _disputes(row, going_on or [row], entry, register.settings.vocabulary)

    for entry in record.entries.values():
        if rows := finder.rows.get(entry):
            yield from held_against(rows, entry)
            continue
        yield _without_a_row(entry)
        for found in held_against(finder.joined_too.get(entry, []), entry):
            if found.code == "contradicts-evidence" and found.field in DISPUTABLE:
                yield found


def _not_taken_over(row: Row, entry: Content, vocabulary: Vocabulary) -> Iterator[Difference]:
    """Here a blank cell is a difference too, as the record has a value that its keeper decided on."""
    for key, texts in entry.saved.get("decided", {}).items():
        written = [str(value) for value in row.written.statements.values(key)]
        is_no_cell = key == REMARK or (
            key == "ended" and not written and list(texts) == [STILL_GOING_ON.text]
        )
        if not (is_no_cell or same(key, map(Value, written), map(Value, texts), vocabulary)):
            what = translatable(
                "{field}: '{decided}' was decided, and the register has '{written}'.",
                decided=values_in_words(key, texts),
                written=values_in_words(key, written),
            )
            before, after = shown_values(key, written), shown_values(key, texts)
            yield difference(
                "assertions-disagree",
                name_of(entry),
                what,
                field=key,
                before=before,
                after=after,
                owner=owner_of(row.content),
            )


def _without_a_row(entry: Content) -> Difference:
    if has_run(entry):
        what = translatable("The register has no row for it, though it ran.")
    else:
        what = translatable("The register has no row for it, though it is in the record.")
    name = name_of(entry)
    return difference("no-row", name, what, after=name, evidence="after" if has_run(entry) else None)


def _disagreements(
    row: Row, siblings: list[Row], entry: Content, count_texts: Callable[..., Counter[str]]
) -> Iterator[Difference]:
    for key in _CHECKED_AGAINST:
        claimed = row.content.texts(key)
        if not claimed or (key == "purpose" and (row.purposes or _is_named_after(entry, row))):
            continue
        known = _known(key, row.for_purposes, entry)
        texts = {value.text for value in known}
        # Several rows may share a job, and cover it between them.
        together = [
            text
            for own in siblings
            for text in (own.for_purposes if key == "purpose" else own.content.texts(key))
        ]
        # And a row may have several jobs, which bear it out between them.
        elsewhere = count_texts(key, row.for_purposes, row.entries) - Counter(texts)
        if _agree(key, claimed, together, texts, elsewhere):
            continue
        latest = texts.intersection(value.text for value in shown(entry.of(key)))
        if key == "legal_basis" and _agree(key, claimed, claimed, latest, elsewhere):
            earlier = sorted(texts - latest)
            what = translatable(
                "{job} has the register's legal basis now, and ran under {earlier} before.",
                job=name_of(entry),
                earlier=some(earlier),
            )
            yield difference("changed", name_of(entry), what, field=EARLIER_BASIS, before=tuple(earlier))
        else:
            yield _differing(row, entry, key, known)


def _is_named_after(entry: Content, row: Row) -> bool:
    """Its purpose is then only the row's name, as the config gives it, and nothing that a job emitted."""
    name = row.written.id
    return entry.saved.get("purpose") == name and name not in entry.saved.get("includes", [name])


def _count_texts(key: str, purposes: tuple[str, ...], entries: tuple[Content, ...]) -> Counter[str]:
    """How many of the entries have each text."""
    return Counter(
        text for entry in {*entries} for text in {value.text for value in _known(key, purposes, entry)}
    )


def _known(key: str, purposes: tuple[str, ...], entry: Content) -> ContentValues:
    """What the record has in the place of this field of a row that is for these purposes."""
    # A part that stands beside its text, such as a processor's contract, has its own column.
    known = shown(value for value in entry.of(*_CHECKED_AGAINST[key]) if value.held_by or not value.about)
    if key == "model":
        return entry.of("model_versions")[-1:] or known
    if key == "legal_basis":
        bases = sorted({runs["legal_basis"] for runs in _runs_for(purposes, entry)} - {None})
        of_its_purpose = [ContentValue(key, basis, Origin.FACET) for basis in bases]
        return of_its_purpose or [value for value in known if value.is_evidence] or known
    return known


def _runs_for(purposes: Iterable[str], entry: Content) -> list[Json]:
    """A job that declared in several ways has a basis and tables for each, and a row must not cross them."""
    declarations = entry.saved.get("declarations", ())
    wanted = items_of("purpose", purposes)
    return [
        runs
        for runs in declarations
        if len(declarations) > 1 and runs["purpose"] and items_of("purpose", [runs["purpose"]])[0] in wanted
    ]


def _agree(
    key: str,
    claimed: Iterable[str],
    together: Iterable[str],
    known: Collection[str],
    elsewhere: Iterable[str],
) -> bool:
    """The record has all that the row claims, and the rows together claim all that this entry has."""

    def changes(of_rows: Iterable[str], of_record: Iterable[str]) -> list[FieldChange]:
        return compare_content(items_of(key, of_rows), items_of(key, of_record), same_as_in_a_cell)

    claims_more = any(change.gone for change in changes(claimed, (*known, *elsewhere)))
    return bool(known) and not claims_more and not any(change.added for change in changes(together, known))


def _disputes(row: Row, siblings: list[Row], entry: Content, vocabulary: Vocabulary) -> Iterator[Difference]:
    """By the rule that `ropa` uses for its open item."""
    purposes = {runs["purpose"] for runs in entry.saved.get("declarations", ())} - {None}
    own_runs = _runs_for(row.for_purposes, entry) if len(purposes) > 1 else []
    datasets = {name for runs in own_runs for name in (*runs["reads"], *runs["writes"])}
    values = [value for value in entry.values if not own_runs or datasets.intersection(value.held_by)]
    # Where it is not known which of a job's purposes a row is for, its rows answer together.
    rows = siblings if len(purposes) > 1 and not own_runs else [row]
    categories = {
        *row.content.texts(*CATEGORY_KEYS),
        *(own.text for own in values if own.field in CATEGORY_KEYS),
    }
    for key in ("special_category", "retention"):
        stated = [own.written.statements.values(key) for own in rows]
        if not all(stated):
            continue
        if others := contradicting(
            key, list(chain(*stated)), _still_sent(key, values), categories, vocabulary
        ):
            texts = sorted(spelling(ContentValue(key, value.text)) for value in others)
            yield _differing(row, entry, key, [ContentValue(key, text, Origin.FACET) for text in texts])


def _still_sent(key: str, values: ContentValues) -> Iterator[Value]:
    for sent in (own for own in values if own.field == key and own.is_evidence and not own.is_withdrawn):
        if key != "retention":
            yield Value(sent.text)
            continue
        # An entry lists its periods by category. An activity has only the datasets that they share.
        categories = [
            own.text for own in values if own.field in CATEGORY_KEYS and {*own.held_by} & {*sent.held_by}
        ]
        yield from (value_of(key, sent.text, category) for category in categories or [sent.about])


def _differing(row: Row, entry: Content, key: str, known: ContentValues) -> Difference:
    code, what = _disagreement(known)
    return difference(
        code,
        name_of(entry),
        what.filled(claimed=some(row.content.texts(key), 8)),
        field=key,
        before=shown_values(key, row.content.texts(key)),
        after=shown_values(key, (value.text for value in known)),
        owner=owner_of(row.content),
        evidence="after" if has_evidence(known) else None,
    )


def _disagreement(known: ContentValues) -> tuple[DifferenceCode, Message]:
    """`known` is what the record has in place of the register's value."""
    if not known:
        return "unverifiable", translatable(
            "The register gives the {field} as '{claimed}', and nothing in the record can check that. "
            "Neither side has evidence."
        )
    texts = some(dict.fromkeys(in_readers_words(known[0].field, value.text) for value in known), 8)
    if has_evidence(known):
        return "contradicts-evidence", translatable(
            "The register gives the {field} as '{claimed}', but the job emitted '{known}'. "
            "The record has the evidence.",
            known=texts,
        )
    return "assertions-disagree", translatable(
        "The register gives the {field} as '{claimed}', and the record as '{known}' ({origin}). "
        "Neither side has evidence: someone must decide.",
        known=texts,
        origin=(known[0].origin or Origin.DECLARED).label,
    )

"""Cells about one entry, which every view by entry shares."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import TypeVar

from qedro_core.documents.glossary import names_a_special_category, own_words, value_in_words
from qedro_core.documents.words.lists import plain
from qedro_core.model import document as doc
from qedro_core.model.fields import BY_KEY, CATEGORY_KEYS, REMARK, field_for
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.model.printing import separator_of
from qedro_core.model.values import NONE, period_in_words
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.as_json.values import Classified
from qedro_core.record.entry import NO_PURPOSE_TITLE, Approval
from qedro_core.record.retention import Retention
from qedro_core.record.reviews.approvals import change_in_words
from qedro_core.reports import cells, record_cells
from qedro_core.reports.cells import listed
from qedro_core.reports.purposes.confirmed import confirmed_by, once_each
from qedro_core.reports.purposes.copy_contents import (
    CopyApproval,
    CopyEntry,
    CopyLabel,
    EndedEntry,
    purposes_of,
)
from qedro_core.wording import (
    current_language,
    say,
    translatable,
)

GENERAL_MEASURES_APPLY = translatable("The general security measures apply.")
AnyEntry = EntryJson | CopyEntry
E = TypeVar("E", bound=EntryJson | CopyEntry | EndedEntry)


def in_reading_order(entries: Iterable[E], controller: str | None) -> list[E]:
    listed = (entry for entry in entries if not controller or entry.controller in (controller, None))
    return sorted(listed, key=lambda entry: reading_position(entry.reference, entry.purpose, entry.title))


def reading_position(
    reference: str | None, purpose: str | None, title: str
) -> tuple[bool, list[str], bool, str]:
    """By reference number where there is one, so that 2 comes before 10, and then by title."""
    pieces = [piece.zfill(12) for piece in re.split(r"(\d+)", reference or "")]
    return reference is None, pieces, purpose is None, plain(shown_title(title))


def title_of(entry: AnyEntry | EndedEntry) -> str:
    return shown_title(entry.title)


def titles_apart(titles: Mapping[str, str]) -> dict[str, str]:
    """By id. Two controllers may each have a "Payroll", and the id then says whose it is."""
    uses = Counter(titles.values())
    return {key: shown_title(title) + f" ({key})" * (uses[title] > 1) for key, title in titles.items()}


def shown_title(title: str) -> str:
    return str(NO_PURPOSE_TITLE) if title == NO_PURPOSE_TITLE.text else own_words(title)


def owner_cell(entry: AnyEntry) -> doc.Cell:
    if not entry.owner:
        return cells.no_owner()
    return doc.Sourced(own_words(entry.owner), entry.owner_provenance)


def special_categories(entry: EntryJson) -> list[Classified]:
    """Also those that a person listed among the ordinary categories."""
    return [
        label
        for label in entry.classification
        if label.value != NONE
        and (
            label.key == "special_category"
            or (label.key == "data_category" and names_a_special_category(label.value))
        )
    ]


def about(entry: AnyEntry) -> Placing:
    """For a row that concerns this entry."""
    return Placing(about=[f"entry:{entry.id}"])


def day_cell(day: date | None) -> doc.Cell:
    return current_language().day(day) if day else cells.not_stated()


def field_cell(entry: EntryJson, key: str) -> doc.Cell:
    """The values of one field, each with its origin."""
    if key == "purpose":
        return listed(
            (doc.Sourced(own_words(text), origin) for text, origin in purposes_of(entry)), cells.not_stated()
        )
    if key == "legal_basis":
        bases = (
            (basis.value or "", basis.provenance, record_cells.claim_cell(basis))
            for basis in entry.legal_basis
        )
        return listed(once_each(key, bases), cells.not_stated())
    if key == "retention":
        return retention_cell(entry)
    if key == "security_measures" and entry.has_general_measures:
        own = record_cells.statement_texts(key, entry.security_measures)
        return doc.Items([*own, str(GENERAL_MEASURES_APPLY)], stacked=True)
    is_a_term = any(label.key == key for label in entry.classification)
    if key in BY_KEY and BY_KEY[key].kind == "stated" and not is_a_term:
        return record_cells.statement_cell(key, getattr(entry, key), stacked=True)
    labels = (label for label in entry.classification if label.key == key)
    values = (
        (label.value, current_origin(label), record_cells.classified_cell(label, columns=False))
        for label in labels
    )
    return listed(once_each(key, values), cells.not_stated())


def current_origin(label: Classified | CopyLabel) -> Origin:
    """A tag that its job has stopped sending confirms nothing."""
    return Origin.ABSENT if label.withdrawn else label.provenance


def retention_cell(entry: AnyEntry, words_for: Callable[[str, str], str] = value_in_words) -> doc.Cell:
    """Categories that are kept for the same periods share a line."""
    if not any(kept.period for kept in entry.retention):
        return cells.not_stated()
    in_own_words = {
        term: text
        for key in CATEGORY_KEYS
        for text, terms in confirmed_by(
            key, ((label.value, current_origin(label)) for label in entry.classification if label.key == key)
        ).items()
        for term in terms
    }
    periods: dict[str, list[tuple[str, Origin, doc.Cell]]] = defaultdict(list)
    for kept in entry.retention:
        category = kept.category and words_for(
            "data_category", in_own_words.get(kept.category, kept.category)
        )
        periods[category or say("data of no stated category")].append(
            (kept.period or "", kept.provenance, _period_cell(kept))
        )
    alike: dict[tuple[doc.Cell, ...], list[str]] = defaultdict(list)
    for category, given in periods.items():
        # One category may stand there twice, in a person's words and in a system's.
        emitted = {text for text, origin, _ in given if origin.is_evidence}
        kept_once = (own for own in dict.fromkeys(given) if own[1].is_evidence or own[0] not in emitted)
        alike[tuple(once_each("retention", kept_once))].append(category)
    # A text that names the kinds itself must not stand under the name of one.
    whole = [
        own
        for own in next(iter(alike))
        if ": " in getattr(own, "value", "") and all(own in shared for shared in alike)
    ]
    if len(alike) == 1:  # Where every category is kept equally long, listing them again says nothing.
        return doc.Items(next(iter(alike)), stacked=True)
    by_kind = (
        doc.Items(rest, lead=separator_of(names).join(names))
        for shared, names in alike.items()
        if (rest := [own for own in shared if own not in whole])
    )
    return doc.Items([*whole, *by_kind], stacked=True)


def _period_cell(kept: Retention) -> doc.Cell:
    if not kept.period:
        return cells.not_stated()
    is_spelt_by_us = kept.is_period and not kept.as_written
    text = period_in_words(kept.period) if is_spelt_by_us else own_words(kept.as_written or kept.period)
    return doc.Sourced(text, kept.provenance)


def answers_cell(entry: EntryJson) -> doc.Cell:
    """Who answered what. The values stand in their own fields, except for a remark."""
    fields_by_person: dict[str, list[str]] = defaultdict(list)
    for answer in entry.answers:
        said = (
            f"'{'; '.join(answer.values)}'" if answer.field == REMARK else str(field_for(answer.field).title)
        )
        fields_by_person[record_cells.answered_by(answer)].append(said)
    return listed(
        (doc.Items(said, lead=who) for who, said in fields_by_person.items()), cells.none(), stacked=True
    )


def approval_in_words(approval: Approval | CopyApproval) -> list[str]:
    """Its state, and then each change. An approval that has gone stale begins by saying so."""
    values = {"by": approval.by, "on": approval.on, "due": approval.due}
    if approval.state == "approved":
        said = [say("Approved by {by} on {on}.", **values)]
        if approval.confirmed_by:
            said.append(say("{name} had gone through it before.", name=approval.confirmed_by))
        if approval.accepted_by:
            said.append(say("{name} accepted the changes that came with it.", name=approval.accepted_by))
        return [" ".join(said)]
    if approval.state == "overdue":
        return [
            say("No longer approved: a review was due on {due}. {by} last approved it on {on}.", **values)
        ]
    if approval.state == "changed":
        return [
            say("No longer approved: it has changed since {by} approved it on {on}.", **values),
            *(
                str(change_in_words(change))
                for change in (approval.changes if isinstance(approval, Approval) else ())
            ),
        ]
    return [say("Not approved.")]

"""The columns of a register that are about its review: a row's permanent id, and who approved it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from qedro_core.documents.registers.headings import Headings, is_one_of, patterns
from qedro_core.documents.registers.layout import Layout, RegisterCell
from qedro_core.documents.words.answers import adds_nothing, is_answer, is_blank, says_yes
from qedro_core.documents.words.dates import date_of, without_dates
from qedro_core.documents.words.lists import any_of, as_words, consists_of, plain

OWN_COLUMNS = ("permanent_id", "taken_over")
"""`register --update` adds and fills these."""
APPROVAL_COLUMNS = ("approved_by", "approved_on")
REVIEW_COLUMNS = (*OWN_COLUMNS, *APPROVAL_COLUMNS)


class RowApproval(NamedTuple):
    by: str
    on: date


class RowReview(NamedTuple):
    permanent_id: str = ""
    taken_over: frozenset[str] = frozenset()
    """The ids of the decisions that were written into the row, and the keys of its earlier names."""
    approval: RowApproval | None = None


def find_review_columns(layout: Layout, headings: Headings) -> None:
    """Gives their fields to those columns and cells that have no other."""
    found: dict[tuple[str, str], str] = {}
    taken = {(column.sheet, column.field) for column in layout.columns}
    free = [column for column in layout.columns if not (column.field or headings.mapped(column.heading))]
    free = [
        own for own in free if " / " not in own.heading or _is_about_the_entry(own.heading.split(" / ")[0])
    ]
    for kind in (*REVIEW_COLUMNS, "reviewed_on"):
        key = kind if kind in REVIEW_COLUMNS else "approved_on"
        for column in free:
            if (
                (column.sheet, key) not in taken
                and (key == kind or (column.sheet, "approved_by") in taken)
                and is_one_of(column.heading.split(" / ")[-1], "review_columns", kind)
            ):
                found[column.sheet, column.heading] = key
                taken.add((column.sheet, key))
    layout.give_fields(found)


def _is_about_the_entry(group: str) -> bool:
    """Under any other heading, it is a contract that was approved, or the works council that did."""
    words = any_of("status", "of_an_approval"), *patterns("review_columns", "groups")
    return consists_of(plain(group), "|".join(words), "|".join(patterns("review_columns", "within_groups")))


def _speaks_of_the_approval(cell: RegisterCell) -> bool:
    if cell.field or not isinstance(cell.value, str):
        return cell.field == "status"
    words = plain(cell.heading)
    is_a_state = as_words("status", "of_an_approval").search(words) or re.search("statu[st]", words)
    return bool(is_a_state) and _is_about_the_entry(cell.heading)


def _leaves_it_standing(text: str, approved_on: date) -> bool:
    """Any word that is not understood may withdraw it, and so may a later day."""
    words, days = without_dates(plain(text))
    words = re.sub(r"\b(?:by|durch|von|par)(?: [\w.]+){1,3}|\(v?[\d.]*\)", "", words)
    standing = any_of("status", "in_force"), any_of("status", "ended")
    if not words.strip():
        return all(day <= approved_on for day in days)
    fillers = "am|on|le|seit|since|freigabe|approval|validation"
    return consists_of(words, *standing, fillers) and not consists_of(words, fillers)


def row_review(cells: Sequence[RegisterCell], *, day_first: bool, is_form: bool) -> RowReview:
    """An approval needs a name and a date. Where an activity has several rows, these must not differ."""
    said = [cell for cell in cells if cell.field in REVIEW_COLUMNS and isinstance(cell.value, str)]
    texts = {cell.field: " ".join(str(cell.value).split()) for cell in reversed(said)}
    by_row: dict[str, set[tuple[str | None, str]]] = defaultdict(set)
    for cell in (cell for cell in said if cell.field in APPROVAL_COLUMNS):
        by_row["" if is_form else cell.row].add((cell.field, plain(str(cell.value))))
    is_one = len(set(map(frozenset, by_row.values()))) == 1
    by, day = (
        texts.get("approved_by", ""),
        date_of(texts.get("approved_on", ""), day_first=day_first or is_form),
    )
    states = (str(cell.value) for cell in cells if _speaks_of_the_approval(cell))
    stands = day and all(adds_nothing(text) or _leaves_it_standing(text, day) for text in states)
    return RowReview(
        texts.get("permanent_id", "").upper(),
        frozenset(texts.get("taken_over", "").lower().replace("#", " ").split()),
        RowApproval(by, day) if day and is_one and _is_a_name(by) and stands else None,
    )


def _is_a_name(text: str) -> bool:
    """People also write into that column how the approval stands."""
    words = re.findall(r"\w{3,}", text)
    says_more = any(
        as_words(*kind).search(plain(text)) for kind in (("doubts", "denial"), ("status", "of_an_approval"))
    )
    return is_answer(text) and not (says_more or says_yes(text) or "?" in text or any(map(is_blank, words)))

"""An owner who takes a value away, or comments on it, has not simply confirmed the entry."""

import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from tests.support.office import row
from tests.support.workbooks import CORRECTIONS, saved_by_libreoffice


def asked(office):
    book = office.keeps(row("A"), row("B", recipients="")).ask("facility").confirm("A").confirm("B")
    return book, book.row(CORRECTIONS, "A", "Recipients")["What the record says"]


def held_back(office):
    return (office.items("A"), office.entry("A").recipients.values, office.approvals()) == (
        ["answer-unclear"],
        ("Ortelix (AV)",),
        {"A": "none", "B": "approved"},
    )


@pytest.mark.parametrize("how", ["strike", "clear", "not stated", "delete"])
def test_an_owner_who_takes_a_value_away_has_not_confirmed_it(office, how):
    book, cell = asked(office)
    if how == "strike":
        cell.font = Font(strike=True)
    elif how == "delete":
        cell.parent.delete_rows(cell.row)
    else:
        cell.value = None if how == "clear" else how
    book.save()
    assert held_back(office)
    assert [(own.kind, own.field) for own in office.inbox()] == [("objection", "recipients")]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_comment_holds_its_entry_back_in_every_format(office, kind):
    book, cell = asked(office)
    cell.comment = Comment("This is wrong", "Owner")
    saved_by_libreoffice([book.save(office.folder / "a.xlsx")], kind, office.reviews)
    assert held_back(office)

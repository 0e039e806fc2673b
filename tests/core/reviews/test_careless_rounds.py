"""People return two workbooks, type what comes to mind, and change their minds."""

import pytest
from openpyxl.comments import Comment

import qedro_core as qedro
from tests.support.lineage import as_text, codes, data, event
from tests.support.reviews import CUSTOMERS, NEWSLETTER, about_answers
from tests.support.workbooks import CORRECTIONS

FILLED = "retention: 10y\nrecipients: the bank\ntransfers: none\nsecurity_measures: encryption"


def risk(book, question, answer):
    book.row("Risks", "invoicing", question)["Your answer"].value = answer
    return book


def answer_codes(entry):
    return [code for code, _ in about_answers(entry)]


@pytest.mark.parametrize("second", ["Team lead", "A colleague"])
def test_periods_for_different_categories_and_remarks_all_count(company, second):
    company.ran(
        event(reads=[data("contact", data_category="contact", retention="1y")]),
        event("b", reads=[data(kind, data_category=kind) for kind in ("financial", "location")]),
    )
    first, other = company.ask(), company.ask(day="2026-04-02", by=second)
    first.answer("invoicing", "financial", "10 years").remark("invoicing", "We send it abroad").save()
    other.answer("invoicing", "location", "30 days").remark("invoicing", "I am on leave").accepted()
    company.decide(*company.inbox("remark"), accept=True)
    text = as_text(company.view())
    assert all(words in text for words in ("10 years", "30 days", "We send it abroad", "I am on leave"))
    assert {(answer.by, *answer.values) for answer in company.entry().answers} == {
        ("Team lead", "financial: 10 years"),
        ("Team lead", "We send it abroad"),
        (second, "location: 30 days"),
        (second, "I am on leave"),
    }


@pytest.mark.parametrize(
    ("second", "criteria"),
    [("Team lead", {"evaluation": "no", "new-technology": "yes"}), ("A colleague", {})],
)
def test_one_part_answered_twice(company, second, criteria):
    first, other = company.with_a_model().ask(), company.ask(day="2026-04-02", by=second)
    risk(risk(first, "rated", "yes"), "new technology", "yes").save()
    risk(other, "rated", "no").accepted()
    entry = company.entry()
    assert (entry.dpia_criteria, answer_codes(entry)) == (criteria, [] if criteria else ["answers-differ"])


def corrected(company, text):
    company.states(FILLED).ask().correct("invoicing", "Recipients", text).confirm("invoicing").accepted()
    entry = company.entry()
    return entry.recipients.values, entry.approval.state


@pytest.mark.parametrize(
    "text", ["no", "No, wrong", "falsch", "also the printer", "ask legal", "weiß nicht", "see above"]
)
def test_a_correction_that_is_no_value_changes_nothing_and_approves_nothing(company, text):
    assert corrected(company, text) == (("the bank",), "none")


@pytest.mark.parametrize("text", ["No correction needed", "OK, thanks", "still correct", "wie bisher"])
def test_agreement_is_no_correction(company, text):
    assert corrected(company, text) == (("the bank",), "approved")


@pytest.mark.parametrize("text", ["don't know", "keine Ahnung", "je ne sais pas", "s.o.", "ask Accounts"])
def test_not_knowing_fills_nothing(company, text):
    company.ask().answer("invoicing", "Who else", text).accepted()
    assert (company.entry().recipients.values, answer_codes(company.entry())) == ((), ["answer-unclear"])


def test_a_comment_holds_the_confirmation_back(company):
    book = company.states(FILLED).ask().confirm("invoicing")
    book.row(CORRECTIONS, "invoicing", "Recipients")["What the record says"].comment = Comment("wrong", "")
    book.accepted()
    assert company.entry().approval.state == "none"


def test_each_refusal_ends_the_approvals_before_it(company):
    company.states(FILLED).approve(on="2026-03-01")
    company.ask().confirm("invoicing", "no").accepted()
    assert [company.entry(as_of=day).approval.state for day in ("2026-03-15", "2026-06-01")] == [
        "approved",
        "none",
    ]
    company.decide(*company.inbox("objection"), accept=True)
    assert company.entry().approval.state == "none"
    company.ask(day="2026-04-10").confirm("invoicing").save()
    assert (company.entry().approval.state, answer_codes(company.entry())) == ("approved", [])
    company.ask(day="2026-05-01", by="New lead").confirm("invoicing", "no").accepted()
    assert (company.entry().approval.state, answer_codes(company.entry())) == ("none", ["answer-unclear"])
    company.decide(*company.inbox("objection"), reject=True, reason="They meant another entry")
    assert company.entry().approval.state == "approved"


def test_no_personal_data_holds_only_until_a_job_says_otherwise(company):
    company.ask().classify("wh/invoices", "no").accepted()
    written = data("invoices", data_category="contact")
    company.ran(event("invoices", reads=[CUSTOMERS], writes=[written]), NEWSLETTER)
    assert answer_codes(company.entry()) == ["answer-outdated"]
    unknown = qedro.lookup(subject="customer").datasets_with_unknown_subjects
    assert [found.dataset for found in unknown] == ["wh/invoices"]


def test_a_period_that_a_job_withdraws_is_a_change(company):
    before = event(
        reads=[data("customers", data_category="contact", subject_type="customer", retention="30d")]
    )
    company.ran(before).approve("invoicing")
    company.ran(before, event(when=5, reads=[data("customers", {"tags": {"_deleted": True}})]))
    assert [(change.field, change.change) for change in company.entry().approval.changes] == [
        ("retention", "removed")
    ]


def test_a_late_workbook_approves_although_the_officer_did_in_between(company):
    book = company.states(FILLED).ask()
    company.approve(on="2026-04-02")
    book.correct("invoicing", "Recipients", "the printer").confirm("invoicing", on="2026-04-20").accepted()
    assert (company.entry().approval.state, company.entry().approval.by) == ("approved", "Team lead")


def test_adding_a_missing_date_does_not_bring_an_old_answer_back(company):
    first = company.ask().answer("invoicing", "Who else", "the printer")
    first.book.worksheets[0]["B7"] = None
    first.accepted()
    company.ask(day="2026-05-01", by="New lead").correct("invoicing", "Recipients", "the bank").accepted()
    first.book.worksheets[0]["B7"] = "2026-04-01"
    first.accepted()
    assert (company.entry().recipients.values, answer_codes(company.entry())) == (("the bank",), [])


def test_answers_and_approvals_survive_a_second_controller(company):
    company.states(rest="controller: {name: A GmbH}")
    company.ask().answer("invoicing", "Who else", "the printer").confirm("invoicing").accepted()
    company.states(rest="controllers: {a: {name: A GmbH, default: true}, b: {name: B SAS}}")
    entry = company.entry("a/invoicing")
    assert (entry.recipients.values, entry.approval.state) == (("the printer",), "approved")
    company.ask(day="2026-05-01", by="New lead").correct(
        "invoicing (A GmbH)", "Recipients", "the bank"
    ).accepted()
    assert company.entry("a/invoicing").recipients.values == ("the bank",)
    assert "review-not-used" not in codes(company.view(), False)

"""An approval holds until the facts change or its time is up."""

from datetime import date

import pytest

import qedro_core as qedro
from tests.support.command import shell
from tests.support.lineage import as_json, as_text, codes, data, event
from tests.support.reviews import CUSTOMERS, INVOICING, NEWSLETTER, about_answers, upgraded
from tests.support.workbooks import saved_by_libreoffice

STATED = "recipients: [the bank, the printer]\nretention: 10y\ntransfers: none"
HEALTH = data("claims", special_category="health", subject_type="customer")


def changes(company, **options):
    return [
        (change.field, change.value, change.change) for change in company.entry(**options).approval.changes
    ]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_the_whole_round(company, kind):
    book = company.ask().classify("wh/invoices", "yes", "financial data", whose="customers")
    book.answer("invoicing", "receives", "the tax office").answer("invoicing", "deleted", "10 Jahre")
    book.answer("invoicing", "outside the EU", "none").answer("invoicing", "protected", "encryption")
    filled = book.confirm("invoicing", by="Head of billing", on=date(2026, 4, 2)).save(
        company.folder / "mine.xlsx"
    )
    saved_by_libreoffice([filled], kind, company.reviews)
    assert (company.entry().approval.state, len(company.inbox())) == ("none", 7)
    company.accept()
    view, entry = company.view(), company.entry()
    assert (view.open_items, entry.open_items) == ((), ())
    assert (entry.approval.state, entry.approval.by, entry.approval.on) == (
        "approved",
        "Head of billing",
        date(2026, 4, 2),
    )
    assert (
        shell("qedro approve --entry newsletter --by Officer --as-of 2026-04-03", company.folder).returncode
        == 0
    )
    assert company.approvals() == {"invoicing": "approved", "newsletter": "approved"}

    company.ran(INVOICING, NEWSLETTER, event("invoices", 24, reads=[HEALTH]))
    assert company.approvals() == {"invoicing": "changed", "newsletter": "approved"}
    assert changes(company) == [("special_category", "health", "added")]
    gated = shell("qedro ropa --as-of 2026-06-01 --fail-on approval-changed", company.folder)
    assert (gated.returncode, "∎" in gated.stdout, "'health' is new" in gated.stderr) == (3, True, True)


@pytest.mark.parametrize(
    "more",
    [
        event("invoices", 24, reads=[CUSTOMERS]),
        event(
            "another", reads=[CUSTOMERS], writes=[data("copy", data_category="contact", retention="10 years")]
        ),
        event("another", reads=[data("rates", subject_type="none")]),
    ],
)
def test_more_of_the_same_changes_nothing(company, more):
    company.states(STATED).approve()
    company.ran(INVOICING, NEWSLETTER, more).states(f"{STATED}\ntitle: Bills\ndescription: Other words")
    assert company.approvals() == {"invoicing": "approved", "newsletter": "approved"}


@pytest.mark.parametrize(
    ("more", "stated", "change"),
    [
        (
            event("b", reads=[data("x", data_category="location")]),
            STATED,
            ("data_category", "location", "added"),
        ),
        (event("b", reads=[data("x", residency="us")]), STATED, ("residency", "us", "added")),
        (event("b", reads=[data("x", subject_type="child")]), STATED, ("subject_type", "child", "added")),
        (
            event("b", reads=[data("customers", retention="30y")]),
            STATED,
            ("retention", "contact: 30 years", "added"),
        ),
        (event("b", pair=("invoicing", "consent")), STATED, ("legal_basis", "consent", "added")),
        ([], STATED.replace("the printer", "the printer, a broker"), ("recipients", "a broker", "added")),
        ([], STATED.replace(", the printer", ""), ("recipients", "the printer", "removed")),
        ([], STATED.replace("retention: 10y\n", ""), ("retention", "10 years", "removed")),
        ([], STATED.replace("\ntransfers: none", ""), ("transfers", "none", "removed")),
    ],
)
def test_a_new_or_lost_fact_is_a_change(company, more, stated, change):
    company.states(STATED).approve()
    assert changes(company.ran(INVOICING, NEWSLETTER, more).states(stated)) == [change]


def test_what_only_left_the_window_is_no_change_but_a_removed_rule_is(company):
    yearly = event("yearly", -2000, pair=("invoicing", "legal-obligation"), reads=[HEALTH, "old"])
    rules = 'datasets: {"wh/old": {data_category: financial}}\njobs: {yearly: {recipients: the auditor}}'
    company.ran(INVOICING, NEWSLETTER, yearly).states(rest=rules).approve()
    assert changes(company, since="2026-02-01") == []
    assert changes(company.states()) == [
        ("data_category", "financial", "removed"),
        ("recipients", "the auditor", "removed"),
    ]


def test_a_job_that_joins_a_row_with_the_same_facts_changes_nothing(company):
    (company.folder / "register.csv").write_text(
        "Name,Purpose,Legal basis,Categories of data,Data subjects\nInvoicing,Bills,Art. "
        "6(1)(b),Kontaktdaten,customers\n"
    )
    company.ran(NEWSLETTER).states(purposes="", rest="register: register.csv").approve("Invoicing")
    assert company.ran(NEWSLETTER, INVOICING).approvals()["Invoicing"] == "approved"


def test_a_confirmation_covers_what_was_shown_and_not_what_came_since(company):
    book = company.ask()
    company.ran(INVOICING, NEWSLETTER, event("invoices", 24, reads=[HEALTH]))
    book.confirm("invoicing", on="2026-05-20").accepted()
    assert changes(company) == [("special_category", "health", "added")]
    company.approve("invoicing", on="2026-05-01")
    assert company.entry().approval.state == "approved"


def test_a_confirmation_does_not_cover_another_workbooks_answers(company):
    mine, theirs = company.ask(), company.ask(by="Someone else")
    mine.confirm("invoicing").accepted()
    theirs.answer("invoicing", "receives", "a broker").accepted()
    assert changes(company) == [("recipients", "a broker", "added")]


def test_an_approval_survives_its_answers_being_copied_into_the_config(company):
    company.ask().answer("invoicing", "receives", "the bank").confirm("invoicing").accepted()
    assert company.states("recipients: The bank").entry().approval.state == "approved"


@pytest.mark.parametrize(
    ("every", "day", "state"),
    [
        ("", "2026-01-30", "none"),
        ("", "2027-01-31", "approved"),
        ("", "2027-02-01", "overdue"),
        ("review_every: 1 month", "2026-02-28", "approved"),
        ("review_every: 1 Monat", "2026-03-01", "overdue"),
    ],
)
def test_it_is_judged_on_a_day(company, every, day, state):
    company.states(rest=every).approve(on="2026-01-31")
    view = company.view(as_of=day)
    assert as_json(view)["purposes"][0]["approval"]["state"] == state
    code = {"none": "not-approved", "overdue": "approval-overdue"}.get(state)
    assert {found.code for found in qedro.gate(view, fail_on=["not-approved", "approval-overdue"])} == {
        code
    } - {None}
    assert view.complete


def test_the_future_is_refused(company):
    with pytest.raises(qedro.UsageError, match="future"):
        company.approve(on="2999-01-01")
    company.ask().confirm("invoicing", on="2999-01-01").accepted()
    assert company.entry().approval.state == "none"
    assert "refused" in company.view().findings[-1].message


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"by": "A"}, "--entry ID or --all"),
        ({"by": "TBD", "all_entries": True}, "needs the name"),
        ({"by": "A", "entries": "invocing"}, "nearest are invoicing"),
    ],
)
def test_a_wrong_call_writes_nothing(company, arguments, words):
    with pytest.raises(qedro.UsageError, match=words):
        qedro.approve(**arguments)
    assert not any(company.reviews.iterdir())


def test_without_a_folder_there_are_no_findings_and_no_gate(estate):
    view = estate.ropa(event(), view="purposes")
    assert (view.purposes[0].approval.state, codes(view, withholds=False)) == ("none", [])
    with pytest.raises(qedro.UsageError, match="reviews:"):
        qedro.gate(view, fail_on="not-approved")
    with pytest.raises(qedro.UsageError, match="reviews:"):
        estate.approve(event(), by="A", all_entries=True)


def test_the_authority_sees_no_stale_approval_as_valid(company):
    assert company.approve() != company.approve()
    company.states("recipients: a broker")
    text = as_text(qedro.ropa(view="authority", as_of="2026-06-01"))
    assert text.count("Approved by Officer on 2026-04-01.") == text.count("No longer approved") == 1
    assert "Approved by" not in as_text(qedro.ropa(view="authority", as_of="2027-06-01"))


def test_saved_workbooks_and_approvals_still_open(tmp_path, monkeypatch):
    upgraded("reviews-1", tmp_path, monkeypatch)
    invoicing, newsletter = qedro.ropa(view="purposes", as_of="2026-06-01").purposes
    assert (invoicing.approval.by, newsletter.approval.by) == ("Team lead", "Officer")
    assert (invoicing.approval.state, newsletter.approval.state) == ("approved", "approved")
    assert (invoicing.recipients.values, invoicing.unclassified, about_answers(invoicing)) == (
        ("the tax office",),
        (),
        [],
    )


def test_tags_that_are_deleted_in_the_window_count_although_they_were_sent_before_it(company):
    tagged = event(writes=[data("a", retention="10y")])
    company.ran(tagged)
    qedro.approve(by="Officer", entries="invoicing", as_of="2026-04-01")
    company.ran(tagged, event(when=9, writes=[data("a", {"tags": {"_deleted": True}})]))
    since = event(when=5)["eventTime"]
    assert changes(company, since=since) == [("retention", "10 years", "removed")]


def test_deleted_tags_are_no_change_while_a_table_outside_the_window_may_have_the_value(company):
    tagged = [event(name, writes=[data(name, retention="10y")]) for name in ("daily", "yearly")]
    company.ran(*tagged)
    qedro.approve(by="Officer", entries="invoicing", as_of="2026-04-01")
    company.ran(*tagged, event("daily", 9, writes=[data("daily", {"tags": {"_deleted": True}})]))
    assert changes(company, since=event(when=5)["eventTime"]) == []

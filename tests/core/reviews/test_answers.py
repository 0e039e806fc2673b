"""Workbooks go out, and their answers come back into the record."""

import shutil
from datetime import date

import pytest
from openpyxl.comments import Comment

import qedro_core as qedro
from tests.support.lineage import codes, data, event
from tests.support.reviews import CUSTOMERS, INVOICING, NEWSLETTER, about_answers, values
from tests.support.workbooks import CORRECTIONS, DATASETS, QUESTIONS, Returned

WHO_RECEIVES = "invoicing", "Who else receives"


def recipients(company):
    entry = company.entry()
    return entry.recipients.values, [code for code, _ in about_answers(entry)]


def test_each_owner_gets_a_dated_workbook_and_so_does_what_has_no_owner(company):
    company.ran(INVOICING, NEWSLETTER, event("other", pair=("audit", "contract")))
    assert [path.name for path in qedro.ask(out="out", as_of="2026-04-01")] == [
        "2026-04-01-questions-billing.xlsx",
        "2026-04-01-questions-crm.xlsx",
        "2026-04-01-questions-no-owner.xlsx",
    ]


def test_answering_every_question_fills_the_entry(company):
    book = company.ask().classify("wh/invoices", "yes", "financial data; Kontaktdaten", "none", "customers")
    book.answer(*WHO_RECEIVES, "the tax office; the printer").answer("invoicing", "deleted", "10 years")
    book.answer("invoicing", "outside the EU", "none").answer(
        "invoicing", "protected", "encryption"
    ).accepted()
    entry = company.entry()
    assert entry.open_items == ()
    assert (entry.recipients.values, entry.recipients.provenance) == (
        ("the tax office", "the printer"),
        "declared",
    )
    assert {(answer.by, answer.on) for answer in entry.answers} == {("Team lead", date(2026, 4, 1))}
    (invoices,) = (dataset for dataset in qedro.ropa().datasets if dataset.dataset == "wh/invoices")
    assert {(label.value, label.provenance, label.answer.by) for label in invoices.classification} == {
        (value, "declared", "Team lead") for value in ("contact", "financial", "none", "customer", "yes")
    }


def test_a_suggestion_is_shown_but_never_taken_even_when_the_entry_is_confirmed(company):
    book = company.ask()
    cells = [cell.value for cell in book.row(DATASETS, "wh/invoices").values()]
    assert "contact details" in cells[1]
    assert cells[2:6] == [None] * 4
    book.confirm("invoicing").accepted()
    assert (company.entry().unclassified, company.entry().approval.state) == (("wh/invoices",), "approved")


def test_closed_terms_have_drop_downs_in_the_language(company):
    book = company.ask(lang="de").book
    assert "Gesundheitsdaten" in {cell.value for row in book["qedro-choices"] for cell in row}
    assert all(sheet.data_validations.count for sheet in book.worksheets[1:4])


def test_a_workbook_that_holds_answers_or_is_open_is_never_overwritten(company):
    first, second = qedro.ask(out="out")
    assert qedro.ask(out="out") == [first, second]
    Returned(first).answer(*WHO_RECEIVES, "the printer").save()
    second.with_name(f"~${second.name}").touch()
    before = first.read_bytes()
    assert [path.stem for path in qedro.ask(out="out")] == [f"{first.stem}-2", f"{second.stem}-2"]
    assert first.read_bytes() == before


def test_rows_and_columns_may_be_moved_and_sheets_renamed(company):
    book = company.ask().answer(*WHO_RECEIVES, "the printer").answer("invoicing", "protected", "encryption")
    sheet = book.book[QUESTIONS]
    rows = [[cell.value for cell in row][::-1] for row in sheet.iter_rows(min_row=3)][::-1]
    for number, row in enumerate(rows, 3):
        for column, value in enumerate(row, 1):
            sheet.cell(number, column).value = value
    sheet.title = "Mine"
    (company.reviews / "2026").mkdir()
    book.save(company.reviews / "2026" / "final (2).xlsx")
    (company.reviews / "~$final (2).xlsx").write_bytes(b"lock")
    assert recipients(company.accept()) == (("the printer",), [])
    assert company.entry().security_measures.values == ("encryption",)


def test_an_answer_whose_row_was_pulled_apart_is_given_to_no_question(company):
    book = company.ask().answer(*WHO_RECEIVES, "the printer")
    first, second = book.row(QUESTIONS, *WHO_RECEIVES), book.row(QUESTIONS, "invoicing", "protected")
    first["Code"].value, second["Code"].value = second["Code"].value, first["Code"].value
    book.accepted()
    entry = company.entry()
    assert (entry.recipients.values, entry.security_measures.values) == ((), ())
    assert "'the printer'" in about_answers(entry)[0][1]


def test_a_later_round_takes_the_place_of_an_earlier_one(company):
    first = company.ask().answer(*WHO_RECEIVES, "A").accepted()
    company.ask(day="2026-05-01", by="Successor").correct("invoicing", "Recipients", "B").accepted()
    assert recipients(company) == (("B",), [])
    assert recipients(company.states("recipients: B")) == (("B",), [])
    first.unlink()
    assert recipients(company.states()) == (("B",), [])


def test_an_answer_that_was_copied_into_the_register_is_absorbed(company):
    register = company.folder / "register.csv"
    register.write_text("Name,Owner,Recipients,Data subjects\nPayroll,HR,,\n")
    company.states(rest="register: register.csv")
    company.ask("hr").answer("Payroll", "receives", "the bank; the tax office").answer(
        "Payroll", "Whose", "employees"
    ).accepted()
    assert qedro.ropa().declared[0].recipients.values == ("the bank", "the tax office")
    register.write_text(
        "Name,Owner,Recipients,Data subjects\nPayroll,HR,The tax office;the bank,Beschäftigte\n"
    )
    entry = company.entry("Payroll")
    assert (entry.decided, about_answers(entry), company.inbox("answer", "decision")) == ({}, [], [])


@pytest.mark.parametrize("is_accepted", [False, True])
def test_an_edit_that_takes_up_the_answer_settles_it(company, is_accepted):
    company.ask().answer(*WHO_RECEIVES, "the printer").save()
    if is_accepted:
        company.accept()
    entry = company.states("recipients: our printer in Kiel").entry()
    assert (entry.recipients.values, about_answers(entry), company.inbox()) == (
        ("our printer in Kiel",),
        [],
        [],
    )
    assert [step.values for step in entry.history] == [("the printer",)]
    # Once she has approved that, emptying the cell does not bring the answer back.
    company.approve("invoicing")
    assert (recipients(company.states()), company.inbox("answer")) == (((), []), [])


def test_two_people_who_differ_both_wait_until_the_officer_chooses(company):
    one, other = company.ask(by="First"), company.ask(day="2026-04-02", by="Second")
    one.answer(*WHO_RECEIVES, "A").save()
    shutil.copy(one.path, company.reviews / "copy.xlsx")
    assert len(company.inbox()) == 1
    other.answer(*WHO_RECEIVES, "B").accepted()
    assert recipients(company) == ((), ["answers-differ"])
    assert "'B' (Second, 2026-04-02); 'A' (First, 2026-04-01)" in about_answers(company.entry())[0][1]
    with pytest.raises(qedro.UsageError, match="differ about one value"):
        company.decide(*company.inbox(), accept=True)
    company.decide(*(own for own in company.inbox() if own.by == "Second"), accept=True)
    assert recipients(company.accept()) == (("B",), [])
    assert [(own.current, own.proposed) for own in company.inbox()] == [(("B",), ("A",))]


@pytest.mark.parametrize(
    ("item", "text"),
    [("Legal basis", "consent"), ("Categories of data", "financial data"), ("Purpose", "Ads")],
)
def test_no_decision_removes_what_a_job_emitted(company, item, text):
    before = company.entry()
    company.ask().correct("invoicing", item, text).confirm("invoicing").accepted()
    company.decide(*company.inbox("correction"), accept=True)
    entry = company.entry()
    assert {*before.legal_basis} <= {*entry.legal_basis}
    assert {*before.classification} <= {*entry.classification}
    assert (entry.includes, entry.evidence) == (before.includes, before.evidence)
    assert [code for code, _ in about_answers(entry)] == ["answer-for-engineer"]
    assert (entry.approval.state, company.view().complete) == ("changed", True)


def test_an_answer_applies_once_the_engineer_has_changed_the_job(company):
    company.ask().correct("invoicing", "Legal basis", "Art. 6(1)(c)").accepted()
    entry = company.ran(event(pair=("invoicing", "legal-obligation")), NEWSLETTER).entry()
    assert about_answers(entry) == []
    assert "disputed" not in {item.code for item in entry.open_items}


def test_an_answer_earns_no_mark(company):
    company.ran(event(pair=None)).states(purposes="")
    entry = "Processing with no stated purpose"
    company.ask("no-owner").answer(entry, "used for", "Billing").answer(
        entry, "legal basis", "consent"
    ).accepted()
    (entry,) = company.view().purposes
    assert (entry.purpose, entry.legal_basis[0].value, entry.evidenced) == ("Billing", "consent", False)
    assert codes(company.view()) == ["not-declared"]


def test_a_correction_replaces_a_rule_and_tells_the_engineer(company):
    company.states(rest="jobs: {invoices: {recipients: the old printer}}")
    company.ask().correct("invoicing", "Recipients", "the new printer").confirm("invoicing").accepted()
    assert recipients(company) == (("the new printer",), [])
    assert company.entry().approval.state == "approved"
    assert "config-disagrees" in codes(company.view(), withholds=False)


def test_a_question_about_a_part_keeps_the_rest(company):
    company.ran(event(reads=[CUSTOMERS, data("pay", data_category="financial", subject_type="customer")]))
    company.states(
        "retention: {contact: 1y}\ntransfers: [India, {country: US, safeguard: SCC}]\njoint_controllers: "
        "Partner AG"
    )
    book = company.ask().answer("invoicing", "financial data", "10 years").answer("invoicing", "India", "SCC")
    book.answer("invoicing", "Partner AG", "dpo@partner.example").confirm("invoicing").accepted()
    entry = company.entry()
    assert {kept.category: kept.period for kept in entry.retention} == {
        "contact": "1 year",
        "financial": "10 years",
    }
    assert entry.transfers.values == ("India: SCC", "US: SCC")
    assert entry.joint_controllers.values == ("Partner AG, dpo@partner.example",)
    assert {item.code for item in entry.open_items} == {"no-recipients", "no-security-measures"}
    assert entry.approval.state == "approved"


def test_a_dataset_can_be_classified_again_in_a_later_round(company):
    company.ask().classify("wh/invoices", kinds="financial data").accepted()
    company.ask(day="2026-05-01").classify("wh/invoices", "no").accepted()
    entry = company.entry()
    assert (values(entry, "data_category"), entry.unclassified, about_answers(entry)) == (["contact"], (), [])


def test_no_personal_data_does_not_stand_against_a_tag_sent_since(company):
    company.ask().classify("wh/invoices", "no").accepted()
    entry = company.ran(event(writes=[data("invoices", subject_type="customer")]), NEWSLETTER).entry()
    assert (values(entry, "subject_type"), len(about_answers(entry))) == (["customer"], 1)


def test_the_organisation_and_the_entity_are_asked_about_too(company):
    company.states(
        rest="controllers: {de: {name: Quillfern GmbH}, fr: {name: Quillfern SAS, contact: a@b.example}}"
    )
    company.ask("no-owner").answer("Quillfern GmbH", "reached", "dpo@quillfern.example").accepted()
    company.ask().answer("invoicing", "companies", "Quillfern SAS").confirm("invoicing").accepted()
    view = company.view()
    assert (view.open_items, view.controllers["de"].contact) == ((), "dpo@quillfern.example")
    assert (company.entry().controller, company.entry().approval.state) == ("fr", "approved")
    assert "invoicing" not in {entry.id for entry in company.view(controller="de").purposes}


@pytest.mark.parametrize(("text", "ended"), [("no", 0), ("2025-01-31", 1)])
def test_has_it_ended(company, text, ended):
    company.ran(event(when="2025-01-01T00:00:00Z"), NEWSLETTER)
    company.ask().answer("invoicing", "ended", text).accepted()
    view = company.view()
    assert len(view.ended) == ended
    assert "may-have-ended" not in {item.code for entry in view.purposes for item in entry.open_items}


def typed_over(book):
    book.row(CORRECTIONS, "invoicing", "Legal basis")["What the record says"].value = "the bank"


def added_row(book):
    book.book[QUESTIONS].append(["invoicing", None, "the bank"])


def commented(book):
    book.book[QUESTIONS]["C4"].comment = Comment("the bank", "someone")


def without_codes(book):
    book.answer(*WHO_RECEIVES, "the bank").book[QUESTIONS].delete_cols(7)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (typed_over, "the bank"),
        (added_row, "the bank"),
        (commented, "the bank"),
        (without_codes, "the bank"),
        (lambda book: book.book.create_sheet("Notes").append(["the bank"]), "the bank"),
        (lambda book: book.answer(*WHO_RECEIVES, "yes"), "'yes' agrees"),
        (lambda book: book.answer(*WHO_RECEIVES, "ask legal"), "ask legal"),
        (lambda book: book.answer(*WHO_RECEIVES, "=A1"), "never calculated"),
        (lambda book: book.classify("wh/invoices", kinds="as suggested"), "as suggested"),
        (lambda book: book.classify("wh/invoices", sensitive="helth"), "helth"),
        (lambda book: book.classify("wh/invoices", "no", "contact details"), "contradicts"),
        (lambda book: book.confirm("invoicing", "no"), "not confirmed"),
        (lambda book: book.confirm("invoicing", None, "Someone", "2026-04-01"), "not confirmed"),
        (lambda book: book.confirm("invoicing", on="01/04/2026"), "01/04/2026"),
    ],
)
def test_what_is_no_answer_is_shown_and_changes_nothing(company, change, words):
    before, book = company.entry(), company.ask()
    change(book)
    book.accepted()
    view, entry = company.view(), company.entry()
    assert any(
        words in item.message
        for item in (*view.open_items, *entry.open_items)
        if item.code == "answer-unclear"
    )
    assert (entry.recipients, entry.classification, entry.approval.state) == (
        before.recipients,
        before.classification,
        "none",
    )


def test_ok_beside_a_value_corrects_nothing(company):
    company.states("recipients: the bank").ask().correct("invoicing", "Recipients", "OK").accepted()
    assert recipients(company) == (("the bank",), [])


def test_what_was_unclear_leaves_the_approval_to_the_officer_and_both_names_are_kept(company):
    book = company.ask().confirm("invoicing")
    typed_over(book)
    book.save()
    company.decide(*company.inbox(), reject=True, reason="Only a slip")
    assert (about_answers(company.entry()), company.entry().approval.state) == ([], "none")
    company.approve("invoicing", on="2026-05-26")
    approval = company.entry().approval
    assert (approval.state, approval.by, approval.confirmed_by) == ("approved", "Officer", "Team lead")


def test_answers_without_a_name_can_be_accepted_and_say_so(company):
    company.ask(by=None).answer(*WHO_RECEIVES, "the bank").confirm("invoicing").accepted()
    assert (company.entry().recipients.values, company.entry().approval.state) == (("the bank",), "none")
    assert "who gave them" in company.view().open_items[0].message


def test_what_finds_no_place_is_a_finding(company):
    company.ask().answer(*WHO_RECEIVES, "the bank").confirm("invoicing").save()
    (company.reviews / "scan.pdf").write_bytes(b"%PDF")
    view = company.ran(NEWSLETTER).states(purposes="").view()
    said = " ".join(finding.message for finding in view.findings if finding.code == "review-not-used")
    assert all(words in said for words in ("'the bank'", "scan.pdf", "its approval"))


def lose_the_key(book):
    del book.book["qedro-questions"]


def damage_the_key(book):
    book.book["qedro-questions"]["B2"].value = book.book["qedro-questions"]["B2"].value[:-16]


def from_the_future(book):
    book.book["qedro-questions"]["B1"].value = "4"


@pytest.mark.parametrize("change", [lose_the_key, damage_the_key, from_the_future, None])
def test_a_workbook_that_cannot_be_read_is_an_error_that_names_it(company, change):
    book = company.ask()
    if change:
        change(book)
        book.save()
    else:
        book.path.write_bytes(b"PK\3\4 cut short")
    for report in (qedro.ropa, qedro.quality):
        with pytest.raises(qedro.UsageError, match=book.path.name):
            report()


def test_names_stay_text_and_still_match(company):
    names = ["=1+1", "a_x0041_b", "tab\there", "@x"]
    company.ran(event(writes=[{"namespace": "", "name": name} for name in names]))
    book = company.ask()
    for row in book.rows(DATASETS):
        assert row["Table or file"].data_type == "s"
        row["Does it hold personal data?"].value = "no"
    book.accepted()
    assert (company.entry().unclassified, about_answers(company.entry())) == ((), [])


def test_the_cache_gives_what_the_workbooks_hold_now(company, monkeypatch):
    def proposed():
        return [own.proposed for own in company.inbox(reading=qedro.Reading(cache="cache"))]

    book = company.ask().answer("invoicing", "protected", "=A1")
    for name in ("the bank", "the printer"):
        book.answer(*WHO_RECEIVES, name).save()
        expected = [own.proposed for own in company.inbox()]
        assert (proposed(), (name,) in expected) == (expected, True)
    with monkeypatch.context() as patch:
        patch.delattr("qedro_core.documents.registers.spreadsheets.sheets_in")
        assert proposed() == expected
    (cache,) = company.folder.glob("cache/*-reviews.qedro-cache")
    for damaged in (cache.read_bytes()[:-20] + bytes(20), cache.read_bytes()[:-20]):
        cache.write_bytes(damaged)
        assert proposed() == expected

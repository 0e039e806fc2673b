"""Which row a job joins, whose work it is, and what a hidden rule would have said."""

import pytest

import qedro_core as qedro
from tests.support.lineage import event

ENTITIES = "controllers: {gmbh: {name: A GmbH, default: true}, sas: {name: A SAS}}\n"


def view_of(estate, *events, config="", rows=""):
    if rows:
        config += f"register: {estate.write('rows.csv', rows).name}\n"
    estate.ropa(*events)
    estate.write(
        "qedro.yaml", config if "controller" in config.partition("\n")[0] else "controller: A GmbH\n" + config
    )
    return qedro.ropa("events.ndjson", view="purposes")


def codes(view):
    return [item.code for entry in view.purposes for item in entry.open_items]


@pytest.mark.parametrize(
    ("rules", "is_open"),
    [
        ("{invoices: {recipients: the bank}, '*': {recipients: the post}}", False),
        ("{'inv*': {recipients: the bank}, '*': {recipients: the post}}", False),
        ("{'*': {recipients: the bank}, invoices: {recipients: The Bank}}", False),
        ("{'*': {recipients: the bank}, invoices: {recipients: none}}", False),
        ("{'*': {recipients: the bank}, invoices: {recipients: the post}}", True),
        ("{'inv*': {recipients: the bank}, '*ices': {recipients: the post}}", True),
        ("{'*': {transfers: [{country: US}]}, invoices: {transfers: [{country: USA}]}}", False),
        ("{'*': {transfers: [{country: US}]}, invoices: {transfers: [{country: IN}]}}", True),
        ("{invoices: {recipients: the bank}, '*': {controller: sas}}", True),
        ("{invoices: {recipients: the bank}, '*': {controller: gmbh}}", False),
    ],
)
def test_a_hidden_rule_is_open_unless_a_narrower_one_is_meant_to_overrule_it(estate, rules, is_open):
    assert ("rules-differ" in codes(view_of(estate, event(), config=f"{ENTITIES}jobs: {rules}\n"))) == is_open


@pytest.mark.parametrize(
    ("cell", "is_open"),
    [
        ("A GmbH", False),
        ("a gmbh; Hauptstr. 1", False),
        ("-", False),
        ("A GmbH & Co. KG", True),
        ("TBD", True),
        ("?", True),
        ("#REF!", True),
        ("A GmbH\nWeg 1\n24103 Kiel", False),
        ("A GmbH, Weg 1, 24103 Kiel, Deutschland", False),
        ("A GmbH, Weg 1 und B AG", True),
        ("A GmbH; B AG", True),
        ("A GmbH; 3M GmbH", True),
        ("A GmbH, B AG, Weg 1, 24103 Kiel", True),
        ("A GmbH (Schweiz)", True),
    ],
)
def test_a_row_that_names_another_company_is_asked_about(estate, cell, is_open):
    rows = f'Name,Purpose,Company\nPayroll,Paying,"{cell}"\n'
    assert ("no-entity" in codes(view_of(estate, event(), rows=rows))) == is_open


def joined(view):
    return {entry.id: (len(entry.jobs), entry.includes) for entry in view.purposes}


def test_a_job_with_two_purposes_joins_the_row_of_each(estate):
    events = event(), event(when=60, pair=("dunning", "contract"))
    rows = "Name,Job,Owner\nBilling,invoices,A\nDunning,,B\n"
    assert joined(view_of(estate, *events, rows=rows)) == {
        "Billing": (1, ("invoicing",)),
        "Dunning": (1, ("dunning",)),
    }


def test_a_job_that_two_rows_name_joins_neither_on_a_guess(estate):
    rows = "Name,Job,Owner\nBilling,invoices,A\nArchive,invoices,B\n"
    assert joined(view_of(estate, event(), rows=rows))["invoicing"] == (1, ("invoicing",))


def test_a_row_whose_job_never_ran_stays_a_declared_activity(estate):
    view = view_of(estate, event(), rows="Name,Job,Owner\nPayroll,pay,A\n")
    assert "declared-activity" in [found.code for found in view.findings]


def not_joined(view):
    return [found.aspects for found in view.findings if found.code == "job-not-joined"]


def test_a_name_under_job_that_joins_nothing_is_a_finding(estate):
    assert not_joined(view_of(estate, event(), rows="Name,Job,Owner\nBilling,invoices,A\n")) == []
    assert not_joined(
        view_of(estate, event(), rows="Name,Job,Owner\nBilling,invoices; typo,A\nPayroll,none,B\n")
    ) == [("typo",)]


def test_a_row_whose_job_ran_before_the_window_is_silent(estate):
    view_of(estate, event(), rows="Name,Job,Owner\nBilling,invoices,A\n")
    view = qedro.ropa("events.ndjson", view="purposes", since="2026-12-01")
    assert [entry.silent for entry in view.purposes] == [True]
    assert not_joined(view) == []


def test_a_row_that_has_ended_leaves_its_job_to_the_successor(estate):
    rows = "Name,Job,Owner,Ended\nOld,invoices,A,2020-01-31\nInvoicing,,B,\n"
    assert joined(view_of(estate, event(), rows=rows)) == {"Invoicing": (1, ("invoicing",))}


def test_another_companys_row_of_the_same_name_does_not_keep_the_jobs_from_ours(estate):
    view = view_of(estate, event(), rows="Name,Company,Owner\nInvoicing,B AG,A\nInvoicing,A GmbH,B\n")
    assert {entry.is_ours: len(entry.jobs) for entry in view.purposes} == {True: 1, False: 0}


def test_an_approval_of_a_row_of_no_known_company_never_passes_to_the_default_one(estate):
    (estate.folder / "reviews").mkdir()
    config, rows = ENTITIES + "reviews: reviews\n", "Name,Company,Owner\ninvoicing,{},A\n"
    view_of(estate, event(), config=config, rows=rows.format("TBD"))
    qedro.approve("events.ndjson", by="Officer", entries="invoicing")
    for company, approved in (("TBD", ["invoicing"]), ("A SAS", [])):
        view = view_of(estate, event(), config=config, rows=rows.format(company))
        assert [entry.id for entry in view.purposes if entry.approval.state != "none"] == approved

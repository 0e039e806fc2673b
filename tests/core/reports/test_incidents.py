"""A breach at a recipient or in a system, and the screening's outcomes."""

import time
from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.command import shell
from tests.support.lineage import as_text, data, event
from tests.support.office import row

TWO = "controllers: {a: {name: Alpha GmbH, default: true}, b: {name: Beta SAS}}\n"
REASON = "nicht erforderlich, Schwellwertanalyse vom 01.03.2026"


def found(**wanted):
    sheet = qedro.lookup(**wanted)
    return [own.title for own in sheet.purposes], [own.title for own in sheet.possible_entries]


def test_a_provider_is_found_wherever_an_entry_names_it(office):
    office.uses(
        "vvt.csv",
        "recipients: {Lohnix GmbH: {other_names: Lohnbüro}}\nsystems: {Paywright: {provider: Lohnix}}",
    )
    office.keeps(
        row("A", recipients="Lohnix GmbH (AV)"),
        row("B", recipients="Lohnbüro"),
        row("C", Software="Paywright"),
        row("D", transfers="USA (SCC), Lohnix"),
        row("E", recipients="Lohnix", Status="beendet"),
        row("F", security="Lohnixkonto mit 2FA"),
        row("G", recipients=""),
        row("H"),
    )
    assert found(recipients="lohnix") == (list("ABCDE"), ["F"])
    assert qedro.lookup(recipients="Lohnix").not_stated == {"recipients": ("G",)}
    assert found(systems="Paywright") == (["C"], [])


def test_another_legal_form_is_only_possible_and_its_data_is_not_counted(office):
    office.keeps(
        row("A", recipients="Lohnix GmbH"), row("B", recipients="Lohnix (AV)", data="Gesundheitsdaten")
    )
    sheet = qedro.lookup(recipients="Lohnix GmbH")
    assert (found(recipients="Lohnix GmbH"), {own.key for own in sheet.classification}) == (
        (["A"], ["B"]),
        {"data_category", "subject_type"},
    )
    assert "Gesundheitsdaten" in as_text(sheet)


def test_an_unknown_name_is_no_all_clear(office):
    office.keeps(row("A"))
    with pytest.raises(qedro.UsageError, match=r"does not show that it has no data.*Ortelix"):
        qedro.lookup(recipients="Ortleix")


def test_a_recipients_hosts_lead_to_datasets_and_their_entries(office):
    office.uses("vvt.csv", "recipients: {Wolke AG: {hosts: db.wolke.example}}\n").keeps(row("A"), row("B"))
    held = {**data("t", special_category="health"), "namespace": "postgres://db.wolke.example:5432"}
    office.has_jobs(event("a", pair=("A", "legitimate-interest"), writes=[held]))
    sheet = qedro.lookup(recipients="Wolke")
    assert ([own.id for own in sheet.purposes], sheet.classification[0].value) == (["A"], "health")


def test_a_recipient_of_one_job_has_only_that_jobs_data(estate):
    events = [
        event("mail", reads=[data("a", data_category="contact")]),
        event("care", reads=[data("b", special_category="health")]),
    ]
    sheet = estate.lookup(*events, config="jobs: {mail: {recipients: Kuvertix}}", recipients="Kuvertix")
    assert ([own.value for own in sheet.classification], [own.dataset for own in sheet.datasets]) == (
        ["contact"],
        ["wh/a"],
    )


def test_the_sheet_says_which_entity_must_notify(office):
    office.uses("vvt.csv", TWO).keeps(
        row("A", recipients="Finanzamt"),
        row("B", Gesellschaft="Beta SAS"),
        row("C", Gesellschaft="Fremd AG"),
        row("D", Rolle="Auftragsverarbeiter", **{"Im Auftrag von": "Kunde KG"}),
    )
    sheet = qedro.lookup(recipients="Ortelix")
    assert {(own.name, own.is_settled, own.entries) for own in sheet.must_notify} == {
        ("Beta SAS", True, ("B",)),
        ("Fremd AG", False, ("C",)),
    }
    assert "We are a processor for 'D'" in as_text(sheet)


@pytest.fixture
def in_berlin(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("aware", "ends"),
    [
        ("06.03.2026 17:30", "2026-03-09T17:30:00+01:00"),
        ("6. März 2026, 9.05 Uhr", "2026-03-09T09:05:00+01:00"),
        ("2026-03-06T17:30:00Z", "2026-03-09T17:30:00+00:00"),
        ("2026-03-06 17:30 -05:00", "2026-03-09T17:30:00-05:00"),
        ("2026-03-06", "2026-03-09T00:00:00+01:00"),
        ("2026-03-27 17:30", "2026-03-30T18:30:00+02:00"),
        ("2026-10-23 17:30", "2026-10-26T16:30:00+01:00"),
    ],
)
def test_the_72_hours_are_real_ones(office, in_berlin, aware, ends):
    office.keeps(row("A"))
    assert qedro.lookup(entries="A", aware=aware).time_limit.ends.isoformat() == ends


@pytest.mark.parametrize(
    "aware", ["Friday", "03/06/2026 17:30", "2026-03-06 5:30 pm", "2026-03-06 25:00", "", "9999-12-31 12:00"]
)
def test_a_time_that_is_not_clear_is_refused(office, aware):
    office.keeps(row("A"))
    done = shell(f"qedro lookup --entry A --aware '{aware}'", ".")
    assert (done.returncode, "--aware must be a time" in done.stderr) == (2, True)


def outcome():
    return qedro.ropa(view="dpia", as_of="2026-06-01").purposes[0].outcome


def staff(**cells):
    return row("A", **{"subjects": "Beschäftigte", "data": "Konfession", **cells})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (REASON, "not needed"),
        ("Nein, laut Vorprüfung vom 2.2.2026", "not needed"),
        ("not required (screening of 2026-01-05)", "not needed"),
        ("nicht erforderlich", "indicated"),
        ("nicht erforderlich, Schwellwertanalyse steht aus", "indicated"),
        ("nicht erforderlich, Schwellwertanalyse am 01.03.2031", "indicated"),
        ("Schwellwertanalyse vom 01.03.2026", "indicated"),
    ],
)
def test_only_a_reason_that_is_understood_rules_an_assessment_out(office, text, expected):
    office.keeps(staff(DSFA=text))
    assert outcome() == expected


def test_a_reason_ends_when_the_entry_changes(office):
    office.keeps(staff(DSFA=REASON, **{"Letzte Änderung": "02.03.2026"}))
    assert outcome() == "indicated"
    office.keeps(staff(DSFA=REASON)).approve()
    office.keeps(staff(DSFA=REASON, data="Konfession; Gesundheitsdaten"))
    assert outcome() == "indicated"
    office.approve(on="2026-05-01")
    assert outcome() == "indicated"


def test_a_reason_in_her_own_words_counts_once_she_accepts_it(office):
    text = "nicht erforderlich, da nur zwölf Personen"
    office.keeps(staff(DSFA=text))
    assert outcome() == "indicated"
    office.decide(*(own for own in office.inbox("text") if own.field == "dpia"), accept=True)
    assert outcome() == "not needed"
    office.keeps(staff(DSFA=text, subjects="Beschäftigte; Kinder"))
    assert outcome() == "indicated"


def test_an_entry_is_undecided_until_every_criterion_is_answered(office):
    office.keeps(row("A"))
    view = qedro.ropa(view="dpia")
    assert (as_text(view).splitlines()[2], len(qedro.gate(view, fail_on="dpia-indicated"))) == (
        "1 of 1 entry is undecided, and may need an impact assessment.",
        1,
    )
    office.set("A", dpia_criteria="none")
    assert (outcome(), qedro.gate(qedro.ropa(view="dpia"), fail_on="dpia-indicated")) == ("not indicated", ())


@pytest.mark.parametrize(
    ("purpose", "asked"),
    [
        ("Kameras am Eingang", {"monitoring", "art35-c"}),
        ("Fahrzeugortung", {"monitoring"}),
        ("Web tracking", {"monitoring"}),
        ("Videokonferenzen", set()),
        ("Beantwortung von Anfragen", set()),
    ],
)
def test_what_raises_the_question_of_monitoring(office, purpose, asked):
    office.keeps(row("A", purpose=purpose))
    assert {own.criterion for own in qedro.ropa(view="dpia").purposes[0].criteria if own.question} == asked


def test_a_text_that_is_not_understood_leaves_an_entry_undecided(office):
    office.keeps(row("A", DSFA="erforderlich, steht aus")).set("A", dpia_criteria="none")
    assert outcome() == "undecided"


def test_a_providers_system_is_found_inside_a_longer_text(office):
    office.uses("vvt.csv", "systems: {Wolke: {provider: Nimbus Inc.}, Kasse: {provider: Tillix}}")
    office.keeps(
        row("A", Software="Wolke"), row("B", Software="Wolke, SAP"), row("C", Software="Wolke (Cloud)")
    )
    assert (found(recipients="Nimbus Inc."), found(recipients="Tillix")) == ((["A"], ["B", "C"]), ([], []))


def test_other_names_may_stand_between_commas(office):
    office.uses("vvt.csv", "systems: {Office: {other_names: 'O365, Chat'}}")
    office.keeps(row("A", Software="O365"), row("B", Software="Chat"))
    assert found(systems="Office") == (["A", "B"], [])


@pytest.mark.parametrize("text", ["s.o.", "dito", "wie Rechnung", "wie Nr. 1", "siehe Liste"])
def test_a_row_that_points_elsewhere_is_not_known(office, text):
    office.keeps(row("Rechnung", Software="SAP"), row("B", Software=text, recipients=text))
    assert qedro.lookup(systems="SAP", recipients="Ortelix").not_stated == {
        "recipients": ("B",),
        "systems": ("B",),
    }
    assert [own.current for own in office.inbox("system")] == [("SAP",)]


def test_a_breach_at_another_entity_affects_the_entry_whose_data_it_reads(office):
    office.uses("vvt.csv", TWO + "jobs: {theirs: {controller: b}}\n").keeps(row("A"))
    office.has_jobs(
        event("ours", pair=("A", "legitimate-interest"), writes=["people"]), event("theirs", reads=["people"])
    )
    assert found(recipients="Beta SAS")[0] == ["A"]


def test_a_subcontractor_and_another_name_of_a_system_make_an_entry_possible(office):
    Path("list.csv").write_text("Name;Rolle;Subunternehmer\nOrtelix;AV;Hostix\n")
    office.uses("vvt.csv", "recipients: list.csv\nsystems: {Office: {other_names: O365}}")
    office.keeps(row("A"), row("B", recipients="keine", Software="Office"))
    assert (found(recipients="Hostix"), found(recipients="O365")) == (([], ["A"]), ([], ["B"]))


def test_an_answer_no_waits_for_the_approval_of_what_the_entry_has_gained(office):
    office.keeps(row("A")).set("A", dpia_criteria="none")
    office.approve()
    office.keeps(row("A", purpose="Videoüberwachung der Filialen"))
    assert outcome() == "undecided"
    office.approve()
    assert outcome() == "not indicated"


def test_a_vocabulary_may_classify_datasets_by_their_systems(office):
    Path("terms.yaml").write_text("name: x\nversion: 1\nextends: gdpr\nterms: {systems: {art30_item: g}}")
    office.uses("vvt.csv", "vocabulary: terms.yaml\n").keeps(row("A"))
    office.has_jobs(event(pair=("A", "legitimate-interest"), reads=[data("a", systems="crm")]))
    assert (found(systems="crm")[0], "crm †" in as_text(office.view())) == (["A"], True)

"""Recipients, systems and general security measures are stated once, and hold in every entry."""

from pathlib import Path

import openpyxl
import pytest

import qedro_core as qedro
from tests.support.lineage import as_text, data, event
from tests.support.office import row, table

TWO = (
    "controllers:\n  a: {name: Alpha GmbH, contact: a@a.example, default: true}\n"
    "  b: {name: Beta SAS, contact: b@b.example}\n"
)
ON = {"as_of": "2026-06-01"}


def uses(**options):
    view = qedro.ropa(view="recipients", **ON, **options)
    return {(own.name, one.entry): one for own in view.recipients for one in own.purposes}


def closes(code, **options):
    return [own.subject for own in qedro.gate(qedro.ropa(view="purposes", **ON), fail_on=code, **options)]


def workbook(office, rows, **sheets):
    book = openpyxl.Workbook()
    for name, cells in {"VVT": table(rows), **sheets}.items():
        sheet = book.create_sheet(name)
        for own in cells:
            sheet.append(own)
    book.save("vvt.xlsx")
    office.uses("vvt.xlsx")


@pytest.mark.parametrize(
    ("sheet", "cells"),
    [
        (
            "Dienstleister",
            [
                ["Name", "Rolle", "Land", "AVV vom"],
                ["Ortelix", "Auftragsverarbeiter", "Irland", "01.03.2025"],
            ],
        ),
        (
            "Auftragsverarbeiter",
            [["Unsere Liste"], [], ["Firma", "Sitz", "AV-Vertrag"], ["ORTELIX", "Irland", "ja"]],
        ),
        (
            "Dienstleister",
            [
                ["Name", "Rolle", "Land", "AVV", "Unterauftragsverarbeiter"],
                ["Ortelix", "AV", "Irland", "ja", "Hostix"],
            ],
        ),
        ("Tabelle2", [["Sous-traitant", "Pays", "Contrat signé"], ["Ortelix", "Irland", "oui"]]),
        (
            "Recipients",
            [
                ["Name", "Other names", "Role", "Country", "DPA"],
                ["O. Ltd", "Ortelix", "processor", "Irland", "signed"],
            ],
        ),
    ],
)
def test_a_sheet_describes_a_recipient_for_every_entry(office, sheet, cells):
    workbook(office, [row("A"), row("B", recipients="Ortelix")], **{sheet: cells})
    assert [(own.role, own.country, own.lacks_contract) for own in uses().values()] == [
        ("processor", "Irland", False)
    ] * 2
    view = office.view()
    assert ([entry.id for entry in view.purposes], view.scope.registers[0].sheets_not_read) == (
        ["A", "B"],
        (),
    )
    assert (view.purposes[0].recipients.values, closes("processor-without-contract")) == (
        ("Ortelix (AV)",),
        [],
    )


def test_a_list_may_be_a_file_of_its_own_and_a_seal_holds_it(office):
    Path("list.csv").write_text("Name;Rolle;Vertrag\nOrtelix;AV;fehlt\nNiemandes KG;AV;\n")
    office.keeps(row("A")).uses("vvt.csv", "recipients: list.csv")
    assert closes("processor-without-contract") == ["A", "Niemandes KG"]
    qedro.seal(out="seal.zip")
    Path("list.csv").write_text("Name;Rolle\nOrtelix;Freund\n")
    assert qedro.diff("seal.zip", "seal.zip").before.follows_from_events
    with pytest.raises(qedro.UsageError, match=r"list\.csv, B2: 'Freund' was not understood under 'Rolle'"):
        office.view()


def test_a_lists_row_with_no_name_is_not_passed_over_in_silence(office):
    workbook(office, [row("A")], Dienstleister=[["Name", "Land"], ["Ortelix", "Irland"], [None, "USA"]])
    assert [own.message for own in qedro.register("vvt.xlsx").not_understood] == [
        "The row has no name, and was not used."
    ]


@pytest.mark.parametrize("contract", ["fehlt", "nein", "TBD", "in Verhandlung", "AVV vom 01.01.2031"])
def test_a_row_without_a_contract_does_not_get_that_of_another(office, contract):
    office.keeps(
        row("A", recipients="", Auftragsverarbeiter="Druckix", AVV="ja"),
        row("B", recipients="", Auftragsverarbeiter="Druckix", AVV=contract),
    )
    assert [own.lacks_contract for own in uses().values()] == [False, True]


def test_a_rows_contract_is_only_for_its_processors(office):
    office.keeps(row("A", recipients="Finanzamt; Ortelix (AV)", AVV="ja"), row("B"))
    assert {own.contract for own in uses().values()} == {None}
    office.decide(*office.inbox("recipient"), accept=True)
    assert {key: own.contract for key, own in uses().items()} == {
        ("Finanzamt", "A"): None,
        ("Ortelix", "A"): "ja",
        ("Ortelix", "B"): "ja",
    }


@pytest.mark.parametrize("both", ["Finanzamt; Ortelix", "Ortelix GmbH, Talvio Inc."])
def test_a_cell_is_not_given_to_one_of_several_recipients(office, both):
    office.keeps(row("A", recipients=both, **{"Rolle des Empfängers": "Dritter"}))
    assert {own.role for own in uses().values()} == {None}
    assert "names several" in qedro.register("vvt.csv").not_understood[0].message


def test_one_companys_contract_is_not_anothers(office):
    office.uses("vvt.csv", TWO).keeps(
        row("A", recipients="", Auftragsverarbeiter="Druckix", AVV="ja", Gesellschaft="Alpha GmbH"),
        row("B", recipients="", Auftragsverarbeiter="Druckix", AVV="", Gesellschaft="Beta SAS"),
    )
    assert [own.lacks_contract for own in uses().values()] == [False, True]
    office.uses("vvt.csv", TWO + "recipients: {Druckix: {contract: signed, controller: b}}")
    assert [own.lacks_contract for own in uses().values()] == [False, False]


def test_statements_that_differ_are_quoted_and_pass_no_gate(office):
    office.uses("vvt.csv", "recipients: {Druckix: {contract: expired}}")
    office.keeps(row("A", recipients="", Auftragsverarbeiter="Druckix", AVV="ja"))
    (item,) = office.entry("A").open_items
    assert (item.code, item.aspects, closes("processor-without-contract")) == (
        "details-differ",
        ("Druckix", "expired", "ja"),
        ["A"],
    )


def test_only_the_same_name_is_the_same_recipient(office):
    office.uses("vvt.csv", "recipients: {Macrosoft: {role: third party, country: IE}}")
    office.keeps(row("A", recipients="MACRO-SOFT (Dritter); Macrosoft (USA); Macrosoft Inc."))
    assert [own.country for own in uses().values()] == ["IE", None, None]


def test_a_name_that_two_share_stands_for_neither(office):
    office.keeps(row("A", recipients="Die Bank"))
    office.uses(
        "vvt.csv", "recipients: {X: {other_names: Die Bank, role: internal}, Y: {other_names: die Bank}}"
    )
    assert (uses()["Die Bank", "A"].role, [item.code for item in office.view().open_items]) == (
        None,
        ["details-differ"],
    )


def test_a_country_and_a_safeguard_give_each_entry_its_transfer(office):
    office.keeps(row("A", transfers="Japan (Angemessenheitsbeschluss)"), row("B")).approve()
    office.uses("vvt.csv", "recipients: {Ortelix: {country: USA, safeguard: SCC}}")
    assert office.entry("A").transfers.values[1:] == ("USA, Ortelix: SCC",)
    assert (office.items("A"), office.items("B")) == ([], ["recipient-without-transfer"])
    assert (office.entry("B").transfers.says_none, office.approvals()) == (
        True,
        {"A": "changed", "B": "approved"},
    )


def test_a_systems_place_is_checked(office):
    office.keeps(row("A", Software="Lohnwerk"), row("B", Software="Wolke"), row("C", Software="Wolke; Kasse"))
    office.uses(
        "vvt.csv", "systems: {Lohnwerk: {place: USA}, Wolke: {place: Cloud}, Kasse: {place: Deutschland}}"
    )
    assert [office.items(name) for name in "ABC"] == [["residency-outside-eea"], [], []]
    assert [item.code for item in office.view().open_items] == ["residency-unplaced"]


def test_a_guess_enters_nothing_until_it_is_accepted(office):
    office.keeps(row("A"), row("B", recipients="Extern: Ortelix GmbH als Auftragsverarbeiter")).approve()
    assert ({own.role for own in uses().values()}, closes("processor-without-contract")) == (
        {None},
        ["record"],
    )
    (proposal,) = office.inbox("recipient")
    assert proposal.proposed == ("recipient: Ortelix GmbH", "recipient_role: processor")
    done = office.decide(proposal, accept=True)
    assert (list(uses()), closes("processor-without-contract")) == (
        [("Ortelix GmbH", "A"), ("Ortelix GmbH", "B")],
        ["A", "B"],
    )
    office.decide(recipient="ortelix (av)", values={"AVV vom": "1.3.2025"})
    assert (closes("processor-without-contract"), set(office.approvals().values())) == ([], {"approved"})
    office.decide(withdraw=done.ids)
    assert {own.role for own in uses().values()} == {None}


@pytest.mark.parametrize(
    "text",
    [
        "Ortelix (kein Auftragsverarbeiter)",
        "Intern:\nPersonal\nExtern:\nOrtelix",
        "interne Revision der Bank",
        "Dritte",
        "Finanzamt, Ortelix Inc. (AV)",
    ],
)
def test_no_role_is_proposed_for(office, text):
    assert office.keeps(row("A", recipients=text)).inbox("recipient") == []


def test_companies_of_two_legal_forms_are_not_proposed_as_one(office):
    assert office.keeps(row("A", recipients="Ortelix GmbH; Ortelix Inc.")).inbox("recipient") == []


def test_after_a_rejected_join_each_role_is_still_asked_for(office):
    office.keeps(row("A", recipients="Ortelix (AV); Ortelix AG"))
    office.decide(*office.inbox("recipient"), reject=True)
    (proposal,) = office.inbox("recipient")
    office.decide(proposal, text="Dritter")
    assert ([own.role for own in uses().values()], office.inbox("recipient")) == (["third party", None], [])


def test_many_systems_and_internal_recipients_are_one_proposal_each(office):
    office.keeps(
        *(
            row(f"R{number}", recipients=f"Intern: Amt {number}", Software=f"Werk {number}")
            for number in range(30)
        )
    )
    proposals = office.inbox("recipient", "system")
    assert [(own.kind, len(own.current)) for own in proposals] == [("recipient", 30), ("system", 30)]
    office.decide(*proposals, accept=True)
    assert ({own.role for own in uses().values()}, office.inbox("recipient", "system")) == ({"internal"}, [])


def test_a_decided_contract_returns_when_a_row_says_something_new(office):
    office.keeps(row("A", recipients="", Auftragsverarbeiter="Druckix", AVV="fehlt"))
    office.decide(recipient="Druckix", values={"contract": "unterzeichnet"})
    assert closes("processor-without-contract") == []
    office.keeps(row("A", recipients="", Auftragsverarbeiter="Druckix", AVV="gekündigt"))
    assert (closes("processor-without-contract"), [own.kind for own in office.inbox()]) == (
        ["A"],
        ["decision"],
    )


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("Ortelx", {"role": "processor"}, "no recipient 'Ortelx'. The nearest are: Ortelix"),
        ("Ortelix", {"role": "friend"}, "role must be one of"),
        ("Ortelix", {"colour": "red"}, "no detail 'colour'"),
        ("Ortelix", {"other_names": "Druckix"}, "kept by itself"),
    ],
)
def test_a_decision_that_makes_no_sense_is_refused(office, name, values, message):
    office.keeps(row("A")).uses("vvt.csv", "recipients: {Druckix: {role: processor}}")
    with pytest.raises(qedro.UsageError, match=message):
        office.decide(recipient=name, values=values)
    assert list(office.reviews.iterdir()) == []


def sends_to(*hosts):
    return event(
        "a", pair=("A", "legitimate-interest"), writes=[{"namespace": host, "name": "out"} for host in hosts]
    )


def test_each_host_needs_a_recipient_of_its_own(office):
    office.keeps(row("A")).has_jobs(sends_to("sftp://sftp.ortelix.example:22", "https://ads.example"))
    ads, ortelix = sorted(office.inbox("destination"), key=lambda own: own.subject)
    assert (ads.proposed, ortelix.proposed) == ((), ("Ortelix (AV)",))
    office.decide(ortelix, accept=True)
    assert office.items("A") == ["recipient-not-named"]
    with pytest.raises(qedro.UsageError, match="name it with --text"):
        office.decide(ads, accept=True)
    office.decide(ads, text="Werbenetz AG")
    assert (office.items("A"), office.entry("A").recipients.values) == ([], ("Ortelix (AV)", "Werbenetz AG"))


def test_a_server_of_our_own_needs_no_entry_to_name_it(office):
    office.uses("vvt.csv", "recipients: {Our IT: {role: internal, hosts: '*.own.example'}}\n")
    office.keeps(row("A")).has_jobs(sends_to("sftp://files.own.example", "sftp://own.example.evil.example"))
    assert [own.subject for own in office.inbox("destination")] == ["sftp://own.example.evil.example"]


def test_another_entity_that_reads_personal_data_is_a_recipient(office):
    office.uses("vvt.csv", TWO + "jobs: {theirs: {controller: b}}\n").keeps(row("A", recipients="keine"))
    rates = data("rates", subject_type="none")
    ours = event("ours", pair=("A", "legitimate-interest"), writes=["people", rates])
    office.has_jobs(ours, event("theirs", reads=[rates]))
    assert office.inbox("destination") == []
    office.has_jobs(ours, event("theirs", reads=["people"]))
    office.decide(*office.inbox("destination"), accept=True)
    assert (office.entry("a/A").recipients.values, office.items("a/A")) == (("Beta SAS",), [])


def test_a_baseline_lets_old_unknowns_pass_and_stops_a_new_one(office):
    qedro.write(office.keeps(row("A")).view(), "base.json")
    codes = ["processor-without-contract", "recipient-without-transfer", "dpia-indicated"]
    assert (len(closes(codes)), closes(codes, baseline="base.json")) == (3, [])
    office.keeps(row("A", recipients="Ortelix (AV); Talvio"))
    assert len(closes(codes, baseline="base.json")) == 2


def test_an_entry_with_no_stated_recipients_closes_the_gate_on_contracts(office):
    office.keeps(row("A", recipients="keine"))
    assert closes("processor-without-contract") == []
    office.keeps(row("A", recipients=""))
    assert closes("processor-without-contract") == ["record"]


def test_general_measures_cover_only_their_own_controllers_entries(office):
    office.uses("vvt.csv", TWO).keeps(
        *(row(name, security="", Gesellschaft=name) for name in ("a", "b", "Fremd AG"))
    )
    with pytest.raises(qedro.UsageError, match="say whose they are"):
        office.decide(general_measures="Konzept v4")
    office.decide(general_measures="Konzept v4", controller="a")
    assert {entry.title: "security_measures" in entry.not_stated for entry in office.view().purposes} == {
        "a": False,
        "b": True,
        "Fremd AG": True,
    }
    copies = [as_text(qedro.ropa(view="authority", controller=entity)) for entity in "ab"]
    assert [own.count("Konzept v4") for own in copies] == [1, 0]


def test_a_new_version_of_the_general_measures_is_approved_once(office):
    office.keeps(row("A", security=""), row("B")).decide(general_measures="Konzept v4")
    first = qedro.ropa(view="authority", **ON).fingerprint
    office.approve()
    office.decide(general_measures="Konzept v5")
    assert (set(office.approvals().values()), closes("approval-changed")) == ({"approved"}, ["controller"])
    assert qedro.ropa(view="authority", **ON).fingerprint != first
    office.decide(*office.inbox("change"), accept=True)
    assert (closes("approval-changed"), office.view("2027-05-26").general_measures[0].approval.state) == (
        [],
        "overdue",
    )


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("keine", ["no-security-measures"]),
        ("TBD", ["no-security-measures"]),
        ("Konzept geplant", ["to-check"]),
    ],
)
def test_general_measures_that_say_nothing_reassure_nobody(office, text, items):
    office.keeps(row("A", security=""))
    Path("qedro.yaml").write_text(
        f"register: vvt.csv\ncontroller: {{name: X, contact: a@x.example, security_measures: {text}}}"
    )
    assert [item.code for item in office.view().open_items] + office.items("A") == items


def test_that_approved_general_measures_are_gone_is_a_change(office):
    office.keeps(row("A"))
    done = office.decide(general_measures="Konzept v4")
    office.approve()
    office.decide(withdraw=done.ids)
    assert closes("approval-changed") == ["controller"]
    office.decide(*office.inbox("change"), accept=True)
    assert (closes("approval-changed"), office.view().general_measures) == ([], ())


def test_a_listed_name_inside_a_longer_text_is_asked_about_also_after_an_approval(office):
    office.uses("vvt.csv", "systems: {Wolke: {place: USA}, SAP: {place: Deutschland}}")
    office.keeps(row("A", Software="Wolke, SAP"), row("B", Software="SAP (Modul HR)")).approve()
    assert (office.items("A"), office.items("B"), closes("residency-outside-eea")) == (
        ["to-check"],
        [],
        ["record"],
    )
    office.decide(system="Wolke", values={"other_names": "Wolke, SAP"})
    assert office.items("A") == ["residency-outside-eea"]


def test_the_provider_of_a_system_is_a_recipient_or_is_not_checked(office):
    systems = "systems: {Wolke: {provider: Nimbus}}\n"
    office.uses("vvt.csv", systems).keeps(row("A", Software="Wolke", recipients="keine"))
    assert (office.items("A"), closes("processor-without-contract")) == ([], ["record"])
    office.uses("vvt.csv", systems + "recipients: {Nimbus: {role: processor, country: IE, contract: signed}}")
    assert office.items("A") == ["recipient-not-named"]
    office.decide(*office.inbox("destination"), accept=True)
    assert (office.entry("A").recipients.values, closes("processor-without-contract")) == (("Nimbus",), [])


@pytest.mark.parametrize(
    ("heading", "cell", "code"),
    [
        ("Rolle", "Dritter", "processor-without-contract"),
        ("Status", "gekündigt", "processor-without-contract"),
        ("Vertragsende", "31.12.2024", "processor-without-contract"),
        ("Serverstandort", "USA", "recipient-without-transfer"),
        ("Bemerkung", "AVV gekündigt zum 30.04.2026", "processor-without-contract"),
        ("Bemerkung", "Support aus Indien", "recipient-without-transfer"),
        ("Bemerkung", "Daten werden nach 30 Tagen gelöscht", None),
        ("Vertragsende", "31.12.2030", None),
        ("Serverstandort", "Frankfurt", None),
    ],
)
def test_what_speaks_against_a_lists_details_passes_no_gate(office, heading, cell, code):
    listed = [["Firma", "Land", "AVV", heading], ["Ortelix", "Deutschland", "ja", cell]]
    workbook(office, [row("A")], Auftragsverarbeiter=listed)
    closed = [own for own in ("processor-without-contract", "recipient-without-transfer") if closes(own)]
    assert (closed, office.items("A")) == (([code], ["details-differ"]) if code else ([], []))


def test_a_record_that_is_empty_or_not_read_whole_passes_no_such_gate(office):
    office.keeps()
    assert closes("dpia-indicated") == ["record"]
    office.keeps(row("A", recipients="keine")).has_jobs(event(pair=("A", "legitimate-interest")))
    assert closes("recipient-not-named") == []
    Path("events.ndjson").write_text(Path("events.ndjson").read_text() + '{"eventTime\n')
    assert closes("recipient-not-named") == ["record"]


def test_a_transfer_to_another_recipient_does_not_cover_a_system(office):
    listed = "recipients: {Ortelix: {country: USA, safeguard: SCC}}\n"
    listed += "systems: {Chat: {place: USA}, Wolke: {place: USA, provider: Ortelix}}"
    office.uses("vvt.csv", listed).keeps(
        *(
            row(name, Software=name, transfers="Japan (Angemessenheitsbeschluss)")
            for name in ("Chat", "Wolke")
        )
    )
    assert (office.items("Chat"), office.items("Wolke")) == (["residency-outside-eea"], [])


def test_the_copy_does_not_let_no_transfers_stand_alone_beside_a_system_abroad(office):
    office.uses("vvt.csv", "systems: {Wolke: {place: USA}}").keeps(row("A", Software="Wolke"))
    assert qedro.ropa(view="authority").copy().purposes[0].remarks == {"transfers": ("not-stated",)}


def test_each_entitys_contract_is_compared_by_itself(office):
    def lists(first, second):
        Path("list.csv").write_text(
            f"Name;Rolle;Gesellschaft;AVV\nOrtelix;AV;a;{first}\nOrtelix;AV;b;{second}\n"
            "Niemandes KG;AV;a;ja\nNiemandes KG;AV;b;fehlt\n"
        )

    def changes(entity):
        found = qedro.ropa(view="status", previous="seal.zip", controller=entity).changes.of_substance
        return [own.activity for own in found]

    lists("ja", "fehlt noch ein Anhang")
    office.uses("vvt.csv", TWO + "recipients: list.csv").keeps(row("A"), row("B", Gesellschaft="b"))
    assert closes("processor-without-contract") == ["b/B", "Niemandes KG"]
    qedro.seal(out="seal.zip")
    assert [changes(entity) for entity in (None, "a", "b")] == [[], [], []]
    lists("fehlt noch ein Anhang", "ja")
    assert changes(None) == ["Ortelix (Alpha GmbH)", "Ortelix (Beta SAS)"]
    assert changes("b") == ["Ortelix"]


def test_that_an_entry_begins_or_ceases_to_name_a_listed_recipient_is_one_difference(office):
    office.uses("vvt.csv", TWO + "recipients: {Druckix: {role: processor, contract: signed}}")
    without, named = (office.keeps(row("A", recipients=own)).view() for own in ("keine", "Druckix"))
    for pair in ((without, named), (named, without)):
        assert [own.field for own in qedro.diff(*pair).findings] == ["recipients"]

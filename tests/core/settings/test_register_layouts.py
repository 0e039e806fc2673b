"""Registers as people lay them out, in each kind of file."""

import subprocess
from datetime import date

import openpyxl
import pytest
from openpyxl.styles import Font

import qedro_core as qedro
from qedro_core.reports.account import without_account
from tests.support.command import shell
from tests.support.lineage import as_json, as_text
from tests.support.machine import program

GERMAN = [
    ["Verzeichnis der Muster GmbH"],
    [],
    ["Nr.", "Benennung", "Zweck", "Empfänger", None, "Drittland", "Garantien", "Eingeführt am", "Freigabe"],
    [None, None, None, "intern", "extern"],
    ["Personal"],
    [1, "Lohn", "Gehälter zahlen", "Buchhaltung", "Finanzamt; Bank", "Nein", None, date(2020, 2, 1), "ja"],
    [None, None, None, None, "Krankenkasse"],
    [2, "Newsletter", "Werbung", None, "Versender", "USA", "SCC", "bald", None],
    [3],
]
FICHE = [
    ["Modèle de fiche de registre", None, None, "ref-001"],
    ["Description du traitement"],
    ["Nom du traitement", "Paie", None, "► Aide"],
    ["Mise à jour du traitement", "03/05/2019"],
    ["Finalité principale", "Verser les salaires"],
    ["Catégories de données personnelles concernées", "Description", "Durée de conservation"],
    ["Identité", "noms, adresses", "5 ans"],
    ["Données de connexion"],
    ["Données sensibles", "Description", "Durée de conservation"],
    ["Données concernant la santé", "arrêts de travail"],
    ["Destinataires", "Type de destinataire", "Précisions"],
    ["Destinataire 1", "Sous-traitants", "la banque"],
    ["Destinataire 2", "Sélectionnez un élément dans cette liste déroulante"],
    ["Transferts hors UE", "Destinataire", "Pays", "Type de Garanties"],
    ["Organisme destinataire 1", "Banque", "Inde", "Pays adéquat"],
]


def save(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def entries(path, **options):
    return qedro.ropa(register=path, view="purposes", **options).purposes


@pytest.fixture
def german(estate):
    return save(estate.folder / "vvt.xlsx", GERMAN, ["A1:I1", "D3:E3", "A3:A4", "B3:B4", "A5:I5", "B6:B7"])


def test_two_rows_of_headings_a_section_and_a_row_that_goes_on(german):
    pay, newsletter = entries(german)
    assert pay.recipients.values == ("Buchhaltung", "Finanzamt", "Bank", "Krankenkasse")
    assert (pay.reference, pay.introduced, pay.transfers.says_none) == ("1", date(2020, 2, 1), True)
    assert (newsletter.transfers.values, newsletter.further) == (("USA: SCC",), {"Eingeführt am": "bald"})


def test_xls_ods_and_csv_give_the_same_record(german, estate):
    def read(path):
        return without_account(as_json(qedro.ropa(register=path, view="purposes")))["purposes"]

    for kind in ("xls", "ods", "csv"):
        profile = f"-env:UserInstallation={(estate.folder / 'profile').as_uri()}"
        subprocess.run([program("soffice"), profile, "--convert-to", kind, german], check=True, timeout=120)
        assert read(german.with_suffix(f".{kind}")) == read(german), kind


def test_the_command_shows_what_was_not_understood_and_how_to_mend_it(german, estate):
    reading = qedro.register(german)
    assert [(found.cell, "bald" in found.message) for found in reading.not_understood] == [
        ("A1", False),
        ("A5", False),
        ("H8", True),
    ]
    assert "Freigabe" in as_text(reading)
    estate.write("qedro.yaml", "\n".join(reading.config).replace("further", "dpia"))
    assert entries(())[0].dpia.values == ("ja",)


def test_stacked_fiches(estate):
    second = [[cell and cell.replace("Paie", "Retraite") for cell in row] for row in FICHE]
    blank = [row[:1] for row in FICHE[:5]]
    first, other = entries(save(estate.folder / "registre.xlsx", [*FICHE, *second, *blank]))
    assert (first.title, other.title, first.last_changed) == ("Paie", "Retraite", date(2019, 5, 3))
    assert first.transfers.values == ("Inde, Banque: Pays adéquat",)
    assert first.recipients.values == ("Sous-traitants (la banque)",)
    assert [kept.period for kept in first.retention] == [None, "5 years"]
    assert {"no-art9-condition", "no-retention", "transfer-without-safeguard"} <= {
        item.code for item in first.open_items
    }


def test_a_register_that_names_only_purposes(estate):
    text = (
        "Business function,Purpose of processing,Categories of individuals,Link to contract with processor\n"
        "HR,Payroll,Employees,x\nHR,Payroll,Contractors,\n"
    )
    found = entries(estate.write("ico.csv", text))
    assert [(entry.title, entry.owner, len(entry.further)) for entry in found] == [
        ("Payroll", "HR", 1),
        ("Payroll", "HR", 0),
    ]


def test_a_blank_cell_is_not_stated_and_never_none(estate):
    (entry,) = entries(estate.write("r.csv", "Name;Purpose;Recipients;Transfers;Security\nPayroll;Pay;;;\n"))
    assert entry.recipients.values + entry.transfers.values + entry.security_measures.values == ()


@pytest.mark.parametrize("first", ["CCTV;Security;Individuals;Images;Processors", "CCTV;N/A;N/A;N/A;N/A"])
def test_an_activity_whose_values_look_like_headings_is_read(estate, first):
    text = f"Name;Purpose;Data subjects;Data categories;Recipients\n{first}\nPayroll;Pay;Staff;Pay;Bank\n"
    assert [entry.title for entry in entries(estate.write("r.csv", text))] == ["CCTV", "Payroll"]


def test_empty_rows_between_two_rows_of_headings_change_nothing(estate):
    text = (
        "Purposes,Data subjects,Recipients\n\ndpv:Purpose,dpv:DataSubject,dpv:Recipient\n\nPay,Staff,Bank\n"
    )
    assert [entry.title for entry in entries(estate.write("r.csv", text))] == ["Pay"]


def test_headings_about_an_item_do_not_fill_it(estate):
    text = "Name;Zweck;Betroffenenrechte;Betroffene informiert?;Betroffene Systeme;Löschkonzept\n"
    text += "A;B;Mail;Ja;SAP;ja\n"
    (entry,) = entries(estate.write("r.csv", text))
    assert (entry.classification, len(entry.further)) == ((), 4)


def test_a_mapped_column_beats_a_usual_heading(estate):
    estate.write("r.csv", "Name;Wozu;Was\nEmpfang;Hausrecht;Video\n")
    estate.write("qedro.yaml", "register: {path: r.csv, columns: {Was: title, Wozu: purpose}}")
    (entry,) = entries(())
    assert (entry.title, entry.further) == ("Video", {"Name": "Empfang"})


def test_a_safeguard_holds_for_the_country_that_it_names_and_a_contradiction_is_shown(estate):
    text = 'Name;Drittland;Garantien;Empfänger im Drittland\nA;"USA; Indien";SCC für USA;\nB;Nein;;Workday\n'
    path = estate.write("r.csv", text)
    assert entries(path)[0].transfers.values == ("USA: SCC für USA", "Indien")
    asked = [item.aspects for item in entries(path)[1].open_items if item.code == "to-check"]
    assert asked == [("Nein, Workday",)]


@pytest.mark.parametrize(
    "text", ["21.02.2020", "21/02/2020", "02/21/2020", "21. Februar 2020", "43882", "01/02/2020"]
)
def test_a_date_is_read_or_else_its_cell_is_named(estate, text):
    (entry,) = entries(estate.write("r.csv", f"Name,Introduced\nPay,{text}\n"))
    named = [item.message for item in entry.open_items if "B2 is unclear" in item.message]
    assert (entry.introduced, len(named)) == ((None, 1) if text == "01/02/2020" else (date(2020, 2, 21), 0))


@pytest.mark.parametrize(
    ("heading", "field"),
    [
        ("kategorien_daten", "data_category"),
        ("Basis_Legal", "legal_basis"),
        ("measures security", "security_measures"),
        ("Frist Löschung", None),
        ("Anzahl Empfänger", None),
        ("Bemerkung zur Löschfrist", None),
    ],
)
def test_the_words_of_a_heading_may_stand_in_any_order(estate, heading, field):
    assert qedro.register(estate.write("r.csv", f"Name;Zweck;{heading}\nA;B;C\n")).columns[2].field == field


@pytest.mark.parametrize(
    ("heading", "text", "ended", "asked"),
    [
        ("Status", "aktiv", False, False),
        ("Status", "abgeschlossen", False, False),
        ("Status", "Beendet", True, True),
        ("Status", "beendet am 31.03.2025", True, False),
        ("Status", "beendet zum 31.03.2099", False, False),
        ("Status", "nicht beendet", False, True),
        ("Status", "archiviert", False, True),
        ("Aktiv", "nein", True, True),
        ("Aktiv", "ja", False, False),
    ],
)
def test_only_a_status_that_is_understood_ends_an_entry(estate, heading, text, ended, asked):
    view = qedro.ropa(register=estate.write("r.csv", f"Name;Zweck;{heading}\nA;B;{text}\n"), view="purposes")
    (entry,) = view.ended if ended else view.purposes
    assert ("may-have-ended" in [item.code for item in entry.open_items]) == asked


def test_rows_of_one_name_stay_apart_if_they_differ_in_more_than_their_data(estate):
    text = "Name;Zweck;Datenkategorien\nA;B;Name\nA;C;Adresse\nD;E;Name\nA;B;Foto\n"
    assert len(entries(estate.write("r.csv", text))) == 4


def test_a_missing_column_is_said_once_and_first(estate):
    text = "Name;Zweck;Betroffene;Daten;Empfänger;Drittland;TOM;Wann wird gelöscht\n"
    text += "A;B;Kunden;Name;Bank;keine;TLS;bald\nC;D;Kunden;Name;Bank;keine;TLS;nie\n"
    path = estate.write("r.csv", text)
    view = qedro.ropa(register=path, view="purposes")
    first = view.open_items[0]
    assert (first.code, first.aspects, "'Wann wird gelöscht: retention'" in first.message) == (
        "no-retention",
        ("A", "C"),
        True,
    )
    assert [([item.code for item in entry.open_items], entry.not_stated) for entry in view.purposes] == [
        (["no-legal-basis"], ("legal_basis", "retention"))
    ] * 2
    assert (view.scope.entries_stated, view.scope.items[5].filled) == (0, 0)
    assert view.document().verdict.beside.startswith("r.csv has no column for: retention.")
    (workbook,) = qedro.ask(register=path, out="asked")
    asked = [row[1].value for row in openpyxl.load_workbook(workbook)["Questions"].iter_rows()]
    assert asked.count("When is the data deleted?") == 2
    done = shell(
        "qedro init --register r.csv && qedro ropa --view purposes --fail-on no-retention", estate.folder
    )
    assert (done.returncode, "warning: r.csv has no column for: retention." in done.stdout) == (3, True)
    estate.write("qedro.yaml", "register: {path: r.csv, columns: {Wann wird gelöscht: further}}")
    assert "no-retention" in [item.code for item in entries(())[0].open_items]


ITEMS = ["Name", "Purpose", "Legal basis", "Data categories", "Recipients", "Retention"]
PAYROLL = ["Payroll", "Paying", "contract", "contact", "the bank", "6 years"]


def ids(path):
    view = qedro.ropa(register=path, view="purposes")
    return [entry.id for entry in view.purposes], [entry.id for entry in view.ended]


def test_the_status_of_a_contract_or_of_one_category_ends_no_activity(estate):
    grouped = [[*ITEMS, "Contract", None], [*[None] * 6, "Provider", "Status"], [*PAYROLL, "Hostly", "ended"]]
    continued = [[*ITEMS, "Status"], PAYROLL, [None, None, None, "photo", None, None, "ended"]]
    for rows in (grouped, continued):
        (entry,) = entries(save(estate.folder / "r.xlsx", rows))
        assert "may-have-ended" in [item.code for item in entry.open_items]


def test_an_activity_goes_on_if_only_its_first_category_is_struck_out(estate):
    book = openpyxl.load_workbook(save(estate.folder / "r.xlsx", [ITEMS, PAYROLL, [None] * 3 + ["photo"]]))
    for cell in book.active[2]:
        cell.font = Font(strike=True)
    book.save("r.xlsx")
    (entry,) = entries("r.xlsx")
    assert (entry.id, [label.value for label in entry.classification]) == ("Payroll", ["photo"])


def test_a_form_that_is_struck_out_with_its_labels_has_ended(estate):
    second = [[cell and cell.replace("Paie", "Télex") for cell in row] for row in FICHE]
    book = openpyxl.load_workbook(save(estate.folder / "r.xlsx", [*FICHE, *second]))
    for cell in (cell for row in book.active.iter_rows(min_row=len(FICHE) + 1) for cell in row):
        cell.font = Font(strike=True)
    book.save("r.xlsx")
    assert ids("r.xlsx") == (["Paie"], ["Télex"])


@pytest.mark.parametrize(
    ("last", "is_activity"),
    [
        (["Fleet"], True),
        (["Source code review"], True),
        (["Total Rewards"], True),
        (["Last reviewed", "2026-05-03"], False),
        (["Next review", "March 2027"], False),
        (["Nombre de traitements", 2], False),
        (["* only in Germany"], False),
        ([None, None, None, None, "Checked by the board"], False),
    ],
    ids=str,
)
def test_a_short_row_under_the_table(estate, last, is_activity):
    path = save(estate.folder / "r.xlsx", [ITEMS, PAYROLL, ["Zoo", *PAYROLL[1:]], [], last])
    assert (len(entries(path)), entries(path)[-1].recipients.values) == (2 + is_activity, ("the bank",))


def test_sheets_of_something_else_beside_thin_and_processors_ones(estate):
    book = openpyxl.load_workbook(save(estate.folder / "r.xlsx", [ITEMS, PAYROLL]))
    sheets = {
        "Marketing": [["Processing activity", "Purpose"], ["Newsletter", "News"]],
        "Processors": [
            ["Name", "Purpose", "Controller", "Data categories", "Transfers"],
            ["Hostly", "a", "b", "c", "d"],
        ],
        "As processor": [
            ["Service", "Controller", "Categories of processing", "Transfers"],
            ["Hosting", "B Ltd", "Storing", "none"],
        ],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("r.xlsx")
    roles = {entry.id: entry.role for entry in entries("r.xlsx")}
    assert roles == {"Hosting": "processor", "Newsletter": "controller", "Payroll": "controller"}


def test_a_second_table_has_its_own_headings(estate):
    second = [
        ["Name", "On behalf of", "Transfers", "Security measures"],
        ["Hosting", "B Ltd", "none", "locks"],
    ]
    hosting, _ = entries(save(estate.folder / "r.xlsx", [ITEMS, PAYROLL, [], *second]))
    assert (hosting.role, hosting.on_behalf_of.values, hosting.purpose) == ("processor", ("B Ltd",), None)


@pytest.mark.parametrize(
    "other",
    [
        [
            ["Processors"],
            ["Name", "Purpose", "Country", "Contract signed"],
            ["Hostly", "Hosting", "US", "yes"],
        ],
        [["Version", "Date", "Author"], ["1.0", "2025-01-01", "Legal"], ["1.1", "2026-01-01", "Legal"]],
    ],
)
def test_a_table_of_something_else_between_the_activities_is_left_out_and_counted(estate, other):
    rows = [
        ["No.", *ITEMS],
        [1, *PAYROLL],
        [],
        *other,
        [],
        [2, "Email", "Contact", "Contract"],
        [3, "Zoo", "Visits"],
    ]
    path = save(estate.folder / "r.xlsx", rows)
    assert ids(path) == (["Email", "Payroll", "Zoo"], [])
    view = qedro.ropa(register=path, view="purposes")
    (asked,) = (item for item in view.open_items if item.code == "to-check")
    assert (view.scope.registers[0].rows_left_out, asked.aspects) == (3, tuple(row[0] for row in other))


def test_a_list_above_the_forms_is_read_and_may_put_a_form_in_doubt(estate):
    rows = [
        ["Nom", "Finalité", "Destinataires"],
        ["Paie", "Payer", "Banque"],
        ["Badges", "Accès", "Accueil"],
        [],
    ]
    book = openpyxl.load_workbook(save(estate.folder / "r.xlsx", [*rows, *FICHE]))
    for cell in book.active[2]:
        cell.font = Font(strike=True)
    book.save("r.xlsx")
    badges, paie = entries("r.xlsx")
    assert (badges.id, "Banque" in paie.recipients.values) == ("Badges", False)
    assert "may-have-ended" in [item.code for item in paie.open_items]


def test_a_second_purpose_or_basis_under_a_group_belongs_to_that_group(estate):
    rows = [
        ["Name", "Zweck", "Rechtsgrundlage", "Empfänger", None, "Drittlandtransfer", None],
        [None, None, None, "Name", "Zweck", "Land", "Rechtsgrundlage"],
        ["Lohn", "Zahlen", "Vertrag", "Bank", "Überweisen", "USA", "SCC"],
    ]
    (entry,) = entries(save(estate.folder / "r.xlsx", rows))
    assert (entry.purpose, entry.transfers.values) == ("Zahlen", ("USA: SCC",))

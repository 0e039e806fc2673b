"""Writes the company's register and its survey, and plays its last round of questions and approvals."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import openpyxl
from openpyxl.styles import Alignment, Font

import qedro_core

HERE = Path(__file__).parent
ROUND = "2026-07-27"
FINANZ, INKASSO = "ACME Finanz GmbH", "ACME Inkasso GmbH"
USUAL = "Verschlüsselung; Zugriff nach Rolle"
HEADINGS = {
    "id": "ID",
    "title": "Bezeichnung der Verarbeitung",
    "entity": "Gesellschaft",
    "owner": "Fachabteilung",
    "purpose": "Zweck",
    "processing": "Kategorien von Verarbeitungen",
    "includes": "Pipeline-Zwecke",
    "basis": "Rechtsgrundlage",
    "interest": "Berechtigtes Interesse",
    "art9": "Ausnahme nach Art. 9",
    "subjects": "Betroffene Personen",
    "data": "Datenkategorien",
    "recipients": "Empfänger",
    "transfers": "Drittlandübermittlung",
    "retention": "Löschfrist",
    "security": "Technische und organisatorische Maßnahmen",
    "role": "Rolle",
    "client": "Im Auftrag von",
}
USUAL_CELLS = {"entity": FINANZ, "recipients": "keine", "transfers": "keine", "security": USUAL}
ROWS = [
    {
        "id": "kunden",
        "title": "Kundenverwaltung",
        "owner": "Vertrieb",
        "purpose": "Namen und Kontaktdaten der Kunden aktuell halten",
        "includes": "customer-administration",
        "basis": "Art. 6 Abs. 1 lit. b DSGVO",
    },
    {
        "id": "newsletter",
        "title": "Newsletter",
        "owner": "Vertrieb",
        "purpose": "Den monatlichen Newsletter versenden",
        "basis": "Art. 6 Abs. 1 lit. a DSGVO",
        "recipients": "Versanddienstleister",
        "transfers": "USA (Standardvertragsklauseln)",
    },
    {
        "id": "kampagnen",
        "title": "Kampagnenauswertung",
        "owner": "Vertrieb",
        "purpose": "Messen, welche Newsletter gelesen werden",
        "includes": "campaign-analysis",
        "basis": "Art. 6 Abs. 1 lit. f DSGVO",
        "interest": "Das Werbebudget für Themen ausgeben, die Kunden lesen",
    },
    {
        "id": "rechnungen",
        "title": "Rechnungsstellung",
        "owner": "Buchhaltung",
        "purpose": "Rechnungen stellen und Zahlungen zuordnen",
        "includes": "invoicing",
        "basis": "Art. 6 Abs. 1 lit. b DSGVO",
        "recipients": None,
    },
    {
        "id": "mahnwesen",
        "title": "Mahnwesen",
        "entity": INKASSO,
        "owner": "Forderungsmanagement",
        "purpose": "An überfällige Rechnungen erinnern",
        "includes": "dunning",
        "basis": "Art. 6 Abs. 1 lit. f DSGVO",
        "interest": "Fällige Forderungen einziehen",
        "recipients": "Amtsgericht",
    },
    {
        "id": "betrug",
        "title": "Betrugserkennung",
        "owner": "Risiko",
        "purpose": "Kartenumsätze bewerten, damit ein Mensch die auffälligen prüft",
        "includes": "fraud-detection",
        "basis": "Art. 6 Abs. 1 lit. c DSGVO",
        "recipients": "Kartenorganisation",
    },
    {
        "id": "partner",
        "title": "Umsatzprüfung für eine Partnerbank",
        "owner": "Risiko",
        "purpose": "Kartenumsätze der Partnerbank nach deren Weisung prüfen",
        "includes": "partner-screening",
        "recipients": None,
        "processing": "Abgleich mit Betrugsmustern",
        "role": "Auftragsverarbeiter",
        "client": "Beispielbank AG, datenschutz@beispielbank.example",
    },
    {
        "id": "loeschung",
        "title": "Löschanträge",
        "owner": "Datenschutz",
        "purpose": "Daten von Kunden löschen, die es verlangen",
        "includes": "erasure-requests",
        "basis": "Art. 6 Abs. 1 lit. c DSGVO",
        "art9": "Art. 9 Abs. 2 lit. f DSGVO",
    },
    *(
        {
            "id": "lohn",
            "title": "Lohn- und Gehaltsabrechnung",
            "entity": entity,
            "owner": "Personal",
            "purpose": "Gehälter berechnen und auszahlen",
            "basis": "Art. 6 Abs. 1 lit. c DSGVO",
            "subjects": "Beschäftigte",
            "data": "Stammdaten; Bankverbindung; Gehalt",
            "recipients": "Finanzamt; Sozialversicherung",
            "retention": "10 Jahre",
        }
        for entity in (FINANZ, INKASSO)
    ),
    {
        "id": "bewerbungen",
        "title": "Bewerbungen",
        "owner": "Personal",
        "purpose": "Offene Stellen besetzen",
        "basis": "Art. 6 Abs. 1 lit. b DSGVO",
        "subjects": "Bewerber",
        "data": "Kontaktdaten; Lebenslauf; Zeugnisse",
        "retention": "noch zu klären",
    },
]
# By owner: the entry that their question is about, and what they type.
ANSWERS = {
    "Buchhaltung": ("Rechnungsstellung", "Druckdienstleister; Finanzamt"),
    "Personal": ("Bewerbungen", "6 Monate nach der Absage"),
}

TABLES = {
    "crm_raw.contacts": "id first_name last_name email phone",
    "crm_raw.contacts_backup_2024": "id first_name last_name email phone date_of_birth",
    "crm_raw.newsletter_consents": "contact_id given_at",
    "crm_curated.customers": "id first_name last_name email",
    "crm_curated.newsletter_audience": "customer_id email",
    "crm_curated.campaign_results": "customer_id campaign opened_at",
    "fraud_raw.transactions": "id customer_id amount booked_at",
    "fraud_raw.partner_transactions": "id card_id amount booked_at",
    "fraud_curated.transactions": "id customer_id amount booked_at",
    "fraud_curated.transactions_scored": "id customer_id score",
    "fraud_curated.partner_alerts": "card_id score",
    "billing_raw.invoices": "id customer_id amount due_on",
    "billing_raw.payments": "invoice_id amount paid_on",
    "billing_raw.hardship_notes": "customer_id note",
    "billing_staging.invoices": "id customer_id amount due_on",
    "billing_curated.open_items": "invoice_id customer_id amount",
    "billing_curated.hardship_review": "customer_id note outcome",
    "billing_curated.dunning_cases": "customer_id amount level",
    "reference.currencies": "code symbol",
}
READERS = {"dba": list(TABLES), "werbeagentur": ["crm_curated.campaign_results", "crm_curated.customers"]}


def write_survey(path):
    """As `qedro survey` writes it. It shows a copy that no pipeline uses, and an unexplained role."""
    tables = [
        {
            "name": name,
            "schema": name.partition(".")[0],
            "columns": [[column, "text", ""] for column in columns.split()],
        }
        for name, columns in TABLES.items()
    ]
    lists = {
        "tables": tables,
        "roles": [{"name": role} for role in READERS],
        "grants": [{"roles": [role], "tables": names} for role, names in READERS.items()],
    }
    head = {
        "qedro_survey": 1,
        "taken_at": f"{ROUND}T05:00:00Z",
        "namespace": "warehouse",
        "not_seen": [],
        "uses": [],
    }
    members = [f'"{key}": {json.dumps(value)}' for key, value in head.items()]
    members += (f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]" for key, items in lists.items())
    path.write_text("{" + ",\n".join(members) + "}\n", encoding="utf-8")


def write_register(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "VVT"
    sheet.append(["Verzeichnis von Verarbeitungstätigkeiten der ACME-Gruppe"])
    sheet.append(list(HEADINGS.values()))
    for row in ROWS:
        sheet.append([(USUAL_CELLS | row).get(key) for key in HEADINGS])
    for column in sheet.iter_cols(min_row=2):
        sheet.column_dimensions[column[0].column_letter].width = 26
        column[0].font = Font(bold=True)
        for cell in column:
            cell.alignment = Alignment(wrap_text=True, vertical="top")
    book.save(path)


def write_earlier_events(path):
    """The lineage before dunning began to look at hardship notes, which are health data."""
    with path.open("w", encoding="utf-8") as file:
        for event in qedro_core.iter_events(HERE.parent / "lineage-declared"):
            if "dunning_cases" in event["job"]["name"]:
                event["inputs"] = [own for own in event["inputs"] if "hardship" not in own["name"]]
            if "hardship_review" not in event["job"]["name"]:
                print(json.dumps(event), file=file)


def fill_in(path, owner, entry, answer, returned):
    book = openpyxl.load_workbook(path)
    start, questions, confirmations = book.worksheets[0], book["Fragen"], book["Bestätigen"]
    start["B6"], start["B7"] = f"Leitung {owner}", ROUND
    next(row for row in questions.iter_rows() if str(row[0].value).startswith(entry))[2].value = answer
    for row in confirmations.iter_rows(min_row=4):
        row[1].value = "ja"
    book.save(returned / path.name)


def main(folder):
    returned = folder / "rueckmeldungen"
    shutil.rmtree(returned, ignore_errors=True)
    returned.mkdir(parents=True)
    write_register(folder / "VVT.xlsx")
    write_survey(folder / "warehouse.json")
    with tempfile.TemporaryDirectory() as scratch:
        events = Path(scratch, "events.jsonl")
        write_earlier_events(events)
        options = {"config": folder / "qedro.yaml", "as_of": ROUND}
        books = qedro_core.ask(events, out=Path(scratch, "out"), **options)
        for owner, (entry, answer) in ANSWERS.items():
            fill_in(
                next(path for path in books if owner.lower() in path.name), owner, entry, answer, returned
            )
        qedro_core.decide(
            by="Datenschutzbeauftragte", all_answers=True, accept=True, sources=events, **options
        )
        others = [row["title"] for row in ROWS if row["owner"] not in ANSWERS]
        qedro_core.approve(events, by="Datenschutzbeauftragte", entries=others, **options)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else HERE)

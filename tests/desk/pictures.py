"""Takes the pictures of the officer's guide, of an invented company in each language: `make pictures`."""

import csv
import tempfile
from contextlib import chdir
from pathlib import Path

import qedro_core as qedro
from qedro_core.documents.registers.spreadsheets import read_sheets
from qedro_core.documents.reviews.workbook_key import read_key
from tests.support.browser import chromium
from tests.support.desk_in_a_browser import at_the_desk
from tests.support.machine import ROOT
from tests.support.workbooks import Returned

PICTURES = ROOT / "docs" / "officer" / "pictures"
# The name of who decides, an owner, two answers, and then the rows.
TEXTS = {
    "en": """Data protection officer|Head of HR|10 years after leaving|Tax office; Paywell Ltd
Payroll|HR|Paying salaries|contract|employees|bank details||Tax office|none||locks|Paywell
Recruiting|HR|Filling vacancies|contract|applicants|contact details||none|none|6 months|locks|
Newsletter|Sales|Telling customers of offers|consent|customers|contact details||none|none|2 years|locks|
Visitors' book|Facilities|Knowing who is on site|contract|visitors|contact details||none|none||locks|""",
    "de": """Datenschutzbeauftragte|Leitung Personal|10 Jahre nach Austritt|Finanzamt; Lohnwerk GmbH
Lohnabrechnung|Personal|Gehälter zahlen|Vertrag|Beschäftigte|Bankdaten||Finanzamt|keine||Schlösser|Lohnwerk
Bewerbungen|Personal|Stellen besetzen|Vertrag|Bewerber|Kontaktdaten||keine|keine|6 Monate|Schlösser|
Newsletter|Vertrieb|Über Angebote informieren|Einwilligung|Kunden|Kontaktdaten||keine|keine|2 Jahre|Schlösser|
Besucherbuch|Empfang|Wissen, wer im Haus ist|Vertrag|Besucher|Kontaktdaten||keine|keine||Schlösser|""",
    "fr": """Déléguée|Direction RH|10 ans après le départ|Urssaf; Paiefacile SAS
Paie|RH|Verser les salaires|contrat|salariés|coordonnées bancaires||Urssaf|aucun||badges|Paiefacile
Recrutement|RH|Pourvoir les postes|contrat|candidats|coordonnées||aucun|aucun|6 mois|badges|
Lettre d'information|Ventes|Présenter les offres|consentement|clients|coordonnées||aucun|aucun|2 ans|badges|
Registre des visiteurs|Accueil|Savoir qui est là|contrat|visiteurs|coordonnées||aucun|aucun||badges|""",
}


def prepare(language, rows, owner, period, recipients):
    def save():
        with open("register.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([qedro.register_headings(language), *rows])

    save()
    Path("returned").mkdir()
    Path("qedro.yaml").write_text(
        f"language: {language}\nregister: register.csv\nreviews: returned\n"
        "controller: {name: Quillfern, contact: privacy@quillfern.example}\n"
    )
    qedro.approve(by=owner, entries=[row[0] for row in rows[1:3]], as_of="2025-07-01")
    rows[2][7] = "Mailo"
    save()
    asked = qedro.ask(out="questions", due="2026-05-20", as_of="2026-05-01")
    book = Returned(
        next(path for path in asked if f"-{rows[0][1].lower()}." in path.name), owner, "2026-05-12"
    )
    rows_asked = read_key(read_sheets(book.path))[0].rows
    for *cells, answer, code in book.book.worksheets[2].iter_rows(min_row=4):
        if cells[0].value == rows[0][0] and rows_asked[code.value].topic.field == "recipients":
            answer.value = recipients
    book.book.worksheets[1]["C4"] = period
    book.save(f"returned/{rows[0][1]}.xlsx")


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as scratch:
        for language, text in TEXTS.items():
            (name, *of_the_owner), *rows = (line.split("|") for line in text.splitlines())
            (folder := Path(scratch, language, "Qedro")).mkdir(parents=True)
            with chdir(folder):
                prepare(language, rows, *of_the_owner)
            with at_the_desk(browser, folder, "2026-06-01", language) as she:
                she.page.get_by_role("textbox").fill(name)
                she.hits("Enter").page.set_viewport_size({"width": 1100, "height": 680})
                pages = {
                    "today": "/",
                    "inbox": f"/inbox?entry={rows[0][0]}",
                    "entry": f"/entry?id={rows[0][0]}",
                }
                for picture, address in pages.items():
                    she.page.goto(she.origin + address)
                    she.ready().page.screenshot(path=PICTURES / f"{language}-{picture}.png")


if __name__ == "__main__":
    main()

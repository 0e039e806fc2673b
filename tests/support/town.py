"""The register of an invented town: 200 rows with long German texts, and no pipelines."""

import csv
import random
from pathlib import Path

HEADINGS = [
    *(
        "Nr.",
        "Verarbeitungstätigkeit",
        "Fachbereich",
        "Zweck",
        "Rechtsgrundlage",
        "Betroffene",
        "Datenkategorien",
    ),
    *("Empfänger", "Drittlandübermittlung", "Löschfrist", "TOM", "Software"),
]
MATTERS = [
    *("Sondernutzungserlaubnisse", "Unterhaltsvorschussleistungen", "Grundstücksentwässerungsgenehmigungen"),
    *("Schülerbeförderungskostenerstattungen", "Wohnberechtigungsscheine", "Verkehrsordnungswidrigkeiten"),
    *(
        "Kindertagesbetreuungsplätze",
        "Eingliederungshilfeleistungen",
        "Straßenreinigungsgebühren",
        "Videoüberwachungsanlagen",
    ),
]
OWNERS = [
    f"Fachdienst {number} für Liegenschaftsangelegenheiten und Bürgerdienste" for number in range(1, 27)
]
DATA = [
    "Personenstammdaten (Name, Vorname, Geburtsdatum, Anschrift, Staatsangehörigkeit)",
    "Einkommens- und Vermögensverhältnisse der Haushaltsgemeinschaft",
    "Bankverbindung für die Auszahlung",
    "Gesundheitsdaten, soweit sie die Anspruchsvoraussetzungen belegen (ärztliche Bescheinigungen)",
    "Verfahrensdaten (Aktenzeichen, Schriftverkehr, Bearbeitungsvermerke)",
]
RECIPIENTS = [
    "Intern: Stadtkasse, Rechnungsprüfungsamt",
    "Verwaltungsgerichtsbarkeit bei Rechtsbehelfsverfahren",
    "Kommunalrechenzentrum Ostheide (Auftragsverarbeiter)",
    "Landesstatistikbehörde (zusammengefasste Leistungsempfängerzahlen)",
    "Kuvertix GmbH (AV)",
]
PERIODS = [
    "10 Jahre nach Abschluss des Verfahrens (§ 147 AO)",
    "5 Jahre; bei Rückforderungsansprüchen bis zu deren Verjährung, längstens 30 Jahre",
    "dauerhaft, soweit das Stadtarchiv die Unterlagen übernimmt",
    "",
]


def town_rows():
    choose = random.Random(7)
    for number in range(1, 201):
        matter = MATTERS[number % len(MATTERS)]
        yield [
            str(number),
            f"Bearbeitung von {matter} im Stadtbezirk {number} (Antragsannahme, Prüfung, Bescheiderteilung)",
            choose.choice(OWNERS),
            f"Entgegennahme und Prüfung von Anträgen zu {matter} sowie Führung der Akten im Bezirk {number}",
            choose.choice(
                ["Art. 6 Abs. 1 lit. c) und lit. e) DSGVO", "Art. 6 Abs. 1 lit. e DSGVO, § 3 NDSG", ""]
            ),
            "Antragstellende und ihre Haushaltsangehörigen; Bevollmächtigte",
            "; ".join(choose.sample(DATA, 3)),
            "; ".join(choose.sample(RECIPIENTS, choose.randrange(4))),
            choose.choice(["Nein"] * 8 + ["USA bei Fernwartungszugriffen des Softwareherstellers", ""]),
            choose.choice(PERIODS),
            "Rollen- und Berechtigungskonzept; Protokollierung; verschlossene Aktenschränke",
            choose.choice(
                ["Dokumentenmanagementsystem Aktenfix", "Fachverfahren Leistix (z. B. Modul Soziales)", ""]
            ),
        ]


def town(folder, rows=None):
    """Gives the options with which it is read."""
    folder = Path(folder)
    (folder / "reviews").mkdir(parents=True, exist_ok=True)
    with (folder / "vvt.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([HEADINGS, *(rows or town_rows())])
    (folder / "qedro.yaml").write_text(
        "language: de\nregister: vvt.csv\nreviews: reviews\n"
        "controller: {name: Stadt Ostheide, contact: datenschutz@ostheide.example}\n",
        encoding="utf-8",
    )
    return {"config": folder / "qedro.yaml"}

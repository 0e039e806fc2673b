"""Words may raise a question, and never settle one. No word of a cell is lost."""

import csv
import io
import random
import re

import pytest

import qedro_core as qedro
from tests.support.cases import open_codes
from tests.support.command import DATA
from tests.support.lineage import CONTROLLER, as_text, data, event
from tests.support.machine import outside
from tests.support.reviews import values

SOUND = {
    "Zweck": "Rechnungen stellen",
    "Rechtsgrundlage": "Art. 6 Abs. 1 lit. b DSGVO",
    "Betroffene": "Kunden",
    "Datenkategorien": "Kontaktdaten",
    "Besondere Kategorien": "",
    "Art. 9 Ausnahme": "",
    "Art. 10": "",
    "Empfänger": "Finanzamt",
    "Drittlandübermittlung": "keine",
    "Speicherort": "",
    "Löschfrist": "10 Jahre",
    "TOM": "Verschlüsselung",
    "DSFA": "",
}


def write(estate, rows):
    """`rows` say in which cells each differs from a sound one."""
    sheet = csv.DictWriter(text := io.StringIO(), ["Nr.", "Bezeichnung", *SOUND])
    sheet.writeheader()
    sheet.writerows(
        {"Nr.": place, "Bezeichnung": f"r{place:04}", **SOUND, **row} for place, row in enumerate(rows)
    )
    estate.write("r.csv", text.getvalue())
    estate.write("qedro.yaml", f"{CONTROLLER}register: r.csv")


def entries(estate, rows):
    write(estate, rows)
    return qedro.ropa(view="purposes", as_of="2026-09-01").purposes


def test_each_doubtful_wording_is_asked_about_and_no_sound_one(estate):
    with (DATA / "cases" / "reading" / "wordings.csv").open() as file:
        wordings = list(csv.DictReader(file))
    found = entries(estate, [{own["column"]: own["text"]} for own in wordings])
    asked = {
        own["text"]: {item.code for item in entry.open_items}
        for own, entry in zip(wordings, found, strict=True)
    }
    assert asked == {own["text"]: {"to-check"} if own["kind"] == "doubtful" else set() for own in wordings}


UNDERSTOOD = {
    "Drittlandübermittlung": [
        "keine", "Nein (Server in DE)", "Es werden keine Daten in Drittländer übermittelt", "nur EU",
        "USA (SCC)", "néant",
        "Schweiz: Angemessenheitsbeschluss", "USA und Indien (SCC)", "No transfers outside the EU",
    ],
    "Besondere Kategorien": ["keine", "werden nicht erhoben", "No special category data is processed"],
    "Speicherort": ["Deutschland", "eigener Server in Deutschland", "Frankfurt, Deutschland", "EU (Irland)"],
    "DSFA": ["ja", "durchgeführt am 01.03.2025", "DPIA-2025-04", "Completed in March 2025"],
    "Art. 9 Ausnahme": ["Art. 9 Abs. 2 lit. h DSGVO", "explicit consent", "Art. 9(2)(b) iVm § 22 BDSG"],
    "Art. 10": ["§ 72a SGB VIII", "Section 12 of the Banking Act"],
}  # fmt: skip
WORDS = """nicht außer vielleicht fehlt gekündigt Kalifornien Bangalore Support weltweit sauf peut-être except
    not unless expired draft pending Entwurf demnächst bald früher teilweise meist Ausnahme? 2031 ☐ ✗ ?"""


def some_word(chance):
    invented = "".join(chance.choices("bdfgklmpruvwz", k=chance.randint(4, 9)))
    return chance.choice([*WORDS.split(), *[invented] * 9])


def test_a_further_word_never_leaves_a_reassuring_fact_without_a_question(estate):
    chance = random.Random(30)
    understood = [{column: text} for column, texts in UNDERSTOOD.items() for text in texts]
    assert [entry.open_items for entry in entries(estate, understood)] == [()] * len(understood)
    rows = []
    for column, text in (pair for row in understood * 25 for pair in row.items()):
        words = text.split()
        word = chance.choice(["{}", "{}", "({})", "{},", "; {}", "\n{}"]).format(some_word(chance))
        words.insert(chance.randint(0, len(words)), word)
        rows.append({column: " ".join(words)})
    assert not [row for row, entry in zip(rows, entries(estate, rows), strict=True) if not entry.open_items]


def test_a_further_word_never_takes_an_entry_off_an_access_request(estate):
    chance = random.Random(31)
    texts = [
        " ".join(chance.sample([known, some_word(chance)], 2)) for known in ["Beschäftigte", "patients"] * 40
    ]
    write(
        estate,
        [
            {"Betroffene": text}
            for text in ("Beschäftigte, Patienten", "Mitarbeiterkinder", "Kunden; ?", *texts)
        ],
    )
    sheet = qedro.lookup(subject="Kinder")
    assert [entry.id for entry in sheet.possible_entries] == [f"r{place:04}" for place in range(1, 83)]


PRINTED = [column for column in SOUND if column not in ("Speicherort", "DSFA")]
PIECES = """keine|Nein|ja|TBD|noch zu klären|Kunden|Gesundheitsdaten|USA|Indien|SCC|24 Monate|10 Jahre
    |8 Jahre|2 Wochen|Art. 6 Abs. 1 lit. f|siehe oben|nicht betroffen|Einwilligung|[Bank]
    |unklar|die sich beschweren|Deutschland"""


def test_every_word_of_a_cell_reaches_the_copy(estate):
    chance, pieces = random.Random(32), [piece.strip() for piece in PIECES.split("|")]

    def cell():
        chosen = chance.sample([*pieces, some_word(chance), some_word(chance)], chance.randint(1, 4))
        joint = chance.choice([" ", ", ", "; ", "\n", ": ", " - "])
        return joint.join(chosen) + chance.choice(["", "", f" ({chance.choice(pieces)})"])

    rows = [{column: cell() for column in PRINTED} for _ in range(150)]
    write(estate, rows)
    copy = csv.DictReader(io.StringIO(as_text(qedro.ropa(view="authority", lang="de"), "csv")))
    lost = []
    for row, printed in zip(rows, copy, strict=True):
        for text in row.values():
            is_placeholder = not re.sub(r"TBD|noch zu klären|unklar|pending|fehlt|\W", "", text)
            words = set(re.findall(r"\w+", text))
            if not (is_placeholder or any(words <= set(re.findall(r"\w+", own)) for own in printed.values())):
                lost.append(text)
    assert lost == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kunden, Lieferanten", ["Kunden", "Lieferanten"]),
        ("Kunden, die reklamieren", ["Kunden, die reklamieren"]),
        ("Kunden, Fahrer; Gäste", ["Gäste", "Kunden, Fahrer"]),
        ("- Kunden (privat; gewerblich)\n- Gäste", ["Gäste", "Kunden (privat; gewerblich)"]),
        ("Kunden; tbd", ["Kunden", "tbd"]),
        ("Kunden; -", ["Kunden"]),
    ],
)
def test_the_config_and_a_register_split_a_list_alike(estate, text, expected):
    (row,) = entries(estate, [{"Betroffene": text}])
    config = f"purposes: {{invoicing: {{subject_type: {text!r}}}}}".replace("'", '"')
    (purpose,) = estate.ropa(event(), config=config, view="purposes").purposes
    assert values(row, "subject_type") == values(purpose, "subject_type") == expected


@pytest.mark.parametrize(
    ("column", "text", "printed"),
    [
        ("Löschfrist", "10 Jahre\n6 Monate", "10 Jahre; 6 Monate"),
        ("Empfänger", "Intern: Kasse; IT\nExtern: Bank; IT", "Intern: Kasse; IT; Extern: Bank; IT"),
        ("Löschfrist", "Verträge:\n10 Jahre", "Verträge: 10 Jahre"),
        ("Empfänger", "Intern:\nKasse\nExtern:\nBank\nKasse", "Intern: Kasse; Extern: Bank; Kasse"),
    ],
)
def test_lines_that_hang_together_keep_their_order(estate, column, text, printed):
    (entry,) = entries(estate, [{column: text}])
    assert (entry.open_items, printed in as_text(qedro.ropa(view="authority"))) == ((), True)


def test_safeguards_are_not_paired_with_countries_by_a_guess(estate):
    path = estate.write("r.csv", 'Name;Drittland;Garantien\nA;"USA\nIndien";"DPF\nSCC"\n')
    (entry,) = qedro.ropa(register=path, view="purposes").purposes
    assert entry.transfers.values == ("USA; Indien: DPF; SCC",)
    assert [item.code for item in entry.open_items if item.field == "transfers"] == ["to-check"]


def test_a_safeguard_on_one_line_is_not_given_to_the_countries_on_the_others(estate):
    path = estate.write("r.csv", 'Name;Drittland;Garantien\nA;"USA\nChina";"\nSCC"\nB;USA und China;SCC\n')
    found = qedro.ropa(register=path, view="purposes").purposes
    asked = [[item.code for item in entry.open_items if item.field == "transfers"] for entry in found]
    assert asked == [["to-check"], []]


@pytest.mark.parametrize(
    "cells",
    [
        {"Datenkategorien": "keine personenbezogenen Daten"},
        {"Betroffene": "niemand"},
        {"Betroffene": "none", "Datenkategorien": "none"},
        {"Datenkategorien": "Gesundheitsdaten", "Art. 9 Ausnahme": "entfällt"},
    ],
    ids=str,
)
def test_a_none_that_answers_nothing_is_still_printed_as_written(estate, cells):
    (entry,) = entries(estate, [cells])
    copy = as_text(qedro.ropa(view="authority"))
    assert entry.open_items
    assert (all(text in copy for text in cells.values()), bool(re.search(r"(?im)stated\.?$", copy))) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("stated", "field"),
    [
        ("transfers: {en: none, de: USA}", "transfers"),
        ("transfers: [{country: US, safeguard: {en: SCC, de: SCC geplant}}]", "transfers"),
        ("transfers: [{country: DE, recipient: Hostly Inc. (USA)}]", "transfers"),
        ("transfers: {en: none, de: 'keine, außer Support aus Indien'}", "transfers"),
        ("transfers: {en: USA (SCC), de: USA}", "transfers"),
        ("retention: {en: 10 years, de: 3 Jahre}", "retention"),
        ("dpia: {en: completed, de: geplant}", "dpia"),
        ("security_measures: {en: MFA, de: MFA geplant}", "security_measures"),
    ],
)
def test_no_language_and_no_part_of_a_value_goes_unread(estate, stated, field):
    view = estate.ropa(event(), config=f"purposes: {{invoicing: {{{stated}}}}}", view="purposes")
    codes = {item.code for item in view.purposes[0].open_items if item.field == field}
    assert "to-check" in codes


def test_an_entry_never_gets_the_translation_of_another(estate):
    config = """purposes:
      invoicing: {recipients: {en: tax office, de: Finanzamt Nord}, transfers: {en: USA (SCC), de: USA (SVK)}}
      support: {recipients: {en: tax office, de: Finanzamt Süd}}"""
    events = event(), event("other", run="2", pair=("support", "contract"))
    view = estate.ropa(*events, config=config, view="purposes")
    asked = [[item.field for item in entry.open_items if item.code == "to-check"] for entry in view.purposes]
    assert asked == [["recipients"]] * 2
    assert "Finanzamt" not in qedro.render(view, "text", qedro.Style(language="de")).decode()


def test_what_one_activity_says_is_checked_whatever_the_others_say(estate):
    activities = """activities:
      calls: {purpose: support, legal_basis: contract, security_measures: encryption, data_category: contact}
      notes: {purpose: support, legal_basis: siehe oben, security_measures: none, data_category: none}"""
    view = estate.ropa(activities=estate.write("a.yaml", activities), view="purposes")
    asked = {item.field for item in view.purposes[0].open_items if item.code == "to-check"}
    assert asked == {"legal_basis", "security_measures"}


def test_a_list_in_the_config_keeps_what_stands_under_each_heading(estate):
    config = "purposes: {invoicing: {recipients: ['Intern:', IT, 'Extern:', Bank, IT]}}"
    (entry,) = estate.ropa(event(), config=config, view="purposes").purposes
    assert entry.recipients.values == ("Intern: IT; Extern: Bank; IT",)


def test_an_answer_keeps_its_words_beside_a_placeholder(company):
    text = "health data (scope to be confirmed)"
    company.ask().correct("invoicing", "Categories of data", f"contact; {text}").save()
    assert text in values(company.accept().entry(), "data_category")
    assert "to-check" in [item.code for item in company.entry().open_items]


def test_your_own_terms_are_split_at_commas_and_a_translated_text_is_not_split(estate):
    estate.write("terms.yaml", "{extends: gdpr, terms: {subject_type: {values: [driver]}}}")
    stated = "subject_type: 'customer, driver', recipients: {en: 'bank; post', de: 'Bank; Post'}"
    config = f"vocabulary: terms.yaml\npurposes: {{invoicing: {{{stated}}}}}"
    view = estate.ropa(event(), config=config, view="purposes", lang="de")
    assert (values(view.purposes[0], "subject_type"), "Bank; Post" in as_text(view)) == (
        ["customer", "driver"],
        True,
    )


@pytest.mark.parametrize(
    ("text", "length"), [("10 Jahre 8 Jahre", None), ("10 Werktage", None), ("1 Jahr 6 Monate", "18 months")]
)
def test_periods_are_not_added_up(estate, text, length):
    (entry,) = entries(estate, [{"Löschfrist": text}])
    assert (entry.retention[0].period, entry.open_items) == (length or text, ())
    assert text in as_text(qedro.ropa(view="authority"))


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        ({"Empfänger": "Hostly Inc. (USA)"}, ["transfers"]),
        ({"Empfänger": "Hostly Inc. (USA)", "Drittlandübermittlung": "USA (SCC)"}, []),
        ({"Empfänger": "Hostly Ltd (Irland)", "Rechtsgrundlage": "Art. 6 I c, VO (EG) Nr. 1/2005"}, []),
        ({"Zweck": "Krankmeldungen erfassen", "Besondere Kategorien": "keine"}, ["special_category"]),
        ({"Zweck": "Fehlerdiagnose"}, []),
        ({"Empfänger": "Hostly Inc. (USA)", "Drittlandübermittlung": "nur EU"}, ["transfers"]),
        ({"Empfänger": "Dienstleister außerhalb der EU"}, ["transfers"]),
        ({"Empfänger": "Bank; ?"}, ["recipients"]),
        ({"Empfänger": "MA"}, []),
        ({"Löschfrist": "none"}, ["retention"]),
        ({"Empfänger": "Betriebsrat (BR)"}, []),
        ({"Empfänger": "Intern:\nExtern:"}, ["recipients"]),
        ({"Rechtsgrundlage": "Einwilligung wird noch eingeholt"}, ["legal_basis"]),
        (
            {"Drittlandübermittlung": "Keine Übermittlung an Drittländer oder internationale Organisationen"},
            [],
        ),
        ({"Empfänger": "Hostly Ltd (IN)"}, ["transfers"]),
        ({"Löschfrist": "10 Jahre (HGB, AO)"}, []),
        ({"Drittlandübermittlung": "Keine Daten"}, ["transfers"]),
        ({"Speicherort": "EU?"}, ["transfers", "residency"]),
        ({"Besondere Kategorien": "keine", "Art. 9 Ausnahme": "Art. 9(2)(h)"}, ["special_category"]),
        ({"DSFA": "DSFA_Vorlage.docx"}, ["dpia"]),
        ({"DSFA": "JIRA-1234"}, ["dpia"]),
        ({"Rechtsgrundlage": "Art. 6 I c, Art. 9 DSGVO"}, ["special_category"]),
        ({"Zweck": "Krankmeldungen erfassen", "Rechtsgrundlage": "Art. 6 I c, Art. 9 Abs. 2 lit. b"}, []),
        (
            {"Zweck": "Kirchensteuer", "Datenkategorien": "Gesundheitsdaten"},
            ["art9_condition", "special_category"],
        ),
        ({"Datenkategorien": "ggf. Führungszeugnis"}, ["art10_basis"]),
        ({"Datenkategorien": "ggf. Führungszeugnis", "Art. 10": "§ 72a SGB VIII"}, []),
    ],
    ids=str,
)
def test_a_hint_is_asked_about_until_the_row_states_it(estate, row, fields):
    assert [item.field for item in entries(estate, [row])[0].open_items] == fields


def test_what_is_missing_is_counted_apart_and_only_a_blank_is_remarked_on(estate):
    write(estate, [{"TOM": "geplant", "Drittlandübermittlung": "USA"}, {"TOM": "tbd"}, {}])
    scope = qedro.ropa(view="purposes").scope
    assert (scope.entries_stated, scope.entries_filled, scope.items_missing, scope.items_to_check) == (
        2,
        1,
        1,
        2,
    )
    copy = qedro.ropa(view="authority").copy()
    assert [entry.remarks for entry in copy.purposes] == [{}, {"security_measures": ("not-stated",)}, {}]


@pytest.mark.parametrize(
    ("text", "disputes"),
    [("contact: 3 years; financial: 7 years", 0), ("Kontaktdaten: 7 Jahre; Finanzdaten: 3 Jahre", 1)],
)
def test_periods_in_one_cell_are_held_against_their_own_categories(estate, text, disputes):
    tables = [
        data("a", data_category="contact", retention="3y"),
        data("b", data_category="financial", retention="7y"),
    ]
    config = f"purposes: {{invoicing: {{retention: '{text}'}}}}"
    assert (
        open_codes(estate.ropa(event(writes=tables), config=config, view="purposes")).count("disputed")
        == disputes
    )


@pytest.mark.parametrize("purpose", ["\u200bnone", "none (see wiki)", "billing (TODO)"])
def test_a_job_still_needs_a_finished_purpose(purpose):
    assert not qedro.is_purpose(purpose)


def test_no_sound_sentence_of_a_real_register_is_called_incomplete():
    register = outside("registers") / "de-koos-kommune-half.csv"
    view = qedro.ropa(register=register, view="authority")
    claims = [
        (entry.reference, item.code) for entry in view.purposes for item in entry.open_items if item.is_blank
    ]
    assert sorted(claims) == [
        ("40-002", "no-art9-condition"),
        *((reference, "no-recipients") for reference in ("53-010", "60-007", "61-003")),
    ]
    assert view.open_items[0].code == "no-security-measures"
    assert "Not stated in full" not in as_text(view)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("de-koos-kommune-half.csv", 107),
        ("de-vvt-rows-fictional.xlsx", 8),
        ("en-dpcat-two-header-rows.xlsx", 4),
        ("en-edps-extract.csv", 3),
        ("en-fides-datamap.xlsx", 2),
    ],
)
def test_each_real_register_gives_its_entries(name, count):
    assert len(qedro.register(outside("registers") / name).rows) == count

"""A register as a live input, several legal entities, and the copy for the authority."""

import csv
import io
from datetime import date

import pytest

import qedro_core as qedro
from tests.support.lineage import as_text, at, codes, data, event, lines

HEADINGS = [
    "Nr.",
    "Gesellschaft",
    "Verarbeitungstätigkeit",
    "Zweck",
    "Rechtsgrundlage",
    "Löschfrist",
    "Status",
]
ROWS = [
    ["1", "Quillfern GmbH", "Invoicing", "Rechnungen stellen", "Art. 6 Abs. 1 lit. b", "10 Jahre", "intern"],
    ["2", "gmbh", "Payroll", "Gehälter zahlen", "Art. 6 Abs. 1 lit. c", "6 Jahre", ""],
    ["10", "Quillfern SAS", "Payroll", "Payer les salaires", "obligation légale", "5 ans", ""],
]
ENTITIES = """
controllers:
  gmbh: {name: Quillfern GmbH, contact: a@quillfern.example, default: true}
  sas: {name: Quillfern SAS, contact: b@quillfern.example}
"""
ONE = "controller: {name: Quillfern GmbH, contact: a@quillfern.example}\n"


@pytest.fixture
def company(estate):
    def build(*events, rows=ROWS, headings=HEADINGS, config=ENTITIES, view="purposes", **options):
        csv.writer(text := io.StringIO(), delimiter=";").writerows([headings, *rows])
        estate.write("vvt.csv", text.getvalue())
        estate.write("qedro.yaml", config)
        estate.write("events.ndjson", lines(events))
        return qedro.ropa("events.ndjson" if events else None, register="vvt.csv", view=view, **options)

    return build


def by_id(view):
    return {entry.id: entry for entry in view.purposes}


def open_codes(entry):
    return {item.code for item in entry.open_items}


def test_a_register_alone_is_a_record(company):
    view = company()
    assert list(by_id(view)) == ["gmbh/Invoicing", "gmbh/Payroll", "sas/Payroll"]
    assert (codes(view), view.document().verdict.tone) == (["declared-activity"], "neutral")
    assert view.purposes[0].further == {"Status": "intern"}
    assert "withheld" not in as_text(view)
    assert len(company(view="art30").declared) == 3


def test_a_row_joins_the_jobs_of_its_own_controller(company):
    config = ENTITIES + "jobs: {paie: {controller: sas}}"
    entries = by_id(company(event(), event("paie", pair=("payroll", "legal-obligation")), config=config))
    assert {name: (entry.jobs, entry.evidenced) for name, entry in entries.items()} == {
        "gmbh/Invoicing": (("qf.billing/invoices",), True),
        "gmbh/Payroll": ((), False),
        "sas/Payroll": (("qf.billing/paie",), True),
    }


def test_a_controller_is_judged_on_its_own_activities(company):
    config = ENTITIES + "jobs: {paie: {controller: sas}}"
    events = event(), event("paie", pair=None)
    assert company(*events, rows=ROWS[:1], config=config, controller="gmbh").complete
    other = company(*events, rows=ROWS[:1], config=config, controller="Quillfern SAS")
    assert (codes(other), other.controller.name) == (["not-declared"], "Quillfern SAS")
    with pytest.raises(qedro.UsageError, match="use one of gmbh, sas"):
        company(controller="ag")


@pytest.mark.parametrize("controller", ["gmbh", "sas"])
def test_work_that_names_no_controller_is_in_every_record(company, controller):
    rows = [*ROWS, ["11", "Quillfern AG", "CCTV"]]
    entries = by_id(
        company(event(), rows=rows, config=ENTITIES.replace(", default: true", ""), controller=controller)
    )
    assert "no-entity" in open_codes(entries["invoicing"]) & open_codes(entries["CCTV"])


def test_includes_gathers_purposes_and_a_near_match_is_only_suggested(company):
    config = ENTITIES + "purposes: {Invoicing: {includes: [dunning-*], owner: Billing}}"
    view = company(
        event(pair=("dunning-letters", "contract")), event("b", pair=("payrol", "contract")), config=config
    )
    entries = by_id(view)
    assert (entries["gmbh/Invoicing"].includes, entries["gmbh/Invoicing"].owner) == (
        ("dunning-letters",),
        "Billing",
    )
    (finding,) = (finding for finding in view.findings if finding.code == "not-in-register")
    assert (finding.subject, finding.parameters["row"], entries["gmbh/Payroll"].jobs) == (
        "gmbh/payrol",
        "Payroll",
        (),
    )


def test_a_purpose_that_fits_two_rows_joins_neither(company):
    view = company(event(pair=("payroll", "contract")), config=ONE)
    assert "ambiguous-purpose" in codes(view, withholds=False)
    assert [entry.id for entry in view.purposes if entry.jobs] == ["payroll"]


def test_a_row_that_contradicts_a_job_shows_both(company):
    job = event(pair=("invoicing", "consent"), writes=[data("t", data_category="contact", retention="3y")])
    view = company(job, view="authority", controller="gmbh")
    assert [item.field for item in view.purposes[0].open_items if item.code == "disputed"] == [
        "legal_basis",
        "retention",
    ]
    text = as_text(view)
    assert all(
        words in text
        for words in (
            "Art. 6 Abs. 1 lit. b",
            "consent †",
            "3 years †",
            "10 years",
            "report differ without an explanation: 1.",
        )
    )


def test_a_described_entry_never_vanishes(company, estate):
    events = event(when=-24 * 365), event("other", 24 * 35, pair=("support", "contract"))
    view = company(*events, rows=ROWS[:1], since=at(24 * 30))
    silent = by_id(view)["gmbh/Invoicing"]
    assert (codes(view), silent.silent, silent.last_run.date()) == (["silent-entry"], True, date(2025, 3, 1))
    assert "may-have-ended" in open_codes(silent) & open_codes(company(*events, rows=ROWS[:1]).purposes[0])
    assert company(*events, rows=ROWS[:1], since=at(24 * 30), view="art30").complete


@pytest.mark.parametrize(
    ("ended", "has_ended"), [("01.03.2026", True), ("28.02.2026", False), ("01.01.2099", False)]
)
def test_an_entry_has_ended_unless_it_ran_again(company, ended, has_ended):
    view = company(event(), headings=[*HEADINGS, "Beendet am"], rows=[[*ROWS[0], ended]])
    assert (len(view.ended), len(view.purposes)) == (has_ended, not has_ended)
    assert ("ran-after-end" in codes(view, withholds=False)) == (ended == "28.02.2026")


def test_a_declared_activity_describes_its_own_entry(estate):
    text = (
        "activities: {cctv: {purpose: safety, title: Video, reference: V-7, "
        "data_category: [images, contact], retention: {images: 72h}}}"
    )
    view = estate.ropa(event(), activities=estate.write("a.yaml", text), view="purposes")
    entry = by_id(view)["safety"]
    assert (entry.title, entry.reference) == ("Video", "V-7")
    assert [(kept.category, kept.period) for kept in entry.retention] == [
        ("contact", None),
        ("images", "72 hours"),
    ]


def test_the_authority_sees_nothing_that_is_meant_for_engineers(company, estate):
    view = company(
        event(), event("broken", pair=None), view="authority", controller="gmbh", as_of="2026-04-01"
    )
    text = as_text(view, "markdown")
    unwanted = (
        "qf.billing",
        "window",
        "emitted",
        "declared",
        "withheld",
        "vvt.csv",
        "ndjson",
        "intern",
        "SAS",
    )
    assert [word for word in unwanted if word in text] == []
    assert "2026-04-01" in text
    assert "For 1 of 3 entries, data pipelines reported" in text
    config = ENTITIES + "register: {path: vvt.csv, for_authority: [Status]}"
    assert "intern" in as_text(company(view="authority", config=config))


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("de", ("Verzeichnis von Verarbeitungstätigkeiten", "Abrechnung", "10 Jahre", "01.04.2026")),
        ("fr", ("Facturation", "10 ans", "01/04/2026")),
    ],
)
def test_a_record_in_another_language(company, lang, words):
    config = (
        ENTITIES
        + f"language: {lang}\npurposes: {{Invoicing: {{title: {{de: Abrechnung, fr: Facturation}}}}}}"
    )
    view = company(event(), config=config, view="authority", as_of="2026-04-01")
    assert [word for word in words if word not in as_text(view)] == []
    assert view.reasons[0].startswith("The activity")


def test_init_writes_a_config_that_needs_no_options(company, estate):
    company(event())
    estate.folder.joinpath("qedro.yaml").unlink()
    qedro.init("events.ndjson", register="vvt.csv")
    view = qedro.ropa(view="purposes")
    assert (view.scope.events, view.scope.registers[0].rows, len(view.controllers)) == (1, 3, 3)


def test_init_makes_the_folder_of_reviews_with_a_file_that_git_keeps(estate):
    config = qedro.init(estate.write("events.ndjson", lines([event()])))
    config.write_text(config.read_text().replace("# reviews:", "reviews:"))
    assert [path.name for path in (estate.folder / "returned").iterdir()] == [".gitkeep"]
    assert qedro.ropa(view="purposes").scope.events == 1


@pytest.mark.parametrize("lost", ["vvt.csv", "returned/answers.xlsx", "gone.ndjson"])
def test_a_lookup_answers_from_the_rest_and_says_first_what_it_could_not_read(company, estate, lost):
    company(event(reads=[data("people", subject_type="customer")]))
    config = estate.folder / "qedro.yaml"
    config.write_text(config.read_text() + "\nreviews: returned\nregister: vvt.csv\n")
    estate.write("returned/.gitkeep", "")
    sources = ["events.ndjson", *[lost] * lost.endswith("ndjson")]
    if lost.endswith("xlsx"):
        estate.write(lost, "no workbook")
    else:
        (estate.folder / lost).unlink(missing_ok=True)
    sheet = as_text(qedro.lookup(sources, subject="customer"))
    assert (lost in sheet.splitlines()[2], "wh/people" in sheet) == (True, True)
    assert "holds no event" not in sheet


def test_the_register_is_never_overwritten(company):
    with pytest.raises(qedro.UsageError, match="never overwritten"):
        qedro.write(company(), "vvt.csv")


def test_the_plain_mark_is_explained(estate):
    text = qedro.render(estate.ropa(event()), style=qedro.Style(symbol=False)).decode()
    assert text.endswith('and not "nothing is missing".\n[complete]\n')


@pytest.mark.parametrize("view", ["purposes", "authority"])
def test_a_register_agrees_with_the_record_that_was_made_from_it(company, view):
    rows = [*([*row, ""] for row in ROWS), ["11", "gmbh", "Fax", "", "", "", "", "01.01.2020"]]
    record = company(event(), headings=[*HEADINGS, "Beendet am"], rows=rows, view=view)
    assert qedro.diff("vvt.csv", record).findings == ()


def test_the_authority_is_told_of_an_unreadable_cell_and_of_a_silent_entry(company):
    rows = [[*ROWS[1][:5], "#REF!", "salaries"]]
    text = as_text(
        company(event(), headings=[*HEADINGS[:6], "includes"], rows=rows, view="authority"), "markdown"
    )
    assert "erasure (f):** could not be read" in text.replace("\\", "")
    assert "No system reported this processing" in text


def test_diff_and_events_take_columns_and_language_from_the_config(estate):
    estate.write("r.csv", "Job;Wozu\ninvoices;marketing\n")
    record = estate.ropa(event())
    estate.write("qedro.yaml", "language: de\nregister: {path: r.csv, columns: {Wozu: purpose}}")
    comparison = qedro.diff("r.csv", record)
    assert "purpose" in [found.field for found in comparison.findings]
    assert all("Zeitraum" in as_text(report) for report in (comparison, qedro.events(estate.source)))


def test_values_inside_open_items_and_places_are_in_the_language_too(company):
    table = data("t", special_category="health", residency="eu", retention="2y")
    text = as_text(company(event(writes=[table]), lang="de"))
    assert [word for word in ("health", "years", "European") if word in text] == []
    assert "Europäische Union" in text

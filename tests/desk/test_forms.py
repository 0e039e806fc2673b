"""Stale forms, double clicks, and what cannot be read."""

import os
import shutil
import threading
from pathlib import Path

import openpyxl
import pytest

import qedro_core as qedro
from qedro_desk import records
from tests.support.desk import AtTheDesk, Page, files_in
from tests.support.desk_in_a_browser import at_the_desk
from tests.support.lineage import event
from tests.support.office import row
from tests.support.reviews import INVOICING


def test_she_sees_what_excel_and_the_command_line_did_without_a_restart(desk, office):
    office.keeps(row("Fuhrpark", retention="8 Jahre")).set("Fuhrpark", owner="Technik")
    page = desk.open("/entry?id=Fuhrpark")
    assert ("8 Jahre" in page.text or "8 years" in page.text, "Technik" in page.text) == (True, True)
    office.has_jobs(event("tours", pair=("Fuhrpark", "legitimate-interest")))
    assert "qf.billing/tours" in desk.open("/entry?id=Fuhrpark").text
    office.has_jobs(event("fuel-cards", pair=("Fuhrpark", "legitimate-interest")))
    assert "qf.billing/fuel-cards" in desk.open("/entry?id=Fuhrpark").text


def test_saving_an_untouched_form_decides_nothing(demo):
    desk = AtTheDesk("company", "2026-08-01", "de")
    before = files_in()
    for entry in qedro.ropa(view="purposes").purposes:
        for address, form in (("/entry/edit", "edit"), ("/screening/entry", "screening")):
            assert "Es wurde nichts geändert." in desk.send(desk.open(address, id=entry.id), form).text
    assert files_in() == before


def test_a_stale_edit_says_what_changed_and_keeps_what_she_typed(desk, office):
    page = desk.open("/entry/edit?id=Fuhrpark")
    office.keeps(row("Fuhrpark", recipients="Talvio"))
    before = files_in()
    refused = desk.send(page, "edit", retention="7 Jahre")
    assert (refused.status, files_in()) == (409, before)
    assert "Recipients Ortelix (AV) Talvio" in refused.text
    assert (refused.typed("edit", "retention"), refused.typed("edit", "recipients")) == ("7 Jahre", "Talvio")
    desk.send(refused, "edit")
    assert office.entry("Fuhrpark").decided == {"retention": ("7 Jahre",)}


def test_what_she_typed_outlives_its_entry(desk, office):
    page = desk.open("/entry/edit?id=Fuhrpark")
    office.keeps(row("Flotte"))
    refused = desk.send(page, "edit", retention="bis zum Verkauf")
    assert (refused.status, "bis zum Verkauf" in refused.text, os.listdir("reviews")) == (404, True, [])


@pytest.mark.parametrize(
    ("address", "form", "texts"),
    [
        ("/entry?id=Fuhrpark", "approve", {}),
        ("/entry?id=Fuhrpark", "end", {"ended": "2026-01-31"}),
        ("/screening/entry?id=Fuhrpark", "screening", {"dpia": "Gemacht im Mai"}),
        ("/party?kind=recipient&name=Ortelix (AV)", "party", {"contract": "AVV 12"}),
        ("/measures", "measures", {"measures": "Konzept 4"}),
        ("/company?id=", "company", {"address": "Weg 1"}),
        ("/columns", "columns", {"10": "further"}),
    ],
)
def test_each_form_refuses_once_its_subject_has_changed(desk, office, address, form, texts):
    page = desk.open(address)
    office.set("Fuhrpark", retention="9 Jahre")
    office.decide(recipient="Ortelix (AV)", values={"country": "USA"})
    office.decide(general_measures="Konzept 3")
    config = Path("qedro.yaml").read_text().replace("privacy@", "dsb@")
    Path("qedro.yaml").write_text(config.replace("vvt.csv", "{path: vvt.csv, columns: {Zweck: description}}"))
    before = files_in()
    refused = desk.send(page, form, **texts)
    assert (refused.status, "When you opened it" in refused.text, files_in()) == (409, True, before)
    assert {key: refused.typed(form, key) for key in texts} == texts


def test_a_stale_proposal_is_shown_as_it_is_now_with_her_words(desk, office):
    office.ask("personal").state("Kantine", "retention", "2 Jahre").save()
    page = desk.open("/inbox?kind=answer")
    office.set("Kantine", retention="1 Jahr")
    refused = desk.send(page, "-reword", words="2 Jahre nach Austritt")
    assert (refused.status, "2 Jahre nach Austritt" in refused.text) == (409, True)
    assert office.entry("Kantine").decided == {"retention": ("1 Jahr",)}


def test_approving_several_names_the_one_that_changed(desk, office):
    check = desk.send(desk.open("/entries"), "list", {"listed": ["Fuhrpark", "Kantine"]})
    office.set("Kantine", retention="1 Jahr")
    refused = desk.send(check, "approve")
    assert "'Kantine' has changed" in refused.text
    assert set(office.approvals().values()) == {"none"}
    desk.send(refused, "approve")
    assert office.approvals() == {"Fuhrpark": "approved", "Kantine": "none"}


def test_a_refused_text_has_its_message_beside_its_box(desk):
    page = desk.send(desk.open("/entry/edit?id=Fuhrpark"), "edit", introduced="im Mai", owner="Technik")
    assert '<p class="fault lines" id="edit-introduced-fault">Introduced on: must be a date' in page.html
    assert (page.typed("edit", "owner"), os.listdir("reviews")) == ("Technik", [])


def test_a_double_click_decides_once(desk):
    form, answers = desk.open("/entry?id=Fuhrpark").form("approve"), []
    clicks = [threading.Thread(target=lambda: answers.append(desk.post(*form))) for _ in range(4)]
    for click in clicks:
        click.start()
    for click in clicks:
        click.join()
    assert (len({own.location for own in answers}), {own.status_code for own in answers}) == (1, {303})
    assert len(os.listdir("reviews")) == 1


def test_a_form_of_her_own_folder_does_nothing_in_the_demo(desk):
    page = desk.open("/entries/add")
    demo = desk.send(desk.open("/settings"), "demo")
    before = files_in()
    assert (desk.send(page, "edit", title="Gewinnspiel").status, files_in()) == (409, before)
    assert "0 of 2 entries" in desk.send(demo, "demo").text


BREAKS = {
    "vvt.csv": lambda: Path("vvt.csv").write_bytes(b"%PDF"),
    "qedro.yaml": lambda: Path("qedro.yaml").write_text(Path("qedro.yaml").read_text() + "langauge: de\n"),
    "a.xlsx": lambda: Path("reviews/a.xlsx").write_bytes(b"PK\x03\x04"),
    "reviews": lambda: shutil.rmtree("reviews"),
    "events.ndjson": lambda: Path("events.ndjson").unlink(),
    "emptied events.ndjson": lambda: Path("events.ndjson").write_text(""),
}


@pytest.mark.parametrize("what", BREAKS)
def test_what_cannot_be_read_is_named_and_nothing_is_written_meanwhile(office, what):
    office.keeps(row("invoicing")).has_jobs(INVOICING)
    desk, whole = AtTheDesk(language="de"), files_in()
    forms = [
        (desk.open(address), form)
        for address, form in (
            *(("/documents/copy", "copy"), ("/documents", "seal"), ("/documents", "report")),
            *(("/entry?id=invoicing", "approve"), ("/round", "ask"), ("/update", "list")),
        )
    ]
    BREAKS[what]()
    broken, name = files_in(), what.split()[-1]
    assert all(words in desk.open("/").text for words in (name, "kann nicht gelesen werden"))
    for page, form in forms:
        refused = desk.send(page, form)
        assert (refused.status >= 400, name in refused.text, files_in()) == (True, True, broken), form
    if what != "qedro.yaml":
        assert "unvollständig" in desk.open("/search?q=invoicing").text
        assert desk.open("/sheet?entry=invoicing").status == 200
    Path("reviews").mkdir(exist_ok=True)
    for path in broken.keys() - whole.keys():
        os.remove(path)
    for path, content in whole.items():
        Path(path).write_bytes(content)
    assert "Freigegeben." in desk.send(desk.open("/entry?id=invoicing"), "approve").text


def test_a_document_is_refused_if_the_source_fails_only_when_it_is_written(office, monkeypatch):
    office.keeps(row("invoicing")).has_jobs(INVOICING)
    desk = AtTheDesk()
    page = desk.open("/documents/copy")
    monkeypatch.setattr(records._Reading, "is_outdated", False)  # As with a server, which shows no change.
    Path("events.ndjson").unlink()
    assert "Nothing is written while this cannot be read: events.ndjson" in desk.send(page, "copy").text
    assert not Path("documents").exists()


def test_a_folder_whose_config_has_vanished_is_not_taken_for_a_new_one(desk):
    desk.open("/")
    Path("qedro.yaml").unlink()
    page = desk.open("/start")
    assert (page.status, "qedro.yaml cannot be reached" in page.text) == (503, True)


def test_pages_answer_while_the_events_are_read(office, monkeypatch):
    office.keeps(row("invoicing")).has_jobs(INVOICING)
    may_go_on, count = threading.Event(), records._Reading._count
    monkeypatch.setattr(records, "_PATIENCE", 0)
    desk = AtTheDesk()
    monkeypatch.setattr(records._Reading, "_count", lambda *given: (count(*given), may_go_on.wait(30)))
    office.has_jobs(INVOICING, event("reminders"))
    page = desk.open("/entry?id=invoicing")
    assert ("being read again" in page.text, "reminders" in page.text) == (True, False)
    fresh = AtTheDesk(language=None)
    assert "data-progress" in Page(fresh.client.get("/", base_url=page.address.partition("/entry")[0])).html
    assert "Your companies" in fresh.open("/settings").text
    may_go_on.set()
    assert "reminders" in fresh.open("/entry?id=invoicing").text


def test_a_form_follows_its_row_when_two_of_one_name_change_places(desk, office):
    rows = [row("Video", purpose="Lager sichern"), row("Video", purpose="Parkplatz sichern")]
    office.keeps(*rows)
    second = office.view().purposes[1]
    page = desk.open("/entry/edit", id=second.id)
    office.keeps(*reversed(rows))
    desk.send(page, "edit", retention="24 Stunden")
    assert {own.purpose: own.decided for own in office.view().purposes} == {
        "Lager sichern": {},
        "Parkplatz sichern": {"retention": ("24 Stunden",)},
    }
    # Once it was edited too, nothing says which of the two it is.
    office.keeps(rows[0], rows[1] | {"purpose": "Zufahrt sichern"})
    refused = desk.send(page, "edit", retention="48 Stunden")
    assert (refused.status, "48 Stunden" in refused.text, refused.forms) == (404, True, [])


def test_the_time_of_a_breach_is_in_the_saved_sheet_without_being_shown_first(desk):
    desk.send(desk.open("/sheet?entry=Fuhrpark"), "save", {"aware": "2026-05-29T17:30", "suffix": ".xlsx"})
    (path,) = Path("documents").iterdir()
    cells = (cell for sheet in openpyxl.load_workbook(path) for own in sheet.values for cell in own)
    assert any("2026-06-01 17:30" in str(cell) for cell in cells)


def test_processors_have_a_box_of_their_own(desk, office):
    office.keeps(row("Fuhrpark", recipients="Leasing AG", Auftragsverarbeiter="Ortelix"))
    page = desk.open("/entry/edit?id=Fuhrpark")
    assert (page.typed("edit", "processors"), page.typed("edit", "recipients")) == ("Ortelix", "Leasing AG")
    desk.send(page, "edit", recipients="Leasing AG\r\nPolizei")
    shown = desk.send(desk.open("/entry/edit?id=Fuhrpark"), "edit", processors="Ortelix\r\nTalvio")
    assert set(office.entry("Fuhrpark").recipients.values) == {"Leasing AG", "Ortelix", "Polizei", "Talvio"}
    assert ("Talvio processor" in shown.text, "Polizei processor" in shown.text) == (True, False)
    assert (
        "Kurier processor"
        in desk.send(desk.open("/entries/add"), "edit", title="Post", processors="Kurier").text
    )


@pytest.mark.parametrize("term", ["processor", "processors"])
def test_a_term_of_the_vocabulary_is_not_taken_for_the_processors(desk, office, term):
    Path("terms.yaml").write_text(f"name: x\nversion: 1\nextends: gdpr\nterms: {{{term}: {{art30_item: g}}}}")
    office.uses("vvt.csv", "vocabulary: terms.yaml\n").keeps(row("Fuhrpark", recipients="Bank"))
    desk.send(desk.open("/entry/edit?id=Fuhrpark"), "edit", **{term: "cloud"})
    assert office.entry("Fuhrpark").decided == {term: ("cloud",)}


def test_a_reason_does_not_go_to_the_row_that_has_the_number_by_now(office):
    def rows(*titles):
        return [
            row(title, purpose=title, retention="", ID=str(number)) for number, title in enumerate(titles, 1)
        ]

    office.keeps(*rows("Kantine", "Lohn")).update()
    desk = AtTheDesk()
    page, (headings, first, second) = desk.open("/entry", id="1"), office.cells()
    at = headings.index("ID")
    first[at], second[at] = second[at], first[at]
    office.saves([headings, second, first])
    (form,) = (sent["form"] for _, sent in page.forms if sent.get("way") == "explain")
    desk.send(page, form, reason="Wird nicht gespeichert")
    assert office.entry("1").explained == ()


@pytest.mark.slow
def test_the_back_button_brings_no_old_text_into_a_fresh_form(desk, office, browser):
    with at_the_desk(browser, Path(), "2026-06-01", "en-GB") as she:
        she.page.goto(f"{she.origin}/entry/edit?id=Fuhrpark")
        she.page.fill("[name='text.security_measures']", "Alt")
        she.presses("Save")
        office.set("Fuhrpark", security_measures="Neu")
        she.page.go_back()
        she.ready().page.fill("[name='text.purpose']", "Fahrten planen")
        she.presses("Save")
    assert office.entry("Fuhrpark").security_measures.values == ("Neu",)


@pytest.mark.slow
def test_leaving_answers_to_the_screening_unsaved_asks_first(desk, browser):
    with at_the_desk(browser, Path(), "2026-06-01", "en-GB") as she:
        she.goes_to("Impact assessments").follows("Fuhrpark").page.get_by_role("radio").first.check()
        asked = []
        she.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
        she.goes_to("Today")
    assert asked == ["beforeunload"]


def test_an_edit_reaches_the_first_of_two_rows_with_one_title(desk, office):
    office.keeps(row("Post", owner="Kasse"), row("Post", owner="Lager"))
    desk.send(desk.open("/entry/edit", id="Post"), "edit", security_measures="Tresor")
    found = {own.owner: own.security_measures.values for own in office.view().purposes}
    assert found == {"Kasse": ("Tresor",), "Lager": ("Verschlüsselung",)}

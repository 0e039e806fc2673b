"""Each screen is accessible, fits 1,024 pixels, and speaks the officer's language."""

import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

import qedro_desk
from qedro_core import path_of
from tests.support.desk_in_a_browser import at_the_desk
from tests.support.lineage import event
from tests.support.office import row
from tests.support.town import town, town_rows

UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
IS_NOT_REACHED = """() => [...document.querySelectorAll('a, button, input, select, textarea, summary')]
    .filter(part => part.tabIndex < 0).length"""
OF_A_TERMINAL = re.compile(r"`|qedro\.yaml|(?<![\w-])--[a-z]|YAML|\bconfig\b|Konfiguration")
OF_PIPELINES = re.compile(
    r"\b(?:lineage|facet|jobs?|mark|Nachweiszeichen|marque de preuve|tâches?)\b", re.IGNORECASE
)


def check(she, *, has_pipelines):
    page = she.ready().page
    page.evaluate(UNFOLD)
    violations = Axe().run(page).response["violations"]
    serious = [
        (own["id"], own["nodes"][0]["html"]) for own in violations if own["impact"] in ("serious", "critical")
    ]
    assert (serious, page.evaluate(IS_NOT_REACHED)) == ([], 0), page.url
    assert page.evaluate("document.documentElement.scrollWidth") <= 1024, page.url
    assert not OF_A_TERMINAL.search(she.reads), page.url
    assert has_pipelines or not OF_PIPELINES.search(she.reads), page.url


def sends(she, form):
    with she.page.expect_navigation():
        she.page.locator(f"form:has([name=form][value={form}]) button:not([type=button])").first.click()
    return she.ready()


def check_all(she, *, has_pipelines):
    """One page of each kind that a link leads to, and those that only a form leads to."""
    addresses, kinds = ["/", "/search?q=e"], {"/", "/search", "/file", "/round/mail.eml"}
    for address in addresses:
        she.page.goto(she.origin + address)
        check(she, has_pipelines=has_pipelines)
        for link in she.page.locator("a[href^='/']").evaluate_all(
            "all => all.map(a => a.getAttribute('href'))"
        ):
            if (kind := re.match(r"[^?#]*(?:\?people)?", link)[0]) not in kinds:
                kinds.add(kind)
                addresses.append(link)
    for address, forms in (
        ("/update", ["list"]),
        ("/documents", ["seal"]),
        ("/documents", ["verify"]),
        ("/documents", ["compare"]),
    ):
        she.page.goto(she.origin + address)
        for form in forms:
            check(sends(she, form), has_pipelines=has_pipelines)
    she.page.goto(f"{she.origin}/entries/add")
    check(sends(she, "edit"), has_pipelines=has_pipelines)
    return len(addresses)


def names_herself(she):
    check(she, has_pipelines=False)
    she.page.get_by_role("textbox").fill("Datenschutzbeauftragte")
    return sends(she, "you")


def test_an_empty_folder_in_french(browser, tmp_path):
    with at_the_desk(browser, tmp_path, "2026-08-01", "fr-FR") as she:
        check(names_herself(she), has_pipelines=False)
        assert "Quel organisme" in sends(she, "new").reads
        assert check_all(she, has_pipelines=False) >= 18


def test_a_town_in_german(browser, tmp_path):
    town(tmp_path, list(town_rows())[:12])
    with at_the_desk(browser, tmp_path, "2026-08-01") as she:
        sends(names_herself(she).goes_to("Zuständige befragen"), "ask")
        assert check_all(she, has_pipelines=False) >= 24


def test_the_pages_of_a_desk_in_a_store(browser, office, bucket, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(office.folder / "her-computer"))
    office.uses("vvt.csv", "owners: {Gone: $HOOK}").keeps(row("Kantine"))
    bucket.put_folder(office.folder, "record")
    bucket.put("record/reviews/.gitkeep", b"")
    with at_the_desk(browser, path_of(bucket / "record"), "2026-08-01") as she:
        names_herself(she)
        for link in ("Nachrichten über Neues", "Die Tabelle in Excel bearbeiten"):
            check(she.goes_to("Einstellungen").follows(link), has_pipelines=False)
        with she.page.expect_download() as download:
            she.page.get_by_role("link", name="vvt.csv").click()
        download.value.save_as(copy := office.folder / download.value.suggested_filename)
        copy.write_bytes(copy.read_bytes().replace(b"Kantine", b"Mensa"))
        she.page.set_input_files("[name=file]", copy)
        assert "Ihre Tabelle ist ersetzt" in sends(she, "back").reads
    assert b"Mensa" in bucket.get("record/vvt.csv")


def test_the_demo_in_english(browser, tmp_path):
    with at_the_desk(browser, tmp_path, "2026-08-01", "en-GB") as she:
        names_herself(she).presses("Open the demo")
        assert check_all(she, has_pipelines=True) >= 24
        she.goes_to("Entries").page.get_by_role("button", name="Tick all").click()
        check(sends(she, "list"), has_pipelines=True)


@pytest.fixture
def inbox(browser, office):
    office.keeps(*(row(name, owner="Personal", retention="") for name in "ABCD"))
    book = office.ask("personal")
    for number, name in enumerate("ABCD", 2):
        book.state(name, "retention", f"{number} Jahre")
    book.save()
    with at_the_desk(browser, office.folder, "2026-06-01", "en-GB") as she:
        she.page.keyboard.press("Tab")
        she.page.get_by_role("textbox").press_sequentially("Officer")
        she.hits("Enter").page.goto(f"{she.origin}/inbox?kind=answer")
        yield she.ready()


def decided(office):
    return {own.id: own.decided["retention"][0] for own in office.view().purposes if own.decided}


def test_the_inbox_is_emptied_by_keyboard(inbox, office):
    keyboard = inbox.page.keyboard
    keyboard.press("j")
    inbox.hits("a")
    assert decided(office) == {"B": "3 Jahre"}
    keyboard.press("r")
    keyboard.type("a reason with the letters of the keys: jkxu")
    inbox.hits("Enter")
    assert [own.entry for own in office.inbox("answer")] == ["A", "D"]
    keyboard.type("xkx")
    for _ in range(30):
        if inbox.page.evaluate("document.activeElement.textContent") != "Accept the ticked":
            keyboard.press("Tab")
    assert "2 proposals were accepted" in inbox.hits("Enter").reads
    assert (decided(office), office.inbox("answer")) == ({"A": "2 Jahre", "B": "3 Jahre", "D": "5 Jahre"}, [])


def test_the_second_click_of_a_double_click_decides_no_other_proposal(inbox, office):
    inbox.presses("Accept")
    box = inbox.page.get_by_role("button", name="Accept", exact=True).first.bounding_box()
    inbox.page.mouse.move(box["x"] + 5, box["y"] + 5)
    inbox.page.mouse.down(click_count=2)
    inbox.page.mouse.up(click_count=2)
    inbox.goes_to("Today")
    assert decided(office) == {"A": "2 Jahre"}


def test_a_text_that_she_typed_is_not_lost_to_another_button_or_to_a_closed_desk(inbox, office):
    page = inbox.page
    page.keyboard.type("xe")
    page.keyboard.press("Control+a")
    page.keyboard.type("2 Jahre nach Austritt")
    page.get_by_role("button", name="Accept the ticked").click()
    assert "not saved yet" in page.evaluate("document.activeElement.validationMessage")
    page.route("**/progress", lambda route: route.abort())
    page.keyboard.press("Control+Enter")
    page.get_by_role("alert").filter(has_text="no longer running").wait_for()
    assert decided(office) == {}
    page.unroute("**/progress")
    inbox.presses("Save")
    assert decided(office) == {"A": "2 Jahre nach Austritt"}


def test_matching_a_pipeline_and_a_broken_file_are_accessible_too(inbox, office):
    office.has_jobs(event("menus", pair=("meal-planning", "contract")))
    check(inbox.goes_to("Inbox").follows("Choose the row"), has_pipelines=True)
    Path("vvt.csv").write_bytes(b"%PDF")
    check(inbox.goes_to("Today"), has_pipelines=True)


def test_no_template_has_a_word_that_is_not_translated():
    for path in (Path(qedro_desk.__file__).parent / "templates").rglob("*.html"):
        text = re.sub(r"(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", "", path.read_text())
        spoken = re.findall(r'(?:aria-label|title|placeholder|alt)="([^"]*)"', text)
        text = re.sub(r'(?s)<kbd>.</kbd>|<[^>]*>|[\w-]+="[^"]*"', " ", text)
        assert set(re.findall(r"[A-Za-z]{2,}", " ".join((text, *spoken)))) <= {"Qedro"}, path.name

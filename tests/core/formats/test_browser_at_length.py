"""The pages of a register of 200 rows with long German texts and no pipelines, in real Chromium."""

import re

import pytest

import qedro_core as qedro
from tests.support.browser import DESKTOP, check_any_page, choose, printed, section, shown
from tests.support.town import town, town_rows

VIEWS = ("purposes", "authority", "recipients", "dpia", "status", "retention")
ENGLISH = (
    r"\b(?:the|and|of|is|not|no|none|stated|entry|entries|with|for|from|row|open|unknown|declared|yes)\b"
)
LOOKS_AT_TARGET = """() => {
    const top = document.querySelector(':focus').getBoundingClientRect().top;
    return [top - document.getElementById('tools').getBoundingClientRect().bottom, innerHeight - top];
}"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    project = qedro.Project(**town(tmp_path_factory.mktemp("town")))
    changed = list(town_rows())[1:]
    changed[0][7] = "Kuvertix Inc. (USA)"
    later = qedro.ropa(view="purposes", **town(tmp_path_factory.mktemp("later"), changed))
    views = {view: project.ropa(view) for view in VIEWS}
    return views | {
        "breach": project.lookup(recipients="Kuvertix", aware="2026-06-01 10:00"),
        "access": project.lookup(subject="Bevollmächtigte"),
        "inbox": project.inbox(),
        "diff": qedro.diff(views["purposes"], later, lang="de"),
    }


@pytest.mark.parametrize("name", [*VIEWS, "breach", "access", "inbox", "diff"])
def test_every_page_works_and_is_all_german(reports, opened, name):
    page = opened(reports[name], viewport=DESKTOP)
    text = page.locator("header, nav, form, main").evaluate_all("all => all.map(own => own.textContent)")
    without_paths = re.sub(r"/\S+", "", " ".join(text))
    assert re.findall(f".{{0,30}}{ENGLISH}.{{0,30}}", without_paths) == []
    check_any_page(page)


def test_each_count_leads_to_a_list_of_that_many(reports, opened):
    view = reports["purposes"]
    page = opened(view, viewport=DESKTOP)
    assert page.locator("#first").bounding_box()["y"] < DESKTOP["height"] / 2
    listed = []
    for line in page.locator("#first li").all():
        line.get_by_role("link").click()
        rows = page.locator("main > :not(#part-1, [data-main]) [data-row]:not([hidden])")
        rows = rows.filter(has_not_text="in der Anlage")
        items = rows.evaluate_all("rows => rows.map(row => row.querySelectorAll('li').length || 1)")
        listed.append((int(line.locator("b").inner_text()), sum(items)))
    assert [count for count, _ in listed] == [count for _, count in listed]
    items = [*view.open_items, *(item for entry in view.purposes for item in entry.open_items)]
    to_look_at = [own for own in view.findings if not own.withholds]
    assert sum(count for count, _ in listed) == len(items) + len(to_look_at) > 200


def test_the_filter_by_kind_leaves_the_entries_that_have_such_an_item(reports, opened):
    page = opened(reports["purposes"])
    choose(page, "open_items", "keine Löschfrist angegeben")
    assert shown(page, "Übersicht") == sorted(row[1] for row in town_rows() if not row[9]) != []


def test_every_open_item_links_to_its_entry(reports, opened):
    view = reports["purposes"]
    reached = (
        section(opened(view), "Offene Punkte")
        .locator("[data-row] td:nth-child(2) a")
        .evaluate_all(
            "links => links.map(link => [link.textContent, "
            "document.querySelector(`article${link.hash} h3`).textContent.trim()])"
        )
    )
    assert [text for text, _ in reached] == [title for _, title in reached]
    assert {title for _, title in reached} == {own.title for own in view.purposes if own.open_items}


@pytest.mark.parametrize("width", [1024, 1280, 1366])
def test_the_overview_fits_a_laptop_in_readable_type(reports, opened, width):
    table = section(opened(reports["purposes"], viewport={"width": width, "height": 700}), "Übersicht")
    cells = table.locator("th, td").evaluate_all(
        "cells => cells.map(cell => [parseFloat(getComputedStyle(cell).fontSize), "
        "cell.scrollWidth - cell.clientWidth, cell.getBoundingClientRect().right])"
    )
    sizes, overflows, ends = zip(*cells, strict=True)
    assert (min(sizes) >= 14, max(overflows), max(ends) <= width) == (True, 0, True)


def test_the_overview_repeats_its_headings_in_print(reports, opened):
    page = opened(reports["purposes"])
    page.get_by_role("searchbox").fill("leistungen")
    sheets = ["".join(sheet.split()) for sheet in printed(page)]
    last = next(number for number, sheet in enumerate(sheets) if "Art.30Abs.1" in sheet)
    assert (last > 1, [number for number in range(1, last) if "Freigabe" not in sheets[number]]) == (True, [])


@pytest.mark.parametrize("width", [950, 1280])
def test_the_filter_bar_never_covers_a_links_target(reports, opened, width):
    page = opened(reports["purposes"], viewport={"width": width, "height": 700})
    overview = section(page, "Übersicht").locator("a")
    for link in (
        *page.locator("nav a").all(),
        overview.nth(150),
        overview.last,
        page.locator("#first a").last,
    ):
        link.click()
        page.wait_for_timeout(200)  # Cards get their real height as they come into view.
        below_the_bar, above_the_end = page.evaluate(LOOKS_AT_TARGET)
        assert (below_the_bar >= 0, above_the_end > 50) == (True, True), link.inner_text()


def test_typing_does_not_move_the_page(reports, opened):
    page = opened(reports["purposes"], viewport=DESKTOP)
    search = page.get_by_role("searchbox")
    page.locator("nav a").first.click()
    search.focus()
    place = search.bounding_box(), page.evaluate("scrollY")
    for key in "Stadtbezirk 19x":
        page.keyboard.press(key)
        assert (search.bounding_box(), page.evaluate("scrollY")) == place


def test_the_status_report_prints_on_two_pages(reports, opened):
    assert len(printed(opened(reports["status"]))) <= 2

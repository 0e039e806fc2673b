"""The HTML page in real Chromium. What a filter or a search leaves is compared with the JSON."""

from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe

import qedro_core as qedro
from tests.support.browser import DESKTOP, PHONE, check_any_page, choose, printed, section, shown, unfold
from tests.support.command import DEMO
from tests.support.lineage import as_json, changed, data, event, run

BARE, DECLARED, CONFIG = DEMO / "lineage", DEMO / "lineage-declared", {"config": DEMO / "qedro.yaml"}
REPORTS = {
    "events": lambda: qedro.events(BARE),
    **{
        view: lambda view=view: qedro.ropa(DECLARED, view=view, activities=DEMO / "activities.yaml", **CONFIG)
        for view in (
            "art30",
            "purposes",
            "deployer",
            "authority",
            "recipients",
            "dpia",
            "retention",
            "status",
        )
    },
    "quality": lambda: qedro.quality(BARE, **CONFIG),
    "provenance": lambda: qedro.provenance(BARE, dataset="dunning_cases", **CONFIG),
    "erasure": lambda: qedro.erasure(BARE, dataset="crm_raw.contacts", **CONFIG),
    "diff": lambda: qedro.diff(qedro.ropa(DECLARED, **CONFIG), qedro.ropa(BARE, **CONFIG)),
    "breach": lambda: qedro.lookup(DECLARED, datasets="crm_curated.customers", **CONFIG),
    "access": lambda: qedro.lookup(DECLARED, subject="customer", lang="de", **CONFIG),
    "suggest": lambda: qedro.suggest(DECLARED, **CONFIG),
    "register": lambda: qedro.register(DEMO / "register.yaml"),
}


@pytest.mark.parametrize("name", REPORTS)
def test_every_report_is_accessible_fits_links_filters_and_prints(name, opened):
    page = opened(REPORTS[name](), viewport=DESKTOP)
    assert "small black square" in page.inner_text("header") or name in ("access", "register", "status")
    unfold(page)
    violations = Axe().run(page).response["violations"]
    assert [found["id"] for found in violations if found["impact"] in ("serious", "critical")] == []
    check_any_page(page)


def test_the_overview_filters_as_the_json_says(opened):
    report = REPORTS["purposes"]()
    page, entries = opened(report), as_json(report)["purposes"]

    def special(entry):
        return any(label["key"] == "special_category" for label in entry["classification"])

    for name, value, wanted in [
        ("special_category", "any", special),
        ("special_category", "not stated", lambda entry: not special(entry)),
        ("transfers", "any", lambda entry: entry["transfers"]["entries"]),
        ("transfers", "none", lambda entry: entry["transfers"]["values"] == ["none"]),
        ("transfers", "not stated", lambda entry: not entry["transfers"]["values"]),
        (
            "legal_basis",
            "consent",
            lambda entry: any("consent" in basis["names"] for basis in entry["legal_basis"]),
        ),
        ("evidence", "reported by its jobs", lambda entry: entry["evidenced"]),
        ("open_items", "none", lambda entry: not entry["open_items"]),
        ("owner", "Billing team", lambda entry: entry["owner"] == "Billing team"),
    ]:
        choose(page, name, value)
        own = list(filter(wanted, entries))
        titles = sorted(entry["title"] for entry in own)
        assert shown(page, "Overview") == shown(page, "Processing") == titles != []
        assert sorted(set(shown(page, "Open items by owner", 2))) == sorted(
            entry["title"] for entry in own if entry["open_items"]
        )
        assert sorted(set(shown(page, "Jobs and datasets"))) == [
            title for title in titles if title != "payroll"
        ]
        jobs = {job for entry in own for job in entry["jobs"]}
        assert shown(page, "Findings") == sorted(
            found.code for found in report.findings if found.subject in jobs and not found.withholds
        )
        choose(page, name, "")


@pytest.mark.parametrize(
    ("name", "key", "value", "title", "expected"),
    [
        (
            "quality",
            "domain",
            "crm",
            "Not checked",
            lambda saved: [name for name in saved["unchecked"] if "crm" in saved["dataset_domains"][name]],
        ),
        (
            "art30",
            "domain",
            "fraud",
            "Activities",
            lambda saved: [
                own.get("job") or own["name"]
                for own in saved["activities"] + saved["declared"]
                if own["domain"] == "fraud"
            ],
        ),
        (
            "erasure",
            "reached",
            "no",
            "Descendants",
            lambda saved: [copy["dataset"] for copy in saved["descendants"] if not copy["reached"]],
        ),
        (
            "breach",
            "relation",
            "made from the data",
            "its copies",
            lambda saved: [own["dataset"] for own in saved["datasets"] if own["relation"] == "downstream"],
        ),
        (
            "dpia",
            "owner",
            "CRM team",
            "Criteria by entry",
            lambda saved: [own["title"] for own in saved["purposes"] if own["owner"] == "CRM team"],
        ),
        (
            "recipients",
            "entry",
            "Customer invoicing",
            "Recipients",
            lambda saved: [
                own["name"] for own in saved["recipients"] if own["purposes"][0]["purpose"] == "invoicing"
            ],
        ),
    ],
)
def test_other_reports_filter_as_the_json_says(opened, name, key, value, title, expected):
    report = REPORTS[name]()
    choose(page := opened(report), key, value)
    assert shown(page, title) == sorted(expected(as_json(report))) != []


def test_search_covers_jobs_and_datasets_and_shows_its_hits(opened):
    report = REPORTS["purposes"]()
    page, name = opened(report), "warehouse/crm_curated.customers"
    users = sorted(
        entry.title
        for entry in report.purposes
        if any(name in job.reads + job.writes for job in entry.evidence)
    )
    page.get_by_label("Search").fill("CRM_curated.customers")
    assert shown(page, "Overview") == shown(page, "Processing") == users
    assert (
        page.locator("article:not([hidden])").evaluate_all(
            "cards => cards.map(card => !!card.querySelector('mark:not(details:not([open]) *)'))"
        )
        == [True] * 4
    )
    page.get_by_label("Search").fill("special category")
    assert shown(page, "Overview") == ["Dunning", "Erasure requests"]
    page.get_by_label("Search").fill("outside the EEA")
    assert "Newsletter" in shown(page, "Overview")
    page.get_by_label("Search").fill("")
    assert page.locator("mark").count() == 0


def test_a_name_in_quotation_marks_is_singled_out(estate, opened):
    page = opened(
        estate.ropa(
            event("a", reads=["crm.customers"]), event("b", reads=["crm.customers_old", "xcrm.customers"])
        )
    )
    page.get_by_label("Search").fill('"crm.customers"')
    assert shown(page, "Activities") == ["qf.billing/a"]


def test_a_view_can_be_sent_sorted_and_left_by_a_link(opened):
    page = opened(REPORTS["purposes"]())
    choose(page, "owner", "Billing team")
    other = page.context.new_page()
    other.goto(page.url)
    assert shown(other, "Overview") == ["Customer invoicing", "Dunning"]
    assert "owner: Billing team" in " ".join(printed(other))
    other.goto("about:blank")
    other.go_back()
    assert shown(other, "Overview") == ["Customer invoicing", "Dunning"]
    for _ in range(2):
        section(page, "Overview").get_by_role("button", name="Entry").press("Enter")
    assert section(page, "Overview").locator("tbody tr:visible").first.inner_text().startswith("Dunning")
    section(page, "Open items by owner").get_by_role("link", name="Dunning").first.click()
    assert page.evaluate("document.activeElement.querySelector('h3').textContent") == "Dunning"
    page.locator("article:focus").get_by_role("link").first.click()
    assert page.locator("tr:focus").is_visible()


@pytest.mark.parametrize("view", ["art30", "purposes"])
def test_markup_stays_text(estate, opened, view):
    name = "'\"><img src=x onerror=alert(1)><script>alert(2)<script>$&"
    page = opened(estate.ropa(event(name, pair=(name, "contract"), reads=[name]), event(), view=view))
    page.get_by_label("Search").fill("<img")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert name in page.locator("main").text_content()


def test_it_reads_on_a_phone_without_scripts(opened):
    page = opened(REPORTS["purposes"](), java_script_enabled=False, viewport=PHONE)
    assert page.locator("#verdict").bounding_box()["y"] < 250
    assert (page.locator("#tools").is_visible(), page.locator("article").count() >= 8) == (False, True)


def test_the_one_copy_not_reached_is_drawn_and_comes_first_on_a_phone(estate, opened):
    copies = [f"copy_{number:02}" for number in range(70)]
    report = estate.erasure(
        run("fill", 0, 1, reads=["root"], writes=[*copies, "other/copy_00"]),
        run("erase", 2, 3, writes=[changed("root", "DROP")]),
        run("clear", 4, 5, writes=[changed(name, "DROP") for name in copies]),
        dataset="root",
    )
    page = opened(report, viewport=DESKTOP)
    assert "other/copy_00" in page.inner_text("#problems")
    assert {"other/copy_00: ! not reached", "wh/copy_00: dropped"} <= set(
        page.locator("svg title").all_text_contents()
    )
    page.set_viewport_size(PHONE)
    assert (page.locator("svg").is_visible(), page.locator(".nodes li").first.inner_text()[:15]) == (
        False,
        "! other/copy_00",
    )


def test_a_large_flow_stays_legible_and_is_not_printed(estate, opened):
    held = data(
        "dw.raw.customers", data_category="contact, identification, financial", special_category="health"
    )
    events = [
        event(
            f"build-table-number-{n}",
            reads=[f"dw.crm.table_{n // 8}", held],
            writes=[f"dw.crm.table_{n + 1}"],
        )
        for n in range(7)
    ]
    page = opened(estate.ropa(events, view="purposes"), viewport=DESKTOP)
    page.get_by_text("Data flow").first.click()
    nodes = page.locator("svg g").evaluate_all(
        "nodes => nodes.map(g => [...g.querySelectorAll('rect, "
        "text')].map(part => part.getBoundingClientRect().toJSON()))"
    )
    assert len(nodes) == 16
    assert "health, contact, financial, identification" in " ".join(
        page.locator("svg text").all_text_contents()
    )
    for box, *texts in nodes:
        assert all(
            box["left"] <= text["left"]
            and text["right"] <= box["right"]
            and text["bottom"] <= box["bottom"]
            and text["height"] >= 11
            for text in texts
        )
    for (first, *_), (other, *_) in combinations(nodes, 2):
        assert (
            first["right"] <= other["left"]
            or other["right"] <= first["left"]
            or first["bottom"] <= other["top"]
            or other["bottom"] <= first["top"]
        )
    assert "Data flow" not in " ".join(printed(page))


def test_printing_breaks_no_word(opened):
    text = "\n".join(printed(opened(REPORTS["purposes"]())))
    assert not [
        word
        for word in ("obligatio", "obligati", "legitimat", "administratio", "contrac")
        if f"{word}\n" in text
    ]

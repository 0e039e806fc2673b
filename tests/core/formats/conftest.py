import pytest
from playwright.sync_api import sync_playwright

import qedro_core as qedro
from tests.support.machine import program

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    errors, contexts = [], []

    def open_report(report, **options):
        qedro.write(report, path := tmp_path / "report.html")
        contexts.append(browser.new_context(offline=True, **options))
        page, requests = contexts[-1].new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert errors == []

"""Times a search on the page of 1,000 jobs: the CPU time of the browser's main thread, layout included."""

import shutil
import tempfile
from pathlib import Path
from statistics import median

import inputs
from playwright.sync_api import sync_playwright

import qedro_core

SEARCHES = ("table_500", "table", "e", "nothing has this", "")
SEARCH = """text => {
  const search = document.getElementById("search");
  search.value = text;
  search.dispatchEvent(new Event("input", {bubbles: true}));
}"""


def seconds_of(page, session, text):
    def used():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    before = used()
    page.evaluate(SEARCH, text)
    page.wait_for_timeout(500)  # Until the page has been drawn again.
    return used() - before


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, _ = inputs.estate(Path(scratch, "estate"), 1000, 2)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for view in ("art30", "purposes"):
            path = Path(scratch, f"{view}.html")
            qedro_core.write(qedro_core.ropa(folder, view=view), path)
            page = browser.new_context(offline=True).new_page()
            page.goto(path.as_uri())
            page.wait_for_timeout(2000)
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            rounds = [[seconds_of(page, session, text) for text in SEARCHES] for _ in range(5)]
            for text, times in zip(SEARCHES, zip(*rounds, strict=True), strict=True):
                print(f"{view:<10}{text!r:<20}{median(times):6.3f} s, at most {max(times):.3f}")


if __name__ == "__main__":
    main()

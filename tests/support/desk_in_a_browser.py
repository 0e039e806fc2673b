"""A desk on a real port, and a browser of 1,024 pixels in front of it."""

import threading
from contextlib import chdir, contextmanager
from datetime import date
from pathlib import Path

from qedro_desk.desk import Desk
from qedro_desk.server import server_for

IS_READY = "() => document.readyState === 'complete' && !document.querySelector('[data-progress], .busy')"


class Officer:
    """She finds everything by the words on the screen."""

    def __init__(self, page, day):
        self.page, self.day = page, date.fromisoformat(day)

    def ready(self):
        self.page.wait_for_function(IS_READY, timeout=90_000)
        return self

    def goes_to(self, menu):
        self.page.get_by_role("navigation").get_by_role("link", name=menu).click()
        return self.ready()

    def follows(self, words):
        self.page.get_by_role("main").get_by_role("link", name=words).first.click()
        return self.ready()

    def presses(self, words, within=None):
        with self.page.expect_navigation():
            (within or self.page).get_by_role("button", name=words, exact=True).first.click()
        return self.ready()

    def unfolds(self, words, within=None):
        (within or self.page).locator("summary", has_text=words).first.click()
        return self

    def types(self, label, text):
        self.page.get_by_label(label, exact=True).filter(visible=True).first.fill(text)
        return self

    def chooses(self, label, words):
        self.page.get_by_label(label, exact=True).select_option(label=words)
        return self

    def hits(self, key):
        """A key that leads to another page."""
        with self.page.expect_navigation():
            self.page.keyboard.press(key)
        return self.ready()

    def downloads(self, words, folder):
        with self.page.expect_download() as coming:
            self.page.get_by_role("link", name=words).first.click()
        coming.value.save_as(path := Path(folder, coming.value.suggested_filename))
        return path

    @property
    def reads(self):
        return " ".join(self.page.get_by_role("main").inner_text().split())


@contextmanager
def at_the_desk(browser, folder, day, locale="de-DE", **options):
    """It fails on an error of the script, a breach of the policy, or a request to anywhere else."""
    context = browser.new_context(viewport={"width": 1024, "height": 768}, locale=locale, **options)
    officer, faults = Officer(context.new_page(), day), []
    with chdir("."):  # The desk changes it.
        server, address = server_for(Desk(folder, lambda: officer.day))
        officer.origin = address.partition("/?")[0]
        running = threading.Thread(target=server.run, daemon=True)
        running.start()
        page = officer.page
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.on(
            "request", lambda sent: sent.url.startswith((officer.origin, "data:")) or faults.append(sent.url)
        )
        page.goto(address)
        try:
            yield officer.ready()
        finally:
            context.close()
            server.trigger.pull_trigger(server.close)
            server.task_dispatcher.shutdown()
    assert faults == []

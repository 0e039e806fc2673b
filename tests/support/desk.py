"""Uses the desk without a browser: it reads a page's forms, and sends them as a browser would."""

import time
from datetime import date
from html.parser import HTMLParser
from pathlib import Path

from werkzeug.datastructures import MultiDict

from qedro_core import path_of
from qedro_desk.app import create_app
from qedro_desk.desk import Desk

PORT = 8765
ORIGIN = f"http://127.0.0.1:{PORT}"


class Page(HTMLParser):
    """`forms` has each form's address and what it would send. `text` is what a person reads."""

    def __init__(self, response):
        super().__init__()
        self.status, self.html, self.address = response.status_code, response.text, response.request.url
        self.forms, self.links, self._texts, self._open = [], [], [], None
        self.feed(self.html)
        self.text = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, pairs):
        own = dict(pairs)
        if tag == "a":
            self.links.append(own["href"])
        elif tag == "form":
            self.forms.append((own.get("action"), MultiDict()))
        elif tag == "input" and "name" in own and "form" not in own and own.get("type") != "file":
            if own.get("type") not in ("checkbox", "radio") or "checked" in own:
                self.forms[-1][1].add(own["name"], own.get("value", ""))
        elif tag in ("textarea", "select") and "name" in own:
            self._open = tag, own["name"]
        elif tag == "option" and self._open:
            sent, name = self.forms[-1][1], self._open[1]
            if "selected" in own or name not in sent:
                sent[name] = own["value"]

    def handle_endtag(self, tag):
        if self._open and tag == self._open[0]:
            self._open = None

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.forms[-1][1][self._open[1]] = data.removeprefix("\n").replace("\n", "\r\n")
        self._texts.append(data)

    def form(self, name):
        """The first whose name ends so."""
        return next(own for own in self.forms if own[1].get("form", "").endswith(name))

    def typed(self, name, key):
        return self.form(name)[1][f"text.{key}"]


class AtTheDesk:
    def __init__(self, folder=".", day="2026-06-01", language="en"):
        self.day = date.fromisoformat(day)
        self.desk = Desk(path_of(folder), lambda: self.day)
        self.app = create_app(self.desk, PORT)
        self.app.config["PROPAGATE_EXCEPTIONS"] = True
        self.client = self.app.test_client()
        self.client.get(f"/?token={self.desk.token}", base_url=ORIGIN)
        if language:
            self.send(self.open(f"/you?language={language}"), "you", name="Officer")

    def open(self, address, **query):
        response = self.client.get(
            address, base_url=ORIGIN, query_string=query or None, follow_redirects=True
        )
        return self._once_ready(Page(response))

    def post(self, address, sent, **options):
        options = {"base_url": ORIGIN, "headers": {"Origin": ORIGIN}} | options
        return self.client.post(address, data=sent, **options)

    def send(self, page, form, others=(), **texts):
        """`texts` go into the form's boxes, and `others` are its further values by their whole names."""
        address, sent = page.form(form)
        sent = sent.copy()
        for key, value in {**dict(others), **{f"text.{key}": text for key, text in texts.items()}}.items():
            sent.setlist(key, value if isinstance(value, list) else [value])
        response = self.post(address, sent)
        return self.open(response.location) if response.status_code == 303 else Page(response)

    def _once_ready(self, page):
        if "data-progress" not in page.html:
            return page
        time.sleep(0.05)
        return self.open(page.address.removeprefix(ORIGIN))


def files_in(folder="."):
    """With their contents, apart from the desk's own."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and ".qedro-desk" not in path.parts)
    return {path.as_posix(): path.read_bytes() for path in paths}

"""Sends a message through Apprise. Secret addresses come from the environment, and no error shows one."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from qedro_core.documents.contacts import is_mail_address
from qedro_core.errors import QedroError, missing_extra
from qedro_core.sources.servers import message_without_secrets

MAIL_SERVER = "QEDRO_MAIL_SERVER"
_AN_EXAMPLE = "mailtos://USER:PASSWORD@smtp.example.org?from=qedro@example.org"
_SHORTEST_SECRET = 4


class Sender:
    """For one address of the config. Raises QedroError if nothing could ever be sent there."""

    def __init__(self, address: str) -> None:
        if not find_spec("apprise"):
            raise missing_extra("notify", "sending a message")
        variable = address.removeprefix("$") if address.startswith("$") else None
        target = _value_of(variable, "the address") if variable else address
        is_mail = is_mail_address(target)
        self._url = _value_of(MAIL_SERVER, _AN_EXAMPLE) if is_mail else target
        with _log_of("apprise"):
            self._service = _mail(self._url, target) if is_mail else _service(self._url)
        if self._service is None:
            raise QedroError(
                f"{MAIL_SERVER} names no mail server with a sender: write it as {_AN_EXAMPLE}"
                if is_mail
                else f"{variable} holds no mail address, no webhook and no URL that Apprise knows"
            )

    def send(self, subject: str, text: str) -> str | None:
        """Gives the reason if it fails."""
        from apprise import Apprise

        # Markdown would join single lines, and the text has none of its signs.
        is_markdown = self._service.notify_format == "markdown"
        body = re.sub(r"\n+", "\n\n", text) if is_markdown else text
        with _log_of("apprise") as log, _log_of("urllib3"):
            services = Apprise(self._service)
            if services.notify(body, subject, body_format="markdown" if is_markdown else "text"):
                return None
        # Apprise gives the system's or the mail server's own words only to those who debug.
        lines = [own.getMessage() for own in log if own.levelno >= logging.WARNING][:1]
        lines += [text.partition(": ")[2] for own in log if "Exception: " in (text := own.getMessage())][:1]
        why = " ".join(message_without_secrets(line, self._secrets()) for line in lines)
        return why or "the service did not take it"

    def _secrets(self) -> set[str]:
        """Any part of the URL may be one, apart from a mail server's name."""
        parts = set(re.split(r"[/:@?&=#]", self._url.partition("://")[2]))
        parts -= {getattr(self._service, "smtp_host", None), str(getattr(self._service, "port", ""))}
        spellings = {spelt for part in parts for spelt in (part, unquote(part), quote(unquote(part)))}
        return {own for own in spellings if len(own) >= _SHORTEST_SECRET}


def _value_of(variable: str, what: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise QedroError(f"the environment variable {variable} is not set: set it to {what}")
    return value


def _instance(url: str | dict[str, Any]) -> Any:
    from apprise import Apprise, AppriseAsset

    # Without these, a message would bear Apprise's name, and load its picture from the web.
    own: dict[str, Any] = {"app_id": "Qedro", "app_desc": "Qedro", "app_url": "", "image_url_mask": ""}
    try:
        return Apprise.instantiate(url, AppriseAsset(**own, image_url_logo="", async_mode=False))
    except ValueError:
        return None


def _mail(server: str, address: str) -> Any:
    from apprise.plugins.email import NotifyEmail

    parse: Any = NotifyEmail.parse_url
    if not re.match(r"(?i)mailtos?://", server) or not (parsed := parse(server)):
        return None
    return _instance(parsed | {"targets": [address], "format": "text"})


def _service(url: str) -> Any:
    """Apprise knows the webhooks of Slack and Teams. Any other gets JSON."""
    if (known := _instance(url)) is not None or not re.match(r"(?i)https?://[^/\[]", url):
        return known
    parts = urlsplit(url)
    # Apprise passes a parameter on only if its name starts with a dash.
    query = urlencode([(f"-{key}", value) for key, value in parse_qsl(parts.query, True)], quote_via=quote)
    return _instance(
        f"{parts.scheme.replace('http', 'json')}://{parts.netloc}{parts.path}?{query}".removesuffix("?")
    )


class _Kept(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextmanager
def _log_of(name: str) -> Iterator[list[logging.LogRecord]]:
    """It may quote an address, so meanwhile it reaches no other handler, such as Airflow's."""
    logger, kept = logging.getLogger(name), _Kept()
    before = logger.level, logger.propagate, logger.handlers
    logger.setLevel(logging.DEBUG)
    logger.propagate, logger.handlers = False, [kept]
    try:
        yield kept.records
    finally:
        level, logger.propagate, logger.handlers = before
        logger.setLevel(level)

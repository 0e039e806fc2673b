"""Asks for one page of events. GET is the only verb."""

import json
import os
import re
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx
import msgspec

from qedro_core.errors import QedroError, UsageError
from qedro_core.model.identity import mask
from qedro_core.model.passwords import MASK
from qedro_core.model.times import in_utc
from qedro_core.sources.servers import timeout_seconds
from qedro_core.version import __version__

_PAUSES = (0.5, 1.0, 2.0, 4.0)
_LONGEST_PAUSE = 300
_MOST_REDIRECTS = 5
_DEFAULT_PAGE_SIZE = 100
_MOST_BYTES = 512 << 20
_TIMEOUTS_FOR_A_WHOLE_REPLY = 4


class EventPage(NamedTuple):
    events: list[bytes]
    total: int | None


class _Reply(msgspec.Struct):
    events: list[msgspec.Raw]
    totalCount: int | None = None


class _PassingError(Exception):
    """A failure that another try may not meet."""

    def __init__(self, what: str, pause: float = 0) -> None:
        self.what, self.pause = what, pause


class _BadRequestError(QedroError):
    pass


def shown(location: str) -> str:
    """Any value in the query may be a gateway's key."""
    address, mark, query = location.partition("?")
    return mask(address) + mark + re.sub(r"=[^&]+", f"={MASK}", query)


def endpoint(location: str) -> httpx.URL:
    """From a host, an API root or the endpoint itself, each perhaps behind a path prefix."""
    try:
        url = httpx.URL(location)
    except httpx.InvalidURL:
        url = httpx.URL()
    if not url.host:
        raise UsageError(f"{shown(location)} is not a valid address: write http://HOST:PORT")
    if url.userinfo:
        raise UsageError(f"{shown(location)} holds credentials: put the token in QEDRO_API_TOKEN instead")
    path = url.raw_path.decode().partition("?")[0].rstrip("/")
    if not path.endswith("/events/lineage"):
        path = re.sub(r"/api(?:/v1(?:/lineage|/events)?)?$", "", path) + "/api/v1/events/lineage"
    return url.copy_with(path=path, fragment=None)


class MarquezClient:
    def __init__(self, url: httpx.URL, token: str | None) -> None:
        self._url = url
        self._most: int | None = None
        self._token = (token or os.environ.get("QEDRO_API_TOKEN", "")).strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise UsageError("the API token holds a line break or a character that no header may have")
        self._timeout = timeout_seconds()
        headers = {"Accept": "application/json", "User-Agent": f"qedro-core/{__version__}"}
        headers |= {"Authorization": f"Bearer {self._token}"} if self._token else {}
        try:
            self._http = httpx.Client(headers=headers, timeout=self._timeout)
        except (OSError, ValueError, ImportError) as error:
            raise self._failed(f"the proxy or CA settings cannot be used: {error}") from None

    def close(self) -> None:
        self._http.close()

    def page(self, after: int, before: int, limit: int, offset: int = 0, direction: str = "asc") -> EventPage:
        """`after` is inclusive and `before` is not."""
        try:
            return self._page(after, before, min(limit, self._most or limit), offset, direction)
        except _BadRequestError:
            if self._most or limit <= _DEFAULT_PAGE_SIZE:
                raise
        self._most = _DEFAULT_PAGE_SIZE  # A backend may cap its pages by refusing larger ones.
        return self.page(after, before, limit, offset, direction)

    def _page(self, after: int, before: int, limit: int, offset: int, direction: str) -> EventPage:
        times = {"after": in_utc(after), "before": in_utc(before)}
        url = self._url.copy_merge_params(
            {**times, "sortDirection": direction, "limit": limit, "offset": offset}
        )
        pauses = iter(_PAUSES)
        while True:
            try:
                return self._decoded(self._get(url))
            except _PassingError as error:
                pause = next(pauses, None)
                if pause is None:
                    raise self._failed(f"{error.what}, {len(_PAUSES) + 1} times") from None
                if error.pause > _LONGEST_PAUSE:
                    raise self._failed(f"{error.what}, and asks to wait {error.pause:,.0f} s") from None
                time.sleep(max(pause, error.pause))

    def _get(self, url: httpx.URL) -> bytes:
        try:
            for _ in range(_MOST_REDIRECTS):
                with self._http.stream("GET", url) as response:
                    if not response.has_redirect_location:
                        self._check(response)
                        return self._body(response)
                    url = url.join(response.headers["location"])
                if (url.scheme, url.host, url.port) != (self._url.scheme, self._url.host, self._url.port):
                    target = url.copy_with(query=None, fragment=None)
                    raise self._failed(
                        f"it redirects to another origin, {target}. If you trust that, give it as the source"
                    )
        except httpx.TimeoutException:
            raise self._failed(
                f"no answer within {self._timeout:g} s (QEDRO_API_TIMEOUT sets that)"
            ) from None
        except (httpx.ReadError, httpx.RemoteProtocolError, httpx.DecodingError):
            raise _PassingError("the reply was cut short") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self._failed(str(error) or type(error).__name__) from None
        raise self._failed("it redirects in a circle")

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        answer = f"it answers {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status == 429 or status >= 500:
            raise _PassingError(answer, _retry_after(response.headers.get("retry-after", "")))
        if status in (401, 403):
            raise self._failed(
                f"{answer}. {'Check the token' if self._token else 'Put a token in QEDRO_API_TOKEN'}"
            )
        if status != 200:
            error = self._failed(f"{answer}. Check that this is Marquez's API, usually on port 5000")
            raise _BadRequestError(str(error)) if status == 400 else error

    def _body(self, response: httpx.Response) -> bytes:
        deadline, body = time.monotonic() + _TIMEOUTS_FOR_A_WHOLE_REPLY * self._timeout, bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > _MOST_BYTES:
                raise self._failed(f"a reply is over the limit of {_MOST_BYTES >> 20} MiB")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("")
        return bytes(body)

    def _decoded(self, body: bytes) -> EventPage:
        if body.strip() and not body.lstrip().startswith((b"{", b"[")):
            what = (
                "a web page, perhaps a login page"
                if body.lstrip().startswith(b"<")
                else "text that is not JSON"
            )
            raise self._failed(f"it answers with {what}. Check the address and QEDRO_API_TOKEN")
        try:
            try:
                reply = msgspec.json.decode(body, type=_Reply)
                return EventPage([bytes(event) for event in reply.events], reply.totalCount)
            except msgspec.DecodeError:
                lenient = json.loads(body)
        except (ValueError, RecursionError):
            raise _PassingError("the reply was cut short, or is not valid JSON") from None
        if not isinstance(lenient, dict) or not isinstance(lenient.get("events"), list):
            raise self._failed("its reply has no list of 'events'. Check that this is Marquez's API")
        return EventPage([json.dumps(event).encode() for event in lenient["events"]], None)

    def _failed(self, what: str) -> QedroError:
        message = f"cannot read {shown(str(self._url))}: {mask(what)}"
        return QedroError(message.replace(self._token, MASK) if self._token else message)


def _retry_after(header: str) -> float:
    if re.fullmatch(r"\d{1,9}(\.\d+)?", header.strip()):
        return float(header)
    try:
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return 0

"""Runs the desk on this computer's loopback address, until its window is closed."""

import logging
import socket
import sys
import threading
import webbrowser
from typing import Any

import click
from waitress.server import BaseWSGIServer, create_server

from qedro_core import AnyPath, QedroError, in_words, translatable
from qedro_desk.app import create_app
from qedro_desk.desk import Desk
from qedro_desk.guards import LOOPBACK, MOST_BYTES_SENT
from qedro_desk.wording import LANGUAGES

_KEEP_OPEN = translatable("Keep this window open while you work. Close it to stop Qedro.")


def server_for(desk: Desk, port: int = 0) -> tuple[BaseWSGIServer, str]:
    """With its address, which has the token."""
    try:
        listening = socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = (error.strerror or "").partition(" (while")[0]
        raise QedroError(f"cannot listen on port {port}: {why}. Leave out --port, or give another") from None
    port = listening.getsockname()[1]
    # Past these sizes, waitress would keep a request or a page in a file outside the folder.
    sizes: dict[str, Any] = dict.fromkeys(
        ("inbuf_overflow", "outbuf_overflow", "max_request_body_size"), 4 * MOST_BYTES_SENT
    )
    server = create_server(create_app(desk, port), sockets=[listening], threads=8, ident="Qedro", **sizes)
    assert isinstance(server, BaseWSGIServer)
    return server, f"http://{LOOPBACK}:{port}/?token={desk.token}"


def serve(folder: AnyPath, port: int, *, opens_browser: bool) -> None:
    # While events are read, a page gets its turn after each file that it looks at, and not 5 ms later.
    sys.setswitchinterval(0.0005)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    desk = Desk(folder)
    server, address = server_for(desk, port)
    click.echo(address)
    for code in [desk.person.language] if desk.person else LANGUAGES:
        click.echo(in_words(_KEEP_OPEN, code), err=True)
    if opens_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()

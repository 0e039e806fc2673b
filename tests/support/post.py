"""A mail server and a webhook on loopback."""

import email.policy
import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from aiosmtpd.controller import Controller

from tests.support.machine import free_port

HOOK_SECRET = "s3cr3t-in-the-path"


class Received(NamedTuple):
    to: str
    subject: str
    text: str
    raw: object


class Post:
    """The webhook is known as `hook`. Whoever is in `refused` gets nothing."""

    def __init__(self):
        self.environment, self.refused, self._received = {}, set(), []

    def collect(self):
        """What has come since the last call, by address. Nobody may have got two."""
        received, self._received = self._received, []
        assert len({own.to for own in received}) == len(received), received
        return {own.to: own for own in received}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        text = mail.get_body().get_content().replace("\r\n", "\n")
        self._received += [Received(to, mail["Subject"], text, mail) for to in envelope.rcpt_tos]
        return "250 OK"

    def hook(self, path, content):
        if "hook" in self.refused:
            return 500
        self._received.append(Received("hook", content.get("title"), content.get("message"), (path, content)))
        return 200


@contextmanager
def running_post(certificate=None):
    """With a `certificate`, the webhook speaks TLS."""
    post = Post()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            content = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(post.hook(self.path, content))
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    mail = Controller(post, hostname="127.0.0.1", port=free_port(), server_hostname="mail.example")
    mail.start()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        post.hook_port = server.server_port
        post.environment = {
            "QEDRO_MAIL_SERVER": f"mailto://127.0.0.1:{mail.port}?from=qedro@quillfern.example",
            "HOOK": f"http://127.0.0.1:{server.server_port}/in/{HOOK_SECRET}?key=a%2Fb",
        }
        try:
            yield post
        finally:
            server.shutdown()
            mail.stop()

"""A mail server and a webhook on loopback."""

import email.policy
import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.machine import free_port, program

HOOK_SECRET = "s3cr3t-in-the-path"
MAIL_LOGIN = (b"qedro@quillfern.example", b"p@ss/w0rd")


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


def own_certificate():
    """A server's TLS settings. The certificate is in `certificate.pem` in the working directory."""
    new = "req -x509 -newkey rsa:2048 -nodes -subj /CN=loopback -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), *new.split(), "-keyout", "key.pem", "-out", "certificate.pem"]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("certificate.pem", "key.pem")
    return tls


@contextmanager
def running_post(tls=None):
    """With `tls`, both servers demand that, and the mail server also the login `MAIL_LOGIN`."""
    post = Post()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            content = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(post.hook(self.path, content))
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    def check_login(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == MAIL_LOGIN, handled=False)

    strict = {
        "tls_context": tls,
        "require_starttls": True,
        "auth_required": True,
        "authenticator": check_login,
    }
    mail = Controller(
        post,
        hostname="127.0.0.1",
        port=free_port(),
        server_hostname="mail.example",
        **(strict if tls else {}),
    )
    mail.start()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        post.hook_port, post.mail_port = server.server_port, mail.port
        post.environment = {
            "QEDRO_MAIL_SERVER": f"mailto://127.0.0.1:{mail.port}?from=qedro@quillfern.example",
            "HOOK": f"http://127.0.0.1:{server.server_port}/in/{HOOK_SECRET}?key=a%2Fb",
        }
        try:
            yield post
        finally:
            server.shutdown()
            mail.stop()

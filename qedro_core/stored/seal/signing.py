"""Signs and checks with `ssh-keygen`, as git does for commits. There is no cryptography here."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from qedro_core.errors import QedroError, UsageError, cause

NAMESPACE = "qedro-seal"
_ARMOUR = re.compile(
    rb"-----BEGIN SSH SIGNATURE-----\n(?:[A-Za-z0-9+/=]{1,76}\n)+-----END SSH SIGNATURE-----\n"
)
_MOST_REASONS = 5


@dataclass(frozen=True)
class Trust:
    """Whom the auditor trusts. None of it may come from the seal."""

    signers: Path
    signed_at: date | None = None
    """The day or time at which the key must have been valid, in place of now."""
    revoked: Path | None = None


class Refusal(NamedTuple):
    """Why the auditor's lists do not allow a key."""

    kind: Literal["not-listed", "not-allowed", "revoked"]
    reason: str
    """In the words of ssh-keygen."""


def signature_of(content: bytes, key: Path) -> bytes:
    done = _ssh_keygen(content, "sign", "-n", NAMESPACE, "-f", os.path.abspath(key))
    if done.returncode:
        raise UsageError(f"cannot sign with {key}: {' '.join(_lines(done.stderr)[-1:])}")
    return done.stdout.replace(b"\r\n", b"\n")


def signing_key(content: bytes, signature: bytes) -> str | None:
    """The fingerprint of the key that signed this content. None if the signature does not hold."""
    if not _ARMOUR.fullmatch(signature):
        return None
    with tempfile.TemporaryDirectory(prefix="qedro-") as folder:
        (file := Path(folder, "signature")).write_bytes(signature)
        checked = _ssh_keygen(content, "check-novalidate", "-n", NAMESPACE, "-s", str(file))
    key = re.search(r"SHA256:\S+", checked.stdout.decode(errors="replace"))
    return key[0] if key and not checked.returncode else None


def signer_of(content: bytes, signature: bytes, trust: Trust) -> str | Refusal:
    """The first name in the list for which ssh-keygen says that the signature is good."""

    def in_words(lines: list[str]) -> str:
        said = "; ".join([line.rstrip(".") for line in dict.fromkeys(lines)][:_MOST_REASONS])
        return said.replace(signers, str(trust.signers))

    signers = os.path.abspath(trust.signers)
    with tempfile.TemporaryDirectory(prefix="qedro-") as folder:
        (file := Path(folder, "signature")).write_bytes(signature)
        common = ["-s", str(file), *_time_option(trust.signed_at)]
        verify = partial(_ssh_keygen, content, "verify", "-n", NAMESPACE, "-f", signers, *common)
        objections: list[str] = []
        for name in _names_with_the_key(trust.signers, Path(folder, "line"), common):
            if (done := verify("-I", name)).returncode:
                objections += _lines(done.stderr or done.stdout)
            # Asked apart, because ssh-keygen gives no reason for a revoked key.
            elif (
                trust.revoked
                and (done := verify("-I", name, "-r", os.path.abspath(trust.revoked))).returncode
            ):
                return Refusal("revoked", in_words(_lines(done.stderr or done.stdout)))
            else:
                return name
        if objections:
            return Refusal("not-allowed", in_words(objections))
        return Refusal(
            "not-listed", in_words(_lines(_ssh_keygen(b"", "find-principals", "-f", signers, *common).stderr))
        )


def _names_with_the_key(signers: Path, scratch: Path, arguments: list[str]) -> Iterator[str]:
    """ssh-keygen names only the first line with the key, which may be for git. So each is shown alone."""
    for line in signers.read_bytes().splitlines():
        if line.strip():
            scratch.write_bytes(line + b"\n")
            yield from _lines(_ssh_keygen(b"", "find-principals", "-f", str(scratch), *arguments).stdout)


def _time_option(when: date | None) -> list[str]:
    """In local time, which is all that OpenSSH understood before 9.1."""
    if isinstance(when, datetime):
        return [f"-Overify-time={when.astimezone():%Y%m%d%H%M%S}"]
    return [f"-Overify-time={when:%Y%m%d}"] if when else []


def _ssh_keygen(content: bytes, action: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["ssh-keygen", "-Y", action, *arguments], input=content, capture_output=True)
    except OSError as error:
        raise QedroError(f"signatures need ssh-keygen from OpenSSH 8.2 or later: {cause(error)}") from None


def _lines(output: bytes) -> list[str]:
    return list(filter(None, map(str.strip, output.decode(errors="replace").splitlines())))

"""Signs and checks with `ssh-keygen`, as git does for commits. There is no cryptography here."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from qedro_core.errors import QedroError, UsageError, cause

NAMESPACE = "qedro-seal"
_ARMOUR = re.compile(
    rb"-----BEGIN SSH SIGNATURE-----\n(?:[A-Za-z0-9+/=]{1,76}\n)+-----END SSH SIGNATURE-----\n"
)


def signature_of(content: bytes, key: Path) -> bytes:
    done = _ssh_keygen(content, "sign", "-n", NAMESPACE, "-f", os.path.abspath(key))
    if done.returncode:
        raise UsageError(f"cannot sign with {key}: {_last_line(done.stderr)}")
    return done.stdout.replace(b"\r\n", b"\n")


def signed_by(content: bytes, signature: bytes, signers: Path | None) -> tuple[str | None, str | None]:
    """The key's fingerprint if the signature is whole, and the signer's name if `signers` lists that key."""
    if not _ARMOUR.fullmatch(signature):
        return None, None
    with tempfile.TemporaryDirectory(prefix="qedro-") as folder:
        file = Path(folder, "signature")
        file.write_bytes(signature)
        checked = _ssh_keygen(content, "check-novalidate", "-n", NAMESPACE, "-s", str(file))
        key = re.search(r"SHA256:\S+", checked.stdout.decode(errors="replace"))
        if checked.returncode or not key:
            return None, None
        if signers is None:
            return key[0], None
        both = ("-s", str(file), "-f", os.path.abspath(signers))
        for name in _ssh_keygen(b"", "find-principals", *both).stdout.decode(errors="replace").splitlines():
            if _ssh_keygen(content, "verify", "-n", NAMESPACE, "-I", name, *both).returncode == 0:
                return key[0], name
        return key[0], None


def _ssh_keygen(content: bytes, action: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["ssh-keygen", "-Y", action, *arguments], input=content, capture_output=True)
    except OSError as error:
        raise QedroError(f"signatures need ssh-keygen from OpenSSH 8.2 or later: {cause(error)}") from None


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]

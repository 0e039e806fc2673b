"""What the sources that talk to a server have in common."""

import os
import re
from collections.abc import Iterable

from qedro_core.errors import UsageError
from qedro_core.model.identity import mask
from qedro_core.model.passwords import MASK


def timeout_seconds() -> float:
    """How long a server may be silent."""
    given = os.environ.get("QEDRO_API_TIMEOUT") or "30"
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", given) or not float(given):
        raise UsageError(f"QEDRO_API_TIMEOUT must be a number of seconds, not '{given}'")
    return float(given)


def message_without_secrets(message: str, secrets: Iterable[str]) -> str:
    """The first line of a library's message. Later lines may quote a statement or a row."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, MASK)
    return mask(message.strip().partition("\n")[0])

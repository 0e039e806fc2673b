"""The file of settings for a source's client, which an environment variable names."""

import os
import re
from pathlib import Path

from qedro_core.errors import UsageError, cause

_MOST_BYTES = 1 << 20


def settings_named_by(variable: str) -> dict[str, str]:
    """Empty if the variable is not set. Each line of the file is NAME=VALUE, or a comment."""
    if not (path := os.environ.get(variable)):
        return {}
    try:
        with Path(path).open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise OSError("it is larger than 1 MiB")
        text = content.decode("utf-8-sig")
    except (OSError, UnicodeError) as error:
        why = cause(error) if isinstance(error, OSError) else "it is not UTF-8"
        raise UsageError(f"cannot read {path}, which {variable} names: {why}") from None
    settings = {}
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if line and not line.startswith(("#", "!")):
            found = re.fullmatch(r"([A-Za-z][\w.]*)\s*=\s*([^\0]*)", line, re.ASCII)
            if not found:
                raise UsageError(f"{path}:{number}: write one setting on each line, as NAME=VALUE")
            settings[found[1]] = found[2]
    return settings

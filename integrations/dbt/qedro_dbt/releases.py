"""What earlier releases of the `art30` package do not send."""

import re

from qedro_core import OutdatedProducer, translatable

_VERSION = re.compile(r"urn:qedro:dbt:((\d{1,4})\.(\d{1,4})[\w.]*)")
_ADVICE = translatable("Run `qedro dbt install` and `dbt deps`, and build again.")

# Each stands under the first release that sends all of it.
_NOT_SENT_BEFORE = {
    (0, 2): translatable(
        "It does not send exposures with their recipients and transfers, dbt's tags, columns, owners, "
        "targets, external files, tables read through a function, or the view of a model's latest version. "
        "It does not show flat keys, or a run that was killed."
    ),
    (0, 3): translatable(
        "It does not send tables read through a function, or the view of a model's latest version. "
        "It does not show flat keys, or a run that was killed."
    ),
}


def outdated(producer: str) -> OutdatedProducer | None:
    """`producer` is any text with the package's name for itself in it."""
    if not (version := _VERSION.search(producer)):
        return None
    release = int(version[2]), int(version[3])
    omits = next((text for first, text in _NOT_SENT_BEFORE.items() if release < first), None)
    return OutdatedProducer(f"art30 {version[1]}", omits, _ADVICE) if omits else None

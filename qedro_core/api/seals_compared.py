"""Takes the records out of the seals that `diff` is given."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from qedro_core.api.following import rebuilt_from
from qedro_core.errors import UsageError
from qedro_core.output.seal.opening import check_signature, opened

_BY_ENTRY = ("purposes", "authority")
_COMPARABLE = ("art30", "deployer", *_BY_ENTRY)


class ComparedSeal:
    def __init__(self, path: Path) -> None:
        seal = opened(path)
        # Who signed is no question of `diff`, so it works without ssh-keygen too.
        if shutil.which("ssh-keygen"):
            check_signature(seal, None)
        if seal.faults or not seal.description:
            raise UsageError(f"{path} is not a whole seal: {seal.faults[0]}")
        self.path = path
        self.stored = {
            view: seal.files[name] for name, view in seal.description.records().items() if view in _COMPARABLE
        }
        self._record, differences = rebuilt_from(seal.files, seal.description)
        self.follows = not differences

    def stores(self, view: str) -> bool:
        """The two views by entry have the same entries."""
        return view in self.stored or (view in _BY_ENTRY and any(own in _BY_ENTRY for own in self.stored))

    def json(self, view: str) -> bytes:
        """The record as it was sealed. Only for another view is it built again, and only if it follows."""
        if view in self.stored:
            return self.stored[view]
        if self.stores(view):
            return _labelled(view, next(self.stored[own] for own in _BY_ENTRY if own in self.stored))
        if not (self.follows and self._record):
            advice = (
                f"Compare it with a record of the view '{next(iter(self.stored))}'" if self.stored else ""
            )
            raise UsageError(
                f"{self.path} holds no record of the view '{view}', and that cannot be built again, because "
                f"the sealed record does not follow from its events. {advice or 'Run `qedro verify` on it'}"
            )
        return self._record.json(view)


def view_for(seals: Sequence[ComparedSeal], wanted: object) -> str:
    """`wanted` is the view of the JSON record on the other side, if that is one. The later seal is first."""
    if isinstance(wanted, str) and wanted in _COMPARABLE:
        return wanted
    views = [*(view for seal in seals for view in seal.stored), "purposes"]
    return max(
        views,
        key=lambda view: (
            all(seal.follows or seal.stores(view) for seal in seals),
            sum(seal.stores(view) for seal in seals),
        ),
    )


def _labelled(view: str, record: bytes) -> bytes:
    try:
        members = msgspec.json.decode(record)
        return msgspec.json.encode(members | {"qedro": members["qedro"] | {"view": view}})
    except (msgspec.DecodeError, RecursionError, KeyError, TypeError):
        return record  # Reading it as a record says what is wrong with it.

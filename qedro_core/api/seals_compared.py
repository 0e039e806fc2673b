"""Takes the records out of the seals that `diff` is given."""

import shutil
from collections.abc import Sequence

import msgspec

from qedro_core.api.following import rebuilt_from
from qedro_core.errors import UsageError
from qedro_core.model.paths import AnyPath
from qedro_core.reports.diff.sides import COMPARABLE_VIEWS
from qedro_core.reports.views import BY_ENTRY
from qedro_core.stored.seal.contents import sources_named_in
from qedro_core.stored.seal.opening import check_signature, opened


class ComparedSeal:
    def __init__(self, path: AnyPath) -> None:
        seal = opened(path)
        # Who signed is no question of `diff`, so it works without ssh-keygen too.
        if shutil.which("ssh-keygen"):
            check_signature(seal, None)
        if seal.faults or not seal.description:
            raise UsageError(f"{path} is not a whole seal: {seal.faults[0]}")
        self.path, self.view = path, seal.description.view
        self._source = sources_named_in(seal.files, seal.description)
        self.stored = {
            view: seal.files[name]
            for name, view in seal.description.records().items()
            if view in COMPARABLE_VIEWS
        }
        self._record, differences = rebuilt_from(seal.files, seal.description)
        self.follows = not differences

    def stored_as(self, view: str) -> bytes | None:
        """The two views by entry have the same entries, so one stands in for the other."""
        fitting = (view, *BY_ENTRY) if view in BY_ENTRY else (view,)
        return next((self.stored[own] for own in fitting if own in self.stored), None)

    def json(self, view: str) -> bytes:
        """The record as it was sealed. Only for another view is it built again, and only if it follows."""
        if (stored := self.stored_as(view)) is not None:
            return self._labelled(view, stored)
        if not (self.follows and self._record):
            advice = (
                f"Compare it with a record of the view '{next(iter(self.stored))}'" if self.stored else ""
            )
            raise UsageError(
                f"{self.path} holds no record of the view '{view}', and that cannot be built again, because "
                f"the sealed record does not follow from its events. {advice or 'Run `qedro verify` on it'}"
            )
        return self._labelled(view, self._record.json(view))

    def _labelled(self, view: str, record: bytes) -> bytes:
        try:
            members = msgspec.json.decode(record)
            members["qedro"]["view"], members["scope"]["source"] = view, self._source
        except (msgspec.DecodeError, RecursionError, KeyError, TypeError):
            return record  # Reading it as a record says what is wrong with it.
        return msgspec.json.encode(members)


def view_for(seals: Sequence[ComparedSeal], wanted: object) -> str:
    """`wanted` is the view of the JSON record on the other side, if that is one."""
    if isinstance(wanted, str) and wanted in COMPARABLE_VIEWS:
        return wanted
    sealed = {seal.view for seal in seals}
    shared = sealed & {*COMPARABLE_VIEWS} if len(sealed) == 1 else ()
    views = (*shared, "purposes", *(view for seal in seals for view in seal.stored))
    return next(
        (view for view in views if all(seal.follows or seal.stored_as(view) is not None for seal in seals)),
        "purposes",
    )

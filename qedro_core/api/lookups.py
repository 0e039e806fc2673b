"""The call that answers an officer's urgent questions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack, overload

from qedro_core.api.building import RecordOptions, RecordRequest
from qedro_core.api.reading import Sources
from qedro_core.errors import UsageError
from qedro_core.model.times import Window

if TYPE_CHECKING:
    from qedro_core.reports.lookup.access_sheet import AccessSheet
    from qedro_core.reports.lookup.breach_sheet import BreachSheet


@overload
def lookup(
    sources: Sources | None = None, *, subject: str, **options: Unpack[RecordOptions]
) -> "AccessSheet": ...
@overload
def lookup(
    sources: Sources | None = None,
    *,
    datasets: str | Iterable[str] = (),
    entries: str | Iterable[str] = (),
    **options: Unpack[RecordOptions],
) -> "BreachSheet": ...
def lookup(
    sources: Sources | None = None,
    *,
    datasets: str | Iterable[str] = (),
    entries: str | Iterable[str] = (),
    subject: str | None = None,
    **options: Unpack[RecordOptions],
) -> "BreachSheet | AccessSheet":
    """The fact sheet for a breach of `datasets` or `entries`, or the worksheet for a `subject`'s access
    request.

    Data stays where it is after its job last ran, so `since` leaves nothing out.
    """
    from qedro_core.reports.lookup.access import access_sheet
    from qedro_core.reports.lookup.breach import breach_sheet

    names, ids = ([given] if isinstance(given, str) else list(given) for given in (datasets, entries))
    if bool(names or ids) == bool(subject and subject.strip()):
        raise UsageError("give --dataset or --entry for a breach, or else --subject for an access request")
    request = RecordRequest(options)
    since_ignored = request.window.since is not None
    request.window = Window(None, request.window.until)
    if wanted := (subject or "").strip():
        return request.report(sources, lambda built: access_sheet(built, wanted, since_ignored=since_ignored))
    return request.report(sources, lambda built: breach_sheet(built, names, ids, since_ignored=since_ignored))

"""The calls that keep events: in an archive, or cut down before they are sent."""

import os
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

from qedro_core.api.inputs import Inputs
from qedro_core.api.options import day_of, window_of
from qedro_core.api.reading import Locations, facet_readers, locations_of, open_sources
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.dates import date_of
from qedro_core.errors import QedroError, UsageError
from qedro_core.evidence.envelope import EnvelopeDecoder
from qedro_core.evidence.scan import Reading
from qedro_core.model.object_stores import SCHEMES
from qedro_core.model.paths import StrPath, is_within
from qedro_core.model.problems import Acceptance
from qedro_core.model.times import Window
from qedro_core.sources.archive_index import INDEX
from qedro_core.sources.records import Unusable
from qedro_core.stored.writing import is_name_taken, path_to_write

if TYPE_CHECKING:
    from qedro_core.evidence.cutting import Cutter
    from qedro_core.stored.archive.folder import Archived


def archive(
    sources: Locations | None = None,
    *,
    to: StrPath,
    config: StrPath | None = None,
    reading: Reading | None = None,
    delete_before: str | date | None = None,
    accept_loss: bool = False,
    by: str | None = None,
    restore: bool = False,
) -> "Archived":
    """Add the events that are new to the archive in the folder `to`.

    Without `sources`, the config's are read. With `delete_before` or `accept_loss` there need be none.
    """
    from qedro_core.stored.archive.folder import Orders, add_to_archive

    folder, reading, today = path_to_write(to), reading or Reading(), day_of(None)
    orders = Orders(_first_day_kept(delete_before, today), _acceptance(accept_loss, by, today), restore)
    named = (
        sources
        if sources is not None
        else Inputs(None, {"config": config}).settings(["vocabulary"], with_registers=False).sources
    )
    if sources is None and not named and (orders.delete_before or orders.accepted):
        if not is_name_taken(folder / INDEX):
            raise UsageError(f"{folder} is no archive: it has no {INDEX}")
        given = []
    else:
        given = locations_of(named)
    # A later run must know the same source again, from whatever folder it is started.
    locations = [place if place == "-" or "://" in place else os.path.abspath(place) for place in given]
    for place in filter(_is_kept_in_files, locations):
        if is_within(folder, place) or is_within(place, folder):
            raise UsageError(
                f"the archive {folder} and the source {place} lie in one another: keep them apart"
            )
    opened = open_sources(locations, Window(), reading)
    readers, window = facet_readers(columns=True), window_of({})
    return add_to_archive(folder, opened, readers, window, today, orders, reading)


def _is_kept_in_files(source: str) -> bool:
    return source.partition("://")[0].lower() in SCHEMES or os.path.exists(source)


def _first_day_kept(given: str | date | None, today: date) -> str:
    if given is None:
        return ""
    day = date_of(given) if isinstance(given, str) else day_of(given)
    if day is None:
        raise UsageError(f"--delete-before must be a date such as 2026-03-31, not '{given}'")
    if day > today:
        raise UsageError(
            f"--delete-before {day} lies in the future, and would delete days that are still to come"
        )
    return day.isoformat()


def _acceptance(accept_loss: bool, by: str | None, today: date) -> Acceptance | None:
    if accept_loss and not (by and is_answer(by)):
        raise UsageError("--accept-loss needs --by, with the name of the person who accepts the loss")
    if by is not None and not accept_loss:
        raise UsageError("--by only has an effect with --accept-loss: add it")
    return Acceptance(" ".join(by.split()), today) if by else None


def cut_down(event: dict[str, Any]) -> dict[str, Any]:
    """The event as an archive keeps it: only what the facet readers use, with secrets masked."""
    decode, cutter = _cutting()
    decoded = decode(msgspec.json.encode(event, enc_hook=str))
    if isinstance(decoded, Unusable):
        raise QedroError(f"the event cannot be cut down: {decoded.reason}")
    cut: dict[str, Any] = msgspec.json.decode(cutter.cut(decoded[0]))
    return cut


@cache
def _cutting() -> tuple[EnvelopeDecoder, "Cutter"]:
    from qedro_core.evidence.cutting import Cutter

    readers = facet_readers(columns=True)
    return EnvelopeDecoder(readers), Cutter(readers)

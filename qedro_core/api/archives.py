"""The calls that keep events: in an archive, or cut down before they are sent."""

import os
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

from qedro_core.api.options import day_of, settings_of
from qedro_core.api.reading import Locations, facet_readers, locations_of, open_sources
from qedro_core.errors import QedroError, UsageError
from qedro_core.evidence.envelope import EnvelopeDecoder
from qedro_core.evidence.fold import no_cycle_collection
from qedro_core.evidence.scan import Reading
from qedro_core.model.times import Window
from qedro_core.output.writing import StrPath, local_path
from qedro_core.sources.records import Unusable

if TYPE_CHECKING:
    from qedro_core.evidence.cutting import Cutter
    from qedro_core.output.archive.folder import Archived


def archive(
    sources: Locations | None = None,
    *,
    to: StrPath,
    config: StrPath | None = None,
    reading: Reading | None = None,
) -> "Archived":
    """Add the events that are new to the archive in the folder `to`.

    Without `sources`, the config's are read.
    """
    from qedro_core.output.archive.folder import add_to_archive

    folder, reading = local_path(to), reading or Reading()
    given = locations_of(settings_of(config).sources if sources is None else sources)
    # A later run must know the same source again, from whatever folder it is started.
    locations = [place if place == "-" or "://" in place else os.path.abspath(place) for place in given]
    target = os.path.join(os.path.realpath(folder), "")
    for place in (place for place in locations if os.path.exists(place)):
        source = os.path.join(os.path.realpath(place), "")
        if target.startswith(source) or source.startswith(target):
            raise UsageError(
                f"the archive {folder} and the source {place} lie in one another: keep them apart"
            )
    with no_cycle_collection():
        opened = open_sources(locations, Window(), reading)
        return add_to_archive(
            folder, opened, facet_readers(columns=True), day_of(None), progress=reading.progress
        )


def cut_down(event: dict[str, Any]) -> dict[str, Any]:
    """The event as an archive keeps it: only what the facet readers use, with secrets masked."""
    decode, cutter = _cutting()
    decoded = decode(msgspec.json.encode(event, enc_hook=str))
    if isinstance(decoded, Unusable):
        raise QedroError(f"the event cannot be cut down: {decoded.reason}")
    cut: dict[str, Any] = msgspec.json.decode(cutter.cut(decoded))
    return cut


@cache
def _cutting() -> tuple[EnvelopeDecoder, "Cutter"]:
    from qedro_core.evidence.cutting import Cutter

    readers = facet_readers(columns=True)
    return EnvelopeDecoder(readers), Cutter(readers)

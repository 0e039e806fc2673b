"""Notes when each source last had an event, so that a report can tell which has gone quiet."""

from collections.abc import Iterable
from datetime import date, timedelta

from qedro_core.evidence.quiet_sources import silences_of_both
from qedro_core.sources.archive_index import Index, SourceHeard
from qedro_core.sources.base import Heard

_FORGOTTEN_AFTER = timedelta(days=35)


def note_signs_of_life(index: Index, labels: Iterable[str], heard: Iterable[Heard], today: str) -> None:
    """`labels` are those of this run's sources.

    A source is watched if this run read it, or if it was read on more than one day. So a folder that is
    archived once does not go quiet afterwards, and one whose nightly run has stopped does.
    """
    known = {source.names: source for source in index.heard}
    read: set[tuple[str, ...]] = {(label,) for label in labels}
    for own in heard:
        read.add(own.names)
        source = known.setdefault(own.names, SourceHeard(names=own.names))
        source.silences = silences_of_both(Heard(own.names, source.last, source.silences), own)
        source.last = max((time for time in (source.last, own.last) if time is not None), default=None)
    for source in known.values():
        if source.names in read:
            source.read_on = sorted({*source.read_on, today})[-2:]
        source.is_watched = source.names in read or len(source.read_on) > 1
    oldest = (date.fromisoformat(today) - _FORGOTTEN_AFTER).isoformat()
    index.heard = [
        source for _, source in sorted(known.items()) if source.is_watched or source.read_on[-1] >= oldest
    ]

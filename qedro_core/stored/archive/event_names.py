"""Names by which an archive knows an event again, after it was cut down, mended or dated anew."""

from typing import Any

from qedro_core.model.identity import mask
from qedro_core.sources.archive_index import digest_of


def event_key(event: Any, time: int) -> str:
    """What two forms of one event share, however much of it was kept."""
    subject = event.job or event.dataset
    members = (
        time,
        event.eventType,
        event.run and event.run.runId,
        mask(subject.namespace or "", address=True),
        mask(subject.name),
    )
    return digest_of(repr(members).encode())


def event_name(event: Any, time: int) -> str:
    """What an event still has once it has been mended, which may give it a run or a namespace."""
    return digest_of(repr((time, event.eventType, mask((event.job or event.dataset).name))).encode())[:16]


def undated_name(event: Any) -> str:
    """What an event from the future still has once its time has been corrected."""
    subject = event.job or event.dataset
    return digest_of(repr((event.run and event.run.runId, event.eventType, mask(subject.name))).encode())[:16]

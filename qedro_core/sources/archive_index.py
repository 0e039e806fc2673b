"""The index of an archive: its files, what they kept, and what could not be read from their sources."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from hashlib import sha256
from typing import NamedTuple

import msgspec
from msgspec import Struct

from qedro_core.model.problems import Acceptance

INDEX = "qedro-archive.json"
LOCK = ".qedro-archive.lock"
FORMAT = 2
EVENT_FILE = re.compile(
    r"(?P<folder>\d{4}-\d\d-\d\d|flawed)/(?P<digest>[0-9a-f]{32})-(?P<kept>[0-9a-f]{8})\.qedro\.jsonl\.gz"
)
EVENT_FILE_SUFFIX = ".qedro.jsonl.gz"


class EventFile(Struct, frozen=True, omit_defaults=True):
    """Its name holds its day, the digest of its bytes, and the id of what it kept."""

    name: str
    events: int
    size: int
    """Before compression."""
    line_sum: int
    """Of a checksum of each line. It shows when lost events have come back, in whatever files."""
    last: int | None = None
    """The time of its newest event."""
    found_unlisted: bool = False
    """No index listed it, so nobody knows what the run that wrote it could not read."""
    after_a_loss: bool = False
    """It was written while another file of its day was lost, and may hold some of that one's events."""
    accepted: Acceptance | None = None

    @property
    def day(self) -> str:
        return self.name.partition("/")[0]

    @property
    def kept(self) -> str:
        return self.name.removesuffix(EVENT_FILE_SUFFIX).rpartition("-")[2]


class NotedProblem(Struct, frozen=True, omit_defaults=True):
    code: str
    message: str
    line: int = 0
    count: int = 1
    job: str = ""
    time: int | None = None
    clear_from: int | None = None


class FileDigest(Struct, frozen=True):
    """Tells a file that gave no event from another one of the same name."""

    digest: str
    length: int | None
    """Of the bytes that `digest` covers. None if the file would not open: it then covers size and date."""


class Trouble(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What was wrong with one file or page of a source, or with the source itself."""

    source: str
    place: str
    day: str
    """That of its last flawed event. What could not be read may be of any day until it was noticed."""
    witness: str | None = None
    """Names the first event of the file, or the oldest of the source. A later run that meets this event is
    reading the same data, whatever it is called by then, and retention has not removed the damage.
    """
    witness_line: int = 0
    events_read: int = 0
    problems: tuple[NotedProblem, ...] = ()
    flawed: EventFile | None = None
    """Events that can be used only in part. They are kept apart, since mended ones may replace them."""
    flawed_names: tuple[str, ...] = ()
    flawed_lines: tuple[int, ...] = ()
    """Where they stood in `place`. Empty where that is not known."""
    content: FileDigest | None = None
    accepted: Acceptance | None = None


class RunEvent(NamedTuple):
    time: int
    inputs: int
    outputs: int


class LastingFacet(Struct, frozen=True):
    """The last tags that one job gave a dataset, or one of its symlinks."""

    time: int
    namespace: str
    name: str
    sender: str
    key: str
    facet: dict[str, object]


class SourceHeard(Struct, kw_only=True):
    """When one source last showed a sign of life, and when it was read."""

    names: tuple[str, ...]
    last: int | None = None
    silences: tuple[tuple[int, int], ...] = ()
    read_on: list[str] = []
    """The last two days."""
    is_watched: bool = True
    """Whether it still fills the archive, so that its silence counts."""


class TopicRead(Struct, frozen=True):
    """Tells a Kafka topic from one that was made anew under its name."""

    id: str | None
    last_messages: dict[int, tuple[int, str]]
    """For each partition, the offset and the digest of the last message that was read."""


class Index(Struct, kw_only=True):
    qedro_archive: int = FORMAT
    kept: dict[str, dict[str, list[str] | None]] = {}
    files: list[EventFile] = []
    troubles: list[Trouble] = []
    lasting: list[LastingFacet] = []
    open_runs: dict[str, RunEvent] = {}
    """The first event of each run that has not ended."""
    needed_until: dict[str, int] = {}
    """By day, the time of the last event that leaves out datasets which its run named on that day."""
    sources: dict[str, dict[int, int]] = {}
    """Each source that ever gave an event.

    For a Kafka topic, the offset up to which each partition was read.
    """
    topics: dict[str, TopicRead] = {}
    heard: list[SourceHeard] = []
    going_on: list[str] = []
    """In a seal, the ids of the runs whose later events were left out."""
    replaced: list[str] = []
    """Files of flawed events that no longer count. A copy of the archive may still have them."""
    deleted_before: str = ""
    by_hand_until: str = ""
    """The last day of format 1, whose users were told to delete old days by hand."""
    asked_before: str = ""
    """The owner has been asked about the missing days before this one."""

    def every_file(self) -> list[EventFile]:
        """Those of the days, and those of flawed events."""
        return [*self.files, *filter(None, (trouble.flawed for trouble in self.troubles))]

    def perhaps_deleted(self, present: Collection[str]) -> list[EventFile]:
        """The files of the oldest days of format 1, if none is left. `present` names the files that exist."""
        newest = max((file.day for file in self.files), default="")
        oldest = min((file.day for file in self.files if file.name in present), default=newest)
        return [file for file in self.files if file.day < oldest and file.day <= self.by_hand_until]

    def first_day(self, present: Collection[str]) -> str:
        """The one after those that were or may have been deleted. Empty if there are none."""
        if days := [file.day for file in self.perhaps_deleted(present)]:
            return (date.fromisoformat(max(days)) + timedelta(days=1)).isoformat()
        return self.deleted_before


def digest_of(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def encoded(index: Index) -> bytes:
    body = msgspec.json.format(msgspec.json.encode(index), indent=1)
    return b'{"checksum": "%s",%s\n' % (digest_of(body).encode(), body[1:])


def decoded_index(content: bytes) -> Index:
    """Raises ValueError with the reason."""
    found = re.fullmatch(rb'\{"checksum": "(\w+)",(.*)\n', content, re.DOTALL)
    if not found or digest_of(body := b"{" + found[2]) != found[1].decode():
        raise ValueError("it was changed or damaged")
    try:
        if (version := msgspec.json.decode(body).get("qedro_archive")) not in (1, FORMAT):
            raise ValueError(f"it has the format version {version}, which needs a later Qedro")
        index = msgspec.json.decode(body, type=Index)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is no index of an archive ({error})") from None
    for file in index.every_file():
        if not EVENT_FILE.fullmatch(file.name):
            raise ValueError("it lists a file that no archive has")
    for file in index.files:
        date.fromisoformat(file.day)
    if version == 1:
        index.by_hand_until = max((file.day for file in index.files), default="")
    return index

"""Recognises a file that gave no event. Its name is not enough, since a new file may take that."""

import os

from qedro_core.sources.archive_index import FileDigest, digest_of
from qedro_core.sources.base import Part
from qedro_core.sources.files import LocalFile

_MOST_BYTES = 64 << 20


def content_of(part: Part) -> FileDigest | None:
    """None for a page or a stream, which can be read only once."""
    if part.size is None:
        return None
    if (start := _start_of(part, _MOST_BYTES)) is None:
        return _from_outside(part)
    start = start.rstrip()
    return FileDigest(digest_of(start), len(start))


def holds(part: Part, content: FileDigest) -> bool:
    """Whether it is the same file, which may have grown since."""
    if part.size is None:
        return False
    if content.length is None:
        return _from_outside(part) == content
    return digest_of(_start_of(part, content.length) or b"") == content.digest


def _start_of(part: Part, length: int) -> bytes | None:
    try:
        with part.open() as file:
            return file.read(length)
    except OSError:
        return None


def _from_outside(part: Part) -> FileDigest:
    version = part.version
    if isinstance(part.open, LocalFile) and os.path.exists(part.open.path):
        # A local file's version also changes when it is only given the rights that it lacked.
        version = str(os.stat(part.open.path).st_mtime_ns)
    return FileDigest(digest_of(f"{part.size} {version}".encode()), None)

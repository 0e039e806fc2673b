"""Reads documents one by one, and again only those that have changed."""

from collections.abc import Callable, Collection, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from qedro_core.documents.disk import Disk, documents, documents_from
from qedro_core.documents.sheet_cache import SheetCache
from qedro_core.documents.translations import Translations, add_translations, collecting_translations
from qedro_core.errors import QedroError
from qedro_core.model.paths import AnyPath
from qedro_core.wording import Message

DocumentKind = Literal[
    "vocabulary", "activities", "catalog", "survey", "register", "folder of reviews", "review"
]

T = TypeVar("T")


class Failure(NamedTuple):
    """A document or a source that was left out."""

    place: str
    cause: str
    """The whole error, in English."""
    wording: Message | None = None
    """That of the error."""
    is_of_events: bool = False


class _Digests(Disk):
    """Notes what a reader reads. Contents are compared, as times are too coarse on network shares."""

    def __init__(self, disk: Disk) -> None:
        super().__init__()
        self._disk = disk
        self.files: dict[tuple[AnyPath, int], bytes] = {}

    def read(self, path: AnyPath, most: int = -1) -> bytes:
        content = self._disk.read(path, most)
        self.files[path, most] = sha256(content).digest()
        return content

    def joined(self, folder: AnyPath, written: str) -> AnyPath:
        return self._disk.joined(folder, written)

    def are_unchanged(self) -> bool:
        try:
            return all(
                sha256(self._disk.read(*file)).digest() == digest for file, digest in self.files.items()
            )
        except OSError:
            return False


class _Read(NamedTuple):
    arguments: tuple[object, ...]
    digests: _Digests
    result: Any
    translations: Translations


class DocumentsRead:
    """What each document gave when it was last read."""

    def __init__(self, cache: Path | None = None) -> None:
        self.workbooks = SheetCache(cache)
        self._read: dict[tuple[object, str], _Read] = {}

    def result(self, reader: Callable[..., T], *arguments: object) -> T:
        """The first argument says which document it is."""
        key = reader, str(arguments[0])
        known = self._read.get(key)
        if not (known and known.arguments == arguments and known.digests.are_unchanged()):
            digests = _Digests(documents())
            with documents_from(digests), collecting_translations() as translations:
                known = self._read[key] = _Read(arguments, digests, reader(*arguments), translations)
        add_translations(known.translations)
        result: T = known.result
        return result


class Attempts:
    """Where a document of a kind that is not needed fails, this keeps the error and goes on."""

    def __init__(self, needs: Collection[DocumentKind], earlier: DocumentsRead) -> None:
        self._needs, self.earlier = needs, earlier
        self.failures: list[Failure] = []

    def read(self, kind: DocumentKind, reader: Callable[..., T], *arguments: object) -> T | None:
        try:
            # A folder may gain a file at any time, so it is always listed again.
            return (
                reader(*arguments) if kind == "folder of reviews" else self.earlier.result(reader, *arguments)
            )
        except QedroError as error:
            if kind in self._needs:
                raise
            self.failures.append(Failure(_place_of(arguments[0]), str(error), error.wording))
            return None


def _place_of(document: object) -> str:
    """A catalogue is given as its entry in the config."""
    return str(document.get("path", document["type"]) if isinstance(document, Mapping) else document)

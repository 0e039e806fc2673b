"""The memory of what each address has been told. It holds digests, and no text of a message."""

from collections.abc import Collection, Iterable

import msgspec

from qedro_core.errors import QedroError, cannot_read
from qedro_core.model.paths import AnyPath
from qedro_core.stored.writing import write_files

FORMAT = 1


class _Version(msgspec.Struct):
    qedro_told: int


class _File(_Version):
    told: dict[str, list[str]]


class Told:
    def __init__(self, path: AnyPath) -> None:
        self._path, self._ids = path, {address: set(ids) for address, ids in _read(path).items()}

    def has_heard(self, address: str, ids: frozenset[str]) -> bool:
        return ids <= self._ids.get(address, set())

    def note(self, address: str, ids: Iterable[str], *, forgetting: frozenset[str] | None) -> None:
        """What is forgotten is told again if it comes back. With None, that is all but these `ids`."""
        earlier = set() if forgetting is None else self._ids.get(address, set()) - forgetting
        self._ids[address] = earlier.union(ids)

    def keep_only(self, addresses: Collection[str]) -> None:
        self._ids = {address: ids for address, ids in self._ids.items() if address in addresses}

    def save(self) -> None:
        told = {address: sorted(ids) for address, ids in sorted(self._ids.items())}
        write_files({self._path: msgspec.json.encode(_File(FORMAT, told)) + b"\n"})


def _read(path: AnyPath) -> dict[str, list[str]]:
    try:
        content = path.read_bytes()
        if (version := msgspec.json.decode(content, type=_Version).qedro_told) != FORMAT:
            raise QedroError(f"{path} has the format version {version}, which needs a later Qedro")
        return msgspec.json.decode(content, type=_File).told
    except FileNotFoundError:
        return {}
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise QedroError(
            f"{path} is no memory of what was told, so nothing was sent: put it back, "
            "or move it away to begin again with a summary"
        ) from None
    except (OSError, ValueError) as error:
        raise QedroError(cannot_read(path, error)) from None

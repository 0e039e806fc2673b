"""An object store as a source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, BinaryIO, cast

from qedro_core.errors import QedroError
from qedro_core.model.identity import mask
from qedro_core.model.object_stores import (
    cause_in_a_store,
    check_installed,
    is_an_object,
    store_of,
)
from qedro_core.model.paths import ObjectState
from qedro_core.sources.base import Notice, Part, Source
from qedro_core.sources.streams import MEGABYTE
from qedro_core.wording import translatable

_TRANSPORTS_ENDING = re.compile(r"[-_]\d[\d._-]*\.json").fullmatch


@dataclass(frozen=True, slots=True)
class _Object:
    root: str = field(compare=False)
    path: str
    size: int

    def __call__(self) -> BinaryIO:
        try:
            store, _ = store_of(self.root)
            if self.size <= MEGABYTE:
                return BytesIO(store.cat_file(self.path))
            return cast(BinaryIO, store.open(self.path, "rb"))
        except Exception as error:  # Each cloud's library has error classes of its own.
            raise OSError(cause_in_a_store(error)) from None


def bucket_source(location: str) -> Source:
    scheme, _, rest = location.partition("://")
    scheme = scheme.lower()
    check_installed(scheme)
    return Source(mask(location), _parts(scheme, f"{scheme}://{rest}"), "object")


def _parts(scheme: str, location: str) -> Iterator[Part | Notice]:
    try:
        store, path = store_of(location)
        path = path.rstrip("/")
        listing, neighbours = _list(store, path, folder=location.endswith("/"))
    except Exception as error:
        missing = "there is no such bucket" if isinstance(error, FileNotFoundError) else None
        raise QedroError(f"cannot read {mask(location)}: {missing or cause_in_a_store(error)}") from None
    passed = dict.fromkeys(neighbours, translatable("beside the source, with a name that only starts alike"))
    for key, details in sorted(listing.items()):
        if (dot := key.find("/.", len(path))) >= 0 and (end := key.find("/", dot + 1)) >= 0:
            passed[key[:end]] = translatable("a hidden folder")
        else:
            size, version = ObjectState.of(details)
            yield Part(f"{scheme}://{key}", _Object(location, key, size), size, version, remote=True)
    yield from (Notice("passed-over", f"{scheme}://{key}", reason) for key, reason in passed.items())


def _list(store: Any, path: str, *, folder: bool) -> tuple[dict[str, Any], list[str]]:
    """The objects that a path stands for, and the neighbours that it may have been meant to.

    The transports name objects <prefix>_<time>.json, so a path need not be a folder.
    """
    listing = _find(store, path)
    named, neighbours = bool(listing), []
    for entry in [] if folder else _starting_with(store, path, needed=not named):
        key, is_object = entry["name"].rstrip("/"), entry["type"] == "file"
        if is_object and (not named or key == path or _TRANSPORTS_ENDING(key, len(path))):
            listing |= _objects({entry["name"]: entry})
        elif not named:
            listing |= _find(store, key)
        elif key != path:
            neighbours.append(key)
    if not listing:
        store.ls(path.partition("/")[0])  # Raises where the bucket is missing or closed to us.
    return listing, sorted(neighbours)


def _starting_with(store: Any, path: str, *, needed: bool) -> list[dict[str, Any]]:
    parent = path.rpartition("/")[0]
    try:
        entries = store.ls(parent, detail=True) if parent else []
    except FileNotFoundError:
        return []
    except Exception:
        if needed:
            raise
        return []  # Credentials often open one folder, and not the one around it.
    return [entry for entry in entries if entry["name"].startswith(path)]


def _objects(listing: dict[str, Any]) -> dict[str, Any]:
    return {key: details for key, details in listing.items() if is_an_object(details)}


def _find(store: Any, path: str) -> dict[str, Any]:
    found = store.find(path, detail=True)
    # For a single object, adlfs gives only its name.
    return _objects(found if isinstance(found, dict) else {key: store.info(key) for key in found})

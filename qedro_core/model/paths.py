"""Paths that lead to a file on a disk, or to an object in a store."""

import errno
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from qedro_core.errors import UsageError
from qedro_core.model.object_stores import (
    SCHEMES,
    cause_in_a_store,
    check_installed,
    is_an_object,
    store_of,
    version_in,
)

# Windows would take C://data for a path, so a scheme has at least two letters.
_ADDRESS = re.compile(r"([a-z][a-z0-9+.-]+)://([^/]*)(.*)", re.IGNORECASE | re.DOTALL).fullmatch


class ObjectState(NamedTuple):
    """What a store says about an object."""

    size: int
    version: str | None

    @classmethod
    def of(cls, details: dict[str, Any]) -> "ObjectState":
        return cls(int(details["size"] or 0), version_in(details))


@dataclass(frozen=True)
class ObjectPath:
    """An object in a store, or the folder of the objects below it. Its methods are those of `Path`.

    It is not path-like on purpose: `os.path` would look for it on the disk, and find nothing.
    Whatever goes wrong in the store is an OSError.
    """

    bucket: str
    """With its scheme, as in s3://privacy."""
    key: PurePosixPath
    """Starts with a slash."""
    given: Any = field(default=None, compare=False, repr=False)
    """The path of fsspec's that it was made from, whose store has credentials of its own."""

    def __str__(self) -> str:
        return f"{self.bucket}{self.key}".removesuffix("/")

    as_posix = __str__

    def __truediv__(self, below: "str | Path") -> "ObjectPath":
        joined = posixpath.normpath(f"{self.key}/{Path(below).as_posix()}")
        return replace(self, key=PurePosixPath("/", joined.lstrip("/")))

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def stem(self) -> str:
        return self.key.stem

    @property
    def suffix(self) -> str:
        return self.key.suffix

    @property
    def parent(self) -> "ObjectPath":
        return replace(self, key=self.key.parent)

    def with_name(self, name: str) -> "ObjectPath":
        return self.parent / name

    def with_stem(self, stem: str) -> "ObjectPath":
        return self.with_name(stem + self.suffix)

    def stored(self) -> ObjectState:
        with self._store() as (store, path):
            details = store.info(path)
        if details["type"] != "file":
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(self))
        return ObjectState.of(details)

    def is_file(self) -> bool:
        try:
            self.stored()
        except (FileNotFoundError, IsADirectoryError):
            return False
        return True

    def exists(self) -> bool:
        return self.is_file() or bool(self.listing(deep=False))

    def listing(self, *, deep: bool) -> "dict[ObjectPath, ObjectState | None]":
        """What lies in the folder, in order. A subfolder has None, and with `deep` only its objects count."""
        try:
            with self._store() as (store, path):
                found = [] if deep else store.ls(path, detail=True)
                # Where a folder has a marker, adlfs lists only that.
                if deep or [own["name"].rstrip("/") for own in found] == [path]:
                    every = store.find(path, detail=True)
                    found = every.values() if isinstance(every, dict) else []
        except FileNotFoundError:
            return {}
        listed: dict[ObjectPath, ObjectState | None] = {}
        for details in (own for own in found if own["name"].rstrip("/").startswith(f"{path}/")):
            below = details["name"][len(path) :].strip("/")
            if is_an_object(details) and (deep or "/" not in below):
                listed[replace(self, key=self.key / below)] = ObjectState.of(details)
            elif not deep:
                listed.setdefault(replace(self, key=self.key / below.partition("/")[0]), None)
        return dict(sorted(listed.items(), key=lambda pair: pair[0].key))

    def iterdir(self) -> "Iterator[ObjectPath]":
        return iter(self.listing(deep=False))

    def read_bytes(self, most: int | None = None) -> bytes:
        """`most` must be less than the object's size."""
        with self._store() as (store, path):
            return bytes(store.cat_file(path) if most is None else store.cat_file(path, start=0, end=most))

    def open(self, mode: Literal["rb"]) -> BytesIO:
        return BytesIO(self.read_bytes())

    def write_bytes(self, content: bytes) -> None:
        """A store shows an object whole or not at all."""
        with self._store(writes=True) as (store, path):
            store.pipe_file(path, content)

    def create(self, content: bytes) -> None:
        """Raises FileExistsError if the name is taken. Of two writers, the store lets only one have it."""
        try:
            with self._store(writes=True) as (store, path):
                store.pipe_file(path, content, mode="create")
        except OSError:
            # The stores have several ways to say so, and say it too if they only lost their own answer.
            if not self.is_file():
                raise
            if self.stored().size != len(content) or self.read_bytes() != content:
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(self)) from None

    def unlink(self, missing_ok: bool = False) -> None:
        try:
            with self._store() as (store, path):
                store.rm_file(path)
        except FileNotFoundError:
            if not missing_ok:
                raise

    @contextmanager
    def _store(self, *, writes: bool = False) -> Iterator[tuple[Any, str]]:
        scheme, _, name = self.bucket.partition("://")
        if self.given is None:
            check_installed(scheme)
        try:
            store, bucket = store_of(self.bucket) if self.given is None else (self.given.fs, name)
            store.invalidate_cache()
            yield store, f"{bucket.rstrip('/')}{self.key}".removesuffix("/")
        except FileNotFoundError:
            why = "there is no such bucket" if writes else os.strerror(errno.ENOENT)
            raise OSError(None if writes else errno.ENOENT, why, str(self)) from None
        except FileExistsError:
            raise
        except Exception as error:  # Each cloud's library has error classes of its own.
            raise OSError(None, cause_in_a_store(error), str(self)) from None


AnyPath = Path | ObjectPath
StrPath = str | os.PathLike[str] | ObjectPath
"""A path as a caller gives it. A text may be the address of an object."""


def path_of(given: StrPath, folder: AnyPath | None = None) -> AnyPath:
    """The file or the object that a path or an address names. It asks neither the disk nor the store.

    A relative path starts in `folder`.
    """
    if isinstance(given, ObjectPath):
        return given
    # Airflow's ObjectStoragePath, and any other of fsspec's paths, brings its own store.
    if hasattr(type(given), "fs"):
        own: Any = given
        if own.protocol in ("", "file", "local"):
            return Path(own.path)
        bucket, _, key = own.path.partition("/")
        return ObjectPath(f"{own.protocol}://{bucket}", PurePosixPath("/"), own) / str(key)
    if not (address := _ADDRESS(os.fspath(given))):
        path = Path(given)
        return path if folder is None or (path.anchor and isinstance(folder, ObjectPath)) else folder / path
    scheme, bucket, key = address[1].lower(), address[2], address[3]
    if scheme == "file":
        from urllib.request import url2pathname

        return Path(url2pathname(urlsplit(address[0]).path))
    # The address is not repeated in these errors, as it may hold a secret.
    if scheme not in SCHEMES:
        raise UsageError(f"no file can be kept at {scheme}://: give a path, or an address with s3, gs or az")
    if ":" in bucket or re.search(r"\?.*=", key):
        raise UsageError(f"the {scheme}:// address holds a login or a query: put that in the environment")
    if not bucket:
        raise UsageError(f"the address names no bucket: write {scheme}://BUCKET/PATH")
    return ObjectPath(f"{scheme}://{bucket}", PurePosixPath("/")) / key


def local_path(given: StrPath, option: str) -> Path:
    if isinstance(path := path_of(given), ObjectPath):
        raise UsageError(f"{option} must lie on this machine, and {path} is in an object store")
    return path


def one_or_more_paths(given: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def whole_path(given: StrPath, folder: str) -> str:
    """It leads to the same place from any working directory. `folder` is the one that it was meant for."""
    return str(given) if _ADDRESS(str(given)) else os.path.join(folder, str(given))


def identity_of(path: StrPath) -> str:
    """The same for two paths that lead to one file."""
    own = path_of(path)
    if isinstance(own, Path):
        return os.path.realpath(own)
    scheme, _, rest = str(own).partition("://")
    return f"{SCHEMES.get(scheme, (scheme,))[0]}://{rest}"


def is_within(path: StrPath, folder: StrPath) -> bool:
    """Wherever links lead. A folder is within itself."""
    inner, outer = path_of(path), path_of(folder)
    if isinstance(inner, Path) and isinstance(outer, Path):
        return Path(identity_of(inner)).is_relative_to(identity_of(outer))
    if isinstance(inner, Path) or isinstance(outer, Path):
        return False
    # An address in Azure may leave its account to the environment, so any account may be the same.
    buckets = {identity_of(own.bucket).partition("@")[0] for own in (inner, outer)}
    return len(buckets) == 1 and inner.key.is_relative_to(outer.key)


def name_within(path: AnyPath, folder: AnyPath) -> str:
    """The rest of a path that starts with the folder's, with slashes."""
    inner, outer = (own if isinstance(own, Path) else own.key for own in (path, folder))
    return inner.relative_to(outer).as_posix()

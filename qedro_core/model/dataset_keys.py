"""Gives each spelling of a dataset's name a key, by the rules of its store. Equal keys are one dataset."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Literal, NamedTuple

import msgspec

from qedro_core.model.identity import Name
from qedro_core.model.passwords import MASK

DatasetPart = tuple[str, ...]
"""A piece of a dataset, such as `("year=2026", "month=07")`. The empty tuple is the whole dataset."""

WHOLE: DatasetPart = ()

_ADDRESS = re.compile(
    r"(?:jdbc:)?(?P<scheme>arn:aws:glue|[a-z][a-z0-9.-]*)(?:\+\w+)?(?:(?P<slashes>://)|:|$)"
    r"(?:(?P<user>[^/]*)@)?(?P<host>[^/;?]*?)(?::(?P<port>\d+))?(?P<rest>[/;?].*)?",
    re.IGNORECASE | re.DOTALL,
)
_MASKED_PASSWORD = re.compile(
    rf":{re.escape(MASK)}(?=@)|[;&?](?:password|passwd|pwd|pass)={re.escape(MASK)};?$"
    rf"|(?<=[;&?])(?:password|passwd|pwd|pass)={re.escape(MASK)}[;&]",
    re.IGNORECASE,
)
# A folder such as table=orders holds another dataset than its neighbour, and no other part of the same one.
_NAMES_A_DATASET = (
    r"(?:\w*[_.-])?(?:table|topic|entity|dataset|collection|stream|schema|database|db)(?:_?name)?="
)
_PARTITION_FOLDER = re.compile(rf"(?!{_NAMES_A_DATASET})[\w.-]+=[^?&;]*", re.IGNORECASE).fullmatch
_WITHOUT_FOLDERS = ("http", "https", "ldap", "ldaps")
_DATABASE_OPTION = re.compile(r"[?&;]database(?:name)?=([\w$-]+)(?=[&;]|$)", re.IGNORECASE)
_CONNECTION_OPTION = re.compile(
    r"[?&;](?:\w*(?:ssl|tls|timeout|encoding|timezone|certificate)\w*|encrypt|user(?:name)?|application_?name"
    r"|charset|useunicode|tcpkeepalive)=[^&;]*|[?&;]$",
    re.IGNORECASE,
)
_PART_FILE = re.compile(
    r"part-(?:[a-z]-)?\d{4,}(?:[-._].*)?|\d{6}_\d+(?:_copy_\d+)?|\*(?:\.[\w.]+)?"
).fullmatch
_MAY_HAVE_PARTS = re.compile(r"[=$*]|part-|/\d{6}_").search
# Several stores fold only these letters.
_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
_ABSOLUTE_PATH = re.compile(r"[/\\]|[A-Za-z]:[/\\]").match
# After an absolute path come a URL and MotherDuck.
_NOT_A_LOCAL_DATABASE = re.compile(r"[/\\]|[A-Za-z]:[/\\]|\w+://|(?:md|motherduck|ducklake):").match
_MOST_LEVELS = 3
_CLOSING_QUOTES = {"[": "]"}

_QUOTES = str.maketrans("", "", '"`[]')


class Store(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of stores.toml, which describes the members. A store with no entry has the defaults."""

    schemes: tuple[str, ...] = ()
    holds: Literal["tables", "files", "topics"] | None = None
    port: int | None = None
    hosts: tuple[tuple[str, str], ...] = ()
    unique_hosts: bool = False
    instances: bool = False
    host_is_path: bool = False
    relative_paths: bool = False
    case: Literal["upper", "lower", "ignored"] | None = None
    quotes: str = ""
    levels: int = 0
    names: tuple[tuple[str, str], ...] = ()
    part: str = ""


class Address(NamedTuple):
    """A namespace, taken apart and brought into one form."""

    store: Store
    scheme: str
    """Empty for a namespace that is no address, such as `warehouse`."""
    key: str
    account: str = ""
    path: str = ""
    """What the namespace holds of the dataset's name: a folder or a database."""


class Key(NamedTuple):
    namespace: str
    name: str
    account: str = ""

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


_UNKNOWN_STORE = Store()


@cache
def _stores() -> dict[str, Store]:
    table = tomllib.loads(Path(__file__).with_name("stores.toml").read_text(encoding="utf-8"))
    return {
        scheme: store
        for store in msgspec.convert(table, dict[str, Store]).values()
        for scheme in store.schemes
    }


@lru_cache(maxsize=4096)
def address_of(namespace: str) -> Address:
    namespace = _MASKED_PASSWORD.sub("", namespace)
    found = _ADDRESS.fullmatch(namespace)
    store = _stores().get(found["scheme"].lower(), _UNKNOWN_STORE) if found else _UNKNOWN_STORE
    if not found or (store is _UNKNOWN_STORE and not found["slashes"]):
        return Address(store, "", namespace.rstrip("/"))
    scheme = store.schemes[0] if store.schemes else found["scheme"].lower()
    if store.host_is_path:
        return Address(store, scheme, scheme + namespace[found.end("scheme") :])
    if store.holds == "topics" and "," in namespace:
        # A list of brokers, in any order.
        hosts = (address_of(f"{scheme}://{host}").key for host in namespace.partition("://")[2].split(","))
        return Address(
            store, scheme, f"{scheme}://" + ",".join(sorted({key.partition("://")[2] for key in hosts}))
        )
    host, account, rest = found["host"].lower().rstrip("."), "", (found["rest"] or "").rstrip("/")
    if store.instances:
        host, _, instance = host.partition("\\")
        rest = re.sub(r"^/[^;?]*", lambda path: path[0].lower(), f"/{instance}{rest}" if instance else rest)
    for pattern, replacement in store.hosts:
        if matched := re.search(pattern, host):
            account = matched.groupdict().get("account", account)
            host = re.sub(pattern, replacement, host)
    port = found["port"] or (host and store.port)
    # Who logs in does not change a table. It does change a home folder, and Azure puts the container there.
    matters = store.holds not in ("tables", "topics") and scheme not in ("s3", "gs")
    user = f"{found['user']}@" if found["user"] and matters else ""
    key = f"{scheme}://{user}{host}{f':{port}' if port else ''}"
    if store.holds == "files" and rest.startswith("/"):
        return Address(store, scheme, key, account, rest)
    if store.holds == "tables":
        rest = _CONNECTION_OPTION.sub("", rest)
        if database := _DATABASE_OPTION.fullmatch(rest):
            return Address(store, scheme, key, account, database[1])
    if store.levels and re.fullmatch(r"/[\w$-]+", rest):
        return Address(store, scheme, key, account, rest[1:])
    return Address(store, scheme, key + rest, account)


@lru_cache(maxsize=1 << 14)
def dataset_key(dataset: Name) -> Key:
    address = address_of(dataset.namespace)
    store, name = address.store, dataset.name
    if MASK in name:
        name = _MASKED_PASSWORD.sub("", name)
    if store.holds == "tables":
        return Key(address.key, _table_name(name.strip("/"), address), address.account)
    if store.relative_paths and address.key.endswith("//") and not (address.path or name.startswith("/")):
        return Key(address.key, f"./{name.removeprefix('./').rstrip('/')}")
    return Key(address.key, f"{address.path}/{name.lstrip('/')}".strip("/"))


def _table_name(name: str, address: Address) -> str:
    store = address.store
    for pattern, replacement in store.names:
        name = re.sub(pattern, replacement, name)
    levels = _identifiers(name, store)
    if address.path:
        (database,) = _identifiers(address.path, store)
        levels = levels if len(levels) >= (store.levels or _MOST_LEVELS) else [database, *levels]
    # A dot inside a quoted name must not pass for the dot between two names.
    return ".".join(f'"{level}"' if "." in level else level for level in levels)


def _identifiers(name: str, store: Store) -> list[str]:
    """The parts of a table's name, as the store keeps them."""
    identifiers = []
    for found in _identifier_pattern(store.quotes).finditer(name):
        text = found[1]
        closing = _CLOSING_QUOTES.get(text[:1], text[:1])
        quoted = len(text) > 1 and text[0] in store.quotes and text[-1] == closing
        text = text[1:-1].replace(closing * 2, closing) if quoted else text
        if store.case == "ignored" or (store.case == "lower" and not quoted):
            text = text.translate(_ASCII_LOWER)
        identifiers.append(text.upper() if store.case == "upper" and not quoted else text)
    return identifiers


@cache
def _identifier_pattern(quotes: str) -> re.Pattern[str]:
    pairs = [(re.escape(quote), re.escape(_CLOSING_QUOTES.get(quote, quote))) for quote in quotes]
    quoted = "".join(rf"{start}(?:[^{end}]|{end}{end})*{end}(?=\.|$)|" for start, end in pairs)
    return re.compile(rf"(?:^|\.)({quoted}[^.]*)", re.DOTALL)


def split_part(dataset: Name) -> tuple[Name, DatasetPart]:
    """The dataset that a name belongs to, and the part of it that the name stands for."""
    name = dataset.name
    if not _MAY_HAVE_PARTS(name) or address_of(dataset.namespace).scheme in _WITHOUT_FOLDERS:
        return dataset, WHOLE
    store = address_of(dataset.namespace).store
    if store.holds in ("tables", "topics"):
        table, separator, part = name.rpartition(store.part) if store.part else ("", "", "")
        return (
            (Name(dataset.namespace, table), (separator + part,))
            if table and re.fullmatch(r"\d+|__[A-Z]+__", part)
            else (dataset, WHOLE)
        )
    segments = name.rstrip("/").split("/")
    # In a bucket, the dataset above a top-level partition is the bucket itself.
    least = 0 if store.holds == "files" else 1
    end = len(segments) - bool(len(segments) > least and _PART_FILE(segments[-1]))
    while end > least and _PARTITION_FOLDER(segments[end - 1]):
        end -= 1
    if end == len(segments):
        return dataset, WHOLE
    return Name(dataset.namespace, "/".join(segments[:end]) or "/"), tuple(segments[end:])


def is_local(dataset: Name) -> bool:
    """Whether the name has no host and no absolute path, so that it depends on where the job ran."""
    address = address_of(dataset.namespace)
    if address.store.host_is_path:
        path = address.key.removeprefix(address.scheme).removeprefix("://")
        return is_in_memory(dataset) or not _NOT_A_LOCAL_DATABASE(path)
    if not address.key.endswith("//"):
        return False
    if address.store.relative_paths:
        return not (address.path or _ABSOLUTE_PATH(dataset.name))
    return address.store.holds == "tables" and bool(address.store.port) and "://" in dataset.namespace


def is_in_memory(dataset: Name) -> bool:
    return ":memory:" in dataset.namespace and address_of(dataset.namespace).store.host_is_path


def overlap(first: DatasetPart, second: DatasetPart) -> bool:
    """Whether one part lies within the other."""
    return first[: len(second)] == second[: len(first)]


def without_quotes(name: str) -> str:
    """In lower case. Two names that come to the same may be one table."""
    return name.casefold().translate(_QUOTES)

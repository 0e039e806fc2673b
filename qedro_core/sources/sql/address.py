"""Takes apart an address such as postgresql://reader@host/db#audit.art30_events:event_json."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus

from qedro_core.errors import UsageError
from qedro_core.model.identity import mask
from qedro_core.model.passwords import MASK, names_a_secret

_IN_A_FILE = ("sqlite", "duckdb")
_WELL_KNOWN = (*_IN_A_FILE, "postgresql", "postgres", "mysql", "mariadb", "mssql", "oracle")
_SCHEME = re.compile(r"([a-z][a-z0-9_]*)(?:\+\w+)?://", re.IGNORECASE).match
# A password may hold "/", "?" or "#", so any later "@" may be its end.
_PASSWORD = re.compile(r"[^:]*://[^/]*:.*@", re.DOTALL).match
_OTHER_SECRET_KEYS = re.compile(
    r"pass|key|auth|.*passphrase|password\d|credentials?_(?:base64|info)"
).fullmatch
# These tell one database from another. Any other value might be a secret that we do not know as one.
_SHOWN_PARAMETERS = ("host", "port", "dbname", "database", "service", "service_name", "catalog", "schema")


@dataclass(frozen=True)
class Login:
    """It is used only for the server of its `address`, such as postgresql://reader@host:5432/db."""

    address: str
    password: str = field(default="", repr=False)


@dataclass(frozen=True)
class DatabaseAddress:
    label: str
    url: str = field(repr=False)
    """What SQLAlchemy takes."""
    login: Login | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class TableAddress(DatabaseAddress):
    table: tuple[str, ...]
    """The table's name, after its database and schema where those are given."""
    column: str | None


def is_table_address(location: str) -> bool:
    """Other packages add schemes to SQLAlchemy, so a "#" after any scheme is taken for a table."""
    scheme = _SCHEME(location)
    return bool(scheme and (scheme[1].lower() in _WELL_KNOWN or "#" in location))


def _without_secrets(location: str) -> DatabaseAddress:
    url, hash_mark, fragment = location.partition("#")
    base, question_mark, query = url.partition("?")
    scheme, _, rest = url.partition("://")
    parameters = [parameter.partition("=") for parameter in query.split("&") if parameter]
    if _PASSWORD(location) or any(is_a_secret_setting(key, value) for key, _, value in parameters):
        # None of it is shown, as we cannot be sure where the secret ends.
        raise UsageError(
            f"the {scheme}:// address holds a password or another secret: put the password in "
            "QEDRO_DB_PASSWORD, and other secrets in the file that QEDRO_DB_CONFIG names. If it holds none, "
            "write each @ after the host as %40"
        )
    shown = "&".join(
        f"{key}={value if key in _SHOWN_PARAMETERS else MASK}" if equals else MASK
        for key, equals, value in parameters
    )
    label = mask(base + question_mark + shown + hash_mark + fragment)
    return DatabaseAddress(label, f"{scheme.lower()}://{rest}")


def parse_database_address(location: str) -> DatabaseAddress:
    if not (_SCHEME(location) and unquote(location).isprintable()):
        # It is not repeated, as it may be a connection string with a password.
        raise UsageError(
            "that is no database's address: write SCHEME://USER@HOST:PORT/DATABASE, or sqlite:///FILE"
        )
    address = _without_secrets(location)
    if "#" in location:
        raise UsageError(f"{address.label} names a table, and a survey is of a database: leave out the '#'")
    _check_file(address, "")
    return address


def parse_address(location: str) -> TableAddress:
    database = _without_secrets(location)
    label, (name, colon, column) = database.label, location.partition("#")[2].partition(":")
    table = tuple(map(unquote, name.split(".")))
    if not all(table) or len(table) > 3 or (colon and not column) or not unquote(location).isprintable():
        raise UsageError(
            f"{label if label.isprintable() else repr(label)} names no table: end the address with "
            "#TABLE, #SCHEMA.TABLE or #SCHEMA.TABLE:COLUMN"
        )
    _check_file(database, "#TABLE")
    return TableAddress(label, database.url, table, unquote(column) or None)


def _check_file(address: DatabaseAddress, ending: str) -> None:
    url, scheme = address.url, address.url.partition("://")[0]
    if _is_in_a_file(url) and (url.partition("?")[2] or not database_file(url)):
        raise UsageError(
            f"{address.label} is not a valid address: write {scheme}:///FILE{ending}, with three slashes"
        )


def database_file(location: str) -> Path | None:
    """The file that an address such as sqlite:///events.db#events names. None for any other source."""
    found = re.match(r"[^:]*:///([^?#]+)", location) if _is_in_a_file(location) else None
    return Path(unquote(found[1])) if found else None


def with_database_file(location: str, file: Path) -> str:
    """The same address for another file, as is needed where a path is relative to the config."""
    return re.sub(r"(?<=:///)[^?#]+", lambda _: quote(file.as_posix(), safe="/: "), location, count=1)


def _is_in_a_file(location: str) -> bool:
    scheme = _SCHEME(location)
    return bool(scheme and scheme[1].lower() in _IN_A_FILE)


def is_a_secret_setting(key: str, value: str) -> bool:
    key, value = unquote_plus(key).strip().lower(), unquote_plus(value)
    # A value may be a whole connection string, as that of odbc_connect is.
    return bool(names_a_secret(key) or _OTHER_SECRET_KEYS(key) or mask(value) != value)

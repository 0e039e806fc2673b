"""Connects to a database so that nothing can be written, where the database offers that."""

import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlalchemy import create_engine
from sqlalchemy.engine import URL, Connection, Engine, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError
from sqlalchemy.pool import NullPool

from qedro_core.errors import QedroError, UsageError, cannot_read, cause, missing_extra
from qedro_core.sources.servers import timeout_seconds
from qedro_core.sources.settings_file import settings_named_by
from qedro_core.sources.sql.address import (
    DatabaseAddress,
    Login,
    TableAddress,
    database_file,
    is_a_secret_setting,
)

_POSTGRESQL_DRIVERS = ("psycopg2", "psycopg")
_READ_ONLY_BY_STATEMENT = ("mysql", "mariadb", "oracle", "redshift")
_NAMING_A_SERVER = ("host", "hostaddr", "port", "service", "unix_socket")
_SETTINGS = "QEDRO_DB_CONFIG"
_IS_FLAG_OR_NUMBER = re.compile(r"true|false|0|[1-9]\d{0,9}", re.IGNORECASE | re.ASCII).fullmatch


def _password() -> str:
    return os.environ.get("QEDRO_DB_PASSWORD", "")


def secrets(address: DatabaseAddress) -> list[str]:
    """What no message may repeat."""
    given = settings_named_by(_SETTINGS).items()
    of_login = address.login.password if address.login else ""
    return [_password(), of_login, *(value for key, value in given if is_a_secret_setting(key, value))]


def _driver_settings() -> dict[str, Any]:
    """Drivers want a flag or a number as such. A password of digits stays text."""
    return {
        key: json.loads(value.lower())
        if _IS_FLAG_OR_NUMBER(value) and not is_a_secret_setting(key, value)
        else value
        for key, value in settings_named_by(_SETTINGS).items()
    }


@contextmanager
def read_only_connection(address: DatabaseAddress) -> Iterator[Connection]:
    """Its transaction is never committed."""
    with _engine(address).connect() as connection:
        if connection.dialect.name == "postgresql":
            connection = connection.execution_options(postgresql_readonly=True)
        transaction = connection.begin()
        if connection.dialect.name == "postgresql":
            # Otherwise the server would go on waiting for a lock after we have given up, and block others.
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = {math.ceil(timeout_seconds() * 1000)}")
        if connection.dialect.name in _READ_ONLY_BY_STATEMENT:
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        yield connection
        transaction.rollback()


def _engine(address: DatabaseAddress) -> Engine:
    is_for_rows = isinstance(address, TableAddress)
    try:
        url = make_url(address.url)
    except (ArgumentError, ValueError):
        raise UsageError(
            f"{address.label} is not a valid address: write SCHEME://USER@HOST:PORT/DATABASE"
            + "#TABLE" * is_for_rows
        ) from None
    if file := database_file(address.url):
        url, options = _for_a_file(url, file, address.label, bytes if is_for_rows else str)
    else:
        url, options = _for_a_server(_logged_in(url, address.login))
    try:
        return create_engine(url, poolclass=NullPool, **options)
    except NoSuchModuleError:
        raise QedroError(
            f"cannot read {address.label}: SQLAlchemy does not know {url.drivername}://. "
            "Check the spelling, or install the package that adds this database to SQLAlchemy"
        ) from None
    except ImportError as error:
        raise QedroError(
            f"cannot read {address.label}: its driver is not installed ({cause(error)}). "
            f"Install it, or name one that you have, as in {url.get_backend_name()}+DRIVER://"
        ) from None


def _for_a_file(url: URL, file: Path, label: str, texts_as: type) -> tuple[URL, dict[str, Any]]:
    """Left to themselves, these drivers create a file that is missing."""
    try:
        file.open("rb").close()
    except OSError as error:
        raise QedroError(cannot_read(label, error)) from None
    url = url.set(database=str(file.absolute()))
    if url.get_backend_name() == "duckdb":
        return url, {"connect_args": {"read_only": True}}

    def connect() -> Any:
        import sqlite3

        uri = f"{file.absolute().as_uri()}?mode=ro"
        connection = sqlite3.connect(uri, uri=True, timeout=timeout_seconds())
        # As text, one row that is not UTF-8 would end the read, with an error that quotes it.
        connection.text_factory = texts_as
        return connection

    return url, {"creator": connect}


def _logged_in(url: URL, login: Login | None) -> URL:
    own = make_url(login.address) if login else None
    if login and own and _server_of(own) == _server_of(url) and url.username in (None, own.username):
        query = {**own.query, **url.query}
        return url.set(username=own.username, password=login.password or None, query=query)
    return url.set(password=_password()) if _password() else url


def _server_of(url: URL) -> tuple[object, ...]:
    """A parameter can lead to another server than the one that the address seems to name."""
    kind = "postgresql" if url.get_backend_name() == "postgres" else url.get_backend_name()
    port = url.port or (5432 if kind == "postgresql" else None)
    return kind, (url.host or "").lower(), port, [url.query.get(key) for key in _NAMING_A_SERVER]


def _for_a_server(url: URL) -> tuple[URL, dict[str, Any]]:
    if url.drivername in ("postgresql", "postgres"):
        # SQLAlchemy's own choice depends on its version, and not on what is installed.
        driver = next(filter(find_spec, _POSTGRESQL_DRIVERS), None)
        if not driver:
            raise missing_extra("sql", "postgresql://")
        url = url.set(drivername=f"postgresql+{driver}")
    if url.drivername.partition("+")[2] not in _POSTGRESQL_DRIVERS:
        return url, {"connect_args": _driver_settings()}
    # By itself, libpq waits for minutes for a server that does not answer, and hours for one that is gone.
    seconds = math.ceil(timeout_seconds())
    defaults = {
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT") or seconds,
        "keepalives_idle": min(seconds, 3600),
        "keepalives_interval": 5,
        "client_encoding": "utf8",
    }
    defaults = {key: value for key, value in defaults.items() if key not in url.query}
    return url, {"connect_args": defaults | settings_named_by(_SETTINGS)}

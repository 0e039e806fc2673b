"""Takes the survey of one database."""

import os
import warnings
from collections.abc import Generator
from datetime import datetime

from sqlalchemy.engine import URL

from qedro_core.errors import QedroError
from qedro_core.model.dataset_keys import address_of
from qedro_core.model.survey import Survey
from qedro_core.sources.sql.address import DatabaseAddress, database_file
from qedro_core.sources.sql.connection import read_only_connection
from qedro_core.sources.sql.waiting import answers_of
from qedro_core.sources.survey.any_database import Reflection
from qedro_core.sources.survey.catalogue import Catalogue
from qedro_core.sources.survey.postgresql import PostgreSQL


def take_survey(address: DatabaseAddress, time: datetime) -> Survey:
    catalogue, namespaces = Catalogue(), []

    def steps() -> Generator[None, None, None]:
        with read_only_connection(address) as connection:
            namespaces.append(_namespace(connection.engine.url, address))
            yield
            reader = PostgreSQL if connection.dialect.name == "postgresql" else Reflection
            yield from reader(connection, catalogue).read()

    # SQLAlchemy warns of what it does not understand in a table's definition, and quotes it.
    with warnings.catch_warnings(action="ignore"):
        for _ in answers_of(steps(), address):
            pass
    if not catalogue.tables:
        raise QedroError(
            f"{address.label} shows no table to this login, so nothing was written: "
            "check the database's name, and the login's rights"
        )
    return catalogue.as_survey(namespaces[0], time)


def _namespace(url: URL, address: DatabaseAddress) -> str:
    """As OpenLineage would give it."""
    kind = url.get_backend_name()
    if file := database_file(address.url):
        return f"{kind}://{file.resolve().as_posix()}"
    if kind == "bigquery":
        return kind
    defaults = os.environ if kind == "postgresql" else {}
    host = str(url.host or url.query.get("host") or defaults.get("PGHOST") or "/")
    port = url.port or url.query.get("port") or defaults.get("PGPORT")
    # A path is that of a socket.
    host = "localhost" if host.startswith("/") else f"[{host}]" if ":" in host else host
    return address_of(f"{kind}://{host}:{port}" if port else f"{kind}://{host}").key

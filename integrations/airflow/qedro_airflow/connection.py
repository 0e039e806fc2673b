"""What Qedro takes from connections: the address and token of a Marquez API, and a database's login."""

from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from qedro_airflow.compat import AirflowFailException, BaseHook
from qedro_airflow.provider import CONNECTION_FORM, CONNECTION_NAME, CONNECTION_TYPE

if TYPE_CHECKING:
    from qedro_core import Login

_OF_POSTGRESQL = ("sslmode", "sslrootcert", "sslcert", "sslkey", "sslcrl")


class LineageApi(NamedTuple):
    address: str | None
    token: str | None


class LineageApiHook(BaseHook):
    conn_name_attr = "conn_id"
    default_conn_name = "qedro_default"
    conn_type = CONNECTION_TYPE
    hook_name = CONNECTION_NAME

    def __init__(self, conn_id: str = default_conn_name) -> None:
        super().__init__()
        self.conn_id = conn_id

    @classmethod
    def get_ui_field_behaviour(cls) -> dict[str, Any]:
        """The connection form before Airflow 3.2. Later versions read it from the provider's information."""
        return {key.replace("-", "_"): value for key, value in CONNECTION_FORM.items()}

    def get_conn(self) -> LineageApi:
        connection = self.get_connection(self.conn_id)
        # A `conn_id` in default_args is often a database's, whose password must not go out as a token.
        if connection.conn_type != CONNECTION_TYPE:
            raise AirflowFailException(
                f"The connection {self.conn_id!r} is of type {connection.conn_type!r}, "
                f"not {CONNECTION_TYPE!r}. If it comes from default_args, pass conn_id=None"
            )
        address = connection.host or None
        if address:
            url = urlsplit(address if "://" in address else f"{connection.schema or 'https'}://{address}")
            if connection.port and url.port is None:
                url = url._replace(netloc=f"{url.netloc}:{connection.port}")
            address = url.geturl()
        return LineageApi(address, connection.password or None)


def database_login(conn_id: str) -> "Login":
    from qedro_core import Login

    connection: Any = BaseHook.get_connection(conn_id)
    if connection.conn_type == "postgres":
        return Login(_address_of_postgresql(connection), connection.password or "")
    from sqlalchemy.engine import URL, make_url

    try:
        hook = connection.get_hook()
        url = make_url(hook.get_uri())
    except Exception:  # Each provider has errors of its own, and they may quote the password.
        raise AirflowFailException(
            f"The connection {conn_id!r} gives no database's address. "
            f"Check that its type {connection.conn_type!r} is a database's, whose provider is installed"
        ) from None
    address = URL.create(url.drivername, url.username, None, url.host, url.port, url.database, url.query)
    return Login(address.render_as_string(), url.password or "")


def _address_of_postgresql(connection: Any) -> str:
    """Cosmos needs no provider for it, and the provider's own address would drop the demand for TLS."""
    host = connection.host or "localhost"
    query = {key: value for key, value in connection.extra_dejson.items() if key in _OF_POSTGRESQL}
    if host.startswith("/"):
        host, query = "", query | {"host": host, "port": connection.port or 5432}
    server = host and f"{f'[{host}]' if ':' in host else host}:{connection.port or 5432}"
    user = f"{quote(connection.login, safe='')}@" if connection.login else ""
    return f"postgresql://{user}{server}/{connection.schema or ''}?{urlencode(query)}".removesuffix("?")

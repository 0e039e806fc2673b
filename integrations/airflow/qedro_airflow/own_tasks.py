"""What Qedro's own operators share: their declaration, their errors, and the way to the events."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from os import PathLike
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from qedro_airflow.compat import AirflowException, AirflowFailException
from qedro_airflow.connection import LineageApiHook, database_login
from qedro_airflow.facets import OWN_PURPOSE
from qedro_airflow.mixin import Art30Mixin

if TYPE_CHECKING:
    from qedro_core import Project, Reading

Location = str | PathLike[str]
Locations = Location | Sequence[Location]


class OwnOperator(Art30Mixin):
    """Its work imports the core, as DAG files are parsed far more often than a task runs."""

    purpose = OWN_PURPOSE
    legal_basis = "legal-obligation"
    _pair_is_whole = False

    def execute(self, context: Any) -> dict[str, Any]:
        from qedro_core import QedroError, UsageError

        try:
            return self._work(context)
        except UsageError as error:  # No retry can mend it.
            raise AirflowFailException(str(error)) from None
        except QedroError as error:
            raise AirflowException(str(error)) from None

    def _work(self, context: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _warn(self, what: str, sentence: str) -> None:
        from qedro_core import printable

        self.log.warning("%s: %s", what, printable(sentence))


class ReadingOperator(OwnOperator):
    template_fields: Sequence[str] = ("source", "conn_id", "db_conn_id", "events_table", "config")

    def __init__(
        self,
        *,
        source: Locations | None = None,
        conn_id: str | None = None,
        db_conn_id: str | None = None,
        events_table: str | None = None,
        config: Location | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source = templatable(source)
        self.conn_id = conn_id
        self.db_conn_id = db_conn_id
        self.events_table = events_table
        self.config = templatable(config)
        if events_table and not db_conn_id:
            raise ValueError(f"{self._name} has an events_table, which needs the db_conn_id of its database")

    @property
    def _name(self) -> str:
        return f"{type(self).__name__} {self.task_id!r}"

    @property
    def _has_sources(self) -> bool:
        return bool(listed(self.source) or self.conn_id or self.events_table or self.config)

    def _sources_and_reading(self, **how: Any) -> "tuple[list[str] | None, Reading]":
        """Without any source, the config's are read."""
        from qedro_core import Reading

        sources, token = self._sources_and_token()
        login = database_login(self.db_conn_id) if self.db_conn_id else None
        if login and self.events_table:
            sources.append(f"{login.address}#{self.events_table}")
        return sources or None, Reading(token=token, login=login, **how)

    def _sources_and_token(self) -> tuple[list[str], str | None]:
        sources = [str(source) for source in listed(self.source)]
        if not self.conn_id:
            return sources, None
        address, token = LineageApiHook(self.conn_id).get_conn()
        origins = {
            _origin(source) for source in sources if source.lower().startswith(("http://", "https://"))
        }
        if address and origins - {_origin(address)}:
            raise AirflowFailException(
                f"A source is not at the address of the connection {self.conn_id!r}, whose token it would get"
            )
        if not (address or sources):
            raise AirflowFailException(
                f"There is no source, and the connection {self.conn_id!r} has no address"
            )
        return [*sources, address] if address and not origins else sources, token


class RecordOperator(ReadingOperator):
    """It takes the options that decide what the record holds."""

    template_fields: Sequence[str] = (
        *ReadingOperator.template_fields,
        *("vocabulary", "activities", "register", "survey", "since", "until", "days", "as_of", "cache"),
    )

    def __init__(
        self,
        *,
        vocabulary: Location | None = None,
        activities: Location | None = None,
        register: Locations | None = None,
        survey: Locations | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        days: int | str | None = None,
        as_of: str | date | None = None,
        cache: Location | None = None,
        workers: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary = templatable(vocabulary)
        self.activities = templatable(activities)
        self.register = templatable(register)
        self.survey = templatable(survey)
        self.since = since
        self.until = until
        self.days = days
        self.as_of = as_of
        self.cache = templatable(cache)
        self.workers = workers
        if not (self._has_sources or register or survey):
            raise ValueError(
                f"{self._name} needs a source, a conn_id with an address, a register, "
                f"or a config that names them"
            )

    def _project(self, **further: Any) -> "Project":
        from qedro_core import Project, UsageError

        sources, reading = self._sources_and_reading(workers=self.workers, cache=self.cache)
        try:
            days = None if self.days is None else int(str(self.days))
        except ValueError:
            raise UsageError(f"days must be a whole number, not {self.days!r}") from None
        return Project(
            sources,
            config=self.config,
            vocabulary=self.vocabulary,
            activities=self.activities,
            register=listed(self.register),
            survey=listed(self.survey),
            as_of=self.as_of,
            since=self.since,
            until=datetime.now(UTC) if self.until is None else self.until,
            days=days,
            live=True,
            reading=reading,
            **further,
        )


def keep_result(context: Any, result: dict[str, Any]) -> None:
    """A task that fails returns nothing, and a callback or a later task may still want to know."""
    context["ti"].xcom_push("return_value", result)


def templatable(given: Any) -> Any:
    """Local paths as text: Airflow renders no template in a Path, and 3.1 fails on one that is not there."""
    if isinstance(given, list | tuple):
        return [templatable(item) for item in given]
    return str(given) if isinstance(given, PurePath) and not hasattr(type(given), "fs") else given


def listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc

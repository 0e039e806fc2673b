"""The operators that go with `RopaOperator`: they archive, survey and notify."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from qedro_airflow.compat import AirflowException
from qedro_airflow.connection import database_login
from qedro_airflow.own_tasks import (
    Location,
    OwnOperator,
    ReadingOperator,
    RecordOperator,
    keep_result,
    templatable,
)

_MOST_NAMED = 10


class ArchiveOperator(ReadingOperator):
    """Adds the new events to the archive `to`. It fails where `qedro archive` would exit with 3."""

    template_fields: Sequence[str] = (*ReadingOperator.template_fields, "to", "delete_before")

    def __init__(self, *, to: Location, delete_before: str | date | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.to = templatable(to)
        self.delete_before = delete_before
        if not self._has_sources:
            raise ValueError(f"{self._name} needs a source, a conn_id, an events_table or a config")

    def _work(self, context: Any) -> dict[str, Any]:
        import qedro_core

        sources, reading = self._sources_and_reading()
        done = qedro_core.archive(
            sources, to=self.to, config=self.config, reading=reading, delete_before=self.delete_before
        )
        self.log.info("Read %d events, and added %d to %s", done.read, done.added, self.to)
        if done.question:
            self._warn("The archive asks", done.question)
        if done.failures:
            named = qedro_core.printable("; ".join(done.failures[:_MOST_NAMED]))
            raise AirflowException(f"Keep the raw events, since the archive is not whole: {named}")
        return {"read": done.read, "added": done.added, "deleted": done.deleted}


class SurveyOperator(OwnOperator):
    """Writes the survey of the connection's database to `out`."""

    template_fields: Sequence[str] = ("db_conn_id", "out")

    def __init__(self, *, db_conn_id: str, out: Location, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.db_conn_id = db_conn_id
        self.out = templatable(out)

    def _work(self, context: Any) -> dict[str, Any]:
        import qedro_core

        login = database_login(self.db_conn_id)
        done = qedro_core.survey(login.address, out=self.out, login=login)
        self.log.info("Wrote %s, with %d tables and views of %s", done.path, done.tables, done.namespace)
        for sentence in done.not_seen:
            self._warn("Not seen", sentence)
        return {"path": str(done.path), "tables": done.tables, "columns": done.columns, "roles": done.roles}


class NotifyOperator(RecordOperator):
    """Tells the officer and the owners what is new. If it fails, a retry sends only what is still owed."""

    def __init__(self, *, config: Location, dry_run: bool = False, **kwargs: Any) -> None:
        super().__init__(config=config, **kwargs)
        # Every operator has a method called dry_run.
        self.only_logs = dry_run

    def _work(self, context: Any) -> dict[str, Any]:
        import qedro_core

        # These leave a result only if they succeed. Airflow's versions have no common way to ask for a state.
        earlier = (own for own in self.upstream_list if isinstance(own, ArchiveOperator | SurveyOperator))
        has_failed = any(own.do_xcom_push and context["ti"].xcom_pull(own.task_id) is None for own in earlier)
        done = self._project().notify(dry_run=self.only_logs, after_failure=has_failed)
        for own in done.messages:
            if self.only_logs:
                self.log.info("Would send to %s: %s\n%s", own.to, own.subject, own.text)
            else:
                self.log.info("Sent to %s: %s", own.to, own.subject)
        for name in done.unknown_owners:
            self._warn("This owner in the config owns no entry", name)
        result = {"sent": [] if self.only_logs else [own.to for own in done.messages]}
        if done.problems:
            keep_result(context, result)
            raise AirflowException(qedro_core.printable("; ".join(done.problems)))
        return result

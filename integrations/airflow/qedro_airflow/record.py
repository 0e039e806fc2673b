"""`RopaOperator`: writes the record from a DAG."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from os import PathLike
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from qedro_airflow.compat import AirflowException, AirflowFailException
from qedro_airflow.connection import LineageApiHook
from qedro_airflow.mixin import Art30Mixin

if TYPE_CHECKING:
    from qedro_airflow.places import Place

Location = str | PathLike[str]


class RopaOperator(Art30Mixin):
    """Reads lineage from `source` and writes the Art. 30 record to each `out`, in the format of its suffix.

    Returns `{complete, reasons, paths}`, and `lost_evidence` where `previous` names an earlier JSON
    record. With `questions`, it also writes the owners' workbooks into that folder. With `strict`, it fails
    after writing when the mark is withheld.
    """

    template_fields: Sequence[str] = (
        *("source", "out", "previous", "conn_id", "cache"),
        *("config", "vocabulary", "activities", "view", "since", "until", "days"),
        *("register", "controller", "lang", "as_of", "questions"),
    )

    purpose = "accountability"
    legal_basis = "legal-obligation"
    _pair_is_whole = False

    def __init__(
        self,
        *,
        out: Location | Sequence[Location],
        source: Location | Sequence[Location] | None = None,
        config: Location | None = None,
        vocabulary: Location | None = None,
        activities: Location | None = None,
        view: str = "art30",
        since: str | date | None = None,
        until: str | date | None = None,
        days: int | str | None = None,
        conn_id: str | None = None,
        previous: Location | None = None,
        strict: bool = False,
        cache: Location | None = None,
        workers: int | None = None,
        register: Location | Sequence[Location] | None = None,
        controller: str | None = None,
        lang: str | None = None,
        as_of: str | date | None = None,
        questions: Location | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.out = _templatable(out)
        self.source = _templatable(source)
        self.config = _templatable(config)
        self.vocabulary = _templatable(vocabulary)
        self.activities = _templatable(activities)
        self.view = view
        self.since = since
        self.until = until
        self.days = days
        self.conn_id = conn_id
        self.previous = _templatable(previous)
        self.strict = strict
        self.cache = _templatable(cache)
        self.workers = workers
        self.register = _templatable(register)
        self.controller = controller
        self.lang = lang
        self.as_of = as_of
        self.questions = _templatable(questions)
        if not (_listed(source) or conn_id or register or config):
            raise ValueError(
                f"RopaOperator {self.task_id!r} needs a source, a conn_id with an address, a register, "
                f"or a config that names them"
            )
        if not _listed(out):
            raise ValueError(f"RopaOperator {self.task_id!r} needs at least one path in out")

    def execute(self, context: Any) -> dict[str, Any]:
        # Imported here, as DAG files are parsed far more often than this task runs.
        from qedro_core import QedroError, UsageError

        try:
            result = self._publish()
        except UsageError as error:  # No retry can mend it.
            raise AirflowFailException(str(error)) from None
        except QedroError as error:
            raise AirflowException(str(error)) from None
        if self.strict and not result["complete"]:
            raise AirflowFailException(
                f"The record is written, without the mark: {' '.join(result['reasons'])}"
            )
        return result

    def _publish(self) -> dict[str, Any]:
        import qedro_core
        from qedro_airflow.places import Place

        places = [Place(out) for out in _listed(self.out)]
        for place in places:
            qedro_core.format_for(place.name)
        sources, options = self._sources_and_options()
        project = qedro_core.Project(sources, columns=bool(self.questions), live=True, **options)
        report = project.ropa(self.view)
        # A view that has no mark of its own passes on the verdict of its record.
        verdict = report if isinstance(report, qedro_core.Report) else report.record
        result = {"complete": verdict.complete, "reasons": list(verdict.reasons)}
        if self.previous:
            # Before writing, as the previous record is often the one about to be replaced.
            result["lost_evidence"] = self._lost_evidence(Place(self.previous), report)
        for place in places:
            place.write(report)
            self.log.info("Wrote %s", place.name)
        if waiting := getattr(report, "waiting", None):
            self.log.warning("Proposals that wait in the inbox, and are not in this record: %d", waiting)
        if self.questions:
            workbooks = project.ask(self.questions)
            result["questions"] = list(map(str, workbooks))
            self.log.info("Wrote %d workbooks to %s", len(workbooks), self.questions)
        if verdict.complete:
            self.log.info("The record earns the mark: it rests on its own evidence.")
        for reason in verdict.reasons:
            self.log.warning("The mark is withheld: %s", qedro_core.printable(reason))
        return result | {"paths": [place.name for place in places]}

    def _sources_and_options(self) -> tuple[list[str] | None, dict[str, Any]]:
        import qedro_core

        sources, token = self._sources_and_token()
        try:
            days = None if self.days is None else int(str(self.days))
        except ValueError:
            raise qedro_core.UsageError(f"days must be a whole number, not {self.days!r}") from None
        return sources or None, {
            "register": _listed(self.register),
            "controller": self.controller,
            "lang": self.lang,
            "as_of": self.as_of,
            "config": self.config,
            "vocabulary": self.vocabulary,
            "activities": self.activities,
            "since": self.since,
            "until": datetime.now(UTC) if self.until is None else self.until,
            "days": days,
            "reading": qedro_core.Reading(workers=self.workers, cache=self.cache, token=token),
        }

    def _sources_and_token(self) -> tuple[list[str], str | None]:
        sources = [str(source) for source in _listed(self.source)]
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

    def _lost_evidence(self, previous: "Place", report: Any) -> list[str] | None:
        """A sentence for each loss of evidence, or None where the previous record cannot be compared."""
        import qedro_core

        try:
            if (before := previous.read()) is None:
                self.log.info("There is no record at %s to compare with.", previous.name)
                return None
            findings = qedro_core.diff(before, report).findings
        except qedro_core.QedroError as error:
            self.log.warning("The record was not compared with %s: %s", previous.name, error)
            return None
        lost = [f"{finding.activity}: {finding.message}" for finding in findings if finding.loses_evidence]
        self.log.info("Differences from %s: %d", previous.name, len(findings))
        for message in lost:
            self.log.warning("Evidence lost: %s", qedro_core.printable(message))
        return lost


def _templatable(given: Any) -> Any:
    """Local paths as text: Airflow renders no template in a Path, and 3.1 fails on one that is not there."""
    if isinstance(given, list | tuple):
        return [_templatable(item) for item in given]
    return str(given) if isinstance(given, PurePath) and not hasattr(type(given), "fs") else given


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc

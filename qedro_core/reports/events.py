"""`events`: is the lineage readable?"""

from qedro_core.evidence.fold import UNKNOWN_TYPE
from qedro_core.evidence.history import History
from qedro_core.model import document as doc
from qedro_core.model.findings import by_code, in_words
from qedro_core.record.reading import reading_findings
from qedro_core.record.scope import Scope, scope_of
from qedro_core.reports.base import Report, judged
from qedro_core.reports.cells import column
from qedro_core.reports.scope import amounts_in_view, amounts_read, draw_scope
from qedro_core.wording import say

_MOST_PLACES = 5


class Events(Report, frozen=True, kw_only=True):
    event_types: dict[str, int]
    scope: Scope

    def document(self) -> doc.Document:
        jobs, datasets, events = amounts_in_view(self.scope)
        limits = say(
            "This says whether what was found could be read. "
            "It cannot tell whether every job sent its events."
        )
        return doc.Document(
            " · ".join((events, jobs, datasets, *amounts_read(self.scope))),
            self._verdict(say("Every record was read.")),
            draw_scope(self.scope, self.context, say("Scope of this report"), (), limits),
            self,
            self._body,
            verdict_first=True,
        )

    def _body(self) -> list[doc.Block]:
        types = [
            doc.Row([say("unknown") if kind == UNKNOWN_TYPE else kind, count])
            for kind, count in self.event_types.items()
        ]
        of_files = (finding for finding in self.findings if finding.subject_kind not in ("run", "report"))
        places = {alike[0].code: list(map(in_words, alike[:_MOST_PLACES])) for alike in by_code(of_files)}
        problems = [
            doc.Row([code, count, doc.Items(places[code], stacked=True)])
            for code, count in self.scope.problems.items()
        ]
        columns = [
            column("kind", say("kind")),
            column("count", say("count")),
            column("places", say("first places")),
        ]
        return [
            doc.Table(
                say("Events by type"),
                [column("type", say("type")), column("events", say("events"))],
                types,
                main=True,
            ),
            *([doc.Table(say("Problems"), columns, problems)] if problems else []),
            *self._finding_tables(),
        ]


def build_events(history: History) -> Events:
    return Events(
        **judged("events", reading_findings(history)),
        event_types=dict(sorted(history.event_types.items(), key=lambda item: (-item[1], item[0]))),
        scope=scope_of(history, len(history.datasets)),
    )

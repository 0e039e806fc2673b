"""`RopaOperator`: writes the record from a DAG."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from qedro_airflow.compat import AirflowFailException
from qedro_airflow.own_tasks import Location, Locations, RecordOperator, keep_result, listed, templatable

if TYPE_CHECKING:
    from qedro_core import AnyPath

_OF_A_DIFFERENCE = ("code", "activity", "title", "field", "message", "is_of_substance", "loses_evidence")
_MOST_NAMED = 10


class RopaOperator(RecordOperator):
    """Reads lineage from `source` and writes the Art. 30 record to each `out`, in the format of its suffix.

    Returns `{complete, reasons, paths, stale_approvals}`, and `differences` and `lost_evidence` where
    `previous` names an earlier JSON record. With `questions`, it also writes the owners' workbooks into that
    folder. It fails after writing if `strict` or `fail_on` closes the gate.
    """

    template_fields: Sequence[str] = (
        *RecordOperator.template_fields,
        *("out", "previous", "view", "controller", "lang", "questions", "baseline", "allow", "fail_on"),
    )

    def __init__(
        self,
        *,
        out: Locations,
        view: str = "art30",
        previous: Location | None = None,
        strict: bool = False,
        baseline: Location | None = None,
        allow: str | Sequence[str] = (),
        fail_on: str | Sequence[str] = (),
        controller: str | None = None,
        lang: str | None = None,
        questions: Location | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.out = templatable(out)
        self.view = view
        self.previous = templatable(previous)
        self.strict = strict
        self.baseline = templatable(baseline)
        self.allow = listed(allow)
        self.fail_on = listed(fail_on)
        self.controller = controller
        self.lang = lang
        self.questions = templatable(questions)
        if not listed(out):
            raise ValueError(f"{self._name} needs at least one path in out")

    def _work(self, context: Any) -> dict[str, Any]:
        import qedro_core

        paths, baseline = list(map(_path, listed(self.out))), self.baseline and _path(self.baseline)
        for path in paths:
            qedro_core.format_for(path)
            if baseline and qedro_core.is_within(path, baseline):
                raise qedro_core.UsageError(f"{baseline} is the baseline, and is never overwritten")
        project = self._project(columns=bool(self.questions), controller=self.controller, lang=self.lang)
        report = project.ropa(self.view)
        closing = qedro_core.gate(
            report, strict=self.strict, baseline=baseline, allow=self.allow, fail_on=self.fail_on
        )
        # A view that has no mark of its own passes on the verdict of its record.
        verdict = report if isinstance(report, qedro_core.Report) else report.record
        by_purpose = report if self.view == "purposes" else project.ropa("purposes")
        result = {
            "complete": verdict.complete,
            "reasons": list(verdict.reasons),
            "paths": list(map(str, listed(self.out))),
            "stale_approvals": self._stale_approvals(by_purpose),
        }
        if self.previous:
            # Before writing, as the previous record is often the one about to be replaced.
            result |= self._compared(_path(self.previous), report)
        qedro_core.write(report, paths)
        self.log.info("Wrote %s", ", ".join(map(str, paths)))
        if waiting := getattr(report, "waiting", None):
            self.log.warning("Proposals that wait in the inbox: %d", waiting)
        if self.questions:
            workbooks = project.ask(self.questions)
            result["questions"] = list(map(str, workbooks))
            self.log.info("Wrote %d workbooks to %s", len(workbooks), self.questions)
        if verdict.complete:
            self.log.info("The record earns the mark: it rests on its own evidence.")
        for reason in verdict.reasons:
            self._warn("The mark is withheld", reason)
        if closing:
            keep_result(context, result)
            named = [f"{own.code}: {own.message}" for own in closing[:_MOST_NAMED]]
            more = f" And {len(closing) - len(named):,} more." if closing[_MOST_NAMED:] else ""
            raise AirflowFailException(
                qedro_core.printable(f"The record is written, and the gate closed. {' '.join(named)}{more}")
            )
        return result

    def _stale_approvals(self, by_purpose: Any) -> list[dict[str, Any]]:
        import msgspec

        stale = [own for own in by_purpose.purposes if own.approval.state in ("changed", "overdue")]
        for found in (own for own in by_purpose.findings if own.code.startswith("approval-")):
            self._warn("An approval is stale", found.message)
        return [
            {
                "entry": own.id,
                "title": own.title,
                "owner": own.owner,
                **msgspec.json.decode(msgspec.json.encode(own.approval)),
            }
            for own in stale
        ]

    def _compared(self, previous: "AnyPath", report: Any) -> dict[str, Any]:
        """Both results are None where the previous record cannot be compared."""
        import qedro_core

        unknown = {"differences": None, "lost_evidence": None}
        try:
            findings = qedro_core.diff(previous.read_bytes(), report).findings
        except FileNotFoundError:
            self.log.info("There is no record at %s to compare with.", previous)
            return unknown
        except (OSError, qedro_core.QedroError) as error:
            self.log.warning("The record was not compared with %s: %s", previous, error)
            return unknown
        lost = [f"{own.activity}: {own.message}" for own in findings if own.loses_evidence]
        self.log.info("Differences from %s: %d", previous, len(findings))
        for own in (own for own in findings if own.loses_evidence or own.is_of_substance):
            self._warn("Evidence lost" if own.loses_evidence else "Changed", f"{own.activity}: {own.message}")
        differences = [{key: getattr(own, key) for key in _OF_A_DIFFERENCE} for own in findings]
        return {"differences": differences, "lost_evidence": lost}


def _path(given: Any) -> "AnyPath":
    import qedro_core

    # No shell has expanded it.
    return qedro_core.path_of(os.path.expanduser(given) if isinstance(given, str) else given)

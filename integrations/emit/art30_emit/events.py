"""Builds the OpenLineage events of a run."""

from datetime import datetime, timezone

from openlineage.client.event_v2 import Job, Run, RunEvent, RunState
from openlineage.client.facet_v2 import RunFacet, error_message_run, tags_run

from art30_emit import facets
from art30_emit.run_details import Failure, RunDetails

# A recursion may give a very long trace, and backends refuse large events.
_LONGEST_TEXT = 32_000


def run_event(run: RunDetails, state: str, time: float, failure: Failure | None) -> RunEvent:
    """One event of the run. It holds the whole declaration, so it is evidence even if the other is lost."""
    run_facets: dict[str, RunFacet] = {}
    if run.label:
        label = tags_run.TagsRunFacetFields("run_id", run.label, source="USER")
        run_facets["tags"] = tags_run.TagsRunFacet([label], producer=facets.PRODUCER)
    if failure:
        run_facets["errorMessage"] = error_message_run.ErrorMessageRunFacet(
            message=failure.message,
            programmingLanguage=failure.language,
            stackTrace=failure.trace and _shortened(failure.trace),
            producer=facets.PRODUCER,
        )
    return RunEvent(
        eventType=RunState(state),
        eventTime=datetime.fromtimestamp(time, timezone.utc).isoformat(timespec="microseconds"),
        producer=facets.PRODUCER,
        run=Run(run.id, run_facets),
        job=Job(*run.job, facets.job_facets(run.declared)),
        inputs=facets.inputs(run.declared),
        outputs=facets.outputs(run.declared),
    )


def _shortened(text: str) -> str:
    over, half = len(text) - _LONGEST_TEXT, _LONGEST_TEXT // 2
    return f"{text[:half]}\n[{over} characters left out]\n{text[-half:]}" if over > 0 else text

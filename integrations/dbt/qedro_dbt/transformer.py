"""Adds the `processing` facet to dbt-ol's events, for consumers that do not read dbt's meta."""

import logging
from typing import Any

from openlineage.client.serde import Serde
from openlineage.client.transport.transform import EventTransformer

from art30_emit.facets import FACET_KEY, ProcessingJobFacet
from qedro_core import Declaration, __version__
from qedro_dbt.facets import read_meta

__all__ = ["ProcessingTransformer"]

_log = logging.getLogger(__name__)


class ProcessingTransformer(EventTransformer):
    """Adds the facet from a node's `meta`. Use it in the OpenLineage client's `transform` transport."""

    def transform(self, event: Any) -> Any:
        try:
            _add_facet(event)
        except Exception:  # The client would drop the event.
            _log.warning("could not add the processing facet; the event is sent as it was", exc_info=True)
        return event


def _add_facet(event: Any) -> None:
    if not hasattr(event, "run"):
        return
    facets, tags = event.job.facets or {}, (event.run.facets or {}).get("tags")
    # A test carries the meta of the model that it tests, and with the facet would become an activity.
    if not tags or FACET_KEY in facets or getattr(facets.get("jobType"), "jobType", None) == "TEST":
        return
    for fact in read_meta(Serde.to_dict(tags)):
        if isinstance(fact, Declaration) and not fact.in_halves:
            facet = ProcessingJobFacet(
                fact.purpose, fact.legal_basis, producer=f"urn:qedro:dbt:{__version__}"
            )
            event.job.facets = {**facets, FACET_KEY: facet}

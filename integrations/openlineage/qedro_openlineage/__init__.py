"""A transformer for the OpenLineage client. It cuts events down before they leave the job."""

import logging
from copy import copy
from typing import Any

import attrs
from openlineage.client.serde import Serde
from openlineage.client.transport.transform import EventTransformer

__all__ = ["CutDownTransformer"]
_log = logging.getLogger(__name__)
_MASK = "***"
_FACET_HOLDERS = ("facets", "inputFacets", "outputFacets")
# Kafka's transport takes its message key from the first, and others choose by the second how to send.
# They need them as objects.
_READ_BY_TRANSPORTS = {"parent", "jobType"}


class CutDownTransformer(EventTransformer):
    """Keeps of each event what `qedro archive` keeps. Use it in the client's `transform` transport."""

    def transform(self, event: Any) -> Any:
        from qedro_core import cut_down

        try:
            cut = cut_down(Serde.to_dict(event))
        except Exception as error:
            # Sent whole it would leak. Dropped, nobody would miss the run. Without facets it costs the mark.
            _log.warning(
                "An event could not be cut down (%s), and is sent without its facets.", type(error).__name__
            )
            cut = {}
        if producer := getattr(event, "producer", None):
            event.producer = cut.get("producer") or _masked_name(producer, "")["namespace"]
        for key in ("run", "job", "dataset"):
            if subject := getattr(event, key, None):
                _take_over(subject, cut.get(key, {}))
        for key in ("inputs", "outputs"):
            for place, dataset in enumerate(getattr(event, key, None) or ()):
                _take_over(dataset, cut[key][place] if key in cut else {})
        if isinstance(sql := cut.get("job", {}).get("facets", {}).get("sql"), dict):
            sql["query"] = _MASK  # The facet's schema demands one, and Marquez refuses an event without it.
        return event


def _take_over(subject: Any, cut: dict[str, Any]) -> None:
    if hasattr(subject, "name"):
        names = cut or _masked_name(subject.namespace, subject.name)
        for key in ("namespace", "name"):
            if getattr(subject, key):
                setattr(subject, key, names.get(key, _MASK))
    for key in _FACET_HOLDERS:
        if hasattr(subject, key):
            sent, facets = getattr(subject, key), cut.get(key, {})
            for name in facets.keys() & _READ_BY_TRANSPORTS:
                facets[name] = _in_the_form_of(sent[name], facets[name])
            setattr(subject, key, facets)


def _masked_name(namespace: object, name: object) -> dict[str, str]:
    """For an event that cannot be cut down. The name is put into one that can."""
    from qedro_core import cut_down

    event = {
        "eventTime": "2000-01-01T00:00:00Z",
        "job": {"namespace": "-", "name": "-"},
        "inputs": [{"namespace": str(namespace), "name": str(name)}],
    }
    try:
        masked: dict[str, str] = cut_down(event)["inputs"][0]
    except Exception:
        return {"namespace": _MASK, "name": _MASK}
    return masked


def _in_the_form_of(sent: Any, cut: Any) -> Any:
    """The values of `cut`, in objects of the classes that `sent` has."""
    if not (attrs.has(type(sent)) and isinstance(cut, dict)):
        return cut
    same = copy(sent)
    for field in attrs.fields(type(sent)):
        # Past the validators, which refuse a member that was cut away.
        object.__setattr__(same, field.name, _in_the_form_of(getattr(sent, field.name), cut.get(field.name)))
    return same

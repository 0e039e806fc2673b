"""Reading and validating emitted events. The Airflow tests use it too."""

import json

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from tests.support.machine import ROOT, outside

FACET_SCHEMA = ROOT / "schemas" / "openlineage-art30-processing-facet.json"


def read_events(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def states(events):
    return [event["eventType"] for event in events]


def pair(event):
    """The halves that the event's `processing` facet has, or None without one."""
    facet = event["job"].get("facets", {}).get("processing")
    return facet and {key: value for key, value in facet.items() if not key.startswith("_")}


def names(datasets):
    return [(dataset["namespace"], dataset["name"]) for dataset in datasets]


def tags(dataset):
    return [(tag["key"], tag["value"]) for tag in dataset["facets"].get("tags", {}).get("tags", [])]


def facet_errors(facet):
    return _errors(json.loads(FACET_SCHEMA.read_text()), facet, Registry())


def spec_errors(event):
    """What OpenLineage's own schemas say against the event and against each standard facet in it."""
    schemas = [json.loads(path.read_text()) for path in outside("openlineage-spec").glob("*.json")]
    registry = Registry().with_resources(
        (schema["$id"], Resource.from_contents(schema)) for schema in schemas
    )
    datasets = event["inputs"] + event["outputs"]
    facets = [facet for part in (event["run"], event["job"], *datasets) for facet in part["facets"].values()]
    ours = [facet for facet in facets if facet["_producer"].startswith("urn:qedro:")]
    assert event["schemaURL"].startswith("https://openlineage.io/spec/2-0-2/")
    errors = _errors({"$ref": event["schemaURL"]}, event, registry)
    for facet in ours:
        if facet["_schemaURL"].startswith("https://openlineage.io/"):
            errors += _errors({"$ref": facet["_schemaURL"]}, facet, registry)
    return errors


def _errors(schema, value, registry):
    checker = Draft202012Validator.FORMAT_CHECKER
    assert {"uri", "date-time"} <= checker.checkers.keys()  # Each needs a package of its own.
    validator = Draft202012Validator(schema, registry=registry, format_checker=checker)
    return [error.message for error in validator.iter_errors(value)]

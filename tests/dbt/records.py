"""Reports and commands as a user gets them."""

import json
import subprocess

from click.testing import CliRunner

import qedro_airflow.plugin
import qedro_core
import qedro_dbt.plugin
from qedro_dbt.commands import dbt
from tests.dbt.projects import HERE, clean_environment
from tests.support.machine import SCRIPTS


def as_json(report):
    return json.loads(qedro_core.render(report, "json"))


def record(*sources, **window):
    config = str(HERE / "shop" / "qedro.yaml")
    return as_json(qedro_core.ropa([str(source) for source in sources], config=config, **window))


def events(*sources):
    return list(qedro_core.iter_events([str(source) for source in sources]))


def node_events(*sources):
    """Without the start and the end of each invocation, which only the table always has."""
    return [event for event in events(*sources) if not event["job"]["name"].startswith("invocation.")]


def activities(record, prefix):
    """The record's activities in the shape of `SHOP`, with the prefix removed from dataset names."""
    return {
        activity["name"]: (
            activity["purpose"]["value"],
            activity["legal_basis"]["value"],
            *([name.removeprefix(prefix) for name in activity[side]] for side in ("reads", "writes")),
        )
        for activity in record["activities"]
    }


def runs(record):
    return {activity["name"]: activity["runs"] for activity in record["activities"]}


def classification(record):
    return {
        activity["name"]: {(entry["key"], entry["value"]) for entry in activity["classification"]}
        for activity in record["activities"]
    }


def qedro(*arguments, cwd=None, **environment):
    command = [SCRIPTS / "qedro", *arguments]
    return subprocess.run(
        command, cwd=cwd, env=clean_environment() | environment, capture_output=True, text=True
    )


def in_process(*arguments):
    """A `qedro dbt` command without the cost of a new process."""
    arguments = list(map(str, arguments))
    return CliRunner().invoke(dbt, arguments, catch_exceptions=False)


def facts(on, facets, *, archived=False):
    """What the plugins' readers make of the facets. An archive keeps only the members that they need."""
    readers = [*qedro_dbt.plugin.qedro_facet_readers(), *qedro_airflow.plugin.qedro_facet_readers()]
    found = []
    for reader in readers:
        if reader.on == on and (facet := (facets or {}).get(reader.key)):
            paths = [path.split(".") for path in (*reader.needs, "_producer")]
            found += reader.read(_only(facet, paths) if archived else facet)
    return found


def _only(value, paths):
    if isinstance(value, list):
        return [_only(item, paths) for item in value]
    if [] in paths or not isinstance(value, dict):
        return value
    below = {key: [rest for first, *rest in paths if first in (key, "*")] for key in value}
    return {key: _only(value[key], rest) for key, rest in below.items() if rest}

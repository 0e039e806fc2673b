"""What the nightly run still lacks, a sentence for each thing. `found` is what settings.py says."""

import os
import re
import tomllib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

import qedro_core
from qedro_airflow.check import is_listed
from qedro_airflow.nightly_files import SETTINGS
from qedro_core import AnyPath


def in_airflow(found: dict[str, Any], events: AnyPath) -> Iterator[str]:
    places, reads_the_folder = found["events_go_to"], str(events) in found["sources"]
    if places is None:
        yield "Airflow has no OpenLineage provider. Install Qedro's extra 'airflow'."
    elif not places:
        fix = f"Give it the variable in {SETTINGS}" if reads_the_folder else "Set its transport"
        yield f"Airflow sends no events. {fix}, and restart it."
    elif reads_the_folder and not any(own.startswith((f"{events}/", f"{events}{os.sep}")) for own in places):
        yield (
            f"Airflow sends its events elsewhere, by this transport: {', '.join(places)}. Delete the DAG's "
            "file, and add --source with that place to this command. "
            f"Or join your transport and that in {SETTINGS} in one of the type 'composite'."
        )
    for source in (own for own in found["sources"] if not (re.search("://|{{", own) or os.path.exists(own))):
        yield f"The source {source} does not exist here. Check its spelling in the task 'archive'."
    for conn_id in (own for own, exists in found["connections"].items() if not exists):
        yield f"Airflow has no connection '{conn_id}'. Add it, with a login for the database."
    if found["connections"] and not (find_spec("sqlglot") and find_spec("psycopg2")):
        yield "Reading a database needs the extra 'sql'. In a clone of Qedro, run: pip install \".[sql]\""


def in_the_dags(found: dict[str, Any], folder: Path) -> Iterator[str]:
    see = f"See `qedro airflow check {folder}`."
    if found["broken"]:
        yield f"{len(found['broken']):,} of the DAG files cannot be imported. {see}"
    if undeclared := sum(map(is_listed, found["tasks"])):
        yield f"A purpose or a legal basis is missing or wrong for {undeclared:,} of the tasks. {see}"
    if found["runs_dbt"] and not (found["has_events_table"] or found["sources"][1:]):
        yield (
            "Cosmos runs dbt, and the DAG reads no events of the dbt package. "
            "Delete the DAG's file, and add --database and --events-table to this command."
        )


def in_the_config(found: dict[str, Any], config: AnyPath) -> Iterator[str]:
    project = qedro_core.Project(qedro_core.evidence_of([]), config=config)
    project.check_config()
    content = config.read_bytes()
    written = tomllib.loads(content.decode()) if config.suffix == ".toml" else yaml.safe_load(content) or {}
    for key, wanted in (("sources", found["archives"]), ("surveys", found["surveys"])):
        named = set(_places_in(written.get(key), config.parent))
        for place in (own for own in wanted if own not in named):
            yield f"The config does not name {place}, which the DAG writes. Add it under '{key}:'."
    if not written.get("reviews"):
        yield "The config has no folder for decisions. The officer makes one at the desk, under Settings."
    if not all(own.name for own in project.snapshot().companies):
        yield "The config does not name the controller. The officer enters it at the desk, under Settings."
    if not written.get("notify"):
        yield "The config has no address of the officer. She enters it at the desk, under Settings."
    else:
        yield from (own[:1].upper() + own[1:] for own in project.check_addresses())


def _places_in(given: Any, folder: AnyPath) -> Iterator[str]:
    for own in given if isinstance(given, list) else [given]:
        text = str(own.get("path") if isinstance(own, dict) else own)
        yield text.rstrip("/") if "://" in text else str(qedro_core.path_of(text, folder))

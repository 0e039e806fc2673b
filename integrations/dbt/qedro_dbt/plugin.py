"""Registers with the core. It loads on every `qedro` command, so the rest is imported when needed."""

import os
import re
from typing import TYPE_CHECKING

from qedro_core import FacetReader, Source, SourceRequest, hookimpl
from qedro_dbt import exposures, facets

if TYPE_CHECKING:
    import click


@hookimpl
def qedro_facet_readers() -> list[FacetReader]:
    tags = ("tags.key", "tags.value", "tags.source")
    task = tuple(f"airflow_task.{key}" for key in facets.TASK_KEYS)
    written = tuple(f"exposures.{key}" for key in exposures.KEYS)
    planned = ("planned.node", "planned.namespace", "planned.name")
    return [
        FacetReader("job", "dbt_node", facets.read_node, needs=("unique_id",)),
        FacetReader("job", "dbt_node", facets.advise_node, needs=("unique_id",)),
        FacetReader("job", "jobType", facets.advise_job, needs=("integration",)),
        FacetReader("run", "dbt_run", facets.read_invocation, needs=("invocation_id", "target_name", *task)),
        FacetReader("run", "art30_run", facets.read_own_run, needs=("left_out", *planned)),
        FacetReader("run", "tags", facets.read_meta, needs=tags),
        FacetReader("run", "tags", facets.read_owners, needs=tags),
        FacetReader("run", "tags", facets.read_dbt_tags, needs=("tags.key", "tags.source")),
        FacetReader("dataset", "tags", facets.read_misread_values, needs=tags),
        FacetReader(
            "dataset", "art30_exposures", exposures.read_exposures, needs=("exposures.name", *written)
        ),
        FacetReader("dataset", "dbt_exposures", exposures.read_exposures, needs=("exposures.name",)),
    ]


@hookimpl
def qedro_source(request: SourceRequest) -> Source | None:
    location = request.location
    dbt_file = re.fullmatch(r"run_results\.json|manifest\.json|dbt\.log(\.\d+)?", os.path.basename(location))
    if not (dbt_file and os.path.isfile(location)) and not any(
        os.path.isfile(os.path.join(location, name))
        for name in ("dbt_project.yml", "run_results.json", "dbt.log")
    ):
        return None
    from qedro_dbt.sources import source_at

    return source_at(request)


@hookimpl
def qedro_commands() -> "list[click.Command]":
    from qedro_dbt.commands import dbt

    return [dbt]

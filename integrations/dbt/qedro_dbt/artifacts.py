"""Turns `run_results.json` and `manifest.json` into the events that the end hook would have written."""

import os
import re
from collections.abc import Container
from datetime import UTC, datetime
from pathlib import Path

from qedro_core import Message, Notice, translatable
from qedro_dbt.history import SavedEvents
from qedro_dbt.macros import Macros
from qedro_dbt.manifests import version_views
from qedro_dbt.project import FileError, Project, connection
from qedro_dbt.shapes import Arguments, Manifest, Result, RunResults, read_artifact

_NAMING_VARIABLES = ("DBT_ART30_NAMESPACE", "OPENLINEAGE_NAMESPACE")
_RECORDED_NODES = ("model.", "seed.", "snapshot.", "test.")


def read_artifacts(folder: Path, known: Container[str]) -> tuple[SavedEvents | None, list[Notice]]:
    """The invocation that the folder describes, unless it is `known` from the hook, which saw more."""
    path = folder / "run_results.json"
    try:
        run = read_artifact(path, RunResults)
        return (None, []) if run.metadata.invocation_id in known else _convert(path, run)
    except FileError as error:
        return None, [Notice("unread-file", str(error.path), error.reason)]


def _convert(path: Path, run: RunResults) -> tuple[SavedEvents | None, list[Notice]]:
    # The commit must be the one that dbt ran, so it is never taken from this process.
    environment = {name: os.environ[name] for name in _NAMING_VARIABLES if name in os.environ}
    environment |= run.metadata.env
    art30, args = Macros(environment, {}), run.args
    if args.which not in art30.recorded_commands() or args.empty:
        command = "--empty" if args.empty else args.which.replace("generate", "docs generate")
        return None, [
            Notice(
                "passed-over",
                str(path),
                translatable("written by dbt {command}, which builds no data", command=command),
            )
        ]

    if any(_was_mocked(result) for result in run.results):
        what = translatable("written in Cosmos's async mode, in which dbt runs no SQL")
        return None, [Notice("passed-over", str(path), what)]

    manifest = read_artifact(path.with_name("manifest.json"), Manifest)
    nodes = art30.all_nodes(manifest)
    if manifest.metadata.invocation_id != run.metadata.invocation_id:
        raise FileError(
            path,
            "manifest.json is from another dbt command, so it cannot say what these runs declared; "
            "copy both files straight after the build",
        )
    for result in run.results:
        if result.unique_id.startswith(_RECORDED_NODES) and result.unique_id not in nodes:
            raise FileError(path, translatable("{node} is not in manifest.json", node=result.unique_id))

    notices = []
    note, address = _warehouse_address(path.parent, args, manifest)
    namespace = art30.dataset_namespace(address)
    if not environment.get("DBT_ART30_NAMESPACE") and address["type"] != "bigquery":
        notices.append(Notice("note", str(path), note.filled(namespace=namespace)))
    if args.defer:
        message = translatable(
            "dbt ran with --defer, and only the art30 package can tell which tables it really read"
        )
        notices.append(Notice("source-cut-short", str(path), message))
    invocation = {
        "id": run.metadata.invocation_id,
        "project": manifest.metadata.project_name,
        # A default target is not in the artifacts, and today's profile may name another than the run's.
        "target": args.target,
        "namespace": namespace,
        "external_root": address.get("external_root"),
        "full_refresh": args.full_refresh,
        "store_failures": args.store_failures,
        "version_views": version_views(manifest, nodes, args.latest_version_pointer_enabled_by_default),
    }
    events = art30.run_events([_result_for_macros(result, run) for result in run.results], nodes, invocation)
    lines = [(str(path), number, event["json"].encode()) for number, event in enumerate(events, 1)]
    return SavedEvents(run.metadata.invocation_id, lines), notices


def _was_mocked(result: Result) -> bool:
    response = result.adapter_response
    return bool(response and re.fullmatch(r"mock_\w+_adapter_response", str(response.message)))


def _result_for_macros(result: Result, run: RunResults) -> dict[str, str]:
    starts = [_in_utc(step.started_at) for step in result.timing if step.started_at]
    ends = [_in_utc(step.completed_at) for step in result.timing if step.completed_at]
    metadata = run.metadata
    return {
        "unique_id": result.unique_id,
        "status": result.status,
        "started": min(starts, default=_in_utc(metadata.invocation_started_at or metadata.generated_at)),
        "ended": max(ends, default=_in_utc(metadata.generated_at)),
    }


def _in_utc(time: datetime) -> str:
    return (time.astimezone(UTC) if time.tzinfo else time).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _warehouse_address(folder: Path, args: Arguments, manifest: Manifest) -> tuple[Message, dict[str, str]]:
    """A note on where the warehouse's address was found, and the address.

    Artifacts name no host. Only the profile that the run itself named is read, as another may be dev's.
    """
    adapter = manifest.metadata.adapter_type or "dbt"
    project = _project(folder, args, manifest)
    if project and args.profiles_dir:
        beside = args.profiles_dir == args.project_dir
        profiles = (project.folder if beside else project.folder / args.profiles_dir) / "profiles.yml"
        found = connection(profiles, args.profile or project.settings.get("profile"), args.target)
        if found and found[1].get("type") == adapter:
            note = translatable(
                "the datasets' namespace is '{namespace}', from the target '{target}' in {file}; "
                "DBT_ART30_NAMESPACE sets another",
                target=found[0],
                file=str(profiles),
            )
            return note, {"external_root": "."} | found[1]
    note = translatable(
        "the datasets' namespace is '{namespace}', because dbt's artifacts name no host and the run's "
        "profile cannot be read here; DBT_ART30_NAMESPACE sets another"
    )
    return note, {"type": adapter}


def _project(folder: Path, args: Arguments, manifest: Manifest) -> Project | None:
    for candidate in (os.path.normpath(folder / ".."), args.project_dir):
        try:
            project = Project.at(Path(candidate)) if candidate else None
        except FileError:
            continue
        if project and project.settings.get("name") == manifest.metadata.project_name:
            return project
    return None

"""Finds and reads the manifest that a command was given."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from qedro_core import UsageError
from qedro_dbt.macros import Macros
from qedro_dbt.project import FileError, Project, rendered
from qedro_dbt.shapes import Manifest, Node, read_artifact

_NODE_FOLDERS = {"model-paths": "models", "seed-paths": "seeds", "snapshot-paths": "snapshots"}
_NODE_SUFFIXES = {".sql", ".py", ".csv", ".yml", ".yaml"}


@dataclass(frozen=True)
class Parsed:
    """What `dbt parse` made of a project. `project` is None where the manifest lies outside one."""

    manifest: Manifest
    project: Project | None
    path: Path
    is_current: bool
    """The project's files are known to be those that dbt parsed."""

    @cached_property
    def macros(self) -> Macros:
        return Macros({}, self.project.variables if self.project else {})

    @cached_property
    def nodes(self) -> dict[str, Any]:
        """Everything that has a unique id, exposures too."""
        nodes: dict[str, Any] = self.macros.all_nodes(self.manifest)
        return nodes

    @cached_property
    def activities(self) -> dict[str, Node]:
        """The models, seeds and snapshots, apart from ephemeral models."""
        nodes = (item for item in self.manifest.nodes.items() if item[1]["resource_type"] != "test")
        return {key: node for key, node in nodes if self.macros.is_activity(node)}


def version_views(
    manifest: Manifest, nodes: Mapping[str, Any], by_default: bool | None
) -> dict[str, str | None]:
    """The view of each model's latest version. None where a macro names it, which only dbt can run."""
    views = Macros({}, {}).version_views(nodes, nodes, manifest.metadata.dbt_version, by_default)
    is_renamed = any(
        key.endswith("generate_latest_version_pointer_alias") and not key.startswith("macro.dbt.")
        for key in manifest.macros
    )
    return dict.fromkeys(views) if is_renamed else dict(views)


def read_manifest(location: Path) -> Parsed:
    """`location` is a project, a manifest, or a folder that holds one, such as dbt's `--state` takes."""
    try:
        if not (location / "dbt_project.yml").exists() and (location / "manifest.json").is_file():
            location /= "manifest.json"
        if location.is_file():
            path, home = location, location.absolute().parent.parent
            project = Project.at(home) if (home / "dbt_project.yml").is_file() else None
        else:
            project = Project.at(location)
            path = _current_manifest(project)
        return Parsed(read_artifact(path, Manifest), project, path, is_current=path != location)
    except FileError as error:
        raise UsageError(str(error)) from None


def _current_manifest(project: Project) -> Path:
    """The project's manifest. One older than the project's files is refused, as it may lack a model."""
    manifest = project.target / "manifest.json"
    if not manifest.is_file():
        raise FileError(manifest, "not found; run `dbt parse` first")
    files = [project.folder / "dbt_project.yml"]
    for key, default in _NODE_FOLDERS.items():
        folders = project.settings.get(key)
        for folder in folders if isinstance(folders, list) else [default]:
            found = (project.folder / (rendered(folder) or default)).rglob("*")
            files += [path for path in found if path.suffix in _NODE_SUFFIXES and path.is_file()]
    newest = max(files, key=lambda path: path.stat().st_mtime_ns)
    if newest.stat().st_mtime_ns > manifest.stat().st_mtime_ns:
        raise FileError(manifest, f"older than {newest}; run `dbt parse` first")
    return manifest

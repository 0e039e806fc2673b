"""Finds the warehouse that a manifest was parsed for. A manifest names neither its host nor its target."""

import os
from pathlib import Path
from typing import NamedTuple

from qedro_core import UsageError
from qedro_dbt.macros import Macros
from qedro_dbt.manifests import Parsed
from qedro_dbt.project import connection, target_schemas


class Warehouse(NamedTuple):
    namespace: str | None
    """None if it is not known which one real runs report."""
    external_root: str | None


def warehouse_of(parsed: Parsed, profiles_dir: Path | None, target: str | None) -> Warehouse:
    adapter = parsed.manifest.metadata.adapter_type
    addresses = [
        address if address and address.get("type") == adapter else None
        for address in _addresses(parsed, profiles_dir, target)
    ]
    art30 = Macros({}, {})
    namespaces = {art30.dataset_namespace(own) if own else None for own in addresses}
    roots = {own.get("external_root", ".") if own else None for own in addresses}
    # BigQuery has one namespace for everyone.
    usual = adapter if adapter == "bigquery" else _only(namespaces)
    return Warehouse(os.environ.get("DBT_ART30_NAMESPACE") or usual, _only(roots))


def _addresses(parsed: Parsed, profiles_dir: Path | None, target: str | None) -> list[dict[str, str] | None]:
    """The address of each target that the manifest may have been parsed for."""
    project = parsed.project
    profile = os.environ.get("DBT_PROFILE") or (project.settings.get("profile") if project else None)
    folders = [profiles_dir] if profiles_dir else [*([project.folder] if project else ()), Path("~/.dbt")]
    files = (Path(os.path.expanduser(folder), "profiles.yml") for folder in folders)
    file = next(filter(os.path.isfile, files), None)
    schemas = target_schemas(file, profile) if file else {}
    if not profile and (target or profiles_dir):
        raise UsageError(
            f"{parsed.path} lies outside a dbt project, so its profile is not known: set DBT_PROFILE"
        )
    if not schemas and (target or profiles_dir):
        raise UsageError(f"{file or folders[0]}: the profile '{profile}' cannot be read here")
    if target and target not in schemas:
        raise UsageError(f"{file}: the profile has no target '{target}', only {', '.join(schemas)}")
    # A node that asks for no schema of its own gets that of the target.
    used = {node["schema"] for node in parsed.activities.values() if not node["config"].get("schema")}
    fitting = [name for name, schema in schemas.items() if schema in used]
    if target and schemas[target] and fitting and target not in fitting:
        raise UsageError(
            f"{parsed.path} has the schema of the target '{fitting[0]}': "
            f"run `dbt parse --target {target}` first"
        )
    possible = [name for name, schema in schemas.items() if name in fitting or not (fitting and schema)]
    found = (connection(file, profile, name) for name in ([target] if target else possible) if file)
    return [own[1] if own else None for own in found]


def _only(values: set[str | None]) -> str | None:
    return next(iter(values)) if len(values) == 1 else None

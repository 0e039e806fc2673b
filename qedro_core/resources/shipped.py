"""The demo and the schemas that come with the package."""

import shutil
from pathlib import Path

from qedro_core.errors import UsageError, cannot_write
from qedro_core.model.paths import StrPath, local_path

_PACKAGE = Path(__file__).parents[1]
_BUILD_OUTPUT = shutil.ignore_patterns("__pycache__", "target", "logs", "dbt_packages", "*.duckdb")


def shipped(folder: str) -> Path:
    # An editable install takes the checkout's, as its own copy would go stale.
    packaged = _PACKAGE / "_shipped" / folder
    return packaged if packaged.exists() else _PACKAGE.parent / folder


def copy_demo(folder: StrPath = "qedro-demo") -> Path:
    """Copy the demo into a new or empty folder."""
    target = local_path(folder, "the demo")
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise UsageError(f"{target} exists and is not an empty folder: name another")
        shutil.copytree(
            shipped("demo"), target, ignore=_BUILD_OUTPUT, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
    except OSError as error:
        raise cannot_write(target, error) from None
    return target

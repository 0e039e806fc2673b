"""Asks Airflow in another process, as DAG files and Airflow print, log and change global state."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from qedro_airflow.provider import NEEDS_AIRFLOW
from qedro_core import QedroError, printable


def answer_of(module: str, what: object, *arguments: object) -> Any:
    """The module writes JSON into the file that its first argument names. `what` is for the error."""
    if not find_spec("airflow"):
        raise QedroError(NEEDS_AIRFLOW)
    with TemporaryDirectory() as scratch:
        result = Path(scratch, "result.json")
        environment = os.environ | {"AIRFLOW__CORE__LOAD_EXAMPLES": "false"}
        environment["AIRFLOW__CORE__DAGBAG_IMPORT_ERROR_TRACEBACK_DEPTH"] = "100"
        # Cosmos keeps these caches in Airflow's database, which a check must neither need nor change.
        environment["AIRFLOW__COSMOS__ENABLE_CACHE_DBT_LS"] = "false"
        environment["AIRFLOW__COSMOS__ENABLE_CACHE_DBT_YAML_SELECTORS"] = "false"
        if not os.path.exists(os.path.expanduser("~/airflow")):
            environment.setdefault("AIRFLOW_HOME", scratch)  # Importing Airflow would create one.
        command = [sys.executable, "-P", "-m", f"qedro_airflow.{module}", result, *arguments]
        done = subprocess.run(
            list(map(str, command)),
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        if not result.exists():
            last_line = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise QedroError(f"Airflow could not read {what}: {printable(last_line)}")
        return json.loads(result.read_text())

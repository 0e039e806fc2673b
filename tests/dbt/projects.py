"""dbt projects in temporary folders, and what the tests expect of the one in `shop/`."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from qedro_dbt.install import install
from tests.support.machine import SCRIPTS

HERE = Path(__file__).parent
DUCKDB = {"type": "duckdb", "path": "shop.duckdb", "schema": "analytics"}
NO_POSTGRES = {"type": "postgres", "host": "127.0.0.1", "port": 1} | dict.fromkeys(
    ("user", "password", "dbname", "schema"), "unused"
)
"""Parsing connects to nothing."""
AWKWARD_PURPOSE = "Grüße für \"O'Neil\" {x} {{ y }} \\n 100% ***** '); drop table crm.orders; --"

# Job: purpose, legal basis, reads, writes. The ephemeral models and the skipped `winback` are no activities.
SHOP = {
    "model.shop.churn_scores": (
        *("churn-prediction", "legitimate-interest"),
        *(["analytics.stg_customers"], ["analytics.churn_scores"]),
    ),
    "model.shop.invoices": (
        *("invoicing", "contract"),
        *(["analytics.stg_customers", "analytics.vat_rates", "crm.orders"], ["analytics.invoices"]),
    ),
    "model.shop.newsletter": (
        *(AWKWARD_PURPOSE, "consent"),
        *(["analytics.customer_history"], ["analytics.audience"]),
    ),
    "model.shop.stg_customers": (
        *("customer-care", "contract"),
        *(["crm.tbl_customers"], ["analytics.stg_customers"]),
    ),
    "seed.shop.vat_rates": ("tax-rates", "legal-obligation", [], ["analytics.vat_rates"]),
    "snapshot.shop.customer_history": (
        *("audit-trail", "legitimate-interest"),
        *(["crm.tbl_customers"], ["analytics.customer_history"]),
    ),
}


def clean_environment():
    """The environment without the variables that dbt, the hooks or the OpenLineage client read."""
    ours = ("DBT_", "OPENLINEAGE", "GIT_", "GITHUB_", "CI_", "BUILD_", "BITBUCKET_", "CIRCLE_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    path = os.pathsep.join([str(SCRIPTS), kept["PATH"]])
    return kept | {"PATH": path, "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str


class DbtServer:
    """A process that runs dbt commands. QEDRO_TEST_DBT_PYTHON names the interpreter of another version."""

    def __init__(self, scratch, python=None):
        self._output = scratch / "output"
        python = python or os.environ.get("QEDRO_TEST_DBT_PYTHON", sys.executable)
        rehearsed = [Project.shop(self, scratch / own["type"], own).folder for own in (NO_POSTGRES, DUCKDB)]
        self.process = subprocess.Popen(
            [python, "-P", HERE / "dbt_server.py", *rehearsed],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=clean_environment() | {"HOME": str(scratch)},
        )

    def run(self, folder, arguments, environment):
        request = {"folder": folder, "arguments": arguments, "environment": environment}
        print(
            json.dumps(request | {"output": self._output}, default=str), file=self.process.stdin, flush=True
        )
        return Outcome(int(self.process.stdout.readline()), self._output.read_text())


class Project:
    def __init__(self, server, folder):
        self.server, self.folder = server, folder

    @classmethod
    def shop(cls, server, folder, output=DUCKDB):
        shutil.copytree(HERE / "shop", folder, dirs_exist_ok=True)
        return cls(server, folder).connect(output).with_package()

    @classmethod
    def of(cls, server, folder, files, output=DUCKDB):
        bare = {"dbt_project.yml": "{name: shop, profile: shop}", "qedro.yaml": "controller: Shop GmbH"}
        return cls(server, folder).write(bare | files).connect(output).with_package()

    def connect(self, output):
        profile = {"shop": {"target": "dev", "outputs": {"dev": output, "prod": output | {"schema": "prod"}}}}
        return self.write({"profiles.yml": json.dumps(profile)})

    def with_package(self):
        """Installs the package as `dbt deps` would leave it. test_install.py runs the real command."""
        shutil.copytree(install(self.folder)[0], self.folder / "dbt_packages" / "art30")
        return self

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        return self

    def copy(self, folder):
        return Project(self.server, shutil.copytree(self.folder, folder, dirs_exist_ok=True))

    def dbt(self, *arguments, status=0, variables=None, **environment):
        arguments = [*arguments, *(["--vars", json.dumps(variables)] if variables else [])]
        outcome = self.server.run(self.folder, arguments, environment)
        assert outcome.status == status, outcome.output
        return outcome.output

    def artifacts(self, folder):
        """Copies the manifest and the run results alone, as dbt Cloud or Cosmos hands them over."""
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("manifest.json", "run_results.json"):
            shutil.copy(self.folder / "target" / name, folder)
        return folder


def postgres_output(server, database):
    server.sql(f"create database {database}")
    address = {"host": server.host, "port": server.port, "user": server.user, "password": "unused"}
    return {"type": "postgres", "dbname": database, "schema": "analytics", "threads": 2, **address}

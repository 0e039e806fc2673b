"""A real PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.machine import free_port, program


@dataclass(frozen=True)
class Postgres:
    """Trusts every connection from this machine, apart from those of a role that `needs_a_password`."""

    port: int
    host: str = "127.0.0.1"
    user: str = "postgres"

    def sql(self, statement, database="postgres", user=None):
        command = [
            _tool("psql"),
            "-h",
            self.host,
            "-p",
            str(self.port),
            "-U",
            user or self.user,
            "-d",
            database,
        ]
        command += ["-XAt", "-v", "ON_ERROR_STOP=1", "-c", statement]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def needs_a_password(self, role, password):
        self.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{password}'")
        rules = Path(self.sql("SHOW hba_file"))
        rules.write_text(f"host all {role} all scram-sha-256\n{rules.read_text()}")
        self.sql("SELECT pg_reload_conf()")


def _tool(name):
    return program(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))


@contextmanager
def running_postgres():
    # PostgreSQL refuses to run as root.
    owner = "postgres" if os.geteuid() == 0 else None
    server = Postgres(free_port())
    with tempfile.TemporaryDirectory() as folder:

        def run(tool, *arguments):
            command = [_tool(tool), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=owner, cwd=folder, stdout=subprocess.DEVNULL)

        if owner:
            shutil.chown(folder, owner)
        run("initdb", "-U", server.user, "-A", "trust", "-E", "UTF8", "--no-sync")
        options = (
            f"-h {server.host} -p {server.port} -k {folder} -F -c shared_preload_libraries=pg_stat_statements"
        )
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", options)
        try:
            yield server
        finally:
            run("pg_ctl", "stop", "-m", "immediate")

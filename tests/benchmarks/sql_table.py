#!/usr/bin/env python3
"""Time `qedro ropa` on the events of a folder, and on the same events in a PostgreSQL table.

python tests/benchmarks/make_estate.py build/estate --days 56
python -m tests.benchmarks.sql_table build/estate
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from tests.support.machine import SCRIPTS
from tests.support.postgres import running_postgres


def measure(name, source):
    for _ in range(3):
        started = time.monotonic()
        command = [SCRIPTS / "qedro", "ropa", source, "--workers", "1", "--format", "json"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        print(f"{name}: {time.monotonic() - started:.1f} s, {usage.ru_maxrss // 1024} MiB")


def main(folder):
    with running_postgres() as server:
        server.sql("create table raw (line text)")
        for path in sorted(folder.rglob("*json*")):
            # Characters that JSON never holds, so that each line is taken as it is.
            server.sql(f"\\copy raw from '{path}' (format csv, quote e'\\x01', delimiter e'\\x02')")
        server.sql(
            "create table dbt as select line::json ->> 'eventTime' as event_time, line as event_json "
            "from raw; "
            "create table marquez as select event_time::timestamptz, event_json::jsonb as event from dbt; "
            "create index on marquez (event_time desc); drop table raw; analyze"
        )
        print(server.sql("select count(*) from dbt"), "rows")
        measure("files", folder)
        for table in ("dbt", "marquez"):
            measure(
                f"{table}'s table", f"postgresql://{server.user}@{server.host}:{server.port}/postgres#{table}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

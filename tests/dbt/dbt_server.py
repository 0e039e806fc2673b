"""Runs dbt's real command line, each time in a fresh fork, so that dbt is imported only once.

Projects that are given as arguments are parsed first, so that no fork parses dbt's own macros again.
"""

import gc
import json
import os
import signal
import sys

import dbt.adapters.duckdb
import dbt.adapters.postgres
import dbt.task.build
import dbt.task.docs.generate  # noqa: F401
from dbt.cli.main import cli, dbtRunner
from dbt_common.events.functions import reset_metadata_vars
from dbt_common.tests import enable_test_caching


def run(folder, arguments, environment, output):
    # A dbt that hangs must fail its test, not the whole suite.
    signal.alarm(180)
    os.chdir(folder)
    os.environ.update(environment)
    with open(output, "wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.argv = ["dbt", *arguments]
    cli()


# No fork lives long enough to need it, and it costs each of them a copy of all that was imported.
gc.disable()
enable_test_caching()
for rehearsed in sys.argv[1:] * 2:  # The second time, dbt learns to load what it saved.
    places = "--project-dir", rehearsed, "--profiles-dir", rehearsed
    # The static parser starts threads, for which a fork would wait for ever.
    assert dbtRunner().invoke(["parse", "--quiet", "--no-static-parser", *places]).success
reset_metadata_vars()
while line := sys.stdin.readline():
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    else:
        run(**json.loads(line))

"""Times `qedro dbt diff` on a generated project, after a real `dbt parse` of two versions."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCRIPTS = Path(sys.executable).parent
FOLDERS = 20
COLUMNS = 8


def write_project(folder, models, schema, first_purpose):
    """Each model reads two earlier ones, and has a tag, documented columns and one test."""
    described = []
    for number in range(models):
        parents = ", ".join(f"{{{{ ref('m{parent}') }}}}" for parent in {number - 1, number // 2} if number)
        path = folder / "models" / f"team{number % FOLDERS}" / f"m{number}.sql"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("select 1 as c0" + (f" from {parents}" if parents else ""))
        columns = [{"name": f"c{column}", "description": "A column."} for column in range(COLUMNS)]
        columns[0]["data_tests"] = ["unique"]
        columns[1]["config"] = {"meta": {"data_category": "contact"}}
        described.append({"name": f"m{number}", "config": {"tags": ["nightly"]}, "columns": columns})
    purposes = [first_purpose, *(f"purpose-{number}" for number in range(1, FOLDERS))]
    teams = {
        f"team{number}": {"+meta": {"processing": {"purpose": purpose, "legal_basis": "contract"}}}
        for number, purpose in enumerate(purposes)
    }
    output = {"type": "duckdb", "path": "shop.duckdb", "schema": schema}
    for name, content in {
        "models/schema.yml": {"models": described},
        "dbt_project.yml": {"name": "shop", "profile": "shop", "models": {"shop": teams}},
        "profiles.yml": {"shop": {"target": "only", "outputs": {"only": output}}},
    }.items():
        (folder / name).write_text(json.dumps(content))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="Parse into this folder, and reuse it the next time.")
    options = parser.parse_args()
    folder = options.keep or Path(tempfile.mkdtemp())
    environment = os.environ | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DO_NOT_TRACK": "1"}
    for name, schema, purpose in (("base", "prod", "newsletter"), ("head", "ci", "profiling")):
        if not (folder / name / "target" / "manifest.json").exists():
            write_project(folder / name, options.models, schema, purpose)
            subprocess.run([SCRIPTS / "dbt", "-q", "parse"], cwd=folder / name, env=environment, check=True)
    (folder / "reviews").mkdir(exist_ok=True)
    for label, config in (("without reviews", ""), ("with reviews", "reviews: reviews")):
        (folder / "qedro.yaml").write_text(f"controller: Shop GmbH\n{config}")
        seconds = []
        for _ in range(options.repeats):
            began = time.perf_counter()
            command = [SCRIPTS / "qedro", "dbt", "diff", "base", "head", "--format", "json"]
            done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE)
            seconds.append(time.perf_counter() - began)
        changes = len(json.loads(done.stdout)["changes"])
        print(
            f"{label}: {statistics.median(seconds):.1f} s, at worst {max(seconds):.1f} s, {changes} changes"
        )
    if not options.keep:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()

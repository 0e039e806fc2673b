"""The inputs of the benchmark, each with its true counts."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
CAPTURES = HERE.parent / "data" / "captures"


def made_once(make):
    """Keeps what `make(folder, ...)` wrote, and the counts that it returned."""

    def cached(folder, *arguments):
        counts = folder.with_suffix(".counts")
        if not counts.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            counts.write_text(json.dumps(make(folder, *arguments)))
        return folder, json.loads(counts.read_text())

    return cached


@made_once
def estate(folder, jobs=1000, days=50):
    command = [sys.executable, HERE / "make_estate.py", folder, f"--jobs={jobs}", f"--days={days}"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


@made_once
def archived(folder, program, original):
    subprocess.run([program, "archive", original[0], "--to", folder], check=True, stdout=subprocess.DEVNULL)
    return original[1]


@made_once
def reshaped(folder, shape, original):
    source, counts = original
    lines = (line for day in sorted(source.iterdir()) for line in day.read_bytes().splitlines(keepends=True))
    if shape == "single files":
        for number, line in enumerate(lines):
            (folder / f"{number:06}.json").write_bytes(line)
    elif shape == "gzipped days":
        for day in source.iterdir():
            (folder / f"{day.name}.gz").write_bytes(gzip.compress(day.read_bytes(), 6))
    elif shape == "one array":
        with open(folder / "events.json", "wb") as out:
            out.writelines((b"," if number else b"[") + line.rstrip() for number, line in enumerate(lines))
            out.write(b"]")
    else:
        with (
            gzip.open(folder / "events.gz", "wb", 6)
            if "gzip" in shape
            else open(folder / "events", "wb") as out
        ):
            out.writelines(lines)
    return counts


@made_once
def captures(folder, days=50, copies=15):
    """Real Airflow and dbt events, with fresh run and invocation ids and another date in each copy."""
    text = "".join(path.read_text() for path in sorted(CAPTURES.glob("*.jsonl")))
    for day in range(days):
        dated = text.replace("2026-12-25", f"2026-{1 + day // 28:02}-{1 + day % 28:02}")
        with open(folder / f"{day}.ndjson", "w") as out:
            for copy in range(copies):
                fresh = f'"{day:04x}{copy:04x}'
                out.write(re.sub(r'"[0-9a-f]{8}(?=-[0-9a-f]{4}-)', fresh, dated))
    return {"events": text.count("\n") * days * copies}

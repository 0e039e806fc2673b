"""Times whole processes, interleaved in one run, and checks our answers against the generator's counts."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import inbox
import inputs
import untidy

QEDRO = Path(sys.executable).with_name("qedro")
DEMO = Path(__file__).parents[2] / "demo"
LOOP = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    for line in open(path, "rb"):
        json.loads(line)
"""
DUCKDB = """
import duckdb, sys
columns = {"eventTime": "TIMESTAMP", "run": "STRUCT(runId VARCHAR)", "job": "STRUCT(name VARCHAR)"}
events = duckdb.read_json(sys.argv[1] + "/*", columns=columns, format="newline_delimited")
events.aggregate("job.name, count(DISTINCT run.runId), max(eventTime)").fetchall()
"""


class Contender(NamedTuple):
    name: str
    command: list
    counts: dict | None = None
    prepare: object = None
    rounds: int | None = None


def ours(name, source, *options, **rest):
    folder, counts = source
    return Contender(name, [QEDRO, "ropa", folder, "--out", "r.json", *options], counts, **rest)


def loop(source):
    return Contender("json.loads loop", [sys.executable, "-c", LOOP, source[0]])


def beside_earlier(programs, name, *arguments, **rest):
    yield Contender(name, [QEDRO, *arguments], **rest)
    if programs.earlier:
        yield Contender(f"{name}, earlier", [programs.earlier, *arguments], **rest)


def cache_of_yesterday(folder, program=QEDRO, cache="--cache=cache"):
    newest = max(folder.iterdir())
    aside = newest.rename(folder.with_suffix(".aside"))
    subprocess.run([program, "events", folder, cache], check=True, stdout=subprocess.DEVNULL)
    aside.rename(newest)
    time.sleep(0.1)


def cold_and_cached(source, earlier):
    folder, counts = source
    yield loop(source)
    for name, program, cache in (("qedro", QEDRO, "--cache=cache"), ("earlier", earlier, "--cache=earlier")):
        if program:
            command = [program, "ropa", folder, "--out=r.json"]
            prepare = partial(cache_of_yesterday, folder, program, cache)
            yield Contender(f"{name}, cold", command, counts)
            yield Contender(f"{name}, warm cache, one new day", [*command, cache], counts, prepare)


def cold_and_warm(work, programs):
    estate = inputs.estate(work / "estate")
    yield from cold_and_cached(estate, programs.earlier)
    yield ours("qedro, cold, --workers 1", estate, "--workers=1")
    yield Contender("DuckDB, one GROUP BY", [sys.executable, "-c", DUCKDB, estate[0]])
    if programs.other:
        command = [programs.other, "ropa", estate[0], "--out", "other.json"]
        yield Contender("the other qedro", command, rounds=1)


def year(work, programs):
    yield from cold_and_cached(inputs.estate(work / "year", 1000, 365), programs.earlier)


def archive(work, programs):
    estate = inputs.estate(work / "estate")
    archived = inputs.archived(work / "archive", QEDRO, estate)
    sizes = [sum(path.stat().st_size for path in source[0].rglob("*.*")) for source in (estate, archived)]
    print(
        f"  {sizes[0]:,} bytes of events make {sizes[1]:,} in the archive: "
        f"{sizes[0] / sizes[1]:.0f} times less"
    )
    yield ours("the raw files", estate)
    yield ours("their archive", archived)
    afresh = partial(shutil.rmtree, "archive", ignore_errors=True)
    yield from beside_earlier(programs, "writing it", "archive", estate[0], "--to=archive", prepare=afresh)


def shapes(work, programs):
    estate = inputs.estate(work / "estate")
    yield loop(estate)
    for shape in ("one file", "one array", "gzipped days", "one gzipped file", "single files"):
        yield ours(shape, inputs.reshaped(work / shape, shape, estate))


def captures(work, programs):
    yield from cold_and_cached(inputs.captures(work / "captures"), programs.earlier)


def reports(work, programs):
    estate = inputs.estate(work / "estate")
    yield ours("ropa", estate)
    for arguments in (
        ["quality"],
        ["provenance", "--dataset=table_999", "--depth=1000"],
        ["erasure", "--dataset=source_0", "--depth=1000"],
        ["ropa", "--view=deployer"],
        ["ropa", "--view=purposes"],
        ["lookup", "--dataset=table_500"],
        ["lookup", "--subject=customer"],
    ):
        yield Contender(" ".join(arguments), [QEDRO, *arguments, estate[0], "--out=other.json"])


def scale(work, programs):
    yield ours("100,000 events", inputs.estate(work / "estate"))
    yield ours("ten times the days", inputs.estate(work / "long", 1000, 500))
    yield ours("ten times the jobs", inputs.estate(work / "wide", 10_000, 50))


def untidy_estate(work, programs):
    for shape, size in untidy.SHAPES.items():
        for scaled in (size, 10 * size):
            name = f"{shape.__name__.replace('_', ' ')}, {scaled:,}"
            yield from beside_earlier(programs, name, *untidy.write(work / name, shape, scaled))


def formats(work, programs):
    folder, _ = inputs.estate(work / "two days", 1000, 2)
    for suffix in ("json", "html", "pdf"):
        yield Contender(
            f"40 purposes as {suffix}", [QEDRO, "ropa", folder, "--view=purposes", f"--out=other.{suffix}"]
        )


def workbook(work, programs):
    for jobs in (1000, 10_000):
        folder, _ = inputs.estate(work / f"{jobs} jobs", jobs, 1)
        yield Contender(f"{jobs:,} activities", [QEDRO, "ropa", folder, "--out=other.xlsx"], rounds=2)


def long_register(work, programs):
    (folder := work / "register").mkdir(parents=True, exist_ok=True)
    inbox.write_register(folder / "register.csv", 2000)
    (folder / "qedro.yaml").write_text(
        "controller: {name: A GmbH, contact: a@a.example}\nregister: register.csv"
    )
    config, afresh = f"--config={folder / 'qedro.yaml'}", partial(Path("seal.zip").unlink, missing_ok=True)
    for suffix in ("json", "pdf"):
        yield from beside_earlier(
            programs, f"the copy as {suffix}", "ropa", config, "--view=authority", f"--out=a.{suffix}"
        )
    yield from beside_earlier(programs, "a seal", "seal", config, "--out=seal.zip", prepare=afresh)


def start_up(work, programs):
    for name, program in (
        ("qedro", QEDRO),
        ("earlier", programs.earlier),
        ("the other qedro", programs.other),
    ):
        if program:
            yield Contender(f"{name} --version", [program, "--version"])
            yield Contender(f"{name} ropa, demo", [program, "ropa", DEMO / "lineage-declared"])


SUITES = {
    suite.__name__: suite
    for suite in (
        cold_and_warm,
        year,
        archive,
        shapes,
        captures,
        reports,
        scale,
        untidy_estate,
        formats,
        workbook,
        long_register,
        start_up,
    )
}


def measure(contender):
    """Seconds, and the peak memory of its largest process in MB."""
    if contender.prepare:
        contender.prepare()
    began = time.perf_counter()
    process = subprocess.Popen(contender.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - began, status
    assert status == 0, f"{contender.name} failed"
    if contender.counts:
        # In another process, as a child's peak memory starts from its parent's.
        check = [sys.executable, __file__, "--check", json.dumps(contender.counts)]
        subprocess.run(check, check=True)
    return seconds, usage.ru_maxrss / 1024


def check(counts):
    record = json.loads(Path("r.json").read_bytes())
    found = record["scope"] | {"runs": sum(activity["runs"] for activity in record["activities"])}
    assert {key: found[key] for key in counts} == counts, "the record does not match the generator's counts"
    assert not found["problems"]


def compare(contenders, rounds):
    results = {contender.name: [] for contender in contenders}
    for number in range(rounds + 1):
        for contender in contenders:
            # The first round only warms the page cache, and Qedro's own.
            if number > rounds - (contender.rounds or rounds + 1):
                results[contender.name] += [measure(contender)][: bool(number)]
    first = median(seconds for seconds, _ in results[contenders[0].name])
    for name, measured in results.items():
        seconds, memory = median(result[0] for result in measured), max(result[1] for result in measured)
        print(f"  {name:<46}{seconds:7.2f} s {seconds / first:6.2f} x {memory:7,.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; default: the first"
    )
    parser.add_argument(
        "--other", type=os.path.abspath, help="the `qedro` command of the separate project on PyPI"
    )
    parser.add_argument("--earlier", type=os.path.abspath, help="the `qedro` command of an earlier release")
    parser.add_argument("--keep", type=Path, help="keep the generated inputs in this folder, and reuse them")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--check", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.check:
        check(arguments.check)
        return
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.keep or Path(scratch)).resolve()
        os.chdir(scratch)
        for name in arguments.suites or ["cold_and_warm"]:
            print(name, flush=True)
            compare(list(SUITES[name](work, arguments)), arguments.rounds)
            for cache in ("cache", "earlier"):
                shutil.rmtree(cache, ignore_errors=True)


if __name__ == "__main__":
    main()

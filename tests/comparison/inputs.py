"""Builds the inputs that both installs read. It runs under the old install, which makes reviews and seals."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, suppress
from datetime import date
from pathlib import Path
from typing import Any

from companies import Company
from results import FURTHER
from review_rounds import review

import qedro_core

Input = dict[str, Any]
"""What `input.json` holds: where to run, the arguments for `ropa`, and which further results to make."""

_LAST_DAY = "2026-12-31"
_SOURCES = ("lineage", "ev", "*.jsonl", "*.ndjson")
_REGISTERS = ("*.csv", "*.xlsx", "*.xls", "*.ods")
_LARGEST_CASE = 500_000


def prepare(
    inputs: Path, demo: Path, cases: list[Path], registers: list[Path], companies: int, *, every_result: bool
) -> None:
    """Each input is a folder with `input.json` and its `files`."""
    found = [
        _demos(inputs, demo),
        *(_cases(inputs, folder, f"case{number}") for number, folder in enumerate(cases, 1)),
        *(_registers(inputs, folder) for folder in registers),
        _companies(inputs, companies),
    ]
    for folder, described in (pair for pairs in found for pair in pairs):
        described = {"within": ".", "registers": [], "thorough": False, "seal": False} | described
        if every_result or "further" not in described:
            described["further"] = FURTHER
        if described["seal"]:
            with chdir(folder / "files" / described["within"]):
                qedro_core.seal(out=folder / "old-seal.zip", **described["arguments"])
        (folder / "input.json").write_text(json.dumps(described, indent=1), encoding="utf-8")


def _demos(inputs: Path, demo: Path) -> Iterator[tuple[Path, Input]]:
    days = {"until": "2026-07-27", "as_of": "2026-08-01"}
    demos = {
        "plain": {"arguments": {"sources": ["lineage"], **days}},
        "declared": {"arguments": {"sources": ["lineage-declared"], **days}},
        "activities": {
            "arguments": {"sources": ["lineage-declared"], "activities": "activities.yaml", **days}
        },
        "company": {
            "arguments": {"sources": ["../lineage-declared"], **days},
            "within": "company",
            "registers": ["VVT.xlsx"],
        },
    }
    for name, described in demos.items():
        folder = inputs / f"demo-{name}"
        shutil.copytree(demo, folder / "files", ignore=shutil.ignore_patterns("dbt", "airflow", "live"))
        yield folder, described | {"since": "2026-07-13", "thorough": True, "seal": True}


def _cases(inputs: Path, cases: Path, prefix: str) -> Iterator[tuple[Path, Input]]:
    for case in _case_folders(cases):
        folder = inputs / "-".join((prefix, *case.relative_to(cases).parts))
        files = folder / "files"
        shutil.copytree(case, files)
        made = not (files / "make.py").exists() or _make(files, cases)
        _add_folder_of_reviews(files)
        small = sum(path.stat().st_size for path in files.rglob("*") if path.is_file()) < _LARGEST_CASE
        if made and small and (described := _described(files)):
            yield folder, described
        else:
            print(f"left out {folder.name}: {'no plain input' if made and small else 'not made, or large'}")
            shutil.rmtree(folder)


def _case_folders(folder: Path) -> Iterator[Path]:
    for child in sorted(path for path in folder.iterdir() if path.is_dir()):
        marks = ("expected.md", "qedro.yaml", "make.py", *_SOURCES)
        yield from [child] if _matching(child, marks) else _case_folders(child)


def _add_folder_of_reviews(files: Path) -> None:
    """A case may have lost it, because git keeps no empty folder."""
    config = files / "qedro.yaml"
    if config.exists() and (named := re.search(rb"^reviews: (\w+)$", config.read_bytes(), re.MULTILINE)):
        (files / named[1].decode()).mkdir(exist_ok=True)


def _make(files: Path, cases: Path) -> bool:
    (files / "ret").mkdir(exist_ok=True)  # The scripts name this folder of reviews before they make it.
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(cases), "PYTHONDONTWRITEBYTECODE": "1"}
    ran = subprocess.run([sys.executable, "make.py"], cwd=files, env=environment, capture_output=True)
    return ran.returncode == 0


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[str]:
    return sorted(path.name for pattern in patterns for path in folder.glob(pattern))


def _described(files: Path) -> Input | None:
    """The window ends with the last event, so that the sources have not gone quiet."""
    sources, registers = _matching(files, _SOURCES), _matching(files, _REGISTERS)
    config = files / "qedro.yaml"
    if not (sources or registers or config.exists()):
        return None
    days = _event_days([files / name for name in sources]) or [_LAST_DAY]
    arguments = _documents(files) | {"until": days[-1], "as_of": _LAST_DAY}
    if registers and not (config.exists() and b"register" in config.read_bytes()):
        arguments["register"] = registers[0]
    return {"arguments": arguments, "registers": registers, "since": days[1:] and days[len(days) // 2]}


def _documents(files: Path) -> dict[str, Any]:
    activities = {"activities": "activities.yaml"} if (files / "activities.yaml").exists() else {}
    return {"sources": _matching(files, _SOURCES) or None, **activities}


def _event_days(sources: list[Path]) -> list[str]:
    days = set()
    with suppress(qedro_core.QedroError):
        for event in qedro_core.iter_events(sources, on_problem=lambda _: None) if sources else ():
            with suppress(ValueError):
                days.add(date.fromisoformat(str(event.get("eventTime"))[:10]).isoformat())
    return sorted(day for day in days if day <= _LAST_DAY)


def _registers(inputs: Path, registers: Path) -> Iterator[tuple[Path, Input]]:
    """They are read where they lie, and never sealed, because a seal holds a copy."""
    for name in _matching(registers, _REGISTERS):
        folder, path = inputs / f"register-{name.replace('.', '-')}", str(registers / name)
        (folder / "files" / "returned").mkdir(parents=True)
        config = {"controller": "Quillfern GmbH", "register": path, "reviews": "returned"}
        (folder / "files" / "qedro.json").write_text(json.dumps(config), encoding="utf-8")
        arguments = {"sources": None, "until": _LAST_DAY, "as_of": _LAST_DAY}
        yield folder, {"arguments": arguments, "registers": [path], "since": None}


def _companies(inputs: Path, count: int) -> Iterator[tuple[Path, Input]]:
    for seed in range(count):
        folder, company = inputs / f"company-{seed:03}", Company(seed)
        company.write(folder / "files")
        arguments = _documents(folder / "files")
        if seed % 2:
            review(company, folder / "files", arguments)
        described = {
            "arguments": arguments | {"until": "2026-06-30", "as_of": "2026-07-01"},
            "registers": [company.register] if company.rows else [],
            "since": "2026-04-01" if company.jobs else None,
            "thorough": seed % 10 == 0 or seed % 30 == 1,
            "seal": seed % 25 == 1,
        }
        if seed % 2 and not described["thorough"]:
            # Each result reads the returned workbooks again, which is slow. So these companies take turns.
            described["further"] = [FURTHER[seed // 2 % len(FURTHER)]]
        yield folder, described

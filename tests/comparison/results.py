"""Writes every result that the running install gives for the prepared inputs, each into a file.

A file is named `KIND.VARIANT.SUFFIX`. It ends in `.error` if it holds the message of a `QedroError`, and in
`.traceback` if anything else was raised.
"""

import gc
import json
import shutil
import traceback
from collections.abc import Callable
from contextlib import chdir
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from workbooks import contents_of

import qedro_core

VIEWS = ("art30", "purposes", "deployer", "authority", "recipients", "dpia")
FURTHER = ("views", "comparisons", "lookups", "following")
"""The groups of results that an input can do without. Each has the two records, `ask` and `approve`."""
_GATE_CODES = ("no-retention", "disputed", "dpia-indicated", "config-disagrees")


def write_results(inputs: Path, out: Path, scratch: Path, pattern: str) -> None:
    """Each input is copied to `scratch` first. So it stays as it is, and paths are the same in every run."""
    gc.set_threshold(100_000)  # Reading a workbook makes very many short-lived objects.
    for folder in sorted(path for path in inputs.iterdir() if fnmatch(path.name, pattern)):
        described = json.loads((folder / "input.json").read_text(encoding="utf-8"))
        unfinished = out / ".unfinished"
        for old in (scratch, unfinished, out / folder.name):
            shutil.rmtree(old, ignore_errors=True)
        shutil.copytree(folder, scratch)
        unfinished.mkdir(parents=True)
        with chdir(scratch / "files" / described["within"]):
            Results(described, unfinished, scratch).write()
        unfinished.rename(out / folder.name)
    shutil.rmtree(scratch, ignore_errors=True)


class Results:
    """Those of one input."""

    def __init__(self, described: dict[str, Any], out: Path, scratch: Path) -> None:
        self.described, self.out, self.scratch = described, out, scratch
        self.options = dict(described["arguments"])
        self.sources = self.options.pop("sources")
        self.evidence = self.sources and (self.attempt("read", qedro_core.read, self.sources) or self.sources)

    def write(self) -> None:
        for number, path in enumerate(self.described["registers"]):
            self.report(f"register.{number}", qedro_core.register, path)
        if self.sources or self.described["registers"]:
            self.init()
        by_job, by_purpose = self.view("art30"), self.view("purposes")
        dataset = self.dataset_of("ropa-art30")
        further = self.described["further"]
        if dataset and "following" in further:
            self.following(dataset)
        if by_job is None and by_purpose is None:
            return
        if "views" in further:
            for view in VIEWS[2:]:
                self.view(view)
            self.entities()
        if "comparisons" in further:
            self.comparisons(by_job, by_purpose)
        if "lookups" in further:
            self.lookups(dataset)
            self.report("suggest", qedro_core.suggest, self.evidence, **self.options)
        self.keep("ask.json", self.ask)
        if self.described["seal"]:
            self.seals()
        # This comes last, because it adds a file to the folder of reviews.
        self.keep("approve.txt", self.approve)

    def attempt(self, name: str, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """What the function returns. If it raises, that is written as the result, and this gives None."""
        try:
            return function(*arguments, **options)
        except qedro_core.QedroError as error:
            text, suffix = f"{type(error).__name__}, exit code {error.exit_code}: {error}\n", "error"
        except Exception:
            text, suffix = traceback.format_exc(), "traceback"
        (self.out / f"{name}.{suffix}").write_text(text, encoding="utf-8", errors="backslashreplace")
        return None

    def keep(self, name: str, function: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        result = self.attempt(name, function, *arguments, **options)
        if result is not None:
            data = result if isinstance(result, bytes) else json.dumps(result, indent=1, default=str).encode()
            (self.out / name).write_bytes(data)

    def report(self, name: str, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        report = self.attempt(name, function, *arguments, **options)
        if report is not None:
            self.keep(f"{name}.json", qedro_core.render, report, "json")
            for language in ("en", "de") if self.described["thorough"] else ("en",):
                style = qedro_core.Style(width=160, language=language)
                self.keep(f"{name}.{language}.txt", qedro_core.render, report, "text", style)
        return report

    def written(self, name: str) -> dict[str, Any]:
        path = self.out / f"{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def view(self, view: str, variant: str = "", **options: Any) -> Any:
        name = f"ropa-{view}{variant}"
        record = self.report(name, qedro_core.ropa, self.evidence, view=view, **self.options, **options)
        if record is not None and view == "purposes" and not variant:
            self.keep(f"{name}.html", qedro_core.render, record, "html")
        return record

    def entities(self) -> None:
        for number, controller in enumerate(self.written("ropa-purposes").get("controllers") or ()):
            for view in VIEWS if self.described["thorough"] else ("art30", "authority"):
                self.view(view, f".entity{number}", controller=controller)

    def dataset_of(self, name: str) -> str | None:
        activities = self.written(name).get("activities", ())
        names = [own for key in ("reads", "writes") for job in activities for own in job.get(key, ())]
        return max(names, key=names.count, default=None)

    def following(self, dataset: str) -> None:
        until = self.options["until"]
        self.report("quality", qedro_core.quality, self.evidence, until=until)
        self.report("provenance", qedro_core.provenance, self.evidence, dataset=dataset, until=until)
        self.report("erasure", qedro_core.erasure, self.evidence, dataset=dataset, until=until)

    def comparisons(self, by_job: Any, by_purpose: Any) -> None:
        for path in self.described["registers"][:1]:
            self.report("diff-register", qedro_core.diff, path, by_purpose or by_job)
        if by_purpose is not None:
            self.keep("gate.strict.json", _closing, qedro_core.gate, by_purpose, strict=True)
            self.keep("gate.codes.json", _closing, qedro_core.gate, by_purpose, fail_on=_GATE_CODES)
        if not (since := self.described["since"]):
            return
        for view in VIEWS[2:] if self.described["thorough"] else ():
            self.view(view, ".since", since=since)
        for view, whole in (("art30", by_job), ("purposes", by_purpose)):
            recent = self.view(view, ".since", since=since)
            if whole is not None and recent is not None:
                baseline = self.attempt(f"gate.{view}", qedro_core.render, recent, "json")
                self.report(f"diff-records.{view}", qedro_core.diff, whole, recent)
                self.keep(
                    f"gate.{view}.json", _closing, qedro_core.gate, whole, strict=True, baseline=baseline
                )
                self.keep(f"new-gaps.{view}.json", _closing, qedro_core.new_gaps, recent, whole)

    def lookups(self, dataset: str | None) -> None:
        entries = self.written("ropa-purposes").get("purposes", ())
        subjects = [
            label["value"]
            for entry in entries
            for label in entry["classification"]
            if label["key"] == "subject_type" and label["value"] != "none"
        ]
        asked = {
            "subject": max(subjects, key=subjects.count, default="customer"),
            "datasets": dataset,
            "entries": [entry["id"] for entry in entries[:3]],
        }
        for key, value in asked.items():
            if value:
                self.report(f"lookup-{key}", qedro_core.lookup, self.evidence, **{key: value}, **self.options)

    def ask(self) -> dict[str, Any]:
        paths = qedro_core.ask(self.evidence, out=self.scratch / "asked", **self.options)
        return {path.name: contents_of(path) for path in paths}

    def approve(self) -> bytes:
        """A config that names no folder of reviews gets one, so that its entries can be approved too."""
        config = Path("qedro.yaml")
        text = config.read_bytes() if config.exists() else b""
        if b"reviews" not in text and not Path("qedro.json").exists():
            Path("approvals").mkdir(exist_ok=True)
            config.write_bytes(text + b"\nreviews: approvals\n")
        problems: list[str] = []
        path = qedro_core.approve(
            self.evidence, by="Dora Invented", all_entries=True, on_problem=problems.append, **self.options
        )
        return "\n".join((path.name, *problems, "")).encode() + path.read_bytes()

    def init(self) -> None:
        def first_config() -> bytes:
            out = self.scratch / "init" / "qedro.yaml"
            out.parent.mkdir()
            options = {"register": self.described["registers"][:1], "until": self.options["until"]}
            return qedro_core.init(self.evidence, out=out, **options).read_bytes()

        self.keep("init.txt", first_config)

    def seals(self) -> None:
        def seal() -> dict[str, Any]:
            sealed = qedro_core.seal(self.sources, out=self.scratch / "seal.zip", **self.options)
            return {key: getattr(sealed, key) for key in ("fingerprint", "fingerprints", "complete")}

        self.keep("seal.json", seal)
        self.report("verify", qedro_core.verify, self.scratch / "seal.zip")
        self.report("verify-old-seal", qedro_core.verify, self.scratch / "old-seal.zip")


def _closing(function: Callable[..., Any], *arguments: Any, **options: Any) -> list[dict[str, Any]]:
    keys = ("code", "subject", "subject_kind", "entry", "field", "message")
    return [{key: getattr(found, key, None) for key in keys} for found in function(*arguments, **options)]

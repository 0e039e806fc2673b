"""The docs' samples run, and print what the docs show."""

import filecmp
import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest
import yaml

import qedro_core as qedro
from tests.support.command import DEMO, shell
from tests.support.machine import ROOT
from tests.support.manual import MANUAL, PAGES, blocks, page
from tests.support.surveys import surveyed, table


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page.read_text(), "console")], ids=lambda page: page.stem
)
def test_samples_are_what_the_commands_print(page, demo):
    for sample in re.split(r"^\$ ", "".join(blocks(page.read_text(), "console")), flags=re.MULTILINE)[1:]:
        command, *shown = sample.splitlines()
        pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in shown)
        done = shell(command, demo / "company" if page.parent.name == "company" else demo)
        assert done.returncode == 0, done.stderr
        assert re.fullmatch(pattern, done.stdout), f"$ {command}\n{done.stdout}"


def test_the_sample_documents_are_read(demo):
    (demo / "lf.json").write_text('{"TableList": []}')
    (demo / "returned").mkdir()
    surveyed(table("crm.people"), path=demo / "shop.json")
    for name, text in zip(("labels", "access"), blocks(page("warehouses"), "csv"), strict=True):
        (demo / f"{name}.csv").write_text(text)
    for name in ("VVT.xlsx", "VVT 2026.xlsx"):
        shutil.copy("company/VVT.xlsx", name)
    config_keys = json.loads((ROOT / "schemas" / "config.schema.json").read_text())["properties"]
    read = Counter()
    samples = ((text, yaml.safe_load(text)) for text in blocks(MANUAL, "yaml"))
    for text, sample in ((text, sample) for text, sample in samples if isinstance(sample, dict)):
        if "terms" in sample or "activities" in sample:
            option = "vocabulary" if "terms" in sample else "activities"
        elif "fraud-scoring" in sample.get("register", ()):
            option = "register"
        elif sample.keys() <= config_keys.keys():
            option = "config"
        else:
            continue  # It is a file of dbt, OpenLineage or GitHub.
        (demo / "sample.yaml").write_text(text)
        assert qedro.ropa("lineage", **{option: "sample.yaml"}).activities, text
        read[option] += 1
    assert read >= Counter(config=24, vocabulary=1, activities=1, register=1)


@pytest.mark.parametrize(
    ("name", "written"), [("api", "record.xlsx"), ("art30-emit", "emitted.jsonl")], ids=["api", "art30-emit"]
)
def test_the_python_samples_run(name, written, demo):
    (demo / "sample.py").write_text("".join(blocks(page(name), "python")))
    done = shell("python sample.py", demo, {"ART30_EMIT_FILE": "emitted.jsonl"})
    assert (done.returncode, (demo / written).exists()) == (0, True), done.stderr


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            }


def test_the_company_demo_is_what_its_generator_writes(demo):
    def record():
        return qedro.ropa(config="company/qedro.yaml", view="purposes", as_of="2026-08-01")

    shipped = record()
    assert [entry.id for entry in shipped.purposes if entry.approval.state != "approved"] == [
        "inkasso/mahnwesen"
    ]
    subprocess.run([sys.executable, "company/generate.py"], check=True)
    assert not qedro.diff(shipped, record()).findings


def test_the_demo_is_what_its_generator_writes(tmp_path):
    subprocess.run([sys.executable, DEMO / "generate.py", tmp_path], check=True)
    written = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.ndjson"))
    assert written == sorted(path.relative_to(DEMO) for path in DEMO.glob("lineage*/*"))
    assert all(filecmp.cmp(tmp_path / path, DEMO / path, shallow=False) for path in written)

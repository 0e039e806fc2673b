"""The docs' samples come from real runs, and nothing public is undocumented."""

import filecmp
import re
import subprocess
import sys

import pytest

import qedro_core as qedro
from tests.suite.surface import surface
from tests.support.command import DEMO, shell
from tests.support.machine import ROOT

PAGES = [ROOT / "README.md", *sorted(DEMO.rglob("README.md")), *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES)


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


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


def test_the_sample_documents_and_the_api_sample_work(demo):
    (demo / "lf.json").write_text('{"TableList": []}')
    arguments = {
        "controller": "config",
        "purposes": "config",
        "catalogs": "config",
        "name": "vocabulary",
        "activities": "activities",
    }
    for page in ("configuration", "handing-in", "catalogues"):
        for text in blocks((ROOT / "docs" / f"{page}.md").read_text(), "yaml"):
            (demo / "sample.yaml").write_text(text)
            assert qedro.ropa("lineage", **{arguments[text.partition(":")[0]]: "sample.yaml"}).activities
    sample = "".join(blocks((ROOT / "docs" / "api.md").read_text(), "python"))
    subprocess.run([sys.executable, "-c", sample], check=True, stdout=subprocess.DEVNULL)
    assert (demo / "record.xlsx").exists()


def test_every_public_name_hook_flag_and_code_is_documented():
    named = (
        line
        for line in surface()
        if not line.startswith(("key ", "qedro_core.document.")) and "(" not in line
    )
    words = {line.replace(".", " ").split()[-1] for line in named}
    assert not {word for word in words if not re.search(rf"[`\s.]{re.escape(word)}(?![\w-])", MANUAL)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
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
    assert record().purposes == shipped.purposes


def test_the_demo_is_what_its_generator_writes(tmp_path):
    subprocess.run([sys.executable, DEMO / "generate.py", tmp_path], check=True)
    written = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.ndjson"))
    assert written == sorted(path.relative_to(DEMO) for path in DEMO.glob("lineage*/*"))
    assert all(filecmp.cmp(tmp_path / path, DEMO / path, shallow=False) for path in written)

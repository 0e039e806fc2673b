"""Installs and runs the plugin that docs/engineer/plugins.md shows."""

import json
import subprocess
import sys
import zipfile

import pytest

from tests.support.command import shell
from tests.support.lineage import CONTROLLER, event, lines
from tests.support.machine import SCRIPTS, program
from tests.support.manual import blocks, page


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = tmp_path_factory.mktemp("plugin")
    (project / "pyproject.toml").write_text(*blocks(page("plugins"), "toml"))
    # The later samples go on in the module of the first.
    (project / "acme_lineage.py").write_text("".join(blocks(page("plugins"), "python")))
    subprocess.run(
        [
            program("uv", SCRIPTS),
            "pip",
            "install",
            "-q",
            "--python",
            sys.executable,
            "--target",
            project / "site",
            project,
        ],
        check=True,
    )
    return project / "site"


@pytest.fixture
def run(site, estate):
    estate.write("qedro.yaml", CONTROLLER)
    own = {"acme_privacy": {"why": "invoicing", "ground": "contract", "ticket": 7}}
    with zipfile.ZipFile("events.zip", "w") as archive:
        for number in range(6):
            archive.writestr(f"{number}.json", lines([event(f"job{number}", pair=None, facets=own)]))
    return lambda command, folder=site: shell(f"qedro {command}", ".", {"PYTHONPATH": str(folder)})


def test_its_source_and_reader_work_under_several_workers(run):
    single, three = (
        json.loads(run(f"ropa events.zip --format json --workers {workers}").stdout) for workers in (1, 3)
    )
    assert (single["complete"], len(single["activities"]), single) == (True, 6, three)
    assert (single["activities"][5]["purpose"]["via"], single["activities"][5]["remarks"]) == (
        "acme",
        [{"label": "ticket", "value": "7"}],
    )


def test_its_format_and_command(run, estate):
    run("ropa events.zip --out r.summary")
    assert (estate.folder / "r.summary").read_text().endswith("was read. ∎\n")
    assert run("count events.zip").stdout == "6\n"


def test_its_further_readers_give_their_facts(site):
    script = """from acme_lineage import *
facet = dict.fromkeys("integration attempt model command_id started_by_attempt stage".split(), "ACME")
print(*(type(fact).__name__ for read in (reader.read, read_task, read_node) for fact in read(facet)))"""
    done = subprocess.run([sys.executable, "-c", script], cwd=site, capture_output=True, text=True)
    assert done.stdout == "HowToDeclare NodeRunner TaskRun Node Invocation TaskRun Environment\n", done.stderr


def changed_copy(site, folder, old, new):
    subprocess.run(["cp", "-r", site, folder], check=True)
    module = folder / "acme_lineage.py"
    module.write_text(module.read_text().replace(old, new))
    return folder


def test_another_version_of_a_plugin_does_not_get_the_cached_answer(run, site, tmp_path):
    command = "ropa events.zip --cache cache"
    assert ["0 of 6 files reused" in run(command).stdout, "6 of 6 files reused" in run(command).stdout] == [
        True,
        True,
    ]
    assert (
        "issue: 7"
        in run(command, changed_copy(site, tmp_path / "new", 'Remark("ticket"', 'Remark("issue"')).stdout
    )


def test_a_reader_that_fails_costs_the_mark(run, site, tmp_path):
    broken = changed_copy(site, tmp_path / "new", 'facet["ticket"]', 'facet["other"]')
    assert "its reader in acme_lineage failed with KeyError" in run("events events.zip", broken).stdout


def test_a_plugin_that_fails_to_load_is_named(run, site, estate):
    estate.write("e", lines([event()]))
    done = run("events e", changed_copy(site, estate.folder / "new", "import io", "import no_such_module"))
    assert (
        done.returncode,
        done.stderr.count("warning: the plugin 'acme' (acme_lineage) failed to load"),
    ) == (0, 1)

"""The record's classes are written out, so that a type checker knows them."""

import ast
import os
import subprocess
from typing import get_type_hints

import pytest

from qedro_core.model.fields import fields
from qedro_core.record.as_json.activities import Activity, DeclaredActivity
from qedro_core.record.as_json.values import Claim, Stated
from tests.support.machine import ROOT, SCRIPTS

PROGRAM = """\
import qedro_core

record = qedro_core.ropa("lineage")
print(record.activities[0].evidenced, record.activities[0].recipients.values)
print(record.activitis)
print(record.activities[0].evidencd)
print(qedro_core.ropa(qedro_core.read("lineage"), view="purposes").purposes[0].recipents)
print(qedro_core.ropa("lineage", view="deployer").use_cases[0].jbo)
"""


def test_a_misspelt_attribute_fails_mypy(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [
        SCRIPTS / "mypy",
        "--strict",
        "--config-file",
        os.devnull,
        "--follow-imports=silent",
        f"--cache-dir={ROOT / '.mypy_cache' / 'of-a-program'}",
        "program.py",
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"MYPYPATH": str(ROOT)}, capture_output=True, text=True
    )
    assert [line.split(":")[1] for line in done.stdout.splitlines() if "error:" in line] == [
        "5",
        "6",
        "7",
        "8",
    ]


@pytest.mark.parametrize("cls", [Activity, DeclaredActivity])
def test_an_activity_has_the_fields_that_a_job_rule_takes(cls):
    members = get_type_hints(cls)
    for kind, value_type in (("stated", Stated), ("claim", Claim)):
        assert {name for name, hint in members.items() if hint is value_type} == {
            field.key for field in fields(kind, on="job")
        }


def test_no_member_hides_a_name_that_the_types_of_its_class_use():
    """From Python 3.14 on, annotations are read late, and `date: date` then names the member itself."""
    hidden = []
    for path in (*ROOT.glob("qedro_core/**/*.py"), *ROOT.glob("integrations/**/*.py")):
        for cls in (
            node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ClassDef)
        ):
            members = [node for node in cls.body if isinstance(node, ast.AnnAssign)]
            names = {own.target.id for own in members}
            names.update(node.name for node in cls.body if isinstance(node, ast.FunctionDef))
            used = {
                node.id for own in members for node in ast.walk(own.annotation) if isinstance(node, ast.Name)
            }
            hidden += [f"{path.name}: {cls.name}.{name}" for name in names & used]
    assert hidden == []

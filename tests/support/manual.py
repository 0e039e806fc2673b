"""The user docs, which say what programs may rely on."""

import importlib
import pkgutil
import re
from typing import get_args

from qedro_core import reports
from qedro_core.model.findings import FINDING_KINDS, OPEN_ITEM_KINDS
from qedro_core.reports.diff.differences import DifferenceCode
from tests.support.command import DEMO
from tests.support.machine import ROOT

PAGES = [ROOT / "README.md", *sorted(DEMO.rglob("README.md")), *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES)


def page(name):
    (path,) = (ROOT / "docs").rglob(f"{name}.md")
    return path.read_text()


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def all_codes():
    """Those of findings, open items and differences. A kind is known once its module is loaded."""
    for module in pkgutil.walk_packages(reports.__path__, f"{reports.__name__}."):
        importlib.import_module(module.name)
    return {*FINDING_KINDS, *OPEN_ITEM_KINDS, *get_args(DifferenceCode)}

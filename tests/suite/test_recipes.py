"""What the recipes in docs/CONTRIBUTING.md promise. A new field has a file of its own."""

import json
import zipfile

from qedro_core.record.content.of_json import LISTS_OF_ENTRIES
from qedro_core.reports.views import VIEWS
from tests.support.command import shell
from tests.support.later_release import with_a_new_option


def test_an_option_takes_three_files_and_a_seal_keeps_it(tmp_path):
    environment = with_a_new_option(tmp_path)
    (tmp_path / "register.csv").write_text(
        "Name,Purpose,Owner\nPayroll,Wages,People\nBills,Invoicing,Billing\n"
    )
    sealing = "qedro seal --register register.csv --only-owner People --out s.zip && qedro verify s.zip"
    done = shell(sealing, tmp_path, environment)
    assert done.returncode == 0, done.stdout + done.stderr
    with zipfile.ZipFile(tmp_path / "s.zip") as seal:
        (name,) = (name for name in seal.namelist() if name.endswith("data/record.json"))
        assert [entry["id"] for entry in json.loads(seal.read(name))["purposes"]] == ["Payroll"]


def test_the_content_of_every_view_can_be_read():
    """The release that made a seal compares only its bytes, so it would not notice a missing view."""
    assert LISTS_OF_ENTRIES.keys() == VIEWS.keys() - {"status", "retention"}  # No seal holds these.

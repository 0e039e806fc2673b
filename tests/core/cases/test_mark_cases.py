"""Inputs that once earned a false mark, or lost a true one. Each folder's expected.md has the story."""

from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.cases import case_fixture, copies, open_codes
from tests.support.lineage import as_text, codes

case = case_fixture("marks")


def replace_in(path, old, new):
    for file in Path().glob(path):
        file.write_text(file.read_text().replace(old, new))


def test_erasure_external_table_drop():
    reach = qedro.erasure("lineage", dataset="people")
    assert codes(reach) == ["files-may-remain"]
    assert "/lake/mart" in as_text(reach)


def test_erasure_new_clean_copy():
    reach = qedro.erasure("lineage", dataset="people")
    assert (reach.complete, copies(reach)["wh/export_2026_07_02"]) == (True, True)


def test_erasure_nightly_overwrite():
    reach = qedro.erasure("lineage", dataset="people")
    assert (reach.complete, codes(reach), reach.erasure.reloaded_from) == (False, ["reloaded"], ("wh/crm",))


def test_erasure_one_partition():
    assert list(copies(qedro.erasure("lineage", dataset="/raw/contacts")).values()) == [False]


def test_erasure_reader_no_outputs():
    reach = qedro.erasure("lineage", dataset="people")
    assert (reach.complete, codes(reach)) == (False, ["extraction-failed"])
    assert [reader.job for reader in reach.readers_without_output] == ["fern.shop/export_to_vendor"]


def test_erasure_renamed_away():
    assert qedro.erasure("lineage", dataset="people").complete


def test_erasure_view():
    assert qedro.erasure("lineage", dataset="wh/people").complete


def test_leaves_eea():
    assert qedro.ropa("lineage").findings == ()


def test_partial_vocabulary():
    assert [finding.code for finding in qedro.ropa("lineage", view="purposes").findings] == [
        "unrecognised-value"
    ] * 3
    replace_in("terms.yaml", "terms:", "terms:\n  legal_basis: {values: [ours]}")
    *_, finding = qedro.ropa("lineage", view="purposes").findings
    assert (finding.code, finding.aspects, "extends: gdpr" in finding.message) == (
        "terms-unchecked",
        ("legal_basis",),
        True,
    )
    replace_in("terms.yaml", "terms:", "extends: gdpr\nterms:")
    view = qedro.ropa("lineage", view="purposes")
    assert ([finding.code for finding in view.findings], view.complete) == (["unrecognised-value"] * 3, False)


def test_placeholder_controller():
    view = qedro.ropa("lineage", view="purposes")
    assert (codes(view), view.scope.items[0].filled) == (["no-controller"], 0)
    assert [item.code for item in view.open_items] == ["no-controller-name", "no-controller-contact"]


@pytest.mark.parametrize("text", ["TODO", "unknown", "None", "${PURPOSE}", "{{ params.purpose }}", "k. A."])
def test_placeholder_purpose(text):
    replace_in("lineage/*", "TODO", text)
    record = qedro.ropa("lineage")
    assert (codes(record), record.activities[0].purpose.value) == (["not-declared"], None)


def test_provenance_appends():
    chain = qedro.provenance("lineage", dataset="report")
    assert "fern.shop/hotfix" in as_text(chain)
    assert (chain.complete, "unsigned" in codes(chain)) == (False, True)


def test_provenance_first_incremental():
    assert qedro.provenance("lineage", dataset="report").complete


@pytest.mark.parametrize("version", ["unknown", "HEAD", "main", "a1b2c3d-dirty"])
def test_provenance_not_a_commit(version):
    replace_in("lineage/*", "unknown", version)
    assert "no-commit" in codes(qedro.provenance("lineage", dataset="report"))


def test_provenance_other_commit_signed():
    assert codes(qedro.provenance("lineage", dataset="report")) == ["unsigned"]


def test_provenance_stream_failed():
    assert qedro.provenance("lineage", dataset="report").complete


def test_provenance_test_write():
    chain = qedro.provenance("lineage", dataset="report")
    assert not chain.complete
    assert "fern.shop/fixture" in as_text(chain)


def test_quality_stale_check():
    report = qedro.quality("lineage")
    (checked,) = report.datasets
    assert (report.complete, codes(report, withholds=False)) == (True, ["stale-check"])
    assert (str(checked.last_check.date()), str(checked.last_write.date())) == ("2026-07-01", "2026-09-29")


def test_special_none_emitted():
    view = qedro.ropa("lineage", view="purposes")
    assert view.complete
    assert "no-art9-condition" not in open_codes(view)


def test_window_overstated():
    span = qedro.ropa("lineage", since="2026-01-01", until="2026-12-20").scope.events_span
    assert {str(span.since.date()), str(span.until.date())} == {"2026-07-01"}

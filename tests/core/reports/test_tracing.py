import pytest

import qedro_core as qedro
from tests.support.lineage import COMMIT, SIGNED, as_text, at, changed, codes, described, event, job_type, run

SOURCE = "datasets: {raw: {source: true}}"


def signed(job, started, ended, outcome="COMPLETE", **rest):
    return run(job, started, ended, outcome, **{"facets": COMMIT, "run_facets": SIGNED} | rest)


STAGE = signed("stage", 0, 1, reads=["raw"], writes=["mid"], run="first")
PUBLISH = signed("publish", 2, 4, reads=["mid"], writes=["report"])


def chain(estate, *events, **arguments):
    return estate.provenance(*events, **{"dataset": "report", "config": SOURCE} | arguments)


def test_a_later_rebuild_is_never_credited(estate):
    found = chain(
        estate,
        STAGE,
        PUBLISH,
        signed("stage", 2.5, 3, writes=["mid"], run="during"),
        signed("stage", 5, 6, writes=["mid"]),
    )
    step = found.steps[1]
    assert (step.production.run_id, step.production.overlapping, step.rewritten_while_read[0].run_id) == (
        "first",
        False,
        "during",
    )
    assert (found.complete, [step.ended for step in found.steps]) == (True, [None, None, "source"])


def test_a_write_that_overlaps_the_read_is_flagged(estate):
    assert (
        chain(estate, signed("stage", 0, 3, reads=["raw"], writes=["mid"]), PUBLISH)
        .steps[1]
        .production.overlapping
    )


@pytest.mark.parametrize(("processing", "complete"), [("STREAMING", True), ("BATCH", False)])
def test_only_a_stream_produces_while_it_is_open(estate, processing, complete):
    still_open = signed(
        "stage", 0, 9, None, reads=["raw"], writes=["mid"], facets=COMMIT | job_type("JOB", processing)
    )
    assert chain(estate, still_open, PUBLISH).complete is complete


@pytest.mark.parametrize(
    ("stage", "arguments", "code"),
    [
        ({"run_facets": {"provenance": {"signed": False}}}, {}, "unsigned"),
        ({"run_facets": {"gitProvenance": {"signed": "yes"}}}, {}, "signature-unknown"),
        ({"facets": {}}, {}, "no-commit"),
        ({"reads": []}, {}, "no-inputs"),
        ({}, {"config": ""}, "unproduced"),
        ({}, {"since": at(2)}, "unproduced"),
        ({}, {"depth": 1}, "depth-limit"),
        ({}, {"dataset": "raw"}, "no-run"),
    ],
)
def test_each_reason_withholds_the_chains_mark(estate, stage, arguments, code):
    found = chain(
        estate, signed("stage", 0, 1, **{"reads": ["raw"], "writes": ["mid"]} | stage), PUBLISH, **arguments
    )
    assert codes(found) == [code]
    assert ("unsigned" in as_text(found)) is (code == "unsigned")
    assert ("an earlier run did" in found.reasons[0]) is ("since" in arguments)


def test_the_first_signature_and_a_fallback_commit_count(estate):
    facets = {
        "cordata_provenance": {"commit_signed": True, "signed": False, "descriptor_git_commit": "fff0"},
        "gitProvenance": {"signed": False},
    }
    found = chain(estate, signed("load", 0, 1, writes=["raw"], facets={}, run_facets=facets), dataset="raw")
    assert (found.steps[0].production.code.commit, found.complete) == ("fff0", True)


def test_the_lineage_facet_narrows_inputs(estate):
    entry = {
        "type": "DATASET",
        "namespace": "wh",
        "name": "report",
        "inputs": [{"type": "DATASET", "namespace": "wh", "name": "raw"}],
    }
    both = signed(
        "j",
        0,
        1,
        reads=["raw", "other"],
        writes=["report"],
        facets=COMMIT | {"lineage": {"entries": [entry]}},
    )
    assert chain(estate, both).complete


def test_diamonds_and_long_self_reads_cost_the_size_of_the_graph(estate):
    ladder = [
        signed(f"j{n}", 2 * n, 2 * n + 1, reads=[f"a{n}", f"b{n}"], writes=[f"a{n + 1}", f"b{n + 1}"])
        for n in range(60)
    ]
    assert len(chain(estate, *ladder, dataset="a60", depth=999).steps) == 121
    daily = [signed("add", 2 * n, 2 * n + 1, reads=["report"], writes=["report"]) for n in range(1500)]
    found = chain(estate, *daily, depth=9999)
    assert len(found.steps) == 1500
    assert "It shows 60 of 1,500" in as_text(found, "html")


@pytest.mark.parametrize(("wanted", "found"), [("a/s.t", "a/s.t"), ("x.t", "b/x.t"), ("ort", "wh/report")])
def test_a_dataset_is_found_by_id_name_or_ending(estate, wanted, found):
    assert (
        chain(estate, event(writes=["a/s.t", "b/x.t", "b/y.x.t", "report"]), dataset=wanted).dataset == found
    )


@pytest.mark.parametrize(
    ("wanted", "message"), [("t", "could be a/s.t, b/x.t"), ("reprot", "nearest are wh/report")]
)
def test_an_ambiguous_or_unknown_dataset_lists_candidates(estate, wanted, message):
    with pytest.raises(qedro.UsageError, match=message):
        chain(estate, event(writes=["a/s.t", "b/x.t", "report"]), dataset=wanted)


COPY = run("copy", 0, 1, reads=["people"], writes=["copy"])
ERASE = run("erase", 10, 11, writes=[changed("people", "TRUNCATE")])


def rebuild(started, ended, outcome="COMPLETE", reads=("people",), output="copy"):
    return run("rebuild", started, ended, outcome, reads=reads, writes=[changed(output)])


def reach(estate, *events, **arguments):
    return estate.erasure(COPY, *events, dataset="people", **arguments)


@pytest.mark.parametrize(
    ("events", "state"),
    [
        ([rebuild(12, 13)], "rebuilt"),
        ([run("drop", 2, 3, writes=[changed("copy", "DROP")])], "dropped"),
        ([], "untouched"),
        ([rebuild(12, 13, "FAIL")], "untouched"),
        ([run("append", 12, 13, reads=["people"], writes=["copy"])], "written"),
        ([rebuild(9, 13)], "stale-input"),
        ([rebuild(12, 13, reads=["people", "copy"])], "stale-input"),
        ([rebuild(12, 13), run("slow", 9, 20, "FAIL", reads=["people"], writes=["copy"])], "stale-input"),
        ([run("look", 12, 13, reads=[changed("copy", "DROP")])], "dropped"),
        ([run("look", 12, 13, reads=[changed("copy")])], "untouched"),
    ],
)
def test_when_a_copy_is_reached(estate, events, state):
    found = reach(estate, ERASE, *events)
    assert ([copy.state for copy in found.descendants], found.complete) == (
        [state],
        state in ("rebuilt", "dropped"),
    )


def test_copies_must_be_rebuilt_in_order(estate):
    second = {"reads": ["copy"], "output": "second"}
    assert not reach(estate, ERASE, rebuild(12, 13, **second), rebuild(14, 15)).complete
    assert reach(estate, ERASE, rebuild(12, 13), rebuild(14, 15, **second)).complete
    assert codes(reach(estate, ERASE, rebuild(12, 13), rebuild(14, 15, **second), depth=1)) == ["depth-limit"]


def test_since_picks_the_erasure_and_else_the_latest_counts(estate):
    events = [ERASE, rebuild(12, 13), run("erase", 20, 21, writes=[changed("people", "TRUNCATE")])]
    assert (reach(estate, *events).complete, reach(estate, *events, since=at(5)).complete) == (False, True)


def test_an_erasure_that_no_run_shows(estate):
    assert codes(reach(estate, rebuild(12, 13))) == ["no-erasure", "not-reached"]
    asserted = reach(estate, rebuild(12, 13), since=at(5))
    assert (codes(asserted), asserted.descendants[0].reached, asserted.erasure.provenance) == (
        ["erasure-asserted"],
        True,
        "declared",
    )


def test_restoring_from_a_stale_copy_undoes_the_erasure(estate):
    restore, drop = (
        run("restore", 12, 13, reads=["copy"], writes=["people"]),
        run("drop", 14, 15, writes=[changed("copy", "DROP")]),
    )
    assert codes(reach(estate, ERASE, restore, drop)) == ["erasure-undone", "reloaded"]


def test_described_and_renamed_copies_count(estate):
    renamed = changed("archive", "RENAME")
    renamed["facets"]["lifecycleStateChange"]["previousIdentifier"] = {"namespace": "wh", "name": "copy"}
    found = reach(
        estate,
        event("rename", 2, writes=[renamed]),
        described("plan", reads=["people"], writes=["planned"]),
        ERASE,
        rebuild(12, 13),
    )
    assert [copy.dataset for copy in found.descendants if not copy.reached] == ["wh/archive", "wh/planned"]


def test_a_report_with_nothing_in_it_earns_no_mark(estate):
    assert codes(estate.erasure(ERASE, dataset="people")) == ["no-descendant"]
    assert (
        codes(estate.erasure(dataset="people")) == codes(estate.provenance(dataset="people")) == ["no-events"]
    )
    assert (
        codes(estate.erasure(event(), dataset="x"))
        == codes(estate.provenance(event(), dataset="x"))
        == ["no-dataset"]
    )

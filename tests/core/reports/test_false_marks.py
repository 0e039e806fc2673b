"""Plausible histories that look clean at a glance, and must not pass for it."""

import json

import pytest

import qedro_core as qedro
from tests.support.lineage import (
    COMMIT,
    SIGNED,
    as_text,
    at,
    changed,
    codes,
    data,
    described,
    event,
    job_type,
    lines,
    parent,
    run,
    tags,
)

SOURCE = "datasets: {raw: {source: true}}"
COPY = run("copy", 0, 1, reads=["raw"], writes=["copy"])
ERASE = run("erase", 10, 11, writes=[changed("raw", "TRUNCATE")])


def task(started, *steps):
    """A signed, completed run whose steps each get their outcome, inputs and outputs."""
    events = run("task", started, started + 1, run="t", facets=COMMIT, run_facets=SIGNED)
    for number, (kind, reads, writes) in enumerate(steps, 1):
        events.append(
            event(
                f"q{number}",
                started + number / 10,
                kind,
                pair=None,
                facets=job_type("QUERY"),
                run_facets=parent("t", "task"),
                reads=reads,
                writes=writes,
            )
        )
    return events


def states(report):
    return [copy.state for copy in report.descendants]


def test_a_dropped_copy_that_the_next_step_refills_is_not_gone(estate):
    drop, fill = ("COMPLETE", [], [changed("copy", "DROP")]), ("COMPLETE", ["raw"], ["copy"])
    assert not estate.erasure(task(2, drop, fill), ERASE, dataset="raw").complete
    assert states(estate.erasure(task(2, drop, fill, drop), ERASE, dataset="raw")) == ["dropped"]


@pytest.mark.parametrize(("when", "reached"), [(3, False), (12, True)])
def test_an_overwrite_that_names_no_input_read_the_usual_ones(estate, when, reached):
    assert (
        estate.erasure(
            COPY, run("copy", when, when + 1, writes=[changed("copy")]), ERASE, dataset="raw"
        ).complete
        is reached
    )


def test_a_failed_step_produces_nothing(estate):
    chain = estate.provenance(task(0, ("FAIL", ["raw"], ["out"])), dataset="out", config=SOURCE)
    assert (codes(chain), chain.steps[0].partial_writes[0].outcome) == (["unproduced"], "failed")


def test_a_run_that_reads_its_own_staging_table_is_its_producer(estate):
    older = run("other", 0, 1, reads=["raw"], writes=["stg"])
    staged = task(12, ("COMPLETE", ["raw"], [changed("stg")]), ("COMPLETE", ["stg"], [changed("out")]))
    chain = estate.provenance(older, staged, dataset="out", config=SOURCE)
    assert ({step.production.job for step in chain.steps if step.production}, chain.complete) == (
        {"qf.billing/task"},
        True,
    )
    assert estate.erasure(older, ERASE, staged, dataset="raw").complete


def asserted(name, **result):
    return data(
        name, {"dataQualityAssertions": {"assertions": [{"assertion": "unique", "success": False} | result]}}
    )


def dataset_event(when, dataset):
    return {"eventTime": at(when), "dataset": dataset}


def test_the_check_of_an_aborted_step_was_skipped(estate):
    assert codes(estate.quality(task(0, ("ABORT", [asserted("a", success=True)], [])))) == ["unchecked"]


def test_dataset_events_and_unknown_statuses_count_in_quality(estate):
    report = estate.quality(
        event(reads=[asserted("a", status="broken")]),
        dataset_event(1, asserted("a")),
        dataset_event(1, data("b")),
    )
    assert (report.datasets[0].expectations[0].failures, report.unchecked) == (2, ("wh/b",))


@pytest.mark.parametrize(
    ("name", "text", "complete"),
    [
        ("dump.csv", 'id,event\n1,"{""eventTime"": ""2026""}"\n', False),
        ("table.csv", "eventTime,job\n2026-03-01,a\n", False),
        ("2.ndjson", "<!doctype html><title>Sign in</title>", False),
        ("page-2.json", '{"code": 500, "message": "oops"}', False),
        ("list.json", '[{"name": "a"}, {"name": "b"}]', True),
        ("settings.json", '{\n  // tabs\n  "indent": 2\n}', True),
    ],
)
def test_a_failed_download_or_an_export_is_not_passed_over(estate, name, text, complete):
    estate.write("in/1.ndjson", lines([event()]))
    estate.write(f"in/{name}", text)
    assert qedro.events("in").complete is complete


def test_an_empty_source_does_not_hide_beside_a_full_one(estate):
    estate.write("in/e", lines([event()]))
    estate.write("typo/README", "")
    assert codes(qedro.events(["in", "typo"])) == ["empty-source"]
    assert qedro.events(["in", "in/e"]).complete


def test_a_lineage_entry_with_a_job_among_its_inputs_still_names_its_datasets(estate):
    inputs = [{"type": "DATASET", "namespace": "wh", "name": "raw"}, {"type": "JOB"}]
    facet = {
        "lineage": {"entries": [{"type": "DATASET", "namespace": "wh", "name": "out", "inputs": inputs}]}
    }
    assert states(estate.erasure(event(facets=facet), ERASE, dataset="raw")) == ["untouched"]


def test_stored_test_failures_are_a_copy(estate):
    def stored(when):
        return run(
            "test",
            when,
            when + 0.5,
            pair=None,
            facets=job_type("TEST"),
            reads=["raw"],
            writes=[changed("failures")],
        )

    report = estate.erasure(stored(1), ERASE, dataset="raw")
    assert (codes(report), report.test_outputs[0].dataset, report.descendants) == (
        ["not-reached"],
        "wh/failures",
        (),
    )
    assert estate.erasure(stored(1), ERASE, stored(12), dataset="raw").complete


def test_a_model_that_only_a_parent_reports_is_not_dropped(estate):
    application = event("app", run="p", pair=None, run_facets=tags(model_version="9"))
    child = event(run_facets=parent("p", "app") | tags(model_version="1"))
    view = estate.ropa(application, child, view="deployer")
    assert (codes(view), "qf.billing/app" in as_text(view).partition("Scope")[2]) == (
        ["model-not-listed"],
        True,
    )


def test_masking_merges_neither_partitions_nor_model_versions(estate):
    paths = [{"namespace": "s3://b", "name": f"out/token={coin}/totals"} for coin in ("btc", "eth")]
    events = [
        event(writes=paths, run_facets=tags(model_version=f"scorer:{number}@prod")) for number in (1, 2)
    ]
    (activity,) = estate.ropa(events).activities
    assert (len(activity.writes), len(activity.model_versions)) == (2, 2)


def test_a_chain_that_only_runs_in_a_circle_has_no_source(estate):
    streams = [
        run(
            first,
            0,
            9,
            None,
            reads=[other],
            writes=[first],
            facets=COMMIT | job_type("JOB", "STREAMING"),
            run_facets=SIGNED,
        )
        for first, other in ("ab", "ba")
    ]
    assert codes(estate.provenance(*streams, dataset="a")) == ["no-source"]


@pytest.mark.parametrize(("purpose", "complete"), [("profiling", False), ("invoicing", True)])
def test_half_a_pair_at_the_start_needs_its_other_half_later(estate, purpose, complete):
    assert (
        estate.ropa(event(kind="START", run="r", pair=(purpose, None)), event(when=1, run="r")).complete
        is complete
    )


def test_an_unknown_event_type_is_said(estate):
    assert codes(estate.events(event(kind="FAILED")), withholds=False) == ["unknown-event-type"]


def test_only_the_last_description_before_the_window_holds(estate):
    described_twice = [
        dataset_event(when, data("a", residency=place)) for when, place in ((0, "us"), (1, "eu"))
    ]
    record = estate.ropa(described_twice, event(when=50, reads=["a"]), since=at(24))
    assert [label.value for label in record.activities[0].classification] == ["eu"]


def test_a_date_with_an_offset_is_no_time_of_day(estate):
    with pytest.raises(qedro.UsageError):
        estate.events(event(), until="2026-03-01+01:00")


def flow(source, target):
    return event(reads=[data("a", residency=source)], writes=[data("b", residency=target)])


def scored(*versions):
    return [event(when=when, run_facets=tags(model_version=version)) for when, version in enumerate(versions)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (flow("us", "eu"), flow("eu", "us"), ("changed", "residency")),
        (flow("eu", "eu"), flow("eu", ""), ("changed", "residency")),
        (
            flow("eu", ""),
            [flow("eu", ""), event(when=1, reads=[data("a", {"tags": {"_deleted": True}})])],
            ("changed", "residency"),
        ),
        (event(), described(), ("evidence-lost", "runs")),
        (scored("1", "1"), scored("1", None), ("evidence-lost", "model_versions")),
        (scored("1", "2"), scored("2", "1"), ("changed", "model_versions")),
    ],
)
def test_diff_sees_changes_that_leave_the_list_of_values_alone(estate, before, after, expected):
    assert [
        (difference.code, difference.field)
        for difference in qedro.diff(estate.ropa(before), estate.ropa(after)).findings
        if difference.field != "complete"
    ] == [expected]


def test_a_register_may_not_cross_two_pairs_and_may_meet_the_view_by_purpose(estate):
    events = [event(), event(when=1, pair=("ads", "consent"))]

    def register(*bases):
        rows = {
            purpose + "-row": {"job": "invoices", "purpose": purpose, "legal_basis": basis}
            for purpose, basis in zip(("invoicing", "ads"), bases, strict=True)
        }
        return estate.write("r.json", json.dumps({"register": rows}))

    for view in ("art30", "purposes"):
        record = estate.ropa(events, view=view)
        assert not qedro.diff(register("contract", "consent"), record).findings
        assert len(qedro.diff(register("consent", "contract"), record).findings) == 2


def test_a_baseline_does_not_cover_a_wider_gap_or_another_dataset(estate):
    half = estate.ropa(event(pair=("p", None)))
    assert qedro.new_gaps(estate.ropa(event(pair=None)), half)
    assert qedro.new_gaps(
        estate.ropa(event(pair=None), config="jobs: {'*': {purpose: p, legal_basis: contract}}"), half
    )
    assert not qedro.new_gaps(half, estate.ropa(event(pair=None)))
    with pytest.raises(qedro.UsageError, match="is about wh/copy"):
        qedro.new_gaps(estate.erasure(COPY, dataset="raw"), estate.erasure(COPY, dataset="copy"))


def test_a_staging_table_emptied_only_after_it_was_read_passed_on_what_it_held(estate):
    fill = run("fill", 0, 1, reads=["raw"], writes=["stg"])
    append, publish = ("COMPLETE", ["raw"], ["stg"]), ("COMPLETE", ["stg"], [changed("out")])
    empty = ("COMPLETE", [], [changed("stg", "TRUNCATE")])
    assert not estate.erasure(fill, ERASE, task(12, append, publish, empty), dataset="raw").complete
    assert estate.erasure(fill, ERASE, task(12, empty, append, publish), dataset="raw").complete


def test_a_withdrawn_symlink_does_not_hide_the_files_behind_a_dropped_table(estate):
    link = {"symlinks": {"identifiers": [{"namespace": "wh", "name": "table", "type": "TABLE"}]}}
    report = estate.erasure(
        run("copy", 0, 1, reads=["raw"], writes=[data("table")]),
        dataset_event(1, data("files", link)),
        dataset_event(2, data("files", {"symlinks": {"_deleted": True}})),
        ERASE,
        run("drop", 12, 13, writes=[changed("table", "DROP")]),
        dataset="raw",
    )
    assert [(copy.dataset, copy.reached) for copy in report.descendants] == [
        ("wh/table", True),
        ("wh/files", False),
    ]
    assert "a withdrawn symlink" in as_text(report)


REBUILD = run("copy", 12, 13, reads=["raw"], writes=[changed("copy")])


@pytest.mark.parametrize(
    ("events", "cautions"),
    [
        ([ERASE, REBUILD], []),
        ([ERASE, event("copy", 12, reads=["raw"], writes=[changed("copy")])], ["start-unseen"]),
        ([run("slow", 2, 3, None, reads=["raw"], writes=["copy"]), ERASE, REBUILD], ["still-open"]),
        (
            [
                run("restore", 10, 11, reads=["copy"], writes=[changed("raw")], facets=tags(erasure="true")),
                REBUILD,
            ],
            ["erasure-from-copy"],
        ),
    ],
)
def test_erasure_says_what_lineage_cannot_decide(estate, events, cautions):
    report = estate.erasure(COPY, *events, dataset="raw")
    assert codes(report) == cautions


def signed(job, when, reads, writes, run_facets=SIGNED):
    return event(job, when, reads=reads, writes=writes, facets=COMMIT, run_facets=run_facets)


UNSIGNED = {"gitProvenance": {"signed": False}}


def test_an_unsigned_step_counts_against_its_parent(estate):
    events = task(0, ("COMPLETE", ["raw"], ["out"]))
    events[-1]["run"]["facets"] |= UNSIGNED
    assert codes(estate.provenance(events, dataset="out", config=SOURCE)) == ["unsigned"]


def test_a_drop_produces_nothing_unless_it_cleans_up_the_runs_own_staging(estate):
    dropped = signed("drop", 1, ["raw"], [changed("out", "DROP")])
    assert codes(estate.provenance(dropped, dataset="out", config=SOURCE)) == ["dropped"]
    steps = [(["raw"], ["stg"]), (["stg"], ["out"]), ([], [changed("stg", "DROP")])]
    cleaned = task(0, *(("COMPLETE", *step) for step in steps))
    assert estate.provenance(cleaned, dataset="out", config=SOURCE).complete


@pytest.mark.parametrize(
    ("other", "expected"), [(UNSIGNED, ["ambiguous-producer", "unsigned"]), (SIGNED, [])]
)
def test_a_name_does_not_decide_between_writes_of_the_same_instant(estate, other, expected):
    events = signed("a", 1, ["raw"], ["out"], other), signed("z", 1, ["raw"], ["out"])
    assert codes(estate.provenance(*events, dataset="out", config=SOURCE)) == expected


@pytest.mark.parametrize(("times", "cautions"), [([1], []), ([0, 1], ["start-unseen"])])
def test_a_run_without_a_start_may_have_read_an_older_write(estate, times, cautions):
    middle = [signed("a", when, ["raw"], ["mid"]) for when in times]
    chain = estate.provenance(middle, signed("b", 2, ["mid"], ["out"]), dataset="out", config=SOURCE)
    assert codes(chain, withholds=False) == cautions


@pytest.mark.parametrize(
    ("facets", "complete"),
    [
        ({"tags": {"special_category": "health"}}, False),
        ({"tags": {"tags": [{"key": "special_category", "values": ["health"]}]}}, False),
        ({"dataQualityAssertions": {"results": [{"assertion": "unique", "success": False}]}}, False),
        ({"symlinks": {"links": [{"namespace": "wh", "name": "b"}]}}, False),
        ({"tags": {"_producer": "p", "tags": None}, "symlinks": {}}, True),
        ({"tags": {"tags": [{"key": "pii", "source": "USER"}]}}, True),
    ],
)
def test_a_facet_of_another_shape_is_not_taken_for_an_empty_one(estate, facets, complete):
    assert estate.ropa(event(reads=[data("a", facets)])).complete is complete


def test_a_model_version_that_is_no_text_is_reported(estate):
    facet = {"cordata_provenance": {"step_params": {"score": {"model_version": {"v": 2}}}}}
    assert codes(estate.events(event(run_facets=facet))) == ["unusable-field"]


def test_an_unrecognised_value_counts_on_a_dataset_that_no_activity_touched(estate):
    record = estate.ropa(event(), dataset_event(0, data("b", special_category="helth")))
    assert codes(record) == ["unrecognised-value"]


def test_an_unknown_status_confirms_no_pass(estate):
    assert codes(estate.quality(event(reads=[asserted("a", success=True, status="pending")]))) == [
        "unchecked"
    ]


@pytest.mark.parametrize(
    "events",
    [
        [described(reads=[asserted("a")])],
        run(
            "j",
            0,
            1,
            reads=[asserted("a")],
            writes=[data("a", {"dataQualityAssertions": {"_deleted": True}})],
        ),
    ],
)
def test_a_reported_failure_is_never_hidden(estate, events):
    assert estate.quality(events).datasets[0].expectations[0].failures == 1


def test_an_invisible_purpose_is_blank(estate):
    assert codes(estate.ropa(event(pair=("\u200b\ufeff ", "contract")))) == ["not-declared"]


def test_a_name_cannot_pass_for_the_plain_mark(estate):
    assert "[complete]" not in as_text(estate.ropa(event("job [complete]", pair=None)))


def test_diff_sees_swapped_bases_and_another_carrier(estate):
    def record(*bases):
        pairs = [*zip(("ads", "mail"), bases, strict=True), ("invoicing", "contract")]
        return estate.ropa([event(when=when, pair=pair) for when, pair in enumerate(pairs)])

    swapped = qedro.diff(record("consent", "public-task"), record("public-task", "consent"))
    tagged = estate.ropa(event(pair=None, facets=tags(purpose="invoicing", legal_basis="contract")))
    moved = qedro.diff(estate.ropa(event()), tagged)
    assert [difference.field for difference in (*swapped.findings, *moved.findings)] == [
        "declarations",
        "via",
    ]


@pytest.mark.parametrize(
    ("row", "agrees"),
    [
        ({"legal_basis": "Art. 6(1)(b)"}, True),
        ({"legal_basis": "Art. 6 Abs. 1 lit. b DSGVO"}, True),
        ({"legal_basis": "Art. 6(1)(a)"}, False),
        ({"model": "scorer v3"}, True),
        ({"model": "scorer v31"}, False),
    ],
)
def test_a_register_may_cite_the_article_and_prefix_the_version(estate, row, agrees):
    register = estate.write("r.json", json.dumps({"register": {"invoices": row}}))
    assert (not qedro.diff(register, estate.ropa(scored("3"))).findings) is agrees


@pytest.mark.parametrize(("place", "still_open"), [("ap-south-1", True), ("de", False)])
def test_a_place_that_the_vocabulary_lacks_is_not_taken_for_the_eea(estate, place, still_open):
    (entry,) = estate.ropa(flow("eu", place), view="purposes").purposes
    assert ("residency-unplaced" in {item.code for item in entry.open_items}) is still_open

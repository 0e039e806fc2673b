"""What the statements of a script and the actions of a Spark application say about their parent's run."""

import pytest

from tests.support.cases import copies
from tests.support.lineage import changed, codes, event, job_type, parent, run, tags

ERASE = run("forget", 10, 11, writes=["people"], facets=tags(erasure="true"))
FIRST_COPY = event("app", 0, reads=["people"], writes=["copy"])


def step(kind, name, started, outcome="COMPLETE", **datasets):
    of_parent = {"facets": job_type(kind), "run_facets": parent("whole", "app"), "pair": None}
    return run(f"app.{name}", started, started + 0.5, outcome, **of_parent, **datasets)


def script(reads, writes, *statements):
    steps = [step("QUERY", n, n + 1, reads=own[0], writes=own[1]) for n, own in enumerate(statements)]
    return [
        *run("app", 0, 9, run="whole", reads=reads, writes=writes),
        *(sent for own in steps for sent in own),
    ]


PAIRS = (["people"], ["a"]), (["stock"], ["b"])


@pytest.mark.parametrize(
    ("events", "made_from_people"),
    [
        (script(["people", "stock"], ["a", "b"], *PAIRS), "a"),
        (script([], [], *PAIRS), "ab"),
        (script(["people", "stock", "more"], ["a", "b"], *PAIRS), "ab"),
        (script(["people", "stock"], ["a", "b", "c"], *PAIRS), "abc"),
        (script(["people", "stock"], ["a", "b"], *PAIRS, (["people"], [])), "ab"),
        (script(["people"], ["a", "b"], PAIRS[0], ([], ["b"])), "ab"),
    ],
    ids=["exact", "a-program", "another-input", "another-output", "into-a-variable", "from-nowhere"],
)
def test_statements_are_followed_only_where_they_account_for_all(estate, events, made_from_people):
    assert set(copies(estate.erasure(events, ERASE, dataset="people"))) == {
        f"wh/{n}" for n in made_from_people
    }


def test_rows_stay_stale_through_a_table_that_the_script_filled_itself(estate):
    stale = event("stage", -1, reads=["people"], writes=["staged"])
    erase = run("forget", -0.8, -0.5, writes=["people"], facets=tags(erasure="true"))
    statements = (
        (["staged"], [changed("temp")]),
        (["temp"], [changed("out")]),
        ([], [changed("temp", "DROP")]),
    )
    reach = estate.erasure(stale, erase, script(["staged"], ["out"], *statements), dataset="people")
    assert copies(reach)["wh/out"] is False


@pytest.mark.parametrize(
    ("kind", "whole", "steps", "reached", "failed"),
    [
        ("SQL_JOB", None, ["COMPLETE"], True, 0),
        ("SQL_JOB", "FAIL", ["COMPLETE"], True, 1),
        ("SQL_JOB", "COMPLETE", ["FAIL", "COMPLETE"], True, 0),
        ("SQL_JOB", "COMPLETE", ["COMPLETE", "FAIL"], True, 1),
        ("SQL_JOB", None, ["FAIL"], False, 1),
        ("SQL_JOB", None, [None], False, 0),
        ("QUERY", "FAIL", ["COMPLETE"], False, 1),
        ("QUERY", None, ["COMPLETE"], False, 0),
    ],
)
def test_an_action_decides_its_write_and_a_statement_may_be_rolled_back(
    estate, kind, whole, steps, reached, failed
):
    events = [FIRST_COPY, ERASE, run("app", 20, 29, whole, run="whole")]
    events += (
        step(kind, "insert", 21 + n, outcome, reads=["people"], writes=[changed("copy")])
        for n, outcome in enumerate(steps)
    )
    reach = estate.erasure(*events, dataset="people")
    assert (copies(reach), reach.complete) == ({"wh/copy": reached}, reached)
    assert estate.ropa(*events).activities[0].runs_failed == failed


def test_an_action_that_has_not_ended_may_still_write(estate):
    unended = step("SQL_JOB", "insert", 1, None, reads=["people"], writes=["copy"])
    rebuild = run("rebuild", 20, 21, reads=["people"], writes=[changed("copy")])
    events = run("app", 0, 1, None, run="whole"), unended, ERASE, rebuild
    assert codes(estate.erasure(*events, dataset="people")) == ["still-open"]


def action(name, started, outcome="COMPLETE", tag=None, **datasets):
    sent = step("SQL_JOB", name, started, outcome, **datasets)
    for own in sent if tag else ():
        own["job"]["facets"] |= tags(erasure=tag)
    return sent


CLUSTER = run("app", 1, 1, None, run="whole")
REBUILD = {"reads": ["people"], "writes": [changed("copy")]}
DELETE = {"reads": ["people"], "writes": ["people"], "tag": "people"}
IDLE = action("look", 40, reads=["stock"])


@pytest.mark.parametrize(
    ("events", "found"),
    [
        ([action("w", 2, **REBUILD), ERASE, action("w", 20, **REBUILD)], []),
        ([action("delete", 10, **DELETE), run("mk", 20, 21, **REBUILD), IDLE], []),
        ([action("delete", 10, **DELETE), action("w", 12, **REBUILD)], []),
        ([action("w", 2, **REBUILD), ERASE, IDLE], ["not-reached"]),
        ([action("delete", 2, reads=["copy"], writes=["copy"], tag="copy"), ERASE, IDLE], ["not-reached"]),
        (
            [action("delete", 10, "FAIL", **DELETE), action("add", 12, writes=["people"], tag="people")],
            ["no-erasure", "not-reached"],
        ),
        (
            [
                action("delete", 10, **DELETE),
                action("load", 12, reads=["raw"], writes=[changed("people")]),
                run("mk", 20, 21, **REBUILD),
            ],
            ["reloaded-since"],
        ),
        (
            [ERASE, action("w", 20, **REBUILD), action("count", 22, reads=["copy"])],
            [],
        ),
        ([ERASE, action("w", 20, **REBUILD), action("count", 19, reads=["people"])], []),
    ],
    ids=[
        *(
            "rebuilt-days-later",
            "erased-days-before",
            "erased-and-rebuilt",
            "idle-since",
            "an-earlier-request",
        ),
        *("the-deletion-failed", "reloaded", "counted-last", "read-first"),
    ],
)
def test_each_action_of_a_long_application_counts_at_its_own_time(estate, events, found):
    assert codes(estate.erasure(FIRST_COPY, CLUSTER, *events, dataset="people")) == found


def test_an_action_may_write_what_an_earlier_one_read(estate):
    collect = action("collect", 20, reads=["copy"])
    write = action("w", 21, reads=["stock"], writes=[changed("out")])
    reach = estate.erasure(FIRST_COPY, CLUSTER, ERASE, collect, write, dataset="people")
    assert [(own.dataset, own.state, own.only_possibly) for own in reach.descendants][1:] == [
        ("wh/out", "stale-input", True)
    ]


def test_a_rule_s_datasets_count_for_an_application_s_actions(estate):
    config = "jobs: {app: {reads: [people], writes: [wh/export]}}"
    events = CLUSTER, action("w", 2, reads=["stock"], writes=["out"]), ERASE
    assert copies(estate.erasure(*events, config=config, dataset="people")) == {
        "wh/out": False,
        "wh/export": False,
    }


def test_a_later_action_does_not_move_an_earlier_write_past_its_reader(estate):
    events = (
        run("earlier", 0, 0.5, reads=["raw"], writes=[changed("t")]),
        *(CLUSTER, action("w", 2, reads=["raw"], writes=[changed("t")]), IDLE),
        run("report", 5, 6, reads=["t"], writes=["report"]),
    )
    assert estate.provenance(*events, dataset="report").steps[1].production.job == "qf.billing/app"


def test_a_script_that_empties_a_table_at_its_end_has_read_its_older_rows(estate):
    statements = (["raw"], ["t"]), (["t"], ["report"]), ([], [changed("t", "TRUNCATE")])
    events = run("earlier", -2, -1, writes=[changed("t")]), script(["raw", "t"], ["t", "report"], *statements)
    chain = estate.provenance(*events, dataset="report")
    assert "qf.billing/earlier" in {own.production.job for own in chain.steps if own.production}


def test_a_statement_inside_one_that_failed_finishes_no_write(estate):
    outer = run(
        "app.script",
        21,
        25,
        "FAIL",
        run="outer",
        pair=None,
        facets=job_type("QUERY"),
        run_facets=parent("whole", "app"),
    )
    inner = run(
        "app.1",
        22,
        23,
        pair=None,
        facets=job_type("QUERY"),
        run_facets=parent("outer", "app.script"),
        **REBUILD,
    )
    events = FIRST_COPY, ERASE, run("app", 20, 29, run="whole"), outer, inner
    assert copies(estate.erasure(*events, dataset="people")) == {"wh/copy": False}


def test_a_statement_that_failed_is_not_made_good_by_another_that_adds_rows(estate):
    whole = run("app", 10, 19, run="whole", facets=tags(erasure="people"))
    statements = step("QUERY", 1, 11, "FAIL", writes=["people"]), step("QUERY", 2, 12, writes=["people"])
    assert "no-erasure" in codes(estate.erasure(FIRST_COPY, whole, *statements, dataset="people"))


@pytest.mark.parametrize("reads", [["stock"], []])
def test_what_an_application_read_before_the_erasure_stays_stale(estate, reads):
    events = (
        CLUSTER,
        action("cache", 2, reads=["people"]),
        ERASE,
        action("w", 20, reads=reads, writes=[changed("out")]),
    )
    assert copies(estate.erasure(*events, dataset="people")) == {"wh/out": False}


def test_one_application_rebuilds_a_chain_of_copies(estate):
    first, second = action("a", 20, **REBUILD), action("b", 22, reads=["copy"], writes=[changed("next")])
    assert estate.erasure(FIRST_COPY, CLUSTER, ERASE, first, second, dataset="people").complete


def test_a_read_that_no_write_follows_is_asked_about(estate):
    events = action("w", 2, reads=["stock"], writes=["out"]), action("send", 4, reads=["people"])
    drop = action("drop", 6, writes=[changed("out", "DROP")])
    assert "reader-without-output" in codes(estate.erasure(CLUSTER, *events, drop, ERASE, dataset="people"))


@pytest.mark.parametrize(
    ("tag", "actions", "found"),
    [
        ("people,copy", [("copy", "COMPLETE"), ("people", "COMPLETE")], []),
        ("true", [("other", "COMPLETE"), ("people", "COMPLETE")], ["no-erasure", "not-reached"]),
        (
            "people,copy",
            [("copy", "COMPLETE"), ("people", "COMPLETE"), (None, "FAIL")],
            ["no-erasure", "not-reached"],
        ),
    ],
)
def test_an_application_with_the_tag_vouches_only_as_a_whole(estate, tag, actions, found):
    events = [FIRST_COPY, run("app", 10, 19, run="whole", facets=tags(erasure=tag))]
    events += (
        action(n, 11 + n, outcome, writes=[name] if name else []) for n, (name, outcome) in enumerate(actions)
    )
    assert codes(estate.erasure(*events, dataset="people")) == found


def test_a_task_that_names_its_application_s_output_does_not_hide_a_failed_action(estate):
    events = (
        run("dag.submit", 19, 30, run="task", **REBUILD),
        run("app", 20, 29, run="whole", run_facets=parent("task", "dag.submit")),
        action("w", 21, "FAIL", **REBUILD),
    )
    assert copies(estate.erasure(FIRST_COPY, ERASE, *events, dataset="people")) == {"wh/copy": False}


def test_a_possible_input_is_followed_as_it_was_when_it_was_read(estate):
    events = (
        *(CLUSTER, run("first", 0, 0.5, writes=[changed("t")]), action("cache", 2, reads=["t"])),
        *(run("second", 4, 5, writes=[changed("t")]), action("w", 8, reads=["raw"], writes=["report"])),
    )
    steps = estate.provenance(*events, dataset="report").steps
    assert [own.production.job for own in steps if own.dataset == "wh/t"] == ["qf.billing/first"]

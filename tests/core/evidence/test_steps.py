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
        ("SQL_JOB", "COMPLETE", ["COMPLETE", "FAIL"], False, 1),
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

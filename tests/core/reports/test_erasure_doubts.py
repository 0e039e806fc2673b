"""What lineage cannot settle about an erasure or a chain, and the lines of config that answer it."""

import pytest

import qedro_core as qedro
from tests.support.cases import copies
from tests.support.lineage import (
    COMMIT,
    SIGNED,
    as_text,
    at,
    changed,
    codes,
    data,
    event,
    job_type,
    parent,
    run,
    tags,
    with_answers,
)

SPARK = {"jobType": {"jobType": "SQL_JOB", "integration": "SPARK"}}


def erase(dataset="people", when=10, tag="true", also=()):
    return run("erase", when, when + 1, writes=[dataset, *also], facets=tags(erasure=tag))


def rebuild(when=12, source="people", copy="mart", job="mart", **rest):
    return run(job, when, when + 1, reads=[source], writes=[changed(copy)], **rest)


def named(namespace, name, change=None):
    return (changed("x", change) if change else data("x")) | {"namespace": namespace, "name": name}


def test_a_line_about_a_job_lasts(estate):
    events = erase(), rebuild(facets=SPARK), event("it's a \\ report", 2, reads=["mart"])
    reach = estate.erasure(*events, dataset="people")
    assert codes(reach) == ["overwrite-may-be-partial", "reader-without-output"]
    later = estate.erasure(
        *events, erase(when=40), rebuild(42, facets=SPARK), dataset="people", config=with_answers(reach)
    )
    assert (later.complete, "Looked at it. (declared)" in as_text(later)) == (True, True)


def test_a_line_about_a_run_covers_only_that_run(estate):
    def request(when):
        return erase(when=when), event(
            "mart", when + 2, run=f"run-at-{when}", reads=["people"], writes=[changed("mart")]
        )

    config = with_answers(estate.erasure(*request(10), dataset="people"))
    assert estate.erasure(*request(10), dataset="people", config=config).complete
    assert codes(estate.erasure(*request(40), dataset="people", config=config)) == ["start-unseen"]


def test_every_line_is_printed_however_many_there_are(estate):
    events = erase(), rebuild(), *(event(f"report{number}", reads=["people"]) for number in range(12))
    assert estate.erasure(
        *events, dataset="people", config=with_answers(estate.erasure(*events, dataset="people"))
    ).complete


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("{code: start-unseen, subject: x, reason: '...'}", "must say what was checked"),
        ("{code: not-reached, subject: wh/mart, reason: It is fine.}", "must be one of"),
        ("{code: still-open, subject: x}", "has no 'reason'"),
    ],
)
def test_a_line_needs_a_reason_and_cannot_overrule_evidence(estate, line, error):
    with pytest.raises(qedro.UsageError, match=error):
        estate.erasure(erase(), dataset="people", config=f"erasure: {{checked: [{line}]}}")


def test_a_doubt_counts_for_as_long_as_a_copy_depends_on_it(estate):
    doubtful, dropped = rebuild(facets=SPARK), run("drop", 20, 21, writes=[changed("mart", "DROP")])
    assert estate.erasure(erase(), doubtful, dropped, dataset="people").complete
    reach = estate.erasure(erase(), doubtful, rebuild(15, "mart", "feed", "feed"), dropped, dataset="people")
    assert (codes(reach), copies(reach)) == (
        ["overwrite-may-be-partial"],
        {"wh/mart": True, "wh/feed": False},
    )


def test_spark_is_believed_where_it_says_what_it_replaced(estate):
    whole = changed("mart") | {
        "outputFacets": {"subset": {"outputCondition": {"locations": ["s3://lake/mart"]}}}
    }
    assert estate.erasure(
        erase(), run("mart", 12, 13, reads=["people"], writes=[whole], facets=SPARK), dataset="people"
    ).complete
    rewritten = run("erase", 10, 11, reads=["people"], writes=[changed("people")], facets=SPARK)
    assert codes(estate.erasure(rewritten, rebuild(), dataset="people")) == ["overwrite-may-be-partial"]


def test_a_source_that_was_erased_too_may_fill_the_dataset_again(estate):
    loads = [rebuild(when, "crm", "people", "load") for when in (0, 20)]
    events = *loads, erase(), rebuild(22)
    assert codes(estate.erasure(*events, dataset="people")) == ["reloaded-since"]
    assert estate.erasure(*events, erase("crm", 8), dataset="people").complete
    assert not estate.erasure(*events, erase("crm", 30), dataset="people").complete
    assert not estate.erasure(*events, erase("crm", 2), dataset="people", since=at(9)).complete


@pytest.mark.parametrize(
    ("tag", "reached"),
    [
        (tags(erasure="crm.people, shop.crm.Notes"), [False, True]),
        (
            {
                "tags": {
                    "tags": [{"key": "erasure=crm.people,crm.Notes", "value": "erasure=crm.people,crm.Notes"}]
                }
            },
            [False, True],
        ),
        (tags(erasure=["crm.people", "log"]), [True, False]),
        (tags(erasure="crm.people,otes,crm"), [False, False]),
    ],
)
def test_the_tag_vouches_only_for_what_it_names(estate, tag, reached):
    people, notes, log = (f"shop.crm.{name}" for name in ("people", "Notes", "log"))
    made = event("copy", reads=[people], writes=[notes, log])
    reach = estate.erasure(
        made, run("erase", 10, 11, writes=[people, notes, log], facets=tag), dataset=people
    )
    assert (reach.erasure.kind, [copies(reach)[f"wh/{name}"] for name in (log, notes)]) == ("tagged", reached)


PEOPLE = named("postgres://db:5432", "shop.crm.people")


def with_other(estate, other, config=""):
    events = erase(PEOPLE), rebuild(source=PEOPLE), event("export", reads=[other], writes=["dump"])
    return estate.erasure(*events, dataset="postgres://db:5432/shop.crm.people", config=config)


@pytest.mark.parametrize(
    ("namespace", "name", "is_twin"),
    [
        ("postgres://db:6432", "shop.crm.people", True),
        ("trino://query", "pg.CRM.People", True),
        ("mysql://other", "`crm`.`people`", True),
        ("warehouse", '"x"."crm"."people"', True),
        ("arn:aws:glue:eu-west-1:1", "table/crm/people", True),
        ("postgres://db:5432", "dev.crm.people", True),
        ("postgres://db:5432", "people", True),
        ("postgres://db:5432", "shop.people", True),
        ("duckdb://:memory:", "memory.crm.people", True),
        ("postgres://db:5432", "shop.hr.people", False),
        ("s3://lake", "crm.people", False),
    ],
)
def test_the_same_schema_and_table_is_a_possible_twin_anywhere(estate, namespace, name, is_twin):
    reach = with_other(estate, named(namespace, name))
    assert codes(reach) == ["possible-twin"] * is_twin
    for reason in reach.reasons:
        section = reason.partition("add this under '")[2].partition("'")[0]
        line = reason.partition("If they are not: ")[2].partition("}.")[0]
        assert with_other(estate, named(namespace, name), f"{section}\n  {line}}}").complete
        assert with_other(estate, named(namespace, name), with_answers(reach)).complete


def test_a_pattern_joins_two_databases(estate):
    config = 'datasets: {"postgres://db:5432/alias.*": {same_as: "shop.*"}}'
    reach = with_other(estate, named("postgres://db:5432", "alias.crm.people"), config)
    assert (copies(reach), reach.findings[0].code, len(reach.findings)) == (
        {"wh/dump": False, "wh/mart": True},
        "not-reached",
        1,
    )


def test_a_copy_of_the_same_name_is_followed_and_is_no_twin(estate):
    copy = named("snowflake://acme", "raw.crm.people", "OVERWRITE")
    assert estate.erasure(
        erase(PEOPLE), run("load", 12, 13, reads=[PEOPLE], writes=[copy]), dataset="shop.crm.people"
    ).complete


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("mssql://db\\HR:1433", "sqlserver://DB/hr"),
        (
            "fabric-warehouse://a.z8b.datawarehouse.fabric.microsoft.com:1433",
            "fabric-warehouse://a.datawarehouse.fabric.microsoft.com",
        ),
    ],
)
def test_spellings_of_one_server_are_joined(estate, first, second):
    record = estate.ropa(event(reads=[named(first, "a.b.c")], writes=[named(second, "a.b.c")]))
    assert len(record.datasets) == 1


@pytest.mark.parametrize(
    ("namespace", "name", "is_shared", "is_twin"),
    [
        ("duckdb://:memory:", "memory.main.tmp", False, False),
        ("sqlite:///:memory:", "main.tmp", False, False),
        ("duckdb://dev.duckdb", "dev.main.tmp", False, True),
        ("file", "data/tmp.csv", False, True),
        ("duckdb:///srv/dev.duckdb", "dev.main.tmp", True, False),
        ("duckdb://md:shop", "shop.main.tmp", True, False),
        ("file", "/data/tmp.csv", True, False),
        ("bigquery", "p.d.tmp", True, False),
    ],
)
def test_a_name_with_no_host_and_no_absolute_path_stays_in_its_job_namespace(
    estate, namespace, name, is_shared, is_twin
):
    local = named(namespace, name)
    events = (
        event("hr/fill", reads=["people"], writes=[local]),
        event("hr/use", 1, reads=[local], writes=["near"]),
        event("shop/use", 1, reads=[local], writes=["far"]),
    )
    reach = estate.erasure(*events, dataset="people")
    assert ("wh/near" in copies(reach), "wh/far" in copies(reach)) == (True, is_shared)
    assert ("possible-twin" in codes(reach)) == is_twin
    record = estate.ropa(*events, config=f"datasets: {{'{namespace}*': {{data_category: contact}}}}")
    assert sum(bool(dataset.classification) for dataset in record.datasets) == 2 - is_shared


def test_the_config_can_say_that_two_namespaces_share_a_local_database(estate):
    local = named("duckdb://dev.duckdb", "dev.main.tmp")
    events = (
        event("hr/fill", reads=["people"], writes=[local]),
        event("shop/use", 1, reads=[local], writes=["far"]),
    )
    config = 'namespaces: {"duckdb://dev.duckdb (shop)": {same_as: "duckdb://dev.duckdb (hr)"}}'
    assert "wh/far" in copies(estate.erasure(*events, dataset="people", config=config))


def action(name, when, **datasets):
    return run(
        f"app.{name}",
        when,
        when + 1,
        facets=SPARK | COMMIT,
        run_facets=parent("app", "app") | SIGNED,
        **datasets,
    )


def test_an_action_that_names_only_its_own_output_has_named_no_input(estate):
    events = action("read", 0, reads=["people"]), action("merge", 2, reads=["mart"], writes=[changed("mart")])
    (copy,) = estate.erasure(*events, erase(), dataset="people").descendants
    assert (copy.dataset, copy.only_possibly, copy.reached) == ("wh/mart", True, False)
    assert "no-inputs" in codes(
        estate.provenance(*events, dataset="mart", config="datasets: {people: {source: true}}")
    )
    assert estate.erasure(*events, dataset="mart").erasure.kind == "reloaded"


def load(when, signed=True, output="orders", source="raw", facets=None):
    said = {"gitProvenance": {"signed": signed}}
    return run(
        "load",
        when,
        when + 1,
        reads=[source],
        writes=[output],
        facets=COMMIT | (facets or {}),
        run_facets=said,
    )


DAY_1, DAY_2 = (named("wh", f"orders/day={day}", "OVERWRITE") for day in (1, 2))
SOURCE = "datasets: {raw: {source: true}}"


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([load(0, False), load(2), load(4)], ["unsigned"]),
        ([load(0, False), load(2, output=changed("orders")), load(4)], []),
        ([load(0, False, DAY_1), load(2, output=DAY_2)], ["unsigned"]),
        ([load(0, False, DAY_1), load(2, output=DAY_1), load(4, output=DAY_2)], []),
        (
            [
                load(0, False, changed("stage")),
                load(2, source="stage"),
                load(4, output=changed("stage")),
                load(6, source="stage"),
            ],
            ["unsigned"],
        ),
    ],
)
def test_provenance_judges_every_write_whose_rows_remain(estate, events, expected):
    assert codes(estate.provenance(*events, dataset="orders", config=SOURCE)) == expected


def test_older_writes_are_listed_only_where_they_add_a_finding(estate):
    chain = estate.provenance(
        *(load(2 * night, night > 50) for night in range(100)), dataset="orders", config=SOURCE
    )
    assert (
        [step.production.signed for step in chain.steps if step.production],
        chain.scope.older_writes,
    ) == ([True, False], 98)


def test_an_overwrite_by_spark_ends_older_writes_only_once_it_has_been_checked(estate):
    events = load(0, False), load(2, output=changed("orders"), facets=SPARK)
    chain = estate.provenance(*events, dataset="orders", config=SOURCE)
    assert (codes(chain), codes(chain, withholds=False)) == (["unsigned"], ["overwrite-may-be-partial"])
    line = (
        "\nerasure: {checked: [{code: overwrite-may-be-partial, subject: qf.billing/load, reason: Whole.}]}"
    )
    chain = estate.provenance(*events, dataset="orders", config=SOURCE + line)
    assert (chain.complete, "Whole. (declared)" in as_text(chain)) == (True, True)


@pytest.mark.parametrize(
    ("before", "after", "is_doubted"),
    [
        ([rebuild(0, "raw", "people", "load")], run("load", 20, 21, writes=[changed("people")]), True),
        ([rebuild(0, "raw", "people", "load")], run("load", 20, 21, writes=["people"]), True),
        (
            [rebuild(0, "dump_1", "people", "load")],
            run("load", 20, 21, reads=["dump_2"], writes=["people"]),
            True,
        ),
        ([], run("load", 20, 21, writes=[changed("people")]), True),
        (
            [rebuild(0, "raw", "backup", "save")],
            run("restore", 20, 21, reads=["backup"], writes=["people"]),
            True,
        ),
        (
            [],
            run("stream", 0, 5, None, reads=["raw"], writes=["people"], facets=job_type("JOB", "STREAMING")),
            True,
        ),
        ([], run("slow", 0, 21, reads=["raw"], writes=["people"]), True),
        (
            [rebuild(0, "raw", "people", "load"), rebuild(18, "raw", "stage", "stage")],
            run("move", 20, 21, reads=["stage"], writes=["people"]),
            True,
        ),
        ([], run("erase", 20, 21, reads=["requests"], writes=["people"], facets=tags(erasure="true")), False),
        ([], run("sign_up", 20, 21, writes=["people"]), False),
        ([], run("import", 20, 21, reads=["unseen"], writes=["people"]), True),
    ],
)
def test_whatever_may_have_brought_the_data_back_is_a_doubt(estate, before, after, is_doubted):
    events = *before, erase(), rebuild(), after
    reach = estate.erasure(*events, dataset="people", since=at(9))
    assert codes(reach) == ["reloaded-since"] * is_doubted
    config = with_answers(reach) * is_doubted
    assert estate.erasure(*events, dataset="people", since=at(9), config=config).complete


@pytest.mark.parametrize("kind", [SPARK, {}], ids=["actions", "tasks"])
@pytest.mark.parametrize(("tag", "reached"), [("true", False), ('["people", "log"]', True)])
def test_a_bare_tag_that_a_parent_hands_down_clears_no_copy(estate, kind, tag, reached):
    own = {"facets": kind | tags(erasure=tag), "run_facets": parent("whole", "erase")}
    reach = estate.erasure(
        event("copy", reads=["people"], writes=["log"]),
        run("erase", 9, 14, run="whole", pair=None, facets=tags(erasure=tag)),
        run("erase.delete", 10, 11, writes=["people"], **own),
        run("erase.note", 12, 13, writes=["log"], **own),
        dataset="people",
    )
    assert (copies(reach), reach.complete) == ({"wh/log": reached}, reached)
    assert ("erasure-tag-unclear" in codes(reach, withholds=False)) != reached


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("crm.peple", ["possible-twin"]),
        ("CRM.PEOPLE", ["possible-twin"]),
        ("peopel", ["possible-twin"]),
        ("crm.*", ["not-reached"]),
        ("hr.staff", []),
    ],
)
def test_a_stated_input_hides_no_copy_by_its_spelling(estate, stated, expected):
    events = erase(PEOPLE), rebuild(source=PEOPLE), event("call", facets={"sql": {"query": "CALL p()"}})
    rule = f"jobs: {{call: {{reads: '{stated}', writes: wh/other}}}}\n"
    reach = estate.erasure(*events, dataset=PEOPLE["name"], config=rule)
    assert codes(reach) == expected
    if expected == ["possible-twin"]:
        line = reach.reasons[0].partition("in the config: ")[2].partition("}.")[0]
        assert estate.erasure(*events, dataset=PEOPLE["name"], config=f"{rule}datasets:\n  {line}}}").complete


def test_the_printed_line_joins_a_table_that_differs_in_database_and_case(estate):
    other = named("postgres://db:5432", "alias.CRM.PEOPLE")
    line = with_other(estate, other).reasons[0].partition("in the config: ")[2].partition("}.")[0]
    assert codes(with_other(estate, other, f"datasets:\n  {line}}}")) == ["not-reached"]


@pytest.mark.parametrize(
    ("later", "expected"),
    [([], ["unsigned"]), ([load(4)], ["unsigned"]), ([load(4, output=changed("orders"))], [])],
)
def test_a_run_that_failed_is_judged_while_its_rows_may_remain(estate, later, expected):
    start, end = load(2, False)
    events = load(0), start, end | {"eventType": "FAIL"}, *later
    assert codes(estate.provenance(*events, dataset="orders", config=SOURCE)) == expected


def test_a_producer_that_could_not_work_out_its_inputs_ends_no_chain(estate):
    start, end = load(0)
    end["run"]["facets"]["extractionError"] = {"totalTasks": 2, "failedTasks": 1, "errors": []}
    assert codes(estate.provenance(start, end, dataset="orders", config=SOURCE)) == ["extraction-failed"]


@pytest.mark.parametrize("tag", ["true", "people"])
@pytest.mark.parametrize("has_the_dag", [True, False])
def test_a_tag_is_shared_through_every_level_below_its_workflow(estate, tag, has_the_dag):
    tagged = tags(erasure=tag)
    events = [event("copy", reads=["crm.people"], writes=["log.people"])]
    events += run("dag", 9, 14, run="dag", pair=None, facets=tagged) * has_the_dag
    for task, output in (("delete", "crm.people"), ("note", "log.people")):
        events += run(f"dag.{task}", 10, 13, run=task, facets=tagged, run_facets=parent("dag", "dag"))
        events += run(
            f"app_{task}", 11, 12, writes=[output], facets=tagged, run_facets=parent(task, f"dag.{task}")
        )
    assert copies(estate.erasure(*events, dataset="crm.people")) == {"wh/log.people": False}


def test_the_inputs_of_a_failed_run_and_a_write_during_a_read_are_judged(estate):
    start, end = load(4, source="stage")
    failed = load(0, False, "stage"), load(2), start, end | {"eventType": "FAIL"}
    during = load(0, output="stage"), load(3.5, False, "stage"), load(4, source="stage")
    for events in (failed, (*failed, load(6)), during):
        assert codes(estate.provenance(*events, dataset="orders", config=SOURCE)) == ["unsigned"]

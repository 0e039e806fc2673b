import json

import pytest

import qedro_core as qedro
from qedro_core.model.fields import FIELDS
from qedro_core.stored.older_reports import KEYED_BY_CONTENT
from tests.support.lineage import as_json, as_text, data, event, lines, tags
from tests.support.machine import ROOT

MAPPED = "jobs: {invoices: {purpose: invoicing, legal_basis: contract}}"


def found(before, after):
    return [
        (difference.code, difference.field, difference.loses_evidence)
        for difference in qedro.diff(before, after).findings
    ]


@pytest.mark.parametrize("view", ["art30", "purposes", "deployer"])
def test_a_record_does_not_differ_from_itself(demo, view):
    record = qedro.ropa("lineage-declared", view=view, activities="activities.yaml")
    qedro.write(record, "r.json")
    assert (
        found("r.json", record)
        == found(qedro.render(record, "json").decode().encode("utf-16"), "r.json")
        == []
    )
    assert {
        code for code, *_ in found(record, qedro.ropa("lineage", view=view, activities="activities.yaml"))
    } == {"evidence-lost"}


@pytest.mark.parametrize("field", FIELDS, ids=lambda field: field.key)
def test_changing_one_field_gives_exactly_its_finding(estate, field):
    def record(value):
        if field.kind == "claim":
            return estate.ropa(event(pair=(value, "contract") if field.key == "purpose" else ("p", value)))
        if field.kind == "classification":
            return estate.ropa(event(reads=[data("a", **{field.key: value})]))
        if "job" in field.written_on:
            return estate.ropa(event(), config=f"jobs: {{invoices: {{{field.key}: {value}}}}}")
        return estate.ropa(
            event(),
            config=f"purposes: {{invoicing: {{role: processor, {field.key}: {value}}}}}",
            view="purposes",
        )

    (difference,) = qedro.diff(record("old"), record("new")).findings
    assert (difference.code, difference.field, difference.loses_evidence) == ("changed", field.key, False)
    assert (difference.before, difference.after) in (("old", "new"), (("old",), ("new",)))


def test_other_changes(estate):
    before = estate.ropa(event(reads=[data("a", retention="7y")], run_facets=tags(model_version="1")))
    after = estate.ropa(
        event(reads=[data("b", retention="P7Y")], run_facets=tags(model_version="2")),
        event("new"),
        config="controller: Other",
    )
    assert [(code, field) for code, field, _ in found(before, after)] == [
        ("changed", "contact"),
        ("changed", "name"),
        ("added", None),
        ("changed", "model_versions"),
        ("changed", "reads"),
    ]


def test_evidence_lost_and_gained(estate):
    emitted, mapped = estate.ropa(event(), event(when=1)), estate.ropa(event(pair=None), config=MAPPED)
    assert found(emitted, mapped) == [
        ("evidence-lost", "legal_basis", True),
        ("evidence-lost", "purpose", True),
        ("evidence-lost", "complete", True),
    ]
    assert {change[::2] for change in found(mapped, emitted)} == {("evidence-gained", False)}
    assert found(emitted, estate.ropa(event(), event(when=1, pair=None))) == [
        ("evidence-lost", "declarations", True),
        ("evidence-lost", "complete", True),
    ]
    assert {change[::2] for change in found(emitted, estate.ropa(event(pair=None)))} == {
        ("changed", True),
        ("evidence-lost", True),
    }
    text = as_text(qedro.diff(emitted, mapped))
    assert ("∎" in text, "says that it has the mark" in text, "mark was withheld" in text) == (
        False,
        True,
        True,
    )


def test_a_job_missing_from_a_shorter_window_is_not_seen(estate):
    before = estate.ropa(event("gone", 0), event(when=0), event(when=9))
    assert found(before, estate.ropa(event(when=20), event(when=29))) == [("removed", None, False)]
    shorter = qedro.diff(before, estate.ropa(event(when=9)))
    assert (shorter.findings[0].code, shorter.same_source, shorter.same_window) == ("not-seen", True, False)
    assert "change of coverage" in as_text(shorter).split("\n\n")[0]


def test_what_is_no_record_of_the_same_view_is_refused(estate):
    record = estate.ropa(event())
    saved = as_json(record)
    wrong = {
        "neither a JSON record": '{"hello": 1}',
        "not valid JSON": "hello",
        "not a whole record": json.dumps(saved)[:300],
        "'activities' is missing": json.dumps(
            {key: value for key, value in saved.items() if key != "activities"}
        ),
        "wrong type": json.dumps(saved | {"activities": [5]}),
        "upgrade Qedro": json.dumps(saved | {"qedro": saved["qedro"] | {"schema": 2}}),
        "another program": json.dumps(saved | {"qedro": {"schema": 1, "projection": "ropa"}}),
        "a report of `qedro quality`": as_text(estate.quality(event()), "json"),
        "the same --view": as_text(estate.ropa(event(), view="purposes"), "json"),
    }
    for message, text in wrong.items():
        with pytest.raises(qedro.UsageError, match=message):
            qedro.diff(estate.write("x.json", text), record)


@pytest.mark.parametrize(
    ("row", "code"),
    [
        (
            "{job: invoices, purpose: Invoicing, inputs: people, model: scorer v2, recipients: 'bank, tax "
            "office'}",
            None,
        ),
        ("{job: qf.billing/invoices}", None),
        ("{job: invoices, legal_basis: consent}", "contradicts-evidence"),
        ("{job: invoices, inputs: [people, pets]}", "contradicts-evidence"),
        ("{job: invoices, model: v2.1}", "contradicts-evidence"),
        ("{job: invoices, recipients: bank}", "assertions-disagree"),
        ("{job: invoices, security_measures: locks}", "unverifiable"),
    ],
)
def test_a_register_against_a_record(estate, row, code):
    record = estate.ropa(
        event(reads=["crm.people"], run_facets=tags(model_version="v2")),
        config="jobs: {'*': {recipients: [tax office, bank]}}",
    )
    register = estate.write("r.yaml", f"register: {{row: {row[:-1]}, owner: Billing}}}}")
    for sides, evidence in (((register, record), "after"), ((record, register), "before")):
        expected = [(code, "Billing", evidence if code == "contradicts-evidence" else None)] if code else []
        assert [
            (difference.code, difference.owner, difference.evidence)
            for difference in qedro.diff(*sides).findings
        ] == expected


def test_rows_match_by_id_and_must_cover_every_purpose_of_their_job(estate):
    record = estate.ropa(event(), event(when=1, pair=("ads", "consent")), event("unlisted"))
    register = estate.write("r.yaml", "register: {invoices: {purpose: ads}, gone: {}}")
    assert [code for code, *_ in found(register, record)] == ["contradicts-evidence", "no-activity", "no-row"]
    register = estate.write(
        "r.yaml", "register: {invoices: {purpose: ads}, b: {job: invoices, purpose: invoicing}, unlisted: }"
    )
    assert found(register, record) == []


def test_the_baseline_passes_old_gaps_and_improvements_and_stops_new_ones(estate):
    odd = data("a", special_category="odd")
    baseline = estate.ropa(event(pair=None, reads=[odd]))
    assert not qedro.new_gaps(estate.ropa(event(pair=None, reads=[odd]), event(when=1)), baseline)
    worse = estate.ropa(
        event(pair=None, reads=[data("a", special_category="odd, odder")]), event("new", pair=None)
    )
    assert [finding.subject for finding in qedro.new_gaps(worse, baseline)] == ["qf.billing/new", "wh/a"]
    with pytest.raises(qedro.UsageError, match="another kind of report"):
        qedro.new_gaps(estate.events(event()), baseline)


@pytest.mark.parametrize(
    ("cell", "differs"),
    [
        ("US: SCC; India: BCR", False),
        ('"USA: standard contractual clauses, IN: BCRs"', False),
        ("US: BCR; India: SCC", True),
        ('"US: BCR, India: SCC"', True),
    ],
)
def test_safeguards_that_a_register_swaps_between_countries_differ(estate, cell, differs):
    transfers = "[{country: US, safeguard: SCC}, {country: India, safeguard: BCR}]"
    record = estate.ropa(event(), config=f"jobs: {{invoices: {{transfers: {transfers}}}}}")
    register = estate.write("register.csv", f"Job,Transfers\ninvoices,{cell}\n")
    assert found(register, record) == [("assertions-disagree", "transfers", False)] * differs


@pytest.mark.parametrize("view", ["art30", "purposes"])
@pytest.mark.parametrize(("periods", "disputes"), [(("10y", "3y"), 0), (("1y", "3y"), 1), (("3y", "10y"), 2)])
def test_each_row_of_a_job_with_two_purposes_answers_for_its_own_tables(estate, view, periods, disputes):
    rows = "Name,Job,Purpose,Retention\nBills,invoices,invoicing,{}\nReminders,invoices,dunning,{}\n"
    register = estate.write("register.csv", rows.format(*periods))
    record = estate.ropa(
        event(writes=[data("a", retention="10y")]),
        event(when=60, pair=("dunning", "contract"), writes=[data("b", retention="3y")]),
        register=register,
        view=view,
    )
    assert found(register, record) == [("contradicts-evidence", "retention", False)] * disputes


def test_rows_of_one_name_find_the_entries_of_their_companies(estate):
    register = estate.write("register.csv", "Name,Company,Purpose\nInvoicing,A,Bills\nInvoicing,B,Bills\n")
    estate.write("qedro.yaml", "controllers: {a: {name: A, default: true}, b: {name: B}}\n")
    assert found(register, qedro.ropa(register=register, view="purposes")) == []


def test_rows_whose_jobs_are_swapped_differ_in_the_view_by_purpose(estate):
    register = estate.write("register.csv", "Name,Job,Purpose\nBills,b,invoicing\nReminders,a,dunning\n")
    record = estate.ropa(event("a"), event("b", pair=("dunning", "contract")), view="purposes")
    assert found(register, record) == [("contradicts-evidence", "purpose", False)] * 2


@pytest.mark.parametrize("view", ["art30", "purposes"])
@pytest.mark.parametrize(
    "row",
    ["Invoicing,,,1y", "Bills,invoicing,,1y", "Bills,Sending bills,invoic*,1y"],
    ids=["name", "purpose", "includes"],
)
def test_a_row_is_disputed_by_the_jobs_that_ropa_would_join_to_it(estate, view, row):
    register = estate.write("register.csv", f"Name,Purpose,Includes,Retention\n{row}\n")
    events = event(writes=[data("a", retention="10y")]), event(when=60, pair=("ads", "consent"))
    config = "purposes: {Bills: {owner: Billing}}" if row.startswith("Bills") else ""
    (entry,) = (
        own
        for own in estate.ropa(*events, config=config, register=register, view="purposes").purposes
        if "invoicing" in own.includes
    )
    assert "disputed" in [item.code for item in entry.open_items]
    assert ("contradicts-evidence", "retention", False) in found(
        register, estate.ropa(*events, config=config, view=view)
    )


@pytest.mark.parametrize("view", ["art30", "purposes"])
def test_each_job_that_a_cell_names_must_be_in_the_record(estate, view):
    record = estate.ropa(event("a"), event("b"), view=view)
    assert found(estate.write("r.csv", "Name,Job,Purpose\nBills,a; b,invoicing\n"), record) == []
    (missing,) = qedro.diff(
        estate.write("r.csv", "Name,Job,Purpose\nBills,a; b; c,invoicing\n"), record
    ).findings
    assert (missing.code, missing.before) == ("no-activity", "c")


def test_a_row_is_not_held_against_another_companys_entry_of_its_name(estate):
    estate.write("qedro.yaml", "controllers: {a: {name: A, default: true}, b: {name: B}}\n")
    record = qedro.ropa(
        register=estate.write("a.csv", "Name,Company,Purpose\nPayroll,A,Wages\n"), view="purposes"
    )
    register = estate.write("b.csv", "Name,Company,Purpose\nPayroll,B,Wages\n")
    assert [code for code, *_ in found(register, record)] == ["no-activity", "no-row"]


@pytest.mark.parametrize("view", ["purposes", "authority"])
def test_an_entry_that_ends_is_one_difference(estate, view):
    going_on, ended = (
        qedro.ropa(
            register=estate.write("r.csv", f"Name,Purpose,Ended\nVisitors,Access,{day}\nPay,Wages,\n"),
            view=view,
        )
        for day in ("", "2020-01-31")
    )
    assert [own.message for own in qedro.diff(going_on, ended).findings] == ["It ended on 2020-01-31."]
    assert found(ended, going_on) == [("added", None, False)]


def test_the_first_answer_about_a_criterion_is_a_difference(estate):
    before, after = (
        estate.ropa(event(), config=f"purposes: {{invoicing: {{{stated}}}}}", view="purposes")
        for stated in ("", "dpia_criteria: {evaluation: yes}")
    )
    assert ("changed", "dpia_criteria", False) in found(before, after)


def test_every_mapping_in_a_record_is_known_to_hold_content():
    """Otherwise a key that only one record has would be taken for a field of a later release."""

    def mappings(schema):
        for key, member in schema.items() if isinstance(schema, dict) else ():
            if isinstance(member, dict) and member.get("type") == "object" and "properties" not in member:
                yield key
            yield from mappings(member)

    schemas = [
        json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
        for name in ("record", "purposes", "authority", "deployer")
    ]
    assert {key for schema in schemas for key in mappings(schema)} - {
        "items",
        "additionalProperties",
    } <= KEYED_BY_CONTENT


def test_a_period_that_a_person_only_repeats_stays_evidence(estate):
    sent = event(reads=[data("a", retention="7y"), data("b")])
    before, after = estate.ropa(sent), estate.ropa(sent, config="datasets: {wh/b: {retention: P7Y}}")
    assert found(before, after) == [("changed", "retention", False)]


@pytest.mark.parametrize("stated_for", ["purposes: {invoicing", "jobs: {invoices"])
def test_another_release_may_cut_a_text_elsewhere_and_not_change_it(estate, stated_for):
    def record(recipients, version):
        view = estate.ropa(event(), config=f"{stated_for}: {{recipients: {recipients}}}}}", view="purposes")
        saved = as_json(view)
        return json.dumps(saved | {"qedro": saved["qedro"] | {"version": version}}).encode()

    earlier = record("[the bank, the printer]", "1")
    assert found(earlier, record("['the bank, the printer']", "2")) == []
    assert found(earlier, record("['the bank, the printer']", "1")) == [("changed", "recipients", False)]
    assert found(earlier, record("['the bank, the mailer']", "2")) == [("changed", "recipients", False)]


@pytest.mark.parametrize("view", ["art30", "purposes"])
def test_a_row_that_names_another_companys_job_differs(estate, view):
    config = "controllers: {a: {name: A, default: true}, b: {name: B}}\njobs: {theirs: {controller: b}}"
    estate.write("qedro.yaml", config)
    events = estate.write("e.ndjson", lines([event("ours"), event("theirs", pair=("invoicing", "consent"))]))
    register = estate.write(
        "r.csv", "Name,Company,Job,Legal basis\ninvoicing,A,theirs,consent\ninvoicing,B,ours,contract\n"
    )
    differences = qedro.diff(register, qedro.ropa(events, view=view)).findings
    assert sum("under another legal entity" in own.message for own in differences) == 2
    assert [own.field for own in differences if own.code == "contradicts-evidence"] == ["legal_basis"] * 2


def test_a_job_with_no_row_still_disputes_the_row_of_its_purpose(estate):
    record = estate.ropa(event("a"), event("b", reads=[data("t", special_category="health")]))
    register = estate.write("r.csv", "Name,Job,Purpose,Special categories\nBills,a,invoicing,none\n")
    assert found(register, record) == [
        ("contradicts-evidence", "special_category", False),
        ("no-row", None, False),
    ]


@pytest.mark.parametrize(
    ("cell", "differences"),
    [("contract; consent", 0), ("contract", 1), ("contract; consent; legal-obligation", 2)],
)
def test_the_jobs_of_a_row_bear_it_out_between_them(estate, cell, differences):
    record = estate.ropa(event("a"), event("b", pair=("invoicing", "consent")))
    assert len(found(estate.write("r.csv", f"Name,Legal basis\nInvoicing,{cell}\n"), record)) == differences


def test_rows_of_one_name_may_change_places(estate):
    rows = ["Pay,A,Wages\n", "Pay,B,Salaries\n"]
    first, second = (
        estate.write(name, "Name,Company,Purpose\n" + "".join(own))
        for name, own in (("a.csv", rows), ("b.csv", rows[::-1]))
    )
    assert found(first, second) == []


@pytest.mark.parametrize("view", ["art30", "purposes"])
@pytest.mark.parametrize(("key", "value"), [("residency", "eu"), ("retention", "3y")])
def test_one_table_loses_the_evidence_for_a_value_that_another_still_has(estate, view, key, value):
    other = data("b", **{key: value})
    before = estate.ropa(event(reads=[data("a", **{key: value}), other]), view=view)
    after = estate.ropa(
        event(reads=["a", other]), config=f"datasets: {{wh/a: {{{key}: {value}}}}}", view=view
    )
    (lost,) = qedro.diff(before, after).findings
    assert (lost.code, "wh/a" in lost.message) == ("evidence-lost", True)


def test_a_new_value_does_not_hide_that_a_table_has_lost_its_evidence(estate):
    before = estate.ropa(event(reads=[data("a", residency="eu"), data("b", residency="eu")]))
    after = estate.ropa(
        event(reads=["a", data("b", residency="eu, us")]), config="datasets: {wh/a: {residency: eu}}"
    )
    assert found(before, after) == [("changed", "residency", True)]


def test_terms_and_periods_are_in_the_readers_language(estate):
    before, after = (
        estate.ropa(event(reads=[data("a", data_category=category, retention=period)]), view="purposes")
        for category, period in (("contact", "1y"), ("financial", "3y"))
    )
    text = qedro.render(qedro.diff(before, after, lang="de")).decode()
    assert ("zuvor „1 Jahr“, jetzt steht dort „3 Jahre“" in text, "financial" in text, "years" in text) == (
        True,
        False,
        False,
    )


TWO_COMPANIES = "controllers: {a: {name: A, default: true}, b: {name: B}}\njobs: {theirs: {controller: b}}"


@pytest.mark.parametrize("view", ["art30", "purposes"])
@pytest.mark.parametrize(("controller", "has_config"), [(None, True), (None, False), ("b", True)])
def test_each_companys_rows_are_held_against_its_own_jobs(estate, view, controller, has_config):
    config = estate.write("qedro.yaml" if has_config else "elsewhere.yaml", TWO_COMPANIES)
    events = estate.write("e.ndjson", lines([event("ours"), event("theirs", pair=("invoicing", "consent"))]))
    record = qedro.ropa(events, config=config, view=view, controller=controller)

    def codes(*rows):
        register = estate.write("r.csv", "\n".join(("Name,Company,Job,Legal basis", *rows)))
        return [code for code, *_ in found(register, record)]

    assert codes("Invoicing,,,contract", "Invoicing,B,,consent") == []
    assert codes("Invoicing,,,contract", "Invoicing,B,,contract") == ["contradicts-evidence"]
    assert codes("Invoicing,,,contract", "Bills,Other AG,theirs,consent") == ["no-activity", "no-row"]


def test_an_entry_that_ends_shows_what_else_has_changed(estate):
    before, after = (
        qedro.ropa(
            register=estate.write("r.csv", f"Name,Purpose,Recipients,Ended\nPay,Wages,{cells}\n"),
            view="purposes",
        )
        for cells in ("bank,", "shop,2020-01-31")
    )
    assert found(before, after)[:2] == [("removed", "ended", False), ("changed", "recipients", False)]


def test_a_use_case_of_0_1_0_is_found_although_its_namespace_has_a_slash(estate):
    sent = event(run_facets=tags(model_version="1"))
    sent["job"]["namespace"] = "airflow/production"
    record = estate.ropa(sent, view="deployer")
    saved = as_json(record)
    saved["qedro"]["version"] = "0.1.0"
    del saved["use_cases"][0]["id"]
    assert found(json.dumps(saved).encode(), record) == []

import pytest
import yaml

import qedro_core as qedro
from qedro_core.documents.words.periods import period
from tests.support.lineage import as_text, codes, data, event, tags

FILLED = {"owner": "Billing", "recipients": "none", "transfers": "none", "security_measures": "locks"}
TAGS = {"data_category": "financial", "subject_type": "customer", "retention": "7y"}


def purposes(estate, *events, jobs=None, **written):
    config = {
        "purposes": {"invoicing": {key: value for key, value in (FILLED | written).items() if value}},
        "jobs": jobs,
    }
    return estate.ropa(*events, config=yaml.safe_dump(config), view="purposes")


def test_a_job_is_under_each_of_its_purposes_with_those_runs_datasets(estate):
    view = purposes(
        estate,
        event(reads=["a"]),
        event(when=1, pair=("ads", "consent"), reads=["b"]),
        event(when=2, pair=None, reads=["c"]),
    )
    assert [(entry.purpose, entry.evidence[0].reads) for entry in view.purposes] == [
        ("ads", ("wh/b",)),
        ("invoicing", ("wh/a",)),
        (None, ("wh/c",)),
    ]
    assert codes(view) == ["undeclared-runs"]


def test_a_filled_entry_has_no_open_item(estate):
    view = purposes(estate, event(reads=[data("a", **TAGS)]))
    assert (view.purposes[0].open_items, view.open_items, view.scope.entries_filled) == ((), (), 1)
    assert "Every item is stated in 1 of 1 entry, and a person has checked 0." in as_text(view)


US = {"country": "US", "recipient": "a mailer"}


@pytest.mark.parametrize(
    ("code", "tagged", "opens", "closes"),
    [
        ("no-subjects", {"subject_type": ""}, {}, {"subject_type": "customer"}),
        ("no-categories", {"data_category": ""}, {}, {"data_category": "contact", "retention": "7y"}),
        ("no-retention", {"retention": ""}, {}, {"retention": {"financial": "10y"}}),
        ("to-check", {"retention": ""}, {"retention": "forever"}, {"retention": "P6M"}),
        ("no-recipients", {}, {"recipients": None}, {}),
        ("no-recipients", {}, {"recipients": ["TBD", "?"]}, {}),
        (
            "no-art10-basis",
            {"data_category": "criminal-offences"},
            {"art10_basis": "none"},
            {"art10_basis": "§ 26 Abs. 1 BDSG", "special_category": "none"},
        ),
        (
            "residency-outside-eea",
            {"residency": "us"},
            {"transfers": {"country": "JP", "safeguard": "SCC"}},
            {"transfers": {"country": "United States", "safeguard": "SCC"}},
        ),
        ("no-transfers", {}, {"transfers": None}, {}),
        ("no-security-measures", {}, {"security_measures": None}, {}),
        ("no-art9-condition", {"special_category": "health"}, {}, {"art9_condition": "legal-claims"}),
        (
            "no-art10-basis",
            {"data_category": "criminal-offences"},
            {},
            {"art10_basis": "Section 12 of the Banking Act"},
        ),
        (
            "residency-outside-eea",
            {"residency": "us"},
            {},
            {"transfers": US | {"safeguard": "Data Privacy Framework"}},
        ),
        (
            "transfer-without-safeguard",
            {},
            {"transfers": [US]},
            {"transfers": US | {"safeguard": "Art. 49(1)(b)"}},
        ),
        (
            "no-controller-named",
            {},
            {"description": "Hosting", "role": "processor"},
            {
                "description": "Hosting",
                "role": "processor",
                "on_behalf_of": {"name": "B", "contact": "c"},
                "recipients": None,
            },
        ),
        (
            "no-controller-contact",
            {},
            {"description": "Hosting", "role": "processor", "on_behalf_of": "B"},
            {},
        ),
    ],
)
def test_each_open_item_opens_and_closes_and_leaves_the_mark_alone(estate, code, tagged, opens, closes):
    job = event(reads=[data("a", **TAGS | tagged)])
    view = purposes(estate, job, **opens)
    assert ([item.code for item in view.purposes[0].open_items], view.complete) == ([code], True)
    assert not purposes(estate, job, **closes).purposes[0].open_items


def test_open_items_of_a_bare_job_and_of_the_controller(estate):
    view = estate.ropa(event(pair=None), config="controller: Q", view="purposes")
    assert {"no-purpose", "no-legal-basis"} < {item.code for item in view.purposes[0].open_items}
    assert [item.code for item in view.open_items] == ["no-controller-contact"]


def test_none_holds_only_where_nothing_says_otherwise(estate):
    events = [event(reads=[data("a", **TAGS)]), event("other")]
    entry = purposes(estate, events, jobs={"other": {"recipients": "bank"}}).purposes[0]
    assert (entry.recipients.values, [item.code for item in entry.open_items]) == (
        ("bank",),
        ["none-contradicted"],
    )
    assert (
        not purposes(estate, events, jobs={"other": {"recipients": "none"}}, recipients=None)
        .purposes[0]
        .recipients.values
    )


def test_retention_is_per_category_and_spelt_one_way(estate):
    reads = [
        data("a", **TAGS),
        data("b", data_category="financial", retention="P7Y"),
        data("c", data_category="contact"),
    ]
    entry = purposes(estate, event(reads=reads), retention={"financial": "84 months"}).purposes[0]
    assert [(kept.category, kept.period, kept.provenance) for kept in entry.retention] == [
        ("contact", None, "absent"),
        ("financial", "7 years", "facet"),
    ]


@pytest.mark.parametrize(
    ("text", "spelt"),
    [
        ("P1Y6M", "18 months"),
        ("2 Weeks", "14 days"),
        ("1y 1d", "1 year 1 day"),
        ("PT24H", "24 hours"),
        ("P", None),
        ("30", None),
        ("7y after exit", None),
        ("5 minutes", "5 minutes"),
    ],
)
def test_periods(text, spelt):
    assert period(text) == spelt


def test_a_retention_for_a_misspelt_category_is_a_finding(estate):
    view = purposes(estate, event(reads=[data("a", **TAGS)]), retention={"finacial": "1y"})
    assert codes(view, withholds=False) == ["rule-unused"]


def test_withdrawn_tags_fill_nothing(estate):
    withdrawn = event(when=1, reads=[data("a", {"tags": {"_deleted": True}})])
    assert [
        item.code
        for item in purposes(estate, event(reads=[data("a", **TAGS)]), withdrawn).purposes[0].open_items
    ] == ["no-subjects", "no-categories", "no-retention"]


def test_an_unknown_art9_condition_withholds_the_mark(estate):
    assert codes(purposes(estate, event(), art9_condition="we-asked")) == ["unrecognised-value"]


def test_processor_entries_have_their_own_section(estate):
    text = as_text(purposes(estate, event(), event("x", pair=("ads", "consent")), role="processor"))
    assert (
        text.index("Art. 30(1)") < text.index("\nads") < text.index("Art. 30(2)") < text.index("\ninvoicing")
    )


def scored(when, version, **rest):
    return event("score", when, run_facets=tags(model_version=version), **rest)


def test_the_deployer_view_shows_versions_and_the_latest_inputs(estate):
    stepped = {"cordata_provenance": {"step_params": {"predict": {"model_version": 2}}}}
    events = [
        scored(0, "1", reads=["old"]),
        scored(1, "1"),
        event("score", 30, run_facets=stepped, reads=["new"]),
        event(pair=None),
    ]
    view = estate.ropa(events, view="deployer", config="domains: [crm]")
    (case,) = view.use_cases
    assert [(use.version, use.runs, use.reported_in) for use in case.model_versions] == [
        ("1", 2, ("run tag model_version",)),
        ("2", 1, ("cordata_provenance.step_params.predict",)),
    ]
    assert (case.latest_run.reads, view.scope.other_activities, view.complete) == (("wh/new",), 1, True)
    assert all(
        limit in as_text(view)
        for limit in ("Art. 26(4)", "Art. 26(6)", "2 December 2027", "storage limitation")
    )


@pytest.mark.parametrize(
    ("events", "declared", "code"),
    [
        ([event()], "{}", "no-use-case"),
        ([scored(0, "1"), event("score", 1)], "{}", "no-model-version"),
        ([scored(0, "1", pair=None)], "{}", "not-declared"),
        ([scored(0, "1", reads=[data("a", special_category="x")])], "{}", "unrecognised-value"),
        ([scored(0, "1"), {"eventTime": "x"}], "{}", "unusable-record"),
        (
            [scored(0, "1")],
            "{chat: {model: m, purpose: p, legal_basis: contract}, payroll: {}}",
            "declared-activity",
        ),
    ],
)
def test_what_costs_the_deployer_view_its_mark(estate, events, declared, code):
    view = estate.ropa(events, view="deployer", activities=estate.write("a.yaml", f"activities: {declared}"))
    assert (codes(view), len(view.reasons)) == ([code], 1)


def test_the_json_of_the_copy_for_the_authority_names_no_job_dataset_or_path(demo):
    record, copy = (qedro.ropa("lineage-declared", view=view) for view in ("art30", "authority"))
    printed = qedro.render(copy, "json").decode()
    inside = [
        *(own.job for own in record.activities),
        *(own.dataset for own in record.datasets),
        "lineage-declared",
        "qedro.yaml",
    ]
    assert [name for name in inside if name in printed] == []
    assert not qedro.diff(printed.encode(), copy).findings
    with pytest.raises(qedro.UsageError, match="--view purposes"):
        qedro.new_gaps(copy, printed.encode())
    assert qedro.new_gaps(copy, qedro.ropa("lineage-declared", view="purposes")) == ()

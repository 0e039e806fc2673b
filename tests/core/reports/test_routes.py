"""A statement has the same effect in the config, in a register and in an answer."""

import csv
import io
import json
import random

import pytest

import qedro_core as qedro
from tests.support.lineage import as_json, as_text, data, event, lines

TEXTS = {
    "legal_basis": ["contract", "consent"],
    "data_category": ["contact", "location"],
    "special_category": ["health", "biometric"],
    "subject_type": ["customer", "employee"],
    "retention": ["3 years", "7 years", "until the contract ends", "as long as necessary"],
    "recipients": ["the tax office"],
    "transfers": ["USA (standard contractual clauses)", "India"],
    "security_measures": ["encryption"],
    "description": ["Sending invoices"],
}
"""For each field, texts to choose from."""

HELD = {
    "data_category": "contact",
    "special_category": "health",
    "subject_type": "customer",
    "retention": "7y",
}


def record_with(company, texts, routes, held):
    """The entry and the findings, without what only says where each statement stands."""
    company.reviews.mkdir(exist_ok=True)
    for path in company.reviews.iterdir():
        path.unlink()
    company.ran(event(writes=[data("invoices", **held)]))
    in_row = {"title": "invoicing", "owner": "billing", "purpose": "invoicing"}
    in_row |= {key: text for key, text in texts.items() if routes[key] == "register"}
    sheet = io.StringIO()
    csv.writer(sheet).writerows([in_row.keys(), in_row.values()])
    (company.folder / "register.csv").write_text(sheet.getvalue())
    config = {
        "controller": {"name": "A GmbH", "contact": "a@example.org"},
        "reviews": company.reviews.name,
        "sources": "events.ndjson",
    }
    in_config = {key: text for key, text in texts.items() if routes[key] == "config"}
    if "register" in routes.values():
        config |= {"register": "register.csv", "purposes": {"invoicing": in_config}}
    else:
        config |= {"purposes": {"invoicing": in_config | {"owner": "billing"}}}
    (company.folder / "qedro.yaml").write_text(json.dumps(config))
    if answered := [key for key in texts if routes[key] == "answer"]:
        book = company.ask()
        for key in answered:
            book.state("invoicing", key, texts[key])
        book.save()
        company.accept()
    view = as_json(company.view())
    of_the_route = ("answers", "statements", "decided", "history", "seen")
    entry = {key: value for key, value in view["purposes"][0].items() if key not in of_the_route}
    return entry | {"findings": [found["message"] for found in view["findings"]]}


@pytest.mark.parametrize("seed", range(12))
def test_moving_statements_between_routes_changes_only_their_places(company, seed):
    chance = random.Random(seed)
    held = dict(chance.sample(sorted(HELD.items()), chance.randint(0, 4)))
    texts = {key: chance.choice(choices) for key, choices in TEXTS.items() if chance.random() < 0.7}
    expected = record_with(company, texts, dict.fromkeys(texts, "config"), held)
    assert record_with(company, texts, dict.fromkeys(texts, "register"), held) == expected
    # An answer that contradicts a system also raises an item for an engineer.
    reported = {
        "legal_basis": "contract",
        **held,
        **({"retention": "7 years"} if "retention" in held else {}),
    }
    routes = {
        key: chance.choice(
            [
                "config",
                "register",
                *["answer"] * 2 * (reported.get(key, text) == text and key != "description"),
            ]
        )
        for key, text in texts.items()
    }
    assert record_with(company, texts, routes, held) == expected


ACTIVITIES = """\
activities:
  canteen: {purpose: hr, title: Canteen, description: Serving meals, dpia: completed on 2026-01-31,
            dpia_criteria: {monitoring: no, large-scale: yes}, art10_basis: Section 12}
  door: {purpose: hr, dpia_criteria: {evaluation: yes}, data_category: criminal-offences}
"""


def test_what_one_activity_says_does_not_cover_another(estate):
    path = estate.write("activities.yaml", ACTIVITIES)
    view = estate.ropa(event(), activities=path, view="purposes")
    entry = view.purposes[0]
    assert (entry.title, entry.description) == ("hr", "Serving meals")
    assert entry.dpia_criteria == {"large-scale": "yes", "evaluation": "yes"}
    assert "no-art10-basis" in [item.code for item in entry.open_items]
    assert "dpia-indicated" in [found.code for found in view.findings]


def test_an_entry_ends_with_the_last_of_its_activities(estate):
    path = estate.write(
        "a.yaml", "activities: {a: {purpose: hr, ended: 2024-01-31}, b: {purpose: hr, ended: 2025-01-31}}"
    )
    assert [str(entry.ended) for entry in estate.ropa(event(), activities=path, view="purposes").ended] == [
        "2025-01-31"
    ]


def test_the_config_names_the_declared_activities_for_every_reader_of_it(estate):
    estate.write("record/a.yaml", "activities: {payroll: {purpose: wages}}")
    config = estate.write("record/qedro.yaml", "controller: Acme\nactivities: a.yaml\nsources: events")
    estate.write("record/events/e.json", lines([event()]))
    assert "wages" in {entry.title for entry in qedro.Project(config=config).snapshot().entries.values()}
    sealed = qedro.seal(config=config, out=estate.folder / "s.zip")
    assert "wages" in {entry.id for entry in sealed.record.purposes}
    assert qedro.verify(sealed.path).verified
    other = estate.write("b.yaml", "activities: {fleet: {purpose: cars}}")
    assert [own.name for own in qedro.ropa(config=config, activities=other).declared] == ["fleet"]


def test_each_statement_says_where_it_stands(company):
    company.ran(event(writes=[data("invoices", data_category="contact")]))
    company.states(
        "retention: 10y",
        "datasets:\n  wh/invoices:\n    subject_type: customer\njobs:\n  invoices: {transfers: none}\n",
    )
    path = company.ask().answer("invoicing", "receives", "the tax office").save()
    lines = (company.folder / "qedro.yaml").read_text().splitlines()
    entry = company.accept().entry()
    places = {said.field: (said.text, said.origin, said.place) for said in entry.statements}
    for key, text in (("retention", "10y"), ("subject_type", "customer"), ("transfers", "none")):
        number = next(number for number, line in enumerate(lines, 1) if f"{key}: {text}" in line)
        assert places[key] == (text, "declared", f"qedro.yaml:{number}")
    assert places["data_category"] == ("contact", "facet", entry.jobs[0])
    assert places["legal_basis"] == ("contract", "facet", entry.jobs[0])
    assert places["recipients"][2].startswith(f"{path.name}, 'Questions'!C")


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("legal_basis", "Art. 6(1)(b) and (c)"),
        ("legal_basis", "Art. 6(1)(b) with Art. 9(2)(h)"),
        ("retention", "7 years; invoices ten years"),
        ("retention", "at least 7 years"),
        ("subject_type", "customers and their guarantors"),
        ("retention", "7 years for invoices and 2 years for the rest"),
    ],
)
def test_a_text_that_says_more_than_a_system_is_not_confirmed(estate, key, text):
    copy = estate.ropa(
        event(writes=[data("invoices", **HELD)]),
        config=f"purposes: {{invoicing: {{{key}: {text}}}}}",
        view="authority",
    )
    assert text in as_text(copy)
    assert f"{text} †" not in as_text(copy)

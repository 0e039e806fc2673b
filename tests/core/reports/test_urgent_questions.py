"""Each answer is compared with one worked out by hand from this small company."""

import pytest

import qedro_core as qedro
from tests.support.command import shell
from tests.support.lineage import as_json, as_text, codes, data, event, lines, tags

CUSTOMERS = data("customers", data_category="contact", subject_type="customer")
CLAIMS = data("claims", special_category="health", data_category="financial", subject_type="customer")
STAFF = data("staff", data_category="employment", subject_type="employee")
CARDS = data("cards", data_category="payment", subject_type="customer")
UPLOAD = {"namespace": "sftp://mail.example", "name": "/list.csv", "facets": {}}
EVENTS = [
    event(
        "load",
        pair=("crm", "contract"),
        reads=[data("shop", subject_type="customer", data_category="identity")],
        writes=[CUSTOMERS],
    ),
    event("intake", pair=("insurance", "contract"), writes=[CLAIMS]),
    event(
        "join",
        pair=("analysis", "legitimate-interest"),
        reads=[CUSTOMERS, CLAIMS, STAFF],
        writes=["joined"],
        run_facets=tags(model_version="7"),
    ),
    event(
        "report",
        pair=("analysis", "legitimate-interest"),
        reads=["joined"],
        writes=[data("totals", subject_type="none")],
    ),
    event("mail", pair=("newsletter", "consent"), reads=[CUSTOMERS], writes=[UPLOAD]),
    event("screen", pair=("screening", "contract"), reads=[CARDS]),
]
CONFIG = """
sources: events.ndjson
controllers:
  de: {name: Quillfern GmbH, contact: a@quillfern.example, dpo: dpo@de.example, default: true}
  fr: {name: Quillfern SAS, contact: b@quillfern.example, dpo: dpo@fr.example}
purposes:
  crm:
    owner: CRM
    retention: 3y
    recipients:
      - {name: Hostly, role: processor, country: US, contract: DPA 7}
      - {name: Callers, role: Auftragsverarbeiter, country: India, contract: TBD}
      - the tax office
    transfers: [{country: US, recipient: Hostly, safeguard: SCC}]
  insurance: {owner: Claims, controller: fr, dpia: nein, dpia_criteria: {large-scale: yes, sensitive-data:
  no, monitoring: no}}
  analysis: {owner: Data, legitimate_interest: Knowing our costs}
  newsletter: {owner: CRM, recipients: none, transfers: none}
  screening: {owner: Fraud, role: processor, on_behalf_of: [{name: Bank AG, contact: dpo@bank.example}]}
"""
ACTIVITIES = """
activities:
  helpdesk: {purpose: support, legal_basis: contract, owner: Service, subject_type: Privatkunden und Kunden,
  data_category: communication, recipients: hostly, inputs: wh/customers}
  archive: {purpose: archive, legal_basis: legal-obligation}
"""


@pytest.fixture(autouse=True)
def small_company(estate):
    estate.write("events.ndjson", lines(EVENTS))
    estate.write("qedro.yaml", CONFIG)
    estate.write("activities.yaml", ACTIVITIES)


def lookup(**asked):
    return qedro.lookup(activities="activities.yaml", **asked)


def view(name, **options):
    return qedro.ropa(activities="activities.yaml", view=name, **options)


def ids(entries):
    return sorted(entry.id for entry in entries)


def test_a_breach_of_a_classified_dataset():
    sheet = lookup(datasets="customers")
    assert [(label.key, label.value) for label in sheet.classification] == [
        ("data_category", "contact"),
        ("subject_type", "customer"),
    ]
    assert ids(sheet.purposes) == ["de/analysis", "de/crm", "de/newsletter", "de/support"]
    assert [controller.dpo for controller in sheet.controllers] == ["dpo@de.example"]
    assert {copy.dataset: (copy.relation, copy.depth, copy.unclassified) for copy in sheet.datasets} == {
        "wh/customers": ("affected", 0, False),
        "wh/shop": ("upstream", 1, False),
        "wh/joined": ("downstream", 1, True),
        "sftp://mail.example/list.csv": ("downstream", 1, True),
        "wh/totals": ("downstream", 2, False),
    }
    text = as_text(sheet)
    assert all(
        words in text for words in ("72 hours", "Hostly (processor, US)", "approximate number of people")
    )
    assert ("∎" in text, "complete" in as_json(sheet), sheet.record.complete) == (False, False, False)


def test_a_breach_of_several_puts_special_categories_first_and_names_whom_to_tell():
    sheet = lookup(datasets=["cards", "claims"])
    assert [label.value for label in sheet.classification] == ["health", "financial", "payment", "customer"]
    assert [controller.dpo for controller in sheet.controllers] == ["dpo@de.example", "dpo@fr.example"]
    assert "Bank AG, dpo@bank.example" in as_text(sheet).partition("Purposes and owners")[0]


def test_an_unclassified_dataset_has_leads_and_no_facts():
    sheet = lookup(datasets="joined")
    assert (sheet.classification, sheet.datasets[0].classification) == ((), ())
    assert [lead.input for lead in sheet.leads] == ["wh/claims", "wh/customers", "wh/staff"]
    assert "As a lead, and not as a fact: it is made from data that holds data concerning health" in as_text(
        sheet
    )


def test_a_breach_of_a_system_with_no_lineage():
    sheet = lookup(entries="helpdesk")
    assert (ids(sheet.purposes), sheet.datasets) == (["de/support"], ())
    assert [label.value for label in sheet.classification] == ["communication", "Privatkunden und Kunden"]


@pytest.mark.parametrize("subject", ["customer", "Kunden", "clients"])
def test_an_access_request(subject):
    sheet = lookup(subject=subject)
    assert ids(sheet.purposes) == ["de/analysis", "de/crm", "de/newsletter", "de/support", "fr/insurance"]
    assert [(own.dataset, own.owners) for own in sheet.datasets] == [
        ("wh/claims", ("Claims", "Data")),
        ("wh/customers", ("CRM", "Data", "Service")),
        ("wh/shop", ("CRM",)),
    ]
    assert [(system.name, system.owner) for system in sheet.systems] == [("helpdesk", "Service")]
    assert [own.dataset for own in sheet.datasets_with_unknown_subjects] == [
        "sftp://mail.example/list.csv",
        "wh/joined",
    ]
    assert (ids(sheet.entries_with_unknown_subjects), ids(sheet.as_processor)) == (
        ["de/archive"],
        ["de/screening"],
    )
    assert "employment" not in {label.value for entry in sheet.purposes for label in entry.classification}
    assert all(
        words in as_text(sheet)
        for words in ("not the reply", "Knowing our costs", "3 years", "US, Hostly: SCC")
    )
    saved = as_json(sheet)
    assert ("purpose" in saved["purposes"][0], "dataset" in saved["datasets"][0]) == (True, True)


def test_an_access_request_to_one_controller():
    sheet = lookup(subject="customer", controller="fr")
    assert (ids(sheet.purposes), [own.dataset for own in sheet.datasets]) == (["fr/insurance"], ["wh/claims"])


def test_a_subject_that_nobody_named_lists_what_is_unknown_and_who_else_there_is():
    sheet = lookup(subject="custmer")
    assert (sheet.purposes, len(sheet.datasets_with_unknown_subjects)) == ((), 2)
    assert "customer" in sheet.other_subjects


@pytest.mark.parametrize(
    "asked", [{}, {"datasets": "claims", "subject": "customer"}, {"datasets": "nowhere"}, {"entries": "x"}]
)
def test_a_wrong_question_is_refused(asked):
    with pytest.raises(qedro.UsageError):
        lookup(**asked)


def test_recipients():
    found = view("recipients")
    assert {
        recipient.name: [
            (own.purpose, own.role, own.contract, own.categories, own.transfers) for own in recipient.purposes
        ]
        for recipient in found.recipients
    } == {
        "Callers": [("crm", "processor", None, ("contact", "identity"), ())],
        "Hostly": [
            ("crm", "processor", "DPA 7", ("contact", "identity"), ("US, Hostly: SCC",)),
            ("support", "processor", "DPA 7", ("communication",), ()),
        ],
        "the tax office": [("crm", None, None, ("contact", "identity"), ())],
    }
    assert [(finding.code, finding.parameters["name"]) for finding in found.findings] == [
        ("processor-without-contract", "Callers")
    ]
    assert [
        item.parameters["name"] for item in found.open_items if item.code == "recipient-without-transfer"
    ] == ["Callers", "Hostly"]
    assert [(place.place, place.entry) for place in found.outside_places] == [
        ("sftp://mail.example", "de/newsletter")
    ]


def test_a_jobs_recipient_has_only_that_jobs_categories(estate):
    config = "jobs: {invoices: {recipients: the printer}}"
    found = estate.ropa(
        event(reads=[CUSTOMERS]), event("other", reads=[CLAIMS]), config=config, view="recipients"
    )
    assert found.recipients[0].purposes[0].categories == ("contact",)


def test_a_role_that_does_not_exist_is_an_error(estate):
    with pytest.raises(qedro.UsageError, match="joint controller"):
        estate.ropa(event(), config="purposes: {a: {recipients: {name: X, role: vendor}}}")


def states(screened, wanted):
    return [own.criterion for own in screened.criteria if own.state == wanted]


def test_the_screening():
    found = {screened.id: screened for screened in view("dpia").purposes}
    analysis, insurance = found["de/analysis"], found["fr/insurance"]
    assert (states(analysis, "met"), states(analysis, "not met")) == (
        ["sensitive-data", "vulnerable-subjects"],
        [],
    )
    assert {own.criterion for own in analysis.criteria if own.question} >= {"evaluation", "combining"}
    assert (states(insurance, "met"), states(insurance, "not met")) == (
        ["sensitive-data", "large-scale"],
        ["monitoring"],
    )
    assert len(states(found["de/crm"], "unanswered")) == 12
    assert sorted(finding.subject for finding in view("dpia").findings) == ["de/analysis", "fr/insurance"]
    assert all(words in as_text(view("dpia")) for words in ("screening aid", "one can be enough", "national"))


@pytest.mark.parametrize(
    ("stated", "indicated"),
    [
        ("dpia_criteria: art35-c", True),
        ("dpia_criteria: [scoring, 'Große Umfang: nein']", None),
        ("dpia_criteria: [scoring, not monitoring]", None),
        ("dpia_criteria: [scoring, monitoring not done]", None),
        ("dpia_criteria: [scoring]", False),
        ("dpia_criteria: none", False),
        ("dpia_criteria: '1, 5'", True),
        ("dpia_criteria: '1, 5', dpia: No", True),
        ("dpia_criteria: '1, 5', dpia: nicht erforderlich", True),
        ("dpia_criteria: '1, 5', dpia: Done in March 2026", False),
    ],
)
def test_when_an_assessment_is_indicated(estate, stated, indicated):
    def build():
        return estate.ropa(event(), config=f"purposes: {{invoicing: {{{stated}}}}}", view="purposes")

    if indicated is None:
        with pytest.raises(qedro.UsageError, match="has no criterion"):
            build()
        return
    assert ("dpia-indicated" in codes(build(), withholds=False), build().complete) == (indicated, True)
    assert build().purposes[0].open_items == estate.ropa(event(), view="purposes").purposes[0].open_items


def test_criteria_come_from_the_register_too(estate):
    register = estate.write(
        "r.csv",
        "Name;Zweck;DSFA-Kriterien\nVideo;Schutz;Überwachung, großer Umfang\nPost;Briefe;vielleicht\n",
    )
    found = {screened.title: screened for screened in qedro.ropa(register=register, view="dpia").purposes}
    assert (states(found["Video"], "met"), states(found["Post"], "met")) == (
        ["monitoring", "large-scale"],
        [],
    )


def test_criteria_come_from_a_workbook_too(company):
    book = company.with_a_model().ask().confirm("invoicing")
    for question, answer in (("rated", "yes"), ("make decisions", "ja"), ("new technology", "no")):
        book.row("Risks", "invoicing", question)["Your answer"].value = answer
    book.save()
    company.accept()
    screened = qedro.ropa(view="dpia").purposes[0]
    assert (states(screened, "met"), states(screened, "not met")) == (
        ["evaluation", "automated-decisions"],
        ["new-technology"],
    )
    assert company.entry().approval.state == "approved"


def test_the_commands_and_their_gates(estate):
    statuses = {
        "lookup --dataset claims --dataset cards --out a.html --out a.xlsx --out a.csv --out a.md": 0,
        "ropa --view dpia --fail-on dpia-indicated": 3,
        "ropa --view recipients --strict --fail-on dpia-indicated": 2,
    }
    assert {command: shell(f"qedro {command}", estate.folder).returncode for command in statuses} == statuses


def test_an_owner_is_taken_from_the_jobs_where_nobody_named_one(estate):
    def owned(job, purpose, *names):
        return event(
            job,
            pair=(purpose, "contract"),
            facets={"ownership": {"owners": [{"name": name} for name in names]}},
        )

    jobs = [owned("a", "first", "airflow"), owned("b", "second", "Finance"), owned("c", "third", "Finance")]
    found = estate.ropa(*jobs, config="purposes: {third: {owner: Legal}}", view="purposes")
    assert [(entry.owner, entry.owner_provenance) for entry in found.purposes] == [
        (None, "absent"),
        ("Finance", "facet"),
        ("Legal", "declared"),
    ]
    assert "Finance †" in as_text(found)


def test_a_spark_job_is_told_its_own_setting(estate):
    spark = {"jobType": {"integration": "SPARK", "jobType": "APPLICATION"}}
    record = estate.ropa(*(event(name, pair=None, facets=spark) for name in "abcd"), event("e", pair=None))
    (reason,) = record.reasons
    assert all(words in reason for words in ("spark.openlineage.job.tags", "Make the job declare"))

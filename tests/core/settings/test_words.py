"""What people write, in three languages, through the config to the open items."""

import json

import pytest

from tests.support.cases import open_codes
from tests.support.lineage import codes, data, event

FILLED = {
    "data_category": "contact",
    "subject_type": "customer",
    "retention": "3y",
    "recipients": "none",
    "transfers": "none",
    "security_measures": "encryption",
}


def purposes(estate, *events, jobs=None, **stated):
    config = f"purposes: {json.dumps({'invoicing': FILLED | stated})}\njobs: {json.dumps(jobs or {})}"
    return estate.ropa(*(events or [event()]), config=config, view="purposes")


@pytest.mark.parametrize("word", ["keine", "néant", "nil", "Keiner (EU)", "Aucun"])
def test_none_answers_some_items_and_not_others(estate, word):
    assert open_codes(purposes(estate, recipients=word, transfers=word, special_category=word)) == []
    assert open_codes(purposes(estate, retention=word)) == ["to-check"]


@pytest.mark.parametrize(
    ("name", "named"),
    [("keine", False), ("[Firmenname]", False), ("TBC Bank", True), ("Ask Media GmbH", True)],
)
def test_a_controller_needs_a_real_name(estate, name, named):
    assert estate.ropa(event(), config=f"controller: {json.dumps(name)}").complete == named


@pytest.mark.parametrize(
    "text",
    [
        "to-be-defined",
        "not_set",
        "NOT_APPLICABLE",
        "TODO_ASK_LEGAL",
        "CHANGE_ME",
        "{purpose}",
        "$(PURPOSE)",
        "kein Zweck",
        "billing-${ENV}",
        "none yet",
    ],
)
def test_a_placeholder_is_no_purpose_however_it_is_spelt(estate, text):
    assert codes(estate.ropa(event(pair=(text, "contract")))) == ["not-declared"]


@pytest.mark.parametrize(
    "text", ["no-show-analysis", "open-banking", "non-payment", "todo-list-sync", "pending-orders"]
)
def test_a_purpose_may_begin_like_a_placeholder(estate, text):
    assert estate.ropa(event(pair=(text, "contract"))).complete


@pytest.mark.parametrize(
    ("key", "texts", "filled"),
    [
        (
            "recipients",
            ["t.b.d.", "#N/A", "k.A. (Fachbereich fragen)", "wird noch festgelegt", "Todo ask legal"],
            False,
        ),
        (
            "security_measures",
            ["keine Maßnahmen", "no security measures", "aucune mesure", "noch keine"],
            False,
        ),
        (
            "retention",
            ["as long as we need it", "solange wie gebraucht", "Durée de conservation non définie"],
            False,
        ),
        (
            "retention",
            ["Keine Löschung (Prüfung alle 2 Jahre)", "bis dato nicht festgelegt", "until deleted"],
            False,
        ),
        ("retention", ["3 years, then permanently deleted", "30 Tage, danach dauerhaft gelöscht"], True),
        (
            "retention",
            ["never longer than 6 months", "until the account is deleted", "10-jährige Aufbewahrungsfrist"],
            True,
        ),
    ],
)
def test_what_fills_an_item(estate, key, texts, filled):
    assert [text for text in texts if bool(open_codes(purposes(estate, **{key: text}))) == filled] == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Art. 6 Abs. 1 lit. b DSGVO", {"contract"}),
        ("Art. 6 Abs. 1 lit. b und c DSGVO (Buchführung)", {"contract", "legal-obligation"}),
        ("Article 6(1)(f) GDPR, fraud prevention", {"legitimate-interest"}),
        ("Einwilligung", {"consent"}),
        ("Intérêt légitime ; obligation légale", {"legitimate-interest", "legal-obligation"}),
        ("§ 26 BDSG", set()),
        ("no consent needed", set()),
        ("Art. 6 Abs. 1 lit. a — UNWIRKSAM; Sanierung", set()),
        ("Art. 6(1)(a) does not apply", set()),
        ("Einwilligung (fehlt)", set()),
        ("Consent: no", set()),
        ("Art. 6(1)(b), no fees apply", {"contract"}),
        ("Art. 6 DSGVO Abs. 1 lit. b", {"contract"}),
        ("Employment contract", {"contract"}),
        ("Performance of a task carried out in the public interest", {"public-task"}),
    ],
)
def test_a_person_may_cite_or_name_legal_bases(estate, text, names):
    view = purposes(estate, event(pair=None), jobs={"*": {"purpose": "invoicing", "legal_basis": text}})
    (basis,) = view.purposes[0].legal_basis
    assert (basis.value, set(basis.names)) == (text, names)
    assert (codes(view), open_codes(view)) == (
        ["from-mapping"],
        [] if names and "no fees" not in text else ["to-check"],
    )


def test_what_a_job_sends_stays_strict(estate):
    assert codes(estate.ropa(event(pair=("invoicing", "Art. 6(1)(b)")))) == ["unrecognised-value"]


@pytest.mark.parametrize(
    ("text", "filled"),
    [("Art. 9 Abs. 2 lit. h DSGVO", True), ("explicit consent", True), ("siehe Anlage", False)],
)
def test_an_art9_condition_may_be_cited(estate, text, filled):
    view = purposes(estate, special_category="health", art9_condition=text)
    assert (view.complete, open_codes(view)) == (True, [] if filled else ["to-check"])


HOLD = [
    ("USA", "SCC"),
    ("États-Unis", "Data Privacy Framework"),
    ("Schweiz", "Angemessenheitsbeschluss"),
    ("JP", "adequacy decision"),
    ("US", "Art. 49 Abs. 1 lit. b"),
    ("USA, Indien", "SCC"),
    "États-Unis (CCT)",
    "USA (SCC), Schweiz (Angemessenheitsbeschluss)",
    "USA und Indien (SCC)",
    "Ja, USA: EU-US Data Privacy Framework (Art. 45 DSGVO)",
    "Hostly (USA) — SCC vorhanden",
    "nur EU",
    "No transfers outside the European Union",
    "Es findet keine Übermittlung in Drittländer statt",
]
DO_NOT_HOLD = [
    ("US", "adequacy"),
    ("US", "Privacy Shield"),
    ("Indien", "Angemessenheitsbeschluss"),
    ("India", "no"),
    ("US", "TLS"),
    ("New Jersey", "adequacy"),
    ("Northern Ireland", "no"),
    "USA (SCC), Indien",
    "USA (SCC 2010)",
    "Ja",
]
NOT_UNDERSTOOD = [
    ("India", "SCC fehlt"),
    ("US", "SCCs and TIA, no onward transfer"),
    ("USA, Indien", "SCC für USA"),
    ("Indien", "Angemessenheitsbeschluss; SCC"),
    ("USA (SCC)", "keine"),
    ("USA", "ja"),
    "Cardly (USA) — SCC vorhanden",
    "USA, Indien (SCC)",
    "USA (SCC to be signed)",
    "USA (SCC?)",
    "USA, SCC: -",
    "USA ☐ SCC",
    "Inde (CCT prévues)",
    "USA (Firebase SDK)",
    "USA, SCC: nein",
    "Ja, EU",
    "Nicht-EU",
    "No, transfers to third countries",
    "keine Übermittlung in die USA",
    "keine Weitergabe an Dritte",
    "Dublin",
]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *((written, []) for written in HOLD),
        *((written, ["transfer-without-safeguard"]) for written in DO_NOT_HOLD),
        *((written, ["to-check"]) for written in NOT_UNDERSTOOD),
    ],
    ids=str,
)
def test_a_safeguard_holds_only_if_all_its_words_are_known(estate, written, expected):
    transfer = (
        written if isinstance(written, str) else dict(zip(("country", "safeguard"), written, strict=True))
    )
    assert open_codes(purposes(estate, transfers=[transfer], recipients="Hostly Inc.")) == expected


def test_a_residency_alone_does_not_classify(estate):
    tables = [data("people", data_category="contact"), data("other", residency="eu")]
    view = purposes(estate, event(writes=tables), data_category=None)
    assert (open_codes(view), view.purposes[0].unclassified) == (["unclassified-datasets"], ("wh/other",))
    assert open_codes(purposes(estate, event(writes=tables))) == []


def test_a_placeholder_in_a_tag_is_listed_and_fills_nothing(estate):
    record = estate.ropa(event(writes=[data("people", data_category="TBD")]))
    assert (record.scope.unclassified, record.scope.tags_not_used) == (("wh/people",), ("data_category=TBD",))

import codecs

import pytest

import qedro_core as qedro
from tests.support.lineage import codes, data, event, lines

SAME = {
    "qedro.yaml": "controller: 007\ndomains: [no, NO]\njobs:\n  '*': {recipients: the tax office}\n",
    "qedro.yml": "controller: {name: '007'}\ndomains:\n- no\n- NO\n"
    "jobs:\n  '*':\n    <<: {recipients: [the tax office]}\n",
    "qedro.json": '{\n\t"controller": "007", "domains": ["no", "NO"], '
    '"jobs": {"*": {"recipients": "the tax office"}}}',
    "qedro.toml": 'controller = "007"\ndomains = ["no", "NO"]\n[jobs."*"]\nrecipients = "the tax office"\n',
}


@pytest.fixture
def source(estate):
    return estate.write("e", lines([event()]))


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-le", "\r")]
)
def test_every_syntax_reads_alike_however_it_was_saved(estate, source, name, encoding, newline):
    estate.write(name, SAME[name].replace("\n", newline).encode(encoding))
    record = qedro.ropa(source)
    assert (record.controller.name, record.scope.domains_silent) == ("007", ("no", "NO"))
    assert record.activities[0].recipients.values == ("the tax office",)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "c.yaml",
            "jobs:\n  a:\n    legal_bases: x\n",
            "3: unknown key 'legal_bases' in 'a'. Did you mean 'legal_basis'?",
        ),
        (
            "c.yaml",
            "Controller: x\n",
            "1: unknown key 'Controller' in the document. Did you mean 'controller'?",
        ),
        ("c.yaml", "jobs:\n  - a\n", "1: 'jobs' must be a mapping, not a list"),
        ("c.yaml", "jobs:\n  a: b\n", "2: 'a' must be a mapping, not text"),
        ("c.yaml", "jobs:\n  *.wait: {}\n", "2: not valid YAML"),
        (
            "c.yaml",
            "jobs:\n\ta: {}\n",
            "2: not valid YAML: found character that cannot start any token. Indent with spaces",
        ),
        ("c.yaml", "jobs:\n  a: {out_of_scope: true}\n", "2: 'out_of_scope' needs a reason"),
        ("c.yaml", "jobs:\n  a: {out_of_scope: }\n", "2: 'out_of_scope' needs a reason"),
        ("c.yaml", "datasets:\n  a: {source: maybe}\n", "2: 'source' must be one of true, false"),
        ("c.yaml", "jobs:\n  a:\n    transfers: [none, US]\n", "3: 'transfers' says 'none' and also"),
        ("c.yaml", "jobs:\n  a:\n    transfers: {safeguard: x}\n", "3: 'transfers' has no 'country'"),
        ("c.yaml", "controller:\n  name:\xa0Q\n  dpo: x\n", "2: YAML does not take a no-break space"),
        ("c.yaml", "```yaml\ncontroller: Q\n```\n", "Remove the ``` lines"),
        ("c.yaml", "purposes:\n  a: {on_behalf_of: x}\n", "2: 'a' has 'on_behalf_of'"),
        ("c.yaml", "controller: a\n---\ndomains: b\n", "2: a second YAML document"),
        ("c.yaml", "controller: !secret a\n", "1: YAML reads '!secret' as a tag"),
        ("c.yaml", "\ncontroller: Müller\n".encode("cp1252"), "2: the text is not UTF-8"),
        ("c.yaml", codecs.BOM_UTF16_LE + b"a", "1: the text is not UTF-8"),
        ("c.json", '{"domains": [],\n "domains": []}', "2: 'domains' is repeated (first on line 1)"),
        ("c.json", '{\n"domains": [],\n}', "not valid JSON"),
        ("c.json", '{\n\n"domain": 1}', "3: unknown key 'domain'"),
        (
            "c.toml",
            'controller = "a"\n[jobs.a]\npurpose = "x"\n[jobs.b]\npurpose = ["x"]\n',
            "5: 'purpose' must be text",
        ),
        ("c.toml", 'controller = "a"\ncontroller = "b"\n', "2: not valid TOML: a key is repeated"),
    ],
)
def test_a_bad_document_is_named_with_its_line_and_the_fix(estate, source, name, text, message):
    estate.write(name, text)
    with pytest.raises(qedro.UsageError) as raised:
        qedro.ropa(source, config=name)
    assert str(raised.value).startswith(f"{name}:")
    assert message in str(raised.value)


def test_two_configs_are_not_chosen_between(estate, source):
    estate.write("qedro.yaml", "")
    assert codes(qedro.ropa(source)) == ["no-controller"]
    estate.write("qedro.toml", "")
    with pytest.raises(qedro.UsageError, match=r"both qedro\.yaml and qedro\.toml"):
        qedro.ropa(source)


TERMS = """
name: ours
terms:
  legal_basis: {closed: true, values: {vertrag: a contract}}
  Secrecy: {closed: yes, art30_item: "30(1)(c)", values: [high, low]}
  residency: {values: {moon: {means: far away, eea: false}, home: {eea: true}}}
"""


def test_a_vocabulary_replaces_the_shipped_one_and_is_found_beside_the_config(estate):
    estate.write("conf/terms.yaml", TERMS)
    config = estate.write(
        "conf/c.yaml", "controller: Q\nvocabulary: terms.yaml\ndatasets: {a: {secrecy: low}}"
    )
    events = [
        event(
            pair=("p", "vertrag"),
            reads=[data("a", residency="home")],
            writes=[data("b", secrecy="high", special_category="none", residency="moon")],
        )
    ]
    record = qedro.ropa(estate.write("e", lines(events)), config=config)
    assert (record.complete, codes(record, withholds=False)) == (True, ["leaves-eea"])
    assert {(label.key, label.art30_item) for label in record.activities[0].classification} == {
        ("secrecy", "c"),
        ("special_category", "c"),
        ("residency", "e"),
    }
    assert codes(qedro.ropa(estate.write("e", lines([event()])), config=config)) == ["unrecognised-value"]


def test_declared_activities(estate):
    path = estate.write(
        "a.toml",
        '[activities.payroll]\npurpose = "pay"\nlegal_basis = "law"\ndata_category = "financial, contact"\n',
    )
    record = estate.ropa(event(), activities=path)
    (payroll,) = record.declared
    assert {claim.provenance for claim in (payroll.purpose, *payroll.classification)} == {"declared"}
    assert (codes(record), record.scope.evidenced, record.scope.declared) == (
        ["declared-activity", "unrecognised-value"],
        1,
        1,
    )
    assert "runs         no lineage" in qedro.render(record).decode()


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("activities", "", "has no 'activities'"),
        ("vocabulary", "terms: {source: {art30_item: c}}", "rename it"),
    ],
)
def test_an_empty_list_of_activities_and_a_term_named_like_a_key_are_refused(estate, kind, text, message):
    with pytest.raises(qedro.UsageError, match=message):
        estate.ropa(event(), **{kind: estate.write("x.yaml", text)})

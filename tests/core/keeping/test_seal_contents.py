"""What goes into a seal, and what must not. These seals have no PDF, which would take seconds."""

import gzip
import json
from pathlib import Path

import openpyxl
import pytest

import qedro_core as qedro
from qedro_core.sources.archive_index import INDEX, digest_of
from qedro_core.stored.seal import bag, contents
from qedro_core.stored.seal.secrets import without_secrets
from tests.support.lineage import CONTROLLER, as_text, codes, event, lines, tags
from tests.support.seals import editing, repacked, replacing, verdicts

ON = {"as_of": "2026-06-01"}
REGISTER = "Name,Purpose,Legal basis,Note\nPayroll,Paying,contract,{}\n"


@pytest.fixture(autouse=True)
def events_and_no_pdf(estate, monkeypatch):
    monkeypatch.setattr("qedro_core.api.seals.find_spec", lambda name: None)
    estate.write("e.jsonl", lines([event(reads=["a"], writes=["b"])]))
    estate.write("qedro.yaml", CONTROLLER)


def sealed():
    return bag.unzipped(qedro.seal("e.jsonl", out="s.zip", **ON).path)


def fingerprint():
    return qedro.ropa("e.jsonl", view="authority", **ON).fingerprint


def test_the_sealed_record_is_that_of_ropa_and_the_secrets_around_it_are_gone(estate):
    measures = "see https://wiki.example/display?key=TOM-12 # and https://portal.example:8443/@us"
    estate.write(
        "qedro.yaml",
        f"{CONTROLLER}# export QEDRO_DB_PASSWORD=PRIVATE\n"
        'sources: ["https://user:PRIVATE,x@marquez.example?gate=PRIVATE"] # the password is PRIVATE\n'
        f"purposes:\n  invoicing: {{security_measures: '{measures}'}}\n"
        "datasets:\n  postgres://u:PRIVATE@db/*: {data_category: health}\n",
    )
    estate.write("e.jsonl", lines([event(reads=[{"namespace": "postgres://u:PRIVATE@db", "name": "x"}])]))
    files = sealed()
    assert json.loads(files[contents.RECORD])["purposes"][0]["security_measures"]["values"] == [measures]
    assert [name for name, content in files.items() if b"PRIVATE" in content] == []
    result = qedro.verify("s.zip")
    assert (result.verified, result.fingerprint) == (True, fingerprint())


@pytest.mark.parametrize(
    ("name", "written", "kept"),
    [
        (
            "q.conf",
            "a: ä😀#1 # pw\nb: | # pw\n  # text\nsources:\n  - >-\n    https://h?k=pw\n  - x # pw\n",
            'a: ä😀#1 #\nb: | #\n  # text\nsources:\n  - "https://h?k=***"\n\n  - x #\n',
        ),
        (
            "q.toml",
            'a = \'#1\' # it\'s pw\nsources = [\'https://pw@h\']\nb = """\n# text"""\n',
            'a = \'#1\' #\nsources = ["https://***@h"]\nb = """\n# text"""\n',
        ),
        ("q.json", '{"sources": "https://u:p\\"w@h", "a": "#"}', '{"sources": "https://u:***@h", "a": "#"}'),
        (
            "glue.json",
            '[{"PASSWORD": "hunter2", "Name": "password"}]',
            '[{"PASSWORD": "***", "Name": "password"}]',
        ),
        ("r.csv", "#1,password=${PW},s3://b/token=eth,https://h:8443,a@b.example", None),
    ],
)
def test_only_secrets_leave_a_document_and_its_lines_keep_their_numbers(name, written, kept):
    assert without_secrets(Path(name), written.encode()).decode() == (kept or written)


@pytest.mark.parametrize("name", ["r.csv", "wide.csv", "r.xlsx"])
def test_a_password_in_the_record_itself_is_refused(estate, name):
    text = REGISTER.format("postgres://u:PRIVATE@db/x")
    if name.endswith(".xlsx"):
        workbook = openpyxl.Workbook()
        for row in text.splitlines():
            workbook.active.append(row.split(","))
        workbook.save(name)
    else:
        Path(name).write_text(text, "utf-16" if name == "wide.csv" else "utf-8")
    estate.write("qedro.yaml", f"{CONTROLLER}register: {name} # ours\n")
    with pytest.raises(qedro.UsageError, match=f"^{name} holds a password") as refusal:
        sealed()
    assert ("PRIVATE" in str(refusal.value), Path("s.zip").exists()) == (False, False)


def test_copies_that_print_something_else_have_other_fingerprints(estate):
    estate.write("r.csv", REGISTER.format("a note"))
    estate.write("v.yaml", "extends: gdpr\nterms: {legal_basis: {values: {contract: {label: A deal}}}}")
    fingerprints = []
    for config in (
        "register: r.csv",
        "register: {path: r.csv, for_authority: [Note]}",
        "register: r.csv\nvocabulary: v.yaml",
        "register: {path: r.csv, for_authority: [note]}",
    ):
        estate.write("qedro.yaml", CONTROLLER + config)
        fingerprints.append(fingerprint())
    assert list(map(fingerprints.index, fingerprints)) == [0, 1, 2, 1]


def with_a_trouble_that_has_no_date(index):
    members = json.loads(index)
    del members["checksum"]
    problems = [{"code": "history-deleted", "message": "no date"}]
    members["troubles"] = [{"source": "s", "place": "p", "day": "2027-01-01", "problems": problems}]
    body = json.dumps(members).encode()
    return b'{"checksum": "%s",%s\n' % (digest_of(body).encode(), body[1:])


@pytest.mark.parametrize(
    ("name", "change", "named"),
    [
        (contents.RECORD, lambda old: old.replace(b"wh/a", b"wh\\\\a"), "wh\\a"),
        (f"{contents.EVENTS}flawed/{'0' * 32}-00000000.qedro.jsonl.gz", gzip.compress, "neither used"),
        (contents.PDF, lambda _: b"%PDF", "neither used"),
        (
            contents.DESCRIPTION,
            lambda old: old.replace(b'"since": null', b'"since": "0001-01-01T00:00:00+10:00"'),
            "'since' is no time in UTC",
        ),
        (
            contents.DESCRIPTION,
            lambda old: old.replace(b'"fingerprint_version": 1', b'"fingerprint_version": null'),
            "version of the fingerprint",
        ),
        (contents.EVENTS + INDEX, with_a_trouble_that_has_no_date, "give no record"),
    ],
)
def test_a_change_with_mended_checksums_fails_without_a_traceback(name, change, named):
    sealed()
    changed = repacked(
        Path("s.zip"), Path(), lambda files: files.update({name: change(files.get(name, b""))})
    )
    result = qedro.verify(changed)
    assert (result.verified, named in " ".join(result.problems)) == (False, True)


@pytest.mark.parametrize("view", ["art30", "deployer", "authority", "recipients", "dpia"])
def test_a_seal_of_another_view_holds_the_record_by_purpose_too_and_both_are_checked(view, estate):
    estate.write("qedro.yaml", f"{CONTROLLER}purposes: {{invoicing: {{recipients: the bank}}}}")
    estate.write("e.jsonl", lines([event(run_facets=tags(model_version="1"))]))
    made = qedro.seal("e.jsonl", out="s.zip", view=view, **ON)
    files = bag.unzipped(made.path)
    views = [json.loads(files[name])["qedro"]["view"] for name in (contents.RECORD, contents.BY_PURPOSE)]
    assert (views, made.fingerprint, qedro.verify("s.zip").verified) == (
        [view, "purposes"],
        fingerprint(),
        True,
    )
    for name in (contents.RECORD, contents.BY_PURPOSE):
        changed = repacked(made.path, Path(), replacing(name, b'"purpose": "invoicing"', b'"purpose": "ads"'))
        assert verdicts(qedro.verify(changed)) == (True, False)


def test_a_changed_translation_no_longer_fits_the_fingerprint(estate):
    estate.write(
        "qedro.yaml", f"{CONTROLLER}purposes: {{invoicing: {{recipients: {{en: a bank, de: Bank}}}}}}"
    )
    (config,) = (name for name in sealed() if name.endswith("qedro.yaml"))
    changed = repacked(Path("s.zip"), Path(), replacing(config, b"de: Bank", b"de: die Post"))
    assert "is not that of the sealed record" in qedro.verify(changed).differences[0]


ENTITIES = """
controllers:
  north: {name: Quillfern Nord GmbH, contact: a@quillfern.example, default: true}
  south: {name: Quillfern Süd GmbH, contact: b@quillfern.example}
jobs:
  "*mail": {controller: south, purpose: newsletter, legal_basis: consent}
purposes:
  newsletter: {title: {en: Newsletter, de: Rundbrief}, controller: south}
"""


def test_a_seal_of_several_entities_lists_the_fingerprint_of_each_copy(estate):
    estate.write("qedro.yaml", ENTITIES)
    estate.write("e.jsonl", lines([event(), event("mail", pair=None)]))
    copies = {
        name: qedro.ropa("e.jsonl", view="authority", controller=name, **ON) for name in ("north", "south")
    }
    expected = {name: copy.fingerprint for name, copy in copies.items()}
    assert ([copy.complete for copy in copies.values()], len({*expected.values(), fingerprint()})) == (
        [True, False],
        3,
    )
    made = qedro.seal("e.jsonl", out="s.zip", **ON)
    result, files = qedro.verify("s.zip", out="south.txt", controller="south"), bag.unzipped(made.path)
    assert made.fingerprints == result.fingerprints == expected
    assert all(own in as_text(result) and own.encode() in files[contents.README] for own in expected.values())
    assert Path("south.txt").read_text() == as_text(copies["south"])
    for other in ({"complete": True}, {"fingerprint": expected["north"]}):
        forged = editing(
            lambda seal, other=other: seal["entities"]["south"].update(other), contents.DESCRIPTION
        )
        assert "copy for 'south'" in qedro.verify(repacked(made.path, Path(), forged)).differences[-1]
    alone = qedro.seal("e.jsonl", out="south.zip", controller="south", **ON)
    assert (alone.fingerprint, alone.fingerprints) == (expected["south"], {})
    with pytest.raises(qedro.UsageError, match="no record of the controller 'north'"):
        qedro.verify("south.zip", out="north.txt", controller="north")


def test_the_fingerprint_follows_the_facts_and_not_the_runs_or_the_open_items(estate):
    def of(*events, config=""):
        return estate.ropa(*events, config=config, view="authority").fingerprint

    assert of(event(pair=("Gäste", "consent"))) == of(event(pair=("Ga\u0308ste", "consent")))
    first = of(event())
    assert first == of(event(), event(when=5)) == of(event(), config="domains: [billing]")
    assert (
        len({first, of(event(), event(when=30)), of(event(), event("second")), of(event(reads=["a"]))}) == 4
    )


FLAWED = {
    "no name": {"inputs": [{"namespace": "wh"}]},
    "wrong type": {"outputs": "a text"},
    "no run id": {"run": {}},
    "no job": {"job": {"namespace": "later"}},
    "a password": {"inputs": [{"namespace": "postgres://u:secret@later"}]},
}


@pytest.mark.parametrize("flaw", FLAWED)
@pytest.mark.parametrize("source", ["e.jsonl", "archive"])
def test_nothing_after_the_window_is_sealed_or_costs_the_mark(estate, flaw, source):
    estate.write("e.jsonl", lines([event("later", 48) | FLAWED[flaw], event()]))
    qedro.archive("e.jsonl", to="archive")
    made = qedro.seal(source, out="s.zip", until="2026-03-02", **ON)
    packed = bag.unzipped(made.path).items()
    assert [
        name for name, own in packed if b"later" in (gzip.decompress(own) if name.endswith("gz") else own)
    ] == []
    early, late = (
        qedro.ropa(source, view="authority", until=day, **ON) for day in ("2026-03-02", "2026-03-03")
    )
    assert (made.complete, early.complete, late.complete) == (True, True, False)
    assert made.fingerprint == early.fingerprint


def test_a_flaw_in_the_window_counts_behind_any_number_of_later_ones(estate):
    flawed = [event("late", 48) | FLAWED["no name"]] * 1001 + [event() | FLAWED["no name"]]
    assert codes(estate.events(*flawed, until="2026-03-02")) == ["unusable-dataset"]
    assert codes(estate.events(*flawed[:-1], event(), until="2026-03-02")) == []


def test_a_seal_names_the_places_that_ropa_names_and_takes_its_baseline(estate):
    estate.write("e.jsonl", lines([event(), event(), event("odd") | FLAWED["no name"]]) + '{"eventTime": \n')
    estate.write("empty.jsonl", "")
    sources = ["e.jsonl", "empty.jsonl"]
    record = qedro.ropa(sources, view="purposes")
    made = qedro.seal(sources, out="s.zip", strict=True, baseline=record)
    assert (made.record.reasons, len(record.reasons)) == (record.reasons, 3)
    with pytest.raises(qedro.GateError, match=r"t\.zip was not written.*unusable-record") as closed:
        qedro.seal(sources, out="t.zip", strict=True, allow=["empty-source", "unusable-dataset"])
    assert ([found.subject for found in closed.value.closing], Path("t.zip").exists()) == (
        ["e.jsonl:4"],
        False,
    )


def test_a_seal_that_loses_the_race_for_its_name_leaves_the_other_alone(estate):
    reading = qedro.Reading(progress=lambda _: Path("s.zip").write_text("the other seal"))
    with pytest.raises(qedro.UsageError, match="never overwritten"):
        qedro.seal("e.jsonl", out="s.zip", reading=reading)
    assert (Path("s.zip").read_text(), list(Path().glob(".qedro*"))) == ("the other seal", [])

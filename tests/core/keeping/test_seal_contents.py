"""What goes into a seal, and what must not. These seals have no PDF, which would take seconds."""

import gzip
import json
from pathlib import Path

import openpyxl
import pytest

import qedro_core as qedro
from qedro_core.output.seal import bag, contents
from qedro_core.output.seal.comparing import differences
from qedro_core.output.seal.secrets import without_secrets
from qedro_core.sources.archive_index import INDEX, digest_of
from tests.support.lineage import CONTROLLER, event, lines

ON = {"as_of": "2026-06-01"}
REGISTER = "Name,Purpose,Legal basis,Note\nPayroll,Paying,contract,{}\n"


@pytest.fixture(autouse=True)
def events_and_no_pdf(estate, monkeypatch):
    monkeypatch.setattr("qedro_core.api.seals.find_spec", lambda name: None)
    estate.write("e.jsonl", lines([event(reads=["a"], writes=["b"])]))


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
        (contents.RECORD, lambda old: old.replace(b'"version": "', b'"version": "9'), "qedro.version"),
        (f"{contents.EVENTS}flawed/{'0' * 32}-00000000.qedro.jsonl.gz", gzip.compress, "neither used"),
        (contents.PDF, lambda _: b"%PDF", "neither used"),
        (
            contents.DESCRIPTION,
            lambda old: old.replace(b'"since": null', b'"since": "0001-01-01T00:00:00+10:00"'),
            "'since' is no time in UTC",
        ),
        (contents.EVENTS + INDEX, with_a_trouble_that_has_no_date, ""),
    ],
)
def test_a_change_with_mended_checksums_fails_without_a_traceback(name, change, named):
    payload = {name: content for name, content in sealed().items() if name.startswith(bag.PAYLOAD)}
    payload[name] = change(payload.get(name, b""))
    Path("s.zip").write_bytes(
        bag.zipped(bag.with_manifests(payload | contents.tag_files(payload, fingerprint())))
    )
    result = qedro.verify("s.zip")
    assert (result.verified, named in " ".join(result.problems)) == (False, True)


def test_a_document_may_have_the_path_that_it_has_on_windows():
    on_windows, here = (json.dumps({"place": f"office{sign}r.csv:2"}).encode() for sign in "\\/")
    assert not differences(contents.RECORD, on_windows, here, "", {"office/r.csv"})
    assert differences(contents.RECORD, on_windows, here, "", {"r.csv"})

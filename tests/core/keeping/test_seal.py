"""Making a seal, and finding out whether it is unaltered."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from functools import partial

import msgspec
import pypdf
import pytest

import qedro_core as qedro
from qedro_core.stored.seal import bag, contents
from qedro_core.stored.seal.copies import drawing_libraries
from tests.support.command import shell
from tests.support.lineage import Estate, as_text, event, lines
from tests.support.reviews import INVOICING, NEWSLETTER, Company
from tests.support.seals import SAVED_SEALS, editing, new_key, repacked, replacing, verdicts

ON = {"as_of": "2026-06-01"}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with a signed and an unsigned seal of a company that has every kind of document."""
    folder = tmp_path_factory.mktemp("sealed")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        company = Company(Estate(folder))
        (folder / "Verzeichnis ä.csv").write_text(
            "Name,Purpose,Legal basis\nPayroll,Paying salaries,contract\n"
        )
        (folder / "terms.yaml").write_text("extends: gdpr\nterms: {}")
        (folder / "lf.json").write_text('{"TableList": []}')
        company.states(
            rest=f"register: {folder}/Verzeichnis ä.csv\n"
            f"vocabulary: ../{folder.name}/terms.yaml\nlanguage: en\n"
            "catalogs: {type: lakeformation, path: lf.json}\n# https://user:PRIVATE@marquez.example\n"
        )
        company.ask().answer("invoicing", "receives", "the bank").confirm("invoicing").accepted()
        company.approve("newsletter")
        for name in ("officer", "stranger"):
            new_key(folder, name)
        qedro.seal(out="plain.zip", **ON)
        qedro.seal(out="signed.zip", key="officer", **ON)
    return folder


OTHER_BASIS = replacing(contents.RECORD, b'"consent"', b'"contract"')


def test_it_verifies_anywhere_and_reads_nothing_outside(made, tmp_path):
    shutil.copy(made / "signed.zip", tmp_path)
    (tmp_path / "qedro.yaml").write_text("this is: [broken")
    watching = (
        "import sys, qedro_core\n"
        f"sys.addaudithook(lambda name, args: (name == 'open' and {str(made)!r} in str(args[0]) or name "
        f"== 'socket.connect') and print(args))\n"
        "result = qedro_core.verify('signed.zip'); print(result.verified, result.signature)"
    )
    done = subprocess.run([sys.executable, "-c", watching], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "True not-trusted\n", done.stderr


def test_the_command_says_who_signed_and_what_a_seal_cannot_prove(made):
    trusted, plain = (
        shell("qedro verify signed.zip --signers officer.signers", made),
        shell("qedro verify plain.zip", made),
    )
    assert (
        trusted.returncode,
        "officer@quillfern.example" in trusted.stdout,
        "who made it" in trusted.stdout,
    ) == (0, True, False)
    assert all(words in plain.stdout for words in ("true or complete", "when it was made", "who made it"))
    assert shell("qedro verify plain.zip --signers officer.signers", made).returncode == 3
    assert not qedro.verify(made / "signed.zip", signers=made / "stranger.signers").verified


def test_standard_tools_and_another_validator_accept_it(made, tmp_path):
    zipfile.ZipFile(made / "signed.zip").extractall(tmp_path)
    folder = tmp_path / "seal"
    subprocess.run([sys.executable, "-m", "bagit", "--validate", "--quiet", folder], check=True)
    commands = [
        line.strip()
        for line in (folder / "README.txt").read_text().splitlines()
        if line.startswith(("    sha", "    ssh"))
    ]
    command = (
        " && ".join(commands)
        .replace("ALLOWED_SIGNERS", str(made / "officer.signers"))
        .replace("NAME", "officer@quillfern.example")
    )
    assert (len(commands), shell(command, folder).returncode) == (2, 0)


def test_it_holds_every_document_and_no_secret(made):
    files = bag.unzipped(made / "plain.zip")
    assert len([name for name in files if name.startswith(contents.SETTINGS)]) == 7
    assert not [name for name, content in files.items() if b"PRIVATE" in content]
    assert b"the bank" in files[contents.RECORD]


@pytest.mark.parametrize("seal", ["plain.zip", "signed.zip"])
def test_changing_or_removing_any_one_file_fails_and_names_it(made, tmp_path, seal):
    def change(files, name, remove):
        files.pop(name) if remove else files.update({name: files[name] + b"\n"})

    for name in bag.unzipped(made / seal):
        for remove in (False, True):
            changed = repacked(made / seal, tmp_path, partial(change, name=name, remove=remove), mend=False)
            result = qedro.verify(changed)
            assert (result.verified, result.unaltered, result.fingerprint) == (False, False, None), name
            assert name in " ".join(result.problems)


def other_pdf(files):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(files[contents.PDF]))
    writer.remove_page(1)
    writer.write(out := io.BytesIO())
    files[contents.PDF] = out.getvalue()


def other_register(files):
    (name,) = (name for name in files if name.endswith(".csv"))
    files[name] = files[name].replace(b"contract", b"consent")


def without_events(files):
    files.pop(next(name for name in files if name.endswith(".gz")))


def other_fingerprint(files):
    stated = contents.fingerprint_in(files).encode()
    for name in contents.TAG_FILES:
        replacing(name, stated, stated[::-1])(files)


OTHER_PAGE = replacing(contents.PAGE, b"the bank", b"nobody")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (other_pdf, "authority.pdf does not have the text"),
        (
            lambda files: files.update({contents.PDF: b"%PDF-1.7 broken"}),
            "authority.pdf does not have the text",
        ),
        (OTHER_PAGE, "authority.html does not have the text"),
        (replacing(contents.PAGE, b"</body>", b"<script>rewrite()</script></body>"), "authority.html"),
        (lambda files: files.pop(contents.PDF), "authority.pdf is missing"),
        (
            lambda files: files.update({"data/documents/second.pdf": files[contents.PDF]}),
            "second.pdf is neither",
        ),
        (lambda files: files.update({"data/events/more.jsonl": b""}), "more.jsonl is neither"),
        (replacing(contents.DESCRIPTION, b'"signed": false', b'"signed": true'), ".sig is missing"),
    ],
)
def test_another_copy_or_file_is_an_alteration_although_the_checksums_fit(made, tmp_path, change, named):
    result = qedro.verify(repacked(made / "plain.zip", tmp_path, change))
    assert (verdicts(result), named in result.problems[0]) == ((False, True), True)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (OTHER_BASIS, "the sealed record has 'contract', but its events and documents give 'consent'"),
        (other_register, "the sealed record has 'contract', but its events and documents give 'consent'"),
        (without_events, ".gz is missing"),
        (other_fingerprint, "is not that of the sealed record"),
        (replacing(contents.README, b"It stands", b"Or " + b"abcd-" * 8 + b". It stands"), "different ones"),
        (
            replacing(
                contents.RECORD, b'\n  "complete": false,', b'\n  "complete": true, "complete": false,'
            ),
            "a key twice",
        ),
        (
            replacing(contents.RECORD, b'\n  "complete": false,', b'\n  "complete": "yes",'),
            "a value of the wrong type",
        ),
        (editing(lambda record: record.pop("complete")), "it lacks 'complete'"),
        (replacing(contents.RECORD, b'"view": "purposes"', b'"view": "dpia"'), "does not have the view"),
        (lambda files: files.update({contents.RECORD: b"[" * 100_000}), "cannot be read"),
        (
            replacing(contents.DESCRIPTION, b'"config": "qedro.yaml"', b'"config": "/etc/hostname"'),
            "no record",
        ),
    ],
)
def test_mending_the_checksums_gives_a_record_that_does_not_follow(made, tmp_path, change, named):
    result = qedro.verify(repacked(made / "plain.zip", tmp_path, change))
    assert (verdicts(result), named in " ".join(result.differences)) == ((True, False), True)
    assert (result.record, len(result.unchecked)) == (None, 2)


def test_the_exit_status_tells_the_two_verdicts_apart_and_a_signature_changes_neither(made, tmp_path):
    def status(name, **how):
        repacked(made / name, tmp_path, OTHER_BASIS, **how)
        signers = f"--signers {made}/officer.signers" * (name == "signed.zip")
        done = shell(f"qedro verify changed.zip {signers} --out verdict.json --out copy.html", tmp_path)
        verdict = json.loads((tmp_path / "verdict.json").read_text())
        assert ("copy.html was not written" in done.stderr, (tmp_path / "copy.html").exists()) == (
            True,
            False,
        )
        return done.returncode, verdict["unaltered"], verdict["follows"]

    assert status("plain.zip", mend=False) == status("signed.zip") == (3, False, False)
    assert status("plain.zip") == status("signed.zip", key=made / "officer") == (4, True, False)
    assert f"Qedro {qedro.__version__} made it" in as_text(qedro.verify(tmp_path / "changed.zip"))


def test_the_verdict_is_drawn_in_the_readers_language_and_fits_its_columns(made, tmp_path):
    result = qedro.verify(repacked(made / "plain.zip", tmp_path, OTHER_BASIS), lang="de")
    headings, row = csv.reader(io.StringIO(as_text(result, "csv")))
    assert (len(headings), len(row), result.document().verdict.tone) == (3, 3, "withheld")
    assert "dessen Ereignisse und Unterlagen ergeben „Einwilligung“" in row[2]


def test_the_stored_copies_are_compared_by_their_text(made, tmp_path):
    def saved_again(files):
        pypdf.PdfWriter(clone_from=io.BytesIO(files[contents.PDF])).write(out := io.BytesIO())
        files[contents.PDF] = out.getvalue()
        files[contents.PAGE] = files[contents.PAGE].replace(b"\n", b"\r\n")

    result = qedro.verify(repacked(made / "plain.zip", tmp_path, saved_again))
    assert (result.verified, result.unchecked, "unchecked" in as_text(result)) == (True, (), False)


@pytest.mark.parametrize(
    ("other", "unchecked"),
    [
        ({"version": "0.2.9"}, (contents.PAGE, contents.PDF)),
        ({"code": "0" * 32}, (contents.PAGE, contents.PDF)),
        ({"libraries": drawing_libraries() | {"typst": "0.13.7"}}, (contents.PDF,)),
    ],
)
def test_copies_that_something_else_drew_are_called_unchecked(made, tmp_path, other, unchecked):
    def change(files):
        other_pdf(files)
        editing(lambda description: description.update(other), contents.DESCRIPTION)(files)

    result = qedro.verify(repacked(made / "plain.zip", tmp_path, change))
    assert (result.verified, result.unchecked) == (True, unchecked)
    assert "unchecked" in result.document().verdict.statement


def test_without_the_extra_the_page_is_still_compared(made, tmp_path, monkeypatch):
    for module in ("typst", "pypdf"):
        monkeypatch.setitem(sys.modules, module, None)
    result = qedro.verify(made / "signed.zip", signers=made / "officer.signers")
    assert (result.verified, result.unchecked, "extra 'pdf'" in as_text(result)) == (
        True,
        (contents.PDF,),
        True,
    )
    assert not qedro.verify(repacked(made / "plain.zip", tmp_path, OTHER_PAGE)).unaltered


def test_the_fresh_copy_is_drawn_from_the_record_and_not_taken_from_the_seal(made, tmp_path):
    def forged(files):
        OTHER_PAGE(files)
        replacing(contents.DESCRIPTION, b'"version": "', b'"version": "0.0.')(files)

    changed = repacked(made / "plain.zip", tmp_path, forged)
    done = shell("qedro verify changed.zip --out copy.html", tmp_path)
    assert (done.returncode, "unchecked" in done.stdout, done.stdout.endswith("wrote copy.html\n")) == (
        0,
        True,
        True,
    )
    assert (tmp_path / "copy.html").read_bytes() == bag.unzipped(made / "plain.zip")[contents.PAGE]
    qedro.verify(changed, out=tmp_path / "copy.md", lang="de")
    assert "Verzeichnis von" in (tmp_path / "copy.md").read_text()
    with pytest.raises(qedro.UsageError, match="never overwritten"):
        qedro.verify(changed, out=changed, format="html")


def test_a_seal_of_a_later_format_is_not_called_altered(made, tmp_path):
    later = editing(lambda description: description.update(qedro_seal=4, more=1), contents.DESCRIPTION)
    with pytest.raises(qedro.UsageError, match="format version 4: update Qedro"):
        qedro.verify(repacked(made / "plain.zip", tmp_path, later))
    assert verdicts(qedro.verify(repacked(made / "plain.zip", tmp_path, later, mend=False))) == (False, None)


def test_a_plugin_that_the_auditor_lacks_is_named_beside_the_differences(made, tmp_path):
    def change(files):
        OTHER_BASIS(files)
        editing(lambda description: description["plugins"].append("acme"), contents.DESCRIPTION)(files)

    assert (
        "not installed here: acme."
        in qedro.verify(repacked(made / "plain.zip", tmp_path, change)).problems[-1]
    )


def test_only_its_owner_can_read_it_and_what_is_unpacked_from_it(made):
    modes = {member.external_attr >> 16 for member in zipfile.ZipFile(made / "plain.zip").infolist()}
    assert {(made / "plain.zip").stat().st_mode & 0o777, *modes} == {0o600}


def test_other_events_with_their_own_record_fail_only_against_the_signature(made, tmp_path, monkeypatch):
    monkeypatch.chdir(made)
    (tmp_path / "e.jsonl").write_text(lines([event(pair=("invoicing", "consent"))]))
    qedro.seal(tmp_path / "e.jsonl", out=tmp_path / "forged.zip", key="stranger", **ON)
    assert qedro.verify(tmp_path / "forged.zip").verified
    assert not qedro.verify(tmp_path / "forged.zip", signers="officer.signers").verified
    signature = bag.unzipped(made / "signed.zip")[bag.SIGNATURE]
    copied = repacked(
        tmp_path / "forged.zip", tmp_path, lambda files: files.update({bag.SIGNATURE: signature})
    )
    assert qedro.verify(copied, signers="officer.signers").signature == "broken"


@pytest.mark.parametrize("name", ["seal/../outside", "other/file", "seal/BAGIT.txt", "seal/data/huge"])
def test_an_odd_zip_fails(made, tmp_path, name):
    with zipfile.ZipFile(shutil.copy(made / "plain.zip", tmp_path), "a", zipfile.ZIP_BZIP2) as archive:
        archive.writestr(name, b"\0" * (128 << 20 if "huge" in name else 1))
    assert not qedro.verify(tmp_path / "plain.zip").verified


def test_the_fingerprint_is_on_every_page_and_depends_only_on_the_content(made, tmp_path, monkeypatch):
    fingerprint = qedro.verify(made / "plain.zip").fingerprint
    pages = pypdf.PdfReader(io.BytesIO(bag.unzipped(made / "plain.zip")[contents.PDF])).pages
    assert [fingerprint in page.extract_text() for page in pages] == [True] * max(2, len(pages))
    monkeypatch.chdir(shutil.copytree(made, tmp_path / made.name))
    os.rename("reviews/0.xlsx", "reviews/renamed.xlsx")
    os.mkdir("split")
    for name, sent in (("z", INVOICING), ("a", NEWSLETTER)):
        (tmp_path / made.name / "split" / f"{name}.jsonl").write_text(lines([sent]))
    reading = qedro.Reading(workers=2, cache="cache")
    assert qedro.ropa("split", view="authority", lang="fr", reading=reading, **ON).fingerprint == fingerprint
    assert qedro.ropa("split/a.jsonl", view="authority", **ON).fingerprint != fingerprint


def test_the_window_is_resolved_and_earlier_tags_and_damage_are_sealed_too(company):
    company.ran(
        event(
            "setup",
            -2000,
            writes=[{"namespace": "wh", "name": "invoices", "facets": INVOICING["inputs"][0]["facets"]}],
        ),
        INVOICING,
        NEWSLETTER,
        event("later", 2000),
    )
    with open("events.ndjson", "a") as file:
        file.write('{"eventTime": \n')
    options = {"days": 30, "until": "2026-03-10", **ON}
    sealed = qedro.seal(out="march.zip", **options)
    assert (sealed.fingerprint, sealed.complete) == (
        qedro.ropa(view="authority", **options).fingerprint,
        False,
    )
    assert (
        msgspec.json.decode(bag.unzipped(sealed.path)[contents.DESCRIPTION])["since"]
        == "2026-02-09T00:00:00Z"
    )
    with pytest.raises(qedro.UsageError, match="never overwritten"):
        qedro.seal(out="march.zip")


def test_diff_takes_the_record_of_an_unaltered_seal_as_it_is(made, tmp_path, monkeypatch):
    monkeypatch.chdir(made)
    for view in ("art30", "purposes", "authority"):
        comparison = qedro.diff("plain.zip", qedro.ropa(view=view, **ON))
        assert (comparison.findings, comparison.before.follows_from_events) == ((), True)
        assert comparison.same_source
    other = repacked(made / "plain.zip", tmp_path, OTHER_BASIS)
    for now in ("signed.zip", qedro.ropa(view="authority", **ON), SAVED_SEALS / "two-rounds-art30.zip"):
        comparison = qedro.diff(other, now)
        assert ("legal_basis", "contract") in {(found.field, found.before) for found in comparison.findings}
        assert "does not follow from the events" in as_text(comparison)
    with pytest.raises(qedro.UsageError, match="Compare it with a record of the view 'purposes'"):
        qedro.diff(other, qedro.ropa(**ON))
    with pytest.raises(qedro.UsageError, match=r"record\.json was changed"):
        qedro.diff("signed.zip", repacked(made / "plain.zip", tmp_path, OTHER_BASIS, mend=False))
    with pytest.raises(qedro.UsageError, match="no valid signature"):
        qedro.diff("plain.zip", repacked(made / "signed.zip", tmp_path, OTHER_BASIS))


def test_diff_takes_a_seal_whose_documents_no_longer_give_a_record(made, tmp_path):
    def change(files):
        files[next(name for name in files if name.endswith("qedro.yaml"))] += b"no_such_key: 1\n"

    comparison = qedro.diff(repacked(made / "plain.zip", tmp_path, change), made / "plain.zip")
    assert (comparison.findings, comparison.before.follows_from_events) == ((), False)


def test_a_register_alone_can_be_sealed_in_german(estate):
    register = estate.write("r.csv", "Name;Zweck\nLohn;Abrechnung\n")
    sealed = qedro.seal(register=register, lang="de", out="s.zip")
    assert b"Verzeichnis von" in bag.unzipped(sealed.path)[contents.PAGE]
    assert qedro.verify("s.zip").verified

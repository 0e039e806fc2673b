"""A seal verifies only while it is whole, and while its record follows from what is inside."""

import io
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
from qedro_core.output.seal import bag, contents
from qedro_core.output.seal.signing import signature_of
from tests.support.command import DATA, shell
from tests.support.lineage import Estate, as_text, event, lines
from tests.support.machine import program
from tests.support.reviews import INVOICING, NEWSLETTER, Company

ON = {"as_of": "2026-06-01"}


def new_key(folder, name):
    subprocess.run(
        [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / name], check=True
    )
    (folder / f"{name}.signers").write_text(
        f"{name}@quillfern.example {(folder / f'{name}.pub').read_text()}"
    )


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
        company.ask().answer("invoicing", "receives", "the bank").confirm("invoicing").save()
        company.approve("newsletter")
        for name in ("officer", "stranger"):
            new_key(folder, name)
        qedro.seal(out="plain.zip", **ON)
        qedro.seal(out="signed.zip", key="officer", **ON)
    return folder


def repacked(made, tmp_path, name, change, *, mend=False, key=None):
    files = bag.unzipped(made / name)
    change(files)
    if mend:
        own = {name: content for name, content in files.items() if name.startswith("data/")}
        fingerprint = files["bag-info.txt"].decode().split("Identifier: ")[1].split()[0]
        files |= bag.with_manifests(own | contents.tag_files(own, fingerprint))
    if key:
        files[bag.SIGNATURE] = signature_of(files[bag.TAG_MANIFEST], made / key)
    (tmp_path / "changed.zip").write_bytes(bag.zipped(files))
    return tmp_path / "changed.zip"


def replacing(name, old, new):
    def change(files):
        assert old in files[name]
        files[name] = files[name].replace(old, new)

    return change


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
    assert len([name for name in files if name.startswith(contents.SETTINGS)]) == 6
    assert not [name for name, content in files.items() if b"PRIVATE" in content]
    assert b"the bank" in files[contents.RECORD]


@pytest.mark.parametrize("seal", ["plain.zip", "signed.zip"])
def test_changing_or_removing_any_one_file_fails_and_names_it(made, tmp_path, seal):
    def change(files, name, remove):
        files.pop(name) if remove else files.update({name: files[name] + b"\n"})

    for name in bag.unzipped(made / seal):
        for remove in (False, True):
            result = qedro.verify(repacked(made, tmp_path, seal, partial(change, name=name, remove=remove)))
            assert not result.verified, name
            assert name in " ".join(result.problems)


def other_pdf(files):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(files[contents.PDF]))
    writer.remove_page(1)
    writer.write(out := io.BytesIO())
    files[contents.PDF] = out.getvalue()


def covered_pdf(files):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(files[contents.PDF]))
    page, drawing = writer.pages[1], pypdf.generic.DecodedStreamObject()
    drawing.set_data(page.get_contents().get_data() + b"\nq 1 1 1 rg 0 0 2000 2000 re f Q")
    page.replace_contents(drawing)
    writer.write(out := io.BytesIO())
    files[contents.PDF] = out.getvalue()


def other_register(files):
    (name,) = (name for name in files if name.endswith(".csv"))
    files[name] = files[name].replace(b"contract", b"consent")


@pytest.mark.parametrize(
    "change",
    [
        OTHER_BASIS,
        other_pdf,
        covered_pdf,
        lambda files: files.pop(contents.PDF),
        other_register,
        replacing(contents.PAGE, b"the bank", b"nobody"),
        replacing(contents.RECORD, b'\n  "complete": false,', b'\n  "complete": false, "complete": true,'),
        lambda files: (
            OTHER_BASIS(files),
            replacing(contents.DESCRIPTION, b'"version": "', b'"version": "0.0.')(files),
        ),
        lambda files: files.update({"data/documents/second.pdf": files[contents.PDF]}),
        lambda files: files.update({"data/events/more.jsonl": b""}),
        lambda files: files.update({contents.PDF: b"%PDF-1.7 broken"}),
        replacing(contents.DESCRIPTION, b'"config": "qedro.yaml"', b'"config": "/etc/hostname"'),
    ],
)
def test_mending_the_checksums_does_not_help(made, tmp_path, change):
    assert not qedro.verify(repacked(made, tmp_path, "plain.zip", change, mend=True)).verified


def test_a_pdf_is_compared_by_what_it_shows_and_never_passed_over(made, tmp_path, monkeypatch):
    def saved_again(files):
        pypdf.PdfWriter(clone_from=io.BytesIO(files[contents.PDF])).write(out := io.BytesIO())
        files[contents.PDF] = out.getvalue()

    assert qedro.verify(repacked(made, tmp_path, "plain.zip", saved_again, mend=True)).verified
    monkeypatch.setitem(sys.modules, "typst", None)
    result = qedro.verify(made / "signed.zip", signers=made / "officer.signers")
    assert (result.verified, "extra 'pdf'" in result.problems[0]) == (False, True)


def test_other_events_with_their_own_record_fail_only_against_the_signature(made, tmp_path, monkeypatch):
    monkeypatch.chdir(made)
    (tmp_path / "e.jsonl").write_text(lines([event(pair=("invoicing", "consent"))]))
    qedro.seal(tmp_path / "e.jsonl", out=tmp_path / "forged.zip", key="stranger", **ON)
    assert qedro.verify(tmp_path / "forged.zip").verified
    assert not qedro.verify(tmp_path / "forged.zip", signers="officer.signers").verified
    signature = bag.unzipped(made / "signed.zip")[bag.SIGNATURE]
    copied = repacked(
        tmp_path, tmp_path, "forged.zip", lambda files: files.update({bag.SIGNATURE: signature})
    )
    assert qedro.verify(copied, signers="officer.signers").signature == "broken"


def test_what_an_older_release_derived_passes_only_with_a_trusted_signature(made, tmp_path):
    older = repacked(made, tmp_path, "signed.zip", OTHER_BASIS, mend=True, key="officer")
    result = qedro.verify(older, signers=made / "officer.signers")
    assert result.verified
    assert "purposes[newsletter].legal_basis[0].value: the seal has 'contract'" in as_text(result)
    assert not qedro.verify(older).verified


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


def test_diff_takes_seals_and_believes_no_altered_record(made, tmp_path, monkeypatch):
    monkeypatch.chdir(made)
    for view in ("art30", "purposes"):
        comparison = qedro.diff("plain.zip", qedro.ropa(view=view, **ON))
        assert (comparison.findings, comparison.before.follows_from_events) == ((), True)
    altered = qedro.diff("signed.zip", repacked(made, tmp_path, "plain.zip", OTHER_BASIS, mend=True))
    assert altered.findings
    assert "does not follow from the events" in as_text(altered)
    with pytest.raises(qedro.UsageError, match=r"record\.json was changed"):
        qedro.diff("signed.zip", repacked(made, tmp_path, "plain.zip", OTHER_BASIS))


def test_a_register_alone_can_be_sealed_in_german(estate):
    register = estate.write("r.csv", "Name;Zweck\nLohn;Abrechnung\n")
    sealed = qedro.seal(register=register, lang="de", out="s.zip")
    assert b"Verzeichnis von" in bag.unzipped(sealed.path)[contents.PAGE]
    assert qedro.verify("s.zip").verified


def test_a_saved_seal_still_verifies():
    saved = DATA / "saved" / "seal-1"
    assert qedro.verify(saved / "seal.zip", signers=saved / "allowed_signers").verified
    assert not qedro.diff(saved / "seal.zip", saved / "seal.zip").findings

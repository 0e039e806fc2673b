"""The desk on a folder in an object store. moto stands in for S3."""

import io
from pathlib import Path

import pytest

import qedro_core as qedro
from qedro_core.model.paths import ObjectPath
from tests.support.command import shell
from tests.support.desk import ORIGIN, AtTheDesk
from tests.support.lineage import event, lines
from tests.support.office import row
from tests.support.workbooks import Returned


@pytest.fixture
def desk(office, bucket, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("her-computer")))
    office.uses("vvt.csv", "sources: archive").keeps(row("Fuhrpark"), row("Kantine", retention=""))
    bucket.put_folder(".", "record")
    bucket.put("record/reviews/.gitkeep", b"")
    bucket.put("raw.json", lines([event(pair=("Fuhrpark", "legitimate-interest"))]))
    qedro.archive(bucket / "raw.json", to=bucket / "record/archive")
    return AtTheDesk(bucket / "record")


def nightly(bucket):
    return {own.id: own for own in qedro.ropa(config=bucket / "record/qedro.yaml", view="purposes").purposes}


def fetched(desk, address):
    return desk.client.get(address, base_url=ORIGIN).data


def test_she_sees_the_archive_and_the_nightly_run_sees_what_she_decided(desk, bucket):
    assert "The last event from the pipelines is of 2026-03-01" in desk.open("/").text
    page = desk.send(desk.open("/entry/edit", id="Kantine"), "edit", retention="1 Jahr")
    assert nightly(bucket)["Kantine"].decided["retention"] == ("1 Jahr",)
    desk.send(page, "undo")
    assert not nightly(bucket)["Kantine"].decided
    desk.send(desk.open("/messages/to"), "contact", address="dpo@quillfern.example")
    assert b"dpo@quillfern.example" in bucket.get("record/qedro.yaml")
    assert not [key for key in bucket.names() if ".qedro-" in key and "archive" not in key]


def test_a_round_a_seal_and_an_update_all_happen_there(desk, bucket, tmp_path):
    desk.send(desk.open("/round"), "ask", due="2026-06-20")
    link = next(own for own in desk.open("/round/mail", owner="Facility").links if "/file" in own)
    (path := tmp_path / "book.xlsx").write_bytes(fetched(desk, link))
    Returned(path, on="2026-06-01").state("Kantine", "retention", "2 Jahre").save()
    for words in ("is in", "had come back already"):
        sent = {"files": (io.BytesIO(path.read_bytes()), "book.xlsx")}
        assert words in desk.send(desk.open("/round"), "returned", sent).text
    qedro.decide(
        config=bucket / "record/qedro.yaml", by="O", all_answers=True, accept=True, as_of="2026-06-01"
    )
    desk.send(desk.send(desk.open("/update"), "list"), "replace")
    assert (b"2 Jahre" in bucket.get("record/vvt.csv"), len(bucket.names("record/backups/"))) == (True, 1)
    desk.send(desk.open("/documents"), "seal")
    assert "unaltered" in desk.send(desk.open("/documents"), "verify").text
    assert bucket.names("record/documents/") == ["record/documents/2026-06-01 Seal.zip"]


def test_she_edits_the_register_in_excel_and_undoes_nobodys_change(desk, bucket):
    def fetch():
        response = desk.client.get("/excel/file?path=vvt.csv", base_url=ORIGIN)
        return response.headers["Content-Disposition"].split('"')[1], response.data

    def bring_back(name, content):
        return desk.send(
            desk.open("/excel", path="vvt.csv"), "back", {"file": (io.BytesIO(content), name)}
        ).text

    assert "/excel?path=vvt.csv" in desk.open("/settings").links
    name, first = fetch()
    assert "ends in .csv" in bring_back(f"{name}.xlsx", first)
    assert "cannot be read as your register" in bring_back(name, b"\0\1\2")
    assert "was renamed" in bring_back("another.csv", first)
    assert "is replaced" in bring_back(name.replace(".csv", " (1).csv"), first.replace(b"Kantine", b"Bistro"))
    assert "has changed since you fetched it" in bring_back(name, first.replace(b"Kantine", b"Mensa"))
    assert nightly(bucket).keys() == {"Fuhrpark", "Bistro"}
    assert first in map(bucket.get, bucket.names("record/backups/"))
    bucket.put("record/vvt.csv", colleagues := first.replace(b"Kantine", b"Casino"))
    fetch()
    assert "has changed since you fetched it" in bring_back(name, first + b"\n")
    assert bucket.get("record/vvt.csv") == colleagues


def test_a_register_and_a_survey_are_uploaded_there(desk, bucket):
    desk.send(desk.open("/start"), "upload", {"file": (io.BytesIO(b"Name;Zweck\nA;B\n"), "neu.csv")})
    assert "A" in nightly(bucket)
    survey = b"role,table,action\nBI,SHOP.CRM.PEOPLE,read\n"
    assert (
        "is added" in desk.send(desk.open("/surveys"), "upload", {"file": (io.BytesIO(survey), "s.csv")}).text
    )
    assert bucket.get("record/surveys/s.csv") == survey


def test_a_store_that_cannot_be_reached_is_no_empty_folder(desk, monkeypatch):
    def unreachable(self):
        raise OSError(None, "Could not connect", str(self))

    monkeypatch.setattr(ObjectPath, "stored", unreachable)
    page = desk.open("/")
    assert (page.status, "cannot be reached" in page.text) == (503, True)


def test_the_demo_stays_on_her_computer(desk, bucket):
    before = bucket.names()
    assert "This is the demo" in (page := desk.send(desk.open("/settings"), "demo")).text
    assert "2 entries" in desk.send(page, "demo").text
    assert bucket.names() == before


def test_a_misspelt_folder_is_refused(bucket, tmp_path):
    done = shell(f"qedro desk {bucket / 'nothing'} --no-browser", tmp_path)
    assert (done.returncode, "does not exist" in done.stderr) == (2, True)


def test_a_folder_on_her_computer_may_have_its_reviews_there(office, bucket):
    bucket.put("reviews/.gitkeep", b"")
    office.keeps(row("Kantine"))
    Path("qedro.yaml").write_text(f"controller: Q\nregister: vvt.csv\nreviews: {bucket / 'reviews'}\n")
    desk = AtTheDesk()
    desk.send(desk.open("/entry/edit", id="Kantine"), "edit", retention="1 Jahr")
    assert len(bucket.names("reviews/2026")) == 1

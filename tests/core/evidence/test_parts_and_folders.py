"""Names that look alike and are not one dataset, or look different and are."""

import base64
import json

import pytest

import qedro_core as qedro
from tests.support.lineage import COMMIT, SIGNED, changed, codes, data, event, run


def lake(path, change=None):
    facets = {"lifecycleStateChange": {"lifecycleStateChange": change}} if change else {}
    return {"namespace": "s3://lake", "name": path, "facets": facets}


@pytest.mark.parametrize("read", ["people", "people/day=1"])
def test_dropping_the_one_part_that_was_written_is_no_erasure(estate, read):
    reach = estate.erasure(
        run("load", 0, 1, writes=[lake("people/day=9")]),
        run("expire", 2, 3, writes=[lake("people/day=9", "DROP")]),
        run("copy", 4, 5, reads=[lake(read)], writes=[changed("mart")]),
        dataset="s3://lake/people",
    )
    assert "no-erasure" in codes(reach)


@pytest.mark.parametrize(
    ("key", "config"), [("table", ""), ("kind", 'datasets: {"raw/kind=*": {distinct_from: raw}}')]
)
def test_folders_that_name_different_tables_stay_apart(estate, key, config):
    record = estate.ropa(
        event(writes=[lake(f"raw/{key}=patients"), lake(f"raw/{key}=clicks")]), config=config
    )
    assert len(record.datasets) == 2


@pytest.mark.parametrize("path", ["export/data.csv", "export/*.parquet", "export/day=1/000000_0"])
def test_a_read_from_inside_an_affected_folder_is_not_lost(estate, path):
    reach = estate.erasure(
        run("export", 0, 1, reads=["people"], writes=[lake("export")]),
        run("vendor", 2, 3, reads=[lake(path)], writes=["vendor"]),
        run("erase", 4, 5, reads=["people"], writes=[changed("people")]),
        run("export", 6, 7, reads=["people"], writes=[lake("export", "OVERWRITE")]),
        dataset="people",
    )
    assert codes(reach) == ["possible-twin" if path.endswith("csv") else "not-reached"]


def test_a_reload_after_the_erasure_is_pointed_out(estate):
    reach = estate.erasure(
        run("load", 0, 1, reads=["crm"], writes=[changed("people")]),
        run("erase", 2, 3, reads=["people"], writes=[changed("people")]),
        run("load", 4, 5, reads=["crm"], writes=[changed("people")]),
        dataset="people",
    )
    assert "reloaded-since" in codes(reach)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("postgres://db:5432/app?sslmode=require", "public.x"), ("postgres://db", "app.public.x")),
        (("sqlserver://db;databaseName=app;encrypt=true", "dbo.x"), ("mssql://db", "app.dbo.x")),
        (("mysql://db/app", "other.x"), ("mysql://db", "other.x")),
        (("kafka://a:9092,b:9092", "x"), ("kafka://B:9092,a:9092", "x")),
        (("s3a://key:secret@lake", "x"), ("s3://lake", "x")),
    ],
)
def test_how_a_tool_connects_does_not_split_a_dataset(estate, first, second):
    named = [{"namespace": namespace, "name": name} for namespace, name in (first, second)]
    assert len(estate.ropa(event(reads=named[:1], writes=named[1:])).datasets) == 1


def test_a_reader_cannot_make_a_table_a_view(estate):
    view = data("copy", {"datasetType": {"datasetType": "VIEW"}})
    reach = estate.erasure(
        run("copy", 0, 1, reads=["people"], writes=["copy"]),
        run("report", 2, 3, reads=[view]),
        run("erase", 4, 5, reads=["people"], writes=[changed("people")]),
        dataset="people",
    )
    assert codes(reach) == ["not-reached", "reader-without-output"]


def test_provenance_judges_the_other_writers_of_every_part(estate):
    parts, signed = [lake("t/day=1"), lake("t/day=2")], {"facets": COMMIT, "run_facets": SIGNED}
    chain = estate.provenance(
        run("bad", 0, 1, reads=["raw"], writes=parts[1:]),
        run("good", 2, 3, reads=["raw"], writes=parts, **signed),
        run("report", 4, 5, reads=parts, writes=["report"], **signed),
        dataset="report",
        config="datasets: {raw: {source: true}}",
    )
    assert "no-commit" in codes(chain)


@pytest.mark.parametrize("key", ["data", "rawData"])
def test_an_event_in_wrapped_base64_is_read(estate, key):
    packed = base64.encodebytes(json.dumps(event()).encode()).decode()
    assert qedro.events(estate.write("queue.json", json.dumps({key: packed}))).scope.events == 1

"""An archive gives the same reports as its sources, holds no secret, and launders nothing."""

import gzip
import json
import os
import shutil
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

import qedro_core as qedro
from qedro_core.plugins import plugins
from qedro_core.reports.account import without_account
from tests.support.command import DATA, DEMO, shell
from tests.support.lineage import as_json, codes, data, event, lines, run, tags
from tests.support.machine import SCRIPTS, outside

SOURCES = [
    *sorted((DATA / "cases").rglob("lineage")),
    *sorted((DATA / "captures").glob("*.jsonl")),
    *sorted(DEMO.glob("lineage*")),
]
DAYS = [event(when=24 * day, reads=["a"], writes=["b"]) for day in range(3)]


def contents(source):
    """Of every report, or the error that it ends in."""

    def content(report, **options):
        try:
            return without_account({"findings": [], **as_json(getattr(qedro, report)(evidence, **options))})
        except qedro.UsageError as error:
            return str(error)

    try:
        evidence = qedro.read(source)
    except qedro.QedroError:
        return "no usable event"
    found = [content("ropa", view=view) for view in ("art30", "purposes", "deployer")]
    found += [content("events"), content("quality")]
    if isinstance(found[0], dict):
        found.append(as_json(qedro.suggest(evidence))["suggestions"])
        for dataset in found[0]["datasets"][:4]:
            found += (content(trace, dataset=dataset["dataset"]) for trace in ("provenance", "erasure"))
    return found


def kept_text(folder):
    return "".join(gzip.decompress(path.read_bytes()).decode() for path in sorted(folder.rglob("*.gz")))


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.gz")}


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_report_is_the_same_from_the_archive(source, tmp_path, monkeypatch):
    monkeypatch.chdir(source.parent)
    qedro.archive(source, to=tmp_path / "archive")
    assert contents(tmp_path / "archive") == contents(source)


@pytest.mark.parametrize("name", ["data-rentgen", "jaffle-shop-captures", "openlineage-compatibility-tests"])
def test_every_report_of_other_projects_events_is_the_same_too(name, estate):
    qedro.archive(outside(name), to="archive")
    assert contents("archive") == contents(outside(name))


def test_sql_conf_errors_code_and_secrets_are_left_out(estate):
    private = {
        "errorMessage": {"message": "PRIVATE"},
        "extractionError": {"failedTasks": 1, "errors": [{"task": "PRIVATE"}]},
    }
    own = event(
        reads=[data("postgres://u:PRIVATE@db/t", api_key="PRIVATE")],
        facets={
            "sql": {"query": "PRIVATE"},
            "sourceCode": {"sourceCode": "PRIVATE"},
            "sourceCodeLocation": {"url": "https://u:PRIVATE@git/x"},
        },
        run_facets=private | {"tags": {"labels": "PRIVATE"}},
    )
    capture = DATA / "captures" / "airflow-sql-conf.jsonl"
    assert all(words in capture.read_text() for words in ('"conf"', "@", '"query"'))
    qedro.archive([estate.write("own.jsonl", lines([own])), capture], to="archive")
    kept = kept_text(estate.folder / "archive") + (estate.folder / "archive/qedro-archive.json").read_text()
    assert not [
        words for words in ("PRIVATE", '"conf"', '"query"', "example.com", "DELETE FROM") if words in kept
    ]
    assert "unusable-tag" in codes(qedro.events("archive"))


def test_the_events_are_still_valid_openlineage(estate):
    schema = json.loads(next(outside("openlineage-spec").rglob("OpenLineage.json")).read_text())
    qedro.archive(DATA / "captures" / "airflow3.jsonl", to="archive")
    kept = list(qedro.iter_events("archive"))
    assert kept
    assert all(map(Draft202012Validator(schema).is_valid, kept))


def test_a_number_keeps_its_digits(estate):
    estate.write("e.jsonl", lines([event(run_facets=tags(model_version="V"))]).replace('"V"', "1.10"))
    qedro.archive("e.jsonl", to="archive")
    assert qedro.ropa("archive").activities[0].model_versions[0].version == "1.10"


def test_only_what_is_new_is_added_and_no_file_changes(estate):
    estate.write("in/a.jsonl", lines([*DAYS, DAYS[0]]))
    assert qedro.archive("in", to="archive").added == 4
    before = files_of(estate.folder / "archive")
    assert qedro.archive("in", to="archive").added == 0
    estate.write("in/a.jsonl", lines([DAYS[2] | {"producer": "another/version"}, event("late", 1)]))
    assert qedro.archive("in", to="archive").added == 1
    assert before.items() < files_of(estate.folder / "archive").items()
    assert qedro.events("archive").scope.events == 5


def test_a_reader_that_wants_more_is_told_and_nothing_is_doubled(estate, monkeypatch):
    estate.write("e.jsonl", lines([event(facets={"team": {"name": "Billing", "other": "x"}})]))
    qedro.archive("e.jsonl", to="archive")
    reader = qedro.FacetReader(
        "job", "team", lambda facet: [qedro.Remark("team", facet["name"])], needs=("name",)
    )
    collected = plugins().collected
    monkeypatch.setattr(plugins(), "collected", lambda hook: collected(hook) + [reader] * ("readers" in hook))
    assert "job.team" in qedro.events("archive").findings[0].message
    assert qedro.archive("e.jsonl", to="archive").added == 0
    qedro.archive("e.jsonl", to="new")
    assert '"team":{"name":"Billing"}' in kept_text(estate.folder / "new")


KILLED = """
import os, sys, qedro_core
replace, left = os.replace, [int(sys.argv[1])]
def dying(*paths):
    left[0] -= 1
    left[0] or os._exit(9)
    replace(*paths)
os.replace = dying
qedro_core.archive("e.jsonl", to="archive")
"""


@pytest.mark.parametrize("step", [1, 3, 5])
def test_a_run_that_is_killed_loses_and_doubles_nothing(estate, step):
    estate.write("e.jsonl", lines(DAYS))
    assert subprocess.run([sys.executable, "-c", KILLED, str(step)]).returncode == 9
    between = shell("qedro events archive", estate.folder)
    assert step == 1 or "does not list it" in between.stdout + between.stderr
    qedro.archive("e.jsonl", to="archive")
    report = qedro.events("archive")
    assert (report.complete, report.scope.events, report.scope.passed_over) == (True, 3, ())


def test_runs_at_the_same_time_lose_and_double_nothing(estate):
    for number in range(3):
        estate.write(f"{number}.jsonl", lines([*DAYS, event(f"own{number}")]))
    runs = [
        subprocess.Popen([SCRIPTS / "qedro", "archive", f"{number}.jsonl", "--to", "archive"])
        for number in range(3)
    ]
    assert [process.wait(60) for process in runs] == [0] * 3
    assert (qedro.events("archive").complete, qedro.events("archive").scope.events) == (True, 6)


BAD_TAG = event("other", run="r", writes=[data("c", {"tags": {"tags": "health"}})])
MENDED = event("other", run="r", writes=[data("c", special_category="health")])


@pytest.mark.parametrize(
    "damaged",
    [
        (lines(DAYS) + '{"eventTime": "2026-03-0\n').encode(),
        gzip.compress(lines([*DAYS, MENDED]).encode())[:-20],
        lines([*DAYS, BAD_TAG]).encode(),
        lines([*DAYS, MENDED | {"outputs": "c"}]).encode(),
    ],
    ids=["cut-off", "gzip", "tag", "type"],
)
def test_what_could_not_be_read_withholds_the_mark_until_it_has_been(estate, damaged):
    estate.write("in/good.jsonl", lines([event("good")]))
    source = estate.write("in/a.jsonl", damaged)
    assert qedro.archive("in", to="archive").problems
    assert codes(qedro.events("archive")) == codes(qedro.events("in")) != []
    source.unlink()
    qedro.archive("in", to="archive")
    assert not qedro.events("archive").complete
    estate.write("in/a.jsonl", lines([*DAYS, MENDED]))
    assert qedro.archive("in", to="archive").problems == ()
    assert contents("archive") == contents("in")


def test_a_new_file_of_the_same_name_does_not_mend_the_old_one(estate):
    estate.write("e.jsonl", lines(DAYS) + '{"eventTime": \n')
    qedro.archive("e.jsonl", to="archive")
    estate.write("e.jsonl", lines([event(when=100)]))
    qedro.archive("e.jsonl", to="archive")
    assert codes(qedro.events("archive")) == ["unusable-record"]


def test_a_source_that_never_gave_an_event_withholds_the_mark(estate):
    estate.write("e.jsonl", lines(DAYS))
    (estate.folder / "empty").mkdir()
    qedro.archive(["e.jsonl", "empty"], to="archive")
    assert codes(qedro.events("archive")) == ["empty-source"]
    estate.write("empty/new.jsonl", lines([event("new")]))
    qedro.archive(["e.jsonl", "empty"], to="archive")
    assert qedro.events("archive").complete


def changed(archive):
    (path,) = archive.glob("2026-03-01/*")
    path.write_bytes(gzip.compress(lines([event(pair=("other", "consent"))]).encode()))


def edited(archive):
    path = archive / "qedro-archive.json"
    path.write_text(path.read_text().replace('"events": 1', '"events": 2', 1))


@pytest.mark.parametrize(
    "harm",
    [
        changed,
        edited,
        lambda archive: shutil.rmtree(archive / "2026-03-01"),
        lambda archive: shutil.rmtree(archive / "2026-03-02"),
        lambda archive: shutil.rmtree(archive / "2026-03-03"),
        lambda archive: (archive / "qedro-archive.json").unlink(),
        lambda archive: shutil.copytree(archive / "2026-03-01", archive / "2026-04-01"),
    ],
)
def test_a_harmed_archive_withholds_the_mark_also_from_the_cache(estate, harm):
    qedro.archive(estate.write("e.jsonl", lines(DAYS)), to="all/archive")
    cached = qedro.Reading(cache="cache")
    assert qedro.events("all", reading=cached).complete
    harm(estate.folder / "all/archive")
    assert codes(qedro.events("all", reading=cached)) == ["unread-file"]


def test_a_lost_day_is_written_again_while_the_source_has_it(estate):
    qedro.archive(estate.write("e.jsonl", lines(DAYS)), to="archive")
    shutil.rmtree("archive/2026-03-02")
    changed(estate.folder / "archive")
    qedro.archive("e.jsonl", to="archive")
    assert contents("archive") == contents("e.jsonl")


def test_the_oldest_days_may_be_deleted(estate):
    link = {"symlinks": {"identifiers": [{"namespace": "hive", "name": "db.b", "type": "TABLE"}]}}
    once = event("setup", writes=[data("a", special_category="health"), data("b", link)])
    earlier = event(when=1, writes=[data("b", data_category="old")])
    later = run("invoices", 50, 51, reads=["a"], writes=[data("hive/db.b", data_category="new")])
    estate.write("qedro.yaml", "controller: Quillfern GmbH")
    qedro.archive(estate.write("e.jsonl", lines([once, earlier, later])), to="archive")
    assert qedro.archive(to="archive", delete_before="2026-03-02").deleted == 2
    assert qedro.archive("e.jsonl", to="archive")[1:4] == (0, 2, ())
    assert not (estate.folder / "archive/2026-03-01").exists()
    record, windowed = qedro.ropa("archive"), qedro.ropa("e.jsonl", since="2026-03-02")
    assert (record.complete, record.activities, record.datasets) == (
        True,
        windowed.activities,
        windowed.datasets,
    )
    assert (str(record.scope.reaches_back_to), record.scope.events) == ("2026-03-02", 2)
    assert "history-deleted" in codes(qedro.erasure("archive", dataset="a"))
    assert codes(qedro.ropa("archive", since="2026-02-01")) == ["source-cut-short"]


def test_it_never_writes_among_a_source_or_other_files(estate):
    estate.write("in/e.jsonl", lines(DAYS))
    estate.write("other/letter.txt", "Dear")
    for folder in ("in/archive", "in", ".", "other"):
        with pytest.raises(qedro.UsageError):
            qedro.archive("in", to=folder)
    assert (os.listdir("in"), os.listdir("other")) == (["e.jsonl"], ["letter.txt"])


def test_workers_read_an_archive(demo):
    qedro.archive("lineage-declared", to="archive")
    assert (
        qedro.ropa("archive", reading=qedro.Reading(workers=2)).activities
        == qedro.ropa("lineage-declared").activities
    )


def test_a_saved_archive_still_opens_and_grows(estate):
    shutil.copytree(DATA / "saved" / "archive-1", "archive")
    source = DATA / "saved" / "schema-1" / "events.ndjson"
    assert qedro.events("archive").complete
    assert qedro.ropa("archive").activities == qedro.ropa(source).activities
    assert qedro.archive(source, to="archive").added == 0


def test_the_transformer_cuts_events_down_in_the_client(estate):
    from openlineage.client import OpenLineageClient
    from openlineage.client.event_v2 import InputDataset, Job, Run, RunEvent, RunState
    from openlineage.client.facet_v2 import error_message_run, parent_run, sql_job, tags_job

    target = {"type": "file", "log_file_path": "sent.jsonl", "append": True}
    transport = {
        "type": "transform",
        "transformer_class": "qedro_openlineage.CutDownTransformer",
        "transport": target,
    }
    run_id = "0190b0a0-0000-7000-8000-000000000001"
    declared = tags_job.TagsJobFacet(
        [tags_job.TagsJobFacetFields(*pair) for pair in (("purpose", "billing"), ("legal_basis", "contract"))]
    )
    of_run = {
        "errorMessage": error_message_run.ErrorMessageRunFacet("PRIVATE", "python"),
        "parent": parent_run.ParentRunFacet(parent_run.Run(run_id), parent_run.Job("qf", "dag")),
    }
    sent = RunEvent(
        eventType=RunState.COMPLETE,
        eventTime="2026-03-01T00:00:00Z",
        run=Run(run_id[:-1] + "2", of_run),
        job=Job("qf", "job", {"sql": sql_job.SQLJobFacet("PRIVATE"), "tags": declared}),
        inputs=[InputDataset("postgres://u:PRIVATE@db:5432", "t")],
    )
    OpenLineageClient(config={"transport": transport}).emit(sent)
    text = (estate.folder / "sent.jsonl").read_text()
    assert json.loads(text)["job"]["facets"]["sql"]["query"] == "***"
    assert ("PRIVATE" in text, json.loads(text)["run"]["facets"]["parent"]["job"]["name"]) == (False, "dag")
    assert qedro.ropa("sent.jsonl").activities[0].purpose.value == "billing"

"""A project reads its events once, sees its documents as they are, and serves several threads."""

import copy
import gc
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import qedro_core as qedro
from qedro_core.documents import config
from qedro_core.documents.reviews import folder
from qedro_core.reports.views import VIEWS
from tests.support.lineage import event, lines

WINDOW = {"until": "2026-08-01", "as_of": "2026-08-01"}
REGISTER = "Name,Purpose,Recipients\nInvoicing,invoicing,{}\n"


@pytest.fixture
def project(estate):
    estate.write("events.ndjson", lines([event()]))
    estate.write("qedro.yaml", "controller: A GmbH\nregister: [a.csv, b.csv]\nreviews: returned\n")
    estate.write("a.csv", REGISTER.format("the bank"))
    estate.write("b.csv", "Name,Purpose\nPayroll,Paying salaries\n")
    (estate.folder / "returned").mkdir()
    return qedro.Project("events.ndjson")


def calls_of(monkeypatch, module, name):
    """Gives the list of the first argument of each call."""
    calls, function = [], getattr(module, name)

    def noted(first, *others):
        calls.append(first.name)
        return function(first, *others)

    monkeypatch.setattr(module, name, noted)
    return calls


def invoicing(project):
    return project.ropa("purposes").purposes[0]


def every_report(source, **options):
    return [
        *(source.ropa(view=view, **options) for view in VIEWS),
        source.suggest(**options),
        source.lookup(subject="customer", **options),
        source.lookup(entries="dunning", **options),
    ]


def test_it_gives_what_the_functions_give_and_reads_once(demo):
    counted = []
    project = qedro.Project("lineage-declared", reading=qedro.Reading(progress=counted.append), **WINDOW)
    of_functions = every_report(qedro, sources="lineage-declared", **WINDOW)
    assert [qedro.render(own, "json") for own in every_report(project)] == [
        qedro.render(own, "json") for own in of_functions
    ]
    assert project.quality() == qedro.quality("lineage-declared", until=WINDOW["until"])
    assert project.ask("questions")
    assert sum(counted) == 636


def test_a_lookup_reads_again_only_to_look_further_back(demo):
    counted = []
    project = qedro.Project(
        "lineage-declared", since="2026-07-13", reading=qedro.Reading(progress=counted.append), **WINDOW
    )
    before = project.ropa()
    assert project.lookup(subject="customer") == qedro.lookup(
        "lineage-declared", subject="customer", since="2026-07-13", **WINDOW
    )
    project.lookup(entries="dunning")
    assert project.ropa() == before
    assert sum(counted) == 2 * 636


def test_only_a_changed_document_is_parsed_again(project, estate, monkeypatch):
    parsed = calls_of(monkeypatch, config, "load_register")
    assert invoicing(project).recipients.values == ("the bank",)
    # With the same size and time, as on a share whose clock is coarse.
    before = os.stat("a.csv")
    estate.write("a.csv", REGISTER.format("the post"))
    os.utime("a.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert invoicing(project).recipients.values == ("the post",)
    assert parsed == ["a.csv", "b.csv", "a.csv"]


def test_it_sees_a_new_approval_and_one_that_was_taken_away(project, monkeypatch):
    parsed = calls_of(monkeypatch, folder, "_read_text")
    assert invoicing(project).approval.state == "none"
    path = project.approve(by="Officer", all_entries=True)
    assert [invoicing(project).approval.state for _ in range(2)] == ["approved"] * 2
    assert parsed == [path.name]
    path.unlink()
    assert invoicing(project).approval.state == "none"


def test_a_broken_document_is_an_error_until_it_is_mended(project, estate):
    whole = invoicing(project)
    estate.write("a.csv", "nothing here\n")
    with pytest.raises(qedro.UsageError, match=r"a\.csv: no row of headings"):
        project.ropa()
    assert project.lookup(subject="customer").unreadable
    estate.write("a.csv", REGISTER.format("the bank"))
    assert invoicing(project) == whole


def test_a_rule_that_is_taken_away_leaves_nothing_behind(project, estate):
    plain = project.ropa()
    text = (estate.folder / "qedro.yaml").read_text()
    estate.write("qedro.yaml", text + "jobs: {invoices: {reads: [crm/people]}}\n")
    assert "crm/people" in project.ropa().activities[0].reads
    estate.write("qedro.yaml", text)
    assert project.ropa() == plain


def test_the_translations_of_an_unchanged_document_stay(estate):
    estate.write("events.ndjson", lines([event()]))
    estate.write("own.yaml", "activities: {pay: {purpose: pay, title: {en: Payroll, de: Lohnabrechnung}}}")
    project = qedro.Project("events.ndjson", activities="own.yaml", lang="de")
    assert all(b"Lohnabrechnung" in qedro.render(project.ropa("purposes")) for _ in range(2))


def test_threads_get_what_one_thread_gets(demo):
    counted = []
    project = qedro.Project("lineage-declared", reading=qedro.Reading(progress=counted.append), **WINDOW)

    def drawn(language):
        return [
            qedro.render(own, "markdown", qedro.Style(language=language)) for own in every_report(project)
        ]

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(drawn, ["en", "de", "fr", "en"]))
    assert together == list(map(drawn, ["en", "de", "fr", "en"]))
    assert sum(counted) == 636


def test_a_copy_of_a_report_is_drawn_and_guarded_as_the_report_is(demo):
    for report in every_report(qedro, sources="lineage-declared", lang="de", **WINDOW):
        assert not hasattr(report, "__dict__")
        for other in (copy.copy(report), pickle.loads(pickle.dumps(report))):
            assert qedro.render(other) == qedro.render(report)
            with pytest.raises(qedro.UsageError, match="is an input"):
                qedro.write(other, "qedro.yaml", "json")


def test_the_garbage_collector_stays_on(demo):
    seen = set()
    qedro.ropa("lineage", reading=qedro.Reading(progress=lambda _: seen.add(gc.isenabled())))
    assert seen == {True}


def test_an_unknown_option_is_refused():
    with pytest.raises(TypeError, match="registers"):
        qedro.Project(registers="a.csv")


def test_it_refuses_another_working_directory_and_an_empty_controller(demo, monkeypatch):
    project = qedro.Project("lineage-declared")
    with pytest.raises(qedro.UsageError, match="no controller"):
        project.ropa(controller="")
    monkeypatch.chdir("lineage-declared")
    with pytest.raises(qedro.UsageError, match="working directory has changed"):
        project.ropa()

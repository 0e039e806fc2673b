"""What the officer sends on has her words, no noise, and nothing about pipelines that she does not have."""

import io
import re
from pathlib import Path

import openpyxl
import pytest

import qedro_core as qedro
from tests.support.command import shell
from tests.support.lineage import as_text, data, event
from tests.support.office import row
from tests.support.printing import overprinted
from tests.support.town import town, town_rows

VIEWS = ("purposes", "authority", "recipients", "dpia", "status", "retention")
TWO = (
    "language: de\ncontrollers:\n  a: {name: Alpha GmbH, contact: a@a.example, default: true}\n"
    "  b: {name: Beta SAS, contact: b@b.example, language: fr}\n"
)


def documents(**options):
    project = qedro.Project(**options)
    yield from map(project.ropa, VIEWS)
    yield from (project.lookup(recipients="Ortelix"), project.lookup(subject="Kunden"), project.inbox())
    yield qedro.diff(project.ropa("purposes"), project.ropa("purposes"))


def everything_in(report):
    book = openpyxl.load_workbook(io.BytesIO(qedro.render(report, "xlsx")))
    page = re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", " ", as_text(report, "html"))
    cells = (str(cell) for sheet in book for cells in sheet.values for cell in cells)
    # Programs read the CSV, so it has the same columns with pipelines and without.
    return " ".join((page, as_text(report), as_text(report, "markdown"), *cells))


def test_with_no_pipelines_no_document_speaks_of_them(office):
    office.keeps(
        row("A", Software="Lohnwerk"), row("B", recipients="", data="Gesundheitsdaten", subjects="Kinder")
    )
    about_pipelines = (
        r"declared|\bjobs?\b|lineage|\bmark\b|evidence|pipeline|†|data flows|\bevents?\b|system.s report"
    )
    for report in documents():
        assert re.findall(f".{{0,30}}(?:{about_pipelines}).{{0,30}}", everything_in(report).lower()) == []


def test_with_pipelines_only_what_they_reported_is_marked(office):
    office.keeps(row("A"), row("B")).has_jobs(event(pair=("A", "legitimate-interest")))
    text = as_text(office.view())
    assert ("(declared)" in text, text.count("stated by the controller"), text.count("DSGVO †")) == (
        False,
        1,
        1,
    )


def test_the_copy_has_approvals_only_where_there_are_some_and_names_what_is_lacking(office):
    office.keeps(row("A"), row("B", retention="", recipients=""))
    assert "pproved" not in as_text(qedro.ropa(view="authority"))
    office.approve("A")
    text = as_text(qedro.ropa(view="authority", as_of="2026-06-01"))
    assert text.count("pproved") == 1
    assert re.search(r"B +2 +Facility +Recipients \(d\)\n +Retention \(f\)\n", text)


def test_an_entry_that_was_only_decided_is_not_counted_as_a_row(office):
    office.keeps(row("A")).decide(add="B")
    assert qedro.ropa(view="authority").copy().scope.register_rows == 1


def test_one_run_writes_a_copy_for_each_entity_in_its_language(office):
    office.uses("vvt.csv", TWO).keeps(row("Fuhrpark"), row("Paie", Gesellschaft="Beta SAS"))
    assert shell("qedro ropa --view authority --each-controller --out copy.txt", ".").returncode == 0
    german, french = (Path(f"copy-{entity}.txt").read_text() for entity in "ab")
    assert [word in german for word in ("Verzeichnis", "Fuhrpark", "Paie", "Beta")] == [
        True,
        True,
        False,
        False,
    ]
    assert [word in french for word in ("Registre", "Paie", "Fuhrpark", "Alpha")] == [
        True,
        True,
        False,
        False,
    ]
    assert "--each-controller" in shell("qedro ropa --view authority --out all.txt", ".").stderr
    assert shell("qedro ropa --view authority --each-controller", ".").returncode == 2


def differences(office, *rows):
    qedro.write(office.view(), "before.json")
    return [
        (own.code, own.title, own.field)
        for own in qedro.diff("before.json", office.keeps(*rows).view()).findings
    ]


def distinct(title, **cells):
    return row(title, **{"purpose": f"Zweck {title}", **cells})


def test_a_year_of_tidying_is_a_few_differences_with_substance_first(office):
    office.keeps(*map(distinct, "ABCDEFGH"))
    assert differences(
        office,
        distinct("New"),
        *map(distinct, "HGF"),
        distinct("E", data="Kontaktdaten; Gesundheitsdaten"),
        distinct("D", **{"Beendet am": "01.02.2026"}),
        distinct("C renamed", purpose="Zweck C"),
        distinct("A", owner="HR"),
    ) == [
        ("changed", "E", "data_category"),
        ("removed", "B", None),
        ("removed", "D", "ended"),
        ("added", "New", None),
        ("changed", "A", "owner"),
        ("renamed", "C renamed", "title"),
        ("renumbered", None, "reference"),
    ]


def test_a_row_that_takes_the_place_of_another_is_not_called_renamed(office):
    office.keeps(distinct("A"), row("B"), row("C"))
    found = differences(office, distinct("Z"), row("B"), row("D", retention="9 Jahre"))
    assert sorted(code for code, *_ in found) == ["added", "added", "removed", "removed"]


def test_a_permanent_id_follows_a_row_whose_every_cell_changes(office):
    office.keeps(row("A"), row("B")).update()
    qedro.write(office.view(), "before.json")
    cells = office.cells()
    cells[1][1:4] = ["Z", "HR", "Anderes"]
    found = qedro.diff("before.json", office.saves(cells).view()).findings
    assert [own.message for own in found if own.code == "renamed"] == ["It was renamed, and was called 'A'."]


def test_rows_of_one_name_that_change_places_are_no_difference(office):
    first, second = row("A", owner="HR", number=1), row("A", owner="IT", retention="9 Jahre", number=2)
    assert differences(office.keeps(first, second), second, first) == []


def test_a_category_that_gains_its_period_is_a_difference(estate):
    config = "purposes: {{invoicing: {{data_category: [contact, financial], retention: {}}}}}"
    before, after = (
        estate.ropa(event(), view="purposes", config=config.format(own)) for own in ("{contact: 3y}", "3y")
    )
    assert [(own.field, own.is_of_substance) for own in qedro.diff(before, after).findings] == [
        ("retention", True)
    ]


def test_what_is_kept_once_differs_once(office):
    rows = [row(name, security="") for name in "ABCDE"]
    office.keeps(*rows).decide(recipient="Ortelix", values={"role": "processor"})
    qedro.write(office.view(), "before.json")
    office.decide(general_measures="Konzept v4")
    office.decide(recipient="Ortelix", values={"country": "USA"})
    office.approve()
    comparison = qedro.diff("before.json", office.view())
    assert [own.field for own in comparison.findings if own.is_of_substance] == [
        "recipient_country",
        "security_measures",
    ]
    text = as_text(comparison)
    assert (text.count("Officer approved it on"), "5 entries" in text, "_" in text) == (2, True, False)


def test_a_longer_title_with_a_wider_purpose_is_the_same_entry(office):
    office.keeps(distinct("Video"))
    assert differences(office, distinct("Video am Tor")) == [
        ("changed", "Video am Tor", "purpose"),
        ("renamed", "Video am Tor", "title"),
    ]


def test_punctuation_is_no_change_of_substance_and_the_start_of_a_period_is(office):
    qedro.write(
        office.keeps(row("A", recipients="Amt; Kasse", Fristbeginn="Jahresende")).view(), "before.json"
    )
    office.keeps(row("A", recipients="Kasse, Amt", purpose="Einsatzplanung.", Fristbeginn="Vertragsende"))
    found = qedro.diff("before.json", office.view()).findings
    assert {own.field: own.is_of_substance for own in found} == {
        "further": True,
        "purpose": False,
        "recipients": False,
    }


def test_a_comparison_calls_each_legal_entity_by_its_name(office):
    office.uses("vvt.csv", TWO).keeps(distinct("Fuhrpark"))
    qedro.write(office.view(), "before.json")
    office.uses("vvt.csv", TWO.replace("a@a", "neu@a")).keeps(distinct("Fuhrpark", Gesellschaft="b"))
    text = as_text(qedro.diff("before.json", office.view(), lang="en"))
    assert "Alpha GmbH  (changed)" in text
    assert "Fuhrpark (Beta SAS)  (changed)" in text
    assert "it said 'Alpha GmbH', and now says 'Beta SAS'" in text


def test_a_period_for_the_whole_entry_is_said_once_beside_those_that_jobs_report(office):
    held = (
        data("a", data_category="contact", retention="1y"),
        data("b", data_category="financial", retention="5y"),
    )
    office.keeps(row("A", retention="")).has_jobs(event(pair=("A", "legitimate-interest"), reads=held))
    qedro.write(office.view(), "before.json")
    office.keeps(row("A", retention=(text := "Finanzdaten: 60 Monate; Kontaktdaten: 12 Monate")))
    for report in (
        qedro.diff("before.json", office.view(), lang="de"),
        qedro.ropa(view="authority", lang="de"),
    ):
        assert (as_text(report).count(text), f": {text}" in as_text(report)) == (1, False)


def test_two_registers_are_compared_in_the_same_way(office):
    office.keeps(*map(distinct, "ABC"))
    Path("vvt.csv").rename("old.csv")
    office.keeps(distinct("C"), distinct("Z", purpose="Zweck A"), distinct("B"))
    assert [own.code for own in qedro.diff("old.csv", "vvt.csv").findings] == ["renamed", "renumbered"]


@pytest.mark.parametrize("view", VIEWS)
def test_no_text_overprints(tmp_path, view):
    rows = list(town_rows())[:25]
    rows[0][1:3] = ["W" * 70, "https://intranet.ostheide.example/" + "MMMM" * 12]
    rows[1][6] = rows[1][7] = (
        "Donaudampfschifffahrtselektrizitätenhauptbetriebswerkbauunterbeamtengesellschaft"
    )
    assert overprinted(qedro.render(qedro.ropa(view=view, **town(tmp_path, rows)), "pdf")) == []


def test_a_new_column_for_the_criteria_has_a_german_heading_and_is_read_back(office):
    office.keeps(row("A")).set("A", dpia_criteria="none")
    before = office.view()
    office.update()
    assert ("DSFA-Kriterien" in office.cells()[0], qedro.diff(before, office.view()).findings) == (True, ())

"""The copy of the officer's own file has what was decided, and all else as it was."""

import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

import qedro_core as qedro
from tests.support.command import shell
from tests.support.lineage import as_text
from tests.support.machine import outside
from tests.support.office import row, table
from tests.support.workbooks import saved_by_libreoffice


def decide_much(office):
    office.ask("facility").answer("A", "receives", 'Talvio "Nord"; Müller & Söhne').confirm("A").accepted()
    office.set("B", retention="10 Jahre", dpia="abgeschlossen am 31.01.2026")
    office.decide(entry="C", end="2026-03-31")
    office.decide(
        add="Gewinnspiel", values={"owner": "Marketing", "purpose": "Preise verlosen", "transfers": "none"}
    )
    office.approve("B", "Gewinnspiel", on="2026-05-26")


ROWS = [row("A", recipients=""), row("B"), row("C")]


def the_same_record(office, name):
    before, waiting = office.view(), office.inbox()
    done = office.update(name)
    assert qedro.diff(before, office.view()).findings == ()
    assert [own.id for own in office.inbox()] == [own.id for own in waiting]
    return done


def test_the_copy_gives_the_same_record_and_needs_no_further_change(office):
    decide_much(office.keeps(*ROWS))
    done = the_same_record(office, "vvt.csv")
    assert all(change.is_written for change in done.changes)
    assert [(own.cell, own.old, own.new) for own in done.changes if own.heading == "Löschfrist"] == [
        ("J3", "3 Jahre", "10 Jahre")
    ]
    assert {entry.id: entry.decided for entry in office.view().purposes} == {
        "A": {},
        "B": {},
        "Gewinnspiel": {},
    }
    assert qedro.update_register("vvt.csv", as_of="2026-06-01").changes == ()
    headings, *rows = office.cells()
    office.saves([headings, *([own[0], f"{own[1]} neu", *own[2:]] for own in reversed(rows))])
    assert (set(office.approvals().values()), len(office.approvals()), office.inbox()) == (
        {"approved"},
        3,
        [],
    )


def test_what_she_changes_back_or_deletes_in_the_copy_does_not_return(office):
    decide_much(office.keeps(*ROWS))
    office.update()
    headings, first, second, third, _ = office.cells()
    first[7], second[9] = "", "3 Jahre"
    office.saves([headings, first, second, third])
    first, second = office.view().purposes
    assert (first.recipients.values, second.retention[0].period) == ((), "3 years")
    assert sorted(own.kind for own in office.inbox()) == ["change", "change", "renamed"]


def test_a_decision_between_making_the_copy_and_putting_it_in_place_holds(office):
    office.keeps(row("A")).set("A", retention="5 Jahre")
    qedro.update_register("vvt.csv", out="new.csv")
    office.set("A", retention="7 Jahre")
    Path("new.csv").replace("vvt.csv")
    assert (office.entry("A").retention[0].period, office.inbox()) == ("7 years", [])


@pytest.mark.parametrize(
    ("encoding", "start", "separator", "end"),
    [
        ("cp1252", "", ";", "\r\n"),
        ("utf-8", "", ",", "\n"),
        ("utf-8", "\ufeffsep=;\r\n", ";", "\r\n"),
        ("utf-16-le", "\ufeff", "\t", "\r\n"),
        ("utf-16-be", "\ufeff", "\t", "\r"),
    ],
)
def test_a_csv_keeps_its_form(office, encoding, start, separator, end):
    rows = [separator.join(map(str, own)) for own in table([row("A", security='"Tür\nSchloss"'), row("B")])]
    text = start + end.join(["Unser Verzeichnis", "", *rows, "", "Stand: 01.03.2026"])
    Path("vvt.csv").write_bytes(text.encode(encoding))
    office.set("B", retention="Löschung nach 5 Jahren")
    office.decide(add="Neu", values={"purpose": "Prüfen, ob es läuft; bald"})
    the_same_record(office, "vvt.csv")
    lines = Path("vvt.csv").read_bytes().decode(encoding).replace("Tür\nSchloss", "TS").split(end)
    old = (
        text.replace("Tür\nSchloss", "TS")
        .replace("3 Jahre", "{}")
        .format("3 Jahre", "Löschung nach 5 Jahren")
        .split(end)
    )
    assert lines.pop(-3).startswith(f"{separator}Neu{separator}")
    assert all(new.startswith(own) for own, new in zip(old, lines, strict=True))


@pytest.mark.parametrize(("text", "words"), [("=1+1", "formula"), ("Łódź Logistik", "encoding")])
def test_what_a_csv_cannot_hold_is_listed_and_stays_decided(office, text, words):
    office.keeps(row("A"))
    Path("vvt.csv").write_bytes(Path("vvt.csv").read_text("utf-8-sig").encode("cp1252"))
    office.set("A", recipients=text)
    (left,) = (own for own in the_same_record(office, "vvt.csv").changes if not own.is_written)
    assert (left.cell, left.new, words in left.why_not) == ("H2", text, True)


def test_a_value_with_several_columns_is_left_to_her_but_a_transfers_parts_are_not(office):
    office.keeps(row("A", transfers="USA", Garantien="SCC", **{"Externe Empfänger": "Die Bank"}))
    office.set("A", recipients="Talvio", transfers="keine")
    changes = {own.heading: (own.new, own.is_written) for own in the_same_record(office, "vvt.csv").changes}
    assert changes["Empfänger; Externe Empfänger"] == ("Talvio", False)
    assert (changes["Drittlandübermittlung"], changes["Garantien"]) == (("keine", True), ("", True))


def workbook(rows=ROWS):
    book = openpyxl.Workbook()
    book.active.title = "V & V"
    for cells in table(rows):
        book.active.append([cell or None for cell in cells])
    return book, book.active


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.slow
def test_all_else_in_a_workbook_survives(office):
    book, sheet = workbook()
    sheet["J3"].fill = sheet["B4"].fill = PatternFill("solid", fgColor="FFEEAA")
    sheet["J3"].comment = Comment("Mit der Kasse klären", "DSB")
    sheet["A3"], sheet["A4"] = "=A2+1", "=A3+1"
    sheet.auto_filter.ref = "A1:K4"
    sheet.add_data_validation(choices := DataValidation(type="list", formula1='"keine,USA"'))
    choices.add("I2:I4")
    other = book.create_sheet("Zahlen")
    other["A1"] = "=COUNTA('V & V'!B2:B99)"
    (chart := BarChart()).add_data(Reference(other, 1, 1))
    other.add_chart(chart)
    (office.folder / "first").mkdir()
    book.save("first/vvt.xlsx")
    saved_by_libreoffice(["first/vvt.xlsx"], "xlsx", office.folder)
    decide_much(office.uses("vvt.xlsx"))
    office.set("B", reference="7", security_measures="=SUMME(A1)")
    before = parts("vvt.xlsx")
    done = the_same_record(office, "vvt.xlsx")

    assert [(own.cell, own.why_not) for own in done.changes if not own.is_written] == [
        ("A3", "The cell holds a formula.")
    ]
    after = parts("vvt.xlsx")
    assert list(after) == list(before)
    assert {name for name in after if after[name] != before[name]} == {
        "xl/worksheets/sheet1.xml",
        "xl/workbook.xml",
    }
    assert openpyxl.load_workbook("vvt.xlsx", data_only=True).active["A4"].value == 3
    saved_by_libreoffice(["vvt.xlsx"], "xlsx", office.folder / "first")
    for path in ("vvt.xlsx", "first/vvt.xlsx"):
        sheet = openpyxl.load_workbook(path).active
        assert (sheet["J3"].value, sheet["J3"].comment.text) == ("10 Jahre", "Mit der Kasse klären")
        assert {sheet[cell].fill.fgColor.rgb[2:] for cell in ("J3", "B5")} == {"FFEEAA"}
        assert (sheet["A4"].value, sheet["K3"].data_type, sheet["B5"].value) == ("=A3+1", "s", "Gewinnspiel")
        assert (sheet.auto_filter.ref, str(sheet.data_validations.dataValidation[0].sqref)) == (
            "A1:Q5",
            "I2:I5",
        )


def test_a_range_that_is_formatted_as_a_table_takes_in_the_new_columns_and_rows(office):
    book, sheet = workbook()
    sheet.add_table(Table(displayName="VVT", ref="A1:K4"))
    book.save("vvt.xlsx")
    decide_much(office.uses("vvt.xlsx"))
    the_same_record(office, "vvt.xlsx")
    sheet = openpyxl.load_workbook("vvt.xlsx").active
    grown = sheet.tables["VVT"]
    assert (grown.ref, grown.autoFilter.ref, grown.column_names) == (
        "A1:Q5",
        "A1:Q5",
        [cell.value for cell in sheet[1]],
    )


def test_a_merged_cell_and_a_footer_are_not_written_over(office):
    book, sheet = workbook()
    sheet.merge_cells("J2:J3")
    sheet["A5"] = "Stand: 01.03.2026"
    book.save("vvt.xlsx")
    office.uses("vvt.xlsx").set("A", retention="1 Jahr")
    office.set("B", retention="2 Jahre")
    office.decide(add="Neu")
    left = [own for own in the_same_record(office, "vvt.xlsx").changes if not own.is_written]
    assert [own.new for own in left] == ["1 Jahr", "2 Jahre", "Neu"]


@pytest.mark.slow
def test_another_format_gets_the_list_by_cell(office):
    workbook()[0].save("vvt.xlsx")
    saved_by_libreoffice(["vvt.xlsx"], "ods", office.folder)
    office.uses("vvt.ods").set("B", retention="10 Jahre")
    done = qedro.update_register("vvt.ods", out="new.ods")
    assert ([(own.cell, own.new) for own in done.changes], done.copy) == ([("J3", "10 Jahre")], None)
    assert ("No copy was written" in as_text(done), Path("new.ods").exists()) == (True, False)


def test_no_file_is_overwritten(office):
    office.keeps(row("A"))
    before = Path("vvt.csv").read_bytes()
    for out, words in (
        ("vvt.csv", "never overwritten"),
        ("new.xlsx", "must end in"),
        ("reviews/a.csv", "outside"),
    ):
        done = shell(f"qedro register vvt.csv --update --out {out}", ".")
        assert (done.returncode, words in done.stderr) == (2, True)
    done = shell("qedro register vvt.csv --update --out new.csv", ".")
    assert ("2 cells were changed in new.csv" in done.stdout, Path("vvt.csv").read_bytes()) == (True, before)


def test_a_real_register_goes_round(office):
    Path("vvt.csv").write_bytes((outside("registers") / "de-koos-kommune-half.csv").read_bytes())
    office.decide(*(own for own in office.inbox("text") if own.field == "transfers"), text="keine")
    office.approve(on="2026-05-26")
    the_same_record(office, "vvt.csv")
    assert list(office.approvals().values()) == ["approved"] * 107


@pytest.mark.parametrize(
    ("formula", "by_hand"),
    [
        *((own, ["H2"]) for own in ("H2", "'Her list'!A1", "Usual", 'VLOOKUP("A",B2:H2,7,0)')),
        ('INDIRECT("H"&2)', ["H2", "J2"]),
        *((own, []) for own in ("H4", "'Her list'!A2", '"H2"', "ROW(H2)", "VLOOKUP(1,Firms[],1,0)")),
    ],
)
def test_a_cell_that_another_activity_refers_to_is_left_to_her(office, formula, by_hand):
    book, sheet = workbook([row("A"), row("B"), row("C")])
    sheet["H3"] = f"={formula}"
    other = book.create_sheet("Her list")
    other["A1"], other["A2"], other["A3"] = (
        f"='{sheet.title}'!H2",
        "Die Post",
        f"=COUNTA('{sheet.title}'!H:J)",
    )
    other["C1"], other["C2"] = "Firm", "Die Post"
    other.add_table(Table(displayName="Firms", ref="C1:C2"))
    book.defined_names["Usual"] = DefinedName("Usual", attr_text=f"'{sheet.title}'!$H$2")
    book.save("vvt.xlsx")
    office.uses("vvt.xlsx").set("A", recipients="Talvio", retention="1 Jahr")
    left = [own for own in the_same_record(office, "vvt.xlsx").changes if not own.is_written]
    assert [own.cell for own in left if "another activity" in own.why_not] == by_hand


def test_a_text_that_was_not_understood_is_not_written_over_but_an_error_is(office):
    book, _ = workbook([row("A", retention="#N/A", **{"DPIA criteria": "large scale monitoring"})])
    book.save("vvt.xlsx")
    office.uses("vvt.xlsx").set("A", retention="1 Jahr", dpia_criteria="combining: no")
    changes = the_same_record(office, "vvt.xlsx").changes
    assert {own.old: own.is_written for own in changes if own.old} == {
        "#N/A": True,
        "large scale monitoring": False,
    }


def test_no_new_value_is_struck_out_or_hidden(office):
    book, sheet = workbook([row("A"), row("B"), row("C")])
    for cell in (*sheet[4], sheet["K3"]):
        cell.font = Font(strike=True)
    sheet.column_dimensions.group("L", "XFD", hidden=True)
    book.save("vvt.xlsx")
    office.uses("vvt.xlsx").set("B", security_measures="Schloss")
    office.decide(add="Neu")
    assert all(own.is_written for own in the_same_record(office, "vvt.xlsx").changes)
    sheet = openpyxl.load_workbook("vvt.xlsx").active
    assert [bool(sheet[cell].font.strike) for cell in ("K3", "L3", "B5", "B4")] == [False, False, False, True]
    assert [sheet.column_dimensions[letter].hidden for letter in "LN"] == [False, True]


def test_the_ids_are_never_left_outside_what_she_sorts(office):
    book, sheet = workbook()
    sheet["M3"], sheet.auto_filter.ref = "Notiz", "A1:K4"
    book.save("vvt.xlsx")
    the_same_record(office.uses("vvt.xlsx"), "vvt.xlsx")
    assert openpyxl.load_workbook("vvt.xlsx").active.auto_filter.ref == "A1:N4"
    sheet.add_table(Table(displayName="VVT", ref="A1:K4"))
    book.save("vvt.xlsx")
    assert (
        "to the right of the formatted table" in qedro.update_register("vvt.xlsx", out="new.xlsx").why_no_copy
    )


def test_a_value_that_each_category_repeats_is_written_into_each_row(office):
    office.keeps(row("A", number=1), row("A", number=1, data="Bankdaten")).set("A", owner="Kasse")
    the_same_record(office, "vvt.csv")
    assert [own[2] for own in office.cells()[1:]] == ["Kasse", "Kasse"]


def test_a_withdrawn_approval_leaves_her_sheet(office):
    office.keeps(row("A")).approve()
    office.update()
    office.decide(withdraw=office.entry("A").history[0].id)
    assert [(own.old, own.new) for own in office.update().changes] == [("Officer", ""), ("01.04.2026", "")]

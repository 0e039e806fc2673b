"""Rows are sorted, renumbered and renamed. Nothing lands on another row, and nothing is lost unasked."""

import random
from functools import cache
from pathlib import Path

import pytest

import qedro_core as qedro
from qedro_core.documents.config import load_settings
from qedro_core.documents.registers import spreadsheets
from qedro_core.documents.reviews.entry_names import EntryName
from qedro_core.record.directory import EntryKey
from qedro_core.record.reviews.names import EntryNames, StoredNames
from tests.support.office import row
from tests.support.reviews import INVOICING

TITLES = ["Fuhrpark", "Post", "Rechnungen", "Rechnungen", "Rechnungen", "Archiv", "Kantine"]
OWNERS = ["Facility", "Kasse", "Personal"]


def marks(office):
    """By the purpose of each row, which no test changes: what was decided, answered and approved there."""
    view, waiting = office.view(), office.inbox("correction")
    return {
        entry.purpose: (
            entry.security_measures.values,
            [own.proposed for own in waiting if own.entry == entry.id],
            entry.approval.by,
        )
        for entry in view.purposes
    }


def rearranged(cells, chance, *, renames):
    headings, *rows = cells
    chance.shuffle(rows)
    if chance.random() < 0.3:
        rows.pop()
    old_owner = chance.choice(OWNERS)
    for number, own in enumerate(rows, 1):
        own[0] = own[0].rstrip("0123456789") + str(number)
        own[2] = f"Neu {own[2]}" if own[2] == old_owner else own[2]
        if renames and chance.random() < 0.4:
            own[1] = chance.choice([f"{own[1]} neu", *TITLES])
    return [headings, *rows]


@pytest.mark.parametrize("seed", [*range(24), 82])
def test_nothing_lands_on_another_row_and_nothing_is_lost(office, seed, monkeypatch):
    # Each of the many calls below would open every returned workbook again.
    monkeypatch.setattr(spreadsheets, "sheets_in", cache(spreadsheets.sheets_in))
    chance = random.Random(seed)
    has_ids, renames, prefix = seed % 2, seed % 4 > 0, chance.choice(["", "V-"])
    office.uses(chance.choice(["vvt.csv", '{path: vvt.csv, columns: {"Nr.": id}}']))
    office.keeps(
        *(
            row(title, owner=chance.choice(OWNERS), purpose=f"Zweck {number}", number=f"{prefix}{number}")
            for number, title in enumerate(TITLES, 1)
        )
    )
    entries = office.view().purposes
    for owner in {entry.owner for entry in entries}:
        book = office.ask(owner.lower())
        for cells in book.rows("Check and correct"):
            if cells["Item"].value == "Purpose":
                purpose = cells["What the record says"].value
            elif cells["Item"].value == "Recipients":
                cells["Your correction"].value = f"Firma für {purpose}"
        book.save()
    for entry in entries:
        office.set(f"id:{entry.id}", security_measures=f"Schutz für {entry.purpose}")
        qedro.approve(by=f"Prüfer für {entry.purpose}", entries=f"id:{entry.id}", as_of="2026-05-26")
    expected = marks(office)
    if has_ids:
        office.update()
    office.saves(rearranged(office.cells(), chance, renames=renames))

    found = marks(office)
    lost = {purpose for purpose in expected if found.get(purpose) != expected[purpose]}
    assert all(found[purpose] == (("Verschlüsselung",), [], None) for purpose in lost & {*found})
    assert not (lost & {*found} and (has_ids or not renames))
    questions = office.inbox("renamed")
    assert len(questions) == len(lost)
    # She answers each question, by the approval that it names.
    for _ in lost:
        question = office.inbox("renamed")[0]
        (approval,) = (office.reviews / place for place in question.places if "-approval-" in place)
        rows = [
            own.id for own in office.view().purposes if f"Prüfer für {own.purpose}" in approval.read_text()
        ]
        office.decide(question, **({"accept": True, "entry": f"id:{rows[0]}"} if rows else {"reject": True}))
    assert (marks(office), office.inbox("renamed")) == ({key: expected[key] for key in found}, [])
    office.update()
    office.saves(rearranged(office.cells(), chance, renames=True))
    assert marks(office).items() <= expected.items()


def test_her_own_ids_survive_a_rename_but_a_number_does_not(office):
    def named(suffix):
        return [
            row(f"{name}{suffix}", ID=own, purpose=name)
            for name, own in (("A", "fleet"), ("B", "VT-7"), ("C", "8"))
        ]

    office.keeps(*named("")).approve()
    assert office.keeps(*named(" neu")).approvals() == {"fleet": "approved", "VT-7": "approved", "8": "none"}
    assert [own.proposed for own in office.inbox()] == [("C neu",)]


def test_a_new_row_under_an_old_name_gets_nothing_of_the_renamed_one(office):
    office.keeps(row("Post")).approve()
    office.keeps(row("Poststelle")).decide(*office.inbox("renamed"), accept=True)
    office.keeps(row("Poststelle"), row("Post", purpose="Briefe"))
    for _ in range(2):
        assert office.approvals() == {"Post": "none", "Poststelle": "approved"}
        office.update()


def test_rows_that_nothing_tells_apart_need_permanent_ids(office):
    office.keeps(row("A"), row("A"), row("B"))
    with pytest.raises(qedro.UsageError, match="permanent ids"):
        office.approve("id:A")
    office.update()
    office.approve("id:A")
    headings, first, second, third = office.cells()
    assert office.saves([headings, second, first, third]).approvals() == {
        "A": "none",
        "A (row 3)": "approved",
        "B": "none",
    }


def test_a_row_that_was_copied_with_its_id_gets_nothing_of_its_original(office):
    office.keeps(row("A")).set("A", retention="9 Jahre")
    office.approve(on="2026-05-26")
    office.update()
    headings, first = office.cells()
    office.saves([headings, first, ["2", "Kopie", *first[2:]]])
    for _ in range(2):
        assert office.approvals() == {"A": "approved", "Kopie": "none"}
        office.update()


def test_sorting_without_the_column_of_ids_moves_nothing(office):
    office.keeps(row("A", purpose="Eins"), row("B", purpose="Zwei")).set("A", recipients="Talvio")
    office.approve("A", on="2026-05-26")
    office.update()
    headings, first, second = office.cells()
    office.saves([headings, second[:11] + first[11:], first[:11] + second[11:]])
    assert office.entry("B").approval.state == "none"
    assert office.inbox("renamed")


def test_a_renamed_row_keeps_its_jobs_and_what_the_config_adds(office):
    office.uses("vvt.csv", "purposes: {invoicing: {legitimate_interest: Getting paid}}\n")
    office.keeps(row("Invoicing", basis="Vertrag")).has_jobs(INVOICING).approve()
    office.update()
    headings, first = office.cells()
    office.saves([headings, ["1", "Fakturierung", *first[2:]]])
    (entry,) = office.view().purposes
    assert (entry.title, len(entry.jobs), entry.approval.state) == ("Fakturierung", 1, "approved")


@pytest.mark.parametrize("ids", [("tbd", "VT-2"), ("new", "VT-2"), ("A", "B"), ("IV", "V"), ("VT-1", "VT-2")])
def test_an_id_that_is_handed_on_takes_nothing_along(office, ids):
    office.keeps(row("Fuhrpark", ID=ids[0]), row("Post", ID=ids[1])).approve("Fuhrpark")
    office.keeps(row("Fuhrpark", ID="VT-9"), row("Post", ID=ids[0], purpose="Briefe"))
    assert office.approvals() == {"VT-9": "approved", ids[0]: "none"}
    if ids[0] != "new":
        assert (office.keeps(row("Post", ID=ids[0])).approvals(), len(office.inbox("renamed"))) == (
            {ids[0]: "none"},
            1,
        )


def test_an_owner_who_takes_over_a_row_of_the_same_name_brings_nothing_along(office):
    office.keeps(row("A"), row("A", owner="Kasse", purpose="Zahlen")).approve("id:A")
    assert (office.keeps(row("A", purpose="Zahlen")).approvals(), len(office.inbox("renamed"))) == (
        {"A": "none"},
        1,
    )


def test_a_copied_row_does_not_have_the_approval_in_its_originals_columns(office):
    office.keeps(row("A", **{"Freigegeben von": "GF", "Freigegeben am": "01.03.2026"})).update()
    headings, first = office.cells()
    office.saves([headings, first, ["2", "Kopie", *first[2:]]])
    for _ in range(2):
        assert office.approvals() == {"A": "approved", "Kopie": "none"}
        office.update()


def test_an_old_answer_about_a_purpose_does_not_go_to_a_row_with_its_title(office):
    office.uses("vvt.csv", "purposes: {b2b: {title: Billing}}").keeps(row("Billing"))
    settings = load_settings(Path("qedro.yaml"), None, None, [], [])
    (written,) = settings.registers[0].rows
    names = EntryNames({EntryKey(name=written.id, controller=None): written}, StoredNames(), settings)
    found = [names.find(EntryName(old_id=old_id, title="Billing")) for old_id in ("b2b", "recruiting", "7")]
    assert found == [None, None, *names.rows]


PAYROLL = row("Lohn", owner="Personal", purpose="Gehalt zahlen", recipients="")
VIDEO = row("Video", purpose="Gelände schützen", recipients="", retention="72 Stunden")


def with_talvio(office):
    return [own.title for own in office.view().purposes if "Talvio" in own.recipients.values]


def with_ids(office, *rows):
    """The first row then gets a recipient by a decision. Gives the headings and the rows."""
    office.keeps(*rows).update()
    office.set(office.view().purposes[0].id, recipients="Talvio")
    return office.cells()


@pytest.mark.parametrize("purpose", ["Gehalt zahlen", "Gehalt und Abgaben zahlen"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_rows_that_were_sorted_without_their_ids_and_then_changed(office, purpose, is_deleted):
    headings, first, second = with_ids(office, PAYROLL, VIDEO)
    first[-1], second[-1], first[2:4] = second[-1], first[-1], ["HR", purpose]
    office.saves([headings, second, *[first] * (not is_deleted)])
    assert (with_talvio(office), len(office.inbox("renamed"))) == ([], 1)
    if not is_deleted:
        office.decide(*office.inbox("renamed"), accept=True, entry="Lohn")
        office.update()
        assert (with_talvio(office), office.inbox("renamed")) == (["Lohn"], [])


def test_ids_that_changed_places_between_two_legal_entities(office):
    office.uses("vvt.csv", "controllers: {a: {name: A GmbH}, b: {name: B SAS}}")
    headings, first, second = with_ids(office, *(PAYROLL | {"Gesellschaft": own} for own in "ab"))
    first[-1], second[-1] = second[-1], first[-1]
    office.saves([headings, first, second])
    assert (with_talvio(office), len(office.inbox("renamed"))) == ([], 1)


def test_a_row_that_is_overwritten_with_another_activity_gets_nothing(office):
    headings, first, second = with_ids(office, PAYROLL, VIDEO)
    first[1], first[3] = "Hinweise", "Meldungen bearbeiten"
    office.saves([headings, first, second]).update()
    assert (with_talvio(office), len(office.inbox("renamed"))) == ([], 1)


def test_a_row_may_change_in_every_part_one_step_at_a_time(office):
    headings, first, second = with_ids(office, PAYROLL, VIDEO)
    first[1] = "Entgelt"
    office.saves([headings, first, second]).approve()
    first[3] = "Entgelt abrechnen"
    office.saves([headings, first, second])
    assert (with_talvio(office), office.inbox("renamed")) == (["Entgelt"], [])
    office.set("Entgelt", title="Bezüge", purpose="Bezüge zahlen")
    office.update()
    assert (with_talvio(office), office.inbox("renamed")) == (["Bezüge"], [])


def test_a_new_row_with_the_title_of_a_deleted_one_gets_nothing(office):
    headings, first, second = with_ids(office, PAYROLL, VIDEO)
    first[3], first[-1] = "Prämien zahlen", ""
    office.saves([headings, second, first])
    assert (with_talvio(office), len(office.inbox("renamed"))) == ([], 1)


def test_a_title_that_is_handed_on_takes_nothing_along(office):
    office.keeps(PAYROLL).set("Lohn", recipients="Talvio")
    office.keeps(PAYROLL | {"title": "Lohn 2025", "retention": "6 Jahre"}, VIDEO | {"title": "Lohn"})
    assert (with_talvio(office), [own.proposed for own in office.inbox("renamed")]) == ([], [("Lohn 2025",)])


def test_a_row_that_is_copied_for_another_legal_entity_is_not_approved(office):
    office.uses("vvt.csv", "controllers: {a: {name: A GmbH}, b: {name: B SAS}}")
    office.keeps(
        PAYROLL | {"Gesellschaft": "a", "Freigegeben von": "Dorn", "Freigegeben am": "1.3.2026"}
    ).update()
    headings, first = office.cells()
    office.saves([headings, ["b" if own == "a" else own for own in first], first])
    assert office.approvals() == {"a/Lohn": "approved", "b/Lohn": "none"}


def test_a_number_is_not_taken_for_one_with_other_dots(office):
    office.keeps(PAYROLL | {"number": "1.11"}, VIDEO | {"number": "12"})
    for number in ("1.2", "11.1"):
        with pytest.raises(qedro.UsageError, match="has no entry"):
            office.set(number, recipients="Talvio")
    office.set("1-11", recipients="Talvio")
    assert with_talvio(office) == ["Lohn"]


def test_a_question_that_an_owner_gave_another_activitys_name_is_no_answer(office):
    book = office.keeps(row("Lohn", retention="")).ask("facility")
    (cells,) = book.rows("Questions")
    next(iter(cells.values())).value, cells["Your answer"].value = "Bewerbungen", "6 Monate"
    book.save()
    assert office.inbox("answer") == []
    assert "6 Monate" in " ".join(str(own) for own in office.inbox())


@pytest.mark.parametrize("columns", [(1, 3), (3, 1)])
def test_an_update_notes_each_step_of_a_rename(office, columns):
    with_ids(office, PAYROLL, VIDEO)
    for column in columns:
        cells = office.cells()
        cells[1][column] = "Entgelt"
        office.saves(cells)
        assert (len(with_talvio(office)), office.inbox("renamed")) == (1, [])
        office.update()


def test_a_title_that_two_rows_have_names_neither(office):
    office.keeps(row("Post", owner="Kasse", Status="beendet"), row("Post", purpose="Versand"))
    with pytest.raises(qedro.UsageError, match=r"'id:Post' \(.*Kasse, ended\).*'id:Post \(row 3\)'"):
        office.set("Post", retention="9 Jahre")
    office.set("id:Post (row 3)", retention="9 Jahre")
    assert [own.period for own in office.entry("Post (row 3)").retention] == ["9 years"]
    office.set("id:Post", owner="Archiv")
    assert [own.owner for own in office.view().ended] == ["Archiv"]


def test_a_decision_does_not_follow_its_owner_to_a_namesake(office):
    def rows(first, second, **more):
        return row("Post", owner=first, purpose="Eingang", **more), row(
            "Post", owner=second, purpose="Versand"
        )

    office.keeps(*rows("Kasse", "Lager")).set("id:Post", security_measures="Tresor")
    office.keeps(*rows("Lager", "Kasse", retention="1 Jahr"))
    assert "Tresor" not in office.entry("Post (row 3)").security_measures.values
    assert len(office.inbox("renamed")) == 1


@pytest.mark.parametrize(
    ("changes", "is_asked"),
    [
        ({"owner": "Lager"}, False),
        ({"purpose": "Versand"}, False),
        ({"owner": "Lager", "purpose": "Versand"}, True),
        ({"owner": "Lager", "purpose": ""}, True),
        ({"owner": "Lager", "number": 9, "subjects": "Gäste"}, True),
    ],
)
def test_a_title_alone_does_not_carry_a_decision_to_another_departments_work(office, changes, is_asked):
    office.keeps(row("Post")).set("Post", security_measures="Tresor")
    measures = office.keeps(row("Post", **changes)).entry("Post").security_measures.values
    assert ("Tresor" not in measures, len(office.inbox("renamed"))) == (is_asked, is_asked)


def test_an_ampersand_is_a_part_of_a_name(office):
    office.keeps(
        *(
            row(title, recipients=name, transfers="")
            for title, name in zip("ABC", ("C&A", "CA", "C & A"), strict=True)
        )
    )
    office.decide(recipient="C&A", values={"country": "USA", "safeguard": "SCC"})
    assert ["USA" in str(office.entry(own).transfers) for own in "ABC"] == [True, False, True]


def test_a_successor_that_takes_the_title_gets_nothing_unasked(office):
    office.keeps(row("Post")).set("Post", security_measures="Tresor")
    office.keeps(row("Post (alt)", retention="1 Jahr"), row("Post"))
    assert "Tresor" not in office.entry("Post").security_measures.values
    assert len(office.inbox("renamed")) == 1


@pytest.mark.parametrize(("purpose", "later"), [("Eingang", "Eingang und Scan"), ("Versand", "Versand")])
def test_an_owner_does_not_outweigh_the_number(office, purpose, later):
    first, second = (
        row("Post", owner="Kasse", purpose=purpose),
        row("Post", owner="Lager", purpose="Versand", data="Fotos"),
    )
    office.keeps(first, second).set("id:Post", security_measures="Tresor")
    office.keeps(
        first | {"owner": "Lager", "purpose": later, "subjects": "Gäste"}, second | {"owner": "Kasse"}
    )
    assert "Tresor" not in office.entry("Post (row 3)").security_measures.values
    assert len(office.inbox("renamed")) == 1

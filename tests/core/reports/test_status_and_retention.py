"""The status and the deletion concept, against answers that are worked out here from the rows."""

import io
from collections import Counter, defaultdict
from datetime import date

import pypdf
import pytest

import qedro_core as qedro
from tests.support.lineage import as_text, data, event
from tests.support.office import row
from tests.support.town import HEADINGS, town, town_rows

TWO = (
    "controllers:\n  a: {name: Alpha GmbH, contact: a@a.example, default: true}\n"
    "  b: {name: Beta SAS, contact: b@b.example}\n"
)


def numbers(counts):
    return counts.entries, counts.stated, counts.checked, counts.open_items, counts.overdue


def test_the_status_counts_by_department(office):
    office.keeps(
        row("old", owner="HR"),
        row("soon", owner="HR"),
        row("last day", owner="HR", retention=""),
        row("too far", owner="IT"),
        row("never", owner="IT", retention="", recipients=""),
        row("gone", owner="IT", **{"Beendet am": "01.01.2025"}),
    )
    for title, day in {
        "old": "2025-05-31",
        "soon": "2025-06-01",
        "last day": "2025-08-30",
        "too far": "2025-08-31",
    }.items():
        office.approve(title, on=day)
    qedro.ask(out="questions", due="2026-06-20", as_of="2026-05-20")
    status = qedro.ropa(view="status", as_of="2026-06-01")
    assert {own.owner: numbers(own.counts) for own in status.departments} == {
        "HR": (3, 2, 2, 1, 1),
        "IT": (2, 1, 1, 2, 0),
    }
    assert numbers(status.total) == (5, 3, 3, 3, 1)
    assert [(own.kind, own.on, own.owner, *own.entries) for own in status.due] == [
        ("review", date(2026, 5, 31), "HR", "old"),
        ("review", date(2026, 6, 1), "HR", "soon"),
        ("answers", date(2026, 6, 20), "HR"),
        ("answers", date(2026, 6, 20), "IT"),
        ("review", date(2026, 8, 30), "HR", "last day"),
    ]
    assert [(*own.codes, own.count) for own in status.weightiest] == [
        ("no-recipients", 1),
        ("no-retention", 2),
        ("approval-overdue", 1),
        ("not-approved", 1),
    ]
    assert [own.bar for own in status.document().blocks[0].rows[:2]] == [[1, 1, 1], [1, 0, 1]]


def test_the_status_of_a_large_register_has_every_row_and_two_pages(tmp_path):
    options, rows = town(tmp_path), list(town_rows())
    for month in range(1, 10):
        qedro.approve(
            by="Officer", entries=[own[1] for own in rows[month::20]], as_of=f"2025-{month:02}-15", **options
        )
    qedro.seal(out=tmp_path / "seal.zip", **options)
    for own in rows[::10]:
        own[7] = "; ".join(
            f"Zweckverband für Abfallwirtschaftsangelegenheiten {number}" for number in range(9)
        )
    status = qedro.ropa(
        view="status", previous=tmp_path / "seal.zip", as_of="2026-06-01", **town(tmp_path, rows)
    )
    assert {own.owner: own.counts.entries for own in status.departments} == Counter(own[2] for own in rows)
    assert (status.total.overdue, status.total.checked, len(status.changes.of_substance)) == (50, 40, 20)
    for lang in ("de", "en", "fr"):
        assert (
            len(pypdf.PdfReader(io.BytesIO(qedro.render(status, "pdf", qedro.Style(language=lang)))).pages)
            == 2
        )
    assert as_text(status, "csv").count("Fachdienst") == 26


def test_one_entitys_status_is_compared_with_its_part_of_the_seal(office):
    office.uses("vvt.csv", TWO).keeps(row("A"), row("B", Gesellschaft="b"))
    qedro.seal(out="seal.zip")
    office.keeps(row("A", retention="5 Jahre"), row("B", Gesellschaft="b", recipients="Talvio", owner="HR"))
    changes = qedro.ropa(view="status", controller="b", previous="seal.zip").changes
    assert ([(own.title, own.field) for own in changes.of_substance], changes.others) == (
        [("B", "recipients")],
        1,
    )
    with pytest.raises(qedro.UsageError, match="never overwritten"):
        qedro.write(qedro.ropa(view="status", previous="seal.zip"), "seal.zip", "pdf")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qedro.ropa(view="purposes", previous="x.zip"), "only has an effect with --view status"),
        (lambda: qedro.ropa(view="status", previous="vvt.csv"), "is a register"),
        (lambda: qedro.seal(out="x.zip", view="retention"), "use --view purposes"),
    ],
)
def test_what_the_new_views_refuse(office, call, message):
    office.keeps(row("A"))
    with pytest.raises(qedro.UsageError, match=message):
        call()


def test_the_deletion_concept_has_each_kind_with_the_words_of_its_rows(tmp_path):
    expected = defaultdict(set)
    for cells in town_rows():
        own = dict(zip(HEADINGS, cells, strict=True))
        for kind in own["Datenkategorien"].split("; "):
            expected[kind].add(
                (own["Verarbeitungstätigkeit"], own["Fachbereich"], own["Löschfrist"], own["Software"])
            )
    assert {
        kind.category: {
            (own.title, own.owner, "".join(one.text for one in own.periods), "".join(own.systems))
            for own in kind.entries
        }
        for kind in qedro.ropa(view="retention", **town(tmp_path)).kinds
    } == expected


@pytest.mark.parametrize(
    ("text", "start", "ground", "is_understood"),
    [
        ("10 Jahre nach Vertragsende (§ 147 AO)", "nach Vertragsende", "§ 147 AO", True),
        ("10 Jahre nach § 41 KomHKVO", None, "nach § 41 KomHKVO", True),
        ("10 Jahre ab letztem Kontakt gemäß Aktenplan", "ab letztem Kontakt", "gemäß Aktenplan", True),
        ("6 years after the employment ends", "after the employment ends", None, True),
        ("10 ans (art. L123-22 C. com.)", None, "art. L123-22 C. com.", True),
        ("5 ans à compter du versement de la paie", "à compter du versement de la paie", None, True),
        ("3 Jahre", None, None, True),
        ("10 Jahre nach kommunaler Aktenordnung", None, None, False),
        ("10 Jahre (5 Jahre bei Schülern)", None, None, False),
        ("2 Jahre nach Abschluss, bei Klagen 30 Jahre", None, None, False),
        ("10 Jahre (nicht nach § 147 AO)", None, None, False),
        ("bis Vertragsende", None, None, False),
    ],
)
def test_a_start_and_a_ground_are_quoted_only_where_they_are_clear(
    office, text, start, ground, is_understood
):
    office.keeps(row("A", retention=text))
    (period,) = qedro.ropa(view="retention").kinds[0].entries[0].periods
    assert (period.text, period.start, period.ground, period.is_understood) == (
        text,
        start,
        ground,
        is_understood,
    )


def test_a_start_and_a_ground_may_have_their_own_columns(office):
    office.keeps(row("A", Fristbeginn="Jahresende", **{"Grund der Aufbewahrung": "Verjährung"}))
    (period,) = qedro.ropa(view="retention").kinds[0].entries[0].periods
    assert (period.start, period.ground) == ("Jahresende", "Verjährung")


def test_it_shows_where_a_pipeline_reports_another_period(office):
    office.keeps(
        row("A", retention="3 Jahre nach Vertragsende"),
        row("B", retention="bis Widerruf"),
        row("C", retention=""),
    )
    same, longer = (
        data(name, data_category="contact", retention=kept) for name, kept in (("a", "P3Y"), ("b", "10y"))
    )
    reads = {"A": [same, longer], "B": [same], "C": [same, data("c", data_category="contact")]}
    office.has_jobs(
        *(event(name, pair=(name, "legitimate-interest"), reads=own) for name, own in reads.items())
    )
    view = qedro.ropa(view="retention")
    (kind,) = view.kinds
    assert [
        ([(one.period, *one.datasets, one.differs) for one in own.reported], own.without_period)
        for own in kind.entries
    ] == [
        ([("3 years", "wh/a", False), ("10 years", "wh/b", True)], ()),
        ([("3 years", "wh/a", True)], ()),
        ([("3 years", "wh/a", False)], ("wh/c",)),
    ]
    assert "10 years in wh/b (differs)" in as_text(view)
    assert "A period is missing for 1 of 1 kind of data." in as_text(view)


def test_ended_entries_stay_and_a_processors_are_left_out(office):
    office.keeps(
        row("A", Status="beendet"),
        row("B", retention="", Rolle="Auftragsverarbeiter"),
        row("C", data="", retention=""),
    )
    view = qedro.ropa(view="retention")
    assert [(kind.category, [(own.entry, own.has_ended) for own in kind.entries]) for kind in view.kinds] == [
        (None, [("C", False)]),
        ("Kontaktdaten", [("A", True)]),
    ]
    assert view.processor_entries == 1


def test_another_period_is_shown_also_beside_an_unclassified_dataset(office):
    reads = [data("a", data_category="contact", retention="10y"), "unclassified"]
    office.keeps(row("A", data="")).has_jobs(event(pair=("A", "legitimate-interest"), reads=reads))
    assert [kind.entries[0].differs for kind in qedro.ropa(view="retention").kinds] == [False, True]


def test_periods_that_are_written_by_kind_stand_under_their_kinds(office):
    office.keeps(
        row("A", data="Rechnungen; Verträge; Fotos", retention="Rechnungen: 10 Jahre; Verträge: 6 Jahre")
    )
    kinds = qedro.ropa(view="retention").kinds
    assert {kind.category: [own.text for own in kind.entries[0].periods] for kind in kinds} == {
        "Fotos": [],
        "Rechnungen": ["10 Jahre"],
        "Verträge": ["6 Jahre"],
    }
    assert ["no period for Fotos" in item.message for item in office.entry("A").open_items] == [True]


def test_a_start_is_shown_also_where_the_period_is_missing(office):
    office.keeps(row("A", retention="", Fristbeginn="Jahresende"))
    assert "Jahresende" in as_text(qedro.ropa(view="retention"))


def test_one_entitys_status_has_nothing_of_anothers_deleted_entry(office):
    office.uses("vvt.csv", TWO).keeps(row("A", purpose="Anderes"), row("B", Gesellschaft="b")).approve()
    office.keeps(row("B", Gesellschaft="b"))
    codes = [[own.codes for own in qedro.ropa(view="status", controller=key).weightiest] for key in "ab"]
    assert [("review-not-used",) in own for own in codes] == [True, False]


def test_the_status_and_the_copy_count_the_same_entries_as_stated(office):
    sent = event(pair=("A", "legitimate-interest"), writes=[{"namespace": "sftp://x.example", "name": "out"}])
    office.keeps(row("A", recipients="keine"), row("B")).has_jobs(sent)
    assert qedro.ropa(view="status").total.stated == office.view().scope.entries_stated == 1
    assert "is not stated: 1." in as_text(qedro.ropa(view="authority"))

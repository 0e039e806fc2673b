"""A cell is read with what stands around it: its label, its group of columns, its section and its sheet."""

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

import qedro_core as qedro
from tests.support.lineage import as_text
from tests.support.workbooks import saved_by_libreoffice

TWO = "controllers: {a: {name: Nord GmbH, default: true}, b: {name: Nord Service GmbH}}\n"
HEADINGS = ["Verarbeitung", "Zweck", "Datenkategorien", "Empfänger", "Drittland", "Löschfrist"]
APPROVAL = ["Freigegeben von", "Freigegeben am"]


def cells(title="Lohn", data="Name", recipients="Bank", transfers="nein", period="10 Jahre"):
    return [title, title and f"Zweck von {title}", data, recipients, transfers, period]


@pytest.fixture
def read(estate):
    def entries(*rows, merged=(), config="controller: Nord GmbH\n", sheet="VVT"):
        book = openpyxl.Workbook()
        book.active.title = sheet
        for row in rows:
            book.active.append(row)
        for own in merged:
            book.active.merge_cells(own)
        book.save(estate.folder / "vvt.xlsx")
        estate.write("qedro.yaml", f"{config}register: vvt.xlsx\n")
        view = qedro.ropa(view="purposes", as_of="2026-12-01")
        return {entry.title: entry for entry in (*view.purposes, *view.ended)}

    return entries


def has_ended(entry):
    return entry.title in [own.title for own in qedro.ropa(view="purposes").ended]


def form(title, *lines):
    return [
        ["Bezeichnung der Verarbeitung", title],
        ["Zweck", "Arbeit"],
        ["Betroffene", "Kunden"],
        *lines,
        [],
    ]


def test_the_lines_above_a_forms_name_belong_to_it(read):
    def top(number, controller, status, by):
        return [
            ["Nr.", number],
            ["Verantwortlicher", controller],
            ["Status", status],
            [APPROVAL[0], by],
            [APPROVAL[1], by and "2026-10-01"],
        ]

    rows = (
        *top(1, "Nord GmbH", "aktiv", None),
        *form("Lohn"),
        *top(2, "Nord Service GmbH", "beendet", "Dorn"),
        *form("Fax"),
    )
    found = {
        title: (own.reference, own.controller, has_ended(own), own.approval.by)
        for title, own in read(*rows, config=TWO).items()
    }
    assert found == {"Lohn": ("1", "a", False, None), "Fax": ("2", "b", True, "Dorn")}


def test_a_controller_above_all_forms_is_that_of_each(read):
    found = read(["Verantwortlicher", "Nord Service GmbH"], *form("Lohn"), *form("Fax"), config=TWO)
    assert [own.controller for own in found.values()] == ["b", "b"]


def test_a_blank_item_of_a_form_takes_no_later_answer(read):
    entry = read(*form("Lohn", ["Drittland"], ["Profiling", "nein"], ["TOM"], ["Intern", "schwach"]))["Lohn"]
    assert ({"transfers", "security_measures"} <= {*entry.not_stated}, entry.further) == (
        True,
        {"Profiling": "nein", "Intern": "schwach"},
    )


def test_a_line_without_a_label_goes_on_with_the_one_above(read):
    lines = (
        ["Drittland", "USA (SCC)"],
        [None, "Indien (SCC)"],
        ["Empfänger"],
        [None, "Bank"],
        [None, "Finanzamt"],
        [None, "z. B. Behörden"],
        [None, "Stand: 1.10.2026"],
    )
    entry = read(*form("Lohn", *lines))["Lohn"]
    assert (entry.transfers.values, entry.recipients.values) == (
        ("USA (SCC)", "Indien (SCC)"),
        ("Bank", "Finanzamt"),
    )


@pytest.mark.parametrize(
    ("group", "headings", "values"),
    [
        ("AV-Vertrag", ["Beginn", "Ende"], ["2020-01-01", "2025-12-31"]),
        ("Dienstleister", ["Firma", "Rolle"], ["Nord Service GmbH", "Auftragsverarbeiter"]),
        ("Processor contract", ["Approved by", "Approved on"], ["Dorn", "2026-10-01"]),
    ],
)
def test_the_columns_of_a_group_about_something_else_say_nothing_of_the_activity(
    read, group, headings, values
):
    rows = [*HEADINGS, group], [*[None] * 6, *headings], [*cells(), *values]
    entry = read(*rows, merged=["G1:H1"], config=TWO)["Lohn"]
    assert (has_ended(entry), entry.controller, entry.role, entry.approval.by) == (
        False,
        "a",
        "controller",
        None,
    )
    assert list(entry.further.values()) == values


def test_the_end_of_one_category_only_raises_the_question(read):
    entry = read([*HEADINGS, "Ende"], cells(), [*cells(None, "Fotos", None, None), "2025-12-31"])["Lohn"]
    assert (has_ended(entry), "may-have-ended" in [item.code for item in entry.open_items]) == (False, True)


@pytest.mark.parametrize(
    ("second", "by"), [([], "Dorn"), (["Dorn", "2026-10-01"], "Dorn"), (["abgelehnt", "2026-11-01"], None)]
)
def test_an_activity_is_approved_only_if_none_of_its_rows_says_otherwise(read, second, by):
    rows = [*HEADINGS, *APPROVAL], [*cells(), "Dorn", "2026-10-01"], [*cells(data="Fotos"), *second]
    assert read(*rows)["Lohn"].approval.by == by


@pytest.mark.parametrize(
    "rows",
    [
        ([*HEADINGS, "Rechtsgrundlage", "Rechtsgrundlage - Hinweis DSB"], [*cells(), "Vertrag", "geheim"]),
        ([*HEADINGS, "Retention comments"], [*cells(), "geheim"]),
        ([*HEADINGS, "TOM"], [*[None] * 6, "technisch", "Interne Bemerkung"], [*cells(), "MFA", "geheim"]),
        form("Lohn", ["Rechtsgrundlage", "Vertrag"], ["Rechtsgrundlage Anmerkung", "geheim"]),
        (["Feld", "Angabe", "Interner Kommentar"], *form("Lohn", ["Empfänger", "Bank", "geheim"])),
    ],
)
def test_a_remark_on_an_item_stays_out_of_the_authoritys_copy(read, rows):
    assert list(read(*rows)) == ["Lohn"]
    assert "geheim" not in as_text(qedro.ropa(view="authority"))


@pytest.mark.parametrize(
    ("headings", "values", "expected"),
    [
        (
            ["TOM (umgesetzt)", "TOM (geplant)"],
            ["Passwort", "MFA; VPN"],
            ("Passwort (umgesetzt)", "MFA (geplant)", "VPN (geplant)"),
        ),
        (["TOM (geplant)"], ["MFA"], ("MFA (geplant)",)),
        (["TOM (noch nicht umgesetzt)"], ["MFA"], ("MFA (noch nicht umgesetzt)",)),
        (["TOM (Beispiele)"], ["MFA"], ("MFA",)),
        (["TOM (kurz)"], ["MFA"], ("MFA",)),
    ],
)
def test_a_text_keeps_the_word_that_tells_its_column_apart(read, headings, values, expected):
    assert read([*HEADINGS, *headings], [*cells(), *values])["Lohn"].security_measures.values == expected


@pytest.mark.parametrize(
    ("key", "heading", "says_none"),
    [
        ("recipients", "Auftragsverarbeiter", False),
        ("recipients", "Interne Empfänger", False),
        ("recipients", "Empfänger", True),
        ("transfers", "Transfer to third parties", False),
        ("transfers", "Data stays in the EU (no third country transfer)?", False),
        ("transfers", "Transfers to countries outside the EEA", True),
    ],
)
def test_a_no_says_none_only_under_a_heading_for_the_whole_item(read, key, heading, says_none):
    entry = read(["Verarbeitung", "Zweck", heading], ["Lohn", "Gehalt", "nein"])["Lohn"]
    assert (getattr(entry, key).says_none, key in entry.not_stated) == (says_none, not says_none)


def test_a_sheet_or_a_section_may_be_named_after_a_legal_entity(read):
    assert read(HEADINGS, cells(), config=TWO, sheet="VVT Nord Service GmbH")["Lohn"].controller == "b"
    rows = HEADINGS, cells(), ["Nord Service GmbH"], cells("CRM"), ["Konzern"], cells("Post")
    found = read(*rows, merged=["A3:F3", "A5:F5"], config=TWO)
    assert {title: own.controller for title, own in found.items()} == {"Lohn": "a", "CRM": "b", "Post": None}
    assert read(HEADINGS, cells(), config=TWO, sheet="b")["Lohn"].controller == "a"


@pytest.mark.parametrize(
    ("title", "code"),
    [
        ("Beendete Verarbeitungen", "may-have-ended"),
        ("Als Auftragsverarbeiter (Art. 30 Abs. 2)", "unreadable-cell"),
    ],
)
def test_a_section_that_speaks_of_an_end_or_a_role_raises_the_question(read, title, code):
    rows = HEADINGS, cells(), [title], cells("Fax"), ["Retired staff"], cells("CRM")
    found = read(*rows, merged=["A3:F3", "A5:F5"])
    assert [name for name, own in found.items() if code in [item.code for item in own.open_items]] == ["Fax"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_the_mark_of_a_footnote_is_no_digit_in_any_format(read, estate, kind):
    read(
        HEADINGS,
        cells(period=CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "1"), " Jahre")),
    )
    saved_by_libreoffice([estate.folder / "vvt.xlsx"], kind, estate.folder)
    estate.write("qedro.yaml", f"controller: Nord GmbH\nregister: vvt.{kind}\n")
    assert [own.period for own in qedro.ropa(view="purposes").purposes[0].retention] == ["10¹ Jahre"]


def test_the_mark_of_a_footnote_is_no_digit(read):
    period = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "1"), " Jahre")
    assert [own.period for own in read(HEADINGS, cells(period=period))["Lohn"].retention] == ["10¹ Jahre"]


def test_a_short_last_row_with_a_purpose_is_no_footer(read):
    rows = (
        HEADINGS,
        cells(),
        ["Signature électronique", "Signer des contrats, devis"],
        ["Last reviewed", "3 May 2026 by the data protection officer"],
    )
    assert list(read(*rows)) == ["Lohn", "Signature électronique"]


def test_a_merged_period_or_safeguard_holds_for_each_row_that_it_spans(read):
    rows = (
        [*HEADINGS, "Garantien"],
        [*cells(transfers="USA"), "SCC"],
        cells(None, "Konto", None, "Indien", None),
    )
    entry = read(*rows, merged=["F2:F3", "G2:G3"])["Lohn"]
    assert (entry.transfers.values, "retention" in entry.not_stated) == (("USA: SCC", "Indien: SCC"), False)


def test_a_cell_with_struck_out_text_is_left_to_do_by_hand(read, estate):
    text = CellRichText("Bank; ", TextBlock(InlineFont(strike=True), "Altkasse"))
    (estate.folder / "reviews").mkdir()
    read(HEADINGS, cells(recipients=text), config="controller: Nord GmbH\nreviews: reviews\n")
    qedro.decide(by="Officer", entry="Lohn", values={"recipients": "Bank; Talvio"})
    assert "struck-out text" in as_text(qedro.update_register("vvt.xlsx", out="new.xlsx"))
    assert openpyxl.load_workbook("new.xlsx").active["D2"].value == "Bank; Altkasse"


def test_an_empty_row_says_which_form_a_line_belongs_to(read):
    ended = ["Status", "beendet"]
    found = read(["Status", "Entwurf"], *form("Fax", ended), *form("CRM"), ended, *form("Telex"))
    assert {title: has_ended(own) for title, own in found.items()} == {
        "Fax": True,
        "CRM": False,
        "Telex": True,
    }


def test_a_line_that_stands_apart_above_all_forms_takes_none_from_them(read):
    forms = *form("Fax", ["Status", "beendet"])[:-1], *form("CRM", ["Status", "aktiv"])
    assert [has_ended(own) for own in read(["Status", "aktiv"], [], *forms).values()] == [False, True]


def test_the_lines_of_a_block_are_its_answers_once_their_labels_are_mapped(read, estate):
    read(*form("Lohn", ["Empfänger"], ["intern", "Kasse"]))
    estate.write("qedro.yaml", "register: {path: vvt.xlsx, columns: {intern: recipients}}")
    assert qedro.ropa(view="purposes").purposes[0].recipients.values == ("Kasse",)


def test_an_end_under_an_unknown_group_raises_the_question(read):
    rows = [*HEADINGS, "Projekt"], [*[None] * 6, "Leitung", "Ende"], [*cells(), "Dorn", "2025-12-31"]
    entry = read(*rows, merged=["G1:H1"])["Lohn"]
    assert (has_ended(entry), "may-have-ended" in [item.code for item in entry.open_items]) == (False, True)


def test_a_transfer_under_an_unclear_heading_is_kept(read):
    entry = read(["Verarbeitung", "Zweck", "Transfer to third parties"], ["Lohn", "Gehalt", "USA (SCC)"])[
        "Lohn"
    ]
    assert entry.transfers.values == ("USA (SCC)",)


def transfers(entry):
    stated = entry.transfers
    return ("none", []) if stated.says_none else ("some" if stated.values else "unknown", list(stated.values))


@pytest.mark.parametrize(
    ("ticks", "state"),
    [
        ((None, "x"), "none"),
        (("☐", "☒"), "none"),
        (("x", None), "some"),
        ((None, "ü"), "none"),
        (("x", "x"), "some"),
        ((None, None), "unknown"),
    ],
)
@pytest.mark.parametrize("words", [("ja", "nein"), ("Yes", "No")])
def test_a_tick_stands_for_the_word_above_it(read, ticks, state, words):
    rows = [*HEADINGS[:5], None], [*[None] * 4, *words], [*cells()[:4], *ticks]
    assert transfers(read(*rows)["Lohn"])[0] == state


@pytest.mark.parametrize(
    ("heading", "state"),
    [
        ("Übermittlung an internationale Organisationen", "unknown"),
        ("Int. Organisation", "unknown"),
        ("Transfers to other third countries", "unknown"),
        ("Name of country or international organisation", "none"),
        ("Welches Drittland?", "none"),
    ],
)
def test_a_no_does_not_answer_the_question_in_the_next_column(read, heading, state):
    entries = read([*HEADINGS, heading], cells())
    assert transfers(entries["Lohn"])[0] == state


@pytest.mark.parametrize(("second", "state"), [("nein", "none"), (None, "unknown")])
def test_a_no_for_one_category_is_none_for_the_next(read, second, state):
    assert transfers(read(HEADINGS, cells(), cells(data="Konto", transfers=second))["Lohn"])[0] == state


def test_the_choices_of_a_list_below_the_table_are_no_part_of_its_last_row(read):
    choices = [[None, None, "Gesundheit", None, "USA"], [None, None, "Fotos", None, "Indien"]]
    for between, is_asked in (([[]], True), ([[]] * 5, False)):
        entry = read(HEADINGS, cells("Post"), cells(), *between, *choices)["Lohn"]
        assert transfers(entry) == ("none", [])
        assert ("unreadable-cell" in [own.code for own in entry.open_items]) == is_asked
    numbered = [["Nr.", *HEADINGS], [1, *cells()], [2], [3], [4], *([None, *own] for own in choices)]
    assert transfers(read(*numbered)["Lohn"]) == ("none", [])
    assert transfers(read(HEADINGS, cells("Post"), cells(), *choices)["Lohn"])[1] == ["USA", "Indien"]


@pytest.mark.parametrize(
    ("above", "controller", "is_asked"),
    [
        ([["Verzeichnis der Nord Service GmbH"]], "b", False),
        ([["Verzeichnis der Nord GmbH"], ["Verantwortlicher:", "Nord Service GmbH"]], "b", False),
        ([["Verzeichnis"], ["Geführt von der Nord Service GmbH"]], "a", True),
        ([["Verzeichnis (Muttergesellschaft: Nord Service GmbH)"]], "a", True),
        ([["Nord GmbH"], ["Für: Nord Service GmbH"]], "a", True),
        ([["Verzeichnis"], ["Verantwortlicher:", "Fremd AG"]], "a", True),
        ([["Nord Service G.m.b.H."]], "b", False),
        ([["Erstellt von:", "Nord Service GmbH"]], "a", True),
    ],
)
def test_a_company_above_the_headings(read, above, controller, is_asked):
    entry = read(*above, [], HEADINGS, cells(), config=TWO)["Lohn"]
    assert (
        "unreadable-cell" in [own.code for own in entry.open_items]
        if is_asked
        else entry.controller == controller
    )


def test_an_end_above_a_further_section_raises_the_question(read):
    entries = read(
        HEADINGS, cells("Post"), ["Beendete Verarbeitungen"], ["Personal"], cells(), merged=["A3:F3", "A4:F4"]
    )
    asked = [
        title for title, own in entries.items() if "may-have-ended" in [item.code for item in own.open_items]
    ]
    assert asked == ["Lohn"]


@pytest.mark.parametrize(
    ("heading", "text", "by"),
    [
        ("Status", "Freigabe widerrufen", None),
        ("Status", "Entwurf", None),
        ("Status", "aufgehoben", None),
        ("Status", "approved by the DPO, then withdrawn", None),
        ("Review status", "approval withdrawn", None),
        ("Freigabe widerrufen am", "2026-11-01", None),
        ("Freigabe beantragt am", "2026-09-01", "Dorn"),
        ("Status", "Validée par le DPO", "Dorn"),
        ("Status", "Freigabe erteilt", "Dorn"),
        ("Freigabestatus", "ruht", None),
        ("Freigabe", "nein", None),
        ("Status", "freigegeben am 01.10.2026", "Dorn"),
        ("Status", "in Betrieb", "Dorn"),
        ("Freigabe", "ja", "Dorn"),
        ("Freigabe Betriebsrat", "offen", "Dorn"),
    ],
)
def test_another_cell_may_take_an_approval_back(read, heading, text, by):
    assert (
        read([*HEADINGS, *APPROVAL, heading], [*cells(), "Dorn", "2026-10-01", text])["Lohn"].approval.by
        == by
    )


@pytest.mark.parametrize(
    ("group", "by"), [("Betriebsrat", None), ("Freigabe Betriebsrat", None), ("Prüfung und Freigabe", "Dorn")]
)
def test_whose_approval_it_is_stands_above_its_columns(read, group, by):
    rows = [*HEADINGS, group], [*[None] * 6, *APPROVAL], [*cells(), "Dorn", "2026-10-01"]
    assert read(*rows)["Lohn"].approval.by == by


@pytest.mark.parametrize(
    ("config", "state"),
    [
        ("", "approved"),
        ("purposes: {Lohn: {security_measures: Schloss}}\n", "changed"),
        ("recipients: {Bank: {country: USA, safeguard: SCC}}\n", "changed"),
    ],
)
def test_an_approval_in_a_row_covers_only_that_row(read, config, state):
    rows = [*HEADINGS, *APPROVAL], [*cells(transfers=None), "Dorn", "2026-10-01"]
    assert read(*rows, config=f"controller: Nord GmbH\n{config}")["Lohn"].approval.state == state
    assert "An approval covers" in as_text(qedro.ropa(view="authority"))


def test_a_no_about_organisations_alone_is_none_about_countries(read):
    assert (
        transfers(read([*HEADINGS, "Internationale Organisation"], [*cells(transfers=None), "nein"])["Lohn"])[
            0
        ]
        == "unknown"
    )
    lines = ["Drittlandübermittlung", "nein"], ["Übermittlung an internationale Organisationen"]
    assert transfers(read(*form("Lohn", *lines))["Lohn"])[0] == "unknown"


def test_a_section_is_one_without_being_merged(read):
    rows = HEADINGS, ["Nord Service GmbH"], cells(), ["Nord GmbH"], cells("Post")
    assert {title: own.controller for title, own in read(*rows, config=TWO).items()} == {
        "Lohn": "b",
        "Post": "a",
    }
    forms = ["Verzeichnis der Nord Service GmbH"], [], *form("Lohn"), ["Nord GmbH"], *form("Post")
    numbered = (
        ["Nr.", *HEADINGS],
        [1, "Nord Service GmbH"],
        [1.1, *cells()],
        [2, "Nord GmbH"],
        [2.1, *cells("Post")],
    )
    for own in (forms, numbered):
        assert [read(*own, config=TWO)[title].controller for title in ("Lohn", "Post")] == ["b", "a"]


def test_a_controller_that_stands_apart_above_each_form_is_that_forms(read):
    rows = (
        ["Verantwortlicher", "Nord GmbH"],
        [],
        *form("A"),
        ["Verantwortlicher", "Nord Service GmbH"],
        [],
        *form("B"),
    )
    assert {title: own.controller for title, own in read(*rows, config=TWO).items()} == {"A": "a", "B": "b"}


def test_an_approval_in_a_form_must_plainly_be_of_that_form(read):
    approval = [APPROVAL[0], "Dorn"], [APPROVAL[1], "2026-10-01"]
    assert [own.approval.by for own in read(*form("A"), *approval, *form("B")).values()] == [None, None]
    assert read(*form("A", ["Betriebsrat"], *approval))["A"].approval.by is None
    assert read(*form("A", ["Freigabe"], *approval))["A"].approval.by == "Dorn"


def test_what_is_planned_or_only_a_hint_is_not_stated(read):
    measures = read([*HEADINGS, "Mesures de sécurité prévues"], [*cells(), "MFA"])["Lohn"].security_measures
    assert measures.values == ("MFA (Mesures de sécurité prévues)",)
    assert read(*form("A", ["TOM (geplant)", "MFA"]))["A"].security_measures.values == ("MFA (geplant)",)
    entry = read(["Feld", "Angabe", "Ausfüllen"], *form("A", ["Empfänger", None, "z. B. Bank"]))["A"]
    assert entry.recipients.values == ()
    assert read(*form("A", ["Empfänger"], ["Offene Punkte"], [None, "Google"]))["A"].recipients.values == ()


def test_a_bare_end_after_a_contracts_column_raises_the_question(read):
    entry = read([*HEADINGS, "Vertragsbeginn", "Ende"], [*cells(), "2020-01-01", "2025-12-31"])["Lohn"]
    assert (has_ended(entry), "may-have-ended" in [own.code for own in entry.open_items]) == (False, True)
    assert not has_ended(read(*form("A", ["Vertragsbeginn", "2020-01-01"], ["Ende", "2025-12-31"]))["A"])
    assert has_ended(read(*form("A", ["Beginn", "2020-01-01"], ["Ende", "2025-12-31"]))["A"])


@pytest.mark.parametrize(("empty_rows", "is_written"), [(3, False), (4, True)])
def test_no_row_is_written_next_to_the_choices_below_the_table(read, estate, empty_rows, is_written):
    (estate.folder / "reviews").mkdir()
    rows = HEADINGS, cells(), *[[]] * empty_rows, [*[None] * 5, "1 Jahr"]
    read(*rows, config="controller: Nord GmbH\nreviews: reviews\n")
    qedro.decide(by="Officer", add="Post", values={"purpose": "Versand"})
    changes = qedro.update_register("vvt.xlsx", out="new.xlsx").changes
    assert {own.is_written for own in changes if own.entry == "Post"} == {is_written}


@pytest.mark.parametrize(("merged", "state"), [(["A2:A3"], "unknown"), (["A2:A3", "E2:E3"], "none")])
def test_a_no_covers_a_further_category_only_if_it_is_merged_like_the_name(read, merged, state):
    entry = read(HEADINGS, cells(), [None, None, "Konto"], merged=merged)["Lohn"]
    assert transfers(entry)[0] == state


def test_a_forms_lines_keep_the_subheading_that_they_stand_under(read):
    lines = (
        ["Empfänger"],
        ["Extern:"],
        [None, "Agentur"],
        ["TOM"],
        ["Zutritt"],
        [None, "Schloss"],
        ["Geplant:"],
        [None, "MFA"],
    )
    entry = read(*form("A", *lines, [], [APPROVAL[0], "Dorn"], [APPROVAL[1], "2026-10-01"]))["A"]
    assert (entry.recipients.values, entry.approval.by) == (("Agentur (Extern)",), "Dorn")
    assert entry.security_measures.values == ("Schloss (Zutritt)", "MFA (Geplant)")


def test_planned_recipients_beside_others_keep_that_word(read):
    entry = read([*HEADINGS, "Empfänger (geplant)"], [*cells(), "Google"])["Lohn"]
    assert entry.recipients.values == ("Bank", "Google (geplant)")
    assert read([*HEADINGS[:3], "Empfänger (geplant)"], cells()[:4])["Lohn"].recipients.values == ("Bank",)

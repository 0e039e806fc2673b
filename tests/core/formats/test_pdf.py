"""A PDF stays short, can be searched, and never shows an empty box for a letter."""

import io
import re

import openpyxl
import pypdf
import pytest

import qedro_core as qedro
from qedro_core.formats.parts import typesetting
from tests.support.lineage import data, event


def pages_of(report):
    return [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(qedro.render(report, "pdf"))).pages]


def test_many_columns_are_summed_up_and_the_workbook_has_them_all(estate):
    tags = [{"key": "data_category", "value": "contact", "field": f"c{number}"} for number in range(300)]
    record = estate.ropa(event(writes=[data(f"t{number}", {"tags": {"tags": tags}}) for number in range(3)]))
    pages = pages_of(record)
    assert len(pages) < 6
    assert all(
        words in " ".join(" ".join(pages).split()) for words in ("290 more", "The JSON and the workbook")
    )
    assert openpyxl.load_workbook(io.BytesIO(qedro.render(record, "xlsx")))["Classification"].max_row > 900


def test_a_long_list_says_where_the_rest_is(estate):
    text = " ".join(pages_of(estate.ropa(event(reads=[f"t{number}" for number in range(70)]))))
    assert "10 more, which the JSON and the workbook list" in " ".join(text.split())


def test_a_long_name_can_be_found_and_still_breaks(estate):
    name, endless = "billing_curated.hardship_review_by_month", "x" * 300
    text = " ".join(pages_of(estate.ropa(event(reads=[name, endless]))))
    assert (name in text, "\u200b" in text, endless in text, endless in "".join(text.split())) == (
        True,
        False,
        False,
        True,
    )


def test_a_letter_with_no_font_is_named_and_not_a_box(estate):
    with pytest.warns(UserWarning, match="no font for 1 of"):
        text = " ".join(pages_of(estate.ropa(event("job-\U000f0000-\u2192"))))
    assert ("job-[U+F0000]-\u2192" in text, "Unicode number" in text) == (True, True)


@pytest.mark.filterwarnings("ignore:This machine has no font")
def test_a_right_to_left_title_leaves_its_page_number_on_the_right(estate):
    report = estate.ropa(
        event(), config="purposes: {invoicing: {title: \u05d7\u05e9\u05d1\u05d5\u05df}}", view="purposes"
    )
    places = []
    contents = pypdf.PdfReader(io.BytesIO(qedro.render(report, "pdf"))).pages[1]
    contents.extract_text(visitor_text=lambda text, matrix, *_: places.append((matrix[4], text.strip())))
    assert not [text for left, text in places if text.isdigit() and left < 300]


def words_of(page):
    return " ".join(page.extract_text().split())


@pytest.fixture
def in_pieces(monkeypatch):
    monkeypatch.setattr(typesetting, "_MOST_CELLS_IN_ONE_PIECE", 0)
    monkeypatch.setattr(typesetting, "_CELLS_IN_A_PIECE", 300)


def test_a_copy_that_is_set_in_pieces_has_every_entry_and_leads_to_it(estate, in_pieces):
    names = [f"Activity {number} <#set>" for number in range(30)]
    estate.write("r.csv", "Name,Purpose\n" + "".join(f"{name},Work {name}\n" for name in names))
    copy = qedro.ropa(register="r.csv", view="authority", lang="de")
    pdf = pypdf.PdfReader(io.BytesIO(content := qedro.render(copy, "pdf")), strict=True)
    pages = list(map(words_of, pdf.pages))
    for number, page in enumerate(pages, 1):
        assert (f"Seite {number} von {len(pages)}" in page, copy.fingerprint in page) == (True, True)
    (entries,) = (own for own in pdf.outline if isinstance(own, list))
    assert sorted(own.title.partition(". ")[2] for own in entries) == sorted(names)
    linked = [
        pdf.get_page_number(link.get_object()["/Dest"][0].get_object()) for link in pdf.pages[1]["/Annots"]
    ]
    for entry in entries:
        page = pdf.get_destination_page_number(entry)
        assert f"Work {entry.title.partition('. ')[2]}" in pages[page]
        assert (f"{entry.title} {page + 1}" in pages[1], page in linked) == (True, True)
    assert qedro.render(copy, "pdf") == content


@pytest.mark.parametrize("view", ["art30", "purposes", "deployer", "dpia", "status"])
def test_no_word_is_lost_between_the_pieces(demo, view, request):
    report = qedro.ropa("lineage-declared", view=view)
    whole = pages_of(report)
    request.getfixturevalue("in_pieces")
    assert {*re.findall(r"[A-Za-z]+", " ".join(pages_of(report)))} == {
        *re.findall(r"[A-Za-z]+", " ".join(whole))
    }


def test_a_piece_that_fails_is_an_error(estate, in_pieces, monkeypatch):
    monkeypatch.setattr(typesetting, "_COMPILE", "raise MemoryError")
    with pytest.raises(qedro.QedroError, match="cannot make the PDF: MemoryError"):
        pages_of(estate.ropa(event()))

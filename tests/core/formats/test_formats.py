import csv
import io
import json
import re
import subprocess
from datetime import datetime
from functools import cache, partial

import jsonschema
import openpyxl
import pypdf
import pytest
from markdown_it import MarkdownIt

import qedro_core as qedro
from qedro_core.resources.schemas import schemas
from tests.support.command import DATA, DEMO
from tests.support.lineage import as_json, as_text, data, event
from tests.support.machine import ROOT, program

DECLARED, MAPPED = DEMO / "lineage-declared", DEMO / "lineage"
SETTINGS = {"config": DEMO / "qedro.yaml"}
COMPANY = {"config": DEMO / "company" / "qedro.yaml", "as_of": "2026-08-01"}
BY_HAND = SETTINGS | {"activities": DEMO / "activities.yaml"}
REPORTS = {
    "events": lambda: qedro.events(MAPPED),
    "record": lambda: qedro.ropa(DECLARED, **SETTINGS),
    "record, mapped": lambda: qedro.ropa(MAPPED, **BY_HAND),
    "record, empty": lambda: qedro.ropa(MAPPED, since="2030-01-01", **SETTINGS),
    "purposes": lambda: qedro.ropa(DECLARED, view="purposes", **BY_HAND),
    "purposes, empty": lambda: qedro.ropa(MAPPED, view="purposes", until="2020-01-01", **SETTINGS),
    "deployer": lambda: qedro.ropa(DECLARED, view="deployer", **BY_HAND),
    "quality": lambda: qedro.quality(MAPPED, **SETTINGS),
    "provenance": lambda: qedro.provenance(MAPPED, dataset="dunning_cases", **SETTINGS),
    "erasure": lambda: qedro.erasure(MAPPED, dataset="crm_raw.contacts", **SETTINGS),
    "erasure, empty": lambda: qedro.erasure(MAPPED, dataset="x", until="2020-01-01", **SETTINGS),
    "diff": lambda: qedro.diff(report("record"), report("record, mapped")),
    "diff, register": lambda: qedro.diff(DEMO / "register.yaml", report("record")),
    "diff, empty": lambda: qedro.diff(report("record"), report("record")),
}


@cache
def report(name):
    return REPORTS[name]()


def book(built):
    return openpyxl.load_workbook(io.BytesIO(qedro.render(built, "xlsx")))


def words_of(built, name):
    """What a reader of the format sees, without white space."""
    if name == "xlsx":
        text = " ".join(str(cell) for sheet in book(built) for row in sheet.values for cell in row if cell)
    elif name == "pdf":
        text = subprocess.run(
            [program("pdftotext"), "-raw", "-", "-"],
            input=qedro.render(built, name),
            capture_output=True,
            check=True,
        ).stdout.decode()
    elif name in ("html", "markdown"):
        from html import unescape

        page = (
            as_text(built, name)
            if name == "html"
            else MarkdownIt().enable("table").render(as_text(built, name))
        )
        text = unescape(re.sub(r"<(style|script)>.*?</\1>|<[^>]*>", "", page, flags=re.DOTALL))
    else:
        text = as_text(built, name)
    return squeezed(text)


def squeezed(text):
    return re.sub(r"[\s\u200b]", "", text)


@pytest.mark.parametrize("name", ["text", "markdown", "xlsx", "csv", "html", "pdf"])
@pytest.mark.parametrize("kind", REPORTS)
def test_every_format_has_the_verdict_and_the_scope_and_claims_no_compliance(kind, name):
    built = report(kind)
    document, text = built.document(), words_of(built, name)
    assert ("∎" in text) is bool(document.verdict.complete)
    assert all(squeezed(reason) in text for reason in document.verdict.reasons)
    assert name == "csv" or squeezed(document.scope.limits[:60]) in text
    assert not re.search("complian|complies|satisfie", text, re.IGNORECASE)


OTHER_REPORTS = {
    **{view: partial(qedro.ropa, view=view, **COMPANY) for view in ("authority", "recipients", "dpia")},
    "breach": lambda: qedro.lookup(datasets="hardship_review", **COMPANY),
    "access": lambda: qedro.lookup(subject="customer", **COMPANY),
    "suggest": lambda: qedro.suggest(**COMPANY),
    "register-reading": lambda: qedro.register(DEMO / "company" / "VVT.xlsx"),
    "verify": lambda: qedro.verify(DATA / "saved" / "seals-0.2.0" / "company-signed.zip"),
}


@pytest.mark.parametrize("kind", [*REPORTS, *OTHER_REPORTS])
def test_json_follows_its_published_schema(kind):
    build = (REPORTS | OTHER_REPORTS)[kind]
    built = build()
    schema = json.loads((ROOT / "schemas" / f"{kind.split(',')[0]}.schema.json").read_text())
    jsonschema.validate(as_json(built), schema)
    assert as_text(build(), "json") == as_text(built, "json")


def test_the_published_schemas_are_those_of_the_models():
    assert {name: (ROOT / "schemas" / name).read_text() for name in schemas()} == schemas(), (
        "run make schemas"
    )


@pytest.mark.parametrize(
    ("file", "schema"), [("qedro", "config"), ("activities", "activities"), ("register", "register")]
)
def test_the_demos_documents_follow_their_schemas(file, schema):
    import yaml

    jsonschema.validate(
        yaml.safe_load((DEMO / f"{file}.yaml").read_text()), json.loads(schemas()[f"{schema}.schema.json"])
    )


HOSTILE = '=1+1 | <b>x</b> [a](http://x.example) *b* `c` #let $x$ _x0041_ &amp; "q" Ünï Ελλάδα Кириллица'


@pytest.mark.parametrize("name", ["text", "markdown", "xlsx", "html", "pdf"])
@pytest.mark.parametrize("view", ["art30", "purposes"])
def test_users_text_stays_text_and_cannot_pass_for_the_mark(estate, view, name):
    built = estate.ropa(
        event("∎\x1b[2J\n\u202e", pair=(HOSTILE, "x"), reads=[data("a", data_category=HOSTILE)]), view=view
    )
    text = words_of(built, name).replace("_x005F", "")
    assert squeezed(HOSTILE) in text
    assert r"\u220e\x1b[2J\n\u202e" in text
    assert not re.search("[∎\x1b\u202e]", text + as_text(built, "json"))


def test_csv_is_safe_to_open(estate):
    built = estate.ropa(event("@cmd/x", pair=("=1+1", "contract"), reads=["a;=2"]))
    (row,) = csv.DictReader(io.StringIO(qedro.render(built, "csv").decode("utf-8-sig")))
    assert (row["activity"], row["purpose"], row["reads"], row["verdict"][-1]) == (
        "'@cmd/x",
        "'=1+1",
        "wh/a;'=2",
        "∎",
    )


def test_the_workbook_is_made_for_reading_and_printing():
    first, second, *_ = book(report("record, mapped"))
    header = int(first.freeze_panes[1:]) - 1
    row = dict(zip(*first.iter_rows(header, header + 1, values_only=True), strict=True))
    assert (row["Purpose provenance"], row["Last run (UTC)"]) == ("mapping", datetime(2026, 7, 26, 2, 7, 3))  # noqa: DTZ001
    assert "withheld" in first["A3"].value
    assert (first.auto_filter.ref.split(":")[0], first.print_title_rows) == (
        f"A{header}",
        f"${header}:${header}",
    )
    assert (first.page_setup.orientation, first.sheet_properties.pageSetUpPr.fitToPage, second.title) == (
        "landscape",
        True,
        "Scope",
    )


def test_a_value_too_long_for_a_cell_is_kept_whole(estate):
    purpose = "".join(f"{number}😀" for number in range(9000))
    parts = [
        row[2]
        for row in book(estate.ropa(event(pair=(purpose, "contract"))))["Long values"].values
        if row[0] == 1
    ]
    assert "".join(parts) == purpose


def test_the_pdf_is_ready_to_sign():
    pages = pypdf.PdfReader(io.BytesIO(qedro.render(report("purposes"), "pdf"))).pages
    first, second = (squeezed(page.extract_text()) for page in pages[:2])
    assert [round(side) for side in pages[0].mediabox[2:]] == [595, 842]
    assert all(
        part in first
        for part in (
            "ACMEFinanzGmbH",
            "2026-07-06",
            "restonwhatthecontrollersays",
            "Signature",
            f"Page1of{len(pages)}",
        )
    )
    assert "Contents" in second


def test_text_wraps_and_colours_only_when_told():
    styled = qedro.render(report("quality"), "text", qedro.Style(width=70, colour=True)).decode()
    assert max(len(line) for line in re.sub(r"\x1b\[[\d;]*m", "", styled).splitlines()) <= 70
    assert ("\x1b" in styled, "\x1b" in as_text(report("quality"))) == (True, False)

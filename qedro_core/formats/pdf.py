"""PDF, set by Typst. The document reaches the template as data, so users' text is never markup."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from qedro_core.errors import QedroError, missing_extra
from qedro_core.formats.base import Format, Style
from qedro_core.formats.parts.cells import LEGEND, cards, grid_columns, lines, remarks, words
from qedro_core.formats.parts.svg import draw
from qedro_core.model import document as doc
from qedro_core.model.printing import capitalised, printable
from qedro_core.wording import current_language, say

_TEMPLATE = Path(__file__).with_name("templates") / "record.typ"
_WIDEST_PICTURE = 1100
_LANDSCAPE_FROM = 6
_LINE_LENGTH, _LINES_ON_A_PAGE = 50, 32
# Typst slows down on one very long table, so it gets several.
_ROWS_IN_A_TABLE = 500

Text = str | list[list[str]]
"""Plain text, or runs of text that each have a look."""


def render(document: doc.Document, style: Style) -> bytes:
    try:
        import typst
    except ImportError:
        raise missing_extra("pdf", "PDF output") from None
    verdict = document.verdict
    blocks = [block for block in map(_block, document.blocks) if block]
    data = {
        "title": printable(document.title),
        "head": _lines([*document.head, *_window(document.scope)]),
        "footer": printable(document.footer),
        "tone": verdict.tone,
        "verdict": style.headline(verdict),
        "reasons": [printable(reason) for reason in verdict.reasons],
        "beside": printable(verdict.beside),
        "legend": document.legend or str(LEGEND),
        "language": current_language().code,
        "words": {
            "page": say("Page {page} of {pages}"),
            "contents": say("Contents"),
            "review": say("Review and signature"),
            "draft": say("This record is a draft until the controller has reviewed and signed it."),
            "blanks": [say("Name"), say("Role"), say("Place and date"), say("Signature")],
        },
        "signed": document.to_be_signed,
        "blocks": [block for block in blocks if not block.get("annex")],
        "annexes": [block for block in blocks if block.get("annex")],
        "scope": {
            "title": document.scope.title,
            "lines": _lines(document.scope.lines),
            "limits": document.scope.limits,
        },
    }
    try:
        pdf: bytes = typst.compile(_TEMPLATE.read_bytes(), sys_inputs={"data": json.dumps(data)})
    except RuntimeError as error:
        raise QedroError(f"cannot make the PDF: {error}") from None
    return pdf


def _window(scope: doc.Scope) -> list[doc.Line]:
    """The title page gives the dates, and the scope the exact times."""
    return [
        doc.Line(line.label, scope.dates or line.cell)
        for line in scope.lines
        if line.key == "window" and line.cell
    ]


def _text(cell: doc.Cell) -> Text:
    runs = _runs(cell)
    return "".join(text for _, text in runs) if all(not look for look, _ in runs) else runs


def _runs(cell: doc.Cell) -> list[list[str]]:
    if isinstance(cell, doc.Sourced):
        noted = ", ".join(remarks(cell))
        return [
            ["", printable(cell.value)],
            *([["flag" if cell.flag else "origin", f" ({noted})"]] if noted else []),
        ]
    if isinstance(cell, doc.Items):
        runs = [["", f"{printable(cell.lead)}:{chr(10) if cell.stacked else ' '}"]] if cell.lead else []
        for number, item in enumerate(cell.items):
            runs += [["", "\n" if cell.stacked else ", "]] * bool(number) + _runs(item)
        return runs
    if isinstance(cell, datetime):
        return [["", current_language().minute(cell)]]
    return [["absent" if isinstance(cell, doc.Absent) else "", lines(cell)[0]]]


def _lines(facts: Any) -> list[tuple[str, Text]]:
    return [(capitalised(printable(label)), _text(cell)) for label, cell in facts]


def _block(block: doc.Block) -> dict[str, Any] | None:
    if isinstance(block, doc.Verbatim):
        return {"kind": "verbatim", "text": "\n".join(map(printable, block.text.split("\n")))}
    if isinstance(block, doc.Paragraph):
        return {"kind": "paragraph", "text": printable(block.text)}
    title = printable(block.title)
    if isinstance(block, doc.Facts):
        return {"kind": "facts", "title": title, "lines": _lines(block.lines)}
    if isinstance(block, doc.Diagram):
        svg = draw(block).replace(
            "<svg ", '<svg xmlns="http://www.w3.org/2000/svg" font-family="Libertinus Serif" ', 1
        )
        size = [int(svg.partition(f' {key}="')[2].partition('"')[0]) for key in ("width", "height")]
        legible = block.nodes and max(size) <= _WIDEST_PICTURE
        return (
            {"kind": "picture", "title": title, "svg": svg, "width": size[0], "caption": block.caption}
            if legible
            else None
        )
    table = {
        "title": say("Annex: {title}", title=title) if block.annex else title,
        "intro": printable(block.intro if block.rows else block.empty),
        "annex": block.annex,
    }
    return table | (_grid(block) if block.layout == "grid" else _cards(block))


def _cards(table: doc.Table) -> dict[str, Any]:
    chapters = table.layout == "chapters"
    return {
        "kind": "chapters" if chapters else "cards",
        "cards": [
            {
                "heading": words(card.heading),
                "aside": ", ".join(map(words, card.asides)),
                "depth": min(card.row.depth, 6),
                "long": sum(1 + len(line) // _LINE_LENGTH for _, cell in card.lines for line in lines(cell))
                > _LINES_ON_A_PAGE,
                "lines": _lines(
                    (column.label, cell) for column, cell in card.lines if not (chapters and column.annexed)
                ),
            }
            for card in cards(table)
        ],
    }


def _grid(table: doc.Table) -> dict[str, Any]:
    shown = grid_columns(table)
    widths = []
    for index in shown:
        lengths = sorted(len(line) for row in table.rows[:500] for line in lines(row.cells[index])) or [0]
        widths.append(max(len(table.columns[index].label), min(lengths[len(lengths) * 9 // 10], 70)) + 3)
    rows = [[_text(row.cells[index]) for index in shown] for row in table.rows]
    return {
        "kind": "grid",
        "columns": [capitalised(table.columns[index].label) for index in shown],
        "widths": widths,
        "landscape": len(shown) >= _LANDSCAPE_FROM or (table.annex and sum(widths) > 120),
        "rows": [rows[start : start + _ROWS_IN_A_TABLE] for start in range(0, len(rows), _ROWS_IN_A_TABLE)],
    }


FORMAT = Format("pdf", (".pdf",), render, binary=True)

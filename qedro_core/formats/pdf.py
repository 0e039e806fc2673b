"""PDF, set by Typst. The document reaches the template as data, so users' text is never markup."""

import json
import warnings
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from qedro_core.errors import QedroError
from qedro_core.formats.base import Format, Style
from qedro_core.formats.parts.cells import cards, grid_columns, legend_of, lines, longest_bar, remarks, words
from qedro_core.formats.parts.fonts import as_codes, without_a_font
from qedro_core.formats.parts.svg import draw
from qedro_core.formats.parts.text_widths import (
    column_widths,
    fits,
    lines_needed,
    pieces_that_fit,
    usual_length,
)
from qedro_core.formats.parts.typesetting import check_installed, typeset
from qedro_core.model import document as doc
from qedro_core.model.printing import capitalised, printable, separator_of
from qedro_core.wording import current_language, say

_WIDEST_PICTURE = 1100
_LANDSCAPE_FROM = 6
# In points, as the template has them.
_TEXT_WIDTH, _LANDSCAPE_WIDTH, _CHART_WIDTH, _CELL_INSET = 481, 728, 120, 6
_LABEL_WIDTH = 11.5
"""In units of the type's size. No column of labels is narrower."""
_BULLET = "•\u00a0"
_LINE_LENGTH, _LINES_ON_A_PAGE = 50, 32
# Typst slows down on one very long table, so it gets several.
_ROWS_IN_A_TABLE = 500
_MOST_ROWS, _MOST_ITEMS = 1500, 60
_MOST_CARDS_WITHOUT_CONTENTS = 20

SetText = str | list[list[str]]
"""Plain text, or runs of text that each have a look."""


def render(document: doc.Document, style: Style) -> bytes:
    check_installed()
    verdict = document.verdict
    # What is signed for an authority is never shortened.
    shortens = not document.footer
    blocks = [
        _block(
            _shortened(block) if shortens and isinstance(block, doc.Table) else block,
            is_brief=document.is_brief,
        )
        for block in document.blocks
        if not isinstance(block, doc.Diagram) or block.nodes
    ]
    scope = {
        "kind": "scope",
        "title": document.scope.title,
        "lines": _lines(document.scope.lines),
        "limits": document.scope.limits,
    }
    data = {
        "title": printable(document.title),
        "head": _lines([*document.head, *_window(document.scope)]),
        "footer": printable(document.footer),
        "tone": verdict.tone,
        "verdict": style.headline(verdict),
        "reasons": [printable(reason) for reason in verdict.reasons],
        "beside": printable(verdict.beside),
        "legend": legend_of(document),
        "language": current_language().code,
        "words": {
            "page": say("Page {page} of {pages}"),
            "contents": say("Contents"),
            "review": say("Review and signature"),
            "draft": say("This record is a draft until the controller has reviewed and signed it."),
            "blanks": [say("Name"), say("Role"), say("Place and date"), say("Signature")],
        },
        "signed": document.to_be_signed,
        "brief": document.is_brief,
        # Otherwise its first page would have nothing but the title.
        "landscape": not document.to_be_signed and any(block.get("landscape") for block in blocks[:1]),
        "has_contents": document.to_be_signed
        or sum(len(block.get("cards", ())) for block in blocks) > _MOST_CARDS_WITHOUT_CONTENTS,
        "missing_fonts": "",
        "blocks": [
            *(block for block in blocks if not block.get("annex")),
            scope,
            *(block for block in blocks if block.get("annex")),
        ],
    }
    try:
        return typeset(_with_letters_that_print(data))
    except RuntimeError as error:
        raise QedroError(f"cannot make the PDF: {error}") from None


def _with_letters_that_print(data: dict[str, Any]) -> dict[str, Any]:
    if not (missing := without_a_font(json.dumps(data, ensure_ascii=False))):
        return data
    note = say(
        "This machine has no font for {count} of the characters in this document. "
        "Each is shown by its Unicode number.",
        count=len(missing),
    )
    warnings.warn(
        f"{note} Install a font such as Noto Sans for that script, and make the PDF again.", stacklevel=2
    )
    return dict(json.loads(as_codes(json.dumps(data | {"missing_fonts": note}, ensure_ascii=False), missing)))


def _shortened(table: doc.Table) -> doc.Table:
    """Nobody reads a thousand pages of names, and setting them takes gigabytes."""

    def short(cell: doc.Cell) -> doc.Cell:
        if not (isinstance(cell, doc.Items) and len(cell.items) > _MOST_ITEMS):
            return cell
        more = say(
            "and {count} more, which the JSON and the workbook list", count=len(cell.items) - _MOST_ITEMS
        )
        return replace(cell, items=[*cell.items[:_MOST_ITEMS], doc.Absent(more)])

    kept = table.rows[:_MOST_ROWS] if table.layout == "grid" else table.rows
    intro = table.intro
    if len(kept) < len(table.rows):
        left_out = say(
            "This shows the first {shown} of {total} rows. The JSON and the workbook have them all.",
            shown=len(kept),
            total=len(table.rows),
        )
        intro = f"{intro} {left_out}".strip()
    return replace(table, rows=[replace(row, cells=list(map(short, row.cells))) for row in kept], intro=intro)


def _window(scope: doc.Scope) -> list[doc.Line]:
    """The title page gives the dates, and the scope the exact times."""
    return [
        doc.Line(line.label, scope.dates or line.cell)
        for line in scope.lines
        if line.key == "window" and line.cell
    ]


def _text(cell: doc.Cell) -> SetText:
    runs = [[look, text.replace("§ ", "§\u00a0")] for look, text in _runs(cell)]
    return "".join(text for _, text in runs) if all(not look for look, _ in runs) else runs


def _runs(cell: doc.Cell) -> list[list[str]]:
    if isinstance(cell, doc.Sourced):
        noted = ", ".join(remarks(cell))
        return [
            ["", printable(cell.value) + (cell.sign or "").replace(" ", "\u00a0")],
            *([["flag" if cell.flag else "origin", f" ({noted})"]] if noted else []),
        ]
    if isinstance(cell, doc.Items):
        runs = [["", f"{printable(cell.lead)}:{chr(10) if cell.stacked else ' '}"]] if cell.lead else []
        texts = list(map(words, cell.items))
        between = "\n" if cell.stacked else separator_of(texts)
        # Where lines wrap, a new one does not show that an item begins.
        has_bullets = cell.stacked and len(texts) > 1
        for number, item in enumerate(cell.items):
            runs += [["", between]] * bool(number) + [["", _BULLET]] * has_bullets + _runs(item)
        return runs
    if isinstance(cell, datetime):
        return [["", current_language().minute(cell)]]
    return [["absent" if isinstance(cell, doc.Absent) else "", lines(cell)[0]]]


def _lines(facts: Iterable[doc.Line]) -> list[tuple[SetText, SetText]]:
    return [(_fitted(capitalised(printable(line.label)), _LABEL_WIDTH), _text(line.cell)) for line in facts]


def _block(block: doc.Block, *, is_brief: bool) -> dict[str, Any]:
    if isinstance(block, doc.Verbatim):
        return {"kind": "verbatim", "text": "\n".join(map(printable, block.text.split("\n")))}
    if isinstance(block, doc.Paragraph):
        return {"kind": "paragraph", "text": printable(block.text)}
    title = printable(block.title)
    if isinstance(block, doc.Facts):
        return {"kind": "facts", "title": title, "lines": _lines(block.lines)}
    if isinstance(block, doc.Diagram):
        drawing = draw(block)
        if max(drawing.width, drawing.height) > _WIDEST_PICTURE:
            marked = [f"! {node.label}: {node.note}" for node in block.nodes if node.warning]
            said = [say("This picture is too large for a page. The HTML page has it."), *marked]
            return {"kind": "lines", "title": title, "lines": list(map(printable, said))}
        svg = drawing.svg.replace(
            "<svg ", '<svg xmlns="http://www.w3.org/2000/svg" font-family="Libertinus Serif" ', 1
        )
        return {
            "kind": "picture",
            "title": title,
            "svg": svg,
            "width": drawing.width,
            "caption": block.caption,
        }
    table = {
        "title": say("Annex: {title}", title=title) if block.annex else title,
        "intro": printable(block.intro if block.rows else f"{block.intro} {block.empty}".strip()),
        "annex": block.annex,
    }
    return table | (_grid(block, is_brief=is_brief) if block.layout == "grid" else _cards(block))


def _cards(table: doc.Table) -> dict[str, Any]:
    chapters = table.layout == "chapters"
    return {
        "kind": "chapters" if chapters else "cards",
        "cards": [
            {
                "heading": words(card.heading),
                "aside": ", ".join(map(words, card.asides)),
                "problem": printable(card.row.placing.problem),
                "depth": min(card.row.depth, 6),
                "long": sum(1 + len(line) // _LINE_LENGTH for _, cell in card.lines for line in lines(cell))
                > _LINES_ON_A_PAGE,
                "lines": _lines(
                    doc.Line(column.label, cell)
                    for column, cell in card.lines
                    if not (chapters and column.annexed)
                ),
            }
            for card in cards(table)
        ],
    }


def _grid(table: doc.Table, *, is_brief: bool) -> dict[str, Any]:
    shown = grid_columns(table)
    labels = [capitalised(table.columns[index].label) for index in shown]
    rows = [[_text(row.cells[index]) for index in shown] for row in table.rows]
    columns = [[label, *(_bare(row[place]) for row in rows[:500])] for place, label in enumerate(labels)]
    length = sum(map(usual_length, columns))
    is_wide = len(shown) >= _LANDSCAPE_FROM or (
        length > 120 if table.annex else len(shown) > 4 and length > 200
    )
    is_landscape, size = is_wide and not is_brief, 8.5 if table.annex or is_brief else 9.5
    room = (_LANDSCAPE_WIDTH if is_landscape else _TEXT_WIDTH) - _CHART_WIDTH * bool(table.chart)
    widths = column_widths(columns, room / size - len(shown) * _CELL_INSET / size)

    def fitted(row: list[SetText]) -> list[SetText]:
        return [_fitted(text, width) for text, width in zip(row, widths, strict=True)]

    heights = [max(map(lines_needed, map(_bare, row), widths)) for row in rows]
    # Rows of several pages each are a narrow strip of text beside empty columns.
    if 4 * sum(height > _LINES_ON_A_PAGE for height in heights) > len(rows) and not table.chart:
        return _cards(table)
    longest = longest_bar(table)
    laid_out = [
        {
            "cells": fitted(texts),
            "long": height > _LINES_ON_A_PAGE // 2,
            "bar": [count / longest for count in row.bar if table.chart],
        }
        for row, texts, height in zip(table.rows, rows, heights, strict=True)
    ]
    return {
        "kind": "grid",
        "size": size,
        "columns": fitted([*labels]),
        "widths": [width * size + _CELL_INSET for width in widths],
        "landscape": is_landscape,
        "rows": [
            laid_out[start : start + _ROWS_IN_A_TABLE] for start in range(0, len(rows), _ROWS_IN_A_TABLE)
        ],
        "chart": list(map(printable, table.chart)),
    }


def _bare(text: SetText) -> str:
    return text if isinstance(text, str) else "".join(words for _, words in text)


def _fitted(text: SetText, width: float) -> SetText:
    """A word that is wider than its column gets places to break at, or it would overprint the next."""
    width -= _BULLET in _bare(text)
    if fits(_bare(text), width):
        return text
    runs = [["", text]] if isinstance(text, str) else text
    fitted: list[list[str]] = []
    for look, run in runs:
        for piece, is_hyphenated in pieces_that_fit(run, width):
            last = fitted[-1] if fitted else ["", " "]
            if not (piece[:1].isspace() or last[1][-1:].isspace()):
                fitted.append(last := ["break", ""])
            if is_hyphenated or not fitted or last[0] != look:
                fitted.append([f"{look}-" if is_hyphenated else look, piece])
            else:
                last[1] += piece
    return fitted


FORMAT = Format("pdf", (".pdf",), render, binary=True)

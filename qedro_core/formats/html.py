"""One HTML file that works offline, requests nothing, and reads well without its script."""

from base64 import b64encode
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from qedro_core.formats.base import Format, Style
from qedro_core.formats.parts.cells import LEGEND, Card, cards, column_key, grid_columns, lines, words
from qedro_core.formats.parts.svg import draw
from qedro_core.model import document as doc
from qedro_core.model.origins import Origin
from qedro_core.model.printing import capitalised, printable
from qedro_core.wording import current_language, say

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_CHOICES = 200
_FOLDED_FROM = 5


def render(document: doc.Document, style: Style) -> bytes:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": _cell,
        "label": _label,
        "words": words,
        "svg": _svg,
    }
    environment.tests |= {
        kind.__name__: _instance_test(kind) for kind in (doc.Table, doc.Facts, doc.Diagram, doc.Verbatim)
    }
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    annexes = [block for block in document.blocks if isinstance(block, doc.Table) and block.annex]
    page = environment.get_template("page.html").render(
        document=document,
        blocks=[
            *(block for block in document.blocks if not getattr(block, "annex", False)),
            document.scope,
            *annexes,
        ],
        mark=style.mark,
        legend=document.legend or LEGEND,
        say=say,
        language=current_language().code,
        cards=cards,
        column_key=column_key,
        grid_columns=grid_columns,
        filters=_filters(document),
        filter_values=_filter_values,
        folded=_folded,
        css=Markup((_TEMPLATES / "page.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return page.encode()


def _svg(diagram: doc.Diagram) -> Markup:
    return Markup(draw(diagram))


def _instance_test(kind: type) -> Any:
    return lambda value: isinstance(value, kind)


def _label(text: str) -> str:
    return capitalised(printable(text))


def _cell(cell: doc.Cell) -> Markup:
    return Markup(_html(cell))


def _html(cell: doc.Cell) -> str:
    if isinstance(cell, doc.Sourced):
        origin = Origin(cell.origin)
        notes = [("origin", str(origin.label))] * (not origin.is_evidence) + [("flag", cell.flag)] * bool(
            cell.flag
        )
        return _html(cell.value) + "".join(
            f' <span class="{kind}">({_html(text)})</span>' for kind, text in notes
        )
    if isinstance(cell, doc.Absent):
        return f'<span class="absent">{_html(cell.reason)}</span>'
    if isinstance(cell, datetime):
        return f"<time>{lines(cell)[0]}</time>"
    if isinstance(cell, doc.Items):
        lead = f"{_html(cell.lead)}: " if cell.lead else ""
        if cell.stacked and len(cell.items) > 1:
            return f"{lead}<ul>{''.join(f'<li>{_html(item)}</li>' for item in cell.items)}</ul>"
        return lead + ", ".join(map(_html, cell.items))
    return str(escape(lines(cell)[0]))


def _folded(column: doc.Column, cell: doc.Cell) -> int:
    """How many items a long list has that is folded away, or 0."""
    count = len(cell.items) if isinstance(cell, doc.Items) else 0
    return count if column.annexed and count >= _FOLDED_FROM else 0


def _plain_values(cell: doc.Cell) -> Iterator[str]:
    if isinstance(cell, doc.Items):
        yield from (value for item in cell.items for value in _plain_values(item))
    else:
        yield printable(cell.value) if isinstance(cell, doc.Sourced) else words(cell)


def _filter_values(table: doc.Table, row: doc.Row | Card) -> list[str]:
    cells = row.row.cells if isinstance(row, Card) else row.cells
    pairs = zip(table.columns, cells, strict=True)
    return [
        f"{column_key(column)}={value}"
        for column, cell in pairs
        if column.filters
        for value in _plain_values(cell)
    ]


def _filters(document: doc.Document) -> list[tuple[doc.Column, list[str]]]:
    """The columns that are worth filtering by, each with its values."""
    columns: dict[str, doc.Column] = {}
    choices: dict[str, set[str]] = {}
    for table in document.blocks:
        if isinstance(table, doc.Table) and table.main:
            columns |= {column_key(column): column for column in table.columns}
            for row in table.rows:
                for value in _filter_values(table, row):
                    key, _, choice = value.partition("=")
                    choices.setdefault(key, set()).add(choice)
    return [
        (columns[key], sorted(values)) for key, values in choices.items() if 1 < len(values) <= _MOST_CHOICES
    ]


FORMAT = Format("html", (".html", ".htm"), render)

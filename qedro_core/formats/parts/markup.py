"""Cells as HTML. Every text is escaped here, and nowhere else."""

import re
from collections.abc import Callable
from datetime import datetime
from html import escape

from qedro_core.formats.parts.cells import lines, remarks, words
from qedro_core.formats.parts.page_index import LinkTarget
from qedro_core.model import document as doc
from qedro_core.model.printing import printable, separator_of

LinkFor = Callable[[str], LinkTarget | None]
# A name may be broken anywhere to fit its column. A word may not.
_LONG_NAME = re.compile(r"(\S{29,}|\S*[/_]\S{12,})")


def no_link(_: str) -> None:
    return None


def text_html(text: str) -> str:
    text = printable(text)
    if len(text) < 14:
        return escape(text)
    pieces = _LONG_NAME.split(text) if len(text) < 2000 else ["", text]
    return "".join(
        f'<span class="name">{escape(piece)}</span>' if place % 2 else escape(piece)
        for place, piece in enumerate(pieces)
    )


def link_html(target: LinkTarget, inner: str) -> str:
    return f'<a href="#{target.anchor}">{inner}</a>'


def cell_html(cell: doc.Cell, link_for: LinkFor = no_link) -> str:
    if isinstance(cell, str):
        target = link_for(cell)
        return link_html(target, text_html(cell)) if target else text_html(cell)
    if isinstance(cell, doc.Sourced):
        notes = [("flag" if text == cell.flag else "origin", text) for text in remarks(cell)]
        value = cell_html(cell.value, link_for) + escape(cell.sign or "")
        return value + "".join(f' <span class="{kind}">({text_html(text)})</span>' for kind, text in notes)
    if isinstance(cell, doc.Absent):
        return f'<span class="absent">{text_html(cell.reason)}</span>'
    if isinstance(cell, datetime):
        return f"<time>{lines(cell)[0]}</time>"
    if isinstance(cell, doc.Items):
        lead, items = (
            f"{text_html(cell.lead)}: " if cell.lead else "",
            [cell_html(item, link_for) for item in cell.items],
        )
        if cell.stacked and len(items) > 1:
            return f"{lead}<ul>{' '.join(f'<li>{item}</li>' for item in items)}</ul>"
        return lead + separator_of(map(words, cell.items)).join(items)
    return escape(lines(cell)[0])


def css_text(text: str) -> str:
    """A string for a style sheet, in which nothing can end the string or the element."""
    return "'" + re.sub(r"[^\w ]", lambda found: f"\\{ord(found[0]):06x}", printable(text)) + "'"

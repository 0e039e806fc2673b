"""Draws a diagram as SVG. Shape, outline and words carry the meaning, and colour only repeats it."""

import re
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

from qedro_core.formats.parts.layout import lay_out
from qedro_core.model import document as doc
from qedro_core.model.printing import printable

_WIDTH, _LEAST_HEIGHT, _MARGIN = 176, 52, 4
_LINE_LENGTH, _LINE_HEIGHT = 25, 14
_MOST_LINES = 6
_PAGE_WIDTH = 900
_ARROW = 7
_INK, _FAINT = "#1d2733", "#5b6673"
# A line may break after a dot or a slash, inside a long word after a dash, and else anywhere.
_PIECES = re.compile(r"[^./]{0,24}[./]|[^./]{1,25}$|[^./]{0,24}[_ -]|.{1,25}")

Point = tuple[float, float]


class Drawing(NamedTuple):
    svg: str
    width: int
    height: int


def draw(diagram: doc.Diagram) -> Drawing:
    """Every box is as high as the fullest one needs, so that no note is cut."""
    texts = list(map(_lines_of, diagram.nodes))
    box = max(_LEAST_HEIGHT, _LINE_HEIGHT * max(map(len, texts), default=0) + 10)
    layout = lay_out(len(diagram.nodes), diagram.edges)
    # Left to right, unless top to bottom makes a picture that is too wide narrower.
    downwards = layout.layers * (_WIDTH + 44) > max(_PAGE_WIDTH + 200, layout.breadth * (_WIDTH + 14))
    step, pitch = (box + 30, _WIDTH + 14) if downwards else (_WIDTH + 44, box + 10)
    half = (box if downwards else _WIDTH) / 2

    def point(node: int, offset: float = 0) -> Point:
        along, across = layout.layer[node] * step + half + offset + _MARGIN, layout.across[node] * pitch
        return (across, along) if downwards else (along, across)

    shapes = []
    for route in layout.routes:
        sign = 1 if layout.layer[route[0]] < layout.layer[route[-1]] else -1
        path = f"M{_at(point(route[0], sign * half))}"
        for first, other in pairwise(route):
            end = half + _ARROW * (other == route[-1])
            path += (
                f"C{_at(point(first, sign * step / 2))} {_at(point(other, -sign * step / 2))} "
                f"{_at(point(other, -sign * end))}"
            )
            path += f"L{_at(point(other, sign * half))}" * (other != route[-1])
        tip, (x, y) = point(route[-1], -sign * half), point(route[-1], -sign * (half + _ARROW))
        wings = ((x - 4, y), (x + 4, y)) if downwards else ((x, y - 4), (x, y + 4))
        shapes.append(f'<path d="{path}" fill="none" stroke="{_FAINT}"/>')
        shapes.append(f'<path d="M{_at(tip)}L{_at(wings[0])}L{_at(wings[1])}Z" fill="{_FAINT}"/>')
    shapes += (
        shape
        for number, node in enumerate(diagram.nodes)
        for shape in _node(node, texts[number], point(number), box)
    )
    size = (layout.layers - 1) * step + 2 * half + 2 * _MARGIN, layout.breadth * pitch
    width, height = map(round, reversed(size) if downwards else size)
    svg = (
        f'<svg role="img" aria-label="{escape(printable(diagram.title))}" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="12" text-anchor="middle">{"".join(shapes)}</svg>'
    )
    return Drawing(svg, width, height)


def _at(point: Point) -> str:
    return f"{point[0]:.0f},{point[1]:.0f}"


def _node(node: doc.Node, texts: list[tuple[str, str]], centre: Point, box: int) -> Iterator[str]:
    (x, y), label, note = centre, printable(node.label), "! " * node.warning + printable(node.note)
    fill = "#fdf0d5" if node.warning else "#e3ecf7" if node.kind == "work" else "#fff"
    outline = ' stroke-dasharray="5 3" stroke-width="1.5"' * node.warning
    yield f"<g><title>{escape(f'{label}: {note}' if note else label)}</title>"
    yield (
        f'<rect x="{x - _WIDTH / 2:.0f}" y="{y - box / 2:.0f}" width="{_WIDTH}" height="{box}" '
        f'rx="{18 if node.kind == "work" else 2}" fill="{fill}" stroke="{_INK}"{outline}/>'
    )
    for number, (text, look) in enumerate(texts):
        baseline = y + _LINE_HEIGHT * (number - (len(texts) - 1) / 2) + 4
        yield f'<text x="{x:.0f}" y="{baseline:.0f}" fill="{look}">{escape(text)}</text>'
    yield "</g>"


def _lines_of(node: doc.Node) -> list[tuple[str, str]]:
    """Each line of a box, with its colour."""
    note = wrap("! " * node.warning + printable(node.note), _LINE_LENGTH)
    return [
        *((line, _INK) for line in _wrapped(printable(node.label), _MOST_LINES)),
        *((line, _FAINT) for line in note),
    ]


def _wrapped(label: str, most: int) -> list[str]:
    """Names differ at their ends, so one that is too long loses its start. The tooltip has it whole."""
    lines = [""]
    for piece in _PIECES.findall(label[-200:]):
        if len(lines[-1]) + len(piece) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += piece
    return lines if len(lines) <= most else [f"…{lines[-most]}", *lines[1 - most :]]

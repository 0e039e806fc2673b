"""CSV: the main table, with the verdict on every row."""

import csv
import io
import re
from datetime import datetime

from qedro_core.formats.base import Format, Style
from qedro_core.formats.parts.cells import GridValue, grid, main_table, words
from qedro_core.model.document import Document, Facts
from qedro_core.model.printing import printable
from qedro_core.wording import say

# Also after a semicolon, where a spreadsheet set to that separator would start a cell.
_FORMULA = re.compile(r"(?:^|(?<=[;\n]))(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_WINDOW = ("window", "period")


def render(document: Document, style: Style) -> bytes:
    table, verdict = main_table(document), document.verdict
    columns = grid(table)
    rows = list(zip(*(column.values for column in columns), strict=True)) or [
        (table.empty,) if columns else ()
    ]
    window = next((str(line.cell) for line in document.scope.lines if line.key in _WINDOW), "")
    stated = [style.headline(verdict), printable(window)]
    lines = _lines(document) if document.is_whole_in_csv else []
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(
        [
            say("verdict"),
            say("window"),
            *(_safe(printable(grid_column.column.label)) for grid_column in columns),
            say("reasons"),
            *(_safe(printable(label)) for label, _ in lines),
        ]
    )
    reasons = "\n".join(map(printable, filter(None, (*verdict.reasons, document.legend))))
    for row in rows:
        writer.writerow(
            map(
                _safe,
                [*stated, *row, *[""] * (len(columns) - len(row)), reasons, *(text for _, text in lines)],
            )
        )
        reasons = reasons and say("see the first row")
    # Without the byte-order mark, Excel misreads every umlaut.
    return out.getvalue().encode("utf-8-sig")


def _lines(document: Document) -> list[tuple[str, str]]:
    """What the document says outside its tables, with the labels."""
    of_the_whole = (line for line in (*document.head, *document.scope.lines) if line.key not in _WINDOW)
    facts = (block for block in document.blocks if isinstance(block, Facts))
    return [
        *((line.label, words(line.cell)) for line in of_the_whole),
        *((f"{block.title}: {line.label}", words(line.cell)) for block in facts for line in block.lines),
        (document.scope.title, printable(f"{document.verdict.beside} {document.scope.limits}")),
    ]


def _safe(value: GridValue) -> str | int:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return _FORMULA.sub("'", value) if isinstance(value, str) else value


FORMAT = Format("csv", (".csv",), render)

"""Cells as plain words, and tables as cards or grids, for every format to build on."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from qedro_core.model import document as doc
from qedro_core.model.origins import Origin
from qedro_core.model.printing import printable, separator_of
from qedro_core.wording import current_language, say, translatable

_BAR_SIGNS, _LONGEST_BAR = "█▒░", 24
LEGEND = translatable(
    "Evidence is what a job, an automated program, reported about itself as it ran. Such reports are "
    "called lineage. A value is evidence unless a word beside it says otherwise: 'mapping' and 'declared' "
    "mean that a person wrote it, and 'catalog' that a data catalogue holds it. The mark, "
    "a small black square, is given only "
    "when the purposes and legal bases all rest on evidence, and it is no approval."
)


def legend_of(document: doc.Document) -> str:
    """What explains the origins of its values."""
    return document.legend or (str(LEGEND) if document.to_be_signed and document.has_pipelines else "")


def remarks(cell: doc.Sourced, *, origin: bool = True) -> list[str]:
    """What stands in brackets after a value: its origin, unless that is evidence, and its flag."""
    is_named = origin and cell.sign is None and not Origin(cell.origin).is_evidence
    named = [str(Origin(cell.origin).label)] if is_named else []
    return [*named, *filter(None, [cell.flag])]


def lines(cell: doc.Cell, *, origin: bool = True) -> list[str]:
    """The cell in words, safe to print. Only stacked items take more than one line."""
    if isinstance(cell, str):
        return [printable(cell)]
    if isinstance(cell, doc.Sourced):
        noted, value = remarks(cell, origin=origin), cell.value + (cell.sign or "")
        return [printable(f"{value} ({', '.join(noted)})" if noted else value)]
    if isinstance(cell, doc.Absent):
        return [printable(cell.reason)]
    if isinstance(cell, datetime):
        return [current_language().time(cell)]
    if isinstance(cell, int):
        return [current_language().number(cell)]
    items = [line for item in cell.items for line in lines(item, origin=origin)]
    lead = [f"{printable(cell.lead)}:"] if cell.lead else []
    return lead + items if cell.stacked else [" ".join([*lead, separator_of(items).join(items)])]


def longest_bar(table: doc.Table) -> int:
    return max((sum(row.bar) for row in table.rows), default=0) or 1


def with_bars_as_text(table: doc.Table) -> doc.Table:
    """For a format that cannot draw: its chart as one more column."""
    if not table.chart:
        return table
    scale = min(1, _LONGEST_BAR / longest_bar(table))

    def bar(row: doc.Row) -> str:
        return "".join(
            sign * math.ceil(count * scale) for sign, count in zip(_BAR_SIGNS, row.bar, strict=False)
        )

    key = ", ".join(f"{sign} {name}" for sign, name in zip(_BAR_SIGNS, table.chart, strict=False))
    return replace(
        table,
        intro=f"{table.intro} {key}".strip(),
        columns=[*table.columns, doc.Column(say("chart"))],
        rows=[replace(row, cells=[*row.cells, bar(row)]) for row in table.rows],
    )


def column_key(column: doc.Column) -> str:
    """A plugin's report may give its columns no keys."""
    return column.key or column.label


def words(cell: doc.Cell) -> str:
    return "; ".join(lines(cell)).replace(":; ", ": ", 1)


class Card(NamedTuple):
    heading: doc.Cell
    asides: list[doc.Cell]
    lines: list[tuple[doc.Column, doc.Cell]]
    row: doc.Row


def cards(table: doc.Table, *, on_a_page: bool = False) -> Iterator[Card]:
    for row in table.rows:
        _, *rest = zip(table.columns, row.cells, strict=True)
        kept = [
            (column, cell)
            for column, cell in rest
            if column.only != "grid"
            and (on_a_page or not column.page_only)
            and not ((column.optional or column.aside) and isinstance(cell, doc.Absent))
        ]
        asides = [cell for column, cell in kept if column.aside]
        yield Card(row.cells[0], asides, [(column, cell) for column, cell in kept if not column.aside], row)


def left_out(column: doc.Column, cells: Iterable[doc.Cell]) -> bool:
    """An optional column that no row fills is not drawn."""
    return column.optional and all(isinstance(cell, doc.Absent) for cell in cells)


def grid_columns(table: doc.Table) -> list[int]:
    """The places of the columns that a page draws."""
    return [
        index
        for index, column in enumerate(table.columns)
        if column.only != "cards" and not left_out(column, (row.cells[index] for row in table.rows))
    ]


def tables(document: doc.Document) -> list[doc.Table]:
    """The tables as a spreadsheet wants them."""
    found = [block for block in document.blocks if isinstance(block, doc.Table)]
    return [table.as_grid or table for table in found]


def main_table(document: doc.Document) -> doc.Table:
    """The main tables as one, with a column that says which each row came from."""
    parts = [table for table in tables(document) if table.main]
    filled = [table for table in parts if table.rows] or parts[:1] or [doc.Table(document.title, [], [])]
    if len(filled) == 1:
        return filled[0]
    columns = list(
        {(column_key(column), column.only): column for table in filled for column in table.columns}.values()
    )
    rows, not_applicable = [], doc.Absent(say("n/a"), key="not-applicable")
    for table in filled:
        keys = [(column_key(column), column.only) for column in table.columns]
        for row in table.rows:
            found = dict(zip(keys, row.cells, strict=True))
            first, *rest = (
                found.get((column_key(column), column.only), not_applicable) for column in columns
            )
            rows.append(doc.Row([first, table.short or table.title, *rest]))
    return doc.Table(
        say("Entries"), [columns[0], doc.Column(say("section"), key="section"), *columns[1:]], rows, main=True
    )


GridValue = str | int | datetime


class GridColumn(NamedTuple):
    column: doc.Column
    values: list[GridValue]
    cells: Sequence[doc.Cell]


def grid(table: doc.Table) -> list[GridColumn]:
    """A spreadsheet's columns. Numbers and times keep their type, and origins get their own column."""
    columns = []
    for index, column in enumerate(table.columns):
        if column.only == "cards" or column.page_only:
            continue
        cells = [row.cells[index] for row in table.rows]
        values: list[GridValue] = [
            cell if isinstance(cell, int | datetime) else "\n".join(lines(cell, origin=not column.sourced))
            for cell in cells
        ]
        columns.append(GridColumn(column, values, cells))
        if column.sourced:
            origins: list[GridValue] = [
                ", ".join(str(origin.label) for origin in origins_of(cell)) for cell in cells
            ]
            columns.append(
                GridColumn(
                    doc.Column(
                        say("{column} provenance", column=column.label),
                        key=f"{column_key(column)}_provenance",
                        optional=column.optional,
                    ),
                    origins,
                    cells,
                )
            )
    return columns


def origins_of(cell: doc.Cell) -> list[Origin]:
    if isinstance(cell, doc.Items):
        return list(dict.fromkeys(origin for item in cell.items for origin in origins_of(item)))
    return [Origin(cell.origin) if isinstance(cell, doc.Sourced) else Origin.ABSENT]

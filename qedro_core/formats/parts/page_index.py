"""Works out a page's anchors, links and filters from how its rows are placed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qedro_core.formats.parts.cells import column_key, words
from qedro_core.model import document as doc
from qedro_core.model.printing import printable

_MOST_CHOICES = 300
FilterValues = dict[str, set[str]]
"""For each column that filters, a row's values."""


class LinkTarget(NamedTuple):
    anchor: str
    heading: str


class Filter(NamedTuple):
    key: str
    label: str
    choices: list[tuple[int, str]]
    """Each with the number that rows have for it."""


def placed_rows(table: doc.Table, section: str) -> list[tuple[str, doc.Row]]:
    """Each row with its anchor. Problems come first, except in a tree, whose order has a meaning."""
    rows = [(f"{section}-{number}", row) for number, row in enumerate(table.rows, 1)]
    return rows if table.layout == "tree" else sorted(rows, key=lambda pair: not pair[1].placing.problem)


class PageIndex:
    """One rule filters every row: it has its own values, or else those of what it is about."""

    def __init__(self, sections: Sequence[tuple[str, object]]) -> None:
        tables = [(section, block) for section, block in sections if isinstance(block, doc.Table)]
        self.targets = {f"table:{table.title}": LinkTarget(section, table.title) for section, table in tables}
        self.problems: dict[str, tuple[LinkTarget, str]] = {}
        self.first_with: dict[tuple[str, str], str] = {}
        """For a filter's key and value, the first row of a list that has it. An overview is no such list."""
        self._values: dict[str, FilterValues] = defaultdict(lambda: defaultdict(set))
        self._holders: dict[str, dict[str, None]] = defaultdict(dict)
        self._labels: dict[str, str] = {}
        choices: FilterValues = defaultdict(set)
        for section, table in sorted(tables, key=lambda pair: not pair[1].main):
            for anchor, row in placed_rows(table, section):
                self._note(table, row, anchor, choices)
        usable = {
            key: sorted(values, key=str.casefold)
            for key, values in choices.items()
            if len(values) <= _MOST_CHOICES
        }
        self._numbers = {
            pair: number
            for number, pair in enumerate((key, value) for key in usable for value in usable[key])
        }
        # With one value a filter would show everything.
        self.filters = [
            Filter(key, label, [(self._numbers[key, value], value) for value in usable[key]])
            for key, label in self._labels.items()
            if len(usable.get(key, ())) > 1
        ]

    def _note(self, table: doc.Table, row: doc.Row, anchor: str, choices: FilterValues) -> None:
        placing, own = row.placing, self._own_values(table, row)
        target = LinkTarget(anchor, words(row.cells[0])) if row.cells else LinkTarget(anchor, "")
        if placing.key:
            target = self.targets.setdefault(placing.key, target)
        if placing.problem:
            self.problems.setdefault(
                anchor, (target if table.page_only else target._replace(anchor=anchor), placing.problem)
            )
        for key, values in own.items():
            choices[key] |= values
            for value in () if table.page_only else values:
                self.first_with.setdefault((key, value), anchor)
            for name in (placing.key, *placing.holds):
                self._values[name][key] |= values
        for name in placing.holds if placing.key else ():
            self._holders[name][placing.key] = None

    def _own_values(self, table: doc.Table, row: doc.Row) -> FilterValues:
        values: FilterValues = {}
        for column, cell in zip(table.columns, row.cells, strict=True):
            if column.filters:
                self._labels.setdefault(column_key(column), column.label)
                values[column_key(column)] = set(_plain_values(cell))
        return values | {key: set(map(printable, own)) for key, own in row.placing.filters.items()}

    def numbers_of(self, table: doc.Table, row: doc.Row) -> str:
        values: FilterValues = defaultdict(set)
        for name in row.placing.about:
            for key, inherited in self._values.get(name, {}).items():
                values[key] |= inherited
        values |= self._own_values(table, row)
        found = (self._numbers.get((key, value)) for key, own in values.items() for value in own)
        return " ".join(map(str, sorted(number for number in found if number is not None)))

    def concerned(self, row: doc.Row) -> list[LinkTarget]:
        """What the row is about, and the rows that hold that, such as the entries of a job."""
        names = (key for name in row.placing.about for key in (*self._holders.get(name, ()), name))
        return [
            self.targets[name]
            for name in dict.fromkeys(names)
            if name in self.targets and name != row.placing.key
        ]

    def named(self, text: str) -> LinkTarget | None:
        """The row of the job or dataset that has this name."""
        return self.targets.get(f"dataset:{text}") or self.targets.get(f"job:{text}")


def _plain_values(cell: doc.Cell) -> Iterator[str]:
    if isinstance(cell, doc.Items):
        yield from (value for item in cell.items for value in _plain_values(item))
    else:
        yield printable(cell.value) if isinstance(cell, doc.Sourced) else words(cell)

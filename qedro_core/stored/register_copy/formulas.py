"""Follows the formulas of a register, to find the cells from which another activity takes a value."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils import column_index_from_string, range_boundaries

from qedro_core.documents.registers.layout import RegisterTable
from qedro_core.documents.registers.review_columns import REVIEW_COLUMNS

_LAST = 2**20
_CANNOT_BE_FOLLOWED = ("INDIRECT(", "OFFSET(")
_TAKE_NO_VALUE = ("ROW(", "ROWS(", "COLUMN(", "COLUMNS(")
_SAME_ROW = re.compile(r"\[(?:#this row|@)")  # As a formatted table spells it.


class _Area(NamedTuple):
    """Rows count from 1, and columns from 0."""

    sheet: str
    rows: range = range(_LAST + 1)
    columns: range = range(_LAST)


class FormulaSources:
    """`formulas` gives those of a sheet by row and column. `names` has the named ranges and tables.

    A reference that cannot be followed is taken to mean the whole table.
    """

    def __init__(
        self,
        table: RegisterTable,
        formulas: Callable[[str], Mapping[tuple[int, int], str]],
        names: Mapping[str, str],
    ) -> None:
        self._table, self._names = table, names
        self._takers: dict[_Area, set[int]] = defaultdict(set)
        self._fields = {
            column_index_from_string(own.place) - 1
            for own in table.columns
            if own.field not in (None, *REVIEW_COLUMNS)
        }
        waiting = [
            (area, row)
            for (row, column), formula in formulas(table.sheet).items()
            if table.header[-1] < row <= table.last_row and column in self._fields
            for area in self._areas(formula, table.sheet)
        ]
        while waiting:
            area, taker = waiting.pop()
            # Of two rows, one is always another than the one that is asked about.
            if taker not in self._takers[area] and len(self._takers[area]) < 2:
                self._takers[area].add(taker)
                for formula in _within(area, formulas(area.sheet)):
                    waiting += ((further, taker) for further in self._areas(formula, area.sheet))

    def is_taken_by_another_row(self, row: int, column: int) -> bool:
        return column in self._fields and any(
            area.sheet == self._table.sheet and row in area.rows and column in area.columns and takers - {row}
            for area, takers in self._takers.items()
        )

    def _areas(self, formula: str, sheet: str) -> Iterator[_Area]:
        try:
            tokens = Tokenizer(f"={formula}").items
        except (TokenizerError, IndexError):
            yield _Area(self._table.sheet)
            return
        for before, token in zip(("", *(own.value.upper() for own in tokens)), tokens, strict=False):
            name = token.value.lower()
            if token.value.upper() in _CANNOT_BE_FOLLOWED:
                yield _Area(self._table.sheet)
            elif token.subtype == Token.RANGE and not (before in _TAKE_NO_VALUE or _SAME_ROW.search(name)):
                yield self._area(self._names.get(name.partition("[")[0], token.value), sheet)

    def _area(self, reference: str, sheet: str) -> _Area:
        named, _, cells = reference.rpartition("!")
        with suppress(ValueError):
            left, top, right, bottom = range_boundaries(cells)
            return _Area(
                named.strip("'").replace("''", "'") or sheet,
                range(top or 1, (bottom or _LAST) + 1),
                range((left or 1) - 1, right or _LAST),
            )
        return _Area(self._table.sheet)


def _within(area: _Area, formulas: Mapping[tuple[int, int], str]) -> list[str]:
    is_small = len(area.rows) * len(area.columns) < len(formulas)
    places = ((row, column) for row in area.rows for column in area.columns) if is_small else formulas
    return [
        formulas[own] for own in places if own in formulas and own[0] in area.rows and own[1] in area.columns
    ]

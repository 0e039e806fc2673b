"""Finds the items of Art. 30 that have no column in a register."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from qedro_core.documents.registers.headings import Headings, is_one_of, patterns
from qedro_core.documents.registers.layout import Column, Layout
from qedro_core.documents.words.lists import plain
from qedro_core.model.fields import BY_KEY
from qedro_core.model.paths import AnyPath
from qedro_core.wording import Message, some, translatable

_LEAST_LIKENESS = 0.7
_MOST_ROWS_ASKED = 10
_OF_A_PROCESSOR = ("transfers", "security_measures")
_ITEMS = ("purpose", "subject_type", "data_category", "recipients", "retention", *_OF_A_PROCESSOR)


class MissingColumn(NamedTuple):
    sheet: str
    field: str
    advice: Message
    is_said_once: bool
    """And not for each row. A column with no field may well hold it, or one text may cover all rows."""


def missing_columns(path: AnyPath, layout: Layout, headings: Headings) -> Iterator[MissingColumn]:
    """A column that the config maps to `further` is known to hold none."""
    by_sheet: dict[str, list[Column]] = defaultdict(list)
    for column in layout.columns:
        by_sheet[column.sheet].append(column)
    rows = Counter(row.sheet for row in layout.rows)
    forms = {row.sheet for row in layout.rows if row.is_form}
    of_controllers = {row.sheet for row in layout.rows if row.texts("role") != ["processor"]}
    for sheet in (sheet for sheet in by_sheet if sheet not in forms):
        columns, place = by_sheet[sheet], f"{path.name}, '{sheet}'" if sheet else path.name
        unknown = [
            own.heading
            for own in columns
            if own.heading and not (own.field or headings.mapped(own.heading))
            if not is_one_of(own.heading.rpartition(" / ")[2], "no_field")
        ]
        for key in _ITEMS if sheet in of_controllers else _OF_A_PROCESSOR:
            if all(column.field != key for column in columns):
                is_general = key == "security_measures" and rows[sheet] > _MOST_ROWS_ASKED
                yield MissingColumn(sheet, key, _advice(place, key, unknown), bool(unknown) or is_general)


def _advice(place: str, key: str, unknown: list[str]) -> Message:
    if not unknown:
        return translatable("{place} has no column for: {field}.", place=place, field=BY_KEY[key].title)
    names = re.findall(r"[a-z]{6,}", " ".join(patterns("fields", key)))
    likeness = {
        heading: max(
            SequenceMatcher(a=word, b=name).ratio() for name in names for word in plain(heading).split()
        )
        for heading in unknown
    }
    likeliest = sorted(likeness, key=lambda heading: -likeness[heading])
    return translatable(
        "{place} has no column for: {field}. If one with no field holds that ({headings}), map it under "
        "'columns:' in the config, as in '{heading}: {key}'. Otherwise add a column.",
        place=place,
        field=BY_KEY[key].title,
        headings=some(likeliest, 5, separator="; "),
        heading=likeliest[0] if likeness[likeliest[0]] >= _LEAST_LIKENESS else translatable("HEADING"),
        key=key,
    )

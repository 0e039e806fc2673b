"""Reads a sheet with a form for each activity, such as the CNIL's fiche. Labels stand in the first column."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from qedro_core.documents.registers.headings import Headings, is_one_of, patterns
from qedro_core.documents.registers.layout import (
    ROWS_SEARCHED,
    Column,
    Doubt,
    Layout,
    RegisterCell,
    WrittenRow,
)
from qedro_core.documents.registers.review_columns import APPROVAL_COLUMNS
from qedro_core.documents.registers.sheets import CellContent, Sheet, UnreadCell, cell_address
from qedro_core.documents.registers.tables import heads_a_table, read_tables
from qedro_core.documents.translations import OneValue
from qedro_core.documents.vocabulary import load_vocabulary
from qedro_core.documents.words.answers import is_blank, says_none
from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.wording import translatable

_LIST_BLOCKS = (
    "data_category",
    "special_category",
    "subject_type",
    "recipients",
    "security_measures",
    "transfers",
)
_ABOVE_A_NAME = (
    "reference",
    "controller",
    "owner",
    "role",
    "status",
    "active",
    "introduced",
    "last_changed",
    "ended",
)
_MAY_GO_ON = (*_LIST_BLOCKS, "retention", "legal_basis", "purpose", "description")
_LEAST_LABELS = 3
_NO_FORM = 0
_Values = dict[int, CellContent]


def read_forms(sheet: Sheet, headings: Headings) -> Layout | None:
    rows = {number: found for number, row in sheet.rows.items() if (found := _written(enumerate(row)))}
    margin = min((min(values) for values in rows.values()), default=0)
    # A form may be struck out together with its labels.
    for number in (number for number, texts in sheet.struck.items() if margin in texts):
        rows[number] = {margin: sheet.struck[number][margin], **rows.get(number, {})}
    rows = dict(sorted(rows.items()))
    if not any(
        headings.field(values.get(margin)) == "title" for values in list(rows.values())[:ROWS_SEARCHED]
    ):
        return None
    labels = {number: headings.field(values.get(margin)) for number, values in rows.items()}
    # In a table, the name's heading has other headings beside it.
    starts = [
        number
        for number, key in labels.items()
        if key == "title"
        and sum(bool(headings.field(value)) for value in rows[number].values()) < _LEAST_LABELS
    ]
    below = {key for number, key in labels.items() if starts and number >= starts[0]}
    if len(below - {None}) < _LEAST_LABELS:
        return None
    layout, end_of_sheet = Layout(), max(rows) + 1
    # A line such as "Traitement : T-01" above a form belongs to that form, and begins none of its own.
    banners = [
        start
        for start, end in pairwise(starts)
        if rows[start][margin] != rows[end][margin]
        if not any(labels.get(number) not in (None, "description") for number in range(start + 1, end))
    ]
    leading = {} if headings.as_in_0_2 else _lines_above_the_names(rows, margin, starts, banners, headings)
    taken = {number for numbers in leading.values() for number in numbers}
    remarks = () if headings.as_in_0_2 else _columns_of_remarks(rows, margin, starts[0])
    top = [row for number, row in rows.items() if number < starts[0] and number not in taken]
    above_the_forms = tuple(tuple(map(str, row.values())) for row in top if len(row) == 1)
    titles: tuple[str, ...] = ()
    for start, end in pairwise((*starts, end_of_sheet)):
        if start in banners:
            continue
        own = {number: rows[number] for number in range(start, end) if number in rows and number not in taken}
        # A line above that the form has too is the sheet's.
        repeated = {row.get(margin) for row in own.values()}
        own = {at: rows[at] for at in leading.get(start, ()) if rows[at].get(margin) not in repeated} | own
        is_struck = len(own[start]) == 1 and start in sheet.struck
        for number in {*range(start, end)} - taken if is_struck else ():
            own[number] = _written(sorted((sheet.struck.get(number, {}) | own.get(number, {})).items()))
        answers = {
            number: {at: own[number][at] for at in own[number] if at not in remarks} for number in sorted(own)
        }
        form = WrittenRow(sheet.name, start, list(_cells(answers, margin, headings)), is_form=True)
        form.above_the_headings, form.titles = above_the_forms, titles
        # A line of its own at the end of one form may be the title of the next.
        last = max(answers)
        is_a_title = len(answers[last]) == 1 and margin in answers[last] and not labels[last]
        titles = (str(answers[last][margin]), *titles[:1]) if is_a_title else titles
        form.blank_headings = {str(row[margin]) for row in answers.values() if row.keys() == {margin}}
        form.blank_headings -= {cell.heading.partition(" / ")[0] for cell in form.cells}
        struck = sum(number in sheet.struck for number in range(start, end))
        form.has_struck_name, form.is_struck = is_struck, is_struck and 2 * struck > len(form.cells)
        filled = (cell for cell in form.cells if int(cell.row) >= start)
        if any(cell.field not in (None, "reference") for cell in filled):
            layout.rows.append(form)
        else:
            address = cell_address(margin, start)
            layout.doubts.append(Doubt(sheet.name, address, translatable("The form is not filled in.")))
    first_cells = {(cell.heading, cell.field): cell for form in reversed(layout.rows) for cell in form.cells}
    layout.columns = [Column(sheet.name, cell.address, *key) for key, cell in first_cells.items()]
    # Their list may stand above the forms.
    above = {
        number: row
        for number, row in sheet.rows.items()
        if number < starts[0]
        and not any(
            is_one_of(text, "fiche", kind)
            for text in row[: margin + 1]
            for kind in ("titles", "plain_blocks")
        )
    }
    if not headings.as_in_0_2 and any(heads_a_table(row, headings) for row in above.values()):
        layout.extend(read_tables(replace(sheet, rows=above), headings) or Layout())
    return layout


def _lines_above_the_names(
    rows: dict[int, _Values], margin: int, starts: list[int], banners: list[int], headings: Headings
) -> dict[int, list[int]]:
    """For each form, the lines such as its number that come before its name.

    Where only the first has them, they are the sheet's, and its controller is that of every form.
    """

    def label(number: int) -> str:
        return str(rows[number].get(margin, ""))

    def is_a_line(number: int) -> bool:
        is_known = headings.field(label(number)) in _ABOVE_A_NAME or _is_of_an_approval(label(number))
        return is_known and not heads_a_table(list(rows[number].values()), headings)

    numbers = sorted(rows.keys() - banners)

    def above(start: int, most: int) -> list[int]:
        end = bisect_left(numbers, start)
        return numbers[max(0, end - most) : end][::-1]

    first, *others = (start for start in starts if start not in banners)
    top = above(first, len(_ABOVE_A_NAME))
    # A label that the last form has below its name stands below the name in every form.
    at_the_end = {label(number) for number in numbers if others and number > others[-1]}
    labels = {
        label(number)
        for number in top
        if label(number) and (first - 1 in top or label(number) not in at_the_end)
    }
    found = {first: sorted(filter(is_a_line, top))}
    of_neither: list[int] = []
    for start in others:
        near = above(start, len(_ABOVE_A_NAME) + 1)
        lines = [number for step, number in enumerate(near, 1) if number == start - step]
        # An empty row parts two forms. Without one, the labels must be those above the first.
        if len(lines) == len(near) or not all(is_a_line(own) or label(own) in labels for own in lines):
            lines = list(takewhile(lambda number: label(number) in labels, lines[: len(top)]))
        if first - 1 not in top:  # The first form has an empty row above its name, so the others may too.
            lines = lines or list(takewhile(lambda number: label(number) in labels, near[: len(top)]))
        # An approval that may as well end the form before is that of neither.
        unsure = [own for own in lines if _is_of_an_approval(label(own)) and label(own) not in labels]
        of_neither += (own for own in unsure if label(own) not in at_the_end)
        found[start] = sorted(own for own in lines if is_a_line(own) and own not in unsure)
    if others and not any(found.get(start) for start in others):
        shared = [number for number in found[first] if headings.field(label(number)) == "controller"]
        found = dict.fromkeys((first, *others), shared)
    return found | {_NO_FORM: of_neither}


def _columns_of_remarks(rows: dict[int, _Values], margin: int, start: int) -> set[int]:
    """Those beside the answers that are headed so, above the first form."""
    headed = (row for number, row in rows.items() if number < start)
    found = {
        at
        for row in headed
        for at, text in row.items()
        if at > margin + 1
        and (is_one_of(text, "remarks") or is_one_of(row.get(margin + 1), "fiche", "answers"))
    }
    return found if rows[start].keys() - found - {margin} else set()


def _written(cells: Iterable[tuple[int, CellContent]]) -> _Values:
    """The cells of a row, without the help and the prompts that the template came with."""
    prompts = tuple(patterns("fiche", "prompts"))
    return {
        index: value
        for index, value in cells
        if value and not (isinstance(value, str) and value.lower().startswith(prompts))
    }


def _cells(rows: dict[int, _Values], margin: int, headings: Headings) -> Iterator[RegisterCell]:
    block, heading, section = None, "", ""
    columns: _Values = {}
    labels: dict[int, str] = {}
    seen: set[str | None] = set()
    previous: str | None = None
    for number, row in rows.items():
        label = " ".join(str(row.get(margin, "")).split())
        if not (label or columns or headings.as_in_0_2):
            if any(map(_is_no_answer, row.values())):
                continue
            label = labels.get(number - 1, "")  # A line without a label goes on with the one above.
        labels[number] = label if headings.field(label) in _MAY_GO_ON else ""
        if is_one_of(label, "fiche", "titles"):
            return
        values = {index: value for index, value in row.items() if index != margin}
        key = headings.field(label)
        if key in seen and is_one_of(label, "remarks") and not headings.as_in_0_2:
            key = None
        seen.add(key)
        follows_an_item, previous = previous is not None, key
        section = "" if key else section
        heads_columns = all(is_one_of(value, "fiche", "columns") for value in values.values())
        if heads_columns and (
            key in _LIST_BLOCKS or key == "purpose" or is_one_of(label, "fiche", "plain_blocks")
        ):
            # "Destinataire 2", left empty, is a row of its block and does not begin another.
            if values or key != block:
                block, heading, columns = key, label, values
        elif not values:
            # An unknown label on a line of its own heads a part of the block, or something else.
            if (
                label
                and not (key or columns or headings.as_in_0_2)
                and not is_one_of(label, "fiche", "hints")
            ):
                section = label
                block, heading = (block, heading) if _divides(block, label) else (None, label)
            continue
        else:
            address = cell_address(min(values), number)
            # With no headings for its columns, the block may be just an item that was left blank.
            if block in _LIST_BLOCKS and label and key != block and not (columns or headings.as_in_0_2):
                section = section if rows.get(number - 1, {}).keys() == {margin} else ""
                block, heading = None, ""
            if unread := [value for value in values.values() if isinstance(value, UnreadCell)]:
                yield RegisterCell(block or key, heading or label, unread[0], address)
            texts = {index: value for index, value in values.items() if isinstance(value, str)}
            if texts and block in _LIST_BLOCKS and key in (None, block, "transfer_recipient"):
                part = f" ({section.rstrip(': ')})" if section and not label else ""
                by_heading = {str(columns.get(index, index)): text + part for index, text in texts.items()}
                yield from _of_list(RegisterCell(block, heading, label, address), by_heading, headings)
            elif texts:
                first, *others = texts.values()
                if key == "controller":
                    yield RegisterCell(key, label, first, address)
                if key != "controller" or others:
                    key = (
                        None
                        if key == "controller"
                        else key or ("description" if block == "purpose" else None)
                    )
                    whole = (
                        f"{section} / {label}" if section and _is_of_an_approval(label) else label or heading
                    )
                    is_unsure = (
                        key == "ended"
                        and is_one_of(label, "bare_ends")
                        and not (follows_an_item or headings.mapped(label))
                    )
                    yield RegisterCell(
                        key,
                        whole,
                        ", ".join(texts.values()),
                        address,
                        is_new=is_unsure and not headings.as_in_0_2,
                    )


def _is_of_an_approval(label: str) -> bool:
    return any(is_one_of(label, "review_columns", key) for key in APPROVAL_COLUMNS)


def _divides(block: str | None, label: str) -> bool:
    """Measures are sorted under any words, which their texts then keep. Recipients are sorted by role."""
    if block == "security_measures":
        return not is_one_of(label, "remarks")
    return block == "recipients" and is_one_of(label, "fiche", "kinds_of_recipients")


def _is_no_answer(text: CellContent) -> bool:
    """For a line without a label."""
    is_in_brackets = isinstance(text, str) and re.fullmatch(r"\(.*\)", text)
    return bool(is_in_brackets) or is_one_of(text, "fiche", "hints") or is_one_of(text, "rows", "footers")


def _of_list(row: RegisterCell, texts: dict[str, str], headings: Headings) -> Iterator[RegisterCell]:
    """One row of a block. `row.value` is its label, and `texts` are by the headings of their columns."""
    if row.field == "transfers":
        parts = {"recipients": "transfer_recipient", "safeguard": "safeguard"}
        for heading, text in texts.items():
            is_country = heading.lower().startswith("pays") or len(texts) == 1
            key = parts.get(headings.field(heading) or "", "transfers" if is_country else None)
            yield RegisterCell(key, f"{row.heading} / {heading}", text, row.address, about=row.address)
        return
    periods = {heading: text for heading, text in texts.items() if headings.field(heading) == "retention"}
    words = [text for heading, text in texts.items() if heading not in periods]
    if row.field in CATEGORY_KEYS:
        if words and all(is_blank(text) or says_none(text, row.field) for text in words):
            return
        words = [*filter(None, [str(row.value)]), *words]
        # The fiche lists offences among the sensitive data, but Art. 10 covers them and not Art. 9.
        if words and "criminal-offences" in load_vocabulary(None).named_in("data_category", words[0]):
            row = row._replace(field="data_category")
    # The drop-down value "Autres (à préciser)" asks for the details that follow it.
    if words[1:] and (kind := re.sub(r"(?i) ?\(à préciser\)$", "", words[0])) != words[0]:
        row, words[0] = row._replace(is_new=True), kind
    value = OneValue(f"{words[0]} ({', '.join(words[1:])})" if len(words) > 1 else "".join(words))
    if value:
        yield row._replace(value=value)
    yield from (
        RegisterCell("retention", heading, text, row.address, about=value)
        for heading, text in periods.items()
    )

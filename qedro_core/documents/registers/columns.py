"""Finds the rows of headings in a sheet that has a row for each activity, and the field of each column."""

from collections.abc import Sequence
from itertools import islice, zip_longest

from msgspec.structs import replace

from qedro_core.documents.registers.headings import (
    FURTHER,
    Headings,
    field_in_0_2,
    heads_something_else,
    is_one_of,
)
from qedro_core.documents.registers.layout import ROWS_SEARCHED, Column
from qedro_core.documents.registers.sheets import CellContent, Sheet, column_letters
from qedro_core.documents.words.answers import says_none, says_yes

NAMING_FIELDS = ("id", "title", "job", "purpose")
_ONE_COLUMN_EACH = (
    "id",
    "title",
    "job",
    "reference",
    "controller",
    "role",
    "introduced",
    "last_changed",
    "ended",
    "status",
)


def header_rows(sheet: Sheet, headings: Headings) -> list[int]:
    """The row with the most known headings, and the rows of headings right above and below it."""
    first_rows = list(sheet.rows)[:ROWS_SEARCHED]
    fields = {
        number: [headings.field(value) for value in sheet.rows[number] if value] for number in first_rows
    }
    if not fields:
        return []
    best = max(fields, key=lambda number: len(set(filter(None, fields[number]))))
    header = [best]
    earlier, later = first_rows[: first_rows.index(best)], first_rows[first_rows.index(best) + 1 :]
    for above in earlier[-1:]:
        values, known = list(filter(None, sheet.rows[above])), sum(map(bool, fields[above]))
        is_near = known > 2 or (known and above == best - 1)
        if len(values) > 1 and is_near and not any(str(value).endswith(":") for value in values):
            header.insert(0, above)
    for below in later[: 3 - len(header)]:
        pairs = list(zip_longest(sheet.rows[header[-1]], sheet.rows[below], fillvalue=""))
        merged_down = any((below, index) in sheet.carried for index in range(len(pairs)))
        if not (merged_down or _heads_groups(pairs) or _repeats_headings(pairs, headings)):
            break
        header.append(below)
    found = {key for number in header for key in fields[number] if key}
    is_a_processors = not headings.as_in_0_2 and any(
        is_one_of(text, "processor", "categories") for text in sheet.rows[best]
    )
    return header if len(found) > 1 and (is_a_processors or found & set(NAMING_FIELDS)) else []


def _repeats_headings(pairs: list[tuple[CellContent, CellContent]], headings: Headings) -> bool:
    """Whether the lower row says the upper one's headings in other words.

    An activity's values never all do.
    """
    fields = [(headings.field(upper), headings.field(lower)) for upper, lower in pairs if lower]
    known = [(upper, lower) for upper, lower in fields if lower or upper in NAMING_FIELDS]
    return (
        len(known) > 2
        and len(known) * 2 > len(fields)
        and all(upper in (None, lower) for upper, lower in known)
    )


def _heads_groups(pairs: list[tuple[CellContent, CellContent]]) -> bool:
    """Whether the row has "intern" and "extern" under one "Empfänger", and nothing under the other
    headings.
    """
    filled = [index for index, (_, lower) in enumerate(pairs) if lower]
    without_heading = [index for index in filled if not pairs[index][0]]
    return bool(without_heading) and all(
        index - 1 in filled if index in without_heading else index + 1 in without_heading for index in filled
    )


def columns_of(sheet: Sheet, header: list[int], headings: Headings) -> tuple[list[Column], set[str]]:
    """With the letters of those whose field 0.2.0 did not know."""
    found, group = [], ""
    for values in zip_longest(*(sheet.rows[number] for number in header), fillvalue=""):
        top, *lower = (value if isinstance(value, str) else "" for value in values)
        own = [text for text in lower if text and text != top]
        # A heading over several columns is written only above the first of them.
        group = (top or group) if own else ""
        found.append(list(dict.fromkeys(filter(None, (top or group, *own)))))
    mapped = {headings.mapped(text) for texts in found for text in texts}
    # "No" beside "Yes" is an answer to their group's question, and no number.
    asking = {own[0] for own in found if own[1:] and says_yes(own[-1]) and not headings.as_in_0_2}
    are_denials = [bool(own[1:]) and own[0] in asking and says_none(own[-1]) for own in found]
    keys = [
        _field(own[:1] if is_no else own, headings) for own, is_no in zip(found, are_denials, strict=True)
    ]
    keys = keys if headings.as_in_0_2 else _about_the_activity(keys, found, headings)
    is_new = [
        not any(headings.mapped(text) or field_in_0_2(text) for text in (*own, " ".join(own)))
        for own in found
    ]
    known = {key for key, new in zip(keys, is_new, strict=True) if not new}
    columns: list[Column] = []
    for index, (texts, key) in enumerate(zip(found, keys, strict=True)):
        gives_way = key in mapped and not any(map(headings.mapped, texts))
        is_second = gives_way or any(column.field == key for column in columns)
        if (key in _ONE_COLUMN_EACH and is_second) or (is_new[index] and key in known):
            key = None
        elif len(texts) > 1 and not (headings.as_in_0_2 or _is_mapped(texts, headings)):
            key = _within_its_group(key, field_in_0_2(texts[0]), [column.field for column in columns])
        is_new[index] |= _may_end_something_else(key, texts, columns[-1:], headings)
        heading = " / ".join(" ".join(text.split()) for text in texts)
        columns.append(Column(sheet.name, column_letters(index), heading, key))
    return columns, {column.place for column, new in zip(columns, is_new, strict=True) if new}


def _field(texts: Sequence[str], headings: Headings) -> str | None:
    """`texts` are the heading of the column's group, if it has one, and then its own."""
    if mapped := next(filter(None, map(headings.mapped, (" ".join(texts), *reversed(texts)))), None):
        return None if mapped == FURTHER else mapped
    if any(is_one_of(text, "no_field") for text in texts[1:]):
        return None
    found = list(filter(None, map(field_in_0_2, texts))) or list(
        filter(None, map(headings.field, texts[-1:]))
    )
    # "Name" under "Recipients" is no activity's name.
    if len(found) > 1 and found[-1] in ("title", "description") and found[0] not in NAMING_FIELDS:
        return found[0]
    if found == ["recipients", "controller"] and not headings.as_in_0_2:
        return "recipients"
    return found[-1] if found else None


def _about_the_activity(
    keys: list[str | None], found: list[list[str]], headings: Headings
) -> list[str | None]:
    """A remark beside an item is not the item, and "End" under "Contract" is not the activity's end."""
    are_remarks = [bool(texts) and is_one_of(texts[-1], "remarks") for texts in found]
    items = {key for key, is_remark in zip(keys, are_remarks, strict=True) if not is_remark}

    def is_kept(key: str | None, texts: list[str], is_remark: bool) -> bool:
        if _is_mapped(texts, headings):
            return True
        is_of_the_whole = key in _ONE_COLUMN_EACH and key != "status"
        return not (is_remark and key in items) and not (
            texts[1:] and is_of_the_whole and heads_something_else(texts[0])
        )

    return [own[0] if is_kept(*own) else None for own in zip(keys, found, are_remarks, strict=True)]


def _is_mapped(texts: Sequence[str], headings: Headings) -> bool:
    return any(map(headings.mapped, (*texts, " ".join(texts))))


def _may_end_something_else(
    key: str | None, texts: Sequence[str], before: Sequence[Column], headings: Headings
) -> bool:
    """Under a group's heading that does not name the activity, or after what may be a contract."""
    if key != "ended" or headings.as_in_0_2 or _is_mapped(texts, headings):
        return False
    if len(texts) < 2:
        return is_one_of(texts[0], "bare_ends") and any(own.field in (None, "recipients") for own in before)
    return not (
        is_one_of(texts[0], "sheets", "activities") or headings.field(texts[0]) in ("status", "ended")
    )


def _within_its_group(key: str | None, group: str | None, earlier: list[str | None]) -> str | None:
    """A second "Zweck" under "Empfänger" is the recipient's, and no purpose of the activity."""
    if (
        key not in earlier
        or key not in ("purpose", "owner", "legal_basis")
        or group not in ("recipients", "transfers", "retention")
    ):
        return key
    return "safeguard" if (key, group) == ("legal_basis", "transfers") else None


def as_a_processors(sheet: Sheet, columns: list[Column], headings: Headings) -> list[Column] | None:
    """The columns, if the sheet is the record under Art. 30(2). Its controllers are other organisations."""
    free = [column for column in columns if not headings.mapped(column.heading)]
    described = [column for column in free if is_one_of(column.heading, "processor", "categories")]
    clients = [
        column
        for column in free
        if column.field in (None, "controller") and is_one_of(column.heading, "processor", "controller")
    ]
    fields = {column.field for column in columns}
    is_named_so = is_one_of(sheet.name, "processor", "sheets") and (clients or "on_behalf_of" in fields)
    if headings.as_in_0_2 or "role" in fields or not (is_named_so or (described and "purpose" not in fields)):
        return None
    changed = dict.fromkeys(described, "description")
    changed |= dict.fromkeys(() if "on_behalf_of" in fields else clients[:1], "on_behalf_of")
    if not fields & {*NAMING_FIELDS}:
        unused = (column for column in free if column not in changed and column.field in (None, "owner"))
        changed |= dict.fromkeys(islice(unused, 1), "title")
    return [replace(column, field=changed.get(column, column.field)) for column in columns]

"""What a row's place says about it: the name of its sheet, the titles above it, and its columns' headings."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from qedro_core.documents.registers.headings import field_of_heading, is_one_of
from qedro_core.documents.registers.layout import RegisterCell, WrittenRow
from qedro_core.documents.registers.sheets import UnreadCell
from qedro_core.documents.words.answers import is_blank, says_none, says_yes
from qedro_core.documents.words.lists import any_of, as_words, items, letters_only, plain
from qedro_core.documents.words.party_names import has_name
from qedro_core.wording import translatable

_TICKS, _EMPTY_BOXES = frozenset("1✓✔✗✘☑☒✅●"), frozenset("0☐○")
_QUALIFIED_FIELDS = ("retention", "security_measures", "legal_basis")


def entity_above(row: WrittenRow, entities: Collection[str]) -> Iterator[RegisterCell]:
    """A sheet or a section may have the name of one of these legal entities."""
    if not entities or any(cell.field == "controller" for cell in row.cells):
        return
    own = row.above_the_headings
    # Further lines above the headings may name the company that keeps the record for its group.
    labelled = [text for before, text in pairwise(("", *own)) if _names_the_controller(before, text)]
    # A later section may be a part of the one before, or its end.
    clear = {*row.titles[:1], row.sheet, *(labelled or own[:1])}
    for title in (*row.titles, row.sheet, *labelled, *own):
        if named := [name for name in entities if has_name(title, name)]:
            what = translatable(
                "it stands below '{title}', which may or may not be its controller", title=title
            )
            value = named[0] if title in clear and not named[1:] else UnreadCell(what)
            yield RegisterCell("controller", "", value, f"A{row.number}", is_new=True)
            return


def _names_the_controller(before: str, text: str) -> bool:
    return "controller" in map(field_of_heading, (before, text.partition(":")[0]))


def end_above(row: WrittenRow) -> list[str]:
    """The title or the sheet's name, if it says "Ended" or "Ended activities". "Retired staff" does not."""

    def says_so(text: str) -> bool:
        rest, count = re.subn(
            rf"\b(?:{any_of('status', 'ended')}|{any_of('status', 'perhaps_ended')})\w*", "", plain(text)
        )
        return bool(count) and (not letters_only(rest) or is_one_of(rest, "sheets", "activities"))

    return list(filter(says_so, (*row.titles[:1], row.outer_title, row.sheet, *row.above_the_headings)))


def processors_title_above(row: WrittenRow) -> list[str]:
    return [text for text in row.titles[:1] if is_one_of(text, "processor", "sheets")]


def with_their_headings(row: WrittenRow, key: str, cells: Sequence[RegisterCell]) -> list[RegisterCell]:
    """Under "Measures (planned)" or "Retention / Archive", a text means nothing without that word."""
    cells = [answer for cell in cells for answer in _ticked(cell)]
    columns = row.table.columns if row.table and key in _QUALIFIED_FIELDS else ()
    words = {own.heading: _beyond_the_item(own.heading) for own in columns if own.field == key}
    tell_apart = len(set(words.values())) > 1

    def with_heading(cell: RegisterCell) -> RegisterCell:
        word, text = words.get(cell.heading), str(cell.value)
        if (
            not word
            or is_blank(text)
            or not (tell_apart or (key == "security_measures" and _is_no_fact(word)))
        ):
            return cell
        return cell._replace(value="\n".join(f"{item} ({word})" for item in items(text)))

    return list(map(with_heading, cells))


def _ticked(cell: RegisterCell) -> Iterator[RegisterCell]:
    """In columns such as "Transfer / yes" and "Transfer / no", a tick stands for its column's word."""
    word, text = cell.heading.rpartition(" / ")[2], str(cell.value)
    if word == cell.heading or not (says_yes(word) or says_none(word)):
        yield cell
    elif says_yes(text) or text in _TICKS:
        yield cell._replace(value=word, is_new=True)
    elif not (says_none(text) or text in _EMPTY_BOXES):
        yield cell


def _beyond_the_item(heading: str) -> str:
    """The column's own heading under that of its group, or else a few words in brackets."""
    group, _, own = heading.rpartition(" / ")
    if group and field_of_heading(group) and not field_of_heading(own):
        return own
    found = re.search(r"\(([^()]*)\)", own)
    # A longer text is a hint for whoever fills the column in, and a citation names the item again.
    is_a_word = found and len(found[1].split()) < 3 and not re.match(r"(?i)art", found[1])
    return found[1] if found and (is_a_word or _is_no_fact(found[1])) else ""


def _is_no_fact(text: str) -> bool:
    return any(as_words("doubts", kind).search(plain(text)) for kind in ("plan", "undecided", "not_given"))

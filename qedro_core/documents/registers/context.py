"""What a row's place says about it: the name of its sheet, the titles above it, and its columns' headings."""

import re
from collections.abc import Collection, Iterator, Sequence

from qedro_core.documents.registers.headings import field_of_heading, is_one_of
from qedro_core.documents.registers.layout import RegisterCell, WrittenRow
from qedro_core.documents.words.answers import is_blank
from qedro_core.documents.words.lists import any_of, as_words, items, letters_only, plain

_QUALIFIED_FIELDS = ("retention", "security_measures", "legal_basis")


def entity_above(row: WrittenRow, entities: Collection[str]) -> Iterator[RegisterCell]:
    """A sheet or a section may be named after a legal entity. `entities` have only their letters."""
    if not any(cell.field == "controller" for cell in row.cells):
        named = [text for text in (*row.titles, row.sheet) if letters_only(text) in entities]
        yield from (RegisterCell("controller", "", text, f"A{row.number}", is_new=True) for text in named[:1])


def end_above(row: WrittenRow) -> list[str]:
    """The title or the sheet's name, if it sounds like "Ended activities"."""
    ended = re.compile(rf"\b(?:{any_of('status', 'ended')}|{any_of('status', 'perhaps_ended')})").search
    return [text for text in (*row.titles[:1], row.sheet) if ended(plain(text))]


def processors_title_above(row: WrittenRow) -> list[str]:
    return [text for text in row.titles[:1] if is_one_of(text, "processor", "sheets")]


def with_their_headings(row: WrittenRow, key: str, cells: Sequence[RegisterCell]) -> list[RegisterCell]:
    """Under "Measures (planned)" or "Retention / Archive", a text means nothing without that word."""
    columns = row.table.columns if row.table and key in _QUALIFIED_FIELDS else ()
    words = {own.heading: _beyond_the_item(own.heading) for own in columns if own.field == key}
    tell_apart = len(set(words.values())) > 1

    def with_heading(cell: RegisterCell) -> RegisterCell:
        word, text = words.get(cell.heading), str(cell.value)
        if not word or is_blank(text) or not (tell_apart or as_words("doubts", "plan").search(plain(word))):
            return cell
        return cell._replace(value="\n".join(f"{item} ({word})" for item in items(text)))

    return list(map(with_heading, cells))


def _beyond_the_item(heading: str) -> str:
    """The column's own heading under that of its group, or else a few words in brackets."""
    group, _, own = heading.rpartition(" / ")
    if group and field_of_heading(group) and not field_of_heading(own):
        return own
    found = re.search(r"\(([^()]*)\)", own)
    # A longer text is a hint for whoever fills the column in, and a citation names the item again.
    return found[1] if found and len(found[1].split()) < 3 and not re.match(r"(?i)art", found[1]) else ""

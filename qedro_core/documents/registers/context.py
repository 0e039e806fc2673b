"""What a row's place says about it: the name of its sheet, and the titles above it."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise

from qedro_core.documents.registers.headings import field_of_heading, is_one_of, patterns
from qedro_core.documents.registers.layout import TAKEN_FOR_A_TITLE, Doubt, Layout, RegisterCell, WrittenRow
from qedro_core.documents.registers.sheets import UnreadCell
from qedro_core.documents.words.lists import any_of, letters_only, plain
from qedro_core.documents.words.party_names import has_name
from qedro_core.wording import translatable


def with_sections(layout: Layout, entities: Collection[str]) -> Iterator[WrittenRow]:
    """A row that only names a legal entity, or only says "Ended", is a title even if it is not merged."""
    titles: dict[str, tuple[str, ...]] = {}
    seen: dict[str, int] = {}
    for row in layout.rows:
        cells = [cell for cell in row.cells if cell.field != "reference"]
        text = str(cells[0].value) if len(cells) == 1 else ""
        if text and (_is_only_an_end(text) or letters_only(text) in map(letters_only, entities)):
            titles[row.sheet], seen[row.sheet] = (text, *row.titles), len(row.titles)
            layout.doubts.append(Doubt(row.sheet, cells[0].address, TAKEN_FOR_A_TITLE.filled(text=text[:60])))
            continue
        if row.sheet in titles:
            row.titles = (*row.titles[: len(row.titles) - seen[row.sheet]], *titles[row.sheet])
        yield row


def entity_above(row: WrittenRow, entities: Collection[str]) -> Iterator[RegisterCell]:
    """A sheet, its title or a section may have the name of one of these legal entities."""
    if not entities or any(cell.field == "controller" for cell in row.cells):
        return
    for place, title in enumerate((*row.titles, row.sheet)):
        if named := _named_in(title, entities):
            # A later section may be a part of that one, or its end.
            yield _controller(
                row, title, named[0] if not named[1:] and place in (0, len(row.titles)) else None
            )
            return
    lines = list(map(" ".join, row.above_the_headings))
    for before, text in (pair for cells in row.above_the_headings for pair in pairwise(("", *cells))):
        label, _, rest = text.partition(":")
        labelled = {field_of_heading(before): text, field_of_heading(label): rest.strip()}
        if value := labelled.get("controller"):
            named = _named_in(value, entities)
            yield _controller(row, value, named[0] if len(named) == 1 else None)
            return
    # Without that label, a line may as well name the parent company, or the one that keeps the record.
    if found := [(text, name) for text in lines for name in _named_in(text, entities)]:
        (text, name), is_one = found[0], len({name for _, name in found}) == 1
        rest = letters_only(text).replace(letters_only(name), "")
        is_its_title = is_one and re.fullmatch(f"(?:{'|'.join(patterns('sheets', 'of_a_title'))})*", rest)
        yield _controller(row, text, name if is_its_title else None)


def _named_in(text: str, entities: Collection[str]) -> list[str]:
    """A legal form may be written with or without its dots."""
    return [
        name
        for name in entities
        if has_name(text, name) or has_name(text.replace(".", ""), name.replace(".", ""))
    ]


def _controller(row: WrittenRow, title: str, name: str | None) -> RegisterCell:
    what = translatable("it stands below '{title}', which may or may not be its controller", title=title)
    return RegisterCell("controller", "", name or UnreadCell(what), f"A{row.number}", is_new=True)


def end_above(row: WrittenRow) -> list[str]:
    """The titles and the sheet's name, if they say that it has ended."""
    return list(
        filter(
            _is_only_an_end,
            (*row.titles[:1], *row.outer_titles, row.sheet, *map(" ".join, row.above_the_headings)),
        )
    )


@lru_cache(maxsize=1 << 10)
def _is_only_an_end(text: str) -> bool:
    """As "Ended" and "Ended activities" are. "Retired staff" is not."""
    rest, count = re.subn(
        rf"\b(?:{any_of('status', 'ended')}|{any_of('status', 'perhaps_ended')})\w*", "", plain(text)
    )
    return bool(count) and (not letters_only(rest) or is_one_of(rest, "sheets", "activities"))


def processors_title_above(row: WrittenRow) -> list[str]:
    return [text for text in row.titles[:1] if is_one_of(text, "processor", "sheets")]

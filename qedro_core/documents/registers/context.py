"""What a row's place says about it: the name of its sheet, the titles above it, and its columns' headings."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from qedro_core.documents.registers.headings import field_of_heading, is_one_of, patterns
from qedro_core.documents.registers.layout import RegisterCell, WrittenRow
from qedro_core.documents.registers.sheets import UnreadCell
from qedro_core.documents.words.answers import adds_nothing, is_blank, says_none, says_yes
from qedro_core.documents.words.lists import any_of, as_words, items, letters_only, plain
from qedro_core.documents.words.party_names import has_name
from qedro_core.wording import translatable

# Any other single sign is a tick. In the font Wingdings, one is stored as a letter with an accent.
_NO_TICK = re.compile(r"[-\u2013\u2014/?0\u2610\u25cb\u25a1\u00a8a-wyzA-WYZ]").fullmatch
_QUALIFIED_FIELDS = ("retention", "security_measures", "legal_basis")


def with_sections(rows: Iterable[WrittenRow], entities: Collection[str]) -> Iterator[WrittenRow]:
    """A row that only names a legal entity, or only says "Ended", is a title even if it is not merged."""
    titles: dict[str, tuple[str, ...]] = {}
    seen: dict[str, int] = {}
    for row in rows:
        cells = [cell for cell in row.cells if cell.field != "reference"]
        text = str(cells[0].value) if len(cells) == 1 else ""
        if text and (_is_only_an_end(text) or letters_only(text) in map(letters_only, entities)):
            titles[row.sheet], seen[row.sheet] = (text, *row.titles), len(row.titles)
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
    """ "S.A.S." is "SAS"."""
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


def _is_only_an_end(text: str) -> bool:
    """As "Ended" and "Ended activities" are. "Retired staff" is not."""
    rest, count = re.subn(
        rf"\b(?:{any_of('status', 'ended')}|{any_of('status', 'perhaps_ended')})\w*", "", plain(text)
    )
    return bool(count) and (not letters_only(rest) or is_one_of(rest, "sheets", "activities"))


def processors_title_above(row: WrittenRow) -> list[str]:
    return [text for text in row.titles[:1] if is_one_of(text, "processor", "sheets")]


def leaves_transfers_open(row: WrittenRow, denials: Sequence[RegisterCell]) -> bool:
    """Whether these cells say "no" to only some of the questions about transfers."""
    denied = {
        _question(cell.heading)
        for cell in denials
        if cell.field == "transfers" and not is_blank(str(cell.value))
    }
    if denied and all(
        is_one_of(own.partition(" / ")[0], "other_transfers") or _asks_further(own) for own in denied
    ):
        return True
    answered = denied | {
        _question(cell.heading)
        for cell in row.cells
        for answer in _ticked(cell)
        if says_none(str(answer.value), "transfers") or adds_nothing(str(answer.value))
    }
    others = (cell.heading for cell in row.cells if cell.field is None and _asks_further(cell.heading))
    blank = (
        own
        for own in map(_question, row.blank_headings)
        if _asks_further(own)
        or (
            " / " not in own
            and field_of_heading(own) == "transfers"
            and is_one_of(own, "asking_for_transfers")
        )
    )
    return any(
        not is_one_of(own, "details_of_a_transfer") for own in {*blank, *map(_question, others)} - answered
    )


def _question(heading: str) -> str:
    group, _, word = heading.rpartition(" / ")
    return group if group and (says_yes(word) or says_none(word)) else heading


def _asks_further(heading: str) -> bool:
    return is_one_of(_question(heading).rpartition(" / ")[2], "further_transfers")


def with_their_headings(row: WrittenRow, key: str, cells: Sequence[RegisterCell]) -> list[RegisterCell]:
    """Under "Measures (planned)" or "Retention / Archive", a text means nothing without that word."""
    cells = [answer for cell in cells for answer in _ticked(cell)]
    headed = (row.table.columns if row.table else cells) if key in _QUALIFIED_FIELDS else ()
    words = {own.heading: _beyond_the_item(own.heading) for own in headed if own.field == key}
    if key == "security_measures":
        words |= {heading: heading for heading, word in words.items() if not word and _is_no_fact(heading)}
    tell_apart = bool(row.table) and len(set(words.values())) > 1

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
    word, text = cell.heading.rpartition(" / ")[2], str(cell.value).removesuffix("\ufe0f")
    if word == cell.heading or not (says_yes(word) or says_none(word)):
        yield cell
    elif says_yes(text) or (len(text) == 1 and not _NO_TICK(text)):
        yield cell._replace(value=word, is_new=True)
    elif len(text) > 1 and not says_none(text):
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

"""What the headings of a row's columns say about its cells."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from qedro_core.documents.registers.headings import field_of_heading, is_one_of
from qedro_core.documents.registers.layout import RegisterCell, WrittenRow
from qedro_core.documents.words.answers import adds_nothing, is_blank, says_none, says_yes
from qedro_core.documents.words.lists import as_words, items, plain

# Any other single sign is a tick. In the font Wingdings, one is stored as a letter with an accent.
_NO_TICK = re.compile(r"[-\u2013\u2014/?0\u2610\u25cb\u25a1\u00a8a-wyzA-WYZ]").fullmatch
_QUALIFIED_FIELDS = ("retention", "security_measures", "legal_basis", "recipients")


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


@lru_cache(maxsize=1 << 10)
def _question(heading: str) -> str:
    """The heading, without a "yes" or "no" that stands under it."""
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
    elif key == "recipients":
        # "Envisaged recipients" alone is the item itself. Other words, such as "internal", give a role.
        planned = {heading: word or heading for heading, word in words.items() if _is_no_fact(heading)}
        words = dict.fromkeys(words, "") | planned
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
    if _question(cell.heading) == cell.heading:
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


@lru_cache(maxsize=1 << 10)
def _is_no_fact(text: str) -> bool:
    return any(as_words("doubts", kind).search(plain(text)) for kind in ("plan", "undecided", "not_given"))

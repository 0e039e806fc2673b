"""Finds the entry that a user means by `--entry`."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from qedro_core.documents.words.lists import letters_only
from qedro_core.errors import UsageError
from qedro_core.record.entry import Entry, each_entry_once
from qedro_core.wording import some, translatable


def entries_called(wanted: str, entries: Sequence[Entry]) -> list[Entry]:
    """By its id, or else by a title, a reference or a declared activity."""

    def names_of(entry: Entry) -> set[str]:
        own = (
            entry.id,
            entry.id.removeprefix(f"{entry.controller}/"),
            entry.title,
            entry.own.text("reference") or "",
        )
        return set(map(_comparable, (*own, *(activity.id for activity in entry.activities)))) - {""}

    found = [entry for entry in entries if entry.id == wanted]
    return found or [entry for entry in entries if _comparable(wanted) in names_of(entry)]


def _comparable(name: str) -> str:
    """1.2 is not 12."""
    return letters_only(re.sub(r"(?<=\d)\W+(?=\d)", "and", name))


def find_entry(wanted: str, entries: Sequence[Entry]) -> Entry:
    found = entries_called(wanted, entries)
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"--entry {wanted} could be {some([entry.id for entry in found], 10)}: give its id")
    nearest = get_close_matches(wanted[:200], [entry.id for entry in entries], n=5, cutoff=0)
    raise UsageError(
        f"the record has no entry '{wanted}'. The nearest are {', '.join(nearest) or 'none'}",
        wording=translatable("The record no longer has '{name}'.", name=wanted),
    )


def find_entries(wanted: Iterable[str], entries: Sequence[Entry]) -> list[Entry]:
    return list(each_entry_once(find_entry(text, entries) for text in wanted))

"""Finds the entry that a user means by `--entry`."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from qedro_core.documents.words.lists import letters_only
from qedro_core.errors import UsageError
from qedro_core.record.entry import Entry, each_entry_once
from qedro_core.record.reviews.names import without_place
from qedro_core.wording import some, translatable

_ONLY_AN_ID = "id:"


def entries_called(wanted: str, entries: Sequence[Entry]) -> list[Entry]:
    """By its id, or else by a title, a reference or a declared activity. After `id:`, only by its id."""
    if exact := [entry for entry in entries if wanted == f"{_ONLY_AN_ID}{entry.id}"]:
        return exact

    def names_of(entry: Entry) -> set[str]:
        own = (
            entry.id,
            entry.id.removeprefix(f"{entry.controller}/"),
            entry.title,
            entry.own.text("reference") or "",
        )
        return set(map(_comparable, (*own, *(activity.id for activity in entry.activities)))) - {""}

    found = [entry for entry in entries if entry.id == wanted]
    # The first of several rows with one title has that title as its id.
    if found and _comparable(found[0].title) == _comparable(wanted.removeprefix(f"{found[0].controller}/")):
        return [entry for entry in entries if _title_in_its_entity(entry) == _title_in_its_entity(found[0])]
    return found or [entry for entry in entries if _comparable(wanted) in names_of(entry)]


def _title_in_its_entity(entry: Entry) -> tuple[str | None, str]:
    return entry.controller, without_place(entry.title).casefold()


def _comparable(name: str) -> str:
    """1.2 is not 12."""
    return letters_only(re.sub(r"(?<=\d)\W+(?=\d)", "and", name))


def find_entry(wanted: str, entries: Sequence[Entry]) -> Entry:
    found = entries_called(wanted, entries)
    if len(found) == 1:
        return found[0]
    if found:
        choices = [f"'{_ONLY_AN_ID}{entry.id}'{_told_apart(entry)}" for entry in found]
        raise UsageError(f"--entry {wanted} could be {some(choices, 10)}: give its id")
    wanted = wanted.removeprefix(_ONLY_AN_ID)
    nearest = get_close_matches(wanted[:200], [entry.id for entry in entries], n=5, cutoff=0)
    raise UsageError(
        f"the record has no entry '{wanted}'. The nearest are {', '.join(nearest) or 'none'}",
        wording=translatable("The record no longer has '{name}'.", name=wanted),
    )


def _told_apart(entry: Entry) -> str:
    signs = (entry.written.place, entry.own.text("owner"), "ended" if entry.has_ended else None)
    return f" ({', '.join(filter(None, signs))})" if any(signs) else ""


def find_entries(wanted: Iterable[str], entries: Sequence[Entry]) -> list[Entry]:
    return list(each_entry_once(find_entry(text, entries) for text in wanted))

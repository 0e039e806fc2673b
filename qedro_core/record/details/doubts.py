"""Finds what speaks against a detail of a recipient, in texts that cannot state one."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from qedro_core.documents.details import WrittenDetails
from qedro_core.documents.registers.headings import is_one_of
from qedro_core.documents.words.dates import without_dates
from qedro_core.documents.words.doubts import hints_at_a_third_country
from qedro_core.documents.words.lists import as_words, plain
from qedro_core.documents.words.party_names import role_in_brackets
from qedro_core.documents.words.transfers import third_countries_in
from qedro_core.model.fields import OF_A_CONTRACT


def against(
    name: str, stated: str, written: tuple[str, str], listed: Sequence[WrittenDetails], today: date
) -> Iterator[tuple[str, str]]:
    """The texts that speak against the detail `name`, with their places. `written` is the entry's own."""
    if name == "role" and role_in_brackets(written[0]) not in (None, stated):
        yield written
    for row in listed:
        for heading, text in row.further:
            is_elsewhere = name == "country" and _is_another_third_country(text, stated)
            if is_elsewhere or (name in OF_A_CONTRACT and _may_have_ended(heading, text, today)):
                yield f"{heading}: {text}", row.place


def _is_another_third_country(text: str, stated: str) -> bool:
    if not hints_at_a_third_country(text):
        return False
    return not hints_at_a_third_country(stated) or not {*third_countries_in(text)} <= {
        *third_countries_in(stated)
    }


def _may_have_ended(heading: str, text: str, today: date) -> bool:
    rest, days = without_dates(words := plain(text))
    is_past = any(day < today for day in days) or any(
        int(year) < today.year for year in re.findall(r"\b2\d{3}\b", rest)
    )
    return (is_past and is_one_of(heading, "lists", "until")) or bool(
        as_words("paperwork", "ended").search(words)
    )

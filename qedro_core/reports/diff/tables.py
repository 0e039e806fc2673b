"""The tables of a comparison: changes of substance first, then lost evidence, and then the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from qedro_core.documents.glossary import own_words
from qedro_core.model import document as doc
from qedro_core.model.findings import in_words
from qedro_core.model.placing import Placing
from qedro_core.reports import cells
from qedro_core.reports.cells import column
from qedro_core.reports.content_words import field_label, has_a_label, in_readers_words
from qedro_core.reports.diff.differences import (
    CONTROLLER,
    WHOLE_RECORD,
    Difference,
    DifferenceCode,
    ShownValues,
)
from qedro_core.reports.diff.remainder import IN_THE_JSON, TECHNICAL
from qedro_core.reports.purposes.entry_cells import shown_title, titles_apart
from qedro_core.wording import (
    ENGLISH,
    Message,
    current_language,
    labelled,
    say,
    say_count,
    some,
    translatable,
)

_KINDS: dict[DifferenceCode, Message] = {
    "added": translatable("new"),
    "removed": translatable("no longer listed"),
    "renamed": translatable("renamed"),
    "renumbered": translatable("renumbered"),
    "not-seen": translatable("not seen"),
    "changed": translatable("changed"),
    "evidence-lost": translatable("evidence lost"),
    "evidence-gained": translatable("evidence gained"),
    "origin-changed": translatable("other origin"),
    "unreadable": translatable("could not be read"),
    "no-activity": translatable("row with no activity"),
    "no-row": translatable("activity with no row"),
    "unverifiable": translatable("cannot be checked"),
    "contradicts-evidence": translatable("dispute with a job"),
    "assertions-disagree": translatable("statements that differ"),
}
_MOST_SAID_ONE_BY_ONE, _MOST_NAMED = 3, 8
_NO_ACTIVITY = {WHOLE_RECORD: translatable("The whole record"), CONTROLLER: translatable("The controller")}


def difference_tables(found: Sequence[Difference], *, is_plain: bool) -> Iterator[doc.Table]:
    """With `is_plain`, or in another language than English, no code and no field's key is shown."""
    parts: dict[str, list[Difference]] = {say("Changes of substance"): [], say("Evidence lost"): []}
    others: list[Difference] = []
    of_substance, lost = parts.values()
    for own in found:
        (of_substance if own.is_of_substance else lost if own.loses_evidence else others).append(own)
    if others or not found:
        parts[say("Other differences") if of_substance or lost else say("Differences")] = others
    names, in_plain_words = names_of(found), is_plain or current_language() is not ENGLISH
    return (_table(title, own, names, in_plain_words) for title, own in parts.items() if own or own is others)


def names_of(found: Iterable[Difference]) -> dict[str, str]:
    """What a reader calls each difference's activity."""
    listed = list(found)
    titles = titles_apart(
        {
            own.activity: f"{shown_title(own.title)} ({own.controller})" if own.controller else own.title
            for own in listed
            if own.title
        }
    )
    return {own.activity: str(_NO_ACTIVITY.get(own.activity, own.activity)) for own in listed} | titles


def sentences_of(found: Iterable[Difference]) -> list[str]:
    return list(
        dict.fromkeys(
            str(labelled(field_label(own.field), in_words(own)))
            if own.field == "general_measures"
            else in_words(own)
            for own in found
        )
    )


def _kind(found: Difference, is_plain: bool) -> str:
    if not is_plain:
        return found.code
    return say("ended") if (found.code, found.field) == ("removed", "ended") else str(_KINDS[found.code])


def _table(title: str, found: list[Difference], names: dict[str, str], is_plain: bool) -> doc.Table:
    """A card for each activity. A spreadsheet gets a row for each difference instead."""
    activity = column("activity", say("activity"))
    owner = column("owner", say("owner"), optional=True, filters=True)
    kind, finding = (
        column("kind", say("kind"), aside=True, filters=True),
        column("finding", say("difference")),
    )
    details = [column("field", say("field")), column("before", say("before")), column("after", say("after"))]
    rows = [_row(own, names[own.activity], is_plain) for own in found]
    # A round of approvals says the same of every entry.
    alike: dict[str, list[Difference]] = defaultdict(list)
    for own in (own for own in found if is_plain and not (own.is_of_substance or own.loses_evidence)):
        alike[in_words(own)].append(own)
    of_many = [own for own in alike.values() if len(own) > _MOST_SAID_ONE_BY_ONE]
    joined = {id(one) for own in of_many for one in own}
    groups: dict[str, list[Difference]] = defaultdict(list)
    for own in (own for own in found if id(own) not in joined):
        groups[own.activity].append(own)
    cards = [
        doc.Row(
            [
                names[name],
                doc.Items(list(dict.fromkeys(_kind(one, is_plain) for one in own))),
                next((own_words(one.owner) for one in own if one.owner), cells.no_owner()),
                doc.Items(sentences_of(own), stacked=True),
            ],
            placing=Placing(problem=say("evidence lost") if any(one.loses_evidence for one in own) else ""),
        )
        for name, own in groups.items()
    ]
    cards += (
        doc.Row(
            [
                say_count("{count} entry", "{count} entries", len(own)),
                _kind(own[0], is_plain),
                cells.no_owner(),
                doc.Items(
                    [
                        *sentences_of(own),
                        str(some([names[one.activity] for one in own], _MOST_NAMED, separator="; ")),
                    ],
                    stacked=True,
                ),
            ]
        )
        for own in of_many
    )
    grid = doc.Table(title, [activity, kind, owner, *details, finding], rows, main=True)
    return doc.Table(title, [activity, kind, owner, finding], cards, "cards", main=True, as_grid=grid)


def _in_words(key: str, text: str) -> str:
    value = in_readers_words(key, text)
    return current_language().day(value) if isinstance(value, date) else str(value)


def _row(found: Difference, name: str, is_plain: bool) -> doc.Row:
    key, whole = found.field or "", doc.Absent(say("whole entry"), key="whole-entry")
    is_json = found.wording[0] in (IN_THE_JSON.text, TECHNICAL.text)

    def cell(values: ShownValues) -> doc.Cell:
        texts = values if isinstance(values, tuple) else [values] if values else []
        if is_json:
            return doc.Absent(say("n/a"), key="not-applicable")
        words = [_in_words(key, text) if is_plain else text for text in texts]
        return cells.listed(words, doc.Absent(say("nothing"), key="none"))

    label = (str(field_label(key)) if has_a_label(key) or not is_json else "") if is_plain else key
    return doc.Row(
        [
            name,
            _kind(found, is_plain),
            found.owner or cells.no_owner(),
            label or whole,
            cell(None if (found.code, key) == ("removed", "ended") else found.before),
            cell(found.after),
            *sentences_of([found]),
        ]
    )

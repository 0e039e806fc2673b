"""The tables of what is left to do: the counts by kind, and the open items by owner."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, OpenItem, in_words
from qedro_core.model.placing import Placing, keys
from qedro_core.model.printing import capitalised
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.entry import Explained
from qedro_core.record.open_items import NO_SECURITY_MEASURES
from qedro_core.reports.cells import column
from qedro_core.reports.decisions_in_words import explained_in_words
from qedro_core.reports.kinds import FILTER, kind_of, kinds_filter, rank_of
from qedro_core.reports.purposes.entry_cells import titles_apart
from qedro_core.reports.record_cells import owner_named
from qedro_core.wording import say


def what_to_do_first(found: Iterable[OpenItem | Finding], not_checked: Sequence[Finding]) -> list[doc.Table]:
    ranked = sorted(found, key=rank_of)
    counts, notes = Counter(str(kind_of(own)) for own in ranked), list(map(in_words, not_checked))
    if any(own.code == NO_SECURITY_MEASURES.code for own in ranked):
        notes.append(say("Security measures that cover every entry can be stated once, for the controller."))
    rows = [
        doc.Row([capitalised(kind), count], placing=Placing(chooses={FILTER: kind}))
        for kind, count in counts.items()
    ]
    table = doc.Table(
        say("What to do first"),
        [column("kind", say("kind")), column("count", say("number"))],
        rows,
        empty=say("No item is open."),
        intro=" ".join(dict.fromkeys(notes)),
        leads=True,
    )
    return [table] if rows or not_checked else []


def open_items_table(
    of_the_record: Sequence[OpenItem], entries: Sequence[EntryJson], explained: Sequence[Explained]
) -> doc.Table:
    """An entry has a row for each kind."""
    whole = [say("the controller"), say("the whole record")]
    rows = [
        doc.Row(
            [*whole, str(kind_of(item)), in_words(item)],
            placing=Placing(about=keys("entry", item.aspects), filters=kinds_filter([item])),
        )
        for item in of_the_record
    ]
    titles = titles_apart({entry.id: entry.title for entry in entries})
    for entry in sorted(entries, key=lambda entry: (entry.owner is None, entry.owner or "")):
        by_kind: dict[str, list[OpenItem]] = defaultdict(list)
        for item in sorted(entry.open_items, key=rank_of):
            by_kind[str(kind_of(item))].append(item)
        owner = owner_named(entry.owner)
        rows += (
            doc.Row(
                [owner, titles[entry.id], kind, doc.Items(list(map(in_words, items)), stacked=True)],
                placing=Placing(
                    key=f"open-items:{entry.id}",
                    about=[f"entry:{entry.id}"],
                    links={"entry": f"entry:{entry.id}"},
                    filters=kinds_filter(items),
                ),
            )
            for kind, items in by_kind.items()
        )
    rows += (doc.Row([*whole, say("explained"), explained_in_words(own)]) for own in explained)
    columns = [
        column("owner", say("owner")),
        column("entry", say("entry")),
        column("kind", say("kind")),
        column("open_items", say("open items")),
    ]
    return doc.Table(say("Open items by owner"), columns, rows)

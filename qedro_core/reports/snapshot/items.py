"""What is left to do: the open items and findings, by entry and by kind."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qedro_core.model.findings import Finding, OpenItem, in_words, ordered
from qedro_core.model.printing import capitalised
from qedro_core.record.entry import Entry
from qedro_core.record.findings import NOT_IN_RECORD, READER_UNEXPLAINED
from qedro_core.record.inbox.deciding import DECIDED_OTHERWISE, item_digest
from qedro_core.record.open_items import DISPUTED, RECIPIENT_NOT_NAMED, TO_CHECK
from qedro_core.record.record import Record
from qedro_core.record.reviews.explanations import field_of
from qedro_core.reports.kinds import kind_of, kind_ranked, rank_of
from qedro_core.reports.snapshot.plain import with_titles
from qedro_core.reports.status.build import OF_APPROVALS
from qedro_core.wording import Message, translatable

AnyItem = OpenItem | Finding
_OFFICERS_OWN = ("entry", "recipient", "system", "place")
_MISSING_COLUMN = translatable(
    "{place} has no column for: {field}. If one of these holds that, correct how it is read: {headings}."
)
_ONLY_IN_THE_INBOX = (NOT_IN_RECORD.code, READER_UNEXPLAINED.code)
_ALSO_PROPOSALS = (*DECIDED_OTHERWISE, DISPUTED.code, RECIPIENT_NOT_NAMED.code)


class Item(NamedTuple):
    code: str
    kind: str
    message: str
    for_engineers: str
    """What would mend it, where that is a change to a job or to the config."""
    field: str
    entry: str | None
    about: str | None
    """With `code` and `entry`, what `decide` needs to explain it. None if it is decided in the inbox."""


class KindOfItem(NamedTuple):
    rank: int
    """The weightiest has the lowest."""
    name: str
    entries: int
    is_in_the_inbox: bool
    """Each of them is also a proposal."""


class AllItems:
    """It has nothing about approvals, and no finding that withholds the mark."""

    def __init__(self, record: Record) -> None:
        self._entries = {entry.id: entry for entry in record.entries}
        self.of_entries: dict[str, list[AnyItem]] = defaultdict(list)
        self.others: list[AnyItem] = list(record.open_items)
        belongs_to: dict[tuple[str, str], list[str]] = defaultdict(list)
        for entry in record.entries:
            self.of_entries[entry.id] += (*entry.open_items, *entry.without_column)
            for subject in {("entry", entry.id), *(("job", runs.job) for runs in entry.jobs)}:
                belongs_to[subject].append(entry.id)
        for finding in ordered(record.all_findings):
            if not (finding.withholds or finding.code in (*OF_APPROVALS, *_ONLY_IN_THE_INBOX)):
                for listed in [self.of_entries[key] for key in belongs_to[finding.about]] or [self.others]:
                    listed.append(finding)

    def ranks_of(self, entry: str) -> frozenset[int]:
        return frozenset(map(rank_of, self.of_entries[entry]))

    def kinds(self) -> Iterator[KindOfItem]:
        entries = Counter(rank for entry in self._entries for rank in self.ranks_of(entry))
        every = (own for listed in self.of_entries.values() for own in listed)
        elsewhere = {rank_of(own) for own in every if own.code not in _ALSO_PROPOSALS}
        for rank in sorted(entries):
            yield KindOfItem(rank, capitalised(str(kind_ranked(rank))), entries[rank], rank not in elsewhere)

    def in_words(self, found: Iterable[AnyItem]) -> list[Item]:
        return [self._item(own) for own in sorted(found, key=rank_of)]

    def _item(self, found: AnyItem) -> Item:
        entry: Entry | None = self._entries.get(found.subject) if found.subject_kind == "entry" else None
        what, fix = _sentences(found)
        return Item(
            found.code,
            capitalised(str(kind_of(found))),
            with_titles(what, [entry] if entry else []),
            fix,
            field_of(found),
            entry.id if entry else None,
            None if found.code in _ALSO_PROPOSALS else item_digest(found, entry),
        )


def _sentences(found: AnyItem) -> tuple[str, str]:
    """What the officer reads, and what she would pass on."""
    if "headings" in found.parameters:
        return str(_MISSING_COLUMN.filled(**found.parameters)), ""
    if found.code == TO_CHECK.code:  # It begins with a field's label.
        return capitalised(in_words(found)), ""
    if isinstance(found, OpenItem) or found.subject_kind in _OFFICERS_OWN:
        return in_words(found), ""
    whole = in_words(found)
    fix = str(Message(found.wording[-1], found.parameters)) if found.wording[1:] else ""
    return (whole.removesuffix(fix).strip(), fix) if whole.endswith(fix) else (whole, "")

"""The proposals about rows: purposes that have none, rows that are not found, and who approved one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from qedro_core.documents.reviews.entry_names import EntryName, comparable_title, short_digest
from qedro_core.errors import UsageError
from qedro_core.model.values import Value
from qedro_core.record.entry import Entry
from qedro_core.record.findings import AMBIGUOUS_PURPOSE, NOT_IN_REGISTER
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.likeliest_row import likeliest_row
from qedro_core.record.inbox.proposal import TITLE_OF_NEW_ENTRY, Choices, Proposal, lasting_name
from qedro_core.record.record import Record
from qedro_core.record.reviews.decided_values import Said
from qedro_core.record.reviews.given_approvals import key_of_approver
from qedro_core.record.reviews.names import NamedEntry
from qedro_core.wording import translatable, translatable_count


@dataclass(frozen=True, kw_only=True)
class PurposeWithoutARow(Proposal):
    purpose: str
    row: Entry | None

    @property
    def choices(self) -> Choices:
        accept = translatable("Join it to this row") if self.row else translatable("Add an entry")
        return Choices(accept, TITLE_OF_NEW_ENTRY, takes_a_row=True)

    def accept(self, draft: Draft) -> None:
        if self.row:
            self.accept_for(draft, self.row)
        else:
            self.reword(draft, self.purpose)

    def accept_for(self, draft: Draft, entry: Entry) -> None:
        if not entry.written.is_row:
            raise UsageError(
                f"'{entry.id}' is no row of the register, so no purpose can join it",
                wording=translatable("Choose a row of your register."),
                field="entry",
            )
        if entry.key.controller != self.entries[0].key.controller:
            raise UsageError(
                f"the jobs for '{self.purpose}' belong to another legal entity than '{entry.id}': "
                "give them a job rule with its 'controller:'",
                wording=translatable(
                    "These jobs belong to another of your companies than this row. "
                    "An engineer has to change that."
                ),
                field="entry",
            )
        draft.add("join", entry, subject=self.purpose, settles=[self.key])
        self._take_its_reviews_along(draft, draft.name_of(entry))

    def reword(self, draft: Draft, text: str) -> None:
        entity = self.entries[0].key.controller
        values = {"title": draft.read("title", text), "controller": draft.read("controller", entity or "")}
        if comparable_title(text) != comparable_title(self.purpose):
            values["includes"] = (Value(self.purpose),)
        draft.add_entry(values, settles=[self.key])
        self._take_its_reviews_along(draft, draft.decisions[-1].entry)

    def _take_its_reviews_along(self, draft: Draft, row: EntryName | None) -> None:
        """Only to a new row. The answers about a purpose must not replace what an existing row says."""
        review, named = draft.record.review, draft.record.review.entries[self.entries[0].key]
        keys = [name.key for name, found in review.found.items() if found is named]
        if keys and draft.decisions[-1].action == "add":
            draft.add("same", row, subject=self.purpose, settles=keys)


def purposes_without_a_row(record: Record) -> Iterator[Proposal]:
    codes = (NOT_IN_REGISTER.code, AMBIGUOUS_PURPOSE.code)
    wanted = {finding.subject for finding in record.findings if finding.code in codes}
    rows: dict[str | None, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for own in (entry for entry in record.current if entry.written.is_row):
        for name in {comparable_title(text) for text in (own.title, *own.own.texts("purpose"))}:
            rows[own.key.controller][name].append(own)
    for entry in (
        own for own in record.current if own.id in wanted and own.includes and not own.written.is_row
    ):
        purpose, names = entry.includes[0], rows[entry.key.controller]
        near = [
            row
            for name in get_close_matches(comparable_title(purpose), names, 1, 0.75)
            for row in names[name]
        ]
        row, key = near[0] if len(near) == 1 else None, short_digest("purpose", lasting_name(record, entry))
        what = (
            translatable(
                "Jobs ran for the purpose '{purpose}', which no row has. Accepting joins it to '{row}'."
            )
            if row
            else translatable(
                "Jobs ran for the purpose '{purpose}', which no row has. Accepting adds an entry for it."
            )
        )
        if not record.review.decisions.rejects(key):
            yield PurposeWithoutARow(
                kind="purpose",
                key=key,
                what=what.filled(purpose=purpose, row=row and row.title),
                entries=(entry,),
                subject=purpose,
                proposed=(row.title,) if row else (),
                places=tuple(dict.fromkeys(runs.job for runs in entry.jobs)),
                purpose=purpose,
                row=row,
            )


@dataclass(frozen=True, kw_only=True)
class Renamed(Proposal):
    keys: tuple[str, ...]
    """Those of the names by which the stored files know the row."""

    @property
    def choices(self) -> Choices:
        accept = translatable("Yes, it is this row") if self.entry else None
        return Choices(accept, reject=translatable("The row is gone"), takes_a_row=True)

    def accept(self, draft: Draft) -> None:
        if not self.entry:
            raise UsageError(
                f"say with --entry which row '{self.subject}' is now, or give --reject if it is gone"
            )
        self.accept_for(draft, self.entry)

    def accept_for(self, draft: Draft, entry: Entry) -> None:
        draft.add("same", entry, subject=self.subject, settles=self.keys)

    def reject(self, draft: Draft) -> None:
        draft.add("reject", subject=self.subject, settles=self.keys)


def renamed_rows(record: Record) -> Iterator[Proposal]:
    review, names = record.review, record.review.names
    lost: dict[tuple[str, ...], dict[EntryName, list[Said]]] = defaultdict(lambda: defaultdict(list))
    for first, said in review.without_an_entry().items():
        name = names.last_known_as(first)
        controller, title = names.split_old_id(name.old_id) if name.old_id else (name.controller, name.id)
        if record.covers(controller) and (said.answers or said.unclear or said.approvals or said.decisions):
            apart = (name.owner, name.permanent_id) if name.namesakes else ()
            is_one_of_several = name.old_id and (
                len(names.with_title(controller, title)) > 1 or title.isdigit()
            )
            lost[
                controller,
                comparable_title(name.title or title),
                *apart,
                *[name.key] * bool(is_one_of_several),
            ][name].append(said)
    entries = {review.entries[entry.key]: entry for entry in record.entries}
    # A row that has answers or approvals under its own name is less likely to be the renamed one.
    known = {found for name, found in review.found.items() if found and not name.has_permanent_id}
    for key, by_name in lost.items():
        name = max(by_name, key=lambda own: (bool(own.title), bool(own.cells), own.key))
        rows = [own for own in names.rows if own in entries]
        likely = likeliest_row(names, name, [own for own in rows if own not in known]) or likeliest_row(
            names, name, rows
        )
        if not name.is_row:
            joined = (own for own in rows if (name.id or name.old_id) in entries[own].includes)
            likely = next(joined, likely)
        # A purpose that has no row is often only outside the window.
        if likely or name.is_row or (name.old_id and names.rows):
            yield _renamed(
                short_digest("renamed", key), name, by_name, entries.get(likely) if likely else None, likely
            )


def _renamed(
    key: str,
    name: EntryName,
    by_name: dict[EntryName, list[Said]],
    entry: Entry | None,
    likely: NamedEntry | None,
) -> Renamed:
    places = [
        own.place
        for listed in by_name.values()
        for said in listed
        for stored in (said.answers, said.unclear, said.decisions, said.approvals)
        for own in stored
    ]
    waits = translatable_count(
        "{count} answer, decision or approval waits for that.",
        "{count} answers, decisions or approvals wait for that.",
        len(places),
    )
    what = (
        translatable("Is the row that was '{old}' now '{new}'? {waits}")
        if entry
        else translatable("Which row is the one that was '{old}'? {waits}")
    )
    return Renamed(
        kind="renamed",
        key=key,
        what=what.filled(old=str(name), new=likely and str(likely.name), waits=waits),
        entries=(entry,) if entry else (),
        subject=str(name),
        current=(str(name),),
        proposed=(str(likely.name),) if likely else (),
        places=tuple(dict.fromkeys(places)),
        seen=(likely.name.permanent_id,) if likely else (),
        keys=tuple(own.key for own in by_name),
    )


def unknown_approvers(record: Record) -> Iterator[Proposal]:
    """No rule can tell a surname from a word such as "Storniert"."""
    review = record.review
    people = {
        *(own.by for own in review.reviews.approvals),
        *(own.by for own in review.decisions.all),
        *(row.name.owner for row in review.names.rows),
    }
    rows: dict[str, list[Entry]] = defaultdict(list)
    for entry in record.current:
        if (by := entry.approval.by) and by not in people:
            rows[key_of_approver(by)].append(entry)
    for key, entries in rows.items():
        if not review.decisions.settling(key):
            yield Proposal(
                kind="text",
                key=key,
                what=translatable(
                    "The register has this as the name of who approved. If it is no name, reject it, "
                    "and it approves nothing."
                ),
                entries=tuple(entries),
                current=(entries[0].approval.by or "",),
                places=tuple(entry.written.place for entry in entries),
            )

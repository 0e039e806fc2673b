"""The proposals about tables that belong to no entry, and about roles that nobody has explained."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.words.answers import is_answer
from qedro_core.errors import UsageError
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name
from qedro_core.model.survey import EVERYONE
from qedro_core.model.values import Value
from qedro_core.record.entry import Entry
from qedro_core.record.findings import NOT_IN_RECORD
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.groups import grouped
from qedro_core.record.inbox.proposal import TITLE_OF_NEW_ENTRY, Choices, Proposal
from qedro_core.record.record import Record
from qedro_core.record.surveys.checks import SUPERUSERS, Unexplained, superusers_in_words
from qedro_core.record.surveys.grants import EVERYTHING
from qedro_core.record.surveys.of_entries import KEY
from qedro_core.record.surveys.reader import Why
from qedro_core.record.surveys.ties import members_as_seen
from qedro_core.wording import Message, some, translatable, translatable_count

_NO_ACTION = translatable("Needs no action")
_OF_SUPERUSERS = translatable("{doubt} Accepting says that they are administrators.")
_NEW_MEMBERS = translatable_count(
    "{count} new member of the role {name} can read what it can, and nobody has said why.",
    "{count} new members of the role {name} can read what it can, and nobody has said why.",
)
_TABLES_OF_A_SCHEMA = translatable_count(
    "{count} table in {name} holds or seems to hold personal data, and belongs to no entry.",
    "{count} tables in {name} hold or seem to hold personal data, and belong to no entry.",
)


def _check_is_current(entry: Entry) -> None:
    if entry.has_ended:
        raise UsageError(
            translatable("'{title}' has ended. Choose another entry.", title=entry.title), field="entry"
        )


def _check_reason(draft: Draft, proposal: Proposal) -> None:
    draft.check_has_reason(f"a survey shows {proposal.subject}, and that stays: explain it with --reason")


@dataclass(frozen=True, kw_only=True)
class TableWithoutEntry(Proposal):
    finding: Finding
    table: Value
    """As an entry would name it."""

    @property
    def choices(self) -> Choices:
        return Choices(None, TITLE_OF_NEW_ENTRY, _NO_ACTION, needs_reason_to_reject=True, takes_a_row=True)

    def accept(self, draft: Draft) -> None:
        raise UsageError(
            f"say which entry {self.subject} belongs to: add --entry ID, or --text TITLE for a new one"
        )

    def accept_for(self, draft: Draft, entry: Entry) -> None:
        _check_is_current(entry)
        draft.append(draft.target(entry), KEY, self.table)

    def reword(self, draft: Draft, text: str) -> None:
        """The text is the title of a new entry."""
        draft.append_to_new_entry(text, KEY, self.table)

    def reject(self, draft: Draft) -> None:
        _check_reason(draft, self)
        draft.explain(self.finding, None)


def tables_without_an_entry(record: Record) -> Iterator[Proposal]:
    tables, by_schema = record.surveys.surveys.tables, defaultdict[str, list[Proposal]](list)
    # A reason that no longer fits comes back by itself.
    returned = {own.found for own in record.explanations.outdated}
    findings = [own for own in record.findings if own.code == NOT_IN_RECORD.code and own not in returned]
    texts = record.surveys.texts_for([record.lineage.names[own.subject] for own in findings])
    for finding in findings:
        name = record.lineage.names[finding.subject]
        by_schema[record.surveys.schema_of(name)].append(
            TableWithoutEntry(
                kind="table",
                key=short_digest("table", finding.subject),
                what=Message(finding.wording[0], {"dataset": name.name}),
                subject=finding.subject,
                places=tuple(file.place for file, _ in tables[name].found_in),
                seen=finding.aspects,
                is_weighty=bool(finding.aspects),
                finding=finding,
                table=Value(texts[name]),
            )
        )
    for schema, parts in by_schema.items():
        yield grouped(parts, short_digest("tables", schema), schema, _TABLES_OF_A_SCHEMA)


@dataclass(frozen=True, kw_only=True)
class UnexplainedRole(Proposal):
    role: Name

    @property
    def choices(self) -> Choices:
        accept = None if self.role.name == EVERYONE else translatable("It is an administrator")
        reword = translatable("The recipient that it reads for")
        return Choices(accept, reword, _NO_ACTION, needs_reason_to_reject=True, takes_a_row=True)

    def accept(self, draft: Draft) -> None:
        if not self.choices.accept:
            raise UsageError(f"'{EVERYONE}' stands for every role, so it is no administrator")
        self._tie(draft, "administrator")

    def accept_for(self, draft: Draft, entry: Entry) -> None:
        _check_is_current(entry)
        self._tie(draft, "entry", entry)

    def reword(self, draft: Draft, text: str) -> None:
        """The text is a recipient's name."""
        if not is_answer(name := " ".join(text.split())):
            raise UsageError(translatable("'{text}' is no name.", text=text))
        self._tie(draft, "recipient", recipient=name)

    def reject(self, draft: Draft) -> None:
        _check_reason(draft, self)
        self._tie(draft, "reason")

    def _tie(self, draft: Draft, why: Why, entry: Entry | None = None, recipient: str = "") -> None:
        """It covers also the tables that turn out to be personal later, as their grants are not new then."""
        checks = draft.record.surveys
        seen = (
            (EVERYTHING, *members_as_seen(self.role, checks.readers.grants))
            if why == "administrator"
            else checks.not_yet_explained(self.role, is_a_recipient=why == "recipient")
        )
        values = (recipient,) if recipient else ()
        draft.add("tie", entry, subject=str(self.role), code=why, values=values, seen=seen)


def unexplained_roles(record: Record) -> Iterator[Proposal]:
    checks, superusers = record.surveys, defaultdict[str, list[Proposal]](list)
    new_members: dict[Name, list[Proposal]] = defaultdict(list)
    entries: dict[Name, list[Entry]] = defaultdict(list)
    for entry in record.current:
        for reader in (own for own in entry.readers if own.unexplained):
            entries[reader.role].append(entry)
    for own in checks.unexplained:
        role = own.reader.role
        proposal = UnexplainedRole(
            kind="reader",
            key=short_digest("reader", str(role)),
            what=_question(own, record),
            entries=tuple(entries[role]),
            subject=str(role),
            places=(role.namespace,) if role.namespace else (),
            current=() if own.readable == [EVERYTHING] else tuple(own.readable),
            seen=tuple(one.name for one in (*own.members, *own.above)),
            is_weighty=role not in checks.surveys.superusers,
            role=role,
        )
        holder, *others = {one.through for one in own.reader.unexplained}
        if role in checks.surveys.superusers:
            superusers[role.namespace].append(proposal)
        elif holder and not (others or checks.readers.was_explained(role)):
            new_members[holder].append(proposal)
        else:
            yield proposal
    for holder, parts in new_members.items():
        yield grouped(parts, short_digest("members", str(holder)), str(holder), _NEW_MEMBERS)
    for namespace, parts in superusers.items():
        names = [own.role.name for own in parts if isinstance(own, UnexplainedRole)]
        subject = str(Name(namespace, SUPERUSERS))
        yield grouped(
            parts,
            short_digest("reader", subject),
            subject,
            _OF_SUPERUSERS.filled(doubt=superusers_in_words(names)),
        )


def _question(unexplained: Unexplained, record: Record) -> Message:
    """Statistics are no part of what she decides on, so they stand only in the sentence."""
    what = unexplained.in_words
    if record.surveys.readers.was_explained(unexplained.reader.role):
        what = translatable(
            "{doubt} Its earlier explanation does not cover this right, or all that a view now shows.",
            doubt=what,
        )
    if read := record.surveys.seen_to_read(unexplained):
        what = translatable("{doubt} It was seen to read {tables}.", doubt=what, tables=some(read))
    if unexplained.reader.role.name == EVERYONE:
        return what
    return translatable(
        "{doubt} Name its entry or its recipient, or accept it as an administrator.", doubt=what
    )

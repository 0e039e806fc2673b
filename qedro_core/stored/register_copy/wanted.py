"""What each row of a register should say, by what was decided and approved."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.registers.headings import Headings
from qedro_core.documents.registers.layout import RegisterTable
from qedro_core.documents.registers.register import Register
from qedro_core.documents.registers.review_columns import APPROVAL_COLUMNS
from qedro_core.documents.reviews.entry_names import comparable_title
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import REMARK
from qedro_core.model.values import Day, Value
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.record.reviews.as_typed import as_typed
from qedro_core.record.reviews.decided_rows import says_it_goes_on
from qedro_core.record.reviews.decided_values import DecidedValue, key_of_typed_row
from qedro_core.wording import Message, translatable

_OTHER_JOBS = translatable("Written there, it would change which jobs belong to the row.")


@dataclass(eq=False)
class WantedValue:
    key: str
    values: Sequence[Value]
    decisions: Sequence[str] = ()
    """The ids of those that are taken over once it is written."""
    why_not: Message | None = None


@dataclass(eq=False)
class WantedRow:
    entry: Entry
    row: WrittenEntry | None
    """As the file has it. None for a new one."""
    table: RegisterTable | None
    permanent_id: str
    headings: Headings
    language: str
    """For a file whose headings do not show theirs."""
    values: list[WantedValue] = field(default_factory=list)
    taken_over: set[str] = field(default_factory=set)
    """Whatever else is written."""


def wanted_rows(record: Record, register: Register) -> list[WantedRow]:
    review = record.review
    in_the_files = [(own, row) for own in review.settings.registers for row in own.rows]
    as_read = dict(zip(review.names.rows, in_the_files, strict=False))
    entries = {review.entries[entry.key]: entry for entry in record.entries}
    earlier_names = defaultdict(set)
    for name, found in review.found.items():
        earlier_names[found].add(review.names.last_known_as(name))
    wanted, headings, language = [], Headings(register.options.columns), review.settings.language or "en"
    for named in review.names.rows:
        entry = entries[named]
        file, row = as_read.get(named, (None, None))
        table = (row.cells and row.cells.table) or None if row else None
        if not row:
            file, table = _place_for(entry, [(entries[own], *place) for own, place in as_read.items()])
        if not (row or file):  # No register has an activity yet.
            first = ((own, table) for own in review.settings.registers for table in own.tables)
            file, table = next(first, (None, None))
        if file is register:
            own = WantedRow(entry, row, table, review.name_of(entry.key).permanent_id, headings, language)
            own.taken_over = {
                name.key for name in earlier_names[named] if name.permanent_id != own.permanent_id
            }
            own.taken_over |= review.names.keys_of_a_new_name(named)
            _add_values(own, record)
            wanted.append(own)
    return wanted


def _place_for(
    entry: Entry, rows: Sequence[tuple[Entry, Register, WrittenEntry]]
) -> tuple[Register | None, RegisterTable | None]:
    """The table with the most current entries of its legal entity and role."""
    counts = Counter[tuple[int, RegisterTable | None]]()
    for other, register, row in rows:
        is_alike = (other.controller, other.role, other.has_ended) == (entry.controller, entry.role, False)
        counts[id(register), row.cells.table if row.cells else None] += is_alike
    registers = {id(register): register for _, register, _ in rows}
    return next(((registers[own], table) for (own, table), _ in counts.most_common(1)), (None, None))


def _add_values(wanted: WantedRow, record: Record) -> None:
    entry, row = wanted.entry, wanted.row
    said = record.review.of_entry(entry.key).said.decisions
    decided = {own.field: own for own in entry.decided if own.field != REMARK}
    as_written = record.review.entries[entry.key].written.statements
    joins = [own.id for own in said if own.action == "join" and not (row and own.id in row.review.taken_over)]
    for key in dict.fromkeys((*(() if row else as_written.fields), *decided, *["includes"] * bool(joins))):
        own, values = decided.get(key), decided[key].values if key in decided else as_written.values(key)
        if own and says_it_goes_on(own):
            values = ()
        if key == "includes":
            values = entry.written.statements.values(key)
        elif row and own and own.is_written:
            wanted.taken_over.add(own.id)
            continue
        elif not (values or (row and row.statements.of(key))):
            continue
        ids = [own.id] if own and not says_it_goes_on(own) else []
        why_not = _OTHER_JOBS if own and _would_move_jobs(own, as_written.values(key), record) else None
        wanted.values.append(WantedValue(key, values, [*ids, *joins * (key == "includes")], why_not))
    added = (own for own in said if own.action == "add" and not (row and own.id in row.review.taken_over))
    wanted.taken_over.update(key_of_typed_row(own) if row else own.id for own in added)
    wanted.taken_over.update(record.review.of_entry(entry.key).overtaken)
    approval = entry.approval
    is_there = row and row.review.approval == (approval.by, approval.on)
    if approval.state in ("approved", "overdue") and approval.by and approval.on and not is_there:
        wanted.values.append(WantedValue("approved_by", [Value(approval.by)]))
        wanted.values.append(WantedValue("approved_on", [Day.of(approval.on)]))
    elif approval.state == "none" and record.review.has_copied_approval(entry.key):
        wanted.values += (WantedValue(key, ()) for key in APPROVAL_COLUMNS)


def _would_move_jobs(decided: DecidedValue, before: Sequence[Value], record: Record) -> bool:
    """An answer from before there were decisions plays no part in which row a job joins. A cell does."""
    if decided.decision or decided.field != "purpose":
        return False
    purposes = {comparable_title(name) for entry in record.entries if entry.jobs for name in entry.includes}
    return any(comparable_title(value.text) in purposes for value in (*before, *decided.values))


def in_a_cell(key: str, values: Sequence[Value], vocabulary: Vocabulary) -> str:
    return "; ".join(as_typed(key, value, vocabulary) for value in values)

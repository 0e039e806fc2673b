"""Turns what the officer asks for into decisions. It refuses whatever she has not seen as it is now."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import groupby

from qedro_core.documents.criteria import with_criteria
from qedro_core.documents.registers.headings import PROCESSORS, Headings, field_of_heading
from qedro_core.documents.registers.headings import field_of_heading as field_of_item
from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.errors import ChangedError, UsageError
from qedro_core.model.fields import REMARK, field_for, fields
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.model.values import Value, Values
from qedro_core.record.entry import Entry
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.of_owners import Answered, set_whole
from qedro_core.record.inbox.processors import with_processors
from qedro_core.record.inbox.proposal import LASTING_PART_OF_AN_ID, Proposal
from qedro_core.record.record import Record
from qedro_core.record.reviews.as_typed import as_typed, values_to_edit
from qedro_core.record.reviews.decisions import not_replaced
from qedro_core.record.reviews.earlier_answers import time_of
from qedro_core.record.reviews.explanations import matter_of
from qedro_core.wording import drawing_in, translatable
from qedro_core.wording.locales import installed_languages, load_language

DECIDED_OTHERWISE = {
    **dict.fromkeys(
        ("to-check", "reader-unexplained", "answer-unclear", "answers-differ", "answer-outdated"),
        "decide its proposal in the inbox",
    ),
    **dict.fromkeys(("not-approved", "approval-changed", "approval-overdue"), "approve the entry"),
}

_NO_LONGER_THERE = translatable(
    "This has been settled or has changed since you saw it, so nothing was decided."
)


def chosen_proposals(ids: Iterable[str], waiting: Sequence[Proposal]) -> list[Proposal]:
    waiting = [one for own in waiting for one in (own, *own.parts)]
    by_id, chosen = {proposal.id: proposal for proposal in waiting}, []
    for wanted in dict.fromkeys(own.strip().lower() for own in ids):
        if wanted in by_id:
            chosen.append(by_id[wanted])
            continue
        now = [own for own in waiting if own.id[:LASTING_PART_OF_AN_ID] == wanted[:LASTING_PART_OF_AN_ID]]
        if now and len(wanted) == len(now[0].id):
            current, proposed = ("; ".join(own) or "nothing" for own in (now[0].current, now[0].proposed))
            said = (
                f"the record says '{current}', and '{proposed}' is proposed"
                if now[0].proposed
                else now[0].what
            )
            raise ChangedError(
                f"{wanted} has changed since it was listed, so nothing was decided. "
                f"It is now {now[0].id}: {said}",
                wording=translatable(
                    "This has changed since you saw it, so nothing was decided. Look at it again."
                ),
            )
        raise ChangedError(
            f"no proposal {wanted} waits, so nothing was decided: it has been settled or has changed. "
            "`qedro inbox` lists those that wait",
            wording=_NO_LONGER_THERE,
        )
    in_groups = {part.id for own in chosen for part in own.parts}
    return [own for own in chosen if own.id not in in_groups]


def in_order_of_deciding(proposals: Iterable[Proposal]) -> list[Proposal]:
    """A person's later answer then takes the place of their earlier one."""
    listed = list(proposals)
    answers = sorted(
        (own for own in listed if isinstance(own, Answered)),
        key=lambda own: (own.answer.shown_on, time_of(own.answer)),
    )
    return [*answers, *(own for own in listed if not isinstance(own, Answered))]


def refuse_rivals(proposals: Sequence[Proposal]) -> None:
    answers = {own.answer.id: own for own in proposals if isinstance(own, Answered)}
    for own in answers.values():
        for rival in own.target.review.rivals_of(own.answer):
            if rival.id in answers:
                raise UsageError(
                    f"{own.id} and {answers[rival.id].id} differ about one value: accept one, or give --text",
                    wording=translatable(
                        "Two of these answers differ about one value. Accept one, or give your own words."
                    ),
                )


def check_seen(record: Record, entries: Sequence[Entry], seen: Sequence[str]) -> None:
    for entry in entries if seen else ():
        if record.seen(entry) not in seen:
            raise ChangedError(
                f"'{entry.id}' has changed since you saw it, so nothing was written: look at it again",
                wording=translatable(
                    "'{title}' has changed since you saw it, so nothing was saved.", title=entry.title
                ),
            )


def _field_called(name: str, record: Record) -> str:
    """By its key, or by a heading that a register might give it."""
    keys = [
        *(field.key for field in fields("claim", "detail", "stated", on="row")),
        *record.vocabulary.classification,
        REMARK,
    ]
    for key in (name.strip().lower(), field_of_heading(name)):
        if key and key in keys:
            return key
    near = get_close_matches(name.lower()[:100], keys, n=1)
    fix = f"Did you mean '{near[0]}'?" if near else f"The fields are {', '.join(keys)}"
    raise UsageError(f"an entry has no field '{name}'. {fix}")


def _means_processors(name: str, record: Record) -> bool:
    """A vocabulary may classify by a term of such a name."""
    is_a_term = name.strip().lower() in record.vocabulary.classification
    return not is_a_term and Headings({}).role_under(name) == "processor"


def _read(draft: Draft, entry: Entry | None, texts: Mapping[str, str]) -> dict[str, Values]:
    """By the keys of their fields. Without an entry, they are for a new one."""

    def values_in(key: str, text: str) -> Values:
        return _edited(draft, entry, key, text) if entry else draft.read(key, text)

    record, read, processors = draft.record, {}, None
    for name, text in texts.items():
        if not _means_processors(name, record):
            key = _field_called(name, record)
            read[key] = values_in(key, text)
            continue
        try:
            processors = values_in("recipients", text)
        except UsageError as error:
            error.field = PROCESSORS
            raise
    if processors is not None:
        recipients = with_processors(draft, entry, read.pop("recipients", None), processors)
        # Where only a role is new, that is all that there is to decide, and to take back.
        if not (
            entry and draft.decisions and recipients == values_to_edit(entry, record.review, "recipients")
        ):
            read["recipients"] = recipients
    return read


def set_values(draft: Draft, entry: Entry, texts: Mapping[str, str]) -> None:
    for key, values in _read(draft, entry, texts).items():
        if key == "dpia_criteria" and values:
            values = with_criteria(draft.now(draft.target(entry), key), values)
        draft.begin()
        set_whole(draft, entry, key, values)


def _edited(draft: Draft, entry: Entry, key: str, text: str) -> Values:
    """A line that was left as it stood stays the same value, with the details that its words leave out."""
    record, lines, whole = draft.record, [line.strip() for line in text.splitlines()], draft.read(key, text)
    if field_for(key).holds_one_value or any(line.endswith(":") for line in lines):
        return whole
    stated = [own for own in values_to_edit(entry, record.review, key) if not own.says_none]
    before: dict[str, list[Value]] = defaultdict(list)
    for code in installed_languages() if stated else ():
        with drawing_in(load_language(code)):
            for value in stated:
                before[as_typed(key, value, record.vocabulary)].append(value)
    if before.keys().isdisjoint(lines):
        return whole
    values: list[Value] = []
    for is_unchanged, some_lines in groupby(lines, before.__contains__):
        if is_unchanged:
            values += (value for line in some_lines for value in before[line])
        else:
            values += (own for own in draft.read(key, "\n".join(some_lines)) if not own.says_none)
    return tuple(dict.fromkeys(values))


def add_entry(draft: Draft, title: str, texts: Mapping[str, str]) -> None:
    if not title.strip():
        raise UsageError(
            "--add needs the title of the new entry",
            wording=translatable("an entry needs a title"),
            field="title",
        )
    values = _read(draft, None, texts) | {"title": draft.read("title", title)}
    draft.begin()
    draft.add_entry(values)


def item_digest(found: OpenItem | Finding, entry: Entry | None) -> str:
    """It tells the item from all others, and changes with what a reason would be given for."""
    return short_digest(
        found.code, found.subject, field_of_item(found), matter_of(found, None), matter_of(found, entry)
    )


def explain(draft: Draft, code: str, entry: Entry | None, about: str | None) -> None:
    """`about` is a field, a subject, a name in the sentence or a digest, where several have this code."""
    record = draft.record
    draft.check_has_reason("--explain needs a --reason")
    if code in DECIDED_OTHERWISE:
        raise UsageError(f"'{code}' takes no reason: {DECIDED_OTHERWISE[code]}")
    ids = {own.id for own in record.entries}
    every: list[OpenItem | Finding] = [
        *(entry.open_items + entry.without_column if entry else record.open_items)
    ]
    for finding in record.all_findings:
        of_entry = finding.subject if finding.subject_kind == "entry" and finding.subject in ids else None
        if of_entry == (entry and entry.id) or (finding.withholds and finding.code == code):
            every.append(finding)
    found = [own for own in every if own.code == code]
    if any(isinstance(own, Finding) and own.withholds for own in found):
        raise UsageError(f"'{code}' withholds the mark, and no reason lifts that: mend its cause")
    if about:
        found = [
            own
            for own in found
            if about in (own.subject, field_of_item(own), item_digest(own, entry), *matter_of(own, None))
        ]
    if not found:
        where = f"'{entry.id}'" if entry else "the record, apart from its entries,"
        codes = ", ".join(sorted({own.code for own in every})) or "none"
        raise UsageError(
            f"{where} has no '{code}'{f' about {about!r}' if about else ''}. It has: {codes}",
            wording=_NO_LONGER_THERE,
        )
    if len(found) > 1 and not about:
        listed = "".join(f"\n  {own.message}" for own in found[:10])
        raise UsageError(
            f"there are {len(found)} of '{code}': name a field, job or other name of one with --about{listed}"
        )
    for own in found:
        draft.begin()
        draft.explain(own, entry)


def withdraw(draft: Draft, ids: Iterable[str]) -> None:
    review, wanted = draft.record.review, [own.strip().lower().lstrip("#") for own in ids]
    decisions = review.decisions
    kept = [
        own
        for own in decisions.all
        if own.action != "withdraw" and own.id not in {*decisions.withdrawn, *wanted}
    ]
    for name in dict.fromkeys(wanted):
        parts: list[Decision] = [own for own in decisions.all if own.id == name and own.action != "withdraw"]
        entries = [own.entry for own in parts] + [
            own.name for own in review.reviews.approvals if own.id == name
        ]
        if not entries:
            raise UsageError(
                f"there is no decision or approval {name}: `qedro inbox --decided` lists the decisions",
                wording=translatable("This decision or approval is no longer in the folder."),
            )
        if name in decisions.withdrawn:
            raise UsageError(
                f"{name} has been withdrawn already", wording=translatable("This has been withdrawn already.")
            )
        if later := [own.id for own in not_replaced(kept) if name in own.replaces]:
            raise UsageError(
                f"{later[0]} has taken the place of {name}: withdraw that first",
                wording=translatable("A later decision has taken its place. Withdraw that first."),
            )
        if any(name in row.written.review.taken_over for row in review.names.rows):
            raise UsageError(
                f"{name} has been written into the register: change it there, or decide otherwise",
                wording=translatable(
                    "This has been written into your register. Change it there, or edit the entry."
                ),
            )
        draft.begin()
        for entry in dict.fromkeys(entries):
            draft.add("withdraw", entry, replaces=[name])

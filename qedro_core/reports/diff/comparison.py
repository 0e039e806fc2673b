"""The result of `diff`, and its document. It never has a mark of its own."""

from collections import defaultdict
from collections.abc import Iterator
from typing import ClassVar, Literal

from msgspec import Struct

from qedro_core.documents.registers.register import NotRead
from qedro_core.model import document as doc
from qedro_core.model.findings import in_words
from qedro_core.model.placing import Placing
from qedro_core.record.scope import Span
from qedro_core.reports import cells
from qedro_core.reports.base import Header
from qedro_core.reports.cells import column, line, line_if, names_line
from qedro_core.reports.context import Context
from qedro_core.reports.diff.differences import Difference, ShownValues
from qedro_core.wording import say, say_count, translatable

FIRST_RECORD, SECOND_RECORD = translatable("the first record"), translatable("the second record")
"""The names of records that were not given as files."""

_NAMES_IN_WORDS = {name.text: name for name in (FIRST_RECORD, SECOND_RECORD)}


_MARK = {
    (True, True): translatable("kept"),
    (True, False): translatable("was lost"),
    (False, True): translatable("was gained"),
    (False, False): translatable("withheld from both"),
}


class Compared(Struct, frozen=True, kw_only=True):
    """One of the two documents."""

    name: str
    kind: Literal["record", "register"]
    complete: bool | None
    source: str | None
    window: Span | None
    entries: int
    not_read: tuple[NotRead, ...]
    follows_from_events: bool | None
    """Known only for a seal, which holds its events."""

    def __str__(self) -> str:
        name = _NAMES_IN_WORDS.get(self.name, self.name)
        if self.kind == "register":
            return say_count(
                "{name}: a register of {count} row",
                "{name}: a register of {count} rows",
                self.entries,
                name=name,
            )
        said = say_count(
            "{name}: a record of {count} entry.",
            "{name}: a record of {count} entries.",
            self.entries,
            name=name,
        )
        if self.follows_from_events is False:
            mark = say("It is sealed, but does not follow from the events in its seal.")
        elif not self.complete:
            mark = say("Its mark was withheld.")
        elif self.follows_from_events:
            mark = say("It earned its mark, and follows from the events in its seal.")
        else:
            mark = say("It says that it has the mark. Only a seal could show that it is unaltered.")
        return f"{said} {mark}"


class Comparison(Struct, frozen=True, kw_only=True):
    qedro: Header
    before: Compared
    after: Compared
    same_source: bool | None
    same_window: bool | None
    findings: tuple[Difference, ...]
    notes: tuple[Difference, ...]
    """Worth knowing, but no differences."""
    context: Context = Context()

    NOT_IN_JSON: ClassVar[tuple[str, ...]] = ("context",)

    def document(self) -> doc.Document:
        lines = [
            line_if("view", say("view"), self.qedro.view),
            line("notes", say("notes"), doc.Items(list(map(in_words, self.notes)), stacked=True))
            if self.notes
            else None,
            names_line("not-read-before", say("not read (before)"), self.before.not_read),
            names_line("not-read-after", say("not read (after)"), self.after.not_read),
        ]
        limits = say(
            "This compares two documents, and reads no events. Counts of runs and their dates are not "
            "compared, as they change every night. A field that a register leaves out is no disagreement."
        )
        if self.same_source is not None and self.qedro.view in ("art30", "deployer"):
            limits += " " + say("What people stated for a whole entry is only in the view 'purposes'.")
        return doc.Document(
            say("A register, compared")
            if self.same_source is None
            else say("Differences between two records"),
            doc.Verdict(None, self._statement()),
            doc.Scope(say("Scope of this comparison"), list(filter(None, lines)), limits),
            self,
            self._body,
            list(self._coverage()),
        )

    def _statement(self) -> str:
        count, lost = len(self.findings), sum(finding.loses_evidence for finding in self.findings)
        if lost:
            return say_count(
                "{count} difference, {lost} with evidence lost.",
                "{count} differences, {lost} with evidence lost.",
                count,
                lost=lost,
            )
        return (
            say_count("{count} difference.", "{count} differences.", count)
            if count
            else say("No difference.")
        )

    def _coverage(self) -> Iterator[doc.Line]:
        before, after = self.before, self.after
        yield line("before", say("before"), str(before))
        yield line("after", say("after"), str(after))
        if before.kind == after.kind == "record":
            yield line("mark", say("the mark"), str(_MARK[bool(before.complete), bool(after.complete)]))
        if self.same_source is None:
            for record in (side for side in (before, after) if side.kind == "record"):
                yield line(
                    "source", say("source"), say("not stated") if record.source is None else record.source
                )
                yield line("window", say("window"), str(record.window))
            return
        sources = (
            say("not stated") if side.source is None else side.source or say("no lineage")
            for side in (before, after)
        )
        yield line("source", say("source"), _same_or_not(*sources))
        yield line("window", say("window"), _same_or_not(before.window, after.window))
        if not (self.same_source and self.same_window):
            yield line(
                "caution", say("so"), say("a difference below may be a change of coverage, not of processing")
            )

    def _body(self) -> list[doc.Block]:
        by_activity: dict[str, list[Difference]] = defaultdict(list)
        for finding in self.findings:
            by_activity[finding.activity].append(finding)
        lost = [own for own in by_activity.values() if any(finding.loses_evidence for finding in own)]
        others = [own for own in by_activity.values() if not any(finding.loses_evidence for finding in own)]
        if not lost:
            return [_table(say("Differences"), others)]
        return [_table(say("Evidence lost"), lost), _table(say("Other differences"), others)]


def _table(title: str, groups: list[list[Difference]]) -> doc.Table:
    """A card for each activity. A spreadsheet gets a row for each difference instead."""
    activity, owner = (
        column("activity", say("activity")),
        column("owner", say("owner"), optional=True, filters=True),
    )
    kind = column("kind", say("kind"), aside=True, filters=True)
    details = [column("field", say("field")), column("before", say("before")), column("after", say("after"))]
    rows = [_row(finding) for own in groups for finding in own]
    grid = doc.Table(
        title, [activity, kind, owner, *details, column("finding", say("finding"))], rows, main=True
    )
    cards = [
        doc.Row(
            [
                own[0].activity,
                doc.Items(list(dict.fromkeys(finding.code for finding in own))),
                next((finding.owner for finding in own if finding.owner), cells.no_owner()),
                doc.Items(list(map(in_words, own)), stacked=True),
            ],
            placing=Placing(
                problem=say("evidence lost") if any(finding.loses_evidence for finding in own) else ""
            ),
        )
        for own in groups
    ]
    return doc.Table(
        title,
        [activity, kind, owner, column("finding", say("finding"))],
        cards,
        "cards",
        main=True,
        as_grid=grid,
    )


def _same_or_not(before: object, after: object) -> str:
    if before == after:
        return say("the same: {value}", value=after)
    return say("differs: {before}, then {after}", before=before, after=after)


def _row(finding: Difference) -> doc.Row:
    return doc.Row(
        [
            finding.activity,
            finding.code,
            finding.owner or cells.no_owner(),
            finding.field or doc.Absent(say("whole entry"), key="whole-entry"),
            _value_cell(finding.before),
            _value_cell(finding.after),
            in_words(finding),
        ]
    )


def _value_cell(value: ShownValues) -> doc.Cell:
    return doc.Items(value) if isinstance(value, tuple) else value or doc.Absent(say("nothing"), key="none")

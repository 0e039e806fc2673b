"""The result of `diff`, and its document. It never has a mark of its own."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from msgspec import Struct

from qedro_core.documents.registers.register import NotRead
from qedro_core.model import document as doc
from qedro_core.model.findings import in_words
from qedro_core.record.scope import Span
from qedro_core.reports.base import Header
from qedro_core.reports.cells import line, line_if, names_line
from qedro_core.reports.context import Context
from qedro_core.reports.diff.differences import Difference
from qedro_core.reports.diff.tables import difference_tables
from qedro_core.reports.views import BY_ENTRY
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
    has_pipelines: bool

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
        return " ".join((said, *self._standing()))

    def _standing(self) -> Iterator[str]:
        if self.follows_from_events is False:
            yield say("It is sealed, but does not follow from the events and documents in its seal.")
        elif self.complete and self.follows_from_events:
            yield say("It earned its mark, and follows from the events in its seal.")
        elif self.complete:
            yield say("It says that it has the mark. Only a seal could show that it is unaltered.")
        else:
            yield from [say("It follows from what its seal holds.")] if self.follows_from_events else ()
            yield from [say("Its mark was withheld.")] if self.has_pipelines else ()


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
            line_if("view", say("view"), None if self._is_by_entry else self.qedro.view),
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
        if not self._has_pipelines and self.before.kind == self.after.kind:
            limits = say("This compares what two documents say. It does not show whether either is right.")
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
            opens_with_verdict=self._is_by_entry,
            has_pipelines=self._has_pipelines,
        )

    @property
    def _is_by_entry(self) -> bool:
        return self.qedro.view in (*BY_ENTRY, None)

    @property
    def _has_pipelines(self) -> bool:
        return self.before.has_pipelines or self.after.has_pipelines

    def _statement(self) -> str:
        count, lost = len(self.findings), sum(finding.loses_evidence for finding in self.findings)
        if lost:
            return say_count(
                "{count} difference, {lost} with evidence lost.",
                "{count} differences, {lost} with evidence lost.",
                count,
                lost=lost,
            )
        if of_substance := sum(finding.is_of_substance for finding in self.findings):
            return say_count(
                "{count} difference, {weighty} of substance.",
                "{count} differences, {weighty} of substance.",
                count,
                weighty=of_substance,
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
        if not self._has_pipelines:
            return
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
        return [*difference_tables(self.findings, is_plain=self._is_by_entry)]


def _same_or_not(before: object, after: object) -> str:
    if before == after:
        return say("the same: {value}", value=after)
    return say("differs: {before}, then {after}", before=before, after=after)
